#include "pdu/diskette/rotation.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "pdu/diskette/members.h"
#include "pdu/diskette/splice.h"
#include "pdu/os/inputs.h"

uint64_t wall_clock_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static void choose_volume(struct changer *changer, uint64_t number)
{
    free(changer->path);
    changer->path = shelf_path(changer->name, number);
    changer->header.number = number;
}

/* Takes the header from the file, whose label may have been changed since it was last read. */
static bool load_volume(struct changer *changer, struct error *err)
{
    struct header stored;

    if (!drive_load(&changer->drive, changer->path, &stored, err))
        return false;
    stored.keep = changer->header.keep;
    stored.number = changer->header.number;
    header_free(&changer->header);
    changer->header = stored;
    return true;
}

static bool reuse_oldest(const struct changer *changer, struct error *err)
{
    const struct header *header = &changer->header;
    volume_numbers numbers = shelf_list(changer->name);
    bool sound = true;

    for (size_t i = 0; sound && header->keep != 0 && i < numbers.count; i++) {
        uint64_t number = numbers.items[i];
        char *path = shelf_path(changer->name, number);

        if (add_saturating(number, header->keep) <= header->number && !shelf_is_protected(path) &&
            members_include(changer->name, header->set_id, number))
            sound = shelf_remove(path, err);
        free(path);
    }
    free(numbers.items);
    return sound;
}

static void mark_continued(struct drive *drive, struct header *header)
{
    header->continued = true;
    drive_begin(drive);
    drive_commit(drive, header);
}

/* A query may be in the way, so this is tried again at the end. It leaves a protected one alone. */
static void mark_earlier(struct changer *changer)
{
    if (changer->unmarked == 0 ||
        !members_include(changer->name, changer->header.set_id, changer->unmarked))
        return;

    char *path = shelf_path(changer->name, changer->unmarked);
    struct drive drive;
    struct header header;

    if (drive_load(&drive, path, &header, &(struct error){ 0 })) {
        mark_continued(&drive, &header);
        changer->unmarked = drive.db.failed ? changer->unmarked : 0;
        drive_eject(&drive);
        header_free(&header);
    }
    free(path);
}

/* It takes the place of the one in the drive, if there is one. */
static bool begin_volume(struct changer *changer, uint64_t number, struct error *err)
{
    struct header next = changer->header;
    char *path = shelf_path(changer->name, number);

    next.number = number;
    next.created_ns = wall_clock_ns();
    next.extent.entries = 0;
    next.extent.first = next.extent.last;

    bool sound = drive_format(path, &next, &changer->roster, changer->library, err);

    free(path);
    if (sound && changer->drive.db.handle) {
        mark_continued(&changer->drive, &changer->header);
        sound = db_check(&changer->drive.db, err);
    }
    if (!sound)
        return false;
    drive_eject(&changer->drive);
    choose_volume(changer, number);
    return load_volume(changer, err) && reuse_oldest(changer, err);
}

static bool check_replaceable(const char *path, struct error *err)
{
    struct stat file;

    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return FAIL(err, "%s is not a plain file; record somewhere else", path);
    return inputs_check_output(path, INPUT_NONE, err) && drive_check_free(path, err);
}

/* Moves nothing unless all may go. */
static bool set_old_aside(struct changer *changer, struct error *err)
{
    volume_numbers numbers = members_list(changer->name, 0);
    bool sound = true;

    for (size_t i = 0; sound && i < numbers.count; i++) {
        char *path = shelf_path(changer->name, numbers.items[i]);

        sound = check_replaceable(path, err);
        free(path);
    }
    sound = sound && replaced_set_aside(&changer->replaced, changer->name, &numbers, err);
    free(numbers.items);
    return sound;
}

void changer_undo(struct changer *changer, struct error *failure)
{
    if (!changer->replaced.name)
        return;
    drive_eject(&changer->drive);
    for (uint64_t number = changer->volume_size != 0; number <= changer->header.number + 1;
         number++) {
        char *path = shelf_path(changer->name, number);

        if (members_include(changer->name, changer->header.set_id, number))
            shelf_remove(path, &(struct error){ 0 });
        free(path);
    }
    replaced_restore(&changer->replaced, changer->name, failure);
}

static bool check_meanings(const struct changer *changer, const struct library *library,
                           struct db *db, struct error *err)
{
    const char *name = definitions_find_changed(&changer->roster, library, db);

    return db_check(db, err) &&
           (!name || FAIL(err,
                          "%s has results for another definition of %.100s; give the new one its "
                          "own name, or use a new diskette",
                          changer->name, name));
}

/* A set that went on without its limits would fill the disk. */
static bool check_limits(const struct changer *changer, const struct header *past,
                         struct error *err)
{
    bool in_set = changer->header.number != 0;

    if (!in_set && past->number != 0)
        return FAIL(err,
                    "--append: %s is one volume of a set; give the set's name, which has no number",
                    changer->name);
    if (!in_set && changer->volume_size != 0)
        return FAIL(err, "--volume-size: %s is a lone diskette, not a set; use a new name",
                    changer->name);
    if (past->keep != 0 && changer->header.keep == 0)
        return FAIL(err,
                    "--append: %s is a set that keeps %" PRIu64
                    " volumes; give --volume-size and --keep again",
                    changer->name, past->keep);
    return !in_set || changer->volume_size != 0 ||
           FAIL(err, "--append: %s is a set of volumes; give --volume-size again", changer->name);
}

