/* Statements. Only the words of LEXER_KEYWORDS are reserved, so a signal can be called "trigger".
 */
#include "pdu/lang/compile/parser.h"

#include <string.h>

#include "base/lines.h"
#include "base/text.h"
#include "pdu/lang/compile/hints.h"
#include "pdu/lang/vm/builtin.h"

void parser_advance(struct parser *parser)
{
    parser->last = parser->token.place;
    do
        parser->token = lexer_after(parser->token);
    while (parser->brackets > 0 && token_is(parser->token, "\n"));
}

bool parser_accept(struct parser *parser, const char *spelling)
{
    bool there = token_is(parser->token, spelling);

    if (there)
        parser_advance(parser);
    return there;
}

bool parser_refuse(struct parser *parser, const char *what)
{
    struct place place = parser->token.place;
    const char *hint = hint_for_token(parser->last, parser->token);

    if (parser->token.kind == TOKEN_END) {
        parser->faults->incomplete = true;
        place = (struct place){ place.script, parser->last.at + parser->last.length, 0 };
    }
    return faults_add(parser->faults, place, "expected %s, not %s%s%s", what,
                      token_describe(parser->token).text, hint ? "; " : "", hint ? hint : "");
}

static bool refuse_depth(struct parser *parser)
{
    return faults_add(parser->faults, parser->token.place,
                      "this is nested more than %d deep; split it, with let or func",
                      SYNTAX_DEPTH_MAX);
}

bool parser_enter(struct parser *parser)
{
    return ++parser->depth <= SYNTAX_DEPTH_MAX || refuse_depth(parser);
}

bool parser_add(struct parser *parser, struct syntax *node, struct syntax *part)
{
    if (!part)
        return false;
    ARRAY_PUSH(node->parts, part);
    node->height = MAX(node->height, part->height + 1);
    if (part->place.at < node->place.at)
        node->place = place_span(part->place, node->place);
    return node->height <= 2 * (size_t)SYNTAX_DEPTH_MAX || refuse_depth(parser);
}

struct syntax *parser_finish(struct parser *parser, struct syntax *node, bool ok)
{
    if (!ok) {
        syntax_free(node);
        return NULL;
    }
    if (parser->last.at >= node->place.at)
        node->place = place_span(node->place, parser->last);
    return node;
}

struct syntax *parser_builtin(const struct parser *parser, const char *name)
{
    struct syntax *node = syntax_new(SYNTAX_BUILTIN, parser->token.place);

    node->index = builtin_find(name, true);
    return node;
}

struct syntax *parser_name(struct parser *parser, const char *what)
{
    if (parser->token.kind != TOKEN_WORD || token_is_one_of(parser->token, LEXER_KEYWORDS)) {
        parser_refuse(parser, what);
        return NULL;
    }

    struct syntax *node = syntax_new(SYNTAX_NAME, parser->token.place);

    node->text = place_text(node->place);
    parser_advance(parser);
    return node;
}

static bool need(struct parser *parser, const char *spelling)
{
    return parser_accept(parser, spelling) ||
           parser_refuse(parser, label_printf("\"%s\"", spelling).text);
}

static bool add_expression(struct parser *parser, struct syntax *node)
{
    return parser_add(parser, node, parser_expression(parser));
}

static bool add_leaf(struct parser *parser, struct syntax *node, enum syntax_kind kind)
{
    return parser_add(parser, node, syntax_new(kind, node->place));
}

static bool at_block_end(const struct parser *parser)
{
    return parser->token.kind == TOKEN_END || token_is_one_of(parser->token, "end else elif");
}

static bool at_statement_end(const struct parser *parser)
{
    return parser->token.kind == TOKEN_NEWLINE || at_block_end(parser);
}

static struct syntax *parse_statement(struct parser *parser);

/* block: (statement? (newline | ';'))* statement? */
static struct syntax *parse_block(struct parser *parser)
{
    struct syntax *block = syntax_new(SYNTAX_BLOCK, parser->token.place);
    bool ok = parser_enter(parser);

    while (ok && !at_block_end(parser)) {
        if (parser->token.kind == TOKEN_NEWLINE)
            parser->token = lexer_after(parser->token);
        else
            ok = parser_add(parser, block, parse_statement(parser)) &&
                 (at_statement_end(parser) || parser_refuse(parser, "the end of the line"));
    }
    parser->depth--;
    return parser_finish(parser, block, ok);
}

