/* The timer: pulse widths, periods and delays, gathered into a spectrum. */
#include <string.h>

#include "dcu/engine/units/histogram.h"
#include "dcu/engine/units/unit.h"

enum {
    CHOOSING_SAMPLE = 1000,
    ZOOMING_SAMPLE = 20, /* fewer durations say too little of where later ones will fall */
    QUEUE_MAX = 1 << 20,
};

/* Requests less answers, for OVERLAPS. */
struct balance {
    bool checked, told;
    bool overlapped; /* it has stood at 2 or more since it was last 0 */
    uint64_t waiting;
};

struct timer {
    struct unit unit;
    enum isa_opcode mode;
    struct timebase timebase;
    struct spectrum spectrum;
    bool start_is_set;                 /* of the bins */
    uint64_t edges[SPECTRUM_BINS + 1]; /* as spectrum_edges() gives them */
    uint64_t now;                      /* the end of the last span */
    bool cut_is_due;                   /* a gap began just where the interval ends */
    uint64_t began;                    /* of the running timer, or TICK_NEVER */
    ARRAY(uint64_t) queue;             /* its live part starts at `queue_head` */
    size_t queue_head;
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

static bool step_queue(struct timer *timer, uint64_t now, bool starts, bool stops,
                       struct error *err)
{
    if (starts)
        ARRAY_PUSH(timer->queue, now);
    if (stops && timer->queue_head < timer->queue.count)
        add_duration(timer, timer->queue.items[timer->queue_head++], now);
    else if (stops)
        timer->spectrum.strays++;

    size_t waiting = timer->queue.count - timer->queue_head;

    if (timer->queue_head > waiting) {
        memcpy(timer->queue.items, timer->queue.items + timer->queue_head, waiting * sizeof now);
        timer->queue.count = waiting;
        timer->queue_head = 0;
    }
    return waiting <= QUEUE_MAX ||
           FAIL(err,
                "at %s, over the limit of %s rises wait for their answers; check the signals, or "
                "leave out --pair fifo",
                timebase_moment(&timer->timebase, now).text, units_grouped(QUEUE_MAX).text);
}

static void tell_of_overlap(struct timer *timer, uint64_t now)
{
    if (timer->spectrum.overlap_at == 0)
        timer->spectrum.overlap_at = now;
    if (!timer->balance.told)
        record_encode(timer->unit.outbox, &(struct record){ .type = RECORD_OVERLAP,
                                                            .unit = timer->unit.number,
                                                            .start = now,
                                                            .end = now });
    timer->balance.told = true;
}

/* A request and an answer at one tick leave the balance as it is. */
static void check_overlaps(struct timer *timer, const struct span *span)
{
    struct balance *balance = &timer->balance;

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t requests = trace_events(timer->unit.inputs[0], word);
        uint64_t changes = requests ^ trace_events(timer->unit.inputs[1], word);

        FOR_EACH_BIT (bit, changes & rows_in_word(word, span->first_row, span->end_row)) {
            if (requests >> bit & 1) {
                balance->overlapped |= balance->waiting++ > 0;
            } else if (balance->waiting > 0 && --balance->waiting == 0 && balance->overlapped) {
                balance->overlapped = false;
                tell_of_overlap(timer, block_time(span->block, 64 * word + bit));
            }
        }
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
            add_span(timer, changes[i].tick - MIN(changes[i].tick, (uint64_t)ticks),
                     (uint64_t)ticks);
    }
}

/* A pulse with unknown time in it has no width. */
static void time_known_pulses(struct timer *timer, const struct span *span)
{
    const struct trace *trace = timer->unit.inputs[0];

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t starts = trace_rises(trace, word);
        uint64_t spoils = trace_rises(trace->unknown, word);
        uint64_t rows = rows_in_word(word, span->first_row, span->end_row);

        FOR_EACH_BIT (bit, (trace_edges(trace, word) | spoils) & rows) {
            bool rises = starts >> bit & 1;

            if (spoils >> bit & 1)
                timer->began = TICK_NEVER;
            else
                step_single(timer, block_time(span->block, 64 * word + bit), rises, !rises);
        }
    }
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct timer *timer = (struct timer *)unit;
    const struct trace *first = unit->inputs[0];
    const struct trace *second = unit->inputs[unit->input_count - 1];

    timer->now = span->to;
    if (timer->balance.checked)
        check_overlaps(timer, span);
    if (timer->mode == ISA_DURATIONS && first->formula) {
        take_durations(timer, span);
        return true;
    }
    if (timer->mode == ISA_WIDTHS && first->unknown) {
        time_known_pulses(timer, span);
        return true;
    }
    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t starts =
            timer->mode == ISA_QUEUE ? trace_events(first, word) : trace_rises(first, word);
        uint64_t stops = timer->mode == ISA_WIDTHS  ? trace_edges(first, word) & ~starts
                         : timer->mode == ISA_QUEUE ? trace_events(second, word)
                                                    : trace_rises(second, word);

        FOR_EACH_BIT (bit, (starts | stops) & rows_in_word(word, span->first_row, span->end_row)) {
            uint64_t now = block_time(span->block, 64 * word + bit);

            if (timer->mode != ISA_QUEUE)
                step_single(timer, now, starts >> bit & 1, stops >> bit & 1);
            else if (!step_queue(timer, now, starts >> bit & 1, stops >> bit & 1, err))
                return false;
        }
    }
    return true;
}

