#include "tests/support/shell.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "tests/support/test.h"

#define PATIENCE_NS (20 * NS_PER_S)
#define MEMORY_MAX (UINT64_C(1) << 30)
#define FORMAT_LINE(line)                        \
    char line[8192];                             \
    va_list args;                                \
    va_start(args, format);                      \
    vsnprintf(line, sizeof(line), format, args); \
    va_end(args)

static char folder[] = "/tmp/probetop-test-XXXXXX";
static struct buffer outputs[2];
static ARRAY(pid_t) running;

int shell_set_up(void **state)
{
    static const char *const unset[] = { "XDG_CONFIG_HOME", "XDG_STATE_HOME", "LC_ALL",
                                         "LC_CTYPE",        "NO_COLOR",       "LINES",
                                         "COLUMNS",         "TMUX",           "PROBETOP_LEVEL",
                                         "PROBETOP_PROGRAM" };
    char *root = getcwd(NULL, 0);
    char *build = getenv("PROBETOP_BUILD") ? memory_text(getenv("PROBETOP_BUILD"))
                                           : memory_format("%s/build", root);
    char *path = memory_format("%s:%s", build, getenv("PATH"));
    bool ok = root && mkdtemp(folder) && chdir(folder) == 0 && setenv("ROOT", root, 1) == 0;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(unset); i++)
        unsetenv(unset[i]);
    setenv("PATH", path, 1);
    setenv("HOME", folder, 1);
    setenv("PROBETOP_SHM", label_printf("%s/shm", folder).text, 1);
    setenv("LANG", "C.UTF-8", 1);
    setenv("TZ", "UTC", 1);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    ok = ok && setrlimit(RLIMIT_DATA, &(struct rlimit){ MEMORY_MAX, MEMORY_MAX }) == 0;
#endif
    setlocale(LC_CTYPE, "C.UTF-8");
    free(root);
    free(build);
    free(path);
    return ok ? 0 : -1;
}

int shell_tear_down(void **state)
{
    (void)state;
    while (running.count > 0) { /* left behind by a test that failed */
        kill(-running.items[0], SIGKILL);
        shell_finish(running.items[0], 0);
    }
    return shell_finish(shell_start("rm -rf '%s'", folder), 0);
}

/* The shell would empty them too, but a test might look before it has, and see an earlier run's. */
static void empty_outputs(const char *line)
{
    for (const char *at = line; (at = strchr(at, '>')) != NULL; at++) {
        int length = (int)strcspn(at + 1, " ;&|>/");

        if (at > line && strchr(" 2", at[-1]) && length > 0 &&
            truncate(label_printf("%.*s", length, at + 1).text, 0) != 0)
            continue; /* it is not there yet, or is a FIFO */
    }
}

static pid_t spawn(const char *line)
{
    pid_t process = fork();

    if (process == 0) {
        setpgid(0, 0);
        signal(SIGINT, SIG_DFL);
        signal(SIGPIPE, SIG_DFL);
        execl("/bin/sh", "sh", "-c", line, (char *)NULL);
        _exit(127);
    }
    REQUIRE(process > 0, "cannot start %s", line);
    ARRAY_PUSH(running, process);
    return process;
}

pid_t shell_start(const char *format, ...)
{
    FORMAT_LINE(line);
    empty_outputs(line);
    return spawn(line);
}

int shell_finish(pid_t process, int signal)
{
    uint64_t deadline_ns = clock_now_ns() + 6 * PATIENCE_NS;
    int status = 0;

    if (signal)
        kill(process, signal);
    while (waitpid(process, &status, WNOHANG) == 0) {
        if (clock_now_ns() > deadline_ns)
            kill(-process, SIGKILL);
        usleep(500);
    }
    for (size_t i = 0; i < running.count; i++)
        if (running.items[i] == process)
            running.items[i] = running.items[--running.count];
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static const char *read_output(size_t index, const char *name)
{
    char *path = memory_format("%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    struct buffer *text = &outputs[index];

    free(path);
    REQUIRE(file, "the shell wrote no %s", name);
    for (text->size = 0; !feof(file) && !ferror(file);)
        text->size += fread(buffer_room(text, BUFSIZ), 1, BUFSIZ, file);
    fclose(file);
    return buffer_text(text);
}

struct shell_result shell_run(int status, const char *format, ...)
{
    FORMAT_LINE(line);
    char *script = memory_format("exec </dev/null >%s/.out 2>%s/.err\n%s", folder, folder, line);
    struct shell_result result = { .status = shell_finish(spawn(script), 0) };

    free(script);
    result.out = read_output(0, ".out");
    result.err = read_output(1, ".err");
    REQUIRE(status < 0 || result.status == status, "status %d, not %d, from: %s\n%.2000s%.4000s",
            result.status, status, line, result.out, result.err);
    return result;
}

void shell_eventually(const char *format, ...)
{
    FORMAT_LINE(line);
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;

    while (shell_run(clock_now_ns() < deadline_ns ? -1 : 0, "%s", line).status != 0)
        usleep(20000);
}

void shell_write(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");

    REQUIRE(file, "cannot write %s", path);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void shell_write_text(const char *path, const char *text)
{
    shell_write(path, text, strlen(text));
}
