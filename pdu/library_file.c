#include "pdu/library_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lines.h"
#include "pdu/folders.h"

char *library_file_default(void)
{
    return folders_user_file("XDG_CONFIG_HOME", ".config", "library.sig");
}

char *library_file_full_name(const char *source)
{
    struct stat status;

    return source && stat(source, &status) == 0 && S_ISREG(status.st_mode) ? realpath(source, NULL)
                                                                           : NULL;
}

struct library *library_file_load(const char *path, const char *source, bool must_exist,
                                  struct error *err)
{
    char *text = path ? lines_read_file(path, err) : NULL;

    if (path && !text && (must_exist || (errno != ENOENT && errno != ENOTDIR)))
        return NULL;

    char *full = library_file_full_name(source);
    struct library *library = library_parse(path ? path : "", text ? text : "",
                                            (struct library_source){ source, full }, err);

    free(full);
    free(text);
    return library;
}

static bool write_all(int fd, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t count = write(fd, text, left);

        if (count < 0 && errno != EINTR)
            return false;
        text += MAX(count, 0);
        left -= (size_t)MAX(count, 0);
    }
    return true;
}

/* The lock makes one name for the new file enough, so a crash leaves at most one behind. */
static bool replace_file(const char *path, int folder, const char *text)
{
    char *new_path = memory_format("%s.new~", path);
    struct stat old;
    bool existed = stat(path, &old) == 0;

    unlink(new_path);

    int fd = existed && access(path, W_OK) != 0
                 ? -1
                 : open(new_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool sound = fd >= 0 && (!existed || fchmod(fd, old.st_mode & 07777) == 0) &&
                 write_all(fd, text) && fsync(fd) == 0 && rename(new_path, path) == 0;
    int cause = errno;

    if (sound)
        fsync(folder);
    else
        unlink(new_path);
    if (fd >= 0)
        close(fd);
    free(new_path);
    errno = cause;
    return sound;
}

/* The folder is what is locked, since the file itself is replaced. */
static int lock_folder(const char *path)
{
    char *copy = memory_text(path);
    const char *name = dirname(copy);
    int folder = folders_make(name) ? open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

    while (folder >= 0 && flock(folder, LOCK_EX) != 0 && errno == EINTR)
        continue;
    free(copy);
    return folder;
}

struct library *library_file_edit(const char *path, const char *source,
                                  const struct library_edit *edit, struct error *err)
{
    if (!path) {
        error_set(err, "there is no home folder to keep the library in; give --library FILE");
        return NULL;
    }

    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path; /* a link stays a link */
    int folder = lock_folder(target);
    struct library *old = folder < 0 ? NULL : library_file_load(path, source, false, err);
    struct library *edited = old ? library_edit(old, edit, err) : NULL;
    char *text = edited ? library_text(edited) : NULL;

    if (folder < 0 || (text && !replace_file(target, folder, text))) {
        error_set(err, "%s: cannot save it: %s; the file is as it was, so mend that and try again",
                  path, strerror(errno));
        library_free(edited);
        edited = NULL;
    }
    if (folder >= 0)
        close(folder);
    library_free(old);
    free(text);
    return edited;
}
