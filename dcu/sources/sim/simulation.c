/*
 * A job runs its steps in no time, until one makes it wait: on the agenda for time to pass, or in
 * a resource's queue for a server. So a job is always in exactly one of those places, and an empty
 * agenda means that nothing will ever happen again.
 */
#include "dcu/sources/sim/simulation.h"

#include "base/clock.h"
#include "base/units.h"
#include "dcu/sources/sim/agenda.h"
#include "dcu/sources/sim/wiring.h"

enum {
    FIRST_TICK = 1, /* tick 0 can have no edges, so all is still at rest then */
    STEPS_PER_FLUSH = 1 << 16,
    STEPS_AT_ONCE = 100000, /* that one tick may take, and for each job in the system: */
    STEPS_AT_ONCE_PER_JOB = 100,
    BACKLOG_MAX = 500000,
};

/* What an entry of the agenda is for: a class's next arrival, or a job's next step. */
enum { DUE_ARRIVAL, DUE_JOB };

struct job {
    uint32_t class, step;
    uint32_t next; /* in its queue, or among the spare jobs */
    struct pulser pulser;
    uint32_t counters[SIM_REPEATS_MAX];
};

struct station {
    uint32_t used, waiting;
    uint32_t first, last; /* of the waiting jobs */
};

struct simulation {
    const struct sim_model *model;
    struct wiring *wiring;
    struct agenda agenda;
    uint64_t now;
    uint64_t steps, steps_before_now;
    ARRAY(struct job) jobs;
    uint32_t spare, population;
    uint32_t admitted;        /* the last job's number */
    struct station *stations; /* one a resource */
    uint32_t *raisers;        /* for each signal, how many jobs keep it high */
    struct random *streams;   /* one a class */
    struct error *err;
};

static void schedule(struct simulation *sim, uint64_t delay, uint32_t who, uint32_t due)
{
    agenda_add(&sim->agenda, sim->now + delay, who, due);
}

/* Puts the place and the time before the error. */
static bool blame(const struct simulation *sim, size_t line)
{
    return FAIL_AT(sim->err, "%s:%zu: at %s", sim->model->path, line,
                   units_seconds((double)sim->now / (double)NS_PER_S, 4).text);
}

static void show_station(struct simulation *sim, uint32_t index)
{
    const struct sim_resource *resource = &sim->model->resources.items[index];
    const struct station *station = &sim->stations[index];

    wiring_set(sim->wiring, resource->busy, station->used > 0);
    wiring_set(sim->wiring, resource->wait, station->waiting > 0);
    wiring_set(sim->wiring, resource->queue, station->waiting);
    wiring_set(sim->wiring, resource->used, station->used);
}

static bool is_free(const struct simulation *sim, uint32_t resource)
{
    return sim->stations[resource].used < sim->model->resources.items[resource].servers;
}

/* False where the job must wait in the queue. */
static bool take_server(struct simulation *sim, uint32_t resource, uint32_t job)
{
    struct station *station = &sim->stations[resource];
    bool served = is_free(sim, resource);

    if (served) {
        station->used++;
    } else {
        *(station->waiting++ ? &sim->jobs.items[station->last].next : &station->first) = job;
        station->last = job;
    }
    show_station(sim, resource);
    return served;
}

/* The server passes straight to the first in the queue, so that nobody can slip in between. */
static void give_server(struct simulation *sim, uint32_t resource)
{
    struct station *station = &sim->stations[resource];

    if (station->waiting > 0) {
        schedule(sim, 0, station->first, DUE_JOB);
        station->first = sim->jobs.items[station->first].next;
        station->waiting--;
    } else {
        station->used--;
    }
    show_station(sim, resource);
}

static void begin_route(struct simulation *sim, struct job *job)
{
    const struct sim_class *class = &sim->model->classes.items[job->class];

    job->step = class->first_step;
    wiring_pulse(sim->wiring, class->arrive, &job->pulser);
}

