/*
 * A valid/ready stream. A packet lasts from the first cycle in which it is offered to the end of
 * the one in which its last beat passes.
 */
#include "dcu/engine/buses/clocked.h"

struct stream {
    struct clocked clocked;
    struct handshake handshake;
    uint64_t stalls;
};

static void show_for_cycle(struct module *module, size_t field, bool level)
{
    if (level)
        module_pulse(module, field);
    else
        module_set(module, field, false);
}

static void finish_packet(struct stream *stream)
{
    struct bus *bus = &stream->clocked.bus;

    bus_give(bus, STREAM_BEATS, bus->index);
    bus_give(bus, STREAM_STALLS, stream->stalls);
    bus_settle(bus);
}

static bool cycle(struct clocked *clocked)
{
    struct stream *stream = (struct stream *)clocked;
    struct handshake *handshake = &stream->handshake;
    struct bus *bus = &clocked->bus;
    uint64_t now = bus->module->now;
    bool beat = handshake_passes(handshake, clocked, STREAM_VALID, STREAM_READY,
                                 1U << STREAM_LAST | 1U << STREAM_DATA);
    bool offered = beat || handshake->waiting;

    show_for_cycle(bus->module, STREAM_BEAT, beat);
    show_for_cycle(bus->module, STREAM_STALL, handshake->waiting);
    if (handshake->unstable)
        bus_fault(bus, BUS_UNSTABLE);
    handshake->unstable = false;
    if (bus->open && !offered && bus->index == 0) /* it was withdrawn */
        finish_packet(stream);
    if (bus->open && bus->settled)
        bus_end(bus, now);
    if (!offered)
        return false;
    if (!bus->open) {
        bus_begin(bus, now);
        bus_confirm(bus);
        stream->stalls = 0;
    }
    if (beat)
        bus_word(bus, clocked_take(clocked, STREAM_DATA), 0);
    stream->stalls += !beat;
    bus_note(bus, STREAM_BEATS, bus->index);
    bus_note(bus, STREAM_STALLS, stream->stalls);
    if (beat && (!bus_has(bus, STREAM_LAST) || clocked_word(clocked, STREAM_LAST)))
        finish_packet(stream);
    return true;
}

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    return clocked_set_up(module, in, cycle, 1U << STREAM_VALID, err);
}

const struct module_class STREAM_MODULE = {
    CLOCKED_MODULE(struct stream, STREAM_STALL + 1),
    .set_up = set_up,
};
