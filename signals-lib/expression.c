#include "signals-lib/expression.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

#define DIGITS "0123456789"
#define FIRST_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_/"
#define LETTERS FIRST_LETTERS DIGITS ".#$"

const struct function expression_functions[] = {
    { "lut", TERM_LUT, "nssss", "lut(TABLE, A, B, C, D)", "bit number {A,B,C,D} of the table" },
    { "filter", TERM_FILTER, "st", "filter(A, TIME)", "A, without pulses shorter than TIME" },
    { "rise", TERM_RISE, "s", "rise(A)", "a pulse at each rise of A" },
    { "fall", TERM_FALL, "s", "fall(A)", "a pulse at each fall of A" },
    { "latch", TERM_LATCH, "ss", "latch(A, B)", "high from an event of A to one of B" },
    { "seq", TERM_SEQ, "s+", "seq(A, B, ..., within: TIME)", "a pulse when these come in order" },
    { "divide", TERM_DIVIDE, "sn", "divide(A, N)", "a pulse at every Nth event of A" },
    { "burst", TERM_BURST, "snt", "burst(A, N, TIME)", "high while N events are under TIME old" },
    { "encode", TERM_ENCODE, "s+", "encode(A, B, ...)", "a word: the place of the first high one" },
    { "unknown", TERM_UNKNOWN, "s", "unknown(W)", "high while any bit of W is x or z" },
    { "tristate", TERM_TRISTATE, "ss", "tristate(A, OFF)", "A, but unknown while OFF is high" },
    { "modulo", TERM_MODULO, "ssn", "modulo(W, A, N)",
      "a pulse when W has any one value at N events of A" },
    { "surge", TERM_SURGE, "ssnt", "surge(W, A, N, TIME)",
      "the same, if those N come within TIME" },
};
const size_t expression_function_count = COUNT_OF(expression_functions);

struct parser {
    const char *text, *at;
    unsigned depth;
    struct error *err;
};

static char peek(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return *parser->at;
}

static bool accept(struct parser *parser, const char *token)
{
    bool there = peek(parser) && text_starts_with(parser->at, token);

    parser->at += there ? strlen(token) : 0;
    return there;
}

static bool fail_here(struct parser *parser)
{
    return FAIL_AT(parser->err, "column %zu", (size_t)(parser->at - parser->text) + 1);
}

static bool expected(struct parser *parser, const char *what)
{
    if (!peek(parser))
        error_set(parser->err, "expected %s, but the expression ends", what);
    else
        error_set(parser->err, "expected %s, but found \"%.*s\"%s", what,
                  (int)MIN(strcspn(parser->at, " \t"), 20), parser->at,
                  strchr("~&|=", *parser->at) ? "; the operators are ! & | ^ and ==" : "");
    return fail_here(parser);
}

static struct term *new_term(const struct parser *parser, enum term_kind kind)
{
    struct term *term = NEW(struct term);

    term->kind = kind;
    term->at = (size_t)(parser->at - parser->text);
    return term;
}

static struct term *take_text(struct parser *parser, enum term_kind kind, size_t length)
{
    struct term *term = new_term(parser, kind);

    term->text = memory_slice(parser->at, length);
    term->length = length;
    parser->at += length;
    return term;
}

/* The term if all went well with it; else it is freed. */
static struct term *kept_if(bool ok, struct term *term)
{
    if (ok)
        return term;
    term_free(term);
    return NULL;
}

static bool add_part(struct term *term, struct term *part)
{
    if (part)
        ARRAY_PUSH(term->parts, part);
    return part != NULL;
}

static struct term *parse_any(struct parser *parser);

/* A name may hold subscripts, as in "core[2].busy" or "mem[5][7:0]", but does not end in one. */
static size_t name_length(const char *text)
{
    const char *at = text + strspn(text, LETTERS);

    while (*at == '[') {
        const char *close = at + 1 + strspn(at + 1, DIGITS);

        if (*close != ']' || (close[1] != '.' && close[1] != '['))
            break;
        at = close + 1 + strspn(close + 1, LETTERS);
    }
    return (size_t)(at - text);
}

