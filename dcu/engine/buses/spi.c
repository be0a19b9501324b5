/* SPI: both lanes are read at each sampling edge of the clock, within a select or up to a pause. */
#include "dcu/engine/buses/decoder.h"

struct spi {
    struct bus bus;
    bool at_rises, lsb_first, has_select;
    unsigned word_bits;
    uint64_t idle;

    unsigned count; /* of the bits in `words` */
    uint64_t words[BUS_LANES];
    uint64_t quiet_from;             /* without a select: the start of the data */
    uint64_t clocked_at, changed_at; /* the last sampling edge, and a change of data since */
};

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct spi *spi = module->state;
    const struct bus_config *config = bus_set_up(module, in, err);

    if (!config)
        return false;
    spi->at_rises = config->settings[SPI_MODE].num == 0 || config->settings[SPI_MODE].num == 3;
    spi->lsb_first = config->settings[SPI_LSB_FIRST].num;
    spi->word_bits = (unsigned)config->settings[SPI_BITS].num;
    spi->idle = config->settings[SPI_IDLE].num;
    spi->has_select = bus_has(&spi->bus, SPI_SELECT);
    spi->bus.log->timed_lines = 1U << SPI_MOSI | 1U << SPI_MISO;
    module_listen(module, SPI_CLK, spi->at_rises ? MODULE_RISES : MODULE_FALLS);
    if (spi->has_select)
        module_listen(module, spi->bus.first[SPI_SELECT], MODULE_EDGES);
    return true;
}

static void begin(struct spi *spi, bool start_is_seen)
{
    bus_begin(&spi->bus, spi->bus.module->now);
    if (!start_is_seen)
        bus_fault(&spi->bus, BUS_CUT);
    spi->count = 0;
    spi->words[0] = spi->words[1] = 0;
    spi->clocked_at = spi->changed_at = TICK_NEVER;
}

static void end(struct spi *spi, uint64_t tick)
{
    if (spi->count > 0)
        bus_fault(&spi->bus, BUS_PARTIAL);
    bus_end(&spi->bus, tick);
}

static void start(struct module *module)
{
    struct spi *spi = module->state;

    bus_start(module);
    spi->quiet_from = module->now;
    if (spi->has_select && bus_level(&spi->bus, SPI_SELECT))
        begin(spi, false);
}

static bool lane_has_edge(const struct bus *bus, size_t line)
{
    return bus_has(bus, line) && bus_has_edge(bus, line);
}

static void observe(struct spi *spi, bool clocked)
{
    struct bus *bus = &spi->bus;
    uint64_t now = bus->module->now;

    if (lane_has_edge(bus, SPI_MOSI) || lane_has_edge(bus, SPI_MISO)) {
        if (spi->changed_at == TICK_NEVER)
            bus_observe(bus, SPI_HOLD, spi->clocked_at, now, 1);
        spi->changed_at = now;
    }
    if (clocked) {
        bus_observe(bus, SPI_SETUP, spi->changed_at, now, 1);
        bus_observe(bus, SPI_PERIOD, spi->clocked_at, now, 1);
        spi->changed_at = TICK_NEVER;
    }
}

/* `bits` has the first one highest. */
static uint64_t in_order(const struct spi *spi, uint64_t bits)
{
    uint64_t reversed = 0;

    if (!spi->lsb_first)
        return bits;
    for (unsigned i = 0; i < spi->word_bits; i++)
        reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

static void take_bit(struct spi *spi)
{
    struct bus *bus = &spi->bus;

    spi->clocked_at = bus->module->now;
    if (!bus->confirmed)
        bus_confirm(bus);
    for (size_t lane = 0; lane < BUS_LANES; lane++)
        if (bus_has(bus, SPI_MOSI + lane))
            spi->words[lane] = spi->words[lane] << 1 | bus_level(bus, SPI_MOSI + lane);
    if (++spi->count < spi->word_bits)
        return;
    bus_word(bus, in_order(spi, spi->words[0]), in_order(spi, spi->words[1]));
    spi->count = 0;
    spi->words[0] = spi->words[1] = 0;
}

static void step(struct module *module)
{
    struct spi *spi = module->state;
    struct bus *bus = &spi->bus;
    bool clocked = bus_has_edge(bus, SPI_CLK) && bus_level(bus, SPI_CLK) == spi->at_rises;

    if (spi->has_select && bus_level(bus, SPI_SELECT) != bus->open) {
        if (bus->open)
            end(spi, module->now);
        else
            begin(spi, bus_has_edge(bus, SPI_SELECT));
    } else if (!spi->has_select && clocked) {
        if (!bus->open)
            begin(spi, module->now - spi->quiet_from >= spi->idle);
        module->deadline = add_saturating(module->now, spi->idle);
    }
    if (bus->open && bus_is_timed(bus))
        observe(spi, clocked);
    if (bus->open && clocked)
        take_bit(spi);
}

/* Most edges only add a bit to the words. */
static uint64_t skim(struct module *module, size_t word, uint64_t steps)
{
    struct spi *spi = module->state;
    const struct bus *bus = &spi->bus;
    uint64_t lanes[BUS_LANES] = { 0 };

    if (!spi->has_select || !bus->confirmed || bus_is_timed(bus))
        return steps;
    for (size_t lane = 0; lane < BUS_LANES; lane++) {
        const struct trace *trace = bus_trace(bus, SPI_MOSI + lane);

        if (trace && trace->unknown)
            return steps;
        lanes[lane] = trace ? trace->bits[word] : 0;
    }

    uint64_t plain = steps_before(steps, trace_edges(bus_trace(bus, SPI_SELECT), word));
    uint64_t left = plain;
    uint64_t mosi = spi->words[0];
    uint64_t miso = spi->words[1];
    unsigned count = spi->count;

    for (; left && count + 1 < spi->word_bits; left &= left - 1, count++) {
        mosi = mosi << 1 | (lanes[0] >> __builtin_ctzll(left) & 1);
        miso = miso << 1 | (lanes[1] >> __builtin_ctzll(left) & 1);
    }
    spi->words[0] = mosi;
    spi->words[1] = miso;
    spi->count = count;
    return (steps & ~plain) | left;
}

static void wake(struct module *module)
{
    struct spi *spi = module->state;

    end(spi, spi->clocked_at + 1);
}

const struct module_class SPI_MODULE = {
    BUS_MODULE(struct spi, BUS_DATA + BUS_LANES),
    .set_up = set_up,
    .start = start,
    .step = step,
    .wake = wake,
    .skim = skim,
};
