/* From text to a tree, by recursive descent. It stops at the first error. */
#pragma once

#include "pdu/lang/compile/lexer.h"
#include "pdu/lang/compile/syntax.h"

/* A block, which borrows the script; or NULL. */
struct syntax *parser_parse(const struct script *script, struct faults *faults);

/* For parser.c and parser_expression.c, which are one parser. */

struct parser {
    struct token token; /* the next one */
    struct place last;  /* of the one before */
    unsigned depth;
    unsigned brackets;    /* that are open; lines do not end within them */
    struct place else_if; /* the last "else if" on one line; without a script, none */
    struct faults *faults;
};

void parser_advance(struct parser *parser);
bool parser_accept(struct parser *parser, const char *spelling);
/* False, with the error that `what` should stand here. */
bool parser_refuse(struct parser *parser, const char *what);
bool parser_enter(struct parser *parser);
/* Adds a part, and grows the node's place over it. False for NULL, or if the tree is too high. */
bool parser_add(struct parser *parser, struct syntax *node, struct syntax *part);
/* The node, with its place grown to the last token; or if not `ok`, NULL. */
struct syntax *parser_finish(struct parser *parser, struct syntax *node, bool ok);
/* A call of the built-in of that name, at the present token, without arguments yet. */
struct syntax *parser_builtin(const struct parser *parser, const char *name);

struct syntax *parser_name(struct parser *parser, const char *what);
struct syntax *parser_expression(struct parser *parser);
/* A name with its dots, or a string, without a call or an index after it. */
struct syntax *parser_path(struct parser *parser, const char *what);
