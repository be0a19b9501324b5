#include "dcu/sources/formats/dump.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

void dump_close(struct dump *dump)
{
    buffer_free(&dump->scope);
    buffer_free(&dump->probe_name);
    free(dump->scope_sizes.items);
    free(dump->comparators.items);
    words_free(&dump->real_names);
    text_states_free(&dump->states);
    free(dump->fired.items);
}

bool dump_is_wanted(const struct dump_variable *variable, const struct demand *demand)
{
    if (variable->kind == PROBE_REAL)
        return demand_has_lane(demand, variable->lane);
    return variable->kind != PROBE_NUMBER &&
           demand_has_any(demand, variable->lane, 2 * dump_lanes(variable->width));
}

void dump_start_variable(struct dump *dump, struct dump_variable *variable)
{
    uint32_t lanes = variable->kind == PROBE_WIRE ? dump_lanes(variable->width) : 0;

    for (uint32_t lane = variable->lane; lane < variable->lane + lanes; lane++)
        chunk_writer_set_twin(dump->out, lane, lane + lanes, UINT64_MAX);
    if (variable->kind == PROBE_REAL)
        dump_set_real(dump, variable, (double)NAN);
    variable->unknown = true;
}

static bool is_high(char digit)
{
    return digit == '1' || (digit | 0x20) == 'h';
}

bool dump_is_unknown(char digit)
{
    return !is_high(digit) && digit != '0' && (digit | 0x20) != 'l';
}

void dump_set_known(struct dump *dump, struct dump_variable *variable)
{
    uint32_t lanes = dump_lanes(variable->width);
    bool plain = lanes == 1 && !variable->real && !dump_is_text(variable);

    for (uint32_t lane = variable->lane; variable->unknown && lane < variable->lane + lanes; lane++)
        chunk_writer_set_twin(dump->out, lane, lane + lanes, 0);
    variable->unknown = false;
    variable->plain_below = plain ? add_saturating(low_bits(variable->width), 1) : 0;
}

/* A short value is padded with unknown bits if it starts with one, else with 0. */
static void set_wire(struct dump *dump, struct dump_variable *variable, const char *digits,
                     size_t length)
{
    uint32_t lanes = dump_lanes(variable->width);
    bool unknown = false;

    for (size_t i = 0; i < length && !unknown; i++)
        unknown = dump_is_unknown(digits[i]);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        size_t count = length > (size_t)64 * lane ? MIN(length - (size_t)64 * lane, 64) : 0;
        uint64_t unknowns = dump_is_unknown(*digits) ? ~low_bits(count) : 0;
        uint64_t highs = 0;

        for (size_t bit = 0; bit < count; bit++) {
            char digit = digits[length - 1 - (size_t)64 * lane - bit];

            highs |= (uint64_t)is_high(digit) << bit;
            unknowns |= (uint64_t)(unknown && dump_is_unknown(digit)) << bit;
        }
        chunk_writer_set(dump->out, variable->lane + lane, highs);
        if (unknown)
            chunk_writer_set_twin(dump->out, variable->lane + lane, variable->lane + lanes + lane,
                                  unknowns);
    }
    if (unknown) {
        variable->unknown = true;
        variable->plain_below = 0;
    } else {
        dump_set_known(dump, variable);
    }
}

/* An event is a pulse of one tick. */
static void fire(struct dump *dump, struct dump_variable *event)
{
    uint64_t now = dump->out->now;

    /* Icarus restates an event as 1. Only a second 1 is one that has fired. */
    if (dump->restating && event->restated != dump->restatements) {
        event->restated = dump->restatements;
        return;
    }
    if (event->high_until > now)
        return;
    if (event->high_until == now && now > 0 && !dump->told_of_events) {
        dump->told_of_events = true;
        chunk_writer_note(dump->out,
                          "%s%s: an event fires on two ticks in a row, and such pulses count as "
                          "one; dump with a finer timescale",
                          dump->name,
                          dump->line ? label_printf(":%" PRIu64, *dump->line).text : "");
    }
    event->high_until = now + 1;
    chunk_writer_set(dump->out, event->lane, 1);
    ARRAY_PUSH(dump->fired, event->lane);
}

void dump_end_events(struct dump *dump)
{
    dump->out->now++;
    while (dump->fired.count > 0)
        chunk_writer_set(dump->out, dump->fired.items[--dump->fired.count], 0);
}

void dump_set_digits(struct dump *dump, struct dump_variable *variable, const char *digits,
                     size_t length)
{
    if (variable->kind == PROBE_WIRE)
        set_wire(dump, variable, digits, length);
    if (variable->kind == PROBE_EVENT && digits[length - 1] == '1')
        fire(dump, variable);
}

void dump_set_real(struct dump *dump, struct dump_variable *variable, double value)
{
    struct comparator *comparator = &dump->comparators.items[variable->real - 1];

    if (variable->kind == PROBE_REAL)
        chunk_writer_set(dump->out, variable->lane, real_to_bits(value));
    else
        dump_set_digits(dump, variable,
                        isnan(value)                         ? "x"
                        : comparator_take(comparator, value) ? "1"
                                                             : "0",
                        1);
}

const char *dump_string_level(const char *text)
{
    return strcasecmp(text, "true") == 0 ? "1" : strcasecmp(text, "false") == 0 ? "0" : "x";
}

static bool text_value(struct dump *dump, const struct dump_variable *variable, const char *text,
                       uint64_t *value)
{
    return text_states_value(&dump->states, dump->out, 64 * variable->lane, text, strlen(text),
                             value);
}

void dump_name_string(struct dump *dump, const struct dump_variable *variable, const char *text)
{
    if (dump_is_text(variable))
        text_value(dump, variable, text, &(uint64_t){ 0 });
}

void dump_set_string(struct dump *dump, struct dump_variable *variable, const char *text)
{
    uint64_t value = 0;

    if (!dump_is_text(variable)) {
        dump_set_digits(dump, variable, dump_string_level(text), 1);
    } else if (text_value(dump, variable, text, &value)) {
        chunk_writer_set(dump->out, variable->lane, value);
        dump_set_known(dump, variable);
    } else {
        dump_set_digits(dump, variable, "x", 1);
    }
}

/* GTKWave's tools write a space as \040, and Amaranth's library as \x20. */
char *dump_unescape(char *text)
{
    static const char letters[] = "abfnrtv'\"\\?";
    static const char meanings[] = "\a\b\f\n\r\t\v'\"\\?";
    char *to = text;

    for (const char *at = text; *at; to++) {
        const char *letter = *at == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
        bool octal = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        bool hex = *at == '\\' && at[1] == 'x' && strspn(at + 2, "0123456789abcdefABCDEF") >= 2;

        if (octal || hex)
            *to =
                (char)strtol(label_printf("%.*s", 3 - hex, at + 1 + hex).text, NULL, hex ? 16 : 8);
        else
            *to = *(letter ? meanings + (letter - letters) : at);
        at += octal || hex ? 4 : letter ? 2 : 1;
    }
    *to = '\0';
    return text;
}
