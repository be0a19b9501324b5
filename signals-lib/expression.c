#include "signals-lib/expression.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "signals-lib/names/naming.h"
#include "signals-lib/syntax/parsing.h"

static bool parse_index(struct parsing *parser, int32_t *out)
{
    char *end = NULL;
    long index = strtol(parser->at, &end, 10);

    if (end == parser->at || index != (int32_t)index)
        return parsing_expected(parser, "a bit number");
    parser->at = end;
    *out = (int32_t)index;
    return true;
}

/* range, after its '[': index (':' index)? ']' */
static bool parse_range(struct parsing *parser, struct term *term)
{
    if (!parse_index(parser, &term->left))
        return false;
    term->right = term->left;
    if (parsing_accept(parser, ":") && !parse_index(parser, &term->right))
        return false;
    return parsing_accept(parser, "]") || parsing_expected(parser, "\"]\"");
}

/* join: '{' any (',' any)* '}' */
static struct term *parse_join(struct parsing *parser)
{
    struct term *join = parsing_new_term(parser, TERM_JOIN);
    bool ok = true;

    do
        ok = term_add_part(join, parsing_expression(parser));
    while (ok && parsing_accept(parser, ","));
    return term_kept_if(
        ok && (parsing_accept(parser, "}") || parsing_expected(parser, "\",\" or \"}\"")), join);
}

/* Whether 8'hff, 0xff or 0b11 comes next, which no name begins like. */
static bool at_based_number(struct parsing *parser)
{
    return parsing_peek(parser) &&
           (parser->at[strspn(parser->at, DIGITS)] == '\'' || text_starts_with(parser->at, "0x") ||
            text_starts_with(parser->at, "0b"));
}

/* group: '(' any ')' */
static struct term *parse_group(struct parsing *parser)
{
    struct term *term = parsing_expression(parser);

    return term_kept_if(
        term && (parsing_accept(parser, ")") || parsing_expected(parser, "an operator or \")\"")),
        term);
}

/* Takes over `whole`, which began at `start`, and gives it the range that may follow. */
static struct term *parse_slice(struct parsing *parser, struct term *whole, const char *start)
{
    if (!whole || parsing_peek(parser) != '[')
        return whole;

    struct term *slice = parsing_new_term(parser, TERM_SLICE);

    slice->text = memory_slice(start, (size_t)(parser->at++ - start));
    term_add_part(slice, whole);
    return term_kept_if(parse_range(parser, slice), slice);
}

/* primary: (group | join | call | name | quoted | digits) range? | based */
static struct term *parse_primary(struct parsing *parser)
{
    bool quoted = parsing_peek(parser) == '"';
    const char *start = parser->at;
    struct term *term = NULL;

    if (parsing_accept(parser, "("))
        return parse_slice(parser, parse_group(parser), start);
    if (parsing_accept(parser, "{"))
        return parse_slice(parser, parse_join(parser), start);
    if (at_based_number(parser))
        return parsing_take(parser, TERM_LITERAL, parsing_number_length(parser));
    if (quoted) {
        term = parsing_quoted(parser);
    } else if (strspn(start, FIRST_LETTERS) > 0 || text_starts_with(start, "$signed(")) {
        parser->at += *start == '$';
        term = parsing_take(parser, TERM_NAME, parsing_name_length(parser->at));
        if (parsing_accept(parser, "("))
            return parse_slice(parser, parsing_call(parser, term), start);
    } else if (strspn(start, DIGITS) > 0 && strspn(start, DIGITS) == strspn(start, LETTERS)) {
        term = parsing_take(parser, TERM_NAME, strspn(start, DIGITS));
    } else {
        parsing_expected(parser, "a signal");
    }
    if (!term || !parsing_accept(parser, "["))
        return term;
    term->kind = TERM_RANGE;
    return term_kept_if(parse_range(parser, term), term);
}

static bool go_deeper(struct parsing *parser)
{
    if (parser->depth++ <= EXPRESSION_DEPTH_MAX)
        return true;
    error_set(parser->err, "nested more than %d deep; name its parts in the library",
              EXPRESSION_DEPTH_MAX);
    return parsing_fail(parser);
}

/* unary: ('!' | '~') unary | primary */
static struct term *parse_unary(struct parsing *parser)
{
    struct term *term = NULL;

