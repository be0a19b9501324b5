#include "dcu/sources/io/decimal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Below this, there is room for another digit. */
#define DIGITS_ROOM UINT64_C(1000000000000000000)

enum { POWER_MAX = 19, EXPONENT_MAX = 9999, PLAIN_BYTES = 96 };

static const uint64_t powers[POWER_MAX + 1] = {
    1U,
    10U,
    100U,
    1000U,
    10000U,
    100000U,
    1000000U,
    10000000U,
    100000000U,
    1000000000U,
    10000000000U,
    100000000000U,
    1000000000000U,
    10000000000000U,
    100000000000000U,
    1000000000000000U,
    10000000000000000U,
    100000000000000000U,
    1000000000000000000U,
    10000000000000000000U,
};

static inline const char *scan_exponent(const char *text, int *exponent)
{
    if ((*text | 0x20) != 'e')
        return text;

    const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
    int value = 0;

    if (!decimal_is_digit(*at))
        return text;
    for (; decimal_is_digit(*at); at++)
        value = MIN(10 * value + (*at - '0'), EXPONENT_MAX);
    *exponent += text[1] == '-' ? -value : value;
    return at;
}

static inline const char *scan_digits(const char *at, uint64_t *digits)
{
    uint64_t value = *digits;

    for (uint64_t digit = 0; (digit = (uint64_t)(unsigned char)*at - '0') < 10; at++)
        value = 10 * value + digit;
    *digits = value;
    return at;
}

/* Of more digits than fit, the first count. */
static struct decimal take_leading_digits(const char *at, const char *end, int exponent)
{
    struct decimal number = { .exponent = exponent };

    for (; at < end; at++) {
        if (decimal_is_digit(*at) && number.digits < DIGITS_ROOM)
            number.digits = 10 * number.digits + (uint64_t)(*at - '0');
        else
            number.exponent += decimal_is_digit(*at);
    }
    return number;
}

const char *decimal_scan(const char *text, char mark, struct decimal *out)
{
    const char *start = text + ((*text == '-') | (*text == '+'));
    struct decimal number = { 0 };
    const char *at = scan_digits(start, &number.digits);
    bool marked = *at == mark;

    if (marked) {
        const char *fraction = at + 1;

        at = scan_digits(fraction, &number.digits);
        number.exponent = (int)(fraction - at);
    }
    if (at - start == marked)
        return NULL;
    if (at - start > POWER_MAX)
        number = take_leading_digits(start, at, number.exponent);
    at = scan_exponent(at, &number.exponent);
    out->digits = number.digits;
    out->exponent = number.exponent;
    out->negative = *text == '-';
    return at;
}

/* A number's sign, digits and marks in ASCII, with a space for any other mark between groups. */
struct spelling {
    char text[PLAIN_BYTES];
    size_t length;
    const char *rest;
};

static bool parts_groups(uint32_t character)
{
    return character == ' ' || character == '\'' || character == 0xa0 || character == 0x2009 ||
           character == 0x2019 || character == 0x202f;
}

static bool spell(const char *text, struct spelling *out)
{
    *out = (struct spelling){ 0 };
    for (out->rest = text; *text && out->length < PLAIN_BYTES - 1; out->rest = text) {
        uint32_t character = (unsigned char)*text < 0x80 ? (uint32_t)*text++ : text_next(&text);
        bool inner = out->length > 0 && decimal_is_digit(out->text[out->length - 1]);

        if (out->length == 0 && (character == 0x2212 || character == 0x2013))
            character = '-';
        else if (parts_groups(character) && inner && decimal_is_digit(*text))
            character = ' ';
        else if (!(character >= '0' && character <= '9') &&
                 !(out->length == 0 && (character == '-' || character == '+')) &&
                 !((character == '.' || character == ',') && (inner || decimal_is_digit(*text))))
            break;
        out->text[out->length++] = (char)character;
    }
    out->text[out->length] = '\0';
    return strpbrk(out->text, "0123456789") != NULL;
}

