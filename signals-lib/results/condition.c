#include "signals-lib/results/condition.h"

#include <string.h>

#include "base/text.h"
#include "signals-lib/constant.h"
#include "signals-lib/sensors.h"

static const struct {
    const char *sign;
    unsigned outcomes;
} comparisons[] = {
    { ">=", OUTCOME_ABOVE | OUTCOME_EQUAL },
    { "<=", OUTCOME_BELOW | OUTCOME_EQUAL },
    { "==", OUTCOME_EQUAL },
    { "!=", OUTCOME_BELOW | OUTCOME_ABOVE },
    { ">", OUTCOME_ABOVE },
    { "<", OUTCOME_BELOW },
};

/* The last comparison is ours, as the signal may be an expression with some of its own. */
bool condition_split(char *text, struct condition_parts *out)
{
    for (size_t at = strlen(text); at-- > 0;) {
        for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
            if (!text_starts_with(text + at, comparisons[i].sign))
                continue;
            out->value = text_trim(text + at + strlen(comparisons[i].sign));
            out->outcomes = comparisons[i].outcomes;
            text[at] = '\0';
            out->subject = text_trim(text);
            return true;
        }
    }
    return false;
}

bool condition_means(const char *pattern, const char *signal)
{
    bool means = text_matches(pattern, signal);

    for (const char *dot = signal; !means && (dot = strchr(dot, '.'));)
        means = text_matches(pattern, ++dot);
    return means;
}

static bool parse_time(struct condition *condition, const char *value, const struct timebase *base,
                       struct error *err)
{
    bool negative = *value == '-' && condition->field->type == FIELD_MOMENT;

    if (!base)
        return units_parse_time(value + negative, &(struct duration){ 0 }, err);
    if (!timebase_parse(base, value + negative, &condition->bound, err))
        return false;
    condition->number = (negative ? -1 : 1) * timebase_fraction(base, condition->bound);
    return true;
}

static bool scan_share(const char *value, struct ratio *out)
{
    return units_scan_decimal(&value, out) &&
           (!*value || (strcmp(text_starts_with(value, " ") ? value + 1 : value, "%") == 0 &&
                        ratio_divide(*out, RATIO(100, 1), out))) &&
           out->num <= out->den;
}

static bool scan_number(const char *value, struct ratio *out)
{
    *out = RATIO(0, 1);
    return constant_to_number(value, &out->num) || (units_scan_decimal(&value, out) && !*value);
}

static bool parse_real(struct condition *condition, const char *value, struct error *err)
{
    char *end = NULL;

    if (!sensors_parse_number(value, &condition->number, err))
        return false;
    condition->whole = strtold(value, &end);
    if (*end || !long_real_is_whole(condition->whole))
        condition->whole = condition->number;
    return true;
}

static bool is_equality(const struct condition *condition)
{
    return !(condition->outcomes & OUTCOME_BELOW) == !(condition->outcomes & OUTCOME_ABOVE);
}

static bool parse_name(struct condition *condition, const char *value, struct error *err)
{
    size_t length = strlen(value);
    size_t quoted = length > 2 && strchr("\"'", *value) && value[length - 1] == *value;

    if (length == 0 || length >= sizeof condition->name || !is_equality(condition))
        return FAIL(
            err, "\"%.60s\" is not a number, and a value's name goes only with == and !=", value);
    memcpy(condition->name, value + quoted, length - 2 * quoted);
    return true;
}

bool condition_parse_bound(struct condition *condition, const char *value,
                           const struct timebase *base, struct error *err)
{
    const struct field *field = condition->field;

    if ((field->is_name && field->type == FIELD_TEXT) ||
        (field->type == FIELD_WORD && *value && !strchr("-.0123456789", *value)))
        return parse_name(condition, value, err);
    switch (field->type) {
    case FIELD_LENGTH:
    case FIELD_SPREAD:
    case FIELD_MOMENT:
        return parse_time(condition, value, base, err);
    case FIELD_REAL:
        return parse_real(condition, value, err);
    case FIELD_SHARE:
        if (!scan_share(value, &condition->bound))
            return FAIL(err, "\"%.60s\" is not a %s; write such as 90%% or 0.9", value,
                        field->name);
        break;
    case FIELD_TRUTH:
        if (!text_is_one_of(value, "true false 1 0"))
            return FAIL(err, "%s is true or false, and not \"%.60s\"", field->name, value);
        condition->bound = RATIO(text_is_one_of(value, "true 1"), 1);
        break;
    case FIELD_COUNT:
    case FIELD_WORD:
        condition->negative = *value == '-' && field->type == FIELD_WORD;
        if (!scan_number(value + condition->negative, &condition->bound))
            return FAIL(err, "\"%.60s\" is not a %s; write such as 100 or 0x1f", value,
                        field->type == FIELD_WORD ? "word's value" : "count");
        break;
    case FIELD_TEXT:
        return FAIL(err, "%s is text, and not a number; name another field", field->name);
    case FIELD_COUNTS:
    case FIELD_VALUES:
    case FIELD_COLUMNS:
        return FAIL(err, "%s is a list, and not one number; name another field", field->name);
    }
    condition->number = quotient_to_double(condition->bound.num, condition->bound.den);
    return true;
}

/* The whole parts first, since the cross products may not fit. */
static int compare_exactly(struct field_value value, struct ratio bound)
{
    int wholes = COMPARE(value.num / value.den, bound.num / bound.den);

    return wholes ? wholes
                  : ratio_compare(RATIO((uint64_t)(value.num % value.den), value.den),
                                  RATIO(bound.num % bound.den, bound.den));
}

/* In an equality, a signed word may also be given by its bits. */
static int compare_signed(struct field_value value, const struct condition *condition)
{
    bool bound_is_negative = condition->negative && condition->bound.num > 0;
    bool negative = value.signed_width > 0 && value.num >> (value.signed_width - 1) &&
                    (bound_is_negative || !is_equality(condition));

    if (negative != bound_is_negative)
        return negative ? -1 : 1;
    if (!negative)
        return compare_exactly(value, condition->bound);
    value.num = ((u128)1 << value.signed_width) - value.num;
    return -compare_exactly(value, condition->bound);
}

/* A value without a name differs from every name. */
static enum outcome compare_name(const struct condition *condition, struct field_value value)
{
    if (condition->field->type == FIELD_WORD && value.den == 0)
        return OUTCOME_NULL;
    if (value.unknown)
        return OUTCOME_X;

    const char *name = value.text || !value.column ? value.text : field_word_name(value).text;

    return name && strcmp(name, condition->name) == 0 ? OUTCOME_EQUAL : OUTCOME_ABOVE;
}

enum outcome condition_compare(const struct condition *condition, struct field_value value,
                               const struct timebase *base)
{
    enum field_type type = condition->field->type;

    if (*condition->name)
        return compare_name(condition, value);
    if (value.den == 0)
        return OUTCOME_NULL;
    if (value.unknown)
        return OUTCOME_X;

    int order = value.whole ? COMPARE((long double)field_whole(value), condition->whole)
                : type == FIELD_REAL || type == FIELD_SPREAD || type == FIELD_MOMENT
                    ? COMPARE(field_number(condition->field, value, base), condition->number)
                    : compare_signed(value, condition);

    return order < 0 ? OUTCOME_BELOW : order > 0 ? OUTCOME_ABOVE : OUTCOME_EQUAL;
}
