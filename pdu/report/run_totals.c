#include "pdu/report/run_totals.h"

#include <math.h>
#include <string.h>

#include "pdu/measure/playback.h"
#include "pdu/os/interrupt.h"

static void free_total(void *item)
{
    struct total *total = item;

    free(total->name);
    free(total->clock);
    words_free(&total->signals);
    free(total->quantities);
    sum_clear(&total->sum);
    free(total);
}

void run_totals_free(struct run_totals *totals)
{
    tree_free(&totals->known, free_total);
    free(totals->list.items);
    free(totals->source);
    free(totals->format);
    cycle_times_free(totals->info.cycle_times);
    buffer_free(&totals->name);
}

bool run_totals_cover(const struct result_type *type)
{
    const struct field *field = type->fields;

    while (field->name && !field->compared)
        field++;
    return field->name != NULL;
}

bool run_totals_cover_any(const struct record_class *records)
{
    const struct result_type *const *type = records->results;

    while (*type && !run_totals_cover(*type))
        type++;
    return *type != NULL;
}

static int compare_totals(const void *first, const void *second)
{
    const struct total *a = first;
    const struct total *b = second;

    return a->type == b->type ? strcmp(a->name, b->name) : strcmp(a->type->name, b->type->name);
}

const struct total *run_totals_find(const struct run_totals *totals, const struct total *other)
{
    return tree_find(&totals->known, other);
}

const struct quantity *total_quantity(const struct total *total, const struct field *field)
{
    static const struct quantity none = { .value = (double)NAN };

    return total ? &total->quantities[field - total->type->fields] : &none;
}

static struct total *total_of(struct run_totals *totals, const struct result_type *type,
                              const struct plan *plan, const struct column *column)
{
    struct total key;

    key.name = plan_subject(plan, column, &totals->name);
    key.type = type;

    struct total *total = tree_find(&totals->known, &key);

    if (total)
        return total;
    total = NEW(struct total);
    *total = (struct total){ .name = memory_text(key.name),
                             .type = type,
                             .outdated = plan->outdated,
                             .clock = memory_text(plan->display.options[DISPLAY_CLOCK]),
                             .base = *plan_base(plan, &totals->info.timebase),
                             .plan = plan,
                             .column = (size_t)(column - plan->columns.items),
                             .sum = { .class = records_of(plan) } };
    plan_list_signals(plan, column, &total->signals);
    tree_add(&totals->known, total);
    ARRAY_PUSH(totals->list, total);
    return total;
}

/* A signal has a total even if no record of it comes. */
static void meet_plan(struct run_totals *totals, const struct plan *plan)
{
    for (size_t i = 0; i < plan_subject_count(plan); i++)
        for (const struct result_type *const *type = records_of(plan)->results; *type; type++)
            if (run_totals_cover(*type) &&
                (!(*type)->is_of || (*type)->is_of(&plan->columns.items[i])))
                total_of(totals, *type, plan, &plan->columns.items[i]);
}

static void begin(struct output *output, struct plan *const *plans, size_t count)
{
    struct run_totals *totals = output->state;
    const struct source_info *info = output->info;

    totals->source = memory_text(output->source);
    totals->format = memory_text(info->format);
    totals->info = (struct source_info){ info->kind,
                                         totals->format,
                                         .timebase = info->timebase,
                                         .length = TICK_NEVER,
                                         .utc_ns = info->utc_ns,
                                         .cycle_times = cycle_times_share(info->cycle_times) };
    totals->known.compare = compare_totals;
    for (size_t i = 0; i < count; i++)
        meet_plan(totals, plans[i]);
}

/* Where several displays measure the same, each moment is taken from the first record that has it.
 */
static void take_result(void *context, const struct result *result)
{
    if (!run_totals_cover(result->type))
        return;

    const struct record *record = result->record;
    struct total *total = total_of(context, result->type, result->plan, result->column);
    struct time_range span = record_span(record);

    if (span.start < total->reached)
        return;
    total->reached = span.end;
    total->spanned += record->clocked ? span.end - span.start : result->covered;
    if (total->time.end == 0)
        total->time.start = record->start;
    total->time.end = record->end;
    total->covered += result->covered;
    total->outside_gaps += record->covered;
    if (plan_has_lines(result->plan))
        count_add(&total->count, result->data);
    else if (result->type == &traffic_type)
        traffic_total_add(&total->traffic, result->plan, record);
    else
        sum_add(&total->sum, record, &(struct error){ 0 });
}

static void take(struct output *output, const struct plan *plan, const struct record *record)
{
    if (plan && run_totals_cover_any(records_of(plan)))
        results_each_undivided(plan, record, take_result, output->state);
}

