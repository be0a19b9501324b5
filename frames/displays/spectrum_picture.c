/* Spectrum: 32 bars of durations, and their statistics. */
#include <math.h>
#include <string.h>

#include "frames/picture.h"

/* The bars: the bins, or on a logarithmic axis, whole buckets of the fine histogram. */
struct bars {
    uint64_t counts[SPECTRUM_BINS];
    double edges[SPECTRUM_BINS + 1]; /* in ticks */
    bool logarithmic;
};

static struct bars linear_bars(const struct spectrum *spectrum)
{
    struct bars bars = { .logarithmic = false };

    for (size_t i = 0; i <= SPECTRUM_BINS && spectrum->bin.num != 0; i++) {
        bars.edges[i] = quotient_to_double(spectrum->bin_start.num, spectrum->bin_start.den) +
                        (double)i * quotient_to_double(spectrum->bin.num, spectrum->bin.den);
        if (i < SPECTRUM_BINS)
            bars.counts[i] = spectrum->bins[i];
    }
    return bars;
}

/* The axis spans the whole run, so that it stands still. */
static struct bars logarithmic_bars(const struct spectrum *spectrum, const struct spectrum *run)
{
    struct bars bars = { .logarithmic = true };
    double low = floor(log2((double)MAX(run->min, 1)));
    double octaves = floor(log2((double)MAX(run->max, 1))) + 1 - low;
    size_t next = 0;

    for (size_t i = 0; i <= SPECTRUM_BINS; i++) {
        bars.edges[i] = ceil(exp2(low + octaves * (double)i / SPECTRUM_BINS));
        for (;
             i > 0 && next < spectrum->fine_count &&
             (i == SPECTRUM_BINS || (double)spectrum_fine_duration(spectrum, next) < bars.edges[i]);
             next++)
            bars.counts[i - 1] += spectrum->fine[next].count;
    }
    if (run->min == 0)
        bars.edges[0] = 0;
    return bars;
}

static void draw_heading(struct area *area, const struct picture *picture, const struct bars *bars)
{
    const struct display *display = picture_display(picture);
    const char *name = picture->reading->plan->columns.items[0].name;
    const char *to = display->options[DISPLAY_TO];
    char *what = to ? memory_format("from %s to %s", name, to)
                    : memory_format("%s of %s",
                                    display->options[DISPLAY_PERIOD]    ? "periods"
                                    : picture->reading->plan->durations ? "durations"
                                                                        : "pulse widths",
                                    name);
    struct label bins =
        bars->logarithmic
            ? label_printf("log axis")
            : label_printf("%s bins",
                           picture_length(picture, bars->edges[1] - bars->edges[0], 6).text);

    picture_draw_heading(
        area, picture, what,
        label_printf("%s%s%s",
                     picture->view->printed     ? ""
                     : picture->view->whole_run ? "whole run"
                                                : "last interval",
                     picture->view->printed || bars->edges[SPECTRUM_BINS] == 0 ? "" : ", ",
                     bars->edges[SPECTRUM_BINS] == 0 ? "" : bins.text)
            .text);
    free(what);
}

/* `area` has the base line and the row below it. */
static void draw_scale(struct area area, const struct picture *picture, const struct bars *bars,
                       int slot)
{
    double width = bars->edges[1] - bars->edges[0];
    int digits = bars->logarithmic ? 2 : MAX((int)log10(bars->edges[SPECTRUM_BINS] / width) + 3, 4);
    int every = slot >= 2 ? 5 : 10;

    for (int i = 0, end = 0; i < SPECTRUM_BINS; i += every) {
        int x = CHART_MARGIN + i * slot;
        struct label label = bars->edges[i] > 0 ? picture_length(picture, bars->edges[i], digits)
                                                : label_printf("0");

        if (x < end || x + text_width(label.text) > area.width)
            continue;
        area_put(area, x, 0, U'┬', ROLE_AXIS);
        end = area_text(area, x, 1, ROLE_DIM, label.text) + 1;
    }
}

/* Cycles go without their unit, which would not fit a column. */
static struct label statistic_label(const struct picture *picture, double ticks, int digits)
{
    struct label label = picture_length(picture, ticks, digits);

