/* The orders that open a source, or the same one anew. They stand in the table in orders.c. */
#pragma once

#include "pdu/console/orders/orders.h"

#define SOURCE_ARGUMENTS "SOURCE [OPTION...]"

order_function order_source, order_restart, order_clock;
