#include "tests/support/subject.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "tests/support/live.h"
#include "tests/support/test.h"

static pid_t child;
static int line = -1; /* each side's end of a socket pair */

static void await_other_side(void)
{
    char byte = 0;

    recv(line, &byte, 1, 0);
}

void subject_pause(void)
{
    send(line, "", 1, MSG_NOSIGNAL);
    await_other_side();
}

void subject_resume(void)
{
    subject_pause();
}

pid_t subject_start(void (*run)(void))
{
    int ends[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    child = fork();
    assert_true(child >= 0);
    line = ends[child == 0];
    close(ends[child != 0]);
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL); /* cmocka's would go on with the tests */
        signal(SIGBUS, SIG_DFL);
        setenv("PROBETOP_PROGRAM", "subject", 1);
        run();
        _exit(0);
    }
    await_other_side();
    return child;
}

void subject_require(bool condition)
{
    if (!condition)
        _exit(1);
}

static int reap(void)
{
    int status = -1;

    close(line);
    waitpid(child, &status, 0);
    child = 0;
    return status;
}

void subject_finish(void)
{
    subject_resume();
    assert_int_equal(reap(), 0);
}

int subject_kill(void **state)
{
    (void)state;
    if (child > 0 && kill(child, SIGKILL) == 0)
        reap();
    return 0;
}

struct shell_result subject_measure(void (*run)(void), const char *command, const char *arguments)
{
    char *words = memory_format("%s soft:subject,span=run %s --for 1h", command, arguments);

    subject_start(run);

    pid_t pdu = live_follow("out", words);

    free(words);
    subject_finish();
    assert_int_equal(shell_finish(pdu, 0), 0);
    return shell_run(0, "cat out; cat out.err >&2");
}

double subject_field(const char *json, const char *name, unsigned index)
{
    struct label key = label_printf("\"%s\":", name);
    const char *at = json;

    for (unsigned i = 0; i <= index; i++) {
        at = strstr(at, key.text);
        REQUIRE(at, "%s is not there %u times in:\n%s", key.text, index + 1, json);
        at += strlen(key.text);
    }
    REQUIRE(*at != 'n', "%s number %u is null in:\n%s", key.text, index, json);
    return strtod(at, NULL);
}
