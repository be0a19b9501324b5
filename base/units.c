#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct suffix {
    const char *name;
    struct ratio scale;
};

static const struct suffix time_suffixes[] = {
    { "fs", { 1, 1000000000000000 } },
    { "ps", { 1, 1000000000000 } },
    { "ns", { 1, 1000000000 } },
    { "us", { 1, 1000000 } },
    { "\u00b5s", { 1, 1000000 } },
    { "\u03bcs", { 1, 1000000 } },
    { "ms", { 1, 1000 } },
    { "s", { 1, 1 } },
    { "psec", { 1, 1000000000000 } },
    { "nsec", { 1, 1000000000 } },
    { "usec", { 1, 1000000 } },
    { "msec", { 1, 1000 } },
    { "sec", { 1, 1 } },
    { "min", { 60, 1 } },
    { "h", { 3600, 1 } },
    { "d", { 86400, 1 } },
    { "", { 1, 1 } },
    { NULL, { 0, 1 } },
};

/* Nobody samples in millihertz, and sigrok writes "mHz" for megahertz. */
static const struct suffix rate_suffixes[] = {
    { "", { 1, 1 } },           { "Hz", { 1, 1 } },           { "k", { 1000, 1 } },
    { "kHz", { 1000, 1 } },     { "M", { 1000000, 1 } },      { "MHz", { 1000000, 1 } },
    { "G", { 1000000000, 1 } }, { "GHz", { 1000000000, 1 } }, { NULL, { 0, 1 } },
};

