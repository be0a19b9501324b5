#include "pdu/diskette/write/rescue.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "pdu/diskette/volume/paths.h"
#include "pdu/os/folders.h"

static const char *const endings[IDENTITY_FILES] = { "", "-wal", "-shm" };

struct identity rescue_identify(struct db *db, int fd)
{
    struct identity identity = { 0 };

    fstat(fd, &identity.files[0]);
    for (size_t i = 1; i < IDENTITY_FILES; i++) {
        char *path = memory_format("%s%s", db_file(db), endings[i]);

        stat(path, &identity.files[i]);
        free(path);
    }
    return identity;
}

bool rescue_is_in_place(struct db *db, const struct identity *identity)
{
    bool in_place = true;

    for (size_t i = 0; in_place && i < IDENTITY_FILES; i++) {
        char *path = memory_format("%s%s", db_file(db), endings[i]);

        in_place = paths_leads_to(path, &identity->files[i]);
        free(path);
    }
    return in_place;
}

char *rescue_locate(const struct identity *identity, int fd)
{
    char *path = realpath(label_printf("/proc/self/fd/%d", fd).text, NULL);

    if (path && paths_leads_to(path, &identity->files[0]))
        return path;
    free(path);
    return NULL;
}

void rescue_remove_log(const struct identity *identity, const char *path)
{
    for (size_t i = 1; i < IDENTITY_FILES; i++) {
        char *file = memory_format("%s%s", path, endings[i]);

        if (paths_leads_to(file, &identity->files[i]))
            unlink(file);
        free(file);
    }
}

/* VACUUM INTO takes a file that is empty, and leaves syncing it to us. */
static bool copy_to(void *context, const char *path, mode_t mode)
{
    struct db *db = context;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

    if (fd < 0)
        return false;
    db->failed = false;
    db_run(db, "VACUUM INTO ?", DB_VALUES(DB_TEXT(path)));

    bool ok = !db->failed && fsync(fd) == 0;

    close(fd);
    if (!ok)
        unlink(path);
    return ok;
}

static char *spare_path(const char *folder, const char *file)
{
    char *whole = folder ? realpath(folder, NULL) : NULL;
    char *name = whole ? memory_format("%s/%s", whole, file) : NULL;
    char *path = name ? paths_spare_name(name, "rescued") : NULL;

    free(whole);
    free(name);
    return path;
}

char *rescue_save(struct db *db, const struct identity *identity, rescue_saver *save, void *context)
{
    char *own = folders_parent(db_file(db));
    const char *folders[] = { own, ".", getenv("HOME"), P_tmpdir };
    char *path = NULL;

    for (size_t i = 0; !path && i < COUNT_OF(folders); i++) {
        path = spare_path(folders[i], basename(db_file(db)));
        if (path && !save(context, path, (identity->files[0].st_mode & DEFFILEMODE) | S_IWUSR)) {
            free(path);
            path = NULL;
        }
    }
    free(own);
    return path;
}

char *rescue_copy(struct db *db, const struct identity *identity)
{
    return rescue_save(db, identity, copy_to, db);
}
