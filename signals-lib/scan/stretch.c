#include "signals-lib/scan/stretch.h"

#include <math.h>

#include "signals-lib/expression.h"

enum { RUNS_STUDIED = 8192 };

void stretch_free(struct stretch *stretch)
{
    for (size_t i = 0; i < stretch->lines.count; i++) {
        free(stretch->lines.items[i].name);
        free(stretch->lines.items[i].term);
        free(stretch->lines.items[i].edges.items);
    }
    free(stretch->lines.items);
    *stretch = (struct stretch){ 0 };
}

double stretch_ticks(const struct stretch *stretch, double seconds)
{
    return seconds / timebase_length(&stretch->base, 1);
}

struct label stretch_rate(const struct stretch *stretch, double period, int digits)
{
    if (stretch->base.cycles)
        return label_printf("every %.*g cycles", digits, period);
    return units_hertz(round_to_digits(stretch_ticks(stretch, 1) / period, digits));
}

struct label stretch_length(const struct stretch *stretch, double ticks)
{
    return timebase_label(&stretch->base, ticks * timebase_length(&stretch->base, 1), 3);
}

size_t line_edges_by(const struct scan_line *line, uint64_t tick)
{
    size_t low = 0;

    for (size_t high = line->edges.count; low < high;) {
        size_t middle = (low + high) / 2;

        if (line->edges.items[middle] <= tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

char *line_term(const struct scan_line *line, bool inverted)
{
    if (!inverted)
        return memory_text(line->term);
    if (line->term[0] == '!' && expression_is_name(line->term + 1))
        return memory_text(line->term + 1);
    return memory_format(
        line->id != SCAN_NO_PROBE || expression_is_name(line->term) ? "!%s" : "!(%s)", line->term);
}

/* A kind of run is all those from some length up to a third more, and a tick. */
double line_shortest_run(const struct scan_line *line, double share)
{
    tick_list runs = { 0 };
    double mean = 0;

    for (size_t i = 0; i + 1 < MIN(line->edges.count, RUNS_STUDIED); i++)
        ARRAY_PUSH(runs, line_run(line, i));
    ticks_quantile(&runs, 0);
    for (size_t first = 0, end = 0; first < runs.count && mean == 0; first++) {
        while (end < runs.count && runs.items[end] <= runs.items[first] + runs.items[first] / 3 + 1)
            end++;
        if ((double)(end - first) < share * (double)runs.count)
            continue;

        /* The window may have caught only the early part of them, so it is centred once more. */
        uint64_t middle = runs.items[(first + end) / 2];

        while (end < runs.count && runs.items[end] <= middle + middle / 3 + (middle > 1))
            end++;
        for (size_t i = first; i < end; i++)
            mean += (double)runs.items[i] / (double)(end - first);
    }
    free(runs.items);
    return mean;
}

static int by_size(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

uint64_t ticks_quantile(tick_list *ticks, double share)
{
    if (ticks->count == 0)
        return 0;
    qsort(ticks->items, ticks->count, sizeof *ticks->items, by_size);
    return ticks->items[(size_t)(share * (double)(ticks->count - 1) + 0.5)];
}

double round_to_digits(double value, int digits)
{
    double step = pow(10, floor(log10(value)) + 1 - digits);

    return value > 0 ? round(value / step) * step : 0;
}

double line_period(const struct scan_line *line)
{
    tick_list periods = { 0 };
    double sum = 0;
    size_t count = 0;

    for (size_t i = 0; i + 2 < MIN(line->edges.count, RUNS_STUDIED); i += 2)
        ARRAY_PUSH(periods, line_run(line, i) + line_run(line, i + 1));

    uint64_t usual = ticks_quantile(&periods, 0.5);

    for (size_t i = 0; i < periods.count; i++) {
        if (periods.items[i] + 1 >= usual && periods.items[i] <= usual + 1) {
            sum += (double)periods.items[i];
            count++;
        }
    }
    free(periods.items);
    return count > 0 ? sum / (double)count : 0;
}

uint64_t line_usual_run(const struct scan_line *line, bool high)
{
    tick_list runs = { 0 };

    for (size_t i = line->starts_high == high; i + 1 < MIN(line->edges.count, RUNS_STUDIED); i += 2)
        ARRAY_PUSH(runs, line_run(line, i));

    uint64_t usual = ticks_quantile(&runs, 0.5);

    free(runs.items);
    return usual;
}
