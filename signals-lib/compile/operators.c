/* Logic, lists and ranges of bits, and arithmetic on words and on sensors. */
#include <string.h>

#include "base/text.h"
#include "signals-lib/compile/compiling.h"
#include "signals-lib/constant.h"
#include "signals-lib/logic.h"
#include "signals-lib/sensors.h"

bool compile_join(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    struct node_word *part = NEW(struct node_word);
    bool ok = true;

    out->word = true;
    out->width = 0;
    for (size_t i = 0; ok && i < term->parts.count; i++) {
        ok = compile_wires(compiler, term->parts.items[i], part) &&
             need_width(compiler, out->width + part->width, WORD_BITS_MAX, NULL);
        for (size_t k = 0; ok && k < part->width; k++)
            out->bits[out->width++] = part->bits[k];
        out->strobe = logic_either_strobe(compiler->circuit, out->strobe, part->strobe);
    }
    free(part);
    return ok;
}

bool compile_not(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    if (!compile_wires(compiler, term->parts.items[0], out))
        return false;
    out->names = NULL;
    for (size_t i = 0; i < out->width; i++)
        out->bits[i] = circuit_not(compiler->circuit, out->bits[i]);
    return true;
}

bool compile_chain(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    enum isa_opcode gate = term->kind == TERM_AND  ? ISA_AND
                           : term->kind == TERM_OR ? ISA_OR
                                                   : ISA_XOR;
    uint16_t *signals = memory_new(term->parts.count, sizeof *signals);
    bool ok = true;

    for (size_t i = 0; ok && i < term->parts.count; i++)
        ok = compile_signal(compiler, term->parts.items[i], &signals[i]);
    out->bits[0] = signals[0];
    for (size_t i = 1; ok && i < term->parts.count; i++)
        out->bits[0] = circuit_gate(compiler->circuit, gate, out->bits[0], signals[i]);
    free(signals);
    return ok;
}

bool slice_word(struct compiler *compiler, const struct term *term, struct node_word *word)
{
    if (!need_wires(compiler, word, term->text))
        return false;
    if (MIN(term->left, term->right) < 0 || (size_t)MAX(term->left, term->right) >= word->width)
        return FAIL(compiler->err, "\"%.200s\" has the bits [%zu:0]; take a range within those",
                    term->text, word->width - 1);

    struct node_word *whole = memory_copy(word, sizeof *word);
    int32_t step = term->left < term->right ? 1 : -1;

    *word = (struct node_word){ .word = term->left != term->right, .strobe = whole->strobe };
    for (int32_t bit = term->left; bit != term->right + step; bit += step)
        word->bits[word->width++] = node_word_bit(whole, (size_t)bit);
    free(whole);
    return true;
}

/* A number is whatever the other operand is, so it is compiled after that. */
static bool compile_number(struct compiler *compiler, const struct term *term, bool sensor,
                           struct node_word *out)
{
    if (term->kind != TERM_CONSTANT)
        return true;
    return sensor ? compile_term(compiler, term, out)
                  : constant_parse(term->text, out, compiler->err);
}

static bool is_number(const struct term *term)
{
    return term->kind == TERM_CONSTANT;
}

static bool refuse_mixture(struct compiler *compiler, const struct term *wires)
{
    const char *name = name_of_term(wires);

    return FAIL(compiler->err,
                "%s%.200s%s is no sensor; a formula has only sensors and numbers, such as mean(W) "
                "or count(S), and words take only + and -",
                name ? "\"" : "", name ? name : "a part of this", name ? "\"" : "");
}

static bool operate(struct compiler *compiler, const struct term *term, struct node_word sides[2],
                    struct node_word *out)
{
    struct term *const *parts = term->parts.items;
    bool formula = sides[0].sensor || sides[1].sensor || !text_is_one_of(term->text, "+ -") ||
                   (is_number(parts[0]) && is_number(parts[1]));

    for (size_t i = 0; i < 2; i++) {
        if (!compile_number(compiler, parts[i], formula, &sides[i]) ||
            !need_width(compiler, sides[i].width, ISA_WORD_BITS, name_of_term(parts[i])))
            return false;
        if (formula && !sides[i].sensor)
            return refuse_mixture(compiler, parts[i]);
    }
    if (formula) {
        out->sensor = out->derived = true;
        out->bits[0] =
            sensors_operate(compiler->circuit, term->text, sides[0].bits[0], sides[1].bits[0]);
    } else {
        logic_add(compiler->circuit, &sides[0], *term->text == '-', &sides[1], out);
        out->strobe = logic_either_strobe(compiler->circuit, sides[0].strobe, sides[1].strobe);
    }
    return true;
}

bool compile_operation(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    struct node_word *sides = memory_new(2, sizeof *sides);
    bool ok = true;

    for (size_t i = 0; ok && i < 2; i++)
        ok = is_number(term->parts.items[i]) ||
             compile_term(compiler, term->parts.items[i], &sides[i]);
    ok = ok && operate(compiler, term, sides, out);
    free(sides);
    return ok;
}
