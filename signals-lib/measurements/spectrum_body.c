/*
 * A spectrum as a diskette or a message holds it. Items 0 to 26 are its numbers, and the fine
 * histogram ends a plain one. With keys, lists or duties, it has these in place of that:
 *
 *   27, 28  the number of the fine histogram's buckets, and those
 *   29      the parts of a whole duty, or 0
 *   30      the number of keys, and of the durations in each list
 *   31      for each key, items 0 to 28 of its own, the key, its time, and for periods a 1
 *   32      the lists, of [began, length, open, id, key, [values]]; 0 stands for a word it lacks
 */
#include <math.h>
#include <string.h>

#include "signals-lib/measurements/spectrum.h"
#include "signals-lib/results/body.h"

/* Stored as one more, so that 0 stands for what was never recorded. */
#define BODY_RECORDED(field) ((field) = (uint64_t)body_number(body, (field) + 1) - 1)

/* Formats 1 and 2 end with a fine histogram of numbered buckets, 128 an octave. */
static void read_old_ending(struct body *body, struct spectrum *spectrum)
{
    enum { OCTAVE_BITS = 7, BUCKETS = (65 - OCTAVE_BITS) << OCTAVE_BITS };

    body_tallies(body, &spectrum->fine, &spectrum->fine_count, BUCKETS - 1);
    for (size_t i = 0; !body->failed && i < spectrum->fine_count; i++) {
        uint64_t number = spectrum->fine[i].value;
        uint64_t shift = MAX(number >> OCTAVE_BITS, 1) - 1;

        spectrum->fine[i].value = (number - (shift << OCTAVE_BITS)) << shift;
    }
    spectrum->coarseness = 63 - OCTAVE_BITS;
    spectrum->strays = spectrum->min_at = spectrum->open.count = SPECTRUM_UNRECORDED;
}

static void code_ending(struct body *body, struct spectrum *spectrum)
{
    BODY_FIELD(spectrum->coarseness);
    BODY_RECORDED(spectrum->strays);
    BODY_RECORDED(spectrum->open.count);
    BODY_FIELD(spectrum->open.age);
    BODY_FIELD(spectrum->open.longest.length);
    BODY_FIELD(spectrum->cut.length);
    BODY_FIELD(spectrum->open.longest.began);
    BODY_FIELD(spectrum->cut.began);
    BODY_RECORDED(spectrum->min_at);
    BODY_FIELD(spectrum->overlap_at);
    BODY_FIELD(spectrum->continues);
    BODY_FIELD(spectrum->cut_by_unknown);
    body->failed |= spectrum->coarseness > SPECTRUM_COARSEST;
}

static void code_beginning(struct body *body, struct spectrum *spectrum)
{
    BODY_FIELD(spectrum->count);
    BODY_FIELD(spectrum->min);
    BODY_FIELD(spectrum->max);
    BODY_FIELD(spectrum->max_at);
    BODY_FIELD(spectrum->sum);
    BODY_FIELD(spectrum->squares);
    BODY_FIELD(spectrum->squares_carry);
    BODY_FIELD(spectrum->bin_start.num);
    BODY_FIELD(spectrum->bin_start.den);
    BODY_FIELD(spectrum->bin.num);
    BODY_FIELD(spectrum->bin.den);
    BODY_FIELD(spectrum->under);
    BODY_FIELD(spectrum->over);
    BODY_FIELD(spectrum->overruns);
    body_open(body);
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        BODY_FIELD(spectrum->bins[i]);
    body_close(body);
    body->failed |= spectrum->bin_start.den == 0 || spectrum->bin.den == 0;
}

/* When reading, the buckets go to the end of the room, which may yet move. */
static void code_counted(struct body *body, struct spectrum *spectrum)
{
    code_beginning(body, spectrum);
    code_ending(body, spectrum);
    BODY_FIELD(spectrum->fine_count);
    body_open(body);
    for (size_t i = 0, least = 0; !body->failed && i < spectrum->fine_count; i++) {
        struct tally tally = body->out ? spectrum->fine[i] : (struct tally){ 0 };

        body_open(body);
        BODY_FIELD(tally.value);
        BODY_FIELD(tally.count);
        body_close(body);
        if (!body->out) {
            body->failed |= tally.value < least;
            buffer_add(body->room, &tally, sizeof tally);
        }
        least = tally.value + 1;
    }
    body_close(body);
}

/* JSON has no number for one that is not finite. */
static struct word_value code_real(struct body *body, const struct column *column,
                                   struct word_value value)
{
    double real = column_real(column, value.bits);

    if (body_unknown(body, value.unknown || !isfinite(real)))
        return (struct word_value){ .unknown = true };
    if (!body->out)
        body->text += strspn(body->text, "\",[ ");
    return (struct word_value){ .bits = column_real_bits(column, body_real(body, real, true)) };
}

static struct word_value code_value(struct body *body, const struct column *column,
                                    struct word_value value)
{
    if (!column)
        return (struct word_value){ .unknown = body_number(body, 0) == 0 };
    if (column->sensor)
        return code_real(body, column, value);
    if (body_unknown(body, value.unknown))
        return (struct word_value){ .unknown = true };
    return (struct word_value){ .bits = body_word(body, value.bits) };
}

