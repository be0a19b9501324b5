/* What the waveform is opened on: its rows, and the worst cases and alerts that it goes through. */
#include "frames/frames.h"
#include "frames/overview/overview.h"
#include "frames/wave/wave_pane.h"

enum { COMPANY_MAX = 8 };

static void add_rows_of(struct display *rows, const struct plan *plan, size_t most)
{
    for (size_t i = 0; i < plan->columns.count && rows->signals.count < most; i++) {
        word_list signals = { 0 };

        if (!plan->columns.items[i].bus || plan->display.kind == DISPLAY_DECODE || i == 0)
            plan_list_signals(plan, &plan->columns.items[i], &signals);
        for (size_t k = 0; k < signals.count && rows->signals.count < most; k++)
            if (words_find(&rows->signals, signals.items[k]) == rows->signals.count)
                words_add(&rows->signals, signals.items[k]);
        words_free(&signals);
    }
}

/* What is shown for want of a choice, up to `most` rows in all. A diskette shows all that it has.
 */
static void add_usual_rows(struct display *rows, const struct screen *screen, size_t most)
{
    const struct reading *reading = NULL;
    size_t had = rows->signals.count;

    if (screen->station->playback.model && had > 0)
        words_add(&rows->signals, "*");
    if (screen->station->playback.model)
        return;
    for (size_t i = 0; (reading = model_find(screen_model(screen), DISPLAY_DECODE, i)); i++)
        add_rows_of(rows, reading->plan, most);
    overview_list_wave_rows(screen_has_overview(screen) ? screen_model(screen)->overview : NULL,
                            most, &rows->signals);
    if ((rows->signals.count == had || !screen_has_overview(screen)) &&
        (reading = screen_reading(screen, DISPLAY_STATE)))
        add_rows_of(rows, reading->plan, most);
}

static void choose_rows(struct screen *screen, const struct wave_target *target)
{
    static const enum display_option namings[] = { DISPLAY_NAMES, DISPLAY_ELF };
    struct display rows = { .kind = DISPLAY_STATE };

    if (target->rows)
        words_add_all(&rows.signals, target->rows);
    if (target->plan)
        add_rows_of(&rows, target->plan, WAVE_ROWS_MAX);
    for (size_t i = 0; target->plan && i < COUNT_OF(namings); i++)
        rows.options[namings[i]] = memory_text(target->plan->display.options[namings[i]]);

    if (plan_is_clocked(target->plan))
        words_add(&rows.signals, target->plan->display.options[DISPLAY_CLOCK]);

    size_t own = rows.signals.count;

    if (!display_gives_names(&rows)) /* else other words would get those names */
        add_usual_rows(&rows, screen, MIN(own + COMPANY_MAX, WAVE_ROWS_MAX));
    wave_pane_set_rows(screen->wave, rows, own);
    screen->wave->rows_chosen = true;
    screen->wave->row = 0;
}

static void add_once(word_list *signals, const char *text)
{
    if (signals->count < WAVE_ROWS_MAX && words_find(signals, text) == signals->count)
        words_add(signals, text);
}

static void add_displays_rows(struct display *rows, const struct model *model, bool activity)
{
    for (size_t i = 0; i < model->readings.count; i++) {
        const struct plan *plan = model->readings.items[i]->plan;

        /* A word map has no moment to go to, and a bus's fields cost more than all else. */
        if ((plan->display.kind == DISPLAY_ACTIVITY) != activity ||
            plan->display.kind == DISPLAY_WORDMAP)
            continue;
        add_rows_of(rows, plan, WAVE_ROWS_MAX);
        if (plan_is_clocked(plan))
            add_once(&rows->signals, plan->display.options[DISPLAY_CLOCK]);
    }
}

static void add_overview_rows(word_list *signals, const struct overview *overview, bool idle)
{
    for (size_t i = 0; overview && i < overview->rows.count; i++) {
        const struct overview_row *row = &overview->rows.items[i];

        if (overview_row_is_idle(row) != idle)
            continue;
        if (row->kind == OVERVIEW_BUS || row->lines.count != 1)
            add_once(signals, row->signal);
        for (size_t k = 0; k < row->lines.count; k++)
            add_once(signals, row->lines.items[k]);
    }
}

void wave_frame_list_rows(const struct model *model, word_list *out)
{
    struct display rows = { .signals = *out };

    add_displays_rows(&rows, model, false);
    add_overview_rows(&rows.signals, model->overview, false);
    add_overview_rows(&rows.signals, model->overview, true);
    add_displays_rows(&rows, model, true);
    *out = rows.signals;
}

