/*
 * Displays that are measured together into a model, and can be changed while all go on: those of
 * the console, of a diskette that it plays, and of a program that records or prints frames.
 */
#pragma once

#include "frames/model.h"
#include "pdu/measure/defaults.h"
#include "pdu/measure/gates/expectations.h"

struct displays {
    struct origin *origin;
    struct model *model;
    struct ratio interval; /* of those that state none; 0 for as they were recorded */
    bool alone;            /* the origin has no nodes but its measurements', so it can be swept */
    bool recording;        /* a display that goes must first give the interval that is under way */
    bool changed;          /* results have come; the owner takes this back */
    bool restarted;        /* the same for a display that has started afresh */
    struct failure_listener failures; /* without one, or without wires, no --expect is tested */
    struct defaults defaults;
    ARRAY(struct slot *) slots; /* by reading */
    size_t mirrored;            /* of a diskette's displays */
};

/* It has none yet. Of `defaults` it takes the choices. The origin must outlast it. */
struct displays *displays_new(struct origin *origin, struct ratio interval,
                              struct defaults defaults);
void displays_free(struct displays *displays);

/* Adds the default ones. Call it between advances too: it then takes in what the origin gains. */
bool displays_welcome(struct displays *displays, struct error *err);

struct measurement *displays_measurement(const struct displays *displays,
                                         const struct reading *reading);
/* The reading of one of a diskette's own displays; or NULL. */
const struct reading *displays_find_recorded(const struct displays *displays,
                                             const struct plan *recorded);
/* If the reading's results also hold for that display, it takes the place of its own. */
bool displays_adopt(struct displays *displays, const struct reading *reading,
                    const struct display *display);
/* Starts a display in place of `old`, or for NULL, after the others. Nothing changes on failure. */
bool displays_put(struct displays *displays, const struct reading *old,
                  const struct display *display, struct error *err);
/* Starts a measurement beside them, with their interval but no reading. The caller removes it. */
struct measurement *displays_add_unseen(struct displays *displays, const struct request *request,
                                        struct error *err);
void displays_drop(struct displays *displays, const struct reading *reading);
/* Ends the intervals that are under way, and starts new ones of the present length. */
bool displays_restart(struct displays *displays, struct error *err);
/* Adds the signals that their expectations are about. */
void displays_list_tested(const struct displays *displays, word_list *out);
/* Forgets all results. */
void displays_clear(struct displays *displays);
/* Releases what no display needs any more, where they are all that the origin measures. */
void displays_sweep(struct displays *displays);
