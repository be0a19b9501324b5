/* What a report measures of a source for which the library has no display. */
#pragma once

#include "pdu/measure/origin.h"

/*
 * Those of the overview: each bus's transfers, the activity of its rows, and the spectra and word
 * maps that are most worth seeing. There are none where the library has displays, or where the
 * source cannot be read twice. The caller frees them.
 */
display_list questions_of_source(const struct origin_settings *settings,
                                 progress_function *show_progress);
