/* Asking the kernel for a bank's lines, through version 2 of the GPIO character device. */
#pragma once

#include "dcu/sources/gpio_address.h"

/* The most that the kernel queues for one request. Past that it drops the oldest. */
enum { GPIO_QUEUE = 16 * GPIO_V2_LINES_MAX };

/*
 * Returns the request's descriptor, non-blocking, or -1. `offsets` gets each line's number. The
 * chip is a name, a number, a path or a label, and is looked up anew each time.
 */
int gpio_request(const struct gpio_bank *bank, uint32_t offsets[GPIO_V2_LINES_MAX],
                 struct error *err);
