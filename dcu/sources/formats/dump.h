/*
 * A simulation's dump, whichever format it has. The format reads the declarations and the values;
 * what they mean is settled here, so a VCD and an FST of one run give the same probes and levels.
 * dump_probes.c has the declarations, and dump.c the values.
 */
#pragma once

#include "base/words.h"
#include "dcu/sources/formats/comparator.h"
#include "dcu/sources/formats/text_states.h"

#define DUMP_WIDTH_MAX (1U << 20)

enum dump_type { DUMP_BITS, DUMP_INTEGER, DUMP_EVENT, DUMP_REAL, DUMP_STRING };

/* What the first values of a string have shown it to be. */
enum dump_string { STRING_NONE, STRING_UNSEEN, STRING_BOOLEAN, STRING_TEXT };

struct dump_variable {
    /* Values below this need no more than setting the lane; 0 while that is so for none. */
    uint64_t plain_below;
    uint32_t lane; /* the first of its value's; as many again follow for its unknown bits */
    uint32_t width;
    enum probe_kind kind;
    uint32_t real;       /* of a real number: the place of its comparator, from 1; else 0 */
    bool unknown;        /* some bit is */
    bool unwanted;       /* the demand has no use for it, so it gets no values */
    uint8_t string;      /* an enum dump_string */
    uint32_t restated;   /* of an event: the number of the last restatement that named it */
    uint64_t high_until; /* of an event */
};

/* Zero it, and set the first four. */
struct dump {
    struct chunk_writer *out;
    const char *name;
    const uint64_t *line; /* that is being read, for notes; or NULL */
    const struct hints *hints;

    struct buffer scope;       /* the names so far, each with a dot after it */
    ARRAY(size_t) scope_sizes; /* its size before each of them */
    struct buffer probe_name;
    bool has_probes;
    comparator_list comparators;
    word_list real_names; /* which those borrow */
    struct text_states states;

    bool restating;        /* the values are those of $dumpvars or its like, and no changes */
    uint32_t restatements; /* how many of those there have been */
    ARRAY(uint32_t) fired; /* the lanes of the events that are high for this one tick */
    bool told_of_events, told_of_integers;
};

void dump_close(struct dump *dump);

/* Declarations. Their errors have no place. */

/* A scope without a name adds none. */
bool dump_enter_scope(struct dump *dump, const char *name, struct error *err);
void dump_leave_scope(struct dump *dump);
/* The width that a variable of that type has here. A string's is settled later. */
uint32_t dump_width(enum dump_type type, uint64_t declared_width);
/* Gives it its lanes; but a string gets them from dump_settle_string(). */
void dump_add_variable(struct dump *dump, struct dump_variable *variable, enum dump_type type,
                       uint32_t width, const char *name);
/* Takes one of a string's first values into account, and makes it a wire or a word by those. */
void dump_preview_string(struct dump_variable *variable, const char *text);
void dump_settle_string(struct dump *dump, struct dump_variable *variable);
/* Gives the probe its bit numbers, and its name, which is borrowed until the next. `name` changes.
 */
bool dump_name_probe(struct dump *dump, enum dump_type type, uint32_t width, char *name,
                     struct probe *probe, struct error *err);
bool dump_declare(struct dump *dump, const struct dump_variable *variable, struct probe probe,
                  struct error *err);
/* After the last. This error names the file. */
bool dump_check_probes(const struct dump *dump, struct error *err);

static inline bool dump_is_text(const struct dump_variable *variable)
{
    return variable->string == STRING_UNSEEN || variable->string == STRING_TEXT;
}

static inline uint32_t dump_lanes(uint32_t width)
{
    return (width + 63) / 64;
}

/* Values, at the chunk writer's present tick. */

bool dump_is_wanted(const struct dump_variable *variable, const struct demand *demand);
/* Before its first value. */
void dump_start_variable(struct dump *dump, struct dump_variable *variable);
/* At least one of 0, 1, x and their like. Too few are padded on the left. */
void dump_set_digits(struct dump *dump, struct dump_variable *variable, const char *digits,
                     size_t length);
bool dump_is_unknown(char digit);
/* After the caller has set a wire's lanes: none of its bits is unknown. */
void dump_set_known(struct dump *dump, struct dump_variable *variable);
/* What is no number, as a real is after $dumpoff, is unknown. */
void dump_set_real(struct dump *dump, struct dump_variable *variable, double value);
void dump_set_string(struct dump *dump, struct dump_variable *variable, const char *text);
/* Names one value of a settled string ahead of its time. */
void dump_name_string(struct dump *dump, const struct dump_variable *variable, const char *text);
/* "1" for "true", "0" for "false", and else "x". */
const char *dump_string_level(const char *text);
/* Undoes the escapes of C in place, and returns `text`. */
char *dump_unescape(char *text);

void dump_end_events(struct dump *dump);

static inline void dump_move_to(struct dump *dump, uint64_t tick)
{
    if (tick > dump->out->now && dump->fired.count > 0)
        dump_end_events(dump);
    dump->out->now = tick;
}
