/* What the `transfer` and `traffic` records hold. isa/bus.h says what each bus means by them. */
#pragma once

#include "base/buffer.h"

enum {
    BUS_FIELDS_MAX = 9,
    BUS_LANES = 2,
    BUS_TIMINGS_MAX = 8,
    TRANSFER_WORDS_MAX = 65536, /* in one record */
};

/* The fields that every bus has. The word of BUS_ERROR is an enum bus_error. */
enum { BUS_BUSY, BUS_DONE, BUS_ERROR, BUS_INDEX, BUS_DATA, BUS_OWN };

/* Stored on diskettes, so new ones go last. */
enum bus_error {
    BUS_OK,
    BUS_CUT,
    BUS_BREAK,
    BUS_FRAMING,
    BUS_PARITY,
    BUS_PARTIAL,
    BUS_NACK,
    BUS_STUFF,
    BUS_FORM,
    BUS_CRC,
    BUS_ACK,
    BUS_UNSTABLE,
    BUS_SLAVE,
    BUS_DECODE,
    BUS_UNKNOWN,
    BUS_ERRORS
};

/* NULL for BUS_OK. */
const char *bus_error_name(enum bus_error error);
/* Whether it is one that a wrong rate or format causes. */
bool bus_error_is_garbling(enum bus_error error);

struct transfer {
    uint16_t place;  /* of its bus in the unit's list */
    uint16_t opcode; /* of that */
    enum bus_error error;
    bool continued;                  /* it goes on from its bus's last record */
    bool more;                       /* it goes on in the next, which has any error */
    uint16_t given;                  /* a bit for each field and lane that it has */
    uint64_t values[BUS_FIELDS_MAX]; /* by field */
    uint64_t delay; /* from its end until that showed, where only a pause or reset does */
    uint8_t word_bits;
    uint32_t word_count;             /* in each lane that it has */
    uint32_t words_left_out;         /* beyond those, in a waveform */
    const uint8_t *words[BUS_LANES]; /* whole bytes each, little-endian */
};

static inline bool transfer_has(const struct transfer *transfer, size_t field)
{
    return transfer->given >> field & 1;
}

static inline size_t transfer_word_size(const struct transfer *transfer)
{
    return (transfer->word_bits + 7U) / 8;
}

static inline uint64_t transfer_word(const struct transfer *transfer, size_t lane, size_t index)
{
    size_t size = transfer_word_size(transfer);

    return load_little_endian(transfer->words[lane] + index * size, size);
}

/* Adds a lane's words in lower-case hexadecimal, padded to their width, with spaces between. */
void transfer_add_words(struct buffer *out, const struct transfer *transfer, size_t lane);

/* A length of `ticks` / `parts`, since a bit's is measured over several. It began `at`. */
struct timed {
    uint64_t ticks, parts, at;
};

/* What one of a bus's timings came to. All zeros if it was never seen. */
struct bus_timing {
    uint64_t count;
    struct timed min, max;
};

/* Makes `total` the timing of its interval and of the later `part`'s together. */
void bus_timing_add(struct bus_timing *total, const struct bus_timing *part);

/* What one bus came to in an interval. */
struct traffic {
    uint16_t place;              /* in the unit's list */
    uint64_t counts[BUS_ERRORS]; /* of the transfers that ended, by their error */
    uint64_t busy; /* the ticks in which any of those was under way, also before the interval */
    struct bus_timing timings[BUS_TIMINGS_MAX];
    const struct bus_config *config; /* that a stored one was timed with; never on the link */
};

/* The bits of the operand of TRANSFERS that says what is wanted besides those counts. */
enum { TRANSFERS_LISTED = 1, TRANSFERS_TIMED = 2, TRANSFERS_AHEAD = 4 };
