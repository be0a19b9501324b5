/* Spectrum: 32 bars of durations, and their statistics. */
#include <math.h>
#include <string.h>

#include "frames/displays/durations_picture.h"
#include "frames/displays/worst_cases.h"
#include "signals-lib/measurements/spectrum.h"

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

static struct label value_label(const struct picture *picture, double value, int digits)
{
    return spectrum_label(picture->reading->plan, picture->base, value, digits);
}

/* For the caller to free. */
static char *subject_of(const struct plan *plan)
{
    static const char *const phrases[][2] = { { "widths", "pulse widths" },
                                              { "dwells", "dwell times" },
                                              { "duties", "duty of each cycle" } };
    const char *name = plan->columns.items[0].name;
    const char *what = spectrum_measures(plan);
    char *const *given = plan->display.options;
    struct buffer text = { 0 };

    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        what = strcmp(what, phrases[i][0]) == 0 ? phrases[i][1] : what;
    if ((plan->columns.items[0].bus || plan->columns.items[0].was_bus) && !given[DISPLAY_PERIOD])
        what = "transfers";
    if (given[DISPLAY_TO])
        buffer_printf(&text, "from %s to %s", name, given[DISPLAY_TO]);
    else
        buffer_printf(&text, "%s of %s", what, name);
    if (given[DISPLAY_BY])
        buffer_printf(&text, ", by %s", given[DISPLAY_BY]);
    return buffer_text(&text);
}

static void draw_heading(struct area *area, const struct picture *picture, const char *remark)
{
    char *what = subject_of(picture->reading->plan);

    picture_draw_heading(area, picture, what,
                         label_printf("%s%s%s",
                                      picture->view->printed     ? ""
                                      : picture->view->whole_run ? "whole run"
                                                                 : "last interval",
                                      picture->view->printed || !*remark ? "" : ", ", remark)
                             .text);
    free(what);
}

static struct label bins_label(const struct picture *picture, const struct bars *bars)
{
    if (bars->edges[SPECTRUM_BINS] == 0)
        return (struct label){ "" };
    if (bars->logarithmic)
        return label_printf("log axis");
    return label_printf("%s bins", value_label(picture, bars->edges[1] - bars->edges[0], 6).text);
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
        struct label label =
            bars->edges[i] > 0 ? value_label(picture, bars->edges[i], digits) : label_printf("0");

        if (x < end || x + text_width(label.text) > area.width ||
            (spectrum_is_of_duties(picture->reading->plan) &&
             bars->edges[i] > (double)SPECTRUM_WHOLE))
            continue;
        area_put(area, x, 0, U'┬', ROLE_AXIS);
        end = area_text(area, x, 1, ROLE_DIM, label.text) + 1;
    }
}

/* Cycles go without their unit, which would not fit a column. */
static struct label statistic_label(const struct picture *picture, double ticks, int digits)
{
    struct label label = value_label(picture, ticks, digits);

    if (picture->base->cycles)
        label.text[strcspn(label.text, " ")] = '\0';
    return label;
}

/* As chart_draw_figure(), in the first row, for one that leads to the waveform of a duration. */
static int draw_link(struct area area, int x, const struct picture *picture, const char *name,
                     const char *value, struct elapsed duration)
{
    int next = chart_draw_figure(area, x, 0, name, value);
    struct area figure = area_part(area, x, 0, text_width(name) + 1 + text_width(value), 1);

    worst_case_spot(figure, picture->reading->plan, duration);
    area_take_left(&figure, text_width(name) + 1);
    if (figure.width == text_width(value))
        area_paint(figure, ROLE_LINK);
    return next;
}

static void draw_extreme_cycles(struct area area, const struct picture *picture,
                                const struct spectrum *spectrum, struct elapsed worst)
{
    int x = draw_link(area, 2, picture, "max at", picture_moment(picture, worst.began).text, worst);

    if (spectrum->min_at != SPECTRUM_UNRECORDED)
        draw_link(area, x, picture, "min at", picture_moment(picture, spectrum->min_at).text,
                  (struct elapsed){ spectrum->min, spectrum->min_at });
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
    worst_case_spot(area_part(area, 2 + 3 * step, 0, step, 1), picture->reading->plan, worst);
    if (spectrum->min_at != SPECTRUM_UNRECORDED)
        worst_case_spot(area_part(area, 2, 0, step, 1), picture->reading->plan,
                        (struct elapsed){ spectrum->min, spectrum->min_at });
    if (picture->base->cycles) {
        if (!spectrum_is_of_duties(picture->reading->plan))
            area_text(area, 2 + 3 * step, 1, ROLE_DIM, "all in cycles");
        draw_extreme_cycles(area_part(area, 0, 2, area.width, 1), picture, spectrum, worst);
        return;
    }

    struct label at = picture_moment(picture, worst.began);

    if (2 + 3 * step + 5 + text_width(at.text) > area.width)
        at = timebase_label(picture->base, timebase_time(picture->base, worst.began), 9);
    draw_link(area_part(area, 0, 1, area.width, 1), 2 + 3 * step, picture, "  at", at.text, worst);
}

