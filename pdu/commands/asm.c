/* pdu asm: assembles a sequence of instructions, has the DCU run it, and prints its records. */
#include <unistd.h>

#include "base/lines.h"
#include "pdu/commands/command.h"
#include "pdu/measure/wires/sequence.h"
#include "pdu/os/inputs.h"

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *path = call->arguments.items[1];
    char *text = inputs_add(path, INPUT_PROGRAM, NULL, err) ? lines_read_file(path, err) : NULL;
    struct origin *origin =
        text ? command_open(call, call->arguments.items[2], NULL, ORIGIN_WIRES, err) : NULL;
    struct output *output = output_new(NULL, STDOUT_FILENO, NULL);
    bool ok = origin && sequence_run(origin, path, text, output, err);

    origin_close(origin);
    free(text);
    return command_finish(output, ok, err);
}

const struct command asm_command = {
    .name = "asm",
    .synopsis = "FILE SOURCE",
    .summary = "run a hand-written sequence of DCU instructions",
    .example = "pdu asm watchdog.s run.vcd --trace",
    .least = 2,
    .most = 2,
    .groups = GROUP_SOURCE | GROUP_LINK,
    .run = run,
};
