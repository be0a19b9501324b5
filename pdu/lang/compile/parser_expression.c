/* Expressions. Among signals the operators bind as they do in the library. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "pdu/lang/compile/parser.h"
#include "pdu/lang/vm/builtin.h"
#include "signals-lib/constant.h"

/* From the loosest. */
enum level {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_EITHER,
    LEVEL_BOTH,
    LEVEL_BAR,
    LEVEL_CARET,
    LEVEL_AMPERSAND,
    LEVEL_COMPARISON,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_UNARY,
};

static const char *const level_operators[LEVEL_UNARY] = {
    "or", "and", "", "||", "&&", "|", "^", "&", "== != < <= > >= in", "<< >>", "+ -", "* / mod",
};

static struct syntax *parse_level(struct parser *parser, enum level level);

static bool add_level(struct parser *parser, struct syntax *node, enum level level)
{
    return parser_add(parser, node, parse_level(parser, level));
}

static void open_bracket(struct parser *parser)
{
    parser->brackets++;
    parser_advance(parser);
}

static bool close_bracket(struct parser *parser, const char *closing, const char *wanted)
{
    parser->brackets--;
    return parser_accept(parser, closing) || parser_refuse(parser, wanted);
}

/* Digits alone promise an exact number, and so are not rounded to a real. */
static bool read_real(struct syntax *node, const char *text, struct error *err)
{
    char *end = NULL;

    node->kind = SYNTAX_REAL;
    node->real = strtod(text, &end);
    if (*end || !strpbrk(text, ".eE"))
        return FAIL(err, "this number needs more than 64 bits; write it with fewer digits");
    return isnormal(node->real) || text[strspn(text, "0.")] > '9' || !text[strspn(text, "0.")] ||
           FAIL(err, "this is out of a number's range, which is 1e-307 to 1e308");
}

static bool read_number(struct syntax *node, char *text, struct error *err)
{
    const char *rest = text;
    struct duration time;
    char *kept = text;

    if (strchr(text, '\'')) {
        /* One with x digits, or too wide for a number, stays as written, for a comparison. */
        if (!constant_to_number(text, &node->number.num))
            syntax_become(node, SYNTAX_SIGNAL, memory_text(text));
        return true;
    }
    for (const char *at = text; (*kept = *at) != '\0'; at++)
        kept += *at != '_';
    if (text[0] == '0' && text[1] && strchr("xXbB", text[1]))
        return units_parse_whole(text, 0, UINT64_MAX, &node->number.num, err);
    if (!units_scan_decimal(&rest, &node->number))
        return read_real(node, text, err);
    if (strcmp(rest, "%") == 0)
        return ratio_divide(node->number, RATIO(100, 1), &node->number) ||
               FAIL(err, "this percentage has too many digits; round it");
    if (!*rest)
        return true;
    node->kind = SYNTAX_TIME;
    if (!units_parse_time(text, &time, err))
        return false;
    node->number = time.value;
    return true;
}

static bool is_time_unit(struct token token)
{
    char *word = place_text(token.place);
    bool unit = token.kind == TOKEN_WORD && units_parse_time_unit(word, &(struct ratio){ 0 });

    free(word);
    return unit;
}

/* number: its unit may also stand apart, as times are printed */
static struct syntax *parse_number(struct parser *parser)
{
    struct syntax *node = syntax_new(SYNTAX_NUMBER, parser->token.place);
    struct token next = lexer_after(parser->token);
    bool micro =
        token_is_one_of(next, "\u00b5 \u03bc") && token_is_one_of(lexer_after(next), "s S");
    struct error err;

    if (micro)
        parser_advance(parser);
    if (micro || is_time_unit(next))
        parser_advance(parser);
    parser_advance(parser);

    char *text = place_text(parser_finish(parser, node, true)->place);
    bool ok =
        read_number(node, text, &err) || faults_add(parser->faults, node->place, "%s", err.text);

    free(text);
    return parser_finish(parser, node, ok);
}

static void add_piece(struct parser *parser, struct syntax *join, struct buffer *piece)
{
    struct syntax *node = syntax_new(SYNTAX_TEXT, join->place);

    node->text = memory_text(buffer_text(piece));
    piece->size = 0;
    parser_add(parser, join, node);
}

