/*
 * Carries a node's messages from its spool to the log, in order, on a thread of its own. One
 * leaves the spool only when the servers have it, so it may be sent twice but is never skipped.
 * The same thread keeps the node's name, and sends nothing without it.
 */
#pragma once

#include "pdu/fleet/publish/ownership.h"
#include "pdu/fleet/publish/spool.h"

struct sender;

/* It borrows all of these, and until it is freed nothing else may change the last two. */
struct sender *sender_new(struct broker *broker, const char *node, const struct notes *notes,
                          struct spool *spool, struct ownership *ownership);
void sender_free(struct sender *sender);

bool sender_post(struct sender *sender, const char *message, struct error *err);
/* A sign of life, which is not worth keeping: it goes only if nothing else is waiting. */
void sender_greet(struct sender *sender, const char *message);
/* Tells the user when the servers go and come, and fails if they have refused a message or the
 * name. */
bool sender_check(struct sender *sender, struct error *err);
/* Waits for the spool to empty, while there is hope of that. Returns how many are left in it. */
uint64_t sender_drain(struct sender *sender);
