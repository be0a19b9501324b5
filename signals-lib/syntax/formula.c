/* A formula: arithmetic on sensors and numbers. Here a slash divides, and is no part of a name. */
#include <string.h>

#include "signals-lib/syntax/parsing.h"

static struct term *parse_sum(struct parsing *parser, const char *operators);

/* extreme: ('min' | 'max') '(' sum (',' sum)* ')' */
static struct term *parse_extreme(struct parsing *parser, const char *name)
{
    struct term *term = parse_sum(parser, "+-");

    while (term && parsing_accept(parser, ","))
        term = parsing_new_operation(parser, name, term, parse_sum(parser, "+-"));
    return term_kept_if(
        term && (parsing_accept(parser, ")") || parsing_expected(parser, "\",\" or \")\"")), term);
}

/* A call, where a function has this name and takes these arguments; or else an extreme. */
static struct term *parse_call_or_extreme(struct parsing *parser, struct term *name)
{
    struct parsing attempt = *parser;
    const char *extreme = strcmp(name->text, "min") == 0   ? "min"
                          : strcmp(name->text, "max") == 0 ? "max"
                                                           : NULL;
    struct term *call = parsing_call(&attempt, name);

    if (!call && extreme)
        return parse_extreme(parser, extreme);
    *parser = attempt;
    return call;
}

/* operand: number | '-' operand | '(' sum ')' | call | extreme | name | quoted */
static struct term *parse_operand(struct parsing *parser)
{
    size_t number = parsing_number_length(parser);
    struct term *term = NULL;

    if (parser->depth++ > EXPRESSION_DEPTH_MAX) {
        error_set(parser->err, "more than %d parts; name some in the library",
                  EXPRESSION_DEPTH_MAX);
        parsing_fail(parser);
    } else if (number > 0) {
        term = parsing_take(parser, TERM_CONSTANT, number);
    } else if (parsing_accept(parser, "-")) {
        term = parsing_new_term(parser, TERM_CONSTANT);
        term->text = memory_text("0");
        term = parsing_new_operation(parser, "-", term, parse_operand(parser));
    } else if (parsing_accept(parser, "(")) {
        term = parse_sum(parser, "+-");
        term = term_kept_if(
            term && (parsing_accept(parser, ")") || parsing_expected(parser, "+ - * / or \")\"")),
            term);
    } else if (parsing_peek(parser) == '"') {
        term = parsing_quoted(parser);
    } else if (parsing_peek(parser) != '/' && strspn(parser->at, FIRST_LETTERS) > 0) {
        term = parsing_take(parser, TERM_NAME,
                            MIN(parsing_name_length(parser->at), strcspn(parser->at, "/")));
        if (parsing_accept(parser, "("))
            term = parse_call_or_extreme(parser, term);
    } else {
        parsing_expected(parser, "a sensor or a number");
    }
    return term;
}

/* sum: product (('+' | '-') product)*;  product: operand (('*' | '/') operand)* */
static struct term *parse_sum(struct parsing *parser, const char *operators)
{
    bool adds = *operators == '+';
    struct term *term = adds ? parse_sum(parser, "*/") : parse_operand(parser);

    while (term && parsing_peek(parser) && strchr(operators, *parser->at)) {
        const char name[] = { *parser->at++, '\0' };

        term = parsing_new_operation(parser, name, term,
                                     adds ? parse_sum(parser, "*/") : parse_operand(parser));
    }
    return term;
}

struct term *formula_parse(const char *text, struct error *err)
{
    struct parsing parser = { .text = text, .at = text, .err = err };
    struct term *term = parse_sum(&parser, "+-");

    return term_kept_if(
        term && (!parsing_peek(&parser) || parsing_expected(&parser, "one of + - * /")), term);
}