/* '{' expression '}'. Moves `*at` from the first brace to the second. */
static bool parse_insert(struct parser *parser, struct syntax *join, size_t *at)
{
    struct parser inner = *parser;

    inner.brackets = 0;
    inner.last = (struct place){ join->place.script, (uint32_t)*at, 1 };
    inner.token = lexer_token(join->place.script, *at + 1);
    if (token_is(inner.token, "}") || inner.token.kind == TOKEN_NEWLINE ||
        (token_is(inner.token, "\"") && (lexer_after(inner.token).kind == TOKEN_END ||
                                         lexer_after(inner.token).kind == TOKEN_NEWLINE)))
        return faults_add(parser->faults, inner.last,
                          "this brace holds no expression; for a plain one, write {{");
    if (!parser_add(parser, join, parser_expression(&inner)))
        return false;
    *at = inner.token.place.at;
    return token_is(inner.token, "}") ||
           parser_refuse(&inner, "\"}\" to end the expression in the string");
}

static bool add_escape(struct parser *parser, struct buffer *piece, size_t at)
{
    static const char written[] = "nt\"\\{}";
    static const char meant[] = "\n\t\"\\{}";
    const struct script *script = parser->token.place.script;
    const char *found = script->text[at + 1] ? strchr(written, script->text[at + 1]) : NULL;

    if (found)
        buffer_add(piece, meant + (found - written), 1);
    return found || faults_add(parser->faults, (struct place){ script, (uint32_t)at, 1 },
                               "a backslash goes with n, t or \"; for a plain one, write two");
}

/* string: '"' (character | escape | '{{' | '}}' | insert)* '"' */
static struct syntax *parse_string(struct parser *parser)
{
    struct syntax *node = syntax_new(SYNTAX_JOIN, parser->token.place);
    const char *text = node->place.script->text;
    struct buffer piece = { 0 };
    size_t at = node->place.at + 1;
    bool ok = true;

    for (; ok && text[at] != '"'; at += ok) {
        if (!text[at] || text[at] == '\n') {
            ok = faults_add(parser->faults, node->place,
                            "this string is not closed on its line; add a \"");
        } else if (text[at] == '\\') {
            ok = add_escape(parser, &piece, at++);
        } else if (text[at] == '{' && text[at + 1] != '{') {
            add_piece(parser, node, &piece);
            ok = parse_insert(parser, node, &at);
        } else {
            buffer_add(&piece, text + at, 1);
            at += strchr("{}", text[at]) && text[at + 1] == text[at];
        }
    }
    if (node->parts.count > 0)
        add_piece(parser, node, &piece);
    else
        syntax_become(node, SYNTAX_TEXT, memory_text(buffer_text(&piece)));
    buffer_free(&piece);
    if (ok) {
        parser->token.place.at = (uint32_t)at;
        parser_advance(parser);
    }
    return parser_finish(parser, node, ok);
}

/* rate: a number such as 500k or 2MHz. NULL, and nothing is read, where there is none. */
static struct syntax *parse_rate(struct parser *parser)
{
    char *text = place_text(parser->token.place);
    struct syntax *node = NULL;
    struct ratio rate;
    struct error ignored;

    if (parser->token.kind == TOKEN_NUMBER &&
        !units_parse_time(text, &(struct duration){ 0 }, &ignored) &&
        units_parse_rate(text, &rate, &ignored)) {
        node = syntax_new(SYNTAX_NUMBER, parser->token.place);
        node->number = rate;
        parser_advance(parser);
    }
    free(text);
    return node;
}

/* item: word ':' rate | (word ':')? expression */
static struct syntax *parse_item(struct parser *parser, bool named)
{
    if (!named || parser->token.kind != TOKEN_WORD || !token_is(lexer_after(parser->token), ":"))
        return parser_expression(parser);

    struct syntax *node = syntax_new(SYNTAX_NAMED, parser->token.place);

    node->text = place_text(node->place);
    parser_advance(parser);
    parser_advance(parser);

    struct syntax *rate = parse_rate(parser);

    return parser_finish(parser, node,
                         parser_add(parser, node, rate ? rate : parser_expression(parser)));
}

/* items: opening (item (',' item)* ','?)? closing */
static bool parse_items(struct parser *parser, struct syntax *node, const char *closing)
{
    open_bracket(parser);
    while (!token_is(parser->token, closing)) {
        if (!parser_add(parser, node, parse_item(parser, node->kind != SYNTAX_LIST)))
            return false;
        if (!parser_accept(parser, ","))
            break;
    }
    return close_bracket(parser, closing, label_printf("\",\" or \"%s\"", closing).text);
}

static struct syntax *parse_list(struct parser *parser, const char *closing)
{
    struct syntax *node = syntax_new(SYNTAX_LIST, parser->token.place);

    return parser_finish(parser, node, parse_items(parser, node, closing));
}

/* map: '{' (expression ':' expression (',' expression ':' expression)* ','?)? '}' */
static struct syntax *parse_map(struct parser *parser)
{
    struct syntax *node = syntax_new(SYNTAX_MAP, parser->token.place);
    bool ok = true;

