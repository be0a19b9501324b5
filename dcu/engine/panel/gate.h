/* Gates: the nodes that are functions of their inputs' present levels, in three-valued logic. */
#pragma once

#include "dcu/kernels/kernels.h"
#include "dcu/stream/block.h"
#include "isa/opcodes.h"

struct gate_node {
    enum isa_opcode opcode;
    uint16_t table; /* of a LUT */
    const struct trace *const *inputs;
    size_t input_count;
};

/* `high` is high in every row. What it draws in an unknown row is noise. */
void gate_draw(const struct gate_node *gate, const struct kernels *kernels,
               const struct trace *high, size_t words, struct trace *out);
/* Draws which rows those are. */
void gate_draw_unknown(const struct gate_node *gate, size_t words, struct trace *out);
/* Its level in the row before; none if that is unknown. */
enum level gate_level_before(const struct gate_node *gate);
