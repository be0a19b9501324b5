/* The functions of one word also take word -1, whose top bit is the row before. */
#include "dcu/engine/panel/gate.h"

static uint64_t highs(const struct gate_node *gate, size_t input, ptrdiff_t word)
{
    return gate->inputs[input]->bits[word];
}

static uint64_t unknowns(const struct gate_node *gate, size_t input, ptrdiff_t word)
{
    const struct trace *unknown = gate->inputs[input]->unknown;

    return unknown ? unknown->bits[word] : 0;
}

static uint64_t any_unknown(const struct gate_node *gate, ptrdiff_t word)
{
    uint64_t any = 0;

    for (size_t input = 0; input < gate->input_count; input++)
        any |= unknowns(gate, input, word);
    return any;
}

/* Halves the table by each input in turn, the least significant first, for 64 rows at once. */
static uint64_t look_up(const struct gate_node *gate, ptrdiff_t word)
{
    uint64_t entries[16];

    for (unsigned i = 0; i < 16; i++)
        entries[i] = gate->table >> i & 1 ? UINT64_MAX : 0;
    for (size_t input = 4, count = 8; input-- > 0; count /= 2) {
        uint64_t high = highs(gate, input, word);

        for (size_t i = 0; i < count; i++)
            entries[i] = (entries[2 * i] & ~high) | (entries[2 * i + 1] & high);
    }
    return entries[0];
}

static uint64_t high_rows(const struct gate_node *gate, ptrdiff_t word)
{
    switch (gate->opcode) {
    case ISA_NOT:
        return ~highs(gate, 0, word);
    case ISA_AND:
        return highs(gate, 0, word) & highs(gate, 1, word);
    case ISA_OR:
        return highs(gate, 0, word) | highs(gate, 1, word);
    case ISA_XOR:
        return highs(gate, 0, word) ^ highs(gate, 1, word);
    case ISA_LUT:
        return look_up(gate, word);
    case ISA_UNKNOWN:
        return any_unknown(gate, word);
    default:
        return highs(gate, 0, word);
    }
}

static uint64_t unknown_rows(const struct gate_node *gate, ptrdiff_t word)
{
    uint64_t any = any_unknown(gate, word);

    switch (gate->opcode) {
    case ISA_AND:
        return any & (highs(gate, 0, word) | unknowns(gate, 0, word)) &
               (highs(gate, 1, word) | unknowns(gate, 1, word));
    case ISA_OR:
        return any & ~high_rows(gate, word);
    case ISA_UNKNOWN:
        return 0;
    case ISA_TRISTATE:
        return any | highs(gate, 1, word);
    default:
        return any;
    }
}

static bool inputs_are_steady(const struct gate_node *gate)
{
    bool steady = true;

    for (size_t input = 0; input < gate->input_count; input++)
        steady &= gate->inputs[input]->steady;
    return steady;
}

static bool inputs_are_known(const struct gate_node *gate)
{
    bool known = true;

    for (size_t input = 0; input < gate->input_count; input++)
        known &= !gate->inputs[input]->unknown;
    return known;
}

/* The same function, of the inputs' levels for an instant before each row. */
static void draw_instant(const struct gate_node *gate, size_t words, struct trace *out)
{
    struct trace instants[4];
    const struct trace *inputs[] = { instants, instants + 1, instants + 2, instants + 3 };
    struct gate_node of_instants = { gate->opcode, gate->table, inputs, gate->input_count };
    uint64_t *instant = trace_add_instant(out);

    for (size_t i = 0; i < COUNT_OF(instants); i++) {
        const struct trace *input = gate->inputs[i < gate->input_count ? i : 0];

        instants[i] = (struct trace){ .bits = input->instant ? input->instant : input->bits };
    }
    for (ptrdiff_t word = 0; word < (ptrdiff_t)words; word++)
        instant[word] = high_rows(&of_instants, word);
}

static bool passes_instants(const struct gate_node *gate)
{
    bool any = false;

    for (size_t input = 0; input < gate->input_count; input++)
        any |= gate->inputs[input]->instant != NULL;
    return any && gate->opcode != ISA_UNKNOWN;
}

void gate_draw(const struct gate_node *gate, const struct kernels *kernels,
               const struct trace *high, size_t words, struct trace *out)
{
    enum isa_opcode opcode = gate->opcode;

    out->instant = NULL;
    if (inputs_are_steady(gate) || (opcode == ISA_UNKNOWN && inputs_are_known(gate))) {
        trace_hold(out, high_rows(gate, 0) & 1);
        return;
    }
    out->steady = false;
    if (passes_instants(gate))
        draw_instant(gate, words, out);
    if (opcode == ISA_AND || opcode == ISA_OR || opcode == ISA_XOR) {
        kernels->gate(opcode == ISA_AND  ? GATE_AND
                      : opcode == ISA_OR ? GATE_OR
                                         : GATE_XOR,
                      out->bits, gate->inputs[0]->bits, gate->inputs[1]->bits, words);
    } else if (opcode == ISA_NOT) {
        kernels->gate(GATE_XOR, out->bits, gate->inputs[0]->bits, high->bits, words);
    } else if (opcode == ISA_TRISTATE) {
        kernels->gate(GATE_AND, out->bits, gate->inputs[0]->bits, high->bits, words);
    } else {
        for (ptrdiff_t word = 0; word < (ptrdiff_t)words; word++)
            out->bits[word] = high_rows(gate, word);
    }
}

void gate_draw_unknown(const struct gate_node *gate, size_t words, struct trace *out)
{
    bool off_is_steady = gate->opcode != ISA_TRISTATE || gate->inputs[1]->steady;

    if ((inputs_are_known(gate) && off_is_steady) || inputs_are_steady(gate)) {
        trace_hold(out, unknown_rows(gate, 0) & 1);
        return;
    }
    out->steady = false;
    for (ptrdiff_t word = 0; word < (ptrdiff_t)words; word++)
        out->bits[word] = unknown_rows(gate, word);
}

enum level gate_level_before(const struct gate_node *gate)
{
    if (unknown_rows(gate, -1) >> 63)
        return LEVEL_NONE;
    return high_rows(gate, -1) >> 63 ? LEVEL_HIGH : LEVEL_LOW;
}
