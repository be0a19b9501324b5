/*
 * What an FST's hierarchy declares. A signal is what has values; each variable names one, and
 * several may name the same.
 */
#pragma once

#include "dcu/sources/formats/dump.h"
#include "dcu/sources/formats/fst/block.h"

struct fst_signal {
    struct dump_variable variable;
    uint64_t frame_offset;
    uint32_t width; /* as fst_walk takes it */
    enum dump_type type;
    bool constant;   /* a parameter */
    bool enumerated; /* its values have been named */
    bool wanted;     /* the caller's */
};

struct fst_design {
    const struct fst_file *file;
    ARRAY(struct fst_signal) signals;
    uint64_t frame_size; /* with all of them */
};

/* Declares the probes to `dump`. The caller frees the design in any case. */
bool fst_design_read(struct fst_design *design, const struct fst_file *file, struct dump *dump,
                     struct error *err);
void fst_design_free(struct fst_design *design);
/* As fst_block_open(), and checks that the block has these signals. */
bool fst_design_open_block(const struct fst_design *design, size_t number, struct fst_block *out,
                           struct error *err);

/* A signal's `width` bytes in an unpacked frame; NULL if it has none there. */
static inline const char *fst_frame_value(const struct buffer *frame,
                                          const struct fst_signal *signal)
{
    return signal->width > 0 && signal->frame_offset + signal->width <= frame->size
               ? (const char *)frame->bytes + signal->frame_offset
               : NULL;
}
