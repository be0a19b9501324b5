/*
 * APB: a setup cycle, and then access cycles until `pready`, which APB2 lacks. An access lasts to
 * the end of that cycle. One that is given up before then is `unstable`.
 */
#include "dcu/engine/buses/clocked.h"

static void begin_access(struct clocked *clocked)
{
    struct bus *bus = &clocked->bus;

    bus_begin(bus, bus->module->now);
    bus_confirm(bus);
    if (bus_has(bus, APB_PADDR))
        bus_give(bus, APB_ADDRESS, clocked_take(clocked, APB_PADDR));
    if (bus_has(bus, APB_PWRITE))
        bus_give(bus, APB_READ, !clocked_take(clocked, APB_PWRITE));
}

/* Without `pwrite`, only a port with one direction has data. */
static void finish_access(struct clocked *clocked)
{
    struct bus *bus = &clocked->bus;
    bool writes =
        bus_has(bus, APB_PWRITE) ? clocked_word(clocked, APB_PWRITE) : bus_has(bus, APB_PWDATA);
    size_t data = writes ? APB_PWDATA : APB_PRDATA;

    if (clocked_word(clocked, APB_PSLVERR))
        bus_fault(bus, BUS_SLAVE);
    if (bus_has(bus, data) && (bus_has(bus, APB_PWRITE) || !writes || !bus_has(bus, APB_PRDATA)))
        bus_word(bus, clocked_take(clocked, data), 0);
    bus_settle(bus);
}

static bool cycle(struct clocked *clocked)
{
    struct bus *bus = &clocked->bus;
    bool selected = clocked_word(clocked, APB_PSEL);
    bool enabled = selected && clocked_word(clocked, APB_PENABLE);

    if (bus->open && (bus->settled || !enabled)) {
        bus_fault(bus, bus->settled ? BUS_OK : BUS_UNSTABLE);
        bus_end(bus, bus->module->now);
    }
    if (selected && !enabled)
        begin_access(clocked);
    else if (bus->open && (!bus_has(bus, APB_PREADY) || clocked_word(clocked, APB_PREADY)))
        finish_access(clocked);
    return selected;
}

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    return clocked_set_up(module, in, cycle, 1U << APB_PSEL, err);
}

const struct module_class APB_MODULE = {
    CLOCKED_MODULE(struct clocked, APB_READ + 1),
    .set_up = set_up,
};
