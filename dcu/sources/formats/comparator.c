#include "dcu/sources/formats/comparator.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"

enum { RANGES_SHOWN = 4 };

static bool is_called(const char *name, const char *typed)
{
    size_t extra = strlen(name) - MIN(strlen(name), strlen(typed));

    return strcasecmp(name + extra, typed) == 0 && (extra == 0 || name[extra - 1] == '.');
}

struct level {
    bool found, named;
    char unit;
    i128 pico;
};

/* One that names the channel outranks the general one. A voltage is not for a current. */
static struct level find_level(const char *list, const char *name, char unit)
{
    struct hint_item item;
    struct level best = { 0 };

    while (hints_next(&list, &item)) {
        struct level level = { .named = item.name != NULL };

        level.found = hints_parse_level(item.value, &level.pico, &level.unit, &(struct error){ 0 });
        if ((item.name ? is_called(name, item.name) : !best.named && best.unit != 'V') &&
            (!unit || !level.unit || unit == level.unit))
            best = level;
    }
    return best;
}

static double volts_of_halves(i128 halves)
{
    double size = quotient_to_double((u128)(halves < 0 ? -halves : halves), 2000000000000);

    return halves < 0 ? -size : size;
}

struct comparator comparator_for(const struct hints *hints, const char *name, char unit)
{
    struct level threshold = find_level(hints->values[HINT_THRESHOLD], name, unit);
    i128 band = find_level(hints->values[HINT_HYSTERESIS], name, unit).pico;

    return (struct comparator){
        .name = name,
        .set = threshold.found,
        .named = threshold.named,
        .bare = threshold.found && !threshold.unit,
        .unit = unit,
        .limit = volts_of_halves(2 * threshold.pico),
        .after = { volts_of_halves(2 * threshold.pico + band),
                   volts_of_halves(2 * threshold.pico - band) },
        .least = HUGE_VAL,
        .most = -HUGE_VAL,
    };
}

/* Rounded, so that 30 steps of 0.04 are not above 1.2. */
static double in_steps(double volts, double step)
{
    return round(volts / step * 1e6) / 1e6;
}

void comparator_count_steps(struct comparator *comparator, double step)
{
    comparator->limit = in_steps(comparator->limit, step);
    comparator->after[false] = in_steps(comparator->after[false], step);
    comparator->after[true] = in_steps(comparator->after[true], step);
}

/* Volatile: gcc 12.2 at -O2 joins two such round trips in a vector, and then folds that away. */
static double nearest_float(double value)
{
    volatile float rounded = (float)value;

    return (double)rounded;
}

struct comparator comparator_for_floats(const struct hints *hints, const char *name)
{
    struct comparator comparator = comparator_for(hints, name, '\0');

    comparator.limit = nearest_float(comparator.limit);
    comparator.after[false] = nearest_float(comparator.after[false]);
    comparator.after[true] = nearest_float(comparator.after[true]);
    return comparator;
}

void comparator_describe(const struct comparator *comparator, struct probe *probe)
{
    if (comparator->set)
        return;
    probe->kind = PROBE_NUMBER;
    probe->unknown = 0;
    probe->ranged = comparator->least <= comparator->most;
    probe->least = comparator->least;
    probe->most = comparator->most;
}

void comparator_describe_real(const struct comparator *comparator, uint32_t id, struct probe *probe)
{
    if (comparator->set)
        return;
    comparator_describe(comparator, probe);
    probe->kind = PROBE_REAL;
    probe->id = id;
    probe->units = comparator->unit == 'V'   ? UNITS_VOLTS
                   : comparator->unit == 'A' ? UNITS_AMPERES
                                             : UNITS_NONE;
}

void comparators_note_unused(const comparator_list *channels, const char *source,
                             const struct hints *hints, struct chunk_writer *out)
{
    bool used = !*hints->values[HINT_THRESHOLD];

    for (size_t i = 0; i < channels->count; i++)
        used |= channels->items[i].set;
    if (!used)
        chunk_writer_note(out, "%s has no analog channel%s, so --threshold is not used", source,
                          channels->count > 0 ? " in those units" : "");
}

bool comparators_check_names(const comparator_list *channels, const char *source,
                             const struct hints *hints, struct error *err)
{
    for (enum hint hint = HINT_THRESHOLD; hint <= HINT_HYSTERESIS; hint++) {
        struct hint_item item;

        for (const char *list = hints->values[hint]; hints_next(&list, &item);) {
            size_t at = 0;

            while (item.name && at < channels->count &&
                   !is_called(channels->items[at].name, item.name))
                at++;
            if (item.name && at == channels->count)
                return FAIL(err,
                            "--%s: %s has no analog channel \"%.100s\"; \"pdu probes\" lists "
                            "its channels",
                            hint_names[hint], source, item.name);
        }
    }
    return true;
}

struct report {
    struct buffer ranges; /* of the channels without a threshold */
    size_t unset, set;
    double middle; /* of the first range */
    char unit[2];  /* of that */
};

static void add_to_report(struct report *report, const struct comparator *comparator)
{
    report->set += comparator->set;
    if (comparator->set || report->unset++ >= RANGES_SHOWN)
        return;
    buffer_printf(&report->ranges, "%s\"%.80s\"", report->unset > 1 ? ", " : "", comparator->name);
    if (comparator->least > comparator->most)
        return;
    buffer_printf(&report->ranges, " from %.4g to %.4g", comparator->least, comparator->most);
    if (comparator->unit)
        buffer_printf(&report->ranges, " %c", comparator->unit);
    if (report->middle == 0) {
        report->middle = comparator->least / 2 + comparator->most / 2;
        report->unit[0] = comparator->unit;
    }
}

bool comparators_report(const comparator_list *channels, const char *source,
                        const struct hints *hints, bool other_probes, struct chunk_writer *out,
                        struct error *err)
{
    struct report report = { 0 };

    for (size_t i = 0; i < channels->count; i++)
        add_to_report(&report, &channels->items[i]);

    bool ok = other_probes || report.set > 0;

    if (report.unset > RANGES_SHOWN)
        buffer_printf(&report.ranges, " and %zu more", report.unset - RANGES_SHOWN);

    const char *ranges = buffer_text(&report.ranges);

    if (!ok)
        error_set(err,
                  "%s holds only analog values (%s); say above which they are high, as in "
                  "--threshold %.2g%s",
                  source, ranges, report.middle, report.unit);
    else if (report.unset > 0)
        chunk_writer_note(out, "%s: analog values (%s) are not measured without --threshold VOLTS",
                          source, ranges);
    else
        comparators_note_unused(channels, source, hints, out);
    buffer_free(&report.ranges);
    return ok;
}