    if (!go_deeper(parser))
        return NULL;
    if (parsing_accept(parser, "!") || parsing_accept(parser, "~")) {
        term = parsing_new_term(parser, TERM_NOT);
        term = term_kept_if(term_add_part(term, parse_unary(parser)), term);
    } else {
        term = parse_primary(parser);
    }
    parser->depth--;
    return term;
}

/* A number alone is a probe's name, unless `numeric`; before a + or - it is a number. */
static struct term *parse_addend(struct parsing *parser, bool numeric)
{
    size_t length = parsing_number_length(parser);
    char next = parser->at[length + strspn(parser->at + length, " \t")];

    return length > 0 && (numeric || next == '+' || next == '-')
               ? parsing_take(parser, TERM_CONSTANT, length)
               : parse_unary(parser);
}

/* addition: (number | unary) (('+' | '-') (number | unary))* */
static struct term *parse_addition(struct parsing *parser, bool numeric)
{
    struct term *term = parse_addend(parser, numeric);
    unsigned depth = parser->depth;

    while (term && (parsing_peek(parser) == '+' || *parser->at == '-')) {
        const char name[] = { *parser->at++, '\0' };

        term = parsing_new_operation(parser, name, term,
                                     go_deeper(parser) ? parse_addend(parser, true) : NULL);
    }
    parser->depth = depth;
    return term;
}

/* comparison: addition (('==' | '!=' | '<=' | '>=' | '<' | '>') addition)? */
static struct term *parse_comparison(struct parsing *parser)
{
    static const char *const operators[] = { "==", "!=", "<=", ">=", "<", ">" };
    struct term *left = parse_addition(parser, false);

    for (size_t i = 0; left && i < COUNT_OF(operators); i++) {
        if (!parsing_accept(parser, operators[i]))
            continue;

        struct term *term = parsing_new_term(parser, TERM_COMPARE);
        struct term *right = parse_addition(parser, true);

        term->text = memory_text(operators[i]);
        term_add_part(term, left);
        if (right && right->kind == TERM_CONSTANT)
            right->kind = TERM_LITERAL;
        return term_kept_if(term_add_part(term, right), term);
    }
    return left;
}

/* Takes a mark, but not the first half of a doubled one. */
static bool accept_mark(struct parsing *parser, const char *mark)
{
    return parsing_peek(parser) == *mark && (mark[1] || parser->at[1] != *mark) &&
           parsing_accept(parser, mark);
}

/* chain: tighter (mark tighter)*, with the marks binding as they do in Verilog */
static struct term *parse_chain(struct parsing *parser, size_t level)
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

    struct term *chain = parsing_new_term(parser, levels[level].kind);
    bool ok = true;

    chain->text = memory_text(levels[level].mark);
    term_add_part(chain, first);
    do
        ok = term_add_part(chain, parse_chain(parser, level + 1));
    while (ok && accept_mark(parser, levels[level].mark));
    return term_kept_if(ok, chain);
}

struct term *parsing_expression(struct parsing *parser)
{
    return parse_chain(parser, 0);
}

/* naming: any [('names' LIST | 'symbols' FILE)], either of which is all the rest of the text */
static struct term *parse_naming(struct parsing *parser)
{
    struct term *word = parsing_expression(parser);
    size_t length = parsing_peek(parser) ? strcspn(parser->at, " \t") : 0;
    struct label keyword = label_printf("%.*s", (int)length, parser->at);

    if (!word || length == 0 || !text_is_one_of(keyword.text, "names symbols"))
        return word;

    struct term *term = parsing_new_term(parser, *keyword.text == 'n' ? TERM_NAMED : TERM_SYMBOLS);
    const char *rest = parser->at + strlen(keyword.text);

    term_add_part(term, word);
    parser->at += strlen(parser->at);
    if (term->kind == TERM_SYMBOLS)
        term->text = naming_parse_path(rest, parser->err);
    else if (naming_check_list(rest, parser->err))
        term->text = memory_text(rest);
    return term_kept_if(term->text != NULL, term);
}

struct term *expression_parse(const char *text, struct error *err)
{
    struct parsing parser = { .text = text, .at = text, .err = err };
    struct term *term = parse_naming(&parser);

    return term_kept_if(term && (!parsing_peek(&parser) ||
                                 parsing_expected(&parser, "an operator, such as & | ^ or ==")),
                        term);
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
    return term_kept_if(term && term->kind == TERM_OPERATION, term);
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
