/*
 * A block of value changes: a frame with every signal's value at its start, a chain of changes for
 * each signal that has any, an index of those chains, and a table of times. Each is packed on its
 * own. Once a block is open nothing in it changes, so any thread may unpack its chains.
 */
#pragma once

#include "dcu/sources/formats/fst/file.h"

struct fst_chain {
    uint32_t signal;       /* counted from 0 */
    uint32_t holder;       /* the chain that has its bytes: itself, or an earlier one */
    uint64_t offset, size; /* of those, in the file */
};

struct fst_block {
    const struct fst_file *file;
    const struct fst_section *section;
    enum fst_packing packing; /* of its chains */
    uint64_t frame_offset, frame_packed_size, frame_size, frame_signals;
    uint64_t times_offset, times_packed_size, times_size, time_count;
    ARRAY(struct fst_chain) chains; /* in order of signal */
};

/* The caller closes it in any case. */
bool fst_block_open(struct fst_block *block, const struct fst_file *file, size_t number,
                    size_t signal_count, struct error *err);
void fst_block_close(struct fst_block *block);

/* These replace the contents of `out`. */

/* A digit for each bit, and 8 bytes for a real. Strings have none, nor have later signals. */
bool fst_block_frame(const struct fst_block *block, struct buffer *out, struct error *err);
/* `time_count` varints: each time less the one before, and the first less 0. */
bool fst_block_times(const struct fst_block *block, struct buffer *out, struct error *err);
/* For an fst_walk. `scratch` is any buffer, which saves allocating one for each chain. */
bool fst_block_chain(const struct fst_block *block, const struct fst_chain *chain,
                     struct buffer *scratch, struct buffer *out, struct error *err);