/* False where the job leaves the system. */
static bool finish_route(struct simulation *sim, uint32_t index)
{
    struct job *job = &sim->jobs.items[index];
    const struct sim_class *class = &sim->model->classes.items[job->class];

    wiring_pulse(sim->wiring, class->done, &job->pulser);
    if (class->closed) {
        begin_route(sim, job);
    } else {
        job->next = sim->spare;
        sim->spare = index;
        sim->population--;
    }
    return class->closed;
}

/* False where the job cannot go on at once. */
static bool perform(struct simulation *sim, uint32_t index, const struct sim_step *step)
{
    struct job *job = &sim->jobs.items[index];
    struct random *random = &sim->streams[job->class];
    bool jump = false;

    switch (step->action) {
    case SIM_TAKE:
        return take_server(sim, step->subject, index);
    case SIM_DELAY:
        schedule(sim, random_ticks(random, &step->time), index, DUE_JOB);
        return false;
    case SIM_FINISH:
        return finish_route(sim, index);
    case SIM_GIVE:
        give_server(sim, step->subject);
        break;
    case SIM_RAISE:
        wiring_set(sim->wiring, step->subject, ++sim->raisers[step->subject] > 0);
        break;
    case SIM_LOWER:
        wiring_set(sim->wiring, step->subject, --sim->raisers[step->subject] > 0);
        break;
    case SIM_PULSE:
        wiring_pulse(sim->wiring, step->subject, &job->pulser);
        break;
    case SIM_SEND:
        wiring_send(sim->wiring, step->subject, step->value, &job->pulser);
        break;
    case SIM_COUNT:
        job->counters[step->subject] =
            (uint32_t)random_between(random, step->rounds.least, step->rounds.most);
        break;
    case SIM_LOOP:
        jump = job->counters[step->subject]-- == 0;
        break;
    case SIM_IF_CHANCE:
        jump = random_fraction(random) >= step->chance;
        break;
    case SIM_IF_FREE:
        jump = !is_free(sim, step->subject);
        break;
    case SIM_IF_HIGH:
        jump = !wiring_get(sim->wiring, step->subject);
        break;
    case SIM_JUMP:
        jump = true;
        break;
    }
    if (jump)
        job->step = step->target;
    return true;
}

/* Counts a step, and fails where steps or pulses come faster than time passes. */
static bool keep_pace(struct simulation *sim, const struct sim_class *class)
{
    uint64_t allowed = STEPS_AT_ONCE + (uint64_t)STEPS_AT_ONCE_PER_JOB * sim->population;

    if (++sim->steps - sim->steps_before_now > allowed)
        error_set(sim->err,
                  "job %s goes round and round while no time passes; give it a delay, "
                  "or a use of a resource, above 0",
                  class->name);
    else if (wiring_backlog(sim->wiring) > BACKLOG_MAX)
        error_set(sim->err,
                  "pulses come faster than a wire can show them, one every 2 ns; give "
                  "job %s longer times",
                  class->name);
    else
        return true;
    return blame(sim, class->line);
}

static bool run_job(struct simulation *sim, uint32_t index)
{
    struct job *job = &sim->jobs.items[index];

    while (keep_pace(sim, &sim->model->classes.items[job->class]))
        if (!perform(sim, index, &sim->model->steps.items[job->step++]))
            return true;
    return false;
}

static bool overcrowded(struct simulation *sim, const struct sim_class *class)
{
    for (size_t i = 0; i < sim->model->resources.count; i++) {
        const struct sim_resource *resource = &sim->model->resources.items[i];

        if (sim->stations[i].waiting > SIM_JOBS_MAX / 4) {
            error_set(sim->err,
                      "the queue of %s grows without bound, and the system is at its limit of %d "
                      "jobs; give it more servers or less work, or measure less with --for",
                      resource->name, SIM_JOBS_MAX);
            return blame(sim, resource->line);
        }
    }
    error_set(sim->err,
              "job %s would pass the limit of %d jobs in the system; let fewer arrive, or let "
              "them finish sooner",
              class->name, SIM_JOBS_MAX);
    return blame(sim, class->line);
}