struct reading {
    struct run_totals *totals;
    struct total *total;
    const struct timebase *base;
};

static void read_fields(void *context, const struct result *result)
{
    const struct reading *reading = context;
    struct total *total = reading->total;

    for (size_t i = 0; total->type->fields[i].name; i++) {
        const struct field *field = &total->type->fields[i];
        struct quantity *quantity = &total->quantities[i];
        uint64_t time = field->uncovered ? total->outside_gaps : total->covered;

        quantity->foreign = !field_is_of(field, total->plan) || (field->is_of && result->undivided);
        if (time == 0 || quantity->foreign)
            continue;
        quantity->grows = field->grows || field_get(field, result).grows;
        quantity->value = field_number(field, field_get(field, result), reading->base) /
                          (quantity->grows ? timebase_length(reading->base, time) : 1);
        quantity->partial = field_get(field, result).partial;
        quantity->low = result_occurrence(result, field, false);
        quantity->high = result_occurrence(result, field, true);
    }
}

static void make_quantities(struct total *total)
{
    size_t count = 0;

    while (total->type->fields[count].name)
        count++;
    total->quantities = memory_new(count, sizeof *total->quantities);
    for (size_t i = 0; i < count; i++)
        total->quantities[i].value = (double)NAN;
}

/* Each key is a thing that was measured, for as long as they all were. */
static void read_key(void *context, const struct result *result)
{
    struct reading reading = *(const struct reading *)context;
    const struct total *all = reading.total;
    struct label key = result->type->key_label(result);
    struct total own = { .name = memory_format("%s = %s", all->name, key.text),
                         .type = all->type,
                         .covered = all->covered,
                         .base = all->base,
                         .plan = all->plan,
                         .outside_gaps = all->outside_gaps };

    if (!*key.text) {
        free(own.name);
        return;
    }
    if (tree_find(&reading.totals->known, &own)) { /* two values have one name */
        free(own.name);
        own.name = memory_format(
            "%s = %s %s", all->name, key.text,
            field_label(result->type->fields, field_get(result->type->fields, result), reading.base)
                .text);
    }
    own.sum.class = all->sum.class;
    own.clock = memory_text(all->clock);
    words_add_all(&own.signals, &all->signals);
    reading.total = memory_copy(&own, sizeof own);
    make_quantities(reading.total);
    read_fields(&reading, result);
    reading.total->plan = NULL;
    tree_add(&reading.totals->known, reading.total);
    ARRAY_PUSH(reading.totals->list, reading.total);
}

static void finish_total(struct run_totals *totals, struct total *total)
{
    const struct plan *plan = total->plan;
    struct reading reading = { totals, total, &total->base };
    bool of_bus = total->type == &traffic_type;
    struct record record;
    const void *data = of_bus ? (const void *)&record.traffic : &total->count;

    make_quantities(total);
    if (of_bus)
        record = (struct record){ .type = RECORD_TRAFFIC, .traffic = total->traffic.traffic };
    else
        sum_finish(&total->sum, &record);
    record.start = total->time.start;
    record.end = total->time.end;
    record.covered = total->outside_gaps;
    record.clocked = false; /* so many intervals have no one place */
    if (plan_has_lines(plan) || of_bus)
        read_fields(&reading, &(struct result){ total->type, plan, &record,
                                                &plan->columns.items[total->column], total->covered,
                                                .data = data });
    else
        results_each_undivided(plan, &record, read_fields, &reading);
    if (total->type->key_label)
        results_each(plan, &record, read_key, &reading);
    total->plan = NULL;
}

static void finish(struct output *output)
{
    struct run_totals *totals = output->state;

    for (size_t i = 0, count = totals->list.count; i < count; i++) {
        finish_total(totals, totals->list.items[i]);
        totals->covered = MAX(totals->covered, totals->list.items[i]->spanned);
    }
    totals->finished = true;
}

struct output *run_totals_output(struct run_totals *totals)
{
    static const struct output_class class = { .format = "totals",
                                               .begin = begin,
                                               .take = take,
                                               .remark = output_note_remark,
                                               .end = finish };
    struct output *output = NEW(struct output);

    *output = (struct output){ .class = &class, .fd = -1, .state = totals };
    return output;
}

bool run_totals_read(struct run_totals *totals, struct origin *diskette, struct error *err)
{
    const struct contents *contents = diskette->contents;
    struct output output = { .source = contents->source, .info = &contents->info, .state = totals };

    begin(&output, contents->plans, contents->plan_count);
    for (const struct entry *entry; (entry = playback_next(diskette));) {
        if (interrupt_is_pending())
            return FAIL(err, "interrupted before all of %s was read", contents->path);
        take(&output, entry->plan, &entry->record);
    }
    finish(&output);
    return true;
}
