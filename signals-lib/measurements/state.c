/* State: the lines at each trigger. */
#include "signals-lib/planner.h"
#include "signals-lib/results/body.h"
#include "signals-lib/results/record_names.h"

static bool add_argument(struct planner *planner, const char *text)
{
    struct node_word value;

    return compiler_line(planner->compiler, text, &value, planner->err) &&
           planner_add_column(planner, text, &value);
}

static bool emit(struct planner *planner, struct buffer *code)
{
    struct plan *plan = planner->plan;
    size_t lines = plan->nodes.count;

    if (!planner_option_signal(planner, DISPLAY_TRIGGER, &plan->trigger))
        return false;
    instruction_encode_list(code, INSTRUCTION(WATCH, plan->unit, plan->trigger, plan->states),
                            plan->nodes.items, lines);
    return true;
}

static const struct field fields[] = {
    { "time", FIELD_MOMENT, field_at, offsetof(struct record, start), .sql = "start" },
    { "values", FIELD_COLUMNS, field_at, .argument = offsetof(struct record, start) },
    { "value", FIELD_WORD, .sql = "j.value" },
    { "names", FIELD_COLUMNS, field_at, offsetof(struct record, start), .is_of = plan_has_names,
      .is_name = true },
    { "name", FIELD_TEXT, .sql = SQL_NAME("c.place", "j.value") },
    { 0 },
};

static const struct result_type state_type = {
    .name = "state",
    .fields = fields,
    .sql_columns = "time signal value display",
    .sql_from = "timed t CROSS JOIN json_each(body) j CROSS JOIN columns c\n"
                "  WHERE kind = 'state' AND c.display = t.display AND place = j.key",
};

static void each(struct result *result, result_visitor *visit, void *context)
{
    result->data = result->record;
    visit(context, result);
}

static void write_values(struct body *body, const struct plan *plan, const struct record *record)
{
    for (size_t i = 0; i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];

        if (!body_unknown(body, column_unknown(column, record) != 0))
            body_write_column(body, column, record);
    }
}

/* Of a word that was unknown, it is not recorded which bits were. */
static void read_values(struct body *body, const struct plan *plan, struct record *record)
{
    struct state_lines *room = (void *)buffer_room(body->room, sizeof *room);
    size_t lines = 0;

    for (size_t i = 0; i < plan->columns.count; i++)
        lines = MAX(lines, plan->columns.items[i].first + plan->columns.items[i].width);
    record_clear_lines(record, room, lines);
    for (size_t i = 0; i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];
        bool unknown = body_unknown(body, false);

        for (size_t bit = 0; unknown && bit < column->width; bit++)
            record_set_line(record, room, column->first + bit, true, true);
        if (!unknown)
            body_read_column(body, column, record, room);
    }
}

static void code(struct body *body, const struct plan *plan, struct record *record)
{
    if (body->out)
        write_values(body, plan, record);
    else
        read_values(body, plan, record);
}

static const struct record_class states = {
    .type = RECORD_STATE,
    .momentary = true,
    .results = (const struct result_type *const[]){ &state_type, NULL },
    .each = each,
    .code = code,
};

static bool takes_events(const struct display *display)
{
    return display->options[DISPLAY_TRIGGER] != NULL;
}

const struct measurement_class state_measurement = {
    .name = "state",
    .title = "State",
    .synopsis = "SOURCE [SIGNAL|WORD...] --trigger SIGNAL",
    .summary = "what happened: the lines at each trigger",
    .example = "pdu state bus.sr 'A[15:0]' 'D[7:0]' --trigger '!/WR' --count 4",
    .label = "Lines",
    .advice = "Signals, and words such as A[15:0], with spaces between. Or pick at the right.",
    .arguments = ARGUMENTS_ANY,
    .takes_words = true,
    .options = MEASUREMENT_OPTIONS(DISPLAY_TRIGGER, DISPLAY_COUNT, DISPLAY_NAMES, DISPLAY_ELF,
                                   DISPLAY_INTERVAL, DISPLAY_TITLE, DISPLAY_CLOCK),
    .records = &states,
    .takes_events = takes_events,
    .add_argument = add_argument,
    .emit = emit,
};
