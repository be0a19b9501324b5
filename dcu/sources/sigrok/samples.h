/* The output of sigrok-cli as it is read, with its lines of text taken out. */
#pragma once

#include "base/buffer.h"

/* All zeros is an empty one. Add what is read to `bytes`, and free that in the end. */
struct sigrok_samples {
    struct buffer bytes;
    size_t ready;  /* that many are samples; the rest may be the start of a line */
    uint64_t rate; /* that a line has stated; else 0 */
};

/*
 * Takes the lines out. It stops at a line that states another rate than `rate`, so that all that is
 * ready has one rate, and then gives false; call it again to go on.
 */
bool sigrok_samples_sift(struct sigrok_samples *samples, uint64_t rate);
/* Drops that many of the bytes that are ready. */
void sigrok_samples_drop(struct sigrok_samples *samples, size_t size);
