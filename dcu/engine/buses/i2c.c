/*
 * I2C: a change of SDA while SCL stays high is a START or a STOP, and SDA is read at SCL's rises.
 * A byte counts with its ninth bit, the acknowledge. Every START finds the way back after damage.
 */
#include "dcu/engine/buses/decoder.h"

enum { BYTE_CLOCKS = 9 };

/* For the timings. Each is TICK_NEVER until it is seen, and once it has been used up. */
struct moments {
    uint64_t rose, fell; /* SCL */
    uint64_t changed;    /* SDA, while SCL was low */
    uint64_t started, stopped;
    uint64_t byte_began;
};

struct i2c {
    struct bus bus;
    unsigned count, bits; /* of the present byte */
    bool read;
    struct moments at;
};

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct i2c *i2c = module->state;

    if (!bus_set_up(module, in, err))
        return false;
    i2c->at =
        (struct moments){ TICK_NEVER, TICK_NEVER, TICK_NEVER, TICK_NEVER, TICK_NEVER, TICK_NEVER };
    i2c->bus.log->timed_lines = 1U << I2C_SCL;
    module_listen(module, I2C_SCL, MODULE_RISES);
    module_listen(module, I2C_SDA, MODULE_EDGES);
    return true;
}

static void observe(struct i2c *i2c, size_t timing, uint64_t *since)
{
    bus_observe(&i2c->bus, timing, *since, i2c->bus.module->now, 1);
    *since = TICK_NEVER;
}

static void observe_condition(struct i2c *i2c, bool stop)
{
    struct moments *at = &i2c->at;

    if (i2c->bus.open)
        observe(i2c, stop ? I2C_STOP_SETUP : I2C_START_SETUP, &at->rose);
    if (!stop)
        observe(i2c, I2C_BUS_FREE, &at->stopped);
    at->rose = at->fell = at->changed = TICK_NEVER;
    *(stop ? &at->stopped : &at->started) = i2c->bus.module->now;
}

/* The clock's period is taken over a byte, where a tick matters an eighth as much. */
static void observe_bit(struct i2c *i2c, bool scl_moved, bool scl, bool sda_moved)
{
    struct moments *at = &i2c->at;
    uint64_t now = i2c->bus.module->now;

    if (sda_moved)
        at->changed = now;
    if (scl_moved && scl) {
        observe(i2c, I2C_LOW, &at->fell);
        observe(i2c, I2C_DATA_SETUP, &at->changed);
        at->rose = now;
        if (i2c->count == 0)
            at->byte_began = now;
        if (i2c->count == BYTE_CLOCKS - 1)
            bus_observe(&i2c->bus, I2C_PERIOD, at->byte_began, now, BYTE_CLOCKS - 1);
    } else if (scl_moved) {
        observe(i2c, I2C_HIGH, &at->rose);
        observe(i2c, I2C_START_HOLD, &at->started);
        at->fell = now;
    }
}

static void take_byte(struct i2c *i2c, unsigned byte, bool refused)
{
    struct bus *bus = &i2c->bus;

    if (refused && !(bus->confirmed && i2c->read)) /* the reader refuses the last byte, to end it */
        bus_fault(bus, BUS_NACK);
    if (bus->confirmed) {
        bus_word(bus, byte, 0);
        return;
    }
    i2c->read = byte & 1;
    bus_confirm(bus);
    bus_give(bus, I2C_ADDRESS, byte >> 1);
    bus_give(bus, I2C_READ, i2c->read);
}

static void take_bit(struct i2c *i2c, bool level)
{
    i2c->bits = i2c->bits << 1 | level;
    if (++i2c->count < BYTE_CLOCKS)
        return;
    take_byte(i2c, i2c->bits >> 1, level);
    i2c->count = i2c->bits = 0;
}

static void take_condition(struct i2c *i2c, bool stop)
{
    struct bus *bus = &i2c->bus;

    if (bus_is_timed(bus))
        observe_condition(i2c, stop);
    if (bus->open)
        bus_end(bus, bus->module->now);
    if (!stop)
        bus_begin(bus, bus->module->now);
    i2c->count = i2c->bits = 0;
}

static void step(struct module *module)
{
    struct i2c *i2c = module->state;
    struct bus *bus = &i2c->bus;
    bool scl = bus_level(bus, I2C_SCL);
    bool scl_moved = bus_has_edge(bus, I2C_SCL);

    if (scl && !scl_moved) {
        if (bus_has_edge(bus, I2C_SDA) && module_level_in(module, I2C_SCL, module->row_before))
            take_condition(i2c, bus_level(bus, I2C_SDA));
        return;
    }
    if (bus->open && bus_is_timed(bus))
        observe_bit(i2c, scl_moved, scl, bus_has_edge(bus, I2C_SDA));
    if (bus->open && scl)
        take_bit(i2c, bus_level(bus, I2C_SDA));
}

/* Most steps only add a bit to the byte, or are a change of SDA while SCL is low. */
static uint64_t skim(struct module *module, size_t word, uint64_t steps)
{
    struct i2c *i2c = module->state;
    const struct trace *scl = module->inputs[I2C_SCL];
    const struct trace *sda = module->inputs[I2C_SDA];

    if (!i2c->bus.open || bus_is_timed(&i2c->bus) || scl->unknown || sda->unknown)
        return steps;
    steps &= scl->bits[word];

    uint64_t plain = steps_before(steps, trace_before(scl, word));
    uint64_t left = plain;
    unsigned bits = i2c->bits;
    unsigned count = i2c->count;

    for (; left && count + 1 < BYTE_CLOCKS; left &= left - 1, count++)
        bits = bits << 1 | (sda->bits[word] >> __builtin_ctzll(left) & 1);
    i2c->bits = bits;
    i2c->count = count;
    return (steps & ~plain) | left;
}

const struct module_class I2C_MODULE = {
    BUS_MODULE(struct i2c, I2C_READ + 1),
    .set_up = set_up,
    .start = bus_start,
    .step = step,
    .skim = skim,
};
