/* The timer: finds the pulse widths, periods, delays and duties that make a spectrum. */
#include "dcu/engine/units/timer.h"

#include <string.h>

static inline void begin(struct timer *timer, const struct block *block, size_t row)
{
    timer->began = block_time(block, row);
    if (!timer->detailed)
        return;
    timer->running = durations_begin(&timer->durations, timer->began,
                                     timer->mode == ISA_DUTIES ? RUNNING_OCCUPIES : RUNNING_BOTH);
    duration_words_fill(&timer->durations, timer->running, block, row);
}

/* Where there are very many, they are short, and most are like an earlier one. */
static inline void add(struct timer *timer, uint64_t length)
{
    bool is_short = length < COUNT_OF(timer->repeats);

    if (is_short && timer->short_seen >> length & 1) {
        timer->repeats[length]++;
        return;
    }
    durations_add(&timer->durations, timer->began, length);
    if (is_short && timer->durations.all.spectrum.bin.num != 0)
        timer->short_seen |= UINT64_C(1) << length;
}

static void add_repeats(struct timer *timer)
{
    FOR_EACH_BIT (length, timer->short_seen) {
        durations_add_again(&timer->durations, length, timer->repeats[length]);
        timer->repeats[length] = 0;
    }
    timer->short_seen = 0;
}

static inline void finish(struct timer *timer, uint64_t now)
{
    if (timer->running)
        durations_finish(&timer->durations, timer->running, now);
    else if (timer->began >= timer->unit.counts_from)
        add(timer, now - timer->began);
    timer->began = TICK_NEVER;
    timer->running = NULL;
}

static void cut_by_unknown(struct timer *timer, uint64_t now)
{
    if (timer->running)
        durations_cut(&timer->durations, timer->running, now, true);
    else if (timer->began != TICK_NEVER && timer->began >= timer->unit.counts_from)
        spectrum_add_cut(&timer->durations.all.spectrum,
                         (struct elapsed){ now - timer->began, timer->began }, true);
    timer->began = TICK_NEVER;
    timer->running = NULL;
}

static inline void step_single(struct timer *timer, const struct block *block, size_t row,
                               bool starts, bool stops)
{
    bool running = timer->began != TICK_NEVER;

    if (running && stops) {
        finish(timer, block_time(block, row));
        if (starts)
            begin(timer, block, row);
    } else if (running && timer->running) {
        durations_add_overrun(&timer->durations, timer->running);
    } else if (running) {
        timer->durations.all.spectrum.overruns++;
    } else if (starts) {
        begin(timer, block, row);
        if (stops && timer->mode == ISA_DELAYS)
            finish(timer, timer->began);
    } else if (timer->mode == ISA_DELAYS) {
        timer->durations.all.spectrum.strays++;
    }
}

static void time_edges(struct timer *timer, const struct span *span)
{
    const struct trace *first = timer->unit.inputs[0];
    const struct trace *second = timer->unit.inputs[timer->unit.input_count - 1];

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t starts = trace_rises(first, word);
        uint64_t stops =
            timer->mode == ISA_WIDTHS ? trace_falls(first, word) : trace_rises(second, word);

        FOR_EACH_BIT (bit, (starts | stops) & rows_in_word(word, span->first_row, span->end_row))
            step_single(timer, span->block, 64 * word + bit, starts >> bit & 1, stops >> bit & 1);
    }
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
            durations_add_listed(&timer->durations,
                                 changes[i].tick - MIN(changes[i].tick, (uint64_t)ticks),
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

        FOR_EACH_BIT (bit, (starts | trace_falls(trace, word) | spoils) & rows) {
            uint64_t now = block_time(span->block, 64 * word + bit);

            if (spoils >> bit & 1)
                cut_by_unknown(timer, now);
            else if (timer->began != TICK_NEVER)
                finish(timer, now);
            if (starts >> bit & 1)
                begin(timer, span->block, 64 * word + bit);
        }
    }
}

static void finish_cycle(struct timer *timer, uint64_t now)
{
    u128 high = timer->fell - timer->began;

    durations_count(&timer->durations, timer->running,
                    (uint64_t)(high * SPECTRUM_WHOLE / (now - timer->began)));
    finish(timer, now);
}

