/*
 * For the benchmark: pdu-roam RESULT SOURCE RAW ROW...
 *
 * Views a file's waveform, 200 columns wide, through a DCU of its own. It pans, zooms and jumps at
 * every scale from a tick a column to the whole run, and searches from there. RESULT gets the
 * seconds of the first view, which logs the file, and of the slowest step after that.
 */
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "pdu/measure/waves/viewer.h"
#include "tests/support/chance.h"

enum { COLUMNS = 200, STEPS = 400, ROUNDS = 3 };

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
static bool roam(struct viewer *viewer, double *first, double *slowest, struct error *err)
{
    double best[STEPS];

    viewer_ask(viewer,
               (struct wave_question){ { { 0, TICK_NEVER }, COLUMNS }, .transfers = COLUMNS });
    if (!timed_await(viewer, first, err))
        return false;
    for (int round = 0; round < ROUNDS; round++) {
        struct chance chance = { 1 };
        struct time_range range = { 0, 0 };

        for (size_t step = 0; step < STEPS; step++) {
            double seconds = 0;

            if (!take_step(viewer, step, &chance, &range, err) ||
                !timed_await(viewer, &seconds, err))
                return false;
            best[step] = round > 0 ? MIN(best[step], seconds) : seconds;
        }
    }
    for (size_t step = 0; step < STEPS; step++)
        *slowest = MAX(*slowest, best[step]);
    return true;
}

static bool write_result(const char *path, const double seconds[2], struct error *err)
{
    FILE *file = fopen(path, "we");
    bool ok = file && fprintf(file, "%.6f %.6f\n", seconds[0], seconds[1]) > 0;

    return (file && fclose(file) == 0 && ok) || FAIL(err, "cannot write %s", path);
}

int main(int count, char **words)
{
    struct display rows = { 0 };
    double seconds[2] = { 0, 0 };
    struct error err;

    if (count < 4) {
        fputs("usage: pdu-roam RESULT SOURCE RAW ROW...\n", stderr);
        return 2;
    }
    for (int i = 4; i < count; i++)
        words_add(&rows.signals, words[i]);

    struct feed_source source = { words[2], .raw = strtoull(words[3], NULL, 10) };

    source.rate = source.raw ? RATIO(100000000, 1) : source.rate;

    struct origin *origin = origin_open(&(struct origin_settings){ .source = source }, &err);
    struct viewer *viewer = origin ? viewer_open(origin, true, &err) : NULL;
    bool ok = viewer && viewer_set_rows(viewer, &rows, &err) &&
              roam(viewer, &seconds[0], &seconds[1], &err) && write_result(words[1], seconds, &err);

    if (!ok)
        fprintf(stderr, "pdu-roam: %s\n", err.text);
    display_free(&rows);
    viewer_close(viewer);
    origin_close(origin);
    return ok ? 0 : 2;
}