/* quoted: '"' text '"', where \" and \\ stand for " and \ */
static struct term *parse_quoted(struct parser *parser)
{
    struct term *term = new_term(parser, TERM_NAME);
    struct buffer name = { 0 };

    for (parser->at++; *parser->at && *parser->at != '"'; parser->at++) {
        parser->at += *parser->at == '\\' && (parser->at[1] == '"' || parser->at[1] == '\\');
        buffer_add(&name, parser->at, 1);
    }
    term->text = buffer_text(&name);

    bool closed = accept(parser, "\"") || expected(parser, "the closing quote");

    term->length = (size_t)(parser->at - parser->text) - term->at;
    return kept_if(closed, term);
}

static bool parse_index(struct parser *parser, int32_t *out)
{
    char *end = NULL;
    long index = strtol(parser->at, &end, 10);

    if (end == parser->at || index != (int32_t)index)
        return expected(parser, "a bit number");
    parser->at = end;
    *out = (int32_t)index;
    return true;
}

/* range: '[' index (':' index)? ']' */
static bool parse_range(struct parser *parser, struct term *term)
{
    if (!accept(parser, "["))
        return true;
    term->kind = TERM_RANGE;
    if (!parse_index(parser, &term->left))
        return false;
    term->right = term->left;
    if (accept(parser, ":") && !parse_index(parser, &term->right))
        return false;
    return accept(parser, "]") || expected(parser, "\"]\"");
}

static struct term *parse_literal(struct parser *parser, char kind)
{
    struct duration time;
    uint64_t number = 0;

    peek(parser);

    struct term *term = take_text(parser, TERM_LITERAL, strcspn(parser->at, ",)"));
    const char *text = text_trim(term->text);

    if (kind == 't' ? units_parse_time(text, &time, parser->err)
                    : units_parse_whole(text, 0, UINT64_MAX, &number, parser->err))
        return term;
    parser->at = parser->text + term->at;
    return kept_if(fail_here(parser), term);
}

/* arguments: argument (',' argument)* (',' 'within:' time)? ')' */
static bool parse_arguments(struct parser *parser, const struct function *function,
                            struct term *call)
{
    struct label usage = label_printf("as in %s", function->synopsis);

    for (const char *kind = function->arguments; *kind; kind += *kind != '+') {
        if (kind > function->arguments && !accept(parser, ",")) {
            if (*kind == '+')
                break;
            return expected(parser, label_printf("\",\" %.40s", usage.text).text);
        }
        if (*kind == '+' && call->kind == TERM_SEQ && accept(parser, "within:")) {
            if (!add_part(call, parse_literal(parser, 't')))
                return false;
            break;
        }
        if (!add_part(call, strchr("s+", *kind) ? parse_any(parser) : parse_literal(parser, *kind)))
            return false;
    }
    return accept(parser, ")") || expected(parser, label_printf("\")\" %.40s", usage.text).text);
}

static bool parse_call(struct parser *parser, struct term *call)
{
    struct suggestion near = { .typed = call->text };

    for (size_t i = 0; i < expression_function_count; i++) {
        if (strcmp(expression_functions[i].name, call->text) == 0) {
            call->kind = expression_functions[i].kind;
            return parse_arguments(parser, &expression_functions[i], call);
        }
        suggestion_consider(&near, expression_functions[i].name);
    }
    if (near.best)
        error_set(parser->err, "there is no function \"%.60s\"; did you mean %s?", call->text,
                  near.best);
    else
        error_set(
            parser->err,
            "there is no function \"%.60s\"; a name with such characters goes in double quotes",
            call->text);
    parser->at = parser->text + call->at;
    return fail_here(parser);
}

/* join: '{' any (',' any)* '}' */
static struct term *parse_join(struct parser *parser)
{
    struct term *join = new_term(parser, TERM_JOIN);
    bool ok = true;

    do
        ok = add_part(join, parse_any(parser));
    while (ok && accept(parser, ","));
    return kept_if(ok && (accept(parser, "}") || expected(parser, "\",\" or \"}\"")), join);
}

/* primary: '(' any ')' | join | name '(' arguments | (name | quoted | digits) range? */
static struct term *parse_primary(struct parser *parser)
{
    struct term *term = NULL;

