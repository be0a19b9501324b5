#include "frames/widgets/choices.h"

#include <string.h>

#include "base/text.h"
#include "signals-lib/function.h"

void choices_free(struct choices *choices)
{
    words_free(&choices->names);
    free(choices->filter);
    *choices = (struct choices){ 0 };
}

bool choices_admit(const struct choices *choices, const char *name)
{
    return !choices->filter || strcasestr(name, choices->filter) ||
           text_matches(choices->filter, name);
}

static void offer(struct choices *choices, const char *name)
{
    if (choices->names.count < CHOICES_MAX && choices_admit(choices, name))
        words_add(&choices->names, name);
}

void choices_add(struct choices *choices, const struct scope *scope, unsigned kinds)
{
    struct buffer name = { 0 };

    for (size_t i = 0; (kinds & CHOOSE_LIBRARY) && i < library_line_count(scope->library); i++) {
        const struct library_line *line = library_line(scope->library, i);

        if (line->kind == LINE_DEFINITION && line->applies &&
            (!line->definition.word || (kinds & CHOOSE_VECTORS)))
            offer(choices, line->definition.name);
    }
    for (struct pin pin = PIN_BEFORE_FIRST;
         (kinds & CHOOSE_PROBES) && choices->names.count < CHOICES_MAX &&
         probes_next_of(scope->probes,
                        PROBE_QUANTITIES | 1U << PROBE_REAL |
                            (kinds & CHOOSE_VECTORS ? 1U << PROBE_WORD : 0),
                        &pin);) {
        const struct probe *entry = probes_entry(scope->probes, pin.entry);

        if (probes_is_gone(scope->probes, pin.entry)) {
            pin.bit = 0;
        } else if ((kinds & CHOOSE_VECTORS) && pin.bit > 0 && pin.bit < ISA_WORD_BITS &&
                   probe_width(entry) <= ISA_WORD_BITS) {
            offer(choices, choices_word_name(scope->probes, pin.entry, &name));
            pin.bit = 0;
        } else {
            offer(choices, probes_name(scope->probes, pin, &name));
        }
    }
    choices->cursor = MIN(choices->cursor, choices->names.count - (choices->names.count > 0));
    buffer_free(&name);
}

void choices_set_filter(struct choices *choices, const char *filter)
{
    choices_free(choices);
    choices->filter = filter && *filter ? memory_text(filter) : NULL;
}

const char *choices_current(const struct choices *choices)
{
    return choices->cursor < choices->names.count ? choices->names.items[choices->cursor] : NULL;
}

size_t choices_top(const struct choices *choices, int rows)
{
    return choices->cursor - choices->cursor % (size_t)MAX(rows, 1);
}

void choices_draw_heading(struct area row, const struct choices *choices, const char *title)
{
    size_t count = choices->names.count;
    struct label place = count ? label_printf("%" PRIu64 " of %zu%s ", choices->cursor + 1, count,
                                              count == CHOICES_MAX ? "+" : "")
                               : label_printf("none ");

    row.width = area_text_before(row, row.width, 0, ROLE_DIM, place.text) - 1;

    int x = area_text(row, 1, 0, ROLE_HEADING, title);

    if (choices->filter)
        area_printf(row, x + 2, 0, ROLE_WARNING, "/%s", choices->filter);
}

/* After the name of a bus and a dot. */
static void add_fields(const struct library *library, const char *start, word_list *out)
{
    const char *dot = strrchr(start, '.');
    char *name = dot ? memory_slice(start, (size_t)(dot - start)) : NULL;
    const struct definition *definition = name ? library_find(library, name) : NULL;
    const struct bus_info *bus =
        definition && term_has_fields(definition->term) ? bus_find(definition->term->text) : NULL;

    for (size_t i = 0; bus && bus->fields[i].name; i++)
        if (text_starts_with(bus->fields[i].name, dot + 1))
            ARRAY_PUSH(*out, memory_format("%s.%s", name, bus->fields[i].name));
    free(name);
}

void choices_complete(const struct scope *scope, const char *start, word_list *out)
{
    struct choices all = { 0 };

    add_fields(scope->library, start, out);
    choices_set_filter(&all, start);
    choices_add(&all, scope, CHOOSE_PROBES | CHOOSE_LIBRARY | CHOOSE_VECTORS);
    for (size_t i = 0; i < all.names.count; i++)
        if (text_starts_with(all.names.items[i], start))
            words_add(out, all.names.items[i]);
    for (size_t i = 0, found = out->count; i < all.names.count && found == 0; i++)
        words_add(out, all.names.items[i]);
    for (size_t i = 0; *start && out->count == 0 && function_at(i); i++)
        if (text_starts_with(function_at(i)->name, start))
            words_add(out, function_at(i)->name);
    choices_free(&all);
}

const char *choices_word_name(const struct probes *probes, size_t entry, struct buffer *out)
{
    const char *name = probes_entry_name(probes, entry, out);

    out->size = (size_t)(strrchr(name, '[') - name);
    return buffer_text(out);
}