/* Only a source that can be read again tells when a cycle of a display's own clock was. */
static bool can_count_cycles(const struct screen *screen, const struct plan *plan)
{
    const struct model *model = screen_model(screen);

    for (size_t i = 0; i < model->readings.count; i++)
        if (model->readings.items[i]->plan == plan && model->readings.items[i]->began_late)
            return false;
    return !source_is_shared(model->info.kind) && !screen->station->playback.model;
}

static void open_at(struct wave_pane *pane, const struct plan *plan, struct time_range ticks,
                    const char *caption)
{
    if (!plan_is_clocked(plan) || ticks.end == TICK_NEVER) {
        wave_pane_open(pane, ticks, caption);
        return;
    }
    wave_pane_open_cycles(pane, plan->display.options[DISPLAY_CLOCK], ticks, caption);
}

bool wave_frame_open(struct screen *screen, const struct wave_target *target)
{
    if (plan_is_clocked(target->plan) && target->ticks.end != TICK_NEVER &&
        !can_count_cycles(screen, target->plan)) {
        screen_say(screen, ROLE_WARNING,
                   "This display counts cycles of its own clock, whose times are not known here.");
        return false;
    }
    if (target->rows || target->plan)
        choose_rows(screen, target);
    open_at(screen->wave, target->plan, target->ticks, target->caption);
    if (target->to_error)
        wave_pane_begin_hunt(
            screen->wave,
            (struct wave_hunt){ .kind = HUNT_ERROR, .from = target->ticks.start, .arrives = true });
    return true;
}

void wave_frame_load(struct screen *screen)
{
    struct wave_pane *pane = screen->wave;
    struct display rows = { .kind = DISPLAY_STATE };

    if (pane->rows_chosen)
        return;
    add_usual_rows(&rows, screen, WAVE_USUAL_ROWS);
    pane->provisional = screen_model(screen)->overview && screen_model(screen)->overview->scanning;
    wave_pane_set_rows(pane, rows, rows.signals.count);
    if (!pane->opened && !overview_frame_open_hang(screen))
        wave_pane_open_anywhere(pane);
}

static void go_to_alert(struct screen *screen, size_t place)
{
    const struct alert *alert = &screen->alerts.items[place];

    wave_pane_open(screen->wave, (struct time_range){ alert->tick, alert->tick }, alert->text);
    screen->wave->alert = 1 + place;
}

void wave_frame_visit_alert(struct screen *screen, uint64_t tick)
{
    size_t place = screen->alerts.count;

    while (place > 0 && tick != TICK_NEVER && screen->alerts.items[place - 1].tick != tick)
        place--;
    if (place == 0 && tick == TICK_NEVER) {
        screen_say(screen, ROLE_DIM, "There has been no alert, and no expectation has failed.");
        return;
    }
    screen_visit_wave(screen, &(struct wave_target){ .ticks = { tick, tick } });
    if (place > 0)
        go_to_alert(screen, place - 1);
}

/* From anywhere but one of the cases, either way leads to the worst. */
static size_t next_case(const worst_case_list *cases, const struct wave_pane *pane, bool back)
{
    size_t place = worst_cases_find(cases, pane->subject);

    return place < cases->count ? (place + (back ? cases->count - 1 : 1)) % cases->count : 0;
}

static void go_to_next_duration(struct screen *screen, const struct reading *reading, bool back)
{
    struct wave_pane *pane = screen->wave;
    worst_case_list cases = { 0 };

    if (reading)
        cases =
            worst_cases_of(reading, plan_base(reading->plan, &screen_model(screen)->info.timebase));
    if (cases.count == 0) {
        screen_say(screen, ROLE_DIM, "The spectrum has timed nothing yet; frame 9 sets it up.");
        return;
    }

    const struct worst_case *next = &cases.items[next_case(&cases, pane, back)];

    if (worst_cases_find(&cases, pane->subject) < cases.count)
        open_at(pane, reading->plan, next->ticks, next->caption.text);
    else
        wave_frame_open(screen, &(struct wave_target){ .plan = reading->plan,
                                                       .ticks = next->ticks,
                                                       .caption = next->caption.text });
    free(cases.items);
}

void wave_frame_next_worst(struct screen *screen, bool back)
{
    struct wave_pane *pane = screen->wave;

    if (pane->alert && (back ? pane->alert > 1 : pane->alert < screen->alerts.count)) {
        go_to_alert(screen, back ? pane->alert - 2 : pane->alert);
    } else if (pane->alert) {
        screen_say(screen, ROLE_DIM, "There is no %s alert.", back ? "earlier" : "later");
    } else if (pane->kept.count > 0) {
        const struct worst_case *next = &pane->kept.items[next_case(&pane->kept, pane, back)];

        wave_pane_open(pane, next->ticks, next->caption.text);
    } else {
        go_to_next_duration(screen, screen_reading(screen, DISPLAY_SPECTRUM), back);
    }
}
