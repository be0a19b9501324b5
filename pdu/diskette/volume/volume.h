/* One file of a diskette: opening it, and its header, the one row of the table `volume`. */
#pragma once

#include "isa/record.h"
#include "pdu/diskette/volume/db.h"

/* How far a volume reaches. It is committed with the entries, so a loss of any of them shows. */
struct extent {
    uint64_t displays, entries;
    uint64_t first, last; /* ticks; equal while there are no entries */
    uint64_t written_ns;  /* by the wall clock */
};

/* All zeros is an empty one. It owns its texts. */
struct header {
    char *label, *source, *format;
    struct source_info info; /* its format is the one above */
    uint64_t set_id;         /* when the set was begun, in ns; the same in all its volumes */
    uint64_t number, keep;   /* 0 for a lone diskette; 0 where all volumes are kept */
    uint64_t created_ns;
    struct extent extent;
    bool continued; /* the next volume has been made */
};

void header_free(struct header *header);
/* Into a file that is empty, with the tables and views. */
void header_create(struct db *db, const struct header *header);
/* Saves what may change: the extent, `keep` and `continued`. */
void header_update(struct db *db, const struct header *header);
/* On failure there is nothing to free. */
bool header_read(struct db *db, struct header *out, struct error *err);

/* A volume as its file alone has it, without the log. */
struct filed {
    bool opened;
    bool logged; /* it is a diskette that may have a log */
    bool known;  /* its header could be read, which it need not be in the midst of a checkpoint */
    uint64_t set_id, created_ns, entries;
};

struct filed volume_filed(const char *path);
/* Whether commits in a log could have led from it to that header. */
bool filed_leads_to(const struct filed *filed, const struct header *header);

/* Whether the file says that it is a diskette, of whatever version. */
bool volume_is_marked(const char *path);
/*
 * Refuses other files and newer formats. A log that is not the file's own is passed over in
 * reading, and refused in writing. On failure there is nothing to close or free.
 */
bool volume_open(struct db *db, const char *path, bool writes, struct header *header,
                 struct error *err);
