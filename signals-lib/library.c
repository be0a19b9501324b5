#include "signals-lib/library.h"

#include <string.h>
#include <strings.h>

#include "base/lines.h"
#include "base/text.h"
#include "base/units.h"
#include "isa/bus.h"

enum { DEFINITIONS_MAX = 10000, CHAIN_MAX = 200 };

struct library {
    char *path, *typed, *full, *own_section;
    ARRAY(struct library_line) lines;
    ARRAY(struct library_line *) sorted; /* the definitions, by name and then by line */
    int nearest[DISPLAY_KINDS];          /* the greatest nearness() of the displays that apply */
};

void library_free(struct library *library)
{
    if (!library)
        return;
    for (size_t i = 0; i < library->lines.count; i++) {
        struct library_line *line = &library->lines.items[i];

        free(line->text);
        free(line->section);
        free(line->definition.name);
        free(line->definition.expression);
        term_free(line->definition.term);
        display_free(&line->display);
    }
    free(library->lines.items);
    free(library->sorted.items);
    free(library->path);
    free(library->typed);
    free(library->full);
    free(library->own_section);
    free(library);
}

/* [source PATTERN] */
static bool parse_heading(struct library_line *line, char *text, struct error *err)
{
    bool closed = text_ends_with(text, "]");

    text[strlen(text) - closed] = '\0';
    text = text_trim(text + 1);
    if (!closed || strncasecmp(text, "source", 6) != 0 || strspn(text + 6, " \t") == 0)
        return FAIL(err, "a heading is written [source PATTERN], as in [source gpio:*]");
    line->kind = LINE_HEADING;
    free(line->section);
    line->section = memory_text(text_trim(text + 6));
    return true;
}

bool library_check_name(const char *name, struct error *err)
{
    return expression_is_name(name) || FAIL(err,
                                            "\"%.60s\" cannot be a name; start with a letter, and "
                                            "go on with letters, digits and _ . / # $",
                                            name);
}

bool library_check_bus(const struct term *term, struct error *err)
{
    return term_has_fields(term) || term->kind == TERM_NAME ||
           FAIL(err, "this is no bus, such as i2c(SCL, SDA); start the line with signal or word");
}

const char *definition_keyword(const struct definition *definition)
{
    return definition->bus      ? "bus"
           : definition->sensor ? "sensor"
           : definition->word   ? "word"
                                : "signal";
}

bool definition_is_meant(const struct definition *definition, const struct term *name)
{
    const char *dot = strrchr(name->text, '.');
    bool field = false;

    if (dot && definition->bus && (size_t)(dot - name->text) == strlen(definition->name) &&
        text_starts_with(name->text, definition->name))
        for (size_t i = 0; i < bus_table_size; i++)
            field |= bus_find_field(&bus_table[i], dot + 1) >= 0;
    return field || term_can_mean(name, definition->name);
}

/* (signal | word | bus) NAME = EXPRESSION, or sensor NAME = FORMULA */
static bool parse_definition(struct library_line *line, char *text, struct error *err)
{
    struct definition *definition = &line->definition;
    const char *name = text_trim(strsep(&text, "="));

    if (!text)
        return FAIL(err, "a definition needs an =, as in: signal fetch = !/M1 & !/MREQ");
    if (!library_check_name(name, err))
        return false;
    line->kind = LINE_DEFINITION;
    definition->name = memory_text(name);
    definition->expression = memory_text(text_trim(text));
    definition->term =
        (definition->sensor ? formula_parse : expression_parse)(definition->expression, err);
    if (definition->term)
        term_mark_values(definition->term, name);
    definition->bus |= definition->term && term_has_fields(definition->term);
    return (definition->term && (!definition->bus || library_check_bus(definition->term, err))) ||
           FAIL_AT(err, "%s", name);
}

static bool parse_line(struct library_line *line, char *text, struct error *err)
{
    if (!*text)
        return true;
    if (*text == '[')
        return parse_heading(line, text, err);

    size_t length = strcspn(text, " \t");
    struct label keyword = label_printf("%.*s", (int)MIN(length, 40), text);

    line->definition.word = strcmp(keyword.text, "word") == 0;
    line->definition.sensor = strcmp(keyword.text, "sensor") == 0;
    line->definition.bus = strcmp(keyword.text, "bus") == 0;
    if (text_is_one_of(keyword.text, "signal word sensor bus"))
        return parse_definition(line, text + length, err);
    if (display_find_kind(keyword.text) == DISPLAY_KINDS)
        return FAIL(err,
                    "a line starts with signal, word, sensor, bus, [source, # or one of %s, not "
                    "with \"%s\"",
                    display_kind_list().text, keyword.text);
    line->kind = LINE_DISPLAY;
    return display_parse(text, &line->display, err);
}

static bool matches(const char *pattern, const char *name)
{
    return name && text_matches(pattern, name);
}