    if (accept(parser, "(")) {
        term = parse_any(parser);
        return kept_if(term && (accept(parser, ")") || expected(parser, "an operator or \")\"")),
                       term);
    }
    if (accept(parser, "{"))
        return parse_join(parser);
    if (peek(parser) == '"') {
        term = parse_quoted(parser);
    } else if (strspn(parser->at, FIRST_LETTERS) > 0) {
        term = take_text(parser, TERM_NAME, name_length(parser->at));
        if (accept(parser, "("))
            return kept_if(parse_call(parser, term), term);
    } else if (strspn(parser->at, DIGITS) > 0 &&
               strspn(parser->at, DIGITS) == strspn(parser->at, LETTERS)) {
        term = take_text(parser, TERM_NAME, strspn(parser->at, DIGITS));
    } else {
        expected(parser, "a signal");
    }
    return kept_if(term && parse_range(parser, term), term);
}

/* unary: '!' unary | primary */
static struct term *parse_unary(struct parser *parser)
{
    struct term *term = NULL;

    if (parser->depth++ > EXPRESSION_DEPTH_MAX) {
        error_set(parser->err, "nested more than %d deep; name its parts in the library",
                  EXPRESSION_DEPTH_MAX);
        fail_here(parser);
    } else if (accept(parser, "!")) {
        term = new_term(parser, TERM_NOT);
        term = kept_if(add_part(term, parse_unary(parser)), term);
    } else {
        term = parse_primary(parser);
    }
    parser->depth--;
    return term;
}

/* Of the number that comes next, with its sign, exponent and unit; 0 if there is none. */
static size_t number_length(struct parser *parser)
{
    bool negative = peek(parser) == '-';
    const char *at = parser->at + negative;

    if (!isdigit((unsigned char)*at))
        return 0;
    at += strspn(at, DIGITS ".");
    if (tolower((unsigned char)*at) == 'e' && (at[1] == '-' || at[1] == '+'))
        at += 2;
    while (isalnum((unsigned char)*at) || (*at && strchr("_%µ", *at)))
        at++;
    return (size_t)(at - parser->at);
}

/* comparison: unary (('==' | '!=' | '<=' | '>=' | '<' | '>') (number | unary))? */
static struct term *parse_comparison(struct parser *parser)
{
    static const char *const operators[] = { "==", "!=", "<=", ">=", "<", ">" };
    struct term *left = parse_unary(parser);

    for (size_t i = 0; left && i < COUNT_OF(operators); i++) {
        if (!accept(parser, operators[i]))
            continue;

        struct term *term = new_term(parser, TERM_COMPARE);
        size_t number = number_length(parser);

        term->text = memory_text(operators[i]);
        add_part(term, left);
        return kept_if(
            add_part(term, number ? take_text(parser, TERM_LITERAL, number) : parse_unary(parser)),
            term);
    }
    return left;
}

/* or: xor ('|' xor)*;  xor: and ('^' and)*;  and: comparison ('&' comparison)* */
static struct term *parse_chain(struct parser *parser, size_t level)
{
    static const struct {
        const char *mark;
        enum term_kind kind;
    } levels[] = { { "|", TERM_OR }, { "^", TERM_XOR }, { "&", TERM_AND } };

    if (level == COUNT_OF(levels))
        return parse_comparison(parser);

    struct term *first = parse_chain(parser, level + 1);

    if (!first || peek(parser) != *levels[level].mark)
        return first;

    struct term *chain = new_term(parser, levels[level].kind);
    bool ok = add_part(chain, first);

    while (ok && accept(parser, levels[level].mark))
        ok = add_part(chain, parse_chain(parser, level + 1));
    return kept_if(ok, chain);
}

static struct term *parse_any(struct parser *parser)
{
    return parse_chain(parser, 0);
}

struct term *expression_parse(const char *text, struct error *err)
{
    struct parser parser = { .text = text, .at = text, .err = err };
    struct term *term = parse_any(&parser);

    return kept_if(
        term && (!peek(&parser) || expected(&parser, "an operator, such as & | ^ or ==")), term);
}

