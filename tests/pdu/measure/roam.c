/*
 * For the benchmark: pdu-roam RESULT SOURCE RAW ROW...
 *
 * Views a file's waveform, 200 columns wide, through a DCU of its own. It pans, zooms and jumps at
 * every scale from a tick a column to the whole run, and searches from there. RESULT gets the
 * seconds of the index with a first view, of the slowest pan, zoom or search after that, and of the
 * slowest jump, which also brings other rows.
 */
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "pdu/measure/waves/viewer.h"
#include "tests/support/chance.h"

enum { COLUMNS = 200, STEPS = 400, ROUNDS = 3 };

struct figures {
    double first, move, jump; /* in seconds */
};

struct roamer {
    struct viewer *viewer;
    word_list names; /* of all rows */
    struct chance chance;
    struct time_range range;
};

static double seconds_since(uint64_t began_ns)
{
    return (double)(clock_now_ns() - began_ns) / 1e9;
}

/* All of them, but another comes first, as from another row of the overview. */
static bool take_other_rows(struct roamer *roamer, size_t first, struct error *err)
{
    struct display rows = { 0 };

    for (size_t i = 0; i < roamer->names.count; i++)
        words_add(&rows.signals, roamer->names.items[(first + i) % roamer->names.count]);

    bool ok = viewer_set_rows(roamer->viewer, &rows, err);

    display_free(&rows);
    return ok;
}

/* Every fourth step is a jump; the others zoom, pan or search from where that has led. */
static bool take_step(struct roamer *roamer, size_t step, struct error *err)
{
    struct viewer *viewer = roamer->viewer;
    struct time_range *range = &roamer->range;
    uint64_t length = viewer_extent(viewer, NULL).end;
    uint64_t span = range->end - range->start;

    if (step % 4 == 3)
        return viewer_search(
            viewer, (struct wave_search){ .range = { range->start, TICK_NEVER }, .row_count = 1 },
            err);
    if (step % 4 == 0) {
        if (!take_other_rows(roamer, step / 4 + 1, err))
            return false;
        span = (uint64_t)(COLUMNS * pow((double)length / COLUMNS, (double)step / STEPS));
        range->start = chance_below(&roamer->chance, length - span);
    } else if (step % 4 == 1) {
        span = MAX(span / 2, COLUMNS);
    } else {
        range->start -= MIN(range->start, span / 4);
    }
    range->end = range->start + span;
    viewer_ask(viewer, (struct wave_question){ { *range, COLUMNS }, .transfers = COLUMNS });
    return true;
}

/* As the console does once it has measured the file. */
static bool index_rows(struct roamer *roamer, const struct display *rows, struct error *err)
{
    const struct wave_table *table = viewer_table(roamer->viewer);

    viewer_index(roamer->viewer, &rows->signals);
    if (!viewer_set_rows(roamer->viewer, rows, err))
        return false;
    for (size_t row = 0; row < table->rows.count; row++)
        words_add(&roamer->names, table->rows.items[row].column.name);
    viewer_ask(roamer->viewer,
               (struct wave_question){ { { 0, TICK_NEVER }, COLUMNS }, .transfers = COLUMNS });
    return viewer_await(roamer->viewer, err);
}

/* Each step counts with the best of its rounds. */
static bool roam(struct viewer *viewer, const struct display *rows, struct figures *out,
                 struct error *err)
{
    struct roamer roamer = { .viewer = viewer };
    double best[STEPS];
    uint64_t began_ns = clock_now_ns();
    bool ok = index_rows(&roamer, rows, err);

    out->first = seconds_since(began_ns);
    for (int round = 0; ok && round < ROUNDS; round++) {
        roamer.chance = (struct chance){ 1 };
        for (size_t step = 0; ok && step < STEPS; step++) {
            began_ns = clock_now_ns();
            ok = take_step(&roamer, step, err) && viewer_await(viewer, err);

            double seconds = seconds_since(began_ns);

            best[step] = round > 0 ? MIN(best[step], seconds) : seconds;
        }
    }
    for (size_t step = 0; ok && step < STEPS; step++) {
        double *slowest = step % 4 == 0 ? &out->jump : &out->move;

        *slowest = MAX(*slowest, best[step]);
    }
    words_free(&roamer.names);
    return ok;
}

static bool write_result(const char *path, struct figures figures, struct error *err)
{
    FILE *file = fopen(path, "we");
    bool ok =
        file && fprintf(file, "%.6f %.6f %.6f\n", figures.first, figures.move, figures.jump) > 0;

    return (file && fclose(file) == 0 && ok) || FAIL(err, "cannot write %s", path);
}

int main(int count, char **words)
{
    struct display rows = { 0 };
    struct figures figures = { 0 };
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
    bool ok =
        viewer && roam(viewer, &rows, &figures, &err) && write_result(words[1], figures, &err);

    if (!ok)
        fprintf(stderr, "pdu-roam: %s\n", err.text);
    display_free(&rows);
    viewer_close(viewer);
    origin_close(origin);
    return ok ? 0 : 2;
}
