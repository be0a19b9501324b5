/*
 * The measuring functions, such as spectrum(). Each measures from `now`: for a time, which the body
 * waits for, or after `start`, beside whatever else goes on, until stop().
 */
#pragma once

#include "pdu/lang/runtime/state.h"

/* Takes the measurements that the body waits for off the origin. */
void measuring_end(struct runtime *runtime);
/* Once the origin is closed. */
void measuring_free_all(struct runtime *runtime);
