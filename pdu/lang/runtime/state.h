/* What the files of pdu/lang/ share of a runtime. */
#pragma once

#include "pdu/lang/runtime/expects.h"
#include "pdu/lang/runtime/last_interval.h"
#include "pdu/lang/runtime/recycling.h"
#include "pdu/lang/runtime/runtime.h"
#include "pdu/lang/runtime/witness.h"
#include "pdu/lang/vm/machine.h"
#include "pdu/lang/vm/signals.h"
#include "pdu/measure/wires/tracer.h"

/* What the body is waiting for. */
struct pause {
    uint64_t deadline;
    uint64_t began; /* of a wait */
    uint64_t limit; /* the last tick at which a rise counts */
    ARRAY(struct watch *) watches;
};

/* How the program uses signals, as far as its text tells. */
struct uses {
    signal_list named;   /* all that it spells out */
    signal_list counted; /* in every interval; also patterns */
    signal_list kept;    /* for snapshots */
    uint64_t past;       /* the most ticks that a snapshot looks back */
    bool counts_others, keeps_others;
    bool counts_all;       /* every probe, for the sake of those others */
    size_t counted_before; /* how many the intervals were last set up with */
};

typedef ARRAY(struct measurement *) measurement_list;

struct own_definition {
    char *name, *text;
};

struct runtime {
    struct runtime_settings settings;
    struct program program;
    struct machine machine;
    struct scale scale;
    struct {
        i128 surplus; /* in grains, and less than a tick */
        uint64_t until;
    } slept; /* the last sleep */
    struct signals *signals;
    struct uses uses;
    struct library *library; /* the user's, with the program's own definitions */
    ARRAY(struct own_definition) definitions;
    struct notes notes_once;
    word_list noted;

    const struct source_info *info;
    struct time_range range;
    struct origin *origin;
    struct wires *wires;     /* NULL unless it has those */
    struct replica *replica; /* NULL without --replica */
    struct actor *actor;
    uint64_t now;
    struct ratio interval; /* in ticks */
    uint64_t lost;         /* ticks in gaps */

    struct last_interval last_interval;
    struct intervals *intervals;
    ARRAY(struct last_result *) last_results;
    struct measuring *measuring;       /* that the body waits for; or NULL */
    ARRAY(struct measuring *) started; /* by `start` */
    measurement_list stopped;          /* of the last call, for the next to take over from */
    uint64_t stopped_at;
    struct tracer *tracer; /* NULL unless it takes snapshots */
    struct headless_displays *headless;
    struct collector *collector; /* NULL until there is a diskette */
    struct schedule *schedule;
    struct pause pause;

    struct {
        pid_t id;   /* of the command that exec is waiting for; or 0 */
        int output; /* a file that takes its output; or -1 */
    } child;
    uint64_t fingerprint; /* of the text and the settings, which replicas must share */
    bool deposed;         /* another replica has taken over */
    bool interval_given, told_of_late;
    bool failed; /* it was ended by an error */
    int exit_status;
    unsigned abilities; /* of the origin, even before it is open */
    struct expects expects;
    struct recycling recycling;
    struct witness witness;
    struct place left_waiting; /* by the end of the source; or without a script, nowhere */
};

/* For the schedule: the cursor is at the start; a body is about to start; all is over. */
bool runtime_begin(struct runtime *runtime, struct error *err);
bool runtime_begin_piece(struct runtime *runtime, struct error *err);
bool runtime_finish(struct runtime *runtime, struct error *err);

/* Brings the cursor to `now`, so that changes to the measurements take effect there. */
bool runtime_reach(struct runtime *runtime, struct error *err);
/* Gives a signal its nodes, from `now` on, unless it has them. */
bool runtime_compile(struct runtime *runtime, struct signal *signal, struct error *err);
/* Holds the watch of a signal. With `stops`, the cursor goes no further than each of its rises. */
struct watch *runtime_watch(struct runtime *runtime, struct value value, bool stops,
                            struct error *err);
/* The body no longer waits, nor measures. */
void runtime_end_pause(struct runtime *runtime);

/* For the built-ins. This one halts the call until the DCU can tell of `now`. */
bool call_settle(struct call *call);
/* A signal or word, with its nodes; or NULL. */
struct signal *call_signal(struct call *call, struct value value, bool one_bit);
/* Sets the pause's deadline. Without a time, there is none. */
bool call_pause_for(struct call *call, struct value time);
/* Has the console, or else the program's own displays, carry out a line of the prompt. */
bool call_order(struct call *call, const char *line);

/* Ends the command that exec is waiting for, if any. */
void builtins_end_child(struct runtime *runtime);
