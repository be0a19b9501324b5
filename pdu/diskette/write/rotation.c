#include "pdu/diskette/write/rotation.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "pdu/diskette/volume/members.h"
#include "pdu/diskette/write/splice.h"
#include "pdu/os/inputs.h"
#include "signals-lib/library_edit.h"
#include "signals-lib/measurement.h"

enum { EMPTY_BYTES = 60000 };

static void choose_volume(struct rotation *rotation, uint64_t number)
{
    free(rotation->path);
    rotation->path = paths_path(rotation->name, number);
    rotation->header.number = number;
}

/* Takes the header from the file, whose label may have been changed since it was last read. */
static bool load_volume(struct rotation *rotation, struct error *err)
{
    struct header stored;

    if (!volume_writer_load(&rotation->writer, rotation->path, &stored, err))
        return false;
    stored.keep = rotation->header.keep;
    stored.number = rotation->header.number;
    header_free(&rotation->header);
    rotation->header = stored;
    evidence_store_load(&rotation->evidence, &rotation->writer.db, rotation->evidence_size);
    return true;
}

static bool reuse_oldest(const struct rotation *rotation, struct error *err)
{
    const struct header *header = &rotation->header;
    volume_numbers numbers = paths_list(rotation->name);
    bool ok = true;

    for (size_t i = 0; ok && header->keep != 0 && i < numbers.count; i++) {
        uint64_t number = numbers.items[i];
        char *path = paths_path(rotation->name, number);

        if (add_saturating(number, header->keep) <= header->number && !paths_is_protected(path) &&
            members_include(rotation->name, header->set_id, number))
            ok = paths_remove(path, err);
        free(path);
    }
    free(numbers.items);
    return ok;
}

static void mark_continued(struct volume_writer *writer, struct header *header)
{
    header->continued = true;
    volume_writer_begin(writer);
    volume_writer_commit(writer, header);
}

/* A query may be in the way, so this is tried again at the end. It leaves a protected one alone. */
static void mark_earlier(struct rotation *rotation)
{
    if (rotation->unmarked == 0 ||
        !members_include(rotation->name, rotation->header.set_id, rotation->unmarked))
        return;

    char *path = paths_path(rotation->name, rotation->unmarked);
    struct volume_writer writer;
    struct header header;

    if (volume_writer_load(&writer, path, &header, &(struct error){ 0 })) {
        mark_continued(&writer, &header);
        rotation->unmarked = writer.db.failed ? rotation->unmarked : 0;
        volume_writer_eject(&writer);
        header_free(&header);
    }
    free(path);
}

/* It takes the place of the one in the volume writer, if there is one. */
static bool begin_volume(struct rotation *rotation, uint64_t number, struct error *err)
{
    struct header next = rotation->header;
    char *path = paths_path(rotation->name, number);

    next.number = number;
    next.created_ns = clock_wall_ns();
    next.extent.entries = 0;
    next.extent.first = next.extent.last;

    bool ok = volume_writer_format(path, &next, &rotation->table, rotation->library, err);

    free(path);
    if (ok && rotation->writer.db.handle) {
        mark_continued(&rotation->writer, &rotation->header);
        ok = db_check(&rotation->writer.db, err);
    }
    if (!ok)
        return false;
    volume_writer_eject(&rotation->writer);
    choose_volume(rotation, number);
    return load_volume(rotation, err) && reuse_oldest(rotation, err);
}

static bool check_replaceable(const char *path, struct error *err)
{
    struct stat file;

    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return FAIL(err, "%s is not a plain file; record somewhere else", path);
    return inputs_check_output(path, INPUT_NONE, err) && volume_writer_check_free(path, err);
}

/* Moves nothing unless all may go. */
static bool set_old_aside(struct rotation *rotation, struct error *err)
{
    volume_numbers numbers = members_list(rotation->name);
    bool ok = true;

    for (size_t i = 0; ok && i < numbers.count; i++) {
        char *path = paths_path(rotation->name, numbers.items[i]);

        ok = check_replaceable(path, err);
        free(path);
    }
    ok = ok && replaced_set_aside(&rotation->replaced, rotation->name, &numbers, err);
    free(numbers.items);
    return ok;
}

