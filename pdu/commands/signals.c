/* pdu signals: edits, lists and checks the signal library. */
#include <string.h>

#include "base/text.h"
#include "pdu/commands/command.h"
#include "pdu/os/library_file.h"
#include "pdu/output/messages.h"

struct verb {
    const char *name, *arguments;
    size_t count;
    enum verdict (*run)(const struct verb *verb, const struct invocation *call, struct error *err);
    enum edit_kind edit;
};

static enum verdict edit(const struct verb *verb, const struct invocation *call, struct error *err)
{
    const char *source = call->options[OPTION_SOURCE];
    char *path = options_library_path(call);
    char *full = library_file_full_name(source);
    struct library_edit change = { .kind = verb->edit,
                                   .section = full ? full : source,
                                   .name = call->arguments.items[2],
                                   .text = verb->count > 1 ? call->arguments.items[3] : NULL };
    struct library *library = library_file_edit(path, source, &change, err);
    enum verdict verdict = library ? VERDICT_DONE : VERDICT_FAULT;

    library_free(library);
    free(path);
    free(full);
    return verdict;
}

static enum verdict list(const struct verb *verb, const struct invocation *call, struct error *err)
{
    const char *source = call->options[OPTION_SOURCE];
    struct library *library = options_library(call, source, err);
    struct buffer text = { 0 };

    (void)verb;
    if (!library)
        return VERDICT_FAULT;
    for (size_t i = 0; i < library_line_count(library); i++) {
        const struct library_line *line = library_line(library, i);
        char *shown = memory_text(line->text);

        for (char *tab = strchr(shown, '\t'); tab; tab = strchr(tab, '\t'))
            *tab = ' ';
        if (line->kind != LINE_BLANK && (!source || line->applies)) {
            buffer_add_text(&text, line->kind == LINE_HEADING && text.size ? "\n" : "");
            text_add_safe(&text, text_trim(shown), false);
            buffer_add_text(&text, "\n");
        }
        free(shown);
    }
    if (text.size == 0)
        notes_say(&messages_notes,
                  "%s has nothing yet; add a signal with: pdu signals define NAME EXPRESSION",
                  library_path(library));
    library_free(library);
    return command_print(&text, err);
}

static bool check_line(const struct scope *scope, size_t index, struct error *err)
{
    const struct library_line *line = library_line(scope->library, index);
    const char *path = library_path(scope->library);
    struct scope unclocked = *scope; /* a definition may be what --clock names */

    unclocked.clock = NULL;
    unclocked.clock_probe = 0;
    if (line->kind == LINE_DEFINITION
            ? scope_check(&unclocked, line->definition.name, false, NULL, err)
            : plan_check(&line->display, scope, err))
        return true;
    return err->code != ERROR_IN_DEFINITION && FAIL_AT(err, "%s:%zu", path, index + 1);
}

/* Displays that are each sound may still pass a limit when they are measured at once. */
static bool check_together(struct scope scope, struct error *err)
{
    struct circuit *circuit = circuit_new();
    size_t shown = 0;
    bool ok = true;

    scope.notes = NULL;
    for (size_t i = 0; ok && i < library_line_count(scope.library); i++) {
        if (!library_shows(scope.library, i))
            continue;

        struct plan *plan =
            plan_new(&library_line(scope.library, i)->display, &scope, circuit, 0, 0, err);

        if (++shown > PLAN_UNITS)
            error_set(err, "that is more than the limit of %d displays; take some out", PLAN_UNITS);
        ok = (plan && shown <= PLAN_UNITS) ||
             FAIL_AT(err, "%s:%zu", library_path(scope.library), i + 1);
        plan_free(plan);
    }
    circuit_free(circuit);
    return ok;
}

/* Every fault is told of, but one that several lines run into only once. */
static enum verdict check_all(const struct scope *scope, const char *source, struct error *err)
{
    struct buffer text = { 0 };
    size_t checked[LINE_DISPLAY + 1] = { 0 };
    size_t faults = 0;

    for (size_t i = 0; i < library_line_count(scope->library); i++) {
        const struct library_line *line = library_line(scope->library, i);

        if (!line->applies || line->kind < LINE_DEFINITION)
            continue;
        checked[line->kind]++;
        if (check_line(scope, i, err))
            continue;
        faults++;
        if (!strstr(buffer_text(&text), err->text))
            messages_say(err->text);
        buffer_add_text(&text, err->text);
    }
    buffer_free(&text);
    if (faults > 0) {
        error_set(err,
                  "%zu of the library's %zu lines for %.200s cannot be measured there; mend them, "
                  "or put them under a [source PATTERN] heading",
                  faults, checked[LINE_DEFINITION] + checked[LINE_DISPLAY], source);
        return VERDICT_FAULT;
    }
    if (!check_together(*scope, err))
        return VERDICT_FAULT;
    buffer_printf(&text, "all sound: %zu definitions and %zu displays\n", checked[LINE_DEFINITION],
                  checked[LINE_DISPLAY]);
    return command_print(&text, err);
}

static enum verdict check(const struct verb *verb, const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.items[2];
    struct library *library = options_library(call, source, err);
    struct origin *origin = library ? command_open(call, source, library, ORIGIN_WIRES, err) : NULL;
    enum verdict verdict = origin ? check_all(origin->scope, source, err) : VERDICT_FAULT;

    (void)verb;
    origin_close(origin);
    library_free(library);
    return verdict;
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    static const struct verb verbs[] = {
        { "define", "NAME EXPRESSION", 2, edit, EDIT_DEFINE },
        { "redefine", "NAME EXPRESSION", 2, edit, EDIT_REDEFINE },
        { "rename", "NAME NEW_NAME", 2, edit, EDIT_RENAME },
        { "remove", "NAME", 1, edit, EDIT_REMOVE },
        { "list", "", 0, .run = list },
        { "check", "SOURCE", 1, .run = check },
    };

    for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++) {
        if (strcmp(verb->name, call->arguments.items[1]) != 0)
            continue;
        if (call->arguments.count == 2 + verb->count)
            return verb->run(verb, call, err);
        error_set(err, "write: pdu signals %s %s%s", verb->name, verb->arguments,
                  strstr(verb->arguments, "EXPRESSION") ? ", with the expression in quotes" : "");
        return VERDICT_FAULT;
    }
    error_set(err,
              "pdu signals takes define, redefine, rename, remove, list or check, not \"%.60s\"",
              call->arguments.items[1]);
    return VERDICT_FAULT;
}

const struct command signals_command = {
    .name = "signals",
    .synopsis = "define|redefine NAME EXPRESSION | rename NAME NEW_NAME | remove NAME | list | "
                "check SOURCE",
    .summary = "keep the library of named signals",
    .example = "pdu signals define fetch '!/M1 & !/MREQ' --source 'z80-*.sr'",
    .least = 1,
    .most = SIZE_MAX,
    .groups = GROUP_LIBRARY | GROUP_SIGNALS | GROUP_SOURCE | GROUP_CLOCK | GROUP_LINK,
    .run = run,
};
