/*
 * Linux grants a read lease only while nobody has the file open for writing, so asking for one
 * tells whether a writer is left. That takes the file's owner and a local disk. Elsewhere only a
 * writer's closing can be seen, through inotify, and only if it runs on this machine.
 */
#include "dcu/sources/io/follow.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "dcu/sources/io/read_ahead.h"

enum { KEPT_BYTES = 256, ZFS_SUPER_MAGIC = 0x2fc12fc1 };

#define LOOK_NS (20 * NS_PER_MS)
/* For a writer that is started along with us. */
#define WRITER_PATIENCE_NS (2 * NS_PER_S)

enum writers { WRITERS_NONE, WRITERS_SOME, WRITERS_UNKNOWN };

/* Bytes that were read, and must still be there. */
struct kept {
    uint64_t place;
    size_t size;
    uint8_t bytes[KEPT_BYTES];
};

struct follower {
    struct input input;
    int fd;
    int closings; /* an inotify descriptor, where writers are unknown; else -1 */
    uint64_t position;
    struct kept first, last;
    bool closed, ended;
};

static bool is_local(int fd)
{
    static const uint32_t kinds[] = { EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,       BTRFS_SUPER_MAGIC,
                                      F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, TMPFS_MAGIC,
                                      ZFS_SUPER_MAGIC };
    struct statfs system;
    uint32_t kind = fstatfs(fd, &system) == 0 ? (uint32_t)system.f_type : 0;

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i] == kind)
            return true;
    return false;
}

/* A writer that came just now would send the lease's signal, so that is one which does nothing. */
static enum writers find_writers(int fd)
{
    if (!is_local(fd) || fcntl(fd, F_SETSIG, SIGURG) != 0)
        return WRITERS_UNKNOWN;
    if (fcntl(fd, F_SETLEASE, F_RDLCK) != 0)
        return errno == EAGAIN ? WRITERS_SOME : WRITERS_UNKNOWN;
    fcntl(fd, F_SETLEASE, F_UNLCK);
    return WRITERS_NONE;
}

static bool is_closed(const struct follower *self)
{
    struct inotify_event event;

    return self->closings < 0 ? find_writers(self->fd) == WRITERS_NONE
                              : read(self->closings, &event, sizeof event) > 0;
}

static bool is_intact(const struct follower *self, const struct kept *kept)
{
    uint8_t bytes[KEPT_BYTES];

    return pread(self->fd, bytes, kept->size, (off_t)kept->place) == (ssize_t)kept->size &&
           memcmp(bytes, kept->bytes, kept->size) == 0;
}

/* One that is only moved or removed is still its writer's. */
static bool is_replaced(const struct follower *self)
{
    struct stat ours;
    struct stat named;

    return strcmp(self->input.path, "-") != 0 && fstat(self->fd, &ours) == 0 &&
           stat(self->input.path, &named) == 0 &&
           (ours.st_dev != named.st_dev || ours.st_ino != named.st_ino);
}

static void take(struct follower *self, const uint8_t *bytes, size_t count)
{
    struct kept *first = &self->first;
    struct kept *last = &self->last;
    size_t added = MIN(count, KEPT_BYTES - first->size);

    memcpy(first->bytes + first->size, bytes, added);
    first->size += added;
    self->position += count;
    last->size = MIN(count, KEPT_BYTES);
    last->place = self->position - last->size;
    memcpy(last->bytes, bytes + count - last->size, last->size);
}

static void give_up(struct follower *self, const char *fate)
{
    chunk_writer_cut(self->input.out,
                     "%s was %s while it was followed, after %s bytes; start again for the new one",
                     self->input.name, fate, units_grouped(self->position).text);
    self->ended = true;
}

/* A file that was truncated may have grown past our place since, so its size would not tell. */
static ssize_t read_followed(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct follower *self = (struct follower *)input;

    while (!self->ended) {
        ssize_t count = pread(self->fd, bytes, size, (off_t)self->position);

        if (count < 0) {
            error_set(err, "%s: cannot read on: %s", input->name, strerror(errno));
            return -1;
        }
        if (!is_intact(self, &self->first) || !is_intact(self, &self->last)) {
            give_up(self, "truncated or rewritten");
        } else if (count > 0) {
            take(self, bytes, (size_t)count);
            return count;
        } else if (is_replaced(self)) {
            give_up(self, "replaced");
        } else if (self->closed) {
            self->ended = true;
        } else if (!(self->closed = is_closed(self)) &&
                   !chunk_writer_sleep(input->out, clock_now_ns() + LOOK_NS)) {
            error_set(err, "stopped");
            return -1;
        }
    }
    return 0;
}

static void close_follower(struct input *input)
{
    if (((struct follower *)input)->closings >= 0)
        close(((struct follower *)input)->closings);
}

static struct input *follow(struct input *file, enum writers writers, struct error *err)
{
    struct follower *self = NEW(struct follower);
    struct input *input = &self->input;

    *input = input_layer(file, read_followed, close_follower);
    input->pipe = self->fd = file->fd;
    input->followed = true;
    self->closings = writers == WRITERS_UNKNOWN ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
    if (writers == WRITERS_UNKNOWN) {
        inotify_add_watch(self->closings, label_printf("/proc/self/fd/%d", file->fd).text,
                          IN_CLOSE_WRITE);
        chunk_writer_note(file->out,
                          "%s is another user's, or not on a local disk, so its writer may end "
                          "unseen; if so, press Ctrl-C",
                          file->name);
    }
    if (read_ahead_start(&input, err))
        return input;
    input_close(input);
    return NULL;
}

struct input *follow_open(const char *path, struct chunk_writer *out, struct error *err)
{
    for (uint64_t deadline_ns = clock_now_ns() + WRITER_PATIENCE_NS;;) {
        struct input *file = input_open(path, out, err);
        enum writers writers = file && file->fd >= 0 ? find_writers(file->fd) : WRITERS_NONE;

        if (file && file->fd < 0)
            return file;
        if (writers != WRITERS_NONE)
            return follow(file, writers, err);
        if (clock_now_ns() >= deadline_ns || !chunk_writer_sleep(out, clock_now_ns() + LOOK_NS)) {
            if (file)
                chunk_writer_note(out, "no program has %s open for writing, so it is read as it is",
                                  file->name);
            return file;
        }
        input_close(file);
    }
}
