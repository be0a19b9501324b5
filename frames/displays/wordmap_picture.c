/* Word map: 32 bars for a word of up to five bits, the greatest values of any word, or a profile.
 */
#include <math.h>
#include <string.h>

#include "frames/displays/transitions_picture.h"
#include "frames/displays/wordmap_picture.h"

enum { BARS = 32, NARROW_BITS = 5, PRINTED_VALUES = 20, SHARE_WIDTH = 7, METER_MIN = 10 };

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
    if (options[DISPLAY_TRANSITIONS])
        buffer_add_text(&what, " transitions");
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
        area_spot(area_part(plot, i * slot, 0, slot, plot.height),
                  (struct spot){ .kind = SPOT_ITEM, .value = (uint64_t)i });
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

/* The part of the ranking that is on show. */
struct page {
    const struct picture *picture;
    const struct column *word;
    const struct word_counts *words;
    const struct word_ranking *ranking;
    size_t first, rows, cursor;
};

static bool is_profile(const struct column *word)
{
    return value_names_kind(word->names) != NAMES_OF_VALUES;
}

static void add_value(struct buffer *out, const struct column *word, uint64_t value)
{
    const char *name = column_value_name(word, value);

    buffer_add_text(out, name ? name : column_digits(word, value).text);
}

static const char *value_text(const struct page *page, size_t row, struct buffer *room)
{
    const struct word_tally *tally = &page->ranking->tallies[page->first + row];

    room->size = 0;
    if (page->first + row == page->ranking->unknown)
        return "x";
    if (picture_display(page->picture)->options[DISPLAY_TRANSITIONS]) {
        add_value(room, page->word, tally->from);
        buffer_add_text(room, " → ");
    } else if (is_profile(page->word) && !column_value_name(page->word, tally->value)) {
        return "?";
    }
    add_value(room, page->word, tally->value);
    return buffer_text(room);
}

/* Each of these draws a column under its heading, and returns where it ends. */
static int draw_names(struct area area, int x, int most, const char *heading,
                      const struct page *page)
{
    struct buffer room = { 0 };
    int width = text_width(heading);

    if (!page->word->names)
        width =
            MAX(width,
                text_width(column_digits(page->word, UINT64_C(1) << (page->word->width - 1)).text));
    for (size_t i = 0; i < page->rows; i++)
        width = MAX(width, MIN(text_width(value_text(page, i, &room)), most));
    area_text(area, x, 0, ROLE_DIM, heading);
    for (size_t i = 0; i < page->rows; i++) {
        const char *text = value_text(page, i, &room);
        struct area cell = area_part(area, x, (int)i + 1, width, 1);
        enum role role = page->picture->view->selecting && page->first + i == page->cursor
                             ? ROLE_SELECTED
                             : ROLE_VALUE;

        area_text(cell, 0, 0, role, text);
        area_spot(area_part(area, 0, (int)i + 1, area.width, 1),
                  (struct spot){ .kind = SPOT_ITEM, .value = page->first + i });
        if (text_width(text) > width)
            area_put(cell, width - 1, 0, U'…', role);
    }
    buffer_free(&room);
    return x + width;
}

static int draw_shares(struct area area, int x, const struct page *page)
{
    bool by_time = goes_by_time(page->picture, page->words);

    area_text_before(area, x + SHARE_WIDTH, 0, ROLE_DIM, "share");
    for (size_t i = 0; i < page->rows; i++)
        area_text_before(area, x + SHARE_WIDTH, (int)i + 1, ROLE_TEXT,
                         chart_percent(word_share(&page->ranking->tallies[page->first + i],
                                                  &page->words->total, by_time),
                                       3)
                             .text);
    return x + SHARE_WIDTH;
}

static int draw_addresses(struct area area, int x, const struct page *page)
{
    int end = area_text(area, x, 0, ROLE_DIM, "address");

    for (size_t i = 0; i < page->rows; i++) {
        uint64_t address = page->ranking->tallies[page->first + i].value;

        if (page->first + i != page->ranking->unknown)
            end = MAX(end, area_text(area, x, (int)i + 1, ROLE_DIM,
                                     column_digits(page->word, address).text));
    }
    return end;
}

static void draw_meters(struct area area, int x, const struct page *page)
{
    const struct word_tally *ranked = page->ranking->tallies;

    for (size_t i = 0; i < page->rows; i++) {
        struct area meter = area_part(area, x, (int)i + 1, area.width - x - 1, 1);
        double fraction =
            word_share(&ranked[page->first + i], ranked, goes_by_time(page->picture, page->words));

        if (page->first + i == page->ranking->unknown)
            area_fill(area_part(meter, 0, 0, (int)ceil(fraction * meter.width), 1), CHART_UNKNOWN,
                      ROLE_WARNING);
        else
            chart_draw_meter(meter, fraction);
    }
}

