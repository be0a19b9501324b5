/* Ctrl-C and its like, as a flag: the first asks to finish in good order, and a second kills. */
#pragma once

#include "base/base.h"

void interrupt_catch(void);
bool interrupt_is_pending(void);
/* The opposite, in the form of a feed's `go_on`. */
bool interrupt_is_absent(void *unused);
