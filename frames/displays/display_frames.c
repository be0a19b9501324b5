/* Frames 1 to 5: the keys of the displays. Their pictures stand in the files beside this one. */
#include "frames/displays/decode_picture.h"
#include "frames/displays/durations_picture.h"
#include "frames/displays/ways_in.h"
#include "frames/displays/wordmap_picture.h"
#include "frames/frames.h"
#include "signals-lib/measurements/spectrum.h"

#define BIND_NEXT                                                                  \
    {                                                                              \
        { 'n' }, ACTION_NEXT_DISPLAY, "n", "next", "the next display of this kind" \
    }
#define BIND_RUN(brief)                                               \
    {                                                                 \
        { 'w' }, ACTION_WHOLE_RUN, "w", brief, "whole run, or latest" \
    }
#define BIND_MEASURE(brief)                                    \
    {                                                          \
        { 'v' }, ACTION_MEASURE, "v", brief, "duty, or pulses" \
    }
#define BIND_SCALE                                                    \
    {                                                                 \
        { 'y' }, ACTION_SCALE, "y", NULL, "y axis: auto, full or log" \
    }
#define BIND_WAVEFORM(help)                                         \
    {                                                               \
        { PRESS_ENTER }, ACTION_WAVEFORM, "Enter", "waveform", help \
    }
#define BIND_CLEAR                                                     \
    {                                                                  \
        { 'c' }, ACTION_CLEAR, "c", NULL, "clear all; begin a new run" \
    }

static void render(struct screen *screen, struct area area)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    size_t count = screen_count(screen, screen->kind);
    struct view *view = &screen->views[screen->kind];
    struct picture picture = ways_in_picture(screen);

    view->stopped = screen->station->playback.model || screen->station->condition != CONDITION_LIVE;
    view->place = count > 1
                      ? label_printf("%zu/%zu", screen->shown[screen->kind] % count + 1, count)
                      : (struct label){ "" };
    if (reading)
        picture_draw(area, &picture);
    else
        picture_draw_notice(area, screen->station->playback.model
                                      ? "the diskette has no such display"
                                      : "nothing to measure yet; s sets this display up");
}

void frame_set_option(struct screen *screen, enum display_option option, const char *value)
{
    struct display display = display_copy(&screen_reading(screen, screen->kind)->plan->display);
    struct error err;

    if (!display_set(&display, option, value, &err))
        screen_say(screen, ROLE_ERROR, "%s", err.text);
    screen_order_display(screen, &display);
}

void frame_next_display(struct screen *screen)
{
    size_t count = screen_count(screen, screen->kind);
    enum display_kind other = screen_other_kind(screen);

    screen->shown[screen->kind] = (screen->shown[screen->kind] + 1) % MAX(count, 1);
    screen->views[screen->kind].selecting = false;
    if (other != DISPLAY_KINDS && screen->shown[screen->kind] == 0)
        screen->kind = other;
    else if (count <= 1)
        screen_say(screen, ROLE_DIM, "This is the only %s display. In its setup, a adds another.",
                   measurements[screen->kind]->name);
}

static void next_choice(struct screen *screen, const struct display *display,
                        enum display_option option)
{
    struct form form = { 0 };

    form_add(&form, (struct form_field){ .choices = display_option_table[option].value },
             display->options[option]);
    form_field_next_choice(form.fields);
    frame_set_option(screen, option, form.fields->text);
    if (option == DISPLAY_SCALE)
        screen_say(screen, ROLE_DIM, "y axis: %s", form.fields->text);
    form_clear(&form);
}

/* The first move shows the cursor where it stands, at `start`. */
static bool move_cursor(struct view *view, enum action action, uint64_t count, uint64_t page,
                        uint64_t start)
{
    uint64_t cursor = view->selecting ? view->cursor : start;

    if (count == 0 || !action_moves(action, &cursor, count, page))
        return false;
    view->cursor = view->selecting || action_leaps(action) ? cursor : start;
    view->selecting = true;
    return true;
}

