/* The functions that make a signal of signals, most of them with one of the panel's modules. */
#include "signals-lib/function.h"
#include "signals-lib/logic.h"

static bool gives(const struct function_call *call, struct instruction in, struct node_word *out)
{
    out->bits[0] = circuit_node(call->circuit, in, NULL, 0);
    return true;
}

/* The whole ticks in a time that may be left out, and is then endless. */
static uint64_t window(const struct argument *time)
{
    return time->term ? ratio_floor(time->ratio, 1) : TICK_NEVER;
}

static bool compile_lut(const struct function_call *call, struct node_word *out)
{
    out->bits[0] = circuit_node(call->circuit, INSTRUCTION(LUT, 0, call->arguments[0].number),
                                call->signals.items, call->signals.count);
    return true;
}

static bool compile_rise(const struct function_call *call, struct node_word *out)
{
    return gives(call, INSTRUCTION(RISE, 0, call->arguments[0].node), out);
}

static bool compile_fall(const struct function_call *call, struct node_word *out)
{
    return gives(call, INSTRUCTION(RISE, 0, circuit_not(call->circuit, call->arguments[0].node)),
                 out);
}

static bool compile_latch(const struct function_call *call, struct node_word *out)
{
    return gives(call, INSTRUCTION(LATCH, 0, call->arguments[0].node, call->arguments[1].node),
                 out);
}

static bool compile_seq(const struct function_call *call, struct node_word *out)
{
    if (call->signals.count > ISA_SEQUENCE_STEPS)
        return FAIL(call->err, "a sequence has up to %d steps; nest two", ISA_SEQUENCE_STEPS);
    out->bits[0] =
        circuit_node(call->circuit, INSTRUCTION(SEQUENCE, 0, window(&call->arguments[1])),
                     call->signals.items, call->signals.count);
    return true;
}

static bool compile_divide(const struct function_call *call, struct node_word *out)
{
    return gives(call, INSTRUCTION(DIVIDE, 0, call->arguments[0].node, call->arguments[1].number),
                 out);
}

static bool compile_burst(const struct function_call *call, struct node_word *out)
{
    const struct argument *in = call->arguments;

    return gives(call, INSTRUCTION(BURST, 0, in[0].node, in[1].number, ratio_ceil(in[2].ratio, 1)),
                 out);
}

static bool compile_encode(const struct function_call *call, struct node_word *out)
{
    logic_encode(call->circuit, &call->signals, out);
    return true;
}

static bool compile_unknown(const struct function_call *call, struct node_word *out)
{
    const struct node_word *word = call->arguments[0].word;

    out->bits[0] = circuit_unknown(call->circuit, word->bits, word->width);
    return true;
}

static bool compile_tristate(const struct function_call *call, struct node_word *out)
{
    out->bits[0] =
        circuit_tristate(call->circuit, call->arguments[0].node, call->arguments[1].node);
    return true;
}

static bool compile_repeat(const struct function_call *call, struct node_word *out)
{
    const struct argument *in = call->arguments;

    out->bits[0] = circuit_node(call->circuit,
                                INSTRUCTION(REPEAT, 0, in[1].node, in[2].number, window(&in[3])),
                                in[0].word->bits, in[0].word->width);
    return true;
}

/* clang-format off */
#define SIGNAL { .kind = PARAMETER_SIGNAL }
#define SIGNALS { .kind = PARAMETER_SIGNAL, .repeats = true }
#define WORD { .kind = PARAMETER_WORD }
#define TIME { .kind = PARAMETER_TIME }
#define NUMBER(from, to) { .kind = PARAMETER_NUMBER, .least = (from), .most = (to) }

static const struct function rows[] = {
    { "lut", GIVES_SIGNAL, compile_lut, "lut(TABLE, A, B, C, D)",
      "bit number {A,B,C,D} of the table",
      .parameters = { NUMBER(0, UINT16_MAX), SIGNAL, SIGNAL, SIGNAL, SIGNAL } },
    { "rise", GIVES_SIGNAL, compile_rise, "rise(A)",
      "a pulse at each rise of A", .parameters = { SIGNAL } },
    { "fall", GIVES_SIGNAL, compile_fall, "fall(A)",
      "a pulse at each fall of A", .parameters = { SIGNAL } },
    { "latch", GIVES_SIGNAL, compile_latch, "latch(A, B)",
      "high from an event of A to one of B", .parameters = { SIGNAL, SIGNAL } },
    { "seq", GIVES_SIGNAL, compile_seq, "seq(A, B, ..., within: TIME)",
      "a pulse when these come in order",
      .parameters = { SIGNALS, { PARAMETER_TIME, .name = "within" } } },
    { "divide", GIVES_SIGNAL, compile_divide, "divide(A, N)",
      "a pulse at every Nth event of A", .parameters = { SIGNAL, NUMBER(1, UINT64_MAX) } },
    { "burst", GIVES_SIGNAL, compile_burst, "burst(A, N, TIME)",
      "high while N events are under TIME old",
      .parameters = { SIGNAL, NUMBER(1, ISA_BURST_RISES), TIME } },
    { "encode", GIVES_WORD, compile_encode, "encode(A, B, ...)",
      "a word: the place of the first high one", .parameters = { SIGNALS } },
    { "unknown", GIVES_SIGNAL, compile_unknown, "unknown(W)",
      "high while any bit of W is x or z", .parameters = { { .kind = PARAMETER_WIDE } } },
    { "tristate", GIVES_SIGNAL, compile_tristate, "tristate(A, OFF)",
      "A, but unknown while OFF is high", .parameters = { SIGNAL, SIGNAL } },
    { "modulo", GIVES_SIGNAL, compile_repeat, "modulo(W, A, N)",
      "a pulse when W has any one value at N events of A",
      .parameters = { WORD, SIGNAL, NUMBER(1, UINT64_MAX - 1) } },
    { "surge", GIVES_SIGNAL, compile_repeat, "surge(W, A, N, TIME)",
      "the same, if those N come within TIME",
      .parameters = { WORD, SIGNAL, NUMBER(1, UINT64_MAX - 1), TIME } },
    { 0 },
};
/* clang-format on */

const struct function *panel_functions(void)
{
    return rows;
}
