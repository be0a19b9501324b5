#include "signals-lib/logic.h"

#include <string.h>
#include <strings.h>

static size_t bits_needed(uint64_t number)
{
    return 64 - (size_t)__builtin_clzll(number | 1);
}

bool logic_constant(const char *text, struct value *out, uint64_t *ignored, struct error *err)
{
    char *plain = memory_text(text);
    uint64_t number = 0;

    *ignored = 0;
    for (char *digit = plain + 2; strncasecmp(text, "0b", 2) == 0 && *digit; digit++) {
        bool any = *digit == 'x' || *digit == 'X';

        if (*digit != '_')
            *ignored = *ignored << 1 | any;
        if (any)
            *digit = '0';
    }

    bool sound = units_parse_whole(plain, 0, UINT64_MAX, &number, err);

    free(plain);
    *out = (struct value){ .width = bits_needed(number) };
    for (size_t i = 0; i < out->width; i++)
        out->bits[i] = number >> (out->width - 1 - i) & 1 ? ISA_HIGH : ISA_LOW;
    return sound ||
           FAIL(err, "\"%.80s\" is not a number of up to 64 bits; write one as 42, 0x2a or 0b10x0",
                text);
}

static uint16_t bit_of(const struct value *word, size_t bit)
{
    return bit < word->width ? word->bits[word->width - 1 - bit] : ISA_LOW;
}

static uint16_t equal(struct circuit *circuit, const struct value *a, const struct value *b,
                      uint64_t ignored)
{
    uint16_t differ = ISA_LOW;

    for (size_t bit = 0; bit < MAX(a->width, b->width); bit++)
        if (!(ignored >> bit & 1))
            differ = circuit_gate(circuit, ISA_OR, differ,
                                  circuit_gate(circuit, ISA_XOR, bit_of(a, bit), bit_of(b, bit)));
    return circuit_not(circuit, differ);
}

/* The borrow of a - b. */
static uint16_t less(struct circuit *circuit, const struct value *a, const struct value *b)
{
    uint16_t borrow = ISA_LOW;

    for (size_t bit = 0; bit < MAX(a->width, b->width); bit++) {
        uint16_t not_a = circuit_not(circuit, bit_of(a, bit));
        uint16_t made = circuit_gate(circuit, ISA_AND, not_a, bit_of(b, bit));
        uint16_t passed = circuit_gate(circuit, ISA_OR, not_a, bit_of(b, bit));

        borrow =
            circuit_gate(circuit, ISA_OR, made, circuit_gate(circuit, ISA_AND, passed, borrow));
    }
    return borrow;
}

uint16_t logic_compare(struct circuit *circuit, const struct value *left, const char *relation,
                       const struct value *right, uint64_t ignored)
{
    bool opposite =
        strcmp(relation, "!=") == 0 || strcmp(relation, "<=") == 0 || strcmp(relation, ">=") == 0;
    uint16_t node = 0;

    if (strchr("=!", *relation))
        node = equal(circuit, left, right, ignored);
    else if ((*relation == '<') != opposite)
        node = less(circuit, left, right);
    else
        node = less(circuit, right, left);
    return opposite ? circuit_not(circuit, node) : node;
}

void logic_encode(struct circuit *circuit, const node_list *signals, struct value *out)
{
    uint16_t earlier = ISA_LOW;

    *out = (struct value){ .width = bits_needed(signals->count), .word = true };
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
}
