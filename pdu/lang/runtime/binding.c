#include "pdu/lang/runtime/binding.h"

#include <string.h>

#include "base/text.h"
#include "pdu/lang/runtime/state.h"
#include "pdu/measure/nodes.h"
#include "signals-lib/library_edit.h"

static void set_library(struct runtime *runtime, struct library *library)
{
    library_free(runtime->library);
    runtime->library = library;
    runtime->origin->scope->library = library;
}

static bool add_to_library(struct runtime *runtime, const char *name, const char *text,
                           struct error *err)
{
    struct library *library = library_edit(
        runtime->library,
        &(struct library_edit){ .kind = EDIT_REDEFINE, .name = name, .text = text }, err);

    if (library)
        set_library(runtime, library);
    return library != NULL;
}

static bool check_definition(struct runtime *runtime, const struct syntax *node,
                             struct faults *faults)
{
    const struct syntax *name = syntax_part(node, 0);
    const struct syntax *expression = syntax_part(node, 1);
    const struct scope *scope = runtime->wires ? runtime->origin->scope : NULL;
    struct error err;

    for (size_t i = 0; !runtime->settings.interactive && i < runtime->definitions.count; i++)
        if (strcmp(runtime->definitions.items[i].name, name->text) == 0)
            return faults_add(faults, name->place, "this is defined twice; rename one");
    if (scope && scope_has_name(scope, name->text) && !library_find(runtime->library, name->text))
        return faults_add(faults, name->place,
                          "the source has a probe of this name; rename the definition");
    return !scope || scope_check(scope, expression->text, node->index == 0, NULL, &err) ||
           faults_add(faults, expression->place, "%s", err.text);
}

static bool define(struct runtime *runtime, const struct syntax *node, struct faults *faults)
{
    const char *name = syntax_part(node, 0)->text;
    const char *text = syntax_part(node, 1)->text;
    struct error err;

    if (!check_definition(runtime, node, faults))
        return false;
    if (library_find(runtime->library, name))
        signals_forget(runtime->signals);
    if (!add_to_library(runtime, name, text, &err))
        return faults_add(faults, syntax_part(node, 1)->place, "%s", err.text);
    ARRAY_PUSH(runtime->definitions, { memory_text(name), memory_text(text) });

    struct signal *signal = runtime->wires ? signals_get(runtime->signals, name, &err) : NULL;

    return !runtime->wires || (signal && binding_bind(runtime, VALUE_SIGNAL(signal), 'v', &err)) ||
           faults_add(faults, node->place, "%s", err.text);
}

static bool define_all(struct runtime *runtime, const struct syntax *node, struct faults *faults)
{
    if (node->kind == SYNTAX_DEFINITION)
        return define(runtime, node, faults);
    for (size_t i = 0; i < node->parts.count; i++)
        if (!define_all(runtime, syntax_part(node, i), faults))
            return false;
    return true;
}

bool binding_define(struct runtime *runtime, const struct library *base, const struct syntax *tree,
                    struct faults *faults)
{
    char *texts[] = { runtime->library ? library_text(runtime->library) : NULL, library_text(base),
                      NULL };
    struct error err;
    struct library *copy = library_parse(library_path(base), texts[1], library_source(base), &err);
    bool ok = copy != NULL;

    if (copy)
        set_library(runtime, copy);
    for (size_t i = 0; ok && i < runtime->definitions.count; i++)
        ok = add_to_library(runtime, runtime->definitions.items[i].name,
                            runtime->definitions.items[i].text, &err);
    texts[2] = ok ? library_text(runtime->library) : NULL;
    if (ok && texts[0] && strcmp(texts[0], texts[2]) != 0)
        signals_forget(runtime->signals);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    return ok ? define_all(runtime, tree, faults) : faults_add_plain(faults, &err);
}

static bool check_counted(struct runtime *runtime, const struct signal *signal, struct error *err)
{
    struct display display = { .kind = DISPLAY_ACTIVITY };

    words_add(&display.signals, signal->text);

    bool ok = origin_check(runtime->origin, &display, err);

    display_free(&display);
    return ok;
}

static bool bind_to_wires(struct runtime *runtime, struct signal *signal, char use,
                          struct error *err)
{
    const struct scope *scope = runtime->origin->scope;

