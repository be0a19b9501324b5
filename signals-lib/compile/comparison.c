/* Comparisons: of a word with a word or a number, and of a sensor with a number. */
#include "base/text.h"
#include "signals-lib/compile/compiling.h"
#include "signals-lib/constant.h"
#include "signals-lib/logic.h"
#include "signals-lib/sensors.h"

static bool compile_right(struct compiler *compiler, const struct term *term,
                          const struct node_word *left, struct node_word *out)
{
    const struct term *right = term->parts.items[1];
    const struct term *subject = term->parts.items[0];
    bool equality = text_is_one_of(term->text, "== !=");

    if ((right->kind == TERM_LITERAL || !equality) &&
        !need_numbers(compiler, left, name_of_term(subject)))
        return false;
    if (right->kind != TERM_LITERAL)
        return compile_wires(compiler, right, out);
    if (constant_for_word(right->text, left, equality, out, compiler->err))
        return true;
    return subject->kind == TERM_NAME && FAIL_AT(compiler->err, "\"%.200s\"", subject->text);
}

/* A word that has a strobe is compared only at the ticks that give it a value. */
static bool compare(struct compiler *compiler, const struct term *term, struct node_word *left,
                    struct node_word *right, uint16_t *out)
{
    struct circuit *circuit = compiler->circuit;
    bool by_name = false;

    if (!compile_by_name(compiler, term, left, out, &by_name) ||
        (!by_name && !compile_right(compiler, term, left, right)))
        return false;

    uint16_t strobe = logic_either_strobe(circuit, left->strobe, right->strobe);

    if (!by_name)
        *out = logic_compare(circuit, left, term->text, right);
    if (strobe != ISA_LOW)
        *out = circuit_gate(circuit, ISA_AND, *out, strobe);
    return true;
}

static bool starts_with_number(const struct scope *scope, const struct term *term)
{
    const struct term *left = term->parts.items[0];

    return term_may_be_number(left) && term->parts.items[1]->kind != TERM_LITERAL &&
           (left->kind == TERM_LITERAL ||
            !scope_find_probe(scope, left->text, &(struct error){ 0 }));
}

/* "8 < W" is "W > 8". */
static bool compile_mirrored(struct compiler *compiler, const struct term *term,
                             struct node_word *out)
{
    const char *sign = term->text;
    char mirrored[] = { (char)(*sign == '<' ? '>' : *sign == '>' ? '<' : *sign), sign[1], '\0' };
    struct term number = { .kind = TERM_LITERAL, .text = term->parts.items[0]->text };
    struct term *parts[] = { term->parts.items[1], &number };

    return compile_comparison(
        compiler,
        &(struct term){ .kind = TERM_COMPARE, .text = mirrored, .parts = { parts, 2, 2 } }, out);
}

/* In `idle == task`, what is no signal may be a name of the other side's. */
static bool compare_reversed(struct compiler *compiler, const struct term *term,
                             struct node_word *word, struct node_word *room, uint16_t *out)
{
    struct term *parts[] = { term->parts.items[1], term->parts.items[0] };
    struct term reversed = { .kind = term->kind, .text = term->text, .parts = { parts, 2, 2 } };
    struct error first = *compiler->err;

    if (parts[1]->kind != TERM_NAME || first.code != ERROR_NO_SUCH_SIGNAL ||
        !text_is_one_of(term->text, "== !="))
        return false;
    if (parts[0]->kind != TERM_LITERAL && compile_wires(compiler, parts[0], word) &&
        compare(compiler, &reversed, word, room, out))
        return true;
    *compiler->err = first;
    return false;
}

bool compile_comparison(struct compiler *compiler, const struct term *term, struct node_word *out)
{
    if (starts_with_number(compiler->scope, term))
        return compile_mirrored(compiler, term, out);

    struct node_word *left = NEW(struct node_word);
    struct node_word *right = NEW(struct node_word);
    bool ok = compile_term(compiler, term->parts.items[0], left);

    if (ok && left->sensor) {
        ok = sensors_compare(compiler->circuit, left, term, out->bits, compiler->err);
    } else if (ok) {
        ok = compare(compiler, term, left, right, out->bits);
    } else {
        ok = compare_reversed(compiler, term, left, right, out->bits);
    }
    free(left);
    free(right);
    return ok;
}
