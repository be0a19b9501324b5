#include "pdu/measure/prescan.h"

#include "base/clock.h"
#include "pdu/measure/defaults.h"
#include "pdu/measure/origin_class.h"

#define GLIMPSE_NS (300 * NS_PER_MS)

/* It has nothing to say but errors. */
static struct origin *open_again(const struct prescan *prescan, struct origin_settings settings,
                                 struct error *err)
{
    settings.link = prescan->origin->link;
    settings.channel = prescan->channel;
    settings.listener = (struct origin_listener){ .go_on = settings.listener.go_on,
                                                  .context = settings.listener.context };
    return origin_open(&settings, err);
}

static bool add_as_one_interval(struct origin *origin, const struct request *request,
                                struct error *err)
{
    struct measurement *measurement = origin_add(origin, request, err);

    if (measurement)
        measurement->plan->interval = RATIO(0, 1);
    return measurement && origin_start(origin, measurement, err);
}

static bool all_have_bins(const struct origin *origin)
{
    for (size_t unit = 0; unit < origin->measurements.count; unit++)
        if (origin->measurements.items[unit]->bin.num == 0)
            return false;
    return origin->measurements.count > 0;
}

/* Until it ends, or the time is up, or all its measurements have bins. */
static bool read_on(const struct prescan *prescan, struct origin *origin, uint64_t until_ns,
                    struct error *err)
{
    if (!origin_begin(origin, err))
        return false;
    while (!all_have_bins(origin) && clock_now_ns() < until_ns) {
        enum move move = origin_advance(origin, TICK_NEVER, err);

        if (move == MOVE_ENDED || move == MOVE_FAULT)
            return move == MOVE_ENDED;
        if (move == MOVE_STARVED)
            origin_wait(origin);
        else if (prescan->show_progress)
            prescan->show_progress(origin);
        if (!origin_goes_on(origin))
            return FAIL(err, "interrupted before anything was measured");
    }
    return origin_settle(origin, err);
}

bool prescan_end(const struct prescan *prescan, uint64_t *end, struct error *err)
{
    struct origin *origin = open_again(prescan, *prescan->settings, err);
    bool ok = origin && read_on(prescan, origin, UINT64_MAX, err);

    if (ok)
        *end = origin->cursor;
    origin_close(origin);
    return ok;
}

bool prescan_bins(const struct prescan *prescan, const measurement_list *spectra, struct error *err)
{
    struct origin *origin = open_again(prescan, *prescan->settings, err);
    bool ok = origin != NULL;

    for (size_t i = 0; ok && i < spectra->count; i++)
        ok = add_as_one_interval(
            origin, &(struct request){ .display = &spectra->items[i]->plan->display }, err);
    ok = ok && read_on(prescan, origin, UINT64_MAX, err);
    for (size_t i = 0; ok && i < spectra->count; i++) {
        const struct plan *plan = spectra->items[i]->plan;
        struct ratio bin = origin->measurements.items[i]->bin;
        struct ratio start = origin->measurements.items[i]->bin_start;

        if (bin.num)
            EMIT(feed_code(prescan->origin->feed), BINS, plan->unit, start.num, start.den, bin.num,
                 bin.den);
    }
    origin_close(origin);
    return ok;
}

static void note_lively(void *context, const struct plan *plan, const struct record *record)
{
    for (size_t i = 0; i < record->counts.count; i++)
        if (record->counts.lines[i].pulses > 0)
            words_add(context, plan->columns.items[i].name);
}

struct glimpse prescan_glimpse(const struct prescan *prescan)
{
    struct glimpse glimpse = { .length = prescan->origin->info->length };
    bool followed =
        prescan->origin->info->kind == SOURCE_PIPE && prescan->settings->source.hints[HINT_FOLLOW];

    if (prescan->origin->info->kind != SOURCE_FILE && !followed)
        return glimpse;

    struct display display = defaults_display(prescan->origin, NULL, DISPLAY_ACTIVITY);
    struct request request = { .display = &display, .sink = { note_lively, &glimpse.lively } };
    struct origin_settings whole = *prescan->settings;
    struct error ignored;

    whole.start = whole.length = NULL;
    /* A simulation takes long over a second, so its intervals go by what it has written by now. */
    if (followed)
        nanosleep(&(struct timespec){ .tv_nsec = GLIMPSE_NS }, NULL);
    whole.source.hints[HINT_FOLLOW] = NULL;

    struct origin *origin = open_again(prescan, whole, &ignored);

    if (origin && origin->info->kind == SOURCE_FILE &&
        add_as_one_interval(origin, &request, &ignored)) {
        bool ended = read_on(prescan, origin, clock_now_ns() + GLIMPSE_NS, &ignored) &&
                     origin->feed->status.ended;

        glimpse.estimated = glimpse.length == TICK_NEVER && !ended;
        if (ended)
            glimpse.length = origin->cursor;
        else if (glimpse.estimated && origin->progress > 0)
            glimpse.length = (uint64_t)MIN((double)origin->cursor / origin->progress, 0x1p63);
        origin_end(origin, &ignored);
    }
    glimpse.estimated |= followed;
    origin_close(origin);
    display_free(&display);
    return glimpse;
}