static struct open_durations find_open(const struct timer *timer)
{
    size_t waiting = timer->queue.count - timer->queue_head;
    uint64_t began = waiting > 0 ? timer->queue.items[timer->queue_head] : timer->began;

    if (began == TICK_NEVER)
        return (struct open_durations){ 0 };
    return (struct open_durations){ .count = MAX(waiting, 1),
                                    .age = timer->now - began,
                                    .longest = { timer->now - began, began } };
}

static void forget_open(struct timer *timer)
{
    timer->began = TICK_NEVER;
    timer->queue.count = timer->queue_head = 0;
    timer->balance.waiting = 0;
    timer->balance.overlapped = timer->cut_is_due = false;
}

static void cut_off(struct timer *timer)
{
    elapsed_keep_longer(&timer->spectrum.cut, find_open(timer).longest);
    forget_open(timer);
}

static void report(struct unit *unit, struct record *record)
{
    struct timer *timer = (struct timer *)unit;
    struct spectrum *spectrum = &timer->spectrum;

    if (spectrum->count > 0 && spectrum->bin.num == 0)
        choose_bins(timer);
    histogram_lend(&timer->fine, spectrum);
    spectrum->open = find_open(timer);
    spectrum->continues = unit->index > 0;
    record->type = RECORD_SPECTRUM;
    record->spectrum = *spectrum;
    record_encode(unit->outbox, record);
    histogram_clear(&timer->fine);
    *spectrum = (struct spectrum){ .bin_start = spectrum->bin_start, .bin = spectrum->bin };
    if (timer->cut_is_due)
        cut_off(timer);
}

/* A gap's first tick belongs to the next interval if this one has yet to be reported. */
static void restart(struct unit *unit)
{
    struct timer *timer = (struct timer *)unit;

    if (unit->index == 0 && unit->covered == 0)
        forget_open(timer);
    else if (timer->now == unit->end)
        timer->cut_is_due = true;
    else
        cut_off(timer);
}

static void free_timer(struct unit *unit)
{
    struct timer *timer = (struct timer *)unit;

    free(timer->queue.items);
    histogram_free(&timer->fine);
}

static const struct unit_class timer_class = { PART_TIMER, restart, measure, report, free_timer };

struct unit *timer_new(const struct instruction *in, struct error *err)
{
    struct timer *timer = NEW(struct timer);

    (void)err;
    timer->unit.class = &timer_class;
    timer->mode = in->opcode;
    timer->spectrum.bin_start = timer->spectrum.bin = RATIO(0, 1);
    return &timer->unit;
}

void timer_set_timebase(struct unit *unit, const struct timebase *base)
{
    ((struct timer *)unit)->timebase = *base;
}

bool timer_set_bins(struct unit *unit, struct ratio start, struct ratio width, struct error *err)
{
    struct timer *timer = (struct timer *)unit;

    if (unit->class != &timer_class || unit->running)
        return FAIL(err, "unit u%u must be a timer that is not running", unit->number);
    timer->start_is_set = true;
    timer->spectrum.bin_start = start;
    timer->spectrum.bin = width;
    spectrum_edges(&timer->spectrum, timer->edges);
    return true;
}

bool timer_check_overlaps(struct unit *unit, struct error *err)
{
    struct timer *timer = (struct timer *)unit;

    if (unit->class != &timer_class || timer->mode != ISA_DELAYS)
        return FAIL(err, "unit u%u must be a timer of delays", unit->number);
    timer->balance.checked = true;
    return true;
}
