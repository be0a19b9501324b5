/* The measuring functions, such as spectrum(): each measures the time that starts at `now`. */
#pragma once

#include "pdu/lang/runtime/state.h"

/*
 * For a call that is still to come, with the arguments that are known: its requests are followed
 * from now on, so that those from before the call still own their answers.
 */
void measuring_foresee(struct call *call, struct value signal);
/* Takes its measurements off the origin, and frees it. */
void measuring_end(struct runtime *runtime);
void measuring_free(struct measuring *measuring);
