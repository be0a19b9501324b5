/* The declarations at the head of a VCD. */
#pragma once

#include "dcu/sources/formats/vcd_codes.h"
#include "dcu/sources/io/tokens.h"

#define VCD_TICKS_PER_UNIT_MAX 1000000

/* In units of the timescale. */
struct vcd_time {
    struct ratio size;
    bool negative;
};

struct vcd_header {
    struct vcd_codes codes;
    struct dump dump; /* the caller starts it */
    struct ratio timescale, tick;
    uint64_t ticks_per_unit; /* of the timescale: 1, unless timestamps have fractions */
    i128 time_zero;          /* in units of the timescale; added to every timestamp */
    bool has_strings;
    struct {
        double count, rate; /* as a comment of Scopy's states them; or 0 */
    } samples;
};

/*
 * Declares the probes to the input's chunk writer. Afterwards the last token is the first of the
 * changes, or empty. `rate` is --rate, or 0. The caller frees the header in any case.
 */
bool vcd_header_read(struct vcd_header *header, struct tokens *tokens, struct ratio rate,
                     struct error *err);
void vcd_header_free(struct vcd_header *header);
/* In ticks; 0 unless the header states it, in place of a last timestamp. */
uint64_t vcd_header_length(const struct vcd_header *header);
/*
 * Passes over the rest of a section, to its $end; `start`, unless NULL, gets its first words. False
 * where the input ends or fails first.
 */
bool vcd_skip_section(struct tokens *tokens, struct buffer *start, struct error *err);
bool vcd_parse_time(const char *text, struct vcd_time *out);
/* The least power of ten that makes the time whole, or else the limit. */
uint64_t vcd_ticks_per_unit(struct vcd_time time);
