/*
 * The overview, as plain data: a row for each line, word or bus. The records of ordinary displays
 * fill it, and each of their columns is routed to a row.
 */
#pragma once

#include "frames/overview/trend.h"
#include "frames/track.h"
#include "signals-lib/plan.h"

enum { OVERVIEW_ROWS_MAX = 4096 };

/* In the order in which they are listed. */
enum overview_kind {
    OVERVIEW_BUS,
    OVERVIEW_CLOCK,
    OVERVIEW_STATE, /* a word whose values are a machine's states */
    OVERVIEW_PWM,
    OVERVIEW_PULSES,
    OVERVIEW_WORD,
    OVERVIEW_NUMBER,
};

enum overview_span { OVERVIEW_WHOLE, OVERVIEW_LATELY, OVERVIEW_SPANS };

/* It owns its texts. */
struct overview_row {
    enum overview_kind kind;
    char *name;
    size_t scope_length; /* the start of the name that is a design's scope, with its dot */
    struct label form;   /* "spi, mode 0, 5 MHz" */
    const char *idle;    /* "idle, low", if it has not been seen to move; or NULL */
    const char *spared;  /* why it lacks some figures; or NULL */
    char *signal;        /* as a display takes it */
    word_list lines;     /* that it is made of, for the waveform */
    char *displays[DISPLAY_KINDS]; /* that say more of it, as orders; NULL for other kinds */
    enum display_kind opens;       /* the first of those */
    bool starts_unknown;
    bool regular;        /* its durations are alike by nature, so the longest says nothing */
    bool instant;        /* a bus none of whose transfers in the scan took any time */
    bool has_load;       /* its active time is measured */
    bool recorded;       /* it is a diskette's, and no scan has told what it is, */
    bool may_rest_high;  /* nor which level is its active one */
    bool own;            /* the library has named it */
    int merits[4];       /* of a recorded one: of the display that each figure is taken from */
    double edges_a_tick; /* of its busiest line in the scan; 0 for a bus */
    double spread;       /* as in its finding */

    struct overview_results {
        struct summary run;
        uint64_t events;           /* pulses, changes or transfers; those of a bus may overlap */
        struct spectrum durations; /* of pulses, transfers or states; a clock's periods */
        uint64_t duties, least_duty, most_duty; /* of a PWM's periods, in SPECTRUM_WHOLE */
        uint64_t errors[BUS_ERRORS];
        struct elapsed error;    /* an early transfer that had one */
        uint64_t transfer_began; /* the last that was listed */
        trend trends[OVERVIEW_SPANS];
    } results;
};

/* What a row takes from a column. */
enum { TAKE_LOAD = 1, TAKE_EVENTS = 2, TAKE_TIMES = 4, TAKE_ERRORS = 8 };

struct overview_route {
    size_t row;
    unsigned takes; /* the time that is covered comes with the load */
    bool inverted;  /* the row is of the column's low time */
};

struct overview {
    ARRAY(struct overview_row) rows;
    ARRAY(ARRAY(struct overview_route)) routes; /* by unit, and by column */
    struct time_range time;                     /* that the results are of */
    uint64_t length;                            /* of all that will come; or TICK_NEVER */
    uint64_t interval;                          /* the ticks of a trend's point, at first */
    struct trend_scale scales[OVERVIEW_SPANS];
    bool has_lately; /* the source goes on, at its own pace */
    bool hidden;     /* frame 1 shows the bars */
    bool scanning, complete;
    word_list resting_high; /* lines, unless the bars were chosen by the library or the source */
    size_t left_out;        /* signals that have no row */
    struct error failure;   /* empty unless it has stopped for one */
};

/* What has gone wrong in a row, the worst last. */
enum overview_fault { FAULT_NONE, FAULT_ERRORS, FAULT_HANG, FAULT_STUCK };

struct overview *overview_new(void);
/* These two take NULL too. A copy takes no records. */
struct overview *overview_copy(const struct overview *overview);
void overview_free(struct overview *overview);
void overview_row_free(struct overview_row *row);

/* Forgets all results. Those to come start at that tick. Set the interval first. */
void overview_start(struct overview *overview, uint64_t tick);
/* Routes the unit's next column. */
void overview_route(struct overview *overview, uint16_t unit, struct overview_route route);
void overview_apply(struct overview *overview, const struct plan *plan,
                    const struct record *record);

bool overview_row_is_idle(const struct overview_row *row);
uint64_t overview_row_errors(const struct overview_row *row);
/* Whether one hung, or is stuck. The limits are looser for what `varies` by nature, or `rests`. */
enum overview_fault overview_judge_durations(const struct spectrum *durations, bool varies,
                                             bool rests);
enum overview_fault overview_row_fault(const struct overview_row *row);
/*
 * Adds the signals, words and buses that are most worth seeing, until there are `max`; and as far
 * as there is room, a bus's lines. It takes NULL too.
 */
void overview_list_wave_rows(const struct overview *overview, size_t max, word_list *out);
