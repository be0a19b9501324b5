/*
 * One display over many nodes. It picks the signals that the display's patterns name out of their
 * records, and gathers those that count within each of its own intervals: activity side by side,
 * a column a signal, and spectra and word maps merged into one.
 */
#pragma once

#include "pdu/fleet/fleet.h"

struct muster;

/* `interval` may be 0, for a single one. The fleet, which is for groups, may be NULL. */
struct muster *muster_new(const struct display *display, struct ratio interval, uint64_t start,
                          const struct fleet *fleet, const struct notes *notes, struct error *err);
void muster_free(struct muster *muster);

/* Gives a display's signals their columns before any results come. False if none is wanted. */
bool muster_meet(struct muster *muster, const struct plan *plan);
/* A pattern that none of the displays that it has met answers; or NULL. */
const char *muster_find_unmet(const struct muster *muster);
void muster_explain_unmet(const struct muster *muster, const struct contents *facts,
                          struct error *err);
/* What it wants of the first display that answered; or NULL. */
const struct plan *muster_first_pick(const struct muster *muster);
/* What it wants of an entry, as an entry that holds until the next call. False if that is nothing.
 */
bool muster_pick(struct muster *muster, const struct entry *entry, struct entry *out);

/* The end of the open interval. Close it before taking an entry that is later. */
uint64_t muster_due(const struct muster *muster);
/* The intervals count anew from that tick, which lies in the open one. */
void muster_set_interval(struct muster *muster, struct ratio interval, uint64_t from);
bool muster_take(struct muster *muster, const struct entry *entry, struct error *err);
/* Ends the interval at `end`. The record holds until the next call; false if no signal is known. */
bool muster_close(struct muster *muster, uint64_t end, struct record *out);
/* That of the records. It gains columns as nodes come, each lot in order of their names. */
struct plan *muster_plan(struct muster *muster);
/* How many records came too late for their intervals. */
uint64_t muster_left_out(const struct muster *muster);
