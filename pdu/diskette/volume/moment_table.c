#include "pdu/diskette/volume/moment_table.h"

#include <string.h>

#include "base/lines.h"
#include "pdu/diskette/volume/schema.h"
#include "signals-lib/measurements/decode.h"
#include "signals-lib/results/body.h"

#define MOMENT_ROW "id, kind, subject, text, start, length, rank, unfinished, own_rows"
#define EXCERPT_ROW "moment, place, name, width, word, start, length, names, body, transfers"

/* Beside its texts, a row has its numbers and its place in the index. Pages are not filled. */
enum { ROW_BYTES = 100 };

static uint64_t bytes_of_texts(uint64_t length)
{
    return ROW_BYTES + length + length / 4;
}

uint64_t packed_excerpt_bytes(const struct packed_excerpt *packed)
{
    return bytes_of_texts(strlen(packed->column->name) + strlen(packed->names) +
                          strlen(packed->body) + strlen(packed->transfers));
}

uint64_t moment_bytes(const struct kept_moment *moment)
{
    return bytes_of_texts(strlen(moment->subject) + strlen(moment->text));
}

void packed_excerpt_free(struct packed_excerpt *packed)
{
    free(packed->names);
    free(packed->body);
    free(packed->transfers);
}

/* `[[ticks since the change before, value], ...]`; a gap's value is null. */
static char *pack_changes(const struct wave_excerpt *excerpt, uint64_t from)
{
    struct buffer text = { 0 };
    struct body body = { .out = &text };
    uint64_t tick = from;

    buffer_add_text(&text, "[");
    for (size_t i = 0; i < excerpt->count; i++) {
        const struct wave_change *change = &excerpt->changes[i];

        if (i + 1 < excerpt->count && change[1].tick <= from)
            continue;
        body_open(&body);
        body_number(&body, change->tick - MIN(change->tick, tick));
        if (change->state != WAVE_KNOWN)
            buffer_add_text(&text, change->state == WAVE_UNKNOWN ? ",\"x\"" : ",null");
        else if (excerpt->column->width > 1)
            body_word(&body, change->value);
        else
            body_number(&body, change->value);
        body_close(&body);
        tick = MAX(tick, change->tick);
    }
    body_close(&body);
    return buffer_text(&text);
}

/* A line for each value in it that has a name: the value, a space, and that. */
static char *pack_names(const struct wave_excerpt *excerpt)
{
    struct value_names *seen = value_names_new(NAMES_OF_VALUES);
    struct buffer text = { 0 };

    for (size_t i = 0; excerpt->column->names && i < excerpt->count; i++) {
        uint64_t value = excerpt->changes[i].value;
        const char *name = column_value_name(excerpt->column, value);

        if (name && excerpt->changes[i].state == WAVE_KNOWN &&
            value_names_add(seen, (struct value_name){ value, value, value, "" }))
            buffer_printf(&text, "0x%" PRIx64 " %.*s\n", value, (int)strcspn(name, "\n"), name);
    }
    value_names_free(seen);
    return buffer_text(&text);
}

/* A line for each: `[start, length, words left out, and then as in an entry]`. */
static char *pack_transfers(const struct wave_excerpt *excerpt, uint64_t from, tick_map *map,
                            const void *context)
{
    struct record_reader reader = { .input = { excerpt->transfers.bytes,
                                               excerpt->transfers.size } };
    struct buffer text = { 0 };
    struct body body = { .out = &text };

    for (struct record record; record_next(&reader, &record);) {
        if (record.start < from)
            continue;
        buffer_add_text(&text, "[");
        body_number(&body, map(context, record.start));
        body_number(&body, record.end - record.start);
        body_number(&body, record.transfer.words_left_out);
        transfer_code(&body, &record.transfer);
        buffer_add_text(&text, "]\n");
    }
    buffer_free(&reader.arrays);
    return buffer_text(&text);
}

struct packed_excerpt excerpt_pack(const struct wave_excerpt *excerpt, uint64_t from, tick_map *map,
                                   const void *context)
{
    uint64_t start = MAX(excerpt->time.start, from);

    return (struct packed_excerpt){ excerpt->column,
                                    { map(context, start), map(context, excerpt->time.end) },
                                    pack_names(excerpt),
                                    pack_changes(excerpt, start),
                                    pack_transfers(excerpt, from, map, context) };
}

