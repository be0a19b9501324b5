/*
 * An FST as a row of sections, each with a type byte and a big-endian length: the header, blocks of
 * value changes, the times of $dumpoff and $dumpon, and the hierarchy. A writer fills in the header
 * and adds the last two only when it closes the file; until then, the hierarchy is in NAME.hier.
 *
 * Once it is open nothing in it changes, so any thread may read from it.
 */
#pragma once

#include "base/memory.h"
#include "dcu/sources/formats/fst/unpack.h"
#include "dcu/sources/io/input.h"

enum fst_section_type {
    FST_HEADER = 0,
    FST_CHANGES = 1,
    FST_BLACKOUTS = 2,
    FST_HIERARCHY_GZIP = 4,
    FST_CHANGES_SHARED = 5, /* signals that change alike share a chain */
    FST_HIERARCHY_LZ4 = 6,
    FST_HIERARCHY_LZ4_TWICE = 7,
    FST_CHANGES_SHARED_SHORT = 8, /* the same, with a shorter index */
    FST_UNFINISHED = 255,
};

struct fst_section {
    enum fst_section_type type;
    uint64_t offset, size; /* of what follows its length */
    uint64_t begin, end;   /* of a block: its times */
};

struct fst_blackout {
    uint64_t time;
    bool dumping; /* from then on */
};

struct fst_file {
    const char *name, *path; /* the path is NULL for a pipe */
    int fd;
    uint64_t size;
    int exponent;        /* of ten: the unit of its times, in seconds */
    int64_t time_zero;   /* is added to them */
    uint64_t begin, end; /* of all its changes */
    bool closed;         /* by its writer, and all of it is here */
    bool reals_swapped;  /* its writer had the other order of bytes */
    bool by_icarus;
    uint64_t writer_memory; /* for the changes of a block; once that is full, the block ends */
    ARRAY(struct fst_section) blocks; /* at least one */
    ARRAY(struct fst_blackout) blackouts;
    struct fst_section hierarchy; /* its size is 0 if there is none */
};

/* The caller closes it in any case. */
bool fst_file_open(struct fst_file *file, struct input *input, struct error *err);
void fst_file_close(struct fst_file *file);
bool fst_file_has_header(const char *head, size_t size);

/* Both replace the contents of `out`. `what` names the piece, for an error. */
bool fst_file_read(const struct fst_file *file, uint64_t offset, uint64_t size, struct buffer *out,
                   struct error *err);
/* A piece of zlib, which is stored as it is if both sizes are equal. */
bool fst_file_inflate(const struct fst_file *file, uint64_t offset, uint64_t packed_size,
                      uint64_t size, const char *what, struct buffer *out, struct error *err);
/* From the file, or from the one beside it. */
bool fst_file_hierarchy(const struct fst_file *file, struct buffer *out, struct error *err);

/* Of the 8 bytes that a frame or a chain has for a real. */
static inline double fst_file_real(const struct fst_file *file, const char *bytes)
{
    uint64_t bits = fst_load_big_endian((const uint8_t *)bytes);

    return real_from_bits(file->reals_swapped ? bits : __builtin_bswap64(bits));
}

/* Says that `what`, at that byte, is damaged. */
void fst_file_blame(const struct fst_file *file, uint64_t offset, const char *what,
                    struct error *err);
#define FST_DAMAGED(file, offset, what, err) (fst_file_blame(file, offset, what, err), false)
