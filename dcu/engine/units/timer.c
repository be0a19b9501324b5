/* The timer: pulse widths, periods and delays, gathered into a spectrum. */
#include <string.h>

#include "base/memory.h"
#include "dcu/engine/units/unit.h"

enum { CHOOSING_SAMPLE = 1000, QUEUE_MAX = 1 << 20 };

struct timer {
    struct unit unit;
    enum isa_opcode mode;
    struct timebase timebase;
    struct spectrum spectrum;
    uint64_t edges[SPECTRUM_BINS + 1]; /* the least whole duration of each bin, and of `over` */
    ARRAY(uint64_t) unbinned;          /* durations that wait for the bins to be chosen */
    uint64_t began;                    /* of the running timer, or TICK_NEVER */
    ARRAY(uint64_t) queue;             /* its live part starts at `queue_head` */
    size_t queue_head;
    uint64_t fine[SPECTRUM_BUCKETS];
    ARRAY(struct tally) tallies;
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

static void fix_bins(struct timer *timer, struct ratio width)
{
    timer->spectrum.bin = width;
    for (size_t i = 0; i <= SPECTRUM_BINS; i++)
        timer->edges[i] = ratio_ceil_sum(timer->spectrum.bin_start, width, i);
}

static int compare_durations(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The least round width that takes in 99% of the sample, so that an outlier squashes nothing. */
static void choose_bins(struct timer *timer)
{
    size_t count = timer->unbinned.count;

    qsort(timer->unbinned.items, count, sizeof(uint64_t), compare_durations);

    uint64_t longest = timer->unbinned.items[count - 1 - count / 100];
    uint64_t reach = longest - MIN(longest, ratio_floor(timer->spectrum.bin_start, 1)) + 1;

    fix_bins(timer,
             timebase_round_up(&timer->timebase, RATIO(MAX(reach, SPECTRUM_BINS), SPECTRUM_BINS)));
    for (size_t i = 0; i < count; i++)
        put_in_bin(timer, timer->unbinned.items[i]);
    timer->unbinned.count = 0;
    record_encode(timer->unit.outbox, &(struct record){ .type = RECORD_BINNED,
                                                        .unit = timer->unit.number,
                                                        .bin = timer->spectrum.bin });
}

static void add_span(struct timer *timer, uint64_t began, uint64_t duration)
{
    struct spectrum *spectrum = &timer->spectrum;
    u128 square = (u128)duration * duration;

    if (spectrum->count == 0 || duration > spectrum->max) {
        spectrum->max = duration;
        spectrum->max_at = began;
    }
    spectrum->min = spectrum->count++ == 0 ? duration : MIN(spectrum->min, duration);
    spectrum->sum += duration;
    spectrum->squares += square;
    spectrum->squares_carry += spectrum->squares < square;
    timer->fine[spectrum_bucket(duration)]++;
    if (spectrum->bin.num != 0) {
        put_in_bin(timer, duration);
        return;
    }
    ARRAY_PUSH(timer->unbinned, duration);
    if (timer->unbinned.count == CHOOSING_SAMPLE)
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
    }
}

static bool step_queue(struct timer *timer, uint64_t now, bool starts, bool stops,
                       struct error *err)
{
    if (starts)
        ARRAY_PUSH(timer->queue, now);
    if (stops && timer->queue_head < timer->queue.count)
        add_duration(timer, timer->queue.items[timer->queue_head++], now);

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

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct timer *timer = (struct timer *)unit;
    const struct trace *first = unit->inputs[0];
    const struct trace *second = unit->inputs[unit->input_count - 1];

    if (timer->mode == ISA_DURATIONS && first->formula) {
        take_durations(timer, span);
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

static void report(struct unit *unit, struct record *record)
{
    struct timer *timer = (struct timer *)unit;
    struct spectrum *spectrum = &timer->spectrum;

    if (timer->unbinned.count > 0)
        choose_bins(timer);
    timer->tallies.count = 0;
    for (size_t bucket = spectrum_bucket(spectrum->min); bucket <= spectrum_bucket(spectrum->max);
         bucket++) {
        if (timer->fine[bucket])
            ARRAY_PUSH(timer->tallies, { bucket, timer->fine[bucket] });
        timer->fine[bucket] = 0;
    }
    record->type = RECORD_SPECTRUM;
    record->spectrum = *spectrum;
    record->spectrum.fine = timer->tallies.items;
    record->spectrum.fine_count = timer->tallies.count;
    record_encode(unit->outbox, record);
    *spectrum = (struct spectrum){ .bin_start = spectrum->bin_start, .bin = spectrum->bin };
}

static void restart(struct unit *unit)
{
    struct timer *timer = (struct timer *)unit;

    timer->began = TICK_NEVER;
    timer->queue.count = timer->queue_head = 0;
}

static void free_timer(struct unit *unit)
{
    struct timer *timer = (struct timer *)unit;

    free(timer->unbinned.items);
    free(timer->queue.items);
    free(timer->tallies.items);
}

static const struct unit_class timer_class = { PART_TIMER, restart, measure, report, free_timer };

struct unit *timer_new(const struct instruction *in, struct error *err)
{
    struct timer *timer = NEW(struct timer);

    (void)err;
    timer->unit.class = &timer_class;
    timer->mode = in->opcode;
    return &timer->unit;
}

bool timer_set_bins(struct unit *unit, struct ratio start, struct ratio width,
                    const struct timebase *base, struct error *err)
{
    struct timer *timer = (struct timer *)unit;

    if (unit->class != &timer_class || unit->running)
        return FAIL(err, "unit u%u must be a timer that is not running", unit->number);
    timer->timebase = *base;
    timer->spectrum.bin_start = start;
    fix_bins(timer, width);
    return true;
}
