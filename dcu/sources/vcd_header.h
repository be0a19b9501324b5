/* The declarations at the head of a VCD. */
#pragma once

#include "base/words.h"
#include "dcu/sources/comparator.h"
#include "dcu/sources/tokens.h"
#include "dcu/sources/vcd_codes.h"

struct vcd_header {
    struct vcd_codes codes;
    struct ratio timescale;
    i128 time_zero;            /* added to every timestamp */
    const struct hints *hints; /* the caller's */
    bool has_wires;            /* or reals with a threshold */
    ARRAY(struct comparator) comparators;
    word_list real_names; /* in the same order */
};

/*
 * Declares the probes to the input's outlet. Afterwards the last token is the first of the
 * changes, or empty. The caller frees the header in any case.
 */
bool vcd_header_read(struct vcd_header *header, struct tokens *tokens, struct error *err);
void vcd_header_free(struct vcd_header *header);
/* Passes over the rest of a section, to its $end. False where the input ends or fails first. */
bool vcd_skip_section(struct tokens *tokens, struct error *err);
/* A whole number, perhaps signed or written with a point. */
bool vcd_parse_time(const char *text, i128 *out);

static inline uint32_t vcd_lanes(uint32_t width)
{
    return (width + 63) / 64;
}
