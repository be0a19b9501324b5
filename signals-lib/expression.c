#include "signals-lib/expression.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "signals-lib/function.h"

#define DIGITS "0123456789"
#define FIELD_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
#define FIRST_LETTERS FIELD_LETTERS "/"
#define LETTERS FIRST_LETTERS DIGITS ".#$"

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
                  strchr("&|=", *parser->at) ? "; the operators are ! & | ^ and ==" : "");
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

/* range, after its '[': index (':' index)? ']' */
static bool parse_range(struct parser *parser, struct term *term)
{
    if (!parse_index(parser, &term->left))
        return false;
    term->right = term->left;
    if (accept(parser, ":") && !parse_index(parser, &term->right))
        return false;
    return accept(parser, "]") || expected(parser, "\"]\"");
}

/* Of the number that comes next, with its sign, exponent and unit; 0 if there is none. */
static size_t number_length(struct parser *parser)
{
    bool negative = peek(parser) == '-';
    const char *at = parser->at + negative;

    if (!isdigit((unsigned char)*at) && *at != '\'')
        return 0;
    at += strspn(at, DIGITS ".");
    if (tolower((unsigned char)*at) == 'e' && (at[1] == '-' || at[1] == '+'))
        at += 2;
    while (isalnum((unsigned char)*at) || (*at && strchr("_%µ'?", *at)))
        at++;
    return (size_t)(at - parser->at);
}

/* As far as it can be without a source. */
static bool check_literal(const struct parameter *parameter, const char *text, struct error *err)
{
    switch (parameter->kind) {
    case PARAMETER_NUMBER:
        return units_parse_whole(text, parameter->least, parameter->most, &(uint64_t){ 0 }, err);
    case PARAMETER_TIME:
        return units_parse_time(text, &(struct duration){ 0 }, err);
    case PARAMETER_RATE:
        return units_parse_rate(text, &(struct ratio){ 0 }, err);
    default:
        return !parameter->choices || text_is_one_of(text, parameter->choices) ||
               FAIL(err, "\"%.60s\" is none of %s", text, parameter->choices);
    }
}

/* literal: quoted | what stands before the next ',' or ')' */
static struct term *parse_literal(struct parser *parser, const struct parameter *parameter)
{
    bool quoted = peek(parser) == '"';
    size_t length = strcspn(parser->at, ",)");

    while (length > 0 && isspace((unsigned char)parser->at[length - 1]))
        length--;

    struct term *term = quoted ? parse_quoted(parser) : take_text(parser, TERM_LITERAL, length);

    if (!term)
        return NULL;
    term->kind = TERM_LITERAL;
    if (check_literal(parameter, term->text, parser->err))
        return term;
    parser->at = parser->text + term->at;
    return kept_if(fail_here(parser), term);
}

static bool is_given(const struct term *call, const struct parameter *parameter)
{
    for (size_t i = 0; i < call->parts.count; i++)
        if (call->parts.items[i]->parameter == parameter)
            return true;
    return false;
}

static bool parse_argument(struct parser *parser, struct term *call,
                           const struct parameter *parameter)
{
    const char *start = parser->at + strspn(parser->at, " \t");
    struct term *term =
        parameter_is_literal(parameter) ? parse_literal(parser, parameter) : parse_any(parser);

    if (term)
        term->parameter = parameter;
    if (term && term_has_fields(call))
        term->source = memory_slice(start, (size_t)(parser->at - start));
    return add_part(call, term);
}

static bool expected_in_call(struct parser *parser, const struct term *call, const char *mark)
{
    char *what = memory_format("\"%s\" as in %s", mark, call->function->synopsis);

    expected(parser, what);
    free(what);
    return false;
}

/* Of the name of a named argument that comes next; 0 if there is none. */
static size_t label_length(struct parser *parser)
{
    size_t length = peek(parser) ? strspn(parser->at, FIRST_LETTERS DIGITS) : 0;

    return parser->at[length + strspn(parser->at + length, " \t")] == ':' ? length : 0;
}

/* named: name ':' argument */
static bool parse_named(struct parser *parser, struct term *call)
{
    size_t length = label_length(parser);
    const struct parameter *parameter = call->function->parameters;

    while (parameter->kind && !(parameter->name && strlen(parameter->name) == length &&
                                text_starts_with(parser->at, parameter->name)))
        parameter++;
    if (parameter->kind && !is_given(call, parameter)) {
        parser->at += length;
        return accept(parser, ":") && parse_argument(parser, call, parameter);
    }
    if (parameter->kind)
        error_set(parser->err, "\"%s\" is given twice; take one out", parameter->name);
    else
        error_set(parser->err, "%s takes no \"%.*s\"; write %s", call->text, (int)MIN(length, 40),
                  parser->at, call->function->synopsis);
    return fail_here(parser);
}

