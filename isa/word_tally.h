/* What a word map knows of one value, and lists of those. */
#pragma once

#include "base/base.h"

struct word_tally {
    uint64_t value;
    uint64_t count; /* how often the word took it, or was read with it */
    uint64_t time;  /* for how many ticks the word had it; 0 under a strobe */
    uint64_t from;  /* of a transition: the value before; else 0 */
};

/* The order of lists. Tallies that are equal in it count the same thing. */
static inline int word_tally_compare(const struct word_tally *a, const struct word_tally *b)
{
    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->value, b->value);
}

/* A value that is held from an earlier interval has only a time, and one at the very end none. */
static inline bool word_tally_is_empty(const struct word_tally *tally)
{
    return (tally->count | tally->time) == 0;
}

static inline void word_tally_add(struct word_tally *total, const struct word_tally *part)
{
    total->count = add_saturating(total->count, part->count);
    total->time = add_saturating(total->time, part->time);
}

static inline uint64_t word_tally_size(const struct word_tally *tally, bool by_time)
{
    return by_time ? tally->time : tally->count;
}

/* Values with the greatest first, and in a tie the smaller one, or x. */
struct word_ranking {
    struct word_tally *tallies; /* for the caller to free */
    size_t count;
    size_t unknown; /* the place of x among them; SIZE_MAX if it has none */
};

struct word_ranking word_tallies_rank(const struct word_tally *tallies, size_t count,
                                      const struct word_tally *unknown, bool by_time);
/* The same of only the `top` greatest and x, which needs no copy of them all. */
struct word_ranking word_tallies_top(const struct word_tally *tallies, size_t count, size_t top,
                                     const struct word_tally *unknown, bool by_time);
/* Merges two lists in rising order into a new one, for the caller to free. */
struct word_tally *word_tallies_merge(const struct word_tally *a, size_t a_count,
                                      const struct word_tally *b, size_t b_count, size_t *count);
