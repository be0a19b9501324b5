#include "dcu/sources/formats/table/heading.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

enum { BIT_NUMBER_MAX = 65535 };

static const char time_words[] =
    "time times timestamp timestamps datetime date elapsed uptime epoch x-axis zeit zeitstempel "
    "uhrzeit datum temps heure tiempo hora fecha tempo tijd tid czas aika "
    "\u0432\u0440\u0435\u043c\u044f "
    "\u0412\u0440\u0435\u043c\u044f \u65f6\u95f4 \u6642\u9593 \u6642\u523b \uc2dc\uac04";
static const char index_words[] =
    "# n no nr num index idx row sample samples sequence seq counter point points cycle cycles "
    "tick ticks step";

/* In lower case, without outer spaces, and with u for micro. */
static struct label fold(const char *text, size_t length)
{
    struct label label = { "" };
    size_t count = 0;

    for (const char *end = text + length; text < end && count < sizeof label.text - 1;) {
        const char *start = text;
        uint32_t character = text_next(&text);

        if (character == 0xb5 || character == 0x3bc || character == 0x39c) {
            label.text[count++] = 'u';
        } else if (character == ' ' || character == 0xa0 || character == 0x202f) {
            label.text[count] = ' ';
            count += count > 0;
        } else {
            label.text[count++] = (char)tolower((unsigned char)*start);
            text = start + 1;
        }
    }
    while (count > 0 && label.text[count - 1] == ' ')
        count--;
    label.text[count] = '\0';
    return label;
}

/* Takes the unit's prefix, long or short, off `*text`. */
static int take_prefix(const char **text)
{
    static const char *const prefixes[] = { "milli", "micro", "nano", "pico", "femto",
                                            "m",     "u",     "n",    "p",    "f" };

    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (**text == *prefixes[i] && text_starts_with(*text, prefixes[i])) {
            *text += strlen(prefixes[i]);
            return -3 * (int)(i % 5 + 1);
        }
    }
    return 0;
}

bool heading_time_unit(const char *text, struct decimal *seconds)
{
    struct label word = fold(text, strlen(text));
    const char *rest = word.text;
    int power = take_prefix(&rest);

    if (strcmp(rest, "s") == 0 || text_is_one_of(rest, "sec secs second seconds sek sekunden") ||
        (power && !*rest && strlen(word.text) > 1) || strcmp(word.text, "\u79d2") == 0)
        *seconds = (struct decimal){ .digits = 1, .exponent = power };
    else if (text_is_one_of(word.text, "min mins minute minutes"))
        *seconds = (struct decimal){ .digits = 60 };
    else if (text_is_one_of(word.text, "h hr hour hours"))
        *seconds = (struct decimal){ .digits = 3600 };
    else if (text_is_one_of(word.text, "day days"))
        *seconds = (struct decimal){ .digits = 86400 };
    else
        return false;
    return true;
}

char heading_electric_unit(const char *text, int *power)
{
    struct label word = fold(text, strlen(text));
    const char *rest = word.text + (*word.text == 'k');
    int prefix = rest > word.text ? 3 : take_prefix(&rest);

    if (text_ends_with(word.text, " dc") || text_ends_with(word.text, " ac"))
        word.text[strlen(word.text) - 3] = '\0';
    if (!text_is_one_of(rest, "v volt volts vdc a amp amps ampere"))
        return '\0';
    *power = prefix;
    return *rest == 'v' ? 'V' : 'A';
}

static unsigned radix_of(const char *word)
{
    if (text_is_one_of(word, "hex hexadecimal"))
        return 16;
    if (text_is_one_of(word, "dec decimal unsigned signed"))
        return 10;
    if (text_is_one_of(word, "oct octal"))
        return 8;
    return text_is_one_of(word, "bin binary") ? 2 : 0;
}

bool heading_take_radix(const char *text, struct heading *out)
{
    struct label word = fold(text, strlen(text));

    if (!radix_of(word.text))
        return false;
    out->radix = radix_of(word.text);
    out->is_signed = strcmp(word.text, "signed") == 0;
    return true;
}

static bool scan_bit_number(const char **text, int32_t *out)
{
    char *end = NULL;

    if (!decimal_is_digit(**text))
        return false;

    long number = strtol(*text, &end, 10);

    *text = end;
    *out = (int32_t)MIN(number, BIT_NUMBER_MAX);
    return number <= BIT_NUMBER_MAX;
}

/* 3, 7:0 or 7..0. */
static bool take_bits(const char *text, struct heading *out)
{
    if (!scan_bit_number(&text, &out->left))
        return false;
    out->right = out->left;
    if (*text == ':' || text_starts_with(text, "..")) {
        text += *text == ':' ? 1 : 2;
        if (!scan_bit_number(&text, &out->right))
            return false;
    }
    return out->numbered = !*text;
}

static bool take_unit(const char *text, struct heading *out)
{
    struct label word = fold(text, strlen(text));
    const char *unit = word.text + (text_starts_with(word.text, "in ")      ? strlen("in ")
                                    : text_starts_with(word.text, "unit: ") ? strlen("unit: ")
                                                                            : 0);
    struct ratio seconds;
    char electric = heading_electric_unit(unit, &out->power);

    if (electric)
        out->electric = electric;
    else if (strcmp(unit, "d") != 0 && units_parse_time_unit(unit, &seconds)) /* "data (D)" */
        out->unit = decimal_from_seconds(seconds);
    else
        return heading_take_radix(unit, out) || heading_time_unit(unit, &out->unit);
    return true;
}

