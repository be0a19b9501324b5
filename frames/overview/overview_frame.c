/* Frame 1 as the overview: its keys, and how table and details share the room. */
#include "frames/frames.h"
#include "frames/overview/drawing.h"

enum { DETAILS_ROWS = 3, CHARTED_ROWS = 11, LINE_ROWS_MAX = 3, WAVE_LINES_MAX = 24 };

static struct overview_listing list(const struct screen *screen)
{
    const struct model *model = screen_model(screen);

    return overview_list(model->overview, &screen->overview, &model->info.timebase,
                         screen->station->condition != CONDITION_LIVE);
}

/* Also what had left the backlog by the time that the scan was done. */
static double gap_share(const struct overview *overview)
{
    const struct summary *run = overview->rows.count ? &overview->rows.items[0].results.run : NULL;
    uint64_t length = run ? run->end - run->start : 0;

    return length ? 1 - quotient_to_double(run->covered + run->count.unknown, length) : 0;
}

static void draw_heading(struct area row, const struct screen *screen,
                         const struct overview_listing *listing)
{
    const struct overview *overview = listing->overview;
    struct label length = listing_length(listing, listing->time.end - listing->time.start, 4);
    size_t more = listing->left_out;
    int x = area_text(row, 1, 0, ROLE_HEADING, "Overview") + 2;

    if (listing->span == OVERVIEW_LATELY)
        row.width =
            area_text_before(row, row.width - 1, 0, ROLE_DIM,
                             label_printf("load and rate of the last %s", length.text).text);
    else
        row.width = area_text_before(
            row, row.width - 1, 0, ROLE_DIM,
            label_printf("%s from %s", length.text, screen_moment(screen, listing->time.start).text)
                .text);
    row.width -= 2;
    if (listing->faults > 0)
        x = area_printf(row, x, 0, ROLE_WARNING, "%zu flagged", listing->faults) + 2;
    if (gap_share(overview) > 0)
        x = area_printf(row, x, 0, ROLE_WARNING, "%s in gaps",
                        chart_percent(gap_share(overview), 2).text) +
            2;
    if (listing->view->filter)
        x = area_printf(row, x, 0, ROLE_KEY, "/%s", listing->view->filter) + 2;
    if (more > 0)
        x = area_printf(row, x, 0, ROLE_DIM, "a shows %s more", units_grouped(more).text) + 2;
    if (overview->left_out > 0)
        area_printf(row, x, 0, ROLE_DIM, "%s not looked at",
                    units_grouped(overview->left_out).text);
}

static void draw_listing(struct screen *screen, struct area area,
                         const struct overview_listing *listing)
{
    int lines = (int)listing->lines.count;
    int rows = listing->by_scope ? 1 : CLAMP((area.height - 1) * 3 / 5 / lines, 1, LINE_ROWS_MAX);

    while (rows > 1 && area.height - 1 - rows * lines < CHARTED_ROWS)
        rows--;

    int details = area.height >= 3 * CHARTED_ROWS ? CHARTED_ROWS : DETAILS_ROWS;
    struct area table = area_take_top(&area, MIN(1 + rows * lines, area.height - details));

    overview_draw_table(table, listing, rows, &screen->overview.top);

    size_t end = screen->overview.top + (size_t)((table.height - 1) / rows);
    size_t below = 0;

    for (size_t i = end; i < listing->lines.count; i++)
        below += listing->lines.items[i].type != LINE_SCOPE;
    overview_draw_details(area, screen, listing, below);
}

static void render(struct screen *screen, struct area area)
{
    struct overview_listing listing = list(screen);
    const struct overview *overview = listing.overview;

    if (overview->scanning) {
        picture_draw_notice(area, "looking at the first edges, to tell what each line is");
    } else {
        draw_heading(area_take_top(&area, 1), screen, &listing);
        if (*overview->failure.text && !condition_is_fault(screen->station->condition))
            area_take_top(&area, area_paragraph(area_part(area, 1, 0, area.width - 2, 3), 0,
                                                ROLE_ERROR, overview->failure.text));
        if (listing.lines.count > 0)
            draw_listing(screen, area, &listing);
        else
            picture_draw_notice(area, listing.view->filter ? "no row matches; Esc shows them all"
                                                           : "there are no rows; b shows the bars");
    }
    free(listing.lines.items);
}

static void choose(struct screen *screen, const struct overview_listing *listing, size_t line)
{
    screen->overview.chosen = true;
    screen->overview.row = (size_t)(listing->lines.items[line].row - listing->overview->rows.items);
}

/* A scope's heading is passed over. */
static bool move(struct screen *screen, const struct overview_listing *listing, enum action action)
{
    uint64_t line = listing->cursor;

    if (!action_moves(action, &line, listing->lines.count, (uint64_t)screen->height / 2))
        return false;
    if (listing->lines.items[line].type == LINE_SCOPE && line > 0 && line < listing->cursor)
        line--;
    choose(screen, listing, line);
    return true;
}

