#include "pdu/diskette/volume/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "pdu/os/folders.h"
#include "pdu/os/output_file.h"

#define EXTENSION ".dsk"

enum { MARK_SIZE = 3, INDEX_SIZE = 32768 };

/* A database, and what SQLite keeps beside it. */
enum ending { DATABASE, LOG, INDEX, JOURNAL, ENDINGS };
static const char *const endings[ENDINGS] = { "", "-wal", "-shm", "-journal" };

static size_t stem_length(const char *name)
{
    return strlen(name) - (text_ends_with(name, EXTENSION) ? strlen(EXTENSION) : 0);
}

char *paths_path(const char *name, uint64_t number)
{
    size_t stem = stem_length(name);

    if (number == 0)
        return memory_text(name);
    return memory_format("%.*s.%03" PRIu64 "%s", (int)stem, name, number, name + stem);
}

char *paths_set_name(const char *path, uint64_t number)
{
    struct label mark = label_printf(".%03" PRIu64, number);
    size_t length = strlen(mark.text);
    size_t stem = stem_length(path);

    if (number == 0 || stem < length || strncmp(path + stem - length, mark.text, length) != 0)
        return NULL;
    return memory_format("%.*s%s", (int)(stem - length), path, path + stem);
}

/* Which volume of `name` a file is, or 0. Neither has a folder. */
static uint64_t number_of(const char *file, const char *name)
{
    size_t stem = stem_length(name);

    if (strncmp(file, name, stem) != 0 || file[stem] != '.')
        return 0;

    uint64_t number = strtoull(file + stem + 1, NULL, 10);
    char *expected = paths_path(name, number);
    bool exact = strcmp(file, expected) == 0;

    free(expected);
    return exact ? number : 0;
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void add_volumes(volume_numbers *numbers, const char *name)
{
    const char *slash = strrchr(name, '/');
    char *folder = folders_parent(name);
    DIR *listing = opendir(folder);

    free(folder);
    if (!listing)
        return;
    for (const struct dirent *file; (file = readdir(listing));) {
        uint64_t number = number_of(file->d_name, slash ? slash + 1 : name);

        if (number != 0)
            ARRAY_PUSH(*numbers, number);
    }
    closedir(listing);
}

volume_numbers paths_list(const char *name)
{
    volume_numbers numbers = { 0 };

    if (access(name, F_OK) == 0)
        ARRAY_PUSH(numbers, 0);
    else
        add_volumes(&numbers, name);
    if (numbers.count > 1)
        qsort(numbers.items, numbers.count, sizeof *numbers.items, compare_numbers);
    return numbers;
}

char *paths_spare_name(const char *name, const char *word)
{
    size_t stem = stem_length(name);

    for (unsigned turn = 1;; turn++) {
        char *spare = memory_format("%.*s.%s%s%s", (int)stem, name, word,
                                    turn > 1 ? label_printf("-%u", turn).text : "", name + stem);
        volume_numbers taken = paths_list(spare);

        free(taken.items);
        if (taken.count == 0)
            return spare;
        free(spare);
    }
}

/* By its mode and not by access(), so that the tab stops the superuser too. */
bool paths_is_protected(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && !(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH));
}

bool paths_leads_to(const char *path, const struct stat *file)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

static uint64_t size_of(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static uint64_t log_size(const char *path)
{
    char *log = memory_format("%s-wal", path);
    uint64_t size = size_of(log);

    free(log);
    return size;
}

bool paths_has_log(const char *path)
{
    return log_size(path) > 0;
}

uint64_t paths_size(const char *path)
{
    return size_of(path) + log_size(path);
}

/* Or is too short or too new to have the mark: SQLite makes an index of zeros before it fills it.
 */
static bool begins_with(const char *file, const void *mark)
{
    static const uint8_t zeros[INDEX_SIZE];
    uint8_t bytes[INDEX_SIZE + 1];
    int fd = open(file, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, bytes, sizeof bytes);

    if (fd >= 0)
        close(fd);
    return size >= 0 && (memcmp(bytes, mark, MIN((size_t)size, MARK_SIZE)) == 0 ||
                         (size <= INDEX_SIZE && memcmp(bytes, zeros, (size_t)size) == 0));
}

/* An index that may be in use is judged by its size: to close it would drop this process's locks.
 */
static bool is_users_file(const char *path, enum ending ending)
{
    static const uint32_t index_version = 3007000;
    static const void *const marks[ENDINGS] = {
        [LOG] = "\x37\x7f\x06", [INDEX] = &index_version, [JOURNAL] = "\xd9\xd5\x05"
    };
    char *file = memory_format("%s%s", path, endings[ending]);
    char *log = memory_format("%s%s", path, endings[LOG]);
    struct stat status;
    bool is_users = lstat(file, &status) == 0;

    if (is_users && S_ISREG(status.st_mode))
        is_users =
            !(ending == INDEX && status.st_size % INDEX_SIZE == 0 && access(log, F_OK) == 0) &&
            !begins_with(file, marks[ending]);
    free(file);
    free(log);
    return is_users;
}

bool paths_check_beside(const char *path, struct error *err)
{
    for (enum ending ending = LOG; ending < ENDINGS; ending++)
        if (is_users_file(path, ending))
            return FAIL(err,
                        "%s%s is in the way, as SQLite keeps that name for a file of its own; "
                        "rename it, or use another name",
                        path, endings[ending]);
    return true;
}

static bool remove_files(const char *path, enum ending first, struct error *err)
{
    bool ok = true;

    for (enum ending ending = first; ok && ending < ENDINGS; ending++) {
        char *file = memory_format("%s%s", path, endings[ending]);

        ok = (ending != DATABASE && is_users_file(path, ending)) || unlink(file) == 0 ||
             errno == ENOENT ||
             FAIL(err, "cannot remove %s: %s; record somewhere else", file, strerror(errno));
        free(file);
    }
    return ok;
}

bool paths_remove(const char *path, struct error *err)
{
    return remove_files(path, DATABASE, err);
}

/* A log that a removed diskette left under this name would be taken for the next one's. */
static bool check_vacant(const char *path, struct error *err)
{
    struct stat status;

    if (lstat(path, &status) == 0)
        return FAIL(err,
                    "%s is in the way, and is not of this recording; move it, or use a new name",
                    path);
    return errno != ENOENT || (paths_check_beside(path, err) && remove_files(path, LOG, err));
}

bool paths_create(const char *path, const uint8_t *bytes, size_t size, struct error *err)
{
    struct output_file file = { 0 };
    bool ok = check_vacant(path, err) && output_file_open(&file, path, false, err) &&
              (fwrite(bytes, 1, size, file.stream) == size || output_file_fail(&file, err)) &&
              output_file_commit(&file, err);

    output_file_free(&file);
    return ok;
}

bool paths_move(const char *from, const char *to, struct error *err)
{
    bool ok = paths_check_beside(from, err) && check_vacant(to, err);

    for (size_t i = 0; ok && i < COUNT_OF(endings); i++) {
        char *old = memory_format("%s%s", from, endings[i]);
        char *new = memory_format("%s%s", to, endings[i]);

        ok = rename(old, new) == 0 || errno == ENOENT ||
             FAIL(err, "cannot rename %s: %s; record somewhere else", old, strerror(errno));
        free(old);
        free(new);
    }
    return ok;
}