static char mark_of(const struct spelling *spelling, bool *sure)
{
    const char *text = spelling->text + (*spelling->text == '-' || *spelling->text == '+');
    const char *point = strrchr(text, '.');
    const char *comma = strrchr(text, ',');
    const char *last = !comma || (point && point > comma) ? point : comma;
    int exponent = 0;

    *sure = true;
    if (!last)
        return '\0';
    if (strchr(text, *last) != last)
        return *last == '.' ? ',' : '.';
    *sure = *text == '0' || last == text || last - text > 3 || strlen(last) != 4 ||
            (point && comma) || scan_exponent(spelling->rest, &exponent) != spelling->rest;
    return *last;
}

char decimal_mark_in(const char *text, bool *sure)
{
    struct spelling spelling;

    *sure = true;
    return (char)(spell(text, &spelling) ? mark_of(&spelling, sure) : '\0');
}

/* Takes out what parts the groups. False unless they are thousands, on either side of the mark. */
static bool join_groups(char *text, char mark)
{
    char *to = text;
    bool fraction = false;

    for (const char *from = text; *from; from++) {
        if (decimal_is_digit(*from) || *from == '-' || *from == '+' ||
            (*from == mark && !fraction)) {
            fraction |= *from == mark;
            *to++ = *from;
        } else if (fraction ? *from != ' ' : strspn(from + 1, "0123456789") != 3) {
            return false;
        }
    }
    *to = '\0';
    return true;
}

const char *decimal_read(const char *text, char mark, struct decimal *out)
{
    struct spelling spelling;
    bool sure = false;

    if (!spell(text, &spelling))
        return NULL;

    char own = mark_of(&spelling, &sure);

    if (own && sure)
        mark = own;
    if (!join_groups(spelling.text, mark) || !decimal_scan(spelling.text, mark, out))
        return NULL;
    return scan_exponent(spelling.rest, &out->exponent);
}

bool decimal_scale(struct decimal number, struct decimal unit, int power, i128 *out)
{
    u128 value = (u128)number.digits * unit.digits;

    power += number.exponent + unit.exponent;
    for (int step = 0; power > 0 && value > 0; power -= step) {
        step = MIN(power, POWER_MAX);
        if (__builtin_mul_overflow(value, powers[step], &value))
            return false;
    }
    for (; power < -POWER_MAX && value > 0; power += POWER_MAX)
        value /= powers[POWER_MAX];
    if (power < 0 && value > 0) {
        value += powers[-power] / 2;
        value = value >> 64 ? value / powers[-power] : (uint64_t)value / powers[-power];
    }
    if (value >> 110)
        return false;
    *out = number.negative ? -(i128)value : (i128)value;
    return true;
}

double decimal_to_double(struct decimal number)
{
    for (; (number.digits >> 53 || number.exponent < -POWER_MAX) && number.digits % 10 == 0 &&
           number.digits > 0;
         number.exponent++)
        number.digits /= 10;

    int size = abs(number.exponent);
    double scale = size <= POWER_MAX ? (double)powers[size] : pow(10, MIN(size, 300));
    double value =
        number.exponent < 0 ? (double)number.digits / scale : (double)number.digits * scale;

    return copysign(value, -(int)number.negative);
}

bool decimal_to_ratio(struct decimal number, struct ratio *out)
{
    int size = abs(number.exponent);

    if (number.negative || number.digits == 0 || size > 2 * POWER_MAX ||
        number.exponent > POWER_MAX)
        return false;

    u128 scale = (u128)powers[size / 2] * powers[size - size / 2];

    return number.exponent < 0 ? ratio_make(number.digits, scale, out)
                               : ratio_make(number.digits * scale, 1, out);
}

struct decimal decimal_from_seconds(struct ratio seconds)
{
    u128 digits = (u128)seconds.num * powers[18] / seconds.den;
    int exponent = -18;

    for (; digits >> 64 || (digits > 0 && digits % 10 == 0); exponent++)
        digits /= 10;
    return (struct decimal){ .digits = (uint64_t)digits, .exponent = exponent };
}
