#include "pdu/diskette/write/evidence_store.h"

#include <string.h>

/* One moment may take this share of the room; but in a small room, all of it. */
enum { MOMENT_SHARE = 8, MOMENT_BYTES_LEAST = 256000 };

struct stored_moment {
    uint64_t id;
    struct kept_moment moment; /* without its texts and rows */
    uint64_t own_bytes, excerpt_bytes;
};

struct stored_subject {
    enum moment_kind kind;
    char *name;
    ARRAY(struct stored_moment) moments; /* the worst first, or else the oldest */
    uint64_t excerpt_bytes;
};

static int compare_subjects(const void *first, const void *second)
{
    const struct stored_subject *a = first;
    const struct stored_subject *b = second;

    return a->kind == b->kind ? strcmp(a->name, b->name) : COMPARE(a->kind, b->kind);
}

static void free_subject(void *item)
{
    struct stored_subject *subject = item;

    free(subject->moments.items);
    free(subject->name);
    free(subject);
}

void evidence_store_free(struct evidence_store *store)
{
    tree_free(&store->known, free_subject);
    free(store->subjects.items);
    *store = (struct evidence_store){ .known.compare = compare_subjects };
}

static struct stored_subject *find_subject(const struct evidence_store *store,
                                           const struct kept_moment *moment)
{
    return tree_find(&store->known,
                     &(struct stored_subject){ moment->kind, .name = moment->subject });
}

/* Where it would stand. */
static size_t place_of(const struct stored_subject *subject, const struct kept_moment *moment)
{
    size_t place = subject->moments.count;

    while (moment_kind_is_ranked(subject->kind) && place > 0 &&
           moment_ranks_before(moment, &subject->moments.items[place - 1].moment))
        place--;
    return place;
}

/* The place of an earlier look at the same thing, or else the count. */
static size_t find_same(const struct stored_subject *subject, const struct kept_moment *moment)
{
    size_t place = moment_kind_is_ranked(subject->kind) ? 0 : subject->moments.count;

    while (place < subject->moments.count &&
           subject->moments.items[place].moment.time.start != moment->time.start)
        place++;
    return place;
}

static struct stored_subject *enter(struct evidence_store *store, uint64_t id,
                                    const struct kept_moment *moment, uint64_t excerpt_bytes)
{
    struct stored_subject *subject = find_subject(store, moment);
    struct stored_moment stored = {
        id,
        { .time = moment->time, .rank = moment->rank, .unfinished = moment->unfinished },
        moment_bytes(moment),
        excerpt_bytes
    };

    if (!subject) {
        subject = NEW(struct stored_subject);
        *subject = (struct stored_subject){ moment->kind, .name = memory_text(moment->subject) };
        tree_add(&store->known, subject);
        ARRAY_PUSH(store->subjects, subject);
    }

    size_t place = place_of(subject, moment);

    ARRAY_PUSH(subject->moments, stored);
    memmove(subject->moments.items + place + 1, subject->moments.items + place,
            (subject->moments.count - 1 - place) * sizeof stored);
    subject->moments.items[place] = stored;
    subject->excerpt_bytes += excerpt_bytes;
    store->bytes += stored.own_bytes + excerpt_bytes;
    return subject;
}

static void take_loaded(void *context, uint64_t id, struct kept_moment moment, uint64_t bytes)
{
    enter(context, id, &moment, bytes);
    kept_moment_free(&moment);
}

void evidence_store_load(struct evidence_store *store, struct db *db, uint64_t bytes_max)
{
    evidence_store_free(store);
    store->bytes_max = bytes_max;
    moment_table_each(db, take_loaded, store);
}

bool evidence_store_wants(const struct evidence_store *store, const struct kept_moment *moment,
                          bool last)
{
    const struct stored_subject *subject = find_subject(store, moment);

    if (!subject || !moment_kind_is_ranked(moment->kind))
        return store->bytes_max > 0;

    size_t same = find_same(subject, moment);

    if (same == subject->moments.count)
        return store->bytes_max > 0 && place_of(subject, moment) < MOMENTS_RANKED;

    const struct kept_moment *old = &subject->moments.items[same].moment;

    if (!moment->unfinished)
        return old->unfinished || moment->rank > old->rank;
    return moment->rank > old->rank &&
           (last || (moment->time.end - moment->time.start) / 2 >= old->time.end - old->time.start);
}

size_t evidence_store_admits(const struct evidence_store *store,
                             const struct packed_excerpt *excerpts, size_t count, uint64_t *bytes)
{
    uint64_t most =
        MAX(store->bytes_max / MOMENT_SHARE, MIN(store->bytes_max / 2, MOMENT_BYTES_LEAST));
    size_t admitted = 0;

    for (*bytes = 0;
         admitted < count && *bytes + packed_excerpt_bytes(&excerpts[admitted]) <= most;)
        *bytes += packed_excerpt_bytes(&excerpts[admitted++]);
    return admitted;
}

static void forget_excerpts(struct evidence_store *store, struct stored_subject *subject,
                            struct stored_moment *stored)
{
    subject->excerpt_bytes -= stored->excerpt_bytes;
    store->bytes -= stored->excerpt_bytes;
    stored->excerpt_bytes = 0;
}

static void drop(struct evidence_store *store, struct db *db, struct stored_subject *subject,
                 size_t place)
{
    struct stored_moment *stored = &subject->moments.items[place];

    moment_table_drop(db, stored->id);
    forget_excerpts(store, subject, stored);
    store->bytes -= stored->own_bytes;
    memmove(stored, stored + 1, (--subject->moments.count - place) * sizeof *stored);
}

/* What it would free by giving way altogether. One with a moment to spare goes first in a tie. */
static uint64_t weight_of(const struct stored_subject *subject)
{
    return subject->excerpt_bytes + subject->moments.count - (subject->moments.count > 0);
}

/* False once nothing is left but each subject's last moment, without a waveform. */
static bool give_way(struct evidence_store *store, struct db *db)
{
    struct stored_subject *largest = store->subjects.items[0];

    for (size_t i = 1; i < store->subjects.count; i++)
        if (weight_of(store->subjects.items[i]) > weight_of(largest))
            largest = store->subjects.items[i];
    if (weight_of(largest) == 0)
        return false;

    size_t last = largest->moments.count - 1;

    if (last > 0) {
        drop(store, db, largest,
             moment_kind_is_ranked(largest->kind) ? last : MIN(MAX(last - 1, 1), MOMENTS_RANKED));
    } else {
        moment_table_drop_excerpts(db, largest->moments.items[0].id);
        forget_excerpts(store, largest, largest->moments.items);
    }
    return true;
}

void evidence_store_add(struct evidence_store *store, struct db *db,
                        const struct kept_moment *moment, const struct packed_excerpt *excerpts,
                        size_t count)
{
    struct stored_subject *subject = find_subject(store, moment);
    uint64_t bytes = 0;

    if (subject && find_same(subject, moment) < subject->moments.count)
        drop(store, db, subject, find_same(subject, moment));
    count = evidence_store_admits(store, excerpts, count, &bytes);
    subject = enter(store, moment_table_add(db, moment, excerpts, count), moment, bytes);
    while (moment_kind_is_ranked(subject->kind) && subject->moments.count > MOMENTS_RANKED)
        drop(store, db, subject, subject->moments.count - 1);
    while (store->bytes > store->bytes_max && give_way(store, db))
        continue;
}
