/* pdu asm: assembles a sequence of instructions, has the DCU run it, and prints its records. */
#include <unistd.h>

#include "base/lines.h"
#include "isa/assembler.h"
#include "isa/listing.h"
#include "pdu/commands/command.h"
#include "pdu/os/inputs.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

struct runner {
    struct feed *feed;
    struct output *output;
};

static bool find_probe(void *context, const char *name, uint32_t *id, struct error *err)
{
    const struct probes *probes = context;
    pin_list pins = { 0 };
    bool several = false;
    char *full =
        probes_find(probes, name, &pins) ? NULL : probes_find_loosely(probes, name, &several, err);

    if (full)
        probes_find(probes, full, &pins);

    const struct probe *probe = pins.count ? probes_entry(probes, pins.items[0].entry) : NULL;
    bool ok = probe && ((pins.count == 1 && probe->kind != PROBE_NUMBER) ||
                        FAIL(err, "\"%.200s\" is not one wire; connect a vector bit by bit", name));

    if (ok)
        *id = probe->id + pins.items[0].bit;
    free(pins.items);
    free(full);
    return ok;
}

static bool take(void *context, const struct record *record, struct error *err)
{
    struct runner *runner = context;

    if (record->type == RECORD_STATUS)
        return output_flush(runner->output, err);
    listing_add_record(&runner->output->text, record, &runner->feed->info.timebase);
    buffer_add_text(&runner->output->text, "\n");
    return true;
}

static bool run_sequence(struct feed *feed, const char *path, const struct assembly *assembly,
                         struct error *err)
{
    instruction_encode_bytes(feed_code(feed), ISA_STORE, assembly->code.bytes, assembly->code.size);
    if (!feed_call(feed, err))
        return FAIL_AT(err, "%s", path);
    while (!feed->status.halted && !interrupt_is_pending()) {
        feed_run(feed, TICK_NEVER);
        if (!feed_await(feed, err))
            return FAIL_AT(err, "%s:%zu", path, assembly_line(assembly, feed->status.address));
    }
    if (!feed->status.halted)
        error_set(err, "%s:%zu: interrupted here", path,
                  assembly_line(assembly, feed->status.address));
    EMIT(feed_code(feed), LIMIT, 0); /* the units that still run send what they have */

    bool halted = feed->status.halted;

    return feed_call(feed, err) && halted && feed_check_whole(feed, err);
}

static enum verdict run(const struct invocation *call, struct error *err)
{
    const char *path = call->arguments.items[1];
    char *text = inputs_add(path, INPUT_PROGRAM, NULL, err) ? lines_read_file(path, err) : NULL;
    struct origin *origin =
        text ? command_open(call, call->arguments.items[2], NULL, ORIGIN_WIRES, err) : NULL;
    struct assembly assembly = { 0 };
    struct runner runner = { .feed = origin ? origin->feed : NULL,
                             .output = output_new(NULL, STDOUT_FILENO, NULL) };
    bool ok = runner.feed != NULL;

    if (ok) {
        struct assembler_target target = { runner.feed->info.timebase, find_probe,
                                           runner.feed->probes };

        runner.feed->listener.take = take;
        runner.feed->listener.context = &runner;
        runner.feed->listener.go_on = interrupt_is_absent;
        ok = assemble(path, text, &target, &assembly, err) &&
             (assembly.code.size > 0 ||
              FAIL(err, "%s holds no instructions; check the path", path)) &&
             run_sequence(runner.feed, path, &assembly, err);
        output_flush(runner.output, &(struct error){ 0 });
    }
    assembly_free(&assembly);
    origin_close(origin);
    free(text);
    return command_finish(runner.output, ok, err);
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
