/* A program as the machine runs it. At a prompt it grows with each piece that is entered. */
#pragma once

#include "base/words.h"
#include "pdu/lang/vm/operators.h"
#include "pdu/lang/vm/script.h"
#include "pdu/lang/vm/value.h"

/* Steps of a stack machine. */
enum opcode {
    OP_CONSTANT, /* push number `operand` of these */
    OP_LOCAL,
    OP_GLOBAL,
    OP_SET_LOCAL, /* pop into it */
    OP_SET_GLOBAL,
    OP_POP,
    OP_LIST,  /* of the `count` values on top */
    OP_MAP,   /* the same, of keys and values in turn */
    OP_JOIN,  /* the same, as a string */
    OP_FIELD, /* whose name is that constant */
    OP_INDEX, /* `count` is 3 for the bits of a word */
    OP_ITEM,  /* as OP_INDEX, but it leaves its operands; unset for a key that is new */
    OP_SET_INDEX,
    OP_OPERATE,
    OP_JUMP,
    OP_UNLESS,    /* pop a condition, and jump if it is false */
    OP_NEXT,      /* of a for loop, whose three locals start at `count`; jump when it is over */
    OP_NEXT_PAIR, /* the same with a fourth local, for its second variable */
    OP_CALL,
    OP_BUILTIN,
    OP_RETURN,
};

struct step {
    enum opcode opcode;
    uint32_t operand, count;
};

struct routine {
    size_t locals;    /* the parameters first */
    size_t depth_max; /* of the stack above those */
    ARRAY(struct step) steps;
    ARRAY(struct place) places; /* one a step */
};

struct procedure {
    char *name;
    size_t parameters;
    unsigned traits;
    struct routine *routine;
};

enum rule_kind { RULE_ON, RULE_EVERY, RULE_WHEN, RULE_FINALLY };

struct rule {
    enum rule_kind kind;
    unsigned traits;
    struct place place;    /* of its signal or time */
    struct routine *setup; /* gives that */
    struct routine *guard; /* of a `when` */
    struct routine *body;
};

/* All zeros is an empty one. */
struct program {
    ARRAY(struct script *) scripts;
    word_list global_names;
    ARRAY(struct value) globals;
    ARRAY(struct value) constants;
    ARRAY(struct procedure) procedures;
    ARRAY(struct rule) rules;
    ARRAY(struct routine *) routines; /* all of them */
    unsigned traits;                  /* of all of it */
};

/* How much there is of each thing, so that a piece with an error can be taken back. */
struct program_size {
    size_t globals, procedures, rules;
};

struct program_size program_size(const struct program *program);
void program_cut(struct program *program, struct program_size size);
void program_free(struct program *program);
