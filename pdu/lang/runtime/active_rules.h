/* The rules that are in force: what each has seen so far, and which is due next at this tick. */
#pragma once

#include "pdu/lang/runtime/state.h"

struct active_rule {
    struct rule rule;
    bool dropped;
    struct watch *watch;         /* on */
    uint64_t untaken;            /* on: it has had the events before this tick */
    const struct signal *bus;    /* on BUS, where the watch is of its records; else NULL */
    struct bus_queue *transfers; /* the same */
    size_t taken;                /* on BUS: how many it has had, at the tick before `untaken` */
    struct ratio period;         /* every */
    uint64_t origin, count;      /* every: it is due next at origin + (count + 1) periods */
    uint64_t due;
    uint64_t needed, held; /* when: for how long its condition must hold, and has */
    bool fired;
};

/* It starts with its runtime, and with the two ticks at TICK_NEVER. */
struct active_rules {
    struct runtime *runtime;
    ARRAY(struct active_rule) all; /* in the order in which they run at a tick */
    size_t taken_up;               /* of the program's rules */
    size_t next;                   /* to look at, at this tick */
    struct active_rule *present;   /* whose routine is running */
    enum { ACTIVE_RULE_SETUP, ACTIVE_RULE_GUARD, ACTIVE_RULE_FIRING, ACTIVE_RULE_BODY } doing;
    bool finally;
    bool leftovers; /* before the `finally` blocks, `on BUS` gets what the source's end cut off */
    bool unsettled; /* an `on` is new, and may have an event at this very tick */

    bool timed;              /* there is some rule but `finally` */
    uint64_t next_due;       /* of an `every` */
    uint64_t next_stop;      /* of one that needs the DCU's cursor there */
    bool stops_at_intervals; /* the same for a `when` */
};

void active_rules_free(struct active_rules *rules);

/* Works out the last four fields, after a rule has changed. */
void active_rules_plan_ahead(struct active_rules *rules);
/* Looks at all rules again. None runs twice at one tick. */
void active_rules_begin_tick(struct active_rules *rules);
/* From now on only the `finally` blocks are due, each once. */
void active_rules_begin_finally(struct active_rules *rules);
/* The routine to run next, or NULL. With `takes_up`, rules that are new come into force first. */
const struct routine *active_rules_next(struct active_rules *rules, bool takes_up);
/* That routine is done. If its result will not do, `*place` is where that came from. */
bool active_rules_take_result(struct active_rules *rules, struct value result, struct place *place,
                              struct error *err);
/* That routine has failed, so its rule never runs again. */
void active_rules_drop_present(struct active_rules *rules);
