/* The measuring functions, such as spectrum(): each measures the time that starts at `now`. */
#pragma once

#include "pdu/lang/runtime/state.h"

/* Takes its measurements off the origin, and frees it. */
void measuring_end(struct runtime *runtime);
void measuring_free(struct measuring *measuring);
