/* Expressions, displays and the library: parsed, written out and read again, and then measured. */
#include <string.h>

#include "pdu/measure/job.h"
#include "signals-lib/library_edit.h"
#include "tests/fuzz/trial.h"

static const struct library_source source = { "test:", "test:" };

static bool measure(const struct display *display, const struct library *library, size_t choice,
                    struct error *err)
{
    return trial_measure((struct job){ .origin = { .source = { .name = source.typed, .grain = 512 },
                                                   .library = library,
                                                   .length = "300us" },
                                       .displays = display,
                                       .display_count = 1 },
                         choice, err);
}

static void check_display_text(const struct display *display)
{
    char *text = display_text(display);
    struct display again;
    struct error err;

    INSIST(display_parse(text, &again, &err), "%s does not read back: %s", text, err.text);

    char *second = display_text(&again);

    INSIST(strcmp(text, second) == 0, "%s reads back as %s", text, second);
    free(second);
    display_free(&again);
    free(text);
}

/* One display, as a library or the prompt has it. */
static bool run_expression(struct scanner input, struct error *err)
{
    char *line = fuzz_take_line(&input);
    struct display display;
    bool ok = display_parse(line, &display, err);

    if (ok) {
        check_display_text(&display);
        ok = measure(&display, NULL, strlen(line), err);
        display_free(&display);
    }
    free(line);
    return ok;
}

static void check_library_text(const struct library *library)
{
    char *text = library_text(library);
    struct error err;
    struct library *again = library_parse("x.sig", text, source, &err);

    INSIST(again, "a saved library does not open: %s", err.text);
    INSIST(library_line_count(again) == library_line_count(library), "saving changes the lines");
    library_free(again);
    free(text);
}

static void try_edits(const struct library *library, const struct library_line *line)
{
    for (enum edit_kind kind = EDIT_DEFINE; kind <= EDIT_RENAME; kind++) {
        struct library_edit edit = {
            .kind = kind, .section = line->section, .name = line->definition.name, .text = "other"
        };
        struct library *edited = library_edit(library, &edit, &(struct error){ 0 });

        if (edited)
            check_library_text(edited);
        library_free(edited);
    }
}

/* Its first definition is edited, and its last display measured. */
static bool try_library(const struct library *library, size_t choice, struct error *err)
{
    const struct library_line *first = NULL;
    const struct display *last = NULL;

    check_library_text(library);
    for (size_t i = 0; i < library_line_count(library); i++) {
        const struct library_line *line = library_line(library, i);

        first = !first && line->kind == LINE_DEFINITION ? line : first;
        last = library_shows(library, i) ? &line->display : last;
    }
    if (first)
        try_edits(library, first);
    return !last || measure(last, library, choice, err);
}

static bool run_library(struct scanner input, struct error *err)
{
    char *text = fuzz_text(input, err);
    struct library *library = text ? library_parse("x.sig", text, source, err) : NULL;
    bool ok = library && try_library(library, input.left, err);

    library_free(library);
    free(text);
    return ok;
}

const struct target expression_target = { "expression", run_expression, NULL };
const struct target library_target = { "library", run_library, NULL };
