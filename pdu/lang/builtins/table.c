#include "pdu/lang/vm/builtin.h"

#include <assert.h>
#include <string.h>

#include "pdu/lang/builtins/functions.h"
#include "signals-lib/measurement.h"

enum {
    FORM = TRAIT_FORM,
    AT_NOW = TRAIT_PRESENT | TRAIT_WIRES,
    MOVES = TRAIT_WAITS | AT_NOW,
    ORDERS = TRAIT_FORM | TRAIT_DISPLAYS | TRAIT_PRESENT,
    ACTS = TRAIT_FORM | TRAIT_TRUSTED,
    BUILDS = TRAIT_BUILDS,
};

/* clang-format off */
static const struct builtin table[] = {
    { "now", "", "", TRAIT_BARE, builtin_now, "now", "the cursor's time" },
    { "wait", "s/t", "", FORM | MOVES, builtin_wait, "wait SIGNAL [within TIME]",
      "move to its next event and give true; or to the limit, and give false" },
    { "wait any", "s/t", "", FORM | MOVES, builtin_wait_any, "wait any [A, B] [within TIME]",
      "the same for the first of several, giving its index or none" },
    { "sleep", "t", "", FORM | TRAIT_WAITS, builtin_sleep, "sleep TIME", "move the cursor" },
    { "level", "s", "", AT_NOW, builtin_read, "level(SIGNAL)", "whether it is high now" },
    { "read", "w", "", AT_NOW, builtin_read, "read(WORD)", "its value now" },
    { "name", "w", "", AT_NOW, builtin_read, "name(WORD)", "the name of that value, or none" },
    { "duty", "c", "", TRAIT_INTERVALS, builtin_counted, "duty(SIGNAL)",
      "its share of the last interval; a list, for a list or a pattern" },
    { "pulses", "c", "", TRAIT_INTERVALS, builtin_counted, "pulses(SIGNAL)",
      "its rises in the last interval; a list, likewise" },
    { "value", "c", "", TRAIT_INTERVALS, builtin_counted, "value(SENSOR)",
      "its value in the last interval; a list, likewise" },
    { "size", "c", "", TRAIT_INTERVALS, builtin_size, "size(PATTERN)",
      "how many signals match; on a fleet, with no / in it, how many live nodes" },
    { "names", "c", "", TRAIT_INTERVALS, builtin_names, "names(PATTERN)",
      "the signals that match, in the order of duty(PATTERN)" },
    { "ranked", "c", "", TRAIT_INTERVALS, builtin_names, "ranked(PATTERN)",
      "the same in rising order of their duty or value" },
    { "lost", "", "", TRAIT_PRESENT, builtin_lost, "lost()", "the time in the gaps that are over" },

    { "signal", "b", "", BUILDS, builtin_signal, "signal(TEXT)",
      "the signal or word of that name or expression" },

    { "print", "/v*", "", FORM, builtin_print, "print VALUE, ...", "a line on standard output" },
    { "alert", "v*", "", FORM, builtin_alert, "alert VALUE, ...",
      "the same, and also on the status line and the diskette" },
    { "expect", "v/v", "", FORM, builtin_expect, "expect CONDITION [, MESSAGE]",
      "unless it holds, report this line, and end with status 1; with 2 if never reached" },
    { "exit", "/v", "", FORM | TRAIT_PRESENT, builtin_exit, "exit [STATUS]",
      "run the finally blocks, and end" },
    { "transfer", "", "", FORM, builtin_transfer, NULL, NULL },
    { "echo", "v", "", FORM, builtin_echo, NULL, NULL },
    { "snapshot", "vpht", "", ACTS | AT_NOW | TRAIT_SNAPSHOT, builtin_snapshot,
      "snapshot FILE [of LIST] before TIME after TIME", "save the waveforms around now" },
    { "set", "ov", "", ACTS | TRAIT_WIRES | TRAIT_REMOTE, builtin_set, "set OUTPUT to LEVEL",
      "drive a line; false if that fails" },
    { "call", "av", "", ACTS | TRAIT_WIRES | TRAIT_REMOTE, builtin_call, "call ACTUATOR(VALUE, ...)",
      "call a program's actuator; false if that fails" },
    { "set_level", "av", "", TRAIT_TRUSTED | TRAIT_WIRES | TRAIT_REMOTE, builtin_set_level,
      "set_level(PROBES, LEVEL)",
      "have a program's probes tell \"off\", \"threshold\", \"summary\" or \"histogram\"" },
    { "call_group", "v/vvv", "count prefer", TRAIT_TRUSTED, builtin_call_group,
      "call_group(PATTERN, [VALUE, ...], count:, prefer:)",
      "call that many of a fleet's actuators, passing on from one that fails" },
    { "exec", "v", "", ACTS, builtin_exec, "exec [COMMAND, ARGUMENT, ...]",
      "run a command, with no shell; false if it fails" },

    { "interval", "t", "", FORM | TRAIT_PRESENT, builtin_interval, "interval TIME",
      "from now on, end an interval every TIME" },
    { "record", "v", "", ORDERS | TRAIT_WIRES | TRAIT_TRUSTED, builtin_record, "record FILE",
      "record the displays and alerts on a diskette; none stops that" },
    { "show", "v", "", FORM, builtin_frame, "show FRAME", "show that frame, in the console" },
    { "print frame", "v", "", ORDERS, builtin_frame, "print frame FRAME", "print it" },
    { "trigger", "", "", ORDERS | TRAIT_WIRES, builtin_trigger, "trigger", "have the state display read now" },
    { "order", "v", "", ORDERS, builtin_order, "order TEXT",
      "any command of the console's prompt, such as \"spectrum irq --bin 1us\"" },

    { "min", "v*", "on latch", TRAIT_NUMBER, builtin_min, "min(LIST)", "the least; also of several arguments. Of a word, it is a sensor, as are the next three." },
    { "max", "v*", "on latch", TRAIT_NUMBER, builtin_max, "max(LIST)", "the greatest" },
    { "sum", "v*", "on latch", TRAIT_NUMBER, builtin_sum, "sum(LIST)", "the sum" },
    { "mean", "v*", "on latch", TRAIT_NUMBER, builtin_sum, "mean(LIST)", "the mean" },
    { "median", "v*", "", 0, builtin_median, "median(LIST)", "the median" },
    { "sort", "v*", "", 0, builtin_sort, "sort(LIST)", "a new list, in rising order" },
    { "intersection", "vv/v", "within", 0, builtin_intersection, "intersection(LIST, F, within:)",
      "[LOW, HIGH] around the truth, though F readings may be wrong" },
    { "abs", "v", "", 0, builtin_abs, "abs(X)", "a number or time without its sign" },
    { "sqrt", "v", "", 0, builtin_real_function, "sqrt(X)", "the square root" },
    { "log", "v", "", 0, builtin_real_function, "log(X)", "the natural logarithm" },
    { "exp", "v", "", 0, builtin_real_function, "exp(X)", "e to that power" },
    { "sin", "v", "", 0, builtin_real_function, "sin(X)", "the sine, of radians" },
    { "cos", "v", "", 0, builtin_real_function, "cos(X)", "the cosine" },
    { "floor", "v/v", "", 0, builtin_rounding, "floor(X [, STEP])", "down to a multiple of STEP, or 1" },
    { "ceil", "v/v", "", 0, builtin_rounding, "ceil(X [, STEP])", "up to one" },
    { "round", "v/v", "", 0, builtin_rounding, "round(X [, STEP])", "to the nearest one" },

    { "len", "v", "", 0, builtin_len, "len(X)", "the items of a list, or the characters of a string" },
    { "append", "vv", "", 0, builtin_append, "append(LIST, X)", "add X to the list, and give the list" },
    { "remove", "vv", "", 0, builtin_remove, "remove(LIST, INDEX)", "take that item out, and give it" },
    { "format", "v*", "", 0, builtin_format, "format(PATTERN, X, ...)",
      "text as printf makes it, from %d %x %b %f %e %g %s; or format(X, DECIMALS)" },
    { "split", "v/v", "", 0, builtin_split, "split(TEXT [, MARK])", "its parts between marks, or spaces" },
    { "join", "v/v", "", 0, builtin_join, "join(LIST [, MARK])", "the reverse" },
    { "number", "v", "", 0, builtin_spelled, "number(TEXT)", "the number that it spells, or none" },
    { "time", "v", "", 0, builtin_spelled, "time(TEXT)", "the time that it spells, or none" },

    { "args", "", "", TRAIT_BARE, builtin_args, "args", "the words after -- on the command line" },
    { "input", "/v", "", TRAIT_BARE, builtin_input, "input([QUESTION])", "a typed line; none at the end" },
    { "read_file", "v", "", TRAIT_TRUSTED, builtin_read_file, "read_file(FILE)", "its text" },
    { "read_lines", "v", "", TRAIT_TRUSTED, builtin_read_file, "read_lines(FILE)", "a list of its lines" },
    { "write_file", "vv", "", TRAIT_TRUSTED, builtin_write_file, "write_file(FILE, X)",
      "make X, as print shows it, the file's only line" },
    { "append_file", "vv", "", TRAIT_TRUSTED, builtin_write_file, "append_file(FILE, X)",
      "add X to the file, as a line" },
};
/* clang-format on */

