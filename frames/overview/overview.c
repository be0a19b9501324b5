#include "frames/overview/overview.h"

#include <math.h>
#include <string.h>

#include "signals-lib/measurements/decode.h"
#include "signals-lib/measurements/spectrum.h"

/*
 * A hang is far longer than all but a very few. To be stuck is to have lasted far longer than any
 * that has finished. The loose limits are for what varies by nature, as a transfer does with its
 * data, or a design's inner wire; and where too few have been seen.
 */
enum {
    HANG_COUNT_MIN = 8,
    HANG_FACTOR = 20,
    LOOSE_HANG_FACTOR = 200,
    STUCK_COUNT_MIN = 2,
    STUCK_FACTOR = 5,
    LOOSE_STUCK_FACTOR = 50,
};

struct overview *overview_new(void)
{
    struct overview *overview = NEW(struct overview);

    overview->length = TICK_NEVER;
    overview->interval = 1;
    overview_start(overview, 0);
    return overview;
}

static void clear_results(struct overview_results *results)
{
    spectrum_clear(&results->durations);
    for (size_t span = 0; span < OVERVIEW_SPANS; span++)
        free(results->trends[span].items);
    *results = (struct overview_results){ 0 };
}

void overview_row_free(struct overview_row *row)
{
    free(row->name);
    free(row->signal);
    words_free(&row->lines);
    for (size_t kind = 0; kind < DISPLAY_KINDS; kind++)
        free(row->displays[kind]);
    clear_results(&row->results);
}

void overview_free(struct overview *overview)
{
    if (!overview)
        return;
    for (size_t i = 0; i < overview->rows.count; i++)
        overview_row_free(&overview->rows.items[i]);
    for (size_t unit = 0; unit < overview->routes.count; unit++)
        free(overview->routes.items[unit].items);
    words_free(&overview->resting_high);
    free(overview->rows.items);
    free(overview->routes.items);
    free(overview);
}

static struct overview_row copy_row(const struct overview_row *row)
{
    struct overview_row copy = *row;
    struct spectrum *durations = &copy.results.durations;

    copy.name = memory_text(row->name);
    copy.signal = memory_text(row->signal);
    copy.lines = (word_list){ 0 };
    words_add_all(&copy.lines, &row->lines);
    for (size_t kind = 0; kind < DISPLAY_KINDS; kind++)
        copy.displays[kind] = memory_text(row->displays[kind]);
    durations->fine = memory_copy(durations->fine, durations->fine_count * sizeof(struct tally));
    for (trend *each = copy.results.trends; each < copy.results.trends + OVERVIEW_SPANS; each++)
        *each = (trend){ memory_copy(each->items, each->count * sizeof *each->items), each->count,
                         each->count };
    return copy;
}

struct overview *overview_copy(const struct overview *overview)
{
    if (!overview)
        return NULL;

    struct overview *copy = memory_copy(overview, sizeof *overview);

    memset(&copy->rows, 0, sizeof copy->rows);
    copy->resting_high = (word_list){ 0 };
    words_add_all(&copy->resting_high, &overview->resting_high);
    memset(&copy->routes, 0, sizeof copy->routes);
    for (size_t i = 0; i < overview->rows.count; i++)
        ARRAY_PUSH(copy->rows, copy_row(&overview->rows.items[i]));
    return copy;
}

void overview_start(struct overview *overview, uint64_t tick)
{
    for (size_t i = 0; i < overview->rows.count; i++)
        clear_results(&overview->rows.items[i].results);
    overview->time = (struct time_range){ tick, tick };
    for (size_t span = 0; span < OVERVIEW_SPANS; span++)
        overview->scales[span] =
            (struct trend_scale){ tick, overview->interval, span == OVERVIEW_LATELY };
}

void overview_route(struct overview *overview, uint16_t unit, struct overview_route route)
{
    overview->routes.count = MAX(overview->routes.count, unit + 1U);
    ARRAY_RESERVE(overview->routes, overview->routes.count);
    ARRAY_PUSH(overview->routes.items[unit], route);
}

static void reach(struct overview *overview, uint64_t end)
{
    overview->time.end = MAX(overview->time.end, end);
    for (size_t span = 0; span < OVERVIEW_SPANS; span++) {
        struct trend_scale *scale = &overview->scales[span];
        struct trend_scale old = *scale;

        if (trend_scale_reaches(scale, end))
            continue;
        while (!trend_scale_reaches(scale, end))
            trend_scale_extend(scale, end);
        for (size_t i = 0; i < overview->rows.count; i++)
            trend_follow(&overview->rows.items[i].results.trends[span], &old, scale);
    }
}

