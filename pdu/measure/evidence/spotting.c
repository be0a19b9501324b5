#include "pdu/measure/evidence/spotting.h"

#include "signals-lib/measurements/spectrum.h"

bool sighting_place(const struct sighting *sighting, struct time_range *time)
{
    const struct record *record = sighting->record;

    if (!record->clocked)
        return true;
    if (!origin_can(sighting->origin, ORIGIN_WIRES))
        return false;

    const struct timed_cycles *known =
        &sighting->origin->measurements.items[sighting->plan->unit]->worst;
    uint64_t start = timed_cycles_find(known, time->start);
    uint64_t end =
        time->end == record->end ? record->span.end : timed_cycles_find(known, time->end);

    if (start > end || end == TICK_NEVER)
        return false;
    *time = (struct time_range){ start, end };
    return true;
}

/* A duty has no length, so its moment is where its period began. */
static bool place_duration(const struct sighting *sighting, struct elapsed duration,
                           struct time_range *time)
{
    uint64_t length = spectrum_is_of_duties(sighting->plan) ? 0 : duration.length;

    *time = (struct time_range){ duration.began, add_saturating(duration.began, length) };
    return duration.length > 0 && sighting_place(sighting, time);
}

void spotting_update(struct spotting *spotting, const struct sighting *sighting)
{
    const struct spectrum *spectrum = &sighting->record->spectrum;
    struct time_range time = { 0 };

    spotting->longest = MAX(spotting->longest, spectrum->max);
    spotting->runs = !spectrum_is_of_duties(sighting->plan) &&
                     spectrum->open.longest.length > spotting->longest &&
                     place_duration(sighting, spectrum->open.longest, &time);
    spotting->began = time.start;
}

/* `key` may be NULL. */
static void spot(const struct sighting *sighting, struct elapsed duration, bool unfinished,
                 const struct word_value *key)
{
    const struct column *column = spectrum_columns(sighting->plan).key;
    struct label text = key && column ? spectrum_value_label(column, *key) : (struct label){ "" };
    struct kept_moment moment = { MOMENT_WORST, .text = text.text, .rank = duration.length,
                                  .unfinished = unfinished };

    if (place_duration(sighting, duration, &moment.time))
        sighting->spot(sighting->context, moment);
}

/* Those that name their key come first, since the first look at a duration stands. */
void spotting_spot(const struct spotting *spotting, const struct sighting *sighting)
{
    const struct spectrum *spectrum = &sighting->record->spectrum;
    const struct spectrum_details *details = &sighting->record->details;
    const duration_list *listed = &details->lists[LIST_LONGEST];

    for (size_t i = 0; i < MIN(listed->count, MOMENTS_RANKED); i++)
        spot(sighting, listed->items[i].time, listed->items[i].open, &listed->items[i].key);
    for (size_t i = 0; i < details->keys.count; i++) {
        const struct keyed_spectrum *keyed = &details->keys.items[i];

        spot(sighting, (struct elapsed){ keyed->spectrum.max, keyed->spectrum.max_at }, false,
             &keyed->key);
    }
    spot(sighting, (struct elapsed){ spectrum->max, spectrum->max_at }, false, NULL);
    if (!spectrum_is_of_duties(sighting->plan))
        spot(sighting, spectrum->cut, true, NULL);
    if (spotting->runs)
        spot(sighting, spectrum->open.longest, true, NULL);
}
