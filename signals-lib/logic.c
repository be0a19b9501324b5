#include "signals-lib/logic.h"

#include <string.h>

#include "signals-lib/constant.h"

static size_t bits_needed(uint64_t number)
{
    return 64 - (size_t)__builtin_clzll(number | 1);
}

/* The bits that hold any value of either word. */
static size_t common_width(const struct node_word *a, const struct node_word *b)
{
    return MAX(a->width + (b->is_signed && !a->is_signed),
               b->width + (a->is_signed && !b->is_signed));
}

static uint16_t equal(struct circuit *circuit, const struct node_word *a, const struct node_word *b)
{
    uint16_t differ = ISA_LOW;

    for (size_t bit = 0; bit < common_width(a, b); bit++)
        if (node_word_bit(b, bit) != NODE_ANY)
            differ = circuit_gate(
                circuit, ISA_OR, differ,
                circuit_gate(circuit, ISA_XOR, node_word_bit(a, bit), node_word_bit(b, bit)));
    return circuit_not(circuit, differ);
}

/* The borrow of a - b. A sign bit weighs less than nothing, so there the two change places. */
static uint16_t less(struct circuit *circuit, const struct node_word *a, const struct node_word *b)
{
    size_t width = common_width(a, b);
    uint16_t borrow = ISA_LOW;

    for (size_t bit = 0; bit < width; bit++) {
        bool sign = bit + 1 == width && (a->is_signed || b->is_signed);
        uint16_t lacks = circuit_not(circuit, node_word_bit(sign ? b : a, bit));
        uint16_t taken = node_word_bit(sign ? a : b, bit);
        uint16_t made = circuit_gate(circuit, ISA_AND, lacks, taken);
        uint16_t passed = circuit_gate(circuit, ISA_OR, lacks, taken);

        borrow =
            circuit_gate(circuit, ISA_OR, made, circuit_gate(circuit, ISA_AND, passed, borrow));
    }
    return borrow;
}

/* High while any bit that a comparison reads is unknown. */
static uint16_t reads_unknown(struct circuit *circuit, const struct node_word *a,
                              const struct node_word *b)
{
    uint16_t read[2 * (WORD_BITS_MAX + 1)];
    size_t count = 0;

    for (size_t bit = 0; bit < common_width(a, b); bit++) {
        if (node_word_bit(b, bit) != NODE_ANY) {
            read[count++] = node_word_bit(a, bit);
            read[count++] = node_word_bit(b, bit);
        }
    }
    return circuit_unknown(circuit, read, count);
}

uint16_t logic_compare(struct circuit *circuit, const struct node_word *left, const char *relation,
                       const struct node_word *right)
{
    bool opposite =
        strcmp(relation, "!=") == 0 || strcmp(relation, "<=") == 0 || strcmp(relation, ">=") == 0;
    uint16_t node = 0;

    if (strchr("=!", *relation))
        node = equal(circuit, left, right);
    else if ((*relation == '<') != opposite)
        node = less(circuit, left, right);
    else
        node = less(circuit, right, left);
    node = circuit_tristate(circuit, node, reads_unknown(circuit, left, right));
    return opposite ? circuit_not(circuit, node) : node;
}

/* Gives the sum of three bits, and leaves its carry in the third. */
static uint16_t add_bits(struct circuit *circuit, uint16_t a, uint16_t b, uint16_t *carry)
{
    uint16_t half = circuit_gate(circuit, ISA_XOR, a, b);
    uint16_t sum = circuit_gate(circuit, ISA_XOR, half, *carry);
    uint16_t both = circuit_gate(circuit, ISA_AND, a, b);

    *carry = circuit_gate(circuit, ISA_OR, both, circuit_gate(circuit, ISA_AND, half, *carry));
    return sum;
}

void logic_make_unknown(struct circuit *circuit, struct node_word *word, uint16_t unknown)
{
    for (size_t i = 0; i < word->width; i++)
        word->bits[i] = circuit_tristate(circuit, word->bits[i], unknown);
}

uint16_t logic_once_given(struct circuit *circuit, uint16_t bit, uint16_t strobe)
{
    enum { FIELD_UNKNOWN = 1 };
    uint16_t held = circuit_node(circuit, INSTRUCTION(HOLD, 0, strobe, true), &strobe, 1);

    return circuit_tristate(
        circuit, bit,
        circuit_node(circuit, INSTRUCTION(FIELD, 0, held, FIELD_UNKNOWN, 0), NULL, 0));
}

void logic_add(struct circuit *circuit, const struct node_word *a, bool subtracts,
               const struct node_word *b, struct node_word *out)
{
    uint16_t carry = subtracts ? ISA_HIGH : ISA_LOW;

    *out = (struct node_word){ .width = common_width(a, b) + 1,
                               .word = true,
                               .is_signed = subtracts || a->is_signed || b->is_signed };
    for (size_t bit = 0; bit < out->width; bit++) {
        uint16_t added = node_word_bit(b, bit);

        out->bits[out->width - 1 - bit] =
            add_bits(circuit, node_word_bit(a, bit),
                     subtracts ? circuit_not(circuit, added) : added, &carry);
    }
    logic_make_unknown(circuit, out, reads_unknown(circuit, a, b));
}

/* Adders bring the bits of one weight down to one, and leave half as many carries for the next. */
void logic_count_ones(struct circuit *circuit, const struct node_word *word, struct node_word *out)
{
    uint16_t *bits = memory_copy(word->bits, word->width * sizeof *bits);

    *out = (struct node_word){ .width = bits_needed(word->width), .word = true };
    for (size_t count = word->width, place = out->width; count > 0; count /= 2) {
        uint16_t sum = bits[0];

        for (size_t i = 1; i < count; i += 2) {
            uint16_t carry = i + 1 < count ? bits[i + 1] : ISA_LOW;

            sum = add_bits(circuit, sum, bits[i], &carry);
            bits[i / 2] = carry;
        }
        out->bits[--place] = sum;
    }
    free(bits);
    logic_make_unknown(circuit, out, circuit_unknown(circuit, word->bits, word->width));
}

uint16_t logic_either_strobe(struct circuit *circuit, uint16_t a, uint16_t b)
{
    return a == b ? a : circuit_gate(circuit, ISA_OR, a, b);
}

void logic_encode(struct circuit *circuit, const node_list *signals, struct node_word *out)
{
    uint16_t earlier = ISA_LOW;

    *out = (struct node_word){ .width = bits_needed(signals->count), .word = true };
    for (size_t place = 1; place <= signals->count; place++) {
        uint16_t signal = signals->items[place - 1];
        uint16_t first = circuit_gate(circuit, ISA_AND, signal, circuit_not(circuit, earlier));

        FOR_EACH_BIT (bit, place) {
            uint16_t *node = &out->bits[out->width - 1 - bit];

            *node = circuit_gate(circuit, ISA_OR, *node, first);
        }
        if (place < signals->count)
            earlier = circuit_gate(circuit, ISA_OR, earlier, signal);
    }
    logic_make_unknown(circuit, out, circuit_unknown(circuit, signals->items, signals->count));
}
