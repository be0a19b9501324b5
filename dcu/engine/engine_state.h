/* What engine.c, which moves the cursor, shares with configure.c, which sets things up there. */
#pragma once

#include "dcu/engine/engine.h"
#include "dcu/engine/intake.h"
#include "dcu/engine/panel/sampler.h"
#include "dcu/engine/units/unit_table.h"

/* How many cycles an external clock had before a tick of the source. */
struct cycle_anchor {
    uint64_t tick, cycles;
};

struct engine {
    struct intake *intake;
    struct source_info info;
    char *format, *displays; /* its texts, since a file that is read again has a new catalogue */
    bool open, begun, ended;
    bool plain_unknowns; /* some plain probe can be unknown, and so has a last known level */
    struct sampler *sampler;
    struct panel *panel;
    struct unit_table table;
    const struct chunk *chunk; /* the one that the panel's unpacker is in */
    const struct block *block; /* evaluated, with the cursor in it */
    uint64_t cursor, limit, watched;
    uint64_t read_to; /* the end of the last chunk */
    uint64_t known;   /* entries of the catalogue */
    uint32_t progress;
    bool cut;
    char *gap; /* the reason for the gap that has lasted since `gap_start` */
    uint64_t gap_start;
    uint64_t approached; /* gaps before this tick are not reported */
    uint64_t needed;     /* the source may leave out what comes before this tick, or the cursor */
    uint64_t replay_to;  /* after a rewind: chunks are passed over until one gets that far */
    bool replaying;

    bool has_clock;   /* an external one */
    bool revisits;    /* a shared source, and its cycles are those of another channel */
    bool joined_late; /* later than that did */
    struct cycle_anchor clocked_from;
    ARRAY(struct cycle_anchor) anchors; /* of a shared source, for those who revisit it */
};

/* Brings the panel's own time to the cursor, so that the next block starts there. */
static inline void engine_leave_block(struct engine *engine)
{
    if (engine->block)
        panel_commit(engine->panel, engine->cursor);
    engine->block = NULL;
}
