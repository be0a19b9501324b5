#include "pdu/measure/gates/gates.h"

#include <stdarg.h>
#include <stdio.h>

#include "pdu/output/messages.h"

void gates_free(struct gates *gates)
{
    for (size_t i = 0; i < gates->list.count; i++) {
        struct gate *gate = gates->list.items[i];

        free(gate->group);
        free(gate->name);
        words_free(&gate->findings);
        free(gate->command);
        free(gate);
    }
    free(gates->list.items);
    words_free(&gates->reading);
    *gates = (struct gates){ 0 };
}

struct gate *gates_add(struct gates *gates, const char *group, const char *name)
{
    struct gate *gate = NEW(struct gate);

    *gate = (struct gate){ .group = memory_text(group), .name = memory_text(name) };
    ARRAY_PUSH(gates->list, gate);
    return gate;
}

void gate_find(struct gate *gate, enum gate_outcome outcome, const char *format, ...)
{
    struct error finding;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(finding.text, sizeof finding.text, format, arguments);
    va_end(arguments);
    words_add(&gate->findings, finding.text);
    gate->failed |= outcome == GATE_FAILED;
    gate->outcome = MAX(gate->outcome, outcome);
}

enum gate_outcome gates_outcome(const struct gates *gates)
{
    enum gate_outcome outcome = GATE_PASSED;

    for (size_t i = 0; i < gates->list.count; i++)
        outcome = MAX(outcome, gates->list.items[i]->outcome);
    return outcome;
}

void gates_print(const struct gates *gates, const char *fault)
{
    for (size_t i = 0; i < gates->list.count; i++) {
        const struct gate *gate = gates->list.items[i];

        for (size_t j = 0; j < gate->findings.count && (gate->failed || !fault); j++)
            messages_say(gate->findings.items[j]);
        if (gate->command)
            messages_suggest("to see it", gate->command);
    }
}
