/* The timer: pulse widths, periods and delays, gathered into a spectrum. */
#include "dcu/engine/units/histogram.h"
#include "dcu/engine/units/requests.h"
#include "dcu/engine/units/unit.h"

enum {
    CHOOSING_SAMPLE = 1000,
    ZOOMING_SAMPLE = 20, /* fewer durations say too little of where later ones will fall */
    QUEUE_MAX = 1 << 20,
    JOB_QUEUE_MAX = 1 << 19, /* those take more room */
};

/* Requests less answers, for OVERLAPS. */
struct balance {
    bool checked, told;
    bool overlapped; /* it has stood at 2 or more since it was last 0 */
    uint64_t waiting;
};

/* An event of a simulation, whose changes say which job made each pulse. */
struct job_wire {
    uint32_t probe;
    bool high;
    uint32_t job; /* of its last rise; 0 if that was not seen */
};

struct timer {
    struct unit unit;
    enum isa_opcode mode;
    struct timebase timebase;
    struct spectrum spectrum;
    bool start_is_set;                 /* of the bins */
    uint64_t edges[SPECTRUM_BINS + 1]; /* as spectrum_edges() gives them */
    uint64_t now;                      /* the end of the last span */
    bool cut_is_due;                   /* a gap began at `now` */
    uint64_t began;                    /* of the running timer, or TICK_NEVER */
    struct requests requests;
    struct job_wire wires[2]; /* of requests and of answers, if those know jobs */
    struct balance balance;
    struct histogram fine;
};

static void put_in_bin(struct timer *timer, uint64_t duration)
{
    size_t bin = 0;

    if (duration < timer->edges[0]) {
        timer->spectrum.under++;
    } else if (duration >= timer->edges[SPECTRUM_BINS]) {
        timer->spectrum.over++;
    } else {
#pragma GCC unroll 5
        for (size_t step = SPECTRUM_BINS / 2; step > 0; step /= 2)
            bin += duration >= timer->edges[bin + step] ? step : 0;
        timer->spectrum.bins[bin]++;
    }
}

static void choose_bins(struct timer *timer)
{
    struct spectrum *spectrum = &timer->spectrum;
    bool enough = spectrum->count >= ZOOMING_SAMPLE || timer->unit.interval.num == 0;

    histogram_lend(&timer->fine, spectrum);
    spectrum_choose_bins(spectrum, &timer->timebase, enough && !timer->start_is_set);
    spectrum_edges(spectrum, timer->edges);
    record_encode(timer->unit.outbox,
                  &(struct record){ .type = RECORD_BINNED,
                                    .unit = timer->unit.number,
                                    .bins = { spectrum->bin_start, spectrum->bin } });
}

static void add_span(struct timer *timer, uint64_t began, uint64_t duration)
{
    struct spectrum *spectrum = &timer->spectrum;
    u128 square = (u128)duration * duration;

    if (spectrum->count == 0 || duration > spectrum->max) {
        spectrum->max = duration;
        spectrum->max_at = began;
    }
    if (spectrum->count++ == 0 || duration < spectrum->min) {
        spectrum->min = duration;
        spectrum->min_at = began;
    }
    spectrum->sum += duration;
    spectrum->squares += square;
    spectrum->squares_carry += spectrum->squares < square;
    histogram_add(&timer->fine, duration);
    if (spectrum->bin.num != 0)
        put_in_bin(timer, duration);
    else if (spectrum->count == CHOOSING_SAMPLE)
        choose_bins(timer);
}

static void add_duration(struct timer *timer, uint64_t began, uint64_t now)
{
    if (began >= timer->unit.counts_from)
        add_span(timer, began, now - began);
}

