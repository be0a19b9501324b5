#include "pdu/diskette/body.h"

#include <math.h>
#include <string.h>

void body_add_decimal(struct buffer *out, u128 value)
{
    char digits[40];
    char *first = digits + sizeof digits;

    for (; value > UINT64_MAX; value /= 10)
        *--first = (char)('0' + (unsigned)(value % 10));

    uint64_t rest = (uint64_t)value;

    do {
        *--first = (char)('0' + rest % 10);
    } while (rest /= 10);
    buffer_add(out, first, (size_t)(digits + sizeof digits - first));
}

/* Puts a comma, unless this is the first item of its array. */
static void begin_item(struct buffer *out)
{
    if (out->bytes[out->size - 1] != '[')
        buffer_add(out, ",", 1);
}

static void add_number(struct buffer *out, u128 value)
{
    begin_item(out);
    body_add_decimal(out, value);
}

/* A word is text, as JSON's readers round a number of 64 bits. */
static void add_word(struct buffer *out, uint64_t value)
{
    begin_item(out);
    buffer_printf(out, "\"0x%" PRIx64 "\"", value);
}

static void open_array(struct buffer *out)
{
    begin_item(out);
    buffer_add(out, "[", 1);
}

static void close_array(struct buffer *out)
{
    buffer_add(out, "]", 1);
}

static void add_pair(struct buffer *out, uint64_t first, uint64_t second, bool word)
{
    open_array(out);
    if (word)
        add_word(out, first);
    else
        add_number(out, first);
    add_number(out, second);
    close_array(out);
}

/* A sensor has its weight and value, or with no reading, 0 and null. */
static void add_count(struct buffer *out, const struct count *count)
{
    if (!count->sensor) {
        add_pair(out, count->active, count->pulses, false);
        return;
    }
    open_array(out);
    add_number(out, count->weight);
    buffer_printf(out, ",%s]", count->weight ? units_exact(count->value).text : "null");
}

static void add_tallies(struct buffer *out, const struct tally *tallies, size_t count, bool words)
{
    open_array(out);
    for (size_t i = 0; i < count; i++)
        add_pair(out, tallies[i].value, tallies[i].count, words);
    close_array(out);
}

/* A spectrum's plain fields, in their stored order. */
#define SPECTRUM_FIELDS(X) \
    X(count)               \
    X(min)                 \
    X(max)                 \
    X(max_at)              \
    X(sum)                 \
    X(squares)             \
    X(squares_carry)       \
    X(bin_start.num)       \
    X(bin_start.den)       \
    X(bin.num)             \
    X(bin.den)             \
    X(under)               \
    X(over)                \
    X(overruns)

#define ADD_FIELD(field) add_number(out, spectrum->field);

static void add_spectrum(struct buffer *out, const struct spectrum *spectrum)
{
    SPECTRUM_FIELDS(ADD_FIELD)
    open_array(out);
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        add_number(out, spectrum->bins[i]);
    close_array(out);
    add_tallies(out, spectrum->fine, spectrum->fine_count, false);
}

static void add_state(struct buffer *out, const struct plan *plan, const struct record *state)
{
    for (size_t i = 0; i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];

        if (column->word)
            add_word(out, column_value(column, state));
        else
            add_number(out, column_value(column, state));
    }
}

