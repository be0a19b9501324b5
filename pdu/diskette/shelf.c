#include "pdu/diskette/shelf.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"

#define EXTENSION ".dsk"

static size_t stem_length(const char *name)
{
    return strlen(name) - (text_ends_with(name, EXTENSION) ? strlen(EXTENSION) : 0);
}

char *shelf_path(const char *name, uint64_t number)
{
    size_t stem = stem_length(name);

    if (number == 0)
        return memory_text(name);
    return memory_format("%.*s.%03" PRIu64 "%s", (int)stem, name, number, name + stem);
}

char *shelf_set_name(const char *path, uint64_t number)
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
    char *expected = shelf_path(name, number);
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
    char *folder = slash ? memory_slice(name, (size_t)(slash - name) + 1) : memory_text(".");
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

volume_numbers shelf_list(const char *name)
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

/* By its mode and not by access(), so that the tab stops the superuser too. */
bool shelf_is_protected(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && !(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH));
}

bool shelf_is_input(const char *path, const char *input)
{
    struct stat file;
    struct stat source;

    return stat(path, &file) == 0 &&
           (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &source) : stat(input, &source)) == 0 &&
           source.st_dev == file.st_dev && source.st_ino == file.st_ino;
}

static uint64_t size_of(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

uint64_t shelf_size(const char *path)
{
    char *log = memory_format("%s-wal", path);
    uint64_t size = size_of(path) + size_of(log);

    free(log);
    return size;
}

bool shelf_remove(const char *path, struct error *err)
{
    static const char *const endings[] = { "", "-wal", "-shm", "-journal" };
    bool sound = true;

    for (size_t i = 0; sound && i < COUNT_OF(endings); i++) {
        char *file = memory_format("%s%s", path, endings[i]);

        sound = unlink(file) == 0 || errno == ENOENT ||
                FAIL(err, "cannot remove %s: %s; record somewhere else", file, strerror(errno));
        free(file);
    }
    return sound;
}
