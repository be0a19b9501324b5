/* pdu probes */
#include <unistd.h>

#include "pdu/commands/command.h"
#include "pdu/fleet/address.h"
#include "pdu/fleet/watch.h"
#include "pdu/output/messages.h"

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.items[1];
    struct output *output =
        output_new(call->options[OPTION_FORMAT], STDOUT_FILENO, &messages_notes);
    if (address_is_fleet(source))
        return command_finish(
            output, options_check_unwired(call, source, 0, err) && watch_list(source, output, err),
            err);

    struct master *master = NULL;
    struct feed *feed = command_open(call, source, NULL, &master, err);
    bool sound = feed != NULL;

    if (sound && feed->info.kind == SOURCE_FILE) { /* its notes come with its first data */
        EMIT(feed_code(feed), LOOK, 0);
        sound = feed_call(feed, err);
    }
    if (sound)
        output_list(output, source, &feed->info, feed->probes);
    feed_close(feed);
    master_free(master);
    return command_finish(output, sound, err);
}

const struct command probes_command = {
    .name = "probes",
    .synopsis = "SOURCE",
    .summary = "what the source offers",
    .example = "pdu probes bus.sr",
    .least = 1,
    .most = 1,
    .groups = GROUP_SOURCE | GROUP_FORMAT | GROUP_LINK | GROUP_LIBRARY,
    .run = run,
};
