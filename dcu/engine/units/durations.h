/*
 * Gathers durations, wherever they come from, into a spectrum: in all, for each key, and as lists
 * of the longest and the shortest. A unit embeds one, and tells it when each begins and ends. Any
 * number may run at once, and a key may become known at any time before the end.
 *
 * Memory is bounded: the keys' fine histograms are sent on to the PDU whenever they grow large.
 */
#pragma once

#include <sys/queue.h>

#include "dcu/engine/units/distribution.h"
#include "dcu/engine/units/duration_words.h"

enum running_role {
    RUNNING_TIMED = 1,    /* it is counted when it ends, and open until then */
    RUNNING_OCCUPIES = 2, /* its key has a share of the time while it runs */
    RUNNING_BOTH = 3,
};

/* A duration that has begun. Its source fills in `id` and `values`, which start as x. */
struct running {
    uint64_t began;
    enum running_role role;
    struct duration_key *key;
    TAILQ_ENTRY(running) in_key;
    struct running *next, *next_id; /* for its source's queues */
    struct word_value id;
    struct word_value values[]; /* one for each word that is shown */
};

TAILQ_HEAD(running_list, running);

enum { PENDING_MAX = 256 };

struct duration_key {
    struct word_value value;
    struct running_list timed; /* the oldest first */
    uint64_t open;             /* how many those are */
    uint64_t occupants, since, time;
    struct running *period; /* of durations_repeat(); or NULL */
    bool in_use;            /* the interval has something to tell of it */
    bool reported;
    struct running_list untimed;
    size_t pending_count;
    struct distribution distribution;
    /* Lengths that only `min` and `max` have yet. Histograms are too many to stay in the cache. */
    uint64_t pending[PENDING_MAX];
};

/* A list while it fills. It is in order up to `ranked`. */
struct ranking {
    duration_list list;
    size_t wanted, ranked;
};

struct durations {
    /* Set by instructions, or by the source before it starts: */
    bool keyed;
    bool of_shares; /* it counts parts of SPECTRUM_WHOLE, and not ticks */
    bool of_jobs;   /* its requests are paired by job */
    size_t shown;   /* words */
    struct duration_words words;
    bool has_run; /* so it takes no more of those */

    struct distribution all; /* the source adds to its strays and overlaps */
    uint64_t race_at;        /* as in a record */

    struct unit *unit;
    struct timebase timebase;
    bool start_is_set;                 /* of the bins */
    uint64_t edges[SPECTRUM_BINS + 1]; /* as spectrum_edges() gives them */
    struct duration_key keyless;       /* has those whose key is not known, or not wanted */
    ARRAY(struct duration_key *) keys;
    struct duration_key **slots; /* a hash table of those */
    size_t running;
    struct running *spare;
    struct ranking rankings[DURATION_LISTS];
    uint64_t weighed;                            /* the count at which memory was last checked */
    uint64_t too_many_keys_at, too_many_open_at; /* or TICK_NEVER */
};

/* `durations` is all zeros, and becomes the unit's. */
void durations_init(struct durations *durations, struct unit *unit, const struct timebase *base);
void durations_free(struct durations *durations);
/* BINS and RANK, for any unit. */
bool durations_configure(struct unit *unit, const struct instruction *in, struct error *err);

/* Whether it keeps more than a total, and so must be told of each duration as it begins. */
static inline bool durations_are_detailed(const struct durations *durations)
{
    return durations->keyed || durations->rankings[LIST_LONGEST].wanted > 0 ||
           durations->rankings[LIST_SHORTEST].wanted > 0;
}

/* The result holds until it is finished or cut, by itself or with all. */
struct running *durations_begin(struct durations *durations, uint64_t tick, enum running_role role);
/* The same, for one whose key is known. */
struct running *durations_begin_keyed(struct durations *durations, uint64_t tick,
                                      enum running_role role, struct word_value key);
/* At most once for each. */
void durations_set_key(struct durations *durations, struct running *running, struct word_value key);
void durations_finish(struct durations *durations, struct running *running, uint64_t now);
/* Begins and finishes one of RUNNING_BOTH, where nothing else runs and there are no lists. */
void durations_add_keyed(struct durations *durations, uint64_t began, uint64_t ended,
                         struct word_value key);
/* It has lasted at least until now, and its end will not be seen. */
void durations_cut(struct durations *durations, struct running *running, uint64_t now,
                   bool by_unknown);
void durations_cut_all(struct durations *durations, uint64_t now, bool by_unknown);
/* Ends the key's period, if one runs, and returns its next, which begins at that tick. */
struct running *durations_repeat(struct durations *durations, uint64_t tick, struct word_value key);
/* Counts a value for one that is not timed, such as a cycle's duty. It goes on running. */
void durations_count(struct durations *durations, const struct running *running, uint64_t value);
/* Counts a request that was ignored, under the key of `running`. */
void durations_add_overrun(struct durations *durations, const struct running *running);
/* Adds to the total alone, for a source that keeps track of what runs. */
void durations_add(struct durations *durations, uint64_t began, uint64_t length);
/* Later ones of a short length that it has been given in this interval, once the bins are chosen.
 */
void durations_add_again(struct durations *durations, uint64_t length, uint64_t times);
/* The same, and to the lists, without any words. */
void durations_add_listed(struct durations *durations, uint64_t began, uint64_t length);

/* After each span. It fails past the limit of keys, or of durations that run at once. */
bool durations_check(struct durations *durations, struct error *err);
/* What runs, among those that it has been told of. */
struct open_durations durations_open(const struct durations *durations, uint64_t now);
/* Sends the interval's records, and clears the counts. `now` is the end of the last span. */
void durations_report(struct durations *durations, uint64_t now, struct open_durations open,
                      struct record *record);
/* Forgets all that was counted before the unit's origin, but not what runs. */
void durations_start(struct durations *durations);

/* Begins a copy of each that runs in `from`, in their order, and hands both to `adopt`. */
void durations_copy_running(struct durations *durations, const struct durations *from,
                            void (*adopt)(void *context, struct running *copy,
                                          const struct running *original),
                            void *context);