    if (use == 'o')
        return scope_find_output(scope, signal->text, err) != NULL;
    if (strchr("sw", use) && (scope_find_companion(scope, signal->text, PROBE_EACH_SUFFIX) ||
                              (use == 'w' && scope_is_sensor(scope, signal->text) &&
                               scope_find_companion(scope, signal->text, PROBE_NOW_SUFFIX))))
        return true; /* a timer has a spectrum, and a gauge a word map */
    if (strchr("cfv", use) &&
        (scope_is_pattern(scope, signal->text) || scope_is_sensor(scope, signal->text))) {
        if (!check_counted(runtime, signal, err))
            return false;
    } else if (!signals_compile(runtime->signals, signal, wires_circuit(runtime->wires), err) ||
               (strchr(signal->event ? "cf" : "scf", use) && !signal_check_one_bit(signal, err))) {
        return false;
    }
    signal_list_add(&runtime->uses.named, signal);
    if (use == 'c')
        signal_list_add(&runtime->uses.counted, signal);
    if (use == 'p')
        signal_list_add(&runtime->uses.kept, signal);
    return true;
}

/*
 * What a measuring function needs depends on its options, and is looked up when it is called. On a
 * fleet a signal may yet come, so one that nobody has is worth only a note.
 */
static bool bind_to_results(struct runtime *runtime, struct signal *signal, char use,
                            struct error *err)
{
    struct origin *origin = runtime->origin;
    const char *text = signal->text;
    bool of_nodes = origin_can(origin, ORIGIN_NODES) && !strchr(text, '/') &&
                    (strpbrk(text, "@*?") || nodes_find(origin, text));

    if (*text == '@' && origin_can(origin, ORIGIN_NODES) && !origin_can(origin, ORIGIN_FLEET))
        return FAIL(err, "a diskette does not keep the groups; name the nodes with a pattern");
    if (!strchr("cfv", use))
        return true;
    if (!of_nodes && !check_counted(runtime, signal, err)) {
        if (use == 'v' && (runtime->program.traits & TRAIT_MEASURES))
            return true;
        if (!origin_can(origin, ORIGIN_FLEET) || !strchr(text, '/'))
            return false;
        notes_say(&runtime->notes_once, "%s; waiting for one that does", err->text);
    }
    signal_list_add(&runtime->uses.named, signal);
    if (use == 'c')
        signal_list_add(&runtime->uses.counted, signal);
    return true;
}

bool binding_bind(struct runtime *runtime, struct value value, char use, struct error *err)
{
    if (use == 'd')
        return value.type == TYPE_REAL || binding_bind(runtime, value, 't', err);

    bool wants_signal = strchr(BUILTIN_SIGNAL_LETTERS "oa", use);

    if (value.type == TYPE_UNSET) {
        if (use == 'p')
            binding_expect(runtime, use);
        return true;
    }
    if ((use == 't' || use == 'h') && value.type != TYPE_SIGNAL) {
        struct ticks ticks = { 0 };
        bool ok = scale_ticks(&runtime->scale, value, &ticks, err);

        runtime->uses.past = MAX(runtime->uses.past, use == 'h' ? ticks.ceil : 0);
        return ok;
    }
    if (use == 'a' && runtime->wires && !runtime->info->growing)
        return FAIL(err, "only the programs of soft: have actuators and information levels");
    if (use == 'a' || (!wants_signal && value.type != TYPE_SIGNAL))
        return true;

    struct signal *signal = use == 'o' && value.type == TYPE_WHOLE
                                ? signals_get(runtime->signals, wide_label(value.whole).text, err)
                                : signals_of(runtime->signals, value, err);

    if (!signal)
        return false;
    signal->fixed = true;
    return (runtime->wires ? bind_to_wires : bind_to_results)(
        runtime, signal, (char)(wants_signal ? use : 'v'), err);
}

bool binding_check_quantity(struct runtime *runtime, struct value value, bool sensor,
                            struct error *err)
{
    struct signal *signal = signals_of(runtime->signals, value, err);
    struct display display = { .kind = DISPLAY_ACTIVITY };

    if (!signal || strpbrk(signal->text, "@*?"))
        return true;
    words_add(&display.signals, signal->text);

    struct measurement *trial =
        origin_add(runtime->origin, &(struct request){ .display = &display }, err);
    bool fits =
        !trial || trial->plan->columns.count != 1 || trial->plan->columns.items->sensor == sensor;

    origin_remove(runtime->origin, trial);
    display_free(&display);
    return fits || FAIL(err, "\"%.200s\" is a %s", signal->text,
                        sensor ? "signal; see duty()" : "sensor; see value()");
}

void binding_expect(struct runtime *runtime, char use)
{
    runtime->uses.counts_others |= use == 'c';
    runtime->uses.keeps_others |= use == 'p';

    if (use == 'h')
        runtime->uses.past = TICK_NEVER;
}
