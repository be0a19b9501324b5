#include "pdu/console/preview.h"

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
    words_free(&session->previewed);
}

void preview_drop(struct session *session)
{
    if (session->station.preview)
        feed_drop(session->feed, UNIT_PREVIEW);
    if (session->station.levels)
        feed_drop(session->feed, UNIT_LEVELS);
    preview_forget(session);
}

/* Five columns a second as the source plays; or for a file that is measured at once, all of it. */
static struct ratio column_ticks(const struct session *session)
{
    const struct timebase *base = &session->feed->info.timebase;
    struct pace pace = session->pace.ticks_per_ns > 0 ? session->pace : pace_from(base, 0, 1);
    uint64_t ticks = (uint64_t)MIN(pace.ticks_per_ns * (double)COLUMN_NS * 0.99, 0x1p60);

    if (session->survey.length != TICK_NEVER)
        ticks = session->catch_up ? session->survey.length / FILE_COLUMNS + 1
                                  : MIN(ticks, session->survey.length / FILE_COLUMNS + 1);
    return timebase_round_up(base, RATIO(MAX(ticks, 1), 1));
}

static struct reading *set_up(struct session *session, const struct display *display, uint16_t unit)
{
    struct error ignored;
    struct plan *plan =
        display->signals.count > 0 ? feed_plan(session->feed, display, unit, 0, &ignored) : NULL;

    return plan ? reading_new(plan) : NULL;
}

void preview_set(struct session *session, const word_list *wish)
{
    struct station *station = &session->station;
    struct display all = { .kind = DISPLAY_STATE };
    struct display counted = { .kind = DISPLAY_ACTIVITY };

    session_settle(session);
    preview_drop(session);
    for (size_t i = 0; i < wish->count; i++) {
        bool sensor = scope_is_sensor(&session->feed->scope, wish->items[i]);

        words_add(&session->previewed, wish->items[i]);
        words_add(sensor ? &counted.signals : &all.signals, wish->items[i]);
    }
    station->levels = set_up(session, &all, UNIT_LEVELS);
    for (size_t i = 0; station->levels && i < station->levels->plan->columns.count; i++)
        if (!station->levels->plan->columns.items[i].word)
            words_add(&counted.signals, station->levels->plan->columns.items[i].name);
    station->preview = set_up(session, &counted, UNIT_PREVIEW);
    if (station->preview) {
        struct ratio interval = station->preview->plan->interval = column_ticks(session);

        station->preview->tracked = true;
        EMIT(feed_code(session->feed), START, UNIT_PREVIEW, interval.num, interval.den);
    }
    session->needs_replay |= wish->count > 0;
    display_free(&all);
    display_free(&counted);
    session_commit(session);
}

bool preview_take(struct session *session, const struct record *record)
{
    struct reading *reading =
        record->type == RECORD_COUNTS && record->unit == UNIT_PREVIEW ? session->station.preview
        : record->type == RECORD_STATE && record->unit == UNIT_LEVELS ? session->station.levels
                                                                      : NULL;

    if (reading)
        reading_apply(reading, record);
    session->changed |= reading != NULL;
    return reading != NULL;
}
