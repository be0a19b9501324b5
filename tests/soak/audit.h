/* Holds each JSON record that a command prints against the pattern; a slip fails the test. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/ratio.h"
#include "tests/soak/train.h"

/* The displays that an audit knows, as lines of a library. */
#define AUDIT_DISPLAYS          \
    "word both = {ask, beat}\n" \
    "activity beat ask\n"       \
    "history beat\n"            \
    "spectrum ask --bin 1ms\n"  \
    "wordmap both --on ask\n"   \
    "state beat --trigger ask --count 1\n"

enum { AUDIT_DISPLAYS_MAX = 8 };

struct audit {
    const struct pattern *pattern;
    struct ratio interval; /* in ticks */
    bool gaps_allowed;

    pid_t process;
    int output; /* -1 once it has ended */
    struct buffer pending;

    uint64_t records, gaps, alerts;
    uint64_t origin, end;   /* of all intervals so far */
    uint64_t beats, active; /* the sums of the first display's records of beat */
    uint64_t timed, words;  /* those of the spectra and the word maps */
    struct audit_place {
        uint64_t intervals, start, end;
    } places[AUDIT_DISPLAYS_MAX];
};

/* Starts "pdu ARGUMENTS --format json". The caller has set the first three fields. */
void audit_start(struct audit *audit, const char *arguments);
/* Checks what has been printed, and never waits. False once the output has ended. */
bool audit_read(struct audit *audit);
/* After the output's end: that the status is 0, and that the totals are those of the whole time. */
void audit_finish(struct audit *audit);