static bool need_end(struct parser *parser, const struct syntax *node)
{
    struct error what;

    if (parser_accept(parser, "end"))
        return true;
    if (parser->else_if.script && parser->token.kind == TOKEN_END) {
        parser->faults->incomplete = true;
        return faults_add(
            parser->faults, parser->else_if,
            "an \"end\" is missing, and \"else if\" needs one of its own; write elif");
    }
    error_set(&what, "\"end\" to close the %.40s of line %zu",
              token_describe(lexer_token(node->place.script, node->place.at)).text,
              place_line(node->place));
    return parser_refuse(parser, what.text);
}

/* block 'end', put in as the part at `index` */
static bool add_body(struct parser *parser, struct syntax *node, size_t index)
{
    if (!parser_add(parser, node, parse_block(parser)))
        return false;

    struct syntax **parts = node->parts.items;
    struct syntax *block = parts[node->parts.count - 1];

    for (size_t i = node->parts.count - 1; i > index; i--)
        parts[i] = parts[i - 1];
    parts[index] = block;
    return need_end(parser, node);
}

/* 'let' name '=' expression */
static bool parse_let(struct parser *parser, struct syntax *node)
{
    return parser_add(parser, node, parser_name(parser, "a name for the variable")) &&
           need(parser, "=") && add_expression(parser, node);
}

/* 'if' expression 'then' block ('elif' expression 'then' block)* ('else' block)? 'end' */
static bool parse_if(struct parser *parser, struct syntax *node)
{
    do {
        if (!add_expression(parser, node) || !need(parser, "then") ||
            !parser_add(parser, node, parse_block(parser)))
            return false;
    } while (parser_accept(parser, "elif"));
    if (!parser_accept(parser, "else"))
        return need_end(parser, node);
    if (token_is(parser->token, "if"))
        parser->else_if = place_span(parser->last, parser->token.place);
    return parser_add(parser, node, parse_block(parser)) && need_end(parser, node);
}

/* 'while' expression 'do' block 'end' */
static bool parse_while(struct parser *parser, struct syntax *node)
{
    return add_expression(parser, node) && need(parser, "do") && add_body(parser, node, 1);
}

/* 'loop' block 'end' */
static bool parse_loop(struct parser *parser, struct syntax *node)
{
    add_leaf(parser, node, SYNTAX_TRUTH);
    syntax_part(node, 0)->number.num = 1;
    parser_accept(parser, "do");
    return add_body(parser, node, 1);
}

/* 'for' name ('in' expression ('..' expression)? | ',' name 'in' expression) 'do' block 'end' */
static bool parse_for(struct parser *parser, struct syntax *node)
{
    if (!parser_add(parser, node, parser_name(parser, "a name for the loop's variable")))
        return false;

    bool pair = parser_accept(parser, ",");

    return (!pair || parser_add(parser, syntax_part(node, 0), parser_name(parser, "a name"))) &&
           need(parser, "in") && add_expression(parser, node) &&
           (pair || !parser_accept(parser, "..") || add_expression(parser, node)) &&
           need(parser, "do") && add_body(parser, node, 1);
}

/* 'func' name '(' (name (',' name)*)? ')' block 'end' */
static bool parse_func(struct parser *parser, struct syntax *node)
{
    if (!parser_add(parser, node, parser_name(parser, "a name for the function")) ||
        !need(parser, "("))
        return false;
    while (!parser_accept(parser, ")"))
        if ((node->parts.count > 1 && !parser_accept(parser, ",") &&
             !parser_refuse(parser, "\",\" or \")\"")) ||
            !parser_add(parser, node, parser_name(parser, "a parameter's name")))
            return false;
    parser_accept(parser, "do");
    return add_body(parser, node, 1);
}

/* ('on' | 'every') expression 'do' block 'end' */
static bool parse_rule(struct parser *parser, struct syntax *node)
{
    return add_expression(parser, node) && need(parser, "do") && add_body(parser, node, 0);
}

/* 'when' expression ('for' expression)? 'do' block 'end' */
static bool parse_when(struct parser *parser, struct syntax *node)
{
    if (!add_expression(parser, node) ||
        !(parser_accept(parser, "for") ? add_expression(parser, node)
                                       : add_leaf(parser, node, SYNTAX_NUMBER)))
        return false;

    struct syntax *condition = syntax_part(node, 0);

    node->parts.items[0] = syntax_part(node, 1);
    node->parts.items[1] = condition;
    return need(parser, "do") && add_body(parser, node, 0);
}

/* 'finally' 'do' block 'end' */
static bool parse_finally(struct parser *parser, struct syntax *node)
{
    return need(parser, "do") && add_body(parser, node, 0);
}

