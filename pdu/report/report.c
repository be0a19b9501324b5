#include "pdu/report/report.h"

#include <math.h>
#include <string.h>

#include "pdu/report/pairs.h"
#include "pdu/report/troubles.h"
#include "signals-lib/measurements/spectrum.h"

/* Where a display's records go. */
struct route {
    size_t *series; /* by column */
    size_t columns; /* a diskette that is being recorded may gain more */
    struct timing *timing;
    struct word_total *total;
};

struct pass {
    struct report *report;
    struct route *routes; /* by unit */
    struct pairing *pairing;
    uint64_t gap_end, gap_ticks;
};

static size_t series_number(const struct report *report, const char *name)
{
    size_t number = 0;

    while (number < report->series.count && strcmp(report->series.items[number]->name, name) != 0)
        number++;
    return number;
}

static char *name_of(const struct plan *plan)
{
    return plan_subject(plan, plan->columns.count > 0 ? plan->columns.items : NULL,
                        &(struct buffer){ 0 });
}

static size_t *route_series(struct report *report, const struct plan *plan)
{
    size_t *numbers = memory_new(plan->columns.count, sizeof *numbers);

    for (size_t i = 0; i < plan->columns.count; i++) {
        char *name = plan_subject(plan, &plan->columns.items[i], &(struct buffer){ 0 });

        numbers[i] = series_number(report, name);
        if (numbers[i] == report->series.count)
            ARRAY_PUSH(report->series, NEW(struct series));

        struct series *series = report->series.items[numbers[i]];

        free(series->name);
        series->name = name;
        series->base = plan_base(plan, &report->contents->info.timebase);
        if (plan->display.kind == DISPLAY_HISTORY && i > 0)
            series->leader = report->series.items[numbers[0]];
        series->sensor |= plan->columns.items[i].sensor;
        series->by_rate |=
            series->sensor || display_says(&plan->display, DISPLAY_MEASURE, "pulses");
    }
    return numbers;
}

/* Takes the name over. */
static struct timing *route_timing(struct report *report, char *name)
{
    for (size_t i = 0; i < report->timings.count; i++) {
        if (strcmp(report->timings.items[i]->name, name) == 0) {
            free(name);
            return report->timings.items[i];
        }
    }

    struct timing *timing = NEW(struct timing);

    timing->name = name;
    ARRAY_PUSH(report->timings, timing);
    return timing;
}

static struct route route_of(struct report *report, const struct plan *plan)
{
    struct route route = { 0 };

    if (plan->display.kind == DISPLAY_SPECTRUM) {
        route.timing = route_timing(report, name_of(plan));
        if (!route.timing->plan || (spectrum_lists(plan) && !spectrum_lists(route.timing->plan)))
            route.timing->plan = plan;
        route.timing->details.class = records_of(plan);
        route.timing->base = plan_base(plan, &report->contents->info.timebase);
        route.timing->paired = plan->display.options[DISPLAY_TO] != NULL;
    } else if (plan->display.kind == DISPLAY_WORDMAP) {
        route.total = NEW(struct word_total);
        route.total->name = name_of(plan);
        route.total->plan = plan;
        ARRAY_PUSH(report->word_totals, route.total);
    } else if (plan_has_lines(plan)) {
        route.series = route_series(report, plan);
        route.columns = plan->columns.count;
    }
    return route;
}

static void spread_add(struct spread *spread, struct spread part)
{
    spread->min = spread->weight > 0 ? MIN(spread->min, part.min) : part.min;
    spread->max = spread->weight > 0 ? MAX(spread->max, part.max) : part.max;
    spread->weight += part.weight;
    spread->sum += part.sum;
}

static struct spread spread_of(double value, uint64_t weight)
{
    return (struct spread){ (double)weight, value * (double)weight, value, value };
}

static size_t slot_of(const struct contents *contents, uint64_t tick)
{
    u128 distance = tick - MIN(tick, contents->first);

    return (size_t)MIN(distance * REPORT_SLOTS / MAX(contents->last - contents->first, 1),
                       REPORT_SLOTS - 1);
}

/* The slots that an interval is drawn in: from that of its start to that of the next one. */
struct slot_range {
    size_t first, end;
};

static struct slot_range slots_of(const struct contents *contents, const struct record *record)
{
    struct time_range span = record_span(record);
    size_t first = slot_of(contents, span.start);
    size_t end = span.end >= contents->last ? REPORT_SLOTS : slot_of(contents, span.end);

    return (struct slot_range){ first, MAX(end, first + 1) };
}

static void plot(struct spread *slots, struct slot_range range, struct spread part)
{
    for (size_t slot = range.first; slot < range.end; slot++)
        spread_add(&slots[slot], part);
}

/* Adds one interval to the extremes, the percentiles and the plot. */
static void take_sample(struct series *series, const struct record *record,
                        const struct count *count, struct spread duty, struct spread rate,
                        struct slot_range range)
{
    double value = count->sensor ? count->value : series->by_rate ? rate.max : duty.max;
    struct spread shown = series->by_rate ? rate : duty;

