/* Runs one command, times it from start to exit, and checks what it printed. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/lines.h"
#include "base/text.h"
#include "base/units.h"
#include "tests/bench/bench.h"

#define RESULTS "results.csv"
#define MESSAGES "messages.txt"
#define PLACE "type,display,signal,unit,start,length,covered,"
#define ACTIVITY PLACE "active,duty,pulses,unknown"
#define TOGGLES PLACE "rises,falls,high,low,unknown"

void trial_add(struct trial *trial, const char *format, ...)
{
    struct error line;
    va_list args;

    va_start(args, format);
    vsnprintf(line.text, sizeof line.text, format, args);
    va_end(args);
    words_split(line.text, &trial->command, &(struct error){ 0 });
}

void trial_expect(struct trial *trial, const char *signal, uint64_t least, uint64_t most)
{
    ARRAY_PUSH(trial->answers, { memory_text(signal), least, most });
}

void trial_free(struct trial *trial)
{
    for (size_t i = 0; i < trial->answers.count; i++)
        free(trial->answers.items[i].signal);
    free(trial->answers.items);
    words_free(&trial->command);
}

bool is_installed(const char *program)
{
    char *folders = memory_text(getenv("PATH"));
    bool found = false;

    for (char *rest = folders; rest && !found;) {
        char *path = memory_format("%s/%s", strsep(&rest, ":"), program);

        found = access(path, X_OK) == 0;
        free(path);
    }
    free(folders);
    return found;
}

static void redirect(int fd, const char *path)
{
    if (dup2(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), fd) < 0)
        _exit(126);
}

/* By fork(): after posix_spawn(), the child's peak memory would start at this program's own. */
static pid_t start(struct trial *trial)
{
    ARRAY_RESERVE(trial->command, trial->command.count + 1); /* which ends the list with NULL */

    malloc_trim(0); /* and a fork starts at what this program holds now */

    pid_t child = fork();

    if (child != 0)
        return child;
    redirect(STDOUT_FILENO, trial->answers.count ? RESULTS : "/dev/null");
    redirect(STDERR_FILENO, MESSAGES);
    execvp(trial->command.items[0], trial->command.items);
    perror("cannot start it");
    _exit(127);
}

/* Adds the pulses of one record to its signal's sum. */
static void add_record(const struct trial *trial, char *record, uint64_t *sums)
{
    const char *pulses = strchr(record, '\0');
    const char *signal = NULL;

    for (int field = text_starts_with(record, "toggle,") ? 5 : 2; pulses && field > 0; field--)
        pulses = memrchr(record, ',', (size_t)(pulses - record));
    for (int field = 0; field < 3; field++)
        signal = strsep(&record, ",");
    for (size_t i = 0; pulses && signal && i < trial->answers.count; i++)
        if (strcmp(trial->answers.items[i].signal, signal) == 0)
            sums[i] += strtoull(pulses + 1, NULL, 10);
}

static bool check_sums(struct trial *trial, const uint64_t *sums, struct error *err)
{
    trial->pulses = 0;
    for (size_t i = 0; i < trial->answers.count; i++) {
        const struct answer *answer = &trial->answers.items[i];

        if (sums[i] < answer->least || sums[i] > answer->most)
            return FAIL(err, "wrong answer: %s has %s pulses, not %s to %s", answer->signal,
                        units_grouped(sums[i]).text, units_grouped(answer->least).text,
                        units_grouped(answer->most).text);
        trial->pulses += sums[i];
    }
    return true;
}

static bool check_answers(struct trial *trial, struct error *err)
{
    char *text = lines_read_file(RESULTS, err);
    char *rest = text;
    uint64_t *sums = memory_new(trial->answers.count, sizeof *sums);
    bool ok =
        text && (text_starts_with(text, ACTIVITY "\n") || text_starts_with(text, TOGGLES "\n") ||
                 FAIL(err, "the results do not start with " ACTIVITY));

    for (char *line; ok && (line = lines_next(&rest));)
        add_record(trial, line, sums);
    ok = ok && check_sums(trial, sums, err);
    free(sums);
    free(text);
    return ok;
}

static bool report_failure(const struct trial *trial, struct error *err)
{
    char *messages = lines_read_file(MESSAGES, err);

    error_set(err, "%s failed: %.500s", trial->command.items[0],
              messages ? text_trim(messages) : "");
    free(messages);
    return false;
}

bool trial_run(struct trial *trial, struct error *err)
{
    struct rusage usage;
    int status = 0;
    uint64_t began_ns = clock_now_ns();
    pid_t child = start(trial);

    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        return FAIL(err, "cannot run %s: %s", trial->command.items[0], strerror(errno));

    double seconds = (double)(clock_now_ns() - began_ns) / (double)NS_PER_S;

    if (status != 0)
        return report_failure(trial, err);
    trial->seconds = trial->seconds > 0 ? MIN(trial->seconds, seconds) : seconds;
    trial->megabytes = MAX(trial->megabytes, (double)usage.ru_maxrss * 1024 / 1e6);
    return trial->answers.count == 0 || check_answers(trial, err);
}
