/*
 * The console's measuring side: one source, with all displays measured together on one channel.
 * It keeps the station that the frames draw from, and knows nothing of the terminal.
 */
#pragma once

#include "frames/screen.h"
#include "pdu/diskette/recorder.h"
#include "pdu/fleet/metrics/metrics.h"
#include "pdu/measure/displays.h"
#include "pdu/measure/prescan.h"
#include "pdu/options/options.h"
#include "pdu/os/library_file.h"
#include "pdu/os/pace.h"

/* The source has one of the first two, so that a new one can be opened beside the old. */
enum {
    CHANNEL_PRESCAN = 2,
    CHANNEL_SELFTEST,
    CHANNEL_PROGRAM,
    CHANNEL_PROMPT = CHANNEL_PROGRAM + 2,
    CHANNEL_OVERVIEW = 32 /* and the next two */
};

struct session {
    struct station station;
    const struct invocation *call;
    struct notes notes;
    bool (*go_on)(void *context); /* asked while a source opens; it gets the notes' context */
    /* Of a display's expectation that has failed. It may be NULL. */
    void (*alert)(struct session *session, uint64_t tick, const char *text);

    struct origin *origin;     /* NULL for a console that only plays a diskette */
    struct displays *displays; /* the same; it has the station's model */
    struct feed_source source; /* how it was opened; its name and clock are in the settings */
    uint8_t channel;
    struct hints hints; /* given with :source; all zeros leaves it to the command line */
    void (*leaving)(struct session *session); /* its source is about to go; may be NULL */
    struct library *library;
    char *library_path;
    struct pace pace;
    uint64_t catch_up; /* a file that is measured again runs flat out to this tick; else 0 */
    struct glimpse glimpse;
    char *given_source; /* that --start and --for are for */
    bool given_in_cycles;
    bool needs_replay;
    bool changed;     /* since the console last looked */
    unsigned unsaved; /* a bit for each kind of display that has changed */
    word_list previewed;
    struct measurement *preview, *levels; /* behind the readings of those names */
    struct probes *no_probes;             /* stands in while there is no origin */
    struct wave_feed *waves; /* of whichever origin frame 3 has last looked at; or NULL */

    struct overview_job *overview_job;    /* it fills the model's overview; or NULL */
    unsigned guessed;                     /* a bit for each kind that the scan may choose better */
    display_list suggested;               /* what it chose */
    struct display opened[DISPLAY_KINDS]; /* from a row, and not saved; or without signals */

    struct metrics *metrics; /* borrowed; or NULL */
    struct recorder *recorder;
    struct collector *collector; /* of its evidence; NULL unless it is recording */
    measurement_list decoders;   /* of bus_errors.h */
    bool has_recorded;
    bool alerts_may_come; /* rules run, and may be far behind the displays */
    bool all_recorded;    /* the diskette is open only for those */
    struct error recording_failure;
};

static inline bool session_has_wires(const struct session *session)
{
    return origin_can(session->origin, ORIGIN_WIRES);
}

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
/* Whether more results will come, of the displays or of the overview. */
bool session_is_measuring(const struct session *session);
void session_hold(struct session *session, bool held);
/* Before that origin goes, or its names change. */
void session_forget_waves(struct session *session);

/* For the files beside this one. A change to the channel stands between these two. */
void session_settle(struct session *session);
void session_commit(struct session *session);
void session_fail(struct session *session, const struct error *failure);
void session_take(void *context, const struct entry *entry);
void session_take_failure(void *context, struct failure_note failure);
bool session_choose_interval(const struct origin *origin, uint64_t length, const char *text,
                             struct ratio *out, struct error *err);
/* Whether the source has ended, but can be measured again from its start. */
bool session_can_replay(const struct session *session);
/* Measures it again, flat out, for whatever has been set up since; a pipe, out of its backlog. */
void session_replay(struct session *session);
/* Whether a display that is set up now would get any results. */
bool session_can_measure(const struct session *session, struct error *err);
