/*
 * 1-Wire: the length of each low pulse tells a reset, a 0 and a 1 apart. Only
 * the next reset shows that a transfer is over, so `busy` pauses while the line rests. It comes
 * back with the next fall, but its one event is where a reset is recognized.
 *
 * Two ROM commands switch to overdrive, which lasts until a reset of the standard length.
 */
#include "dcu/engine/buses/decoder.h"

enum { REST_US = 500, OVERDRIVE_SKIP_ROM = 0x3c, OVERDRIVE_MATCH_ROM = 0x69 };

/* The least of a reset and of a 0, and the most from a reset to a presence pulse. */
struct speed {
    uint64_t reset, zero, presence;
};

static const struct speed microseconds[2] = { { 400, 15, 70 }, { 40, 2, 10 } };

enum phase { WAITING, RESETTING, AFTER_RESET, PRESENT, SLOTS };

struct onewire {
    struct bus bus;
    struct speed ticks[2]; /* by `overdrive` */
    uint64_t rest_ticks;
    enum phase phase;
    bool low, overdrive;
    uint64_t fell;
    unsigned count, byte;
};

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct onewire *wire = module->state;
    const struct bus_config *config = bus_set_up(module, in, err);

    if (!config)
        return false;

    struct ratio microsecond = config->settings[ONEWIRE_MICROSECOND];

    for (size_t i = 0; i < COUNT_OF(microseconds); i++)
        wire->ticks[i] = (struct speed){ ratio_ceil(microsecond, microseconds[i].reset),
                                         ratio_ceil(microsecond, microseconds[i].zero),
                                         ratio_floor(microsecond, microseconds[i].presence) };
    wire->rest_ticks = ratio_ceil(microsecond, REST_US);
    wire->bus.log->ends_late = true;
    module_listen(module, ONEWIRE_LINE, MODULE_EDGES);
    return true;
}

static void fall(struct onewire *wire)
{
    struct module *module = wire->bus.module;

    wire->low = true;
    wire->fell = module->now;
    module->deadline = add_saturating(module->now, wire->ticks[wire->overdrive].reset);
    module_set(module, BUS_BUSY, wire->bus.open);
    if (wire->phase == AFTER_RESET) {
        bus_give(&wire->bus, ONEWIRE_PRESENCE, true);
        wire->phase = PRESENT;
    }
}

static void take_slot(struct onewire *wire, bool bit)
{
    wire->byte |= (unsigned)bit << wire->count;
    if (++wire->count < 8)
        return;
    wire->overdrive |= wire->bus.index == 0 &&
                       (wire->byte == OVERDRIVE_SKIP_ROM || wire->byte == OVERDRIVE_MATCH_ROM);
    bus_word(&wire->bus, wire->byte, 0);
    wire->count = wire->byte = 0;
}

static void rise(struct onewire *wire)
{
    struct module *module = wire->bus.module;

    wire->low = false;
    wire->bus.carried.end = module->now;
    module->deadline = add_saturating(module->now, wire->rest_ticks);
    if (wire->phase == RESETTING) {
        wire->phase = AFTER_RESET;
        wire->overdrive &= module->now - wire->fell < wire->ticks[false].reset;
        module->deadline = add_saturating(module->now, wire->ticks[wire->overdrive].presence + 1);
    } else if (wire->phase == PRESENT) {
        wire->phase = SLOTS;
    } else if (wire->phase == SLOTS) {
        take_slot(wire, module->now - wire->fell < wire->ticks[wire->overdrive].zero);
    }
}

/* A capture that is triggered by a reset's fall starts within it. */
static void start(struct module *module)
{
    bus_start(module);
    if (!module_level(module, ONEWIRE_LINE) && module->inputs[ONEWIRE_LINE]->level_from < 0)
        fall(module->state);
}

static void step(struct module *module)
{
    struct onewire *wire = module->state;

    if (bus_level(&wire->bus, ONEWIRE_LINE))
        rise(wire);
    else
        fall(wire);
}

static void take_reset(struct onewire *wire)
{
    struct bus *bus = &wire->bus;

    if (bus->open)
        bus_end(bus, bus->carried.end);
    bus_begin(bus, wire->fell);
    bus_confirm(bus);
    wire->phase = RESETTING;
    wire->count = wire->byte = 0;
}

static void wake(struct module *module)
{
    struct onewire *wire = module->state;
    struct bus *bus = &wire->bus;

    if (wire->low) {
        take_reset(wire);
    } else if (wire->phase == AFTER_RESET) {
        bus_give(bus, ONEWIRE_PRESENCE, false);
        wire->phase = SLOTS;
        module->deadline = add_saturating(module->now, wire->rest_ticks);
    } else {
        module_set(module, BUS_BUSY, false);
    }
}

const struct module_class ONEWIRE_MODULE = {
    BUS_MODULE(struct onewire, ONEWIRE_PRESENCE + 1),
    .set_up = set_up,
    .start = start,
    .step = step,
    .wake = wake,
};
