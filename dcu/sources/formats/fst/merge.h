/* Gives the changes of the wanted signals to the dump, in order of time, one block after another.
 */
#pragma once

#include "dcu/sources/formats/fst/clues.h"

/* Zero it, and set the first two. */
struct fst_merge {
    struct fst_design *design;
    struct dump *dump;
    size_t blackouts_done;
    uint64_t resumed_at; /* the tick of the last $dumpon, or else the first */
    uint64_t event_tick; /* of the last event, + 1 */
    size_t witnesses;    /* of a $dumpall; 0 until they are counted */
    fst_index_list dumpalls;
    size_t dumpalls_done;
    struct buffer times, scratch, text;
};

void fst_merge_free(struct fst_merge *merge);

/* Gives the wanted signals their values from the frame of the first block that is read. */
void fst_merge_frame(struct fst_merge *merge, const struct buffer *frame);
bool fst_merge_block(struct fst_merge *merge, const struct fst_block *block, struct error *err);
/* Moves on to one of the file's times, which is not before the last. */
void fst_merge_move_to(struct fst_merge *merge, uint64_t time);
