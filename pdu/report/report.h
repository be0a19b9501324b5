/*
 * A diskette, boiled down in one pass. Its size depends on how many things were measured, and not
 * on for how long. Times are ticks; rates and durations are in seconds or cycles.
 */
#pragma once

#include "frames/word_counts.h"
#include "pdu/measure/gates/gates.h"
#include "pdu/measure/playback.h"
#include "signals-lib/measurements/decode.h"
#include "signals-lib/results/sum.h"

enum {
    REPORT_SLOTS = 120,      /* in a plot against time */
    REPORT_CORRELATED = 128, /* the first so many signals are compared with each other */
    REPORT_PAIRS = 10,
    REPORT_ALERTS = 20,
    REPORT_DUTY_STEPS = 1000,
};

/* What some intervals came to. All zeros is none. */
struct spread {
    double weight, sum, min, max;
};

static inline double spread_mean(const struct spread *spread)
{
    return spread->sum / spread->weight;
}

/* One signal. Where several displays count it at once, the one with the shortest interval tells. */
struct series {
    char *name;
    const struct timebase *base;
    const struct series *leader; /* the first signal of a history that it is in, or NULL */
    bool by_rate; /* it is watched for its pulses, so plots and pairs use their rate */
    bool sensor;  /* then `rate` has its values, and `covered` the time in which it had any */
    uint64_t covered;
    struct count total; /* its unknown time is no part of `covered` */
    bool unknown_slots[REPORT_SLOTS];
    struct spread duty, rate;
    uint64_t peak_at; /* the start of the first interval with the most duty, or rate */
    uint64_t intervals;
    uint32_t duties[REPORT_DUTY_STEPS + 1]; /* how many intervals had each */
    struct spread slots[REPORT_SLOTS];
    uint64_t start, end;  /* of the latest interval */
    double first, latest; /* the first value, and the latest one's distance from it */
};

struct timing {
    char *name;
    const struct timebase *base;
    const struct plan *plan; /* the first that measures it */
    struct sum details;      /* of that plan's keys and lists */
    struct spectrum total;
    bool paired;   /* they are delays, from requests to their answers */
    bool rebinned; /* the bins changed on the way, so they are chosen anew */
    struct spread slots[REPORT_SLOTS];
    uint64_t intervals;
    uint64_t end, details_end; /* of the latest interval, in the source's ticks, */
    uint64_t own_end;          /* and as its records count */
};

struct word_total {
    char *name;
    const struct plan *plan;
    struct word_counts words;
};

struct report_bus {
    char *name;
    uint64_t end;
    struct traffic_total total;
};

struct pair {
    const struct series *a, *b;
    double correlation;
    uint64_t intervals;
};

struct report_alert {
    uint64_t tick;
    char *text;
};

/* In the order in which they are told. */
enum trouble_kind {
    TROUBLE_FAILURE,
    TROUBLE_HANG,
    TROUBLE_ERROR,
    TROUBLE_ALERT,
    TROUBLE_UNFINISHED, /* it is the longest, but not by so much as to be a hang */
    TROUBLE_WORST
};

struct trouble {
    enum trouble_kind kind;
    char *subject, *text;
    char *others;                     /* a sentence on more of the same; may be empty or NULL */
    uint64_t at;                      /* or TICK_NEVER */
    const struct kept_moment *moment; /* or NULL */
};

typedef ARRAY(struct trouble) trouble_list;

/* Of a source that was recorded only for the report. */
struct report_run {
    const struct gates *gates;
    const char *fault; /* why it was not whole; or NULL */
};

struct report {
    struct origin *origin;
    const struct report_run *run; /* or NULL */
    trouble_list troubles;
    const struct contents *contents;
    ARRAY(struct series *) series;
    ARRAY(struct timing *) timings;
    ARRAY(struct word_total *) word_totals;
    ARRAY(struct report_bus) buses;
    ARRAY(struct pair) pairs;          /* those with a leader first, then the strongest */
    ARRAY(struct report_alert) alerts; /* the first few */
    uint64_t alert_count, gap_count, covered;
    bool damaged; /* parts of the diskette could not be read, and are left out */
};

/* It borrows both. The origin tells of any damage. Fails only if interrupted. */
struct report *report_new(struct origin *origin, const struct report_run *run, struct error *err);
void report_free(struct report *report);
/* For report_new(). */
void report_take_traffic(struct report *report, const struct plan *plan,
                         const struct record *record);

/* Of the time outside gaps, of which there must be some. */
double series_unknown_share(const struct series *series);
/* These need some time covered. The percentile is of the intervals' duties, in thousandths. */
double series_duty(const struct series *series);
double series_rate(const struct series *series);
double series_percentile(const struct series *series, unsigned thousandths);

void report_add_text(const struct report *report, struct buffer *out);
/* One page that needs no other file and runs no script. */
void report_add_html(const struct report *report, struct buffer *out);
