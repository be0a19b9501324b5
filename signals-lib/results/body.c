#include "signals-lib/results/body.h"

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

/* Puts a comma, unless this is the first item of its array. */
static void begin_item(struct buffer *out)
{
    if (out->bytes[out->size - 1] != '[')
        buffer_add(out, ",", 1);
}

u128 body_number(struct body *body, u128 value)
{
    if (body->out) {
        begin_item(body->out);
        body_add_decimal(body->out, value);
    } else {
        body->failed |= !body_scan(&body->text, &value);
    }
    return value;
}

uint64_t body_word(struct body *body, uint64_t value)
{
    if (!body->out)
        return (uint64_t)body_number(body, 0);
    begin_item(body->out);
    buffer_printf(body->out, "\"0x%" PRIx64 "\"", value);
    return value;
}

void body_write_column(struct body *body, const struct column *column, const struct record *state)
{
    if (column->sensor) {
        double real = column_real(column, column_value(column, state));

        body_real(body, real, isfinite(real));
        return;
    }
    if (!column->word) {
        body_number(body, column_value(column, state));
        return;
    }
    begin_item(body->out);
    buffer_add_text(body->out, "\"");
    column_add_hex(body->out, column, state, false);
    buffer_add_text(body->out, "\"");
}

static void read_real(struct body *body, const struct column *column, struct record *state,
                      struct state_lines *room)
{
    body->text += strspn(body->text, "\",[ ");

    double real = body_null(body, false) ? (double)NAN : body_real(body, 0, true);

    FOR_EACH_BIT (bit, column_real_bits(column, real))
        if (bit < column->width)
            record_set_line(state, room, column->first + column->width - 1 - bit, true, false);
}

void body_read_column(struct body *body, const struct column *column, struct record *state,
                      struct state_lines *room)
{
    if (column->sensor) {
        read_real(body, column, state, room);
        return;
    }

    const char *start = body->text + strcspn(body->text, "0123456789");
    const char *digits = strncmp(start, "0x", 2) == 0 ? start + 2 : start;
    size_t count = strspn(digits, "0123456789abcdefABCDEF");

    body->failed |= count == 0;
    body->text = digits + count;
    for (size_t place = 0; place < count; place++)
        FOR_EACH_BIT (bit, strtoul((char[]){ digits[count - 1 - place], '\0' }, NULL, 16))
            if (4 * place + bit < column->width)
                record_set_line(state, room, column->first + column->width - 1 - 4 * place - bit,
                                true, false);
}

static bool code_literal(struct body *body, const char *item, bool present)
{
    if (body->out) {
        if (present) {
            begin_item(body->out);
            buffer_add_text(body->out, item);
        }
        return present;
    }

    const char *next = body->text + (*body->text == '"'); /* which ends a word */

    next += strspn(next, ",[] ");
    present = strncmp(next, item, strlen(item)) == 0;
    if (present)
        body->text = next + strlen(item);
    return present;
}

bool body_unknown(struct body *body, bool unknown)
{
    return code_literal(body, "\"x\"", unknown);
}

bool body_null(struct body *body, bool null)
{
    return code_literal(body, "null", null);
}

i128 body_whole(struct body *body, i128 value)
{
    if (body->out) {
        begin_item(body->out);
        buffer_add(body->out, "-", value < 0);
        body_add_decimal(body->out, value < 0 ? -(u128)value : (u128)value);
        return value;
    }

    bool negative = body->text[strspn(body->text, ", ")] == '-';
    u128 size = body_number(body, 0);

    return (i128)(negative ? -size : size);
}

double body_real(struct body *body, double value, bool known)
{
    char *end = NULL;

    if (!known) {
        body_null(body, true);
    } else if (body->out) {
        begin_item(body->out);
        buffer_add_text(body->out, units_exact(value).text);
    } else {
        value = strtod(body->text + (*body->text == ','), &end);
        body->failed |= (*end != ']' && *end != ',') || !isfinite(value);
        body->text = end;
    }
    return value;
}

long double body_long_real(struct body *body, long double value)
{
    const char *next = body->out ? "" : body->text + strspn(body->text, ", -");
    size_t digits = strspn(next, "0123456789");
    bool whole = body->out ? long_real_is_whole(value) : digits <= 20 && strchr(",]", next[digits]);

    return whole ? (long double)body_whole(body, (i128)value)
                 : body_real(body, (double)value, true);
}

bool body_goes_on(const struct body *body, bool more)
{
    return body->out ? more : body->text[strspn(body->text, " ")] == ',';
}

bool body_is_at_array(const struct body *body)
{
    return !body->out && body->text[strcspn(body->text, "[0123456789")] == '[';
}

void body_open(struct body *body)
{
    if (!body->out)
        return;
    begin_item(body->out);
    buffer_add(body->out, "[", 1);
}

void body_close(struct body *body)
{
    if (body->out)
        buffer_add(body->out, "]", 1);
}

static void read_tallies(struct body *body, struct tally **items, size_t *count, uint64_t max)
{
    u128 least = 0;

    for (u128 value; !body->failed && body_scan(&body->text, &value); least = value + 1) {
        struct tally tally = { (uint64_t)value, (uint64_t)body_number(body, 0) };

        body->failed |= value < least || value > max;
        buffer_add(body->room, &tally, sizeof tally);
    }
    *items = (void *)body->room->bytes;
    *count = body->room->size / sizeof **items;
}

void body_tallies(struct body *body, struct tally **items, size_t *count, uint64_t max)
{
    if (!body->out) {
        read_tallies(body, items, count, max);
        return;
    }
    body_open(body);
    for (const struct tally *tally = *items; *count > 0 && tally < *items + *count; tally++) {
        body_open(body);
        body_number(body, tally->value);
        body_number(body, tally->count);
        body_close(body);
    }
    body_close(body);
}

void body_encode(struct buffer *out, const struct plan *plan, const struct record *record)
{
    struct record copy = *record;

    buffer_add(out, "[", 1);
    records_of(plan)->code(&(struct body){ .out = out }, plan, &copy);
    buffer_add(out, "]", 1);
}

bool body_decode(const char *text, const struct plan *plan, struct buffer *room,
                 struct record *record)
{
    struct body body = { .text = text, .room = room };

    room->size = 0;
    buffer_room(room, 1); /* so that an empty array has an address too */
    record->type = records_of(plan)->type;
    records_of(plan)->code(&body, plan, record);
    return !body.failed && !body_scan(&body.text, &(u128){ 0 });
}
