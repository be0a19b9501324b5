#include "signals-lib/sensors.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "signals-lib/logic.h"

uint16_t sensors_in_units(struct circuit *circuit, uint16_t sensor, enum sensor_units units)
{
    return units ? circuit_node(circuit, INSTRUCTION(UNITS_OF, 0, sensor, units), NULL, 0) : sensor;
}

/* Returns how many there are; the sign comes first. */
static size_t connect_real(struct circuit *circuit, const struct probe *probe, uint16_t *bits)
{
    size_t width = probe_real_bits(probe);

    for (size_t i = 0; i < width; i++)
        bits[width - 1 - i] =
            circuit_node(circuit, INSTRUCTION(CONNECT, 0, probe->id + i), NULL, 0);
    return width;
}

static uint16_t gather(struct circuit *circuit, enum statistic statistic, enum number_form form,
                       const uint16_t *bits, size_t width, struct sampling sampling)
{
    return circuit_node(circuit,
                        sampling.strobed ? INSTRUCTION(STROBED, 0, sampling.strobe, statistic, form,
                                                       sampling.before)
                                         : INSTRUCTION(STATISTIC, 0, statistic, form),
                        bits, width);
}

static uint16_t gather_real(struct circuit *circuit, enum statistic statistic,
                            const struct probe *probe, struct sampling sampling)
{
    uint16_t bits[ISA_WORD_BITS];
    size_t width = connect_real(circuit, probe, bits);

    return sensors_in_units(circuit, gather(circuit, statistic, FORM_REAL, bits, width, sampling),
                            probe->units);
}

uint16_t sensors_connect(struct circuit *circuit, const struct probe *probe)
{
    if (probe->kind == PROBE_REAL)
        return gather_real(circuit, STATISTIC_MEAN, probe, (struct sampling){ 0 });
    return sensors_in_units(
        circuit, circuit_node(circuit, INSTRUCTION(SENSOR, 0, probe->id), NULL, 0), probe->units);
}

uint16_t sensors_statistic(struct circuit *circuit, enum statistic statistic,
                           const struct node_word *word, struct sampling sampling)
{
    if (word->probe)
        return gather_real(circuit, statistic, word->probe, sampling);
    return gather(circuit, statistic, word->is_signed ? FORM_SIGNED : FORM_UNSIGNED, word->bits,
                  word->width, sampling);
}

