/*
 * The DCU's end of one link. It speaks only to answer: one frame for each frame, on the same
 * channel and with the same sequence number. A repeated number gets the same answer again, so a
 * retry never moves a cursor twice. A request is answered within 20 ms, finished or not.
 */
#pragma once

#include "dcu/sources/stream.h"
#include "isa/link/link.h"

struct slave;

/* Takes the descriptors over. */
struct slave *slave_new(int in, int out, struct streams *streams);
void slave_free(struct slave *slave);
struct link *slave_link(struct slave *slave);
/* Whether a master has greeted it. */
bool slave_has_master(const struct slave *slave);
/* What the master did to have its link closed; NULL if it closed the link itself. */
const char *slave_offence(const struct slave *slave);

/* Takes in what has come, and gives each busy channel a turn. Returns when to call it again. */
uint64_t slave_serve(struct slave *slave);
