/* Logic, lists and ranges of bits, and arithmetic on words and on sensors. */
#include <string.h>

#include "base/text.h"
#include "signals-lib/compile/compiling.h"
#include "signals-lib/constant.h"
#include "signals-lib/logic.h"
#include "signals-lib/sensors.h"

static bool check_sized(struct compiler *compiler, const struct term *term)
{
    return term->kind != TERM_LITERAL || (*term->text != '\'' && strchr(term->text, '\'')) ||
           FAIL(compiler->err, "in a list, %.80s needs its number of bits, as in 8'h0f",
                term->text);
}

bool compile_join(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    struct node_word *part = NEW(struct node_word);
    bool ok = true;

    out->word = true;
    out->width = 0;
    for (size_t i = 0; ok && i < term->parts.count; i++) {
        ok = check_sized(compiler, term->parts.items[i]) &&
             compile_wires(compiler, term->parts.items[i], part) &&
             need_width(compiler, out->width + part->width, WORD_BITS_MAX, NULL) &&
             circuit_check_meeting(compiler->circuit, out->strobe, part->strobe, compiler->err);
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

/* A number goes with a word, whose width it takes. */
static bool compile_link(struct compiler *compiler, const struct term *term,
                         const struct node_word *others, struct node_word *out)
{
    if (others->width <= 1 || !term_may_be_number(term))
        return compile_wires(compiler, term, out);
    return constant_parse(term->text, out, compiler->err) && /* which refuses x digits */
           constant_for_word(term->text, others, true, out, compiler->err);
}

/* `names` are those of the two operands. */
static bool apply_gate(struct compiler *compiler, const struct term *chain, const char *names[2],
                       const struct node_word *link, struct node_word *out)
{
    enum isa_opcode gate = chain->kind == TERM_AND  ? ISA_AND
                           : chain->kind == TERM_OR ? ISA_OR
                                                    : ISA_XOR;
    bool of_words = MIN(out->width, link->width) > 1 && !chain->text[1];

    if (!of_words &&
        !(need_signal(compiler, out, names[0]) && need_signal(compiler, link, names[1])))
        return false;
    if (out->width != link->width)
        return FAIL(compiler->err,
                    "%s joins words of one width, and these have %zu and %zu bits; take a range of "
                    "the wider, as in W[%zu:0]",
                    chain->text, out->width, link->width, MIN(out->width, link->width) - 1);
    if (gate == ISA_AND &&
        !circuit_check_meeting(compiler->circuit, out->bits[0], link->bits[0], compiler->err))
        return false;
    for (size_t i = 0; i < out->width; i++)
        out->bits[i] = circuit_gate(compiler->circuit, gate, out->bits[i], link->bits[i]);
    if (of_words)
        out->strobe = logic_either_strobe(compiler->circuit, out->strobe, link->strobe);
    return true;
}

static void start_chain(const struct node_word *link, struct node_word *out)
{
    out->width = link->width;
    out->word = link->width > 1;
    out->strobe = out->word ? link->strobe : ISA_LOW;
    memcpy(out->bits, link->bits, link->width * sizeof *link->bits);
}

/* The second round takes what may be numbers. */
bool compile_chain(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    struct node_word *link = NEW(struct node_word);
    const char *names[2] = { NULL, NULL };
    bool ok = true;

    out->width = 0;
    for (unsigned round = 0; round < 2; round++) {
        for (size_t i = 0; ok && i < term->parts.count; i++) {
            const struct term *part = term->parts.items[i];

            if (term_may_be_number(part) != (round == 1))
                continue;
            names[out->width > 0] = name_of_term(part);
            ok = compile_link(compiler, part, out, link);
            if (ok && out->width == 0)
                start_chain(link, out);
            else
                ok = ok && apply_gate(compiler, term, names, link, out);
        }
    }
    free(link);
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
             (compile_term(compiler, term->parts.items[i], &sides[i]) &&
              need_numbers(compiler, &sides[i], name_of_term(term->parts.items[i])));
    ok = ok && operate(compiler, term, sides, out);
    free(sides);
    return ok;
}
