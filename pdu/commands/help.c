/* pdu help, from the tables of commands, options, functions and instructions. */
#include <string.h>

#include "isa/listing.h"
#include "isa/schemes.h"
#include "pdu/commands/command.h"
#include "pdu/lang/builtins/manual.h"
#include "signals-lib/function.h"

static const char expressions_help[] =
    "A SIGNAL is a probe's name, a library signal, or an expression. Put an expression in\n"
    "single quotes for the shell, and an odd name inside it in double quotes.\n\n"
    "  !A   A & B   A ^ B   A | B   ( )  logic; ! binds tightest, then == < >, &, ^, |\n"
    "  {A,B,C}   A[15:8]   A[3]          words, and one bit\n"
    "  W + V   W - 1                     the exact sum or difference, as a word\n"
    "  W == 0x3f   W == 0b10xx           comparisons, also != < <= > >=; x is any bit\n"
    "  ~A   A && B   A || B   8'hff      Verilog's spellings\n";

const char help_buses[] =
    "A BUS is one of the forms below, or a name from the library: bus eeprom = i2c(SCL, SDA).\n"
    "pdu scan finds them. As a signal, a bus is high during each transfer. Its fields, such as\n"
    "eeprom.address, are words with their own strobes; all have busy, done, error and index.\n"
    "PREFIX is what stands before a port's standard names, such as \"tb.dut.s_axi_\".\n";

option_list help_options(const struct command *command)
{
    option_list options = { 0 };

    FOR_EACH_BIT (i, command->display_options) {
        const struct display_option_info *info = &display_option_table[i];

        ARRAY_PUSH(options, { info->name, info->value, GROUP_DISPLAY,
                              command->option_help && i == DISPLAY_TRIGGER ? command->option_help
                                                                           : info->help });
    }
    for (size_t i = 0; i < OPTIONS; i++)
        if (option_table[i].group & command->groups)
            ARRAY_PUSH(options, option_table[i]);
    return options;
}

const char *help_describe_bus(const struct bus_info *bus, struct buffer *out)
{
    buffer_printf(out, "%s; fields:", bus->summary);
    for (size_t i = BUS_DATA; bus->fields[i].name; i++)
        buffer_printf(out, " %s", bus->fields[i].name);
    return function_find(bus->name)->synopsis;
}

static void explain_buses(struct buffer *out)
{
    buffer_printf(out, "%s\n", help_buses);
    for (size_t i = 0; i < bus_table_size; i++) {
        struct buffer about = { 0 };
        const char *form = help_describe_bus(&bus_table[i], &about);

        buffer_printf(out, "  %s\n      %s\n", form, buffer_text(&about));
        buffer_free(&about);
    }
}

static void explain_command(const struct command *command, struct buffer *out)
{
    option_list options = help_options(command);

    buffer_printf(out, "usage: pdu %s %s\n  %s\n\n", command->name, command->synopsis,
                  command->summary);
    for (size_t i = 0; i < options.count; i++) {
        const struct option_info *option = &options.items[i];

        buffer_printf(out, "  --%s %-*s %s\n", option->name, 22 - (int)strlen(option->name),
                      option->value ? option->value : "", option->help);
    }
    if (strstr(command->synopsis, "BUS")) {
        buffer_add_text(out, "\n");
        explain_buses(out);
    }
    buffer_printf(out, "\nFor example:\n  %s\n", command->example);
    free(options.items);
}

static void explain_sources(struct buffer *out)
{
    buffer_add_text(
        out, "\nSOURCE is a capture file, a FIFO, or - for standard input. Its format is told by\n"
             "its content; for bare samples, give --raw and --rate. Or it is one of these:\n\n");
    for (const struct scheme *each = scheme_table; each < scheme_table + scheme_count; each++)
        buffer_printf(out, "  %s%s\n      %s%s%s\n", each->start, each->rest, each->about,
                      each->names ? ": " : "", each->names ? each->names : "");
    buffer_add_text(
        out,
        "\nTIME is a number with fs ps ns us ms s min h d; RATE is one with Hz kHz MHz GHz.\n");
}

void help_explain(const struct command *command, struct buffer *out)
{
    if (command) {
        explain_command(command, out);
        return;
    }
    buffer_add_text(
        out, "Probetop is top for wires: how busy, how long, how often, and what happened.\n\n");
    for (size_t i = 0; command_at(i); i++)
        buffer_printf(out, "  pdu %s %s\n      %s\n", command_at(i)->name, command_at(i)->synopsis,
                      command_at(i)->summary);
    explain_sources(out);
}

static void explain_expressions(struct buffer *out)
{
    buffer_add_text(out, expressions_help);
    for (size_t i = 0; function_at(i); i++)
        if (function_at(i)->gives != GIVES_FIELDS)
            buffer_printf(out, "  %-33s %s\n", function_at(i)->synopsis, function_at(i)->effect);
    buffer_printf(out, "  %-33s %s\n", "i2c(SCL, SDA).address",
                  "a field of a bus; see pdu help buses");
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *topic = call->arguments.count > 1 ? call->arguments.items[1] : NULL;
    struct buffer text = { 0 };

    if (!topic || command_find(topic))
        help_explain(topic ? command_find(topic) : NULL, &text);
    else if (strcmp(topic, "expressions") == 0)
        explain_expressions(&text);
    else if (strcmp(topic, "buses") == 0)
        explain_buses(&text);
    else if (strcmp(topic, "instructions") == 0)
        listing_add_reference(&text);
    else if (strcmp(topic, "language") == 0)
        manual_explain("", &text);
    else if (!manual_explain(topic, &text))
        buffer_free(&text);
    if (text.size > 0)
        return command_print(&text, err);
    error_set(err,
              "there is no help on \"%.60s\"; name a command, expressions, buses, language or "
              "instructions",
              topic);
    return VERDICT_FAULT;
}

const struct command help_command = {
    .name = "help",
    .synopsis = "[COMMAND | expressions | buses | language | instructions]",
    .summary = "a command's options, or a reference",
    .example = "pdu help spectrum",
    .most = 1,
    .run = run,
};
