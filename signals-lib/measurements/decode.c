/* Decode: each transfer of some buses, and for each interval, what their traffic came to. */
#include "signals-lib/measurements/decode.h"

#include "signals-lib/function.h"
#include "signals-lib/planner.h"
#include "signals-lib/results/body.h"

static bool add_argument(struct planner *planner, const char *text)
{
    struct plan *plan = planner->plan;
    struct node_word value;

    if (bus_find(text) && !scope_has_name(planner->scope, text))
        return FAIL(planner->err, "a bus needs its lines; write %s, or see what \"pdu scan\" finds",
                    function_find(text)->synopsis);
    if (!compiler_wide_value(planner->compiler, text, &value, planner->err))
        return false;

    const struct bus_use *use = circuit_find_bus(planner->circuit, value.bits[0]);

    if (!use || value.width > 1)
        return FAIL(planner->err,
                    "\"%.200s\" is not a bus; write one such as 'uart(RX, baud: 9600)' or "
                    "'i2c(SCL, SDA)', without a field. \"pdu scan\" finds them",
                    text);
    if (!planner_add_column(planner, text, &value))
        return false;
    plan->columns.items[plan->columns.count - 1].bus =
        memory_copy(&use->config, sizeof use->config);
    return true;
}

static bool emit(struct planner *planner, struct buffer *code)
{
    const struct plan *plan = planner->plan;
    bool timed = plan->display.options[DISPLAY_TIMING] != NULL;
    bool has_timings = false;

    for (size_t i = 0; i < plan->columns.count; i++) {
        if (!plan->columns.items[i].bus)
            return FAIL(planner->err, "a pattern picks probes, and not buses; name each bus");
        has_timings |= plan->columns.items[i].bus->bus->timings[0] != NULL;
    }
    if (timed && !has_timings)
        return FAIL(planner->err, "--timing: no limits are known for %s(); leave it out",
                    plan->columns.items[0].bus->bus->name);
    instruction_encode_list(
        code, INSTRUCTION(TRANSFERS, plan->unit, TRANSFERS_LISTED | (timed ? TRANSFERS_TIMED : 0)),
        plan->nodes.items, plan->nodes.count);
    return true;
}

static void each(struct result *result, result_visitor *visit, void *context)
{
    const struct record *record = result->record;

    if (decode_place(record) >= result->plan->columns.count)
        return;
    result->column += decode_place(record);
    (record->type == RECORD_TRANSFER ? transfer_each : traffic_each)(result, visit, context);
}

/* [0 for a transfer or 1 for traffic, the column, ...] */
static void code(struct body *body, const struct plan *plan, struct record *record)
{
    bool traffic = body_number(body, record->type == RECORD_TRAFFIC) != 0;
    u128 place = body_number(body, body->out ? decode_place(record) : 0);

    body->failed |= place >= plan->columns.count;
    record->type = traffic ? RECORD_TRAFFIC : RECORD_TRANSFER;
    if (!body->out && traffic)
        record->traffic = (struct traffic){ .place = (uint16_t)place };
    else if (!body->out)
        record->transfer = (struct transfer){ .place = (uint16_t)place };
    if (traffic)
        traffic_code(body, plan, record);
    else
        transfer_code(body, &record->transfer);
}

static void move(struct record *record, tick_map *map, const void *context)
{
    for (size_t i = 0; record->type == RECORD_TRAFFIC && i < BUS_TIMINGS_MAX; i++) {
        struct bus_timing *timing = &record->traffic.timings[i];

        timing->min.at = map(context, timing->min.at);
        timing->max.at = map(context, timing->max.at);
    }
}

/* The timings stay in their own ticks, which their verdicts depend on. */
static void rescale(struct record *record, struct ratio factor, uint64_t covered)
{
    (void)covered;
    if (record->type == RECORD_TRAFFIC)
        record->traffic.busy = MIN(ratio_floor(factor, record->traffic.busy), record->covered);
}

static const struct record_class transfers = {
    .type = RECORD_TRANSFER,
    .listed = true,
    .results =
        (const struct result_type *const[]){ &transfer_type, &timing_type, &traffic_type, NULL },
    .each = each,
    .code = code,
    .move = move,
    .rescale = rescale,
};

const struct measurement_class decode_measurement = {
    .name = "decode",
    .title = "Decode",
    .synopsis = "SOURCE BUS... [--timing]",
    .summary = "what was said: each transfer of a bus, then load and errors",
    .example = "pdu decode test:board 'i2c(SCL, SDA)' 'uart(TX, baud: 115200)' --for 20ms",
    .label = "Buses",
    .advice = "Buses of the library, or such as 'i2c(SCL, SDA)', with spaces between.",
    .arguments = ARGUMENTS_SOME,
    .options = MEASUREMENT_OPTIONS(DISPLAY_TIMING, DISPLAY_INTERVAL, DISPLAY_TITLE, DISPLAY_CLOCK),
    .records = &transfers,
    .add_argument = add_argument,
    .emit = emit,
};
