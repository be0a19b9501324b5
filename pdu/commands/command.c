#include "pdu/commands/command.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "pdu/interrupt.h"
#include "pdu/output/messages.h"

const struct command *const commands[] = {
    &probes_command,   &activity_command, &history_command,
    &spectrum_command, &wordmap_command,  &state_command,
    &asm_command,      &help_command,     NULL,
};

const struct command *command_find(const char *name)
{
    const struct command *const *command = commands;

    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static bool refuse_command(const char *name, struct error *err)
{
    struct suggestion near = { .typed = name };

    for (const struct command *const *command = commands; *command; command++)
        suggestion_consider(&near, (*command)->name);
    if (near.best)
        return FAIL(err, "there is no command \"%.60s\"; did you mean %s?", name, near.best);
    return FAIL(err, "there is no command \"%.60s\"; \"pdu help\" lists them", name);
}

static bool check_call(const struct command *command, const struct invocation *call,
                       struct error *err)
{
    size_t count = call->arguments.count - 1;

    if (count < command->least)
        return FAIL(err, "an argument is missing; write: pdu %s %s", command->name,
                    command->synopsis);
    if (count > command->most)
        return FAIL(err, "\"%.60s\" is an argument too many; write: pdu %s %s",
                    call->arguments.items[command->most + 1], command->name, command->synopsis);
    return options_check(call, command->name, command->groups, err);
}

enum verdict command_run(struct invocation *call, struct error *err)
{
    const struct command *command =
        call->arguments.count ? command_find(call->arguments.items[0]) : NULL;
    struct buffer text = { 0 };

    if (call->options[OPTION_VERSION]) {
        buffer_add_text(&text, "pdu (Probetop) " PROBETOP_VERSION "\n");
        return command_print(&text, err);
    }
    if (call->options[OPTION_HELP] || call->arguments.count == 0) {
        help_explain(command, &text);
        return command_print(&text, err);
    }
    if (command ? !check_call(command, call, err) : !refuse_command(call->arguments.items[0], err))
        return VERDICT_FAULT;
    return command->run(call, err);
}

enum verdict command_finish(struct output *output, bool sound, struct error *err)
{
    sound = sound && output_flush(output, err);
    if (output->failure == EPIPE)
        *err->text = '\0';
    output_free(output);
    return sound ? VERDICT_DONE : VERDICT_FAULT;
}

enum verdict command_print(struct buffer *text, struct error *err)
{
    struct output *output = output_new(NULL, STDOUT_FILENO, NULL);

    output->text = *text;
    *text = (struct buffer){ 0 };
    return command_finish(output, true, err);
}

struct feed *command_open(const struct invocation *call, const char *source,
                          const struct library *library, struct master **master, struct error *err)
{
    struct feed_listener listener = { .go_on = interrupt_is_absent, .notes = &messages_notes };
    struct feed_source settings;

    *master = options_source(call, source, &settings, err) ? options_master(call, err) : NULL;
    return *master ? feed_open(*master, 0, &settings, library, listener, err) : NULL;
}
