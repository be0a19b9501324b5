#include "pdu/os/inputs.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "isa/source_files.h"

struct input_file {
    char *path;
    enum input_role role;
    const void *owner;
};

static ARRAY(struct input_file) inputs;
static char *served;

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

bool inputs_add_source(const char *name, struct error *err)
{
    word_list paths = { 0 };
    bool ok = true;

    source_files_list(name, &paths);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = inputs_add(paths.items[i], INPUT_SOURCE, NULL, err);
    words_free(&paths);
    return ok;
}

static bool is_served(const char *path)
{
    struct label identity = source_files_identify(path);

    return served && *identity.text && text_is_one_of(identity.text, served);
}

bool inputs_set_served(const char *identities, struct error *err)
{
    free(served);
    served = memory_text(identities);

    const char *stream = is_served("/dev/stderr") ? "/dev/stderr" : "/dev/stdout";

    return !is_served(stream) || check_streams(stream, INPUT_SOURCE, err);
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
    if (is_served(path))
        return FAIL(err, "%s is the source itself, which the DCU reads; choose another name", path);
    return !is_open_on(STDIN_FILENO, &file) ||
           FAIL(err, "%s is read as standard input; choose another name", path);
}
