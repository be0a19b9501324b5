/* An edit works on a copy of the lines' texts, which is then parsed like any file. */
#include "signals-lib/library_edit.h"

#include <string.h>

#include "base/text.h"

struct editor {
    const struct library *library;
    const struct library_edit *edit;
    word_list lines;     /* NULL where one has been taken out */
    struct buffer added; /* new lines for the end of the section */
    struct error *err;
};

static bool in_section(const struct library_line *line, const char *section)
{
    return section && line->section ? strcmp(line->section, section) == 0
                                    : section == line->section;
}

/* Takes `content` over, and keeps the line's comment beside it. NULL leaves only the comment. */
static void replace_line(struct editor *editor, size_t index, char *content)
{
    const struct library_line *line = library_line(editor->library, index);
    const char *comment = line->text + line->comment_at;

    while (content && *comment && comment > line->text && strchr(" \t", comment[-1]))
        comment--;
    free(editor->lines.items[index]);
    editor->lines.items[index] =
        content || *comment ? memory_format("%s%s", content ? content : "", comment) : NULL;
    free(content);
}

static char *definition_text(const struct definition *sort, const char *name,
                             const char *expression)
{
    return memory_format("%s %s = %s", definition_keyword(sort), name, expression);
}

/* The line of the edit's name, or SIZE_MAX: in its section if there, else one that applies. */
static size_t find_line(const struct editor *editor)
{
    size_t found = SIZE_MAX;

    for (size_t i = 0; i < library_line_count(editor->library); i++) {
        const struct library_line *line = library_line(editor->library, i);

        if (line->kind != LINE_DEFINITION || strcmp(line->definition.name, editor->edit->name) != 0)
            continue;
        if (in_section(line, editor->edit->section))
            return i;
        if (line->applies)
            found = i;
    }
    return found;
}

/* Names and numbers with + and - between, which may be of words or of sensors. */
static bool is_sum(const struct term *term)
{
    if (term->kind != TERM_OPERATION)
        return term->kind == TERM_NAME || term->kind == TERM_CONSTANT;
    return text_is_one_of(term->text, "+ -") && is_sum(term->parts.items[0]) &&
           is_sum(term->parts.items[1]);
}

static bool is_no_word(const struct term *name, void *editor)
{
    const struct definition *definition =
        library_find(((struct editor *)editor)->library, name->text);

    return !definition || !definition->word;
}

static bool define(struct editor *editor)
{
    const struct library_edit *edit = editor->edit;
    size_t index = find_line(editor);

    if (!library_check_name(edit->name, editor->err))
        return false;
    if (index != SIZE_MAX && edit->kind == EDIT_DEFINE)
        return FAIL(editor->err,
                    "%s:%zu: \"%s\" is defined already; take another name, or redefine it",
                    library_path(editor->library), index + 1, edit->name);

    struct term *term = term_parse(edit->text, editor->err);

    if (!term)
        return FAIL_AT(editor->err, "\"%.60s\"", edit->text);

    const struct definition *same =
        term->kind == TERM_NAME ? library_find(editor->library, term->text) : NULL;
    bool of_words = is_sum(term) && !term_visit_names(term, is_no_word, editor);
    struct definition sort = { .word = term_is_word(term) || of_words,
                               .sensor =
                                   (term_is_formula(term) && !of_words) || (same && same->sensor),
                               .bus = term_has_fields(term) || (same && same->bus) };
    char *text = definition_text(&sort, edit->name, edit->text);

    if (index == SIZE_MAX) {
        buffer_printf(&editor->added, "%s\n", text);
        free(text);
    } else {
        replace_line(editor, index, text);
    }
    term_free(term);
    return true;
}

static bool find_existing(const struct editor *editor, size_t *index)
{
    const char *near = library_nearest(editor->library, editor->edit->name);

    *index = find_line(editor);
    if (*index != SIZE_MAX)
        return true;
    if (near)
        return FAIL(editor->err, "%s defines no \"%.60s\"; did you mean %s?",
                    library_path(editor->library), editor->edit->name, near);
    return FAIL(editor->err,
                "%s defines no \"%.60s\" here; \"pdu signals list\" shows all, and --source picks "
                "a heading",
                library_path(editor->library), editor->edit->name);
}

