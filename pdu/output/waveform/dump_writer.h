/* What VCD and FST have in common: variables in scopes, and times in a power of ten of a second. */
#pragma once

#include "pdu/output/waveform/format.h"

enum variable_form { VARIABLE_WIRE, VARIABLE_INTEGER, VARIABLE_REAL, VARIABLE_TEXT };

struct variable {
    char *name;          /* one word, without scopes; a vector's range follows after a space */
    size_t first, width; /* among the lines */
    enum variable_form form;
    const struct value_names *texts; /* of VARIABLE_TEXT; borrowed from its column */
};

struct dump_writer {
    struct writer *writer;
    unsigned scale;         /* the unit is 10^-scale s */
    struct ratio step;      /* units in a tick */
    uint64_t offset;        /* the time that the start is written as */
    int64_t time_zero;      /* what is to be added to each, where the start is before 0 */
    struct buffer comments; /* a line each */
    ARRAY(struct variable) variables;
    uint64_t stamped; /* the last time written, or TICK_NEVER */
    bool off;         /* in a gap */
    char *digits;     /* by line, as last written: 0, 1 or x */
};

/* A format's own state starts with a `struct dump_writer`. Its functions only fill memory, but
 * `flush`. */
struct dump_writer_class {
    size_t size;
    void (*begin)(struct dump_writer *dump);
    void (*enter)(struct dump_writer *dump, const char *scope);
    void (*declare)(struct dump_writer *dump, size_t variable);
    void (*leave)(struct dump_writer *dump);
    /* `dump->stamped` and `dump->off` are still those of before. Times may repeat. */
    void (*stamp)(struct dump_writer *dump, uint64_t time, bool off);
    void (*set)(struct dump_writer *dump, size_t variable);
    /* After the values of each stamp. */
    bool (*flush)(struct dump_writer *dump, bool last, struct error *err);
    void (*free)(struct dump_writer *dump);
};

/* The present value of a VARIABLE_REAL, or NAN; and of a VARIABLE_TEXT, or NULL. */
double dump_writer_real(const struct dump_writer *dump, const struct variable *variable);
const char *dump_writer_text(const struct dump_writer *dump, const struct variable *variable);

/* The functions of a waveform_format that has a dump_writer_class. */
bool dump_writer_begin(struct writer *writer, struct error *err);
bool dump_writer_change(struct writer *writer, uint64_t time, const struct record *state,
                        struct error *err);
bool dump_writer_finish(struct writer *writer, uint64_t length, struct error *err);
void dump_writer_free(void *own);
