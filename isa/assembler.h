/*
 * Assembles a hand-written program. A line is `[label:] [instruction operand, ...] [; comment]`.
 * Times may be ticks or have units, and probes may be named in quotes.
 */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"
#include "base/timebase.h"

/* What the assembler knows of the source that the program is for. */
struct assembler_target {
    struct timebase timebase;
    bool (*find_probe)(void *context, const char *name, uint32_t *id, struct error *err);
    void *context;
};

struct assembly {
    struct buffer code;
    ARRAY(size_t) line_ends; /* the address that follows each line of the text */
};

/* An error starts with `path` and the line. Release `out` in either case. */
bool assemble(const char *path, const char *text, const struct assembler_target *target,
              struct assembly *out, struct error *err);
void assembly_free(struct assembly *assembly);
/* The line, from 1, of the instruction at `address`. */
size_t assembly_line(const struct assembly *assembly, size_t address);
