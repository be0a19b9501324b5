/*
 * Collects a recording's evidence. The DCU retains the recent past of the rows that rows.h chooses.
 * The collector hears of moments, lets each wait until a little of what follows it has been seen,
 * and then hands the recorder those that it wants, with the waveform around them.
 *
 * Any of these functions takes NULL for the collector, and then does nothing.
 */
#pragma once

#include "pdu/diskette/recorder.h"
#include "pdu/measure/origin.h"

struct collector;

/* It borrows the origin. Without wires, moments are kept without a waveform. */
struct collector *collector_new(struct origin *origin);
/* Stops the retaining, for an origin that goes on. */
void collector_release(struct collector *collector);
/* After that, or once the origin is closed. */
void collector_free(struct collector *collector);

/*
 * Retains, from the cursor on, the signals of the origin's measurements and `others`, which may be
 * NULL. Call it again when those have changed. The recorder, which may be NULL, gets what waits.
 */
bool collector_follow(struct collector *collector, const word_list *others,
                      struct recorder *recorder, struct error *err);

/* Whether such results have moments of their own. */
bool collector_heeds(const struct plan *plan);
void collector_take(struct collector *collector, const struct plan *plan,
                    const struct record *record);
struct failure_note {
    const char *subject, *text;
    struct time_range time;
    double excess;            /* over the bound, or under it */
    bool unfinished;          /* it is of a duration that had not ended */
    const word_list *signals; /* that it is about */
};

/* These copy all. A moment of the second is about the `others`. */
void collector_note_failure(struct collector *collector, struct failure_note failure);
void collector_note(struct collector *collector, enum moment_kind kind, const char *subject,
                    const char *text, struct time_range time);

/*
 * Call it after every batch, but never while a record is being handed on: it may wait for the batch
 * that is under way, and breaks off a request that is unfinished. It fails only if the origin does.
 */
bool collector_tend(struct collector *collector, struct recorder *recorder, struct error *err);
/* The same for all that waits, before the recorder is closed. */
bool collector_finish(struct collector *collector, struct recorder *recorder, struct error *err);