static bool admit(struct simulation *sim, uint32_t class)
{
    if (sim->population == SIM_JOBS_MAX)
        return overcrowded(sim, &sim->model->classes.items[class]);
    if (sim->spare == SIM_NONE) {
        sim->spare = (uint32_t)sim->jobs.count;
        ARRAY_PUSH(sim->jobs, { .next = SIM_NONE });
    }

    uint32_t index = sim->spare;
    struct job *job = &sim->jobs.items[index];

    sim->spare = job->next;
    sim->population++;
    sim->admitted = sim->admitted % UINT32_MAX + 1;
    job->class = class;
    job->pulser = (struct pulser){ .number = sim->admitted };
    begin_route(sim, job);
    return run_job(sim, index);
}

static bool arrive(struct simulation *sim, uint32_t index)
{
    const struct sim_class *class = &sim->model->classes.items[index];

    for (uint32_t i = 0; i < (class->closed ? class->population : 1); i++)
        if (!admit(sim, index))
            return false;
    if (!class->closed)
        schedule(sim, random_ticks(&sim->streams[index], &class->gap), index, DUE_ARRIVAL);
    return true;
}

/* Every class starts at once, but for Poisson arrivals, to which no moment is special. */
static void start_classes(struct simulation *sim, uint64_t seed)
{
    for (uint32_t i = 0; i < sim->model->classes.count; i++) {
        const struct sim_class *class = &sim->model->classes.items[i];
        bool poisson = class->gap.shape == SHAPE_EXPONENTIAL;

        sim->streams[i] = random_stream(seed, class->name);
        schedule(sim, poisson ? random_ticks(&sim->streams[i], &class->gap) : 0, i, DUE_ARRIVAL);
    }
}

static bool run_next_entry(struct simulation *sim)
{
    struct agenda_entry next = agenda_take(&sim->agenda);

    if (next.tick > sim->now)
        sim->steps_before_now = sim->steps;
    sim->now = next.tick;
    wiring_advance(sim->wiring, sim->now);
    return next.what == DUE_ARRIVAL ? arrive(sim, next.who) : run_job(sim, next.who);
}

static bool run(struct simulation *sim, struct chunk_writer *out)
{
    uint64_t flushed = 0;

    while (agenda_next_tick(&sim->agenda) < SIM_HORIZON) {
        if (chunk_writer_is_stopped(out))
            return true;
        if (!run_next_entry(sim))
            return false;
        /* Steps that change no probe fill no chunk, yet the readers must learn that time passes. */
        if (sim->steps - flushed >= STEPS_PER_FLUSH) {
            chunk_writer_flush(out);
            flushed = sim->steps;
        }
    }
    /* Deadlocked or done: the probes stay as they are for the rest of time. */
    wiring_advance(sim->wiring, SIM_HORIZON);
    return true;
}

bool simulation_run(struct sim_model *model, uint64_t seed, struct chunk_writer *out,
                    struct error *err)
{
    struct source_info info = { .format = "simulation",
                                .timebase = timebase_seconds(RATIO(1, NS_PER_S), 0),
                                .length = TICK_NEVER,
                                .displays = buffer_text(&model->displays) };
    struct simulation sim = {
        .model = model,
        .wiring = wiring_new(model, out),
        .now = FIRST_TICK,
        .spare = SIM_NONE,
        .stations = memory_new(model->resources.count, sizeof *sim.stations),
        .raisers = memory_new(model->signals.count, sizeof *sim.raisers),
        .streams = memory_new(model->classes.count, sizeof *sim.streams),
        .err = err,
    };

    chunk_writer_begin(out, info, 0);
    start_classes(&sim, seed);

    bool ok = run(&sim, out);

    wiring_free(sim.wiring);
    agenda_free(&sim.agenda);
    free(sim.jobs.items);
    free(sim.stations);
    free(sim.raisers);
    free(sim.streams);
    return ok;
}
