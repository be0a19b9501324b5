#include "signals-lib/scope.h"

#include <string.h>

#include "base/text.h"
#include "signals-lib/expression.h"

bool scope_has_probe(const struct scope *scope, const char *name)
{
    pin_list pins = { 0 };
    bool found = probes_find(scope->probes, name, &pins);

    free(pins.items);
    return found;
}

bool scope_has_name(const struct scope *scope, const char *name)
{
    return library_find(scope->library, name) || scope_has_probe(scope, name);
}

static bool has_call(const struct term *term)
{
    bool found = term->kind == TERM_CALL;

    for (size_t i = 0; !found && i < term->parts.count; i++)
        found = has_call(term->parts.items[i]);
    return found;
}

/* As "count(a)*8" is, even without spaces. */
static bool is_formula_of_calls(const char *text)
{
    struct term *term = strchr(text, '(') ? formula_parse(text, &(struct error){ 0 }) : NULL;
    bool is = term && has_call(term);

    term_free(term);
    return is;
}

bool scope_is_pattern(const struct scope *scope, const char *text)
{
    return strpbrk(text, "*?") && !strchr(text, '"') && !strstr(text, " * ") &&
           !scope_has_probe(scope, text) && !is_formula_of_calls(text);
}

bool scope_is_clock(const struct scope *scope, struct pin pin)
{
    return scope->clock_probe == UINT64_C(1) + probes_id(scope->probes, pin);
}

static bool has_number_or_sensor(const struct scope *scope, const struct term *term)
{
    const struct probe *probe =
        term->kind == TERM_NAME ? scope_find_probe(scope, term->text, &(struct error){ 0 }) : NULL;
    const struct definition *defined =
        term->kind == TERM_NAME ? library_find(scope->library, term->text) : NULL;
    bool found = term->kind == TERM_CONSTANT || (probe && probe->kind == PROBE_SENSOR) ||
                 (defined && defined->sensor);

    for (size_t i = 0; !found && i < term->parts.count; i++)
        found = has_number_or_sensor(scope, term->parts.items[i]);
    return found;
}

bool scope_resembles_formula(const struct scope *scope, const char *pattern)
{
    struct term *term = formula_parse(pattern, &(struct error){ 0 });
    bool resembles = term && has_number_or_sensor(scope, term);

    term_free(term);
    return resembles;
}

bool scope_need_name(const struct scope *scope, struct value_names *names, const char *word,
                     const char *text, struct error *err)
{
    if (!value_names_find_text(names, text, NULL) && scope->search &&
        !scope->search(scope->search_context, names, text, err))
        return false;
    return value_names_find_text(names, text, NULL) || value_names_refuse(names, word, text, err);
}

const struct probe *scope_find_probe(const struct scope *scope, const char *name, struct error *err)
{
    bool several = false;
    char *full = scope_has_probe(scope, name)
                     ? memory_text(name)
                     : probes_find_loosely(scope->probes, name, &several, err);
    pin_list pins = { 0 };
    const struct probe *probe = full && probes_find(scope->probes, full, &pins)
                                    ? probes_entry(scope->probes, pins.items[0].entry)
                                    : NULL;

    free(pins.items);
    free(full);
    return probe;
}

const struct probe *scope_find_companion(const struct scope *scope, const char *name,
                                         const char *suffix)
{
    const struct probe *probe =
        library_find(scope->library, name) ? NULL : scope_find_probe(scope, name, NULL);

    if (!probe)
        return NULL;

    bool indexed = probe->vector && probe_width(probe) == 1; /* as a gauge called "queue[2]" is */
    char *full =
        memory_format("%s%s%s", probe->name, indexed ? label_printf("[%d]", probe->left).text : "",
                      text_ends_with(probe->name, suffix) ? "" : suffix);

    probe = scope_has_probe(scope, full) ? scope_find_probe(scope, full, NULL) : NULL;
    free(full);
    return probe && (probe->kind == PROBE_WORD || probe->kind == PROBE_DURATIONS) ? probe : NULL;
}

const struct probe *scope_find_output(const struct scope *scope, const char *name,
                                      struct error *err)
{
    const struct probes *probes = scope->probes;
    const struct definition *alias = library_find(scope->library, name);
    struct buffer others = { 0 };

    if (alias && alias->term->kind == TERM_NAME)
        return scope_find_output(scope, alias->term->text, err);
    for (size_t i = 0; i < probes_entry_count(probes); i++) {
        const struct probe *probe = probes_entry(probes, i);

        if (probe->kind == PROBE_OUTPUT && strcasecmp(probe->name, name) == 0) {
            buffer_free(&others);
            return probe;
        }
        if (probe->kind == PROBE_OUTPUT)
            buffer_printf(&others, " %.60s", probe->name);
    }
    error_set(err, "the source has no output \"%.100s\"; %s%s", name,
              others.size ? "it has" : "only GPIO lines and serial ports can have one",
              buffer_text(&others));
    buffer_free(&others);
    return NULL;
}
