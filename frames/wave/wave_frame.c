/* Frame 3 as a waveform: its keys and clicks. */
#include <string.h>

#include "frames/frames.h"
#include "frames/overview/overview.h"
#include "frames/wave/wave_picture.h"
#include "isa/bus.h"

static void render(struct screen *screen, struct area area)
{
    const struct overview *overview = screen_model(screen)->overview;
    struct wave_pane *pane = screen->wave;

    if (pane->provisional && !pane->rows_chosen && !(overview && overview->scanning)) {
        pane->opened &= !pane->anywhere;
        wave_frame_load(screen);
    }
    pane->calendar_ns = screen_calendar(screen);
    wave_picture_draw(area, pane);
}

/* The rows as they stand, with `added` after the selected one, or else without that. */
static struct display edited_rows(const struct wave_pane *pane, const char *added)
{
    struct display rows = display_copy(&pane->rows);

    words_free(&rows.signals);
    for (size_t i = 0; i < pane->table.rows.count; i++) {
        if (i != pane->row || added)
            words_add(&rows.signals, pane->table.rows.items[i].column.name);
        if (i == pane->row && added)
            words_add(&rows.signals, added);
    }
    if (pane->table.rows.count == 0 && added)
        words_add(&rows.signals, added);
    return rows;
}

static void order_rows(struct screen *screen, const char *added)
{
    struct display rows = edited_rows(screen->wave, added);
    char *text = display_text(&rows);

    free(screen->order);
    screen->order = memory_format("wave%s", text + strcspn(text, " "));
    free(text);
    display_free(&rows);
}

static void typed(struct screen *screen, bool done)
{
    struct wave_pane *pane = screen->wave;
    const char *text = typing_text(&screen->typing);
    struct error err;
    uint64_t tick = 0;

    if (!done || !*text)
        return;
    if (screen->asking == ACTION_ADD) {
        order_rows(screen, text);
    } else if (screen->asking == ACTION_SAVE) {
        screen_order(screen, "export", text, NULL);
    } else if (screen->asking == ACTION_SEARCH) {
        wave_pane_set_rise(pane, text);
        wave_pane_hunt(pane, HUNT_RISE, false);
    } else if (!wave_pane_parse_moment(&pane->info.timebase, text, &tick, &err)) {
        screen_say(screen, ROLE_ERROR, "%s", err.text);
    } else {
        wave_pane_go_to(pane, tick);
        if (pane->cursor != tick)
            screen_say(screen, ROLE_DIM, "That is outside the run; this is the nearest.");
    }
}

/* Under the mouse, if that has asked, and else at the cursor. */
static uint64_t focus_of(const struct screen *screen)
{
    const struct wave_pane *pane = screen->wave;
    struct wave_view view = pane->table.view;
    int column = screen->pointer_x - (pane->width - 1 - (int)view.columns);
    struct time_range window = wave_pane_window(pane);

    if (screen->pointer_x < 0 || column < 0 || view.columns == 0 || window.end == TICK_NEVER)
        return pane->cursor;
    return window.start + ratio_floor(RATIO(2 * (uint64_t)column + 1, 2 * view.columns),
                                      window.end - window.start);
}

static void zoom_to_detail(struct wave_pane *pane)
{
    const struct wave_transfer *listed = wave_pane_transfer(pane, pane->row);

    if (listed) {
        wave_pane_fit(pane, listed->time);
    } else if (pane->cursor != TICK_NEVER) {
        wave_pane_home(pane);
    }
}

static void flip(struct screen *screen)
{
    struct wave_pane *pane = screen->wave;
    const struct wave_row *row = &pane->table.rows.items[pane->row];
    word_list *flipped = &pane->flipped;

    if (row->form == WAVE_WIRE || row->form == WAVE_BUS || row->form == WAVE_EVENTS ||
        row->column.width > ISA_WORD_BITS) {
        screen_say(screen, ROLE_DIM, "Only a word of up to 64 bits, or a number, can be plotted.");
        return;
    }

    size_t place = words_find(flipped, row->column.name);

    if (place == flipped->count) {
        words_add(flipped, row->column.name);
    } else {
        free(flipped->items[place]);
        flipped->items[place] = flipped->items[--flipped->count];
    }
}