static void step_single(struct timer *timer, uint64_t now, bool starts, bool stops)
{
    bool running = timer->began != TICK_NEVER;

    if (running && stops) {
        add_duration(timer, timer->began, now);
        timer->began = starts ? now : TICK_NEVER;
    } else if (running) {
        timer->spectrum.overruns++;
    } else if (starts && stops && timer->mode == ISA_DELAYS) {
        add_duration(timer, now, now);
    } else if (starts) {
        timer->began = now;
    } else if (timer->mode == ISA_DELAYS) {
        timer->spectrum.strays++;
    }
}

static void note_job(struct timer *timer, const struct change *change)
{
    for (struct job_wire *wire = timer->wires; wire < timer->wires + 2; wire++) {
        bool high = change->value >> wire->probe % 64 & 1;

        if (change->lane != wire->probe / 64)
            continue;
        if (high && !wire->high)
            wire->job = change->weight;
        wire->high = high;
    }
}

static void note_jobs(struct unit *unit, const struct change *changes, size_t count)
{
    struct timer *timer = (struct timer *)unit;

    for (size_t i = 0; timer->requests.jobs && i < count; i++)
        note_job(timer, &changes[i]);
}

static bool step_queue(struct timer *timer, uint64_t now, bool starts, bool stops,
                       struct error *err)
{
    struct requests *requests = &timer->requests;

    if (starts && (timer->wires[0].job != 0 || !requests->jobs))
        requests_add(requests, now, timer->wires[0].job);
    if (stops) {
        uint64_t began = requests_answer(requests, timer->wires[1].job);

        if (began != TICK_NEVER)
            add_duration(timer, began, now);
        else
            timer->spectrum.strays++;
    }

    size_t limit = requests->jobs ? JOB_QUEUE_MAX : QUEUE_MAX;

    return requests->count <= limit ||
           FAIL(err,
                "at %s, over the limit of %s rises wait for their answers; check the signals, or "
                "leave out --pair fifo",
                timebase_moment(&timer->timebase, now).text, units_grouped(limit).text);
}

static bool measure_queue(struct timer *timer, const struct span *span, struct error *err)
{
    size_t left = 0;
    const struct change *change = timer->requests.jobs ? span_changes(span, &left) : NULL;

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t starts = trace_events(timer->unit.inputs[0], word);
        uint64_t stops = trace_events(timer->unit.inputs[1], word);

        FOR_EACH_BIT (bit, (starts | stops) & rows_in_word(word, span->first_row, span->end_row)) {
            uint64_t now = block_time(span->block, 64 * word + bit);

            for (; left > 0 && change->tick <= now; left--)
                note_job(timer, change++);
            if (!step_queue(timer, now, starts >> bit & 1, stops >> bit & 1, err))
                return false;
        }
    }
    note_jobs(&timer->unit, change, left);
    return true;
}

static void tell_of_overlap(struct timer *timer, uint64_t now)
{
    if (now < timer->unit.origin)
        return;
    if (timer->spectrum.overlap_at == 0)
        timer->spectrum.overlap_at = now;
    if (!timer->balance.told)
        record_encode(timer->unit.outbox, &(struct record){ .type = RECORD_OVERLAP,
                                                            .unit = timer->unit.number,
                                                            .start = now,
                                                            .end = now });
    timer->balance.told = true;
}

/* A request and an answer at one tick leave the balance as it is. The steps take no branches. */
static void check_overlaps(struct timer *timer, const struct span *span)
{
    uint64_t waiting = timer->balance.waiting;
    uint64_t overlapped = timer->balance.overlapped;

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t requests = trace_events(timer->unit.inputs[0], word);
        uint64_t changes = requests ^ trace_events(timer->unit.inputs[1], word);

        FOR_EACH_BIT (bit, changes & rows_in_word(word, span->first_row, span->end_row)) {
            waiting += 2 * (requests >> bit & 1);
            waiting -= waiting > 0;
            overlapped |= waiting > 1;
            if (overlapped > waiting) {
                overlapped = 0;
                tell_of_overlap(timer, block_time(span->block, 64 * word + bit));
            }
        }
    }
    timer->balance.waiting = waiting;
    timer->balance.overlapped = overlapped;
}