static bool check_required(struct parser *parser, const struct term *call)
{
    for (const struct parameter *each = call->function->parameters; each->kind; each++) {
        if (each->required && !is_given(call, each)) {
            error_set(parser->err, "%s needs \"%s:\"; write %s", call->text, each->name,
                      call->function->synopsis);
            return fail_here(parser);
        }
    }
    return true;
}

/* arguments: argument (',' argument)* (',' named)* ')' */
static bool parse_arguments(struct parser *parser, struct term *call)
{
    const struct parameter *next = call->function->parameters;

    for (; next->kind && !next->name; next++) {
        if (call->parts.count > 0 && !accept(parser, ","))
            return expected_in_call(parser, call, ",");
        if (!parse_argument(parser, call, next))
            return false;
    }
    for (const char *comma = parser->at; accept(parser, ","); comma = parser->at) {
        bool named = label_length(parser) > 0;

        if (!named && !next[-1].repeats) {
            parser->at = comma;
            break;
        }
        if (!(named ? parse_named(parser, call) : parse_argument(parser, call, next - 1)))
            return false;
    }
    if (peek(parser) != ')')
        return expected_in_call(parser, call, ")");
    return check_required(parser, call) && accept(parser, ")");
}

static bool refuse_function(struct parser *parser, const struct term *call)
{
    struct suggestion near = { .typed = call->text };

    for (size_t i = 0; function_at(i); i++)
        suggestion_consider(&near, function_at(i)->name);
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

/* call: name '(' arguments ('.' name)?. Takes the name over, which has been read with the '('. */
static struct term *parse_call(struct parser *parser, struct term *call)
{
    call->kind = TERM_CALL;
    call->function = function_find(call->text);
    if (!(call->function ? parse_arguments(parser, call) : refuse_function(parser, call)))
        return kept_if(false, call);
    if (!term_has_fields(call) || !accept(parser, "."))
        return call;

    struct term *field = take_text(parser, TERM_FIELD, strspn(parser->at, FIELD_LETTERS));

    add_part(field, call);
    return kept_if(field->length > 0 || expected(parser, "the name of a field"), field);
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

/* Whether 8'hff comes next. */
static bool at_sized_number(struct parser *parser)
{
    return peek(parser) && parser->at[strspn(parser->at, DIGITS)] == '\'';
}

/* group: '(' any ')' */
static struct term *parse_group(struct parser *parser)
{
    struct term *term = parse_any(parser);

    return kept_if(term && (accept(parser, ")") || expected(parser, "an operator or \")\"")), term);
}

/* Takes over `whole`, which began at `start`, and gives it the range that may follow. */
static struct term *parse_slice(struct parser *parser, struct term *whole, const char *start)
{
    if (!whole || peek(parser) != '[')
        return whole;

    struct term *slice = new_term(parser, TERM_SLICE);

    slice->text = memory_slice(start, (size_t)(parser->at++ - start));
    add_part(slice, whole);
    return kept_if(parse_range(parser, slice), slice);
}

/* primary: (group | join | call | name | quoted | digits) range? | sized */
static struct term *parse_primary(struct parser *parser)
{
    bool quoted = peek(parser) == '"';
    const char *start = parser->at;
    struct term *term = NULL;

    if (accept(parser, "("))
        return parse_slice(parser, parse_group(parser), start);
    if (accept(parser, "{"))
        return parse_slice(parser, parse_join(parser), start);
    if (at_sized_number(parser))
        return take_text(parser, TERM_LITERAL, number_length(parser));
    if (quoted) {
        term = parse_quoted(parser);
    } else if (strspn(start, FIRST_LETTERS) > 0) {
        term = take_text(parser, TERM_NAME, name_length(start));
        if (accept(parser, "("))
            return parse_slice(parser, parse_call(parser, term), start);
    } else if (strspn(start, DIGITS) > 0 && strspn(start, DIGITS) == strspn(start, LETTERS)) {
        term = take_text(parser, TERM_NAME, strspn(start, DIGITS));
    } else {
        expected(parser, "a signal");
    }
    if (!term || !accept(parser, "["))
        return term;
    term->kind = TERM_RANGE;
    return kept_if(parse_range(parser, term), term);
}

static bool go_deeper(struct parser *parser)
{
    if (parser->depth++ <= EXPRESSION_DEPTH_MAX)
        return true;
    error_set(parser->err, "nested more than %d deep; name its parts in the library",
              EXPRESSION_DEPTH_MAX);
    return fail_here(parser);
}

/* unary: ('!' | '~') unary | primary */
static struct term *parse_unary(struct parser *parser)
{
    struct term *term = NULL;

    if (!go_deeper(parser))
        return NULL;
    if (accept(parser, "!") || accept(parser, "~")) {
        term = new_term(parser, TERM_NOT);
        term = kept_if(add_part(term, parse_unary(parser)), term);
    } else {
        term = parse_primary(parser);
    }
    parser->depth--;
    return term;
}

/* Takes both parts over; either may be NULL, after an error. */
static struct term *new_operation(const struct parser *parser, const char *name, struct term *left,
                                  struct term *right)
{
    struct term *term = new_term(parser, TERM_OPERATION);
    bool has_left = add_part(term, left);

    term->text = memory_text(name);
    return kept_if(add_part(term, right) && has_left, term);
}

/* A number alone is a probe's name, unless `numeric`; before a + or - it is a number. */
static struct term *parse_addend(struct parser *parser, bool numeric)
{
    size_t length = number_length(parser);
    char next = parser->at[length + strspn(parser->at + length, " \t")];

    return length > 0 && (numeric || next == '+' || next == '-')
               ? take_text(parser, TERM_CONSTANT, length)
               : parse_unary(parser);
}

/* addition: (number | unary) (('+' | '-') (number | unary))* */
static struct term *parse_addition(struct parser *parser, bool numeric)
{
    struct term *term = parse_addend(parser, numeric);
    unsigned depth = parser->depth;

    while (term && (peek(parser) == '+' || *parser->at == '-')) {
        const char name[] = { *parser->at++, '\0' };

        term = new_operation(parser, name, term,
                             go_deeper(parser) ? parse_addend(parser, true) : NULL);
    }
    parser->depth = depth;
    return term;
}

/* comparison: addition (('==' | '!=' | '<=' | '>=' | '<' | '>') addition)? */
static struct term *parse_comparison(struct parser *parser)
{
    static const char *const operators[] = { "==", "!=", "<=", ">=", "<", ">" };
    struct term *left = parse_addition(parser, false);

    for (size_t i = 0; left && i < COUNT_OF(operators); i++) {
        if (!accept(parser, operators[i]))
            continue;

        struct term *term = new_term(parser, TERM_COMPARE);
        struct term *right = parse_addition(parser, true);

        term->text = memory_text(operators[i]);
        add_part(term, left);
        if (right && right->kind == TERM_CONSTANT)
            right->kind = TERM_LITERAL;
        return kept_if(add_part(term, right), term);
    }
    return left;
}

/* Takes a mark, but not the first half of a doubled one. */
static bool accept_mark(struct parser *parser, const char *mark)
{
    return peek(parser) == *mark && (mark[1] || parser->at[1] != *mark) && accept(parser, mark);
}

/* chain: tighter (mark tighter)*, with the marks binding as they do in Verilog */
static struct term *parse_chain(struct parser *parser, size_t level)
{
    static const struct {
        const char *mark;
        enum term_kind kind;
    } levels[] = {
        { "||", TERM_OR }, { "&&", TERM_AND }, { "|", TERM_OR },
        { "^", TERM_XOR }, { "&", TERM_AND },
    };

    if (level == COUNT_OF(levels))
        return parse_comparison(parser);

    struct term *first = parse_chain(parser, level + 1);

    if (!first || !accept_mark(parser, levels[level].mark))
        return first;

    struct term *chain = new_term(parser, levels[level].kind);
    bool ok = true;

    add_part(chain, first);
    do
        ok = add_part(chain, parse_chain(parser, level + 1));
    while (ok && accept_mark(parser, levels[level].mark));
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

/* extreme: ('min' | 'max') '(' sum (',' sum)* ')' */
static struct term *parse_extreme(struct parser *parser, const char *name)
{
    struct term *term = parse_sum(parser, "+-");

    while (term && accept(parser, ","))
        term = new_operation(parser, name, term, parse_sum(parser, "+-"));
    return kept_if(term && (accept(parser, ")") || expected(parser, "\",\" or \")\"")), term);
}

/* A call, where a function has this name and takes these arguments; or else an extreme. */
static struct term *parse_call_or_extreme(struct parser *parser, struct term *name)
{
    struct parser attempt = *parser;
    const char *extreme = strcmp(name->text, "min") == 0   ? "min"
                          : strcmp(name->text, "max") == 0 ? "max"
                                                           : NULL;
    struct term *call = parse_call(&attempt, name);

    if (!call && extreme)
        return parse_extreme(parser, extreme);
    *parser = attempt;
    return call;
}

/* operand: number | '-' operand | '(' sum ')' | call | extreme | name | quoted */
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
    } else if (peek(parser) == '"') {
        term = parse_quoted(parser);
    } else if (peek(parser) != '/' && strspn(parser->at, FIRST_LETTERS) > 0) {
        term = take_text(parser, TERM_NAME, MIN(name_length(parser->at), strcspn(parser->at, "/")));
        if (accept(parser, "("))
            term = parse_call_or_extreme(parser, term);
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
