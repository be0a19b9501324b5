/*
 * A program's signals and words. Each is a text in the syntax of the library, kept once; operators
 * make new texts. A signal gets its nodes only when it is first needed, so one that is merely
 * passed around, or that names a recorded result or a sensor, costs the DCU nothing.
 * runtime/recycling.h takes the nodes away again, and then a signal that no value holds is freed.
 */
#pragma once

#include "pdu/lang/vm/operators.h"
#include "pdu/lang/vm/scale.h"
#include "signals-lib/compiler.h"

struct signal {
    size_t references; /* by values */
    char *text;
    struct signal *next; /* in its bucket */

    node_list nodes;           /* the most significant first; empty until it is compiled */
    struct value_names *names; /* of its values, or NULL; it is one of their owners */
    bool word, is_signed, is_real;
    uint16_t event; /* of a word with a strobe: what `on` and `wait` act on; else ISA_LOW */
    bool fixed;     /* it keeps its nodes, and is never freed */
    /* For recycling.h. */
    enum { MEMORY_UNSEEN, MEMORY_NONE, MEMORY_SOME } memory;
    bool measured;
    unsigned idle, patience; /* in rounds: since its last use, and before it loses its nodes */
    uint64_t needed_until;
    bool witnessed, looked_at, known; /* for witness.h */
    size_t sampled_at;          /* 1 + its place among the lines that come with each rise; or 0 */
    struct last_count *counted; /* what the last interval had of it; or NULL */
};

typedef ARRAY(struct signal *) signal_list;

struct signals;

/* Both are borrowed. The scope is NULL for a source that has only results. */
struct signals *signals_new(const struct scope *scope, const struct scale *scale);
void signals_free(struct signals *signals);
/* After a definition has changed: old signals keep their meaning, and texts get a new one. */
void signals_forget(struct signals *signals);

/* Now and then, frees those that are out of use. Call it where no signal is borrowed. */
void signals_collect(struct signals *signals);
const signal_list *signals_all(const struct signals *signals);

/* These make a signal whether or not the source has it. They fail only at a limit, or on types. */
struct signal *signals_get(struct signals *signals, const char *text, struct error *err);
/* From a signal or a string. */
struct signal *signals_of(struct signals *signals, struct value value, struct error *err);
/* As operator_apply(), for any operands. */
bool signals_operate(struct signals *signals, enum operator_id op, struct value a, struct value b,
                     struct value *out, struct error *err);
/* Bits `left` to `right` of a word. */
bool signals_slice(struct signals *signals, const struct signal *word, struct value left,
                   struct value right, struct value *out, struct error *err);
/* A field of a bus. */
bool signals_field(struct signals *signals, const struct signal *owner, const char *field,
                   struct value *out, struct error *err);
/* Adds its text as it must stand inside a larger expression. */
void signals_add_operand(const struct signals *signals, const struct signal *signal,
                         struct buffer *out);
/* The signal of that text. It frees the buffer. */
bool signals_finish(struct signals *signals, struct buffer *text, struct value *out,
                    struct error *err);

/* Gives it nodes, at the circuit's cursor, unless it has them. */
bool signals_compile(struct signals *signals, struct signal *signal, struct circuit *circuit,
                     struct error *err);
/* Whether its level depends on its past, as a latch's does. */
bool signals_remember(const struct signals *signals, struct signal *signal);
bool signal_check_one_bit(const struct signal *signal, struct error *err);
/* Adds it unless it is there. */
void signal_list_add(signal_list *list, struct signal *signal);