/* Under a bus it offers that one's data, which shows when each word came. */
static void ask_for_row(struct screen *screen)
{
    const struct wave_pane *pane = screen->wave;
    const struct column *column =
        pane->row < pane->table.rows.count ? &pane->table.rows.items[pane->row].column : NULL;
    size_t field = column && column->bus && bus_field_width(column->bus, BUS_DATA) == 0
                       ? BUS_DATA + 1
                       : BUS_DATA;
    char *offer = column && column->bus && bus_field_width(column->bus, field) > 0
                      ? memory_format("%s.%s", column->name, column->bus->bus->fields[field].name)
                      : NULL;

    screen_ask(screen, ACTION_ADD, "Add a signal, word or bus", offer ? offer : "");
    free(offer);
}

static bool act_on_rows(struct screen *screen, enum action action)
{
    struct wave_pane *pane = screen->wave;
    uint64_t row = pane->row;

    if (action == ACTION_UP || action == ACTION_DOWN) {
        action_moves(action, &row, pane->table.rows.count, 1);
        pane->row = row;
    } else if (action == ACTION_DELETE && pane->table.rows.count > 1) {
        order_rows(screen, NULL);
    } else if (action == ACTION_SCALE && pane->row < pane->table.rows.count) {
        flip(screen);
    } else if (action == ACTION_ADD) {
        ask_for_row(screen);
    } else {
        return false;
    }
    return true;
}

static bool act_on_markers(struct screen *screen, enum action action)
{
    uint64_t *markers = screen->wave->markers;
    uint64_t cursor = screen->wave->cursor;
    uint64_t least = MIN(markers[0], markers[1]);
    uint64_t most = MAX(markers[0], markers[1]);

    if (action == ACTION_MARK_A || action == ACTION_MARK_B)
        markers[action == ACTION_MARK_B] =
            markers[action == ACTION_MARK_B] == cursor ? TICK_NEVER : cursor;
    else if (action != ACTION_FIT)
        return false;
    else if (most == TICK_NEVER)
        screen_say(screen, ROLE_DIM, "z zooms to the markers; a and b set them at the cursor.");
    else
        wave_pane_fit(screen->wave, (struct time_range){ least, most });
    return true;
}

static bool act_on_searches(struct screen *screen, enum action action)
{
    struct wave_pane *pane = screen->wave;
    bool again = action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH;

    if (action == ACTION_NEXT_EDGE || action == ACTION_PREVIOUS_EDGE)
        wave_pane_hunt(pane, HUNT_EDGE, action == ACTION_PREVIOUS_EDGE);
    else if (action == ACTION_NEXT_ERROR || action == ACTION_PREVIOUS_ERROR)
        wave_pane_hunt(pane, HUNT_ERROR, action == ACTION_PREVIOUS_ERROR);
    else if (action == ACTION_NEXT_WORST || action == ACTION_PREVIOUS_WORST)
        wave_frame_next_worst(screen, action == ACTION_PREVIOUS_WORST);
    else if (again && pane->rise)
        wave_pane_hunt(pane, HUNT_RISE, action == ACTION_PREVIOUS_MATCH);
    else if (again || action == ACTION_SEARCH)
        screen_ask(screen, ACTION_SEARCH, "Find, as in irq & state == 3",
                   pane->rise ? pane->rise : "");
    else if (action == ACTION_GO_TO)
        screen_ask(screen, action, "Go to the time", "");
    else if (action == ACTION_BACK && pane->hunt.kind && !pane->hunt.arrives)
        pane->hunt.kind = HUNT_NONE;
    else
        return false;
    return true;
}

static bool act(struct screen *screen, enum action action)
{
    struct wave_pane *pane = screen->wave;

    if (action == ACTION_LEFT || action == ACTION_RIGHT)
        wave_pane_step(pane, action == ACTION_LEFT);
    else if (action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN)
        wave_pane_pan(pane, action == ACTION_PAGE_UP);
    else if (action == ACTION_FIRST || action == ACTION_LAST)
        wave_pane_go_to_end(pane, action == ACTION_FIRST);
    else if (action == ACTION_COARSER || action == ACTION_FINER)
        wave_pane_zoom(pane, action == ACTION_FINER, focus_of(screen));
    else if (action == ACTION_WHOLE_RUN)
        wave_pane_show_whole(pane);
    else if (action == ACTION_CHOOSE)
        zoom_to_detail(pane);
    else if (action == ACTION_OTHER_VIEW)
        screen_turn_state(screen, false);
    else if (action == ACTION_SAVE && screen->station->restricted)
        screen_order(screen, "export", NULL); /* to be refused before anything is typed */
    else if (action == ACTION_SAVE)
        screen_ask(screen, action, "Export what is in view, as .vcd, .fst or .sr", "view.vcd");
    else
        return act_on_rows(screen, action) || act_on_markers(screen, action) ||
               act_on_searches(screen, action);
    return true;
}

