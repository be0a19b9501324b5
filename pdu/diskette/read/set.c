#include "pdu/diskette/read/set.h"

#include "pdu/diskette/volume/members.h"

void set_note_damage(struct set *set, const struct error *damage)
{
    if (!set->damaged)
        set->damage = *damage;
    set->damaged = true;
}

/* Makes the volume the open one, and reads its header anew, for the caller to free. */
static bool mount(struct set *set, uint64_t number, struct header *header, struct error *err)
{
    char *path = paths_path(set->name, number);
    bool ok = false;

    if (set->reader && set->reader_number == number && !db_is_stale(entry_reader_db(set->reader))) {
        ok = header_read(entry_reader_db(set->reader), header, err);
    } else {
        entry_reader_close(set->reader);
        set->reader = entry_reader_open(path, header, err);
        set->reader_number = number;
        ok = set->reader != NULL;
    }
    if (ok && set->header.source &&
        (header->set_id != set->header.set_id || (number != 0 && header->number != number))) {
        ok = FAIL(err, "%s is not of this recording; play it by its own name", path);
        header_free(header);
        entry_reader_close(set->reader);
        set->reader = NULL;
    }
    free(path);
    return ok;
}

struct entry_reader *set_entry_reader(struct set *set, uint64_t number)
{
    struct header header;
    struct error err;

    if (set->reader && set->reader_number == number)
        return set->reader;
    if (mount(set, number, &header, &err))
        header_free(&header);
    else
        set_note_damage(set, &err);
    return set->reader;
}

/* Every volume lists all displays so far, so a later one makes up for damage to an earlier. */
static void take_header(struct set *set, struct header header)
{
    struct db *db = entry_reader_db(set->reader);
    struct error err;

    header_free(&set->header);
    set->header = header;
    if (!display_table_load(&set->table, db, header.extent.displays)) {
        error_set(&err, "%s is damaged: display %zu and those after it cannot be read", db->path,
                  set->table.count + 1);
        set_note_damage(set, &err);
    }
    if (db->lacks_log) {
        error_set(&err,
                  "%s-wal may hold the newest records, and cannot be read; ask for access to it",
                  db->path);
        set_note_damage(set, &err);
    }
    free(set->definitions);
    set->definitions = definitions_load(entry_reader_db(set->reader));
}

/* Adds the volume, or brings the newest up to date. True if that gave more entries. */
static bool read_member(struct set *set, uint64_t number)
{
    size_t count = set->members.count;
    struct header header;
    struct error err;

    set->newest_tried = number;
    if (!mount(set, number, &header, &err)) {
        set_note_damage(set, &err);
        return false;
    }
    if (count == 0 || set->members.items[count - 1].number != number)
        ARRAY_PUSH(set->members, { .number = number });

    struct extent *extent = &set->members.items[set->members.count - 1].extent;
    bool grown =
        header.extent.entries > extent->entries || header.extent.displays > set->table.count;

    *extent = header.extent;
    set->members.items[set->members.count - 1].keep = header.keep;
    take_header(set, header);
    return grown;
}

static void forget_reused(struct set *set, const volume_numbers *numbers)
{
    size_t kept = 0;

    for (size_t i = 0, j = 0; i < set->members.count; i++) {
        struct member member = set->members.items[i];

        while (j + 1 < numbers->count && numbers->items[j] < member.number)
            j++;
        if (numbers->items[j] == member.number || i + 1 == set->members.count)
            set->members.items[kept++] = member;
    }
    set->members.count = kept;
}

/* An append may change --keep, so each volume answers for the time until the next was begun. */
static bool was_reused(const struct set *set, uint64_t number)
{
    for (size_t i = set->members.count; i-- > 0;) {
        const struct member *member = &set->members.items[i];

        if (member->keep != 0 &&
            add_saturating(number, member->keep) <= MIN(member->number + 1, set->header.number))
            return true;
    }
    return false;
}

static void note_missing(struct set *set, uint64_t number)
{
    char *path = paths_path(set->name, number);
    struct error err;

    error_set(&err, "%s is missing; put it back beside the other volumes", path);
    set_note_damage(set, &err);
    free(path);
}

/* Volumes count from 1. Only --keep may leave a hole: at the start, or beside a protected one. */
static void check_holes(struct set *set)
{
    const struct member *members = set->members.items;

    for (size_t i = 0; i < set->members.count && members[i].number != 0; i++) {
        uint64_t before = members[i].number - 1;

        if (before != (i > 0 ? members[i - 1].number : 0) && !was_reused(set, before))
            note_missing(set, before);
    }
}

static volume_numbers list_volumes(const struct set *set)
{
    return members_list_to_read(set->name, set->header.set_id, set->newest_tried);
}

/* It looks again, since a recorder may have made the next volume after the list was taken. */
static void check_end(struct set *set)
{
    if (!set->header.continued || set->newest_tried == 0 || set->damaged)
        return;

    volume_numbers numbers = list_volumes(set);

    if (numbers.count == 0 || numbers.items[numbers.count - 1] <= set->header.number)
        note_missing(set, set->header.number + 1);
    free(numbers.items);
}

/* The list comes first: a volume that has a successor in it is final by the time it is read. */
bool set_refresh(struct set *set)
{
    volume_numbers numbers = list_volumes(set);
    uint64_t from = set->newest_tried;
    bool grown = false;

    for (size_t i = 0; i < numbers.count; i++)
        if (numbers.items[i] >= from)
            grown |= read_member(set, numbers.items[i]);
    if (numbers.count > 0)
        forget_reused(set, &numbers);
    check_holes(set);
    check_end(set);
    free(numbers.items);
    return grown;
}

bool set_open(struct set *set, const char *name, struct error *err)
{
    *set = (struct set){ .name = memory_text(name) };
    set_refresh(set);
    if (set->members.count == 0 && !set->damaged)
        read_member(set, 0); /* which says why there is no such file */
    if (set->members.count == 0)
        *err = set->damage;
    return set->members.count > 0;
}

void set_close(struct set *set)
{
    entry_reader_close(set->reader);
    display_table_free(&set->table);
    header_free(&set->header);
    free(set->members.items);
    free(set->definitions);
    free(set->name);
}
