/* One measurement from start to end: some displays of one source, handed to an output. */
#pragma once

#include "pdu/diskette/recorder.h"
#include "pdu/measure/gates/gates.h"
#include "pdu/measure/origin.h"
#include "pdu/output/output.h"

struct job {
    struct origin_settings origin; /* it sets the listener itself, but for the notes */
    /* None for the default ones; or for all that a fleet's nodes publish. */
    const struct display *displays;
    size_t display_count;
    const display_list *defaults; /* if it has any, they are the default ones; may be NULL */
    const char *interval;         /* of all the default ones; or NULL */
    const char *usual_interval;   /* of those that state none; or NULL */
    bool in_seconds;              /* its results go to a fleet, which takes no cycles */
    bool piecemeal;  /* --for does not lengthen the default interval, unless the source is a file */
    bool paced;      /* a file, or a simulation with an end, keeps to the clock too */
    bool few_states; /* state displays give only the first triggers of each interval */
    bool plotted;    /* a display gets a history's interval, unless something is expected of it */
    bool transient;  /* its diskette is only for a report, which needs no single transfers */

    /* May be NULL. The job may put others before it; free this in any case, if it is not NULL. */
    struct output *output;
    struct recorder_settings diskette; /* without a path, nothing is recorded */
    const char *metrics;               /* where to serve them; or NULL */
    const char *saif;                  /* the file for a display of toggles; or NULL */

    struct gates *gates;           /* gets the expectations; with NULL, none are tested */
    const word_list *expectations; /* of all results, beside the displays' own; or NULL */

    /* Called after each batch, if it is not NULL. */
    progress_function *show_progress;
    /* Called between batches, if it is not NULL, while the link is free for other work. */
    void (*attend)(void *context, struct feed *feed);
    void *context;
};

/* An interrupt ends it early, with what has been measured; for a file, that is a failure. */
bool job_run(struct job *job, struct error *err);
