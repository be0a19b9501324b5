/*
 * What a decoder has found in the present block, in order of time. Units read it span by span. It
 * is the decoder's memory outside its state, so each drawing of the block writes it anew.
 */
#pragma once

#include "base/memory.h"
#include "isa/bus.h"

/* A transfer, or for one of over TRANSFER_WORDS_MAX words, a piece of it. */
struct carried {
    uint64_t serial;    /* tells it from the others under way */
    uint64_t start;     /* of the whole */
    uint64_t from, end; /* of the piece. While it is open, `end` is for a cut, or TICK_NEVER. */
    uint64_t load_from; /* from here to its end, the bus's load is not in any earlier one */
    uint64_t logged_at; /* which is later than `end` where only a pause or reset shows that */
    size_t first_byte;  /* of its words, in the log's lanes */
    struct transfer transfer; /* without its `words` */
};

struct observation {
    uint64_t logged_at;
    size_t timing;
    struct timed length;
};

/* What a timer follows, since it must know of a transfer while that is under way. */
enum milestone_kind {
    MILESTONE_BEGAN, /* `value` is its start */
    MILESTONE_CONFIRMED,
    MILESTONE_GIVEN, /* `value` is that of the field; of a lane, its first word */
    MILESTONE_ENDED, /* `value` is its end, here and for the next */
    MILESTONE_CUT,   /* which ends it too */
    MILESTONE_DROPPED,
};

struct milestone {
    uint64_t logged_at, serial;
    enum milestone_kind kind;
    unsigned field;
    uint64_t value;
};

struct bus;

struct bus_log {
    struct bus_config config;
    uint16_t lanes; /* a bit for each field that is one */
    uint8_t word_bits;
    bool timed, followed; /* some unit wants the observations; the milestones */
    bool ends_late;       /* what is open may long since have ended */
    uint16_t timed_lines; /* a bit for each whose every edge the timings need */
    /* For a bus with several transfers under way; as bus_cut(). */
    bool (*cut)(const struct bus *bus, size_t index, struct carried *out);

    ARRAY(struct carried) ended;
    ARRAY(struct observation) observations;
    ARRAY(struct milestone) milestones;
    struct buffer words[BUS_LANES];
    size_t open_from;  /* where the words of the open transfer start */
    size_t kept_bytes; /* of each lane, at the last commit */
};

/* With its words, which stand until the block is committed. */
static inline struct transfer bus_log_transfer(const struct bus_log *log,
                                               const struct carried *carried)
{
    struct transfer transfer = carried->transfer;

    for (size_t lane = 0; lane < BUS_LANES && transfer.word_count > 0; lane++)
        transfer.words[lane] = log->words[lane].bytes + carried->first_byte;
    return transfer;
}
