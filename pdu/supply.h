/* A source of records rather than wires: a diskette, or a fleet. Both give entries in order. */
#pragma once

#include "pdu/fleet/fleet.h"

/* One of the two is NULL. */
struct supply {
    struct diskette *diskette;
    struct fleet *fleet;
    const struct contents *facts;
    struct entry next; /* of a diskette: read, but not given yet */
    bool has_next;
};

enum supply_state { SUPPLY_GOES_ON, SUPPLY_ENDED, SUPPLY_FAILED };

/* Whether the source is a fleet, or a diskette that was recorded from one. */
bool supply_has_nodes(const char *source);
/* On failure there is nothing to close. */
bool supply_open(const char *source, const struct notes *notes, struct supply *out,
                 struct error *err);
void supply_close(struct supply *supply);

/* False once all up to the tick `until`, or to the facts' `last`, have been given. */
bool supply_next(struct supply *supply, uint64_t until, struct entry *out);
/* Then this waits a moment for more. A diskette has ended instead, or failed if it was damaged. */
enum supply_state supply_await(struct supply *supply, struct error *err);