    if (series->intervals++ == 0)
        series->first = value;
    if (series->intervals == 1 || shown.max > (series->by_rate ? series->rate : series->duty).max)
        series->peak_at = record_span(record).start;
    spread_add(&series->duty, duty);
    spread_add(&series->rate, rate);
    series->duties[lround(MIN(duty.max, 1) * REPORT_DUTY_STEPS)]++;
    plot(series->slots, range, shown);
    series->start = record_span(record).start;
    series->latest = value - series->first;
}

static struct spread rate_of(const struct series *series, const struct count *count,
                             uint64_t covered)
{
    if (!count->sensor)
        return spread_of((double)count->pulses / timebase_length(series->base, covered), covered);
    return (struct spread){ (double)covered, count->value * (double)covered, count_least(count),
                            count_most(count) };
}

/* A scrap of an interval counts in the totals, but its duty would pass for a peak. */
static void take_counts(struct pass *pass, const struct plan *plan, const struct record *record)
{
    struct report *report = pass->report;
    const size_t *numbers = pass->routes[plan->unit].series;
    struct slot_range range = slots_of(report->contents, record);
    bool scrap = record->clocked
                     ? plan_record_is_short(plan, record)
                     : interval_is_short(record->covered, ratio_floor(plan->interval, 1));

    for (size_t i = 0; numbers && i < MIN(record->counts.count, pass->routes[plan->unit].columns);
         i++) {
        struct series *series = report->series.items[numbers[i]];
        struct count count = record->counts.lines[i];
        uint64_t covered = record_covered(record, i);

        if (record_span(record).start < series->end)
            continue;
        count_add(&series->total, &count);
        if (count.sensor && count.weight == 0)
            continue;
        series->end = record_span(record).end;
        series->start = TICK_NEVER - numbers[i]; /* it pairs with no other until it is sampled */
        series->covered += covered;
        for (size_t slot = range.first; count.unknown > 0 && slot < range.end; slot++)
            series->unknown_slots[slot] = true;
        if (covered == 0 || (scrap && series->intervals > 0 && !count_has_extremes(&count)))
            continue;
        take_sample(series, record, &count,
                    spread_of((double)count.active / (double)covered, covered),
                    rate_of(series, &count, covered), range);
        pairing_take(pass->pairing, report, numbers[i]);
    }
}

static void take_spectrum(struct pass *pass, struct timing *timing, const struct plan *plan,
                          const struct record *record)
{
    const struct spectrum *part = &record->spectrum;
    double tick = timebase_length(timing->base, 1);
    struct time_range span = record_span(record);

    if ((spectrum_is_keyed(plan) || spectrum_lists(plan)) && span.start >= timing->details_end &&
        display_option_agrees(&plan->display, &timing->plan->display, DISPLAY_SHOW) &&
        spectrum_lists(plan) == spectrum_lists(timing->plan)) {
        sum_add(&timing->details, record, &(struct error){ 0 });
        timing->details_end = span.end;
    }
    if (span.start < timing->end)
        return;

    struct spectrum *total = &timing->total;
    struct spectrum binned = *part;

    if (total->count > 0 && (ratio_compare(total->bin, part->bin) != 0 ||
                             ratio_compare(total->bin_start, part->bin_start) != 0)) {
        timing->rebinned |= part->count > 0;
        binned.bin_start = total->bin_start;
        binned.bin = total->bin;
    }
    spectrum_merge(total, &binned, record->start == timing->own_end);
    timing->own_end = record->end;
    timing->end = span.end;
    if (part->count == 0)
        return;
    timing->intervals++;
    plot(timing->slots, slots_of(pass->report->contents, record),
         (struct spread){ (double)part->count, (double)part->sum * tick, (double)part->min * tick,
                          (double)part->max * tick });
}

static void take_record(struct pass *pass, const struct plan *plan, const struct record *record)
{
    const struct route *route = &pass->routes[plan->unit];

    if (record->type == RECORD_COUNTS)
        take_counts(pass, plan, record);
    else if (record->type == RECORD_SPECTRUM && route->timing)
        take_spectrum(pass, route->timing, plan, record);
    else if (record->type == RECORD_TRAFFIC)
        report_take_traffic(pass->report, plan, record);
    else if (record->type == RECORD_WORDS && route->total)
        word_counts_add(&route->total->words, record);
}

static void take_gap(struct pass *pass, const struct record *gap)
{
    uint64_t start = MAX(MAX(gap->start, pass->gap_end), pass->report->contents->first);

    if (gap->end <= start)
        return;
    pass->report->gap_count++;
    pass->gap_ticks += gap->end - start;
    pass->gap_end = gap->end;
}

static void take_entry(struct pass *pass, const struct entry *entry)
{
    struct report *report = pass->report;

    if (entry->kind == ENTRY_RECORD)
        take_record(pass, entry->plan, &entry->record);
    else if (entry->kind == ENTRY_GAP)
        take_gap(pass, &entry->record);
    else if (entry->kind == ENTRY_ALERT && report->alert_count++ < REPORT_ALERTS)
        ARRAY_PUSH(report->alerts, { entry->record.start, memory_text(entry->text) });
}

