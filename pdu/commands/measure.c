/* pdu activity, history, spectrum, wordmap and state: one display each, run as a job. */
#include <unistd.h>

#include "pdu/commands/command.h"
#include "pdu/commands/record.h"
#include "pdu/diskette/diskette.h"
#include "pdu/fleet/metrics.h"
#include "pdu/fleet/watch.h"
#include "pdu/output/messages.h"
#include "pdu/output/recording.h"
#include "pdu/replay.h"
#include "pdu/supply.h"

#define GROUPS                                                                                \
    (GROUP_SOURCE | GROUP_CLOCK | GROUP_STRETCH | GROUP_FORMAT | GROUP_LIBRARY | GROUP_LINK | \
     GROUP_RECORD | GROUP_DISKETTE | GROUP_METRICS)

static bool make_display(const struct invocation *call, struct display *display, struct error *err)
{
    for (size_t i = 2; i < call->arguments.count; i++)
        words_add(&display->signals, call->arguments.items[i]);
    for (enum display_option i = 0; i < DISPLAY_OPTIONS; i++)
        if (!display_set(display, i, call->display_options[i], err))
            return false;
    if (display->kind == DISPLAY_STATE && !display->options[DISPLAY_TRIGGER])
        return FAIL(err, "state needs --trigger SIGNAL: it reads the lines when that rises");
    return display_check(display, err);
}

static bool measure(const struct invocation *call, struct job *job, struct error *err)
{
    job->master = options_master(call, job->source.name, err);

    bool sound = job->master && job_run(job, err);

    master_free(job->master);
    return sound;
}

/* Puts the diskette and the metrics before `*output`, which may be NULL. */
static bool add_outputs(const struct invocation *call, const struct job *job,
                        struct output **output, struct error *err)
{
    struct recorder_settings diskette;

    if (!record_settings(call, call->options[OPTION_RECORD], &diskette, err))
        return false;
    if (diskette.path)
        *output = recording_new(&diskette, job->library, *output);
    return metrics_add_output(call->options[OPTION_METRICS], output, job->notes, err);
}

static bool run_job(const struct invocation *call, struct job *job, struct error *err)
{
    const char *source = job->source.name;
    bool recorded = diskette_exists(source);
    struct output *tap = NULL;

    if (!recorded && !address_is_fleet(source))
        return add_outputs(call, job, &job->output, err) && measure(call, job, err);

    bool sound =
        options_check_unwired(call, source, recorded ? GROUP_RECORD | GROUP_METRICS : 0, err) &&
        add_outputs(call, job, &tap, err) &&
        (supply_has_nodes(source) ? watch_run(job, tap, err) : replay_run(job, err));

    output_free(tap);
    return sound;
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.items[1];
    struct display display = { .kind = display_find_kind(call->arguments.items[0]) };
    struct job job = {
        .displays = &display,
        .display_count = 1,
        .start = call->options[OPTION_START],
        .length = call->options[OPTION_FOR],
        .output = output_new(call->options[OPTION_FORMAT], STDOUT_FILENO, &messages_notes),
        .notes = &messages_notes,
        .show_progress = messages_show_progress,
    };
    bool sound =
        make_display(call, &display, err) && options_source(call, source, &job.source, err);
    struct library *library = sound ? options_library(call, source, err) : NULL;

    job.library = library;
    sound = library && run_job(call, &job, err);
    library_free(library);
    display_free(&display);
    return command_finish(job.output, sound, err);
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
                                       .groups = GROUPS,
                                       .run = run,
                                       .measures = true };
    for (const enum display_option *option = class->options; *option != DISPLAY_OPTIONS; option++)
        commands[kind].display_options |= UINT64_C(1) << *option;
    return &commands[kind];
}
