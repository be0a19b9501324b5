/*
 * A fleet as a source. It reads as a diskette does that is still being written: entries in order of
 * their ticks, with signals named NODE/SIGNAL, and a tick of a nanosecond by the servers' clock.
 *
 * A record counts at its end, or if it came later than the grace allows, when it came. That rests
 * only on what is in the log, so all who read the same part of it see the same entries.
 *
 * Reading begins a little before tick 0, so that the nodes are known from the start. A record that
 * began before then has a start of 0, and perhaps an end of 0 too; its results are whole.
 */
#pragma once

#include "pdu/fleet/address.h"
#include "pdu/fleet/broker.h"
#include "pdu/fleet/view/node.h"

struct fleet;

/* All zeros starts now, or as far back as the address's `since` says. */
struct fleet_start {
    uint64_t back_ns;         /* at least this far back */
    uint64_t origin_ns, tick; /* or with tick 0 at this time since 1970, and reading from `tick` */
};

struct fleet *fleet_open(const char *address, struct fleet_start start, const struct notes *notes,
                         struct error *err);
void fleet_close(struct fleet *fleet);
/* As a diskette's, but a plan's unit is its number on its own node. No entry is later than `last`.
 */
const struct contents *fleet_contents(const struct fleet *fleet);
struct broker *fleet_broker(const struct fleet *fleet);

/* Takes in some of what has come, waiting until `until_ns` at most. Fails if the servers refuse. */
bool fleet_refresh(struct fleet *fleet, uint64_t until_ns, struct error *err);
/*
 * The next entry, unless it is later than the tick `until`. Alerts say that a node has gone stale,
 * left or come back; a gap's reason names its node.
 */
bool fleet_next(struct fleet *fleet, uint64_t until, struct entry *out);

/* Passes over all entries up to the moment at which it was opened, so that the nodes are as then.
 * It is for listing them, so none is freed.
 */
bool fleet_catch_up(struct fleet *fleet, struct error *err);

/* Whether the servers cannot be reached at present. */
bool fleet_is_away(const struct fleet *fleet);
/* Whether they were away at a recent tick, or so shortly before it that the nodes were not back. */
bool fleet_was_away(const struct fleet *fleet, uint64_t tick);

/* In order of their names, and as of the last entry. One that has departed has no source and
 * no displays, and a day later a further entry frees it. */
size_t fleet_node_count(const struct fleet *fleet);
const struct node *fleet_node(const struct fleet *fleet, size_t index);
/* The node whose name `name` is, or starts with before a slash; NULL if there is none. */
const struct node *fleet_find_node(const struct fleet *fleet, const char *name);
/* As text_matches(), but a pattern may start with @GROUP in place of a node. `fleet` may be NULL.
 */
bool fleet_matches(const struct fleet *fleet, const char *pattern, const char *name);