/* A cycle runs from rise to rise. With unknown time in it, it has no duty. */
static void measure_duties(struct timer *timer, const struct span *span)
{
    const struct trace *trace = timer->unit.inputs[0];

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t rises = trace_rises(trace, word);
        uint64_t falls = trace_falls(trace, word);
        uint64_t spoils = trace->unknown ? trace_rises(trace->unknown, word) : 0;
        uint64_t rows = rows_in_word(word, span->first_row, span->end_row);

        FOR_EACH_BIT (bit, (rises | falls | spoils) & rows) {
            uint64_t now = block_time(span->block, 64 * word + bit);

            if (falls >> bit & 1)
                timer->fell = now;
            if (spoils >> bit & 1) {
                cut_by_unknown(timer, now);
            } else if (rises >> bit & 1) {
                if (timer->running)
                    finish_cycle(timer, now);
                begin(timer, span->block, 64 * word + bit);
            }
        }
    }
}

static uint64_t oldest_from(const struct timer *timer, uint64_t tick)
{
    if (timer->mode == ISA_QUEUE)
        return requests_oldest_from(timer, tick);
    return timer->began >= tick ? timer->began : TICK_NEVER;
}

static struct open_durations find_open(const struct timer *timer)
{
    if (timer->detailed)
        return durations_open(&timer->durations, timer->now);

    uint64_t oldest = oldest_from(timer, 0);
    uint64_t counted = oldest_from(timer, timer->unit.counts_from);
    struct open_durations open = { 0 };

    if (oldest != TICK_NEVER)
        open = (struct open_durations){ .count = MAX(timer->queue.count - timer->head, 1),
                                        .age = timer->now - oldest };
    if (counted != TICK_NEVER)
        open.longest = (struct elapsed){ timer->now - counted, counted };
    return open;
}

struct open_durations timer_open(const struct unit *unit)
{
    return find_open((const struct timer *)unit);
}

/* What ends at tick 0 leaves no trace. */
static void forget_open(struct timer *timer, uint64_t now)
{
    durations_cut_all(&timer->durations, now, false);
    id_queues_clear(&timer->ids);
    timer->began = TICK_NEVER;
    timer->running = NULL;
    timer->queue.count = timer->head = timer->bus.followed.count = 0;
    timer->balance.waiting = 0;
    timer->balance.overlapped = timer->cut_is_due = false;
    timer->fresh = true;
}

static void cut_off(struct timer *timer)
{
    spectrum_add_cut(&timer->durations.all.spectrum, find_open(timer).longest, false);
    forget_open(timer, timer->now);
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct timer *timer = (struct timer *)unit;

    if (timer->cut_is_due)
        cut_off(timer);
    timer->now = span->to;
    if (timer->balance.checked)
        requests_check_overlaps(timer, span);
    if (timer->mode == ISA_QUEUE) {
        if (!requests_measure(timer, span, err))
            return false;
    } else if (timer->bus.log) {
        bus_times_measure(timer, span);
    } else if (timer->width > 0) {
        dwells_measure(timer, span);
    } else if (timer->mode == ISA_DUTIES) {
        measure_duties(timer, span);
    } else if (timer->mode == ISA_DURATIONS && unit->inputs[0]->formula) {
        if (!unit_is_following(unit))
            take_durations(timer, span);
    } else if (timer->mode == ISA_WIDTHS && unit->inputs[0]->unknown) {
        time_known_pulses(timer, span);
    } else {
        time_edges(timer, span);
    }
    add_repeats(timer);
    return durations_check(&timer->durations, err);
}

static void report(struct unit *unit, struct record *record)
{
    struct timer *timer = (struct timer *)unit;

    if (timer->cut_is_due && timer->now < record->end)
        cut_off(timer);
    durations_report(&timer->durations, timer->now, find_open(timer), record);
}

