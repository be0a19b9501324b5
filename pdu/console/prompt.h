/* The : prompt. Readline edits the line; the console reads the keys and draws it. */
#pragma once

#include "pdu/console/orders/orders.h"

/* Readline's state is global, so there is one prompt. A restricted one keeps no history file. */
void prompt_init(struct desk *desk);
void prompt_finish(void);

void prompt_open(void);
/* Takes a key while it is open. Once a line is entered, returns that, for the caller to free. */
char *prompt_press(uint32_t key);
