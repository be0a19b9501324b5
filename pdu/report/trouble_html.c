/*
 * A duration is drawn whole, with a margin. Where that hides edges, or was not all kept, its start
 * and end are drawn closer too. A moment gets as much time as shows the edges that led to it.
 */
#include "pdu/report/trouble_html.h"

#include <string.h>

#include "base/date.h"
#include "frames/wave/wave_lane.h"
#include "pdu/measure/waves/viewer.h"
#include "pdu/report/page.h"
#include "pdu/report/table.h"
#include "pdu/report/troubles.h"
#include "pdu/report/wave_html.h"

enum {
    COLUMNS = 720,
    DRAWN_OF_A_KIND = 12,
    CLOSE_CHANGES = 40, /* in a closer look, on its busiest row */
    OTHER_ROWS_DRAWN = 6,
    LEADING_CHANGES = 4,
    TRANSFERS_LISTED_MAX = 100,
};

struct cards {
    struct buffer *out;
    const struct report *report;
    struct viewer *viewer; /* NULL where there is no waveform */
    /* Of the card that is being made: */
    const struct kept_moment *moment;
    ARRAY(size_t) rows; /* their places in the viewer's table */
    size_t own_rows;
};

static bool is_drawn(const struct report *report, size_t place)
{
    const struct trouble *troubles = report->troubles.items;

    return troubles[place].moment && troubles[place].moment->rows.count > 0 &&
           (place < DRAWN_OF_A_KIND ||
            troubles[place - DRAWN_OF_A_KIND].kind != troubles[place].kind);
}

/* With the rows of all cards, so that the diskette is read once. */
static struct viewer *open_viewer(const struct report *report)
{
    struct display rows = { .kind = DISPLAY_STATE };
    struct tree known = { 0 };
    struct error ignored;

    for (size_t i = 0; i < report->troubles.count; i++) {
        const word_list *names =
            is_drawn(report, i) ? &report->troubles.items[i].moment->rows : NULL;

        for (size_t j = 0; names && j < names->count && rows.signals.count < WAVE_ROWS_MAX; j++)
            if (tree_add_text(&known, names->items[j]))
                words_add(&rows.signals, names->items[j]);
    }

    struct viewer *viewer =
        rows.signals.count > 0 ? viewer_open(report->origin, true, &ignored) : NULL;

    if (viewer && !viewer_set_rows(viewer, &rows, &ignored)) {
        viewer_close(viewer);
        viewer = NULL;
    }
    tree_free(&known, free);
    display_free(&rows);
    return viewer;
}

/* As IRQ is, after !IRQ. */
static bool is_opposite_of_earlier(const word_list *names, size_t place)
{
    const char *name = names->items[place];

    for (size_t i = 0; i < place; i++)
        if (*name == '!' ? strcmp(name + 1, names->items[i]) == 0
                         : *names->items[i] == '!' && strcmp(name, names->items[i] + 1) == 0)
            return true;
    return false;
}

static void find_rows(struct cards *cards)
{
    const struct wave_table *table = viewer_table(cards->viewer);
    const struct kept_moment *moment = cards->moment;

    cards->rows.count = cards->own_rows = 0;
    for (size_t i = 0; i < moment->rows.count; i++) {
        if (is_opposite_of_earlier(&moment->rows, i))
            continue;
        for (size_t place = 0; place < table->rows.count; place++) {
            if (strcmp(table->rows.items[place].column.name, moment->rows.items[i]) == 0) {
                ARRAY_PUSH(cards->rows, place);
                cards->own_rows += i < moment->own_rows;
            }
        }
    }
}

/* Choosing what to show */

/* How far a row's `count`th change is from the tick; or with `fewer`, its furthest. Else 0. */
static uint64_t distance_to_change(const struct cards *cards, size_t row, uint64_t tick, bool back,
                                   size_t count, bool fewer)
{
    struct wave_search search = { .range = back ? (struct time_range){ 0, tick }
                                                : (struct time_range){ tick + 1, TICK_NEVER },
                                  .backward = back,
                                  .first_row = cards->rows.items[row],
                                  .row_count = 1 };
    uint64_t distance = 0;
    struct error ignored;

    for (; count > 0 && search.range.start < search.range.end; count--) {
        uint64_t found =
            viewer_search(cards->viewer, search, &ignored) && viewer_await(cards->viewer, &ignored)
                ? viewer_found(cards->viewer, NULL)
                : TICK_NEVER;

        if (found == TICK_NEVER)
            break;
        distance = back ? tick - found : found - tick;
        *(back ? &search.range.end : &search.range.start) = found + !back;
    }
    return count == 0 || fewer ? distance : 0;
}