    open_bracket(parser);
    for (bool more = true; ok && more && !token_is(parser->token, "}");) {
        ok = add_level(parser, node, LEVEL_OR) &&
             (parser_accept(parser, ":") ||
              parser_refuse(parser, "\":\" after a map's key (a word is word w = {a, b})")) &&
             add_level(parser, node, LEVEL_OR);
        more = ok && parser_accept(parser, ",");
    }
    return parser_finish(parser, node, ok && close_bracket(parser, "}", "\",\" or \"}\""));
}

/* start: 'start' name items. The word is not reserved: NULL unless a measurement follows it. */
static struct syntax *begin_start(struct parser *parser)
{
    struct token next = lexer_after(parser->token);
    struct label name = label_printf("start %.*s", (int)MIN(next.place.length, 40),
                                     next.place.script->text + next.place.at);

    if (builtin_find(name.text, true) == builtin_count() || !token_is(lexer_after(next), "("))
        return NULL;

    struct syntax *node = parser_builtin(parser, name.text);

    parser_advance(parser);
    parser_advance(parser);
    return node;
}

/* '(' expression ')' */
static struct syntax *parse_group(struct parser *parser)
{
    struct place opening = parser->token.place;

    open_bracket(parser);

    struct syntax *node = parser_expression(parser);

    if (node)
        node->place = opening;
    return node ? parser_finish(parser, node, close_bracket(parser, ")", "\")\"")) : NULL;
}

/* primary: number | string | 'true' | 'false' | 'none' | list | map | group | start | name items?
 */
static struct syntax *parse_primary(struct parser *parser)
{
    struct token token = parser->token;
    struct syntax *node = NULL;

    if (token.kind == TOKEN_NUMBER)
        return parse_number(parser);
    if (token_is(token, "\""))
        return parse_string(parser);
    if (token_is(token, "["))
        return parse_list(parser, "]");
    if (token_is(token, "("))
        return parse_group(parser);
    if (token_is(token, "{"))
        return parse_map(parser);
    if (token_is(token, "start") && (node = begin_start(parser)))
        return parser_finish(parser, node, parse_items(parser, node, ")"));
    if (token_is_one_of(token, "true false none")) {
        node = syntax_new(token_is(token, "none") ? SYNTAX_NONE : SYNTAX_TRUTH, token.place);
        node->number.num = token_is(token, "true");
        parser_advance(parser);
        return node;
    }
    node = parser_name(parser, "a value");
    if (!node || !token_is(parser->token, "("))
        return node;
    node->kind = SYNTAX_CALL;
    return parser_finish(parser, node, parse_items(parser, node, ")"));
}

/* field: '.' word */
static struct syntax *parse_field(struct parser *parser, struct syntax *record)
{
    struct syntax *node = syntax_new(SYNTAX_FIELD, parser->token.place);

    parser_advance(parser);

    bool ok = parser_add(parser, node, record) &&
              (parser->token.kind == TOKEN_WORD || parser_refuse(parser, "a name after the dot"));

    node->text = place_text(parser->token.place);
    parser_advance(parser);
    return parser_finish(parser, node, ok);
}

/* index: '[' expression (':' expression)? ']' */
static struct syntax *parse_index(struct parser *parser, struct syntax *list)
{
    struct syntax *node = syntax_new(SYNTAX_INDEX, parser->token.place);

    open_bracket(parser);
    return parser_finish(parser, node,
                         parser_add(parser, node, list) && add_level(parser, node, LEVEL_OR) &&
                             (!parser_accept(parser, ":") || add_level(parser, node, LEVEL_OR)) &&
                             close_bracket(parser, "]", "\"]\""));
}

/* postfix: primary (field | index)* */
static struct syntax *parse_postfix(struct parser *parser)
{
    struct syntax *node = parse_primary(parser);

    while (node && token_is_one_of(parser->token, ". ["))
        node = token_is(parser->token, ".") ? parse_field(parser, node) : parse_index(parser, node);
    return node;
}

struct syntax *parser_path(struct parser *parser, const char *what)
{
    struct syntax *node =
        token_is(parser->token, "\"") ? parse_string(parser) : parser_name(parser, what);

    while (node && token_is(parser->token, "."))
        node = parse_field(parser, node);
    return node;
}

static bool starts_operand(struct token token)
{
    return token_is_one_of(token, "\" [") ||
           (token.kind == TOKEN_WORD && !token_is_one_of(token, LEXER_KEYWORDS));
}

