#include "dcu/sources/comparator.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { RANGES_SHOWN = 4 };

static bool is_called(const char *name, const char *typed)
{
    size_t extra = strlen(name) - MIN(strlen(name), strlen(typed));

    return strcasecmp(name + extra, typed) == 0 && (extra == 0 || name[extra - 1] == '.');
}

/* Whether the list has a voltage for that channel. One that names it outranks the general one. */
static bool find_volts(const char *list, const char *name, i128 *picovolts, bool *named)
{
    struct hint_item item;
    bool found = false;

    *named = false;
    while (hints_next(&list, &item)) {
        if (item.name ? is_called(name, item.name) : !*named) {
            found = hints_parse_volts(item.value, picovolts, &(struct error){ 0 });
            *named = item.name != NULL;
        }
    }
    return found;
}

static double volts_of_halves(i128 halves)
{
    double size = quotient_to_double((u128)(halves < 0 ? -halves : halves), 2000000000000);

    return halves < 0 ? -size : size;
}

struct comparator comparator_for(const struct hints *hints, const char *name)
{
    struct comparator comparator = { .least = HUGE_VAL, .most = -HUGE_VAL };
    i128 threshold = 0;
    i128 band = 0;

    comparator.set = find_volts(hints->values[HINT_THRESHOLD], name, &threshold, &comparator.named);
    find_volts(hints->values[HINT_HYSTERESIS], name, &band, &(bool){ false });
    comparator.limit = volts_of_halves(2 * threshold);
    comparator.after[false] = volts_of_halves(2 * threshold + band);
    comparator.after[true] = volts_of_halves(2 * threshold - band);
    return comparator;
}

/* Volatile: gcc 12.2 at -O2 joins two such round trips in a vector, and then folds that away. */
static double nearest_float(double value)
{
    volatile float rounded = (float)value;

    return (double)rounded;
}

void comparator_round_to_float(struct comparator *comparator)
{
    comparator->limit = nearest_float(comparator->limit);
    comparator->after[false] = nearest_float(comparator->after[false]);
    comparator->after[true] = nearest_float(comparator->after[true]);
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

bool comparator_check_names(const struct hints *hints, const char *source, char *const *names,
                            size_t count, struct error *err)
{
    for (enum hint hint = HINT_THRESHOLD; hint <= HINT_HYSTERESIS; hint++) {
        struct hint_item item;

        for (const char *list = hints->values[hint]; hints_next(&list, &item);) {
            size_t at = 0;

            while (item.name && at < count && !is_called(names[at], item.name))
                at++;
            if (item.name && at == count)
                return FAIL(err,
                            "--%s: %s has no analog channel \"%.100s\"; \"pdu probes\" lists "
                            "its channels",
                            hint_names[hint], source, item.name);
        }
    }
    return true;
}

void analog_report_add(struct analog_report *report, const char *name,
                       const struct comparator *comparator)
{
    report->set += comparator->set;
    if (comparator->set || report->unset++ >= RANGES_SHOWN)
        return;
    buffer_printf(&report->ranges, "%s\"%.80s\"", report->unset > 1 ? ", " : "", name);
    if (comparator->least > comparator->most)
        return;
    buffer_printf(&report->ranges, " from %.4g to %.4g", comparator->least, comparator->most);
    if (report->middle == 0)
        report->middle = comparator->least / 2 + comparator->most / 2;
}

bool analog_report_finish(struct analog_report *report, const char *source,
                          const struct hints *hints, bool other_probes, struct outlet *out,
                          struct error *err)
{
    bool sound = other_probes || report->set > 0;

    if (report->unset > RANGES_SHOWN)
        buffer_printf(&report->ranges, " and %zu more", report->unset - RANGES_SHOWN);

    const char *ranges = buffer_text(&report->ranges);

    if (!sound)
        error_set(err,
                  "%s holds only analog values (%s); say above which they are high, as in "
                  "--threshold %.2g",
                  source, ranges, report->middle);
    else if (report->unset > 0)
        outlet_note(out, "%s: analog values (%s) are not measured without --threshold VOLTS",
                    source, ranges);
    else if (report->set == 0 && *hints->values[HINT_THRESHOLD])
        outlet_note(out, "%s has no analog channel, so --threshold is not used", source);
    buffer_free(&report->ranges);
    return sound;
}
