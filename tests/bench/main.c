/* usage: bench BUILD [TEXT]. Runs the rows whose names contain TEXT, and prints a Markdown table.
 */
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "tests/bench/bench.h"

/* A row takes the least number of turns, and more while its time lasts. */
enum { TURNS_MIN = 3, TURNS_MAX = 15, ROW_MS = 1500 };

static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal)
{
    (void)signal;
    interrupted = 1;
}

static bool take_turns(struct contest *contest, struct error *err)
{
    uint64_t deadline_ns = clock_now_ns() + ROW_MS * NS_PER_MS;
    int most = contest->ours.command.count == 0 ? 0 : contest->once ? 1 : TURNS_MAX;

    for (int turn = 0; turn < most && (turn < TURNS_MIN || clock_now_ns() < deadline_ns); turn++) {
        if (interrupted)
            return FAIL(err, "interrupted");
        if ((contest->peer.command.count > 0 && !trial_run(&contest->peer, err)) ||
            !trial_run(&contest->ours, err))
            return false;
    }
    return contest->check.command.count == 0 || trial_run(&contest->check, err);
}

static struct label figure_of(enum figure figure, const struct contest *contest)
{
    const struct trial *ours = &contest->ours;
    struct stat file;

    if (figure == FIGURE_SIZE)
        return stat(contest->file, &file) != 0
                   ? label_printf("no file")
                   : label_printf("%.0f / %.0f MB", (double)file.st_size / 1e6,
                                  contest->file_megabytes_max);
    if (figure == FIGURE_PULSES)
        return label_printf("%.1f million", (double)ours->pulses / ours->seconds / 1e6);
    return label_printf("%.2fx", figure == FIGURE_SPEED
                                     ? contest->peer.seconds / ours->seconds
                                     : ours->megabytes / contest->peer.megabytes);
}

static struct label time_of(const struct trial *trial)
{
    return trial->seconds > 0 ? label_printf("%.0f ms", trial->seconds * 1000) : label_printf("-");
}

static void print_line(const char *name, const char *figure, const char *ours, const char *peer,
                       const char *memory)
{
    printf("| %-34s | %12s | %7s | %7s | %7s |\n", name, figure, ours, peer, memory);
    fflush(stdout);
}

static bool run_row(const struct row *row, struct error *err)
{
    struct contest contest = { 0 };

    if (row->needs && !is_installed(row->needs)) {
        print_line(row->name, "no peer here", "-", "-", "-");
        return true;
    }

    bool ok = row->prepare(&contest, row->size, err) && take_turns(&contest, err);

    if (ok && row->figure == FIGURE_GIVEN)
        print_line(row->name, contest.cells[0].text, contest.cells[1].text,
                   *contest.cells[2].text ? contest.cells[2].text : "-",
                   contest.ours.megabytes > 0 ? label_printf("%.1f MB", contest.ours.megabytes).text
                                              : "-");
    else if (ok)
        print_line(row->name, figure_of(row->figure, &contest).text, time_of(&contest.ours).text,
                   time_of(&contest.peer).text,
                   label_printf("%.1f MB", contest.ours.megabytes).text);
    trial_free(&contest.ours);
    trial_free(&contest.peer);
    trial_free(&contest.check);
    return ok || FAIL_AT(err, "%s", row->name);
}

static bool run_rows(const char *only, struct error *err)
{
    size_t chosen = 0;

    for (size_t i = 0; i < row_count; i++) {
        if (!strstr(rows[i].name, only))
            continue;
        if (chosen++ == 0) {
            print_line("Row", "Figure", "pdu", "Peer", "Memory");
            print_line("---", "---:", "---:", "---:", "---:");
        }
        if (!run_row(&rows[i], err))
            return false;
    }
    return chosen > 0 ||
           FAIL(err, "no row has \"%s\" in its name; tests/bench/rows.c lists them", only);
}

static bool put_on_path(const char *build, struct error *err)
{
    char *folder = realpath(build, NULL);
    const char *rest = getenv("PATH");
    char *pdu = memory_format("%s/pdu", build);
    bool built = folder && access(pdu, X_OK) == 0;

    if (built) {
        char *path = memory_format("%s:%s", folder, rest ? rest : "/usr/bin:/bin");

        setenv("PATH", path, 1);
        setenv("BUILD", folder, 1);
        free(path);
    }
    free(pdu);
    free(folder);
    return built || FAIL(err, "there is no %s/pdu; run make bench", build);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

/* The folder stands in for the user's own settings too, so that their library plays no part. */
static bool run_in_scratch_folder(const char *only, struct error *err)
{
    const char *temporary = getenv("TMPDIR");
    char *pattern = memory_format("%s/probetop-bench-XXXXXX", temporary ? temporary : "/tmp");
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    bool ok = (folder && chdir(folder) == 0 && setenv("XDG_CONFIG_HOME", folder, 1) == 0) ||
              FAIL(err, "cannot make %s: %s; set TMPDIR", pattern, strerror(errno));
    char shared[] = "/dev/shm/probetop-bench-XXXXXX";

    ok = ok && ((mkdtemp(shared) && setenv("PROBETOP_SHM", shared, 1) == 0) ||
                FAIL(err, "cannot make %s: %s", shared, strerror(errno)));
    unsetenv("PROBETOP_LEVEL");
    ok = ok && run_rows(only, err);
    nftw(shared, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    if (folder)
        nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(folder);
    free(pattern);
    return ok;
}

int main(int argc, char **argv)
{
    struct sigaction action = { .sa_handler = note_interrupt, .sa_flags = SA_RESTART };
    struct error err = { .text = "usage: bench BUILD [TEXT]" };

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGPIPE, &action, NULL);
    if ((argc == 2 || argc == 3) && put_on_path(argv[1], &err) &&
        run_in_scratch_folder(argc == 3 ? argv[2] : "", &err))
        return EXIT_SUCCESS;
    fprintf(stderr, "bench: %s\n", err.text);
    return EXIT_FAILURE;
}
