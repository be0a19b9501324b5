/* usage: manual pdu|dcu    Writes that program's manual page, from the tables behind its help. */
#include <stdio.h>
#include <string.h>

#include "dcu/server/options.h"
#include "isa/schemes.h"
#include "pdu/commands/command.h"

static const char pdu_head[] =
    ".SH NAME\n"
    "pdu \\- measure how busy signals are, how long things take, and how often\n"
    ".SH SYNOPSIS\n"
    "\\fBpdu\\fP [\\fISOURCE\\fP]\n"
    ".br\n"
    "\\fBpdu\\fP \\fICOMMAND\\fP [\\fIARGUMENT\\fP...] [\\fIOPTION\\fP...]\n"
    ".SH DESCRIPTION\n"
    "Probetop is \\fBtop\\fP for wires, and \\fBpdu\\fP is its processing and display unit.\n"
    "It starts \\fBdcu\\fP(1), tells it what to count, and shows the results.\n"
    "Without a command it opens the console, where \\fB?\\fP lists the keys.\n"
    ".PP\n"
    "A SIGNAL is a probe's name, a library signal, or an expression of those;\n"
    "\\fBpdu help expressions\\fP lists the operators and functions.\n"
    "A TIME is a number with fs, ps, ns, us, ms, s, min or h,\n"
    "and a RATE is one with Hz, kHz, MHz or GHz.\n"
    "Options may stand anywhere, and \\fB\\-\\-\\fP ends them.\n";

static const char pdu_foot[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nDone, or an endless measurement was stopped.\n"
    ".TP\n1\nWhat was tested failed.\n"
    ".TP\n2\nAn argument or the input is at fault, or the work was left unfinished.\n"
    ".SH ENVIRONMENT\n"
    ".TP\nVISUAL, EDITOR\nEdits programs from the console.\n"
    ".TP\nNO_COLOR\nTurns colours off.\n"
    ".TP\nPROBETOP_PROC, PROBETOP_SHM\nThe folders that host: and soft: read.\n"
    ".TP\nXDG_CONFIG_HOME\nHolds probetop/library.sig, the signal library; else ~/.config does.\n"
    ".SH SEE ALSO\n"
    "\\fBdcu\\fP(1), \\fBprobetop\\fP(3), and the manual in share/doc/probetop.\n";

static const char dcu_head[] =
    ".SH NAME\n"
    "dcu \\- sample signals and count them for Probetop\n"
    ".SH SYNOPSIS\n"
    "\\fBdcu \\-\\-listen\\fP \\fIPATH SOURCE\\fP [\\fIOPTION\\fP...]\n"
    ".br\n"
    "\\fBdcu \\-\\-stdio\\fP\n"
    ".SH DESCRIPTION\n"
    "The data collecting unit reads a source, and counts as a \\fBpdu\\fP(1) tells it to.\n"
    "A pdu starts its own.\n"
    "Start one by hand to share a source with many, which then name it \\fBdcu:\\fP\\fIPATH\\fP.\n"
    "It ends on SIGINT, SIGTERM or SIGHUP.\n";

static const char dcu_foot[] = ".SH EXIT STATUS\n"
                               "0, or 2 after a fault.\n"
                               ".SH SEE ALSO\n"
                               "\\fBpdu\\fP(1), and remote.md in share/doc/probetop.\n";

/* So that roff prints it as it is, and a reader can paste it. */
static void put(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        static const char special[] = "\\-'`^~\n";
        static const char *const forms[] = { "\\e",   "\\-",   "\\(aq", "\\(ga",
                                             "\\(ha", "\\(ti", "\n\\&" };
        const char *found = strchr(special, *text);

        if (found)
            fputs(forms[found - special], stdout);
        else
            putchar(*text);
    }
}

static void put_entry(const char *prefix, const char *name, const char *value, const char *about)
{
    printf(".TP\n\\fB%s", prefix);
    put(name);
    fputs("\\fP", stdout);
    put(value);
    putchar('\n');
    put(about);
    putchar('\n');
}

static void put_option(const char *name, const char *value, const char *help)
{
    char *spaced = memory_format(" %s", value ? value : "");

    put_entry("\\-\\-", name, value ? spaced : "", help);
    free(spaced);
}

static void put_sources(bool for_pdu)
{
    puts(".SH SOURCES\n"
         "A capture file, a FIFO, or \\fB\\-\\fP for standard input is told by its content.\n"
         "The others are:");
    for (const struct scheme *each = scheme_table; each < scheme_table + scheme_count; each++)
        if (for_pdu || !each->pdu_only)
            put_entry("", each->start, each->rest, each->about);
}

static void put_command(const struct command *command)
{
    option_list options = help_options(command);

    printf(".SS pdu %s ", command->name);
    put(command->synopsis);
    putchar('\n');
    put(command->summary);
    puts("\n.PP\n.RS\n.EX");
    put(command->example);
    puts("\n.EE\n.RE");
    for (size_t i = 0; i < options.count; i++)
        if (options.items[i].group == GROUP_DISPLAY)
            put_option(options.items[i].name, options.items[i].value, options.items[i].help);
    free(options.items);
}

static void put_buses(void)
{
    puts(".SH BUSES");
    put(help_buses);
    putchar('\n');
    for (size_t i = 0; i < bus_table_size; i++) {
        struct buffer about = { 0 };
        const char *form = help_describe_bus(&bus_table[i], &about);

        put_entry("", form, "", buffer_text(&about));
        buffer_free(&about);
    }
}

static void put_pdu(void)
{
    fputs(pdu_head, stdout);
    put_sources(true);
    put_buses();
    puts(".SH COMMANDS");
    for (size_t i = 0; command_at(i); i++)
        put_command(command_at(i));
    puts(".SH OPTIONS\n\\fBpdu help\\fP \\fICOMMAND\\fP says which of these a command takes.");
    for (size_t i = 0; i < OPTIONS; i++)
        put_option(option_table[i].name, option_table[i].value, option_table[i].help);
    fputs(pdu_foot, stdout);
}

static void put_dcu(void)
{
    fputs(dcu_head, stdout);
    put_sources(false);
    puts(".SH OPTIONS");
    for (const struct dcu_option *option = dcu_option_table; option->name; option++)
        put_option(option->name, option->value, option->help);
    fputs(dcu_foot, stdout);
}

int main(int argc, char **argv)
{
    bool is_pdu = argc == 2 && strcmp(argv[1], "pdu") == 0;

    if (!is_pdu && (argc != 2 || strcmp(argv[1], "dcu") != 0)) {
        fputs("usage: manual pdu|dcu\n", stderr);
        return 2;
    }
    printf(".TH %s 1 \"\" \"Probetop %s\"\n.nh\n.ad l\n", is_pdu ? "PDU" : "DCU", PROBETOP_VERSION);
    if (is_pdu)
        put_pdu();
    else
        put_dcu();
    return fflush(stdout) == 0 ? 0 : 2;
}