/* Each reading is a duration that has just ended, and was timed elsewhere. */
static void take_durations(struct timer *timer, const struct span *span)
{
    uint32_t lane = timer->unit.inputs[0]->formula->steps[0].lane;
    size_t count = 0;
    const struct change *changes = span_changes(span, &count);

    for (size_t i = 0; i < count; i++) {
        double ticks = real_from_bits(changes[i].value);

        if (changes[i].lane == lane && changes[i].weight > 0 && ticks >= 0 && ticks < 0x1p63)
            add_span(timer, changes[i].tick - MIN(changes[i].tick, (uint64_t)ticks),
                     (uint64_t)ticks);
    }
}

/* A pulse with unknown time in it has no width, but lasted at least until then. */
static void time_known_pulses(struct timer *timer, const struct span *span)
{
    const struct trace *trace = timer->unit.inputs[0];

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t starts = trace_rises(trace, word);
        uint64_t spoils = trace_rises(trace->unknown, word);
        uint64_t rows = rows_in_word(word, span->first_row, span->end_row);

        FOR_EACH_BIT (bit, (trace_edges(trace, word) | spoils) & rows) {
            uint64_t now = block_time(span->block, 64 * word + bit);

            if (timer->began != TICK_NEVER && !(spoils >> bit & 1))
                add_duration(timer, timer->began, now);
            else if (timer->began != TICK_NEVER && timer->began >= timer->unit.counts_from)
                spectrum_add_cut(&timer->spectrum,
                                 (struct elapsed){ now - timer->began, timer->began }, true);
            timer->began = starts >> bit & 1 ? now : TICK_NEVER;
        }
    }
}

static uint64_t oldest_from(const struct timer *timer, uint64_t tick)
{
    if (timer->mode == ISA_QUEUE)
        return requests_oldest_from(&timer->requests, tick);
    return timer->began >= tick ? timer->began : TICK_NEVER;
}

static struct open_durations find_open(const struct timer *timer)
{
    uint64_t oldest = oldest_from(timer, 0);
    uint64_t counted = oldest_from(timer, timer->unit.counts_from);
    struct open_durations open = { 0 };

    if (oldest != TICK_NEVER)
        open = (struct open_durations){ .count = MAX(timer->requests.count, 1),
                                        .age = timer->now - oldest };
    if (counted != TICK_NEVER)
        open.longest = (struct elapsed){ timer->now - counted, counted };
    return open;
}

static void forget_open(struct timer *timer)
{
    timer->began = TICK_NEVER;
    requests_clear(&timer->requests);
    timer->balance.waiting = 0;
    timer->balance.overlapped = timer->cut_is_due = false;
}

static void cut_off(struct timer *timer)
{
    spectrum_add_cut(&timer->spectrum, find_open(timer).longest, false);
    forget_open(timer);
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct timer *timer = (struct timer *)unit;
    const struct trace *first = unit->inputs[0];
    const struct trace *second = unit->inputs[unit->input_count - 1];

    if (timer->cut_is_due)
        cut_off(timer);
    timer->now = span->to;
    if (timer->balance.checked)
        check_overlaps(timer, span);
    if (timer->mode == ISA_DURATIONS && first->formula) {
        if (!unit_is_following(unit))
            take_durations(timer, span);
        return true;
    }
    if (timer->mode == ISA_WIDTHS && first->unknown) {
        time_known_pulses(timer, span);
        return true;
    }
    if (timer->mode == ISA_QUEUE)
        return measure_queue(timer, span, err);
    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t starts = trace_rises(first, word);
        uint64_t stops = timer->mode == ISA_WIDTHS ? trace_edges(first, word) & ~starts
                                                   : trace_rises(second, word);

        FOR_EACH_BIT (bit, (starts | stops) & rows_in_word(word, span->first_row, span->end_row))
            step_single(timer, block_time(span->block, 64 * word + bit), starts >> bit & 1,
                        stops >> bit & 1);
    }
    return true;
}

