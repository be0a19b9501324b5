/*
 * Puts the right volume in the volume writer: a new one, the one to be continued, or the next of a
 * set. A full volume is committed before the next exists, and marked as continued only after, so a
 * kill between these steps neither loses anything nor seems to.
 */
#pragma once

#include "pdu/diskette/recorder.h"
#include "pdu/diskette/write/evidence_store.h"
#include "pdu/diskette/write/replaced.h"
#include "pdu/diskette/write/volume_writer.h"

/* Beside the volume writer stands all that a new volume begins with. */
struct rotation {
    char *name, *path; /* of the set, and of the present volume */
    uint64_t volume_size, evidence_size;
    struct header header; /* with what is not committed yet */
    struct display_table table;
    struct library *library;
    struct volume_writer writer;
    struct evidence_store evidence; /* of that volume */
    struct replaced replaced;
    uint64_t unmarked; /* a volume that is yet to be marked as continued, or 0 */
};

/* As recorder_open(). Close it in either case. */
bool rotation_open(struct rotation *rotation, const struct recorder_settings *settings,
                   const char *source, const struct source_info *info,
                   const struct library *library, struct error *err);
void rotation_close(struct rotation *rotation);
/* After a failure: if the diskette that --force replaces is still there, it takes the new one's
 * place. */
void rotation_undo(struct rotation *rotation, struct error *failure);
/* As recorder_accepts(). */
bool rotation_accepts(struct rotation *rotation, const struct library *library, struct error *err);
void rotation_define(struct rotation *rotation, const struct library *library);

/* Whether so many bytes more belong on the next volume. */
bool rotation_is_full(struct rotation *rotation, uint64_t bytes);
/* Commit first. On failure the volume writer may be empty. */
bool rotation_advance(struct rotation *rotation, struct error *err);
