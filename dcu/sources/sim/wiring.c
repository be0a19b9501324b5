#include "dcu/sources/sim/wiring.h"

#include "dcu/sources/sim/agenda.h"

struct pin {
    uint32_t id, value;
    uint64_t classes; /* of the jobs that pulse it */
    uint64_t free_at; /* the first tick at which another pulse or value can start */
};

struct wiring {
    const struct sim_model *model;
    struct chunk_writer *out;
    struct pin *pins; /* one a signal */
    uint64_t *lanes;
    struct agenda later; /* who is a signal, and what its value, or for an event its job or 0 */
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
                             .job_classes = wiring->pins[i].classes,
                             .vector = words,
                             .left = (int32_t)signal->width - 1,
                             .kind = signal->kind == SIM_EVENT ? PROBE_EVENT : PROBE_WIRE });
        wiring->pins[i].id = *id;
        *id += signal->width;
    }
}

/* A class's steps end with its SIM_FINISH. */
static void note_pulses(struct wiring *wiring, const struct sim_class *class, uint64_t bit)
{
    const struct sim_model *model = wiring->model;

    wiring->pins[class->arrive].classes |= bit;
    wiring->pins[class->done].classes |= bit;
    for (const struct sim_step *step = &model->steps.items[class->first_step];
         step->action != SIM_FINISH; step++) {
        if (step->action == SIM_PULSE)
            wiring->pins[step->subject].classes |= bit;
        if (step->action == SIM_SEND)
            wiring->pins[model->signals.items[step->subject].strobe].classes |= bit;
    }
}

struct wiring *wiring_new(const struct sim_model *model, struct chunk_writer *out)
{
    struct wiring *wiring = NEW(struct wiring);
    uint32_t id = 0;

    wiring->model = model;
    wiring->out = out;
    wiring->pins = memory_new(model->signals.count, sizeof *wiring->pins);
    for (size_t i = 0; i < model->classes.count; i++)
        note_pulses(wiring, &model->classes.items[i], UINT64_C(1) << i % 64);
    declare(wiring, false, &id);
    declare(wiring, true, &id);
    out->lanes = (id + 63) / 64;
    wiring->lanes = memory_new(out->lanes, sizeof *wiring->lanes);
    return wiring;
}

void wiring_free(struct wiring *wiring)
{
    agenda_free(&wiring->later);
    free(wiring->lanes);
    free(wiring->pins);
    free(wiring);
}

uint32_t wiring_get(const struct wiring *wiring, uint32_t signal)
{
    return wiring->pins[signal].value;
}

static void change(struct wiring *wiring, struct pin *pin, uint32_t value, uint32_t job)
{
    uint32_t lane = pin->id / 64;

    wiring->lanes[lane] ^= (uint64_t)(pin->value ^ value) << pin->id % 64;
    pin->value = value;
    chunk_writer_change(wiring->out, lane, wiring->lanes[lane], job);
}

void wiring_set(struct wiring *wiring, uint32_t signal, uint32_t value)
{
    if (signal == SIM_NONE)
        return;

    struct pin *pin = &wiring->pins[signal];

    if (pin->classes != 0)
        change(wiring, pin, value != 0, value);
    else if (pin->value != value)
        change(wiring, pin, value, 0);
}

void wiring_advance(struct wiring *wiring, uint64_t tick)
{
    while (agenda_next_tick(&wiring->later) <= tick) {
        struct agenda_entry due = agenda_take(&wiring->later);

        wiring->out->now = due.tick;
        wiring_set(wiring, due.who, due.what);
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

/* Books the signal's next two free ticks from `earliest` on, and gives the first. */
static uint64_t book(struct wiring *wiring, uint32_t signal, uint64_t earliest)
{
    uint64_t tick = MAX(MAX(wiring->out->now, earliest), wiring->pins[signal].free_at);

    wiring->pins[signal].free_at = tick + 2;
    return tick;
}

static void pulse_at(struct wiring *wiring, uint64_t tick, uint32_t event, struct pulser *job)
{
    set_at(wiring, tick, event, job->number);
    set_at(wiring, tick + 1, event, 0);
    job->last = tick;
}

void wiring_pulse(struct wiring *wiring, uint32_t event, struct pulser *job)
{
    pulse_at(wiring, book(wiring, event, job->last), event, job);
}

void wiring_send(struct wiring *wiring, uint32_t word, uint32_t value, struct pulser *job)
{
    uint64_t tick = book(wiring, word, MAX(job->last, 1) - 1);

    set_at(wiring, tick, word, value);
    pulse_at(wiring, tick + 1, wiring->model->signals.items[word].strobe, job);
}

size_t wiring_backlog(const struct wiring *wiring)
{
    return wiring->later.heap.count;
}