/* The share stands next to what it is a share of. */
static void draw_list(struct area area, const struct page *page)
{
    const struct word_tally *tallies = page->ranking->tallies + page->first;
    bool by_time = goes_by_time(page->picture, page->words);
    bool pairs = picture_display(page->picture)->options[DISPLAY_TRANSITIONS] != NULL;
    int x = draw_names(area, 2, MAX(area.width - (pairs ? 30 : 44), 20),
                       pairs ? "transition" : "value", page) +
            3;

    if (!page->words->untimed)
        x = draw_sizes(area, x, page->picture, tallies, page->rows, !by_time) + 3;
    x = draw_sizes(area, x, page->picture, tallies, page->rows, by_time);
    draw_meters(area, draw_shares(area, x + 9 - SHARE_WIDTH, page) + 2, page);
}

/* As profilers list it: the share first, and last the name, which may be long. */
static void draw_profile(struct area area, const struct page *page)
{
    const struct word_tally *tallies = page->ranking->tallies + page->first;
    bool by_time = goes_by_time(page->picture, page->words);
    int x = draw_shares(area, 1, page);

    x = draw_sizes(area, x + 3, page->picture, tallies, page->rows, by_time);
    if (!page->words->untimed)
        x = draw_sizes(area, x + 3, page->picture, tallies, page->rows, !by_time);
    x = draw_addresses(area, x + 3, page) + 2;
    x = draw_names(area, x, area.width - x - 1,
                   value_names_kind(page->word->names) == NAMES_OF_LINES ? "line" : "symbol", page);
    if (area.width - x > METER_MIN)
        draw_meters(area, x + 2, page);
}

static void draw_values(struct area area, const struct picture *picture,
                        const struct word_counts *words, const struct word_ranking *ranking)
{
    const struct view *view = picture->view;
    bool by_time = goes_by_time(picture, words);
    size_t listed = MIN(ranking->count, display_number(picture_display(picture), DISPLAY_TOP,
                                                       view->printed ? PRINTED_VALUES : SIZE_MAX));
    size_t rows = CLAMP(listed, 1, (size_t)MAX(area.height - 2, 1));
    size_t cursor = MIN(view->cursor, listed - 1);
    struct page page = { picture,
                         picture->reading->plan->columns.items,
                         words,
                         ranking,
                         view->selecting ? MIN(cursor / rows * rows, listed - rows) : 0,
                         rows,
                         cursor };
    struct word_tally rest = words->total;

    if (is_profile(page.word) && !picture_display(picture)->options[DISPLAY_TRANSITIONS])
        draw_profile(area, &page);
    else
        draw_list(area, &page);
    for (size_t i = page.first; i < page.first + rows; i++) {
        rest.count -= ranking->tallies[i].count;
        rest.time -= ranking->tallies[i].time;
    }
    if (rows < ranking->count)
        area_printf(area, 2, (int)rows + 1, ROLE_DIM, "%s%s other %s have the other %s%s",
                    words->partial ? "over " : "", units_grouped(ranking->count - rows).text,
                    picture_display(picture)->options[DISPLAY_TRANSITIONS] ? "transitions"
                                                                           : "values",
                    chart_percent(word_share(&rest, &words->total, by_time), 3).text,
                    words->partial  ? "; the run's list is full"
                    : view->printed ? "; --top N lists more"
                                    : "");
}

bool wordmap_has_bars(const struct plan *plan)
{
    return plan->columns.items[0].width <= NARROW_BITS && !plan->columns.items[0].names &&
           !plan->display.options[DISPLAY_TRANSITIONS];
}

void wordmap_draw(struct area area, const struct picture *picture)
{
    const struct word_counts *words = &picture->reading->words[picture->view->whole_run];
    bool narrow = wordmap_has_bars(picture->reading->plan);
    char *const *options = picture_display(picture)->options;

    draw_heading(&area, picture, words);
    if (narrow)
        draw_bars(&area, picture, words);
    if (narrow && !picture->view->printed)
        return;
    area_take_top(&area, 1);
    if (!is_empty(words) && options[DISPLAY_TRANSITIONS] && !options[DISPLAY_TOP] &&
        transitions_draw_table(area, picture->reading->plan->columns.items, words))
        return;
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
