/*
 * Where records come from: a DCU, a diskette or a fleet. Commands, the console and programs all
 * measure in the same way: they add displays, start them, and advance the cursor. Where they must
 * differ, they ask what the origin can do, and never which it is.
 */
#pragma once

#include "base/tree.h"
#include "isa/timed_cycles.h"
#include "pdu/client/feed.h"
#include "signals-lib/measurement.h"
#include "signals-lib/results/recorded.h"

enum origin_ability {
    ORIGIN_WIRES = 1 << 0, /* it has edges, and measures any expression; else only results */
    ORIGIN_SEEKS = 1 << 1, /* as playback.h says */
    ORIGIN_NODES = 1 << 2, /* its signals are called NODE/SIGNAL */
    ORIGIN_FLEET = 1 << 3, /* those nodes are there to be asked, as nodes.h says */
};

/* With `take` NULL, records go nowhere. */
struct sink {
    void (*take)(void *context, const struct plan *plan, const struct record *record);
    void *context;
};

/* Any of these may be NULL. */
struct origin_listener {
    /* What a recording of it holds: gaps, remarks, and results as they were first measured. */
    void (*take)(void *context, const struct entry *entry);
    /* Asked while anything waits: false gives up. */
    bool (*go_on)(void *context);
    void *context;
    const struct notes *notes;
};

/* All is borrowed, and all but the source's name may be zero. */
struct origin_settings {
    struct feed_source source;
    const struct library *library;
    const char *start, *length; /* --start and --for */
    uint64_t from;              /* they count from this tick, if it is later than the first */
    unsigned needs;             /* abilities, without which it is refused */
    struct origin_listener listener;

    /* Of a DCU. */
    const char *via;
    const struct notes *trace;
    struct master *link; /* another origin's, to share its DCU on another channel */
    uint8_t channel;

    /* Of a fleet. */
    uint64_t back_ns; /* start at least this long ago */
    struct resumption {
        uint64_t origin_ns; /* when tick 0 was, since 1970; 0 to start afresh */
        uint64_t read_from, cursor;
    } resume;
};

/* What becomes of a name that no recorded signal has. */
enum unmet {
    UNMET_FAILS,
    UNMET_WAITS, /* with a note, if it may yet come */
    UNMET_PASSES,
};

/* What is asked of a measurement. */
struct request {
    const struct display *display; /* NULL for nothing but the ends of its intervals */
    struct sink sink;
    struct sink tap; /* without wires: its part of each recorded result, not joined */
    uint64_t states; /* the most triggers that it gives: with `ends`, in all, else an interval */
    bool ends;       /* the origin ends with the last of those */
    bool kept;       /* with wires: the listener gets its results too */
    bool spans;      /* its result is of all the time until it stops, recorded or not */
    enum unmet unmet;
};

/* A display that is being measured. Its origin owns it. */
struct measurement {
    struct plan *plan; /* its unit is its own, and it gains columns as patterns match newcomers */
    struct request request;
    bool running;
    bool as_recorded;  /* set before the start: without wires or an interval, nothing is joined */
    bool wants_sample; /* with wires: it is to give the state of its lines, once */
    bool has_cycles;   /* with wires: its own clock has risen */
    struct ratio bin_start, bin; /* that a spectrum on wires has chosen */
    struct timed_cycles worst;   /* under its own clock: of the result that is being handed on */
    struct aggregate *aggregate;
};

enum move { MOVE_DONE, MOVE_STARVED, MOVE_ENDED, MOVE_FAULT };

struct origin {
    const struct origin_class *class;
    unsigned abilities;
    char *name;
    struct source_info *info;
    struct scope *scope;             /* has no probes without wires */
    const struct contents *contents; /* NULL with wires */
    struct time_range range;
    uint64_t cursor;      /* all results up to it have been handed on */
    double progress;      /* through a file; else -1 */
    bool ended;           /* nothing more will come */
    bool stepwise;        /* without wires: an advance stops at each tick that gives results */
    uint64_t rest_ns;     /* between advances that have nothing to do */
    uint64_t due_ns;      /* of the next one; 0 hurries it */
    struct tree followed; /* the texts of the displays of origin_follow() */
    struct tree doubts;   /* the signals whose results mislead, */
    const char *doubt;    /* and why; else NULL */
    bool garbled;         /* a bus has been, and that has been told of */
    struct origin_listener listener;
    ARRAY(struct measurement *) measurements; /* by unit; NULL for a free one */
    size_t first_unit;                        /* those before it are left to wires.h */
    struct master *link;                      /* these two are NULL without wires */
    struct feed *feed;
};

