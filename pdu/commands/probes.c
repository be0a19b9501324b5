/* pdu probes */
#include <unistd.h>

#include "pdu/commands/command.h"
#include "pdu/fleet/address.h"
#include "pdu/fleet/watch.h"
#include "pdu/interrupt.h"
#include "pdu/output/messages.h"
#include "pdu/programs.h"

/* A file's notes come with its data, and most files tell their length only by ending. */
static bool read_through(struct feed *feed, struct error *err)
{
    if (feed->info.length != TICK_NEVER) {
        EMIT(feed_code(feed), LOOK, 0);
        return feed_call(feed, err);
    }
    programs_measure(feed_code(feed), (struct stretch){ 0, TICK_NEVER }, NULL, 0);

    bool sound = feed_call(feed, err);

    while (sound && !feed->status.halted && !interrupt_is_pending()) {
        feed_run(feed, TICK_NEVER);
        sound = feed_await(feed, err);
        messages_show_progress(&feed->info.timebase, feed->status.cursor,
                               feed->status.progress / 1e6);
    }
    if (sound && feed->status.ended)
        feed->info.length = feed->status.cursor;
    return sound;
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.items[1];
    struct output *output =
        output_new(call->options[OPTION_FORMAT], STDOUT_FILENO, &messages_notes);

    output->sought = call->arguments.count > 2 ? call->arguments.items[2] : NULL;
    if (address_is_fleet(source))
        return command_finish(
            output, options_check_unwired(call, source, 0, err) && watch_list(source, output, err),
            err);

    struct master *master = NULL;
    struct feed *feed = command_open(call, source, NULL, &master, err);
    bool sound = feed && (feed->info.kind != SOURCE_FILE || read_through(feed, err));

    /* Even of a file with a fault further on, as the remedy may need a name. */
    if (feed) {
        output_list(output, source, &feed->info, feed->probes);
        sound = output_flush(output, err) && sound && feed_check_whole(feed, err);
    }
    feed_close(feed);
    master_free(master);
    return command_finish(output, sound, err);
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
