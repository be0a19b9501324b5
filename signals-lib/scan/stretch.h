/* A stretch of a source, as the first edges of each of its lines: all that the finders go by. */
#pragma once

#include "base/timebase.h"
#include "signals-lib/probes.h"

typedef ARRAY(uint64_t) tick_list;

/* A wire, or a whole vector. */
struct scan_line {
    char *name;
    char *term;       /* the name as it stands in an expression */
    uint32_t id;      /* of its probe; SCAN_NO_PROBE for an expression */
    uint32_t width;   /* over 1 for a vector, whose "edges" are its changes */
    bool is_state;    /* as findings_is_state() */
    bool known;       /* it has had a level */
    bool starts_high; /* before its first edge */
    tick_list edges;
    uint64_t until; /* it has no other edges up to this tick; a busy line's is early */
};

#define SCAN_NO_PROBE UINT32_MAX

struct stretch {
    ARRAY(struct scan_line) lines;
    struct timebase base;
    struct time_range time;
    const struct probes *probes; /* borrowed; NULL if names are not to find buses */
};

void stretch_free(struct stretch *stretch);
/* How many ticks that long a time has. */
double stretch_ticks(const struct stretch *stretch, double seconds);
/* "12 MHz"; or without a sample rate, "every 8 cycles". */
struct label stretch_rate(const struct stretch *stretch, double period, int digits);
struct label stretch_length(const struct stretch *stretch, double ticks);

/* The level once it has had that many edges. */
static inline bool line_level(const struct scan_line *line, size_t edges)
{
    return line->starts_high ^ (edges & 1);
}

/* The length of the run that an edge starts. It must not be the last. */
static inline uint64_t line_run(const struct scan_line *line, size_t edge)
{
    return line->edges.items[edge + 1] - line->edges.items[edge];
}

/* How many edges it has had by that tick, one at the tick included. */
size_t line_edges_by(const struct scan_line *line, uint64_t tick);
/* The term for the line, or for its inverse. The caller frees it. */
char *line_term(const struct scan_line *line, bool inverted);
/* The mean length of its shortest kind of run, of the kinds that have that share of them. Or 0. */
double line_shortest_run(const struct scan_line *line, double share);
/* The median of its runs at that level. */
uint64_t line_usual_run(const struct scan_line *line, bool high);
/* The mean of its periods that are near their median: that of a clock within its bursts. */
double line_period(const struct scan_line *line);

/* Sorts them, and gives the one at that share of the way. 0 if there are none. */
uint64_t ticks_quantile(tick_list *ticks, double share);
/* `value` to that many significant digits. */
double round_to_digits(double value, int digits);
