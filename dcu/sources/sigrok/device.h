/*
 * An analyzer as sigrok-cli finds it. Nothing is taken on trust: it is asked for its channels and
 * for the rate that it really set, and a short trial shows how wide its samples are.
 */
#pragma once

#include "dcu/sources/sigrok/address.h"
#include "dcu/sources/sigrok/description.h"

struct sigrok_device {
    const struct sigrok_address *address; /* with a driver */
    const char *socket;                   /* that stands for its conn=; or NULL */
    struct sigrok_description description;
    ARRAY(uint32_t) bits; /* of the channels that are measured */
    uint64_t asked_rate;  /* 0 leaves that to the device */
    uint64_t rate;
    uint64_t buffer; /* in samples; 0 where it streams */
    size_t sample_size;
    enum sigrok_cause cause; /* of a failure to study it */
};

/* Fills in the driver of the one analyzer that is attached. */
bool sigrok_find_only(struct sigrok_address *address, struct sigrok_waiter waiter,
                      struct error *err);

/* The caller sets the first two members, zeroes the rest, and frees the device in any case. */
bool sigrok_device_study(struct sigrok_device *device, struct sigrok_waiter waiter,
                         struct error *err);
void sigrok_device_free(struct sigrok_device *device);
/* Whether the samples of one can go on from those of the other. */
bool sigrok_device_equals(const struct sigrok_device *a, const struct sigrok_device *b);
/* Starts a stream, or one buffer, on the child's output. */
bool sigrok_device_capture(const struct sigrok_device *device, struct child *child,
                           struct error *err);
