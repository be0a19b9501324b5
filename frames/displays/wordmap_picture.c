/* Word map: 32 bars for a word of up to five bits, and the greatest values of any word. */
#include <math.h>
#include <string.h>

#include "frames/picture.h"

enum { BARS = 32, NARROW_BITS = 5, PRINTED_VALUES = 20 };

static bool goes_by_time(const struct picture *picture, const struct word_counts *words)
{
    return display_goes_by_time(picture_display(picture)) && !picture->reading->plan->strobed &&
           !words->untimed;
}

static bool is_empty(const struct word_counts *words)
{
    return words->count == 0 && word_tally_is_empty(&words->unknown);
}

static struct label size_label(const struct picture *picture, const struct word_tally *tally,
                               bool by_time)
{
    return by_time ? picture_length(picture, (double)tally->time, 4) : units_grouped(tally->count);
}

static void draw_heading(struct area *area, const struct picture *picture,
                         const struct word_counts *words)
{
    char *const *options = picture_display(picture)->options;
    struct buffer what = { 0 };
    struct buffer aside = { 0 };

    buffer_add_text(&what, picture->reading->plan->columns.items[0].name);
    if (options[DISPLAY_MASK])
        buffer_printf(&what, " & %s", options[DISPLAY_MASK]);
    if (options[DISPLAY_ON])
        buffer_printf(&what, " on %s", options[DISPLAY_ON]);
    if (options[DISPLAY_GATE])
        buffer_printf(&what, " while %s", options[DISPLAY_GATE]);
    if (!picture->view->printed)
        buffer_add_text(&aside, picture->view->whole_run ? "whole run, " : "last interval, ");
    if (goes_by_time(picture, words))
        buffer_add_text(&aside, "by time, ");
    else if (display_goes_by_time(picture_display(picture)) && !picture->reading->plan->strobed)
        buffer_add_text(&aside, "by count (no times were recorded), ");
    else if (!words->untimed && !is_empty(words))
        buffer_add_text(&aside, "by count, ");
    buffer_printf(&aside, "%s counted", units_grouped(words->total.count).text);
    if (display_has_array(picture_display(picture)))
        buffer_printf(&aside, ", %s evicted", units_grouped(words->evictions).text);
    picture_draw_heading(area, picture, buffer_text(&what), buffer_text(&aside));
    buffer_free(&what);
    buffer_free(&aside);
}

static const char *notice_for(const struct picture *picture)
{
    return picture->reading->intervals ? "nothing was counted" : "measuring the first interval";
}

static void draw_selected(struct area area, const struct picture *picture,
                          const struct word_counts *words, uint64_t value,
                          const struct word_tally *tally)
{
    bool by_time = goes_by_time(picture, words);
    int x = area_printf(area, 2, 0, ROLE_KEY, "0x%02" PRIx64 " (%" PRIu64 "): %s times, ", value,
                        value, units_grouped(tally->count).text);

    if (by_time)
        x = area_printf(area, x, 0, ROLE_KEY, "for %s, ", size_label(picture, tally, true).text);
    area_text(area, x, 0, ROLE_KEY,
              chart_percent(word_share(tally, &words->total, by_time), 3).text);
}

/* Times are drawn as shares, and counts as they are. */
static void draw_bars(struct area *area, const struct picture *picture,
                      const struct word_counts *words)
{
    const struct view *view = picture->view;
    bool by_time = goes_by_time(picture, words);
    int slot = MAX((area->width - CHART_MARGIN) / BARS, 1);
    struct word_tally tallies[BARS] = { 0 };
    double heights[BARS] = { 0 };
    uint64_t cursor = MIN(view->cursor, BARS - 1);
    double peak = view->whole_run ? 0
                  : by_time       ? picture->reading->share_gain
                                  : picture->reading->gain;

    for (size_t i = 0; i < words->count; i++) {
        const struct word_tally *tally = &words->values[i];
        size_t bar = tally->value % BARS;

        tallies[bar] = *tally;
        heights[bar] = by_time ? word_share(tally, &words->total, true) : (double)tally->count;
        peak = fmax(peak, heights[bar]);
    }

    struct axis axis = picture_axis(picture, peak, by_time);
    struct area plot = chart_draw_axes(picture_take_chart(area, picture, 3), &axis);

    area_text(*area, 2, 0, ROLE_DIM, "hex");
    for (int i = 0; i < BARS; i++) {
        enum role role = view->selecting && (uint64_t)i == cursor ? ROLE_SELECTED
                         : heights[i] > 0                         ? ROLE_TEXT
                                                                  : ROLE_DIM;

        chart_draw_bin(plot, i, slot, &axis, heights[i]);
        area_printf(*area, CHART_MARGIN + i * slot, slot > 2 ? 0 : i % 2, role, "%02x", i);
    }
    area_take_top(area, 2);
    if (!word_tally_is_empty(&words->unknown) && !view->printed)
        area_text_before(
            *area, area->width - 1, 0, ROLE_WARNING,
            label_printf("╳ unknown %s",
                         chart_percent(word_share(&words->unknown, &words->total, by_time), 3).text)
                .text);
    if (is_empty(words))
        picture_draw_notice(plot, notice_for(picture));
    else if (view->selecting)
        draw_selected(*area, picture, words, cursor, &tallies[cursor]);
}

