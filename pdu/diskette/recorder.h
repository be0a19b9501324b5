/*
 * Writes a diskette, or a set of volumes. Whatever stops the process, the file holds all that was
 * committed, and a thread of its own commits every 0.4 s, whatever the owner is doing. The first
 * failure is kept: nothing more is written, and sync and close report it. It is one, too, that the
 * file is moved, deleted or overwritten; the message then says where the recording is.
 */
#pragma once

#include "signals-lib/library.h"
#include "signals-lib/results/kept_moment.h"

#define RECORDER_VOLUME_MIN UINT64_C(100000)
#define RECORDER_EVIDENCE_USUAL UINT64_C(8000000)

/* All zeros, but for the path, makes one new diskette. */
struct recorder_settings {
    const char *path;
    const char *label;      /* or NULL */
    bool force;             /* replace a diskette that is there, once the new one is safe */
    bool append;            /* continue it after a gap, or make it if it is not there */
    uint64_t volume_size;   /* in bytes: week.dsk becomes week.001.dsk, week.002.dsk... */
    uint64_t keep;          /* volumes; older ones are removed unless write-protected. 0: all */
    uint64_t evidence_size; /* in bytes: the most for a volume, and never over a quarter of one */
};

struct recorder;

/* Copies all it is given. The library may be NULL. */
struct recorder *recorder_open(const struct recorder_settings *settings, const char *source,
                               const struct source_info *info, const struct library *library,
                               struct error *err);
/* Commits and frees, whatever it returns. NULL is fine. */
bool recorder_close(struct recorder *recorder, struct error *err);
/*
 * The same, for an owner that opened it before it had results. With none, the diskette that --force
 * replaces gets its name back, which is a failure.
 */
bool recorder_close_if_used(struct recorder *recorder, struct error *err);
/* The same after the run has failed. A note says where a diskette is that --force has not replaced
 * yet. */
void recorder_abandon(struct recorder *recorder, const struct notes *notes);

/* Optional, before any entry: the tick at which measuring begins, where an append's gap ends. */
void recorder_begin_at(struct recorder *recorder, uint64_t tick);
/* Optional: lists a display before its first record, which fixes its number. */
void recorder_declare(struct recorder *recorder, const struct plan *plan);
/* Whether every name that has been recorded would keep its meaning under this library. */
bool recorder_accepts(struct recorder *recorder, const struct library *library, struct error *err);
/* Notes the definitions of a library that has changed. One that it does not accept is a failure. */
void recorder_define(struct recorder *recorder, const struct library *library);

/*
 * Counts, a spectrum, a whole word map or a state with its plan, or a gap with NULL. A display is
 * known by its words, columns and interval, so plans may come, change and go at any time.
 */
void recorder_take(struct recorder *recorder, const struct plan *plan, const struct record *record);
void recorder_alert(struct recorder *recorder, uint64_t tick, const char *text);
/* `title` is one line, and `text` the frame as it would be printed. */
void recorder_keep_frame(struct recorder *recorder, uint64_t tick, const char *title,
                         const char *text);

/* Whether it has any room for evidence. */
bool recorder_keeps_evidence(const struct recorder *recorder);
/* Whether the moment is among those to be kept. Unless it is `over`, a later look may follow. */
bool recorder_wants_moment(struct recorder *recorder, const struct kept_moment *moment, bool over);
/* Of the excerpts, it keeps as many from the first as one moment has room for. */
void recorder_keep_moment(struct recorder *recorder, const struct kept_moment *moment,
                          const struct wave_excerpt *excerpts, size_t count);

/* Call it several times a second, between intervals: it commits if that is due, and is cheap if
 * not. */
bool recorder_sync(struct recorder *recorder, struct error *err);
/* Whether `path` names the volume being written, or its set. */
bool recorder_writes(const struct recorder *recorder, const char *path);
/* The volume being written, borrowed until the next call. */
const char *recorder_path(const struct recorder *recorder);
