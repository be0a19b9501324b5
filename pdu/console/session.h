/*
 * The console's measuring side: one source, with all displays measured together on one channel.
 * It keeps the station that the frames draw from, and knows nothing of the terminal.
 */
#pragma once

#include "frames/screen.h"
#include "pdu/console/survey.h"
#include "pdu/diskette/recorder.h"
#include "pdu/fleet/metrics.h"
#include "pdu/library_file.h"
#include "pdu/options.h"
#include "pdu/pace.h"
#include "pdu/unknowns.h"

/* The source has one of the first two, so that a new one can be opened beside the old. */
enum {
    CHANNEL_SURVEY = 2,
    CHANNEL_SELFTEST,
    CHANNEL_PROGRAM,
    CHANNEL_PROMPT = CHANNEL_PROGRAM + 2
};
enum { UNIT_PREVIEW = ISA_UNITS - 3, UNIT_LEVELS, UNIT_UNKNOWNS };

struct session {
    struct station station;
    const struct invocation *call;
    struct notes notes;
    bool (*go_on)(void *context); /* asked while a source opens; it gets the notes' context */

    struct master *master;
    struct feed *feed;
    struct feed_source source; /* how it was opened; its name and clock are in the settings */
    struct hints hints;        /* given with :source; all zeros leaves it to the command line */
    void (*leaving)(struct session *session); /* its source is about to go; may be NULL */
    struct library *library;
    char *library_path;
    struct unknowns unknowns;
    struct pace pace;
    uint64_t catch_up; /* a file that is measured again runs flat out to this tick; else 0 */
    uint64_t next_run_ns;
    struct survey survey;
    char *given_source; /* that --start and --for are for */
    bool given_in_cycles;
    bool needs_replay;
    bool changed;          /* since the console last looked */
    int trigger_unit;      /* the state display that waits for the t key's reading; or -1 */
    unsigned unsaved;      /* a bit for each kind of display that has changed */
    unsigned lacking;      /* the same for those that the source has had no probe for */
    uint32_t entries_seen; /* of the catalogue, when those were last tried */
    word_list previewed;
    struct probes *no_probes; /* stands in while there is no feed */

    struct metrics *metrics; /* borrowed; or NULL */
    struct recorder *recorder;
    bool has_recorded;
    bool alerts_may_come; /* rules run, and may be far behind the displays */
    bool all_recorded;    /* the diskette is open only for those */
    struct error recording_failure;
};

/* Zero the session, and set its call, notes and hook, first. `settings` are copied. */
bool session_open(struct session *session, char *const settings[SETTINGS], struct error *err);
/* The same with no source, for a console that only plays a diskette. */
bool session_open_none(struct session *session, char *const settings[SETTINGS], struct error *err);
/* Completes the recording and saves the displays. Fails if anything was left unfinished. */
bool session_finish(struct session *session, struct error *err);
void session_close(struct session *session);
/* Changes the speed or the interval; NULL is the default. Nothing changes on failure. */
bool session_set_speed(struct session *session, const char *text, struct error *err);
bool session_set_interval(struct session *session, const char *text, struct error *err);
/* Replaces a setting's text, and no more. */
void session_keep_setting(struct session *session, enum setting setting, const char *text);

/* Does what can be done without waiting. Returns when to call it again, unless `watch` wakes. */
uint64_t session_step(struct session *session, struct pollfd watch[2]);
void session_hold(struct session *session, bool held);

/* For the files beside this one. A change to the channel stands between these two. */
void session_settle(struct session *session);
void session_commit(struct session *session);
/* Sends the part of a change that has been made so far, and takes its results. */
void session_send(struct session *session);
bool session_take(void *context, const struct record *record, struct error *err);
bool session_choose_interval(const struct timebase *base, uint64_t length, const char *text,
                             struct ratio *out, struct error *err);
/* Whether the source has ended, but can be measured again from its start. */
bool session_can_replay(const struct session *session);
/* Whether a display that is set up now would get any results. */
bool session_can_measure(const struct session *session, struct error *err);
