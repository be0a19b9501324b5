#include "signals-lib/term.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "signals-lib/function.h"

void term_free(struct term *term)
{
    if (!term)
        return;
    for (size_t i = 0; i < term->parts.count; i++)
        term_free(term->parts.items[i]);
    free(term->parts.items);
    free(term->text);
    free(term->source);
    free(term);
}

static bool gives(const struct term *term, enum function_result result)
{
    return term->kind == TERM_CALL && term->function->gives == result;
}

/* Arithmetic on names alone may be on words too. */
bool term_is_formula(const struct term *term)
{
    if (term->kind != TERM_OPERATION)
        return term->kind == TERM_CONSTANT || gives(term, GIVES_NUMBER);
    for (size_t i = 0; i < term->parts.count; i++)
        if (term->parts.items[i]->kind != TERM_NAME && !term_is_formula(term->parts.items[i]))
            return false;
    return true;
}

bool term_is_word(const struct term *term)
{
    if (term->kind == TERM_NOT || term->kind == TERM_AND || term->kind == TERM_XOR ||
        term->kind == TERM_OR || gives(term, GIVES_LIKE_FIRST))
        return term_is_word(term->parts.items[0]);
    if (term->kind == TERM_OPERATION)
        return !term_is_formula(term);
    return term->kind == TERM_JOIN || term->kind == TERM_NAMED || term->kind == TERM_SYMBOLS ||
           gives(term, GIVES_WORD) || term->left != term->right;
}

bool term_may_be_number(const struct term *term)
{
    return term->kind == TERM_LITERAL || (term->kind == TERM_NAME && term->length > 0 &&
                                          strspn(term->text, "0123456789") == term->length);
}

bool term_has_fields(const struct term *term)
{
    return gives(term, GIVES_FIELDS);
}

void term_mark_values(struct term *term, const char *name)
{
    struct term *right = term->kind == TERM_COMPARE ? term->parts.items[1] : NULL;

    if (right && right->kind == TERM_NAME && strcmp(right->text, name) == 0)
        right->kind = TERM_VALUE;
    for (size_t i = 0; i < term->parts.count; i++)
        term_mark_values(term->parts.items[i], name);
}

bool term_visit_names(const struct term *term,
                      bool (*visit)(const struct term *name, void *context), void *context)
{
    if (term->kind == TERM_NAME || term->kind == TERM_RANGE)
        return visit(term, context);
    for (size_t i = 0; i < term->parts.count; i++)
        if (!term_visit_names(term->parts.items[i], visit, context))
            return false;
    return true;
}

bool term_can_mean(const struct term *term, const char *name)
{
    if (!text_starts_with(name, term->text))
        return false;

    const char *rest = name + strlen(term->text);
    long index = strtol(rest, NULL, 10);

    return !*rest ||
           (term->kind == TERM_RANGE && strcmp(rest, label_printf("%ld", index).text) == 0 &&
            index >= MIN(term->left, term->right) && index <= MAX(term->left, term->right));
}
