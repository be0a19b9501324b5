/*
 * A fleet in the place of the console's source. The session then has no feed, and this fills its
 * model, a muster for each display, and hands the nodes' own records to its recorder.
 */
#pragma once

#include "pdu/console/session.h"

struct lookout;

/* The session has been opened with no source. It is borrowed. */
struct lookout *lookout_open(struct session *session, const char *address, struct error *err);
void lookout_close(struct lookout *lookout);

/* Reads for a few milliseconds at most. Returns when to call it again. */
uint64_t lookout_step(struct lookout *lookout);

/* Puts a display in the place of `old`, or if that is NULL, adds it. */
bool lookout_show(struct lookout *lookout, const struct reading *old, const struct display *display,
                  struct error *err);
/* Starts every display afresh, with this interval where it states none; NULL is the default. */
bool lookout_restart(struct lookout *lookout, const char *interval, struct error *err);
struct fleet *lookout_fleet(const struct lookout *lookout);
