/* The interpreter: a stack machine whose fibers can stop at any step, and go on later. */
#pragma once

#include "pdu/lang/vm/builtin.h"
#include "pdu/lang/vm/program.h"
#include "pdu/lang/vm/signals.h"

struct machine {
    struct program *program;
    struct signals *signals;
    const struct scale *scale;
    struct runtime *runtime; /* for the built-ins */
    int budget;              /* spent by loops and calls, so that the owner gets its turn */
    struct error err;
};

struct activation {
    const struct routine *routine;
    const struct step *next;
    size_t base; /* of its locals, on the stack */
};

/* All zeros is one that is not running. */
struct fiber {
    ARRAY(struct value) stack;
    ARRAY(struct activation) calls;
    bool resumed; /* its owner sets this when a pause is over */
};

void fiber_start(struct fiber *fiber, const struct routine *routine);
/* When it is done, `*result` is the routine's. After a fault, machine->err says why. */
enum halt fiber_run(struct fiber *fiber, struct machine *machine, struct value *result);
/* Of the step at which it has stopped. */
struct place fiber_place(const struct fiber *fiber);
/* Adds the fault, with the calls that led to it. */
void fiber_explain(const struct fiber *fiber, const struct machine *machine, struct faults *faults);
void fiber_stop(struct fiber *fiber);
void fiber_free(struct fiber *fiber);

/* Errors that can also be foreseen: the value stands as a condition, or before a dot. */
bool machine_refuse_condition(struct value value, struct error *err);
bool machine_refuse_fields(struct value value, struct error *err);

#define MACHINE_NO_RANGE "only a word has a range of bits; for a number, see >> and &"