static void add_point(const struct overview *overview, struct overview_results *results,
                      struct time_range time, struct trend_point point)
{
    for (size_t span = 0; span < (overview->has_lately ? OVERVIEW_SPANS : 1); span++)
        trend_add(&results->trends[span], &overview->scales[span], time, point);
}

static void add_load(const struct overview *overview, struct overview_results *results,
                     const struct record *record, struct count count)
{
    struct record one = { .type = RECORD_COUNTS,
                          .start = record->start,
                          .end = record->end,
                          .covered = record->covered,
                          .counts = { &count, 1 } };
    struct summary interval = summary_of(&one, 0, overview->interval);
    double value = count.sensor ? count_value(&count) : 0;
    struct trend_point point = { .marks = count.unknown > 0 ? TREND_UNKNOWN : 0 };

    summary_add(&results->run, &interval);
    if (record->covered < record->end - record->start)
        point.marks |= TREND_GAP;
    if (!isnan(value)) {
        point.known = (double)interval.covered;
        point.active = count.sensor ? value * point.known : (double)count.active;
    }
    add_point(overview, results, record_span(record), point);
}

static void add_error(const struct overview *overview, struct overview_results *results,
                      struct elapsed transfer)
{
    transfer.length = MAX(transfer.length, 1);
    if (results->error.length == 0 || transfer.began < results->error.began)
        results->error = transfer;
    add_point(overview, results, (struct time_range){ transfer.began, transfer.began + 1 },
              (struct trend_point){ .marks = TREND_ERROR });
}

static bool is_error(uint64_t error)
{
    return error != BUS_OK && error != BUS_CUT && error < BUS_ERRORS;
}

static struct count count_of(const struct record *record, size_t column)
{
    struct count count = { 0 };

    if (record->type == RECORD_COUNTS)
        return record->counts.lines[column];
    if (record->type == RECORD_TRAFFIC)
        return (struct count){ .active = record->traffic.busy,
                               .pulses = traffic_count(&record->traffic) };
    if (record->type == RECORD_SPECTRUM)
        count.pulses = record->spectrum.count;
    for (size_t i = 0; record->type == RECORD_WORDS && i < record->words.count; i++)
        count.pulses += record->words.values[i].count;
    return count;
}

static void add_durations(struct overview_results *results, const struct plan *plan,
                          const struct spectrum *part)
{
    if (!spectrum_is_of_duties(plan)) {
        spectrum_merge(&results->durations, part, true);
    } else if (part->count > 0) {
        results->least_duty = results->duties ? MIN(results->least_duty, part->min) : part->min;
        results->most_duty = MAX(results->most_duty, part->max);
        results->duties += part->count;
    }
}

/* The record is of a bus's spectrum, by error. */
static void add_keyed_errors(const struct overview *overview, struct overview_results *results,
                             const struct record *record)
{
    for (size_t i = 0; i < record->details.keys.count; i++) {
        struct word_value key = record->details.keys.items[i].key;
        const struct spectrum *part = &record->details.keys.items[i].spectrum;

        if (key.unknown || !is_error(key.bits) || part->count == 0)
            continue;
        results->errors[key.bits] += part->count;
        add_error(overview, results, (struct elapsed){ part->min, part->min_at });
        add_error(overview, results, (struct elapsed){ part->max, part->max_at });
    }
}

/* A long one comes in parts. */
static void add_transfer(const struct overview *overview, struct overview_results *results,
                         const struct record *record, bool times)
{
    const struct transfer *transfer = &record->transfer;

    if (!transfer->continued || results->transfer_began < overview->time.start)
        results->transfer_began = record->start;
    if (transfer->more)
        return;

    struct elapsed time = { record->end - results->transfer_began, results->transfer_began };

    if (is_error(transfer->error)) {
        results->errors[transfer->error]++;
        add_error(overview, results, time);
    }
    if (!times)
        return;
    spectrum_merge(&results->durations,
                   &(struct spectrum){ .count = 1,
                                       .min = time.length,
                                       .min_at = time.began,
                                       .max = time.length,
                                       .max_at = time.began,
                                       .sum = time.length,
                                       .fine = &(struct tally){ time.length, 1 },
                                       .fine_count = 1 },
                   true);
}

