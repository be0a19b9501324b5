#include "pdu/lang/compile/lexer.h"

#include <string.h>

#include "base/text.h"

#define MICRO_SIGN "\u00b5"
#define GREEK_MU "\u03bc"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/* Editors and web pages leave no-break spaces behind. */
static const char *skip_blanks(const char *at)
{
    for (;;) {
        if (*at == '#')
            at += strcspn(at, "\n");
        else if (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\f')
            at++;
        else if (text_starts_with(at, "\u00a0"))
            at += 2;
        else
            return at;
    }
}

static const char *skip_word(const char *at)
{
    while (is_letter(*at) || is_digit(*at))
        at++;
    return at;
}

/* number: digits ('.' digits)? exponent? (unit | '%')?, or 0x, 0b or 8'h with their digits */
static const char *skip_number(const char *at)
{
    at += strspn(at, "0123456789_");
    if (at[0] == '\'' && is_letter(at[1]))
        return skip_word(at + 1);
    if (at[0] == '.' && is_digit(at[1]))
        at += 1 + strspn(at + 1, "0123456789");
    if ((*at == 'e' || *at == 'E') && (at[1] == '-' || at[1] == '+') && is_digit(at[2]))
        at += 2;
    if (text_starts_with(at, MICRO_SIGN) || text_starts_with(at, GREEK_MU))
        at += 2;
    at = skip_word(at);
    return at + (*at == '%');
}

static size_t mark_length(const char *at)
{
    static const char *const pairs[] = { "==", "!=", "<=", ">=", "<<", ">>", "..", "&&",
                                         "||", "+=", "-=", "*=", "/=", "&=", "|=", "^=" };

    if (text_starts_with(at, "<<=") || text_starts_with(at, ">>="))
        return 3;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (at[0] == pairs[i][0] && at[1] == pairs[i][1])
            return 2;
    return strchr("+-*/<>=!~&^|()[]{},.:\"", *at) != NULL;
}

struct token lexer_token(const struct script *script, size_t at)
{
    const char *start = skip_blanks(script->text + at);
    const char *end = start;
    enum token_kind kind = TOKEN_STRAY;

    if (!*start) {
        kind = TOKEN_END;
    } else if (*start == '\n' || *start == ';') {
        kind = TOKEN_NEWLINE;
        end++;
    } else if (is_letter(*start)) {
        kind = TOKEN_WORD;
        end = skip_word(start);
    } else if (is_digit(*start)) {
        kind = TOKEN_NUMBER;
        end = skip_number(start);
    } else if (mark_length(start) > 0) {
        kind = TOKEN_MARK;
        end += mark_length(start);
    } else {
        text_next(&end);
    }
    return (struct token){ kind,
                           { script, (uint32_t)(start - script->text), (uint32_t)(end - start) } };
}

static bool spells(struct token token, const char *spelling, size_t length)
{
    return token.place.length == length &&
           memcmp(token.place.script->text + token.place.at, spelling, length) == 0;
}

bool token_is(struct token token, const char *spelling)
{
    return spells(token, spelling, strlen(spelling));
}

bool token_is_one_of(struct token token, const char *spellings)
{
    for (size_t length = 0; *spellings; spellings += length + (spellings[length] == ' ')) {
        length = strcspn(spellings, " ");
        if (spells(token, spellings, length))
            return true;
    }
    return false;
}

struct error token_describe(struct token token)
{
    struct error text;

    if (token.kind == TOKEN_END || token_is(token, "\n"))
        error_set(&text, "the end of the %s", token.kind == TOKEN_END ? "program" : "line");
    else if (token_is(token, "\""))
        error_set(&text, "a string");
    else
        error_set(&text, "\"%.*s\"", (int)MIN(token.place.length, 60),
                  token.place.script->text + token.place.at);
    return text;
}
