/* pdu record: every display of the library, in one pass, onto a diskette. */
#include "pdu/commands/record.h"

#include "pdu/commands/command.h"

bool record_run_job(const struct invocation *call, const char *path, struct job *job,
                    struct error *err)
{
    const char *source = call->arguments.items[1];
    bool ok = options_origin(call, source, &job->origin, err) &&
              options_diskette(call, path, &job->diskette, err);
    struct library *library = ok ? options_library(call, source, err) : NULL;
    unsigned abilities = origin_abilities(source);

    job->origin.library = library;
    job->origin.needs = !job->displays && (abilities & ORIGIN_SEEKS) ? ORIGIN_WIRES : 0;
    job->gates = call->gates;
    job->expectations = job->displays ? NULL : &call->expectations;
    job->metrics = call->options[OPTION_METRICS];
    job->interval = job->displays ? NULL : call->display_options[DISPLAY_INTERVAL];
    ok = library &&
         (!job->interval || !(abilities & ORIGIN_FLEET) ||
          FAIL(err, "a fleet is recorded as its nodes publish it; leave --interval out")) &&
         job_run(job, err);
    library_free(library);
    return ok;
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    struct job job = { .piecemeal = true, .show_progress = command_show_progress };
    bool ok = record_run_job(call, call->arguments.items[2], &job, err);

    if (!job.output)
        return ok ? VERDICT_DONE : VERDICT_FAULT;
    return command_finish(job.output, ok, err);
}

const struct command record_command = {
    .name = "record",
    .synopsis = "SOURCE FILE",
    .summary = "every display of the library, in one pass, onto a diskette",
    .example = "pdu record sim:dualcpu week.dsk --append --volume-size 100MB --keep 10",
    .least = 2,
    .most = 2,
    .groups = GROUP_SOURCE | GROUP_CLOCK | GROUP_RANGE | GROUP_LIBRARY | GROUP_LINK |
              GROUP_DISKETTE | GROUP_METRICS | GROUP_EXPECT | GROUP_JUNIT,
    .run = run,
    .display_options = COMMAND_TAKES(INTERVAL),
    .instead = "a display in the library can have that",
};