/* 0 for a general line, 1 under a pattern, and 2 under the source's own heading. */
static int nearness(const struct library *library, const struct library_line *line)
{
    const char *own = library->own_section;

    return !line->section ? 0 : own && strcmp(line->section, own) == 0 ? 2 : 1;
}

static bool add_line(struct library *library, const char *text, struct error *err)
{
    size_t count = library->lines.count;
    struct library_line line = {
        .text = memory_text(text),
        .comment_at = lines_comment_at(text, '#'),
        .section = count ? memory_text(library->lines.items[count - 1].section) : NULL,
        .definition.line = count + 1,
    };
    char *content = memory_slice(text, line.comment_at);
    bool ok = parse_line(&line, text_trim(content), err);

    line.applies = !line.section || matches(line.section, library->typed) ||
                   matches(line.section, library->full);
    if (ok && line.kind == LINE_DISPLAY && line.applies)
        library->nearest[line.display.kind] =
            MAX(library->nearest[line.display.kind], nearness(library, &line));
    ARRAY_PUSH(library->lines, line);
    free(content);
    return ok || FAIL_AT(err, "%s:%zu", library->path, count + 1);
}

/* Whether some source has both lines in force, as far as can be told. */
static bool together(const struct library_line *a, const struct library_line *b)
{
    return !a->section || !b->section || strcmp(a->section, b->section) == 0 ||
           (a->applies && b->applies);
}

static int compare_definitions(const void *first, const void *second)
{
    const struct definition *a = &(*(struct library_line *const *)first)->definition;
    const struct definition *b = &(*(struct library_line *const *)second)->definition;
    int order = strcmp(a->name, b->name);

    return order ? order : COMPARE(a->line, b->line);
}

