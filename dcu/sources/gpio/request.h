/* Asking the kernel for a bank's lines, through version 2 of the GPIO character device. */
#pragma once

#include "dcu/sources/gpio/address.h"

/* The most that the kernel queues for one request. Past that it drops the oldest. */
enum { GPIO_QUEUE = 16 * GPIO_V2_LINES_MAX };

/* What is known of a chip that has been opened. All zeros before that. */
struct gpio_grant {
    uint32_t offsets[GPIO_V2_LINES_MAX]; /* each line's number */
    char label[GPIO_MAX_NAME_SIZE];      /* if no other chip has it */
};

/*
 * Returns the request's descriptor, non-blocking, or -1. The bank's chip is a name, a number, a
 * path or a label. After the first time it goes by the label, if that is its own, since a chip that
 * is plugged in again often gets another number.
 */
int gpio_request(const struct gpio_bank *bank, struct gpio_grant *grant, struct error *err);