void sensors_take_mean(struct circuit *circuit, struct node_word *word)
{
    uint16_t mean =
        sensors_statistic(circuit, STATISTIC_MEAN, word,
                          (struct sampling){ word->strobe != ISA_LOW, word->strobe, false });

    *word = (struct node_word){ .width = 1, .sensor = true, .derived = true, .bits = { mean } };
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

/* Reals rise as their keys do: the bits, with the sign turned, and below 0 all the others too. */
static void key_of_real(struct circuit *circuit, const struct probe *probe, struct node_word *out)
{
    out->width = connect_real(circuit, probe, out->bits);
    for (size_t i = 1; i < out->width; i++)
        out->bits[i] = circuit_gate(circuit, ISA_XOR, out->bits[i], out->bits[0]);
    out->bits[0] = circuit_not(circuit, out->bits[0]);
}

static void key_of_limit(double limit, const struct probe *probe, struct node_word *out)
{
    uint32_t single = 0;

    memcpy(&single, &(float){ (float)limit }, sizeof single);

    uint64_t bits = probe->single ? single : real_to_bits(limit);
    bool negative = signbit(limit);

    out->width = probe_real_bits(probe);
    for (size_t i = 0; i < out->width; i++)
        out->bits[i] =
            (bits >> (out->width - 1 - i) & 1) != (negative || i == 0) ? ISA_HIGH : ISA_LOW;
}

/* Low for NAN. The two zeros have keys of their own, so a range takes both. */
static uint16_t real_between(struct circuit *circuit, const struct probe *probe, double least,
                             double most)
{
    struct node_word *keys = memory_new(3, sizeof *keys);

    key_of_real(circuit, probe, &keys[0]);
    key_of_limit(least == 0 ? -0.0 : least, probe, &keys[1]);
    key_of_limit(most == 0 ? 0.0 : most, probe, &keys[2]);

    uint16_t above = logic_compare(circuit, &keys[0], ">=", &keys[1]);
    uint16_t below = logic_compare(circuit, &keys[0], "<=", &keys[2]);

    free(keys);
    return circuit_gate(circuit, ISA_AND, above, below);
}

static bool is_real(const struct node_word *sensor)
{
    return sensor->probe && sensor->probe->kind == PROBE_REAL;
}

bool sensors_take_bits(struct circuit *circuit, struct node_word *sensor)
{
    if (!is_real(sensor))
        return false;
    sensor->width = connect_real(circuit, sensor->probe, sensor->bits);
    sensor->word = true;
    return true;
}

static uint16_t between(struct circuit *circuit, const struct node_word *sensor, double least,
                        double most)
{
    if (is_real(sensor))
        return real_between(circuit, sensor->probe, least, most);
    return circuit_node(
        circuit, INSTRUCTION(BETWEEN, 0, sensor->bits[0], real_to_bits(least), real_to_bits(most)),
        NULL, 0);
}

/* The next value that the sensor can have. So a sample of 0.1 in 32 bits is not above 0.1. */
static double next_value(const struct node_word *sensor, double limit, double towards)
{
    return is_real(sensor) && sensor->probe->single
               ? (double)nextafterf((float)limit, (float)towards)
               : nextafter(limit, towards);
}

bool sensors_compare(struct circuit *circuit, const struct node_word *sensor,
                     const struct term *comparison, uint16_t *out, struct error *err)
{
    const struct term *second = comparison->parts.items[1];
    const char *sign = comparison->text;
    const double endless = (double)INFINITY;
    double limit = 0;

    if (sensor->derived)
        return FAIL(
            err, "this has one value an interval, and so makes no wire; compare the word or sensor "
                 "itself, or test it with --expect 'value > 5', or with value() in a program");
    if (second->kind != TERM_LITERAL)
        return FAIL(err, "a sensor is compared with a number, as in cpu.busy > 0.9");
    if (!sensors_parse_number(second->text, &limit, err))
        return false;

    bool strict = !text_is_one_of(sign, "<= >=");
    double under = strict ? next_value(sensor, limit, -endless) : limit;
    double over = strict ? next_value(sensor, limit, endless) : limit;

    if (*sign == '=')
        *out = between(circuit, sensor, limit, limit);
    else
        *out = circuit_gate(circuit, ISA_OR,
                            *sign == '>' ? ISA_LOW : between(circuit, sensor, -endless, under),
                            *sign == '<' ? ISA_LOW : between(circuit, sensor, over, endless));
    if (is_real(sensor))
        *out = circuit_tristate(circuit, *out,
                                circuit_not(circuit, between(circuit, sensor, -endless, endless)));
    return true;
}

struct listing {
    struct scope scope;
    word_list *out;
    bool of_buses;
};

/* What means nothing by itself is the name of a value. */
static bool list_line(const struct term *name, void *context)
{
    struct listing *listing = context;
    const struct definition *definition = library_find(listing->scope.library, name->text);
    char *quoted = expression_quote(name->text);
    char *text = name->kind == TERM_NAME ? memory_text(name->text)
                 : name->left == name->right
                     ? memory_format("%s[%d]", quoted, name->left)
                     : memory_format("%s[%d:%d]", quoted, name->left, name->right);
    struct node_word value;

    if (scope_check(&listing->scope, text, false, &value, &(struct error){ 0 })) {
        if ((!value.sensor || is_real(&value)) &&
            !(listing->of_buses && definition && definition->bus))
            words_add(listing->out, text);
        else if (definition)
            term_visit_names(definition->term, list_line, listing);
    }
    free(text);
    free(quoted);
    return true;
}

static void list_lines(const struct scope *scope, const char *text, bool of_buses, word_list *out)
{
    struct listing listing = { *scope, out, of_buses };
    size_t had = out->count;
    struct term *term = !scope_has_probe(scope, text) && (scope_is_sensor(scope, text) ||
                                                          (of_buses && scope_is_bus(scope, text)))
                            ? term_parse(text, &(struct error){ 0 })
                            : NULL;

    listing.scope.notes = NULL;
    if (term)
        term_visit_names(term, list_line, &listing);
    if (out->count == had)
        words_add(out, text);
    term_free(term);
}

void sensors_list_lines(const struct scope *scope, const char *text, word_list *out)
{
    list_lines(scope, text, false, out);
}

void sensors_list_wiring(const struct scope *scope, const char *text, word_list *out)
{
    word_list lines = { 0 };

    list_lines(scope, text, true, &lines);
    for (size_t i = 0; i < lines.count; i++)
        if (words_find(out, lines.items[i]) == out->count)
            words_add(out, lines.items[i]);
    words_free(&lines);
}

struct label sensors_range(const struct probe *probe)
{
    if (!probe->ranged)
        return label_printf("%s", "");
    return label_printf(", seen from %.4g to %.4g%s%s", probe->least, probe->most,
                        probe->units ? " " : "", sensor_units_name(probe->units));
}

bool sensors_refuse_real(const struct probe *probe, struct error *err)
{
    struct label middle =
        label_printf("%.2g", probe->ranged ? probe->least / 2 + probe->most / 2 : 0.5);
    char *name = expression_quote(probe->name);

    error_set(err,
              "\"%.100s\" is analog%s; say above which it is high, as in --threshold %s%s or "
              "'%.100s > %s', or name it in activity, history or state for its values",
              probe->name, sensors_range(probe).text, middle.text, sensor_units_name(probe->units),
              name, middle.text);
    free(name);
    return false;
}
