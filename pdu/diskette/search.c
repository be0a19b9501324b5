/* Conditions on recorded intervals: SIGNAL [QUANTITY] COMPARISON VALUE. */
#include "pdu/diskette/search.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "signals-lib/sensors.h"

enum quantity { DUTY, ACTIVE, PULSES, VALUE, COUNT, LEAST, MEAN, MOST, P50, P99, P999, QUANTITIES };

static const char *const quantity_names[QUANTITIES] = { "duty",  "active", "pulses", "value",
                                                        "count", "min",    "mean",   "max",
                                                        "p50",   "p99",    "p999" };

/* A comparison is the set of outcomes that satisfy it. */
enum { BELOW = 1, EQUAL = 2, ABOVE = 4 };

static const struct comparison {
    const char *sign;
    unsigned outcomes;
} comparisons[] = {
    { ">=", ABOVE | EQUAL }, { "<=", BELOW | EQUAL }, { "==", EQUAL },
    { "!=", BELOW | ABOVE }, { ">", ABOVE },          { "<", BELOW },
};

struct search {
    enum search_kind kind;
    char *text; /* the signal, or what an alert or frame must contain */
    enum quantity quantity;
    unsigned outcomes;
    double threshold;
    struct timebase base;
};

static bool is_of_spectrum(enum quantity quantity)
{
    return quantity >= COUNT;
}

static bool measures(const struct plan *plan, enum quantity quantity)
{
    enum display_kind kind = plan->display.kind;

    return is_of_spectrum(quantity) ? kind == DISPLAY_SPECTRUM
                                    : kind == DISPLAY_ACTIVITY || kind == DISPLAY_HISTORY;
}

/* Which of the plan's columns has that quantity of the signal; SIZE_MAX if none has. */
static size_t column_of(const struct plan *plan, const char *signal, enum quantity quantity)
{
    size_t count = is_of_spectrum(quantity) ? 1 : plan->columns.count;

    for (size_t i = 0; measures(plan, quantity) && i < count; i++)
        if (plan->columns.items[i].sensor == (quantity == VALUE) &&
            strcmp(plan->columns.items[i].name, signal) == 0)
            return i;
    return SIZE_MAX;
}

static bool is_recorded(const struct diskette_facts *facts, const char *signal,
                        enum quantity quantity)
{
    for (size_t i = 0; i < facts->plan_count; i++)
        if (column_of(facts->plans[i], signal, quantity) != SIZE_MAX)
            return true;
    return false;
}

static bool refuse_signal(const struct diskette_facts *facts, const struct search *search,
                          struct error *err)
{
    struct suggestion near = { .typed = search->text };
    const char *quantity = quantity_names[search->quantity];

    for (size_t i = 0; i < facts->plan_count; i++)
        for (size_t j = 0; j < facts->plans[i]->columns.count; j++)
            if (measures(facts->plans[i], search->quantity))
                suggestion_consider(&near, facts->plans[i]->columns.items[j].name);
    if (near.best)
        return FAIL(err, "%s has no %s of \"%.100s\"; did you mean %.100s?", facts->path, quantity,
                    search->text, near.best);
    return FAIL(err,
                "%s has no %s of \"%.100s\"; name a recorded signal, then duty, active or pulses, "
                "for a sensor value, or for a spectrum count, min, mean, max, p50, p99 or p999",
                facts->path, quantity, search->text);
}

/* Cuts the quantity off the subject; QUANTITIES if it names none. */
static enum quantity cut_quantity(const struct diskette_facts *facts, char *subject)
{
    char *space = strrchr(subject, ' ');

    if (!space || is_recorded(facts, subject, DUTY) || is_recorded(facts, subject, VALUE) ||
        is_recorded(facts, subject, MOST))
        return QUANTITIES;
    for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
        if (strcmp(space + 1, quantity_names[quantity]) == 0) {
            *space = '\0';
            return quantity;
        }
    }
    return QUANTITIES;
}

/* Where none is named, a time means a spectrum's max, and anything else the duty if there is one.
 */
static bool parse_subject(struct search *search, const struct diskette_facts *facts, char *subject,
                          const char *value, struct error *err)
{
    struct duration time = { .bare = true };

    search->quantity = cut_quantity(facts, subject);
    search->text = memory_text(text_trim(subject));
    if (search->quantity == QUANTITIES && is_recorded(facts, search->text, VALUE))
        search->quantity = VALUE;
    if (search->quantity == QUANTITIES) {
        bool timed = units_parse_time(value, &time, &(struct error){ 0 }) && !time.bare;
        bool uncounted = !is_recorded(facts, search->text, DUTY) && !text_ends_with(value, "%");

        search->quantity =
            timed || (uncounted && is_recorded(facts, search->text, MOST)) ? MOST : DUTY;
    }
    return is_recorded(facts, search->text, search->quantity) || refuse_signal(facts, search, err);
}

