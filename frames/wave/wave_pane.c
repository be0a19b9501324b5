#include "frames/wave/wave_pane.h"

#include <math.h>
#include <string.h>

#include "frames/wave/wave_lane.h"

enum {
    MARGIN_PARTS = 8,     /* what is looked at has this part of its length before and after it */
    HOMING_FACTOR = 3,    /* from one answer to the next */
    TRANSFER_COLUMNS = 12 /* that one needs to be read */
};

static const struct wave_pane fresh = { .cursor = TICK_NEVER,
                                        .markers = { TICK_NEVER, TICK_NEVER },
                                        .rows.kind = DISPLAY_STATE,
                                        .info.timebase = { .tick = { 1, 1 }, .origin_den = 1 },
                                        .open_ended = true };

struct wave_pane *wave_pane_new(void)
{
    return memory_copy(&fresh, sizeof fresh);
}

void wave_pane_reset(struct wave_pane *pane)
{
    bool shown = pane->shown;

    display_free(&pane->rows);
    words_free(&pane->flipped);
    free(pane->rise);
    free(pane->clock);
    free(pane->kept.items);
    wave_table_free(&pane->table);
    wave_table_free(&pane->at_cursor);
    *pane = fresh;
    pane->shown = shown;
}

void wave_pane_free(struct wave_pane *pane)
{
    if (pane)
        wave_pane_reset(pane);
    free(pane);
}

void wave_pane_set_rows(struct wave_pane *pane, struct display rows, size_t own_rows)
{
    display_free(&pane->rows);
    pane->rows = rows;
    pane->own_rows = own_rows;
    pane->rows_changed = true;
}

static uint64_t last_end(const struct wave_pane *pane)
{
    return pane->open_ended ? TICK_NEVER - 1 : MAX(pane->extent.end, pane->extent.start + 1);
}

uint64_t wave_pane_end(const struct wave_pane *pane)
{
    bool extra = !pane->info.sampled && !pane->open_ended && !pane->growing;

    return MAX(pane->extent.end, pane->extent.start + 1 + extra) - extra;
}

struct time_range wave_pane_window(const struct wave_pane *pane)
{
    uint64_t end = last_end(pane);

    if (pane->span == 0 && pane->endless_span > 0) {
        uint64_t start = pane->cursor == TICK_NEVER
                             ? pane->start
                             : pane->cursor - MIN(pane->cursor, pane->endless_span / 2);

        return (struct time_range){ start, start + pane->endless_span };
    }
    if (pane->span == 0)
        return (struct time_range){ pane->extent.start, pane->open_ended ? TICK_NEVER : end };

    uint64_t start = pane->following ? end - MIN(end, pane->span) : pane->start;

    return (struct time_range){ start, MIN(add_saturating(start, pane->span), TICK_NEVER - 1) };
}

/* Any move by the operator ends those that the pane makes by itself. */
static void take_hold(struct wave_pane *pane)
{
    struct time_range window = wave_pane_window(pane);

    if (pane->following && pane->growing) {
        pane->start = window.start;
        pane->span = window.end - window.start;
    }
    pane->following = pane->homing = pane->anywhere = false;
    pane->hunt.kind = HUNT_NONE;
}

/* With `before` ticks before that one, or as near to that as the run allows. */
static void place(struct wave_pane *pane, uint64_t tick, uint64_t before, uint64_t span)
{
    uint64_t end = last_end(pane);

    pane->span = span;
    pane->start = tick - MIN(tick, before);
    if (tick >= pane->extent.start && tick <= end)
        pane->start = MAX(MIN(pane->start, end - MIN(end, span)), pane->extent.start);
}

void wave_pane_fit(struct wave_pane *pane, struct time_range ticks)
{
    uint64_t margin = (ticks.end - ticks.start) / MARGIN_PARTS + 1;
    uint64_t end = add_saturating(ticks.end, margin);

    if (ticks.end <= last_end(pane))
        end = MIN(end, last_end(pane));
    take_hold(pane);
    pane->start = ticks.start - MIN(ticks.start, margin);
    pane->span = MAX(end - pane->start, 1);
}

void wave_pane_home(struct wave_pane *pane)
{
    wave_pane_zoom(pane, true, pane->cursor);
    pane->homing = true;
    pane->following = false;
    pane->serial++;
}

