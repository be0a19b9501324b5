#include "pdu/diskette/read/evidence.h"

#include <string.h>

static struct db *db_of(struct set *set, size_t member)
{
    struct entry_reader *reader = set_entry_reader(set, set->members.items[member].number);

    return reader ? entry_reader_db(reader) : NULL;
}

static void note_damage(struct set *set, const struct db *db)
{
    struct error damage;

    error_set(&damage, "%s is damaged: some of its waveforms cannot be read, and are left out",
              db->path);
    set_note_damage(set, &damage);
}

static void take_moment(void *context, uint64_t id, struct kept_moment moment, uint64_t bytes)
{
    (void)id;
    (void)bytes;
    ARRAY_PUSH(*(kept_moment_list *)context, moment);
}

/* Looks at the same thing compare as equal. */
static int compare_things(const struct kept_moment *a, const struct kept_moment *b)
{
    if (a->time.start != b->time.start)
        return COMPARE(a->time.start, b->time.start);
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    if (strcmp(a->subject, b->subject) != 0)
        return strcmp(a->subject, b->subject);
    return moment_kind_is_ranked(a->kind) ? 0 : strcmp(a->text, b->text);
}

static int compare_moments(const void *first, const void *second)
{
    const struct kept_moment *a = first;
    const struct kept_moment *b = second;

    return compare_things(a, b) ? compare_things(a, b)
           : a->rank != b->rank ? COMPARE(b->rank, a->rank)
                                : COMPARE(a->unfinished, b->unfinished);
}

kept_moment_list set_moments(struct set *set)
{
    kept_moment_list list = { 0 };
    size_t kept = 0;

    for (size_t i = 0; i < set->members.count; i++) {
        struct db *db = db_of(set, i);

        if (db && !moment_table_each(db, take_moment, &list))
            note_damage(set, db);
    }
    if (list.count > 1)
        qsort(list.items, list.count, sizeof *list.items, compare_moments);
    for (size_t i = 0; i < list.count; i++) {
        if (kept > 0 && compare_things(&list.items[kept - 1], &list.items[i]) == 0)
            kept_moment_free(&list.items[i]);
        else
            list.items[kept++] = list.items[i];
    }
    list.count = kept;
    return list;
}

void set_each_excerpt(struct set *set, const char *row, excerpt_visitor *visit, void *context)
{
    for (size_t i = 0; i < set->members.count; i++) {
        struct db *db = db_of(set, i);

        if (db && !moment_table_each_excerpt(db, row, visit, context))
            note_damage(set, db);
    }
}