/* The place of the first definition whose name is not before `name`. */
static size_t search(const struct library *library, const char *name)
{
    size_t low = 0;
    size_t high = library->sorted.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (strcmp(library->sorted.items[middle]->definition.name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool check_duplicates(const struct library *library, struct error *err)
{
    for (size_t i = 0; i < library->sorted.count; i++) {
        const struct library_line *line = library->sorted.items[i];

        for (size_t j = search(library, line->definition.name); j < i; j++)
            if (together(library->sorted.items[j], line))
                return FAIL(err,
                            "%s:%zu: \"%s\" is defined already, on line %zu; rename or remove one",
                            library->path, line->definition.line, line->definition.name,
                            library->sorted.items[j]->definition.line);
    }
    return true;
}

/* A search, depth first, for a definition that needs itself, or a chain that is too long. */
struct walk {
    const struct library *library;
    const struct library_line *path[CHAIN_MAX];
    size_t depth;
    struct visit {
        enum { UNSEEN, OPEN, CLOSED } state;
        size_t chain; /* the longest that starts with it, so far */
    } * visits;       /* by line */
    struct error *err;
};

static bool walk_definition(struct walk *walk, const struct library_line *line);

static bool walk_name(const struct term *name, void *context)
{
    struct walk *walk = context;
    const struct library *library = walk->library;

    for (size_t i = search(library, name->text); i < library->sorted.count; i++) {
        const struct library_line *line = library->sorted.items[i];
        bool seen = term_can_mean(name, line->definition.name);

        if (!text_starts_with(line->definition.name, name->text))
            break;
        for (size_t depth = 0; seen && depth < walk->depth; depth++)
            seen = together(walk->path[depth], line);
        if (!seen)
            continue;
        if (!walk_definition(walk, line))
            return false;

        struct visit *user = &walk->visits[walk->path[walk->depth - 1]->definition.line];

        user->chain = MAX(user->chain, walk->visits[line->definition.line].chain + 1);
    }
    return true;
}

static bool refuse_cycle(const struct walk *walk, const struct library_line *line)
{
    struct buffer chain = { 0 };

    for (size_t depth = 0; depth < walk->depth; depth++)
        if (chain.size > 0 || walk->path[depth] == line)
            buffer_printf(&chain, "%s -> ", walk->path[depth]->definition.name);
    error_set(walk->err, "%s:%zu: \"%s\" needs itself (%.500s%s); break the cycle",
              walk->library->path, line->definition.line, line->definition.name,
              buffer_text(&chain), line->definition.name);
    buffer_free(&chain);
    return false;
}

static bool walk_definition(struct walk *walk, const struct library_line *line)
{
    const struct definition *definition = &line->definition;
    struct visit *visit = &walk->visits[definition->line];

    if (visit->state == OPEN)
        return refuse_cycle(walk, line);
    if (walk->depth + MAX(visit->chain, 1) > CHAIN_MAX)
        return FAIL(walk->err, "%s:%zu: definitions are nested more than %d deep; flatten some",
                    walk->library->path, definition->line, CHAIN_MAX);
    if (visit->state == CLOSED)
        return true;
    *visit = (struct visit){ OPEN, 1 };
    walk->path[walk->depth++] = line;

    bool ok = term_visit_names(definition->term, walk_name, walk);

    walk->depth--;
    visit->state = CLOSED;
    return ok;
}

static bool check_definitions(struct library *library, struct error *err)
{
    struct walk walk = { .library = library, .err = err };
    bool ok = true;

    for (size_t i = 0; i < library->lines.count; i++)
        if (library->lines.items[i].kind == LINE_DEFINITION)
            ARRAY_PUSH(library->sorted, &library->lines.items[i]);
    if (library->sorted.count == 0)
        return true;
    if (library->sorted.count > DEFINITIONS_MAX)
        return FAIL(err, "%s: over the limit of %d definitions; split it", library->path,
                    DEFINITIONS_MAX);
    qsort(library->sorted.items, library->sorted.count, sizeof(struct library_line *),
          compare_definitions);
    if (!check_duplicates(library, err))
        return false;
    walk.visits = memory_new(library->lines.count + 1, sizeof *walk.visits);
    for (size_t i = 0; ok && i < library->sorted.count; i++)
        ok = walk_definition(&walk, library->sorted.items[i]);
    free(walk.visits);
    return ok;
}

/* What could not stand in a heading, or would not be read back, becomes a wild character. */
static char *heading_for(const char *source)
{
    struct buffer pattern = { 0 };

    for (const char *at = source; *at;) {
        bool first = at == source;
        uint32_t character = text_next(&at);
        bool awkward = text_is_control(character) || (character >= 0x80 && character < 0x100) ||
                       (character < 0x80 && strchr("#\"'", (int)character)) ||
                       (character == ' ' && (first || !*at));

        text_add(&pattern, awkward ? '?' : character);
    }
    return buffer_text(&pattern);
}

struct library *library_parse(const char *path, const char *text, struct library_source source,
                              struct error *err)
{
    struct library *library = NEW(struct library);
    char *copy = memory_text(text);
    bool ok = true;

    library->path = memory_text(path);
    library->typed = memory_text(source.typed);
    library->full = memory_text(source.full);
    library->own_section =
        source.typed ? heading_for(source.full ? source.full : source.typed) : NULL;
    for (char *rest = copy; ok && *rest;)
        ok = add_line(library, lines_next(&rest), err);
    free(copy);
    if (ok && check_definitions(library, err))
        return library;
    library_free(library);
    return NULL;
}

const char *library_path(const struct library *library)
{
    return library->path;
}

struct library_source library_source(const struct library *library)
{
    return (struct library_source){ library->typed, library->full };
}

const char *library_own_section(const struct library *library)
{
    return library->own_section;
}

size_t library_line_count(const struct library *library)
{
    return library ? library->lines.count : 0;
}

const struct library_line *library_line(const struct library *library, size_t index)
{
    return &library->lines.items[index];
}

const struct definition *library_find(const struct library *library, const char *name)
{
    for (size_t i = library ? search(library, name) : 0; library && i < library->sorted.count;
         i++) {
        const struct library_line *line = library->sorted.items[i];

        if (strcmp(line->definition.name, name) != 0)
            break;
        if (line->applies)
            return &line->definition;
    }
    return NULL;
}

const char *library_nearest(const struct library *library, const char *name)
{
    struct suggestion near = { .typed = name };

    for (size_t i = 0; library && i < library->sorted.count; i++)
        if (library->sorted.items[i]->applies &&
            strlen(library->sorted.items[i]->definition.name) > 2)
            suggestion_consider(&near, library->sorted.items[i]->definition.name);
    return near.best;
}

bool library_shows(const struct library *library, size_t index)
{
    const struct library_line *line = &library->lines.items[index];

    return line->kind == LINE_DISPLAY && line->applies &&
           nearness(library, line) == library->nearest[line->display.kind];
}

static bool is_another(const struct term *term, void *definition)
{
    return !definition_is_meant(definition, term);
}

static bool text_mentions(const char *text, struct definition *used)
{
    struct error ignored;
    struct term *term = text ? term_parse(text, &ignored) : NULL;
    bool mentions = term && !term_visit_names(term, is_another, used);

    term_free(term);
    return mentions;
}

bool library_uses(const struct library *library, size_t user, size_t index)
{
    const struct library_line *line = &library->lines.items[user];
    struct definition *used = &library->lines.items[index].definition;
    bool uses = false;

    if (user == index || !together(line, &library->lines.items[index]))
        return false;
    if (line->kind == LINE_DEFINITION)
        return !term_visit_names(line->definition.term, is_another, used);
    for (size_t i = 0; i < line->display.signals.count; i++)
        uses |= text_mentions(line->display.signals.items[i], used);

    word_list more = { 0 };

    for (enum display_option i = 0; i < DISPLAY_OPTIONS; i++)
        if (display_option_takes_signals(i))
            display_split(&line->display, i, &more);
    for (size_t i = 0; i < more.count; i++)
        uses |= text_mentions(more.items[i], used);
    words_free(&more);
    return uses;
}