static void report(struct unit *unit, struct record *record)
{
    struct timer *timer = (struct timer *)unit;
    struct spectrum *spectrum = &timer->spectrum;

    if (timer->cut_is_due && timer->now < record->end)
        cut_off(timer);
    if (spectrum->count > 0 && spectrum->bin.num == 0)
        choose_bins(timer);
    histogram_lend(&timer->fine, spectrum);
    spectrum->open = find_open(timer);
    record->type = RECORD_SPECTRUM;
    record->spectrum = *spectrum;
    record_encode(unit->outbox, record);
    histogram_clear(&timer->fine);
    *spectrum = (struct spectrum){ .bin_start = spectrum->bin_start,
                                   .bin = spectrum->bin,
                                   .continues = spectrum->open.longest.length > 0 };
}

/* What is open is cut off only once time has passed, which after the last cycle it never does. */
static void restart(struct unit *unit)
{
    struct timer *timer = (struct timer *)unit;

    if (unit->index == 0 && unit->covered == 0 && unit->counts_from == unit->origin) {
        forget_open(timer);
        timer->spectrum.continues = false;
    } else {
        timer->cut_is_due = true;
    }
}

/* While it followed, no duration began after its origin, so none was counted. */
static void take_over(struct unit *unit, const struct unit *from)
{
    struct timer *timer = (struct timer *)unit;
    const struct timer *other = (const struct timer *)from;

    timer->spectrum.overruns = timer->spectrum.strays = 0;
    if (other == timer || other->mode != timer->mode)
        return;
    unit->counts_from = MIN(unit->counts_from, from->counts_from);
    timer->now = other->now;
    timer->cut_is_due = other->cut_is_due;
    timer->began = other->began;
    timer->wires[0] = other->wires[0];
    timer->wires[1] = other->wires[1];
    requests_copy(&timer->requests, &other->requests);
    if (other->balance.checked) {
        timer->balance.waiting = other->balance.waiting;
        timer->balance.overlapped = other->balance.overlapped;
    }
    timer->spectrum.continues = find_open(timer).longest.length > 0;
}

static void free_timer(struct unit *unit)
{
    struct timer *timer = (struct timer *)unit;

    requests_free(&timer->requests);
    histogram_free(&timer->fine);
}

static const struct unit_class timer_class = {
    .part = PART_TIMER,
    .restart = restart,
    .measure = measure,
    .report = report,
    .free = free_timer,
    .take_over = take_over,
    .pass = note_jobs,
};

struct unit *timer_new(enum isa_opcode mode, const struct timebase *base)
{
    struct timer *timer = NEW(struct timer);

    timer->unit.class = &timer_class;
    timer->mode = mode;
    timer->timebase = *base;
    timer->spectrum.bin_start = timer->spectrum.bin = RATIO(0, 1);
    return &timer->unit;
}

bool timer_set_bins(struct unit *unit, struct ratio start, struct ratio width, struct error *err)
{
    struct timer *timer = (struct timer *)unit;

    if (unit->class != &timer_class || (unit->running && !unit_is_following(unit)))
        return FAIL(err, "unit u%u must be a timer that is not running", unit->number);
    timer->start_is_set = true;
    timer->spectrum.bin_start = start;
    timer->spectrum.bin = width;
    spectrum_edges(&timer->spectrum, timer->edges);
    return true;
}

void timer_pair_by_job(struct unit *unit, uint32_t request_probe, uint32_t answer_probe)
{
    struct timer *timer = (struct timer *)unit;

    timer->wires[0].probe = request_probe;
    timer->wires[1].probe = answer_probe;
    requests_know_jobs(&timer->requests);
}

bool timer_check_overlaps(struct unit *unit, struct error *err)
{
    struct timer *timer = (struct timer *)unit;

    if (unit->class != &timer_class || timer->mode != ISA_DELAYS)
        return FAIL(err, "unit u%u must be a timer of delays", unit->number);
    timer->balance.checked = true;
    return true;
}
