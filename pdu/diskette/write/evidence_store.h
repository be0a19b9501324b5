/*
 * Decides which moments the volume that is being written keeps. Each volume has its own worst
 * cases, so those of a set are still there when older volumes have gone.
 *
 * Of a ranked kind, a subject keeps its few worst. When the room is used up, the subject that takes
 * the most gives way: with its least bad moment, or if they are not ranked, its oldest but the
 * first few. A subject's last moment loses only its waveform.
 */
#pragma once

#include "base/tree.h"
#include "pdu/diskette/volume/moment_table.h"

/* All zeros is empty, and has no room. */
struct evidence_store {
    uint64_t bytes_max, bytes;
    ARRAY(struct stored_subject *) subjects;
    struct tree known; /* the same */
};

/* Starts anew, with what that volume has. */
void evidence_store_load(struct evidence_store *store, struct db *db, uint64_t bytes_max);
void evidence_store_free(struct evidence_store *store);

/*
 * Whether it would be kept. A duration that has been kept while it ran is wanted again once it has
 * ended or doubled, or if this is its `last` chance.
 */
bool evidence_store_wants(const struct evidence_store *store, const struct kept_moment *moment,
                          bool last);
/* How many of the excerpts, from the first, one moment may have; `*bytes` gets their room. */
size_t evidence_store_admits(const struct evidence_store *store,
                             const struct packed_excerpt *excerpts, size_t count, uint64_t *bytes);
/* Within the caller's transaction. */
void evidence_store_add(struct evidence_store *store, struct db *db,
                        const struct kept_moment *moment, const struct packed_excerpt *excerpts,
                        size_t count);
