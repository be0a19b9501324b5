/* What the interval that ended last held, for each signal that is counted. */
#pragma once

#include "base/memory.h"
#include "isa/record.h"

struct account {
    char *name;
    bool matchable; /* by a pattern: it is a probe, and no expression */
    bool wanted;    /* on a diskette, where there are others */
    bool sensor;
    bool absent; /* its program has ended, or its node is stale, so patterns pass over it */
    bool held;   /* on a fleet: nothing new came, and the count is an earlier interval's */
    struct count count;
    uint64_t covered; /* 0 until an interval has ended */

    /* On a diskette: the recorded intervals that are being joined, and the end of the last. */
    struct count joined;
    uint64_t joined_covered, until;
    bool joining;
};

/* All zeros is an empty one. */
struct ledger {
    ARRAY(struct account *) accounts;
    bool closed;     /* an interval ends at now; the schedule takes this back */
    uint64_t length; /* of that one, in ticks */
    bool broken;     /* it does not follow on the one before */
};

/* Opens one if need be. It lasts as long as the ledger. */
struct account *ledger_account(struct ledger *ledger, const char *name);
/* The same for a name that is known to be new. */
struct account *ledger_open(struct ledger *ledger, const char *name);
struct account *ledger_find(const struct ledger *ledger, const char *name);
void ledger_free(struct ledger *ledger);
