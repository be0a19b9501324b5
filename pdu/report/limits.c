#include "pdu/report/limits.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "signals-lib/results/condition.h"

/* Such as "5%", or a bare 0. */
static bool scan_percentage(const char *text, double *out)
{
    struct ratio percent;

    if (!units_scan_decimal(&text, &percent) ||
        (strcmp(text, "%") != 0 && (*text || percent.num != 0)))
        return false;
    *out = ratio_scale(percent, 1, 100);
    return true;
}

static bool is_quantity(const struct field *field)
{
    return field->get && field->type != FIELD_COUNTS && field->type != FIELD_MOMENT &&
           field->type != FIELD_TEXT;
}

static const struct field *find_field(const char *name, struct error *err)
{
    struct buffer names = { 0 };
    const struct field *found = NULL;

    for (size_t i = 0; result_type_at(i); i++) {
        for (const struct field *field = result_type_at(i)->fields; field->name; field++) {
            if (!run_totals_cover(result_type_at(i)) || !is_quantity(field))
                continue;
            if (!text_is_one_of(field->name, buffer_text(&names)))
                buffer_printf(&names, " %s", field->name);
            if (!found && strcmp(field->name, name) == 0)
                found = field;
        }
    }
    if (!found)
        error_set(err, "runs have no quantity \"%.60s\"; name one of%s", name, buffer_text(&names));
    buffer_free(&names);
    return found;
}

/* The last sign that is not an exponent's, or NULL. */
static char *find_sign(char *text)
{
    for (size_t at = strlen(text); at-- > 1;)
        if (strchr("+-", text[at]) && !(at > 1 && tolower((unsigned char)text[at - 1]) == 'e' &&
                                        isdigit((unsigned char)text[at - 2])))
            return text + at;
    return NULL;
}

/* [SIGNAL] FIELD +AMOUNT, or -AMOUNT. */
static bool parse_limit(char *text, struct limit *limit, struct error *err)
{
    char *sign = find_sign(text);

    if (!sign)
        return FAIL(err, "write a quantity, and how far it may rise or fall, such as 'max +10%%' "
                         "or 'count -5%%'");
    limit->on_rise = *sign == '+';
    limit->on_fall = *sign == '-';
    *sign = '\0';

    const char *amount = text_trim(sign + 1);
    char *subject = text_trim(text);
    char *space = strrchr(subject, ' ');
    const struct field *field = find_field(space ? space + 1 : subject, err);

    if (!field)
        return false;
    limit->field = memory_text(field->name);
    if (space) {
        *space = '\0';
        limit->signal = memory_text(text_trim(subject));
    }
    if (scan_percentage(amount, &limit->share))
        return true;
    if (field->grows)
        return FAIL(err, "%s is compared as a rate; give a percentage, such as %c10%%", field->name,
                    limit->on_rise ? '+' : '-');
    limit->amount = memory_text(amount);
    return limit_allowance(limit, field, NULL, 0, &(double){ 0 }, err);
}

bool limits_parse(const char *tolerance, const word_list *texts, limit_list *out, struct error *err)
{
    bool ok = true;

    if (tolerance) {
        ARRAY_PUSH(
            *out, { memory_format("--tolerance %s", tolerance), .on_rise = true, .on_fall = true });
        if (!scan_percentage(tolerance, &out->items[0].share))
            return FAIL(err, "--tolerance: \"%.60s\" is not a percentage; write one such as 5%%",
                        tolerance);
    }
    for (size_t i = 0; ok && i < texts->count; i++) {
        struct limit limit = { .name = memory_format("--limit '%s'", texts->items[i]) };
        char *copy = memory_text(texts->items[i]);

        ok = parse_limit(copy, &limit, err) || FAIL_AT(err, "%.100s", limit.name);
        ARRAY_PUSH(*out, limit);
        free(copy);
    }
    return ok;
}

void limits_free(limit_list *limits)
{
    for (size_t i = 0; i < limits->count; i++) {
        free(limits->items[i].name);
        free(limits->items[i].signal);
        free(limits->items[i].field);
        free(limits->items[i].amount);
    }
    free(limits->items);
}

bool limit_is_about(const struct limit *limit, const struct total *total, const struct field *field)
{
    if (!limit->field)
        return field->compared;
    return strcmp(limit->field, field->name) == 0 &&
           (!limit->signal || strcmp(limit->signal, total->name) == 0 ||
            condition_means(limit->signal, total->signals.items[0]));
}

bool limit_allowance(const struct limit *limit, const struct field *field,
                     const struct timebase *base, double from, double *out, struct error *err)
{
    struct condition amount = { .field = field, .number = limit->share * fabs(from) };
    bool ok = !limit->amount || condition_parse_bound(&amount, limit->amount, base, err);

    *out = amount.number;
    return ok;
}
