/*
 * The tree of a program. The parser makes it; the checker then settles what each name means, and
 * turns the nodes marked "parsed" into those marked "checked". A statement such as `print x` or
 * `wait s within t` is a call of a built-in, like any other.
 */
#pragma once

#include "base/memory.h"
#include "base/ratio.h"
#include "pdu/lang/vm/operators.h"
#include "pdu/lang/vm/script.h"

enum { SYNTAX_DEPTH_MAX = 200 };

enum syntax_kind {
    SYNTAX_ABSENT, /* an argument that was left out */
    SYNTAX_NONE,
    SYNTAX_TRUTH,  /* number */
    SYNTAX_NUMBER, /* number */
    SYNTAX_REAL,   /* real: a number that no ratio can hold */
    SYNTAX_TIME,   /* number, in seconds */
    SYNTAX_TEXT,   /* text */
    SYNTAX_JOIN,   /* the pieces of a string */
    SYNTAX_LIST,   /* items */
    SYNTAX_MAP,    /* keys and values in turn */
    SYNTAX_NAME,   /* parsed: text */
    SYNTAX_FIELD,  /* record; text */
    SYNTAX_INDEX,  /* list, index; or word, left bit, right bit */
    SYNTAX_ITEM,   /* in `a[i] += x`, what a[i] has been */
    SYNTAX_UNARY,  /* operand; op */
    SYNTAX_BINARY, /* left, right; op */
    SYNTAX_NOT,
    SYNTAX_AND,
    SYNTAX_OR,
    SYNTAX_CALL,     /* parsed: arguments; text */
    SYNTAX_NAMED,    /* parsed: an argument's value; text */
    SYNTAX_LOCAL,    /* checked: index; variable */
    SYNTAX_GLOBAL,   /* checked: index */
    SYNTAX_SIGNAL,   /* checked: perhaps the name of a variable that is near it; text */
    SYNTAX_BUILTIN,  /* all its arguments, once checked; index */
    SYNTAX_FUNCTION, /* checked: arguments; index */
    SYNTAX_CONSTANT, /* folded: index; text, perhaps the name of a variable that may be meant */

    SYNTAX_BLOCK,  /* statements */
    SYNTAX_RESULT, /* an expression that stands as a statement */
    SYNTAX_LET,    /* parsed: name, value */
    SYNTAX_ASSIGN, /* target, value */
    SYNTAX_IF,     /* condition, block, condition, block..., and perhaps one more block */
    SYNTAX_WHILE,  /* condition, block */
    SYNTAX_FOR,    /* name, block, list; or name, block, first, last. A second name is a part of the
                      first. */
    SYNTAX_BREAK,
    SYNTAX_CONTINUE,
    SYNTAX_RETURN,     /* value */
    SYNTAX_DEFINITION, /* name, expression as text; index, 1 for a word */
    SYNTAX_FUNC,       /* name, block, parameters...; index, once checked */
    SYNTAX_ON,         /* block, signal */
    SYNTAX_EVERY,      /* block, period */
    SYNTAX_WHEN,       /* block, time, condition */
    SYNTAX_FINALLY,    /* block */
};

static inline bool syntax_is_rule(enum syntax_kind kind)
{
    return kind == SYNTAX_ON || kind == SYNTAX_EVERY || kind == SYNTAX_WHEN ||
           kind == SYNTAX_FINALLY;
}

struct syntax {
    enum syntax_kind kind;
    struct place place;
    char *text;
    struct ratio number;
    double real;
    enum operator_id op;
    size_t index;
    size_t variable; /* tells a local from all others in the tree, which may share its index */
    size_t height;
    bool left_out; /* it is SYNTAX_ABSENT, or was before it was folded */
    ARRAY(struct syntax *) parts;
};

static inline struct syntax *syntax_part(const struct syntax *node, size_t index)
{
    return node->parts.items[index];
}

struct syntax *syntax_new(enum syntax_kind kind, struct place place);
/* Frees its parts, and makes it a leaf of that kind. It takes `text` over. */
void syntax_become(struct syntax *node, enum syntax_kind kind, char *text);
void syntax_free(struct syntax *node);