/* wait: 'wait' ('any' postfix | signal) ('within' sum)? */
static struct syntax *parse_wait(struct parser *parser)
{
    struct token next = lexer_after(parser->token);
    bool any = token_is(next, "any") &&
               (starts_operand(lexer_after(next)) || token_is(lexer_after(next), "("));
    struct syntax *node = parser_builtin(parser, any ? "wait any" : "wait");

    parser_advance(parser);
    if (any)
        parser_advance(parser);
    return parser_finish(
        parser, node,
        add_level(parser, node, any ? LEVEL_UNARY : LEVEL_EITHER) &&
            (!parser_accept(parser, "within") || add_level(parser, node, LEVEL_SUM)));
}

/* action: 'set' postfix 'to' sum | 'call' path items | 'exec' postfix */
static struct syntax *parse_action(struct parser *parser)
{
    struct token word = parser->token;
    char *name = place_text(word.place);
    struct syntax *node = parser_builtin(parser, name);
    bool ok = false;

    free(name);
    parser_advance(parser);
    if (token_is(word, "call"))
        ok = parser_add(parser, node, parser_path(parser, "an actuator's name")) &&
             (token_is(parser->token, "(") || parser_refuse(parser, "\"(\"")) &&
             parser_add(parser, node, parse_list(parser, ")"));
    else
        ok = parser_add(parser, node, parse_postfix(parser));
    if (ok && token_is(word, "set"))
        ok = (parser_accept(parser, "to") || parser_refuse(parser, "\"to\"")) &&
             add_level(parser, node, LEVEL_NOT);
    return parser_finish(parser, node, ok);
}

/* These words are not reserved: what follows tells an action from a name. */
static bool starts_action(struct token token)
{
    struct token next = lexer_after(token);

    if (token_is(token, "exec"))
        return starts_operand(next) || token_is(next, "(");
    return token_is_one_of(token, "set call") && !token_is(next, "[") &&
           !token_is_one_of(next, "before after of to") &&
           (starts_operand(next) || next.kind == TOKEN_NUMBER);
}

static struct syntax *parse_prefixed(struct parser *parser, enum syntax_kind kind, enum level level)
{
    struct syntax *node = syntax_new(kind, parser->token.place);

    node->op = token_is(parser->token, "-") ? OPERATOR_NEGATE : OPERATOR_INVERT;
    parser_advance(parser);
    return parser_finish(parser, node, add_level(parser, node, level));
}

/* unary: ('-' | '!' | '~') unary | wait | action | postfix */
static struct syntax *parse_unary(struct parser *parser)
{
    if (token_is_one_of(parser->token, "- ! ~"))
        return parse_prefixed(parser, SYNTAX_UNARY, LEVEL_UNARY);
    if (token_is(parser->token, "wait"))
        return parse_wait(parser);
    return starts_action(parser->token) ? parse_action(parser) : parse_postfix(parser);
}

/* LEVEL_UNARY where the token is no operator between two operands. */
static enum level level_of(struct token token)
{
    enum level level = LEVEL_OR;

    while (level < LEVEL_UNARY && !token_is_one_of(token, level_operators[level]))
        level++;
    return level;
}

static struct syntax *parse_binary(struct parser *parser, struct syntax *left, enum level level)
{
    struct place place = parser->token.place;
    struct syntax *node = syntax_new(level == LEVEL_OR    ? SYNTAX_OR
                                     : level == LEVEL_AND ? SYNTAX_AND
                                                          : SYNTAX_BINARY,
                                     place);

    node->op = operator_find(place.script->text + place.at, place.length);
    parser_advance(parser);

    bool ok = parser_add(parser, node, left) && add_level(parser, node, level + 1);

    if (ok && level == LEVEL_COMPARISON && level_of(parser->token) == level)
        ok = faults_add(parser->faults, parser->token.place,
                        "comparisons do not chain; join two with \"and\"");
    return parser_finish(parser, node, ok);
}

/* level: ('not' level | unary) (operator tighter)*, with operators of that level or tighter */
static struct syntax *parse_level(struct parser *parser, enum level level)
{
    struct syntax *node = NULL;

    if (parser_enter(parser))
        node = level <= LEVEL_NOT && token_is(parser->token, "not")
                   ? parse_prefixed(parser, SYNTAX_NOT, LEVEL_NOT)
                   : parse_unary(parser);
    while (node && level_of(parser->token) >= level && level_of(parser->token) < LEVEL_UNARY)
        node = parse_binary(parser, node, level_of(parser->token));
    parser->depth--;
    return node;
}

struct syntax *parser_expression(struct parser *parser)
{
    return parse_level(parser, LEVEL_OR);
}
