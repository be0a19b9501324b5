/* The CSV and JSON outputs. Each type's fields are listed once, for both, and for CSV's header. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "frames/model.h"
#include "pdu/output/output.h"
#include "pdu/output/row.h"

/* One DCU record on its way out, as any number of rows. */
struct writer {
    struct output *output;
    struct row row;
    const struct timebase *base;
    const struct plan *plan;
    const struct record *record;
    struct label start, length, covered;
};

static struct row row_for(struct output *output)
{
    return (struct row){ .style = output->class == &json_output ? ROW_JSON : ROW_CSV,
                         .out = &output->text };
}

static void begin_interval(struct writer *writer, const char *type, size_t column)
{
    struct row *row = &writer->row;

    output_relieve(writer->output);
    row_begin(row, type);
    row_count(row, "display", writer->plan->unit + 1U);
    row_text(row, "signal",
             row->style == ROW_HEADER ? "" : writer->plan->columns.items[column].name);
    row_text(row, "unit", timebase_unit(writer->base));
    row_literal(row, "start", writer->start.text);
    row_literal(row, "length", writer->length.text);
    row_literal(row, "covered", writer->covered.text);
}

/* `fields` may have the other sort's too, in a table of both; those are then empty. */
static void write_count(struct writer *writer, const struct count *count, unsigned fields)
{
    uint64_t covered = writer->record->covered;
    struct row *row = &writer->row;

    if (fields & LINES_WIRES) {
        row_number(row, "active",
                   count->sensor ? (double)NAN : timebase_length(writer->base, count->active));
        row_number(row, "duty",
                   covered && !count->sensor ? quotient_to_double(count->active, covered)
                                             : (double)NAN);
        if (count->sensor)
            row_literal(row, "pulses", NULL);
        else
            row_count(row, "pulses", count->pulses);
    }
    if (fields & LINES_SENSORS)
        row_number(row, "value", count_value(count));
}

static void write_activity(struct writer *writer)
{
    const struct record *record = writer->record;

    for (size_t i = 0; i < record->counts.count; i++) {
        const struct count *count = &record->counts.lines[i];
        unsigned sort = count->sensor ? LINES_SENSORS : LINES_WIRES;

        if ((writer->output->left_out & sort) ||
            (writer->row.style != ROW_HEADER &&
             column_is_absent(&writer->plan->columns.items[i], count)))
            continue;
        begin_interval(writer, count->sensor ? "sensor" : "activity", i);
        write_count(writer, count, writer->output->fields ? writer->output->fields : sort);
        row_end(&writer->row);
    }
}

static void write_statistics(struct writer *writer, const struct spectrum *spectrum)
{
    static const char *const names[] = { "min", "max", "mean", "stddev",
                                         "p50", "p99", "p999", "max_at" };
    const struct timebase *base = writer->base;

    if (spectrum->count == 0) {
        for (size_t i = 0; i < COUNT_OF(names); i++)
            row_literal(&writer->row, names[i], NULL);
        return;
    }

    const double values[COUNT_OF(names)] = {
        timebase_length(base, spectrum->min),
        timebase_length(base, spectrum->max),
        ratio_scale(base->tick, spectrum->sum, spectrum->count),
        spectrum_deviation(spectrum) * timebase_length(base, 1),
        timebase_length(base, spectrum_percentile(spectrum, 500)),
        timebase_length(base, spectrum_percentile(spectrum, 990)),
        timebase_length(base, spectrum_percentile(spectrum, 999)),
        timebase_time(base, spectrum->max_at),
    };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        row_number(&writer->row, names[i], values[i]);
}

static void write_spectrum(struct writer *writer)
{
    const struct spectrum *spectrum = &writer->record->spectrum;
    struct row *row = &writer->row;

    begin_interval(writer, "spectrum", 0);
    row_number(row, "bin_start", timebase_fraction(writer->base, spectrum->bin_start));
    row_number(row, "bin",
               spectrum->bin.num ? timebase_fraction(writer->base, spectrum->bin) : (double)NAN);
    row_counts(row, "bins", "bin", spectrum->bins, SPECTRUM_BINS);
    row_count(row, "under", spectrum->under);
    row_count(row, "over", spectrum->over);
    row_count(row, "count", spectrum->count);
    write_statistics(writer, spectrum);
    row_count(row, "overruns", spectrum->overruns);
    row_end(row);
}

