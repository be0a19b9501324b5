/* The built-ins on strings, lists and maps. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "frames/grid/grid.h"
#include "pdu/lang/runtime/state.h"
#include "pdu/lang/vm/date.h"
#include "pdu/lang/vm/map.h"
#include "pdu/lang/vm/show.h"

enum { WIDTH_MAX = 1000, DECIMALS_MAX = 60 };

BUILTIN(len)
{
    struct value x = call->args[0];

    if (x.type != TYPE_STRING && x.type != TYPE_LIST && x.type != TYPE_MAP)
        return x.type == TYPE_NONE || call_refuse(call, 0, "a list, a map or a string");
    return call_gives(call, VALUE_WHOLE(x.type == TYPE_LIST  ? x.list->of.count
                                        : x.type == TYPE_MAP ? map_count(x)
                                                             : value_count_characters(x)));
}

BUILTIN(append)
{
    struct value list = call->args[0];

    return call_needs(call, 0, TYPE_LIST) &&
           value_put(list, list.list->of.count, call->args[1], call->err) &&
           call_gives(call, value_share(list));
}

BUILTIN(remove)
{
    size_t index = 0;

    if (call->args[0].type == TYPE_MAP)
        return map_check_key(call->args[1], call->err) &&
               call_gives(call, map_take(call->args[0], call->args[1]));
    return value_locate(call->args[0], call->args[1], &index, call->err) &&
           call_gives(call, value_take(call->args[0], index));
}

/* One % of a pattern. */
struct directive {
    bool left, zeros, plus;
    size_t width;
    int decimals; /* or -1 */
    char letter;
};

static const char *read_directive(const char *at, struct directive *out)
{
    size_t flags = strspn(at, "-0+");
    char *end = NULL;

    *out = (struct directive){ .left = memchr(at, '-', flags) != NULL,
                               .zeros = memchr(at, '0', flags) != NULL,
                               .plus = memchr(at, '+', flags) != NULL,
                               .decimals = -1 };
    at += flags;
    if (*at >= '1' && *at <= '9') {
        out->width = strtoul(at, &end, 10);
        at = end;
    }
    if (*at == '.' && at[1] >= '0' && at[1] <= '9') {
        size_t decimals = strtoul(at + 1, &end, 10);

        out->decimals = (int)MIN(decimals, DECIMALS_MAX);
        at = end;
    }
    out->width = MIN(out->width, WIDTH_MAX);
    out->letter = *at;
    return at + (*at != '\0');
}

static bool add_whole(struct buffer *out, char letter, struct value x, struct error *err)
{
    i128 whole = 0;

    if (!value_to_whole(x, &whole) || (letter != 'd' && (whole < 0 || whole > UINT64_MAX)))
        return FAIL(err, "%%%c takes a whole number%s; see round()", letter,
                    letter == 'd' ? "" : " of up to 64 bits");
    if (letter == 'd')
        buffer_add_text(out, wide_label(whole).text);
    else if (letter != 'b')
        buffer_printf(out, letter == 'x' ? "%" PRIx64 : "%" PRIX64, (uint64_t)whole);
    for (int bit = 63 - __builtin_clzll((uint64_t)whole | 1); letter == 'b' && bit >= 0; bit--)
        buffer_add_text(out, whole >> bit & 1 ? "1" : "0");
    return true;
}

/* A time keeps its unit. */
static bool add_real(struct buffer *out, const struct directive *directive, struct value x,
                     const struct scale *scale, struct error *err)
{
    struct label time = x.type == TYPE_TIME ? scale_label(scale, x.whole) : (struct label){ "" };
    char *unit = time.text;
    int decimals = directive->decimals < 0 ? 6 : directive->decimals;

    if (x.type != TYPE_TIME && !value_is_number(x))
        return FAIL(err, "%%%c takes a number or a time, not %s", directive->letter,
                    value_type_name(x));

    double real = x.type == TYPE_TIME ? strtod(time.text, &unit) : value_real(x);

    if (directive->letter == 'f')
        buffer_printf(out, "%.*f%s", decimals, real, unit);
    else
        buffer_printf(out, directive->letter == 'e' ? "%.*e%s" : "%.*g%s", decimals, real, unit);
    return true;
}

static bool add_directive(struct call *call, struct buffer *out, const struct directive *directive,
                          struct value x)
{
    const struct scale *scale = &call->runtime->scale;
    bool plain = directive->letter == 's' || x.type == TYPE_NONE;
    struct buffer piece = { 0 };
    bool ok = plain ? show_value(&piece, x, scale, call->err)
              : strchr("feg", directive->letter)
                  ? add_real(&piece, directive, x, scale, call->err)
                  : add_whole(&piece, directive->letter, x, call->err);
    const char *text = buffer_text(&piece);
    const char *sign = plain ? "" : *text == '-' ? "-" : directive->plus ? "+" : "";
    bool zeros = directive->zeros && !plain && !directive->left;

    text += *sign == '-';

    size_t width = strlen(sign) + (size_t)text_width(text);
    int padding = (int)(directive->width - MIN(directive->width, width));

    buffer_printf(out, "%*s%s", zeros || directive->left ? 0 : padding, "", sign);
    for (int i = 0; zeros && i < padding; i++)
        buffer_add_text(out, "0");
    buffer_printf(out, "%s%*s", text, directive->left ? padding : 0, "");
    buffer_free(&piece);
    return ok;
}

