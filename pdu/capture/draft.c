#include "pdu/capture/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "pdu/diskette/diskette.h"
#include "pdu/diskette/shelf.h"

bool draft_fail(const struct draft *draft, struct error *err)
{
    if (errno == EEXIST)
        return FAIL(err, "%s exists; choose another name, or add --force to replace it",
                    draft->path);
    return FAIL(err, "cannot write %s: %s; make room, or choose another place", draft->path,
                strerror(errno));
}

/* Makes a new file beside `path`. The caller frees `*name`, which is NULL on failure. */
static FILE *create_beside(const char *path, char **name)
{
    const char *slash = strrchr(path, '/');
    mode_t mask = umask(0);

    umask(mask);
    *name = memory_format("%.*s.pdu-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);

    int fd = mkostemp(*name, O_CLOEXEC);

    if (fd < 0) {
        free(*name);
        *name = NULL;
        return NULL;
    }
    fchmod(fd, 0666 & ~mask);
    return fdopen(fd, "w+");
}

/* What not even --force may replace. */
static bool check_target(const char *path, const char *input, struct error *err)
{
    struct stat there;

    if (stat(path, &there) == 0 && !S_ISREG(there.st_mode))
        return FAIL(err, "%s is not a plain file; choose another name", path);
    if (shelf_is_input(path, input))
        return FAIL(err, "%s is what this command reads; choose another name", path);
    if (diskette_exists(path))
        return FAIL(err, "%s is a diskette; choose another name", path);
    return !shelf_is_protected(path) ||
           FAIL(err, "%s is write-protected; choose another name, or chmod u+w it", path);
}

bool draft_open(struct draft *draft, const char *path, const char *input, bool force,
                struct error *err)
{
    struct stat there;
    bool exists = lstat(path, &there) == 0;

    *draft = (struct draft){ 0 };
    if (!check_target(path, input, err))
        return false;
    *draft = (struct draft){ .path = memory_text(path), .force = force };
    if (exists && !force)
        errno = EEXIST;
    else
        draft->file = create_beside(path, &draft->temporary);
    if (draft->file)
        return true;
    draft_fail(draft, err);
    draft_free(draft);
    return false;
}

FILE *draft_scratch(const struct draft *draft)
{
    char *name = NULL;
    FILE *file = create_beside(draft->path, &name);

    if (name)
        unlink(name);
    free(name);
    return file;
}

/* A file may have appeared meanwhile. Some file systems can tell that only by link(). */
static bool take_name(const struct draft *draft)
{
    if (renameat2(AT_FDCWD, draft->temporary, AT_FDCWD, draft->path,
                  draft->force ? 0 : RENAME_NOREPLACE) == 0)
        return true;
    return errno == EINVAL && link(draft->temporary, draft->path) == 0 &&
           unlink(draft->temporary) == 0;
}

bool draft_publish(struct draft *draft, struct error *err)
{
    if (fflush(draft->file) != 0 || ferror(draft->file) || fsync(fileno(draft->file)) != 0 ||
        !take_name(draft))
        return draft_fail(draft, err);
    free(draft->temporary);
    draft->temporary = NULL;
    return true;
}

void draft_free(struct draft *draft)
{
    if (draft->file)
        fclose(draft->file);
    if (draft->temporary)
        unlink(draft->temporary);
    free(draft->temporary);
    free(draft->path);
    *draft = (struct draft){ 0 };
}