/* A function has the options that its results depend on: --bin-start is bin_start. */
static struct builtin function_of(const struct measurement_class *class)
{
    struct buffer letters = { 0 };
    struct buffer names = { 0 };
    struct buffer synopsis = { 0 };
    const char *first = class->arguments != ARGUMENTS_ONE ? "f" : class->takes_words ? "w" : "s";

    buffer_printf(&letters, "%st/", first);
    buffer_printf(&synopsis, "%s(%s, TIME", class->name, class->takes_words ? "WORD" : "SIGNAL");
    for (const enum display_option *option = class->options; *option != DISPLAY_OPTIONS; option++) {
        struct label name = label_printf("%s", display_option_table[*option].name);

        if (*option == DISPLAY_INTERVAL || *option == DISPLAY_CLOCK ||
            display_option_table[*option].effect == EFFECT_STYLE)
            continue;
        for (char *dash = name.text; (dash = strchr(dash, '-'));)
            *dash = '_';
        buffer_add_text(&letters, display_option_takes(*option, "TIME")     ? "d"
                                  : display_option_takes(*option, "SIGNAL") ? "s"
                                  : display_option_takes(*option, "WORD") &&
                                          !display_option_table[*option].repeats
                                      ? "w"
                                      : "v");
        buffer_printf(&names, "%s%s", names.size ? " " : "", name.text);
        buffer_printf(&synopsis, ", %s:", name.text);
    }
    buffer_add_text(&synopsis, ")");
    return (struct builtin){ class->name,         buffer_text(&letters),
                             buffer_text(&names), TRAIT_WAITS | TRAIT_PRESENT | TRAIT_MEASURES,
                             builtin_measure,     buffer_text(&synopsis),
                             class->effect };
}

