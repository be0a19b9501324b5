/* The outside of one diskette, as the Utility frame shows it: the label and the protecting tab. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "pdu/diskette/diskette.h"
#include "pdu/diskette/shelf.h"
#include "pdu/diskette/volume.h"

enum { LABEL_PATIENCE_MS = 500 };

/* Cuts between characters. */
static void copy_text(char *out, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);

    while (length > 0 && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    snprintf(out, size, "%.*s", (int)length, text);
}

bool diskette_summarize(const char *path, struct diskette_summary *out, struct error *err)
{
    struct header header;
    struct db db;

    if (!volume_open(&db, path, false, &header, err))
        return false;
    *out = (struct diskette_summary){ .timebase = header.info.timebase,
                                      .length = header.extent.last - header.extent.first,
                                      .size = shelf_size(path),
                                      .protected = shelf_is_protected(path) };
    copy_text(out->label, sizeof out->label, header.label);
    copy_text(out->source, sizeof out->source, header.source);
    header_free(&header);
    db_close(&db);
    return true;
}

bool diskette_set_label(const char *path, const char *label, struct error *err)
{
    struct header header;
    struct db db;

    if (shelf_is_protected(path))
        return FAIL(err, "%s is write-protected; take the protection off first", path);
    if (!volume_open(&db, path, true, &header, err))
        return false;
    sqlite3_busy_timeout(db.handle, LABEL_PATIENCE_MS);
    db_run(&db, "UPDATE volume SET label = ?", DB_VALUES(DB_TEXT(label)));
    header_free(&header);
    db_close(&db);
    return db_check(&db, err);
}

bool diskette_set_protected(const char *path, bool protected, struct error *err)
{
    const mode_t writing = S_IWUSR | S_IWGRP | S_IWOTH;
    struct stat status;

    if (stat(path, &status) == 0 &&
        chmod(path, protected ? status.st_mode & ~writing : status.st_mode | S_IWUSR) == 0)
        return true;
    return FAIL(err, "cannot change the protection of %s: %s; check that it is yours", path,
                strerror(errno));
}
