#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

#define GRACE_NS (500 * NS_PER_MS)

enum { MESSAGES_MAX = 1 << 15, PIPE_BYTES = 1 << 20 };
/* The first three become the child's descriptors. Through the last it tells why it cannot start. */
enum { INPUT, OUTPUT, ERRORS, FAILURE, PAIRS };
enum { OURS, THEIRS };

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static _Noreturn void become(char *const *arguments, int ends[PAIRS][2], pid_t parent)
{
    sigset_t none;

    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    setpgid(0, 0);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int fd = INPUT; fd <= ERRORS; fd++)
        dup2(ends[fd][THEIRS], fd);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
        execvp(arguments[0], arguments);
    _exit(write(ends[FAILURE][THEIRS], &errno, sizeof errno) < 0 ? 126 : 127);
}

/* The input is a socket, whose end is readable. That of a pipe is only a hang-up. */
static bool make_ends(int ends[PAIRS][2])
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends[INPUT]) == 0 &&
           pipe2(ends[OUTPUT], O_CLOEXEC) == 0 && pipe2(ends[ERRORS], O_CLOEXEC) == 0 &&
           pipe2(ends[FAILURE], O_CLOEXEC) == 0;
}

int child_start(struct child *child, char *const *arguments)
{
    int ends[PAIRS][2] = { { -1, -1 }, { -1, -1 }, { -1, -1 }, { -1, -1 } };
    pid_t parent = getpid();
    pid_t id = make_ends(ends) ? fork() : -1;
    int failure = id < 0 ? errno : 0;

    if (id == 0)
        become(arguments, ends, parent);
    for (size_t i = 0; i < PAIRS; i++)
        close_end(&ends[i][THEIRS]);
    while (id > 0 && read(ends[FAILURE][OURS], &failure, sizeof failure) < 0 && errno == EINTR)
        continue;
    close_end(&ends[FAILURE][OURS]);
    child->id = id;
    child->input = ends[INPUT][OURS];
    child->output = ends[OUTPUT][OURS];
    child->errors = ends[ERRORS][OURS];
    child->messages.size = 0;
    fcntl(child->output, F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(child->output, F_SETFL, O_NONBLOCK);
    fcntl(child->errors, F_SETFL, O_NONBLOCK);
    if (failure)
        child_stop(child);
    return failure;
}

static size_t read_end(int *fd, void *bytes, size_t size)
{
    ssize_t count = *fd < 0 ? 0 : read(*fd, bytes, size);

    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        close_end(fd);
    return (size_t)MAX(count, 0);
}

size_t child_read(struct child *child, void *bytes, size_t size)
{
    struct buffer *messages = &child->messages;

    buffer_drop(messages, messages->size - MIN(messages->size, MESSAGES_MAX));
    messages->size += read_end(&child->errors, buffer_room(messages, MESSAGES_MAX), MESSAGES_MAX);
    return read_end(&child->output, bytes, size);
}

int child_stop(struct child *child)
{
    uint64_t deadline_ns = clock_now_ns() + GRACE_NS;
    uint8_t unwanted[1 << 14];
    int status = 0;

    close_end(&child->input);
    while ((child->output >= 0 || child->errors >= 0) && clock_now_ns() < deadline_ns) {
        struct pollfd watch[] = { { .fd = child->output, .events = POLLIN },
                                  { .fd = child->errors, .events = POLLIN } };

        poll(watch, COUNT_OF(watch), clock_timeout_ms(deadline_ns));
        child_read(child, unwanted, sizeof unwanted);
    }
    if (child->id > 0) {
        kill(-child->id, SIGKILL);
        while (waitpid(child->id, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    close_end(&child->output);
    close_end(&child->errors);
    child->id = 0;
    return status;
}
