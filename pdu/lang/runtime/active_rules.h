/* The rules that are in force: what each has seen so far, and which is due next at this tick. */
#pragma once

#include "pdu/lang/runtime/state.h"

struct duty {
    struct rule rule;
    bool dropped;
    struct watch *watch;    /* on */
    struct ratio period;    /* every */
    uint64_t origin, count; /* every: it is due next at origin + (count + 1) periods */
    uint64_t due;
    uint64_t needed, held; /* when: for how long its condition must hold, and has */
    bool fired;
};

/* It starts with its runtime, and with the two ticks at TICK_NEVER. */
struct duties {
    struct runtime *runtime;
    ARRAY(struct duty) all; /* in the order in which they run at a tick */
    size_t taken_up;        /* of the program's rules */
    size_t next;            /* to look at, at this tick */
    struct duty *present;   /* whose routine is running */
    enum { DUTY_SETUP, DUTY_GUARD, DUTY_FIRING, DUTY_BODY } doing;
    bool finally;
    bool only_guards; /* the others have had this tick */

    bool timed;              /* there is some rule but `finally` */
    uint64_t next_due;       /* of an `every` */
    uint64_t next_stop;      /* of one that needs the DCU's cursor there */
    bool stops_at_intervals; /* the same for a `when` */
};

void duties_free(struct duties *duties);

/* Works out the last four fields, after a rule has changed. */
void duties_plan_ahead(struct duties *duties);
void duties_begin_tick(struct duties *duties, bool only_guards);
/* From now on only the `finally` blocks are due, each once. */
void duties_begin_finally(struct duties *duties);
/* The routine to run next, or NULL. With `takes_up`, rules that are new come into force first. */
const struct routine *duties_next(struct duties *duties, bool takes_up);
/* That routine is done. If its result will not do, `*place` is where that came from. */
bool duties_take_result(struct duties *duties, struct datum result, struct place *place,
                        struct error *err);
/* That routine has failed, so its rule never runs again. */
void duties_drop_present(struct duties *duties);
