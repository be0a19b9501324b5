/* Ctrl-C and its like, as a flag: the first asks to finish in good order, and a second kills. */
#pragma once

#include "base/base.h"

void interrupt_catch(void);
/* From now on a second one does not kill: the console must give the terminal back first. */
void interrupt_keep_catching(void);
bool interrupt_is_pending(void);
/* Forgets a pending interrupt if it came from Ctrl-C, and says whether it did. */
bool interrupt_dismiss(void);
/* The opposite, in the form of a feed's `go_on`. */
bool interrupt_is_absent(void *unused);