static void draw_counts(struct area area, const struct picture *picture,
                        const struct spectrum *spectrum, const struct bars *bars)
{
    size_t bin = MIN(picture->view->cursor, SPECTRUM_BINS - 1);
    int x = chart_draw_figure(area, 2, 0, "timed", units_grouped(spectrum->count).text);

    if (bars && picture->view->selecting && spectrum->count > 0) {
        x = area_printf(area, x, 0, ROLE_KEY,
                        "%s to %s: ", value_label(picture, bars->edges[bin], 5).text,
                        value_label(picture, bars->edges[bin + 1], 5).text);
        x = area_printf(
                area, x, 0, ROLE_VALUE, "%s (%s)", units_grouped(bars->counts[bin]).text,
                chart_percent(quotient_to_double(bars->counts[bin], spectrum->count), 3).text) +
            3;
    }
    if (picture_display(picture)->options[DISPLAY_TO] && spectrum->open.count > 0 &&
        spectrum->open.count != SPECTRUM_UNRECORDED)
        x = chart_draw_figure(area, x, 0, "unanswered", units_grouped(spectrum->open.count).text);
    if (spectrum->under > 0 && bars && !bars->logarithmic)
        x = chart_draw_figure(area, x, 0, "below the bins", units_grouped(spectrum->under).text);
    if (spectrum->over > 0 && bars && !bars->logarithmic)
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
    worst_case_spot(area_part(area, 0, 0, x, 1), picture->reading->plan, worst);
    if (spectrum->count > 0)
        draw_link(area, x + 3, picture, "longest finished",
                  value_label(picture, (double)spectrum->max, 6).text,
                  (struct elapsed){ spectrum->max, spectrum->max_at });
    else
        draw_link(area, x + 3, picture, "from", picture_moment(picture, worst.began).text, worst);
}

static struct bars bars_of(const struct picture *picture, const struct spectrum *spectrum,
                           const struct spectrum *run)
{
    return display_says(picture_display(picture), DISPLAY_AXIS, "log") && run->count > 0
               ? logarithmic_bars(spectrum, run)
               : linear_bars(spectrum);
}

/* It takes the chart and its scale off `area`, and leaves `below` rows. Returns the plot. */
static struct area draw_chart(struct area *area, const struct picture *picture,
                              const struct spectrum *spectrum, const struct bars *bars, double peak,
                              int below)
{
    int slot = MAX((area->width - CHART_MARGIN - 3) / SPECTRUM_BINS, 1);

    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        peak = fmax(peak, (double)bars->counts[i]);

    struct axis axis = picture_axis(picture, peak, false);
    struct area whole = *area;
    struct area plot = chart_draw_axes(picture_take_chart(area, picture, below + 1), &axis);

    for (int i = 0; i < SPECTRUM_BINS; i++) {
        chart_draw_bin(plot, i, slot, &axis, (double)bars->counts[i]);
        if (!spectrum_is_keyed(picture->reading->plan))
            area_spot(area_part(plot, i * slot, 0, slot, plot.height),
                      (struct spot){ .kind = SPOT_ITEM, .value = (uint64_t)i });
    }
    if (spectrum->over > 0 && !bars->logarithmic) { /* all that is longer, as one lighter bar */
        chart_draw_bar(plot, SPECTRUM_BINS * slot + 1, 2, &axis, 0, (double)spectrum->over);
        area_put(whole, CHART_MARGIN + SPECTRUM_BINS * slot + 2, plot.height, U'▶', ROLE_WARNING);
        worst_case_spot(area_part(plot, SPECTRUM_BINS * slot + 1, 0, 2, plot.height),
                        picture->reading->plan,
                        (struct elapsed){ spectrum->max, spectrum->max_at });
    }
    if (bars->edges[SPECTRUM_BINS] > 0)
        draw_scale(area_part(whole, 0, plot.height, whole.width, 2), picture, bars, slot);
    if (picture->view->selecting && !spectrum_is_keyed(picture->reading->plan))
        area_put(whole,
                 CHART_MARGIN + (int)MIN(picture->view->cursor, SPECTRUM_BINS - 1) * slot +
                     (slot - 1) / 2,
                 plot.height, U'▲', ROLE_KEY);
    area_take_top(area, 1 + picture->view->printed);
    return plot;
}

static int warning_rows(const struct picture *picture, const struct spectrum *spectrum)
{
    return spectrum_is_unfinished(spectrum) + spectrum_has_older_open(spectrum) +
           (reading_spectrum(picture->reading, 1)->overlap_at > 0);
}

static void draw_warnings(struct area *area, const struct picture *picture,
                          const struct spectrum *spectrum)
{
    if (reading_spectrum(picture->reading, 1)->overlap_at > 0)
        area_text(area_take_top(area, 1), 2, 0, ROLE_WARNING,
                  "requests overlap, so only some are timed: choose --pair fifo or first");
    if (spectrum_is_unfinished(spectrum))
        draw_unfinished(area_take_top(area, 1), picture, spectrum);
    if (spectrum_has_older_open(spectrum))
        area_printf(area_take_top(area, 1), 2, 0, ROLE_WARNING,
                    "one from before the start is still running, after %s",
                    value_label(picture, (double)spectrum->open.age, 6).text);
}