static bool act_on_history(struct screen *screen, const struct reading *reading, enum action action)
{
    struct view *view = &screen->views[DISPLAY_HISTORY];
    uint64_t width = (uint64_t)MAX(screen->width - CHART_MARGIN, 1);
    uint64_t total = reading->intervals;
    uint64_t step = view->whole_run ? (total + width - 1) / width : UINT64_C(1) << view->zoom;

    if (action == ACTION_COARSER) {
        view->whole_run |= width << view->zoom >= total;
        view->zoom += !view->whole_run;
    } else if (action == ACTION_FINER && view->whole_run) {
        for (view->zoom = 0; width << (view->zoom + 1) < total;)
            view->zoom++;
        view->whole_run = false;
    } else if (action == ACTION_FINER) {
        view->zoom -= view->zoom > 0;
    } else if (action == ACTION_FIT && total > 0) {
        view->cursor = ways_in_peak(reading);
        view->selecting = true;
    } else if (view->selecting && (action == ACTION_LEFT || action == ACTION_RIGHT)) {
        return move_cursor(view, action == ACTION_LEFT ? ACTION_PAGE_UP : ACTION_PAGE_DOWN, total,
                           step, 0);
    } else {
        return move_cursor(view, action, total, step * width / 2, total - 1);
    }
    return true;
}

static const struct timebase *bins_base(const struct screen *screen, const struct reading *reading)
{
    return spectrum_is_of_duties(reading->plan)
               ? &spectrum_shares_base
               : plan_base(reading->plan, &screen_model(screen)->info.timebase);
}

/* As --bin takes it. */
static struct label bin_text(const struct screen *screen, const struct reading *reading,
                             struct ratio bin)
{
    if (spectrum_is_of_duties(reading->plan))
        return spectrum_label(reading->plan, NULL, quotient_to_double(bin.num, bin.den), 15);
    return screen_time_text(bins_base(screen, reading), bin);
}

static void set_bins(struct screen *screen, const struct reading *reading, struct ratio start,
                     struct label bin)
{
    struct display display = display_copy(&reading->plan->display);
    struct label from = bin_text(screen, reading, start);
    struct error err;

    if (!display_set(&display, DISPLAY_BIN, bin.text, &err) ||
        !display_set(&display, DISPLAY_BIN_START, start.num != 0 ? from.text : NULL, &err))
        screen_say(screen, ROLE_ERROR, "%s", err.text);
    screen_order_display(screen, &display);
}

/* Up and Down go through the listed durations; under a table of keys, on from its last. */
static bool move_in_lists(struct view *view, const struct reading *reading, enum action action)
{
    duration_list listed = durations_listed(reading);
    size_t keys = reading->sums[view->whole_run].record.details.keys.count;
    bool moves = action == ACTION_UP ? view->listed > 0
                                     : action == ACTION_DOWN && listed.count > 0 &&
                                           (view->listed > 0 || keys == 0 ||
                                            (view->selecting && view->cursor + 1 >= keys));

    view->listed = !moves                ? 0
                   : action == ACTION_UP ? view->listed - 1
                                         : MIN(view->listed + 1, listed.count);
    free(listed.items);
    return moves;
}

static bool act_on_spectrum(struct screen *screen, const struct reading *reading,
                            enum action action)
{
    const struct spectrum *run = reading_spectrum(reading, 1);
    const struct timebase *base = bins_base(screen, reading);
    struct view *view = &screen->views[DISPLAY_SPECTRUM];

