#include "pdu/lang/builtins/functions.h"

#include <string.h>

#include "base/text.h"
#include "pdu/lang/runtime/state.h"

struct builtin builtin_of_function(const struct function *function)
{
    struct buffer letters = { 0 };
    struct buffer names = { 0 };
    bool repeats = false;

    for (const struct parameter *each = function->parameters; each->kind; each++) {
        const char *letter = each->kind == PARAMETER_TIME ? "t" : "b";

        if (!repeats)
            buffer_printf(&letters, "%s%s%s", each->name && names.size == 0 ? "/" : "", letter,
                          each->repeats ? "*" : "");
        if (each->name)
            buffer_printf(&names, "%s%s", names.size ? " " : "", each->name);
        repeats |= each->repeats;
    }
    return (struct builtin){ function->name,         buffer_text(&letters),
                             buffer_text(&names),    TRAIT_BUILDS,
                             builtin_panel_function, function->synopsis,
                             function->effect,       'v' };
}

/* The arguments that have names are the last of a call, and one that repeats fills the rest. */
static const struct parameter *parameter_of(const struct function *function, size_t index,
                                            size_t count)
{
    size_t all = 0;
    size_t unnamed = 0;

    for (; function->parameters[all].kind; all++)
        unnamed += !function->parameters[all].name;

    bool named = unnamed < all && count - index <= all - unnamed && index >= unnamed;

    return &function->parameters[named ? all - (count - index) : MIN(index, unnamed - 1)];
}

/* A bare word, such as the `even` of `parity: even`, has been taken for a signal's name. */
static bool add_literal(struct call *call, size_t index, enum parameter_kind kind,
                        struct buffer *text)
{
    struct value arg = call->args[index];
    struct label typed = { "" };
    i128 number = 0;

    if (kind == PARAMETER_TIME) {
        if (!scale_typed(&call->runtime->scale, arg, &typed, call->err))
            return false;
    } else if (kind != PARAMETER_NUMBER && (arg.type == TYPE_STRING || arg.type == TYPE_SIGNAL)) {
        char *quoted =
            expression_quote(arg.type == TYPE_STRING ? arg.string->text : arg.signal->text);

        buffer_add_text(text, quoted);
        free(quoted);
    } else if (value_to_whole(arg, &number)) {
        typed = wide_label(number);
    } else if (kind == PARAMETER_RATE && value_is_number(arg)) {
        typed = units_exact(value_real(arg));
    } else {
        return call_refuse(call, index, kind == PARAMETER_TEXT ? "a string" : "a whole number");
    }
    buffer_add_text(text, typed.text);
    return true;
}

static bool add_argument(struct call *call, const struct function *function, size_t index,
                         struct buffer *text)
{
    const struct parameter *parameter = parameter_of(function, index, call->count);
    struct signals *signals = call->runtime->signals;

    buffer_printf(text, "%s%s%s", index ? ", " : "", parameter->name ? parameter->name : "",
                  parameter->name ? ": " : "");
    if (parameter_is_literal(parameter))
        return add_literal(call, index, parameter->kind, text);

    struct signal *signal = signals_of(signals, call->args[index], call->err);

    /* Without brackets, a number has the name under which a user would have recorded it. */
    if (signal && function->gives == GIVES_NUMBER && strpbrk(signal->text, "&|^=<>+") &&
        !(call->runtime->origin && scope_has_name(call->runtime->origin->scope, signal->text)))
        buffer_add_text(text, signal->text);
    else if (signal)
        signals_add_operand(signals, signal, text);
    return signal != NULL;
}

BUILTIN(panel_function)
{
    const struct function *function = function_find(call->builtin->name);
    struct buffer text = { 0 };

    buffer_printf(&text, "%s(", function->name);
    for (size_t i = 0; i < call->count; i++) {
        if (call->args[i].type != TYPE_UNSET && !add_argument(call, function, i, &text)) {
            buffer_free(&text);
            return false;
        }
    }
    buffer_add_text(&text, ")");

    struct runtime *runtime = call->runtime;
    /* What has a memory begins to fill it at once, if the program is running and has not moved. */
    bool begins = call->place && runtime->wires && runtime->now == runtime->range.start &&
                  function->gives != GIVES_NUMBER;

    return signals_finish(runtime->signals, &text, &call->result, call->err) &&
           (!begins || runtime_compile(runtime, call->result.signal, call->err));
}
