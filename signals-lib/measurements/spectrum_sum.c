/* Joins spectra, of intervals or of nodes, and moves them to another time axis. */
#include <string.h>

#include "signals-lib/measurements/spectrum.h"
#include "signals-lib/results/sum.h"

/* Those of many nodes, or of many runs, may be more than one DCU counts. */
enum { KEYS_MAX = 16 * SPECTRUM_KEYS };

/* In a sum, the bins' start or width is 0/0 until the display or a part has settled it. */
bool spectrum_sum_begin(struct sum *sum, const struct display *display, const struct timebase *base,
                        struct error *err)
{
    struct spectrum *total = &sum->record.spectrum;

    return spectrum_parse_bins(display, base, &total->bin_start, &total->bin, err);
}

static bool is_settled_otherwise(struct ratio settled, struct ratio other)
{
    return settled.den != 0 && ratio_compare(settled, other) != 0;
}

static bool has_same_bins(const struct spectrum *total, const struct spectrum *part)
{
    return part->count == 0 || !(is_settled_otherwise(total->bin, part->bin) ||
                                 is_settled_otherwise(total->bin_start, part->bin_start));
}

/* A sum that was begun puts up with any bins, and loses nothing where it has every duration. */
bool spectrum_sum_is_exact(const struct sum *sum, const struct record *part)
{
    return has_same_bins(&sum->record.spectrum, &part->spectrum) ||
           (sum->display && part->spectrum.coarseness == 0);
}

static struct sum_sender *find_sender(struct sum *sum)
{
    size_t place = 0;

    while (place < sum->senders.count && sum->senders.items[place].id != sum->sender)
        place++;
    if (place == sum->senders.count)
        ARRAY_PUSH(sum->senders, { .id = sum->sender });
    return &sum->senders.items[place];
}

/* What the sender left open is in `part` again, or else has been `cut` off. */
static void merge_keys(struct sum *sum, struct sum_sender *sender,
                       const struct spectrum_details *part, bool cut, bool rebins)
{
    struct spectrum_details *details = &sum->record.details;

    for (size_t i = 0; cut && i < sender->keys.count; i++)
        spectrum_add_cut(&spectrum_details_key(details, sender->keys.items[i].key)->spectrum,
                         sender->keys.items[i].open.longest, false);
    sender->keys.count = 0;
    for (size_t i = 0; i < part->keys.count; i++) {
        struct keyed_spectrum key = part->keys.items[i];

        if (rebins)
            spectrum_rebin(&key.spectrum, sum->record.spectrum.bin_start, sum->record.spectrum.bin);
        spectrum_details_add_key(details, &key);
        if (key.spectrum.open.count > 0)
            ARRAY_PUSH(sender->keys, { key.key, key.spectrum.open });
    }
}

static bool lists_beginning(const struct spectrum_details *details, uint64_t began)
{
    for (size_t kind = 0; kind < DURATION_LISTS; kind++)
        for (size_t i = 0; i < details->lists[kind].count; i++)
            if (details->lists[kind].items[i].time.began == began)
                return true;
    return false;
}

/* Sums of nodes never say that they continue, though their durations may. */
static void merge_lists(struct spectrum_details *details, struct sum_sender *sender,
                        const struct spectrum_details *part, bool cut)
{
    details->listed = MAX(details->listed, part->listed);
    for (size_t i = 0; cut && i < sender->running.count; i++)
        if (!lists_beginning(part, sender->running.items[i].time.began))
            ARRAY_PUSH(details->lists[LIST_LONGEST], sender->running.items[i]);
    sender->running.count = 0;
    duration_list_append(&sender->running, &part->lists[LIST_RUNNING]);
    duration_list_append(&details->lists[LIST_LONGEST], &part->lists[LIST_LONGEST]);
    duration_list_append(&details->lists[LIST_SHORTEST], &part->lists[LIST_SHORTEST]);
}

/* What all the senders leave open adds up. */
static void gather_open(struct sum *sum)
{
    struct spectrum_details *details = &sum->record.details;

    sum->record.spectrum.open = (struct open_durations){ 0 };
    details->lists[LIST_RUNNING].count = 0;
    for (size_t i = 0; i < details->keys.count; i++)
        details->keys.items[i].spectrum.open = (struct open_durations){ 0 };
    for (size_t i = 0; i < sum->senders.count; i++) {
        const struct sum_sender *sender = &sum->senders.items[i];

        open_durations_add(&sum->record.spectrum.open, &sender->open);
        duration_list_append(&details->lists[LIST_RUNNING], &sender->running);
        for (size_t j = 0; j < sender->keys.count; j++)
            open_durations_add(
                &spectrum_details_key(details, sender->keys.items[j].key)->spectrum.open,
                &sender->keys.items[j].open);
    }
    for (enum duration_list_kind kind = 0; kind < DURATION_LISTS; kind++)
        duration_list_trim(&details->lists[kind], kind, details->listed);
}