static struct time_range around(uint64_t start, uint64_t end, uint64_t before, uint64_t after)
{
    return (struct time_range){ start - MIN(start, MAX(before, 2)),
                                add_saturating(end, MAX(after, 2)) };
}

static int compare_distances(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* By the middle one of its rows, so that neither a clock nor a reset decides. */
static struct time_range range_of_moment(const struct cards *cards)
{
    uint64_t tick = cards->moment->time.start;
    size_t rows = cards->own_rows > 0 ? cards->own_rows : cards->rows.count;
    ARRAY(uint64_t) distances = { 0 };

    for (int back = 1; back >= 0 && distances.count == 0; back--) {
        for (size_t row = 0; row < rows; row++) {
            uint64_t distance = distance_to_change(cards, row, tick, back, LEADING_CHANGES, true);

            if (distance > 0)
                ARRAY_PUSH(distances, distance);
        }
    }
    if (distances.count == 0)
        return viewer_extent(cards->viewer, NULL);
    qsort(distances.items, distances.count, sizeof *distances.items, compare_distances);

    uint64_t middle = distances.items[distances.count / 2];

    free(distances.items);
    return around(tick, tick, add_saturating(middle, middle / 8), middle / 2);
}

/* Inwards from one end of the duration: the time in which its busiest row can be read. Or 0. */
static uint64_t close_span(const struct cards *cards, uint64_t tick, bool back)
{
    uint64_t span = 0;

    for (size_t row = 0; row < cards->rows.count && (row < cards->own_rows || span == 0); row++) {
        uint64_t distance = distance_to_change(cards, row, tick, back, CLOSE_CHANGES, false);

        span = distance > 0 && (span == 0 || distance < span) ? distance : span;
    }
    return span;
}

/* Drawing it */

static size_t count_absent(const struct wave_row *row, size_t columns)
{
    size_t count = 0;

    for (size_t i = 0; i < columns; i++)
        count += row->cells[i].seen == 1U << WAVE_ABSENT || row->cells[i].seen == 0;
    return count;
}

static bool is_steady(const struct wave_row *row, size_t columns)
{
    for (size_t i = 0; i < columns; i++)
        if (row->cells[i].changes > 0 || row->cells[i].seen != 1U << WAVE_KNOWN)
            return false;
    return true;
}

static bool hides_edges(const struct wave_row *row, struct wave_view view, struct time_range time)
{
    size_t hidden = 0;

    for (size_t i = wave_view_column(view, time.start); i <= wave_view_column(view, time.end); i++)
        hidden += row->cells[i].changes > 1 || row->cells[i].state == WAVE_ABSENT;
    return hidden > 1;
}

static void add_steady(struct buffer *steady, const struct wave_row *row)
{
    uint64_t value = row->cells[0].value;
    struct buffer name = { 0 };

    if (row->form == WAVE_BUS && value == WAVE_IDLE)
        return;
    buffer_printf(steady, "%s%s %s",
                  steady->size > 0 ? ", " : "Steady here: ", wave_html_name(row, &name),
                  row->form == WAVE_BUS    ? "busy"
                  : row->form == WAVE_WIRE ? (value ? "high" : "low")
                                           : wave_lane_value(row, value).text);
    buffer_free(&name);
}

/* Rows beside its own are left out where they tell nothing. Returns whether edges are hidden. */
static bool add_picture(struct cards *cards, struct time_range range, uint64_t zero, bool closer)
{
    struct time_range extent = viewer_extent(cards->viewer, NULL);
    struct wave_figure figure = { &cards->report->contents->info.timebase,
                                  .marked = cards->moment->time, .zero = zero,
                                  .own_rows = cards->own_rows };
    struct buffer steady = { 0 };
    bool hidden = false;

    range = (struct time_range){ MAX(range.start, extent.start), MIN(range.end, extent.end) };
    if (range.start >= range.end)
        return false;
    figure.view = (struct wave_view){ range, MIN(range.end - range.start, COLUMNS) };
    viewer_ask(cards->viewer,
               (struct wave_question){ figure.view, .transfers = TRANSFERS_LISTED_MAX });
    if (!viewer_await(cards->viewer, &(struct error){ 0 }))
        return false;
    for (size_t i = 0; i < cards->rows.count; i++) {
        const struct wave_row *row = &viewer_table(cards->viewer)->rows.items[cards->rows.items[i]];

        hidden |= hides_edges(row, figure.view, figure.marked);
        if (i >= cards->own_rows && is_steady(row, figure.view.columns))
            add_steady(&steady, row);
        else if (i < cards->own_rows ||
                 (figure.rows.count < cards->own_rows + OTHER_ROWS_DRAWN &&
                  count_absent(row, figure.view.columns) < figure.view.columns / 2))
            ARRAY_PUSH(figure.rows, row);
    }
    wave_html_add(cards->out, &figure);
    if (steady.size > 0 && !closer)
        page_add_element(cards->out, "p", "axis", buffer_text(&steady));
    buffer_free(&steady);
    free(figure.rows.items);
    return hidden;
}

static void add_closer(struct cards *cards, const char *heading, bool back)
{
    struct time_range time = cards->moment->time;
    uint64_t tick = back ? time.end : time.start;
    uint64_t span = close_span(cards, tick, back);

    if (span == 0 || span > (time.end - time.start) / 4)
        return;
    buffer_printf(cards->out, "<div><h4>%s</h4>", heading);
    add_picture(cards, around(tick, tick, back ? span : span / 3, back ? span / 3 : span), tick,
                true);
    buffer_add_text(cards->out, "</div>");
}

static void add_pictures(struct cards *cards, const struct trouble *trouble)
{
    struct time_range time = trouble->moment->time;
    uint64_t margin = (time.end - time.start) / 6;

    cards->moment = trouble->moment;
    find_rows(cards);
    if (time.start == time.end) {
        add_picture(cards, range_of_moment(cards), time.start, false);
    } else if (add_picture(cards, around(time.start, time.end, margin, margin),
                           CLAMP(trouble->at, time.start, time.end), false)) {
        buffer_add_text(cards->out, "<div class=zooms>");
        if (trouble->moment->kind != MOMENT_EXPECT) /* whose start is only where it last held */
            add_closer(cards, "The start, closer", false);
        if (!trouble->moment->unfinished)
            add_closer(cards, "The end, closer", true);
        buffer_add_text(cards->out, "</div>");
    }
}

static void add_when(struct buffer *out, const struct contents *contents,
                     const struct trouble *trouble)
{
    if (trouble->at == TICK_NEVER)
        return;

    struct label date =
        date_utc(date_of_tick(contents->info.utc_ns, &contents->info.timebase, trouble->at), 3);

    buffer_printf(out, *date.text ? "<b>At %s</b> (%s)" : "<b>At %s</b>%s",
                  report_moment(contents, trouble->at).text, date.text);
    buffer_add_text(out, *trouble->text ? ": " : ". ");
}

/* As a hang does the expectation that it has failed. */
static bool repeats_last(const struct cards *cards, const struct kept_moment *moment)
{
    const struct kept_moment *last = cards->moment;

    return last && last->time.start == moment->time.start && last->time.end == moment->time.end &&
           strcmp(last->rows.items[0], moment->rows.items[0]) == 0;
}

static void add_card(struct cards *cards, size_t place)
{
    const struct trouble *trouble = &cards->report->troubles.items[place];
    struct buffer *out = cards->out;

    buffer_printf(out, "<article%s>",
                  trouble->kind == TROUBLE_WORST ? " class=a"
                  : trouble->kind == TROUBLE_ALERT || trouble->kind == TROUBLE_UNFINISHED
                      ? " class=b"
                      : "");
    page_add_element(out, "small", "", trouble_kind_name(trouble->kind));
    page_add_element(out, "h3", "", trouble->subject);
    buffer_add_text(out, "<p>");
    add_when(out, cards->report->contents, trouble);
    page_add_text(out, trouble->text);
    buffer_add_text(out, *trouble->text ? ". " : "");
    page_add_text(out, trouble->others ? trouble->others : "");
    buffer_add_text(out, "</p>");
    if (is_drawn(cards->report, place) && repeats_last(cards, trouble->moment))
        page_add_element(out, "p", "axis", "Its waveform is the one above.");
    else if (cards->viewer && is_drawn(cards->report, place))
        add_pictures(cards, trouble);
    else if (!trouble->moment || trouble->moment->rows.count == 0)
        page_add_element(out, "p", "axis", "No waveform of it was kept.");
    buffer_add_text(out, "</article>\n");
}

void trouble_html_add(struct buffer *out, const struct report *report)
{
    struct cards cards = { out, report, .viewer = open_viewer(report) };

    for (size_t i = 0; i < report->troubles.count; i++) {
        bool worst = report->troubles.items[i].kind == TROUBLE_WORST;

        if (i == 0 || worst != (report->troubles.items[i - 1].kind == TROUBLE_WORST))
            page_add_element(out, "h2", "", worst ? "The worst cases" : "What went wrong");
        add_card(&cards, i);
    }
    if (cards.viewer)
        viewer_close(cards.viewer);
    free(cards.rows.items);
}