static void apply_to_column(struct overview *overview, const struct plan *plan,
                            const struct record *record, size_t column)
{
    if (column >= overview->routes.items[plan->unit].count)
        return;

    struct overview_route route = overview->routes.items[plan->unit].items[column];
    struct overview_results *results =
        route.takes ? &overview->rows.items[route.row].results : NULL;
    struct count count = count_of(record, column);

    if (record->type == RECORD_TRANSFER) {
        if (route.takes & TAKE_ERRORS)
            add_transfer(overview, results, record, route.takes & TAKE_TIMES);
        return;
    }
    if (route.inverted)
        count.active =
            record_covered(record, column) - MIN(count.active, record_covered(record, column));
    if (route.takes & TAKE_LOAD)
        add_load(overview, results, record, count);
    if (route.takes & TAKE_EVENTS) {
        results->events += count.pulses;
        add_point(overview, results, record_span(record),
                  (struct trend_point){ .events = (double)count.pulses });
    }
    if (record->type == RECORD_SPECTRUM && (route.takes & TAKE_TIMES))
        add_durations(results, plan, &record->spectrum);
    if (record->type == RECORD_SPECTRUM && (route.takes & TAKE_ERRORS))
        add_keyed_errors(overview, results, record);
}

void overview_apply(struct overview *overview, const struct plan *plan, const struct record *record)
{
    if (plan->unit >= overview->routes.count || overview->routes.items[plan->unit].count == 0)
        return;
    reach(overview, record->end);
    if (record->type != RECORD_COUNTS)
        apply_to_column(overview, plan, record,
                        records_of(plan)->listed ? decode_place(record) : 0);
    for (size_t i = 0; record->type == RECORD_COUNTS && i < record->counts.count; i++)
        apply_to_column(overview, plan, record, i);
}

bool overview_row_is_idle(const struct overview_row *row)
{
    const struct summary *run = &row->results.run;

    return row->idle && run->count.pulses == 0 &&
           (row->starts_unknown ? run->covered == 0 : run->count.active == 0);
}

uint64_t overview_row_errors(const struct overview_row *row)
{
    uint64_t count = 0;

    for (size_t i = 0; i < BUS_ERRORS; i++)
        count += row->results.errors[i];
    return count;
}

/* The longest of those that are left without the very few. */
static uint64_t usual_longest(const struct spectrum *durations)
{
    uint64_t few = MAX(durations->count / 200, MIN(durations->count / HANG_COUNT_MIN, 3));
    size_t place = durations->fine_count - 1;

    for (; place > 0 && durations->fine[place].count <= few; place--)
        few -= durations->fine[place].count;
    return spectrum_fine_duration(durations, place);
}

enum overview_fault overview_judge_durations(const struct spectrum *durations, bool varies,
                                             bool rests)
{
    bool enough = durations->count >= HANG_COUNT_MIN && durations->fine_count > 0;
    uint64_t factor = varies ? LOOSE_HANG_FACTOR : HANG_FACTOR;

    if (durations->count >= STUCK_COUNT_MIN &&
        durations->open.longest.length / (enough && !rests ? STUCK_FACTOR : LOOSE_STUCK_FACTOR) >=
            MAX(durations->max, 1))
        return FAULT_STUCK;
    if (enough &&
        MAX(durations->max, durations->cut.length) / factor >= MAX(usual_longest(durations), 1))
        return FAULT_HANG;
    return FAULT_NONE;
}

enum overview_fault overview_row_fault(const struct overview_row *row)
{
    bool inner = row->kind == OVERVIEW_PULSES && row->scope_length > 0 && !row->own;
    enum overview_fault fault = overview_judge_durations(&row->results.durations,
                                                         row->kind == OVERVIEW_BUS || inner, inner);

    if (row->kind == OVERVIEW_STATE) /* a machine may rest for as long as it likes */
        return FAULT_NONE;
    return fault == FAULT_NONE && overview_row_errors(row) > 0 ? FAULT_ERRORS : fault;
}

static void add_wave_row(word_list *out, size_t max, const char *name)
{
    name += *name == '!' && !strpbrk(name, " &|^("); /* a select, as it is on the wire */
    if (out->count < max && words_find(out, name) == out->count)
        words_add(out, name);
}

void overview_list_wave_rows(const struct overview *overview, size_t max, word_list *out)
{
    size_t wanted = out->count;

    for (size_t i = 0; overview && i < overview->rows.count; i++)
        wanted += !overview_row_is_idle(&overview->rows.items[i]);
    for (size_t i = 0; overview && i < overview->rows.count; i++) {
        const struct overview_row *row = &overview->rows.items[i];
        bool bus = row->kind == OVERVIEW_BUS;

        if (overview_row_is_idle(row))
            continue;
        add_wave_row(out, max, !bus && row->lines.count == 1 ? row->lines.items[0] : row->signal);
        if (!bus || wanted + row->lines.count > max)
            continue;
        wanted += row->lines.count;
        for (size_t k = 0; k < row->lines.count; k++)
            add_wave_row(out, max, row->lines.items[k]);
    }
}
