#include "pdu/diskette/label.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "pdu/diskette/volume/members.h"
#include "pdu/diskette/volume/volume.h"

enum { LABEL_PATIENCE_MS = 500 };

/* Cuts between characters. */
static void copy_text(char *out, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);

    while (length > 0 && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    snprintf(out, size, "%.*s", (int)length, text);
}

/* Stops at the first failure. A name that stands for nothing is tried itself, which says why. */
static bool visit_volumes(const char *name,
                          bool (*visit)(const char *path, void *context, struct error *err),
                          void *context, struct error *err)
{
    volume_numbers numbers = members_list(name);
    bool ok = numbers.count > 0 || visit(name, context, err);

    for (size_t i = 0; ok && i < numbers.count; i++) {
        char *path = paths_path(name, numbers.items[i]);

        ok = visit(path, context, err);
        free(path);
    }
    free(numbers.items);
    return ok;
}

static bool add_volume(const char *path, void *context, struct error *err)
{
    struct diskette_summary *sum = context;
    struct header header;
    struct db db;

    if (!volume_open(&db, path, false, &header, err))
        return false;
    sum->timebase = header.info.timebase;
    sum->first = MIN(sum->first, header.extent.first);
    sum->length = header.extent.last - sum->first;
    sum->size += paths_size(path);
    sum->number = header.number;
    sum->protected &= paths_is_protected(path);
    copy_text(sum->label, sizeof sum->label, header.label);
    copy_text(sum->source, sizeof sum->source, header.source);
    header_free(&header);
    db_close(&db);
    return true;
}

bool diskette_summarize(const char *path, struct diskette_summary *out, struct error *err)
{
    struct diskette_summary sum = { .first = TICK_NEVER, .protected = true };

    if (!visit_volumes(path, add_volume, &sum, err))
        return false;
    *out = sum;
    return true;
}

char *diskette_set_name(const char *path, const struct diskette_summary *summary)
{
    return paths_set_name(path, summary->number);
}

static bool label_volume(const char *path, void *label, struct error *err)
{
    struct header header;
    struct db db;

    if (paths_is_protected(path))
        return FAIL(err, "%s is write-protected; take the protection off first", path);
    if (!volume_open(&db, path, true, &header, err))
        return false;
    sqlite.sqlite3_busy_timeout(db.handle, LABEL_PATIENCE_MS);
    db_run(&db, "UPDATE volume SET label = ?", DB_VALUES(DB_TEXT(*(const char **)label)));
    header_free(&header);
    db_close(&db);
    return db_check(&db, err);
}

bool diskette_set_label(const char *path, const char *label, struct error *err)
{
    return visit_volumes(path, label_volume, (void *)&label, err);
}

static bool protect_volume(const char *path, void *context, struct error *err)
{
    bool protected = *(bool *)context;
    const mode_t writing = S_IWUSR | S_IWGRP | S_IWOTH;
    struct stat status;

    if (stat(path, &status) == 0 &&
        chmod(path, protected ? status.st_mode & ~writing : status.st_mode | S_IWUSR) == 0)
        return true;
    return FAIL(err, "cannot change the protection of %s: %s; check that it is yours", path,
                strerror(errno));
}

bool diskette_set_protected(const char *path, bool protected, struct error *err)
{
    return visit_volumes(path, protect_volume, &protected, err);
}
