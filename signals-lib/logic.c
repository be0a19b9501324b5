#include "signals-lib/logic.h"

#include <string.h>
#include <strings.h>

static size_t bits_needed(uint64_t number)
{
    return 64 - (size_t)__builtin_clzll(number | 1);
}

static bool parse_number(const char *text, uint64_t *number, uint64_t *ignored, struct error *err)
{
    char *plain = memory_text(text);

    *ignored = 0;
    for (char *digit = plain + 2; strncasecmp(text, "0b", 2) == 0 && *digit; digit++) {
        bool any = *digit == 'x' || *digit == 'X';

        if (*digit != '_')
            *ignored = *ignored << 1 | any;
        if (any)
            *digit = '0';
    }

    bool ok = units_parse_whole(plain, 0, UINT64_MAX, number, err);

    free(plain);
    return ok ||
           FAIL(err, "\"%.80s\" is not a number of up to 64 bits; write one as 42, 0x2a or 0b10x0",
                text);
}

static struct node_word constant(uint64_t bits, size_t width, bool is_signed)
{
    struct node_word value = { .width = width, .is_signed = is_signed };

    for (size_t i = 0; i < width; i++)
        value.bits[i] = bits >> (width - 1 - i) & 1 ? ISA_HIGH : ISA_LOW;
    return value;
}

bool logic_constant(const char *text, const struct node_word *word, bool equality,
                    struct node_word *out, uint64_t *ignored, struct error *err)
{
    bool negative = word->is_signed && *text == '-';
    uint64_t most = low_bits(word->width - 1);
    uint64_t number = 0;

    if (!parse_number(text + negative, &number, ignored, err))
        return false;
    if (!word->is_signed) {
        *out = constant(number, bits_needed(number), false);
        return true;
    }

    bool bits = equality && (strncasecmp(text, "0x", 2) == 0 || strncasecmp(text, "0b", 2) == 0);

    if (number > (bits ? low_bits(word->width) : most + negative) || (negative && *ignored))
        return FAIL(err,
                    "%.80s is none of this signed word's values, from -%" PRIu64 " to %" PRIu64
                    "; write a negative one as in W < 0 or W == -1",
                    text, most + 1, most);
    *out = constant(negative ? -number : number, word->width, true);
    return true;
}

/* Above its own bits, a word has its sign. */
static uint16_t bit_of(const struct node_word *word, size_t bit)
{
    if (bit < word->width)
        return word->bits[word->width - 1 - bit];
    return word->is_signed ? word->bits[0] : ISA_LOW;
}

/* The bits that hold any value of either word. */
static size_t common_width(const struct node_word *a, const struct node_word *b)
{
    return MAX(a->width, b->width) + (a->is_signed != b->is_signed);
}

static uint16_t equal(struct circuit *circuit, const struct node_word *a, const struct node_word *b,
                      uint64_t ignored)
{
    uint16_t differ = ISA_LOW;

    for (size_t bit = 0; bit < common_width(a, b); bit++)
        if (bit >= 64 || !(ignored >> bit & 1))
            differ = circuit_gate(circuit, ISA_OR, differ,
                                  circuit_gate(circuit, ISA_XOR, bit_of(a, bit), bit_of(b, bit)));
    return circuit_not(circuit, differ);
}

/* The borrow of a - b. A sign bit weighs less than nothing, so there the two change places. */
static uint16_t less(struct circuit *circuit, const struct node_word *a, const struct node_word *b)
{
    size_t width = common_width(a, b);
    uint16_t borrow = ISA_LOW;

    for (size_t bit = 0; bit < width; bit++) {
        bool sign = bit + 1 == width && (a->is_signed || b->is_signed);
        uint16_t lacks = circuit_not(circuit, bit_of(sign ? b : a, bit));
        uint16_t taken = bit_of(sign ? a : b, bit);
        uint16_t made = circuit_gate(circuit, ISA_AND, lacks, taken);
        uint16_t passed = circuit_gate(circuit, ISA_OR, lacks, taken);

        borrow =
            circuit_gate(circuit, ISA_OR, made, circuit_gate(circuit, ISA_AND, passed, borrow));
    }
    return borrow;
}

/* High while any bit that a comparison reads is unknown. */
static uint16_t reads_unknown(struct circuit *circuit, const struct node_word *a,
                              const struct node_word *b, uint64_t ignored)
{
    uint16_t read[2 * (ISA_WORD_BITS + 1)];
    size_t count = 0;

    for (size_t bit = 0; bit < common_width(a, b); bit++) {
        if (bit >= 64 || !(ignored >> bit & 1)) {
            read[count++] = bit_of(a, bit);
            read[count++] = bit_of(b, bit);
        }
    }
    return circuit_unknown(circuit, read, count);
}

uint16_t logic_compare(struct circuit *circuit, const struct node_word *left, const char *relation,
                       const struct node_word *right, uint64_t ignored)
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
    node = circuit_tristate(circuit, node, reads_unknown(circuit, left, right, ignored));
    return opposite ? circuit_not(circuit, node) : node;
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

    uint16_t unknown = circuit_unknown(circuit, signals->items, signals->count);

    for (size_t i = 0; i < out->width; i++)
        out->bits[i] = circuit_tristate(circuit, out->bits[i], unknown);
}
