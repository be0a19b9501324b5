#include "pdu/console/session/preview.h"

#include <string.h>

enum { FILE_COLUMNS = 30 };

#define COLUMN_NS (200 * NS_PER_MS)

bool preview_is_of(const struct session *session, const word_list *wish)
{
    bool same = wish->count == session->previewed.count;

    for (size_t i = 0; same && i < wish->count; i++)
        same = strcmp(wish->items[i], session->previewed.items[i]) == 0;
    return same;
}

void preview_forget(struct session *session)
{
    reading_free(session->station.preview);
    reading_free(session->station.levels);
    session->station.preview = session->station.levels = NULL;
    session->preview = session->levels = NULL;
    words_free(&session->previewed);
}

void preview_drop(struct session *session)
{
    origin_remove(session->origin, session->preview);
    origin_remove(session->origin, session->levels);
    preview_forget(session);
}

/* Five columns a second as the source plays; or for a file that is measured at once, all of it. */
static struct ratio column_ticks(const struct session *session)
{
    const struct timebase *base = &session->origin->info->timebase;
    struct pace pace = session->pace.ticks_per_ns > 0 ? session->pace : pace_from(base, 0, 1);
    uint64_t ticks = (uint64_t)MIN(pace.ticks_per_ns * (double)COLUMN_NS * 0.99, 0x1p60);

    if (session->glimpse.length != TICK_NEVER)
        ticks = session->catch_up ? session->glimpse.length / FILE_COLUMNS + 1
                                  : MIN(ticks, session->glimpse.length / FILE_COLUMNS + 1);
    return timebase_round_up(base, RATIO(MAX(ticks, 1), 1));
}

static void take(void *context, const struct plan *plan, const struct record *record)
{
    struct session *session = context;

    reading_apply(plan_has_lines(plan) ? session->station.preview : session->station.levels,
                  record);
    session->changed = true;
}

static struct measurement *set_up(struct session *session, const struct display *display,
                                  struct reading **reading)
{
    struct request request = { .display = display, .sink = { take, session } };
    struct measurement *measurement =
        display->signals.count > 0 ? origin_add(session->origin, &request, &(struct error){ 0 })
                                   : NULL;

    *reading = measurement ? reading_new(plan_copy(measurement->plan)) : NULL;
    return measurement;
}

void preview_set(struct session *session, const word_list *wish)
{
    struct station *station = &session->station;
    struct display all = { .kind = DISPLAY_STATE };
    struct display counted = { .kind = DISPLAY_ACTIVITY };

    session_settle(session);
    preview_drop(session);
    for (size_t i = 0; i < wish->count; i++) {
        bool sensor = scope_is_sensor(session->origin->scope, wish->items[i]);

        words_add(&session->previewed, wish->items[i]);
        words_add(sensor ? &counted.signals : &all.signals, wish->items[i]);
    }
    session->levels = set_up(session, &all, &station->levels);
    for (size_t i = 0; station->levels && i < station->levels->plan->columns.count; i++)
        if (!station->levels->plan->columns.items[i].word)
            words_add(&counted.signals, station->levels->plan->columns.items[i].name);
    session->preview = set_up(session, &counted, &station->preview);
    if (station->preview) {
        session->preview->plan->interval = station->preview->plan->interval = column_ticks(session);
        station->preview->tracked = true;
        origin_start(session->origin, session->preview, &(struct error){ 0 });
    }
    session->needs_replay |= wish->count > 0;
    display_free(&all);
    display_free(&counted);
    session_commit(session);
}