void rotation_undo(struct rotation *rotation, struct error *failure)
{
    if (!rotation->replaced.name)
        return;
    volume_writer_eject(&rotation->writer);
    for (uint64_t number = rotation->volume_size != 0; number <= rotation->header.number + 1;
         number++) {
        char *path = paths_path(rotation->name, number);

        if (members_include(rotation->name, rotation->header.set_id, number))
            paths_remove(path, &(struct error){ 0 });
        free(path);
    }
    replaced_restore(&rotation->replaced, rotation->name, failure);
}

static bool check_meanings(const struct rotation *rotation, const struct library *library,
                           struct db *db, struct error *err)
{
    const char *name = definitions_find_changed(&rotation->table, library, db);

    return db_check(db, err) &&
           (!name || FAIL(err,
                          "%s has results for another definition of %.100s; give the new one its "
                          "own name, or use a new diskette",
                          rotation->name, name));
}

/* A set that went on without its limits would fill the disk. */
static bool check_limits(const struct rotation *rotation, const struct header *past,
                         struct error *err)
{
    bool in_set = rotation->header.number != 0;

    if (!in_set && past->number != 0)
        return FAIL(err,
                    "--append: %s is one volume of a set; give the set's name, which has no number",
                    rotation->name);
    if (!in_set && rotation->volume_size != 0)
        return FAIL(err, "--volume-size: %s is a lone diskette, not a set; use a new name",
                    rotation->name);
    if (past->keep != 0 && rotation->header.keep == 0)
        return FAIL(err,
                    "--append: %s is a set that keeps %" PRIu64
                    " volumes; give --volume-size and --keep again",
                    rotation->name, past->keep);
    return !in_set || rotation->volume_size != 0 ||
           FAIL(err, "--append: %s is a set of volumes; give --volume-size again", rotation->name);
}

/* A new volume of that number would hide the loss, and clash with the old one if it turned up. */
static bool check_newest(const struct rotation *rotation, const struct header *past,
                         struct error *err)
{
    char *next = paths_path(rotation->name, past->number + 1);
    bool ok = !past->continued ||
              FAIL(err,
                   "--append: %s is missing; put it back beside the other volumes, or use a "
                   "new name",
                   next);

    free(next);
    return ok;
}

/* Readers would add the old results and the new ones up. */
static bool check_counting(const struct rotation *rotation, struct error *err)
{
    for (size_t i = 0; i < rotation->table.count; i++) {
        const struct plan *plan = rotation->table.plans[i];

        if (plan->outdated)
            return FAIL(
                err,
                "--append: %s is from an earlier Probetop, whose %s of %.100s took a run of "
                "high cycles for one event; it still plays, but record on a new diskette",
                rotation->name, measurement_of(plan)->name, plan->columns.items[0].name);
    }
    return true;
}

/* Takes over the header and the displays of the volume that was written last. */
static bool read_past(struct rotation *rotation, struct error *err)
{
    struct header *header = &rotation->header;
    struct header past;
    struct db db;

    if (!volume_open(&db, rotation->path, false, &past, err))
        return false;

    bool ok = check_limits(rotation, &past, err) && check_newest(rotation, &past, err) &&
              splice_check(rotation->path, &past, header->source, &header->info, err) &&
              (display_table_load(&rotation->table, &db, past.extent.displays) ||
               FAIL(err, "--append: %s is damaged; use a new diskette", rotation->path)) &&
              check_counting(rotation, err) &&
              (check_meanings(rotation, rotation->library, &db, err) || FAIL_AT(err, "--append"));

    db_close(&db);
    past.keep = header->keep;
    past.number = header->number;
    header_free(header);
    *header = past;
    return ok;
}

/* A set can go on in a new volume where the newest is protected, or held by a query. */
static bool load_newest(struct rotation *rotation, struct error *err)
{
    uint64_t number = rotation->header.number;

    if (number == 0)
        return load_volume(rotation, err);
    if (!paths_is_protected(rotation->path) && load_volume(rotation, err)) {
        /* A kill may have come between making this volume and marking the one before. */
        rotation->unmarked = rotation->header.extent.entries == 0 ? number - 1 : 0;
        mark_earlier(rotation);
        return true;
    }
    if (!paths_is_protected(rotation->path) && !rotation->writer.db.busy)
        return false;
    rotation->unmarked = number;
    return begin_volume(rotation, number + 1, err);
}