    if (move_in_lists(view, reading, action))
        return true;
    if (action != ACTION_FIT && action != ACTION_COARSER && action != ACTION_FINER)
        return spectrum_is_keyed(reading->plan)
                   ? move_cursor(view, action,
                                 reading->sums[view->whole_run].record.details.keys.count, 10, 0)
                   : move_cursor(view, action, SPECTRUM_BINS, 5, 0);
    if (run->bin.num == 0 || (action == ACTION_FIT && run->count == 0)) {
        screen_say(screen, ROLE_WARNING, "Nothing has been timed yet to choose bins by.");
    } else if (action == ACTION_FIT) {
        struct spectrum fitted = *run;

        spectrum_choose_bins(&fitted, base, true);
        set_bins(screen, reading, fitted.bin_start, bin_text(screen, reading, fitted.bin));
    } else if (spectrum_is_of_duties(reading->plan)) {
        struct ratio bin =
            action == ACTION_COARSER ? RATIO(2 * run->bin.num, 1) : RATIO(run->bin.num, 3);

        set_bins(screen, reading, run->bin_start,
                 bin_text(screen, reading, timebase_round_up(base, bin)));
    } else {
        set_bins(screen, reading, run->bin_start,
                 screen_round_time(base, run->bin, action == ACTION_COARSER));
    }
    return true;
}

/* Narrowing the mask drops its lowest bit, so that neighbouring values fall together. */
static bool act_on_wordmap(struct screen *screen, const struct reading *reading, enum action action)
{
    struct view *view = &screen->views[DISPLAY_WORDMAP];
    size_t width = reading->plan->columns.items[0].width;
    uint64_t all = low_bits(width);
    uint64_t mask = display_mask(&reading->plan->display) & all;
    uint64_t lowest = mask & -mask;

    if (action != ACTION_COARSER && action != ACTION_FINER)
        return move_cursor(view, action,
                           wordmap_has_bars(reading->plan) ? 32
                                                           : reading->words[view->whole_run].count,
                           (uint64_t)MAX(screen->height - 4, 1), 0);
    if (action == ACTION_COARSER)
        mask = mask == lowest ? mask : mask - lowest;
    else
        mask |= (lowest > 1 ? lowest >> 1 : mask + 1) & all;
    frame_set_option(screen, DISPLAY_MASK,
                     mask == all ? NULL : label_printf("0x%" PRIx64, mask).text);
    return true;
}

/* The cursor counts lines from the last. */
static bool scroll_back(struct screen *screen, enum action action)
{
    struct view *view = &screen->views[DISPLAY_DECODE];
    struct picture picture = ways_in_picture(screen);
    time_range_list lines = decode_line_times(&picture);
    uint64_t last = MAX(lines.count, 1) - 1;

    free(lines.items);
    view->cursor = last - MIN(view->cursor, last);

    bool moved = move_cursor(view, action, lines.count, (uint64_t)screen->height / 2, last);

    view->cursor = last - view->cursor;
    return moved;
}

static bool act_on_picture(struct screen *screen, const struct reading *reading, enum action action)
{
    struct view *view = &screen->views[screen->kind];

    switch (screen->kind) {
    case DISPLAY_ACTIVITY:
        return move_cursor(view, action, reading->plan->columns.count, PICTURE_BARS,
                           MIN(view->cursor, reading->plan->columns.count - 1));
    case DISPLAY_HISTORY:
        return act_on_history(screen, reading, action);
    case DISPLAY_STATE:
        if (!move_cursor(view, action, reading->state_count, 10, reading->state_count - 1))
            return false;
        view->cursor =
            MAX(view->cursor, reading->state_count - MIN(reading->state_count, MODEL_STATES));
        return true;
    case DISPLAY_DECODE:
        return scroll_back(screen, action);
    case DISPLAY_SPECTRUM:
        return act_on_spectrum(screen, reading, action);
    case DISPLAY_WORDMAP:
        return act_on_wordmap(screen, reading, action);
    default:
        return false;
    }
}

