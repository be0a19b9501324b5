/* The CSV and JSON outputs. Both, and CSV's header, follow from the results' fields. */
#include <math.h>
#include <string.h>

#include "base/date.h"
#include "pdu/output/output.h"
#include "signals-lib/results/sum.h"

/* The columns of a CSV table. */
struct table_field {
    const struct result_type *type;
    const struct field *field;
    const struct plan *plan; /* the first that has it */
};

/* The records of a display that has results for after the run. */
struct run_sum {
    struct plan *plan;
    struct sum sum;
};

/* How the last line of JSON for a single occurrence started. The next nearly always does so too. */
struct head {
    const struct result_type *type;
    unsigned display;
    const char *unit;
    struct buffer signal, text;
};

/* How that line went on after its times. A bus that is polled says the same over and over. */
struct tail {
    unsigned display;
    struct transfer transfer;
    struct buffer text;
};

struct state {
    struct head head;
    struct tail tail;
    ARRAY(struct table_field) fields;
    ARRAY(struct run_sum) sums;
};

static struct state *state_of(struct output *output)
{
    if (!output->state)
        output->state = NEW(struct state);
    return output->state;
}

/* One DCU record on its way out, as any number of rows. */
struct writer {
    struct output *output;
    struct row row;
    const struct timebase *base;
    const struct plan *plan;
    const struct record *record;
    struct label start, length, covered;
};

static void end_row(const struct output *output, struct row *row, const struct timebase *base,
                    uint64_t tick)
{
    if (output->dated) {
        uint64_t utc_ns = output_utc_ns(output, base, tick);

        row_text(row, "utc", utc_ns ? date_iso(utc_ns, 9).text : NULL);
    }
    row_end(row);
}

static void end_result(struct writer *writer, const struct result *result)
{
    end_row(writer->output, &writer->row, writer->base,
            (result ? result->record : writer->record)->start);
}