static const struct suffix size_suffixes[] = {
    { "", { 1, 1 } },           { "B", { 1, 1 } },
    { "k", { 1000, 1 } },       { "kB", { 1000, 1 } },
    { "KiB", { 1 << 10, 1 } },  { "M", { 1000000, 1 } },
    { "MB", { 1000000, 1 } },   { "MiB", { 1 << 20, 1 } },
    { "G", { 1000000000, 1 } }, { "GB", { 1000000000, 1 } },
    { "GiB", { 1 << 30, 1 } },  { NULL, { 0, 1 } },
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool times_ten(u128 *value, long power)
{
    for (; power > 0 && *value; power--)
        if (__builtin_mul_overflow(*value, 10, value))
            return false;
    return true;
}

static long scan_exponent(const char **text)
{
    const char *at = *text;
    char *end = NULL;

    if (tolower((unsigned char)*at) != 'e' || !is_digit(at[1 + (at[1] == '-' || at[1] == '+')]))
        return 0;

    long exponent = strtol(at + 1, &end, 10);

    *text = end;
    return CLAMP(exponent, -1000, 1000);
}

bool units_scan_decimal(const char **text, struct ratio *out)
{
    const char *at = *text;
    u128 num = 0;
    u128 den = 1;
    long exponent = 0;
    long zeros = 0; /* held back, so that trailing ones cannot overflow */
    bool point = false;

    if (!is_digit(at[*at == '.']))
        return false;
    for (; is_digit(*at) || (*at == '.' && !point); at++) {
        if (*at == '.') {
            point = true;
            continue;
        }
        exponent -= point;
        zeros++;
        if (*at == '0')
            continue;
        if (!times_ten(&num, zeros) || __builtin_add_overflow(num, *at - '0', &num))
            return false;
        zeros = 0;
    }
    exponent += zeros + scan_exponent(&at);
    *text = at;
    return times_ten(&num, exponent) && times_ten(&den, num ? -exponent : 0) &&
           ratio_make(num, den, out);
}

/* Gives the suffix that `text` has, or NULL where it is not a number with one of them. */
static const struct suffix *parse_quantity(const char *text, const struct suffix *suffixes,
                                           struct ratio *out)
{
    struct ratio number;

    text += strspn(text, " \t");
    if (!units_scan_decimal(&text, &number))
        return NULL;
    text += strspn(text, " \t");

    size_t length = strcspn(text, " \t");

    if (text[length + strspn(text + length, " \t")])
        return NULL;
    for (const struct suffix *suffix = suffixes; suffix->name; suffix++)
        if (strlen(suffix->name) == length && strncasecmp(text, suffix->name, length) == 0)
            return ratio_multiply(number, suffix->scale, out) ? suffix : NULL;
    return NULL;
}

bool units_parse_time(const char *text, struct duration *out, struct error *err)
{
    const struct suffix *suffix = parse_quantity(text, time_suffixes, &out->value);

    if (!suffix)
        return FAIL(err,
                    "\"%.60s\" is not a time; write a number of up to 19 digits and one of "
                    "fs ps ns us ms s min h d, such as 2.5ms",
                    text);
    out->bare = !*suffix->name;
    return true;
}

bool units_parse_time_unit(const char *text, struct ratio *out)
{
    const struct suffix *suffix = parse_quantity(text, time_suffixes, out);

    if (!suffix)
        suffix = parse_quantity(label_printf("1 %s", text).text, time_suffixes, out);
    return suffix && *suffix->name && out->num > 0;
}

bool units_parse_rate(const char *text, struct ratio *out, struct error *err)
{
    if (!parse_quantity(text, rate_suffixes, out) || out->num == 0)
        return FAIL(err,
                    "\"%.60s\" is not a rate; write a number above 0 and one of Hz kHz MHz GHz, "
                    "such as 20MHz",
                    text);
    return true;
}

bool units_parse_size(const char *text, uint64_t *out, struct error *err)
{
    struct ratio bytes;

    if (!parse_quantity(text, size_suffixes, &bytes))
        return FAIL(err, "\"%.60s\" is not a size; write a number and kB, MB or GB", text);
    *out = ratio_ceil(bytes, 1);
    return true;
}

static unsigned digit_value(char c)
{
    if (is_digit(c))
        return (unsigned)(c - '0');
    return isxdigit((unsigned char)c) ? (unsigned)(tolower((unsigned char)c) - 'a' + 10) : 99;
}

bool units_parse_whole(const char *text, uint64_t least, uint64_t most, uint64_t *out,
                       struct error *err)
{
    unsigned base = 10;
    u128 value = 0;

    if (strncasecmp(text, "0x", 2) == 0)
        base = 16;
    else if (strncasecmp(text, "0b", 2) == 0)
        base = 2;

    const char *first = base == 10 ? text : text + 2;
    const char *at = first;

    for (; value <= most && (digit_value(*at) < base || (*at == '_' && at > first)); at++)
        if (*at != '_')
            value = value * base + digit_value(*at);
    if (at == first || *at || value < least || value > most)
        return FAIL(err, "\"%.80s\" is not a whole number from %" PRIu64 " to %" PRIu64, text,
                    least, most);
    *out = (uint64_t)value;
    return true;
}

struct label label_printf(const char *format, ...)
{
    struct label label;
    va_list args;

    va_start(args, format);
    vsnprintf(label.text, sizeof label.text, format, args);
    va_end(args);
    return label;
}

/* `value` rounded to `digits` significant digits, but not within its whole part. */
static struct label significant(double value, int digits)
{
    int whole = value == 0 ? 1 : (int)floor(log10(fabs(value))) + 1;
    struct label label = label_printf("%.*f", CLAMP(digits - whole, 0, 20), value);
    char *end = label.text + strlen(label.text);

    if (strchr(label.text, '.')) {
        while (end[-1] == '0')
            end--;
        end[-(end[-1] == '.')] = '\0';
    }
    return label;
}

struct label units_seconds(double seconds, int digits)
{
    static const char *const names[] = { "s", "ms", "\u00b5s", "ns", "ps", "fs" };
    size_t unit = 0;

    for (; seconds != 0 && fabs(seconds) < 1 - 0.5 * pow(10, -digits) && unit < 5; unit++)
        seconds *= 1000;
    return label_printf("%s %s", significant(seconds, digits).text, names[unit]);
}

struct label units_hertz(double hertz)
{
    static const char *const names[] = { "Hz", "kHz", "MHz", "GHz", "THz" };
    size_t unit = 0;

    for (; hertz >= 1000 && unit < 4; unit++)
        hertz /= 1000;
    return label_printf("%s %s", significant(hertz, 6).text, names[unit]);
}

struct label units_grouped(uint64_t count)
{
    struct label plain = label_printf("%" PRIu64, count);
    struct label grouped = { { 0 } };
    size_t length = strlen(plain.text);

    for (size_t from = 0, to = 0; from < length; from++) {
        if (from > 0 && (length - from) % 3 == 0)
            grouped.text[to++] = ',';
        grouped.text[to++] = plain.text[from];
    }
    return grouped;
}

struct label units_brief(double count)
{
    static const char *const names[] = { "", "k", "M", "G", "T", "P", "E" };
    size_t unit = 0;

    if (count < 1)
        return significant(round(count * 1000) / 1000, 3);
    for (; count >= (unit == 0 ? 9999.5 : 999.5) && unit < 6; unit++)
        count /= 1000;
    return label_printf("%s%s", significant(count, 3).text, names[unit]);
}

struct label wide_label(i128 number)
{
    const uint64_t split = UINT64_C(10000000000000000000);
    u128 size = number < 0 ? -(u128)number : (u128)number;
    const char *sign = number < 0 ? "-" : "";

    if (size < split)
        return label_printf("%s%" PRIu64, sign, (uint64_t)size);
    return label_printf("%s%" PRIu64 "%019" PRIu64, sign, (uint64_t)(size / split),
                        (uint64_t)(size % split));
}