static bool remove_definition(struct editor *editor)
{
    size_t index = 0;

    if (!find_existing(editor, &index))
        return false;
    for (size_t i = 0; i < library_line_count(editor->library); i++)
        if (library_uses(editor->library, i, index))
            return FAIL(editor->err,
                        "%s:%zu: \"%s\" is still used here: %.100s; change or remove that first",
                        library_path(editor->library), i + 1, editor->edit->name,
                        library_line(editor->library, i)->text);
    free(editor->lines.items[index]);
    editor->lines.items[index] = NULL;
    return true;
}

struct renaming {
    const struct definition *from;
    const char *text, *to;
    size_t copied;
    struct buffer out;
};

static bool rename_term(const struct term *term, void *context)
{
    struct renaming *renaming = context;
    const char *from = renaming->from->name;

    if (text_starts_with(term->text, from) && definition_is_meant(renaming->from, term)) {
        buffer_add(&renaming->out, renaming->text + renaming->copied, term->at - renaming->copied);
        buffer_printf(&renaming->out, "%s%s", renaming->to, term->text + strlen(from));
        renaming->copied = term->at + term->length;
    }
    return true;
}

static char *rename_in(const char *text, bool formula, const struct definition *from,
                       const char *to)
{
    struct renaming renaming = { .text = text, .from = from, .to = to };
    struct error ignored;
    struct term *term = (formula ? formula_parse : term_parse)(text, &ignored);

    if (term)
        term_visit_names(term, rename_term, &renaming);
    term_free(term);
    buffer_add_text(&renaming.out, text + renaming.copied);
    return buffer_text(&renaming.out);
}

static void rename_in_place(char **text, const struct definition *from, const char *to)
{
    char *old = *text;

    *text = old ? rename_in(old, false, from, to) : NULL;
    free(old);
}

static void rename_in_option(struct display *display, enum display_option option,
                             const struct definition *from, const char *to)
{
    word_list values = { 0 };

    if (display_split(display, option, &values) > 0)
        display_set(display, option, NULL, &(struct error){ 0 });
    for (size_t i = 0; i < values.count; i++) {
        rename_in_place(&values.items[i], from, to);
        display_add(display, option, values.items[i], &(struct error){ 0 });
    }
    words_free(&values);
}

void library_rename_in_display(struct display *display, const struct definition *from,
                               const char *to)
{
    for (size_t i = 0; i < display->signals.count; i++)
        rename_in_place(&display->signals.items[i], from, to);
    for (enum display_option i = 0; i < DISPLAY_OPTIONS; i++)
        if (display_option_takes_signals(i))
            rename_in_option(display, i, from, to);
}

/* NULL where the line has the name only as part of a range, which cannot be rewritten. */
static char *renamed_line(const struct library_line *line, const struct definition *from,
                          const char *to)
{
    struct display display = display_copy(&line->display);
    bool defines = line->kind == LINE_DEFINITION;
    char *before = defines ? memory_text(line->definition.expression) : display_text(&display);

    library_rename_in_display(&display, from, to);

    char *after =
        defines ? rename_in(before, line->definition.sensor, from, to) : display_text(&display);
    char *text = NULL;

    if (strcmp(before, after) != 0)
        text = defines ? definition_text(&line->definition, line->definition.name, after)
                       : memory_text(after);
    display_free(&display);
    free(before);
    free(after);
    return text;
}

static bool rename_definition(struct editor *editor)
{
    const struct library_edit *edit = editor->edit;
    size_t index = 0;

    if (!find_existing(editor, &index) || !library_check_name(edit->text, editor->err))
        return false;
    if (strcmp(edit->name, edit->text) == 0)
        return true;

    const struct definition *old = &library_line(editor->library, index)->definition;

    for (size_t i = 0; i < library_line_count(editor->library); i++) {
        if (!library_uses(editor->library, i, index))
            continue;

        char *text = renamed_line(library_line(editor->library, i), old, edit->text);

        if (!text)
            return FAIL(editor->err,
                        "%s:%zu: \"%s\" is part of a range here; write that as a {list} first",
                        library_path(editor->library), i + 1, edit->name);
        replace_line(editor, i, text);
    }
    replace_line(editor, index, definition_text(old, edit->text, old->expression));
    return true;
}

