#include "signals-lib/hierarchy.h"

#include <string.h>

#include "base/text.h"

/* Columns that follow each other in one scope. */
struct stretch {
    const char *scope; /* the start of a name */
    size_t length;     /* with its last dot */
    size_t first, count;
};

/* An escaped name, such as a flattened netlist's \cpu.pc, has its dots to itself. */
const char *hierarchy_next_dot(const char *name)
{
    const char *dot = *name == '\\' ? NULL : strchr(name, '.');

    return dot && dot > name && dot[1] ? dot : NULL;
}

const char *hierarchy_last_part(const char *name)
{
    for (const char *dot; (dot = hierarchy_next_dot(name));)
        name = dot + 1;
    return name;
}

bool hierarchy_matches(const char *pattern, const char *name)
{
    const char *dot = strrchr(name, '.');

    return text_matches(pattern, name) ||
           (dot && !strchr(pattern, '.') && text_matches(pattern, dot + 1));
}

static size_t common_length(const struct stretch *a, const struct stretch *b)
{
    size_t at = 0;

    while (at < MIN(a->length, b->length) && a->scope[at] == b->scope[at])
        at++;
    return at;
}

static int compare_stretches(const void *first, const void *second)
{
    const struct stretch *a = first;
    const struct stretch *b = second;
    size_t at = common_length(a, b);

    if (at == a->length || at == b->length)
        return a->length != b->length ? COMPARE(a->length, b->length) : COMPARE(a->first, b->first);

    size_t a_digits = strspn(a->scope + at, "0123456789");
    size_t b_digits = strspn(b->scope + at, "0123456789");

    return a_digits != b_digits ? COMPARE(a_digits, b_digits) : COMPARE(a->scope[at], b->scope[at]);
}

static void move(const struct stretch *from, const struct stretch *to,
                 const struct hierarchy_visitor *visitor)
{
    size_t shared = common_length(from, to);

    while (shared > 0 && from->scope[shared - 1] != '.')
        shared--;
    for (size_t at = shared; at < from->length; at++)
        if (from->scope[at] == '.')
            visitor->leave(visitor->context);
    for (size_t length = 0; shared < to->length; shared += length + 1) {
        length = strcspn(to->scope + shared, ".");
        visitor->enter(visitor->context, to->scope + shared, length);
    }
}

void hierarchy_walk(const struct column *columns, size_t count,
                    const struct hierarchy_visitor *visitor)
{
    static const struct stretch outside = { .scope = "" };
    const struct stretch *last = &outside;
    ARRAY(struct stretch) stretches = { 0 };

    for (size_t i = 0; i < count; i++) {
        const char *name = columns[i].name;
        struct stretch own = { name, (size_t)(hierarchy_last_part(name) - name), i, 1 };
        struct stretch *before = i > 0 ? &stretches.items[stretches.count - 1] : NULL;

        if (before && before->length == own.length && memcmp(before->scope, name, own.length) == 0)
            before->count++;
        else
            ARRAY_PUSH(stretches, own);
    }
    if (stretches.count > 1)
        qsort(stretches.items, stretches.count, sizeof *stretches.items, compare_stretches);
    for (size_t i = 0; i < stretches.count; last = &stretches.items[i++]) {
        const struct stretch *next = &stretches.items[i];

        move(last, next, visitor);
        for (size_t j = next->first; j < next->first + next->count; j++)
            visitor->column(visitor->context, j, columns[j].name + next->length);
    }
    move(last, &outside, visitor);
    free(stretches.items);
}
