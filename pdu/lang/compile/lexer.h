/* Cuts a program into tokens, one at a time. It never fails: what is no token is TOKEN_STRAY. */
#pragma once

#include "pdu/lang/vm/script.h"

enum token_kind {
    TOKEN_END,     /* of the text */
    TOKEN_NEWLINE, /* or a semicolon */
    TOKEN_WORD,    /* a name or a keyword */
    TOKEN_NUMBER,  /* with any unit or percent sign that is joined to it */
    TOKEN_MARK,    /* an operator or punctuation; also the quote that opens a string */
    TOKEN_STRAY,
};

struct token {
    enum token_kind kind;
    struct place place;
};

/* The first token at or after the byte `at`. */
struct token lexer_token(const struct script *script, size_t at);
static inline struct token lexer_after(struct token token)
{
    return lexer_token(token.place.script, token.place.at + token.place.length);
}

/* Whether it is spelled so; or as one of `spellings`, which spaces part. */
bool token_is(struct token token, const char *spelling);
bool token_is_one_of(struct token token, const char *spellings);

/* The words that cannot be names. */
#define LEXER_KEYWORDS                                                                          \
    "and break continue do elif else end every false finally for func if in let loop mod none " \
    "not on or return then true wait when while within"

/* For messages: "the end of the line", or the token in quotes. */
struct error token_describe(struct token token);
