#include "tests/support/naive_display.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "tests/support/naive_durations.h"
#include "tests/support/naive_number.h"
#include "tests/support/test.h"

enum { SIGNALS_MAX = 3 };
enum timing { WIDTH, PERIOD, DELAY, FIFO, TIMINGS };

/* A duration that ends at this moment, a word that is read, or a trigger. */
struct event {
    size_t at;
    uint64_t value;
    uint64_t from; /* of a transition */
    bool overrun, unknown;
    bool held; /* no read of the word, but a tick in which it has the value */
};

/* A spectrum's timer, once a moment has passed. */
struct timer {
    size_t open, oldest;
    size_t own;         /* the oldest that began in the time that is reported; or SIZE_MAX */
    struct elapsed cut; /* by a gap or an unknown that begins here */
    bool stray;
};

struct naive_display {
    const struct wave *wave;
    struct chance *chance;
    struct label name;
    struct display display;
    struct naive_signal signals[SIGNALS_MAX];
    struct naive_sensor sensors[2]; /* of activity: they follow its signals */
    size_t sensor_count;
    size_t from;
    uint64_t interval, bin, bin_start; /* in quarters of a tick */
    ARRAY(struct event) events;
    struct timer *timers;              /* by moment */
    struct naive_durations *durations; /* in place of those, of a spectrum with more to tell */
    size_t taken;                      /* of the events */
    uint64_t intervals;                /* that have been reported */
    uint64_t found;
    const struct record *record;
};

#define EXPECT(actual, expected) expect(naive, #actual, actual, expected)

static void expect(const struct naive_display *naive, const char *what, uint64_t actual,
                   uint64_t expected)
{
    REQUIRE(actual == expected, "%s, at tick %" PRIu64 ": %s is %" PRIu64 ", not %" PRIu64 ": %s",
            naive->name.text, naive->record ? naive->record->start : naive->wave->first, what,
            actual, expected, display_text(&naive->display));
}

static void set(struct naive_display *naive, enum display_option option, const char *value)
{
    struct error err;

    REQUIRE(display_set(&naive->display, option, value, &err), "%s", err.text);
}

static uint64_t set_time(struct naive_display *naive, enum display_option option, uint64_t quarters)
{
    set(naive, option, wave_time(naive->wave, quarters).text);
    return quarters;
}

static struct naive_signal invent(struct naive_display *naive, bool word)
{
    unsigned depth = (unsigned)chance_below(naive->chance, 4);

    return (word ? naive_word : naive_signal)(naive->wave, naive->chance, depth);
}

/* A probe that a pattern chooses is counted without the panel. */
static struct naive_signal invent_plain(struct naive_display *naive)
{
    size_t wire = chance_below(naive->chance, WAVE_WIRES);
    struct naive_signal signal = naive_range(naive->wave, wire, wire);

    free(signal.text);
    signal.text = memory_format("?%zu", wire);
    return signal;
}

static struct naive_signal set_signal(struct naive_display *naive, enum display_option option)
{
    struct naive_signal signal = invent(naive, false);

    set(naive, option, signal.text);
    return signal;
}

static void add_signal(struct naive_display *naive, struct naive_signal signal)
{
    naive->signals[naive->display.signals.count] = signal;
    words_add(&naive->display.signals, signal.text);
}

