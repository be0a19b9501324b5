/*
 * The past of one bit, in pages that can be dropped one by one. A word of samples is stored as it
 * is, so a line that toggles all the time costs two stores for 64 edges, and a quiet one nothing.
 */
#pragma once

#include "base/memory.h"
#include "dcu/engine/units/unit.h"

enum { LEVEL_PAGE_STRETCHES = 256 };

/* Bit i is the level at `tick` + i, and the top bit holds on, until the next stretch begins. */
struct stretch {
    uint64_t tick, bits;
};

struct level_page {
    uint64_t end;    /* where the next one begins, or began; TICK_NEVER in the newest */
    uint64_t wanted; /* the last round in which it was written or asked for */
    size_t count;
    struct stretch stretches[LEVEL_PAGE_STRETCHES];
};

/* What several logs share. All zeros is empty. */
struct level_pool {
    ARRAY(struct level_page *) spare;
    uint64_t round;
    size_t taken; /* pages, since its owner last cleared this */
};

/* All zeros has been low for ever. */
struct level_log {
    ARRAY(struct level_page *) pages;
    uint64_t low_until; /* once it has had a page */
    bool level;         /* the latest */
};

/* Some time at one level. The level may well be the same beyond its ends. */
struct level_run {
    struct time_range time;
    bool level;
};

void level_pool_free(struct level_pool *pool);
void level_log_free(struct level_log *log);

/* Ticks must rise from one call of these two to the next. */
void level_log_set(struct level_log *log, struct level_pool *pool, uint64_t tick, bool level);
void level_log_add(struct level_log *log, struct level_pool *pool, const struct trace *trace,
                   const struct span *span);

/* The run that holds the tick. False if its page has been dropped. */
bool level_log_find(const struct level_log *log, uint64_t tick, struct level_run *out);

/* Asks for the page that holds the tick, and its neighbours. Returns how many that saves anew. */
size_t level_log_want(struct level_log *log, const struct level_pool *pool, uint64_t tick);
/* Drops the pages that were last wanted before that round, but never the newest few. */
void level_log_drop(struct level_log *log, struct level_pool *pool, uint64_t round);
