/*
 * A program on a source. The runtime never waits for the source: its owner calls runtime_step()
 * from a poll loop, so a program can run by itself, under a prompt, or beside the console.
 */
#pragma once

#include "pdu/diskette/recorder.h"
#include "pdu/fleet/metrics/metrics.h"
#include "pdu/lang/vm/script.h"
#include "pdu/measure/origin.h"

enum reply { REPLY_DONE, REPLY_LATER, REPLY_FAULT };

/* Where a program's words go. What replies REPLY_LATER is asked again, at a later step. */
struct host {
    void *context;
    /* One or more lines, without the last one's end. `tick` is TICK_NEVER unless it is an alert. */
    void (*print)(void *context, const char *text, uint64_t tick);
    /* An error, or with `passing`, an expectation that has failed. */
    void (*report)(void *context, const struct faults *faults, bool passing);
    /* `*line` is for the caller to free, and NULL at the end of the input. */
    enum reply (*input)(void *context, const char *question, char **line, struct error *err);
    /* Before the world sees an effect. NULL where a command's output must go through print. */
    void (*flush)(void *context);
    /* The console's: a line for its prompt, and a frame as text. Elsewhere both are NULL. */
    enum reply (*order)(void *context, const char *line, struct error *err);
    bool (*frame)(void *context, const char *name, struct buffer *out, struct error *err);
    /* The console's too: the diskette that is taking the program's alerts, or NULL. */
    struct recorder *(*recorder)(void *context);
    bool (*go_on)(void *context); /* as a feed's */
    const struct notes *notes;
};

/* All is borrowed, and the texts may be NULL. */
struct runtime_settings {
    struct host host;
    struct origin_settings origin; /* it sets the listener and library, and uses two channels */
    const char *interval;
    const word_list *arguments;
    struct recorder_settings diskette; /* with a path, it records from the start */
    const char *replica;               /* the name under which it shares a lease, on a fleet */
    struct metrics *metrics;           /* gets the signals that it counts; may be NULL */
    struct gates *gates; /* gets each expect, which then sets no exit status; may be NULL */
    bool restricted;
    bool interactive; /* pieces are entered one by one; an error ends only the piece */
    bool follows;     /* between pieces, time passes for a file too, as it does for a live source */
};

struct runtime;

struct runtime *runtime_new(const struct runtime_settings *settings);
void runtime_free(struct runtime *runtime);

/*
 * Takes the script over, and checks it. The first time, it then opens the source, if there is one,
 * and checks the signals. Its body runs at the next steps. The library is copied.
 */
bool runtime_enter(struct runtime *runtime, struct script *script, const struct library *library,
                   struct faults *faults);

/*
 * Runs for a few milliseconds, and not past the tick `horizon`. Returns when to call it again,
 * unless `watch` wakes first.
 */
uint64_t runtime_step(struct runtime *runtime, uint64_t horizon, struct pollfd watch[2]);
/* Breaks off what is running. Then the finally blocks run; and if those were, nothing does. */
void runtime_end(struct runtime *runtime);
/* For a prompt: breaks off the piece, and goes on with the rules. */
void runtime_cancel(struct runtime *runtime);

struct runtime_status {
    bool idle;    /* the body has ended */
    bool over;    /* and everything else too */
    bool deposed; /* it is over because another replica has taken over */
    int exit_status;
    uint64_t start, now, end;
    const struct source_info *info; /* NULL until the source is open */
    const struct scope *scope;      /* the same; and for a diskette */
    double share_done;              /* or -1 if that is not known */
    struct place place;             /* at which the body stands; without a script, nowhere */
};

struct runtime_status runtime_status(const struct runtime *runtime);
/* Fails if the program has come to where its source is cut short. */
bool runtime_check_whole(const struct runtime *runtime, struct error *err);
/* Adds the keywords, built-ins, variables and functions that start so. The runtime may be NULL. */
void runtime_complete(const struct runtime *runtime, const char *start, word_list *out);
