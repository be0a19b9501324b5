/* The orders of the overview. */
#pragma once

#include "pdu/console/orders/orders.h"

order_function order_overview, order_bars, order_scan, order_open;

/* Whether frame 1 shows the bars instead. */
void desk_hide_overview(struct desk *desk, bool hidden);
