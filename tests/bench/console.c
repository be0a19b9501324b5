/* The console on a pseudo-terminal: how soon it answers a key, and what it costs left alone. */
#include <poll.h>
#include <pty.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/bench/bench.h"

enum { KEYS = 100, KEY_PAUSE_MS = 23, IDLE_MS = 10000, PATIENCE_MS = 5000, OPENING_MS = 300000 };

static pid_t start(const char *arguments, int *terminal)
{
    pid_t pdu = forkpty(terminal, NULL, NULL, &(struct winsize){ .ws_row = 24, .ws_col = 80 });

    if (pdu == 0) {
        setenv("TERM", "xterm-256color", 1);
        execlp("sh", "sh", "-c", "exec pdu $0", arguments, (char *)NULL);
        _exit(127);
    }
    return pdu;
}

/* Reads until `text` has been drawn; for NULL, until the time is up or the console has ended. */
static bool watch(int terminal, const char *text, uint64_t milliseconds)
{
    uint64_t deadline_ns = clock_now_ns() + milliseconds * NS_PER_MS;
    struct buffer drawn = { 0 };
    bool seen = false;

    while (!seen && poll(&(struct pollfd){ .fd = terminal, .events = POLLIN }, 1,
                         clock_timeout_ms(deadline_ns)) > 0) {
        ssize_t count = read(terminal, buffer_room(&drawn, 4096), 4096);

        if (count <= 0)
            break;
        drawn.size += (size_t)count;
        seen = text && memmem(drawn.bytes, drawn.size, text, strlen(text));
    }
    buffer_free(&drawn);
    return seen || !text;
}

/* Returns the processor time of both programs, or -1 if the console did not end well. */
static double quit(pid_t pdu, int terminal, struct trial *trial)
{
    struct rusage usage = { 0 };
    int status = -1;

    if (write(terminal, "q", 1) == 1)
        watch(terminal, NULL, PATIENCE_MS);
    close(terminal);
    wait4(pdu, &status, 0, &usage);
    trial->megabytes = (double)usage.ru_maxrss / 1024;
    return status != 0 ? -1
                       : (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                             (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

bool console_keys(struct contest *contest, unsigned limit_ms, struct error *err)
{
    int terminal = -1;
    pid_t pdu = start("--speed max", &terminal);
    bool ok = pdu > 0 && watch(terminal, "busiest", PATIENCE_MS);

    for (int key = 0; ok && key < KEYS; key++) {
        uint64_t began_ns = clock_now_ns();

        ok = write(terminal, key % 2 ? "1" : "4", 1) == 1 &&
             watch(terminal, key % 2 ? "Activity" : "Spectrum", PATIENCE_MS);
        contest->ours.seconds =
            MAX(contest->ours.seconds, (double)(clock_now_ns() - began_ns) / 1e9);
        watch(terminal, NULL, KEY_PAUSE_MS);
    }
    contest->peer.seconds = limit_ms / 1000.0;
    return (pdu > 0 && quit(pdu, terminal, &contest->ours) >= 0 && ok) ||
           FAIL(err, "the console did not answer");
}

bool console_idle(struct contest *contest, unsigned limit_percent, struct error *err)
{
    int terminal = -1;
    pid_t pdu = start("--speed 1", &terminal);
    uint64_t began_ns = clock_now_ns();
    bool ok = pdu > 0 && watch(terminal, "busiest", PATIENCE_MS) && watch(terminal, NULL, IDLE_MS);

    contest->peer.seconds = (double)(clock_now_ns() - began_ns) / 1e9 * limit_percent / 100;
    contest->ours.seconds = pdu > 0 ? quit(pdu, terminal, &contest->ours) : -1;
    return (ok && contest->ours.seconds > 0) || FAIL(err, "the console did not run");
}

bool console_open(const char *arguments, struct trial *trial, struct error *err)
{
    int terminal = -1;
    uint64_t began_ns = clock_now_ns();
    pid_t pdu = start(arguments, &terminal);
    bool ok = pdu > 0 && watch(terminal, "ENDED", OPENING_MS);

    trial->seconds = (double)(clock_now_ns() - began_ns) / 1e9;
    return (pdu > 0 && quit(pdu, terminal, trial) >= 0 && ok) ||
           FAIL(err, "the console did not come to the end of the file");
}
