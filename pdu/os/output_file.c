#include "pdu/os/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "pdu/os/folders.h"
#include "pdu/os/sqlite.h"

static bool fail_to_write(const char *path, struct error *err)
{
    return FAIL(err, "cannot write %.400s: %s; make room, or choose another place", path,
                strerror(errno));
}

bool output_file_fail(const struct output_file *file, struct error *err)
{
    if (errno == EEXIST)
        return FAIL(err, "%s exists; choose another name, or add --force to replace it",
                    file->path);
    return fail_to_write(file->path, err);
}

/* A database, which has whole pages, or the log that belongs to one. */
static bool is_of_database(const char *path)
{
    char *real = realpath(path, NULL);
    char *ending = real ? strrchr(real, '-') : NULL;
    struct stat status;

    if (ending && text_is_one_of(ending, "-wal -shm -journal"))
        *ending = '\0';

    bool found = real && stat(real, &status) == 0 && S_ISREG(status.st_mode) &&
                 status.st_size > 0 && status.st_size % 512 == 0 && sqlite_is_database(real);

    free(real);
    return found;
}

/* What not even --force may write to. */
static bool check_target(const char *path, enum input_role edited, struct error *err)
{
    return inputs_check_output(path, edited, err) &&
           (!is_of_database(path) ||
            FAIL(err, "%s is a diskette or another database; choose another name", path));
}

static int open_folder_of(const char *path, int flags)
{
    char *folder = folders_parent(path);
    int fd = open(folder, flags | O_CLOEXEC, 0666);

    free(folder);
    return fd;
}

/* A name for a moment. It is not hidden, so that one which a crash has left can be seen. */
static char *passing_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    uint64_t chance = 0;

    getentropy(&chance, sizeof chance);
    return memory_format("%.*spdu-%016" PRIx64 ".part", slash ? (int)(slash + 1 - path) : 0, path,
                         chance);
}

/* NFS, FAT and others lack O_TMPFILE. There a file is made and at once removed. */
FILE *output_file_scratch(const struct output_file *file)
{
    int fd = open_folder_of(file->target, O_TMPFILE | O_RDWR);

    if (fd < 0) {
        char *name = passing_name(file->target);

        fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0)
            unlink(name);
        free(name);
    }
    return fd < 0 ? NULL : fdopen(fd, "w+");
}

static bool open_file(struct output_file *file, const char *path, bool replace,
                      enum input_role edited, struct error *err)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;

    *file = (struct output_file){ 0 };
    if (exists && !S_ISREG(old.st_mode))
        return FAIL(err, "%s is not a plain file; choose another name", path);
    if (!check_target(path, edited, err))
        return false;
    /* By its mode too, so that this stops the superuser. */
    if (exists && (!(old.st_mode & 0222) || (access(path, W_OK) != 0 && errno == EACCES)))
        return FAIL(err, "%s is write-protected; choose another name, or chmod u+w it", path);

    char *real = realpath(path, NULL);

    *file = (struct output_file){ .path = memory_text(path),
                                  .target = real ? real : memory_text(path),
                                  .replace = replace,
                                  .edited = edited };
    if (!replace && lstat(path, &(struct stat){ 0 }) == 0)
        errno = EEXIST;
    else
        file->stream = output_file_scratch(file);
    if (file->stream && exists)
        fchmod(fileno(file->stream), old.st_mode & 0777);
    if (file->stream)
        return true;
    output_file_fail(file, err);
    output_file_free(file);
    return false;
}

bool output_file_open(struct output_file *file, const char *path, bool replace, struct error *err)
{
    return open_file(file, path, replace, INPUT_NONE, err);
}

/* Only a file of O_TMPFILE can be given a name. */
static bool link_as(FILE *stream, const char *name)
{
    struct label self = label_printf("/proc/self/fd/%d", fileno(stream));

    return fsync(fileno(stream)) == 0 &&
           linkat(AT_FDCWD, self.text, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool copy_as(FILE *stream, const char *name)
{
    char bytes[1 << 16];
    struct stat status;
    FILE *copy = fstat(fileno(stream), &status) == 0 && fseeko(stream, 0, SEEK_SET) == 0
                     ? fopen(name, "wxe")
                     : NULL;
    bool ok = copy != NULL;

    if (copy)
        fchmod(fileno(copy), status.st_mode & 0777);
    while (ok && !feof(stream)) {
        size_t size = fread(bytes, 1, sizeof bytes, stream);

        ok = !ferror(stream) && fwrite(bytes, 1, size, copy) == size;
    }
    ok = ok && fflush(copy) == 0 && fsync(fileno(copy)) == 0;
    return copy && fclose(copy) == 0 && ok;
}

/* A file may have appeared meanwhile. Some file systems can tell that only by link(). */
static bool move_in(const struct output_file *file, const char *name)
{
    return renameat2(AT_FDCWD, name, AT_FDCWD, file->target,
                     file->replace ? 0 : RENAME_NOREPLACE) == 0 ||
           (errno == EINVAL && link(name, file->target) == 0);
}

/* A link cannot take the place of a file, so that takes two steps. */
static bool take_name(const struct output_file *file)
{
    if (link_as(file->stream, file->target))
        return true;
    if (errno == EIO || errno == ENOSPC || errno == EDQUOT)
        return false;

    char *name = passing_name(file->target);
    bool ok = (link_as(file->stream, name) || copy_as(file->stream, name)) && move_in(file, name);
    int cause = errno;

    unlink(name);
    free(name);
    errno = cause;
    return ok;
}

bool output_file_commit(struct output_file *file, struct error *err)
{
    if (!inputs_check_output(file->path, file->edited, err)) /* more may be known by now */
        return false;
    if (fflush(file->stream) != 0 || ferror(file->stream) || !take_name(file))
        return output_file_fail(file, err);

    int folder = open_folder_of(file->target, O_RDONLY | O_DIRECTORY);

    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

void output_file_free(struct output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    free(file->target);
    free(file->path);
    *file = (struct output_file){ 0 };
}

bool output_file_save(const char *path, const char *text, enum input_role edited, struct error *err)
{
    struct output_file file;
    bool ok = open_file(&file, path, true, edited, err) &&
              (fputs(text, file.stream) >= 0 || output_file_fail(&file, err)) &&
              output_file_commit(&file, err);

    output_file_free(&file);
    return ok;
}

bool output_file_put(const char *path, const char *text, bool append, struct error *err)
{
    if (!check_target(path, INPUT_NONE, err))
        return false;

    FILE *stream = fopen(path, append ? "ae" : "we");
    bool ok = stream && fputs(text, stream) >= 0;

    if (stream)
        ok &= fclose(stream) == 0;
    return ok || fail_to_write(path, err);
}
