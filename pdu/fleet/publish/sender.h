/*
 * Carries a node's bulletins from its spool to the log, in order, on a thread of its own. One
 * leaves the spool only when the servers have it, so it may be sent twice but is never skipped.
 * The same thread keeps the node's name, and sends nothing without it.
 */
#pragma once

#include "pdu/fleet/publish/ownership.h"
#include "pdu/fleet/publish/spool.h"

struct courier;

/* It borrows all of these, and until it is freed nothing else may change the last two. */
struct courier *courier_new(struct bus *bus, const char *node, const struct notes *notes,
                            struct spool *spool, struct ownership *ownership);
void courier_free(struct courier *courier);

bool courier_post(struct courier *courier, const char *bulletin, struct error *err);
/* A sign of life, which is not worth keeping: it goes only if nothing else is waiting. */
void courier_greet(struct courier *courier, const char *bulletin);
/* Tells the user when the servers go and come, and fails if they have refused a bulletin or the
 * name. */
bool courier_check(struct courier *courier, struct error *err);
/* Waits for the spool to empty, while there is hope of that. Returns how many are left in it. */
uint64_t courier_drain(struct courier *courier);