/* A click on an edge puts the cursor on its very tick. */
static void pick(struct screen *screen, const struct spot *spot)
{
    struct wave_pane *pane = screen->wave;
    size_t column = (size_t)screen->pointer_x - spot->length;

    if (spot->kind == SPOT_TIME) {
        wave_pane_go_to(pane, spot->value);
        return;
    }

    const struct wave_row *row =
        spot->value < pane->table.rows.count ? &pane->table.rows.items[spot->value] : NULL;

    if (row)
        pane->row = spot->value;
    if (column >= pane->table.view.columns)
        return;
    wave_pane_go_to_column(pane, column);
    if (row && row->cells && row->cells[column].changes > 0)
        wave_pane_begin_hunt(pane,
                             (struct wave_hunt){ .kind = HUNT_EDGE,
                                                 .from = wave_view_start(pane->table.view, column),
                                                 .one_row = true,
                                                 .quiet = true });
}

const struct frame_class wave_frame = {
    "state",
    "Waveform",
    "The signals themselves. A column with many edges is shaded, so no pulse vanishes; x is "
    "unknown, and ░ lost data. A click sets the cursor, and the wheel zooms.",
    (const struct binding[]){
        { { PRESS_LEFT, PRESS_RIGHT },
          ACTION_LEFT,
          "Left Right",
          "move",
          "the cursor; Up Down: the row" },
        { { PRESS_UP, PRESS_DOWN }, ACTION_UP, NULL, NULL, NULL },
        { { PRESS_PAGE_UP, PRESS_PAGE_DOWN, PRESS_HOME, PRESS_END },
          ACTION_PAGE_UP,
          "PgUp PgDn",
          NULL,
          "pan; Home End: start, now" },
        { { '-', '+' }, ACTION_COARSER, "- +", "zoom", "zoom out, in" },
        { { '_', '=' }, ACTION_COARSER, NULL, NULL, NULL },
        { { '<', '>' }, ACTION_COARSER, NULL, NULL, NULL },
        { { ',', '.' }, ACTION_COARSER, NULL, NULL, NULL },
        { { PRESS_WHEEL_DOWN, PRESS_WHEEL_UP }, ACTION_COARSER, NULL, NULL, NULL },
        { { PRESS_ENTER }, ACTION_CHOOSE, "Enter", NULL, "zoom in until it can be read" },
        { { 'w' }, ACTION_WHOLE_RUN, "w z", NULL, "the whole run; from A to B" },
        { { 'z' }, ACTION_FIT, NULL, NULL, NULL },
        { { 'n', 'N' }, ACTION_NEXT_EDGE, "n N", "edge", "the row's next edge, last" },
        { { '[', ']' }, ACTION_PREVIOUS_WORST, "[ ]", "worst", "a worse case, the next worst" },
        { { 'v' }, ACTION_OTHER_VIEW, "v", "list", "the triggers and transfers" },
        { { '/' }, ACTION_SEARCH, "/", "find", "find a signal; f F: again" },
        { { 'f', 'F' }, ACTION_NEXT_MATCH, NULL, NULL, NULL },
        { { 'a', 'b' }, ACTION_MARK_A, "a b", "mark", "set or lift a marker" },
        { { 'x', 'X' }, ACTION_NEXT_ERROR, "x X", "error", "the next bus error, the last" },
        { { 'g' }, ACTION_GO_TO, "g", "go to", "go to a time" },
        { { 'i' }, ACTION_ADD, "i d y", NULL, "add, drop or plot a row" },
        { { 'd' }, ACTION_DELETE, NULL, NULL, NULL },
        { { 'y' }, ACTION_SCALE, NULL, NULL, NULL },
        { { 'e' }, ACTION_SAVE, "e", "export", "export what is in view" },
        BIND_END },
    render,
    act,
    wave_frame_load,
    typed,
    .role = FRAME_SHOWS,
    .pick = pick,
};
