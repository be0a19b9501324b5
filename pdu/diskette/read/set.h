/* The volumes of a diskette, for reading: which there are, how far each reaches, what is damaged.
 */
#pragma once

#include "pdu/diskette/read/entry_reader.h"
#include "pdu/diskette/volume/display_table.h"

struct member {
    uint64_t number, keep;
    struct extent extent;
};

/* One volume is open at a time, however many there are. */
struct set {
    char *name;
    ARRAY(struct member) members; /* those that can be read, in rising order */
    struct header header;         /* of the newest */
    char *definitions;
    struct display_table table;
    uint64_t newest_tried; /* the highest number, whether or not it could be read */

    struct entry_reader *reader;
    uint64_t reader_number;

    bool damaged;
    struct error damage; /* the first that was met */
};

/* Close it in either case. */
bool set_open(struct set *set, const char *name, struct error *err);
void set_close(struct set *set);
/* Takes in new entries and volumes, and forgets those that were reused. True if there are new. */
bool set_refresh(struct set *set);

/* The first stands. */
void set_note_damage(struct set *set, const struct error *damage);

/* Borrowed until another is asked for. NULL, which counts as damage, if it no longer opens. */
struct entry_reader *set_entry_reader(struct set *set, uint64_t number);
