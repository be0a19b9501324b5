/* The commands of pdu. Help, the manual page and completion come from this table too. */
#pragma once

#include "pdu/options/options.h"
#include "pdu/output/output.h"

/* The exit status. */
enum verdict { VERDICT_DONE, VERDICT_TEST_FAILED, VERDICT_FAULT };

struct command {
    const char *name;
    const char *synopsis, *summary;
    const char *example; /* may have several lines */
    size_t least, most;  /* arguments after its name */
    /* The call's first argument is the command's name. */
    enum verdict (*run)(const struct invocation *call, struct error *err);
    uint64_t display_options; /* a bit for each that it takes */
    const char *instead;      /* where the others go; may be NULL */
    const char *option_help;  /* if --trigger means something else here; or NULL */
    unsigned groups;          /* of the options that it takes */
    bool measures;            /* it is a kind of measurement's, which checks the options itself */
};

#define COMMAND_TAKES(option) (UINT64_C(1) << DISPLAY_##option)

extern const struct command console_command, signals_command, diagnose_command, probes_command,
    scan_command, record_command, play_command, report_command, compare_command, capture_command,
    asm_command, publish_command, nodes_command, devices_command, help_command, run_command,
    check_command, shell_command, level_command, call_command, wave_command;

const struct command *measure_command(enum display_kind kind);

/* NULL past the last. */
const struct command *command_at(size_t index);
const struct command *command_find(const char *name);
enum verdict command_run(struct invocation *call, struct error *err);

/* Flushes and frees the output. A reader that has gone, as head does, is a fault with no message.
 */
enum verdict command_finish(struct output *output, bool ok, struct error *err);
/* Prints and frees the text. */
enum verdict command_print(struct buffer *text, struct error *err);
/* Opens the call's source, for a command that sets up no displays. It `needs` those abilities. */
struct origin *command_open(const struct invocation *call, const char *source,
                            const struct library *library, unsigned needs, struct error *err);
/* Adds the options that say how the source is read, which a suggested command must repeat. */
void command_reading_options(const struct invocation *call, word_list *out);
/* On standard error, for a job or the like. */
void command_show_progress(const struct origin *origin);

typedef ARRAY(struct option_info) option_list;

/* Those that its help lists. Free the items. */
option_list help_options(const struct command *command);
/* For the manual page too: what all buses have, and what one is; that gives its form. */
extern const char help_buses[];
const char *help_describe_bus(const struct bus_info *bus, struct buffer *out);
void help_explain(const struct command *command, struct buffer *out);
/* Answers a shell, as base/offers.h says. */
enum verdict complete_run(char *const *words, size_t count, struct error *err);
