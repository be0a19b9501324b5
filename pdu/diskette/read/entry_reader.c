#include "pdu/diskette/read/entry_reader.h"

#include <string.h>

#include "pdu/diskette/volume/schema.h"

enum { WINDOW_ENTRIES = 256, WINDOW_BYTES = 1 << 20 };

#define SELECT_ENTRIES "SELECT " SCHEMA_ENTRY ", checksum = checksum(" SCHEMA_ENTRY ") FROM entries"

struct entry_reader {
    struct db db;
    sqlite3_stmt *selects[2]; /* by direction */

    /* The window: sound entries with consecutive ids, from `first` in `direction`. */
    uint64_t first;
    enum search_direction direction;
    size_t count;
    struct slot slots[WINDOW_ENTRIES];
    size_t bodies_at[WINDOW_ENTRIES];
    struct buffer bodies;
};

struct entry_reader *entry_reader_open(const char *path, struct header *header, struct error *err)
{
    struct entry_reader *reader = NEW(struct entry_reader);

    if (!volume_open(&reader->db, path, false, header, err)) {
        free(reader);
        return NULL;
    }
    reader->selects[SEARCH_FORWARD] =
        db_prepare(&reader->db, SELECT_ENTRIES " WHERE id >= ? ORDER BY id");
    reader->selects[SEARCH_BACKWARD] =
        db_prepare(&reader->db, SELECT_ENTRIES " WHERE id <= ? ORDER BY id DESC");
    if (db_check(&reader->db, err))
        return reader;
    header_free(header);
    entry_reader_close(reader);
    return NULL;
}

void entry_reader_close(struct entry_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < COUNT_OF(reader->selects); i++)
        sqlite.sqlite3_finalize(reader->selects[i]);
    db_close(&reader->db);
    buffer_free(&reader->bodies);
    free(reader);
}

struct db *entry_reader_db(struct entry_reader *reader)
{
    reader->db.failed = false;
    return &reader->db;
}

/* How far into the window `id` is; a large number if it lies before it. */
static uint64_t depth_of(const struct entry_reader *reader, uint64_t id)
{
    return reader->direction == SEARCH_FORWARD ? id - reader->first : reader->first - id;
}

/* The row has the columns of SCHEMA_ENTRY, and then whether they pass their checksum. */
static bool take_row(struct entry_reader *reader, sqlite3_stmt *row)
{
    struct slot slot = slot_of(row);

    if (!db_number(row, 8) || depth_of(reader, db_number(row, 0)) != reader->count ||
        slot.covered > slot.length || slot.length > UINT64_MAX - slot.start)
        return false;
    reader->bodies_at[reader->count] = reader->bodies.size;
    reader->slots[reader->count++] = slot;
    buffer_add(&reader->bodies, slot.body, strlen(slot.body) + 1);
    return true;
}

static void fill_window(struct entry_reader *reader, uint64_t id, enum search_direction direction,
                        size_t most)
{
    struct db *db = entry_reader_db(reader);
    sqlite3_stmt *row = reader->selects[direction];

    reader->first = id;
    reader->direction = direction;
    reader->count = reader->bodies.size = 0;
    db_bind(row, DB_VALUES(DB_NUMBER(id)));
    while (reader->count < most && reader->bodies.size < WINDOW_BYTES && db_step(db, row))
        if (!take_row(reader, row))
            break;
    sqlite.sqlite3_reset(row);
}

static const struct slot *fetch(struct entry_reader *reader, uint64_t id,
                                enum search_direction direction, size_t most)
{
    if (depth_of(reader, id) >= reader->count)
        fill_window(reader, id, direction, most);

    uint64_t depth = depth_of(reader, id);

    if (depth >= reader->count)
        return NULL;
    reader->slots[depth].body = (const char *)reader->bodies.bytes + reader->bodies_at[depth];
    return &reader->slots[depth];
}

const struct slot *entry_reader_read(struct entry_reader *reader, uint64_t id,
                                     enum search_direction direction)
{
    return fetch(reader, id, direction, WINDOW_ENTRIES);
}

uint64_t entry_reader_find_tick(struct entry_reader *reader, uint64_t count, uint64_t tick)
{
    uint64_t low = 1;
    uint64_t high = count + 1;

    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        uint64_t id = middle;
        const struct slot *slot = NULL;

        while (id < high && !(slot = fetch(reader, id, SEARCH_FORWARD, 1)))
            id++;
        if (slot && slot->tick < tick)
            low = id + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t entry_reader_find_remark(struct entry_reader *reader, uint64_t id,
                                  enum search_direction direction)
{
    static const char *const queries[] = {
        [SEARCH_FORWARD] = "SELECT id FROM entries INDEXED BY remarks WHERE " SCHEMA_REMARKS
                           " AND id >= ? ORDER BY id",
        [SEARCH_BACKWARD] = "SELECT id FROM entries INDEXED BY remarks WHERE " SCHEMA_REMARKS
                            " AND id <= ? ORDER BY id DESC",
    };
    struct db *db = entry_reader_db(reader);
    uint64_t found = db_run(db, queries[direction], DB_VALUES(DB_NUMBER(id)));
    bool behind = found != 0 && (direction == SEARCH_FORWARD ? found < id : found > id);

    return db->failed || behind ? id : found;
}