static const char *lack_of(const struct picture *picture, const struct spectrum *spectrum)
{
    if (spectrum->open.count > 0 && spectrum->open.count != SPECTRUM_UNRECORDED)
        return "none has finished";
    return picture->reading->intervals ? "nothing to time: no such pair of edges"
                                       : "measuring the first interval";
}

/* Unless the user has chosen them. */
static void fit_bins(const struct picture *picture, struct spectrum *spectrum)
{
    const struct plan *plan = picture->reading->plan;

    if (spectrum->count > 0 && !plan->display.options[DISPLAY_BIN])
        spectrum_choose_bins(spectrum,
                             spectrum_is_of_duties(plan) ? &spectrum_shares_base : picture->base,
                             !plan->display.options[DISPLAY_BIN_START]);
}

static void draw_total(struct area *area, const struct picture *picture)
{
    const struct reading *reading = picture->reading;
    struct spectrum shown = *reading_spectrum(reading, picture->view->whole_run);
    const struct spectrum *spectrum = &shown;
    /* The first cycles of a PWM say little of the later ones. */
    bool refits =
        spectrum_is_of_duties(reading->plan) && shown.under + shown.over > shown.count / 20;

    if (refits)
        fit_bins(picture, &shown);

    struct bars bars = bars_of(picture, spectrum, reading_spectrum(reading, 1));
    int statistics = 2 + picture->base->cycles;

    draw_heading(area, picture, bins_label(picture, &bars).text);

    struct area plot =
        draw_chart(area, picture, spectrum, &bars,
                   picture->view->whole_run || bars.logarithmic || refits ? 0 : reading->gain,
                   1 + statistics + warning_rows(picture, spectrum));

    draw_warnings(area, picture, spectrum);
    draw_counts(area_take_top(area, 1), picture, spectrum, &bars);
    if (spectrum->count > 0)
        draw_statistics(area_take_top(area, statistics), picture, spectrum);
    else
        picture_draw_notice(plot, lack_of(picture, spectrum));
}

/* All keys are counted in the same bins. Unless the user chose those, one key gets its own. */
static void draw_key(struct area area, const struct picture *picture, struct spectrum spectrum)
{
    const struct spectrum *all = reading_spectrum(picture->reading, picture->view->whole_run);

    spectrum.bin_start = all->bin_start;
    spectrum.bin = all->bin;
    fit_bins(picture, &spectrum);

    struct bars bars = bars_of(picture, &spectrum, &spectrum);
    struct area plot = draw_chart(&area, picture, &spectrum, &bars, 0, 0);

    if (spectrum.count == 0)
        picture_draw_notice(plot, "none has finished");
}

/* Under the table are the bars of the key that is selected; or of all, if there is room. */
static void draw_keys(struct area *area, const struct picture *picture)
{
    const struct reading *reading = picture->reading;
    const struct view *view = picture->view;
    const struct record *record = &reading->sums[view->whole_run].record;
    const struct spectrum *all = &record->spectrum;
    size_t keys = record->details.keys.count;
    bool counts = all->overruns > 0 || all->strays > 0 ||
                  (picture_display(picture)->options[DISPLAY_TO] && all->open.count > 0);
    int room = area->height - 2 - counts - warning_rows(picture, all);
    bool spare = !view->printed && durations_key_rows(reading, view->whole_run) <= room / 2;
    bool charts = (view->selecting || spare) && keys > 0 && area->height >= 14;

    draw_heading(area, picture, picture->base->cycles ? "in cycles" : "");
    if (keys == 0)
        picture_draw_notice(view->printed ? area_take_top(area, 1) : *area, lack_of(picture, all));
    else
        durations_draw_keys(area, picture, charts ? room / 2 : room);
    area_take_top(area, counts || warning_rows(picture, all) > 0 || charts);
    draw_warnings(area, picture, all);
    if (counts)
        draw_counts(area_take_top(area, 1), picture, all, NULL);
    if (charts)
        draw_key(*area, picture,
                 view->selecting
                     ? spectrum_key_at(reading->plan, &record->details, MIN(view->cursor, keys - 1))
                           ->spectrum
                     : *all);
}

/* The lists are of the whole run, so a printed interval goes without them. */
void spectrum_draw(struct area area, const struct picture *picture)
{
    const struct view *view = picture->view;
    int rows = durations_list_rows(picture->reading);
    struct area lists = area_take_bottom(&area, view->printed ? 0 : MIN(rows, area.height / 3));

    (spectrum_is_keyed(picture->reading->plan) ? draw_keys : draw_total)(&area, picture);
    if (!view->printed)
        durations_draw_lists(&lists, picture, lists.height);
    else if (view->whole_run || picture->reading->plan->interval.num == 0)
        durations_draw_lists(&area, picture, rows);
}
