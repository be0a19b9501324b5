#include "pdu/measure/wires/sequence.h"

#include "isa/assembler.h"
#include "isa/listing.h"
#include "pdu/os/interrupt.h"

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

static bool run(struct feed *feed, const char *path, const struct assembly *assembly,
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

bool sequence_run(struct origin *origin, const char *path, const char *text, struct output *output,
                  struct error *err)
{
    struct feed *feed = origin->feed;
    struct runner runner = { feed, output };
    struct assembler_target target = { feed->info.timebase, find_probe, feed->probes };
    struct assembly assembly = { 0 };

    feed->listener =
        (struct feed_listener){ take, interrupt_is_absent, &runner, feed->listener.notes };

    bool ok =
        assemble(path, text, &target, &assembly, err) &&
        (assembly.code.size > 0 || FAIL(err, "%s holds no instructions; check the path", path)) &&
        run(feed, path, &assembly, err);

    output_flush(output, &(struct error){ 0 });
    assembly_free(&assembly);
    return ok;
}
