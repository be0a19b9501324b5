/* The soak's program, with every kind of rule, and the check of the tallies that it writes. */
#pragma once

#include "tests/soak/train.h"

struct rules {
    const struct pattern *pattern;
    uint64_t interval; /* in ticks, as the program's host sets it */
    uint64_t period;   /* each has a tally, an alert and a snapshot */
};

/* Writes rules.mp. */
void rules_write(const struct rules *rules);
/* Whether it has begun, and whether it has run to its end. */
bool rules_have_begun(void);
bool rules_have_ended(void);
/* Checks every tally, and that none is missing before `end`. Returns how many there are. */
uint64_t rules_check(const struct rules *rules, uint64_t end);
