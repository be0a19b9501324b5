/* The nodes behind an origin. One without ORIGIN_FLEET has none, and its servers are never away. */
#pragma once

#include "pdu/fleet/timing.h"
#include "pdu/fleet/view/node.h"
#include "pdu/measure/origin.h"

/* In order of their names, and as of the cursor. They hold until the next advance. */
size_t nodes_count(const struct origin *origin);
const struct node *nodes_at(const struct origin *origin, size_t index);
/* The node whose name `name` is, or starts with before a slash; NULL if there is none. */
const struct node *nodes_find(const struct origin *origin, const char *name);
/* As text_matches(), but a pattern may start with @GROUP in place of a node. */
bool nodes_match(const struct origin *origin, const char *pattern, const char *name);

/* Passes over all up to the moment at which it was opened, so that the nodes are as then. */
bool nodes_catch_up(struct origin *origin, struct error *err);
bool nodes_are_away(const struct origin *origin);
/* Whether the servers were away at a recent tick, or so shortly before that no node was back. */
bool nodes_were_away(const struct origin *origin, uint64_t tick);

/* Until when a node's result, which ended at that tick, stands in for the next of its plan. */
static inline uint64_t nodes_result_expiry(const struct plan *plan, uint64_t end)
{
    return add_saturating(end + FLEET_STALE_NS, ratio_ceil(plan->interval, 1));
}

/* For this folder's files. NULL where there is none. */
struct fleet *nodes_fleet(const struct origin *origin);
