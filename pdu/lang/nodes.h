/*
 * A fleet as a program's source, or a diskette that was recorded from one. The program has
 * intervals of its own, and at the end of each a signal has what came in it, or else what came
 * last. A signal whose node is stale has nothing, and patterns pass over it.
 */
#pragma once

#include "pdu/fleet/caller.h"
#include "pdu/fleet/fleet.h"
#include "pdu/lang/state.h"

/* Sets the runtime's source and stretch. A replica first stands by, for as long as that takes. */
struct nodes *nodes_open(struct runtime *runtime, struct error *err);
void nodes_close(struct nodes *nodes);

/* Follows the signals of this name or pattern. One that nobody has yet is worth only a note. */
bool nodes_want(struct nodes *nodes, const struct signal *signal, struct error *err);
/* The program is about to start. */
bool nodes_begin(struct nodes *nodes, struct error *err);
/* The runtime's intervals count from `now`. */
void nodes_start(struct nodes *nodes);
/* As wires_move(), to the goal or the end of an interval. */
enum move nodes_move(struct nodes *nodes, uint64_t goal, struct error *err);

/* Of those that match, when the last interval ended. */
size_t nodes_count_live(const struct nodes *nodes, const char *pattern);
/* These two are NULL on a diskette, and for NULL. */
const struct fleet *nodes_fleet(const struct nodes *nodes);
struct caller *nodes_caller(struct nodes *nodes);
/* Whether the statements that are running ran before, in a replica that this one has replaced. */
bool nodes_is_resuming(const struct nodes *nodes);
/* False, with the error that another replica has taken over. */
bool nodes_step_down(struct nodes *nodes, struct error *err);
