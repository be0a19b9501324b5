#include <string.h>

#include "dcu/engine/units/durations_internal.h"

enum {
    CHOOSING_SAMPLE = 1000,
    ZOOMING_SAMPLE = 20, /* fewer durations say too little of where later ones will fall */
    KEY_SLOT_BITS = 14,
    KEY_SLOTS = 1 << KEY_SLOT_BITS,
};

static const struct word_value unknown_value = { .unknown = true };

static void init_key(struct duration_key *key, struct word_value value, uint64_t since)
{
    key->value = value;
    key->since = since;
    TAILQ_INIT(&key->timed);
    TAILQ_INIT(&key->untimed);
}

void durations_init(struct durations *durations, struct unit *unit, const struct timebase *base)
{
    unit->durations = durations;
    durations->unit = unit;
    durations->timebase = *base;
    durations->all.spectrum.bin_start = durations->all.spectrum.bin = RATIO(0, 1);
    durations->too_many_keys_at = durations->too_many_open_at = TICK_NEVER;
    init_key(&durations->keyless, unknown_value, 0);
}

static void free_key(struct duration_key *key)
{
    histogram_free(&key->distribution.fine);
    free(key);
}

void durations_free(struct durations *durations)
{
    durations_cut_all(durations, 0, false);
    for (struct running *next; durations->spare; durations->spare = next) {
        next = durations->spare->next;
        free(durations->spare);
    }
    for (size_t i = 0; i < durations->keys.count; i++)
        free_key(durations->keys.items[i]);
    for (size_t kind = 0; kind < DURATION_LISTS; kind++)
        free(durations->rankings[kind].list.items);
    free(durations->keys.items);
    free(durations->slots);
    histogram_free(&durations->all.fine);
}

bool durations_configure(struct unit *unit, const struct instruction *in, struct error *err)
{
    struct durations *durations = unit->durations;

    if (!durations || (unit->running && (in->opcode != ISA_BINS || !unit_is_following(unit))))
        return FAIL(err, "unit u%u must be a timer that is not running", unit->number);
    if (in->opcode == ISA_BINS) {
        durations->start_is_set = true;
        durations->all.spectrum.bin_start = instruction_ratio(in, 1);
        durations->all.spectrum.bin = instruction_ratio(in, 3);
        spectrum_edges(&durations->all.spectrum, durations->edges);
        return true;
    }
    if (durations->has_run || MAX(in->arg[1], in->arg[2]) > SPECTRUM_LISTED)
        return FAIL(err, "a timer that has not run yet lists up to %d durations", SPECTRUM_LISTED);
    durations->rankings[LIST_LONGEST].wanted = in->arg[1];
    durations->rankings[LIST_RUNNING].wanted = in->arg[1];
    durations->rankings[LIST_SHORTEST].wanted = in->arg[2];
    return true;
}

void durations_distribute_pending(struct durations *durations, struct duration_key *key)
{
    histogram_prefetch(&key->distribution.fine, key->pending, key->pending_count);
    for (size_t i = 0; i < key->pending_count; i++) {
        size_t bin = distribution_find_bin(durations->edges, key->pending[i]);

        distribution_add(&durations->all, key->pending[i], bin, 1);
        distribution_add(&key->distribution, key->pending[i], bin, 1);
    }
    key->pending_count = 0;
}

static void distribute_all_pending(struct durations *durations)
{
    for (size_t i = 0; i < durations->keys.count; i++)
        durations_distribute_pending(durations, durations->keys.items[i]);
}

/* So few durations are all in the fine histograms, which puts each in its right bin. */
void durations_choose_bins(struct durations *durations)
{
    struct spectrum *all = &durations->all.spectrum;
    bool enough = all->count >= ZOOMING_SAMPLE || durations->unit->interval.num == 0;

    distribute_all_pending(durations);
    histogram_lend(&durations->all.fine, all);
    spectrum_choose_bins(all, durations->of_shares ? &spectrum_shares_base : &durations->timebase,
                         enough && !durations->start_is_set);
    spectrum_edges(all, durations->edges);
    for (size_t i = 0; i < durations->keys.count; i++) {
        struct distribution *own = &durations->keys.items[i]->distribution;

        histogram_lend(&own->fine, &own->spectrum);
        spectrum_rebin(&own->spectrum, all->bin_start, all->bin);
    }
    record_encode(durations->unit->outbox,
                  &(struct record){ .type = RECORD_BINNED,
                                    .unit = durations->unit->number,
                                    .bins = { all->bin_start, all->bin } });
}

static inline __attribute__((always_inline)) void
add_to(struct durations *durations, struct duration_key *key, struct elapsed duration)
{
    distribution_count(&durations->all.spectrum, duration);
    if (key == &durations->keyless) {
        distribution_add(&durations->all, duration.length,
                         distribution_find_bin(durations->edges, duration.length), 1);
    } else {
        distribution_count(&key->distribution.spectrum, duration);
        key->in_use = true;
        key->pending[key->pending_count++] = duration.length;
        if (key->pending_count == PENDING_MAX)
            durations_distribute_pending(durations, key);
    }
    if (durations->all.spectrum.bin.num == 0 && durations->all.spectrum.count == CHOOSING_SAMPLE)
        durations_choose_bins(durations);
}

