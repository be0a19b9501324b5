/* Compiles a call's arguments, as its function's row describes them, and hands them over. */
#include <string.h>

#include "signals-lib/compile/compiling.h"
#include "signals-lib/function.h"

static bool read_literal(struct function_call *call, const struct parameter *parameter,
                         struct argument *out)
{
    out->text = out->term->text;
    switch (parameter->kind) {
    case PARAMETER_NUMBER:
        return units_parse_whole(out->text, parameter->least, parameter->most, &out->number,
                                 call->err);
    case PARAMETER_TIME:
        return timebase_parse(&call->scope->timebase, out->text, &out->ratio, call->err);
    case PARAMETER_RATE:
        return units_parse_rate(out->text, &out->ratio, call->err);
    default:
        return true;
    }
}

static bool compile_argument(struct function_call *call, const struct term *term)
{
    const struct parameter *parameter = term->parameter;
    struct argument *out = &call->arguments[parameter - call->function->parameters];
    enum parameter_kind kind = parameter->kind;

    out->term = term;
    if (parameter_is_literal(parameter))
        return read_literal(call, parameter, out);
    if (!out->word)
        out->word = NEW(struct node_word);
    if (!(kind == PARAMETER_VALUE ? compile_term : compile_wires)(call->compiler, term, out->word))
        return false;
    if (kind != PARAMETER_SIGNAL)
        return kind == PARAMETER_WIDE ||
               need_width(call->compiler, out->word->width, ISA_WORD_BITS, name_of_term(term));
    if (out->word->strobe != ISA_LOW && (!parameter->name || strcmp(parameter->name, "on") == 0))
        *out->word =
            (struct node_word){ .width = 1, .bits = { node_word_event(call->circuit, out->word) } };
    out->node = out->word->bits[0];
    if (!parameter->name)
        ARRAY_PUSH(call->signals, out->node);
    return need_signal(call->compiler, out->word, name_of_term(term));
}

bool compile_call(struct compiler *compiler, const struct term *term, const char *field,
                  struct node_word *out)
{
    struct function_call call = { .function = term->function,
                                  .field = field,
                                  .scope = compiler->scope,
                                  .circuit = compiler->circuit,
                                  .compiler = compiler,
                                  .err = compiler->err };
    bool ok = true;

    for (size_t i = 0; ok && i < term->parts.count; i++)
        ok = compile_argument(&call, term->parts.items[i]);
    if (ok && term->function->gives == GIVES_NUMBER && call.arguments[0].word)
        ok = need_numbers(compiler, call.arguments[0].word, name_of_term(call.arguments[0].term));
    memset(out, 0, sizeof *out);
    out->width = 1;
    ok = ok && term->function->compile(&call, out);
    for (size_t i = 0; i < FUNCTION_PARAMETERS; i++)
        free(call.arguments[i].word);
    free(call.signals.items);
    return ok;
}

bool scope_is_bus(const struct scope *scope, const char *text)
{
    struct term *term = expression_parse(text, &(struct error){ 0 });
    bool is_bus =
        term && (term_has_fields(term) ||
                 (term->kind == TERM_NAME && find_call_with_fields(scope->library, term->text)));

    term_free(term);
    return is_bus;
}

const struct term *find_call_with_fields(const struct library *library, const char *name)
{
    const struct definition *definition = library_find(library, name);

    while (definition && definition->term->kind == TERM_NAME)
        definition = library_find(library, definition->term->text);
    return definition && term_has_fields(definition->term) ? definition->term : NULL;
}
