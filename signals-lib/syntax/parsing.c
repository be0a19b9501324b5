#include "signals-lib/syntax/parsing.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

char parsing_peek(struct parsing *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return *parser->at;
}

bool parsing_accept(struct parsing *parser, const char *token)
{
    bool there = parsing_peek(parser) && text_starts_with(parser->at, token);

    parser->at += there ? strlen(token) : 0;
    return there;
}

bool parsing_fail(struct parsing *parser)
{
    return FAIL_AT(parser->err, "column %zu", (size_t)(parser->at - parser->text) + 1);
}

bool parsing_expected(struct parsing *parser, const char *what)
{
    if (!parsing_peek(parser))
        error_set(parser->err, "expected %s, but the expression ends", what);
    else
        error_set(parser->err, "expected %s, but found \"%.*s\"%s", what,
                  (int)MIN(strcspn(parser->at, " \t"), 20), parser->at,
                  strchr("&|=", *parser->at) ? "; the operators are ! & | ^ and ==" : "");
    return parsing_fail(parser);
}

struct term *parsing_new_term(const struct parsing *parser, enum term_kind kind)
{
    struct term *term = NEW(struct term);

    term->kind = kind;
    term->at = (size_t)(parser->at - parser->text);
    return term;
}

struct term *parsing_take(struct parsing *parser, enum term_kind kind, size_t length)
{
    struct term *term = parsing_new_term(parser, kind);

    term->text = memory_slice(parser->at, length);
    term->length = length;
    parser->at += length;
    return term;
}

struct term *term_kept_if(bool ok, struct term *term)
{
    if (ok)
        return term;
    term_free(term);
    return NULL;
}

bool term_add_part(struct term *term, struct term *part)
{
    if (part)
        ARRAY_PUSH(term->parts, part);
    return part != NULL;
}

size_t parsing_name_length(const char *text)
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

struct term *parsing_quoted(struct parsing *parser)
{
    struct term *term = parsing_new_term(parser, TERM_NAME);
    struct buffer name = { 0 };

    for (parser->at++; *parser->at && *parser->at != '"'; parser->at++) {
        parser->at += *parser->at == '\\' && (parser->at[1] == '"' || parser->at[1] == '\\');
        buffer_add(&name, parser->at, 1);
    }
    term->text = buffer_text(&name);

    bool closed = parsing_accept(parser, "\"") || parsing_expected(parser, "the closing quote");

    term->length = (size_t)(parser->at - parser->text) - term->at;
    return term_kept_if(closed, term);
}

size_t parsing_number_length(struct parsing *parser)
{
    bool negative = parsing_peek(parser) == '-';
    const char *at = parser->at + negative;

    if (!isdigit((unsigned char)*at) && *at != '\'')
        return 0;
    at += strspn(at, DIGITS ".");
    if (tolower((unsigned char)*at) == 'e' && (at[1] == '-' || at[1] == '+'))
        at += 2;
    while (isalnum((unsigned char)*at) || (*at && strchr("_%µ'", *at)))
        at++;
    return (size_t)(at - parser->at);
}

struct term *parsing_new_operation(const struct parsing *parser, const char *name,
                                   struct term *left, struct term *right)
{
    struct term *term = parsing_new_term(parser, TERM_OPERATION);
    bool has_left = term_add_part(term, left);

    term->text = memory_text(name);
    return term_kept_if(term_add_part(term, right) && has_left, term);
}
