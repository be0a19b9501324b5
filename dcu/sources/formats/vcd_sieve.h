/*
 * Passes over the lines of a VCD that only change unwanted variables, without reading their values.
 * It takes a window of text in which every change has a line to itself, as simulators write them,
 * and leaves all other text to the parser. A line that it drops is a sound change of a declared
 * variable, so no damage goes unseen.
 */
#pragma once

#include "dcu/kernels/kernels.h"
#include "dcu/sources/formats/vcd_codes.h"

/* It reads that many bytes before the window. */
enum { VCD_SIEVE_REACH_BACK = 8 };

struct vcd_sieve {
    const struct kernels *kernels;
    uint64_t *keys; /* of the lines to drop, by their hash; one that collides is left out */
    unsigned shift;
    /* Of the last window. Line n lies between ends[n] and ends[n + 1]. */
    size_t line_count;
    uint16_t ends[KERNEL_LINES_BYTES + KERNEL_OVERREAD];
    uint64_t kept[KERNEL_LINES_BYTES / 64]; /* a bit a line */
};

/* NULL if it would gain little. */
struct vcd_sieve *vcd_sieve_new(const struct vcd_codes *codes, const struct kernels *kernels);
void vcd_sieve_free(struct vcd_sieve *sieve);
/* The window has KERNEL_LINES_BYTES, and starts with a newline. False if it has another form, or no
 * whole line. */
bool vcd_sieve_sift(struct vcd_sieve *sieve, const char *window);
