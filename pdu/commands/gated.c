#include "pdu/commands/gated.h"

#include <string.h>

#include "base/text.h"
#include "pdu/measure/gates/gates.h"
#include "pdu/os/output_file.h"
#include "pdu/output/messages.h"

/* The file is written even if the command fails before it has opened its inputs. */
static bool add_inputs(const struct command *command, const struct invocation *call,
                       struct error *err)
{
    char *library = options_library_path(call);
    word_list names = { 0 };
    bool ok = words_split(command->synopsis, &names, err) &&
              (!library || inputs_add(library, INPUT_LIBRARY, NULL, err));

    for (size_t i = 0; ok && i < MIN(names.count, call->arguments.count - 1); i++) {
        const char *argument = call->arguments.items[i + 1];

        if (strcmp(names.items[i], "PROGRAM") == 0)
            ok = inputs_add(argument, INPUT_PROGRAM, NULL, err);
        else if (text_is_one_of(names.items[i], "SOURCE A B") ||
                 (i == 0 && strcmp(names.items[i], "FILE") == 0))
            ok = inputs_add_source(argument, err);
    }
    words_free(&names);
    free(library);
    return ok;
}

static bool check_junit(const struct command *command, const struct invocation *call,
                        struct error *err)
{
    const char *path = call->options[OPTION_JUNIT];
    struct output_file file = { 0 };

    if (call->options[OPTION_RESTRICTED])
        return FAIL(err, "--restricted writes no file; leave out --junit");
    if (!*path || strcmp(path, "-") == 0)
        return FAIL(err, "--junit writes a file; give it a name, such as results.xml");

    bool ok = add_inputs(command, call, err) && output_file_open(&file, path, true, err);

    output_file_free(&file);
    return ok || FAIL_AT(err, "--junit");
}

static bool save_junit(const struct invocation *call, const char *fault, struct error *err)
{
    struct buffer xml = { 0 };

    gates_add_junit(call->gates, label_printf("pdu %s", call->arguments.items[0]).text, fault,
                    &xml);

    bool ok = output_file_save(call->options[OPTION_JUNIT], buffer_text(&xml), INPUT_NONE, err);

    buffer_free(&xml);
    return ok || FAIL_AT(err, "--junit");
}

static enum verdict conclude(const struct invocation *call, enum verdict verdict, struct error *err)
{
    const char *junit = call->options[OPTION_JUNIT];
    struct label status = label_printf("the run ended with status %d", (int)verdict);
    struct error unsaved;

    if (junit && verdict == VERDICT_DONE && call->gates->list.count == 0) {
        error_set(err, "--junit: nothing was tested; give an expectation, or leave it out");
        verdict = VERDICT_FAULT;
    }

    bool explained = verdict == VERDICT_FAULT && *err->text;
    const char *fault = verdict == VERDICT_DONE ? NULL : explained ? err->text : status.text;

    gates_print(call->gates, fault);
    if (junit && !save_junit(call, fault, &unsaved)) {
        if (explained)
            messages_say(err->text);
        *err = unsaved;
        return VERDICT_FAULT;
    }
    if (fault)
        return verdict;
    *err->text = '\0';
    return (enum verdict)gates_outcome(call->gates);
}

enum verdict gated_run(const struct command *command, struct invocation *call, gated_function *run,
                       struct error *err)
{
    struct gates gates = { 0 };

    if (call->options[OPTION_JUNIT] && !check_junit(command, call, err))
        return VERDICT_FAULT;
    command_reading_options(call, &gates.reading);
    call->gates = &gates;

    enum verdict verdict = conclude(call, run(command, call, err), err);

    call->gates = NULL;
    gates_free(&gates);
    return verdict;
}