/* A new volume of that number would hide the loss, and clash with the old one if it turned up. */
static bool check_newest(const struct changer *changer, const struct header *past,
                         struct error *err)
{
    char *next = shelf_path(changer->name, past->number + 1);
    bool sound = !past->continued ||
                 FAIL(err,
                      "--append: %s is missing; put it back beside the other volumes, or use a "
                      "new name",
                      next);

    free(next);
    return sound;
}

/* Takes over the header and the displays of the volume that was written last. */
static bool read_past(struct changer *changer, struct error *err)
{
    struct header *header = &changer->header;
    struct header past;
    struct db db;

    if (!volume_open(&db, changer->path, false, &past, err))
        return false;

    bool sound = check_limits(changer, &past, err) && check_newest(changer, &past, err) &&
                 splice_check(changer->path, &past, header->source, &header->info, err) &&
                 (roster_load(&changer->roster, &db, past.extent.displays) ||
                  FAIL(err, "--append: %s is damaged; use a new diskette", changer->path)) &&
                 (check_meanings(changer, changer->library, &db, err) || FAIL_AT(err, "--append"));

    db_close(&db);
    past.keep = header->keep;
    past.number = header->number;
    header_free(header);
    *header = past;
    return sound;
}

/* A set can go on in a new volume where the newest is protected, or held by a query. */
static bool load_newest(struct changer *changer, struct error *err)
{
    uint64_t number = changer->header.number;

    if (number == 0)
        return load_volume(changer, err);
    if (!shelf_is_protected(changer->path) && load_volume(changer, err)) {
        /* A kill may have come between making this volume and marking the one before. */
        changer->unmarked = changer->header.extent.entries == 0 ? number - 1 : 0;
        mark_earlier(changer);
        return true;
    }
    if (!shelf_is_protected(changer->path) && !changer->drive.db.busy)
        return false;
    changer->unmarked = number;
    return begin_volume(changer, number + 1, err);
}

static bool resume(struct changer *changer, uint64_t number, const char *label, struct error *err)
{
    choose_volume(changer, number);
    if (!read_past(changer, err) || !load_newest(changer, err))
        return false;
    if (label) {
        free(changer->header.label);
        changer->header.label = memory_text(label);
        db_run(&changer->drive.db, "UPDATE volume SET label = ?", DB_VALUES(DB_TEXT(label)));
    }
    definitions_save(changer->library, changer->header.extent.last, &changer->drive.db);
    return db_check(&changer->drive.db, err);
}

static bool start(struct changer *changer, const struct recorder_settings *settings,
                  struct error *err)
{
    volume_numbers numbers = members_list_to_read(changer->name, 0, 0);
    bool taken = numbers.count > 0;
    uint64_t newest = taken ? numbers.items[numbers.count - 1] : 0;

    free(numbers.items);
    if (taken && settings->append)
        return resume(changer, newest, settings->label, err);
    if (taken && !settings->force)
        return FAIL(err,
                    "%s is there already%s; give another name, --append, or --force to replace it",
                    changer->name, newest ? ", as a set of volumes" : "");
    if (set_old_aside(changer, err) && begin_volume(changer, settings->volume_size != 0, err))
        return true;
    changer_undo(changer, err);
    return false;
}

static struct library *copy_library(const struct library *library)
{
    struct buffer text = { 0 };

    if (!library)
        return NULL;
    for (size_t i = 0; i < library_line_count(library); i++)
        buffer_printf(&text, "%s\n", library_line(library, i)->text);

    struct library *copy = library_parse(library_path(library), buffer_text(&text),
                                         library_source(library), &(struct error){ 0 });

    buffer_free(&text);
    return copy;
}

bool changer_open(struct changer *changer, const struct recorder_settings *settings,
                  const char *source, const struct source_info *info, const struct library *library,
                  struct error *err)
{
    *changer = (struct changer){
        .name = memory_text(settings->path),
        .volume_size = settings->volume_size,
        .library = copy_library(library),
        .header = { .label = memory_text(settings->label ? settings->label : ""),
                    .source = memory_text(source),
                    .format = memory_text(info->format ? info->format : ""),
                    .info = *info,
                    .set_id = wall_clock_ns(),
                    .keep = settings->keep,
                    .extent.written_ns = wall_clock_ns() },
    };
    return start(changer, settings, err);
}

void changer_close(struct changer *changer)
{
    drive_eject(&changer->drive);
    mark_earlier(changer);
    roster_free(&changer->roster);
    header_free(&changer->header);
    library_free(changer->library);
    free(changer->name);
    free(changer->path);
}

bool changer_accepts(struct changer *changer, const struct library *library, struct error *err)
{
    return check_meanings(changer, library, &changer->drive.db, err);
}

void changer_define(struct changer *changer, const struct library *library)
{
    library_free(changer->library);
    changer->library = copy_library(library);
    definitions_save(library, changer->header.extent.last, drive_begin(&changer->drive));
}

bool changer_is_full(struct changer *changer, const struct slot *slot)
{
    return changer->volume_size != 0 && changer->header.extent.entries > 0 &&
           !drive_has_room(&changer->drive, slot, changer->volume_size);
}

bool changer_advance(struct changer *changer, struct error *err)
{
    return begin_volume(changer, changer->header.number + 1, err);
}
