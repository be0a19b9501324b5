/* The disassembler: instructions and records as text. The assembler reads its listings back. */
#pragma once

#include "isa/record.h"

/* A line an instruction, each after `prefix`. The targets of jumps get labels. */
void listing_add_code(struct buffer *out, const char *prefix, const uint8_t *code, size_t size);
/* One line, without its end. With a timebase, times have units; without, they are ticks. */
void listing_add_record(struct buffer *out, const struct record *record,
                        const struct timebase *base);
/* The table of all instructions, in Markdown. */
void listing_add_reference(struct buffer *out);
