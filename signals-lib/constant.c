#include "signals-lib/constant.h"

#include <ctype.h>
#include <string.h>

#include "base/units.h"

struct number {
    bool negative, is_signed, has_any;
    unsigned base;
    size_t size;                      /* as stated; 0 for none */
    size_t width;                     /* without leading zeros */
    uint16_t bits[WORD_BITS_MAX + 1]; /* the least significant first */
};

/* prefix: '-'? (size? "'" 's'? [bodh] | '0x' | '0b')?. Gives what follows it, or NULL. */
static const char *read_prefix(const char *text, struct number *out)
{
    static const unsigned bases[] = { ['b'] = 2, ['o'] = 8, ['d'] = 10, ['h'] = 16, ['x'] = 16 };
    const char *at = text + (*text == '-');
    const char *mark = at + strspn(at, "0123456789");

    out->negative = at > text;
    out->base = 10;
    if (*mark == '\'') {
        out->size = strtoul(at, NULL, 10);
        out->is_signed = tolower((unsigned char)mark[1]) == 's';
        if (out->size > WORD_BITS_MAX || (mark > at && out->size == 0))
            return NULL;
        at = mark + 1 + out->is_signed;
        if (!*at || !strchr("bodhBODH", *at))
            return NULL;
    } else if (*at == '0' && at[1] && strchr("xXbB", at[1])) {
        at++;
    } else {
        return at;
    }
    out->base = bases[tolower((unsigned char)*at)];
    return at + 1;
}

static bool is_any(char digit)
{
    return digit == 'x' || digit == 'X';
}

static unsigned digit_value(char digit)
{
    return isxdigit((unsigned char)digit) ? (unsigned)strtoul((char[]){ digit, 0 }, NULL, 16)
                                          : UINT8_MAX;
}

static bool read_decimal(const char *digits, struct number *out)
{
    for (; *digits; digits++) {
        unsigned carry = digit_value(*digits);

        if (*digits == '_')
            continue;
        for (size_t i = 0; i < WORD_BITS_MAX && (i < out->width || carry > 0); i++) {
            carry += 10U * out->bits[i];
            out->bits[i] = carry & 1;
            out->width = MAX(out->width, i + 1);
            carry >>= 1;
        }
        if (carry > 0 || digit_value(*digits) >= 10)
            return false;
    }
    return true;
}

/* As in Verilog, a leading x reaches up to the stated size. */
static bool read_groups(const char *digits, struct number *out)
{
    unsigned group = (unsigned)__builtin_ctz(out->base);
    size_t place = 0;

    for (const char *at = digits + strlen(digits); at-- > digits;) {
        bool any = is_any(*at);
        size_t end = *at == '_'                         ? place
                     : at == digits && any && out->size ? out->size
                                                        : place + group;

        if (*at != '_' && !any && digit_value(*at) >= out->base)
            return false;
        out->has_any |= any;
        for (unsigned value = digit_value(*at); place < end; place++, value >>= 1) {
            if (!any && !(value & 1))
                continue;
            if (place >= WORD_BITS_MAX)
                return false;
            out->bits[place] = any ? NODE_ANY : ISA_HIGH;
            out->width = place + 1;
        }
    }
    return true;
}

static void negate(struct number *number)
{
    bool flips = false;

    for (size_t i = 0; i < number->width; i++) {
        bool high = number->bits[i] == ISA_HIGH;

        number->bits[i] = high != flips;
        flips |= high;
    }
}

/* Leaves it in the fewest bits: of two's complement, with `is_signed`, if it is under 0. */
static void settle_sign(struct number *number)
{
    bool wraps = number->is_signed && number->size > 0 && number->width == number->size;

    if (number->negative) {
        number->width++;
        number->bits[number->width - 1] = wraps;
        negate(number);
    }
    number->is_signed = (wraps || number->negative) && number->bits[number->width - 1] == ISA_HIGH;
    while (number->width > 1 && number->bits[number->width - 1] == number->is_signed &&
           (!number->is_signed || number->bits[number->width - 2] == ISA_HIGH))
        number->width--;
    number->width = MAX(number->width, 1);
}

