#include "frames/displays/ways_in.h"

#include "frames/displays/decode_picture.h"
#include "frames/displays/durations_picture.h"
#include "frames/displays/worst_cases.h"
#include "signals-lib/measurements/spectrum.h"

struct picture ways_in_picture(struct screen *screen)
{
    const struct reading *reading = screen_reading(screen, screen->kind);
    const struct source_info *info = &screen_model(screen)->info;

    return (struct picture){ .base = plan_base(reading ? reading->plan : NULL, &info->timebase),
                             .reading = reading,
                             .view = &screen->views[screen->kind],
                             .cycle_times = info->cycle_times };
}

uint64_t ways_in_peak(const struct reading *reading)
{
    enum measure measure = reading_measure(reading);
    const struct series *best = reading->series;

    for (const struct series *lane = best; lane < reading->series + reading->plan->columns.count;
         lane++)
        if (lane->run.most[measure] - summary_mean(&lane->run, measure) >
            best->run.most[measure] - summary_mean(&best->run, measure))
            best = lane;
    return track_find_peak(&best->track, measure);
}

static bool spectrum_ticks(const struct picture *picture, struct time_range *out)
{
    const struct reading *reading = picture->reading;
    const struct view *view = picture->view;
    const struct record *record = &reading->sums[view->whole_run].record;
    const struct spectrum *spectrum = &record->spectrum;
    duration_list listed = durations_listed(reading);
    struct elapsed duration = { 0 };

    if (view->selecting && view->cursor < record->details.keys.count)
        spectrum = &spectrum_key_at(reading->plan, &record->details, view->cursor)->spectrum;

    bool found = spectrum_worst(spectrum, &duration);

    if (view->listed > 0 && view->listed <= listed.count) {
        duration = listed.items[view->listed - 1].time;
        found = true;
    }
    free(listed.items);
    *out = worst_case_ticks(reading->plan, duration);
    return found;
}

static bool history_ticks(const struct picture *picture, struct time_range *out)
{
    uint64_t interval =
        picture->view->selecting ? picture->view->cursor : ways_in_peak(picture->reading);
    struct summary summary =
        track_summarise(&picture->reading->series[0].track, interval, interval + 1);

    *out = (struct time_range){ summary.start, summary.end };
    return summary.end > summary.start;
}

static bool state_ticks(const struct picture *picture, struct time_range *out)
{
    uint64_t count = picture->reading->state_count;
    uint64_t oldest = count - MIN(count, MODEL_STATES);
    uint64_t index =
        picture->view->selecting ? CLAMP(picture->view->cursor, oldest, count - 1) : count - 1;

    out->start = out->end = reading_state(picture->reading, index).start;
    return count > 0;
}

static bool decode_ticks(const struct picture *picture, struct time_range *out)
{
    time_range_list lines = decode_line_times(picture);
    size_t back = picture->view->selecting ? picture->view->cursor : 0;

    if (back < lines.count)
        *out = lines.items[lines.count - 1 - back];
    free(lines.items);
    return back < lines.count;
}

static struct error spectrum_caption(const struct picture *picture, struct time_range ticks)
{
    worst_case_list cases = worst_cases_of(picture->reading, picture->base);
    size_t place = worst_cases_find(&cases, ticks);
    struct error caption;

    if (place < cases.count)
        caption = cases.items[place].caption;
    else
        error_set(&caption, "one that the spectrum of %.200s timed",
                  picture->reading->plan->columns.items[0].name);
    free(cases.items);
    return caption;
}

void ways_in_visit(struct screen *screen, struct time_range ticks)
{
    struct picture picture = ways_in_picture(screen);
    struct error caption;

    if (!picture.reading)
        return;
    if (screen->kind == DISPLAY_SPECTRUM)
        caption = spectrum_caption(&picture, ticks);
    else
        error_set(&caption, "the %s at %s",
                  screen->kind == DISPLAY_HISTORY ? "history's interval"
                  : screen->kind == DISPLAY_STATE ? "trigger"
                  : ticks.start < ticks.end       ? "transfer"
                                                  : "worst timing",
                  picture_moment(&picture, ticks.start).text);
    screen_visit_wave(screen, &(struct wave_target){ .plan = picture.reading->plan,
                                                     .ticks = ticks,
                                                     .caption = caption.text });
}

void ways_in_follow_timing(struct screen *screen)
{
    struct picture picture = ways_in_picture(screen);
    uint64_t tick = 0;

    if (picture.reading && screen->kind == DISPLAY_DECODE && decode_worst_timing(&picture, &tick))
        ways_in_visit(screen, (struct time_range){ tick, tick });
    else
        screen_say(screen, ROLE_DIM, "No timing is judged here; :decode BUS --timing does that.");
}

void ways_in_follow(struct screen *screen, bool to_error)
{
    static bool (*const finders[DISPLAY_KINDS])(const struct picture *, struct time_range *) = {
        [DISPLAY_HISTORY] = history_ticks,
        [DISPLAY_STATE] = state_ticks,
        [DISPLAY_SPECTRUM] = spectrum_ticks,
        [DISPLAY_DECODE] = decode_ticks,
    };
    struct picture picture = ways_in_picture(screen);
    const struct plan *plan = picture.reading ? picture.reading->plan : NULL;
    struct time_range ticks = { 0, TICK_NEVER };

    if (to_error || !finders[screen->kind])
        screen_visit_wave(screen,
                          &(struct wave_target){ .plan = plan,
                                                 .ticks = ticks,
                                                 .caption = to_error ? "the first error" : NULL,
                                                 .to_error = to_error });
    else if (plan && plan->columns.count > 0 && finders[screen->kind](&picture, &ticks))
        ways_in_visit(screen, ticks);
    else
        screen_say(screen, ROLE_DIM, "This display has no time to go to yet.");
}