/* 'return' expression? */
static bool parse_return(struct parser *parser, struct syntax *node)
{
    return at_statement_end(parser) ? add_leaf(parser, node, SYNTAX_NONE)
                                    : add_expression(parser, node);
}

/* ('signal' | 'word' | 'sensor' | 'bus') name ('.' name)* '=' the rest of the line */
static bool parse_definition(struct parser *parser, struct syntax *node)
{
    node->index = !text_starts_with(node->place.script->text + node->place.at, "signal");
    if (!parser_add(parser, node, parser_path(parser, "a name")))
        return false;
    if (!token_is(parser->token, "="))
        return parser_refuse(parser, "\"=\"");

    const struct script *script = node->place.script;
    const char *start = script->text + parser->token.place.at + 1;
    char *line = memory_slice(start, strcspn(start, "\n"));
    size_t end = (size_t)(start - script->text) + strlen(line);

    line[lines_comment_at(line, '#')] = '\0';

    const char *text = text_trim(line);
    struct syntax *expression = syntax_new(
        SYNTAX_TEXT, (struct place){ script, (uint32_t)(start - script->text + (text - line)),
                                     (uint32_t)strlen(text) });

    expression->text = memory_text(text);
    free(line);
    parser->last = expression->place;
    parser->token = lexer_token(script, end);
    return parser_add(parser, node, expression) &&
           (*expression->text || parser_refuse(parser, "an expression of signals"));
}

/* expression (',' expression)* */
static bool parse_operands(struct parser *parser, struct syntax *node)
{
    while (!at_statement_end(parser) && (node->parts.count == 0 || parser_accept(parser, ",")))
        if (!add_expression(parser, node))
            return false;
    return true;
}

/* A frame's name may have hyphens. */
static bool parse_frame(struct parser *parser, struct syntax *node)
{
    if (parser->token.kind != TOKEN_WORD)
        return add_expression(parser, node);

    struct syntax *name = syntax_new(SYNTAX_TEXT, parser->token.place);

    do
        parser_advance(parser);
    while (parser_accept(parser, "-") && parser->token.kind == TOKEN_WORD);
    name->text = place_text(parser_finish(parser, name, true)->place);
    return parser_add(parser, node, name);
}

/* 'print' 'frame' frame | 'print' operands */
static bool parse_print(struct parser *parser, struct syntax *node)
{
    struct token next = lexer_after(parser->token);

    if (!token_is(parser->token, "frame") || token_is_one_of(next, LEXER_KEYWORDS) ||
        (next.kind != TOKEN_WORD && next.kind != TOKEN_NUMBER && !token_is(next, "\"")))
        return parse_operands(parser, node);
    parser_advance(parser);
    node->index = builtin_find("print frame", true);
    return parse_frame(parser, node);
}

/* 'snapshot' expression ('of' expression)? 'before' expression 'after' expression */
static bool parse_snapshot(struct parser *parser, struct syntax *node)
{
    return add_expression(parser, node) &&
           (parser_accept(parser, "of") ? add_expression(parser, node)
                                        : add_leaf(parser, node, SYNTAX_ABSENT)) &&
           need(parser, "before") && add_expression(parser, node) && need(parser, "after") &&
           add_expression(parser, node);
}

static const struct form {
    const char *word;
    enum syntax_kind kind;
    bool (*parse)(struct parser *parser, struct syntax *node); /* what follows the word */
} forms[] = {
    { "let", SYNTAX_LET, parse_let },
    { "if", SYNTAX_IF, parse_if },
    { "while", SYNTAX_WHILE, parse_while },
    { "loop", SYNTAX_WHILE, parse_loop },
    { "for", SYNTAX_FOR, parse_for },
    { "break", SYNTAX_BREAK, NULL },
    { "continue", SYNTAX_CONTINUE, NULL },
    { "func", SYNTAX_FUNC, parse_func },
    { "return", SYNTAX_RETURN, parse_return },
    { "on", SYNTAX_ON, parse_rule },
    { "every", SYNTAX_EVERY, parse_rule },
    { "when", SYNTAX_WHEN, parse_when },
    { "finally", SYNTAX_FINALLY, parse_finally },
    { "signal", SYNTAX_DEFINITION, parse_definition },
    { "word", SYNTAX_DEFINITION, parse_definition },
    { "sensor", SYNTAX_DEFINITION, parse_definition },
    { "bus", SYNTAX_DEFINITION, parse_definition },
    { "print", SYNTAX_BUILTIN, parse_print },
    { "alert", SYNTAX_BUILTIN, parse_operands },
    { "expect", SYNTAX_BUILTIN, parse_operands },
    { "sleep", SYNTAX_BUILTIN, parse_operands },
    { "exit", SYNTAX_BUILTIN, parse_operands },
    { "record", SYNTAX_BUILTIN, parse_operands },
    { "show", SYNTAX_BUILTIN, parse_frame },
    { "trigger", SYNTAX_BUILTIN, parse_operands },
    { "interval", SYNTAX_BUILTIN, parse_operands },
    { "order", SYNTAX_BUILTIN, parse_operands },
    { "snapshot", SYNTAX_BUILTIN, parse_snapshot },
};