static bool resume(struct rotation *rotation, uint64_t number, const char *label, struct error *err)
{
    choose_volume(rotation, number);
    if (!read_past(rotation, err) || !load_newest(rotation, err))
        return false;
    if (label) {
        free(rotation->header.label);
        rotation->header.label = memory_text(label);
        db_run(&rotation->writer.db, "UPDATE volume SET label = ?", DB_VALUES(DB_TEXT(label)));
    }
    definitions_save(rotation->library, rotation->header.extent.last, &rotation->writer.db);
    return db_check(&rotation->writer.db, err);
}

static bool start(struct rotation *rotation, const struct recorder_settings *settings,
                  struct error *err)
{
    volume_numbers numbers = members_list_to_read(rotation->name, 0, 0);
    bool taken = numbers.count > 0;
    uint64_t newest = taken ? numbers.items[numbers.count - 1] : 0;

    free(numbers.items);
    if (taken && settings->append)
        return resume(rotation, newest, settings->label, err);
    if (taken && !settings->force)
        return FAIL(err,
                    "%s is there already%s; give another name, --append, or --force to replace it",
                    rotation->name, newest ? ", as a set of volumes" : "");
    if (set_old_aside(rotation, err) && begin_volume(rotation, settings->volume_size != 0, err))
        return true;
    rotation_undo(rotation, err);
    return false;
}

static struct library *copy_library(const struct library *library)
{
    if (!library)
        return NULL;

    char *text = library_text(library);
    struct library *copy =
        library_parse(library_path(library), text, library_source(library), &(struct error){ 0 });

    free(text);
    return copy;
}

/* A quarter of what is left of a volume beside its empty tables. */
static uint64_t evidence_size_of(const struct recorder_settings *settings)
{
    uint64_t room = settings->volume_size - MIN(settings->volume_size, EMPTY_BYTES);

    return settings->volume_size ? MIN(settings->evidence_size, room / 4) : settings->evidence_size;
}

bool rotation_open(struct rotation *rotation, const struct recorder_settings *settings,
                   const char *source, const struct source_info *info,
                   const struct library *library, struct error *err)
{
    *rotation = (struct rotation){
        .name = memory_text(settings->path),
        .volume_size = settings->volume_size,
        .evidence_size = evidence_size_of(settings),
        .library = copy_library(library),
        .header = { .label = memory_text(settings->label ? settings->label : ""),
                    .source = memory_text(source),
                    .format = memory_text(info->format ? info->format : ""),
                    .info = *info,
                    .set_id = clock_wall_ns(),
                    .keep = settings->keep,
                    .extent.written_ns = clock_wall_ns() },
    };
    return start(rotation, settings, err);
}

void rotation_close(struct rotation *rotation)
{
    volume_writer_eject(&rotation->writer);
    mark_earlier(rotation);
    evidence_store_free(&rotation->evidence);
    display_table_free(&rotation->table);
    header_free(&rotation->header);
    library_free(rotation->library);
    free(rotation->name);
    free(rotation->path);
}

bool rotation_accepts(struct rotation *rotation, const struct library *library, struct error *err)
{
    return check_meanings(rotation, library, &rotation->writer.db, err);
}

void rotation_define(struct rotation *rotation, const struct library *library)
{
    library_free(rotation->library);
    rotation->library = copy_library(library);
    definitions_save(library, rotation->header.extent.last, volume_writer_begin(&rotation->writer));
}

bool rotation_is_full(struct rotation *rotation, uint64_t bytes)
{
    return rotation->volume_size != 0 && rotation->header.extent.entries > 0 &&
           !volume_writer_has_room(&rotation->writer, bytes, rotation->volume_size);
}

bool rotation_advance(struct rotation *rotation, struct error *err)
{
    return begin_volume(rotation, rotation->header.number + 1, err);
}