static bool parse_threshold(struct search *search, const char *value, struct error *err)
{
    const char *rest = value;
    struct ratio number = { 0, 1 };

    if (search->quantity == VALUE)
        return sensors_parse_number(value, &search->threshold, err);
    if (search->quantity != DUTY && search->quantity != PULSES && search->quantity != COUNT) {
        if (!timebase_parse(&search->base, value, &number, err))
            return false;
        search->threshold = timebase_fraction(&search->base, number);
        return true;
    }

    bool scanned = units_scan_decimal(&rest, &number);
    bool percent = search->quantity == DUTY && strcmp(rest, "%") == 0;

    search->threshold = quotient_to_double(number.num, (u128)number.den * (percent ? 100 : 1));
    if (search->quantity == DUTY && (!scanned || (*rest && !percent) || search->threshold > 1))
        return FAIL(err, "\"%.60s\" is not a duty; write such as 90%% or 0.9", value);
    return (scanned && (!*rest || percent)) ||
           FAIL(err, "\"%.60s\" is not a count; write such as 100", value);
}

/* The last comparison is ours, as the signal may be an expression with some of its own. */
static bool parse_condition(struct search *search, const struct diskette_facts *facts, char *text,
                            struct error *err)
{
    for (size_t at = strlen(text); at-- > 0;) {
        for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
            if (!text_starts_with(text + at, comparisons[i].sign))
                continue;

            const char *value = text_trim(text + at + strlen(comparisons[i].sign));

            text[at] = '\0';
            search->outcomes = comparisons[i].outcomes;
            return parse_subject(search, facts, text_trim(text), value, err) &&
                   parse_threshold(search, value, err);
        }
    }
    return FAIL(err,
                "\"%.100s\" compares nothing; write such as \"busy > 90%%\", "
                "\"irq pulses >= 100\" or \"irq p99 > 2ms\"",
                text);
}

struct search *search_among(const struct diskette_facts *facts, enum search_kind kind,
                            const char *text, struct error *err)
{
    struct search *search = NEW(struct search);
    char *copy = memory_text(text ? text : "");
    bool sound = true;

    *search = (struct search){ .kind = kind, .base = facts->info.timebase };
    if (kind == SEARCH_CONDITION)
        sound = parse_condition(search, facts, copy, err);
    else if (kind == SEARCH_WORST)
        sound = parse_subject(search, facts, text_trim(copy), "", err);
    else
        search->text = memory_text(copy);
    free(copy);
    if (sound)
        return search;
    search_free(search);
    return NULL;
}

struct search *search_new(const struct diskette *diskette, enum search_kind kind, const char *text,
                          struct error *err)
{
    return search_among(diskette_facts(diskette), kind, text, err);
}

void search_free(struct search *search)
{
    if (search)
        free(search->text);
    free(search);
}

enum search_kind search_kind_of(const struct search *search)
{
    return search->kind;
}

bool search_concerns(const struct search *search, const struct plan *plan)
{
    return search->kind <= SEARCH_WORST &&
           column_of(plan, search->text, search->quantity) != SIZE_MAX;
}

static double spectrum_value(const struct search *search, const struct spectrum *spectrum)
{
    static const unsigned thousandths[QUANTITIES] = { [P50] = 500, [P99] = 990, [P999] = 999 };
    const struct timebase *base = &search->base;

    if (search->quantity == COUNT)
        return (double)spectrum->count;
    if (spectrum->count == 0)
        return (double)NAN;
    switch (search->quantity) {
    case LEAST:
        return timebase_length(base, spectrum->min);
    case MEAN:
        return ratio_scale(base->tick, spectrum->sum, spectrum->count);
    case MOST:
        return timebase_length(base, spectrum->max);
    default:
        return timebase_length(base, spectrum_percentile(spectrum, thousandths[search->quantity]));
    }
}

/* Each value is the double that its record prints, so what is seen there is what is compared. */
double search_value(const struct search *search, const struct entry *entry)
{
    const struct record *record = &entry->record;
    size_t column = entry->plan ? column_of(entry->plan, search->text, search->quantity) : SIZE_MAX;

    if (column == SIZE_MAX || record->covered == 0)
        return (double)NAN;
    if (is_of_spectrum(search->quantity))
        return spectrum_value(search, &record->spectrum);

    if (column >= record->counts.count)
        return (double)NAN;

    const struct count *count = &record->counts.lines[column];

    if (search->quantity == VALUE)
        return count_value(count);

    if (search->quantity == DUTY)
        return quotient_to_double(count->active, record->covered);
    return search->quantity == ACTIVE ? timebase_length(&search->base, count->active)
                                      : (double)count->pulses;
}

bool search_matches(const struct search *search, const struct entry *entry)
{
    if (search->kind == SEARCH_ALERT)
        return entry->kind == ENTRY_ALERT && strstr(entry->text, search->text);
    if (search->kind == SEARCH_FRAME)
        return entry->kind == ENTRY_FRAME &&
               (strstr(entry->title, search->text) || strstr(entry->text, search->text));

    double value = search_value(search, entry);
    unsigned outcome = value < search->threshold   ? BELOW
                       : value > search->threshold ? ABOVE
                                                   : EQUAL;

    return !isnan(value) && (search->kind == SEARCH_WORST || (search->outcomes & outcome));
}
