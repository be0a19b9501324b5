/* What the built-ins take and give, as their rows tell. */
#include <string.h>

#include "pdu/lang/compile/arguments.h"
#include "pdu/lang/compile/typist.h"
#include "signals-lib/results/result.h"

void typist_check_argument(struct typist *typist, const struct syntax *node, char letter,
                           struct shape shape)
{
    const struct {
        const char *letters, *name;
        uint64_t set;
    } uses[] = {
        { "th", typist->units == MAY_IN_CYCLES ? "a number of cycles" : "a time, such as 5ms",
          shape_time(typist->units) | MAY_ZERO },
        { BUILTIN_SIGNAL_LETTERS, "a signal",
          MAY(TYPE_SIGNAL) | MAY(TYPE_STRING) | MAY(TYPE_LIST) },
        { "n", "a number", MAY_NUMBER | MAY_ZERO },
        { "x", "a string", MAY(TYPE_STRING) },
        { "l", "a list", MAY(TYPE_LIST) },
        { "m", "a list, a map or a string", MAY_CONTAINER | MAY(TYPE_STRING) },
    };

    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (strchr(uses[i].letters, letter) && shape_excludes(shape, uses[i].set)) {
            error_set(&typist->err, "this must be %s, not %s", uses[i].name,
                      value_type_name(shape_example(shape)));
            typist_report(typist, node);
        }
    }
}

/*
 * format() and percentile() are tried with none for all but the one argument that says how, if that
 * is written out. So only that one can make them fail.
 */
static void try_call(struct typist *typist, const struct syntax *node, size_t how)
{
    const struct syntax *part = syntax_part(node, how);
    struct value args = value_list();
    struct value given = part->kind == SYNTAX_TEXT ? value_string(part->text)
                         : part->kind == SYNTAX_NUMBER
                             ? VALUE_REAL(quotient_to_double(part->number.num, part->number.den))
                             : value_share(typist_constant_of(typist, part));

    for (size_t i = 0; i < node->parts.count; i++)
        value_add(args, i == how ? given : VALUE_NONE);

    struct call call = { typist->machine->runtime, builtin_at(node->index), args.list->of.items,
                         node->parts.count, .err = &typist->err };

    if ((how == 0 ? given.type == TYPE_STRING : value_is_number(given)) &&
        !call.builtin->run(&call))
        typist_report(typist, node);
    value_release(call.result);
    value_release(args);
}

static struct shape infer_measured(const struct typist *typist, const struct syntax *node,
                                   struct shape signals)
{
    const char *name = builtin_last_word(builtin_at(node->index));
    uint64_t records = shape_results(name, false) |
                       (arguments_given(node, "clock") ? MAY_IN_CYCLES : typist->units) |
                       (arguments_given(node, "duty") ? MAY_OF_DUTIES : 0);
    bool single = measurements[display_find_kind(name)]->records->results[0]->one_a_column &&
                  signals.own & ~MAY(TYPE_LIST);

    return (struct shape){ MAY(TYPE_LIST) | (single ? records : 0), MAY(TYPE_LIST) | records, 1 };
}

/* `items` is what its arguments are, or hold. */
static struct shape infer_result(const struct typist *typist, const struct syntax *node,
                                 struct shape first, struct shape items)
{
    const struct builtin *builtin = builtin_at(node->index);

    switch (builtin->gives) {
    case 'n':
        return SHAPE(MAY_NUMBER);
    case 'N':
        return shape_either(SHAPE(MAY_NUMBER), shape_list_of(MAY_NUMBER | MAY(TYPE_LIST)));
    case 't':
        return SHAPE(shape_time(typist->units));
    case 'b':
        return SHAPE(MAY(TYPE_TRUTH));
    case 'd':
        return SHAPE(MAY(TYPE_DATE));
    case 'x':
        return SHAPE(MAY(TYPE_STRING));
    case 'X':
        return shape_list_of(MAY(TYPE_STRING));
    case '1':
        return first;
    case 'i': /* the spread of dates is a time */
        return shape_either(items, SHAPE(items.own & MAY(TYPE_DATE) ? MAY(TYPE_TIME) : 0));
    case 'I':
        return shape_either(shape_list_of(0), shape_holding(first.own & MAY(TYPE_MAP), items));
    case 'h':
        return shape_holding(MAY(TYPE_RECORD) | MAY_HANDLE, infer_measured(typist, node, first));
    case 'r':
        return builtin->run == builtin_stop
                   ? (struct shape){ first.inner, first.inner, first.sites }
                   : infer_measured(typist, node, first);
    default:
        return builtin->run == builtin_transfer
                   ? SHAPE(MAY(TYPE_RECORD) | MAY_TRANSFER | typist->units)
                   : SHAPE_ANY;
    }
}

struct shape typist_infer_builtin(struct typist *typist, const struct syntax *node)
{
    const struct builtin *builtin = builtin_at(node->index);
    struct shape first = SHAPE(0);
    struct shape items = SHAPE(0);

    for (size_t i = 0; i < node->parts.count; i++) {
        const struct syntax *part = syntax_part(node, i);

        if (part->left_out)
            continue;
        if (i == 0 && builtin->run == builtin_expect) {
            typist_check_condition(typist, part);
            continue;
        }

        struct shape shape = typist_infer(typist, part);

        /* A bus's functions take times under a display's own clock too. */
        if (!(builtin->traits & TRAIT_BUILDS))
            typist_check_argument(typist, part, builtin_letter(builtin, i), shape);
        if (i == 1 && builtin->run == builtin_append)
            typist_store_in(typist, first, shape);
        first = i == 0 ? shape : first;
        if (i == 0 || strchr(builtin->arguments, '*'))
            items = shape_either(items, shape_either(typist_item_of(typist, shape),
                                                     (struct shape){ shape.own & ~MAY_CONTAINER,
                                                                     shape.inner, shape.sites }));
    }
    if (typist->faults && (builtin->run == builtin_format || builtin->run == builtin_percentile))
        try_call(typist, node, builtin->run == builtin_percentile);
    return infer_result(typist, node, first, items);
}