static bool set_displays(struct editor *editor)
{
    const struct library_edit *edit = editor->edit;
    size_t next = 0;

    for (size_t i = 0; i < library_line_count(editor->library); i++) {
        const struct library_line *line = library_line(editor->library, i);

        if (line->kind == LINE_DISPLAY && line->display.kind == edit->display_kind &&
            in_section(line, edit->section))
            replace_line(editor, i,
                         next < edit->display_count ? display_text(edit->displays[next++]) : NULL);
    }
    for (; next < edit->display_count; next++) {
        char *text = display_text(edit->displays[next]);

        buffer_printf(&editor->added, "%s\n", text);
        free(text);
    }
    return true;
}

/*
 * How many lines stand before the added ones: a definition follows the section's last, and
 * anything else its last line that is not blank or a comment. SIZE_MAX if there is no section.
 */
static size_t place_to_add(const struct editor *editor)
{
    size_t after_content = SIZE_MAX;
    size_t after_definition = SIZE_MAX;
    size_t after_comments = 0; /* those at the top, unless they belong to a heading */
    size_t count = library_line_count(editor->library);

    for (size_t i = 0; i < count; i++) {
        const struct library_line *line = library_line(editor->library, i);

        if (!in_section(line, editor->edit->section))
            continue;
        if (line->kind != LINE_BLANK)
            after_content = i + 1;
        if (line->kind == LINE_DEFINITION && editor->edit->kind != EDIT_DISPLAYS)
            after_definition = i + 1;
        if (i + 1 == count || !*line->text)
            after_comments = *line->text ? count : i;
    }
    after_content = MIN(after_definition, after_content);
    return after_content == SIZE_MAX && !editor->edit->section ? after_comments : after_content;
}

static char *join_lines(struct editor *editor)
{
    struct buffer text = { 0 };
    size_t place = place_to_add(editor);

    for (size_t i = 0; i <= editor->lines.count; i++) {
        if (i == place)
            buffer_add(&text, editor->added.bytes, editor->added.size);
        if (i < editor->lines.count && editor->lines.items[i])
            buffer_printf(&text, "%s\n", editor->lines.items[i]);
    }
    if (place == SIZE_MAX && editor->added.size > 0)
        buffer_printf(&text, "%s[source %s]\n%s", text.size ? "\n" : "", editor->edit->section,
                      buffer_text(&editor->added));
    return buffer_text(&text);
}

static bool apply(struct editor *editor)
{
    const struct library_edit *edit = editor->edit;

    bool has_text = edit->kind != EDIT_REMOVE && edit->kind != EDIT_DISPLAYS;

    if ((has_text && strpbrk(edit->text, "\r\n")) ||
        (edit->section && strpbrk(edit->section, "\r\n")))
        return FAIL(editor->err,
                    "the library holds each entry on one line; take the line break out");
    switch (edit->kind) {
    case EDIT_REMOVE:
        return remove_definition(editor);
    case EDIT_RENAME:
        return rename_definition(editor);
    case EDIT_DISPLAYS:
        return set_displays(editor);
    default:
        return define(editor);
    }
}

struct library *library_edit(const struct library *library, const struct library_edit *edit,
                             struct error *err)
{
    struct editor editor = { .library = library, .edit = edit, .err = err };
    struct library *edited = NULL;

    ARRAY_RESERVE(editor.lines, library_line_count(library));
    for (size_t i = 0; i < library_line_count(library); i++)
        words_add(&editor.lines, library_line(library, i)->text);
    if (apply(&editor)) {
        char *text = join_lines(&editor);

        edited = library_parse(library_path(library), text, library_source(library), err);
        free(text);
    }
    words_free(&editor.lines);
    buffer_free(&editor.added);
    return edited;
}

char *library_text(const struct library *library)
{
    struct buffer text = { 0 };

    for (size_t i = 0; i < library_line_count(library); i++)
        buffer_printf(&text, "%s\n", library_line(library, i)->text);
    return buffer_text(&text);
}
