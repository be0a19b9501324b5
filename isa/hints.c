#include "isa/hints.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/units.h"

const char *const hint_names[HINTS] = {
    [HINT_THRESHOLD] = "threshold", [HINT_HYSTERESIS] = "hysteresis", [HINT_COLUMNS] = "columns",
    [HINT_TIME_UNIT] = "time-unit", [HINT_DECIMAL] = "decimal",       [HINT_DATES] = "dates",
    [HINT_FOLLOW] = "follow",
};

enum hint hints_find(const char *name)
{
    enum hint hint = 0;

    while (hint < HINTS && strcmp(hint_names[hint], name) != 0)
        hint++;
    return hint;
}

enum hint hints_first(const struct hints *hints)
{
    enum hint hint = 0;

    while (hint < HINTS && !*hints->values[hint])
        hint++;
    return hint;
}

bool hints_next(const char **list, struct hint_item *item)
{
    size_t length = strcspn(*list, ",");

    if (!**list)
        return false;
    snprintf(item->text, sizeof item->text, "%.*s", (int)length, *list);
    *list += length + ((*list)[length] == ',');

    char *equals = strrchr(item->text, '=');

    if (equals)
        *equals = '\0';
    item->value = text_trim(equals ? equals + 1 : item->text);
    item->name = equals ? text_trim(item->text) : NULL;
    return true;
}

bool hints_parse_level(const char *text, i128 *pico, char *unit, struct error *err)
{
    static const struct {
        const char *name;
        uint64_t pico;
    } prefixes[] = { { "", 1000000000000 }, { "m", 1000000000 },   { "u", 1000000 },
                     { "\u00b5", 1000000 }, { "\u03bc", 1000000 }, { "n", 1000 } };
    const char *at = text + (*text == '-' || *text == '+');
    struct ratio number;
    bool ok = units_scan_decimal(&at, &number);

    at += strspn(at, " ");
    for (size_t i = 0; ok && i < COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i].name);

        if (strncasecmp(at, prefixes[i].name, length) == 0 &&
            (!*at || text_is_one_of(at + length, "V v A a"))) {
            *pico = (i128)((u128)number.num * prefixes[i].pico / number.den);
            *pico *= *text == '-' ? -1 : 1;
            *unit = (char)toupper((unsigned char)at[length]);
            return true;
        }
    }
    return FAIL(err, "\"%.60s\" is not a voltage or current; write one such as 1.5, -0.2V or 100uA",
                text);
}

/* Without names there may be one level, or a voltage and a current. */
static bool check_levels(const char *list, bool may_be_negative, struct error *err)
{
    struct hint_item item;
    unsigned volts = 0;
    unsigned amperes = 0;
    i128 pico = 0;
    char unit = '\0';

    while (hints_next(&list, &item)) {
        if (!hints_parse_level(item.value, &pico, &unit, err))
            return false;
        if (pico < 0 && !may_be_negative)
            return FAIL(err, "\"%.60s\" is below 0; give the width of the band", item.value);
        volts += !item.name && unit != 'A';
        amperes += !item.name && unit != 'V';
        if (volts > 1 || amperes > 1)
            return FAIL(err, "write decimals with a point, and name all but one of several "
                             "voltages, as in 1.5,CH2=0.9");
    }
    return true;
}

static bool check_columns(const char *list, struct error *err)
{
    struct hint_item item;

    while (hints_next(&list, &item))
        if (!item.name || !*item.name || !text_is_one_of(item.value, HINT_ROLES))
            return FAIL(err,
                        "\"%.60s\" is not COLUMN=ROLE; give a heading or a number from 1, and "
                        "one of %s",
                        item.value, HINT_ROLES);
    return true;
}

static bool check(enum hint hint, const char *value, struct error *err)
{
    const char *choices = hint == HINT_DECIMAL ? HINT_DECIMALS : HINT_DATE_ORDERS;

    switch (hint) {
    case HINT_THRESHOLD:
    case HINT_HYSTERESIS:
        return check_levels(value, hint == HINT_THRESHOLD, err);
    case HINT_COLUMNS:
        return check_columns(value, err);
    case HINT_TIME_UNIT:
        return units_parse_time_unit(value, &(struct ratio){ 0 }) ||
               FAIL(err, "\"%.60s\" is not a unit of time; write one such as ms, or 10ns", value);
    case HINT_FOLLOW:
        return strcmp(value, "yes") == 0 || FAIL(err, "it takes no value");
    default:
        return text_is_one_of(value, choices) ||
               FAIL(err, "\"%.60s\" is not one of %s", value, choices);
    }
}

bool hints_set(struct hints *hints, enum hint hint, const char *value, struct error *err)
{
    if (hint == HINT_FOLLOW && !*value)
        value = "yes";
    if (!*value || strlen(value) >= HINT_BYTES)
        return FAIL(err, "give a value of 1 to %d bytes", HINT_BYTES - 1);
    if (!check(hint, value, err))
        return false;
    snprintf(hints->values[hint], HINT_BYTES, "%s", value);
    return true;
}

bool hints_take(struct hints *hints, const char *text, struct error *err)
{
    size_t length = strcspn(text, "=");
    struct label name = label_printf("%.*s", (int)MIN(length, 40), text);
    enum hint hint = hints_find(name.text);

    if (hint == HINTS || !text[length])
        return FAIL(err, "this DCU knows no hint \"%s\"; write one such as threshold=1.5",
                    name.text);
    return hints_set(hints, hint, text + length + 1, err) || FAIL_AT(err, "--%s", name.text);
}