/* SQL reads a key's items as it does the total's, so the key has what is the total's too. */
static void code_key(struct body *body, const struct plan *plan, const struct column *column,
                     const struct spectrum *all, struct keyed_spectrum *key)
{
    key->spectrum.bin_start = all->bin_start;
    key->spectrum.bin = all->bin;
    key->spectrum.strays = all->strays;
    body_open(body);
    code_counted(body, &key->spectrum);
    key->key = code_value(body, column, key->key);
    BODY_FIELD(key->time);
    if (plan->display.options[DISPLAY_PERIOD])
        body_number(body, 1); /* so that SQL gives no time or share, as results do not */
    body_close(body);
    key->spectrum.strays = 0;
}

static void code_keys(struct body *body, const struct plan *plan, const struct column *column,
                      const struct spectrum *all, const struct spectrum_details *details,
                      struct buffer *read)
{
    struct word_value last = { 0 };

    body_open(body);
    for (size_t i = 0; !body->failed && i < details->keys.count; i++) {
        struct keyed_spectrum key =
            body->out ? details->keys.items[i] : (struct keyed_spectrum){ 0 };

        code_key(body, plan, column, all, &key);
        if (!body->out) {
            body->failed |= i > 0 && word_value_compare(last, key.key) >= 0;
            buffer_add(read, &key, sizeof key);
        }
        last = key.key;
    }
    body_close(body);
}

static void code_list(struct body *body, const struct spectrum_columns *columns,
                      const duration_list *list, struct buffer *read)
{
    body_open(body);
    for (size_t i = 0; !body->failed && i < list->count; i++) {
        struct listed_duration listed = body->out ? list->items[i] : (struct listed_duration){ 0 };

        body_open(body);
        BODY_FIELD(listed.time.began);
        BODY_FIELD(listed.time.length);
        BODY_FIELD(listed.open);
        listed.id = code_value(body, columns->id, listed.id);
        listed.key = code_value(body, columns->key, listed.key);
        body_open(body);
        for (size_t j = 0; j < columns->shown_count; j++)
            listed.values[j] = code_value(body, &columns->shown[j], listed.values[j]);
        body_close(body);
        body_close(body);
        if (!body->out)
            buffer_add(read, &listed, sizeof listed);
    }
    body_close(body);
}

/* The room has all the fine histograms. It gets the keys and the lists after those. */
static void point_into(struct buffer *room, const struct buffer *read, struct record *record)
{
    struct spectrum_details *details = &record->details;
    size_t tallies = room->size;

    buffer_add(room, read->bytes, read->size);
    record->spectrum.fine = (void *)room->bytes;
    details->keys.items = (void *)(room->bytes + tallies);

    struct tally *fine = record->spectrum.fine + record->spectrum.fine_count;
    struct listed_duration *listed = (void *)(details->keys.items + details->keys.count);

    for (size_t i = 0; i < details->keys.count; i++) {
        details->keys.items[i].spectrum.fine = fine;
        fine += details->keys.items[i].spectrum.fine_count;
    }
    for (size_t kind = 0; kind < DURATION_LISTS; kind++) {
        details->lists[kind].items = listed;
        listed += details->lists[kind].count;
    }
}

static void code_detailed(struct body *body, const struct plan *plan, struct record *record)
{
    struct spectrum_details *details = &record->details;
    struct spectrum_columns columns = spectrum_columns(plan);
    struct buffer read = { 0 };

    details->of_duties = spectrum_is_of_duties(plan);
    details->listed = display_listed(&plan->display);
    code_counted(body, &record->spectrum);
    body_number(body, details->of_duties ? SPECTRUM_WHOLE : 0);
    body_open(body);
    BODY_FIELD(details->keys.count);
    for (size_t kind = 0; kind < DURATION_LISTS; kind++)
        BODY_FIELD(details->lists[kind].count);
    body_close(body);
    code_keys(body, plan, columns.key, &record->spectrum, details, &read);
    body_open(body);
    for (size_t kind = 0; kind < DURATION_LISTS; kind++)
        code_list(body, &columns, &details->lists[kind], &read);
    body_close(body);
    if (!body->out && !body->failed)
        point_into(body->room, &read, record);
    buffer_free(&read);
}

void spectrum_code(struct body *body, const struct plan *plan, struct record *record)
{
    struct spectrum *spectrum = &record->spectrum;

    if (!body->out) {
        *spectrum = (struct spectrum){ 0 };
        record->details = (struct spectrum_details){ 0 };
    }
    if (spectrum_is_keyed(plan) || spectrum_lists(plan) || spectrum_is_of_duties(plan)) {
        code_detailed(body, plan, record);
        return;
    }
    code_beginning(body, spectrum);
    if (body_is_at_array(body)) {
        read_old_ending(body, spectrum);
    } else {
        code_ending(body, spectrum);
        body_tallies(body, &spectrum->fine, &spectrum->fine_count, UINT64_MAX);
    }
}
