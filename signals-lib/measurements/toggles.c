/* Toggles: the edges and the times of every bit of a design. */
#include <string.h>

#include "base/tree.h"
#include "signals-lib/measurements/counts.h"
#include "signals-lib/results/body.h"
#include "signals-lib/results/result.h"

static bool add_probe(struct planner *planner, const char *text)
{
    const struct scope *scope = planner->scope;
    struct buffer name = { 0 };
    pin_list pins = { 0 };
    bool ok = probes_find(scope->probes, text, &pins);

    if (!ok) {
        char *full = probes_find_loosely(scope->probes, text, &(bool){ false }, planner->err);

        ok = full && probes_find(scope->probes, full, &pins);
        if (ok)
            loose_names_add(scope->loose, scope->notes, text, full);
        else
            error_prefix(planner->err, "toggles takes probes, and patterns such as 'top.cpu.*'");
        free(full);
    }
    for (size_t i = 0; ok && i < pins.count; i++) {
        struct pin pin = pins.items[i];

        if (!(PROBE_WIRES >> probes_entry(scope->probes, pin.entry)->kind & 1))
            ok = FAIL(planner->err,
                      "\"%.200s\" is not made of wires; try pdu history, or for texts, wordmap",
                      text);
        else if (scope_is_clock(scope, pin))
            ok = FAIL(planner->err, "\"%.200s\" is the clock; leave out --clock", text);
        else
            ok = planner_add_plain(planner, pin, probes_name(scope->probes, pin, &name));
    }
    free(pins.items);
    buffer_free(&name);
    return ok;
}

static bool add_argument(struct planner *planner, const char *text)
{
    struct term *term =
        scope_has_probe(planner->scope, text) ? NULL : expression_parse(text, &(struct error){ 0 });
    bool is_range = term && term->kind == TERM_RANGE;
    bool ok = is_range || add_probe(planner, text);

    for (int64_t i = 0; is_range && ok && i <= llabs((int64_t)term->left - term->right); i++) {
        char *bit = memory_format("%s[%" PRId64 "]", term->text,
                                  term->left + (term->left < term->right ? i : -i));

        ok = add_probe(planner, bit);
        free(bit);
    }
    term_free(term);
    return ok;
}

/* A bit that several arguments choose would count twice in its scope, and in a power estimate. */
static bool emit(struct planner *planner, struct buffer *code)
{
    struct plan *plan = planner->plan;
    struct tree seen = { 0 };
    size_t kept = 0;

    if (plan->display.signals.count < 2)
        return counts_emit(planner, code);
    for (size_t i = 0; i < plan->columns.count; i++) {
        struct column column = plan->columns.items[i];

        column.first = kept;
        if (tree_add_text(&seen, column.name))
            plan->columns.items[kept++] = column;
        else
            column_free(&column);
    }
    plan->columns.count = plan->nodes.count = kept;
    tree_free(&seen, free);
    return counts_emit(planner, code);
}

static struct field_value get_low(const struct result *result, size_t unused)
{
    (void)unused;
    return FIELD_WHOLE(result->covered -
                       MIN(result->covered, ((const struct count *)result->data)->active));
}

#define ITEM(index) "json_extract(j.value, '$[" #index "]')"

static const struct field fields[] = {
    { "rises", FIELD_COUNT, field_at, offsetof(struct count, pulses), ITEM(1), "rises_total",
      .help = "Rises of the bit.", .grows = true, .compared = true },
    { "falls", FIELD_COUNT, field_at, offsetof(struct count, falls), ITEM(2), "falls_total",
      .help = "Falls of the bit.", .grows = true },
    { "high", FIELD_LENGTH, field_at, offsetof(struct count, active), ITEM(0) " * num / den",
      "high_*_total", .help = "Time for which the bit was high.", .grows = true },
    { "low", FIELD_LENGTH, get_low, 0, "(ticks - " ITEM(0) " - " ITEM(3) ") * num / den",
      .grows = true },
    { "unknown", FIELD_LENGTH, field_at, offsetof(struct count, unknown), ITEM(3) " * num / den",
      .grows = true, .uncovered = true },
    { "covered", FIELD_LENGTH, .sql = "(ticks - " ITEM(3) ") * num / den" },
    { 0 },
};

static const struct result_type toggle_type = {
    .name = "toggle",
    .fields = fields,
    .one_a_column = true,
    .sql_columns = "start length signal rises falls high low unknown covered display",
    .sql_from = "timed t CROSS JOIN json_each(body) j CROSS JOIN columns c\n"
                "  WHERE kind = 'toggles' AND c.display = t.display AND place = j.key",
};

static void each(struct result *result, result_visitor *visit, void *context)
{
    const struct record *record = result->record;
    static const struct count nothing;
    const struct presence *presences = record->counts.presences;

    result->type = &toggle_type;
    for (size_t i = 0; i < MIN(record->counts.count, result->plan->columns.count); i++) {
        result->column = &result->plan->columns.items[i];
        result->absent = presences && (presences[i].held || presences[i].covered == 0);
        result->data = result->absent ? &nothing : &record->counts.lines[i];
        result->covered = result->absent ? 0 : record_covered(record, i);
        visit(context, result);
    }
}

static void code(struct body *body, const struct plan *plan, struct record *record)
{
    if (!body->out) {
        record->counts.count = plan->columns.count;
        record->counts.lines =
            (void *)buffer_room(body->room, plan->columns.count * sizeof(struct count));
    }
    for (size_t i = 0; i < record->counts.count; i++) {
        struct count count = body->out ? record->counts.lines[i] : (struct count){ 0 };

        body_open(body);
        BODY_FIELD(count.active);
        BODY_FIELD(count.pulses);
        BODY_FIELD(count.falls);
        BODY_FIELD(count.unknown);
        BODY_FIELD(count.ends_unknown);
        body_close(body);
        if (!body->out)
            record->counts.lines[i] = count;
    }
}

static const struct record_class toggles = {
    .type = RECORD_COUNTS,
    .results = (const struct result_type *const[]){ &toggle_type, NULL },
    .each = each,
    .code = code,
    .rescale = counts_rescale,
};

const struct measurement_class toggles_measurement = {
    .name = "toggles",
    .title = "Toggles",
    .synopsis = "SOURCE [PATTERN...]",
    .summary = "every bit of a design: coverage by scope, what never moved, SAIF",
    .example = "pdu toggles soc.fst 'tb.dut.*' --saif dut.saif",
    .label = "Probes",
    .advice = "Names, or patterns such as top.cpu.*, with spaces between.",
    .arguments = ARGUMENTS_ANY,
    .plain_only = true,
    .options = MEASUREMENT_OPTIONS(DISPLAY_TOP, DISPLAY_INTERVAL, DISPLAY_TITLE, DISPLAY_CLOCK),
    .records = &toggles,
    .add_argument = add_argument,
    .emit = emit,
};
