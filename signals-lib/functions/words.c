/* The functions that make a word of a word, or of its past. */
#include <string.h>

#include "signals-lib/function.h"
#include "signals-lib/logic.h"

/* Of the modules that keep a reading of a word. */
enum { FIELD_BITS, FIELD_UNKNOWN };

static uint16_t field_bit(struct circuit *circuit, uint16_t module, unsigned field, size_t bit)
{
    return circuit_node(circuit, INSTRUCTION(FIELD, 0, module, field, bit), NULL, 0);
}

/*
 * Puts the reading that a module keeps of `*word` in its place. The bits of a word that is always
 * known are unknown only before the first reading, and so all at once.
 */
static void keep(struct circuit *circuit, struct instruction in, struct node_word *word)
{
    uint16_t module = circuit_node(circuit, in, word->bits, word->width);
    bool known = !circuit_can_be_unknown(circuit, word->bits, word->width);

    for (size_t bit = 0; bit < word->width; bit++) {
        uint16_t level = field_bit(circuit, module, FIELD_BITS, bit);
        uint16_t unknown = known && in.opcode == ISA_STEADY
                               ? ISA_LOW
                               : field_bit(circuit, module, FIELD_UNKNOWN, known ? 0 : bit);

        word->bits[word->width - 1 - bit] = circuit_tristate(circuit, level, unknown);
    }
    word->strobe = ISA_LOW;
}

/* A word that has a strobe has no value before the first. */
static void take_level(const struct function_call *call, struct node_word *out)
{
    *out = *call->arguments[0].word;
    if (out->strobe != ISA_LOW && out->width <= ISA_WORD_BITS)
        keep(call->circuit, INSTRUCTION(HOLD, 0, out->strobe, true), out);
}

static bool compile_signed(const struct function_call *call, struct node_word *out)
{
    *out = *call->arguments[0].word;
    out->word = out->is_signed = true;
    return true;
}

static bool compile_ones(const struct function_call *call, struct node_word *out)
{
    logic_count_ones(call->circuit, call->arguments[0].word, out);
    out->strobe = call->arguments[0].word->strobe;
    return true;
}

/* Each value that a strobe gives is a new one, though it may equal the last. */
static bool compile_prev(const struct function_call *call, struct node_word *out)
{
    uint16_t strobe = call->arguments[0].word->strobe;

    take_level(call, out);
    keep(call->circuit,
         strobe == ISA_LOW ? INSTRUCTION(PREVIOUS, 0) : INSTRUCTION(HOLD, 0, strobe, false), out);
    out->strobe = strobe;
    return true;
}

/* A field and a program's event bring their values at the very tick of the event. */
static bool reads_after(const struct function_call *call)
{
    const struct term *on = call->arguments[1].term;

    if (call->arguments[2].term)
        return strcmp(call->arguments[2].text, "after") == 0;
    return call->scope->clock || call->arguments[0].word->strobe != ISA_LOW ||
           (on->kind == TERM_NAME && scope_find_companion(call->scope, on->text, PROBE_ID_SUFFIX));
}

static bool compile_hold(const struct function_call *call, struct node_word *out)
{
    const struct argument *on = &call->arguments[1];

    if (!on->term && call->arguments[0].word->strobe == ISA_LOW)
        return FAIL(call->err, "hold needs to know when to read this word; write hold(W, on: S)");
    take_level(call, out);
    if (on->term)
        keep(call->circuit, INSTRUCTION(HOLD, 0, on->node, reads_after(call)), out);
    return true;
}

static bool compile_filter(const struct function_call *call, struct node_word *out)
{
    const struct node_word *in = call->arguments[0].word;
    uint64_t ticks = ratio_ceil(call->arguments[1].ratio, 1);

    if (in->width == 1) {
        out->bits[0] =
            circuit_node(call->circuit, INSTRUCTION(FILTER, 0, in->bits[0], ticks), NULL, 0);
        return true;
    }
    take_level(call, out);
    keep(call->circuit, INSTRUCTION(STEADY, 0, ticks), out);
    return true;
}

static bool compile_pending(const struct function_call *call, struct node_word *out)
{
    uint16_t module = circuit_node(
        call->circuit, INSTRUCTION(PENDING, 0, call->arguments[0].node, call->arguments[1].node),
        NULL, 0);

    out->word = out->is_signed = true; /* so that pictures show it in decimal */
    out->width = ISA_PENDING_BITS;
    for (size_t bit = 0; bit < out->width; bit++)
        out->bits[out->width - 1 - bit] = field_bit(call->circuit, module, 0, bit);
    return true;
}

static bool compile_changed(const struct function_call *call, struct node_word *out)
{
    struct node_word level;

    take_level(call, &level);
    out->bits[0] = circuit_node(call->circuit, INSTRUCTION(CHANGED, 0), level.bits, level.width);
    return true;
}

/* clang-format off */
#define SIGNAL { .kind = PARAMETER_SIGNAL }
#define WORD { .kind = PARAMETER_WORD }
#define WIDE { .kind = PARAMETER_WIDE }

static const struct function rows[] = {
    { "filter", GIVES_LIKE_FIRST, compile_filter, "filter(W, TIME)",
      "W, without values that last under TIME",
      .parameters = { WORD, { .kind = PARAMETER_TIME } } },
    { "signed", GIVES_WORD, compile_signed, "signed(W)",
      "W as two's complement", .parameters = { WIDE } },
    { "ones", GIVES_WORD, compile_ones, "ones(W)",
      "a word: how many bits of W are high", .parameters = { WIDE } },
    { "prev", GIVES_LIKE_FIRST, compile_prev, "prev(W)",
      "W a cycle ago, or before its last change", .parameters = { WORD } },
    { "hold", GIVES_LIKE_FIRST, compile_hold, "hold(W, on: S)",
      "W as read at the latest event of S",
      .parameters = { WORD, { PARAMETER_SIGNAL, .name = "on" },
                      { PARAMETER_TEXT, .name = "latch", .choices = "before|after" } } },
    { "pending", GIVES_WORD, compile_pending, "pending(A, B)",
      "a word: the events of A less those of B", .parameters = { SIGNAL, SIGNAL } },
    { "changed", GIVES_SIGNAL, compile_changed, "changed(W)",
      "a pulse at each change of W", .parameters = { WIDE } },
    { 0 },
};
/* clang-format on */

const struct function *word_functions(void)
{
    return rows;
}
