/* pdu [SOURCE]: the console. */
#include "pdu/console/console.h"

#include "pdu/commands/command.h"

static enum verdict run(const struct invocation *call, struct error *err)
{
    return console_run(call, call->arguments.count > 1 ? call->arguments.items[1] : "sim:dualcpu",
                       err)
               ? VERDICT_DONE
               : VERDICT_FAULT;
}

const struct command console_command = {
    .name = "console",
    .synopsis = "[SOURCE]",
    .summary =
        "watch it live; the word console may be left out, and SOURCE defaults to sim:dualcpu",
    .example = "pdu run.vcd --frame history",
    .most = 1,
    .groups = GROUP_CONSOLE | GROUP_PLACE | GROUP_RECORD | GROUP_DISKETTE | GROUP_SOURCE |
              GROUP_CLOCK | GROUP_RANGE | GROUP_LIBRARY | GROUP_LINK | GROUP_METRICS,
    .run = run,
    .display_options = COMMAND_TAKES(INTERVAL),
    .instead = "its setup frames and the commands have that",
};
