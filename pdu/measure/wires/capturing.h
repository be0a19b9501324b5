/* What capture.c shares with capture_every.c. */
#pragma once

#include "pdu/measure/wires/capture.h"
#include "pdu/measure/wires/recent.h"

enum { CAPTURE_UNIT };
enum { CAPTURE_PACE_MS = 10 };

struct capturing {
    const struct capture *capture;
    struct feed_source source;
    struct feed *feed;
    struct plan *plan; /* for its columns */
    bool has_memory;   /* some signal depends on its past */
    bool as_it_was;    /* --clock only finds the window, and does not sample what is written */
    struct time_range range, window;
    uint64_t before, after;
    uint64_t trigger; /* TICK_NEVER until it has come */
    bool writing, interrupted;
    struct recent recent;
    struct buffer program; /* for the DCU, while it is put together */
};

struct waveform capturing_waveform(const struct capturing *run);
/* Unless --backlog is given, the past that is kept grows to fit --before: here, or in the DCU. */
uint64_t capturing_recent_bytes(const struct capturing *run);
bool capturing_fit_backlog(struct capturing *run, struct error *err);
/* Sets up CAPTURE_UNIT on the feed, but does not start it. */
bool capturing_plan_trace(struct capturing *run, struct error *err);
/* These add to the program. A wait marks the trigger's next event, or if `again`, all of them. */
void capturing_add_approach(struct capturing *run, struct time_range range);
bool capturing_add_wait(struct capturing *run, bool again, struct error *err);
bool capturing_store_program(struct capturing *run, struct error *err);
void capturing_show_progress(const struct capturing *run, const struct feed *feed);
/* Fails, since the feed has not come to the start of the range. */
bool capturing_refuse_nothing(const struct capturing *run, const struct feed *feed,
                              struct error *err);

/* Once the times are chosen and the signals studied: writes all the numbered files. */
bool capture_every(struct capturing *run, struct error *err);
