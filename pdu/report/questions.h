/* What a report measures of a source for which the library has no display. */
#pragma once

#include "pdu/measure/origin.h"

/*
 * By a scan: each bus's transfers and their lengths, the widths of each line with pulses, and the
 * activity of the lines. There are none where the library or the source has displays, or where the
 * source cannot be read twice. The caller frees them.
 */
display_list questions_of_source(const struct origin_settings *settings,
                                 progress_function *show_progress);
