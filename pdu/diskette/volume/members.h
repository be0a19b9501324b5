/*
 * Which files a name stands for. A file's name only nominates it: it is a volume of the set if its
 * header has that number, and the same set as the first such volume.
 */
#pragma once

#include "pdu/diskette/volume/paths.h"

/*
 * In rising order: 0 alone if `name` is a file itself. These are the ones that may be changed or
 * removed.
 */
volume_numbers members_list(const char *name);
/*
 * Also those that seem to be volumes, but whose headers cannot be read: a reader must tell of them.
 * `set_id` is the set that is meant, or 0 for whichever is there. Files numbered up to `known` are
 * listed without being opened.
 */
volume_numbers members_list_to_read(const char *name, uint64_t set_id, uint64_t known);
/* Whether the header of that file says that it is this volume of this set. */
bool members_include(const char *name, uint64_t set_id, uint64_t number);
