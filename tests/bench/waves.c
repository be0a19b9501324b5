/*
 * The waveform of a large file, 200 columns wide, through the viewer and a DCU of its own. It pans,
 * zooms and jumps at every scale from the whole run to a tick a column, and searches from there.
 */
#include <math.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "pdu/measure/waves/viewer.h"
#include "tests/bench/bench.h"
#include "tests/support/chance.h"

enum { COLUMNS = 200, STEPS = 400, ROUNDS = 3, VCD_CYCLES = 480000 };

struct subject {
    struct feed_source source;
    const char *rows[16];
};

static const struct subject inputs[] = {
    [WAVES_RAW] = { { "1000MB.raw", .raw = 8, .rate = { 20000000, 1 } }, { "D*" } },
    [WAVES_SIGROK] = { { "billion.sr" }, { "D*" } },
    [WAVES_SPI] = { { "spi-1000.raw", .raw = 8, .rate = { 100000000, 1 } },
                    { "D0", "D1", "D2", "D3", "spi(D0, mosi: D1, miso: D2, select: D3)" } },
    [WAVES_VCD] = { { "100MB.vcd" }, { "top.clk", "top.w?", "top.bus0", "top.bus1", "top.bus2" } },
};

struct timing {
    double logging, slowest; /* in seconds */
    struct error err;
    bool ok;
};

/* The trial measures it once. */
static bool make_input(struct trial *trial, unsigned which, struct error *err)
{
    const char *path = inputs[which].source.name;

    if (which == WAVES_RAW)
        return input_raw(trial, 1000, 8, 0, err);
    if (which == WAVES_SIGROK)
        return input_sigrok(trial, path, 1000, err);
    return which == WAVES_SPI ? input_spi_count(trial, 1000, err)
                              : input_vcd(trial, path, VCD_CYCLES, err);
}

static bool timed_await(struct viewer *viewer, double *seconds, struct error *err)
{
    uint64_t began_ns = clock_now_ns();
    bool ok = viewer_await(viewer, err);

    *seconds = (double)(clock_now_ns() - began_ns) / 1e9;
    return ok;
}

/* Every fourth step is a jump; the others zoom, pan or search from where that has led. */
static bool take_step(struct viewer *viewer, size_t step, struct chance *chance,
                      struct time_range *range, struct error *err)
{
    uint64_t length = viewer_extent(viewer, NULL).end;
    uint64_t span = range->end - range->start;

    if (step % 4 == 3)
        return viewer_search(
            viewer, (struct wave_search){ .range = { range->start, TICK_NEVER }, .row_count = 1 },
            err);
    if (step % 4 == 0) {
        span = (uint64_t)(COLUMNS * pow((double)length / COLUMNS, (double)step / STEPS));
        range->start = chance_below(chance, length - span);
    } else if (step % 4 == 1) {
        span = MAX(span / 2, COLUMNS);
    } else {
        range->start -= MIN(range->start, span / 4);
    }
    range->end = range->start + span;
    viewer_ask(viewer, (struct wave_question){ { *range, COLUMNS }, .transfers = COLUMNS });
    return true;
}

/* Each step counts with the best of its rounds. */
static bool roam(struct viewer *viewer, struct timing *out)
{
    double best[STEPS];

    viewer_ask(viewer,
               (struct wave_question){ { { 0, TICK_NEVER }, COLUMNS }, .transfers = COLUMNS });
    if (!timed_await(viewer, &out->logging, &out->err))
        return false;
    for (int round = 0; round < ROUNDS; round++) {
        struct chance chance = { 1 };
        struct time_range range = { 0, 0 };

        for (size_t step = 0; step < STEPS; step++) {
            double seconds = 0;

            if (!take_step(viewer, step, &chance, &range, &out->err) ||
                !timed_await(viewer, &seconds, &out->err))
                return false;
            best[step] = round > 0 ? MIN(best[step], seconds) : seconds;
        }
    }
    for (size_t step = 0; step < STEPS; step++)
        out->slowest = MAX(out->slowest, best[step]);
    return true;
}

static void view(const struct subject *input, struct timing *out)
{
    struct origin *origin =
        origin_open(&(struct origin_settings){ .source = input->source }, &out->err);
    struct viewer *viewer = origin ? viewer_open(origin, true, &out->err) : NULL;
    struct display shown = { 0 };

    for (const char *const *row = input->rows; *row; row++)
        words_add(&shown.signals, *row);
    out->ok = viewer && viewer_set_rows(viewer, &shown, &out->err) && roam(viewer, out);
    display_free(&shown);
    viewer_close(viewer);
    origin_close(origin);
}

/* In a process of its own, whose peak memory is then that of the larger program. */
static bool view_apart(const struct subject *input, struct timing *out, double *megabytes,
                       struct error *err)
{
    struct timing *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    struct rusage usage = { 0 };

    if (child < 0)
        return FAIL(err, "cannot start a process");
    if (child == 0) {
        view(input, shared);
        _exit(0);
    }
    wait4(child, NULL, 0, &usage);
    *out = *shared;
    *megabytes = (double)usage.ru_maxrss / 1024;
    munmap(shared, sizeof *shared);
    return out->ok || FAIL(err, "the waveform failed: %s", out->err.text);
}

/* What an input came to, since two rows tell of it. */
static struct figures {
    struct timing outcome;
    double measuring, megabytes;
} results[COUNT_OF(inputs)];

static bool measure(unsigned which, struct error *err)
{
    struct figures *result = &results[which];
    struct trial trial = { 0 };
    bool ok = result->outcome.ok;

    if (!ok && make_input(&trial, which, err)) {
        ok = true;
        for (int round = 0; ok && round < ROUNDS; round++)
            ok = trial_run(&trial, err);
        result->measuring = trial.seconds;
        ok = ok && view_apart(&inputs[which], &result->outcome, &result->megabytes, err);
        unlink(inputs[which].source.name);
    }
    trial_free(&trial);
    return ok;
}

static void give(struct contest *contest, const struct figures *result, double seconds)
{
    contest->cells[0] = label_printf("%.*fx", seconds < 0.1 ? 0 : 2, result->measuring / seconds);
    contest->cells[1] = label_printf("%.*f ms", seconds < 0.1 ? 2 : 0, seconds * 1000);
    contest->cells[2] = label_printf("%.0f ms", result->measuring * 1000);
    contest->ours.megabytes = result->megabytes;
}

bool waves_slowest(struct contest *contest, unsigned which, struct error *err)
{
    if (!measure(which, err))
        return false;
    give(contest, &results[which], results[which].outcome.slowest);
    return true;
}

bool waves_logging(struct contest *contest, unsigned which, struct error *err)
{
    if (!measure(which, err))
        return false;
    give(contest, &results[which], results[which].outcome.logging);
    return true;
}
