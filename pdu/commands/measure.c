/* A command for each kind of measurement: one display each, run as a job. */
#include <unistd.h>

#include "pdu/commands/command.h"
#include "pdu/commands/record.h"
#include "pdu/output/messages.h"

#define GROUPS                                                                              \
    (GROUP_SOURCE | GROUP_CLOCK | GROUP_RANGE | GROUP_FORMAT | GROUP_LIBRARY | GROUP_LINK | \
     GROUP_RECORD | GROUP_DISKETTE | GROUP_METRICS | GROUP_EXPECT | GROUP_JUNIT | GROUP_UTC)

static bool make_display(const struct invocation *call, struct display *display, struct error *err)
{
    for (size_t i = 2; i < call->arguments.count; i++)
        words_add(&display->signals, call->arguments.items[i]);
    words_add_all(&display->expectations, &call->expectations);
    for (enum display_option i = 0; i < DISPLAY_OPTIONS; i++)
        for (size_t j = 0; j < call->repeated[i].count; j++)
            if (!display_add(display, i, call->repeated[i].items[j], err))
                return false;
    for (enum display_option i = 0; i < DISPLAY_OPTIONS; i++)
        if (call->display_options[i] && !display_option_table[i].repeats &&
            !display_set(display, display_find_option(display->kind, display_option_table[i].name),
                         call->display_options[i], err))
            return false;
    if (display->kind == DISPLAY_STATE && !display->options[DISPLAY_TRIGGER])
        return FAIL(err, "state needs --trigger SIGNAL: it reads the lines when that rises");
    return display_check(display, err);
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    struct display display = { .kind = display_find_kind(call->arguments.items[0]) };
    struct job job = {
        .displays = &display,
        .display_count = 1,
        .output = output_new(call->options[OPTION_FORMAT], STDOUT_FILENO, &messages_notes),
        .saif = call->options[OPTION_SAIF],
        .show_progress = command_show_progress,
    };

    job.output->dated = call->options[OPTION_UTC] != NULL;

    bool ok = make_display(call, &display, err) &&
              record_run_job(call, call->options[OPTION_RECORD], &job, err);

    display_free(&display);
    return command_finish(job.output, ok, err);
}

const struct command *measure_command(enum display_kind kind)
{
    static struct command commands[DISPLAY_KINDS];
    const struct measurement_class *class = measurements[kind];

    commands[kind] = (struct command){ .name = class->name,
                                       .synopsis = class->synopsis,
                                       .summary = class->summary,
                                       .example = class->example,
                                       .least = class->arguments == ARGUMENTS_ANY ? 1 : 2,
                                       .most = SIZE_MAX,
                                       .groups = GROUPS | (class->plain_only ? GROUP_SAIF : 0),
                                       .run = run,
                                       .measures = true };
    for (const enum display_option *option = class->options; *option != DISPLAY_OPTIONS; option++)
        commands[kind].display_options |= (uint64_t)(*option != DISPLAY_CLOCK) << *option;
    return &commands[kind];
}
