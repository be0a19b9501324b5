/* The lists of durations, and the records of an interval. */
#include <string.h>

#include "dcu/engine/units/durations_internal.h"

enum {
    BUCKETS_MAX = 1 << 18, /* of all keys together */
    WEIGHING_STEP = 1 << 16,
};

static void settle(struct ranking *ranking, enum duration_list_kind kind)
{
    duration_list_trim(&ranking->list, kind, ranking->wanted);
    ranking->ranked = ranking->list.count;
}

/* The list is sorted only when it has doubled. */
void durations_enlist(struct durations *durations, enum duration_list_kind kind,
                      const struct running *running, struct elapsed time, bool open)
{
    struct ranking *ranking = &durations->rankings[kind];
    struct listed_duration listed = { time, open, running->id, .key = running->key->value };

    memcpy(listed.values, running->values, durations->shown * sizeof *listed.values);
    ARRAY_PUSH(ranking->list, listed);
    if (ranking->list.count == 2 * ranking->wanted)
        settle(ranking, kind);
}

static const struct running *oldest_counted(const struct durations *durations,
                                            const struct duration_key *key)
{
    const struct running *last = TAILQ_LAST(&key->timed, running_list);
    const struct running *running =
        last && counts(durations, last) ? TAILQ_FIRST(&key->timed) : NULL;

    while (running && !counts(durations, running))
        running = TAILQ_NEXT(running, in_key);
    return running;
}

static struct open_durations find_open(const struct durations *durations,
                                       const struct duration_key *key, uint64_t now)
{
    const struct running *counted = oldest_counted(durations, key);
    struct open_durations open = { .count = key->open };

    if (key->open > 0)
        open.age = now - TAILQ_FIRST(&key->timed)->began;
    if (counted)
        open.longest = (struct elapsed){ now - counted->began, counted->began };
    return open;
}

struct open_durations durations_open(const struct durations *durations, uint64_t now)
{
    struct open_durations all = { 0 };

    for (size_t i = 0; key_at(durations, i); i++) {
        struct open_durations open = find_open(durations, key_at(durations, i), now);

        open_durations_add(&all, &open);
    }
    return all;
}

static void clear_key(struct duration_key *key)
{
    histogram_free(&key->distribution.fine);
    key->distribution = (struct distribution){ 0 };
    key->time = 0;
    key->in_use = false;
}

static void send_key(struct durations *durations, struct duration_key *key,
                     struct open_durations open)
{
    struct record record = { .type = RECORD_KEY, .unit = durations->unit->number };

    if (!key->in_use && open.count == 0)
        return;
    durations_distribute_pending(durations, key);
    histogram_lend(&key->distribution.fine, &key->distribution.spectrum);
    record.key = (struct keyed_spectrum){ key->value, key->time, key->distribution.spectrum };
    record.key.spectrum.bin_start = durations->all.spectrum.bin_start;
    record.key.spectrum.bin = durations->all.spectrum.bin;
    record.key.spectrum.open = open;
    record_encode(durations->unit->outbox, &record);
    clear_key(key);
    key->reported = true;
}

static int compare_keys(const void *first, const void *second)
{
    return word_value_compare((*(struct duration_key *const *)first)->value,
                              (*(struct duration_key *const *)second)->value);
}

static void sort_keys(struct durations *durations)
{
    if (durations->keys.count > 1)
        qsort(durations->keys.items, durations->keys.count, sizeof(struct duration_key *),
              compare_keys);
}

static void relieve(struct durations *durations)
{
    size_t buckets = 0;

    durations->weighed = durations->all.spectrum.count;
    for (size_t i = 0; i < durations->keys.count; i++)
        buckets += durations->keys.items[i]->distribution.fine.buckets.count;
    if (buckets < BUCKETS_MAX)
        return;
    sort_keys(durations);
    for (size_t i = 0; i < durations->keys.count; i++)
        send_key(durations, durations->keys.items[i], (struct open_durations){ 0 });
}

bool durations_check(struct durations *durations, struct error *err)
{
    const struct timebase *base = &durations->timebase;

    if (durations->too_many_keys_at != TICK_NEVER)
        return FAIL(err,
                    "at %s, the durations have over the limit of %s keys; take fewer bits of the "
                    "word, as in 'addr[15:8]', or list the longest with --worst and --show",
                    timebase_moment(base, durations->too_many_keys_at).text,
                    units_grouped(SPECTRUM_KEYS).text);
    if (durations->too_many_open_at != TICK_NEVER)
        return FAIL(err,
                    "at %s, over the limit of %s requests wait for their answers; check the "
                    "signals, and the numbers that pair them",
                    timebase_moment(base, durations->too_many_open_at).text,
                    units_grouped(running_max(durations)).text);
    if (durations->all.spectrum.count - durations->weighed >= WEIGHING_STEP)
        relieve(durations);
    return true;
}

static void enlist_running(struct durations *durations, const struct duration_key *key,
                           uint64_t now)
{
    for (const struct running *running = oldest_counted(durations, key); running;
         running = TAILQ_NEXT(running, in_key)) {
        struct elapsed time = { now - running->began, running->began };

        if (!qualifies(&durations->rankings[LIST_RUNNING], LIST_RUNNING, time))
            break;
        durations_enlist(durations, LIST_RUNNING, running, time, true);
    }
}

static void send_list(struct durations *durations, enum duration_list_kind kind)
{
    struct ranking *ranking = &durations->rankings[kind];

    settle(ranking, kind);
    if (ranking->list.count > 0)
        record_encode(durations->unit->outbox,
                      &(struct record){ .type = RECORD_LISTED,
                                        .unit = durations->unit->number,
                                        .listed = { kind, durations->shown, ranking->list } });
    ranking->list.count = ranking->ranked = 0;
}

void durations_report(struct durations *durations, uint64_t now, struct open_durations open,
                      struct record *record)
{
    struct spectrum *all = &durations->all.spectrum;

    if (all->count > 0 && all->bin.num == 0)
        durations_choose_bins(durations);
    sort_keys(durations);
    for (size_t i = 0; i < durations->keys.count; i++) {
        struct duration_key *key = durations->keys.items[i];

        if (key->occupants > 0)
            occupy_until(key, now);
        key->since = record->end;
        send_key(durations, key, find_open(durations, key, now));
    }
    for (size_t i = 0; durations->rankings[LIST_RUNNING].wanted > 0 && key_at(durations, i); i++)
        enlist_running(durations, key_at(durations, i), now);
    for (enum duration_list_kind kind = 0; kind < DURATION_LISTS; kind++)
        send_list(durations, kind);
    histogram_lend(&durations->all.fine, all);
    all->open = open;
    record->type = RECORD_SPECTRUM;
    record->spectrum = *all;
    record->details = (struct spectrum_details){ .race_at = durations->race_at };
    record_encode(durations->unit->outbox, record);
    histogram_clear(&durations->all.fine);
    durations->weighed = 0;
    *all = (struct spectrum){ .bin_start = all->bin_start,
                              .bin = all->bin,
                              .continues = open.longest.length > 0 };
}

/* Nothing that began before the origin has been timed. */
void durations_start(struct durations *durations)
{
    durations->all.spectrum.overruns = durations->all.spectrum.strays = 0;
    for (size_t i = 0; i < durations->keys.count; i++) {
        clear_key(durations->keys.items[i]);
        durations->keys.items[i]->since = durations->unit->origin;
    }
}
