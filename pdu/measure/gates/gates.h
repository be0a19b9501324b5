/*
 * Gates: the tests of one run, be they --expect, a program's expect, or a comparison's limits.
 * Each of those only says how its own have turned out. The messages, the exit status and the JUnit
 * file are made here, by one rule: a gate passes only if it was tested, in a run that was whole.
 */
#pragma once

#include "base/words.h"
#include "isa/record.h"

/* The numbers are exit statuses. */
enum gate_outcome { GATE_PASSED, GATE_FAILED, GATE_UNTESTED };

struct gate {
    char *group, *name; /* a display, a program or two runs; and what is expected of it */
    enum gate_outcome outcome;
    bool failed;        /* even if it also went untested for some signal */
    word_list findings; /* for people, a line each */
    char *command;      /* that shows the worst case; or NULL */
};

/* All zeros has none. */
struct gates {
    ARRAY(struct gate *) list;
    word_list reading; /* the options with which another command reads a capture as this one does */
    const char *diskette; /* that keeps this run's evidence, on the same time axis; or NULL */
    size_t commands;
};

void gates_free(struct gates *gates);

/* It has passed, until something is found. It copies the texts. */
struct gate *gates_add(struct gates *gates, const char *group, const char *name);
/* The worst outcome stands. The finding should name the gate. */
void gate_find(struct gate *gate, enum gate_outcome outcome, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Where a worst case can be looked at. */
struct evidence {
    const char *source;
    const struct source_info *info;
    bool recorded;            /* the source is a diskette */
    const word_list *signals; /* NULL for all */
    struct time_range time;
    uint64_t filed;    /* a tick of the interval whose record tells of it, or TICK_NEVER */
    const char *clock; /* the display's own, whose cycles `time` counts; or NULL */
};

/* Gives the gate its command, unless the source can neither be read again nor was recorded. */
void gates_show(struct gates *gates, struct gate *gate, const struct evidence *evidence);

enum gate_outcome gates_outcome(const struct gates *gates);
/*
 * For both of these, `fault` is NULL, or why the run was not whole. Then a failure still stands,
 * but nothing has passed, and the fault is the one reason for what went untested.
 */
void gates_print(const struct gates *gates, const char *fault);
void gates_add_junit(const struct gates *gates, const char *suite, const char *fault,
                     struct buffer *out);