static void write_columns(struct writer *writer, const char *name)
{
    struct row *row = &writer->row;
    struct buffer hex = { 0 };

    row_open(row, name);
    for (size_t i = 0; i < writer->plan->columns.count; i++) {
        const struct column *column = &writer->plan->columns.items[i];

        if (column_unknown(column, writer->record)) {
            row_text(row, column->name, "x");
        } else if (column->sensor) {
            row_number(row, column->name,
                       column_real(column, column_value(column, writer->record)));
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

/* In a table, where the values have the columns' own headings, each name has one more word. */
static void write_name(struct row *row, const struct column *column, bool known, uint64_t value)
{
    char *heading = column->names
                        ? memory_format("%s%s", column->name, row->style == ROW_JSON ? "" : " name")
                        : NULL;

    if (heading)
        row_text(row, heading, known ? column_value_name(column, value) : NULL);
    free(heading);
}

static void write_real(struct row *row, const char *heading, double real)
{
    if (isfinite(real))
        row_number(row, heading, real);
    else
        row_text(row, heading, "x");
}

/* The names are those of `headings`. A value that goes by another name is left out. */
static void write_values(struct row *row, const struct field *field, struct field_value headings,
                         struct field_value values)
{
    row_open(row, field->name);
    for (size_t i = 0; i < headings.num; i++) {
        const char *heading = headings.column[i].name;
        bool given = i < values.num && strcmp(heading, values.column[i].name) == 0;

        if (field->is_name)
            write_name(row, &headings.column[i], given && !values.values[i].unknown,
                       given ? values.values[i].bits : 0);
        else if (!given)
            row_literal(row, heading, NULL);
        else if (values.values[i].unknown)
            row_text(row, heading, "x");
        else if (values.column[i].sensor)
            write_real(row, heading, column_real(&values.column[i], values.values[i].bits));
        else if (values.column[i].word)
            row_word(row, heading, values.values[i].bits);
        else
            row_count(row, heading, values.values[i].bits);
    }
    row_close(row);
}

static void write_names(struct writer *writer, const char *name)
{
    row_open(&writer->row, name);
    for (size_t i = 0; i < writer->plan->columns.count; i++) {
        const struct column *column = &writer->plan->columns.items[i];

        write_name(&writer->row, column, !column_unknown(column, writer->record),
                   column_value(column, writer->record));
    }
    row_close(&writer->row);
}

/* Without a result, the field is empty. */
static void write_field(struct writer *writer, const struct field *field,
                        const struct result *result)
{
    struct field_value value = result ? field_get(field, result) : FIELD_NULL;
    struct row *row = &writer->row;

    if (field->type == FIELD_COLUMNS && field->is_name)
        write_names(writer, field->name);
    else if (field->type == FIELD_COLUMNS)
        write_columns(writer, field->name);
    else if (field->type == FIELD_VALUES)
        write_values(row, field, value, value);
    else if (field->type == FIELD_COUNTS)
        row_counts(row, field->name, value.counts, field->argument);
    else if (value.den == 0)
        row_literal(row, field->name, NULL);
    else if (field->type == FIELD_COUNT)
        row_count(row, field->name, (uint64_t)value.num);
    else if (value.whole)
        row_literal(row, field->name, field_label(field, value, writer->base).text);
    else if (field->type == FIELD_TRUTH)
        row_literal(row, field->name, value.num ? "true" : "false");
    else if (field->type == FIELD_TEXT)
        row_text(row, field->name, value.text);
    else if (field->type == FIELD_WORD && value.unknown)
        row_text(row, field->name, "x");
    else if (field->type == FIELD_WORD)
        row_word(row, field->name, (uint64_t)value.num);
    else
        row_number(row, field->name, field_number(field, value, writer->base));
}

static void write_head(struct writer *writer, const struct result *result)
{
    struct row *row = &writer->row;

    row_begin(row, result ? result->type->name : "");
    row_count(row, "display", writer->plan->unit + 1U);
    if (!records_of(writer->plan)->momentary)
        row_text(row, "signal", result ? result->column->name : "");
    row_text(row, "unit", timebase_unit(writer->base));
}

static void repeat_head(struct writer *writer, const struct result *result)
{
    struct head *head = &state_of(writer->output)->head;
    struct buffer *out = writer->row.out;
    const char *unit = timebase_unit(writer->base);
    size_t start = out->size;

    if (head->type == result->type && head->display == writer->plan->unit && head->unit == unit &&
        strcmp(buffer_text(&head->signal), result->column->name) == 0) {
        buffer_add(out, head->text.bytes, head->text.size);
        writer->row.first = false;
        return;
    }
    write_head(writer, result);
    *head = (struct head){ result->type, writer->plan->unit, unit, head->signal, head->text };
    head->signal.size = head->text.size = 0;
    buffer_add_text(&head->signal, result->column->name);
    buffer_add(&head->text, out->bytes + start, out->size - start);
}

static void write_place(struct writer *writer, const struct result *result)
{
    struct row *row = &writer->row;
    bool of_interval = !records_of(writer->plan)->momentary;
    const struct result_type *leading = result && row->style == ROW_JSON ? result->type
                                        : writer->output->only
                                            ? writer->output->only
                                            : records_of(writer->plan)->results[0];

    if (result && result->type->single && of_interval && row->style == ROW_JSON)
        repeat_head(writer, result);
    else
        write_head(writer, result);
    if (!of_interval)
        return;
    if (result && (result->type->single || result->record != writer->record)) {
        row_number(row, "start", timebase_time(writer->base, result->record->start));
        row_number(row, "length",
                   timebase_length(writer->base, result->record->end - result->record->start));
    } else {
        row_literal(row, "start", writer->start.text);
        row_literal(row, "length", writer->length.text);
    }
    if (leading->single)
        return;
    if (result && result->covered != writer->record->covered)
        row_number(row, "covered", timebase_length(writer->base, result->covered));
    else
        row_literal(row, "covered", writer->covered.text);
}

/* Fields of one name share a column: those of one type, and those that come after the run. */
static const struct field *field_in(const struct table_field *column, const struct result *result)
{
    if (result->type == column->type && field_is_of(column->field, result->plan))
        return column->field;
    if (result->type != column->type && !result->type->of_run)
        return NULL;
    for (const struct field *field = result->type->fields; field->name; field++)
        if (strcmp(field->name, column->field->name) == 0 && field_is_of(field, result->plan))
            return field;
    return NULL;
}

/* A table may have the fields of several types. A row leaves those of the others empty. */
static void write_table_row(struct writer *writer, const struct result *result)
{
    const struct state *state = state_of(writer->output);

    write_place(writer, result);
    for (size_t i = 0; i < state->fields.count; i++) {
        const struct table_field *column = &state->fields.items[i];
        const struct field *field = result ? field_in(column, result) : NULL;

        if (column->field->type == FIELD_VALUES)
            write_values(&writer->row, column->field,
                         field_get(column->field, &(struct result){ .plan = column->plan }),
                         field ? field_get(field, result) : FIELD_NULL);
        else
            write_field(writer, field ? field : column->field, field ? result : NULL);
    }
    end_result(writer, result);
}

static bool is_tabled(const struct output *output, const struct result_type *type)
{
    return output->only ? output->only == type : !type->untabled;
}

static void write_fields(struct writer *writer, const struct result *result)
{
    FOR_EACH_BIT (i, ~result->lacks) {
        const struct field *field = &result->type->fields[i];

        if (!field->name)
            break;
        if ((!field->has || field->has(result, field->argument)) &&
            field_is_of(field, writer->plan) &&
            (!field->optional || field_get(field, result).den != 0))
            write_field(writer, field, result);
    }
}

/* Of two without words. */
static bool are_alike(const struct transfer *a, const struct transfer *b)
{
    bool alike = a->opcode == b->opcode && a->error == b->error && a->given == b->given &&
                 a->continued == b->continued;

    FOR_EACH_BIT (field, a->given)
        alike &= a->values[field] == b->values[field];
    return alike;
}

static void repeat_tail(struct writer *writer, const struct result *result)
{
    struct tail *tail = &state_of(writer->output)->tail;
    struct buffer *out = writer->row.out;
    size_t start = out->size;

    if (tail->text.size > 0 && tail->display == writer->plan->unit &&
        are_alike(&tail->transfer, &result->record->transfer)) {
        buffer_add(out, tail->text.bytes, tail->text.size);
        return;
    }
    write_fields(writer, result);
    *tail = (struct tail){ writer->plan->unit, result->record->transfer, tail->text };
    tail->text.size = 0;
    buffer_add(&tail->text, out->bytes + start, out->size - start);
}

static void write_result(void *context, const struct result *result)
{
    struct writer *writer = context;

    if (result->absent || (writer->output->only && writer->output->only != result->type))
        return;
    output_relieve(writer->output);
    if (writer->row.style != ROW_JSON) {
        if (is_tabled(writer->output, result->type))
            write_table_row(writer, result);
        return;
    }
    writer->row.own_names = true;
    write_place(writer, result);
    if (result->record->type == RECORD_TRANSFER && result->record->transfer.word_count == 0)
        repeat_tail(writer, result);
    else
        write_fields(writer, result);
    end_result(writer, result);
}

static void write_gap(struct writer *writer)
{
    row_begin(&writer->row, "gap");
    row_text(&writer->row, "unit", timebase_unit(writer->base));
    row_literal(&writer->row, "start", writer->start.text);
    row_literal(&writer->row, "length", writer->length.text);
    row_text(&writer->row, "reason", writer->record->text);
    end_result(writer, NULL);
}

static void write_record(struct output *output, struct row row, const struct plan *plan,
                         const struct record *record)
{
    const struct timebase *base = plan_base(plan, &output->info->timebase);
    struct writer writer = { output, row, base, plan, record, .covered = { "" } };

    if (record->type != RECORD_TRANSFER || row.style != ROW_JSON) { /* else none is used */
        writer.start = units_exact(timebase_time(base, record->start));
        writer.length = units_exact(timebase_length(base, record->end - record->start));
        writer.covered = record->covered == record->end - record->start
                             ? writer.length
                             : units_exact(timebase_length(base, record->covered));
    }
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
    end_row(output, &row, base, remark->tick);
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

static void add_to_run(struct state *state, const struct plan *plan, const struct record *record)
{
    size_t place = 0;

    while (place < state->sums.count && state->sums.items[place].plan->unit != plan->unit)
        place++;
    if (place == state->sums.count)
        ARRAY_PUSH(state->sums, { plan_copy(plan), { .class = records_of(plan) } });
    sum_add(&state->sums.items[place].sum, record, &(struct error){ 0 });
}

static void end(struct output *output)
{
    const struct state *state = state_of(output);

    for (size_t i = 0; i < state->sums.count; i++) {
        struct run_sum *run = &state->sums.items[i];
        struct record record;
        struct writer writer = {
            output,  output_row(output), plan_base(run->plan, &output->info->timebase), run->plan,
            &record, .covered = { "0" }
        };

        sum_finish(&run->sum, &record);
        record.covered = 0;
        results_each_of_run(run->plan, &record, write_result, &writer);
    }
}

static void take(struct output *output, const struct plan *plan, const struct record *record)
{
    if (plan && results_have_of_run(plan))
        add_to_run(state_of(output), plan, record);
    if (!plan && output->class == &csv_output && !is_table_of(output, "gap"))
        record_note_gap(record, output->info, output->notes);
    else
        write_record(output, output_row(output), plan, record);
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
    row_text(&row, "origin", info->utc_ns ? date_iso(info->utc_ns, 9).text : NULL);
    if (!plans && info->length != TICK_NEVER) {
        row_number(&row, "start", timebase_time(&info->timebase, 0));
        row_number(&row, "length", timebase_length(&info->timebase, info->length));
    }
    row_end(&row);
}

static bool some_column_has(const struct field *field, const struct plan *plan)
{
    bool has = !field->has || plan->columns.count == 0;

    for (size_t i = 0; !has && i < plan->columns.count; i++)
        has = field->has(&(struct result){ .plan = plan, .column = &plan->columns.items[i] },
                         field->argument);
    return has;
}

static void add_to_table(struct state *state, struct table_field column, struct plan *const *plans,
                         size_t count)
{
    for (size_t i = 0; i < state->fields.count; i++)
        if ((state->fields.items[i].type == column.type || column.type->of_run) &&
            strcmp(state->fields.items[i].field->name, column.field->name) == 0)
            return;
    for (size_t i = 0; !column.plan && i < count; i++)
        if (result_type_is_of(column.type, plans[i]) && field_is_of(column.field, plans[i]) &&
            some_column_has(column.field, plans[i]))
            column.plan = plans[i];
    if (column.plan)
        ARRAY_PUSH(state->fields, column);
}

static void choose_fields(struct output *output, struct plan *const *plans, size_t count)
{
    for (int appended = 0; appended <= 1; appended++)
        for (const struct result_type *const *type = records_of(plans[0])->results; *type; type++)
            for (const struct field *field = (*type)->fields; field->name; field++)
                if (field->appended == appended && is_tabled(output, *type))
                    add_to_table(state_of(output), (struct table_field){ *type, field, NULL },
                                 plans, count);
}

static void free_state(struct output *output)
{
    struct state *state = state_of(output);

    for (size_t i = 0; i < state->sums.count; i++) {
        plan_free(state->sums.items[i].plan);
        sum_clear(&state->sums.items[i].sum);
    }
    buffer_free(&state->head.signal);
    buffer_free(&state->head.text);
    buffer_free(&state->tail.text);
    free(state->sums.items);
    free(state->fields.items);
    free(state);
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
    .format = "json",
    .begin = begin_json,
    .take = take,
    .remark = take_remark,
    .end = end,
    .list = list,
    .free = free_state,
};
const struct output_class csv_output = {
    .format = "csv",
    .begin = begin_csv,
    .take = take,
    .remark = take_remark,
    .end = end,
    .list = list,
    .free = free_state,
};
