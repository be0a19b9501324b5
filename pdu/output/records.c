/* The CSV and JSON outputs. Both, and CSV's header, follow from the results' fields. */
#include <string.h>

#include "base/clock.h"
#include "pdu/output/output.h"

/* The columns of a CSV table. */
struct table_field {
    const struct result_type *type;
    const struct field *field;
};

typedef ARRAY(struct table_field) table_field_list;

/* One DCU record on its way out, as any number of rows. */
struct writer {
    struct output *output;
    struct row row;
    const struct timebase *base;
    const struct plan *plan;
    const struct record *record;
    struct label start, length, covered;
};

static void write_columns(struct writer *writer, const char *name)
{
    struct row *row = &writer->row;
    struct buffer hex = { 0 };

    row_open(row, name);
    for (size_t i = 0; i < writer->plan->columns.count; i++) {
        const struct column *column = &writer->plan->columns.items[i];

        if (column_unknown(column, writer->record)) {
            row_text(row, column->name, "x");
        } else if (column->word) {
            hex.size = 0;
            column_add_hex(&hex, column, writer->record, false);
            row_text(row, column->name, buffer_text(&hex));
        } else {
            row_count(row, column->name, column_value(column, writer->record));
        }
    }
    buffer_free(&hex);
    row_close(row);
}

/* Without a result, the field is empty. */
static void write_field(struct writer *writer, const struct field *field,
                        const struct result *result)
{
    struct field_value value = result ? field_get(field, result) : FIELD_NULL;
    struct row *row = &writer->row;

    if (field->type == FIELD_COLUMNS)
        write_columns(writer, field->name);
    else if (field->type == FIELD_COUNTS)
        row_counts(row, field->name, value.counts, field->argument);
    else if (value.den == 0)
        row_literal(row, field->name, NULL);
    else if (field->type == FIELD_COUNT)
        row_count(row, field->name, (uint64_t)value.num);
    else if (value.whole)
        row_literal(row, field->name, field_label(field, value, writer->base).text);
    else if (field->type == FIELD_TEXT)
        row_text(row, field->name, value.text);
    else if (field->type == FIELD_WORD)
        row_text(row, field->name, field_label(field, value, writer->base).text);
    else
        row_number(row, field->name, field_number(field, value, writer->base));
}

static void write_place(struct writer *writer, const struct result *result)
{
    struct row *row = &writer->row;
    bool of_interval = !records_of(writer->plan)->momentary;

    row_begin(row, result ? result->type->name : "");
    row_count(row, "display", writer->plan->unit + 1U);
    if (of_interval)
        row_text(row, "signal", result ? result->column->name : "");
    row_text(row, "unit", timebase_unit(writer->base));
    if (!of_interval)
        return;
    row_literal(row, "start", writer->start.text);
    row_literal(row, "length", writer->length.text);
    if (result && result->covered != writer->record->covered)
        row_number(row, "covered", timebase_length(writer->base, result->covered));
    else
        row_literal(row, "covered", writer->covered.text);
}

/* A table may have the fields of several types. A row leaves those of the others empty. */
static void write_table_row(struct writer *writer, const struct result *result)
{
    const table_field_list *fields = writer->output->state;

    write_place(writer, result);
    for (size_t i = 0; fields && i < fields->count; i++)
        write_field(writer, fields->items[i].field,
                    result && result->type == fields->items[i].type ? result : NULL);
    row_end(&writer->row);
}

static void write_result(void *context, const struct result *result)
{
    struct writer *writer = context;

    if (result->absent || (writer->output->only && writer->output->only != result->type))
        return;
    output_relieve(writer->output);
    if (writer->row.style != ROW_JSON) {
        write_table_row(writer, result);
        return;
    }
    write_place(writer, result);
    for (const struct field *field = result->type->fields; field->name; field++)
        if (field_applies(field, &writer->plan->display) &&
            (!field->optional || field_get(field, result).den != 0))
            write_field(writer, field, result);
    row_end(&writer->row);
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
    else if (row.style == ROW_HEADER)
        write_table_row(&writer, NULL);
    else
        results_each(plan, record, write_result, &writer);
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
        write_remark(output, output_row(output), remark);
}

static void take(struct output *output, const struct plan *plan, const struct record *record)
{
    if (!plan && output->class == &csv_output && !is_table_of(output, "gap"))
        record_note_gap(record, output->info, output->notes);
    else
        write_record(output, output_row(output), plan, record);
}

static struct label utc_text(uint64_t utc_ns)
{
    return label_printf("%s.%09" PRIu64 "Z", output_date(utc_ns, 'T').text, utc_ns % NS_PER_S);
}

static void begin_json(struct output *output, struct plan *const *plans, size_t count)
{
    const struct source_info *info = output->info;
    struct row row = output_row(output);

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

static bool is_in_table(const struct table_field *column, struct plan *const *plans, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (result_type_is_of(column->type, plans[i]) &&
            field_applies(column->field, &plans[i]->display))
            return true;
    return false;
}

static void choose_fields(struct output *output, struct plan *const *plans, size_t count)
{
    table_field_list *fields = output->state = NEW(table_field_list);

    for (int appended = 0; appended <= 1; appended++)
        for (const struct result_type *const *type = records_of(plans[0])->results; *type; type++)
            for (struct table_field column = { *type, (*type)->fields }; column.field->name;
                 column.field++)
                if (column.field->appended == appended &&
                    (!output->only || output->only == *type) && is_in_table(&column, plans, count))
                    ARRAY_PUSH(*fields, column);
}

static void free_csv(struct output *output)
{
    table_field_list *fields = output->state;

    if (fields)
        free(fields->items);
    free(fields);
}

/* The header is the row of an empty record, written in the header's style. */
static void begin_csv(struct output *output, struct plan *const *plans, size_t count)
{
    struct row header = output_header(output);

    if (count > 0)
        choose_fields(output, plans, count);
    if (is_table_of(output, "gap"))
        write_record(output, header, NULL, &(struct record){ .text = "" });
    else if (is_table_of(output, "alert") || is_table_of(output, "frame"))
        write_remark(output, header,
                     &(struct remark){ .title = is_table_of(output, "frame") ? "" : NULL });
    else if (count > 0)
        write_record(output, header, plans[0], &(struct record){ 0 });
}

static void write_probe(struct row row, const char *name, enum probe_kind kind)
{
    static const char *const kinds[PROBE_KINDS] = {
        "wire",      "number",   "event",
        "output",    "sensor",   "word",
        "durations", "actuator", [PROBE_REAL] = "sensor"
    };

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
        write_probe(output_header(output), "", PROBE_WIRE);
    for (struct pin pin = PIN_BEFORE_FIRST;
         !output->failure && probes_next_of(probes, ~(1U << PROBE_NUMBER), &pin);) {
        enum probe_kind kind = probes_entry(probes, pin.entry)->kind;

        if (kind == PROBE_WORD)
            pin.bit = 0;
        if (output_lists(output, probes, pin.entry))
            write_probe(output_row(output),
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
    .format = "csv",
    .begin = begin_csv,
    .take = take,
    .remark = take_remark,
    .list = list,
    .free = free_csv,
};