static bool is_in_table(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (!(table[i].traits & TRAIT_FORM) && strcmp(table[i].name, name) == 0)
            return true;
    return false;
}

static ARRAY(struct builtin) derived;

size_t builtin_count(void)
{
    if (derived.count > 0)
        return COUNT_OF(table) + derived.count;
    for (size_t i = 0; function_at(i); i++)
        if (!is_in_table(function_at(i)->name))
            ARRAY_PUSH(derived, builtin_of_function(function_at(i)));
    for (size_t kind = 0; kind < DISPLAY_KINDS; kind++)
        if (measurements[kind]->effect)
            ARRAY_PUSH(derived, function_of(measurements[kind]));
    return COUNT_OF(table) + derived.count;
}

const struct builtin *builtin_at(size_t index)
{
    assert(index < builtin_count());
    return index < COUNT_OF(table) ? &table[index] : &derived.items[index - COUNT_OF(table)];
}

size_t builtin_find(const char *name, bool form)
{
    size_t index = 0;

    while (index < builtin_count() && (strcmp(builtin_at(index)->name, name) != 0 ||
                                       form != !!(builtin_at(index)->traits & TRAIT_FORM)))
        index++;
    return index;
}

char builtin_letter(const struct builtin *builtin, size_t index)
{
    char letter = 'v';

    for (const char *at = builtin->arguments; *at && *at != '*'; at++) {
        if (*at == '/')
            continue;
        letter = *at;
        if (index-- == 0)
            break;
    }
    return letter;
}

bool call_refuse(struct call *call, size_t index, const char *what)
{
    return FAIL(call->err, "%s needs %s here, not %s; write %s", call->builtin->name, what,
                value_type_name(call->args[index]), call->builtin->synopsis);
}

bool call_needs(struct call *call, size_t index, enum type type)
{
    return call->args[index].type == type ||
           call_refuse(call, index, value_type_name((struct value){ .type = type }));
}

const struct value *call_items(const struct call *call, size_t index, size_t *count)
{
    const struct value *arg = &call->args[index];

    *count = arg->type == TYPE_LIST ? arg->list->of.count : 1;
    return arg->type == TYPE_LIST ? arg->list->of.items : arg;
}
