/* The orders that record, play and manage diskettes. They stand in the table in orders.c. */
#pragma once

#include "pdu/console/orders/orders.h"

order_function order_record, order_keep, order_play, order_eject, order_seek, order_step,
    order_find, order_again, order_diskettes, order_label, order_protect;

/* Opens a diskette, in place of any other. */
bool desk_play(struct desk *desk, const char *path, struct error *err);
/* False, with the reason why the order `name` cannot be obeyed while a diskette plays. */
bool desk_refuse_unwired(const struct desk *desk, const char *name, struct error *err);
/* Before it moves from the end of a whole diskette: from then on, the present says more. */
void desk_leave_whole_run(struct desk *desk);
void desk_eject(struct desk *desk);
void desk_clear_diskette_list(struct desk *desk);
