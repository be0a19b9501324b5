/* The functions that make a sensor of a word, of a signal's events, or of another sensor. */
#include <string.h>

#include "signals-lib/function.h"
#include "signals-lib/sensors.h"

static bool gives(uint16_t node, struct node_word *out)
{
    out->sensor = out->derived = true;
    out->bits[0] = node;
    return true;
}

/* A gauge's readings are means, but its word has every value that it took. */
static bool compile_of_readings(const struct function_call *call, enum statistic statistic,
                                struct node_word *out)
{
    const struct probe *probe = call->arguments[0].word->probe;
    const char *name = call->function->name;

    if (!probe)
        return FAIL(call->err,
                    "this has one value an interval, and so no %s within one; give --interval, and "
                    "its history shows the least and the greatest",
                    name);
    if (scope_find_companion(call->scope, probe->name, PROBE_NOW_SUFFIX))
        return FAIL(call->err,
                    "a gauge's readings are means, which hide its peaks; take the %s of its word, "
                    "%.200s" PROBE_NOW_SUFFIX,
                    name, probe->name);
    if (scope_find_companion(call->scope, probe->name, PROBE_EACH_SUFFIX))
        return FAIL(
            call->err,
            "a timer's readings are means, which hide its peaks; the spectrum of %.200s has "
            "its min and max",
            probe->name);
    return gives(circuit_node(call->circuit, INSTRUCTION(STATISTIC, 0, statistic),
                              call->arguments[0].word->bits, 1),
                 out);
}

static bool compile_statistic(const struct function_call *call, struct node_word *out)
{
    enum statistic statistic = *(const enum statistic *)call->function->data;
    const struct node_word *word = call->arguments[0].word;
    const struct argument *on = &call->arguments[1];
    const char *latch = call->arguments[2].text;
    bool readings = word->sensor && !(word->probe && word->probe->kind == PROBE_REAL);
    bool clocked = call->scope->clock != NULL;

    if (latch && !on->term)
        return FAIL(call->err, "latch: says when to read at an event; give on: too");
    if (readings && (on->term || statistic == STATISTIC_SUM))
        return FAIL(call->err, "only a word or a real can be read at events, and this is a sensor; "
                               "leave out on:, or take its mean");
    if (readings && statistic == STATISTIC_MEAN) {
        *out = *word;
        return true;
    }
    if (readings)
        return compile_of_readings(call, statistic, out);
    if (statistic == STATISTIC_SUM && !on->term && word->strobe == ISA_LOW && !clocked)
        return FAIL(call->err, "a sum needs the events at which to read; write sum(W, on: S)");
    if (on->term && !circuit_check_reading(call->circuit, word->strobe, on->node, call->err))
        return false;

    struct sampling sampling = { .strobed = on->term || word->strobe != ISA_LOW,
                                 .strobe = on->term ? on->node : word->strobe,
                                 .before = !clocked && word->strobe == ISA_LOW &&
                                           !(latch && strcmp(latch, "after") == 0) };

    if (statistic == STATISTIC_SUM && !sampling.strobed)
        sampling = (struct sampling){ .strobed = true, .strobe = ISA_HIGH };
    return gives(sensors_statistic(call->circuit, statistic, word, sampling), out);
}

/* Those of a word with a strobe are the ticks that give it a value. */
static bool find_events(const struct function_call *call, uint16_t *out)
{
    const struct node_word *word = call->arguments[0].word;

    *out = word->width == 1 ? word->bits[0] : word->strobe;
    return word->width == 1 || word->strobe != ISA_LOW ||
           FAIL(call->err,
                "%s takes a signal, and this is a word of %zu bits; compare it, as in W == 3, or "
                "write changed(W)",
                call->function->name, word->width);
}

static bool gives_per_time(const struct function_call *call, struct instruction in,
                           enum sensor_units units, struct node_word *out)
{
    return gives(sensors_in_units(call->circuit, circuit_node(call->circuit, in, NULL, 0),
                                  call->scope->timebase.cycles ? UNITS_A_CYCLE : units),
                 out);
}

static bool compile_count(const struct function_call *call, struct node_word *out)
{
    uint16_t signal = ISA_LOW;

    return find_events(call, &signal) &&
           gives(circuit_node(call->circuit, INSTRUCTION(EVENTS, 0, signal, false), NULL, 0), out);
}

static bool compile_rate(const struct function_call *call, struct node_word *out)
{
    uint16_t signal = ISA_LOW;

    return find_events(call, &signal) &&
           gives_per_time(call, INSTRUCTION(EVENTS, 0, signal, true), UNITS_A_SECOND, out);
}

static bool compile_frequency(const struct function_call *call, struct node_word *out)
{
    uint16_t signal = ISA_LOW;

    return find_events(call, &signal) &&
           gives_per_time(call, INSTRUCTION(FREQUENCY, 0, signal), UNITS_HERTZ, out);
}

/* clang-format off */
#define OF_WORD(which) \
    { { .kind = PARAMETER_VALUE }, { .kind = PARAMETER_SIGNAL, .name = "on" }, \
      { .kind = PARAMETER_TEXT, .name = "latch", .choices = "before|after" } }, \
    &(const enum statistic){ which }
#define OF_EVENTS { { .kind = PARAMETER_WIDE } }, NULL

static const struct function functions[] = {
    { "mean", GIVES_NUMBER, compile_statistic, "mean(W, on: S)",
      "a sensor: W's mean over time, or at events of S", OF_WORD(STATISTIC_MEAN) },
    { "min", GIVES_NUMBER, compile_statistic, "min(W, on: S)",
      "a sensor: W's least value", OF_WORD(STATISTIC_MIN) },
    { "max", GIVES_NUMBER, compile_statistic, "max(W, on: S)",
      "a sensor: W's greatest value", OF_WORD(STATISTIC_MAX) },
    { "sum", GIVES_NUMBER, compile_statistic, "sum(W, on: S)",
      "a sensor: the sum of W at the events of S", OF_WORD(STATISTIC_SUM) },
    { "count", GIVES_NUMBER, compile_count, "count(S)",
      "a sensor: the events of S", OF_EVENTS },
    { "rate", GIVES_NUMBER, compile_rate, "rate(S)",
      "a sensor: the events of S a second", OF_EVENTS },
    { "frequency", GIVES_NUMBER, compile_frequency, "frequency(S)",
      "a sensor: S's whole periods, over their length", OF_EVENTS },
    { 0 },
};
/* clang-format on */

const struct function *number_functions(void)
{
    return functions;
}
