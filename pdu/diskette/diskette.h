/*
 * Reads a diskette, or a set of volumes as if it were one; it may still be being written. Only
 * what passes its checksum is ever handed out: the rest is skipped, and diskette_is_whole() tells.
 * Memory does not grow with the length, and no lock is held between calls.
 */
#pragma once

#include "signals-lib/plan.h"

/* The numbers are stored. */
enum entry_kind { ENTRY_RECORD = 1, ENTRY_GAP, ENTRY_ALERT, ENTRY_FRAME };

/* Its pointers are borrowed until the next call on the diskette, but the plan until it closes. */
struct entry {
    enum entry_kind kind;
    uint64_t tick;           /* where it is filed: its end, or later if it came late; never falls */
    const struct plan *plan; /* of a record; otherwise NULL */
    struct record record;    /* of a record or gap; of the others, only start and end: their time */
    const char *title;       /* of a kept frame */
    const char *text;        /* of a kept frame or an alert */
};

/* What is known without reading the entries. It grows with diskette_refresh(). */
struct diskette_facts {
    const char *path, *label, *source;
    const char *definitions;   /* the signals and words, as lines of a library */
    struct source_info info;   /* as recorded, but its length is `last` and it suggests nothing */
    uint64_t first, last;      /* the earliest start and the latest end; equal if it is empty */
    uint64_t created_ns;       /* by the wall clock, since 1970 */
    struct plan *const *plans; /* plans[i]->unit is i; their nodes are all 0 */
    size_t plan_count, volumes;
};

struct diskette;

/* Whether `path` is a diskette, or the name of a set: week.dsk for week.001.dsk, week.002.dsk... */
bool diskette_exists(const char *path);
/* It stands before the first entry. */
struct diskette *diskette_open(const char *path, struct error *err);
void diskette_close(struct diskette *diskette);
/* The pointer, and each plan, holds until the diskette closes; the rest until the next refresh. */
const struct diskette_facts *diskette_facts(const struct diskette *diskette);

/* Goes to the first interval that ends after `tick`, or anything else that is at it or later. */
void diskette_seek(struct diskette *diskette, uint64_t tick);
/* In order of `tick`. False at the end, which a refresh may move. */
bool diskette_next(struct diskette *diskette, struct entry *out);
/* Takes in what has been recorded since: entries, displays and volumes. True if there was any. */
bool diskette_refresh(struct diskette *diskette);
/* False if damage has been met so far, and then `err` says where. */
bool diskette_is_whole(const struct diskette *diskette, struct error *err);

/* Reads a time on the source's own axis, as records or frames print it. The caller adds the place.
 */
bool diskette_parse_time(const struct diskette *diskette, const char *text, uint64_t *tick,
                         struct error *err);

/* Searching. It does not move the place of diskette_next(). */

enum search_kind {
    SEARCH_CONDITION, /* "cpu1.busy > 90%", "irq pulses >= 100", "irq p99 > 2ms" */
    SEARCH_WORST,     /* "cpu1.busy", "irq pulses", "irq max": the interval where it is highest */
    SEARCH_ALERT,
    SEARCH_FRAME,
};

enum search_direction { SEARCH_FORWARD, SEARCH_BACKWARD };

struct search;

/* For an alert or a frame, `text` is NULL or what it must contain. */
struct search *search_new(const struct diskette *diskette, enum search_kind kind, const char *text,
                          struct error *err);
void search_free(struct search *search);
/*
 * The nearest match whose `tick` is after `from`, or before it; forward from 0 takes in tick 0 too.
 * The worst is sought on the whole diskette, whatever `from` and `direction`. False: there is none.
 */
bool diskette_find(struct diskette *diskette, const struct search *search, uint64_t from,
                   enum search_direction direction, struct entry *out);
/* Whether an entry matches; for the worst, whether it has the quantity. */
bool search_matches(const struct search *search, const struct entry *entry);

/* From outside, for a list of them. The name of a set stands for all its volumes. */

struct diskette_summary {
    char label[128], source[256]; /* cut short if need be */
    struct timebase timebase;
    uint64_t first, length; /* in ticks */
    uint64_t size;          /* in bytes */
    uint64_t number;        /* of the newest volume; 0 for a lone diskette */
    bool protected;
};

bool diskette_summarize(const char *path, struct diskette_summary *out, struct error *err);
/* Refused while it is write-protected, or while a recorder is in the middle of a commit. */
bool diskette_set_label(const char *path, const char *label, struct error *err);
/* The tab is the file's write permission. No recorder replaces, continues or reuses such a file. */
bool diskette_set_protected(const char *path, bool protected, struct error *err);
