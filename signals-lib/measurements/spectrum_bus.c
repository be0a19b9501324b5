/* The spectrum of a bus times its transfers. Its own fields are those of the transfer timed. */
#include <string.h>

#include "signals-lib/logic.h"
#include "signals-lib/measurements/spectrum.h"
#include "signals-lib/planner.h"

const struct bus_use *spectrum_bus(const struct planner *planner)
{
    const struct plan *plan = planner->plan;

    return plan->columns.items[0].width == 1 && !plan->display.options[DISPLAY_TO] &&
                   !plan->display.options[DISPLAY_DUTY]
               ? circuit_find_bus(planner->circuit, plan->nodes.items[0])
               : NULL;
}

static uint16_t strobe_of(const struct planner *planner, const struct bus_use *bus, size_t field)
{
    return circuit_node(planner->circuit, INSTRUCTION(STROBE, 0, bus->node, field), NULL, 0);
}

/* The text is a field's name, or an expression that ends in one and is that very field. */
size_t spectrum_bus_field(const struct planner *planner, const char *text)
{
    const struct bus_use *bus = spectrum_bus(planner);
    const char *dot = strrchr(text, '.');
    int found = bus ? bus_find_field(bus->config.bus, dot ? dot + 1 : text) : -1;
    size_t field = (size_t)MAX(found, BUS_BUSY);
    struct node_word value;

    if (found < 0 || bus_field_width(&bus->config, field) == 0 ||
        (field != BUS_ERROR && bus->config.bus->fields[field].kind < BUS_FIELD_WORDS))
        return BUS_BUSY;
    if (!dot)
        return field;
    if (!compiler_value(planner->compiler, text, &value, &(struct error){ 0 }))
        return BUS_BUSY;

    uint16_t top = strobe_of(planner, bus, field);

    if (field != BUS_ERROR) {
        size_t bit = bus_field_width(&bus->config, field) - 1;

        top = logic_once_given(
            planner->circuit,
            circuit_node(planner->circuit, INSTRUCTION(FIELD, 0, bus->node, field, bit), NULL, 0),
            top);
    }
    return value.bits[0] == top ? field : BUS_BUSY;
}

/* The unit reads none of its nodes. They only tell one field's plan from another's. */
bool spectrum_add_bus_field(struct planner *planner, const char *name, size_t field)
{
    const struct bus_use *bus = spectrum_bus(planner);
    struct node_word value = { .width = bus_field_width(&bus->config, field) };
    struct plan *plan = planner->plan;

    value.word = value.width > 1;
    value.bits[0] = strobe_of(planner, bus, field);
    if (!planner_add_column(planner, name, &value))
        return false;
    if (field != BUS_ERROR)
        return true;

    struct column *column = &plan->columns.items[plan->columns.count - 1];

    value_names_free(column->names);
    column->names = value_names_new(NAMES_OF_VALUES);
    for (enum bus_error error = BUS_OK; error < BUS_ERRORS; error++)
        value_names_add(
            column->names,
            (struct value_name){ error, error, error, error ? bus_error_name(error) : "none" });
    return true;
}

size_t spectrum_bus_key(const struct planner *planner)
{
    const char *by = planner->plan->display.options[DISPLAY_BY];
    const struct bus_use *bus = spectrum_bus(planner);

    return !bus ? BUS_BUSY : by ? spectrum_bus_field(planner, by) : bus_key(&bus->config);
}
