#include "pdu/console/survey.h"

#include "base/clock.h"
#include "pdu/console/defaults.h"

#define SURVEY_NS (300 * NS_PER_MS)

struct surveyor {
    struct survey survey;
    struct plan *plan;
};

static bool take(void *context, const struct record *record, struct error *err)
{
    struct surveyor *surveyor = context;

    (void)err;
    for (size_t i = 0; record->type == RECORD_COUNTS && surveyor->plan && i < record->counts.count;
         i++)
        if (record->counts.lines[i].pulses > 0)
            words_add(&surveyor->survey.lively, surveyor->plan->columns.items[i].name);
    return true;
}

static void read_a_while(struct surveyor *surveyor, struct feed *feed)
{
    uint64_t deadline_ns = clock_now_ns() + SURVEY_NS;
    struct error ignored;
    bool sound = true;

    EMIT(feed_code(feed), START, 0, 0, 1);
    while (sound && !feed->status.ended && clock_now_ns() < deadline_ns) {
        EMIT(feed_code(feed), ADVANCE, TICK_NEVER);
        feed_run(feed, TICK_NEVER);
        sound = feed_await(feed, &ignored);
    }
    surveyor->survey.estimated = surveyor->survey.length == TICK_NEVER && !feed->status.ended;
    if (feed->status.ended)
        surveyor->survey.length = feed->status.cursor;
    else if (surveyor->survey.estimated && feed->status.progress > 0)
        surveyor->survey.length =
            ratio_floor(RATIO(1000000, feed->status.progress), feed->status.cursor);
    EMIT(feed_code(feed), STOP, 0);
    feed_call(feed, &ignored);
}

/* A fault is passed over here: the measurement itself will meet it, and tell. */
struct survey survey_take(const struct feed *feed, const struct feed_source *source,
                          uint8_t channel)
{
    struct surveyor surveyor = { .survey = { .length = feed->info.length } };
    struct display display = defaults_display(feed->probes, NULL, DISPLAY_ACTIVITY);
    struct error ignored;
    struct feed *second =
        feed->info.kind != SOURCE_FILE
            ? NULL
            : feed_open(feed->master, channel, source, feed->scope.library,
                        (struct feed_listener){ .take = take, .context = &surveyor }, &ignored);

    surveyor.plan = second ? feed_plan(second, &display, 0, 0, &ignored) : NULL;
    if (surveyor.plan)
        read_a_while(&surveyor, second);
    feed_close(second);
    plan_free(surveyor.plan);
    display_free(&display);
    return surveyor.survey;
}
