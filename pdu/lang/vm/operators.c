#include "pdu/lang/vm/operators.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "pdu/lang/vm/map.h"

/* Whole numbers and times stay below this, so that no sum or negation of them can overflow. */
#define WHOLE_MAX ((i128)1 << 125)

const char *const operator_marks[OPERATORS] = {
    "+", "-", "*",  "/",  "mod", "==", "!=", "<",  "<=", ">", ">=",
    "&", "^", "&&", "||", "|",   "<<", ">>", "in", "-",  "!",
};

enum operator_id operator_find(const char *mark, size_t length)
{
    enum operator_id op = 0;

    while (op < OPERATORS &&
           (strlen(operator_marks[op]) != length || memcmp(operator_marks[op], mark, length) != 0))
        op++;
    return op;
}

static bool is_zero(struct value value)
{
    return value.type == TYPE_REAL ? value.real == 0 : value.whole == 0;
}

static const char *remedy(enum operator_id op, struct value a, struct value b)
{
    if ((a.type == TYPE_TIME && value_is_number(b)) || (b.type == TYPE_TIME && value_is_number(a)))
        return "give the number a unit, as in 5ms, or divide the time by one";
    if (op == OPERATOR_IN)
        return "it looks in a list, among a map's keys, or for a string in another";
    if (a.type == TYPE_DATE || b.type == TYPE_DATE)
        return "date(T) makes a date of a moment, and a time can be added to one";
    if (a.type == TYPE_SIGNAL || b.type == TYPE_SIGNAL)
        return "level(S) and read(W) give the value of a signal and of a word";
    if (op == OPERATOR_ADD && (a.type == TYPE_STRING || b.type == TYPE_STRING))
        return "put the value into the string, as in \"count: {n}\"";
    if (op == OPERATOR_MOD && a.type == TYPE_STRING)
        return "see format()";
    if (op == OPERATOR_ADD && a.type == TYPE_LIST)
        return "to add one item, put it in brackets, as in l += [x]";
    if (op == OPERATOR_INVERT && value_is_number(a))
        return "compare it, as in x == 0";
    if (a.type == TYPE_TRUTH || b.type == TYPE_TRUTH)
        return op == OPERATOR_INVERT ? "write \"not\""
                                     : "join conditions with \"and\" and \"or\", or add brackets";
    return "the manual's table of operators says what they take";
}

static bool refuse(enum operator_id op, struct value a, struct value b, struct error *err)
{
    if (op >= OPERATOR_NEGATE)
        return FAIL(err, "%s does not take %s; %s", operator_marks[op], value_type_name(a),
                    remedy(op, a, a));
    return FAIL(err, "%s does not take %s and %s; %s", operator_marks[op], value_type_name(a),
                value_type_name(b), remedy(op, a, b));
}

/* A bare 0 is also a time. */
static void match_zero(struct value *a, struct value *b)
{
    if (a->type == TYPE_TIME && b->type == TYPE_WHOLE && b->whole == 0)
        b->type = TYPE_TIME;
    if (b->type == TYPE_TIME && a->type == TYPE_WHOLE && a->whole == 0)
        a->type = TYPE_TIME;
}

static bool find_order(struct value a, struct value b, int *out)
{
    match_zero(&a, &b);
    if (a.type == b.type && (a.type == TYPE_WHOLE || a.type == TYPE_TIME || a.type == TYPE_DATE))
        *out = COMPARE(a.whole, b.whole);
    else if (value_is_number(a) && value_is_number(b))
        *out = COMPARE(value_real(a), value_real(b));
    else if (a.type == TYPE_STRING && b.type == TYPE_STRING)
        *out = COMPARE(strcmp(a.string->text, b.string->text), 0);
    else
        return false;
    return true;
}

bool operator_order(struct value a, struct value b, int *out, struct error *err)
{
    return find_order(a, b, out) || FAIL(err, "%s and %s have no order; %s", value_type_name(a),
                                         value_type_name(b), remedy(OPERATOR_LESS, a, b));
}

static bool find_equal(struct value a, struct value b, struct walk *walk, bool *equal,
                       struct error *err);

/* The order of their keys does not count. */
static bool find_equal_maps(struct value a, struct value b, struct walk *walk, bool *equal,
                            struct error *err)
{
    const struct value *pairs = map_pairs(a);
    bool ok = true;

    *equal = map_count(a) == map_count(b);
    for (size_t i = 0; ok && *equal && i < map_count(a); i++) {
        const struct value *other = map_find(b, pairs[2 * i]);

        *equal = other != NULL;
        ok = !other || find_equal(pairs[2 * i + 1], *other, walk, equal, err);
    }
    return ok;
}

/* Values of different types are never equal, so comparing them is a mistake, but for `none`. */
static bool find_equal(struct value a, struct value b, struct walk *walk, bool *equal,
                       struct error *err)
{
    int order = 0;

