/* Activity and history: each wire's active time and pulses, and each sensor's value. */
#include <math.h>
#include <string.h>

#include "signals-lib/measurements/counts.h"
#include "signals-lib/results/body.h"
#include "signals-lib/results/result.h"
#include "signals-lib/sensors.h"

/* Only a history shows enough of a word, its mean with its extremes, to take it as it is. */
static bool add_argument(struct planner *planner, const char *text)
{
    struct node_word value;

    if (!compiler_quantity(planner->compiler, text, &value, planner->err))
        return false;
    if (value.width > 1 && !measurement_of(planner->plan)->against_time)
        return FAIL(planner->err,
                    "\"%.200s\" is a word of %zu bits where a signal must stand; take mean(W) or "
                    "max(W), compare it, as in W != 0, or pick a bit, as in W[0]",
                    text, value.width);
    if (probes_find_text(planner->scope->probes, value.names))
        return FAIL(planner->err,
                    "the values of \"%.200s\" are texts, which have no mean; compare it with == "
                    "and a name, or take its word map or its spectrum",
                    text);
    if (value.width > 1)
        sensors_take_mean(planner->circuit, &value);
    return planner_add_column(planner, text, &value);
}

/* Plain columns go on for as long as their probes count down, as a vector's bits do. */
static size_t stretch_from(const struct plan *plan, size_t first)
{
    const struct column *columns = plan->columns.items + first;
    size_t count = 1;

    while (first + count < plan->columns.count &&
           (columns->plain ? columns[count].plain && columns[count].plain == columns->plain - count
                           : !columns[count].plain))
        count++;
    return count;
}

bool counts_emit(struct planner *planner, struct buffer *code)
{
    const struct plan *plan = planner->plan;
    const struct column *columns = plan->columns.items;
    size_t count = plan->columns.count > 0 && !columns->plain ? stretch_from(plan, 0) : 0;

    instruction_encode_list(code, INSTRUCTION(COUNTERS, plan->unit), plan->nodes.items, count);
    for (size_t first = count; first < plan->columns.count; first += count) {
        count = stretch_from(plan, first);
        if (columns[first].plain)
            EMIT(code, PLAIN, plan->unit, columns[first].plain - count, count);
        else
            instruction_encode_list(code, INSTRUCTION(EXTEND, plan->unit),
                                    plan->nodes.items + first, count);
    }
    return true;
}

static struct field_value get_duty(const struct result *result, size_t unused)
{
    (void)unused;
    return FIELD_RATIO(((const struct count *)result->data)->active, result->covered);
}

static struct field_value get_unknown(const struct result *result, size_t unused)
{
    const struct count *count = result->data;

    (void)unused;
    return count->unknown_unrecorded ? FIELD_NULL : FIELD_WHOLE(count->unknown);
}

static struct field_value get_value(const struct result *result, size_t unused)
{
    const struct count *count = result->data;

    (void)unused;
    if (isnan(count_value(count)))
        return FIELD_NULL;

    struct field_value value =
        count_is_whole(count) ? field_of_whole(count->whole) : FIELD_DOUBLE(count->value);

    value.grows = count->statistic == STATISTIC_SUM;
    return value;
}

static struct field_value get_extreme(const struct result *result, size_t greatest)
{
    const struct count *count = result->data;

    return count->ranged ? field_of_long_real(greatest ? count->most : count->least) : FIELD_NULL;
}

static struct field_value get_units(const struct result *result, size_t unused)
{
    const struct count *count = result->data;

    (void)unused;
    return count->units ? FIELD_STRING(sensor_units_name(count->units)) : FIELD_NULL;
}

static bool is_wire(const struct column *column)
{
    return !column->sensor;
}

static bool is_sensor(const struct column *column)
{
    return column->sensor;
}

#define ITEM(index) "json_extract(j.value, '$[" #index "]')"
#define KNOWN_TICKS "(ticks - coalesce(" ITEM(2) ", 0))"
#define LINES                                                     \
    "timed t CROSS JOIN json_each(body) j CROSS JOIN columns c\n" \
    "  WHERE kind IN ('activity', 'history') AND c.display = t.display AND place = j.key"

