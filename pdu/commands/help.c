/* pdu help, from the tables of commands, options, functions and instructions. */
#include <string.h>

#include "isa/listing.h"
#include "pdu/commands/command.h"
#include "pdu/lang/manual.h"

static const char sources_help[] =
    "SOURCE is a capture file, a FIFO, or - for standard input. It is told by its content:\n"
    "a sigrok session (.sr) or a VCD, also gzipped. For bare samples, give --raw and --rate.\n"
    "Simulated: sim:dualcpu, mm1, deadlock or phonedb, sim:FILE, or the known patterns of test:\n"
    "Live: gpio:CHIP:LINE[,LINE...], serial:DEVICE[,mode=lines|raw|sump][,baud=N], or dcu:PATH\n"
    "for what a running \"dcu --listen PATH SOURCE\" shares.\n"
    "Software: host: for this machine, soft:[PROGRAM][,span=run] for programs with probes.\n"
    "A fleet: nats://HOST:PORT[,HOST:PORT...][,fleet=NAME][,since=TIME]; signals are NODE/SIGNAL.\n"
    "TIME is a number with fs ps ns us ms s min h; RATE is one with Hz kHz MHz GHz.\n";

static const char expressions_help[] =
    "A SIGNAL is a probe's name, a library signal, or an expression. Put an expression in\n"
    "single quotes for the shell, and an odd name inside it in double quotes.\n\n"
    "  !A   A & B   A ^ B   A | B   ( )  logic; ! binds tightest, then == < >, &, ^, |\n"
    "  {A,B,C}   A[15:8]   A[3]          words of up to 64 bits, and one bit\n"
    "  W == 0x3f   W == 0b10xx           comparisons, also != < <= > >=; x is any bit\n";

static void add_option(struct buffer *out, const char *name, const char *value, const char *help)
{
    buffer_printf(out, "  --%s %-*s %s\n", name, 22 - (int)strlen(name), value ? value : "", help);
}

static void explain_command(const struct command *command, struct buffer *out)
{
    enum display_kind kind = display_find_kind(command->name);

    buffer_printf(out, "usage: pdu %s %s\n  %s\n\n", command->name, command->synopsis,
                  command->summary);
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++)
        if ((display_option_table[i].kinds >> kind & 1) ||
            ((command == &console_command || (command->groups & GROUP_PROGRAM) ||
              command == &record_command || command == &publish_command) &&
             i == DISPLAY_INTERVAL) ||
            (command == &capture_command && i == DISPLAY_TRIGGER))
            add_option(out, display_option_table[i].name, display_option_table[i].value,
                       display_option_table[i].help);
    for (size_t i = 0; i < OPTIONS; i++)
        if (option_table[i].group & command->groups)
            add_option(out, option_table[i].name, option_table[i].value, option_table[i].help);
    buffer_printf(out, "\nFor example:\n  %s\n", command->example);
}

void help_explain(const struct command *command, struct buffer *out)
{
    if (command) {
        explain_command(command, out);
        return;
    }
    buffer_add_text(
        out, "Probetop is top for wires: how busy, how long, how often, and what happened.\n\n");
    for (const struct command *const *each = commands; *each; each++)
        buffer_printf(out, "  pdu %s %s\n      %s\n", (*each)->name, (*each)->synopsis,
                      (*each)->summary);
    buffer_printf(out, "\n%s", sources_help);
}

static void explain_expressions(struct buffer *out)
{
    buffer_add_text(out, expressions_help);
    for (size_t i = 0; i < expression_function_count; i++)
        buffer_printf(out, "  %-33s %s\n", expression_functions[i].synopsis,
                      expression_functions[i].effect);
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *topic = call->arguments.count > 1 ? call->arguments.items[1] : NULL;
    struct buffer text = { 0 };

    if (!topic || command_find(topic))
        help_explain(topic ? command_find(topic) : NULL, &text);
    else if (strcmp(topic, "expressions") == 0)
        explain_expressions(&text);
    else if (strcmp(topic, "instructions") == 0)
        listing_add_reference(&text);
    else if (strcmp(topic, "language") == 0)
        manual_explain("", &text);
    else if (!manual_explain(topic, &text))
        buffer_free(&text);
    if (text.size > 0)
        return command_print(&text, err);
    error_set(
        err, "there is no help on \"%.60s\"; name a command, expressions, language or instructions",
        topic);
    return VERDICT_FAULT;
}

const struct command help_command = {
    .name = "help",
    .synopsis = "[COMMAND | expressions | language | instructions]",
    .summary = "a command's options, or a reference",
    .example = "pdu help spectrum",
    .most = 1,
    .run = run,
};
