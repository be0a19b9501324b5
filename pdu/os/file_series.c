#include "pdu/os/file_series.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "pdu/os/folders.h"
#include "pdu/os/inputs.h"

enum { BLOCK_BYTES = 4096, DIGITS = 6, DIGITS_MAX = 18 };

struct member {
    uint64_t number, size;
};

struct file_series {
    char *path, *next;
    const char *suffix; /* in the path, with its dot */
    uint64_t budget, used, next_number;
    bool rotates;
    ARRAY(struct member) members; /* oldest first */
    size_t deleted;               /* of those */
};

static char *path_of(const struct file_series *series, uint64_t number)
{
    return memory_format("%.*s.%0*" PRIu64 "%s", (int)(series->suffix - series->path), series->path,
                         DIGITS, number, series->suffix);
}

/* What it takes of a disk; 0 if it is no plain file. */
static uint64_t size_of(const char *path)
{
    struct stat status;

    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    return ((uint64_t)status.st_size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

static void consider(struct file_series *series, const char *name)
{
    size_t stem = (size_t)(series->suffix - basename(series->path));

    if (strlen(name) <= stem || strspn(name + stem + 1, "0123456789") > DIGITS_MAX)
        return;

    uint64_t number = strtoull(name + stem + 1, NULL, 10);
    char *path = path_of(series, number);

    if (strcmp(basename(path), name) == 0) {
        struct member member = { number, size_of(path) };

        series->next_number = MAX(series->next_number, number + 1);
        series->used += member.size;
        if (member.size > 0)
            ARRAY_PUSH(series->members, member);
    }
    free(path);
}

static int by_number(const void *a, const void *b)
{
    return COMPARE(((const struct member *)a)->number, ((const struct member *)b)->number);
}

static bool refuse_more(const struct file_series *series, struct error *err)
{
    return FAIL(err,
                "--budget: the numbered files of %.300s have filled their %sB, so nothing more is "
                "kept; raise it, move some away, or add --rotate to delete the oldest",
                series->path, units_brief((double)series->budget).text);
}

struct file_series *file_series_open(const char *path, uint64_t budget, bool rotates,
                                     struct error *err)
{
    struct file_series *series = NEW(struct file_series);
    char *parent = folders_parent(path);
    DIR *folder = opendir(parent);

    *series = (struct file_series){
        .path = memory_text(path), .budget = budget, .next_number = 1, .rotates = rotates
    };
    series->suffix = strrchr(basename(series->path), '.');
    series->suffix = series->suffix ? series->suffix : strchr(series->path, '\0');
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));)
        consider(series, entry->d_name);
    if (folder)
        closedir(folder);
    free(parent);
    if (series->members.count > 0)
        qsort(series->members.items, series->members.count, sizeof(struct member), by_number);
    series->next = path_of(series, series->next_number);
    if (file_series_check_size(series, BLOCK_BYTES, err))
        return series;
    file_series_free(series);
    return NULL;
}

void file_series_free(struct file_series *series)
{
    if (!series)
        return;
    free(series->members.items);
    free(series->path);
    free(series->next);
    free(series);
}

const char *file_series_next(const struct file_series *series)
{
    return series->next;
}

/* The user may have moved some away meanwhile. */
static void recount(struct file_series *series)
{
    series->used = 0;
    for (size_t i = 0; i < series->members.count; i++) {
        char *path = path_of(series, series->members.items[i].number);

        series->used += series->members.items[i].size = size_of(path);
        free(path);
    }
}

bool file_series_check_size(struct file_series *series, uint64_t size, struct error *err)
{
    if (size > series->budget)
        return FAIL(err, "--budget: %.300s alone takes more than %sB; raise it, or capture less",
                    series->next, units_brief((double)series->budget).text);
    if (series->rotates || series->used + size <= series->budget)
        return true;
    recount(series);
    return series->used + size <= series->budget || refuse_more(series, err);
}

/* One that is write-protected, or an input, stays, and no longer counts. */
static bool delete_oldest(struct file_series *series, struct error *err)
{
    struct member oldest = series->members.items[series->deleted++];
    char *path = path_of(series, oldest.number);
    struct stat status;
    bool stays = lstat(path, &status) != 0 || !(status.st_mode & 0222) ||
                 !inputs_check_output(path, INPUT_NONE, err);
    bool ok = stays || unlink(path) == 0 ||
              FAIL(err, "--rotate: cannot delete %.400s: %s", path, strerror(errno));

    series->used -= oldest.size;
    free(path);
    return ok;
}

static void forget_deleted(struct file_series *series)
{
    series->members.count -= series->deleted;
    memmove(series->members.items, series->members.items + series->deleted,
            series->members.count * sizeof(struct member));
    series->deleted = 0;
}

bool file_series_add(struct file_series *series, struct error *err)
{
    uint64_t size = size_of(series->next);

    if (!file_series_check_size(series, size, err)) {
        unlink(series->next);
        return false;
    }
    ARRAY_PUSH(series->members, { series->next_number++, size });
    series->used += size;
    free(series->next);
    series->next = path_of(series, series->next_number);
    while (series->used > series->budget)
        if (!delete_oldest(series, err))
            return false;
    if (series->deleted > series->members.count / 2)
        forget_deleted(series);
    return true;
}
