#include "pdu/os/library_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lines.h"
#include "pdu/os/folders.h"
#include "pdu/os/output_file.h"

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
    if (path && !inputs_add(path, INPUT_LIBRARY, NULL, err))
        return NULL;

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

    if (folder < 0)
        error_set(err, "%s; check its folder", strerror(errno));
    if (folder < 0 || (text && !output_file_save(path, text, INPUT_LIBRARY, err))) {
        error_prefix(err, "%s: cannot save it, so it is as it was", path);
        library_free(edited);
        edited = NULL;
    }
    if (folder >= 0)
        close(folder);
    library_free(old);
    free(text);
    return edited;
}
