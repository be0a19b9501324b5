/*
 * What a display wants of recorded displays. It resolves the display's names among their signals,
 * gives its plan a column for each, and tells where those are in any record.
 */
#pragma once

#include "base/tree.h"
#include "pdu/measure/origin.h"

/* One recorded signal. All after `matched` is the aggregate's. */
struct member {
    struct column column;
    struct plan *words;  /* that has the words by which it was measured; or NULL */
    struct ratio finest; /* interval at which it was recorded; 0 if only as one whole */
    bool matched;        /* a pattern has given it a column */

    bool fits;  /* into the interval that is being checked */
    bool fresh; /* `count` and `covered` are of the open interval, and not of an earlier one */
    uint64_t reached; /* no moment before this is taken again, from another of its displays */
    const struct plan *lister; /* the display that its last transfer was taken from, */
    uint64_t listed;           /* and the end of that */
    uint64_t expires;          /* its last results stand until then */
    uint64_t lacking;          /* in all: ticks that other members covered, and it did not */
    uint64_t covered;
    struct count count;
};

/* What is wanted of one recorded display. */
struct pick {
    const struct plan *from;
    struct plan *plan; /* that display, with only the wanted columns; NULL if it does not answer */
    ARRAY(size_t) lines;
    ARRAY(struct member *) members;
    size_t seen; /* of its columns, which may grow */
};

struct selection {
    struct origin *origin;
    struct plan *plan;              /* borrowed; it has the display */
    ARRAY(struct member *) columns; /* by the plan's */
    ARRAY(struct member *) members; /* several may share a column, and one may have several */
    bool narrow;                    /* the signals of one display are all that it takes */
    bool renames; /* its --names or --elf are new, and go onto results that had neither */
    ARRAY(struct wish) wishes; /* by argument */
    ARRAY(struct newcomer) newcomers;
    struct tree picks, names;
    size_t plans_freed; /* by the origin, when the picks were made */
};

/* Meets all that the origin has so far. Without a `display`, nothing is wanted. */
bool selection_init(struct selection *selection, struct origin *origin, struct plan *plan,
                    const struct display *display, struct error *err);
void selection_free(struct selection *selection);

/* Never NULL. It meets a display that is new, or has grown. */
const struct pick *selection_pick(struct selection *selection, const struct plan *recorded);
/* Gives the plan a column for each signal that has been met since. */
void selection_grow(struct selection *selection);
/* Once the plan has its columns: gives it the names of its options, if it `renames`. */
bool selection_rename(struct selection *selection, struct error *err);
/* Starts over with only this display's signals, if it has all that are asked for. */
bool selection_narrow(struct selection *selection, const struct plan *recorded);
/* Fails if some argument has met no signal. */
bool selection_check(const struct selection *selection, struct error *err);
/* Gives the plan the names that go with a record which is taken from the pick. */
void selection_learn_names(struct selection *selection, const struct pick *pick,
                           const struct record *record);
