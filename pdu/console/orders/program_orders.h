/* The orders of frame 16, and its program as a file. */
#pragma once

#include "pdu/console/orders/orders.h"

order_function order_run, order_stop, order_answer, order_load, order_save, order_edit;

bool desk_load_program(struct desk *desk, const char *path, struct error *err);
/* Takes the text back once $EDITOR has ended. True while that still has the terminal. */
bool desk_await_editor(struct desk *desk);
/* On the way out: puts a program that was not saved where a note says. */
void desk_rescue_program(struct desk *desk, const struct notes *notes);
