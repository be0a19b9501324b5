#include "dcu/sources/io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum { LOOK_BYTES = 4096, PIPE_BYTES = 1 << 20 };

struct descriptor {
    struct input input;
    int fd;
    uint64_t position;
};

bool input_is_file(const char *path)
{
    struct stat status;

    if (strcmp(path, "-") == 0)
        return lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 && access("/dev/stdin", R_OK) == 0 &&
               input_is_file("/dev/stdin");
    /* What is not there counts as a file, so that no channel joins a pipe that never opened. */
    return stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
}

ssize_t input_read_fd(struct input *input, int fd, uint8_t *bytes, size_t size, struct error *err)
{
    ssize_t count = 0;

    do {
        if (input->fd < 0 && !chunk_writer_wait(input->out, fd)) {
            error_set(err, "stopped");
            return -1;
        }
        count = read(fd, bytes, size);
    } while (count < 0 && (errno == EINTR || errno == EAGAIN));
    if (count < 0)
        error_set(err, "%s: cannot read on: %s", input->name, strerror(errno));
    return count;
}

static ssize_t read_descriptor(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct descriptor *self = (struct descriptor *)input;
    ssize_t count = input_read_fd(input, self->fd, bytes, size, err);

    if (count < 0)
        return -1;
    self->position += (uint64_t)count;
    if (count == 0 && self->position < input->size)
        chunk_writer_cut(input->out, "%s was cut short while it was read, after %s of its %s bytes",
                         input->name, units_grouped(self->position).text,
                         units_grouped(input->size).text);
    if (input->size > 0)
        input->out->progress =
            (uint32_t)ratio_floor(RATIO(MIN(self->position, input->size), input->size), 1000000);
    return count;
}

static uint64_t seek_descriptor(struct input *input, uint64_t size)
{
    struct descriptor *self = (struct descriptor *)input;

    if (lseek(self->fd, (off_t)size, SEEK_CUR) < 0)
        return 0;
    self->position += size;
    return size;
}

static void close_descriptor(struct input *input)
{
    close(((struct descriptor *)input)->fd);
}