static void find_durations(struct naive_display *naive, enum timing timing,
                           const struct naive_signal *b)
{
    const struct wave *wave = naive->wave;
    const struct naive_signal *a = &naive->signals[0];
    size_t *waiting = memory_new(wave->moments, sizeof *waiting);
    size_t head = 0;
    size_t own = 0;
    size_t tail = 0;

    naive->timers = memory_new(wave->moments, sizeof *naive->timers);
    for (size_t t = wave->start ? 0 : naive->from; t < wave->moments; t++) {
        struct timer *timer = &naive->timers[t];
        bool broken = (wave->at[t].gap && t < wave->length) || wave->at[t].fresh;
        bool spoilt = timing == WIDTH && a->unknown[t] && !wave->at[t].gap;

        if ((broken || spoilt) && own < tail)
            timer->cut = (struct elapsed){ t - waiting[own], wave->first + waiting[own] };
        if (broken || spoilt)
            head = tail;

        bool starts = timing == FIFO ? naive_has_event(wave, a, t) : wave_rises(wave, a->levels, t);
        bool stops = timing == WIDTH  ? head < tail && !a->values[t] && !wave->at[t].gap
                     : timing == FIFO ? naive_has_event(wave, b, t)
                                      : wave_rises(wave, (timing == DELAY ? b : a)->levels, t);
        bool starts_first = starts && (timing == FIFO || (timing == DELAY && head == tail));

        if (starts_first)
            waiting[tail++] = t;
        timer->stray = stops && head == tail && (timing == DELAY || timing == FIFO);
        if (stops && head < tail && waiting[head++] >= naive->from)
            ARRAY_PUSH(naive->events, { .at = t, .value = t - waiting[head - 1] });
        if (starts && !starts_first && head < tail && t >= naive->from)
            ARRAY_PUSH(naive->events, { .at = t, .overrun = true });
        else if (starts && !starts_first && head == tail)
            waiting[tail++] = t;
        for (own = MAX(own, head); own < tail && waiting[own] < naive->from;)
            own++;
        timer->open = tail - head;
        timer->oldest = head < tail ? waiting[head] : 0;
        timer->own = own < tail ? waiting[own] : SIZE_MAX;
    }
    free(waiting);
}

static void invent_spectrum(struct naive_display *naive)
{
    enum timing timing = (enum timing)chance_below(naive->chance, TIMINGS);
    struct naive_signal to = { 0 };

    add_signal(naive, invent(naive, false));
    if (timing == PERIOD)
        set(naive, DISPLAY_PERIOD, "");
    if (timing >= DELAY)
        to = set_signal(naive, DISPLAY_TO);
    if (timing >= DELAY)
        set(naive, DISPLAY_PAIR, timing == FIFO ? "fifo" : "first");
    if (!chance_one_in(naive->chance, 4))
        naive->bin = set_time(naive, DISPLAY_BIN, chance_size(naive->chance, 7));
    if (chance_one_in(naive->chance, 2))
        naive->bin_start = set_time(naive, DISPLAY_BIN_START, chance_size(naive->chance, 6));
    find_durations(naive, timing, &to);
    naive_signal_free(&to);
}

static struct event read_word(const struct naive_display *naive, size_t at, size_t t, uint64_t mask)
{
    bool unknown = naive->signals[0].unknown[t] & mask;

    return (struct event){ at, unknown ? 0 : naive->signals[0].values[t] & mask,
                           .unknown = unknown };
}

static bool is_alike(struct event a, struct event b)
{
    return a.value == b.value && a.unknown == b.unknown;
}

static void add_event(struct naive_display *naive, struct event event)
{
    ARRAY_RESERVE(naive->events, naive->events.count + 1);
    naive->events.items[naive->events.count++] = event;
}

static void find_reads(struct naive_display *naive, const struct naive_signal *strobe, bool before,
                       const uint64_t *gate, uint64_t mask)
{
    const struct wave *wave = naive->wave;

    for (size_t t = naive->from; t < wave->moments; t++) {
        struct event now = read_word(naive, t, t, mask);
        bool first = t == naive->from || wave->at[t].fresh;
        bool changed = first || !is_alike(now, read_word(naive, t, t - 1, mask));
        bool reads = !wave->at[t].gap && (strobe ? naive_has_event(wave, strobe, t) : changed);

        if (reads && (!gate || gate[t - before]))
            add_event(naive, read_word(naive, t, t - before, mask));
        now.held = true;
        if (!strobe && !wave->at[t].gap && t < wave->length && (!gate || gate[t]))
            add_event(naive, now);
    }
}

