/*
 * The changes of one row, packed in pages, with a pyramid of summaries above those. A column costs
 * a search and at most two pages, however many changes it holds.
 *
 * An entry is all the changes within one aligned stretch of ticks, the grain, which starts as 1 and
 * so loses nothing. Stretches without a change take no room. To save room the grain is raised; a
 * question that would cut an entry of several changes in two then gets no answer, and never a
 * wrong one. Values are compared as unsigned numbers, and a cell without a known one has a `least`
 * of UINT64_MAX and a `most` of 0.
 */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"
#include "isa/wave.h"

enum { WAVE_LEVELS = 12 };

struct wave_entry {
    uint64_t tick; /* of its first change */
    struct wave_cell cell;
    bool merged; /* it may have later ones, up to the end of its grain */
};

struct wave_page {
    uint64_t tick; /* of its first entry */
    size_t offset;
};

/* All zeros is an empty one. */
struct wave_changes {
    unsigned shift; /* of the grain */
    size_t count;   /* of entries, with the last */
    struct wave_entry last;
    uint64_t last_tick; /* no change is later */

    struct buffer packed; /* the entries before the last */
    uint64_t packed_tick; /* of the last of those in the last page, or that page's own */
    ARRAY(struct wave_page) pages;
    struct wave_cell open;                       /* what the last page's packed entries come to */
    ARRAY(struct wave_cell) levels[WAVE_LEVELS]; /* of the other pages, and whole groups of those */
    size_t apart[65]; /* the entries, by the least shift that joins them to the one before */
};

enum wave_verdict { WAVE_NONE, WAVE_FOUND, WAVE_VAGUE };

void wave_changes_free(struct wave_changes *changes);
size_t wave_changes_bytes(const struct wave_changes *changes);
/* It must not be earlier than `last_tick`. */
void wave_changes_add(struct wave_changes *changes, const struct wave_entry *entry);
/* Raises the grain to at least that shift, and until there are at most `most` entries. */
void wave_changes_coarsen(struct wave_changes *changes, unsigned shift, size_t most);

/* All from `end` on is absent. False if the grain is too coarse for this view. */
bool wave_changes_reduce(const struct wave_changes *changes, struct wave_view view, uint64_t end,
                         struct wave_cell *cells);
/*
 * Narrows `range` to the first or last tick with the quarry. If that is vague, it is narrowed to
 * the first or last stretch that may have one.
 */
enum wave_verdict wave_changes_find(const struct wave_changes *changes, enum wave_quarry quarry,
                                    bool backward, struct time_range *range);