void durations_add(struct durations *durations, uint64_t began, uint64_t length)
{
    add_to(durations, &durations->keyless, (struct elapsed){ length, began });
}

void durations_add_again(struct durations *durations, uint64_t length, uint64_t times)
{
    durations->all.spectrum.count += times;
    distribution_add(&durations->all, length, distribution_find_bin(durations->edges, length),
                     times);
}

void durations_count(struct durations *durations, const struct running *running, uint64_t value)
{
    if (counts(durations, running))
        add_to(durations, running->key, (struct elapsed){ value, running->began });
}

void durations_add_overrun(struct durations *durations, const struct running *running)
{
    durations->all.spectrum.overruns++;
    running->key->distribution.spectrum.overruns++;
    running->key->in_use = true;
}

static struct duration_key **find_slot(const struct durations *durations, struct word_value value)
{
    size_t slot = (size_t)(value.bits * UINT64_C(0x9e3779b97f4a7c15) >> (64 - KEY_SLOT_BITS));

    while (durations->slots[slot] && (durations->slots[slot]->value.bits != value.bits ||
                                      durations->slots[slot]->value.unknown != value.unknown))
        slot = (slot + 1) % KEY_SLOTS;
    return &durations->slots[slot];
}

static bool is_running(const struct duration_key *key)
{
    return !TAILQ_EMPTY(&key->timed) || !TAILQ_EMPTY(&key->untimed);
}

/* The keys of the time before the start do not count against the limit. */
static void drop_unused_keys(struct durations *durations)
{
    size_t kept = 0;

    memset(durations->slots, 0, KEY_SLOTS * sizeof(struct duration_key *));
    for (size_t i = 0; i < durations->keys.count; i++) {
        struct duration_key *key = durations->keys.items[i];

        if (key->reported || is_running(key) ||
            (key->in_use && !unit_is_following(durations->unit)))
            *find_slot(durations, key->value) = durations->keys.items[kept++] = key;
        else
            free_key(key);
    }
    durations->keys.count = kept;
}

/* x does not count against the limit. */
static bool has_room(const struct durations *durations, struct word_value value)
{
    return value.unknown ||
           durations->keys.count <
               (size_t)SPECTRUM_KEYS + (*find_slot(durations, unknown_value) != NULL);
}

static struct duration_key *add_key(struct durations *durations, struct word_value value,
                                    uint64_t tick)
{
    if (!has_room(durations, value) && durations->too_many_keys_at == TICK_NEVER)
        drop_unused_keys(durations);
    if (!has_room(durations, value)) {
        durations->too_many_keys_at = MIN(durations->too_many_keys_at, tick);
        return &durations->keyless;
    }

    struct duration_key *key = *find_slot(durations, value) = NEW(struct duration_key);

    init_key(key, value, unit_is_following(durations->unit) ? 0 : durations->unit->start);
    ARRAY_PUSH(durations->keys, key);
    return key;
}

static inline struct duration_key *find_key(struct durations *durations, struct word_value value,
                                            uint64_t tick)
{
    if (!durations->keyed)
        return &durations->keyless;
    if (!durations->slots)
        durations->slots = memory_new(KEY_SLOTS, sizeof(struct duration_key *));

    struct duration_key *key = *find_slot(durations, value);

    return key ? key : add_key(durations, value, tick);
}

static inline struct running_list *list_of(const struct running *running)
{
    return running->role & RUNNING_TIMED ? &running->key->timed : &running->key->untimed;
}

static inline void join(struct duration_key *key, struct running *running)
{
    running->key = key;

    struct running_list *list = list_of(running);
    struct running *before = TAILQ_LAST(list, running_list);

    while (before && before->began > running->began)
        before = TAILQ_PREV(before, running_list, in_key);
    if (before)
        TAILQ_INSERT_AFTER(list, before, running, in_key);
    else
        TAILQ_INSERT_HEAD(list, running, in_key);
    key->open += running->role & RUNNING_TIMED;
    if ((running->role & RUNNING_OCCUPIES) && key->occupants++ == 0)
        key->since = MAX(key->since, running->began);
}

static inline void leave(struct running *running, uint64_t now)
{
    struct duration_key *key = running->key;

    TAILQ_REMOVE(list_of(running), running, in_key);
    key->open -= running->role & RUNNING_TIMED;
    if ((running->role & RUNNING_OCCUPIES) && --key->occupants == 0)
        occupy_until(key, now);
    if (key->period == running)
        key->period = NULL;
}

static inline struct running *begin(struct durations *durations, uint64_t tick,
                                    enum running_role role, struct duration_key *key)
{
    struct running *running = durations->spare;

    if (running)
        durations->spare = running->next;
    else
        running = memory_new(1, sizeof *running + durations->shown * sizeof *running->values);
    running->began = tick;
    running->role = role;
    running->id = unknown_value;
    for (size_t i = 0; i < durations->shown; i++)
        running->values[i] = unknown_value;
    join(key, running);
    /* One may be answered in the tick in which another begins. */
    if (durations->running++ > running_max(durations))
        durations->too_many_open_at = MIN(durations->too_many_open_at, tick);
    return running;
}

