/* What the interval that ended last held, for each signal that is counted. */
#pragma once

#include "base/tree.h"
#include "base/words.h"
#include "isa/record.h"

struct account {
    char *name;
    bool matchable; /* by a pattern: it is a probe, and no expression */
    bool sensor;
    bool absent; /* its program has ended, or its node is stale, so patterns pass over it */
    bool held;   /* on a fleet: nothing new came, and the count is an earlier interval's */
    struct count count;
    uint64_t covered; /* 0 until an interval has ended */
};

/* All zeros is an empty one. */
struct ledger {
    ARRAY(struct account *) accounts;
    struct tree by_name;
    word_list live_nodes;  /* borrowed names */
    struct stretch filled; /* that interval; it ends at 0 if there is none */
    uint64_t boundary;     /* where the one that is under way began */
    bool closed;           /* an interval ends at now; the schedule takes this back */
    bool broken;           /* it does not follow on the one before */
};

/* Opens one if need be. It lasts as long as the ledger. */
struct account *ledger_account(struct ledger *ledger, const char *name);
struct account *ledger_find(const struct ledger *ledger, const char *name);
void ledger_sort(struct ledger *ledger);
void ledger_free(struct ledger *ledger);
