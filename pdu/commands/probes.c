/* pdu probes */
#include <unistd.h>

#include "pdu/commands/command.h"
#include "pdu/output/messages.h"

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.items[1];
    struct output *output =
        output_new(call->options[OPTION_FORMAT], STDOUT_FILENO, &messages_notes);
    struct origin *origin = command_open(call, source, NULL, 0, err);
    const struct probes *probes = NULL;
    bool ok = origin && origin_list(origin, &probes, command_show_progress, err);

    output->sought = call->arguments.count > 2 ? call->arguments.items[2] : NULL;
    /* Even of a file with a fault further on, as the remedy may need a name. */
    if (origin) {
        output_list(output, source, origin->info, probes);
        ok = output_flush(output, err) && ok && origin_check_whole(origin, err);
    }
    origin_close(origin);
    return command_finish(output, ok, err);
}

const struct command probes_command = {
    .name = "probes",
    .synopsis = "SOURCE [PATTERN]",
    .summary = "what the source offers, or the part with PATTERN in its names",
    .example = "pdu probes soc.vcd 'mem*valid'",
    .least = 1,
    .most = 2,
    .groups = GROUP_SOURCE | GROUP_FORMAT | GROUP_LINK | GROUP_LIBRARY,
    .run = run,
};
