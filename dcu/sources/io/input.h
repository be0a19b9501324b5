/*
 * A stream of bytes with look-ahead: a file or pipe, or a layer, such as inflation, over another
 * input. Reading waits, but gives what has arrived as soon as there is some.
 */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "dcu/stream/chunk_writer.h"

/* How long a reader waits for a pipe to give the head that it wants to study. */
#define INPUT_PATIENCE_NS (500 * NS_PER_MS)

struct input;

typedef ssize_t input_reader(struct input *input, uint8_t *bytes, size_t size, struct error *err);
/* Passes over as many of the next `size` bytes as it can without reading them, and tells how many.
 */
typedef uint64_t input_seeker(struct input *input, uint64_t size);

/* The next `size` bytes are the first `period` of `bytes`, over and over. */
struct byte_run {
    size_t period; /* from 1 to the size of `bytes` */
    uint8_t bytes[8];
    uint64_t size; /* whole periods */
};

/*
 * If a long run with the period that the caller has set comes next, passes over that and returns
 * true. From the first call on, reading stops short before such runs. Reading finds any fault.
 */
typedef bool input_run_taker(struct input *input, struct byte_run *run);
typedef void input_closer(struct input *input);

/* A layer embeds this first. */
struct input {
    const char *name; /* for messages */
    const char *path; /* as it was opened */
    struct chunk_writer *out;
    input_reader *read;
    input_seeker *seek;        /* may be NULL */
    input_run_taker *take_run; /* may be NULL */
    input_closer *close;       /* may be NULL */
    struct input *below;       /* of a layer, and closed with it; else NULL */
    struct buffer ahead;       /* looked at, but not read yet */
    int fd;                    /* of a regular file; else -1 */
    uint64_t size;             /* of a regular file, or of a zip's member */
    struct zip *archive;       /* of a zip that has been opened; else NULL */
    int pipe;                  /* that it reads, through any layers; else -1 */
    bool followed;             /* in place of a pipe, that is a file which is still written */
};

/* Whether `path`, which may be "-", can be opened again and read from its start. */
bool input_is_file(const char *path);
/* `path` must outlive the input. */
struct input *input_open(const char *path, struct chunk_writer *out, struct error *err);
void input_close(struct input *input);
/* What a layer over `below` starts as; and an input that only borrows the name of `outer`. */
struct input input_layer(struct input *below, input_reader *reader, input_closer *closer);
struct input input_within(const struct input *outer, input_reader *reader, input_closer *closer);

/* The number of bytes; 0 at the end; -1 on failure, or once the chunk writer is stopped. */
ssize_t input_read(struct input *input, uint8_t *bytes, size_t size, struct error *err);
/* Whether more can be read, after waiting until that time at most. Of a file it always can. */
bool input_is_ready(struct input *input, uint64_t until_ns);
/* For an input's `read`: from its file, or from a pipe of its own. */
ssize_t input_read_fd(struct input *input, int fd, uint8_t *bytes, size_t size, struct error *err);
/* Reads until `size` bytes have come, or the input ends. */
ssize_t input_read_fully(struct input *input, uint8_t *bytes, size_t size, struct error *err);
/* Of an input that seeks: passes over `size` bytes, which must be there. */
bool input_skip(struct input *input, uint64_t size, struct error *err);
/*
 * Of an input of `length` bare samples: moves it and its chunk writer on to the first that is
 * needed, where that can be done.
 */
bool input_seek_samples(struct input *input, uint64_t length, struct error *err);
/* Of the same: hands on a run of equal samples, if one comes next, without ever writing it out. */
void input_pass_steady_samples(struct input *input);
/* Reads once more into `ahead`. The result is as for input_read(). */
ssize_t input_look_further(struct input *input, struct error *err);
/* Those of UTF-8, at the start of `ahead`. */
void input_drop_byte_order_marks(struct input *input);
/* A descriptor of a regular file with all of the input, spooled if need be; or -1. */
int input_as_file(struct input *input, struct error *err);

/* A nameless temporary file to write and read, in that folder. On failure NULL, with errno. */
FILE *input_spool_new(void);
const char *input_spool_folder(void);