void body_encode(struct buffer *out, const struct plan *plan, const struct record *record)
{
    buffer_add(out, "[", 1);
    if (record->type == RECORD_COUNTS) {
        for (size_t i = 0; i < record->counts.count; i++)
            add_count(out, &record->counts.lines[i]);
    } else if (record->type == RECORD_SPECTRUM) {
        add_spectrum(out, &record->spectrum);
    } else if (record->type == RECORD_WORDS) {
        if (display_has_array(&plan->display))
            add_pair(out, record->words.races, record->words.evictions, false);
        else
            add_number(out, record->words.races);
        add_tallies(out, record->words.values, record->words.count, true);
    } else {
        add_state(out, plan, record);
    }
    close_array(out);
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

bool body_scan(const char **text, u128 *value)
{
    const char *at = *text;
    char *end = NULL;
    u128 sum = 0;

    while (*at && !is_digit(*at))
        at++;
    if (!*at)
        return false;
    if (at[0] == '0' && at[1] == 'x') {
        *value = strtoull(at, &end, 16);
        *text = end;
        return true;
    }
    for (; is_digit(*at); at++)
        sum = sum * 10 + (unsigned)(*at - '0');
    *value = sum;
    *text = at;
    return true;
}

/* The shape follows from the plan, so a reader needs only the numbers, in order. */
struct numbers {
    const char *text;
    bool missing;
};

static u128 take_number(struct numbers *numbers)
{
    u128 value = 0;

    numbers->missing |= !body_scan(&numbers->text, &value);
    return value;
}

/* All the pairs that are left. Their values must rise, and stay within `most`. */
static bool take_tallies(struct numbers *numbers, uint64_t most, struct buffer *room,
                         struct tally **tallies, size_t *count)
{
    u128 least = 0;

    for (u128 value; body_scan(&numbers->text, &value); least = value + 1) {
        struct tally tally = { (uint64_t)value, (uint64_t)take_number(numbers) };

        if (value < least || value > most)
            return false;
        buffer_add(room, &tally, sizeof tally);
    }
    *tallies = (void *)room->bytes;
    *count = room->size / sizeof **tallies;
    return true;
}

static void take_sensor(struct numbers *numbers, struct count *count)
{
    char *end = NULL;

    *count = (struct count){ .sensor = true, .weight = (uint64_t)take_number(numbers) };
    if (count->weight == 0)
        return;
    count->value = strtod(numbers->text + (*numbers->text == ','), &end);
    numbers->missing |= *end != ']' || !isfinite(count->value);
    numbers->text = end;
}

/* The columns that a display gained later are not in its earlier bodies. */
static bool take_counts(struct numbers *numbers, const struct plan *plan, struct buffer *room,
                        struct record *record)
{
    struct count *lines = (void *)buffer_room(room, plan->columns.count * sizeof *lines);
    size_t count = 0;

    for (; count < plan->columns.count && (count == 0 || strchr(numbers->text, '[')); count++) {
        lines[count] = (struct count){ 0 };
        if (plan->columns.items[count].sensor) {
            take_sensor(numbers, &lines[count]);
        } else {
            lines[count].active = (uint64_t)take_number(numbers);
            lines[count].pulses = (uint64_t)take_number(numbers);
        }
    }
    record->type = RECORD_COUNTS;
    record->counts.lines = lines;
    record->counts.count = count;
    return true;
}

#define TAKE_FIELD(field) spectrum->field = (__typeof__(spectrum->field))take_number(numbers);

static bool take_spectrum(struct numbers *numbers, struct buffer *room, struct record *record)
{
    struct spectrum *spectrum = &record->spectrum;

    record->type = RECORD_SPECTRUM;
    SPECTRUM_FIELDS(TAKE_FIELD)
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        spectrum->bins[i] = (uint64_t)take_number(numbers);
    return spectrum->bin_start.den != 0 && spectrum->bin.den != 0 &&
           take_tallies(numbers, SPECTRUM_BUCKETS - 1, room, &spectrum->fine,
                        &spectrum->fine_count);
}

static bool take_words(struct numbers *numbers, const struct plan *plan, struct buffer *room,
                       struct record *record)
{
    record->type = RECORD_WORDS;
    record->words.races = (uint64_t)take_number(numbers);
    if (display_has_array(&plan->display))
        record->words.evictions = (uint64_t)take_number(numbers);
    return take_tallies(numbers, UINT64_MAX, room, &record->words.values, &record->words.count);
}

static bool take_state(struct numbers *numbers, const struct plan *plan, struct buffer *room,
                       struct record *record)
{
    uint8_t *bytes = memset(buffer_room(room, ISA_LINES / 8), 0, ISA_LINES / 8);

    record->type = RECORD_STATE;
    record->data.bytes = bytes;
    record->data.size = 0;
    for (size_t i = 0; i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];
        size_t last = column->first + column->width - 1;

        FOR_EACH_BIT (bit, (uint64_t)take_number(numbers) & low_bits(column->width))
            bytes[(last - bit) / 8] |= (uint8_t)(1U << (last - bit) % 8);
        record->data.size = MAX(record->data.size, last / 8 + 1);
    }
    return true;
}

static bool take_results(struct numbers *numbers, const struct plan *plan, struct buffer *room,
                         struct record *record)
{
    switch (plan->display.kind) {
    case DISPLAY_SPECTRUM:
        return take_spectrum(numbers, room, record);
    case DISPLAY_WORDMAP:
        return take_words(numbers, plan, room, record);
    case DISPLAY_STATE:
        return take_state(numbers, plan, room, record);
    default:
        return take_counts(numbers, plan, room, record);
    }
}

bool body_decode(const char *body, const struct plan *plan, struct buffer *room,
                 struct record *record)
{
    struct numbers numbers = { .text = body };
    u128 extra = 0;

    room->size = 0;
    buffer_room(room, 1); /* so that an empty array has an address too */
    return take_results(&numbers, plan, room, record) && !numbers.missing &&
           !body_scan(&numbers.text, &extra);
}
