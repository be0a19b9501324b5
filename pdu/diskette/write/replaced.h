/*
 * The diskette or set that --force replaces. It waits as NAME.replaced.dsk until the new one is
 * safe, and gets its name back if that fails first.
 */
#pragma once

#include "pdu/diskette/volume/paths.h"

/* All zeros is none. */
struct replaced {
    char *name;             /* under which it waits */
    volume_numbers numbers; /* of the files that wait */
};

/* Moves those volumes of `name` aside. Restore or discard them, whether or not that worked. */
bool replaced_set_aside(struct replaced *replaced, const char *name, const volume_numbers *numbers,
                        struct error *err);
/* Puts them back, and adds to `failure` where they are. */
void replaced_restore(struct replaced *replaced, const char *name, struct error *failure);
/* Leaves them where they wait, and says so. */
void replaced_leave(struct replaced *replaced, const char *name, const struct notes *notes);
bool replaced_discard(struct replaced *replaced, struct error *err);
