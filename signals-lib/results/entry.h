/* What a diskette and a fleet have in common: displays, and entries in order of time. */
#pragma once

#include "signals-lib/plan.h"

/* The numbers are stored. */
enum entry_kind { ENTRY_RECORD = 1, ENTRY_GAP, ENTRY_ALERT, ENTRY_FRAME };

/* Its pointers are borrowed until the next entry is read, but the plan until its origin closes. */
struct entry {
    enum entry_kind kind;
    uint64_t tick;           /* where it is filed: its end, or later if it came late; never falls */
    const struct plan *plan; /* of a record; otherwise NULL */
    struct record record;    /* of a record or gap; of the others, only start and end: their time */
    const char *title;       /* of a kept frame */
    const char *text;        /* of a kept frame or an alert */
};

/* Whether it is an alert or a kept frame. */
static inline bool entry_is_remark(const struct entry *entry)
{
    return entry->kind == ENTRY_ALERT || entry->kind == ENTRY_FRAME;
}

/* What is known without reading the entries. It grows as more are recorded. */
struct contents {
    const char *path, *label, *source;
    const char *definitions;   /* the signals and words, as lines of a library */
    struct source_info info;   /* as recorded, but its length is `last` and it suggests nothing */
    uint64_t first, last;      /* the earliest start and the latest end; equal if it is empty */
    uint64_t created_ns;       /* by the wall clock, since 1970 */
    struct plan *const *plans; /* on a diskette, plans[i]->unit is i; their nodes are all 0 */
    size_t plan_count, volumes;
    /* Of departed nodes. Whoever keeps pointers to plans, but for states, drops them when it grows.
     */
    size_t plans_freed;
};