/* Without a strobe, a value is compared with that of the tick before; else with the last read. */
static void find_transitions(struct naive_display *naive, const struct naive_signal *strobe,
                             bool before, const uint64_t *gate, uint64_t mask)
{
    const struct wave *wave = naive->wave;
    struct event last = { .unknown = true };

    for (size_t t = naive->from; t < wave->moments; t++) {
        last.unknown |= wave->at[t].fresh || wave->at[t].gap;
        if (wave->at[t].gap || (strobe ? !naive_has_event(wave, strobe, t) : wave->at[t].fresh) ||
            (gate && !gate[t - before]))
            continue;

        struct event now = read_word(naive, t, t - before, mask);

        last = strobe ? last : read_word(naive, t, t - 1, mask);
        now.from = last.value;
        if (!now.unknown && !last.unknown && now.value != last.value)
            add_event(naive, now);
        last = now;
    }
}

static void invent_wordmap(struct naive_display *naive)
{
    struct naive_signal strobe = { 0 };
    struct naive_signal gate = { 0 };
    uint64_t way = chance_below(naive->chance, 3);
    uint64_t mask = UINT64_MAX;

    add_signal(naive, invent(naive, true));
    if (way > 0)
        strobe = set_signal(naive, DISPLAY_ON);
    if (way == 2)
        set(naive, DISPLAY_LATCH, "after");
    if (chance_one_in(naive->chance, 3))
        gate = set_signal(naive, DISPLAY_GATE);
    if (chance_one_in(naive->chance, 3)) {
        mask = chance_bits(naive->chance) | 1;
        set(naive, DISPLAY_MASK, label_printf("0x%" PRIx64, mask).text);
    }
    if (chance_one_in(naive->chance, 3))
        set(naive, DISPLAY_TRANSITIONS, "");
    (naive->display.options[DISPLAY_TRANSITIONS] ? find_transitions : find_reads)(
        naive, way > 0 ? &strobe : NULL, way == 1 && naive->wave->tick_fs, gate.values, mask);
    naive_signal_free(&strobe);
    naive_signal_free(&gate);
}

static void invent_state(struct naive_display *naive)
{
    struct naive_signal trigger = set_signal(naive, DISPLAY_TRIGGER);

    add_signal(naive, invent(naive, false));
    add_signal(naive, naive_word(naive->wave, naive->chance, 1));
    for (size_t t = naive->from; t < naive->wave->moments; t++)
        if (naive_has_event(naive->wave, &trigger, t))
            ARRAY_PUSH(naive->events, { .at = t });
    naive_signal_free(&trigger);
}

static void invent_activity(struct naive_display *naive)
{
    for (size_t i = 0; i < SIGNALS_MAX; i++)
        add_signal(naive,
                   chance_one_in(naive->chance, 3) ? invent_plain(naive) : invent(naive, false));
    for (; naive->sensor_count < COUNT_OF(naive->sensors); naive->sensor_count++) {
        struct naive_sensor *sensor = &naive->sensors[naive->sensor_count];

        *sensor = naive_sensor_new(naive->wave, naive->from, naive->chance);
        words_add(&naive->display.signals, sensor->text);
    }
}

static struct naive_display *begin(enum display_kind kind, const struct wave *wave,
                                   const char *name)
{
    struct naive_display *naive = NEW(struct naive_display);

    *naive = (struct naive_display){ .wave = wave,
                                     .name = label_printf("%s", name),
                                     .display.kind = kind };
    return naive;
}

struct naive_display *naive_display_new(enum display_kind kind, const struct wave *wave,
                                        size_t from, struct chance *chance, const char *name)
{
    struct naive_display *naive = begin(kind, wave, name);
    uint64_t quarters = 4 * (wave->length - from);

    naive->chance = chance;
    naive->from = from;
    /* Some intervals end exactly where the wave or a block does. */
    if (chance_one_in(chance, 5))
        quarters = chance_one_in(chance, 2) ? quarters / chance_size(chance, 2) : 4096;
    else
        quarters = quarters / 1000 + chance_size(chance, 16);
    if (!chance_one_in(chance, 4))
        naive->interval = set_time(naive, DISPLAY_INTERVAL, MAX(quarters, 4));
    if (kind == DISPLAY_SPECTRUM && !chance_one_in(chance, 3))
        naive->durations =
            naive_durations_new(wave, from, chance, &naive->display, naive->name.text);
    else if (kind == DISPLAY_SPECTRUM)
        invent_spectrum(naive);
    else if (kind == DISPLAY_WORDMAP)
        invent_wordmap(naive);
    else if (kind == DISPLAY_STATE)
        invent_state(naive);
    else
        invent_activity(naive);
    return naive;
}