/* What is open is cut off only once time has passed, which after the last cycle it never does. */
static void restart(struct unit *unit)
{
    struct timer *timer = (struct timer *)unit;
    bool numbered = timer->durations.words.ids[ID_OF_REQUEST].width > 0;

    timer->durations.has_run = true;
    timer->by_job &= !numbered;
    timer->durations.of_jobs = timer->by_job && !durations_are_detailed(&timer->durations);
    timer->detailed = durations_are_detailed(&timer->durations) || numbered || timer->by_job ||
                      timer->mode == ISA_DUTIES || timer->bus.log;
    if (unit->index == 0 && unit->covered == 0 && unit->counts_from == unit->origin) {
        forget_open(timer, 0);
        timer->durations.all.spectrum.continues = false;
    } else {
        timer->cut_is_due = true;
    }
}

struct handover {
    struct timer *timer;
    const struct timer *from;
};

static void adopt(void *context, struct running *copy, const struct running *original)
{
    const struct handover *handover = context;

    if (handover->timer->mode == ISA_QUEUE)
        id_queues_add(&handover->timer->ids, copy);
    bus_times_adopt(&handover->timer->bus, copy, original);
    if (original == handover->from->running)
        handover->timer->running = copy;
}

static bool reads_alike(const struct timer *a, const struct timer *b)
{
    return a->mode == b->mode && a->detailed == b->detailed && a->width == b->width &&
           bus_times_are_alike(&a->bus, &b->bus) &&
           duration_words_are_alike(&a->durations.words, &b->durations.words);
}

/* While it followed, no duration began after its origin, so none was counted. */
static void take_over(struct unit *unit, const struct unit *from)
{
    struct timer *timer = (struct timer *)unit;
    const struct timer *other = (const struct timer *)from;

    if (other == timer || !reads_alike(timer, other)) {
        durations_start(&timer->durations);
        return;
    }
    forget_open(timer, 0);
    bus_times_copy(&timer->bus, &other->bus);
    durations_copy_running(&timer->durations, &other->durations, adopt,
                           &(struct handover){ timer, other });
    durations_start(&timer->durations);
    unit->counts_from = MIN(unit->counts_from, from->counts_from);
    timer->now = other->now;
    timer->cut_is_due = other->cut_is_due;
    timer->fresh = other->fresh;
    timer->began = other->began;
    timer->fell = other->fell;
    memcpy(timer->wires, other->wires, sizeof timer->wires);
    for (size_t i = other->head; i < other->queue.count; i++)
        ARRAY_PUSH(timer->queue, other->queue.items[i]);
    if (other->balance.checked) {
        timer->balance.waiting = other->balance.waiting;
        timer->balance.overlapped = other->balance.overlapped;
    }
    timer->durations.all.spectrum.continues = find_open(timer).longest.length > 0;
}

static void free_timer(struct unit *unit)
{
    struct timer *timer = (struct timer *)unit;

    free(timer->queue.items);
    free(timer->bus.followed.items);
    id_queues_clear(&timer->ids);
    durations_free(&timer->durations);
}

static const struct unit_class timer_class = {
    .part = PART_TIMER,
    .restart = restart,
    .measure = measure,
    .report = report,
    .free = free_timer,
    .take_over = take_over,
    .pass = requests_note_jobs,
};

struct unit *timer_new(const struct instruction *in, const struct timebase *base)
{
    struct timer *timer = NEW(struct timer);

    timer->unit.class = &timer_class;
    timer->mode = in->opcode;
    timer->width = in->count;
    durations_init(&timer->durations, &timer->unit, base);
    timer->durations.keyed = timer->width > 0;
    timer->durations.of_shares = timer->mode == ISA_DUTIES;
    return &timer->unit;
}

void timer_pair_by_job(struct unit *unit, uint32_t request_probe, uint32_t answer_probe)
{
    struct timer *timer = (struct timer *)unit;

    timer->wires[ID_OF_REQUEST].probe = request_probe;
    timer->wires[ID_OF_ANSWER].probe = answer_probe;
    timer->by_job = true;
}

bool timer_check_overlaps(struct unit *unit, struct error *err)
{
    struct timer *timer = (struct timer *)unit;

    if (unit->class != &timer_class || timer->mode != ISA_DELAYS)
        return FAIL(err, "unit u%u must be a timer of delays", unit->number);
    timer->balance.checked = true;
    return true;
}