/* Writes a column of times or counts under its name, and returns where it ends. */
static int draw_sizes(struct area area, int x, const struct picture *picture,
                      const struct word_tally *tallies, size_t rows, bool by_time)
{
    int width = 5;

    for (size_t i = 0; i < rows; i++)
        width = MAX(width, text_width(size_label(picture, &tallies[i], by_time).text));
    area_text_before(area, x + width, 0, ROLE_DIM, by_time ? "time" : "count");
    for (size_t i = 0; i < rows; i++)
        area_text_before(area, x + width, (int)i + 1, ROLE_TEXT,
                         size_label(picture, &tallies[i], by_time).text);
    return x + width;
}

static void draw_values(struct area area, const struct picture *picture,
                        const struct word_counts *words, const struct word_ranking *ranking)
{
    const struct word_tally *ranked = ranking->tallies;
    const struct view *view = picture->view;
    const struct column *word = &picture->reading->plan->columns.items[0];
    bool by_time = goes_by_time(picture, words);
    int widest = (int)strlen(column_label(word, UINT64_C(1) << (word->width - 1)).text);
    size_t listed = MIN(ranking->count, display_number(picture_display(picture), DISPLAY_TOP,
                                                       view->printed ? PRINTED_VALUES : SIZE_MAX));
    size_t rows = CLAMP(listed, 1, (size_t)MAX(area.height - 2, 1));
    size_t cursor = MIN(view->cursor, listed - 1);
    size_t first = view->selecting ? MIN(cursor / rows * rows, listed - rows) : 0;
    struct word_tally rest = words->total;
    int x = MAX(widest, 5) + 5;

    /* The share stands next to what it is a share of. */
    if (!words->untimed)
        x = draw_sizes(area, x, picture, ranked + first, rows, !by_time) + 3;
    x = draw_sizes(area, x, picture, ranked + first, rows, by_time) + 9;
    area_text(area, 2, 0, ROLE_DIM, "value");
    area_text_before(area, x, 0, ROLE_DIM, "share");
    for (size_t i = 0; i < rows; i++) {
        const struct word_tally *tally = &ranked[first + i];
        struct area row = area_part(area, 0, (int)i + 1, area.width, 1);

        area_text(row, 2, 0, view->selecting && first + i == cursor ? ROLE_SELECTED : ROLE_VALUE,
                  first + i == ranking->unknown ? "x" : column_label(word, tally->value).text);
        area_text_before(row, x, 0, ROLE_TEXT,
                         chart_percent(word_share(tally, &words->total, by_time), 3).text);

        struct area meter = area_part(row, x + 2, 0, area.width - x - 3, 1);
        double fraction = word_share(tally, ranked, by_time);

        if (first + i == ranking->unknown)
            area_fill(area_part(meter, 0, 0, (int)ceil(fraction * meter.width), 1), CHART_UNKNOWN,
                      ROLE_WARNING);
        else
            chart_draw_meter(meter, fraction);
        rest.count -= tally->count;
        rest.time -= tally->time;
    }
    if (rows < ranking->count)
        area_printf(area, 2, (int)rows + 1, ROLE_DIM, "%s%s other values have the other %s%s",
                    words->partial ? "over " : "", units_grouped(ranking->count - rows).text,
                    chart_percent(word_share(&rest, &words->total, by_time), 3).text,
                    words->partial  ? "; the run's list is full"
                    : view->printed ? "; --top N lists more"
                                    : "");
}

void wordmap_draw(struct area area, const struct picture *picture)
{
    const struct word_counts *words = &picture->reading->words[picture->view->whole_run];
    bool narrow = picture->reading->plan->columns.items[0].width <= NARROW_BITS;

    draw_heading(&area, picture, words);
    if (narrow)
        draw_bars(&area, picture, words);
    if (narrow && !picture->view->printed)
        return;
    area_take_top(&area, 1);
    if (!is_empty(words)) {
        struct word_ranking ranking = word_tallies_rank(
            words->values, words->count, &words->unknown, goes_by_time(picture, words));

        draw_values(area, picture, words, &ranking);
        free(ranking.tallies);
    } else if (!narrow) {
        picture_draw_notice(picture->view->printed ? area_take_top(&area, 1) : area,
                            notice_for(picture));
    }
}