static const struct field activity_fields[] = {
    { "active", FIELD_LENGTH, field_at, offsetof(struct count, active), ITEM(0) " * num / den",
      "active_*_total", .help = "Time for which the signal was high.", .grows = true },
    { "duty", FIELD_SHARE, get_duty, 0, "1.0 * " ITEM(0) " / " KNOWN_TICKS, "duty_ratio",
      .help = "Share of the last interval for which the signal was high.", .compared = true },
    { "pulses", FIELD_COUNT, field_at, offsetof(struct count, pulses), ITEM(1), "pulses_total",
      .help = "Rises of the signal.", .grows = true, .compared = true },
    { "unknown", FIELD_LENGTH, get_unknown, 0, ITEM(2) " * num / den", "unknown_*_total",
      .help = "Time for which the signal was neither high nor low.", .grows = true,
      .uncovered = true, .appended = true },
    { "covered", FIELD_LENGTH, .sql = KNOWN_TICKS " * num / den" },
    { 0 },
};

#define AS_SQL(name, text) ", '" text "'"
#define NAMED(names, index) \
    "json_extract(json_array(" names "), '$[' || coalesce(" ITEM(index) ", 0) || ']')"

static const struct field sensor_fields[] = {
    { "value", FIELD_REAL, get_value, 0, "1.0 * " ITEM(1), "sensor_value",
      .help = "The sensor's value in the last interval.", .compared = true },
    { "weight", FIELD_COUNT, .sql = ITEM(0) },
    { "units", FIELD_TEXT, get_units, 0, NAMED("NULL" SENSOR_UNITS_LIST(AS_SQL), 3),
      .appended = true, .optional = true },
    { "least", FIELD_REAL, get_extreme, false, ITEM(5), "sensor_least",
      .help = "The least value of the sensor's word in the last interval.", .appended = true,
      .optional = true },
    { "greatest", FIELD_REAL, get_extreme, true, ITEM(6), "sensor_greatest",
      .help = "The greatest value of the sensor's word in the last interval.", .appended = true,
      .optional = true },
    { "statistic", FIELD_TEXT, .sql = NAMED("'mean', 'min', 'max', 'sum', 'rate', 'formula'", 2) },
    { "total", FIELD_REAL, .sql = ITEM(4) },
    { 0 },
};

static const struct result_type activity_type = {
    .name = "activity",
    .fields = activity_fields,
    .one_a_column = true,
    .is_of = is_wire,
    .sql_columns = "start length signal active duty pulses covered display",
    .sql_from = LINES " AND word != 2",
};

static const struct result_type sensor_type = {
    .name = "sensor",
    .fields = sensor_fields,
    .one_a_column = true,
    .is_of = is_sensor,
    .sql_columns = "start length signal value weight covered display",
    .sql_from = LINES " AND word = 2",
};

/* A count that is only held over from an earlier interval must not pass for this one's. */
static void each(struct result *result, result_visitor *visit, void *context)
{
    static const struct count nothing;
    const struct record *record = result->record;

    for (size_t i = 0; i < MIN(record->counts.count, result->plan->columns.count); i++) {
        const struct presence *presence =
            record->counts.presences ? &record->counts.presences[i] : NULL;
        bool silent = presence && (presence->held || presence->covered == 0);

        result->column = &result->plan->columns.items[i];
        result->type = result->column->sensor ? &sensor_type : &activity_type;
        result->data = silent ? &nothing : &record->counts.lines[i];
        result->covered = silent ? 0 : record_covered(record, i);
        result->absent = silent || column_is_absent(result->column, result->data);
        visit(context, result);
    }
}

/* A sensor has its weight and value, or with no reading, 0 and null; a plain mean ends there. */
static void code_sensor(struct body *body, struct count *count)
{
    BODY_FIELD(count->weight);
    count->value = body_real(body, count->value, count->weight > 0);
    if (!body_goes_on(body, !count_is_plain(count)))
        return;
    BODY_FIELD(count->statistic);
    BODY_FIELD(count->units);
    count->exact = !body_null(body, !count->exact);
    if (count->exact)
        count->whole = body_whole(body, count->whole);
    count->ranged = !body_null(body, !count->ranged);
    if (count->ranged) {
        count->least = body_long_real(body, count->least);
        count->most = body_long_real(body, count->most);
    } else if (count->statistic == STATISTIC_RATE) {
        body->failed |= !body_null(body, true);
        BODY_FIELD(count->tick.num);
        BODY_FIELD(count->tick.den);
    }
    body->failed |= !count_is_valid(count);
}