struct naive_display *naive_display_wide(const struct wave *wave, const char *name)
{
    struct naive_display *naive = begin(DISPLAY_WORDMAP, wave, name);
    struct naive_signal word = naive_range(wave, WAVE_PROBES - 1, 0);

    free(word.text);
    word.text = memory_text("{D[39:8], D[7:0]}");
    add_signal(naive, word);
    find_reads(naive, NULL, false, NULL, UINT64_MAX);
    return naive;
}

struct naive_display *naive_display_activity(const struct wave *wave, struct naive_signal signal,
                                             uint64_t interval, const char *name)
{
    struct naive_display *naive = begin(DISPLAY_ACTIVITY, wave, name);

    naive->interval = set_time(naive, DISPLAY_INTERVAL, 4 * interval);
    add_signal(naive, signal);
    return naive;
}

const struct display *naive_display_settings(const struct naive_display *naive)
{
    return &naive->display;
}

void naive_display_limit(struct naive_display *naive, uint64_t count)
{
    set(naive, DISPLAY_COUNT, label_printf("%" PRIu64, count).text);
    naive->events.count = MIN(naive->events.count, count);
}

/* The first moment of an interval; the wave's length for those that it does not have. */
static size_t interval_start(const struct naive_display *naive, uint64_t index)
{
    uint64_t quarters = naive->interval ? naive->interval : 4 * naive->wave->length;

    return MIN(naive->from + (index * quarters + 3) / 4, naive->wave->length);
}

static void check_counts(struct naive_display *naive, size_t start, size_t end)
{
    const struct wave *wave = naive->wave;

    EXPECT(naive->record->counts.count, naive->display.signals.count);
    for (size_t i = 0; i < naive->sensor_count; i++)
        naive_sensor_take(&naive->sensors[i], &naive->record->counts.lines[SIGNALS_MAX + i], start,
                          end, naive->name.text);
    for (size_t i = 0; i < naive->record->counts.count - naive->sensor_count; i++) {
        const struct count *line = &naive->record->counts.lines[i];
        uint64_t active = 0;
        uint64_t pulses = 0;
        uint64_t falls = 0;
        uint64_t unknown = 0;

        for (size_t t = start; t < end; t++) {
            active += t < wave->length && !wave->at[t].gap && naive->signals[i].values[t];
            unknown += t < wave->length && !wave->at[t].gap && naive->signals[i].unknown[t];
            pulses += wave_rises(wave, naive->signals[i].levels, t);
            falls += !wave->at[t].gap && !wave->at[t].fresh && naive->signals[i].levels[t] == LOW &&
                     naive->signals[i].levels[t - 1] == HIGH;
        }
        if (*naive->signals[i].text == '?')
            EXPECT(line->falls, falls);
        EXPECT(line->active, active);
        EXPECT(line->unknown, unknown);
        EXPECT(line->pulses, pulses);
        naive->found += pulses;
    }
}

/* By value and then by time, with overruns and unknowns last. */
static int compare_events(const void *first, const void *second)
{
    const struct event *a = first;
    const struct event *b = second;

    if (a->overrun != b->overrun || a->unknown != b->unknown)
        return COMPARE(a->overrun || a->unknown, b->overrun || b->unknown);
    if (a->from != b->from)
        return COMPARE(a->from, b->from);
    return a->value != b->value ? COMPARE(a->value, b->value) : COMPARE(a->at, b->at);
}