    if (picture->base->cycles)
        label.text[strcspn(label.text, " ")] = '\0';
    return label;
}

static void draw_extreme_cycles(struct area area, const struct picture *picture,
                                const struct spectrum *spectrum, uint64_t worst_at)
{
    int x = chart_draw_figure(area, 2, 0, "max at", picture_moment(picture, worst_at).text);
    struct label least = picture_moment(picture, spectrum->min_at);

    if (spectrum->min_at != SPECTRUM_UNRECORDED && x + 7 + text_width(least.text) <= area.width)
        chart_draw_figure(area, x, 0, "min at", least.text);
}

static void draw_statistics(struct area area, const struct picture *picture,
                            const struct spectrum *spectrum)
{
    struct elapsed worst;

    spectrum_worst(spectrum, &worst);

    const struct {
        const char *name;
        double ticks;
    } figures[] = {
        { "min", (double)spectrum->min },
        { "mean", quotient_to_double(spectrum->sum, spectrum->count) },
        { "stddev", spectrum_deviation(spectrum) },
        { spectrum_is_unfinished(spectrum) ? "max>=" : "max", (double)worst.length },
        { "p50", (double)spectrum_percentile(spectrum, 500) },
        { "p99", (double)spectrum_percentile(spectrum, 990) },
        { "p99.9", (double)spectrum_percentile(spectrum, 999) },
    };
    int digits = MIN(spectrum_percentile_digits(spectrum), 6);
    int step = MIN((area.width - 4) / 4, 24);

    for (int i = 0; i < (int)COUNT_OF(figures); i++)
        chart_draw_figure(area, 2 + i % 4 * step, i / 4,
                          label_printf("%-*s",
                                       i % 4 == 2 ? 6
                                       : i % 4    ? 4
                                                  : 3,
                                       figures[i].name)
                              .text,
                          statistic_label(picture, figures[i].ticks, i < 4 ? 6 : digits).text);
    if (picture->base->cycles) {
        area_text(area, 2 + 3 * step, 1, ROLE_DIM, "all in cycles");
        draw_extreme_cycles(area_part(area, 0, 2, area.width, 1), picture, spectrum, worst.began);
        return;
    }

    struct label at = picture_moment(picture, worst.began);

    if (2 + 3 * step + 5 + text_width(at.text) > area.width)
        at = timebase_label(picture->base, timebase_time(picture->base, worst.began), 9);
    chart_draw_figure(area, 2 + 3 * step, 1, "  at", at.text);
}

static void draw_counts(struct area area, const struct picture *picture,
                        const struct spectrum *spectrum, const struct bars *bars)
{
    size_t bin = MIN(picture->view->cursor, SPECTRUM_BINS - 1);
    int x = chart_draw_figure(area, 2, 0, "timed", units_grouped(spectrum->count).text);

    if (picture->view->selecting && spectrum->count > 0) {
        x = area_printf(area, x, 0, ROLE_KEY,
                        "%s to %s: ", picture_length(picture, bars->edges[bin], 5).text,
                        picture_length(picture, bars->edges[bin + 1], 5).text);
        x = area_printf(
                area, x, 0, ROLE_VALUE, "%s (%s)", units_grouped(bars->counts[bin]).text,
                chart_percent(quotient_to_double(bars->counts[bin], spectrum->count), 3).text) +
            3;
    }
    if (picture_display(picture)->options[DISPLAY_TO] && spectrum->open.count > 0 &&
        spectrum->open.count != SPECTRUM_UNRECORDED)
        x = chart_draw_figure(area, x, 0, "unanswered", units_grouped(spectrum->open.count).text);
    if (spectrum->under > 0 && !bars->logarithmic)
        x = chart_draw_figure(area, x, 0, "below the bins", units_grouped(spectrum->under).text);
    if (spectrum->over > 0 && !bars->logarithmic)
        x = chart_draw_figure(area, x, 0, "above the bins", units_grouped(spectrum->over).text);
    if (spectrum->overruns > 0)
        x = chart_draw_figure(area, x, 0, "overruns", units_grouped(spectrum->overruns).text);
    if (spectrum->strays > 0 && spectrum->strays != SPECTRUM_UNRECORDED)
        chart_draw_figure(area, x, 0, "strays", units_grouped(spectrum->strays).text);
}

