/*
 * What a replica needs to go on where another has stopped: the place in the fleet's log, the
 * program's variables, and what each rule has seen so far. It is text, as it goes in the lease.
 */
#pragma once

#include "pdu/lang/runtime/state.h"

struct checkpoint {
    uint64_t program;   /* the runtime's fingerprint */
    uint64_t origin_ns; /* of tick 0, since 1970 */
    uint64_t tick;
    uint64_t actions; /* so far */
    uint64_t longest; /* of the nodes' intervals: their last results may lie that far back */
    struct time_range filled; /* the last interval; it ends at 0 if there is none */
    struct ratio interval;
    bool has_rules; /* else the program's first statements were yet to run */
};

/* With the variables and rules of `runtime`, unless that is NULL. Fails beyond `most` bytes. */
bool checkpoint_write(const struct checkpoint *checkpoint, struct runtime *runtime, size_t most,
                      struct buffer *out, struct error *err);
/* False if the text is none that this release wrote. */
bool checkpoint_read(const char *text, struct checkpoint *out);
/* Puts its variables and rules in the place of the runtime's own. */
bool checkpoint_restore(const char *text, struct runtime *runtime, struct error *err);
