#include "dcu/engine/buses/clocked.h"

bool clocked_set_up(struct module *module, const struct instruction *in,
                    bool (*cycle)(struct clocked *), unsigned rousing, struct error *err)
{
    struct clocked *clocked = module->state;
    const struct bus_config *config = bus_set_up(module, in, err);

    if (!config)
        return false;
    clocked->cycle = cycle;
    clocked->last = TICK_NEVER;
    clocked->own_clock = bus_has(&clocked->bus, BUS_CLOCK);
    if (clocked->own_clock)
        module_listen(module, BUS_CLOCK, MODULE_RISES);
    FOR_EACH_BIT (line, clocked->own_clock ? 0 : rousing)
        if (bus_has(&clocked->bus, line))
            module_listen(module, clocked->bus.first[line], MODULE_EDGES);
    return true;
}

void clocked_start(struct module *module)
{
    const struct clocked *clocked = module->state;

    bus_start(module);
    if (!clocked->own_clock)
        module->deadline = module->now;
}

void clocked_step(struct module *module)
{
    struct clocked *clocked = module->state;

    if (clocked->last == module->now)
        return;
    clocked->last = module->now;
    clocked->row = clocked->own_clock ? module->row_before : module->row;
    if (clocked->cycle(clocked) && !clocked->own_clock)
        module->deadline = module->now + 1;
}

uint64_t clocked_word(const struct clocked *clocked, size_t line)
{
    const struct bus *bus = &clocked->bus;
    size_t width = bus->log->config.widths[line];

    return width <= 64 ? module_word(bus->module, bus->first[line], width, clocked->row) : 0;
}

bool clocked_is_known(const struct clocked *clocked, size_t line)
{
    const struct bus *bus = &clocked->bus;
    size_t width = bus->log->config.widths[line];
    ptrdiff_t row = clocked->row;

    for (size_t i = 0; i < width && width <= 64; i++) {
        const struct trace *unknown = bus->module->inputs[bus->first[line] + i]->unknown;

        if (unknown && unknown->bits[row >> 6] >> (row & 63) & 1)
            return false;
    }
    return true;
}

uint64_t clocked_take(struct clocked *clocked, size_t line)
{
    if (!clocked_is_known(clocked, line))
        bus_fault(&clocked->bus, BUS_UNKNOWN);
    return clocked_word(clocked, line);
}

/* Keeps the lines' levels, and returns whether they differ from those that it had. */
static bool keep_payload(struct handshake *handshake, const struct clocked *clocked, unsigned lines)
{
    const struct bus *bus = &clocked->bus;
    uint64_t *kept = handshake->payload;
    bool differs = false;

    FOR_EACH_BIT (line, lines) {
        size_t width = bus->log->config.widths[line];

        for (size_t bit = 0; bit < width; bit += 64, kept++) {
            uint64_t word = module_word(bus->module, bus->first[line] + bit, MIN(width - bit, 64),
                                        clocked->row);

            differs |= word != *kept;
            *kept = word;
        }
    }
    return differs;
}

bool handshake_passes(struct handshake *handshake, const struct clocked *clocked, size_t valid,
                      size_t ready, unsigned payload)
{
    bool offered = clocked_word(clocked, valid);
    bool waits = offered && !clocked_word(clocked, ready);

    if (handshake->waiting)
        handshake->unstable |= !offered || keep_payload(handshake, clocked, payload);
    else if (waits)
        keep_payload(handshake, clocked, payload);
    handshake->waiting = waits;
    return offered && !waits;
}
