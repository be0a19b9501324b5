/* The formats of capture files, each told by its content. */
#pragma once

#include "dcu/sources/io/input.h"
#include "dcu/sources/source.h"

struct capture_format {
    const char *name;
    /* Given the first bytes; it may be asked again with more. They end with a terminator.
     * NULL for a format that is told by the members of its zip. */
    bool (*recognise)(const char *head, size_t size);
    bool (*read)(struct input *input, const struct source_options *options, struct error *err);
};

extern const struct capture_format sigrok_format, saleae_format, fst_format, gpiomon_format,
    vcd_format, table_format;

/* Opens `path` without its compression, in UTF-8, and finds its format. */
struct input *capture_open(const char *path, struct chunk_writer *out,
                           const struct capture_format **format, struct error *err);
bool capture_is_text(const char *head, size_t size);
/* For a format with times of its own: tells of the options that it has no use for. */
void capture_ignore_rate(const char *name, const struct source_options *options,
                         struct chunk_writer *out);

/* For --raw, where nothing is recognised. `rate` is the one that the input states, or 0. */
bool raw_read(struct input *input, struct ratio rate, const struct source_options *options,
              struct error *err);
/* The files of a Saleae binary export, as one capture. */
bool saleae_read_folder(const char *path, const struct source_options *options,
                        struct chunk_writer *out, struct error *err);
