#include "pdu/console/displays.h"

#include <string.h>

#include "base/lines.h"
#include "pdu/console/defaults.h"
#include "pdu/console/preview.h"

static size_t index_of(const struct model *model, const struct reading *reading)
{
    size_t index = 0;

    while (index < model->readings.count && model->readings.items[index] != reading)
        index++;
    return index;
}

static struct plan *make_plan(struct session *session, const struct display *display,
                              struct error *err)
{
    uint16_t unit = 0;

    while (session->feed->units[unit].type)
        unit++;

    struct plan *plan =
        feed_plan(session->feed, display, unit,
                  display_number(display, DISPLAY_COUNT, MODEL_STATES_AN_INTERVAL), err);

    if (plan && plan->interval.num == 0)
        plan->interval = session->station.interval;
    return plan;
}

/* Equal signals compile to equal nodes. A new interval spoils only what is counted by interval. */
static bool measures_the_same(const struct plan *a, const struct plan *b)
{
    static const enum display_option deciding[] = { DISPLAY_PERIOD,   DISPLAY_PAIR,
                                                    DISPLAY_BIN,      DISPLAY_BIN_START,
                                                    DISPLAY_LATCH,    DISPLAY_COUNT,
                                                    DISPLAY_COUNTERS, DISPLAY_REPLACE };
    bool same =
        a->columns.count == b->columns.count && a->nodes.count == b->nodes.count &&
        memcmp(a->nodes.items, b->nodes.items, a->nodes.count * sizeof *a->nodes.items) == 0 &&
        (a->display.kind >= DISPLAY_STATE || ratio_compare(a->interval, b->interval) == 0);

    for (size_t i = 0; i < COUNT_OF(deciding); i++)
        same &= b->display.options[deciding[i]]
                    ? display_says(&a->display, deciding[i], b->display.options[deciding[i]])
                    : !a->display.options[deciding[i]];
    return same;
}

static void start_unit(struct session *session, const struct plan *plan)
{
    EMIT(feed_code(session->feed), START, plan->unit, plan->interval.num, plan->interval.den);
    session->needs_replay = true;
}

/* A diskette gets the interval that is under way, and under the plan that measured it. */
static void stop_unit(struct session *session, const struct plan *plan)
{
    EMIT(feed_code(session->feed), STOP, plan->unit);
    if (session->station.recording)
        session_send(session);
}

static void retire_unit(struct session *session, const struct plan *plan)
{
    if (session->station.recording)
        stop_unit(session, plan);
    feed_drop(session->feed, plan->unit);
}

static void keep_results(struct session *session, size_t index, struct plan *plan)
{
    struct reading *reading = session->station.model->readings.items[index];
    struct model *held = session->station.held;

    feed_drop(session->feed, plan->unit);
    plan->unit = reading->plan->unit;
    if (ratio_compare(plan->interval, reading->plan->interval) != 0) {
        stop_unit(session, reading->plan);
        start_unit(session, plan);
    }
    plan_free(reading->plan);
    reading->plan = plan;
    if (held) {
        plan_free(held->readings.items[index]->plan);
        held->readings.items[index]->plan = plan_copy(plan);
        reading_grow(held->readings.items[index], held->readings.items[index]->plan);
    }
}

static bool put(struct session *session, size_t index, const struct display *display, bool afresh,
                struct error *err)
{
    struct model *model = session->station.model;
    struct reading *old = index < model->readings.count ? model->readings.items[index] : NULL;

    if (index == PLAN_UNITS)
        return FAIL(err, "that is more than the limit of %d displays; drop one first", PLAN_UNITS);

    struct plan *plan = make_plan(session, display, err);

    if (!plan)
        return false;
    if (old && !afresh && measures_the_same(old->plan, plan)) {
        keep_results(session, index, plan);
        return true;
    }
    if (old && !session_can_measure(session, err)) {
        feed_drop(session->feed, plan->unit);
        plan_free(plan);
        return false;
    }
    session_hold(session, false);
    if (old)
        retire_unit(session, old->plan);
    else
        ARRAY_PUSH(model->readings, NULL);
    reading_free(old);
    model->readings.items[index] = reading_new(plan);
    start_unit(session, plan);
    return true;
}

static bool append(struct session *session, const struct display *display, struct error *err)
{
    return put(session, session->station.model->readings.count, display, true, err);
}

