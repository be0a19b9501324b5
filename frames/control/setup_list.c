#include "frames/control/setup_list.h"

#include <string.h>

#include "isa/bus.h"

static void offer(struct choices *choices, const char *name)
{
    if (choices_admit(choices, name) && words_find(&choices->names, name) == choices->names.count)
        words_add(&choices->names, name);
}

/* NULL unless it is a bus. */
static const struct bus_info *bus_of(const struct scope *scope, const char *signal)
{
    const struct definition *definition = library_find(scope->library, signal);
    const char *text = definition ? definition->expression : signal;
    char *call = memory_slice(text, strcspn(text, "( "));
    const struct bus_info *bus = scope_is_bus(scope, signal) ? bus_find(call) : NULL;

    free(call);
    return bus;
}

/* Its lines and settings decide which it has. */
static void add_fields(struct choices *choices, const struct scope *scope, const char *signal,
                       bool as_keys)
{
    const struct bus_info *bus = bus_of(scope, signal);

    for (size_t i = BUS_DATA; bus && bus->fields[i].name; i++) {
        char *field = memory_format("%s.%s", signal, bus->fields[i].name);

        if ((!as_keys || bus->fields[i].kind >= BUS_FIELD_WORDS) &&
            scope_check(scope, field, false, NULL, &(struct error){ 0 }))
            offer(choices, as_keys ? bus->fields[i].name : field);
        free(field);
    }
    if (bus && as_keys)
        offer(choices, bus->fields[BUS_ERROR].name);
}

void setup_list_add_buses(struct choices *choices, const struct screen *screen, bool words)
{
    const struct overview *overview = screen_model(screen)->overview;

    for (size_t i = 0; overview && i < overview->rows.count; i++) {
        const struct overview_row *row = &overview->rows.items[i];

        if (row->kind == OVERVIEW_BUS && words)
            add_fields(choices, &screen->station->scope, row->signal, false);
        else if (row->kind == OVERVIEW_BUS && !row->own)
            offer(choices, row->signal);
    }
}

void setup_list_add_keys(struct choices *choices, const struct scope *scope, const char *signal)
{
    add_fields(choices, scope, signal, true);
}

char *setup_list_inverse(const struct scope *scope, const char *signal)
{
    bool named = scope_has_name(scope, signal);
    struct term *term = named ? NULL : expression_parse(signal, &(struct error){ 0 });
    bool inverted = term && term->kind == TERM_NOT && *signal == '!';
    char *quoted = named ? expression_quote(signal) : NULL;
    char *inverse = inverted ? memory_text(signal + 1)
                    : named  ? memory_format("!%s", quoted)
                             : memory_format(strpbrk(signal, "&|^=<>") ? "!(%s)" : "!%s", signal);

    term_free(term);
    free(quoted);
    return inverse;
}