static struct count code_line(struct body *body, struct count count)
{
    body_open(body);
    if (count.sensor) {
        code_sensor(body, &count);
    } else {
        BODY_FIELD(count.active);
        BODY_FIELD(count.pulses);
        count.unknown_unrecorded = !body_goes_on(body, !count.unknown_unrecorded);
        if (!count.unknown_unrecorded)
            BODY_FIELD(count.unknown);
    }
    body_close(body);
    return count;
}

/* The columns that a display gained later are not in its earlier bodies. */
static void code(struct body *body, const struct plan *plan, struct record *record)
{
    for (size_t i = 0; body->out && i < record->counts.count; i++)
        code_line(body, record->counts.lines[i]);
    if (body->out)
        return;

    struct count *lines = (void *)buffer_room(body->room, plan->columns.count * sizeof *lines);
    size_t count = 0;

    for (; count < plan->columns.count && (count == 0 || strchr(body->text, '[')); count++)
        lines[count] =
            code_line(body, (struct count){ .sensor = plan->columns.items[count].sensor });
    record->counts.lines = lines;
    record->counts.count = count;
}

/* None of the whole stays none, and all of it all. */
static uint64_t rescale_part(uint64_t part, uint64_t whole, struct ratio factor, uint64_t new_whole)
{
    if (part == 0)
        return 0;
    return part >= whole ? new_whole : MIN(ratio_round(factor, part), new_whole);
}

void counts_rescale(struct record *record, struct ratio factor, uint64_t covered)
{
    for (size_t i = 0; i < record->counts.count; i++) {
        struct count *count = &record->counts.lines[i];
        uint64_t known = covered - MIN(covered, count->unknown);

        count->unknown = rescale_part(count->unknown, covered, factor, record->covered);
        count->active =
            rescale_part(count->active, known, factor, record->covered - count->unknown);
    }
}

static const struct record_class counts = {
    .type = RECORD_COUNTS,
    .results = (const struct result_type *const[]){ &activity_type, &sensor_type, NULL },
    .each = each,
    .code = code,
    .rescale = counts_rescale,
};

const struct measurement_class activity_measurement = {
    .name = "activity",
    .title = "Activity",
    .synopsis = "SOURCE [SIGNAL...]",
    .summary = "how busy: active time and pulses; by default, of every probe",
    .example = "pdu activity bus.sr 'D?' '!/RD & !/MREQ' --interval 1ms",
    .effect = "measure active time and pulses for that long",
    .label = "Signals",
    .advice = "Names, patterns such as D* or quoted expressions such as '!RD & CS', with spaces "
              "between. Or pick at the right.",
    .arguments = ARGUMENTS_ANY,
    .options = MEASUREMENT_OPTIONS(DISPLAY_MEASURE, DISPLAY_SCALE, DISPLAY_NAMES, DISPLAY_ELF,
                                   DISPLAY_INTERVAL, DISPLAY_TITLE, DISPLAY_CLOCK),
    .records = &counts,
    .add_argument = add_argument,
    .emit = counts_emit,
};

const struct measurement_class history_measurement = {
    .name = "history",
    .title = "History",
    .synopsis = "SOURCE SIGNAL|WORD...",
    .summary = "the same against time, with min, mean and max",
    .example = "pdu history run.vcd irq --measure pulses",
    .label = "Signals",
    .advice = "A signal or word, or a few, each in a lane. Type them with spaces between, or pick "
              "at the right.",
    .arguments = ARGUMENTS_SOME,
    .against_time = true,
    .columns_max = 16,
    .options = MEASUREMENT_OPTIONS(DISPLAY_MEASURE, DISPLAY_SCALE, DISPLAY_NAMES, DISPLAY_ELF,
                                   DISPLAY_INTERVAL, DISPLAY_TITLE, DISPLAY_CLOCK),
    .records = &counts,
    .add_argument = add_argument,
    .emit = counts_emit,
};
