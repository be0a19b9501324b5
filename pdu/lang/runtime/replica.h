/*
 * A program that is one of several copies on a fleet: it holds a lease, keeps its state there, and
 * goes on from the state of the copy that it replaces.
 */
#pragma once

#include "pdu/lang/runtime/state.h"

/* It first stands by, for as long as that takes. It says where the origin is to resume. */
struct replica *replica_new(struct runtime *runtime, struct error *err);
void replica_free(struct replica *replica);

/* Once the origin is open; and when the program is about to start. */
void replica_attach(struct replica *replica);
bool replica_begin(struct replica *replica, struct error *err);
/* What comes before time moves on. If that is a move of its own, `*move` says so, and it is false.
 */
bool replica_is_ready(struct replica *replica, enum move *move, struct error *err);

/* Whether the statements that are running ran before, in a replica that this one has replaced. */
bool replica_is_resuming(const struct replica *replica);
/* False, with the error that another replica has taken over. */
bool replica_step_down(struct replica *replica, struct error *err);
