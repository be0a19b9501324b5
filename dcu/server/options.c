#include "dcu/server/options.h"

#include <string.h>

#include "base/units.h"
#include "isa/opcodes.h"
#include "isa/schemes.h"

const struct dcu_option dcu_option_table[] = {
    { "listen", "PATH", false, "a socket to make, or a serial port as DEVICE[,baud=N]" },
    { "group", "NAME", false, "that group may connect too, and not only you" },
    { "allow-outputs", NULL, false, "clients may set outputs and levels, and call actuators" },
    { "backlog", "SIZE", false, "how far a client may lag before it gets a gap; 32MiB" },
    { "raw", "N", false, "the input is bare samples of N probes" },
    { "rate", "RATE", false, "the sample rate of input that states none" },
    { "threshold", "VOLTS", false, "analog channels are high above this" },
    { "hysteresis", "VOLTS", false, "a band around the threshold, in which levels hold" },
    { "columns", "NAME=ROLE,...", false, "what a table's columns hold, as for pdu" },
    { "time-unit", "UNIT", false, "what a table's times count, such as ms" },
    { "decimal", HINT_DECIMALS, false, "the decimal mark of a table" },
    { "dates", HINT_DATE_ORDERS, false, "how a table writes such as 01/02/2026" },
    { "follow", NULL, false, "go on with a capture that is still being written" },
    { "stdio", NULL, true, "serve one PDU on standard input and output" },
    { "link", "FD", true, "serve one PDU on a descriptor; pdu starts it this way" },
    { "help", NULL, true, "explain the options" },
    { "version", NULL, true, "print the version" },
    { 0 },
};

static const struct dcu_option *find(const char *name)
{
    for (const struct dcu_option *option = dcu_option_table; option->name; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

static bool take_value(const char *option, const char *value, struct shared_settings *out,
                       struct error *err)
{
    if (strcmp(option, "raw") == 0)
        return units_parse_whole(value, 1, ISA_RAW_PROBES, &out->options.raw, err);
    if (strcmp(option, "rate") == 0)
        return units_parse_rate(value, &out->options.rate, err);
    if (hints_find(option) < HINTS)
        return hints_set(&out->options.hints, hints_find(option), value, err);
    if (strcmp(option, "backlog") == 0)
        return units_parse_size(value, &out->options.backlog, err);
    if (strcmp(option, "allow-outputs") == 0)
        out->outputs = true;
    else
        *(strcmp(option, "group") == 0 ? &out->group : &out->path) = value;
    return true;
}

static bool take_word(struct word_reader *reader, struct shared_settings *out, struct error *err)
{
    const struct dcu_option *option = find(reader->option);

    if (!*reader->option && !out->source) {
        out->source = reader->word;
        return true;
    }
    if (!option || option->alone)
        return FAIL(err, "\"%.60s\" has no place here; \"dcu --help\" shows the usage",
                    reader->word);

    const char *value = words_value(reader, option->value, err);

    return value &&
           (take_value(option->name, value, out, err) || FAIL_AT(err, "--%s", option->name));
}

bool dcu_options_parse(char *const *words, size_t count, struct shared_settings *out,
                       struct error *err)
{
    struct word_reader reader = { .words = words, .count = count };

    while (words_next(&reader))
        if (!take_word(&reader, out, err))
            return false;
    return (out->path && out->source) ||
           FAIL(err, "an argument is missing; write: dcu --listen PATH SOURCE");
}

static void explain_some(bool alone, struct buffer *out)
{
    for (const struct dcu_option *option = dcu_option_table; option->name; option++)
        if (option->alone == alone)
            buffer_printf(out, "  --%s %-*s %s\n", option->name, 20 - (int)strlen(option->name),
                          option->value ? option->value : "", option->help);
}

void dcu_options_explain(struct buffer *out)
{
    buffer_add_text(out, "usage: dcu --listen PATH SOURCE [OPTION...]\n"
                         "  share SOURCE with PDUs that name it dcu:PATH\n\n");
    explain_some(false, out);
    buffer_add_text(out, "\nOr one of these, alone:\n");
    explain_some(true, out);
    buffer_add_text(
        out, "\nThe DCU is Probetop's data collecting unit. To measure something, run pdu.\n");
}

void dcu_options_complete(char *const *words, size_t count, struct buffer *out)
{
    struct offers offers = offers_begin(words, count);
    struct buffer name = { 0 };
    const struct dcu_option *owner = find(offers_owner(&offers, &name));
    bool first = offers.before.count == 0;

    if (owner && owner->value) {
        if (strchr(owner->value, '|'))
            offers_add_choices(&offers, "", owner->value, "");
        else if (strcmp(owner->value, "PATH") == 0)
            offers_add_files(&offers, "");
    } else if (first || offers_want_option(&offers)) {
        for (const struct dcu_option *option = dcu_option_table; option->name; option++)
            if (first || !option->alone)
                offers_add(&offers, "--", option->name, option->help);
    } else {
        schemes_offer(&offers, false);
    }
    buffer_free(&name);
    offers_end(&offers, out);
}
