/*
 * The panel's modules with a memory: filter, latch, sequence, divide, burst and repeat. Each is a
 * small machine that is stepped at its inputs' edges, and may set a deadline at which its output
 * flips.
 *
 * Drawing a block does not change the module until module_commit(), so a block can be drawn
 * again: with more rows, where a deadline fell between two, or cut short at the cursor.
 */
#pragma once

#include "dcu/block.h"
#include "isa/opcodes.h"

struct module;

/* Times, in rising order, that a block needs as rows but lacks. */
struct missing_rows {
    uint64_t times[BLOCK_ROWS + 1];
    size_t count;
};

/* `ticks` and `rises` are the instruction's operands, where it has them. */
struct module *module_new(enum isa_opcode opcode, uint64_t ticks, uint64_t rises);
void module_free(struct module *module);
/* Starts it afresh, and returns its level. Only a filter's depends on that of its input. */
bool module_start(struct module *module, bool input);

/* `out` is right only if nothing is missing. A `fresh` module starts as at the start of a source.
 */
void module_draw(struct module *module, const struct block *block, bool fresh,
                 const struct trace *const *inputs, size_t input_count, struct trace *out,
                 struct missing_rows *missing);
void module_commit(struct module *module);
/* Whether it has run out of counters, so that what it draws is void. */
bool module_is_full(const struct module *module);