static void draw_unfinished(struct area area, const struct picture *picture,
                            const struct spectrum *spectrum)
{
    int x = area_printf(area, 2, 0, ROLE_WARNING, "longest %s",
                        spectrum_unfinished_label(spectrum, picture->base).text);
    struct elapsed worst;

    spectrum_worst(spectrum, &worst);
    if (spectrum->count > 0)
        chart_draw_figure(area, x + 3, 0, "longest finished",
                          picture_length(picture, (double)spectrum->max, 6).text);
    else
        chart_draw_figure(area, x + 3, 0, "from", picture_moment(picture, worst.began).text);
}

void spectrum_draw(struct area area, const struct picture *picture)
{
    const struct reading *reading = picture->reading;
    const struct spectrum *spectrum = reading_spectrum(reading, picture->view->whole_run);
    bool logarithmic = display_says(picture_display(picture), DISPLAY_AXIS, "log") &&
                       reading_spectrum(reading, 1)->count > 0;
    struct bars bars = logarithmic ? logarithmic_bars(spectrum, reading_spectrum(reading, 1))
                                   : linear_bars(spectrum);
    bool unfinished = spectrum_is_unfinished(spectrum);
    bool older = spectrum_has_older_open(spectrum);
    bool overlaps = reading_spectrum(reading, 1)->overlap_at > 0;
    int slot = MAX((area.width - CHART_MARGIN - 3) / SPECTRUM_BINS, 1);
    double peak = picture->view->whole_run || logarithmic ? 0 : reading->gain;

    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        peak = fmax(peak, (double)bars.counts[i]);
    draw_heading(&area, picture, &bars);

    struct axis axis = picture_axis(picture, peak, false);
    struct area whole = area;
    struct area plot = chart_draw_axes(
        picture_take_chart(&area, picture,
                           4 + picture->base->cycles + unfinished + older + overlaps),
        &axis);

    for (int i = 0; i < SPECTRUM_BINS; i++)
        chart_draw_bin(plot, i, slot, &axis, (double)bars.counts[i]);
    if (spectrum->over > 0 && !logarithmic) { /* all that is longer, as one lighter bar */
        chart_draw_bar(plot, SPECTRUM_BINS * slot + 1, 2, &axis, 0, (double)spectrum->over);
        area_put(whole, CHART_MARGIN + SPECTRUM_BINS * slot + 2, plot.height, U'▶', ROLE_WARNING);
    }
    if (bars.edges[SPECTRUM_BINS] > 0)
        draw_scale(area_part(whole, 0, plot.height, whole.width, 2), picture, &bars, slot);
    if (picture->view->selecting)
        area_put(whole,
                 CHART_MARGIN + (int)MIN(picture->view->cursor, SPECTRUM_BINS - 1) * slot +
                     (slot - 1) / 2,
                 plot.height, U'▲', ROLE_KEY);
    area_take_top(&area, 1 + picture->view->printed);
    if (overlaps)
        area_text(area_take_top(&area, 1), 2, 0, ROLE_WARNING,
                  "requests overlap, so only some are timed: choose --pair fifo or first");
    if (unfinished)
        draw_unfinished(area_take_top(&area, 1), picture, spectrum);
    if (older)
        area_printf(area_take_top(&area, 1), 2, 0, ROLE_WARNING,
                    "one from before the start is still running, after %s",
                    picture_length(picture, (double)spectrum->open.age, 6).text);
    draw_counts(area_take_top(&area, 1), picture, spectrum, &bars);
    if (spectrum->count > 0)
        draw_statistics(area, picture, spectrum);
    else if (spectrum->open.count > 0 && spectrum->open.count != SPECTRUM_UNRECORDED)
        picture_draw_notice(plot, "none has finished");
    else
        picture_draw_notice(plot, reading->intervals ? "nothing to time: no such pair of edges"
                                                     : "measuring the first interval");
}