static bool act(struct screen *screen, enum action action)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    struct view *view = &screen->views[screen->kind];

    if (action == ACTION_BACK && (view->selecting || view->listed))
        *view = (struct view){ .whole_run = view->whole_run,
                               .cursor = view->cursor,
                               .zoom = view->zoom };
    else if (action == ACTION_OTHER_VIEW)
        screen_turn_state(screen, true);
    else if (action == ACTION_WAVEFORM || action == ACTION_NEXT_ERROR)
        ways_in_follow(screen, action == ACTION_NEXT_ERROR);
    else if (action == ACTION_PREVIOUS_ERROR)
        ways_in_follow_timing(screen);
    else if (action == ACTION_BACK && screen->station->held)
        screen_order(screen, "hold", NULL);
    else if (action == ACTION_NEXT_DISPLAY)
        frame_next_display(screen);
    else if (action == ACTION_WHOLE_RUN)
        view->whole_run = !view->whole_run;
    else if (action == ACTION_BARS)
        screen_order(screen, "overview", NULL);
    else if (action == ACTION_CLEAR)
        screen_order(screen, "clear", NULL);
    else if (reading && action == ACTION_MEASURE && reading->words[1].untimed)
        screen_say(screen, ROLE_DIM, "This word map has only counts, and no times.");
    else if (reading && action == ACTION_MEASURE)
        next_choice(screen, &reading->plan->display, display_find_option(screen->kind, "measure"));
    else if (reading && action == ACTION_SCALE)
        next_choice(screen, &reading->plan->display, DISPLAY_SCALE);
    else if (reading && action == ACTION_AXIS)
        next_choice(screen, &reading->plan->display, DISPLAY_AXIS);
    else
        return reading && reading->plan->columns.count > 0 &&
               act_on_picture(screen, reading, action);
    return true;
}

void frame_pick(struct screen *screen, const struct spot *spot)
{
    struct view *view = &screen->views[screen->kind];

    if (spot->kind == SPOT_TIME) {
        ways_in_visit(screen, (struct time_range){ spot->value, spot->value + spot->length });
        return;
    }
    view->selecting = true;
    view->cursor = spot->value;
    view->listed = 0;
    if (screen->kind != DISPLAY_SPECTRUM && screen->kind != DISPLAY_WORDMAP &&
        screen->kind != DISPLAY_ACTIVITY)
        ways_in_follow(screen, false);
}

const struct frame_class activity_frame = {
    "activity",
    "Activity",
    "How busy each signal is. A bar is the share of the last interval in which its signal was "
    "high, or how often it rose; min, mean and max are over the whole run. A bar that stays near "
    "100% while others idle is the first suspect for a bottleneck.",
    (const struct binding[]){
        BIND_NEXT,
        { { 'b' }, ACTION_BARS, "b", "overview", "the overview instead, and back" },
        { { PRESS_ENTER }, ACTION_WAVEFORM, "Enter", NULL, "the signals' waveform" },
        BIND_LEFT_RIGHT("select", "a signal's exact figures"),
        BIND_PAGES,
        BIND_MEASURE("pulses"),
        BIND_RUN("run"),
        BIND_SCALE,
        BIND_CLEAR,
        BIND_END },
    .render = render,
    .act = act,
    .role = FRAME_SHOWS,
    .kinds = 1U << DISPLAY_ACTIVITY,
    .pick = frame_pick,
};

const struct frame_class history_frame = {
    "history",
    "History",
    "The same against time. A column is an interval. Zoomed out it is the mean of several, with "
    "their peak shaded behind it, so no peak is ever lost. Signals that rise and fall together "
    "often wait for each other. A cross on the base line marks lost data.",
    (const struct binding[]){
        BIND_NEXT,
        BIND_WAVEFORM("the waveform there; or the peak"),
        BIND_LEFT_RIGHT("cursor", "move the cursor"),
        BIND_PAGES,
        { { '<', '>' }, ACTION_COARSER, "< >", "zoom", "zoom out, in" },
        { { ',', '.' }, ACTION_COARSER, NULL, NULL, NULL },
        { { PRESS_WHEEL_DOWN, PRESS_WHEEL_UP }, ACTION_COARSER, NULL, NULL, NULL },
        { { 'f' }, ACTION_FIT, "f", "peak", "find the highest peak" },
        BIND_RUN(NULL),
        BIND_MEASURE(NULL),
        BIND_SCALE,
        BIND_CLEAR,
        BIND_END },
    .render = render,
    .act = act,
    .role = FRAME_SHOWS,
    .kinds = 1U << DISPLAY_HISTORY,
    .pick = frame_pick,
};

