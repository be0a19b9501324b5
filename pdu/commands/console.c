/* pdu [SOURCE]: the console. */
#include "pdu/console/console.h"

#include "pdu/commands/command.h"

static enum verdict run(const struct invocation *call, struct error *err)
{
    for (size_t i = 0; i < DISPLAY_OPTIONS; i++) {
        if (call->display_options[i] && i != DISPLAY_INTERVAL) {
            error_set(err,
                      "the console does not take --%s; its setup frames have that, and so have the "
                      "commands",
                      display_option_table[i].name);
            return VERDICT_FAULT;
        }
    }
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
    .example = "pdu run.vcd --frame history --speed 0.001",
    .most = 1,
    .groups = GROUP_CONSOLE | GROUP_PLACE | GROUP_RECORD | GROUP_DISKETTE | GROUP_SOURCE |
              GROUP_CLOCK | GROUP_STRETCH | GROUP_LIBRARY | GROUP_LINK | GROUP_DISPLAY |
              GROUP_METRICS,
    .run = run,
};
