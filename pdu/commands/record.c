/* pdu record: every display of the library, in one pass, onto a diskette. */
#include "pdu/commands/record.h"

#include <string.h>

#include "pdu/commands/command.h"
#include "pdu/fleet/address.h"

static bool parse_volumes(const char *const *given, struct recorder_settings *out,
                          struct error *err)
{
    if (given[OPTION_VOLUME_SIZE] &&
        !units_parse_size(given[OPTION_VOLUME_SIZE], &out->volume_size, err))
        return FAIL_AT(err, "--volume-size");
    if (given[OPTION_VOLUME_SIZE] && out->volume_size < RECORDER_VOLUME_MIN)
        return FAIL(err, "--volume-size: that holds next to nothing; give %" PRIu64 "kB or more",
                    RECORDER_VOLUME_MIN / 1000);
    if (given[OPTION_KEEP] && !given[OPTION_VOLUME_SIZE])
        return FAIL(err, "--keep counts volumes; give --volume-size too");
    if (given[OPTION_KEEP] &&
        !units_parse_whole(given[OPTION_KEEP], 2, UINT32_MAX, &out->keep, err))
        return FAIL_AT(err, "--keep");
    return true;
}

bool record_settings(const struct invocation *call, const char *path, struct recorder_settings *out,
                     struct error *err)
{
    const char *const *given = call->options;

    *out = (struct recorder_settings){ .path = path,
                                       .label = given[OPTION_LABEL],
                                       .force = given[OPTION_FORCE] != NULL,
                                       .append = given[OPTION_APPEND] != NULL };
    for (size_t i = 0; !path && i < OPTIONS; i++)
        if (given[i] && (option_table[i].group & GROUP_DISKETTE))
            return FAIL(err, "--%s is about a diskette; give --record FILE too",
                        option_table[i].name);
    if (path && (!*path || strcmp(path, "-") == 0))
        return FAIL(err, "a diskette is a file; give it a name, such as run.dsk");
    if (out->append && call->arguments.count > 1 && address_looks_back(call->arguments.items[1]))
        return FAIL(err, "with since, --append would record some results twice; leave one out");
    if (out->force && out->append)
        return FAIL(err, "--force replaces a diskette and --append continues it; give one of them");
    return parse_volumes(given, out, err);
}

bool record_run_job(const struct invocation *call, const char *path, struct job *job,
                    struct error *err)
{
    const char *source = call->arguments.items[1];
    bool ok = options_origin(call, source, &job->origin, err) &&
              record_settings(call, path, &job->diskette, err);
    struct library *library = ok ? options_library(call, source, err) : NULL;
    unsigned abilities = origin_abilities(source);

    job->origin.library = library;
    job->origin.needs = !job->displays && (abilities & ORIGIN_SEEKS) ? ORIGIN_WIRES : 0;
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
              GROUP_DISKETTE | GROUP_METRICS,
    .run = run,
    .display_options = COMMAND_TAKES(INTERVAL),
    .instead = "a display in the library can have that",
};
