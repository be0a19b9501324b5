/*
 * Tells what a source's lines are. It gathers the first edges of each, lets the finders of
 * signals-lib/scan/ propose buses, and reads the stretch again to try those with the real decoders.
 */
#pragma once

#include "pdu/measure/origin.h"
#include "signals-lib/scan/findings.h"

struct scan_request {
    struct origin_settings settings;  /* it takes that channel, and the next */
    const word_list *signals;         /* or patterns; NULL or empty for all probes */
    progress_function *show_progress; /* may be NULL */
    uint64_t until;                   /* a tick at which to stop, whatever the settings say; or 0 */
    uint64_t end;                     /* the same, unless it has had enough before */
    bool returns;                     /* so it stops while a pipe's backlog has the first traffic */
};

struct scan {
    struct origin *origin;
    struct stretch stretch;
    finding_list findings;
    size_t left_out; /* probes that there was no room for */
    bool partial;    /* the source goes on after the stretch */

    /* How far it has come. */
    struct scan_request request;
    struct chooser *chooser;
    bool approaching;
    struct gatherer *gatherer;
    size_t proposing;
    struct trial *trial;
};

/* Free `out` in either case. Where the listener gives up, it goes by what it has seen. */
bool scan_run(const struct scan_request *request, struct scan *out, struct error *err);
void scan_free(struct scan *scan);

/* The same in steps, of which the last gives MOVE_ENDED. `out` must stay where it is. */
bool scan_begin(const struct scan_request *request, struct scan *out, struct error *err);
enum move scan_advance(struct scan *scan, struct error *err);
/* As origin_watch(). */
uint64_t scan_watch(const struct scan *scan, struct pollfd watch[2]);

/*
 * The expression that a scan finds for a bus of that name on those lines of an origin, which was
 * opened with `settings`. It takes `channel` and the next. The caller frees it; NULL if there is
 * none.
 */
char *scan_suggest(const struct origin *origin, const struct origin_settings *settings,
                   uint8_t channel, const char *bus_name, const word_list *lines);
