#include "pdu/measure/evidence/kept_rows.h"

#include <string.h>

#include "base/text.h"
#include "pdu/measure/evidence/row_log.h"
#include "signals-lib/results/record_names.h"
#include "signals-lib/wave_table.h"

enum { NAMES_TOLD = 6 };

struct loader {
    struct origin *origin;
    struct diskette *diskette;
    word_list names; /* of the rows that were kept */
    struct kept_waves *out;
    struct tree loaded; /* their names, without a ! */
    /* Of the row that is being loaded: */
    struct column column;
    excerpt_list excerpts;
    struct buffer transfers; /* as records */
};

/* Those that some moment is about come first. */
static word_list list_names(const kept_moment_list *moments)
{
    struct tree known = { 0 };
    word_list names = { 0 };

    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < moments->count; i++) {
            const struct kept_moment *moment = &moments->items[i];

            for (size_t j = 0; j < (pass == 0 ? moment->own_rows : moment->rows.count); j++)
                if (tree_add_text(&known, moment->rows.items[j]))
                    words_add(&names, moment->rows.items[j]);
        }
    }
    tree_free(&known, free);
    return names;
}

/*
 * A list of changes has a tick more, for an edge at its very end. A moment may have begun on a
 * volume that has gone, and is then shown with a little before it.
 */
static struct time_range extent_of(const struct contents *contents, const kept_moment_list *moments)
{
    struct time_range extent = { contents->first,
                                 add_saturating(contents->last, !contents->info.sampled) };

    for (size_t i = 0; i < moments->count; i++) {
        struct time_range time = moments->items[i].time;
        uint64_t margin = (time.end - time.start) / 8 + 1;

        if (time.start < contents->first)
            extent.start = MIN(extent.start, time.start - MIN(time.start, margin));
        extent.end = MAX(extent.end, time.end);
    }
    return extent;
}

static void take_excerpt(void *context, const struct wave_excerpt *excerpt)
{
    struct loader *loader = context;
    const struct value_names *names = excerpt->column->names;

    if (!loader->column.name) {
        loader->column = column_copy(excerpt->column, excerpt->column->name);
    } else if (excerpt->column->width != loader->column.width) {
        return;
    } else if (names) {
        if (!loader->column.names)
            loader->column.names = value_names_new(NAMES_OF_VALUES);
        for (size_t i = 0; i < value_names_count(names); i++)
            value_names_add(loader->column.names, *value_names_at(names, i));
    }
    buffer_add(&loader->transfers, excerpt->transfers.bytes, excerpt->transfers.size);
    ARRAY_PUSH(loader->excerpts,
               { NULL, excerpt->time,
                 memory_copy(excerpt->changes, excerpt->count * sizeof *excerpt->changes),
                 .count = excerpt->count });
}

/* A row whose excerpts are all damaged is still there, with nothing in it. */
static bool load_row(struct loader *loader, const char *name, const char *shown, bool inverted)
{
    tree_add_text(&loader->loaded, name + (*name == '!'));
    loader->column = (struct column){ 0 };
    loader->excerpts = (excerpt_list){ 0 };
    diskette_each_excerpt(loader->diskette, name, take_excerpt, loader);
    loader->column.width = MAX(loader->column.width, 1);

    bool suits = !inverted || wave_form_of(&loader->column) == WAVE_WIRE;

    if (suits)
        ARRAY_PUSH(loader->out->rows, { column_copy(&loader->column, shown),
                                        row_log_join(&loader->column, &loader->excerpts,
                                                     &loader->transfers, inverted) });
    for (size_t i = 0; i < loader->excerpts.count; i++)
        loader->out->extent.end = MAX(loader->out->extent.end, loader->excerpts.items[i].time.end);
    column_free(&loader->column);
    buffer_free(&loader->transfers);
    excerpt_list_free(&loader->excerpts);
    return suits;
}

static bool refuse(const struct loader *loader, const char *typed, struct error *err)
{
    struct buffer kept = { 0 };

    for (size_t i = 0; i < MIN(loader->names.count, NAMES_TOLD); i++)
        buffer_printf(&kept, "%s%.40s", i > 0 ? ", " : "", loader->names.items[i]);
    error_set(err, "%s has kept no waveform of \"%.100s\"; it has %s%s", loader->origin->name,
              typed, buffer_text(&kept), loader->names.count > NAMES_TOLD ? " and more" : "");
    buffer_free(&kept);
    return false;
}

/* Whether there is any. One that is there already, or its opposite, is not repeated. */
static bool load_matches(struct loader *loader, const char *pattern)
{
    bool any = false;

    for (size_t i = 0; i < loader->names.count && loader->out->rows.count < WAVE_ROWS_MAX; i++) {
        const char *name = loader->names.items[i];

        if (!text_matches(pattern, name))
            continue;
        any = true;
        if (!tree_has_text(&loader->loaded, name + (*name == '!')))
            load_row(loader, name, name, false);
    }
    return any;
}

/* A wire that was kept also answers for its opposite. */
static bool load_named(struct loader *loader, const char *typed, struct error *err)
{
    struct recorded_scope scope = origin_recorded_scope(loader->origin);
    char *opposite = *typed == '!' ? memory_text(typed + 1) : memory_format("!%s", typed);

    *err->text = '\0';

    const char *name = recorded_find(&scope, &loader->names, typed, err);
    const char *inverse = name || *err->text || strpbrk(typed, "&|^<=>")
                              ? NULL
                              : recorded_find(&scope, &loader->names, opposite, err);

    free(opposite);
    if (name || inverse ? load_row(loader, name ? name : inverse, typed, !name)
                        : strpbrk(typed, "*?") && load_matches(loader, typed))
        return true;
    return !*err->text && refuse(loader, typed, err);
}

/* Symbols that were recorded stand, since the ELF file may have gone or been built anew. */
static bool give_names(const struct loader *loader, const struct display *rows, size_t first,
                       struct error *err)
{
    struct column *sole = NULL;
    size_t words = 0;
    bool named = false;

    for (size_t i = first; i < loader->out->rows.count; i++) {
        struct column *column = &loader->out->rows.items[i].column;

        named |= column->names != NULL;
        words += column->word && !column->sensor;
        sole = column->word && !column->sensor ? column : sole;
    }
    if (named && (words != 1 || rows->options[DISPLAY_ELF]))
        return true;
    if (words != 1)
        return FAIL(err, "--%s is for one word, and there is none or several",
                    rows->options[DISPLAY_ELF] ? "elf" : "names");
    return column_take_names(sole, rows, loader->origin->scope, err);
}

bool kept_rows_load(struct origin *origin, struct diskette *diskette,
                    const kept_moment_list *moments, const struct display *rows,
                    struct kept_waves *out, struct error *err)
{
    struct loader loader = { origin, diskette, list_names(moments), .out = out };
    size_t first = out->rows.count;
    bool ok = loader.names.count > 0 ||
              FAIL(err,
                   "%s has kept no waveform; a recording has that only around a spectrum's worst "
                   "cases, alerts, bus errors and failed expectations",
                   origin->name);

    out->extent = extent_of(origin->contents, moments);
    if (ok && rows->signals.count == 0)
        load_matches(&loader, "*");
    for (size_t i = 0; ok && i < rows->signals.count; i++)
        ok = load_named(&loader, rows->signals.items[i], err);
    ok = ok && (!display_gives_names(rows) || give_names(&loader, rows, first, err));
    tree_free(&loader.loaded, free);
    words_free(&loader.names);
    return ok;
}
