#include "pdu/commands/command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "pdu/commands/gated.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

/* NULL stands for a command for each kind of measurement. */
static const struct command *const commands[] = {
    &console_command, &probes_command,  &scan_command,    NULL,
    &wave_command,    &record_command,  &play_command,    &report_command,
    &compare_command, &capture_command, &publish_command, &nodes_command,
    &run_command,     &check_command,   &shell_command,   &level_command,
    &call_command,    &signals_command, &devices_command, &diagnose_command,
    &asm_command,     &help_command,
};

const struct command *command_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        size_t count = commands[i] ? 1 : DISPLAY_KINDS;

        if (index < count)
            return commands[i] ? commands[i] : measure_command((enum display_kind)index);
        index -= count;
    }
    return NULL;
}

const struct command *command_find(const char *name)
{
    size_t index = 0;

    while (command_at(index) && strcmp(command_at(index)->name, name) != 0)
        index++;
    return command_at(index);
}

static bool refuse_command(const char *name, struct error *err)
{
    struct suggestion near = { .typed = name };

    for (size_t i = 0; command_at(i); i++)
        suggestion_consider(&near, command_at(i)->name);
    if (access(name, F_OK) == 0)
        return FAIL(err,
                    "the console takes only a source; to measure signals of %.200s, put a command "
                    "such as activity before it",
                    name);
    if (near.best)
        return FAIL(err, "there is no command \"%.60s\"; did you mean %s?", name, near.best);
    return FAIL(err, "there is no command or file \"%.60s\"; \"pdu help\" lists the commands",
                name);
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
    for (enum display_option i = 0; !command->measures && i < DISPLAY_OPTIONS; i++)
        if (call->display_options[i] && !(command->display_options >> i & 1))
            return FAIL(err, "%s does not take --%s; \"pdu help %s\" lists what it takes%s%s",
                        command->name, display_option_table[i].name, command->name,
                        command->instead ? ", and " : "", command->instead ? command->instead : "");
    for (size_t i = OPTIONS; i-- > 0;)
        if (call->options[i] && !(option_table[i].group & (command->groups | GROUP_ANY)))
            return FAIL(err, "%s does not take --%s; \"pdu help %s\" lists what it takes",
                        command->name, option_table[i].name, command->name);
    return true;
}

/* A lone argument is the console's source, unless it is more likely a slip in a command's name. */
static bool means_console(const word_list *arguments)
{
    const char *first = arguments->count == 1 ? arguments->items[0] : NULL;

    return arguments->count == 0 ||
           (first && !command_find(first) && (strpbrk(first, ":./-") || access(first, F_OK) == 0));
}

static bool is_program(const char *path)
{
    struct stat status;
    char start[2] = "";
    FILE *file = strchr(path, '/') && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                         (status.st_mode & S_IXUSR)
                     ? fopen(path, "re")
                     : NULL;
    bool script = file && fread(start, 1, 2, file) == 2 && memcmp(start, "#!", 2) == 0;

    if (file)
        fclose(file);
    return script || text_ends_with(path, ".mp");
}

static void put_first(word_list *arguments, const struct command *command)
{
    words_add(arguments, command->name);

    char *name = arguments->items[arguments->count - 1];

    memmove(arguments->items + 1, arguments->items, (arguments->count - 1) * sizeof name);
    arguments->items[0] = name;
}

/* --also makes the SOURCE argument the name of a joined source, so no command need know of it. */
static bool join_sources(const struct command *command, struct invocation *call, struct error *err)
{
    const char *place = strstr(command->synopsis, "SOURCE");
    size_t index = 1;

    if (call->also.count == 0)
        return true;
    for (const char *at = command->synopsis; place && at < place; at++)
        index += *at == ' ';
    index = MIN(index, call->arguments.count - 1);

    char **source = &call->arguments.items[index];
    char *scheme = memory_slice(*source, strcspn(*source, ":"));
    bool live = strchr(*source, ':') && text_is_one_of(scheme, "gpio serial host soft");

    free(scheme);
    if (!place || !live)
        return FAIL(err, "--also joins live sources: name gpio:, serial:, host: or soft: as the "
                         "SOURCE; a shared DCU joins them itself, as in 'soft: + host:'");
    for (size_t i = 0; i < call->also.count; i++) {
        char *first = *source;

        *source = memory_format("%s" SOURCE_JOINER "%s", first, call->also.items[i]);
        free(first);
    }
    return true;
}

static enum verdict check_and_run(const struct command *command, struct invocation *call,
                                  struct error *err)
{
    return check_call(command, call, err) && join_sources(command, call, err)
               ? command->run(call, err)
               : VERDICT_FAULT;
}

enum verdict command_run(struct invocation *call, struct error *err)
{
    word_list *arguments = &call->arguments;
    struct buffer text = { 0 };

    if (call->options[OPTION_VERSION]) {
        buffer_add_text(&text, "pdu (Probetop) " PROBETOP_VERSION "\n");
        return command_print(&text, err);
    }
    if (call->options[OPTION_HELP]) {
        help_explain(arguments->count ? command_find(arguments->items[0]) : NULL, &text);
        return command_print(&text, err);
    }
    /* The first is what a line "#!/usr/bin/pdu" makes of a program. */
    if (arguments->count > 0 && is_program(arguments->items[0]))
        put_first(arguments, &run_command);
    else if (means_console(arguments))
        put_first(arguments, &console_command);

    const struct command *command = command_find(arguments->items[0]);

    if (!command) {
        refuse_command(arguments->items[0], err);
        return VERDICT_FAULT;
    }
    return command->groups & GROUP_JUNIT ? gated_run(command, call, check_and_run, err)
                                         : check_and_run(command, call, err);
}

enum verdict command_finish(struct output *output, bool ok, struct error *err)
{
    ok = ok && output_flush(output, err);
    if (output->failure == EPIPE)
        *err->text = '\0';
    output_free(output);
    return ok ? VERDICT_DONE : VERDICT_FAULT;
}

enum verdict command_print(struct buffer *text, struct error *err)
{
    struct output *output = output_new(NULL, STDOUT_FILENO, NULL);

    output->text = *text;
    *text = (struct buffer){ 0 };
    return command_finish(output, true, err);
}

struct origin *command_open(const struct invocation *call, const char *source,
                            const struct library *library, unsigned needs, struct error *err)
{
    struct origin_settings settings;

    if (!options_origin(call, source, &settings, err))
        return NULL;
    settings.library = library;
    settings.needs = needs;
    settings.listener.go_on = interrupt_is_absent;
    return origin_open(&settings, err);
}

void command_show_progress(const struct origin *origin)
{
    messages_show_progress(&origin->info->timebase, origin->cursor,
                           origin_share_done(origin, origin->cursor));
}

void command_reading_options(const struct invocation *call, word_list *out)
{
    for (size_t i = 0; i < OPTIONS; i++) {
        const struct option_info *option = &option_table[i];

        if (call->options[i] && option->value &&
            (option->group & (GROUP_SOURCE | GROUP_CLOCK | GROUP_LIBRARY | GROUP_LINK))) {
            words_add(out, label_printf("--%s", option->name).text);
            words_add(out, call->options[i]);
        }
    }
}
