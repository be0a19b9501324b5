/*
 * Puts the right volume in the drive: a new one, the one to be continued, or the next of a set. A
 * full volume is finished before the next exists, so a kill between the two loses nothing.
 */
#pragma once

#include "pdu/diskette/drive.h"
#include "pdu/diskette/recorder.h"

/* Beside the drive stands all that a new volume begins with. */
struct changer {
    char *name, *path; /* of the set, and of the present volume */
    uint64_t volume_size;
    struct header header; /* with what is not committed yet */
    struct roster roster;
    struct library *library;
    struct drive drive;
};

/* As recorder_open(). Close it in either case. */
bool changer_open(struct changer *changer, const struct recorder_settings *settings,
                  const char *source, const struct source_info *info, const struct library *library,
                  struct error *err);
void changer_close(struct changer *changer);
/* As recorder_accepts(). */
bool changer_accepts(struct changer *changer, const struct library *library, struct error *err);
void changer_define(struct changer *changer, const struct library *library);

/* Whether this entry belongs on the next volume. */
bool changer_is_full(struct changer *changer, const struct slot *slot);
/* Commit first. On failure the drive may be empty. */
bool changer_advance(struct changer *changer, struct error *err);

/* Since 1970. */
uint64_t wall_clock_ns(void);
