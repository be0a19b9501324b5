#include "pdu/os/inputs.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

struct input_file {
    char *path;
    enum input_role role;
    const void *owner;
};

static ARRAY(struct input_file) inputs;

static const char *const role_names[] = {
    [INPUT_SOURCE] = "source",
    [INPUT_PROGRAM] = "program",
    [INPUT_LIBRARY] = "library",
    [INPUT_DISKETTE] = "diskette",
};

/* Only a plain file can be lost: a terminal or a port may well be read and written. */
static bool same_file(const struct stat *a, const struct stat *b)
{
    return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_at(const char *path, const struct stat *file)
{
    struct stat there;

    return stat(path, &there) == 0 && same_file(&there, file);
}

static bool is_open_on(int fd, const struct stat *file)
{
    struct stat there;

    return fstat(fd, &there) == 0 && same_file(&there, file);
}

/* The refusal must not end up in the file either, so the status alone may have to tell. */
static bool check_streams(const char *path, enum input_role role, struct error *err)
{
    struct stat file;

    if (stat(path, &file) != 0)
        return true;

    bool errors = is_open_on(STDERR_FILENO, &file);

    if (errors) {
        int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

        if (nowhere >= 0) {
            dup2(nowhere, STDERR_FILENO);
            close(nowhere);
        }
    }
    return !(errors || is_open_on(STDOUT_FILENO, &file)) ||
           FAIL(err, "the output goes to %s, the %s itself; send it to another file", path,
                role_names[role]);
}

bool inputs_add(const char *path, enum input_role role, const void *owner, struct error *err)
{
    bool known = false;

    for (size_t i = 0; !known && i < inputs.count; i++)
        known = inputs.items[i].owner == owner && inputs.items[i].role == role &&
                strcmp(inputs.items[i].path, path) == 0;
    if (!known)
        ARRAY_PUSH(inputs, { memory_text(path), role, owner });
    return check_streams(path, role, err);
}

/* A Saleae export. Other files in its folder are not read, and so may be written. */
static bool add_channels(const char *folder, DIR *listing, struct error *err)
{
    bool ok = true;

    for (const struct dirent *entry; ok && (entry = readdir(listing));) {
        char *path = memory_format("%s/%s", folder, entry->d_name);

        if (fnmatch("@(digital|analog)_+([0-9]).bin?(.gz)", entry->d_name, FNM_EXTMATCH) == 0)
            ok = inputs_add(path, INPUT_SOURCE, NULL, err);
        free(path);
    }
    closedir(listing);
    return ok;
}

static bool add_capture(const char *path, struct error *err)
{
    if (strcmp(path, "-") == 0)
        return inputs_add("/dev/stdin", INPUT_SOURCE, NULL, err);

    DIR *listing = opendir(path);

    return listing ? add_channels(path, listing, err) : inputs_add(path, INPUT_SOURCE, NULL, err);
}

bool inputs_add_source(const char *name, struct error *err)
{
    if (!text_starts_with(name, "sim:"))
        return add_capture(text_starts_with(name, "file:") ? strchr(name, ':') + 1 : name, err);

    const char *address = strchr(name, ':') + 1;
    char *model = memory_slice(address, strcspn(address, ","));
    bool ok = inputs_add(model, INPUT_SOURCE, NULL, err);

    free(model);
    return ok;
}

void inputs_forget(const void *owner)
{
    size_t kept = 0;

    for (size_t i = 0; i < inputs.count; i++) {
        if (inputs.items[i].owner == owner)
            free(inputs.items[i].path);
        else
            inputs.items[kept++] = inputs.items[i];
    }
    inputs.count = kept;
}

bool inputs_check_output(const char *path, enum input_role edited, struct error *err)
{
    struct stat file;

    if (stat(path, &file) != 0)
        return true;
    for (size_t i = inputs.count; i-- > 0;)
        if (inputs.items[i].role != edited && is_at(inputs.items[i].path, &file))
            return FAIL(err, "%s is the %s itself; choose another name", path,
                        role_names[inputs.items[i].role]);
    return !is_open_on(STDIN_FILENO, &file) ||
           FAIL(err, "%s is read as standard input; choose another name", path);
}
