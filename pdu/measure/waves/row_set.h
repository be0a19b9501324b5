/* A viewer's rows, resolved: as instructions for a DCU, or as the logs that an origin has kept. */
#pragma once

#include "isa/wave_log.h"
#include "pdu/measure/origin.h"
#include "signals-lib/wave_table.h"

/* Some of the rows. */
struct row_choice {
    bool has[WAVE_ROWS_MAX];
};

typedef ARRAY(struct instruction) instruction_list;

/* All zeros has no rows. */
struct row_set {
    struct wave_table table;
    struct display display;
    struct buffer code;     /* among it, what makes the nodes of all rows */
    ARRAY(node_list) lines; /* of each: its strobe, and then its bits */
    struct row_choice stateful;

    ARRAY(struct wave_log *) logs; /* without wires */
    struct time_range extent;
};

/* As viewer_set_rows(). On failure there is nothing to free. */
bool row_set_resolve(struct origin *origin, const struct display *rows, struct row_set *out,
                     struct error *err);
/* The same for an origin with wires, but it quietly leaves out what is wrong or has no room. */
bool row_set_resolve_some(struct origin *origin, const word_list *signals, struct row_set *out);
/* One row, in which the events of an expression can be found. The names of `rows` serve it. */
bool row_set_resolve_events(struct origin *origin, const struct display *rows, const char *text,
                            struct row_set *out, struct error *err);
void row_set_free(struct row_set *set);
/* The instructions that make nodes, in order. They point into the set; free the list. */
instruction_list row_set_list_nodes(const struct row_set *set);
/* Adds the instructions for the nodes that those rows need, and for no others. */
void row_set_emit_nodes(const struct row_set *set, const struct row_choice *rows,
                        struct buffer *out);