static void write_wordmap(struct writer *writer)
{
    const struct tally *values = writer->record->words.values;
    size_t count = writer->record->words.count;
    struct tally *ranked = NULL;

    if (writer->plan->display.options[DISPLAY_TOP]) {
        values = ranked = memory_copy(values, count * sizeof *values);
        tallies_sort_by_count(ranked, count);
        count = MIN(count, display_number(&writer->plan->display, DISPLAY_TOP, 0));
    }
    for (size_t i = 0; i < count; i++) {
        begin_interval(writer, "wordmap", 0);
        row_text(&writer->row, "value", label_printf("0x%" PRIx64, values[i].value).text);
        row_count(&writer->row, "count", values[i].count);
        if (writer->output->class == &json_output ? display_has_array(&writer->plan->display)
                                                  : writer->output->evictions)
            row_count(&writer->row, "evictions", writer->record->words.evictions);
        row_end(&writer->row);
    }
    free(ranked);
}

static void write_state(struct writer *writer)
{
    struct row *row = &writer->row;

    row_begin(row, "state");
    row_count(row, "display", writer->plan->unit + 1U);
    row_text(row, "unit", timebase_unit(writer->base));
    row_literal(row, "time", writer->start.text);
    row_open(row, "values");
    for (size_t i = 0; i < writer->plan->columns.count; i++) {
        const struct column *column = &writer->plan->columns.items[i];
        uint64_t value = column_value(column, writer->record);

        if (column->word)
            row_text(row, column->name, label_printf("0x%" PRIx64, value).text);
        else
            row_count(row, column->name, value);
    }
    row_close(row);
    row_end(row);
}

static void write_gap(struct writer *writer)
{
    row_begin(&writer->row, "gap");
    row_text(&writer->row, "unit", timebase_unit(writer->base));
    row_literal(&writer->row, "start", writer->start.text);
    row_literal(&writer->row, "length", writer->length.text);
    row_text(&writer->row, "reason", writer->record->text);
    row_end(&writer->row);
}

static void write_record(struct output *output, struct row row, const struct plan *plan,
                         const struct record *record)
{
    const struct timebase *base = &output->info->timebase;
    struct writer writer = { output,
                             row,
                             base,
                             plan,
                             record,
                             units_exact(timebase_time(base, record->start)),
                             units_exact(timebase_length(base, record->end - record->start)),
                             units_exact(timebase_length(base, record->covered)) };

    if (!plan)
        write_gap(&writer);
    else if (record->type == RECORD_COUNTS)
        write_activity(&writer);
    else if (record->type == RECORD_SPECTRUM)
        write_spectrum(&writer);
    else if (record->type == RECORD_WORDS)
        write_wordmap(&writer);
    else
        write_state(&writer);
}

static void write_remark(const struct output *output, struct row row, const struct remark *remark)
{
    const struct timebase *base = &output->info->timebase;

    row_begin(&row, remark->title ? "frame" : "alert");
    row_text(&row, "unit", timebase_unit(base));
    row_number(&row, "time", timebase_time(base, remark->tick));
    if (remark->title)
        row_text(&row, "title", remark->title);
    row_text(&row, "text", remark->text);
    row_end(&row);
}

static bool is_table_of(const struct output *output, const char *type)
{
    return output->type && strcmp(output->type, type) == 0;
}

static void take_remark(struct output *output, const struct remark *remark)
{
    if (output->class == &csv_output && !is_table_of(output, remark->title ? "frame" : "alert"))
        output_note_remark(output, remark);
    else
        write_remark(output, row_for(output), remark);
}

static void take(struct output *output, const struct plan *plan, const struct record *record)
{
    if (!plan && output->class == &csv_output && !is_table_of(output, "gap"))
        output_note_gap(output, record);
    else
        write_record(output, row_for(output), plan, record);
}

static struct label utc_text(uint64_t utc_ns)
{
    time_t seconds = (time_t)(utc_ns / NS_PER_S);
    struct tm parts;
    char text[24] = "";

