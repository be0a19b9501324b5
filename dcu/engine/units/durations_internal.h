/* What durations.c, which counts, shares with durations_report.c, which lists and sends. */
#pragma once

#include "dcu/engine/units/durations.h"

enum {
    RUNNING_MAX = 400000,
    JOBS_MAX = 1 << 20,  /* as many as are paired by order, since the same command does either */
    SHOWING_MAX = 80000, /* those take more room */
};

static inline size_t running_max(const struct durations *durations)
{
    return durations->shown > 0 ? SHOWING_MAX : durations->of_jobs ? JOBS_MAX : RUNNING_MAX;
}

static inline bool counts(const struct durations *durations, const struct running *running)
{
    return running->began >= durations->unit->counts_from;
}

/* Steps through the keys, with `keyless` last. NULL after that. */
static inline struct duration_key *key_at(const struct durations *durations, size_t place)
{
    if (place == durations->keys.count)
        return &durations->unit->durations->keyless;
    return place < durations->keys.count ? durations->keys.items[place] : NULL;
}

static inline void occupy_until(struct duration_key *key, uint64_t now)
{
    key->time += now - MIN(now, key->since);
    key->in_use |= now > key->since;
    key->since = MAX(key->since, now);
}

/* Returns whether the duration is among the first so far. */
static inline bool qualifies(const struct ranking *ranking, enum duration_list_kind kind,
                             struct elapsed time)
{
    return ranking->ranked < ranking->wanted ||
           (ranking->wanted > 0 &&
            duration_ranks_before(kind, time, ranking->list.items[ranking->wanted - 1].time));
}

void durations_enlist(struct durations *durations, enum duration_list_kind kind,
                      const struct running *running, struct elapsed time, bool open);
void durations_distribute_pending(struct durations *durations, struct duration_key *key);
void durations_choose_bins(struct durations *durations);
