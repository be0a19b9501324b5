/* Two things that a VCD says in words, and of which an FST has only clues: $dumpall and $dumplimit.
 */
#pragma once

#include "dcu/sources/formats/fst/design.h"

typedef ARRAY(uint64_t) fst_index_list;

/*
 * At $dumpall, Icarus gives every event as if it fired. But it also gives every variable the value
 * that it already has, which nothing else does. `out` gets the indexes of such times, in order.
 */
bool fst_find_dumpalls(const struct fst_design *design, const struct fst_block *block,
                       size_t witnesses, fst_index_list *out, struct error *err);
/* How many variables that takes. */
size_t fst_count_witnesses(const struct fst_design *design);

/*
 * Icarus looks at $dumplimit when it has written a block. If it stops there, its header ends later
 * than that block. So does that of a whole dump in which nothing changes after a last $dumpflush.
 */
bool fst_may_be_limited(const struct fst_file *file);
/* A block that had filled the writer's memory was not ended by $dumpflush. */
bool fst_is_block_full(const struct fst_design *design, const struct fst_block *block, bool *full,
                       struct error *err);