static void start_from_library(struct session *session, enum display_kind kind, bool tells)
{
    struct error err;

    for (size_t i = 0; i < library_line_count(session->library); i++) {
        const struct library_line *line = library_line(session->library, i);

        if (library_shows(session->library, i) && line->display.kind == kind &&
            !append(session, &line->display, &err) && tells)
            notes_say(&session->notes, "The display on line %zu of the library is left out: %s",
                      i + 1, err.text);
    }
}

static void start_from_suggestions(struct session *session, enum display_kind kind)
{
    char *text = memory_text(session->feed->info.displays);
    struct display display;
    struct error err;

    for (char *rest = text; *rest;) {
        const char *line = lines_next(&rest);
        bool parsed = display_parse(line, &display, &err);

        if (parsed && display.kind == kind && !append(session, &display, &err) &&
            !session->catch_up)
            notes_say(&session->notes, "The source's display \"%.100s\" is left out: %s", line,
                      err.text);
        if (parsed)
            display_free(&display);
    }
    free(text);
}

/* A kind stays lacking while the source has no probe for it. */
static void start_defaults(struct session *session)
{
    FOR_EACH_BIT (bit, session->lacking) {
        enum display_kind kind = (enum display_kind)bit;
        struct display display =
            defaults_display(session->feed->probes, &session->survey.lively, kind);
        bool empty = session->feed->info.growing && display.signals.count == 0;

        if (model_find(session->station.model, kind, 0) ||
            (!empty && append(session, &display, &(struct error){ 0 })))
            session->lacking &= ~(1U << kind);
        display_free(&display);
    }
}

void displays_start(struct session *session)
{
    const struct model *model = session->station.model;

    for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++)
        start_from_library(session, kind, !session->catch_up);
    for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++) {
        if (!model_find(model, kind, 0) && model->readings.count < PLAN_UNITS)
            start_from_suggestions(session, kind);
        session->lacking |= 1U << kind;
    }
    start_defaults(session);
}

void displays_welcome(struct session *session)
{
    uint32_t entries = (uint32_t)probes_entry_count(session->feed->probes);

    feed_grow_readings(session->feed, session->station.model);
    if (!session->feed->info.growing || session->entries_seen == entries || session->station.held)
        return;
    session->entries_seen = entries;
    if (!session->lacking)
        return;

    const struct notes *notes = session->feed->scope.notes;

    session->feed->scope.notes = NULL;
    for (enum display_kind kind = 0; kind < DISPLAY_KINDS; kind++)
        if (!model_find(session->station.model, kind, 0) && (session->lacking >> kind & 1))
            start_from_library(session, kind, false);
    session->feed->scope.notes = notes;
    start_defaults(session);
}

bool displays_set(struct session *session, const struct reading *old, const struct display *display,
                  struct error *err)
{
    unsigned kind = 1U << display->kind; /* `display` may be the old one's, which goes */

    session_settle(session);

    bool sound = put(session, index_of(session->station.model, old), display, false, err);

    session_commit(session);
    session->unsaved |= sound ? kind : 0;
    return sound;
}

void displays_drop(struct session *session, const struct reading *reading)
{
    struct model *model = session->station.model;
    size_t index = index_of(model, reading);

    session_settle(session);
    session_hold(session, false);
    session->unsaved |= 1U << reading->plan->display.kind;
    retire_unit(session, reading->plan);
    reading_free(model->readings.items[index]);
    for (model->readings.count--; index < model->readings.count; index++)
        model->readings.items[index] = model->readings.items[index + 1];
    session_commit(session);
}

static void refresh(struct session *session, bool afresh, const char *from, const char *to)
{
    const struct model *model = session->station.model;
    struct error err;

    session_settle(session);
    preview_drop(session);
    for (size_t i = 0; i < model->readings.count; i++) {
        struct display display = display_copy(&model->readings.items[i]->plan->display);

        if (from)
            library_rename_in_display(&display, from, to);
        if (!put(session, i, &display, afresh, &err))
            notes_say(&session->notes, "A display goes on as it was: %s", err.text);
        display_free(&display);
    }
    session_commit(session);
}

void displays_refresh(struct session *session, bool afresh)
{
    refresh(session, afresh, NULL, NULL);
}

void displays_follow_library(struct session *session, const char *from, const char *to)
{
    refresh(session, false, from, to);
}