const struct frame_class state_frame = {
    "state",
    "State",
    "The waveform, or the lines at the moment of a trigger. The trigger is a rise of a signal, or "
    "the t key. "
    "The table picks out what changed since the triggers before. "
    "This frame also lists the transfers of a bus: type :decode BUS.",
    (const struct binding[]){
        BIND_NEXT,
        BIND_WAVEFORM("the waveform of this line"),
        { { 'v' }, ACTION_OTHER_VIEW, "v", NULL, "the waveform, where it was" },
        { { 'x', 'X' }, ACTION_NEXT_ERROR, "x X", NULL, "the first error; worst timing" },
        { { 't' }, ACTION_TRIGGER, "t", "trigger", "read the lines now" },
        BIND_UP_DOWN("earlier", "an earlier or later trigger"),
        BIND_PAGES,
        BIND_CLEAR,
        BIND_END },
    .render = render,
    .act = act,
    .role = FRAME_SHOWS,
    .kinds = 1U << DISPLAY_STATE | 1U << DISPLAY_DECODE,
    .pick = frame_pick,
};

const struct frame_class spectrum_frame = {
    "spectrum",
    "Spectrum",
    "How long things take. Each pulse width, period or delay falls into one of 32 bins; a shaded "
    "bar at the right counts those that are longer still. p99 is the time that 99% stay within, "
    "and \"at\" is when the longest one began. A word, or a key, gives a table with a row for each "
    "value.",
    (const struct binding[]){ BIND_NEXT,
                              BIND_WAVEFORM("the longest one's waveform"),
                              BIND_LEFT_RIGHT("bin", "a bin's exact count"),
                              BIND_UP_DOWN(NULL, "a key, or a listed duration"),
                              BIND_PAGES,
                              { { 'x' }, ACTION_AXIS, "x", "log", "time axis: linear or log" },
                              { { 'f' }, ACTION_FIT, "f", "fit", "fit the bins to the run" },
                              { { '<', '>' }, ACTION_COARSER, "< >", NULL, "wider, narrower bins" },
                              { { ',', '.' }, ACTION_COARSER, NULL, NULL, NULL },
                              BIND_RUN("run"),
                              BIND_SCALE,
                              BIND_CLEAR,
                              BIND_END },
    .render = render,
    .act = act,
    .role = FRAME_SHOWS,
    .kinds = 1U << DISPLAY_SPECTRUM,
    .pick = frame_pick,
};

const struct frame_class wordmap_frame = {
    "wordmap",
    "Word map",
    "For how long a bus has each value, or how often. A word of up to five bits has a bar for "
    "each; a wider one lists the greatest. Narrowing the mask drops low bits, so addresses fall "
    "together into pages.",
    (const struct binding[]){
        BIND_NEXT,
        BIND_WAVEFORM("the word's waveform"),
        BIND_LEFT_RIGHT("select", "a value's exact figures"),
        { { PRESS_UP, PRESS_DOWN }, ACTION_UP, NULL, NULL, NULL },
        BIND_PAGES,
        { { '<', '>' }, ACTION_COARSER, "< >", "mask", "narrow, widen the mask" },
        { { ',', '.' }, ACTION_COARSER, NULL, NULL, NULL },
        { { 'v' }, ACTION_MEASURE, "v", NULL, "by time, or by count" },
        BIND_RUN("run"),
        BIND_SCALE,
        BIND_CLEAR,
        BIND_END },
    .render = render,
    .act = act,
    .role = FRAME_SHOWS,
    .kinds = 1U << DISPLAY_WORDMAP,
    .pick = frame_pick,
};