static bool read_number(const char *text, struct number *out, struct error *err)
{
    const char *digits = read_prefix(text, out);

    if (!digits || !*digits || *digits == '_' ||
        !(out->base == 10 ? read_decimal : read_groups)(digits, out) ||
        (out->has_any && out->negative))
        return FAIL(err,
                    "\"%.80s\" is not a whole number of up to %d bits; write one as 42, 0x2a, "
                    "0b10x0 or 8'h2a",
                    text, WORD_BITS_MAX);
    if (out->size > 0 && out->width > out->size)
        return FAIL(err, "%.80s does not fit in its own %zu bits; give it %zu", text, out->size,
                    out->width);
    settle_sign(out);
    return true;
}

static void make_word(const struct number *number, size_t width, bool is_signed,
                      struct node_word *out)
{
    *out = (struct node_word){ .width = width, .word = width > 1, .is_signed = is_signed };
    for (size_t i = 0; i < width; i++)
        out->bits[width - 1 - i] = i < number->width ? number->bits[i] : number->is_signed;
}

bool constant_parse(const char *text, struct node_word *out, struct error *err)
{
    struct number number = { 0 };

    if (!read_number(text, &number, err))
        return false;
    if (number.has_any)
        return FAIL(err, "x bits, as in %.80s, go only with == and !=", text);
    if (number.width > WORD_BITS_MAX)
        return FAIL(err, "%.80s has more than %d bits", text, WORD_BITS_MAX);
    make_word(&number, MAX(number.width, number.size), number.is_signed, out);
    return true;
}

bool constant_to_number(const char *text, uint64_t *out)
{
    struct number number = { 0 };

    if (!read_number(text, &number, &(struct error){ 0 }) || number.has_any || number.is_signed ||
        number.width > ISA_WORD_BITS)
        return false;
    *out = 0;
    for (size_t i = 0; i < number.width; i++)
        *out |= (uint64_t)number.bits[i] << i;
    return true;
}

static struct label range_of(const struct node_word *word)
{
    size_t bits = word->width - word->is_signed;

    if (word->width > ISA_WORD_BITS)
        return word->is_signed ? label_printf("-2^%zu to 2^%zu - 1", bits, bits)
                               : label_printf("0 to 2^%zu - 1", bits);
    return word->is_signed
               ? label_printf("-%" PRIu64 " to %" PRIu64, low_bits(bits) + 1, low_bits(bits))
               : label_printf("0 to %" PRIu64, low_bits(bits));
}

bool constant_for_word(const char *text, const struct node_word *word, bool equality,
                       struct node_word *out, struct error *err)
{
    struct number number = { 0 };

    if (!read_number(text, &number, err))
        return false;
    if (number.has_any && !equality)
        return FAIL(err, "x bits, as in %.80s, go only with == and !=", text);
    while (number.width > word->width &&
           (number.bits[number.width - 1] == NODE_ANY ||
            (number.has_any && number.bits[number.width - 1] == ISA_LOW)))
        number.width--;

    bool as_bits = equality && number.base != 10;
    bool zero = number.width == 1 && number.bits[0] == ISA_LOW;
    size_t needed = number.width + (word->is_signed && !number.is_signed && !as_bits && !zero);

    if (needed > word->width || (number.is_signed && !word->is_signed))
        return FAIL(err, "%.80s is none of the values of this %s word of %zu bit%s, from %s; %s",
                    text, word->is_signed ? "signed" : "unsigned", word->width,
                    word->width == 1 ? "" : "s", range_of(word).text,
                    word->is_signed    ? "write a negative one as in W < 0 or W == -1"
                    : number.is_signed ? "for two's complement, write signed(W)"
                                       : "mend the number, or take a wider word");
    make_word(&number, word->width, word->is_signed, out);
    return true;
}