/* Each sender's intervals follow each other. */
static void merge_sent(struct sum *sum, const struct spectrum *part, const struct record *record,
                       bool rebins)
{
    struct spectrum *total = &sum->record.spectrum;

    /* A node may go away between two sums, and leave its durations cut off. */
    if (sum->senders.count == 0)
        total->continues = part->continues && !sum->display;

    struct sum_sender *sender = find_sender(sum);
    bool adjoins = record->start == sender->end;

    total->open = sender->open;
    spectrum_merge(total, part, adjoins);
    merge_keys(sum, sender, &record->details, !adjoins || !part->continues, rebins);
    merge_lists(&sum->record.details, sender, &record->details, !adjoins || !part->continues);
    sum->record.details.of_duties = record->details.of_duties;
    sum->record.end = sender->end = record->end;
    sender->open = part->open;
    gather_open(sum);
}

static void choose_bins(struct sum *sum)
{
    struct spectrum *total = &sum->record.spectrum;
    const struct spectrum_details *details = &sum->record.details;

    spectrum_choose_bins(total, details->of_duties ? &spectrum_shares_base : sum->base,
                         !sum->display->options[DISPLAY_BIN_START]);
    for (size_t i = 0; i < details->keys.count; i++)
        spectrum_rebin(&details->keys.items[i].spectrum, total->bin_start, total->bin);
}

bool spectrum_sum_add(struct sum *sum, const struct record *record, struct error *err)
{
    struct spectrum *total = &sum->record.spectrum;
    struct spectrum part = record->spectrum;

    if (sum->record.details.keys.count > KEYS_MAX)
        return FAIL(err, "together, the spectra have over the limit of %s keys; join fewer of them",
                    units_grouped(KEYS_MAX).text);
    if (total->bin.den == 0 && part.bin.num != 0)
        total->bin = part.bin;
    if (total->bin_start.den == 0 && total->bin.den != 0)
        total->bin_start = part.bin_start;

    bool rebins = total->bin.den != 0 && !has_same_bins(total, &part);

    if (rebins)
        spectrum_rebin(&part, total->bin_start, total->bin);
    part.bin_start = total->bin_start;
    part.bin = total->bin;
    merge_sent(sum, &part, record, rebins);
    /* The bins that one node chose may miss the durations of another. */
    if (rebins && sum->display && !sum->display->options[DISPLAY_BIN] &&
        total->under + total->over > total->count / 20)
        choose_bins(sum);
    return true;
}

void spectrum_sum_finish(struct sum *sum, struct record *out)
{
    (void)sum;
    out->spectrum.bin_start.den = MAX(out->spectrum.bin_start.den, 1);
    out->spectrum.bin.den = MAX(out->spectrum.bin.den, 1);
}

void spectrum_sum_clear(struct sum *sum)
{
    struct spectrum *total = &sum->record.spectrum;

    free(total->fine);
    spectrum_details_free(&sum->record.details);
    for (size_t i = 0; i < sum->senders.count; i++) {
        free(sum->senders.items[i].keys.items);
        free(sum->senders.items[i].running.items);
    }
    free(sum->senders.items);
    memset(&sum->senders, 0, sizeof sum->senders);
    *total = (struct spectrum){ .bin_start = total->bin_start, .bin = total->bin };
}

static void move(struct spectrum *spectrum, tick_map *map, const void *context)
{
    if (spectrum->count > 0)
        spectrum->max_at = map(context, spectrum->max_at);
    if (spectrum->count > 0 && spectrum->min_at != SPECTRUM_UNRECORDED)
        spectrum->min_at = map(context, spectrum->min_at);
    if (spectrum->open.longest.length > 0)
        spectrum->open.longest.began = map(context, spectrum->open.longest.began);
    if (spectrum->cut.length > 0)
        spectrum->cut.began = map(context, spectrum->cut.began);
    if (spectrum->overlap_at > 0)
        spectrum->overlap_at = MAX(map(context, spectrum->overlap_at), 1);
}

void spectrum_move(struct record *record, tick_map *map, const void *context)
{
    const struct spectrum_details *details = &record->details;

    move(&record->spectrum, map, context);
    for (size_t i = 0; i < details->keys.count; i++)
        move(&details->keys.items[i].spectrum, map, context);
    for (const duration_list *list = details->lists; list < details->lists + DURATION_LISTS; list++)
        for (size_t i = 0; i < list->count; i++)
            list->items[i].time.began = map(context, list->items[i].time.began);
}

void spectrum_rescale_record(struct record *record, struct ratio factor, uint64_t covered)
{
    const struct spectrum_details *details = &record->details;

    if (!details->of_duties)
        spectrum_rescale(&record->spectrum, factor);
    for (size_t i = 0; i < details->keys.count; i++) {
        struct keyed_spectrum *key = &details->keys.items[i];

        key->time = key->time >= covered ? record->covered : ratio_round(factor, key->time);
        if (!details->of_duties)
            spectrum_rescale(&key->spectrum, factor);
    }
    for (const duration_list *list = details->lists; list < details->lists + DURATION_LISTS; list++)
        for (size_t i = 0; i < list->count; i++)
            list->items[i].time.length = ratio_round(factor, list->items[i].time.length);
}