typedef void progress_function(const struct origin *origin);

/* What a source would be able to do, without opening it. */
unsigned origin_abilities(const char *source);
/* It stands at its first tick, which may be before its range. */
struct origin *origin_open(const struct origin_settings *settings, struct error *err);
/* In place of the settings' --start and --for, before anything is measured. */
bool origin_set_range(struct origin *origin, const char *start, const char *length,
                      struct error *err);
void origin_close(struct origin *origin);

static inline bool origin_can(const struct origin *origin, unsigned abilities)
{
    return origin && (origin->abilities & abilities) == abilities;
}

/* Only captures hold x and z. */
static inline bool origin_may_have_unknowns(const struct origin *origin)
{
    return origin_can(origin, ORIGIN_WIRES) &&
           (origin->info->kind == SOURCE_FILE || origin->info->kind == SOURCE_PIPE);
}

/* The share of its range that the cursor has passed; -1 if that is not known. */
double origin_share_done(const struct origin *origin, uint64_t cursor);
/* What names mean where there are no wires. */
struct recorded_scope origin_recorded_scope(const struct origin *origin);
/* All that it offers, borrowed. It may read a whole file, and is not NULL even with a failure. */
bool origin_list(struct origin *origin, const struct probes **out, progress_function *show_progress,
                 struct error *err);

/* The interval for a source that has no end: a second, or a million cycles. */
struct ratio origin_usual_interval(const struct origin *origin);
/* A round one, of which `length` ticks have enough to fill a history. */
struct ratio origin_filling_interval(const struct origin *origin, uint64_t length);

/* Changes. They take effect at the cursor, by the next origin_sync() or origin_advance(). */

/* Resolves its names. The plan has the display's own interval, or 0. */
struct measurement *origin_add(struct origin *origin, const struct request *request,
                               struct error *err);
/* Whether the display could be added. */
bool origin_check(struct origin *origin, const struct display *display, struct error *err);
/* If the results so far also hold for that display, it takes the place of the measurement's own. */
bool origin_adopt(struct origin *origin, struct measurement *measurement,
                  const struct display *display, struct ratio interval);
/* From the cursor, or the start of the range, with its plan's interval. 0 lasts until it stops. */
bool origin_start(struct origin *origin, struct measurement *measurement, struct error *err);
/*
 * With wires: keeps track of the display's requests from the cursor on, so that a like measurement
 * that starts later is in step with them. A display that cannot be measured is passed over.
 */
void origin_follow(struct origin *origin, const struct display *display);
/* Ends the interval that is under way, however short. */
void origin_stop(struct origin *origin, struct measurement *measurement);
/* Drops it, and what it has not handed on. NULL is fine. */
void origin_remove(struct origin *origin, struct measurement *measurement);
/* Waits until the changes have taken effect, and their results have been handed on. */
bool origin_sync(struct origin *origin, struct error *err);
/* The same for an advance that is under way, which leaves the changes to come. */
bool origin_settle(struct origin *origin, struct error *err);

/* Running. */

/* Optional: waits until the cursor is at the start of the range. Start the displays first. */
bool origin_skip(struct origin *origin, struct error *err);
/* Once, after the first displays have been started. */
bool origin_begin(struct origin *origin, struct error *err);
/* Moves the cursor some way towards `horizon`, and never waits. Starved, it did nothing. */
enum move origin_advance(struct origin *origin, uint64_t horizon, struct error *err);
/* What to poll for, and until when, once it is starved. */
uint64_t origin_watch(const struct origin *origin, struct pollfd watch[2]);
void origin_wait(const struct origin *origin);
/* Ends the source at the cursor, so that the last, short, intervals come. */
bool origin_end(struct origin *origin, struct error *err);

/* After the last result: fails if part of the source was cut off or damaged, or results mislead. */
bool origin_check_whole(const struct origin *origin, struct error *err);
/* The second half of that. It stands until it is forgotten, as once a display has been mended. */
bool origin_check_doubts(const struct origin *origin, struct error *err);
void origin_forget_doubts(struct origin *origin);
/* Fails if a measurement's question went unanswered. It tells of results that were left out. */
bool origin_check_answered(const struct measurement *measurement, struct error *err);
/* Whether its DCU has gone, so that it must be opened with a new one. */
bool origin_is_dead(const struct origin *origin);
/* The interval at which all its signals were recorded, or 0; `*mixed` if some have a finer one. */
struct ratio origin_recorded_interval(const struct measurement *measurement, bool *mixed);