#define ASSIGNING "= += -= *= /= &= |= ^= <<= >>="

static const struct form *find_form(struct token token)
{
    struct token next = lexer_after(token);

    for (size_t i = 0; token.kind == TOKEN_WORD && i < COUNT_OF(forms); i++) {
        if (!token_is(token, forms[i].word))
            continue;
        if (token_is_one_of(token, LEXER_KEYWORDS))
            return &forms[i];

        bool joined = next.place.at == token.place.at + token.place.length;

        if (token_is_one_of(next, ASSIGNING) || (joined && token_is_one_of(next, ". [")) ||
            (forms[i].kind == SYNTAX_DEFINITION && next.kind != TOKEN_WORD))
            return NULL;
        return &forms[i];
    }
    return NULL;
}

/* A lone word with more after it is most likely a slip in a statement's first word. */
static bool check_not_a_slip(struct parser *parser, const struct syntax *first)
{
    struct suggestion near = { .typed = first->text };

    if (first->kind != SYNTAX_NAME || at_statement_end(parser))
        return true;
    if (hint_for_word(first->text))
        return faults_add(parser->faults, first->place, "no statement starts with \"%s\"; %s",
                          first->text, hint_for_word(first->text));
    if (hint_for_token(parser->last, parser->token))
        return true;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        suggestion_consider(&near, forms[i].word);
    suggestion_consider(&near, "wait");
    suggestion_consider(&near, "elif");
    return faults_add(parser->faults, first->place, "no statement starts with \"%.60s\"; %s%s%s",
                      first->text, near.best ? "did you mean " : "the manual lists them",
                      near.best ? near.best : "", near.best ? "?" : "");
}

/* `x += y` is `x = x + y`, but an item's list and index are worked out only once. */
static struct syntax *parse_update(struct parser *parser, const struct syntax *target)
{
    struct place mark = parser->token.place;
    struct syntax *node = syntax_new(SYNTAX_BINARY, mark);
    struct syntax *old =
        syntax_new(target->kind == SYNTAX_NAME ? SYNTAX_NAME : SYNTAX_ITEM, target->place);

    old->text = target->kind == SYNTAX_NAME ? memory_text(target->text) : NULL;
    node->op = operator_find(mark.script->text + mark.at, mark.length - 1);
    parser_advance(parser);
    return parser_finish(parser, node,
                         parser_add(parser, node, old) && add_expression(parser, node));
}

/* expression (('=' | '+=' | '-=' | ...) expression)? */
static struct syntax *parse_plain(struct parser *parser)
{
    struct syntax *node = syntax_new(SYNTAX_RESULT, parser->token.place);
    bool ok = add_expression(parser, node);

    if (ok && token_is_one_of(parser->token, ASSIGNING)) {
        node->kind = SYNTAX_ASSIGN;
        ok = parser_accept(parser, "=")
                 ? add_expression(parser, node)
                 : parser_add(parser, node, parse_update(parser, syntax_part(node, 0)));
    }
    return parser_finish(
        parser, node,
        ok && (node->kind == SYNTAX_ASSIGN || check_not_a_slip(parser, syntax_part(node, 0))));
}

static struct syntax *parse_statement(struct parser *parser)
{
    const struct form *form = find_form(parser->token);

    if (!form)
        return parse_plain(parser);

    struct syntax *node = form->kind == SYNTAX_BUILTIN
                              ? parser_builtin(parser, form->word)
                              : syntax_new(form->kind, parser->token.place);

    parser_advance(parser);
    return parser_finish(parser, node, !form->parse || form->parse(parser, node));
}

struct syntax *parser_parse(const struct script *script, struct faults *faults)
{
    struct parser parser = { .token = lexer_token(script, 0),
                             .last = { script, 0, 0 },
                             .faults = faults };
    struct syntax *block = parse_block(&parser);

    if (!block || parser.token.kind == TOKEN_END)
        return block;
    faults_add(faults, parser.token.place, "this %s belongs to no open block; take it out",
               token_describe(parser.token).text);
    syntax_free(block);
    return NULL;
}
