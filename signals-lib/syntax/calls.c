/* A call, with the arguments that its function's row asks for. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "signals-lib/function.h"
#include "signals-lib/syntax/parsing.h"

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
static struct term *parse_literal(struct parsing *parser, const struct parameter *parameter)
{
    bool quoted = parsing_peek(parser) == '"';
    size_t length = strcspn(parser->at, ",)");

    while (length > 0 && isspace((unsigned char)parser->at[length - 1]))
        length--;

    struct term *term =
        quoted ? parsing_quoted(parser) : parsing_take(parser, TERM_LITERAL, length);

    if (!term)
        return NULL;
    term->kind = TERM_LITERAL;
    if (check_literal(parameter, term->text, parser->err))
        return term;
    parser->at = parser->text + term->at;
    return term_kept_if(parsing_fail(parser), term);
}

static bool is_given(const struct term *call, const struct parameter *parameter)
{
    for (size_t i = 0; i < call->parts.count; i++)
        if (call->parts.items[i]->parameter == parameter)
            return true;
    return false;
}

static bool parse_argument(struct parsing *parser, struct term *call,
                           const struct parameter *parameter)
{
    const char *start = parser->at + strspn(parser->at, " \t");
    struct term *term = parameter_is_literal(parameter) ? parse_literal(parser, parameter)
                                                        : parsing_expression(parser);

    if (term)
        term->parameter = parameter;
    if (term && term_has_fields(call))
        term->source = memory_slice(start, (size_t)(parser->at - start));
    return term_add_part(call, term);
}

static bool expected_in_call(struct parsing *parser, const struct term *call, const char *mark)
{
    char *what = memory_format("\"%s\" as in %s", mark, call->function->synopsis);

    parsing_expected(parser, what);
    free(what);
    return false;
}

/* Of the name of a named argument that comes next; 0 if there is none. */
static size_t label_length(struct parsing *parser)
{
    size_t length = parsing_peek(parser) ? strspn(parser->at, FIRST_LETTERS DIGITS) : 0;

    return parser->at[length + strspn(parser->at + length, " \t")] == ':' ? length : 0;
}

/* named: name ':' argument */
static bool parse_named(struct parsing *parser, struct term *call)
{
    size_t length = label_length(parser);
    const struct parameter *parameter = call->function->parameters;

    while (parameter->kind && !(parameter->name && strlen(parameter->name) == length &&
                                text_starts_with(parser->at, parameter->name)))
        parameter++;
    if (parameter->kind && !is_given(call, parameter)) {
        parser->at += length;
        return parsing_accept(parser, ":") && parse_argument(parser, call, parameter);
    }
    if (parameter->kind)
        error_set(parser->err, "\"%s\" is given twice; take one out", parameter->name);
    else
        error_set(parser->err, "%s takes no \"%.*s\"; write %s", call->text, (int)MIN(length, 40),
                  parser->at, call->function->synopsis);
    return parsing_fail(parser);
}

static bool check_required(struct parsing *parser, const struct term *call)
{
    for (const struct parameter *each = call->function->parameters; each->kind; each++) {
        if (each->required && !is_given(call, each)) {
            error_set(parser->err, "%s needs \"%s:\"; write %s", call->text, each->name,
                      call->function->synopsis);
            return parsing_fail(parser);
        }
    }
    return true;
}

/* arguments: argument (',' argument)* (',' named)* ')' */
static bool parse_arguments(struct parsing *parser, struct term *call)
{
    const struct parameter *next = call->function->parameters;

    for (; next->kind && !next->name; next++) {
        if (call->parts.count > 0 && !parsing_accept(parser, ","))
            return expected_in_call(parser, call, ",");
        if (!parse_argument(parser, call, next))
            return false;
    }
    for (const char *comma = parser->at; parsing_accept(parser, ","); comma = parser->at) {
        bool named = label_length(parser) > 0;

        if (!named && !next[-1].repeats) {
            parser->at = comma;
            break;
        }
        if (!(named ? parse_named(parser, call) : parse_argument(parser, call, next - 1)))
            return false;
    }
    if (parsing_peek(parser) != ')')
        return expected_in_call(parser, call, ")");
    return check_required(parser, call) && parsing_accept(parser, ")");
}

static bool refuse_function(struct parsing *parser, const struct term *call)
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
    return parsing_fail(parser);
}

struct term *parsing_call(struct parsing *parser, struct term *call)
{
    call->kind = TERM_CALL;
    call->function = function_find(call->text);
    if (!(call->function ? parse_arguments(parser, call) : refuse_function(parser, call)))
        return term_kept_if(false, call);
    if (!term_has_fields(call) || !parsing_accept(parser, "."))
        return call;

    struct term *field = parsing_take(parser, TERM_FIELD, strspn(parser->at, FIELD_LETTERS));

    term_add_part(field, call);
    return term_kept_if(field->length > 0 || parsing_expected(parser, "the name of a field"),
                        field);
}
