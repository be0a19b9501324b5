#include "pdu/diskette/entry_reader.h"

#include <string.h>

#include "pdu/diskette/schema.h"

enum { WINDOW_ENTRIES = 256, WINDOW_BYTES = 1 << 20 };

#define SELECT_ENTRIES "SELECT " SCHEMA_ENTRY ", checksum = checksum(" SCHEMA_ENTRY ") FROM entries"

struct reel {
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

struct reel *reel_open(const char *path, struct header *header, struct error *err)
{
    struct reel *reel = NEW(struct reel);

    if (!volume_open(&reel->db, path, false, header, err)) {
        free(reel);
        return NULL;
    }
    reel->selects[SEARCH_FORWARD] =
        db_prepare(&reel->db, SELECT_ENTRIES " WHERE id >= ? ORDER BY id");
    reel->selects[SEARCH_BACKWARD] =
        db_prepare(&reel->db, SELECT_ENTRIES " WHERE id <= ? ORDER BY id DESC");
    if (db_check(&reel->db, err))
        return reel;
    header_free(header);
    reel_close(reel);
    return NULL;
}

void reel_close(struct reel *reel)
{
    if (!reel)
        return;
    for (size_t i = 0; i < COUNT_OF(reel->selects); i++)
        sqlite3_finalize(reel->selects[i]);
    db_close(&reel->db);
    buffer_free(&reel->bodies);
    free(reel);
}

struct db *reel_db(struct reel *reel)
{
    reel->db.failed = false;
    return &reel->db;
}

/* How far into the window `id` is; a large number if it lies before it. */
static uint64_t depth_of(const struct reel *reel, uint64_t id)
{
    return reel->direction == SEARCH_FORWARD ? id - reel->first : reel->first - id;
}

/* The row has the columns of SCHEMA_ENTRY, and then whether they pass their checksum. */
static bool take_row(struct reel *reel, sqlite3_stmt *row)
{
    struct slot slot = { .tick = db_number(row, 1),
                         .kind = (enum entry_kind)db_number(row, 2),
                         .display = db_number(row, 3),
                         .start = db_number(row, 4),
                         .length = db_number(row, 5),
                         .covered = db_number(row, 6) };
    const char *body = db_text(row, 7);

    if (!db_number(row, 8) || depth_of(reel, db_number(row, 0)) != reel->count ||
        slot.covered > slot.length || slot.length > UINT64_MAX - slot.start)
        return false;
    reel->bodies_at[reel->count] = reel->bodies.size;
    reel->slots[reel->count++] = slot;
    buffer_add(&reel->bodies, body, strlen(body) + 1);
    return true;
}

static void fill_window(struct reel *reel, uint64_t id, enum search_direction direction,
                        size_t most)
{
    struct db *db = reel_db(reel);
    sqlite3_stmt *row = reel->selects[direction];

    reel->first = id;
    reel->direction = direction;
    reel->count = reel->bodies.size = 0;
    db_bind(row, DB_VALUES(DB_NUMBER(id)));
    while (reel->count < most && reel->bodies.size < WINDOW_BYTES && db_step(db, row))
        if (!take_row(reel, row))
            break;
    sqlite3_reset(row);
}

static const struct slot *fetch(struct reel *reel, uint64_t id, enum search_direction direction,
                                size_t most)
{
    if (depth_of(reel, id) >= reel->count)
        fill_window(reel, id, direction, most);

    uint64_t depth = depth_of(reel, id);

    if (depth >= reel->count)
        return NULL;
    reel->slots[depth].body = (const char *)reel->bodies.bytes + reel->bodies_at[depth];
    return &reel->slots[depth];
}

const struct slot *reel_read(struct reel *reel, uint64_t id, enum search_direction direction)
{
    return fetch(reel, id, direction, WINDOW_ENTRIES);
}

uint64_t reel_find_tick(struct reel *reel, uint64_t count, uint64_t tick)
{
    uint64_t low = 1;
    uint64_t high = count + 1;

    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        uint64_t id = middle;
        const struct slot *slot = NULL;

        while (id < high && !(slot = fetch(reel, id, SEARCH_FORWARD, 1)))
            id++;
        if (slot && slot->tick < tick)
            low = id + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t reel_find_remark(struct reel *reel, uint64_t id, enum search_direction direction)
{
    static const char *const queries[] = {
        [SEARCH_FORWARD] = "SELECT id FROM entries INDEXED BY remarks WHERE " SCHEMA_REMARKS
                           " AND id >= ? ORDER BY id",
        [SEARCH_BACKWARD] = "SELECT id FROM entries INDEXED BY remarks WHERE " SCHEMA_REMARKS
                            " AND id <= ? ORDER BY id DESC",
    };
    struct db *db = reel_db(reel);
    uint64_t found = db_run(db, queries[direction], DB_VALUES(DB_NUMBER(id)));
    bool behind = found != 0 && (direction == SEARCH_FORWARD ? found < id : found > id);

    return db->failed || behind ? id : found;
}
