#include "dcu/sources/sim/wiring.h"

#include "dcu/sources/sim/agenda.h"

struct pin {
    uint32_t id, value;
    uint64_t free_at; /* the first tick at which another pulse or value can start */
};

struct wiring {
    const struct sim_model *model;
    struct chunk_writer *out;
    struct pin *pins; /* one a signal */
    uint64_t *lanes;
    struct agenda later; /* who is a signal, and what its value */
};

/* Gives ids to the words, or to the rest, from `*id` on. No word straddles two lanes. */
static void declare(struct wiring *wiring, bool words, uint32_t *id)
{
    for (size_t i = 0; i < wiring->model->signals.count; i++) {
        const struct sim_signal *signal = &wiring->model->signals.items[i];

        if ((signal->kind == SIM_WORD) != words)
            continue;
        if (*id % 64 + signal->width > 64)
            *id += 64 - *id % 64;
        chunk_writer_declare(
            wiring->out,
            &(struct probe){ .name = signal->name,
                             .id = *id,
                             .vector = words,
                             .left = (int32_t)signal->width - 1,
                             .kind = signal->kind == SIM_EVENT ? PROBE_EVENT : PROBE_WIRE });
        wiring->pins[i].id = *id;
        *id += signal->width;
    }
}

struct wiring *wiring_new(const struct sim_model *model, struct chunk_writer *out)
{
    struct wiring *wiring = NEW(struct wiring);
    uint32_t id = 0;

    wiring->model = model;
    wiring->out = out;
    wiring->pins = memory_new(model->signals.count, sizeof *wiring->pins);
    declare(wiring, false, &id);
    declare(wiring, true, &id);
    out->lanes = (id + 63) / 64;
    wiring->lanes = memory_new(out->lanes, sizeof *wiring->lanes);
    return wiring;
}

void wiring_free(struct wiring *wiring)
{
    if (!wiring)
        return;
    agenda_free(&wiring->later);
    free(wiring->lanes);
    free(wiring->pins);
    free(wiring);
}

uint32_t wiring_get(const struct wiring *wiring, uint32_t signal)
{
    return wiring->pins[signal].value;
}

void wiring_set(struct wiring *wiring, uint32_t signal, uint32_t value)
{
    if (signal == SIM_NONE || wiring->pins[signal].value == value)
        return;

    struct pin *pin = &wiring->pins[signal];
    uint32_t lane = pin->id / 64;

    wiring->lanes[lane] ^= (uint64_t)(pin->value ^ value) << pin->id % 64;
    pin->value = value;
    chunk_writer_set(wiring->out, lane, wiring->lanes[lane]);
}

void wiring_advance(struct wiring *wiring, uint64_t tick)
{
    while (agenda_next_tick(&wiring->later) <= tick) {
        struct appointment change = agenda_take(&wiring->later);

        wiring->out->now = change.tick;
        wiring_set(wiring, change.who, change.what);
    }
    wiring->out->now = tick;
}

static void set_at(struct wiring *wiring, uint64_t tick, uint32_t signal, uint32_t value)
{
    if (tick == wiring->out->now)
        wiring_set(wiring, signal, value);
    else
        agenda_add(&wiring->later, tick, signal, value);
}

/* Books the signal's next two free ticks, and gives the first. */
static uint64_t book(struct wiring *wiring, uint32_t signal)
{
    uint64_t tick = MAX(wiring->out->now, wiring->pins[signal].free_at);

    wiring->pins[signal].free_at = tick + 2;
    return tick;
}

static void pulse_at(struct wiring *wiring, uint64_t tick, uint32_t event)
{
    set_at(wiring, tick, event, 1);
    set_at(wiring, tick + 1, event, 0);
}

void wiring_pulse(struct wiring *wiring, uint32_t event)
{
    pulse_at(wiring, book(wiring, event), event);
}

void wiring_send(struct wiring *wiring, uint32_t word, uint32_t value)
{
    uint64_t tick = book(wiring, word);

    set_at(wiring, tick, word, value);
    pulse_at(wiring, tick + 1, wiring->model->signals.items[word].strobe);
}

size_t wiring_backlog(const struct wiring *wiring)
{
    return wiring->later.heap.count;
}