static void find_flag(struct screen *screen, const struct overview_listing *listing)
{
    for (size_t i = 1; i <= listing->lines.count; i++) {
        size_t line = (listing->cursor + i) % listing->lines.count;

        if (listing->lines.items[line].fault) {
            choose(screen, listing, line);
            return;
        }
    }
    screen_say(screen, ROLE_DIM, "No row here has an error or a hang.");
}

/* With the other rows around it, for whatever else happened then. */
static void list_wave_rows(const struct overview_listing *listing, const struct listed_row *line,
                           word_list *out)
{
    const struct overview *overview = listing->overview;
    const struct overview_row *row = line->row;

    for (size_t i = 0; line->type == LINE_IDLE && i < overview->rows.count; i++)
        if (listed_row_has(line, &overview->rows.items[i]) && out->count < WAVE_LINES_MAX)
            words_add_all(out, &overview->rows.items[i].lines);
    if (line->type == LINE_IDLE)
        return;
    if (row->kind == OVERVIEW_BUS || row->lines.count == 0)
        words_add(out, row->signal);
    if (row->kind != OVERVIEW_BUS || !row->recorded)
        words_add_all(out, &row->lines);
    for (size_t i = 0; !row->recorded && i < listing->lines.count && out->count < WAVE_LINES_MAX;
         i++) {
        const struct listed_row *other = &listing->lines.items[i];

        if (other->type != LINE_ROW || other == line)
            continue;
        words_add(out, other->row->lines.count == 1 && other->row->kind != OVERVIEW_BUS
                           ? other->row->lines.items[0]
                           : other->row->signal);
    }
}

/* With a length of 0 it is on the whole run. */
static void set_wave(struct screen *screen, const struct overview_listing *listing,
                     struct elapsed time, const char *what)
{
    const struct listed_row *line = listing_current(listing);
    char *name = listed_name(listing, line);
    char *caption = memory_format("%s %s", what, name);
    word_list rows = { 0 };

    list_wave_rows(listing, line, &rows);
    wave_frame_open(
        screen, &(struct wave_target){
                    .rows = &rows,
                    .ticks = { time.began, time.length ? time.began + time.length : TICK_NEVER },
                    .caption = time.length && *what ? caption : NULL });
    words_free(&rows);
    free(caption);
    free(name);
}

static void show_wave(struct screen *screen, const struct overview_listing *listing,
                      struct elapsed time, const char *what)
{
    choose(screen, listing, listing->cursor);
    set_wave(screen, listing, time, what);
    screen_visit_wave(screen, NULL);
}

bool overview_frame_open_hang(struct screen *screen)
{
    const struct model *model = screen_model(screen);

    if (!screen_has_overview(screen) || model->overview->scanning ||
        source_is_shared(model->info.kind) || screen->station->playback.model)
        return false;

    struct overview_view fresh = { 0 };
    struct overview_listing listing =
        overview_list(model->overview, &fresh, &model->info.timebase, true);
    bool hangs = listing.lines.count > 0 && listing_current(&listing)->fault >= FAULT_HANG;

    if (hangs)
        set_wave(screen, &listing, listing_current(&listing)->longest, "longest");
    free(listing.lines.items);
    return hangs;
}

static void show_trouble(struct screen *screen, const struct overview_listing *listing,
                         enum overview_spot what)
{
    const struct listed_row *line = listing_current(listing);

    if (what == PICK_ERROR || (what == PICK_FLAG && line->fault == FAULT_ERRORS))
        show_wave(screen, listing, line->row->results.error, "an error of");
    else
        show_wave(screen, listing, line->longest, "longest");
}

static void open_display(struct screen *screen, const struct overview_listing *listing,
                         enum display_kind kind)
{
    const struct overview_row *row = listing_current(listing)->row;

    choose(screen, listing, listing->cursor);
    if (listing_current(listing)->type == LINE_IDLE) {
        screen->overview.all = true;
    } else if (row->displays[kind]) {
        free(screen->order);
        screen->order = memory_format("open %s", row->displays[kind]);
    } else {
        screen_say(screen, ROLE_DIM, "This row has no %s; Enter opens its %s.",
                   measurements[kind]->title, measurements[row->opens]->title);
    }
}

static bool act_on_row(struct screen *screen, const struct overview_listing *listing,
                       enum action action)
{
    static const enum display_kind kinds[] = { DISPLAY_HISTORY, DISPLAY_SPECTRUM, DISPLAY_WORDMAP,
                                               DISPLAY_DECODE };

    if (action == ACTION_CHOOSE)
        open_display(screen, listing, listing_current(listing)->row->opens);
    else if (action >= ACTION_OPEN_HISTORY && action <= ACTION_OPEN_DECODE)
        open_display(screen, listing, kinds[action - ACTION_OPEN_HISTORY]);
    else if (action == ACTION_WAVEFORM)
        show_trouble(screen, listing, PICK_FLAG);
    else if (action == ACTION_NEXT_MATCH)
        find_flag(screen, listing);
    else
        return move(screen, listing, action);
    return true;
}

static void set_filter(struct overview_view *view, const char *text)
{
    free(view->filter);
    view->filter = *text ? memory_text(text) : NULL;
}

