/* One viewer of a large fleet: its processor time, against the time for which the nodes publish. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "tests/bench/bench.h"

enum { SIGNALS = 64, SECONDS = 10, PATIENCE_S = 5, LOOK_MS = 50 };

static pid_t start(const char *line)
{
    pid_t process = fork();

    if (process == 0) {
        execl("/bin/sh", "sh", "-c", line, (char *)NULL);
        _exit(127);
    }
    return process;
}

static bool succeeds(const char *line)
{
    int status = -1;

    return waitpid(start(line), &status, 0) > 0 && status == 0;
}

static bool soon_succeeds(const char *line)
{
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_S * NS_PER_S;

    while (!succeeds(line))
        if (poll(NULL, 0, LOOK_MS) < 0 || clock_now_ns() > deadline_ns)
            return false;
    return true;
}

static void stop(pid_t process, struct trial *trial)
{
    struct rusage usage = { 0 };

    if (process <= 0 || kill(process, SIGINT) != 0 || wait4(process, NULL, 0, &usage) < 0 || !trial)
        return;
    trial->megabytes = (double)usage.ru_maxrss / 1024;
    trial->seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

#define ADDRESS "$(grep -o 'nats://127.0.0.1:[0-9]*' nats-server_*.ports)"

/* It has kept up if it has written every result within moments of the last one's being sent. */
bool fleet_viewer(struct contest *contest, unsigned nodes, struct error *err)
{
    char *crowd = memory_format("pdu-crowd " ADDRESS " %u %d %d", nodes, SIGNALS, SECONDS);
    char *count =
        memory_format("awk -F, '$1 == \"activity\" { rows++; pulses += $10 } END { exit rows != %u "
                      "|| pulses != %u }' "
                      "fleet.csv",
                      nodes * SIGNALS * SECONDS, nodes * SIGNALS * (SIGNALS - 1) / 2 * SECONDS);
    pid_t server =
        start("exec nats-server -js -a 127.0.0.1 -p -1 --ports_file_dir . -sd store 2>/dev/null");
    bool ok = soon_succeeds("grep -qs nats:// nats-server_*.ports");
    pid_t viewer =
        ok ? start("exec pdu activity " ADDRESS " --format csv >fleet.csv 2>/dev/null") : -1;

    ok = ok && soon_succeeds("test -s fleet.csv") && succeeds(crowd) && soon_succeeds(count);
    stop(viewer, &contest->ours);
    stop(server, NULL);
    contest->peer.seconds = SECONDS;
    free(crowd);
    free(count);
    return ok || FAIL(err, "the viewer did not keep up, or pdu was built without the fleet");
}
