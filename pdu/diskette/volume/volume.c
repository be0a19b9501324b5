#include "pdu/diskette/volume/volume.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "pdu/diskette/volume/paths.h"
#include "pdu/diskette/volume/schema.h"
#include "signals-lib/results/body.h"

/* Places in the header of every SQLite file. */
enum { VERSION_AT = 60, APPLICATION_AT = 68, MARKS_SIZE = 72 };

void header_free(struct header *header)
{
    free(header->label);
    free(header->source);
    free(header->format);
    *header = (struct header){ 0 };
}

void header_create(struct db *db, const struct header *header)
{
    const struct source_info *info = &header->info;
    const struct timebase *base = &info->timebase;
    struct buffer origin = { 0 };

    buffer_add_text(&origin, base->origin_num < 0 ? "-" : "");
    body_add_decimal(&origin,
                     base->origin_num < 0 ? -(u128)base->origin_num : (u128)base->origin_num);
    schema_create(db);
    db_run(db,
           "INSERT INTO volume (label, version, " SCHEMA_VOLUME ")"
           " VALUES (?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, 0, 0, NULL)",
           DB_VALUES(DB_TEXT(header->label), DB_TEXT(PROBETOP_VERSION), DB_NUMBER(header->set_id),
                     DB_NUMBER(header->number), DB_TEXT(header->source), DB_NUMBER(info->kind),
                     DB_TEXT(header->format), DB_NUMBER(base->tick.num), DB_NUMBER(base->tick.den),
                     DB_NUMBER(base->cycles), DB_TEXT(buffer_text(&origin)),
                     DB_NUMBER(base->origin_den), DB_NUMBER(info->sampled), DB_NUMBER(info->utc_ns),
                     DB_NUMBER(header->created_ns)));
    header_update(db, header);
    buffer_free(&origin);
}

void header_update(struct db *db, const struct header *header)
{
    const struct extent *extent = &header->extent;

    db_run(db,
           "UPDATE volume SET keep = ?, written_ns = ?, displays = ?, entries = ?, first = ?,"
           " last = ?, continued = nullif(?, 0)",
           DB_VALUES(DB_NUMBER(header->keep), DB_NUMBER(extent->written_ns),
                     DB_NUMBER(extent->displays), DB_NUMBER(extent->entries),
                     DB_NUMBER(extent->first), DB_NUMBER(extent->last),
                     DB_NUMBER(header->continued)));
    db_script(db, "UPDATE volume SET checksum = checksum(" SCHEMA_VOLUME ")");
}

static i128 parse_signed(const char *text)
{
    bool negative = *text == '-';
    u128 size = 0;

    body_scan(&text, &size);
    return (i128)(negative ? -size : size);
}

/* The row has the columns of SCHEMA_VOLUME, and then the label. */
static struct header header_of(sqlite3_stmt *row)
{
    struct header header = {
        .set_id = db_number(row, 0),
        .number = db_number(row, 1),
        .keep = db_number(row, 2),
        .source = memory_text(db_text(row, 3)),
        .info.kind =
            db_number(row, 4) < SOURCE_KINDS ? (enum source_kind)db_number(row, 4) : SOURCE_LIVE,
        .format = memory_text(db_text(row, 5)),
        .info.timebase.tick = { db_number(row, 6), db_number(row, 7) },
        .info.timebase.cycles = db_number(row, 8) != 0,
        .info.timebase.origin_num = parse_signed(db_text(row, 9)),
        .info.timebase.origin_den = db_number(row, 10),
        .info.sampled = db_number(row, 11) != 0,
        .info.utc_ns = db_number(row, 12),
        .created_ns = db_number(row, 13),
        .extent.written_ns = db_number(row, 14),
        .extent.displays = db_number(row, 15),
        .extent.entries = db_number(row, 16),
        .extent.first = db_number(row, 17),
        .extent.last = db_number(row, 18),
        .continued = db_number(row, 19) != 0,
        .label = memory_text(db_text(row, 20)),
    };

    header.info.format = header.format;
    header.info.displays = "";
    return header;
}

bool header_read(struct db *db, struct header *out, struct error *err)
{
    sqlite3_stmt *row = db_prepare(db, "SELECT " SCHEMA_VOLUME ", label FROM " SCHEMA_ANY_VOLUME
                                       " WHERE checksum = checksum(" SCHEMA_VOLUME ")");
    const struct timebase *base = &out->info.timebase;

    *out = db_step(db, row) ? header_of(row) : (struct header){ 0 };
    sqlite.sqlite3_finalize(row);
    if (base->tick.num != 0 && base->tick.den != 0 && base->origin_den != 0)
        return true;
    header_free(out);
    return db_check(db, err) &&
           FAIL(err, "%s is damaged: its header fails its checksum; restore it from a copy",
                db->path);
}

