/* From the arguments of a measuring function, to the displays that it measures. */
#pragma once

#include "pdu/lang/runtime/state.h"

/* One for each of the signals, or for an activity, one of them all. Free them in any case. */
bool call_displays(struct call *call, const struct value *signals, size_t count, display_list *out);
void call_displays_free(display_list *displays);