/* A timer chooses its bins early, and what comes later may lie far beyond them. */
static void suit_bins(struct timing *timing)
{
    struct spectrum *total = &timing->total;
    bool missed = total->under + total->over > total->count / 10 &&
                  !timing->plan->display.options[DISPLAY_BIN];

    if (total->count == 0 || !(missed || timing->rebinned))
        return;
    spectrum_choose_bins(
        total, spectrum_is_of_duties(timing->plan) ? &spectrum_shares_base : timing->base, true);
}

/* Damage leaves holes that no gap tells of, so the signals' own coverage is believed first. */
static void conclude(struct pass *pass)
{
    struct report *report = pass->report;
    uint64_t length = report->contents->last - report->contents->first;
    bool told = false;

    for (size_t i = 0; i < report->series.count; i++) {
        const struct series *series = report->series.items[i];

        if (series->base != &report->contents->info.timebase)
            continue;
        report->covered = MAX(report->covered, series->covered + series->total.unknown);
        told = true;
    }
    if (!told)
        report->covered = length - MIN(length, pass->gap_ticks);
    for (size_t i = 0; i < report->timings.count; i++)
        suit_bins(report->timings.items[i]);
    pairing_conclude(pass->pairing, report);
}

static bool goes_on(const struct origin *origin)
{
    return !origin->listener.go_on || origin->listener.go_on(origin->listener.context);
}

struct report *report_new(struct origin *origin, const struct report_run *run, struct error *err)
{
    const struct contents *contents = origin->contents;
    struct report *report = NEW(struct report);
    struct pass pass = { .report = report,

                         .routes = memory_new(contents->plan_count, sizeof(struct route)),
                         .pairing = pairing_new() };

    report->origin = origin;
    report->run = run;
    report->contents = contents;
    for (size_t i = 0; i < contents->plan_count; i++) {
        const struct plan *plan = contents->plans[i];

        if (plan->columns.count <= ISA_LINES)
            pass.routes[i] = route_of(report, plan);
        else
            notes_say(origin->listener.notes,
                      "display %zu has over 4,096 signals, and is left out; \"pdu %s\" sums it up",
                      i + 1, measurement_of(plan)->name);
    }
    for (const struct entry *entry; goes_on(origin) && (entry = playback_next(origin));)
        take_entry(&pass, entry);
    conclude(&pass);
    troubles_find(report, playback_moments(origin));

    struct error flaw;

    report->damaged = !origin_check_whole(origin, &flaw) && flaw.code != ERROR_MISLEADING;
    for (size_t i = 0; i < contents->plan_count; i++)
        free(pass.routes[i].series);
    free(pass.routes);
    free(pass.pairing);
    if (goes_on(origin))
        return report;
    error_set(err, "interrupted before all of %s was read", contents->path);
    report_free(report);
    return NULL;
}

void report_free(struct report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->series.count; i++) {
        free(report->series.items[i]->name);
        free(report->series.items[i]);
    }
    for (size_t i = 0; i < report->buses.count; i++)
        free(report->buses.items[i].name);
    for (size_t i = 0; i < report->timings.count; i++) {
        free(report->timings.items[i]->name);
        sum_clear(&report->timings.items[i]->details);
        spectrum_clear(&report->timings.items[i]->total);
        free(report->timings.items[i]);
    }
    for (size_t i = 0; i < report->word_totals.count; i++) {
        free(report->word_totals.items[i]->name);
        free(report->word_totals.items[i]->words.values);
        free(report->word_totals.items[i]);
    }
    for (size_t i = 0; i < report->alerts.count; i++)
        free(report->alerts.items[i].text);
    troubles_free(&report->troubles);
    free(report->series.items);
    free(report->buses.items);
    free(report->timings.items);
    free(report->word_totals.items);
    free(report->pairs.items);
    free(report->alerts.items);
    free(report);
}

double series_unknown_share(const struct series *series)
{
    return quotient_to_double(series->total.unknown, series->covered + series->total.unknown);
}

double series_duty(const struct series *series)
{
    return quotient_to_double(series->total.active, series->covered);
}

double series_rate(const struct series *series)
{
    bool is_mean =
        series->total.statistic == STATISTIC_MEAN || series->total.statistic == STATISTIC_RATE;

    if (series->sensor)
        return is_mean ? count_value(&series->total) : spread_mean(&series->rate);
    return (double)series->total.pulses / timebase_length(series->base, series->covered);
}

double series_percentile(const struct series *series, unsigned thousandths)
{
    uint64_t rank = (series->intervals * thousandths + 999) / 1000;
    size_t step = 0;

    for (uint64_t seen = series->duties[0]; seen < rank && step < REPORT_DUTY_STEPS;)
        seen += series->duties[++step];
    return CLAMP((double)step / REPORT_DUTY_STEPS, series->duty.min, series->duty.max);
}
