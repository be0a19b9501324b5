#include "signals-lib/sensors.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

uint16_t sensors_connect(struct circuit *circuit, const struct probe *probe)
{
    return circuit_node(circuit, INSTRUCTION(SENSOR, 0, probe->id), NULL, 0);
}

bool sensors_parse_number(const char *text, double *out, struct error *err)
{
    bool negative = *text == '-';
    char *unit = NULL;
    struct duration time;

    *out = strtod(text, &unit);
    if (isfinite(*out) && (!*unit || strcmp(unit, "%") == 0)) {
        *out /= *unit ? 100 : 1;
        return true;
    }
    if (!units_parse_time(text + negative, &time, err))
        return FAIL(err, "\"%.60s\" is no number; write such as 2.5, 1e6, 40%% or 5ms", text);
    *out = (negative ? -1 : 1) * quotient_to_double(time.value.num, time.value.den);
    return true;
}

bool sensors_constant(struct circuit *circuit, const char *text, uint16_t *out, struct error *err)
{
    double number = 0;

    if (!sensors_parse_number(text, &number, err))
        return false;
    *out = circuit_node(circuit, INSTRUCTION(FORMULA, 0, OPERATION_CONSTANT, real_to_bits(number)),
                        NULL, 0);
    return true;
}

uint16_t sensors_operate(struct circuit *circuit, const char *name, uint16_t left, uint16_t right)
{
    static const char *const names[OPERATIONS] = { "", "+", "-", "*", "/", "min", "max" };
    enum operation operation = OPERATION_ADD;

    while (operation < OPERATION_MAX && strcmp(names[operation], name) != 0)
        operation++;
    return circuit_node(circuit, INSTRUCTION(FORMULA, 0, operation), (uint16_t[]){ left, right },
                        2);
}

static uint16_t between(struct circuit *circuit, uint16_t sensor, double least, double most)
{
    return circuit_node(
        circuit, INSTRUCTION(BETWEEN, 0, sensor, real_to_bits(least), real_to_bits(most)), NULL, 0);
}

bool sensors_compare(struct circuit *circuit, const struct node_word *sensor,
                     const struct term *comparison, uint16_t *out, struct error *err)
{
    const struct term *second = comparison->parts.items[1];
    const char *sign = comparison->text;
    const double endless = (double)INFINITY;
    uint16_t node = sensor->bits[0];
    double limit = 0;

    if (sensor->derived)
        return FAIL(err, "a formula has one value an interval, and so makes no wire; compare a "
                         "sensor of the source, or use value() in a program's rule");
    if (second->kind != TERM_LITERAL)
        return FAIL(err, "a sensor is compared with a number, as in cpu.busy > 0.9");
    if (!sensors_parse_number(second->text, &limit, err))
        return false;

    bool strict = !text_is_one_of(sign, "<= >=");
    double under = strict ? nextafter(limit, -endless) : limit;
    double over = strict ? nextafter(limit, endless) : limit;

    if (*sign == '=')
        *out = between(circuit, node, limit, limit);
    else
        *out = circuit_gate(circuit, ISA_OR,
                            *sign == '>' ? ISA_LOW : between(circuit, node, -endless, under),
                            *sign == '<' ? ISA_LOW : between(circuit, node, over, endless));
    return true;
}
