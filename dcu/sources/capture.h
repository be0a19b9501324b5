/* The formats of capture files, each told by its content. */
#pragma once

#include "dcu/sources/input.h"
#include "dcu/sources/source.h"

struct capture_format {
    const char *name;
    /* Given the first bytes; it may be asked again with more. They end with a terminator. */
    bool (*recognise)(const char *head, size_t size);
    bool (*read)(struct input *input, const struct source_options *options, struct error *err);
};

extern const struct capture_format sigrok_format, vcd_format;

/* For --raw, where nothing is recognised. */
bool raw_read(struct input *input, const struct source_options *options, struct error *err);