static void check_bins(struct naive_display *naive, const struct event *sorted, size_t count)
{
    const struct spectrum *spectrum = &naive->record->spectrum;
    struct ratio bin = naive->bin ? RATIO(naive->bin, 4) : spectrum->bin;
    struct ratio start = spectrum->bin_start;
    bool chosen = !naive->bin && !naive->display.options[DISPLAY_BIN_START];
    uint64_t bins[1 + SPECTRUM_BINS + 1] = { 0 };

    EXPECT(ratio_compare(spectrum->bin, bin) == 0, true);
    EXPECT(chosen || ratio_compare(start, RATIO(naive->bin_start, 4)) == 0, true);
    REQUIRE(bin.num > 0 || count == 0, "%s: durations, but no bins", naive->name.text);
    for (size_t i = 0; i < count; i++) {
        uint64_t parts = start.den * sorted[i].value;
        uint64_t place = (parts - start.num) * bin.den / (start.den * bin.num);

        bins[parts < start.num ? 0 : 1 + MIN(place, SPECTRUM_BINS)]++;
    }
    EXPECT(spectrum->under, bins[0]);
    EXPECT(spectrum->over, bins[1 + SPECTRUM_BINS]);
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        EXPECT(spectrum->bins[i], bins[1 + i]);
}

static void check_statistics(struct naive_display *naive, const struct event *sorted, size_t count)
{
    static const unsigned thousandths[] = { 500, 900, 950, 990, 999 };
    const struct spectrum *spectrum = &naive->record->spectrum;
    size_t longest = 0;
    uint64_t sum = 0;
    double variance = 0;

    for (size_t i = 0; i < count; i++) {
        sum += sorted[i].value;
        longest = sorted[i].value > sorted[longest].value ? i : longest;
    }
    for (size_t i = 0; i < count; i++)
        variance += pow((double)sorted[i].value - (double)sum / (double)count, 2) / (double)count;
    EXPECT(spectrum->min, sorted[0].value);
    EXPECT(spectrum->min_at, naive->wave->first + sorted[0].at - sorted[0].value);
    EXPECT(spectrum->max, sorted[longest].value);
    EXPECT(spectrum->max_at, naive->wave->first + sorted[longest].at - sorted[longest].value);
    EXPECT((uint64_t)spectrum->sum, sum);
    EXPECT(fabs(spectrum_deviation(spectrum) - sqrt(variance)) < 1e-6, true);
    for (size_t i = 0; i < COUNT_OF(thousandths); i++) {
        uint64_t exact = sorted[(count * thousandths[i] + 999) / 1000 - 1].value;
        uint64_t percentile = spectrum_percentile(spectrum, thousandths[i]);

        EXPECT(percentile, exact);
    }
}

static void check_spectrum(struct naive_display *naive, const struct event *sorted, size_t count)
{
    size_t timed = 0;

    while (timed < count && !sorted[timed].overrun)
        timed++;
    EXPECT(naive->record->spectrum.count, timed);
    EXPECT(naive->record->spectrum.overruns, count - timed);
    check_bins(naive, sorted, timed);
    if (timed > 0)
        check_statistics(naive, sorted, timed);
}

/* After the finished durations have been checked. `end` may take in a change at the very end. */
static void check_unfinished(struct naive_display *naive, size_t start, size_t end)
{
    const struct spectrum *spectrum = &naive->record->spectrum;
    const struct timer *last = &naive->timers[end - 1];
    size_t now = MIN(end, naive->wave->length);
    struct elapsed expected = { spectrum->count ? spectrum->max : 0, spectrum->max_at };
    struct elapsed worst;
    uint64_t strays = 0;

    for (size_t t = start; t < end; t++) {
        strays += naive->timers[t].stray;
        expected = naive->timers[t].cut.length > expected.length ? naive->timers[t].cut : expected;
    }
    if (last->own != SIZE_MAX && now - last->own > expected.length)
        expected = (struct elapsed){ now - last->own, naive->wave->first + last->own };
    EXPECT(spectrum->strays, strays);
    EXPECT(spectrum->open.count, last->open);
    EXPECT(last->open ? spectrum->open.age : 0, last->open ? now - last->oldest : 0);
    EXPECT(spectrum_worst(spectrum, &worst), spectrum->count > 0 || expected.length > 0);
    if (spectrum->count > 0 || expected.length > 0) {
        EXPECT(worst.length, expected.length);
        EXPECT(worst.began, expected.began);
    }
}

