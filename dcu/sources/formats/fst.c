/* GTKWave's FST. No library for it is packaged, so its own fst2vcd streams it as a VCD. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "dcu/sources/formats/capture.h"

struct converter {
    struct input input;
    pid_t process; /* 0 once it has been waited for */
    int output;
};

/* Its end is the capture's only if it ended well. */
static ssize_t read_converter(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct converter *self = (struct converter *)input;
    ssize_t count = input_read_fd(input, self->output, bytes, size, err);
    int status = 0;

    if (count != 0 || self->process == 0)
        return count;
    waitpid(self->process, &status, 0);
    self->process = 0;
    if (status == 0)
        return 0;
    error_set(err,
              "%s: fst2vcd cannot read it, so it is damaged or unfinished; let the simulation end, "
              "or dump a VCD",
              input->name);
    return -1;
}

static void close_converter(struct input *input)
{
    struct converter *self = (struct converter *)input;

    close(self->output);
    if (self->process > 0) {
        kill(self->process, SIGKILL);
        waitpid(self->process, NULL, 0);
    }
}

/* The file goes by its descriptor, so that no name of the user's is taken for an option. */
static int spawn(int file, int output, pid_t *process)
{
    char program[] = "fst2vcd";
    char path[] = "/dev/stdin";
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, file, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* So that it ends at once if the DCU is killed. */
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    int failure = posix_spawnp(process, program, &actions, &attributes,
                               (char *[]){ program, path, NULL }, environ);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static struct input *start_converter(struct input *input, int file, struct error *err)
{
    int ends[2] = { -1, -1 };
    pid_t process = 0;
    int failure = pipe2(ends, O_CLOEXEC) == 0 ? spawn(file, ends[1], &process) : errno;

    if (ends[1] >= 0)
        close(ends[1]);
    if (failure) {
        if (ends[0] >= 0)
            close(ends[0]);
        error_set(
            err,
            "%s is an FST file, which is read through fst2vcd, and that %s%s; install it (the "
            "package gtkwave), or dump a VCD",
            input->name, failure == ENOENT ? "is not installed" : "does not start: ",
            failure == ENOENT ? "" : strerror(failure));
        return NULL;
    }

    struct converter *self = NEW(struct converter);

    *self = (struct converter){ .input = input_within(input, read_converter, close_converter),
                                .process = process,
                                .output = ends[0] };
    return &self->input;
}

static uint64_t load_big_endian(const uint8_t *bytes)
{
    return __builtin_bswap64(load_little_endian(bytes, 8));
}

/*
 * A block has a type, a length, and if it is the header (0) or has changes (1, 5, 8), a first and a
 * last time. A writer that meets its size limit has moved on in the header, but adds no more
 * changes. One that is flushed at its very end leaves the same bytes, so only the user can tell
 * which it was.
 */
static bool ends_after_its_changes(int file)
{
    uint8_t head[25];
    uint64_t end = 0;
    uint64_t reached = UINT64_MAX;

    for (off_t at = 0; pread(file, head, sizeof head, at) == sizeof head;) {
        if (head[0] == 0)
            end = load_big_endian(head + 17);
        if (head[0] == 1 || head[0] == 5 || head[0] == 8)
            reached = load_big_endian(head + 17);
        if (load_big_endian(head + 1) < 8 ||
            load_big_endian(head + 1) >= (uint64_t)(INT64_MAX - at))
            break;
        at += 1 + (off_t)load_big_endian(head + 1);
    }
    return end > reached;
}

static bool read_fst(struct input *input, const struct source_options *options, struct error *err)
{
    int file = input_as_file(input, err);

    if (file < 0)
        return false;

    struct input *converter = start_converter(input, file, err);

    if (converter && ends_after_its_changes(file))
        chunk_writer_note(input->out,
                          "%s is cut short by the simulation's $dumplimit, unless a $dumpflush "
                          "came last, which leaves the same file; see the simulator's messages",
                          input->name);
    close(file);

    bool ok = converter && vcd_read_as(fst_format.name, converter, options, err);

    input_close(converter);
    return ok;
}

/* A header block, which has 329 bytes; or the whole file packed in a block of gzip. */
static bool recognise(const char *head, size_t size)
{
    return size >= 20 && (memcmp(head, "\0\0\0\0\0\0\0\1\x49", 9) == 0 ||
                          (*head == '\xfe' && memcmp(head + 17, "\x1f\x8b\x08", 3) == 0));
}

const struct capture_format fst_format = { "FST", recognise, read_fst };
