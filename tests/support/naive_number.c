#include "tests/support/naive_number.h"

#include <math.h>

#include "base/memory.h"
#include "tests/support/test.h"

enum { MEAN, LEAST, MOST, SUM, COUNT, RATE, FREQUENCY, KINDS };

/* What some moments hold. */
struct truth {
    uint64_t known;         /* ticks of the strobe */
    uint64_t weight, reads; /* the latter are events or periods */
    i128 total, least, most;
};

struct naive_sensor naive_sensor_new(const struct wave *wave, size_t from, struct chance *chance)
{
    static const char *const names[KINDS] = { "mean",  "min",  "max",      "sum",
                                              "count", "rate", "frequency" };
    struct naive_sensor sensor = { .wave = wave,
                                   .from = from,
                                   .form = (unsigned)chance_below(chance, KINDS),
                                   .factor = chance_one_in(chance, 4) ? -3 : 1 };
    bool of_word = sensor.form <= SUM;

    if (of_word)
        sensor.word = naive_word(wave, chance, (unsigned)chance_below(chance, 3));
    if (sensor.form >= SUM || chance_one_in(chance, 2))
        sensor.strobe = naive_signal(wave, chance, (unsigned)chance_below(chance, 3));
    sensor.text = memory_format("%s(%s%s%s)%s", names[sensor.form], of_word ? sensor.word.text : "",
                                of_word && sensor.strobe.text ? ", on: " : "",
                                sensor.strobe.text ? sensor.strobe.text : "",
                                sensor.factor == 1 ? "" : " * -3");
    return sensor;
}

static void read_word(const struct naive_sensor *sensor, size_t at, struct truth *truth)
{
    i128 number = naive_number(&sensor->word, at);

    if (sensor->word.unknown[at])
        return;
    truth->least = truth->weight ? MIN(truth->least, number) : number;
    truth->most = truth->weight ? MAX(truth->most, number) : number;
    truth->total += number;
    truth->weight++;
}

/* The length of the period that ends with this rise; 0 if it was not all seen. */
static uint64_t period_before(const struct naive_sensor *sensor, size_t at)
{
    const struct wave *wave = sensor->wave;

    for (size_t t = at; t-- > sensor->from;) {
        if (sensor->strobe.unknown[t] || wave->at[t].gap || wave->at[t].fresh)
            break;
        if (wave_rises(wave, sensor->strobe.levels, t))
            return at - t;
    }
    return 0;
}

static struct truth find_truth(const struct naive_sensor *sensor, size_t start, size_t end)
{
    const struct wave *wave = sensor->wave;
    const struct naive_signal *strobe = sensor->strobe.text ? &sensor->strobe : NULL;
    struct truth truth = { 0 };

    for (size_t t = start; t < end; t++) {
        if (wave->at[t].gap)
            continue;
        truth.known += strobe && t < wave->length && !strobe->unknown[t];
        if (strobe && sensor->form == FREQUENCY) {
            uint64_t period = wave_rises(wave, strobe->levels, t) ? period_before(sensor, t) : 0;

            truth.reads += period > 0;
            truth.weight += period;
        } else if (strobe ? naive_has_event(wave, strobe, t) : t < wave->length) {
            truth.reads++;
            if (sensor->word.text)
                read_word(sensor, t - (strobe && wave->tick_fs), &truth);
        }
    }
    return truth;
}

static long double value_of(const struct naive_sensor *sensor, const struct truth *truth)
{
    long double tick = sensor->wave->tick_fs ? (long double)sensor->wave->tick_fs / 1e15L : 1;
    long double none = (long double)NAN;
    long double reads = (long double)truth->reads;

    switch (sensor->form) {
    case SUM:
        return truth->known || truth->weight ? (long double)truth->total : none;
    case COUNT:
        return truth->known || truth->reads ? reads : none;
    case RATE:
        return truth->known ? reads / (truth->known * tick) : none;
    case FREQUENCY:
        return truth->weight ? reads / (truth->weight * tick) : none;
    case MEAN:
        return truth->weight ? (long double)truth->total / truth->weight : none;
    default:
        return truth->weight ? (long double)(sensor->form == LEAST ? truth->least : truth->most)
                             : none;
    }
}

static void check(const struct naive_sensor *sensor, const struct count *count, size_t start,
                  size_t end, const char *name)
{
    struct truth truth = find_truth(sensor, start, end);
    long double expected = value_of(sensor, &truth) * sensor->factor;
    bool whole = sensor->form >= LEAST && sensor->form <= COUNT;
    long double found = count_is_whole(count) ? (long double)count->whole : count_value(count);
    /* Only a formula's means are joined in floating point. */
    long double slack =
        whole ? 0
        : sensor->factor == 1
            ? fabsl(expected) * 0x1p-52L
            : (fabsl(expected) + fabsl((long double)truth.most) + fabsl((long double)truth.least)) *
                  1e-12L;

    REQUIRE(isnan(expected) ? isnan(found) : fabsl(found - expected) <= slack,
            "%s, moments %zu to %zu: %s is %.20Lg, not %.20Lg", name, start, end, sensor->text,
            found, expected);
    REQUIRE(sensor->factor != 1 || !sensor->word.text ||
                (truth.weight ? count->ranged && count->least == (long double)truth.least &&
                                    count->most == (long double)truth.most
                              : !count->ranged),
            "%s, moments %zu to %zu: %s has the wrong extremes", name, start, end, sensor->text);
}

void naive_sensor_take(struct naive_sensor *sensor, const struct count *count, size_t start,
                       size_t end, const char *name)
{
    check(sensor, count, start, end, name);
    count_add(&sensor->joined, count);
}

void naive_sensor_finish(struct naive_sensor *sensor, const char *name)
{
    if (sensor->joined.sensor)
        check(sensor, &sensor->joined, sensor->from, sensor->wave->moments, name);
    naive_signal_free(&sensor->word);
    naive_signal_free(&sensor->strobe);
    free(sensor->text);
}
