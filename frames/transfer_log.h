/* A decode display's part of the model: its latest transfers, and each bus's totals. */
#pragma once

#include "signals-lib/measurements/decode.h"

struct bus_total {
    struct traffic
        listed; /* the counts of its transfers, which are up to date within an interval */
    uint64_t words;
    struct traffic_total intervals;
};

/* All zeros is empty. */
struct transfer_log {
    struct buffer latest;           /* as records, without the ends of long ones */
    ARRAY(struct bus_total) totals; /* by column, as far as there have been records */
    bool forgets;                   /* it keeps no transfers, as they are printed at once */
};

void transfer_log_free(struct transfer_log *log);
struct transfer_log transfer_log_copy(const struct transfer_log *log);
/* A transfer or traffic record. */
void transfer_log_add(struct transfer_log *log, const struct plan *plan,
                      const struct record *record);