struct running *durations_begin(struct durations *durations, uint64_t tick, enum running_role role)
{
    return begin(durations, tick, role, &durations->keyless);
}

struct running *durations_begin_keyed(struct durations *durations, uint64_t tick,
                                      enum running_role role, struct word_value key)
{
    return begin(durations, tick, role, find_key(durations, key, tick));
}

void durations_set_key(struct durations *durations, struct running *running, struct word_value key)
{
    struct duration_key *found = find_key(durations, key, running->began);

    leave(running, running->began);
    join(found, running);
}

static inline void release(struct durations *durations, struct running *running, uint64_t now)
{
    leave(running, now);
    running->next = durations->spare;
    durations->spare = running;
    durations->running--;
}

static inline void add_finished(struct durations *durations, const struct running *running,
                                struct elapsed time)
{
    add_to(durations, running->key, time);
    if (qualifies(&durations->rankings[LIST_LONGEST], LIST_LONGEST, time))
        durations_enlist(durations, LIST_LONGEST, running, time, false);
    if (qualifies(&durations->rankings[LIST_SHORTEST], LIST_SHORTEST, time))
        durations_enlist(durations, LIST_SHORTEST, running, time, false);
}

void durations_finish(struct durations *durations, struct running *running, uint64_t now)
{
    struct elapsed time = { now - running->began, running->began };

    if ((running->role & RUNNING_TIMED) && counts(durations, running))
        add_finished(durations, running, time);
    release(durations, running, now);
}

void durations_add_keyed(struct durations *durations, uint64_t began, uint64_t ended,
                         struct word_value key)
{
    struct duration_key *found = find_key(durations, key, began);

    found->since = MAX(found->since, began);
    occupy_until(found, ended);
    if (counts(durations, &(struct running){ .began = began }))
        add_to(durations, found, (struct elapsed){ ended - began, began });
}

void durations_add_listed(struct durations *durations, uint64_t began, uint64_t length)
{
    struct running *running = durations_begin(durations, began, RUNNING_TIMED);

    add_finished(durations, running, (struct elapsed){ length, began });
    release(durations, running, began);
}

void durations_cut(struct durations *durations, struct running *running, uint64_t now,
                   bool by_unknown)
{
    struct elapsed time = { now - running->began, running->began };

    if ((running->role & RUNNING_TIMED) && counts(durations, running) && now > running->began) {
        spectrum_add_cut(&durations->all.spectrum, time, by_unknown);
        spectrum_add_cut(&running->key->distribution.spectrum, time, by_unknown);
        running->key->in_use = true;
        if (qualifies(&durations->rankings[LIST_LONGEST], LIST_LONGEST, time))
            durations_enlist(durations, LIST_LONGEST, running, time, true);
    }
    release(durations, running, now);
}

void durations_cut_all(struct durations *durations, uint64_t now, bool by_unknown)
{
    for (size_t i = 0; durations->running > 0; i++) {
        struct duration_key *key = key_at(durations, i);

        while (is_running(key))
            durations_cut(durations, TAILQ_FIRST(key->open > 0 ? &key->timed : &key->untimed), now,
                          by_unknown);
    }
}

struct running *durations_repeat(struct durations *durations, uint64_t tick, struct word_value key)
{
    struct running *next = durations_begin_keyed(durations, tick, RUNNING_TIMED, key);

    if (next->key->period && next->key->period->began <= tick)
        durations_finish(durations, next->key->period, tick);
    else if (next->key->period) /* it has overtaken this one */
        durations_cut(durations, next->key->period, next->key->period->began, false);
    return next->key->period = next;
}

static int compare_beginnings(const void *first, const void *second)
{
    return COMPARE((*(const struct running *const *)first)->began,
                   (*(const struct running *const *)second)->began);
}

void durations_copy_running(struct durations *durations, const struct durations *from,
                            void (*adopt)(void *context, struct running *copy,
                                          const struct running *original),
                            void *context)
{
    const struct running **all = memory_new(from->running, sizeof(const struct running *));
    const struct running *running = NULL;
    size_t count = 0;

    for (size_t i = 0; key_at(from, i); i++) {
        TAILQ_FOREACH(running, &key_at(from, i)->timed, in_key)
        all[count++] = running;
        TAILQ_FOREACH(running, &key_at(from, i)->untimed, in_key)
        all[count++] = running;
    }
    qsort(all, count, sizeof(const struct running *), compare_beginnings);
    for (size_t i = 0; i < count; i++) {
        struct running *copy = durations_begin(durations, all[i]->began, all[i]->role);

        if (all[i]->key != &from->keyless)
            durations_set_key(durations, copy, all[i]->key->value);
        if (all[i]->key->period == all[i])
            copy->key->period = copy;
        copy->id = all[i]->id;
        memcpy(copy->values, all[i]->values, durations->shown * sizeof *copy->values);
        adopt(context, copy, all[i]);
    }
    free(all);
}
