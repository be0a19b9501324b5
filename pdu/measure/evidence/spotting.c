#include "pdu/measure/evidence/spotting.h"

#include "signals-lib/measurements/spectrum.h"

struct spotted {
    const struct plan *plan;
    moment_spotter *spot;
    void *context;
};

/* `key` may be NULL. A duty has no length, so its moment is where its period began. */
static void spot_duration(const struct spotted *to, struct elapsed duration, bool unfinished,
                          const struct word_value *key)
{
    const struct column *column = spectrum_columns(to->plan).key;
    struct label text = { "" };
    uint64_t length = spectrum_is_of_duties(to->plan) ? 0 : duration.length;

    if (duration.length == 0)
        return;
    if (key && column)
        text = spectrum_value_label(column, *key);
    to->spot(to->context, (struct kept_moment){
                              .kind = MOMENT_WORST,
                              .text = text.text,
                              .time = { duration.began, add_saturating(duration.began, length) },
                              .rank = duration.length,
                              .unfinished = unfinished });
}

/* Those that name their key come first, since the first look at a duration stands. */
void spotting_take_spectrum(struct spotting *spotting, const struct plan *plan,
                            const struct record *record, moment_spotter *spot, void *context)
{
    const struct spectrum *spectrum = &record->spectrum;
    const duration_list *listed = &record->details.lists[LIST_LONGEST];
    struct spotted to = { plan, spot, context };

    for (size_t i = 0; i < MIN(listed->count, MOMENTS_RANKED); i++)
        spot_duration(&to, listed->items[i].time, listed->items[i].open, &listed->items[i].key);
    for (size_t i = 0; i < record->details.keys.count; i++) {
        const struct keyed_spectrum *keyed = &record->details.keys.items[i];

        spot_duration(&to, (struct elapsed){ keyed->spectrum.max, keyed->spectrum.max_at }, false,
                      &keyed->key);
    }
    spot_duration(&to, (struct elapsed){ spectrum->max, spectrum->max_at }, false, NULL);
    if (spectrum_is_of_duties(plan))
        return;
    spot_duration(&to, spectrum->cut, true, NULL);
    spotting->longest = MAX(spotting->longest, spectrum->max);
    spotting->running = spectrum->open.longest.length > spotting->longest ? spectrum->open.longest
                                                                          : (struct elapsed){ 0 };
    spot_duration(&to, spotting->running, true, NULL);
}

bool spotting_is_error(const struct plan *plan, const struct record *record)
{
    return record->transfer.error != BUS_OK && record->transfer.error != BUS_CUT &&
           record->transfer.place < plan->columns.count;
}
