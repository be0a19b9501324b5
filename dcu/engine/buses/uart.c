/*
 * UART: a frame starts at a fall, and each bit is read at its middle. All is given as the stop bit
 * is read, but a good stop bit is busy to its end, so that a full line has a load of 100%.
 */
#include "dcu/engine/buses/decoder.h"

enum {
    FRAME_BITS_MAX = 1 + 32 + 1 + 1,
    TIMED_BITS_MIN = 4, /* over fewer, unequal rise and fall times would pass for a wrong rate */
};

struct uart {
    struct bus bus;
    unsigned data_bits, parity, stop; /* `stop` is the place of that bit */
    unsigned place;                   /* of the next bit to read; the start bit's is 0 */
    uint64_t bits;                    /* so far, by place */
    uint64_t read_at;                 /* the last stop bit */
    uint64_t last_edge, last_edge_place;
    uint64_t offsets[FRAME_BITS_MAX + 1]; /* of each bit's middle, and then of the frame's end */
};

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct uart *uart = module->state;
    const struct bus_config *config = bus_set_up(module, in, err);

    if (!config)
        return false;
    uart->data_bits = (unsigned)config->settings[UART_BITS].num;
    uart->parity = (unsigned)config->settings[UART_PARITY].num;
    uart->stop = 1 + uart->data_bits + (uart->parity != PARITY_NONE);
    uart->read_at = TICK_NEVER;
    for (unsigned place = 0; place <= uart->stop; place++)
        uart->offsets[place] = ratio_floor(config->settings[UART_BAUD], 2 * place + 1) / 2;
    uart->offsets[uart->stop + 1] = ratio_ceil(config->settings[UART_BAUD], uart->stop + 1);
    uart->bus.log->timed_lines = 1U << UART_RX;
    module_listen(module, UART_RX, MODULE_FALLS);
    return true;
}

static void await_bit(struct uart *uart, unsigned place)
{
    uart->place = place;
    uart->bus.module->deadline = add_saturating(uart->bus.carried.start, uart->offsets[place]);
}

static void step(struct module *module)
{
    struct uart *uart = module->state;
    struct bus *bus = &uart->bus;

    if (bus->open && !bus->settled) {
        uart->last_edge = module->now;
        uart->last_edge_place = uart->place;
    } else if (!bus_level(bus, UART_RX) && bus_has_edge(bus, UART_RX) &&
               module->now != uart->read_at) {
        if (bus->open)
            bus_end(bus, module->now);
        bus_begin(bus, module->now);
        uart->bits = uart->last_edge_place = 0;
        await_bit(uart, 0);
    }
}

static enum bus_error find_error(const struct uart *uart)
{
    bool odd = __builtin_parityll(uart->bits & low_bits(uart->stop));

    if (!(uart->bits >> uart->stop))
        return uart->bits == 0 ? BUS_BREAK : BUS_FRAMING;
    return uart->parity != PARITY_NONE && odd != (uart->parity == PARITY_ODD) ? BUS_PARITY : BUS_OK;
}

static void finish_frame(struct uart *uart)
{
    struct bus *bus = &uart->bus;

    uart->read_at = bus->module->now;
    bus_confirm(bus);
    bus_word(bus, uart->bits >> 1 & low_bits(uart->data_bits), 0);
    bus_fault(bus, find_error(uart));
    bus_settle(bus);
    if (uart->bits >> uart->stop && uart->last_edge_place >= TIMED_BITS_MIN)
        bus_observe(bus, UART_BIT_TIME, bus->carried.start, uart->last_edge, uart->last_edge_place);
}

static void wake(struct module *module)
{
    struct uart *uart = module->state;
    bool level = bus_level(&uart->bus, UART_RX);

    if (uart->place > uart->stop || (uart->place == 0 && level)) {
        bus_end(&uart->bus, module->now);
        return;
    }
    uart->bits |= (uint64_t)level << uart->place;
    if (uart->place == uart->stop)
        finish_frame(uart);
    await_bit(uart, uart->place + 1);
}

const struct module_class UART_MODULE = {
    BUS_MODULE(struct uart, BUS_OWN),
    .set_up = set_up,
    .start = bus_start,
    .step = step,
    .wake = wake,
};
