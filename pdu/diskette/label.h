/* The outside of a diskette: its label and its tab. The name of a set stands for all its volumes.
 */
#pragma once

#include "base/timebase.h"

/* Whether `path` is a diskette, or the name of a set: week.dsk for week.001.dsk, week.002.dsk... */
bool diskette_exists(const char *path);

struct diskette_summary {
    char label[128], source[256]; /* cut short if need be */
    struct timebase timebase;
    uint64_t first, length; /* in ticks */
    uint64_t size;          /* in bytes */
    uint64_t number;        /* of the newest volume; 0 for a lone diskette */
    bool protected;
};

bool diskette_summarize(const char *path, struct diskette_summary *out, struct error *err);
/* The set that a volume with that summary is named after, for the caller to free; or NULL. */
char *diskette_set_name(const char *path, const struct diskette_summary *summary);
/* Refused while it is write-protected, or while a recorder is in the middle of a commit. */
bool diskette_set_label(const char *path, const char *label, struct error *err);
/* The tab is the file's write permission. No recorder replaces, continues or reuses such a file. */
bool diskette_set_protected(const char *path, bool protected, struct error *err);
