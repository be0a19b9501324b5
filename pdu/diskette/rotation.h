/*
 * Puts the right volume in the drive: a new one, the one to be continued, or the next of a set. A
 * full volume is committed before the next exists, and marked as continued only after, so a kill
 * between these steps neither loses anything nor seems to.
 */
#pragma once

#include "pdu/diskette/recorder.h"
#include "pdu/diskette/replaced.h"
#include "pdu/diskette/volume_writer.h"

/* Beside the drive stands all that a new volume begins with. */
struct changer {
    char *name, *path; /* of the set, and of the present volume */
    uint64_t volume_size;
    struct header header; /* with what is not committed yet */
    struct roster roster;
    struct library *library;
    struct drive drive;
    struct replaced replaced;
    uint64_t unmarked; /* a volume that is yet to be marked as continued, or 0 */
};

/* As recorder_open(). Close it in either case. */
bool changer_open(struct changer *changer, const struct recorder_settings *settings,
                  const char *source, const struct source_info *info, const struct library *library,
                  struct error *err);
void changer_close(struct changer *changer);
/* After a failure: if the diskette that --force replaces is still there, it takes the new one's
 * place. */
void changer_undo(struct changer *changer, struct error *failure);
/* As recorder_accepts(). */
bool changer_accepts(struct changer *changer, const struct library *library, struct error *err);
void changer_define(struct changer *changer, const struct library *library);

/* Whether this entry belongs on the next volume. */
bool changer_is_full(struct changer *changer, const struct slot *slot);
/* Commit first. On failure the drive may be empty. */
bool changer_advance(struct changer *changer, struct error *err);

/* Since 1970. */
uint64_t wall_clock_ns(void);