    *equal = a.type == b.type;
    if (find_order(a, b, &order))
        *equal = order == 0;
    else if (a.type != b.type)
        return a.type == TYPE_NONE || b.type == TYPE_NONE || walk->depth > 0 ||
               refuse(OPERATOR_EQUAL, a, b, err);
    else if (a.type == TYPE_TRUTH)
        *equal = a.truth == b.truth;
    else if (a.type == TYPE_SIGNAL)
        *equal = a.signal == b.signal;
    if (!type_has_items(a.type))
        return true;

    bool ok = walk_enter(walk, a.list, err);

    *equal = a.list->of.count == b.list->of.count;
    if (ok && a.type == TYPE_MAP)
        ok = find_equal_maps(a, b, walk, equal, err);
    for (size_t i = 0; ok && a.type != TYPE_MAP && *equal && i < a.list->of.count; i++)
        ok = find_equal(a.list->of.items[i], b.list->of.items[i], walk, equal, err);
    walk->depth--;
    return ok;
}

static bool compare(enum operator_id op, struct value a, struct value b, struct value *out,
                    struct error *err)
{
    bool equal = false;
    int order = 0;

    *out = VALUE_TRUTH(false);
    if (op == OPERATOR_EQUAL || op == OPERATOR_UNEQUAL) {
        if (!find_equal(a, b, &(struct walk){ 0 }, &equal, err))
            return false;
        out->truth = equal == (op == OPERATOR_EQUAL);
    } else if (a.type != TYPE_NONE && b.type != TYPE_NONE) {
        if (!find_order(a, b, &order))
            return refuse(op, a, b, err);
        out->truth = operator_holds(op, order);
    }
    return true;
}

static bool find_in(struct value a, struct value b, bool *found, struct error *err)
{
    bool ok = true;

    if (b.type == TYPE_MAP) {
        ok = map_check_key(a, err);
        *found = ok && map_find(b, a);
    } else if (b.type == TYPE_STRING && a.type == TYPE_STRING) {
        *found = strstr(b.string->text, a.string->text) != NULL;
    } else if (b.type != TYPE_LIST && a.type != TYPE_NONE && b.type != TYPE_NONE) {
        return refuse(OPERATOR_IN, a, b, err);
    }
    for (size_t i = 0; b.type == TYPE_LIST && ok && !*found && i < b.list->of.count; i++)
        ok = find_equal(a, b.list->of.items[i], &(struct walk){ .depth = 1 }, found, err);
    return ok;
}

double whole_quotient(double a, double b)
{
    double nearest = round(a / b);

    return fabs(a / b - nearest) <= 4 * DBL_EPSILON * fabs(nearest) ? nearest : a / b;
}

/* False where the result is no whole number within the limit. */
static bool reckon_whole(enum operator_id op, i128 a, i128 b, wide *out)
{
    i128 result = 0;

    if (op == OPERATOR_MULTIPLY && __builtin_mul_overflow(a, b, &result))
        return false;
    if (op == OPERATOR_DIVIDE && a % b != 0)
        return false;
    if (op == OPERATOR_MOD)
        result = a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
    else if (op != OPERATOR_MULTIPLY)
        result = op == OPERATOR_ADD ? a + b : op == OPERATOR_SUBTRACT ? a - b : a / b;
    *out = result;
    return result < WHOLE_MAX && result > -WHOLE_MAX;
}

static bool reckon_numbers(enum operator_id op, struct value a, struct value b, struct value *out,
                           struct error *err)
{
    bool whole = a.type != TYPE_REAL && b.type != TYPE_REAL;
    double x = value_real(a);
    double y = value_real(b);

    out->type = TYPE_WHOLE;
    if (whole && reckon_whole(op, a.whole, b.whole, &out->whole))
        return true;
    *out = VALUE_REAL(op == OPERATOR_ADD        ? x + y
                      : op == OPERATOR_SUBTRACT ? x - y
                      : op == OPERATOR_MULTIPLY ? x * y
                      : op == OPERATOR_MOD
                          ? (whole_quotient(x, y) == round(x / y) ? 0 : x - y * floor(x / y))
                      : whole ? divide_to_double(a.whole, b.whole)
                              : x / y);
    return isfinite(out->real) || FAIL(err, "the result is too large for a number");
}

/* The factor is taken as the decimal that it prints as, so that 1h * 0.1 is 6min exactly. */
static bool stretch_time(i128 time, struct value factor, bool divide, struct value *out)
{
    double real = value_real(factor);
    struct label decimal =
        factor.type == TYPE_REAL ? units_exact(fabs(real)) : (struct label){ "" };
    const char *digits = decimal.text;
    struct ratio ratio = { 0, 1 };
    i128 product = 0;
    bool exact = factor.type == TYPE_WHOLE || units_scan_decimal(&digits, &ratio);
    i128 num = factor.type == TYPE_REAL ? ratio.num : real < 0 ? -factor.whole : factor.whole;
    i128 den = ratio.den;
    long double rough =
        divide ? (long double)time / (long double)real : (long double)time * (long double)real;

    if (fabsl(rough) >= (long double)WHOLE_MAX)
        return false;
    if (exact && !__builtin_mul_overflow(real < 0 ? -time : time, divide ? den : num, &product))
        *out = VALUE_TIME(divide_rounding(product, divide ? num : den));
    else
        *out = VALUE_TIME((i128)roundl(rough));
    return true;
}