static void check_words(struct naive_display *naive, const struct event *sorted, size_t count)
{
    const struct word_tally *tallies = naive->record->words.values;
    size_t at = 0;

    for (size_t i = 0; i < naive->record->words.count; i++) {
        size_t first = at;
        uint64_t time = 0;

        for (; at < count && !sorted[at].unknown && sorted[at].value == tallies[i].value &&
               sorted[at].from == tallies[i].from;
             at++)
            time += sorted[at].held;
        EXPECT(at > first, true);
        EXPECT(tallies[i].count, at - first - time);
        EXPECT(tallies[i].time, time);
    }

    struct word_tally unknown = { 0 };

    for (; at < count && sorted[at].unknown; at++) {
        unknown.time += sorted[at].held;
        unknown.count += !sorted[at].held;
    }
    EXPECT(naive->record->words.unknown.count, unknown.count);
    EXPECT(naive->record->words.unknown.time, unknown.time);
    EXPECT(at, count);
}

static void check_state(struct naive_display *naive)
{
    size_t line = 0;

    EXPECT(naive->taken < naive->events.count, true);

    size_t t = naive->events.items[naive->taken++].at;

    EXPECT(naive->record->start, naive->wave->first + t);
    for (size_t i = 0; i < naive->display.signals.count; i++) {
        uint64_t value = 0;
        uint64_t unknown = 0;

        for (size_t bit = 0; bit < naive->signals[i].width; bit++, line++) {
            value = 2 * value + record_line(naive->record, line);
            unknown = 2 * unknown + record_line_is_unknown(naive->record, line);
        }
        EXPECT(value & ~unknown, naive->signals[i].values[t]);
        EXPECT(unknown, naive->signals[i].unknown[t]);
    }
}

static void check_interval(struct naive_display *naive, const struct record *record)
{
    const struct wave *wave = naive->wave;
    size_t start = interval_start(naive, naive->intervals++);
    size_t end = interval_start(naive, naive->intervals);
    size_t first = naive->taken;
    uint64_t covered = 0;

    for (size_t t = start; t < end; t++)
        covered += !wave->at[t].gap;
    EXPECT(start < end, true);
    EXPECT(record->start, wave->first + start);
    EXPECT(record->end, wave->first + end);
    EXPECT(record->covered, covered);
    if (end == wave->length) /* a change at the very end is an edge of the last interval */
        end = wave->moments;
    while (naive->taken < naive->events.count && naive->events.items[naive->taken].at < end)
        naive->taken++;
    ARRAY_RESERVE(naive->events, 1);
    qsort(naive->events.items + first, naive->taken - first, sizeof(struct event), compare_events);
    if (record->type == RECORD_COUNTS)
        check_counts(naive, start, end);
    else if (naive->durations)
        naive->found += naive_durations_check(naive->durations, record, start, end);
    else if (record->type == RECORD_SPECTRUM)
        check_spectrum(naive, naive->events.items + first, naive->taken - first);
    else
        check_words(naive, naive->events.items + first, naive->taken - first);
    if (naive->timers)
        check_unfinished(naive, start, end);
}

void naive_display_take(struct naive_display *naive, const struct record *record)
{
    naive->record = record;
    if (record->type == RECORD_STATE)
        check_state(naive);
    else
        check_interval(naive, record);
    naive->record = NULL;
}

uint64_t naive_display_finish(struct naive_display *naive)
{
    uint64_t found = naive->found + naive->taken;

    EXPECT(naive->taken, naive->events.count);
    if (naive->display.kind != DISPLAY_STATE)
        EXPECT(interval_start(naive, naive->intervals), naive->wave->length);
    if (naive->durations)
        naive_durations_finish(naive->durations);
    for (size_t i = 0; i < naive->sensor_count; i++)
        naive_sensor_finish(&naive->sensors[i], naive->name.text);
    for (size_t i = 0; i < naive->display.signals.count - naive->sensor_count; i++)
        naive_signal_free(&naive->signals[i]);
    display_free(&naive->display);
    free(naive->events.items);
    free(naive->timers);
    free(naive);
    return found;
}
