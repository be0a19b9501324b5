#include "pdu/lang/runtime/bus_rules.h"

#include <string.h>

#include "base/text.h"
#include "pdu/lang/runtime/schedule.h"

#define NAME "transfer"

bool bus_rules_concern(const struct runtime *runtime, struct value value)
{
    return runtime->wires && (value.type == TYPE_SIGNAL || value.type == TYPE_STRING) &&
           scope_is_bus(runtime->origin->scope,
                        value.type == TYPE_SIGNAL ? value.signal->text : value.string->text);
}

void bus_rules_bind(struct syntax *body)
{
    if (body->kind != SYNTAX_SIGNAL) {
        for (size_t i = 0; i < body->parts.count; i++)
            bus_rules_bind(syntax_part(body, i));
    } else if (strcmp(body->text, NAME) == 0) {
        syntax_become(body, SYNTAX_BUILTIN, NULL);
        body->index = builtin_find(NAME, true);
    } else if (text_starts_with(body->text, NAME ".")) {
        struct syntax *record = syntax_new(SYNTAX_BUILTIN, body->place);

        record->index = builtin_find(NAME, true);
        syntax_become(body, SYNTAX_FIELD, memory_text(body->text + strlen(NAME ".")));
        ARRAY_PUSH(body->parts, record);
    }
}

bool bus_rules_set_up(struct runtime *runtime, struct active_rule *active, struct value bus,
                      bool stops, struct error *err)
{
    struct signal *signal = signals_of(runtime->signals, bus, err);

    if (!signal || !runtime_compile(runtime, signal, err) || !runtime_reach(runtime, err))
        return false;

    uint16_t node = signal->nodes.items[0];
    struct circuit *circuit = wires_circuit(runtime->wires);
    size_t field = bus_field_count(circuit_find_bus(circuit, node)->config.bus);
    uint16_t recorded = circuit_node(circuit, INSTRUCTION(STROBE, 0, node, field), NULL, 0);

    active->bus = signal;

    struct watch *watch = wires_watch(runtime->wires, recorded, err);

    active->transfers = watch ? wires_queue(runtime->wires, node, watch, err) : NULL;
    if (!active->transfers)
        return false;
    active->watch = watch;
    signal->looked_at = signal->fixed = true;
    active->watch->holders++;
    active->watch->stoppers += stops;
    return true;
}

bool bus_rules_take_next(const struct runtime *runtime, struct active_rule *active)
{
    struct record transfer;

    if (active->untaken <= runtime->now)
        active->taken = 0;
    active->untaken = runtime->now + 1;
    if (!bus_queue_find(active->transfers, runtime->now, active->taken, &transfer))
        return false;
    active->taken++;
    return true;
}

enum { FIRST_NAMES = 7, NAMES_MAX = FIRST_NAMES + BUS_FIELDS_MAX + BUS_LANES + 1 };

/* Those of the JSON record, and for each lane, its words as a list. They must last. */
static const char *const *names_of(const struct bus_info *bus)
{
    static const char *const first[FIRST_NAMES] = { "type",   "signal", "unit",     "start",
                                                    "length", "error",  "continued" };
    static const char *(*known)[NAMES_MAX];

    if (!known)
        known = memory_new(bus_table_size, sizeof *known);

    const char **names = known[bus - bus_table];
    size_t count = FIRST_NAMES;

    if (names[0])
        return names;
    memcpy(names, first, sizeof first);
    for (const struct bus_field *field = bus->fields; field->name; field++) {
        if (field->kind >= BUS_FIELD_WORDS)
            names[count++] = field->name;
        if (field->kind == BUS_FIELD_WORDS)
            names[count++] = memory_format("%s_words", field->name);
    }
    return names;
}

static void add_lane(struct value record, const struct transfer *transfer, size_t lane)
{
    bool given = transfer_has(transfer, BUS_DATA + lane);
    struct value words = given ? value_list() : VALUE_NONE;
    struct buffer text = { 0 };

    if (given)
        transfer_add_words(&text, transfer, lane);
    for (size_t i = 0; given && i < transfer->word_count; i++)
        value_add(words, VALUE_WHOLE(transfer_word(transfer, lane, i)));
    value_add(record, given ? value_string(buffer_text(&text)) : VALUE_NONE);
    value_add(record, words);
    buffer_free(&text);
}

BUILTIN(transfer)
{
    const struct runtime *runtime = call->runtime;
    const struct active_rule *rule = schedule_active_rules(runtime->schedule)->present;
    struct record found;

    if (!rule || !rule->transfers ||
        !bus_queue_find(rule->transfers, runtime->now, rule->taken - 1, &found))
        return call_gives(call, VALUE_NONE);

    const struct transfer *transfer = &found.transfer;
    const struct bus_info *bus = bus_find_opcode(transfer->opcode);
    struct value record = call->result = value_record(names_of(bus));

    value_add(record, value_string(NAME));
    value_add(record, value_string(rule->bus->text));
    value_add(record, value_string(timebase_unit(&runtime->info->timebase)));
    value_add(record, scale_moment(&runtime->scale, found.start));
    value_add(record, scale_length(&runtime->scale, found.end - found.start, 1));
    value_add(record, transfer->error ? value_string(bus_error_name(transfer->error)) : VALUE_NONE);
    value_add(record, VALUE_TRUTH(transfer->continued));
    for (size_t i = 0; bus->fields[i].name; i++) {
        enum bus_field_kind kind = bus->fields[i].kind;

        if (kind == BUS_FIELD_WORDS)
            add_lane(record, transfer, i - BUS_DATA);
        else if (kind > BUS_FIELD_WORDS)
            value_add(record, !transfer_has(transfer, i) ? VALUE_NONE
                              : kind == BUS_FIELD_FLAG   ? VALUE_TRUTH(transfer->values[i] != 0)
                                                         : VALUE_WHOLE(transfer->values[i]));
    }
    return value_check_memory(0, call->err);
}