static struct term *parse_sum(struct parser *parser, const char *operators);

/* Takes both parts over; either may be NULL, after an error. */
static struct term *new_operation(const struct parser *parser, const char *name, struct term *left,
                                  struct term *right)
{
    struct term *term = new_term(parser, TERM_OPERATION);
    bool has_left = add_part(term, left);

    term->text = memory_text(name);
    return kept_if(add_part(term, right) && has_left, term);
}

/* extreme: ('min' | 'max') '(' sum (',' sum)* ')' */
static struct term *parse_extreme(struct parser *parser, const char *name)
{
    struct term *term = parse_sum(parser, "+-");

    while (term && accept(parser, ","))
        term = new_operation(parser, name, term, parse_sum(parser, "+-"));
    return kept_if(term && (accept(parser, ")") || expected(parser, "\",\" or \")\"")), term);
}

/* operand: number | '-' operand | '(' sum ')' | extreme | name | quoted */
static struct term *parse_operand(struct parser *parser)
{
    size_t number = number_length(parser);
    struct term *term = NULL;

    if (parser->depth++ > EXPRESSION_DEPTH_MAX) {
        error_set(parser->err, "more than %d parts; name some in the library",
                  EXPRESSION_DEPTH_MAX);
        fail_here(parser);
    } else if (number > 0) {
        term = take_text(parser, TERM_CONSTANT, number);
    } else if (accept(parser, "-")) {
        term = new_term(parser, TERM_CONSTANT);
        term->text = memory_text("0");
        term = new_operation(parser, "-", term, parse_operand(parser));
    } else if (accept(parser, "(")) {
        term = parse_sum(parser, "+-");
        term = kept_if(term && (accept(parser, ")") || expected(parser, "+ - * / or \")\"")), term);
    } else if (accept(parser, "min(")) {
        term = parse_extreme(parser, "min");
    } else if (accept(parser, "max(")) {
        term = parse_extreme(parser, "max");
    } else if (peek(parser) == '"') {
        term = parse_quoted(parser);
    } else if (peek(parser) != '/' && strspn(parser->at, FIRST_LETTERS) > 0) {
        term = take_text(parser, TERM_NAME, MIN(name_length(parser->at), strcspn(parser->at, "/")));
    } else {
        expected(parser, "a sensor or a number");
    }
    return term;
}

/* sum: product (('+' | '-') product)*;  product: operand (('*' | '/') operand)* */
static struct term *parse_sum(struct parser *parser, const char *operators)
{
    bool adds = *operators == '+';
    struct term *term = adds ? parse_sum(parser, "*/") : parse_operand(parser);

    while (term && peek(parser) && strchr(operators, *parser->at)) {
        const char name[] = { *parser->at++, '\0' };

        term = new_operation(parser, name, term,
                             adds ? parse_sum(parser, "*/") : parse_operand(parser));
    }
    return term;
}

struct term *formula_parse(const char *text, struct error *err)
{
    struct parser parser = { .text = text, .at = text, .err = err };
    struct term *term = parse_sum(&parser, "+-");

    return kept_if(term && (!peek(&parser) || expected(&parser, "one of + - * /")), term);
}

struct term *term_parse(const char *text, struct error *err)
{
    struct error as_formula;
    struct term *term = expression_parse(text, err);

    if (term)
        return term;
    term = formula_parse(text, &as_formula);
    if (!term && (strstr(text, " + ") || strstr(text, " - ")) && !strpbrk(text, "!&|^=<>{"))
        *err = as_formula;
    return kept_if(term && term->kind == TERM_OPERATION, term);
}

bool expression_is_name(const char *text)
{
    return strspn(text, FIRST_LETTERS) > 0 && !text[strspn(text, LETTERS)];
}

char *expression_quote(const char *name)
{
    struct buffer out = { 0 };

    if (expression_is_name(name))
        return memory_text(name);
    buffer_add_text(&out, "\"");
    for (; *name; name++)
        buffer_printf(&out, "%s%c", strchr("\"\\", *name) ? "\\" : "", *name);
    buffer_add_text(&out, "\"");
    return buffer_text(&out);
}