static int open_descriptor(const char *path, const char *name, struct stat *status,
                           struct error *err)
{
    bool standard = strcmp(path, "-") == 0;
    /* Without O_NONBLOCK, opening a FIFO would wait for its writer, and could not be stopped. */
    int fd = standard && !input_is_file(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(standard ? "/dev/stdin" : path,
                                                     O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (fd < 0 || fstat(fd, status) != 0)
        error_set(err, "%s: cannot open it: %s; check the path%s", name, strerror(errno),
                  errno == EACCES     ? " and its permissions"
                  : strchr(path, ':') ? ", or see \"pdu help\" for the kinds of source"
                                      : "");
    else if (S_ISDIR(status->st_mode))
        error_set(err, "%s is a folder; name a capture in it", name);
    else if (isatty(fd))
        error_set(err, "%s is a terminal; pipe a capture in, or name a file", name);
    else
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

struct input *input_open(const char *path, struct chunk_writer *out, struct error *err)
{
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    struct stat status;
    int fd = open_descriptor(path, name, &status, err);

    if (fd < 0)
        return NULL;

    struct descriptor *self = NEW(struct descriptor);
    bool whole_file = S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0;

    self->fd = fd;
    self->input = (struct input){ .name = name,
                                  .path = path,
                                  .pipe = whole_file ? -1 : fd,
                                  .out = out,
                                  .read = read_descriptor,
                                  .seek = whole_file ? seek_descriptor : NULL,
                                  .close = close_descriptor,
                                  .fd = whole_file ? fd : -1,
                                  .size = whole_file ? (uint64_t)status.st_size : 0 };
    if (S_ISFIFO(status.st_mode))
        fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
    return &self->input;
}

void input_close(struct input *input)
{
    if (!input)
        return;
    if (input->close)
        input->close(input);
    input_close(input->below);
    buffer_free(&input->ahead);
    free(input);
}

ssize_t input_read(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    if (chunk_writer_is_stopped(input->out)) {
        error_set(err, "stopped");
        return -1;
    }
    if (input->ahead.size == 0)
        return input->read(input, bytes, size, err);
    size = MIN(size, input->ahead.size);
    memcpy(bytes, input->ahead.bytes, size);
    buffer_drop(&input->ahead, size);
    return (ssize_t)size;
}

struct input input_within(const struct input *outer, input_reader *reader, input_closer *closer)
{
    return (struct input){ .name = outer->name,
                           .path = outer->path,
                           .out = outer->out,
                           .read = reader,
                           .close = closer,
                           .fd = -1,
                           .pipe = outer->pipe,
                           .followed = outer->followed };
}

struct input input_layer(struct input *below, input_reader *reader, input_closer *closer)
{
    struct input layer = input_within(below, reader, closer);

    layer.below = below;
    return layer;
}

bool input_is_ready(struct input *input, uint64_t until_ns)
{
    struct pollfd watch[2] = { { .fd = input->pipe, .events = POLLIN } };

    return input->pipe < 0 || input->ahead.size > 0 ||
           !chunk_writer_poll(input->out, watch, 1, until_ns) || watch[0].revents != 0;
}

ssize_t input_read_fully(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    size_t done = 0;

    for (ssize_t count = 1; count > 0 && done < size; done += (size_t)count) {
        count = input_read(input, bytes + done, size - done, err);
        if (count < 0)
            return -1;
    }
    return (ssize_t)done;
}

bool input_skip(struct input *input, uint64_t size, struct error *err)
{
    uint8_t bytes[1 << 16];

    for (ssize_t count = 0; size > 0; size -= (uint64_t)count) {
        if (input->ahead.size == 0)
            size -= input->seek(input, size);
        if (size == 0)
            break;
        count = input_read(input, bytes, MIN(size, sizeof bytes), err);
        if (count <= 0)
            return count == 0 &&
                   FAIL(err, "%s has fewer samples than it says; save it again", input->name);
    }
    return true;
}

bool input_seek_samples(struct input *input, uint64_t length, struct error *err)
{
    struct chunk_writer *out = input->out;
    uint64_t tick = MIN(chunk_writer_needed_from(out), length - 1);

    if (!input->seek || length == TICK_NEVER || tick <= out->now)
        return true;
    if (!input_skip(input, (tick - out->now) * out->sample_size - out->partial, err))
        return false;
    chunk_writer_leave_out(out, tick);
    return true;
}

void input_pass_steady_samples(struct input *input)
{
    struct chunk_writer *out = input->out;
    struct byte_run run = { .period = out->sample_size };

    if (input->take_run && run.period <= sizeof run.bytes && out->partial == 0 && !out->paced &&
        input->ahead.size == 0 && input->take_run(input, &run))
        chunk_writer_hold(out, run.bytes, run.size / run.period);
}

ssize_t input_look_further(struct input *input, struct error *err)
{
    ssize_t count = input->read(input, buffer_room(&input->ahead, LOOK_BYTES), LOOK_BYTES, err);

    input->ahead.size += (size_t)MAX(count, 0);
    return count;
}

void input_drop_byte_order_marks(struct input *input)
{
    while (text_starts_with(buffer_text(&input->ahead), "\ufeff"))
        buffer_drop(&input->ahead, strlen("\ufeff"));
}

static bool copy_to(struct input *input, FILE *file, struct error *err)
{
    uint8_t bytes[1 << 16];
    ssize_t count = 0;

    while (file && (count = input_read(input, bytes, sizeof bytes, err)) > 0)
        if (fwrite(bytes, 1, (size_t)count, file) != (size_t)count)
            break;
    if (count < 0)
        return false;
    if (file && count == 0 && fflush(file) == 0)
        return true;
    return FAIL(
        err,
        "%s: cannot spool it in %s: %s; set TMPDIR to a folder with room, or name the file itself",
        input->name, input_spool_folder(), strerror(errno));
}

const char *input_spool_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

FILE *input_spool_new(void)
{
    char *path = memory_format("%s/probetop-XXXXXX", input_spool_folder());
    int fd = mkostemp(path, O_CLOEXEC);
    FILE *spool = fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w+") : NULL;

    if (fd >= 0 && !spool)
        close(fd);
    free(path);
    return spool;
}

int input_as_file(struct input *input, struct error *err)
{
    FILE *spool = NULL;
    int fd = input->fd;

    if (fd < 0) {
        spool = input_spool_new();
        if (copy_to(input, spool, err))
            fd = fileno(spool);
    }
    if (fd >= 0) {
        fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
        if (fd < 0)
            error_set(err, "%s: cannot open it again: %s", input->name, strerror(errno));
    }
    if (spool)
        fclose(spool);
    return fd;
}
