#include "pdu/diskette/write/salvage.h"

#include "pdu/diskette/volume/schema.h"

#define SOUND "checksum = checksum(" SCHEMA_ENTRY ")"

struct remains {
    struct rotation *rotation;
    uint64_t count; /* of the newest entries */
};

static uint64_t count_readable(struct volume_writer *writer)
{
    sqlite3_stmt *row =
        db_prepare(&writer->db, "SELECT id, " SOUND " FROM entries ORDER BY id DESC");
    uint64_t count = 0;

    while (db_step(&writer->db, row) && db_number(row, 0) == writer->committed_entries - count &&
           db_number(row, 1))
        count++;
    sqlite.sqlite3_finalize(row);
    return count;
}

static bool copy_entries(struct volume_writer *from, uint64_t count, struct volume_writer *to,
                         struct header *header)
{
    struct extent *extent = &header->extent;

    from->db.failed = false;

    sqlite3_stmt *row = db_prepare(&from->db, "SELECT " SCHEMA_ENTRY " FROM entries WHERE id >= ?");

    db_bind(row, DB_VALUES(DB_NUMBER(from->committed_entries - count + 1)));
    while (db_step(&from->db, row)) {
        struct slot slot = slot_of(row);

        extent->first = MIN(extent->first, slot.start);
        volume_writer_write(to, ++extent->entries, &slot);
    }
    sqlite.sqlite3_finalize(row);
    volume_writer_commit(to, header);
    return !to->db.failed && extent->entries == count;
}

static bool save(void *context, const char *path, mode_t mode)
{
    const struct remains *remains = context;
    struct rotation *rotation = remains->rotation;
    struct header empty = rotation->header;
    struct volume_writer writer;
    struct header header;
    struct error err;

    empty.number = empty.keep = empty.extent.entries = 0;
    empty.extent.first = empty.extent.last;
    if (!volume_writer_format(path, &empty, &rotation->table, rotation->library, &err))
        return false;

    bool ok = chmod(path, mode) == 0 && volume_writer_load(&writer, path, &header, &err);

    if (ok) {
        ok = copy_entries(&rotation->writer, remains->count, &writer, &header);
        volume_writer_eject(&writer);
        header_free(&header);
    }
    if (!ok)
        paths_remove(path, &err);
    return ok;
}

void salvage(struct rotation *rotation, struct error *news)
{
    struct volume_writer *writer = &rotation->writer;
    uint64_t all = rotation->header.extent.entries;

    db_ignore_file(&writer->db);

    struct remains remains = { rotation, count_readable(writer) };
    char *saved =
        remains.count ? rescue_save(&writer->db, &writer->identity, save, &remains) : NULL;

    if (saved && remains.count == all)
        error_set(news, "all that was recorded is in %s", saved);
    else if (saved)
        error_set(news, "only %" PRIu64 " of its %" PRIu64 " entries, the newest, are in %s",
                  remains.count, all, saved);
    else
        error_set(news, "nothing of it could be saved");
    error_prefix(news, "%s was overwritten while it was being recorded", rotation->path);
    rescue_remove_log(&writer->identity, db_file(&writer->db));
    volume_writer_abandon(writer);
    free(saved);
}