static bool reckon_times(enum operator_id op, struct value a, struct value b, struct value *out,
                         struct error *err)
{
    bool fits = true;

    if (op <= OPERATOR_SUBTRACT)
        match_zero(&a, &b);
    if (a.type == b.type && op == OPERATOR_DIVIDE)
        return reckon_numbers(op, a, b, out, err);
    out->type = TYPE_TIME;
    if (a.type == b.type && op != OPERATOR_MULTIPLY)
        fits = reckon_whole(op, a.whole, b.whole, &out->whole);
    else if (value_is_number(b) && (op == OPERATOR_MULTIPLY || op == OPERATOR_DIVIDE))
        fits = stretch_time(a.whole, b, op == OPERATOR_DIVIDE, out);
    else if (value_is_number(a) && op == OPERATOR_MULTIPLY)
        fits = stretch_time(b.whole, a, false, out);
    else
        return refuse(op, a, b, err);
    return fits || FAIL(err, "the result is too long for a time");
}

static bool reckon_bits(enum operator_id op, struct value a, struct value b, struct value *out,
                        struct error *err)
{
    i128 x = 0;
    i128 y = 0;

    if (!value_is_number(a) || !value_is_number(b))
        return refuse(op, a, b, err);
    if (!value_to_whole(a, &x) || !value_to_whole(b, &y) || MIN(x, y) < 0 || MAX(x, y) >= WHOLE_MAX)
        return FAIL(err, "%s takes whole numbers from 0 on; see round()", operator_marks[op]);
    if (op == OPERATOR_LEFT && (y >= 125 || x >= WHOLE_MAX >> y))
        return FAIL(err, "the result is too large for a whole number; shift less");
    if (op >= OPERATOR_LEFT)
        *out = VALUE_WHOLE(op == OPERATOR_LEFT ? x << y : x >> MIN(y, 126));
    else
        *out = VALUE_WHOLE(op == OPERATOR_AND ? x & y : op == OPERATOR_XOR ? x ^ y : x | y);
    return true;
}

static bool reckon_dates(enum operator_id op, struct value a, struct value b, struct value *out,
                         struct error *err)
{
    bool between = a.type == b.type && op == OPERATOR_SUBTRACT;
    bool moved = (b.type == TYPE_TIME && (op == OPERATOR_ADD || op == OPERATOR_SUBTRACT)) ||
                 (a.type == TYPE_TIME && op == OPERATOR_ADD);

    if (!between && !moved)
        return refuse(op, a, b, err);
    out->type = between ? TYPE_TIME : TYPE_DATE;
    return reckon_whole(op, a.whole, b.whole, &out->whole) ||
           FAIL(err, "the result is too far off for a date");
}

bool operator_joins(struct value a, struct value b)
{
    return a.type == b.type && (a.type == TYPE_STRING || a.type == TYPE_LIST || a.type == TYPE_MAP);
}

bool operator_extend(struct value *a, struct value b, struct error *err)
{
    return a->type == TYPE_MAP ? map_merge(*a, b, err) : value_extend(a, b, err);
}

bool operator_copy(struct value a, struct value *out, struct error *err)
{
    *out = a.type == TYPE_STRING ? value_string("") : a.type == TYPE_MAP ? map_new() : value_list();
    return operator_extend(out, a, err);
}

static bool join(struct value a, struct value b, struct value *out, struct error *err)
{
    if (operator_copy(a, out, err) && operator_extend(out, b, err))
        return true;
    value_release(*out);
    return false;
}

static bool is_quantity(struct value value)
{
    return value_is_number(value) || value.type == TYPE_TIME;
}

bool operator_apply(enum operator_id op, struct value a, struct value b, struct value *out,
                    struct error *err)
{
    if (operator_compares(op))
        return compare(op, a, b, out, err);
    if (op == OPERATOR_IN) {
        *out = VALUE_TRUTH(false);
        return find_in(a, b, &out->truth, err);
    }
    *out = VALUE_NONE;
    if (a.type == TYPE_NONE || (b.type == TYPE_NONE && op < OPERATOR_NEGATE))
        return true;
    if (op == OPERATOR_NEGATE && is_quantity(a))
        return operator_apply(OPERATOR_SUBTRACT, VALUE_WHOLE(0), a, out, err);
    if (op == OPERATOR_ADD && operator_joins(a, b))
        return join(a, b, out, err);
    if (a.type == TYPE_DATE || b.type == TYPE_DATE)
        return reckon_dates(op, a, b, out, err);
    if (op >= OPERATOR_NEGATE || !is_quantity(a) || !is_quantity(b))
        return refuse(op, a, b, err);
    if (op >= OPERATOR_AND)
        return reckon_bits(op, a, b, out, err);
    if (op >= OPERATOR_DIVIDE && is_zero(b))
        return FAIL(err, "this divides by zero; test the divisor first");
    if (a.type == TYPE_TIME || b.type == TYPE_TIME)
        return reckon_times(op, a, b, out, err);
    return reckon_numbers(op, a, b, out, err);
}