/* Cuts off a last part in brackets, if it is understood. */
static bool take_bracket(char *name, struct heading *out)
{
    size_t length = strlen(name);
    char close = (char)(length > 0 ? name[length - 1] : '\0');
    char *open = close == ')' || close == ']' ? strrchr(name, close == ')' ? '(' : '[') : NULL;

    if (!open || open[1] == close)
        return false;

    char *inside = memory_slice(open + 1, strlen(open) - 2);
    bool taken = (close == ']' && open > name && !out->numbered && take_bits(inside, out)) ||
                 take_unit(inside, out);

    free(inside);
    while (taken && open > name && open[-1] == ' ')
        open--;
    if (taken)
        *open = '\0';
    return taken;
}

/* An oscilloscope's pod, D7-D0 or D0-D7, whose lowest line is its lowest bit either way. */
static void take_pod(char *name, struct heading *out)
{
    const char *at = name + 1;
    int32_t first = 0;
    int32_t last = 0;

    if (*name != 'D' || !scan_bit_number(&at, &first) || !text_starts_with(at, "-D"))
        return;
    at += 2;
    if (!scan_bit_number(&at, &last) || *at)
        return;
    out->numbered = out->pod = true;
    out->left = MAX(first, last);
    out->right = MIN(first, last);
    name[1] = '\0';
}

/* "C1 in V". Any other unit outside brackets stays in the name, which it may well be part of. */
static void take_spelled_unit(char *name, struct heading *out)
{
    char *in = text_starts_with(name, "in ") ? name : strstr(name, " in ");

    if (in && strlen(in) > 3 && take_unit(in + (*in == ' '), out) &&
        (in > name || out->unit.digits))
        *in = '\0';
}

/* vout_mV or "I uA". Without a prefix, as in phase_a, it may be no unit, and changes nothing. */
static void take_last_word(struct heading *out)
{
    const char *name = out->name;
    const char *word = name + strlen(name);
    int power = 0;

    while (word > name && !strchr(" _/", word[-1]))
        word--;

    char electric = heading_electric_unit(word, &power);

    if (electric && power < 0 && power >= -9 && word > name && !out->electric && !out->numbered &&
        !out->radix) {
        out->electric = electric;
        out->power = power;
        out->unit_in_name = true;
    }
}

/* Words are parted by punctuation, and where a capital follows a small letter. */
static size_t word_length(const char *text)
{
    size_t length = strcspn(text, " _/:,.([)]");

    for (size_t i = 1; i + 1 < length; i++)
        if (islower((unsigned char)text[i - 1]) && isupper((unsigned char)text[i]) && i > 1)
            return i;
    return length;
}

static bool is_numbered_time(const char *word)
{
    return text_starts_with(word, "time") && !word[4 + strspn(word + 4, "0123456789")];
}

static enum heading_kind kind_of(const char *name, struct heading *out)
{
    struct label first = fold(name, word_length(name));
    struct decimal unit = { 0 };
    size_t words = 0;
    size_t others = 0;
    bool timely = false;

    for (const char *at = name; *at; at += strspn(at, " _/:,.([)]")) {
        struct label word = fold(at, word_length(at));

        at += word_length(at);
        words++;
        if (text_is_one_of(word.text, time_words) || is_numbered_time(word.text))
            timely = true;
        else if (!heading_time_unit(word.text, &unit))
            others += !text_is_one_of(word.text, "in unit stamp t x utc of day");
    }
    if (!out->unit.digits && (timely || others == 0 || words > 1))
        out->unit = unit;
    if (timely && others == 0)
        return HEADING_TIME;
    if (timely || out->unit.digits || (words == 1 && others == 0))
        return HEADING_TIMED;
    return text_is_one_of(first.text, index_words) && (words == 1 || strlen(first.text) > 2)
               ? HEADING_INDEX
               : HEADING_PLAIN;
}

/* With ASCII's brackets for those of full width. */
static char *decode(const char *text)
{
    char *decoded = lines_decode((const uint8_t *)text, strlen(text));
    struct buffer name = { 0 };

    for (const char *at = decoded ? text_trim(decoded) : ""; *at;) {
        uint32_t character = text_next(&at);
        bool wide = character == 0xff08 || character == 0xff09 || character == 0xff3b ||
                    character == 0xff3d;

        text_add(&name, wide ? character - 0xfee0 : character);
    }
    free(decoded);
    return buffer_text(&name);
}

const char *heading_after_radix(const char *text)
{
    static const char start[] = "Radix - ";

    return strncasecmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static bool take_unit_cell(const char *text, struct heading *out)
{
    char *decoded = decode(text);
    const char *unit = heading_after_radix(decoded) ? heading_after_radix(decoded) : decoded;
    bool bracketed = *unit == '(' || *unit == '[';
    bool taken = bracketed ? take_bracket(decoded, out) : take_unit(unit, out);

    free(decoded);
    return taken || bracketed;
}

struct heading heading_parse(const char *text, const char *below)
{
    struct heading heading = { .name = decode(text) };

    while (take_bracket(heading.name, &heading))
        continue;
    take_spelled_unit(heading.name, &heading);
    take_pod(heading.name, &heading);
    if (!*heading.name && heading.unit.digits)
        heading.kind = HEADING_TIME;
    take_unit_cell(below, &heading);
    if (!heading.kind && !heading.numbered && !heading.electric)
        heading.kind = kind_of(heading.name, &heading);
    if (!heading.kind)
        take_last_word(&heading);
    if (text_is_one_of(fold(below, strlen(below)).text, "sequence counter"))
        heading.kind = HEADING_INDEX;
    return heading;
}

bool heading_is_unit(const char *text)
{
    return take_unit_cell(text, &(struct heading){ 0 }) ||
           text_is_one_of(fold(text, strlen(text)).text,
                          "- -- bool bit logic level state 0/1 % sequence counter ascii");
}