static bool add_pattern(struct call *call, struct buffer *out, const char *at)
{
    struct directive directive;
    size_t next = 1;

    while (*at) {
        size_t plain = strcspn(at, "%");

        if (plain > 0 || at[1] == '%') {
            buffer_add(out, at, MAX(plain, 1));
            at += plain > 0 ? plain : 2;
            continue;
        }
        at = read_directive(at + 1, &directive);
        if (!directive.letter || !strchr("dxXbfegs", directive.letter))
            return FAIL(call->err, "a %% in a pattern goes with one of d x X b f e g s; for a "
                                   "plain one, write %%%%");
        if (next == call->count)
            return FAIL(call->err, "the pattern asks for more values than there are; add one");
        if (!add_directive(call, out, &directive, call->args[next++]))
            return false;
    }
    return next == call->count ||
           FAIL(call->err, "there are more values than the pattern asks for; add a %%s");
}

BUILTIN(format)
{
    struct buffer text = { 0 };
    i128 decimals = 0;
    bool ok = false;

    if (call->args[0].type == TYPE_STRING)
        ok = add_pattern(call, &text, call->args[0].string->text);
    else if (call->count == 2 && call->args[0].type == TYPE_DATE)
        ok = call_needs(call, 1, TYPE_STRING) &&
             date_format(&text, &call->runtime->scale, call->args[0], call->args[1].string->text,
                         call->err);
    else if (call->count == 1 || (call->count == 2 && call->args[0].type == TYPE_NONE))
        ok = show_value(&text, call->args[0], &call->runtime->scale, call->err);
    else if (call->count == 2 && value_to_whole(call->args[1], &decimals) && decimals >= 0)
        ok = add_directive(
            call, &text,
            &(struct directive){ .decimals = (int)MIN(decimals, DECIMALS_MAX), .letter = 'f' },
            call->args[0]);
    else
        error_set(call->err, "write format(\"%%.2f\", x), or format(x, 2)");
    return show_finish(&text, ok, &call->result, call->err);
}

BUILTIN(split)
{
    bool spaces = call->args[1].type == TYPE_UNSET;

    if (!call_needs(call, 0, TYPE_STRING) || (!spaces && !call_needs(call, 1, TYPE_STRING)))
        return false;

    const char *at = call->args[0].string->text;
    const char *mark = spaces ? "" : call->args[1].string->text;

    call->result = value_list();
    for (bool more = true; more && value_check_memory(0, call->err);) {
        at += spaces ? strspn(at, " \t\n") : 0;

        const char *end = spaces ? at + strcspn(at, " \t\n") : *mark ? strstr(at, mark) : at;

        if (!*mark && !*at)
            return true;
        if (!*mark && !spaces)
            text_next(&end);
        more = end != NULL;
        value_add(call->result, more ? value_slice(at, (size_t)(end - at)) : value_string(at));
        at = more ? end + strlen(mark) : at;
    }
    return true;
}

BUILTIN(join)
{
    bool marked = call->args[1].type != TYPE_UNSET;
    struct buffer text = { 0 };
    bool ok = call_needs(call, 0, TYPE_LIST) && (!marked || call_needs(call, 1, TYPE_STRING));

    for (size_t i = 0; ok && i < call->args[0].list->of.count; i++) {
        buffer_add_text(&text, i == 0 ? "" : marked ? call->args[1].string->text : " ");
        ok = show_value(&text, call->args[0].list->of.items[i], &call->runtime->scale, call->err);
    }
    return show_finish(&text, ok, &call->result, call->err);
}

/* One that no ratio can hold, such as 1e300. */
static struct value spelled_real(const char *text)
{
    char *end = NULL;
    double real = strtod(text, &end);

    return *text >= '0' && *text <= '9' && !*end && isnormal(real) ? VALUE_REAL(real) : VALUE_NONE;
}

static struct value spelled_number(const char *text)
{
    struct error unused;
    struct ratio number = { 0, 1 };
    const char *rest = text;

    if (units_parse_whole(text, 0, UINT64_MAX, &number.num, &unused))
        return VALUE_WHOLE(number.num);
    if (!units_scan_decimal(&rest, &number))
        return spelled_real(text);
    if (*rest && strcmp(rest, "%") != 0)
        return VALUE_NONE;
    return VALUE_REAL(quotient_to_double(number.num, (u128)number.den * (*rest ? 100 : 1)));
}

static struct value spelled_time(const struct scale *scale, const char *text)
{
    struct error unused;
    struct duration time;
    struct value result = VALUE_NONE;

    if (units_parse_time(text, &time, &unused) && (!time.bare || time.value.num == 0))
        scale_seconds(scale, time.value, &result, &unused);
    return result;
}

/* number() and time(). */
BUILTIN(spelled)
{
    const struct scale *scale = &call->runtime->scale;

    if (call->args[0].type == TYPE_NONE || !call_needs(call, 0, TYPE_STRING))
        return call->args[0].type == TYPE_NONE;

    char *copy = memory_text(call->args[0].string->text);
    const char *text = text_trim(copy);
    const char *size = text + (*text == '-' || *text == '+');

    call->result = strcmp(call->builtin->name, "time") == 0 && !scale->cycles
                       ? spelled_time(scale, size)
                       : spelled_number(size);

    bool ok = *text != '-' ||
              operator_apply(OPERATOR_NEGATE, call->result, VALUE_NONE, &call->result, call->err);

    free(copy);
    return ok;
}
