/*
 * A module is a node of the panel with a memory: a state machine that is stepped at edges of its
 * inputs, and woken at a deadline of its own choosing. Its outputs are fields. A field is a word of
 * up to 64 bits, which starts at 0 and holds its value, and a strobe, which is high at each tick at
 * which the module says so. The module's own node shows field 0; FIELD and STROBE make nodes of the
 * rest, and what no node shows is not drawn.
 *
 * To add one, give it a row in ISA_MODULES and define NAME_MODULE in a file of its own.
 *
 * A block may be drawn again: with more rows, where an output changed between two, or cut short at
 * the cursor. So each drawing works on a copy of the state, which only module_commit() keeps. A
 * module knows nothing of that, nor of blocks, unless it has memory outside its state.
 */
#pragma once

#include "dcu/stream/block.h"
#include "isa/instruction.h"

/* What a module sees of itself. */
struct module {
    void *state;
    uint64_t now;
    uint64_t deadline; /* set it to be woken at that tick, which is not before `now` */
    size_t input_count;
    const struct trace *const *inputs; /* the instruction's nodes after the first, and its list */
    ptrdiff_t row, row_before;         /* that have the inputs' levels now, and a tick ago */
};

/* Only `set_up` is required. */
struct module_class {
    size_t state_size;
    size_t field_count; /* from 1 to 64 */
    bool strobed;       /* its own node is the strobe of field 0, and not the lowest bit */
    bool own_events;    /* each strobe and module_pulse() is an event and a pulse of its own */
    /* Checks the operands, listens to inputs, and fills the zeroed state as each start finds it. */
    bool (*set_up)(struct module *module, const struct instruction *in, struct error *err);
    /* When it is defined, and after a gap or a skip. The inputs have levels, but no edges. */
    void (*start)(struct module *module);
    /*
     * Once at each tick that has any of the edges that it listens to. Without it, each such tick
     * is just a strobe of field 0 and an event of its own, and 64 rows are drawn at once.
     */
    void (*step)(struct module *module);
    /* At the deadline, which has been cleared, and before a step at the same tick. */
    void (*wake)(struct module *module);
    /*
     * For speed: takes the first of the `steps` in a word of rows at once, and returns the rest.
     * It must leave any step that changes an output, needs the time, or comes after a deadline.
     */
    uint64_t (*skim)(struct module *module, size_t word, uint64_t steps);

    /* For memory outside the state. The first gives the most bytes that it could come to. */
    uint64_t (*bytes_max)(const struct instruction *in);
    /* Before each drawing: undoes all since the last commit. */
    void (*rewind)(struct module *module);
    /* After each drawing: fails if it has run out of room, which ends the measurement. */
    bool (*check)(const struct module *module, struct error *err);
    void (*commit)(struct module *module);
    void (*free)(struct module *module);
};

#define MODULE_DECLARATION(name, ...) extern const struct module_class name##_MODULE;
ISA_MODULES(MODULE_DECLARATION)
ISA_BUSES(MODULE_DECLARATION)

/* For modules */

/* For what an event is, see trace_events(); changes are also to and from unknown. */
enum module_edges {
    MODULE_RISES = 1,
    MODULE_FALLS = 2,
    MODULE_EDGES = 3,
    MODULE_EVENTS = 4,
    MODULE_CHANGES = 8
};

/* A first known level is no edge, but whoever listens to both kinds is stepped there too. */
void module_listen(struct module *module, size_t input, enum module_edges edges);

/* While an input is unknown it has its last known level, and before its first, it is low. */
static inline bool module_level_in(const struct module *module, size_t input, ptrdiff_t row)
{
    const struct trace *trace = module->inputs[input];

    return (trace->held[row >> 6] >> (row & 63) & 1) & (row >= trace->level_from); /* -1: before */
}

static inline bool module_level(const struct module *module, size_t input)
{
    return module_level_in(module, input, module->row);
}

/* In a step. */
static inline bool module_has_event(const struct module *module, size_t input)
{
    size_t row = (size_t)module->row;

    return trace_events(module->inputs[input], row / 64) >> row % 64 & 1;
}

/* The levels of `count` inputs, the most significant first, in `row` or `row_before`. */
static inline uint64_t module_word(const struct module *module, size_t first, size_t count,
                                   ptrdiff_t row)
{
    uint64_t word = 0;

    for (size_t input = first; input < first + count; input++)
        word = word << 1 | module_level_in(module, input, row);
    return word;
}

void module_set(struct module *module, size_t field, uint64_t value);
/* Makes a field of one bit high, with an event even if it was already. It needs `own_events`. */
void module_pulse(struct module *module, size_t field);
/* Without `own_events`, strobes at neighbouring ticks run together as one pulse. */
void module_strobe(struct module *module, size_t field);

/* For the panel */

/* Times, in rising order, that a block needs as rows but lacks. */
struct missing_rows {
    uint64_t times[BLOCK_ROWS];
    size_t count;
    uint64_t brief[BLOCK_WORDS]; /* rows that must last only a tick; each drawing adds to them */
};

/* The bit of a field that stands for its strobe. */
enum { MODULE_STROBE = 64 };

/* NULL for an instruction that makes no module. */
const struct module_class *module_find_class(enum isa_opcode opcode);
const struct module_class *module_class_of(const struct module *module);
/* The most bytes that the instruction's module could come to. */
uint64_t module_bytes_max(const struct module_class *class, const struct instruction *in);

/*
 * Starts a module at `now`, from its inputs' levels before, and connects `out` as its own node. It
 * borrows `inputs`. On failure: NULL, and *err says why.
 */
struct module *module_new(const struct module_class *class, const struct instruction *in,
                          const struct trace *const *inputs, size_t input_count, struct trace *out,
                          uint64_t now, struct error *err);
void module_free(struct module *module);
/* Gives `trace` its level before, and from now on draws that bit of the field into it. */
bool module_connect(struct module *module, uint64_t field, unsigned bit, struct trace *trace,
                    struct error *err);
void module_disconnect(struct module *module, const struct trace *trace);
/* Forgets all that it has seen. */
void module_restart(struct module *module, uint64_t now);

/* The traces are right only if it succeeds, and nothing is missing. */
bool module_draw(struct module *module, const struct block *block, struct missing_rows *missing,
                 struct error *err);
void module_commit(struct module *module);
/* Once all are drawn: lists the times that the brief rows lack, and forgets those rows. */
void missing_rows_end_brief(struct missing_rows *missing, const struct block *block);