static void sort(struct overview_view *view, enum overview_column column)
{
    view->reversed = view->sort == column && !view->reversed;
    view->sort = column;
    view->top = 0;
}

static bool act_on_view(struct screen *screen, enum action action)
{
    struct overview_view *view = &screen->overview;

    if (action == ACTION_SEARCH)
        screen_ask(screen, action, "Filter", view->filter ? view->filter : "");
    else if (action == ACTION_BACK && view->filter)
        set_filter(view, "");
    else if (action == ACTION_BACK && screen->station->held)
        screen_order(screen, "hold", NULL);
    else if (action == ACTION_COARSER || action == ACTION_FINER)
        sort(view,
             (view->sort + (action == ACTION_FINER ? 1 : OVERVIEW_COLUMNS - 1)) % OVERVIEW_COLUMNS);
    else if (action == ACTION_INVERT)
        sort(view, view->sort ? view->sort : COLUMN_NAME);
    else if (action == ACTION_ADD)
        view->all = !view->all;
    else if (action == ACTION_WHOLE_RUN)
        view->whole_run = !view->whole_run;
    else if (action == ACTION_BARS || action == ACTION_CLEAR || action == ACTION_FIT)
        screen_order(screen,
                     action == ACTION_BARS  ? "bars"
                     : action == ACTION_FIT ? "scan"
                                            : "clear",
                     NULL);
    else
        return false;
    return true;
}

static bool act(struct screen *screen, enum action action)
{
    if (act_on_view(screen, action))
        return true;

    struct overview_listing listing = list(screen);
    bool acted = listing.lines.count > 0 && act_on_row(screen, &listing, action);

    free(listing.lines.items);
    return acted;
}

static void typed(struct screen *screen, bool done)
{
    (void)done;
    set_filter(&screen->overview, typing_text(&screen->typing));
}

/* A click chooses a row, and a second one opens it. */
static void pick(struct screen *screen, const struct spot *spot)
{
    enum overview_spot what = spot->kind == SPOT_ITEM ? spot->value % PICKS : PICKS;
    struct overview_listing listing = list(screen);
    size_t before = listing.cursor;

    if (what == PICK_COLUMN) {
        sort(&screen->overview, (enum overview_column)(spot->value / PICKS));
    } else if (what != PICKS) {
        screen->overview.chosen = true;
        screen->overview.row = spot->value / PICKS;
        free(listing.lines.items);
        listing = list(screen);
    }
    if (listing.lines.count > 0 && what == PICKS)
        show_wave(screen, &listing, (struct elapsed){ spot->length, spot->value }, "");
    else if (listing.lines.count > 0 && what == PICK_ROW && listing.cursor == before)
        act_on_row(screen, &listing, ACTION_CHOOSE);
    else if (listing.lines.count > 0 && what != PICK_ROW && what != PICK_COLUMN)
        show_trouble(screen, &listing, what);
    free(listing.lines.items);
}

const struct frame_class overview_frame = {
    "activity",
    "Activity",
    "What each line, word or bus is, and does. Load is the share of the time that it is active; "
    "a line that rests high, as !IRQ, is active while low. A flag marks errors, or a duration far "
    "longer than the rest.",
    (const struct binding[]){
        { { PRESS_ENTER }, ACTION_CHOOSE, "Enter", "open", "open the display that suits it" },
        { { 'w' }, ACTION_WAVEFORM, "w", "waveform", "waveform at its flag or longest" },
        { { '/' }, ACTION_SEARCH, "/", "filter", "filter by name, kind or flag" },
        { { '<', '>' }, ACTION_COARSER, "< >", "sort", "sort by another column" },
        { { ',', '.' }, ACTION_COARSER, NULL, NULL, NULL },
        { { 'b' }, ACTION_BARS, "b", "bars", "bars instead, and back" },
        BIND_UP_DOWN(NULL, "a row; also PgUp, Home, End"),
        { { PRESS_PAGE_UP, PRESS_PAGE_DOWN, PRESS_HOME, PRESS_END },
          ACTION_PAGE_UP,
          NULL,
          NULL,
          NULL },
        { { 'n' }, ACTION_NEXT_MATCH, "n", NULL, "the next row with a flag" },
        { { 'h', 'd', 'v' }, ACTION_OPEN_HISTORY, "h d v", NULL, "its history, durations, values" },
        { { 'x' }, ACTION_OPEN_DECODE, "x", NULL, "a bus's transfers" },
        { { 'i' }, ACTION_INVERT, "i", NULL, "reverse the order" },
        { { 'a' }, ACTION_ADD, "a", NULL, "all signals, one by one" },
        { { 'l' }, ACTION_WHOLE_RUN, "l", NULL, "lately, or the whole run" },
        { { 'f' }, ACTION_FIT, "f", NULL, "find what the lines are, anew" },
        { { 'c' }, ACTION_CLEAR, "c", NULL, "clear all; begin a new run" },
        BIND_END },
    .render = render,
    .act = act,
    .typed = typed,
    .role = FRAME_SHOWS,
    .kinds = 1U << DISPLAY_ACTIVITY,
    .pick = pick,
};
