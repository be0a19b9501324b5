/* The declarations at the head of a VCD. */
#pragma once

#include "base/words.h"
#include "dcu/sources/formats/comparator.h"
#include "dcu/sources/formats/text_states.h"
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
    struct text_states states;
    struct ratio timescale, tick;
    uint64_t ticks_per_unit; /* of the timescale: 1, unless timestamps have fractions */
    i128 time_zero;          /* in units of the timescale; added to every timestamp */
    bool has_strings;
    const struct hints *hints; /* the caller's */
    bool has_wires;            /* or reals with a threshold */
    comparator_list comparators;
    word_list real_names; /* which those borrow */
};

/*
 * Declares the probes to the input's chunk writer. Afterwards the last token is the first of the
 * changes, or empty. `rate` is --rate, or 0. The caller frees the header in any case.
 */
bool vcd_header_read(struct vcd_header *header, struct tokens *tokens, struct ratio rate,
                     struct error *err);
void vcd_header_free(struct vcd_header *header);
/*
 * Passes over the rest of a section, to its $end; `start`, unless NULL, gets its first words. False
 * where the input ends or fails first.
 */
bool vcd_skip_section(struct tokens *tokens, struct buffer *start, struct error *err);
bool vcd_parse_time(const char *text, struct vcd_time *out);
/* The least power of ten that makes the time whole, or else the limit. */
uint64_t vcd_ticks_per_unit(struct vcd_time time);
/* "1" for a string's value "true", "0" for "false", and else "x". */
const char *vcd_string_level(const char *value);
/* As text_states_value(), for a text with the escapes of C, which it undoes in place. */
bool vcd_text_value(struct vcd_header *header, struct chunk_writer *out,
                    const struct vcd_variable *variable, char *text, uint64_t *value);

static inline bool vcd_is_text(const struct vcd_variable *variable)
{
    return variable->string == STRING_UNSEEN || variable->string == STRING_TEXT;
}

static inline uint32_t vcd_lanes(uint32_t width)
{
    return (width + 63) / 64;
}