void wave_pane_show_whole(struct wave_pane *pane)
{
    take_hold(pane);
    pane->span = 0;
}

void wave_pane_open(struct wave_pane *pane, struct time_range ticks, const char *caption)
{
    wave_pane_show_whole(pane);
    pane->opened = true;
    pane->serial++;
    pane->subject = ticks;
    pane->alert = 0;
    pane->markers[0] = pane->markers[1] = TICK_NEVER;
    pane->cursor = ticks.end == TICK_NEVER ? TICK_NEVER : ticks.start;
    pane->homing = ticks.start == ticks.end;
    error_set(&pane->caption, "%s", caption ? caption : "");
    if (ticks.start < ticks.end && ticks.end != TICK_NEVER) {
        pane->markers[0] = ticks.start;
        pane->markers[1] = ticks.end;
        wave_pane_fit(pane, ticks);
    }
}

/* A hunt for each end finds its tick, and the first waits in marker A. */
void wave_pane_open_cycles(struct wave_pane *pane, const char *clock, struct time_range cycles,
                           const char *caption)
{
    wave_pane_open(pane, (struct time_range){ 0, TICK_NEVER }, caption);
    pane->subject = cycles;
    free(pane->clock);
    pane->clock = memory_text(clock);
    wave_pane_begin_hunt(pane, (struct wave_hunt){ .kind = HUNT_CYCLE, .arrives = true });
}

char *wave_pane_hunted(const struct wave_pane *pane)
{
    uint64_t cycle = pane->markers[0] == TICK_NEVER ? pane->subject.start : pane->subject.end;

    if (pane->hunt.kind == HUNT_CYCLE)
        return memory_format("divide(%s, %" PRIu64 ")", pane->clock, cycle + 1);
    return pane->hunt.kind == HUNT_RISE ? memory_text(pane->rise) : NULL;
}

static void found_cycle(struct wave_pane *pane, uint64_t tick)
{
    struct time_range cycles = pane->subject;
    struct error caption = pane->caption;

    tick = MIN(tick, pane->extent.end);
    if (pane->markers[0] == TICK_NEVER && cycles.end > cycles.start) {
        pane->markers[0] = tick;
        pane->serial++;
        return;
    }
    wave_pane_open(pane, (struct time_range){ MIN(pane->markers[0], tick), tick }, caption.text);
    pane->subject = cycles;
}

void wave_pane_open_anywhere(struct wave_pane *pane)
{
    if (pane->kept.count > 0) {
        wave_pane_open(pane, pane->kept.items[0].ticks, pane->kept.items[0].caption.text);
        return;
    }
    wave_pane_open(pane, (struct time_range){ 0, TICK_NEVER }, NULL);
    pane->homing = pane->anywhere = true;
}

bool wave_pane_parse_moment(const struct timebase *base, const char *text, uint64_t *tick,
                            struct error *err)
{
    struct ratio ticks;
    bool negative = *text == '-';

    if (!timebase_parse(base, text + negative, &ticks, err))
        return false;

    double origin = timebase_time(base, 0) / timebase_length(base, 1);
    i128 from_zero = negative ? -(i128)ratio_round(ticks, 1) : (i128)ratio_round(ticks, 1);
    i128 counted =
        from_zero - (base->origin_den == base->tick.den ? base->origin_num / (i128)base->tick.num
                                                        : (i128)round(origin));

    if (counted < 0)
        return FAIL(err, "%.60s is before the source starts, at %s", text,
                    timebase_moment(base, 0).text);
    *tick = (uint64_t)MIN(counted, TICK_NEVER - 2);
    return true;
}

void wave_pane_set_rise(struct wave_pane *pane, const char *expression)
{
    free(pane->rise);
    pane->rise = memory_text(expression);
}