    if (gmtime_r(&seconds, &parts))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    return label_printf("%s.%09" PRIu64 "Z", text, utc_ns % NS_PER_S);
}

static void begin_json(struct output *output, struct plan *const *plans, size_t count)
{
    const struct source_info *info = output->info;
    struct row row = row_for(output);

    (void)count;
    row_begin(&row, "source");
    row_text(&row, "name", output->source);
    row_text(&row, "version", PROBETOP_VERSION);
    row_text(&row, "format", info->format);
    row_text(&row, "unit", timebase_unit(&info->timebase));
    row_text(&row, "tick",
             label_printf("%" PRIu64 "/%" PRIu64, info->timebase.tick.num, info->timebase.tick.den)
                 .text);
    row_text(&row, "origin", info->utc_ns ? utc_text(info->utc_ns).text : NULL);
    if (!plans && info->length != TICK_NEVER) {
        row_number(&row, "start", timebase_time(&info->timebase, 0));
        row_number(&row, "length", timebase_length(&info->timebase, info->length));
    }
    row_end(&row);
}

/* The header is the row of an empty record, written in the header's style. */
static void begin_csv(struct output *output, struct plan *const *plans, size_t count)
{
    struct count count_of_none = { .sensor = output->left_out & LINES_WIRES };
    const struct record empty[DISPLAY_KINDS] = {
        [DISPLAY_ACTIVITY] = { .type = RECORD_COUNTS, .counts = { &count_of_none, 1 } },
        [DISPLAY_HISTORY] = { .type = RECORD_COUNTS, .counts = { &count_of_none, 1 } },
        [DISPLAY_STATE] = { .type = RECORD_STATE },
        [DISPLAY_SPECTRUM] = { .type = RECORD_SPECTRUM, .spectrum = { .bin_start = { 0, 1 } } },
        [DISPLAY_WORDMAP] = { .type = RECORD_WORDS,
                              .words = { .values = &(struct tally){ 0, 0 }, .count = 1 } },
    };
    struct row header = { .style = ROW_HEADER, .out = &output->text };

    for (size_t i = 0; i < count; i++) {
        output->fields |= output_lines_of(plans[i]) & ~output->left_out;
        output->evictions |= display_has_array(&plans[i]->display);
    }
    if (is_table_of(output, "gap"))
        write_record(output, header, NULL, &(struct record){ .text = "" });
    else if (is_table_of(output, "alert") || is_table_of(output, "frame"))
        write_remark(output, header,
                     &(struct remark){ .title = is_table_of(output, "frame") ? "" : NULL });
    else if (count > 0)
        write_record(output, header, plans[0], &empty[plans[0]->display.kind]);
}

static void write_probe(struct row row, const char *name, enum probe_kind kind)
{
    static const char *const kinds[PROBE_KINDS] = { "wire",   "number", "event",     "output",
                                                    "sensor", "word",   "durations", "actuator" };

    row_begin(&row, "probe");
    row_text(&row, "name", name);
    row_text(&row, "kind", kinds[kind]);
    row_end(&row);
}

static void list(struct output *output, const struct probes *probes)
{
    struct buffer name = { 0 };

    if (output->class == &json_output)
        begin_json(output, NULL, 0);
    else
        write_probe((struct row){ .style = ROW_HEADER, .out = &output->text }, "", PROBE_WIRE);
    for (struct pin pin = PIN_BEFORE_FIRST;
         !output->failure && probes_next_of(probes, ~(1U << PROBE_NUMBER), &pin);) {
        enum probe_kind kind = probes_entry(probes, pin.entry)->kind;

        if (kind == PROBE_WORD)
            pin.bit = 0;
        if (output_lists(output, probes, pin.entry))
            write_probe(row_for(output),
                        kind == PROBE_WORD ? probes_entry(probes, pin.entry)->name
                                           : probes_name(probes, pin, &name),
                        kind);
        output_relieve(output);
    }
    buffer_free(&name);
}

const struct output_class json_output = {
    .format = "json", .begin = begin_json, .take = take, .remark = take_remark, .list = list
};
const struct output_class csv_output = {
    .format = "csv", .begin = begin_csv, .take = take, .remark = take_remark, .list = list
};