uint64_t moment_table_add(struct db *db, const struct kept_moment *moment,
                          const struct packed_excerpt *excerpts, size_t count)
{
    uint64_t id = db_run(db, "SELECT max(id) FROM moments", NULL, 0) + 1;
    sqlite3_stmt *insert =
        db_prepare(db, "INSERT INTO excerpts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,"
                       " checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10), ?8, ?9, ?10)");

    db_run(db,
           "INSERT INTO moments VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9,"
           " checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9))",
           DB_VALUES(DB_NUMBER(id), DB_NUMBER(moment->kind), DB_TEXT(moment->subject),
                     DB_TEXT(moment->text), DB_NUMBER(moment->time.start),
                     DB_NUMBER(moment->time.end - moment->time.start), DB_NUMBER(moment->rank),
                     DB_NUMBER(moment->unfinished), DB_NUMBER(moment->own_rows)));
    for (size_t i = 0; i < count; i++) {
        const struct packed_excerpt *each = &excerpts[i];

        db_bind(insert,
                DB_VALUES(DB_NUMBER(id), DB_NUMBER(i), DB_TEXT(each->column->name),
                          DB_NUMBER(each->column->width), DB_NUMBER(schema_sort_of(each->column)),
                          DB_NUMBER(each->time.start), DB_NUMBER(each->time.end - each->time.start),
                          DB_TEXT(each->names), DB_TEXT(each->body), DB_TEXT(each->transfers)));
        db_step(db, insert);
    }
    sqlite.sqlite3_finalize(insert);
    return id;
}

void moment_table_drop_excerpts(struct db *db, uint64_t id)
{
    db_run(db, "DELETE FROM excerpts WHERE moment = ?", DB_VALUES(DB_NUMBER(id)));
}

void moment_table_drop(struct db *db, uint64_t id)
{
    moment_table_drop_excerpts(db, id);
    db_run(db, "DELETE FROM moments WHERE id = ?", DB_VALUES(DB_NUMBER(id)));
}

static bool has_tables(struct db *db)
{
    return db_run(db, "SELECT count(*) FROM sqlite_master WHERE name = 'moments'", NULL, 0);
}

/* The time that starts in that column of a row, and has its length in the next. */
static struct time_range time_at(sqlite3_stmt *row, int column)
{
    uint64_t start = db_number(row, column);

    return (struct time_range){ start, add_saturating(start, db_number(row, column + 1)) };
}

static uint64_t list_rows(struct db *db, sqlite3_stmt *row, uint64_t id, word_list *rows)
{
    uint64_t bytes = 0;

    for (db_bind(row, DB_VALUES(DB_NUMBER(id))); db_step(db, row);) {
        if (rows->count == 0 || strcmp(rows->items[rows->count - 1], db_text(row, 0)) != 0)
            words_add(rows, db_text(row, 0));
        bytes += bytes_of_texts(db_number(row, 1));
    }
    return bytes;
}

bool moment_table_each(struct db *db, moment_visitor *visit, void *context)
{
    if (!has_tables(db))
        return !db->failed;

    sqlite3_stmt *row = db_prepare(db, "SELECT " MOMENT_ROW ", checksum = checksum(" MOMENT_ROW
                                       ") FROM moments ORDER BY id");
    sqlite3_stmt *excerpts = db_prepare(
        db, "SELECT name, length(name) + length(names) + length(body) + length(transfers)"
            " FROM excerpts"
            " WHERE moment = ? ORDER BY place");
    bool whole = true;

    while (db_step(db, row)) {
        struct kept_moment moment = { .kind = (enum moment_kind)db_number(row, 1),
                                      .time = time_at(row, 4),
                                      .rank = db_number(row, 6),
                                      .unfinished = db_number(row, 7) != 0 };

        whole &= db_number(row, 9) != 0;
        if (!db_number(row, 9) || db_number(row, 1) - 1 >= MOMENT_KINDS - 1)
            continue;

        uint64_t bytes = list_rows(db, excerpts, db_number(row, 0), &moment.rows);

        moment.subject = memory_text(db_text(row, 2));
        moment.text = memory_text(db_text(row, 3));
        moment.own_rows = MIN(db_number(row, 8), moment.rows.count);
        visit(context, db_number(row, 0), moment, bytes);
    }
    sqlite.sqlite3_finalize(excerpts);
    sqlite.sqlite3_finalize(row);
    return whole && !db->failed;
}

