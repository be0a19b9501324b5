/* Word map: 32 bars for a word of up to five bits, and the most frequent values of any word. */
#include <math.h>
#include <string.h>

#include "frames/picture.h"

enum { BARS = 32, NARROW_BITS = 5, PRINTED_VALUES = 20 };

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
    buffer_printf(&aside, "%s counted", units_grouped(words->total).text);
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

static void draw_bars(struct area *area, const struct picture *picture,
                      const struct word_counts *words)
{
    const struct view *view = picture->view;
    int slot = MAX((area->width - CHART_MARGIN) / BARS, 1);
    uint64_t counts[BARS] = { 0 };
    uint64_t cursor = MIN(view->cursor, BARS - 1);
    double peak = view->whole_run ? 0 : picture->reading->gain;

    for (size_t i = 0; i < words->count; i++) {
        counts[words->values[i].value % BARS] = words->values[i].count;
        peak = fmax(peak, (double)words->values[i].count);
    }

    struct axis axis = picture_axis(picture, peak, false);
    struct area plot = chart_draw_axes(picture_take_chart(area, picture, 3), &axis);

    area_text(*area, 2, 0, ROLE_DIM, "hex");
    for (int i = 0; i < BARS; i++) {
        enum role role = view->selecting && (uint64_t)i == cursor ? ROLE_SELECTED
                         : counts[i]                              ? ROLE_TEXT
                                                                  : ROLE_DIM;

        chart_draw_bin(plot, i, slot, &axis, counts[i]);
        area_printf(*area, CHART_MARGIN + i * slot, slot > 2 ? 0 : i % 2, role, "%02x", i);
    }
    area_take_top(area, 2);
    if (words->total == 0)
        picture_draw_notice(plot, notice_for(picture));
    else if (view->selecting)
        area_printf(*area, 2, 0, ROLE_KEY, "0x%02" PRIx64 " (%" PRIu64 "): %s times, %s", cursor,
                    cursor, units_grouped(counts[cursor]).text,
                    chart_percent(quotient_to_double(counts[cursor], words->total), 3).text);
}

static void draw_values(struct area area, const struct picture *picture,
                        const struct word_counts *words, const struct tally *ranked)
{
    const struct view *view = picture->view;
    const struct column *word = &picture->reading->plan->columns.items[0];
    int widest = (int)strlen(column_label(word, UINT64_C(1) << (word->width - 1)).text);
    int count_end = MAX(widest, 5) + 5 + MAX((int)strlen(units_grouped(ranked[0].count).text), 5);
    size_t listed = MIN(words->count, display_number(picture_display(picture), DISPLAY_TOP,
                                                     view->printed ? PRINTED_VALUES : SIZE_MAX));
    size_t rows = CLAMP(listed, 1, (size_t)MAX(area.height - 2, 1));
    size_t cursor = MIN(view->cursor, listed - 1);
    size_t first = view->selecting ? MIN(cursor / rows * rows, listed - rows) : 0;
    uint64_t shown = 0;

    area_text(area, 2, 0, ROLE_DIM, "value");
    area_text_before(area, count_end, 0, ROLE_DIM, "count");
    area_text_before(area, count_end + 9, 0, ROLE_DIM, "share");
    for (size_t i = 0; i < rows; i++) {
        const struct tally *tally = &ranked[first + i];
        struct area row = area_part(area, 0, (int)i + 1, area.width, 1);

        area_text(row, 2, 0, view->selecting && first + i == cursor ? ROLE_SELECTED : ROLE_VALUE,
                  column_label(word, tally->value).text);
        area_text_before(row, count_end, 0, ROLE_TEXT, units_grouped(tally->count).text);
        area_text_before(row, count_end + 9, 0, ROLE_TEXT,
                         chart_percent(quotient_to_double(tally->count, words->total), 3).text);
        chart_draw_meter(area_part(row, count_end + 11, 0, area.width - count_end - 12, 1),
                         quotient_to_double(tally->count, ranked[0].count), ROLE_BAR);
        shown += tally->count;
    }
    if (rows < words->count)
        area_printf(area, 2, (int)rows + 1, ROLE_DIM, "%s%s other values have the other %s%s",
                    words->partial ? "over " : "", units_grouped(words->count - rows).text,
                    chart_percent(quotient_to_double(words->total - shown, words->total), 3).text,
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
    if (words->total > 0) {
        struct tally *ranked = memory_copy(words->values, words->count * sizeof *ranked);

        tallies_sort_by_count(ranked, words->count);
        draw_values(area, picture, words, ranked);
        free(ranked);
    } else if (!narrow) {
        picture_draw_notice(picture->view->printed ? area_take_top(&area, 1) : area,
                            notice_for(picture));
    }
}