static uint32_t load_big_endian(const uint8_t *bytes)
{
    return __builtin_bswap32((uint32_t)load_little_endian(bytes, 4));
}

/* The format's version, or 0 for a file that is no diskette. */
static uint32_t version_of(struct db *db)
{
    static const char magic[] = "SQLite format 3";
    uint8_t marks[MARKS_SIZE];

    if (!db_peek(db, marks, sizeof marks) || memcmp(marks, magic, sizeof magic) != 0 ||
        load_big_endian(marks + APPLICATION_AT) != SCHEMA_APPLICATION)
        return 0;
    return load_big_endian(marks + VERSION_AT);
}

static bool refuse_stranger(const char *path, struct error *err)
{
    return FAIL(err, "%s is not a diskette; --record and \"pdu record\" make those", path);
}

/* Opening a FIFO would wait, and take bytes from its reader. */
static bool check_regular(const char *path, struct error *err)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return FAIL(err, "cannot open %s: %s; check the name", path, strerror(errno));
    return S_ISREG(status.st_mode) || refuse_stranger(path, err);
}

static bool check_version(struct db *db, struct error *err)
{
    uint32_t version = version_of(db);

    if (version > SCHEMA_VERSION)
        return FAIL(err,
                    "%s is in diskette format %" PRIu32 ", and Probetop " PROBETOP_VERSION
                    " knows formats up to %d; use a newer Probetop",
                    db->path, version, SCHEMA_VERSION);
    return version != 0 || refuse_stranger(db->path, err);
}

bool volume_is_marked(const char *path)
{
    struct db db;

    if (!check_regular(path, &(struct error){ 0 }) || !sqlite_is_database(path))
        return false;
    db_open(&db, path, path, false);

    bool marked = version_of(&db) != 0;

    db_close(&db);
    return marked;
}

struct filed volume_filed(const char *path)
{
    struct header header = { 0 };
    struct db db;

    db_open(&db, path, path, false);

    bool opened = !db.failed;
    bool logged = version_of(&db) != 0 && db_is_logged(&db);

    if (logged)
        db_ignore_log(&db);

    bool known = logged && header_read(&db, &header, &(struct error){ 0 });
    struct filed filed = {
        opened, logged, known, header.set_id, header.created_ns, header.extent.entries
    };

    header_free(&header);
    db_close(&db);
    return filed;
}

bool filed_leads_to(const struct filed *filed, const struct header *header)
{
    return filed->logged && (!filed->known || (filed->set_id == header->set_id &&
                                               filed->created_ns == header->created_ns &&
                                               filed->entries <= header->extent.entries));
}

/*
 * SQLite takes whatever has the name for the file's log. Each commit has the header, so its own log
 * gives the same volume, and goes on from the very entry at which the file ends.
 */
static bool read_with_own_log(struct db *db, struct header *header, struct error *err)
{
    struct filed filed =
        paths_has_log(db_file(db)) ? volume_filed(db_file(db)) : (struct filed){ 0 };

    db_begin_reading(db);

    bool ok = header_read(db, header, err);

    if (!filed.known || db->busy || db->foreign_log)
        return ok;
    if (ok && filed_leads_to(&filed, header) &&
        (filed.entries == header->extent.entries ||
         db_run(db, "SELECT count(*) FROM entries WHERE id = ?",
                DB_VALUES(DB_NUMBER(filed.entries + 1)))))
        return true;
    header_free(header);
    db_ignore_log(db);
    db->foreign_log = true;
    return header_read(db, header, err);
}

static bool open_checked(struct db *db, const char *path, bool writes, struct header *header,
                         struct error *err)
{
    db_open(db, path, path, writes);
    if (db_check(db, err) && check_version(db, err) &&
        (writes ? header_read(db, header, err) : read_with_own_log(db, header, err)))
        return true;
    db_close(db);
    return false;
}

/* A connection that writes folds in, or removes, whatever is named as its log or journal. */
static bool check_log(const char *path, struct error *err)
{
    struct header header;
    struct db db;

    if (!open_checked(&db, path, false, &header, err))
        return false;

    bool ok = paths_check_beside(db_file(&db), err) &&
              (!db.foreign_log || FAIL(err,
                                       "%s-wal is the log of another diskette that had this name; "
                                       "move it beside that one, or remove it",
                                       db_file(&db)));

    header_free(&header);
    db_close(&db);
    return ok;
}

bool volume_open(struct db *db, const char *path, bool writes, struct header *header,
                 struct error *err)
{
    return check_regular(path, err) && (!writes || check_log(path, err)) &&
           open_checked(db, path, writes, header, err);
}
