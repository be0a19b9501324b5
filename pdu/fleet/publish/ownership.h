/*
 * A publisher's hold on its node's name. The name is a register, which its owner writes anew every
 * second. Another takes it once it has been handed back, or has stood still for three seconds with
 * the servers there. Only the owner sends results and takes requests.
 */
#pragma once

#include "pdu/fleet/broker.h"

struct ownership;

/* It borrows all of these. `spool` is the id of the publisher's spool. */
struct ownership *ownership_new(struct broker *broker, const char *node, const char *spool);
/* Hands the name back, if it is held, so that a successor need not wait. */
void ownership_free(struct ownership *ownership);

/*
 * Takes or renews the name, if that is due; for one thread at a time. BROKER_NOTHING while it is
 * not known yet whether the last owner lives, and BROKER_REFUSED if another has the name.
 */
enum broker_result ownership_keep(struct ownership *ownership, struct error *err);
/* When the name was taken, by the servers' clock. Viewers go by the latest claim. */
uint64_t ownership_claim_ns(const struct ownership *ownership);
/* Whether nobody else can have taken it by now. Any thread may ask. */
bool ownership_is_sure(const struct ownership *ownership);