bool wave_pane_aim(struct wave_pane *pane, struct wave_aim aim, struct error *err)
{
    const struct timebase *base = &pane->info.timebase;
    struct ratio length = { 0, 1 };
    uint64_t tick = MAX(aim.from, pane->extent.start);

    if (aim.at && aim.trigger)
        return FAIL(err, "--at and --trigger both say where to look; give one of them");
    if (aim.at && !wave_pane_parse_moment(base, aim.at, &tick, err))
        return FAIL_AT(err, "--at");
    if (aim.span && !timebase_parse(base, aim.span, &length, err))
        return FAIL_AT(err, "--span");
    if (aim.span && length.num == 0)
        return FAIL(err, "--span: it must be above 0");
    wave_pane_open(pane, (struct time_range){ tick, aim.at ? tick : TICK_NEVER }, NULL);
    if (!aim.at && !aim.trigger && !aim.span && pane->kept.count > 0)
        wave_pane_open_anywhere(pane);
    pane->start = pane->span ? pane->start : tick;
    if (aim.span) {
        pane->homing = false;
        place(pane, tick, aim.at ? ratio_ceil(length, 1) / 2 : 0, ratio_ceil(length, 1));
        pane->following = !aim.at && !aim.trigger && pane->growing;
    }
    if (aim.trigger) {
        wave_pane_set_rise(pane, aim.trigger);
        error_set(&pane->caption, "the first %.200s", aim.trigger);
        wave_pane_begin_hunt(
            pane, (struct wave_hunt){ .kind = HUNT_RISE, .from = aim.from, .arrives = true });
    }
    return true;
}

void wave_pane_go_to(struct wave_pane *pane, uint64_t tick)
{
    take_hold(pane);

    struct time_range window = wave_pane_window(pane);

    pane->cursor = CLAMP(tick, MIN(pane->extent.start, window.start), last_end(pane) - 1);
    if (pane->cursor < window.start || pane->cursor >= window.end)
        place(pane, pane->cursor, pane->span / 2, pane->span);
}

void wave_pane_go_to_column(struct wave_pane *pane, size_t column)
{
    struct wave_view view = pane->table.view;
    uint64_t from = MAX(wave_view_start(view, column), view.range.start);
    uint64_t to = MIN(wave_view_start(view, column + 1), view.range.end);
    uint64_t tick = to - 1;

    for (uint64_t unit = 10; unit <= TICK_NEVER / 10 && tick - tick % unit >= from; unit *= 10)
        tick -= tick % unit;
    wave_pane_go_to(pane, tick);
}

static uint64_t shifted(uint64_t tick, uint64_t by, bool back)
{
    return back ? tick - MIN(tick, by) : add_saturating(tick, by);
}

/* The cursor keeps its place on the screen, for as long as the time under it can move. */
static void scroll(struct wave_pane *pane, uint64_t by, bool back)
{
    uint64_t end = last_end(pane);
    uint64_t start = shifted(pane->start, by, back);

    pane->start = back ? MAX(start, MIN(pane->extent.start, pane->start))
                       : MIN(start, MAX(end - MIN(end, pane->span), pane->start));
}

void wave_pane_step(struct wave_pane *pane, bool back)
{
    struct wave_view view = pane->table.view;

    if (view.columns == 0 || pane->cursor == TICK_NEVER)
        return;
    take_hold(pane);

    struct time_range window = wave_pane_window(pane);
    uint64_t each = (view.range.end - view.range.start) / view.columns;
    size_t column = wave_view_column(view, pane->cursor);
    uint64_t tick = shifted(pane->cursor, MAX(each, 1), back);

    if (tick < window.start || tick >= window.end)
        scroll(pane, pane->span / MARGIN_PARTS + 1, back);
    else if (each > 0 && memcmp(&window, &view.range, sizeof window) == 0 &&
             column != (back ? 0 : view.columns - 1)) {
        wave_pane_go_to_column(pane, back ? column - 1 : column + 1);
        return;
    }
    wave_pane_go_to(pane, tick);
}

void wave_pane_pan(struct wave_pane *pane, bool back)
{
    take_hold(pane);
    scroll(pane, (pane->span + 1) / 2, back);
    if (pane->cursor != TICK_NEVER)
        wave_pane_go_to(pane, shifted(pane->cursor, (pane->span + 1) / 2, back));
}

void wave_pane_go_to_end(struct wave_pane *pane, bool back)
{
    wave_pane_go_to(pane, back ? pane->extent.start : MAX(pane->extent.end, 1) - 1);
    if (!back && (pane->growing || pane->open_ended)) {
        pane->following = true;
        pane->cursor = TICK_NEVER;
    }
}

