/* The built-in functions and statements, in one table that also feeds help and completion. */
#pragma once

#include "pdu/lang/vm/value.h"

/* What calling something implies. A function of the program has those of all that it calls. */
enum trait {
    TRAIT_WAITS = 1 << 0,     /* it moves the cursor */
    TRAIT_PRESENT = 1 << 1,   /* the DCU must not have measured past `now` */
    TRAIT_WIRES = 1 << 2,     /* recorded results will not do */
    TRAIT_TRUSTED = 1 << 3,   /* --restricted forbids it */
    TRAIT_INTERVALS = 1 << 4, /* it needs intervals to close */
    TRAIT_DISPLAYS = 1 << 5,  /* it needs the displays measured */
    TRAIT_SNAPSHOT = 1 << 6,
    TRAIT_MEASURES = 1 << 11, /* it is a kind of measurement's function */
    TRAIT_REMOTE = 1 << 10,   /* a fleet's nodes have the wires that it needs */
    /* These say how a built-in is written. */
    TRAIT_FORM = 1 << 7,    /* as a statement, and not as a call */
    TRAIT_BARE = 1 << 8,    /* also without brackets */
    TRAIT_NUMBER = 1 << 12, /* given a signal, it builds as the function of expressions does */
    TRAIT_BUILDS = 1 << 9,  /* a signal from its arguments alone, so it can be called beforehand */
};

/* The named arguments that end a call with TRAIT_NUMBER: on and latch. */
enum { NUMBER_NAMES = 2 };

/* Why a fiber has stopped. */
enum halt {
    HALT_DONE,
    HALT_FAULT,
    HALT_EXIT,
    HALT_BUSY,  /* its budget is spent */
    HALT_AGAIN, /* a built-in needs the link or the host: call it again later */
    HALT_PAUSE, /* a built-in waits in the source's time: call it again, resumed, after that */
};

struct call {
    struct runtime *runtime;
    const struct builtin *builtin;
    const struct value *args; /* borrowed; those that were left out are unset */
    size_t count;
    bool resumed;
    const struct place *place; /* NULL for a call that is made beforehand */
    struct value result;       /* none, to start with */
    enum halt halt;            /* why it gave false: a fault, to start with */
    struct error *err;
};

/*
 * `arguments` has a letter for each; those after a / may be left out, and a * repeats the last:
 *
 *   v  any value          t  a time                     o  an output     a  a program's probe
 *   s  signals            w  signals or words           p  the same, whose past is kept
 *   c  signals, sensors or a pattern, counted in every interval
 *   f  signals or a pattern, measured from now on       b  what a signal is built from
 *   h  a time that looks back                           d  a time, or a duty
 *   n  a number           x  a string                   l  a list        m  a list, map or string
 *
 * `names` parts with spaces the names of the last ones, which are given as `name: value`.
 * `gives` tells what the result is unless it is none, for the checks before a run:
 *
 *   v  any value          n  a number       t  a time        b  true or false     d  a date
 *   x  a string           X  strings        N  numbers, or one                    1  as its first
 *   i  as its arguments, or their items     I  a list or map of those
 *   r  results            h  what stop() takes for those
 */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): its rows are written in this order */
struct builtin {
    const char *name;
    const char *arguments, *names;
    unsigned traits;
    bool (*run)(struct call *call);
    const char *synopsis, *help;
    char gives;
};

#define BUILTIN_SIGNAL_LETTERS "swpcf"

size_t builtin_count(void);

/* The last ones follow from the functions of expressions and from the kinds of measurement. One
 * without a synopsis is not for users. */
const struct builtin *builtin_at(size_t index);

/* Among the forms, or else among the functions; builtin_count() where there is none. */
size_t builtin_find(const char *name, bool form);
/* Of "start spectrum", it is "spectrum". */
const char *builtin_last_word(const struct builtin *builtin);
/* The letter of an argument. */
char builtin_letter(const struct builtin *builtin, size_t index);

/* For the files that define them. */

#define BUILTIN(name) bool builtin_##name(struct call *call)

static inline bool call_gives(struct call *call, struct value result)
{
    call->result = result;
    return true;
}

static inline bool call_halts(struct call *call, enum halt halt)
{
    call->halt = halt;
    return false;
}

/* False, with the error that the argument should have been `what`. */
bool call_refuse(struct call *call, size_t index, const char *what);
bool call_needs(struct call *call, size_t index, enum type type);
/* The items of an argument that is a list, or else that one alone. */
const struct value *call_items(const struct call *call, size_t index, size_t *count);

/* clang-format off */
/* builtins/numbers.c */
BUILTIN(min); BUILTIN(max); BUILTIN(sum); BUILTIN(median); BUILTIN(abs);
BUILTIN(percentile); BUILTIN(stddev); BUILTIN(real_function); BUILTIN(rounding);
/* builtins/sort.c */
BUILTIN(sort);
/* builtins/text.c */
BUILTIN(len); BUILTIN(append); BUILTIN(remove); BUILTIN(format); BUILTIN(split); BUILTIN(join);
BUILTIN(spelled);
/* builtins/host.c */
BUILTIN(print); BUILTIN(echo); BUILTIN(alert); BUILTIN(exit); BUILTIN(args);
BUILTIN(input); BUILTIN(read_file); BUILTIN(write_file); BUILTIN(frame); BUILTIN(order);
BUILTIN(trigger); BUILTIN(record);
/* builtins/wires.c */
BUILTIN(now); BUILTIN(lost); BUILTIN(wait); BUILTIN(wait_any); BUILTIN(sleep); BUILTIN(read);
BUILTIN(signal); BUILTIN(date); BUILTIN(interval);
/* builtins/functions.c */
BUILTIN(panel_function);
/* builtins/actions.c */
BUILTIN(call); BUILTIN(call_group); BUILTIN(set); BUILTIN(set_level);
/* builtins/counts.c, builtins/exec.c; runtime/measuring.c, snapshots.c and expects.c */
BUILTIN(counted); BUILTIN(exec); BUILTIN(measure); BUILTIN(snapshot); BUILTIN(expect);
BUILTIN(start); BUILTIN(stop);
/* runtime/bus_rules.c and last_results.c */
BUILTIN(transfer); BUILTIN(last_result);
/* builtins/aggregates.c */
BUILTIN(size); BUILTIN(names); BUILTIN(intersection);
/* clang-format on */