typedef ARRAY(struct wave_change) change_list;

static bool unpack_changes(const char *text, struct time_range time, change_list *out)
{
    struct body body = { .text = text };
    struct wave_change change = { .tick = time.start };

    for (u128 step = 0; body_scan(&body.text, &step);) {
        if (step > time.end - change.tick)
            return false;
        change.tick += (uint64_t)step;
        body.text += *body.text == ',';
        change.state = strncmp(body.text, "null", 4) == 0    ? WAVE_GAP
                       : strncmp(body.text, "\"x\"", 3) == 0 ? WAVE_UNKNOWN
                                                             : WAVE_KNOWN;
        change.value = change.state == WAVE_KNOWN ? body_word(&body, 0) : 0;
        ARRAY_PUSH(*out, change);
    }
    return !body.failed && out->count > 0;
}

static struct value_names *unpack_names(const char *text)
{
    struct value_names *names = *text ? value_names_new(NAMES_OF_VALUES) : NULL;
    char *lines = memory_text(text);

    for (char *rest = lines; *rest;) {
        char *name = lines_next(&rest);
        uint64_t value = strtoull(name, &name, 16);

        value_names_add(names, (struct value_name){ value, value, value, name + (*name == ' ') });
    }
    free(lines);
    return names;
}

static bool unpack_transfers(const char *text, struct buffer *out)
{
    char *lines = memory_text(text);
    struct buffer room = { 0 };
    struct body body = { .room = &room };

    for (char *rest = lines; *rest && !body.failed;) {
        struct record record = { .type = RECORD_TRANSFER };

        body.text = lines_next(&rest);
        room.size = 0;
        record.start = (uint64_t)body_number(&body, 0);
        record.end = add_saturating(record.start, (uint64_t)body_number(&body, 0));
        record.transfer.words_left_out = (uint32_t)body_number(&body, 0);
        transfer_code(&body, &record.transfer);
        if (!body.failed)
            record_encode(out, &record);
    }
    buffer_free(&room);
    free(lines);
    return !body.failed;
}

static bool visit_excerpt(sqlite3_stmt *row, excerpt_visitor *visit, void *context)
{
    struct column column = { .name = memory_text(db_text(row, 2)),
                             .names = unpack_names(db_text(row, 7)),
                             .width = db_number(row, 3) };
    struct wave_excerpt excerpt = { &column, .time = time_at(row, 5) };
    change_list changes = { 0 };
    bool sound = db_number(row, 10) && column.width - 1 < ISA_WORD_BITS &&
                 unpack_changes(db_text(row, 8), excerpt.time, &changes) &&
                 unpack_transfers(db_text(row, 9), &excerpt.transfers);

    schema_take_sort(&column, db_number(row, 4));
    excerpt.changes = changes.items;
    excerpt.count = changes.count;
    if (sound)
        visit(context, &excerpt);
    free(changes.items);
    buffer_free(&excerpt.transfers);
    column_free(&column);
    return sound;
}

bool moment_table_each_excerpt(struct db *db, const char *row, excerpt_visitor *visit,
                               void *context)
{
    if (!has_tables(db))
        return !db->failed;

    sqlite3_stmt *excerpt =
        db_prepare(db, "SELECT " EXCERPT_ROW ", checksum = checksum(" EXCERPT_ROW
                       ") FROM excerpts WHERE name = ?");
    bool whole = true;

    for (db_bind(excerpt, DB_VALUES(DB_TEXT(row))); db_step(db, excerpt);)
        whole &= visit_excerpt(excerpt, visit, context);
    sqlite.sqlite3_finalize(excerpt);
    return whole && !db->failed;
}