void wave_pane_zoom(struct wave_pane *pane, bool in, uint64_t tick)
{
    struct time_range window = wave_pane_window(pane);
    bool following = pane->following || (pane->span == 0 && pane->cursor == TICK_NEVER);

    if (window.end == TICK_NEVER)
        return;
    take_hold(pane);
    tick = CLAMP(tick, window.start, window.end - 1);

    uint64_t span = window.end - window.start;
    uint64_t before = tick - window.start;

    if (in)
        place(pane, tick, before / 2, (span + 1) / 2);
    else if (span >= (last_end(pane) - pane->extent.start + 1) / 2)
        pane->span = 0;
    else
        place(pane, tick, 2 * before, 2 * span);
    pane->following = following && pane->growing;
    window = wave_pane_window(pane);
    if (pane->cursor < window.start || pane->cursor >= window.end)
        pane->cursor = tick;
}

void wave_pane_begin_hunt(struct wave_pane *pane, struct wave_hunt hunt)
{
    pane->hunt = hunt;
    pane->serial++;
}

void wave_pane_hunt(struct wave_pane *pane, enum wave_hunt_kind kind, bool backward)
{
    take_hold(pane);
    wave_pane_begin_hunt(pane, (struct wave_hunt){
                                   .kind = kind,
                                   .backward = backward,
                                   .from = pane->cursor == TICK_NEVER ? pane->extent.start
                                                                      : pane->cursor + !backward,
                                   .one_row = kind == HUNT_EDGE,
                               });
}

/* A clock is read by its edges, a bus by the text of its transfers, and a plot at any zoom. */
static bool is_legible(const struct wave_row *row, size_t columns)
{
    size_t changed = 0;
    size_t crowded = 0;
    size_t busy = 0;

    for (const struct wave_cell *cell = row->cells; cell < row->cells + columns; cell++) {
        changed += cell->changes > 0;
        crowded += cell->changes > 1;
        busy += cell->most != WAVE_IDLE;
    }
    if (row->form == WAVE_REAL || row->form == WAVE_SIGNED)
        return true;
    if (row->form == WAVE_BUS)
        return !row->crowded && busy >= TRANSFER_COLUMNS * row->transfers.count;
    return crowded <= changed / 8 && changed <= columns / (row->form == WAVE_WIRE ? 3 : 6);
}

static size_t find_change(const struct wave_row *row, size_t columns)
{
    size_t column = 0;

    while (row->cells && column < columns && row->cells[column].changes == 0)
        column++;
    return row->cells ? column : columns;
}

/* Of the rows in which something happens. */
struct census {
    size_t lively, legible;
    size_t first;
};

/* Index 1 has the serial buses, and 0 the other rows; a design's transfer may take no time. */
static void take_census(const struct wave_table *table, struct census out[2])
{
    for (size_t i = table->rows.count; i-- > 0;) {
        const struct wave_row *row = &table->rows.items[i];
        struct census *census =
            &out[row->form == WAVE_BUS && !(row->column.bus && row->column.bus->bus->clocked)];

        if (find_change(row, table->view.columns) == table->view.columns)
            continue;
        census->lively++;
        census->legible += is_legible(row, table->view.columns);
        census->first = i;
    }
}

/*
 * It has arrived once most buses can be read, or without any, most rows; or all rows but buses. It
 * has gone too far where nothing happens, or if it follows a source, where some row falls idle.
 */
static void home(struct wave_pane *pane)
{
    struct census all[2] = { { 0 } };

    take_census(&pane->table, all);

    const struct census *leading = &all[all[1].lively > 0];
    size_t lively = all[0].lively + all[1].lively;
    uint64_t span = pane->table.view.range.end - pane->table.view.range.start;
    bool follows = pane->growing && pane->cursor == TICK_NEVER;
    bool too_far = pane->span > 0 && (lively == 0 || (follows && lively < pane->were_lively));

    pane->were_lively = lively;
    pane->homing = !too_far && 2 * leading->legible <= leading->lively && lively > 0 &&
                   (all[0].lively == 0 || all[0].legible < all[0].lively) &&
                   span > pane->table.view.columns / HOMING_FACTOR;
    if (pane->homing && pane->cursor == TICK_NEVER && !follows) {
        pane->row = leading->first;
        wave_pane_begin_hunt(
            pane, (struct wave_hunt){ .kind = HUNT_EDGE, .one_row = true, .arrives = true });
    } else if (pane->homing || too_far) {
        span = too_far ? span * HOMING_FACTOR : span / HOMING_FACTOR;
        pane->following = follows;
        place(pane, pane->cursor, span / (pane->subject.end == TICK_NEVER ? MARGIN_PARTS : 2),
              span);
    }
}

