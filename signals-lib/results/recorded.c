#include "signals-lib/results/recorded.h"

#include <string.h>

#include "base/tree.h"
#include "signals-lib/measurement.h"

static const char *find_exactly(const word_list *names, const char *node, const char *name)
{
    size_t length = strlen(node);

    for (size_t i = 0; i < names->count; i++)
        if (strncmp(names->items[i], node, length) == 0 &&
            strcmp(names->items[i] + length, name) == 0)
            return names->items[i];
    return NULL;
}

/* The end of "a & top.b" is no name for all of it. What is no expression can only be a probe. */
static bool is_probe(const char *name)
{
    struct term *term = term_parse(name, &(struct error){ 0 });
    bool plain = !term || term->kind == TERM_NAME || term->kind == TERM_RANGE;

    term_free(term);
    return plain;
}

/* `node` is "" or ends with its slash. */
static const char *find_loosely(const word_list *names, const char *node, const char *name,
                                struct error *err)
{
    struct probes *probes = probes_new();
    struct error refusal;
    struct tree seen = { 0 };
    bool several = false;

    for (size_t i = 0; i < names->count; i++) {
        const char *own = names->items[i] + strlen(node);

        if (strncmp(names->items[i], node, strlen(node)) == 0 && is_probe(own) &&
            tree_add_text(&seen, own))
            probes_add(probes, &(struct probe){ .name = own, .id = (uint32_t)i });
    }
    tree_free(&seen, free);
    probes_index(probes);

    char *full = probes_find_loosely(probes, name, &several, &refusal);
    const char *found = full ? find_exactly(names, node, full) : NULL;

    if (several)
        *err = refusal;
    free(full);
    probes_free(probes);
    return found;
}

static bool is_defined_the_same(const struct recorded_scope *scope, const struct definition *wanted)
{
    const struct contents *contents = scope->contents;
    struct library *recorded = library_parse("", contents->definitions ? contents->definitions : "",
                                             (struct library_source){ 0 }, &(struct error){ 0 });
    const struct definition *old = library_find(recorded, wanted->name);
    bool same = old && strcmp(old->expression, wanted->expression) == 0;

    library_free(recorded);
    return same;
}

const char *recorded_find(const struct recorded_scope *scope, const word_list *names,
                          const char *typed, struct error *err)
{
    const struct definition *defined = scope->of_nodes ? NULL : library_find(scope->library, typed);
    const char *found = find_exactly(names, "", typed);

    if (defined && !(found && is_defined_the_same(scope, defined)))
        return recorded_find(
            scope, names,
            defined->term->kind == TERM_NAME ? defined->term->text : defined->expression, err);
    if (found || (scope->of_nodes && !strchr(typed, '/')))
        return found;

    size_t length = scope->of_nodes ? strcspn(typed, "/") + 1 : 0;
    char *node = memory_slice(typed, length);

    found = find_loosely(names, node, typed + length, err);
    if (found)
        loose_names_add(scope->loose, scope->notes, typed, found);
    free(node);
    return found;
}

/* A node's options name its own signals, without the node. */
static bool means(const struct recorded_scope *scope, const char *typed, char *recorded)
{
    struct recorded_scope own = { .contents = scope->contents,
                                  .library = scope->of_nodes ? NULL : scope->library };

    return recorded_find(&own, &(word_list){ .items = &recorded, .count = 1 }, typed,
                         &(struct error){ 0 }) != NULL;
}

bool recorded_answers(const struct recorded_scope *scope, const struct display *recorded,
                      const struct display *wanted)
{
    bool same = measurements[wanted->kind]->records == measurements[recorded->kind]->records;

    for (enum display_option i = 0; same && i < DISPLAY_OPTIONS; i++) {
        enum option_effect effect = display_option_table[i].effect;
        const char *given = wanted->options[i];

        if (!given)
            same = effect != EFFECT_SUBJECT || !recorded->options[i];
        else if (display_option_takes_signals(i) && !display_option_table[i].repeats)
            same = recorded->options[i] && means(scope, given, recorded->options[i]);
        else if (effect == EFFECT_SUBJECT || effect == EFFECT_COUNTING)
            same = display_says(recorded, i, given);
    }
    return same;
}