void wave_pane_answered(struct wave_pane *pane)
{
    struct time_range window = wave_pane_window(pane);

    if (!pane->open_ended && !pane->growing && pane->cursor != TICK_NEVER &&
        pane->cursor > pane->extent.end) {
        error_set(&pane->news, "%s is after the end, at %s",
                  timebase_moment(&pane->info.timebase, pane->cursor).text,
                  timebase_moment(&pane->info.timebase, wave_pane_end(pane)).text);
        wave_pane_go_to_end(pane, false);
    }
    if (pane->homing)
        home(pane);
    if (pane->printed || pane->homing)
        return;
    if (pane->growing && (pane->following || (pane->span == 0 && pane->cursor == TICK_NEVER))) {
        pane->following = true;
        pane->cursor = last_end(pane) - 1;
    } else if (pane->cursor == TICK_NEVER) {
        pane->cursor = pane->following ? last_end(pane) - 1 : window.start;
    }
}

static void tell_of_none(struct wave_pane *pane, struct wave_hunt hunt)
{
    const char *when = hunt.arrives ? "" : hunt.backward ? " earlier" : " later";

    if (hunt.kind == HUNT_RISE)
        error_set(&pane->news, "there is no%s rise of %.200s%s", when, pane->rise,
                  hunt.arrives ? "; \"pdu activity\" shows which signals rise" : "");
    else if (hunt.kind == HUNT_ERROR)
        error_set(&pane->news, "there is no%s error on any bus in these rows", when);
    else if (pane->row < pane->table.rows.count)
        error_set(&pane->news, "there is no%s edge of %.200s", when,
                  pane->table.rows.items[pane->row].column.name);
}

void wave_pane_found(struct wave_pane *pane, uint64_t tick, size_t row)
{
    struct wave_hunt hunt = pane->hunt;

    if (hunt.kind == HUNT_CYCLE) {
        found_cycle(pane, tick);
        return;
    }
    if (tick == TICK_NEVER && hunt.arrives && hunt.kind == HUNT_RISE && pane->growing)
        return; /* it may yet come */
    pane->hunt.kind = HUNT_NONE;
    if (tick == TICK_NEVER) {
        if (!hunt.quiet)
            tell_of_none(pane, hunt);
        if (hunt.arrives)
            *pane->caption.text = '\0';
        pane->homing = false;
        return;
    }
    if (hunt.kind == HUNT_ERROR)
        pane->row = row;
    if (hunt.arrives && pane->span > 0)
        place(pane, tick, pane->span / MARGIN_PARTS, pane->span);

    bool anywhere = pane->anywhere;

    wave_pane_go_to(pane, tick);
    pane->anywhere = anywhere;
    pane->homing = hunt.arrives && pane->span == 0;
}

const struct wave_transfer *wave_pane_transfer(const struct wave_pane *pane, size_t row)
{
    const struct wave_table *table = &pane->at_cursor;

    if (row >= table->rows.count || table->view.range.start != pane->cursor ||
        table->rows.items[row].transfers.count == 0)
        return NULL;
    return &table->rows.items[row].transfers.items[table->rows.items[row].transfers.count - 1];
}

/* A word without names is plotted where its values could not be read. */
bool wave_pane_plots(const struct wave_pane *pane, const struct wave_row *row)
{
    bool flipped = words_find(&pane->flipped, row->column.name) < pane->flipped.count;

    if (row->form != WAVE_UNSIGNED)
        return (row->form == WAVE_REAL || row->form == WAVE_SIGNED) && !flipped;
    return row->column.width <= ISA_WORD_BITS &&
           (flipped || (row->cells && !row->column.names &&
                        wave_lane_is_crowded(row, pane->table.view.columns)));
}
