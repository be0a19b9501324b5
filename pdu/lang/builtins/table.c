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
    { "now", "", "", TRAIT_BARE, builtin_now, "now", "the cursor's time", 't' },
    { "wait", "s/t", "", FORM | MOVES, builtin_wait, "wait SIGNAL [within TIME]",
      "move to its next event and give true; or to the limit, and give false", 'b' },
    { "wait any", "s/t", "", FORM | MOVES, builtin_wait_any, "wait any [A, B] [within TIME]",
      "the same for the first of several, giving its index or none", 'n' },
    { "sleep", "t", "", FORM | TRAIT_WAITS, builtin_sleep, "sleep TIME", "move the cursor", 'v' },
    { "level", "s", "", AT_NOW, builtin_read, "level(SIGNAL)", "whether it is high now", 'b' },
    { "read", "w", "", AT_NOW, builtin_read, "read(WORD)", "its value now", 'v' },
    { "name", "w", "", AT_NOW, builtin_read, "name(WORD)", "the name of that value, or none", 'x' },
    { "duty", "c", "", TRAIT_INTERVALS, builtin_counted, "duty(SIGNAL)",
      "its share of the last interval; a list, for a list or a pattern", 'N' },
    { "pulses", "c", "", TRAIT_INTERVALS, builtin_counted, "pulses(SIGNAL)",
      "its rises in the last interval; a list, likewise", 'N' },
    { "value", "c", "", TRAIT_INTERVALS, builtin_counted, "value(SENSOR)",
      "its value in the last interval; a list, likewise", 'N' },
    { "size", "c", "", TRAIT_INTERVALS, builtin_size, "size(PATTERN)",
      "how many signals match; on a fleet, with no / in it, how many live nodes", 'n' },
    { "names", "c", "", TRAIT_INTERVALS, builtin_names, "names(PATTERN)",
      "the signals that match, in the order of duty(PATTERN)", 'X' },
    { "ranked", "c", "", TRAIT_INTERVALS, builtin_names, "ranked(PATTERN)",
      "the same in rising order of their duty or value", 'X' },
    { "stop", "v", "", TRAIT_PRESENT, builtin_stop, "stop(MEASUREMENT)",
      "end what start has begun, and give its result", 'r' },
    { "date", "/v", "", 0, builtin_date, "date([MOMENT])",
      "the calendar time of now, or of that moment; or the one that a string spells", 'd' },
    { "lost", "", "", TRAIT_PRESENT, builtin_lost, "lost()",
      "the time in the gaps that are over", 't' },

    { "signal", "b", "", BUILDS, builtin_signal, "signal(TEXT)",
      "the signal or word of that name or expression", 'v' },

    { "print", "/v*", "", FORM, builtin_print, "print VALUE, ...",
      "a line on standard output", 'v' },
    { "alert", "v*", "", FORM, builtin_alert, "alert VALUE, ...",
      "the same, and also on the status line and the diskette", 'v' },
    { "expect", "v/v", "", FORM, builtin_expect, "expect CONDITION [, MESSAGE]",
      "unless it holds, report this line, and end with status 1; with 2 if never reached", 'v' },
    { "exit", "/v", "", FORM | TRAIT_PRESENT, builtin_exit, "exit [STATUS]",
      "run the finally blocks, and end", 'v' },
    { "transfer", "", "", FORM, builtin_transfer, NULL, NULL, 'v' },
    { "echo", "v", "", FORM, builtin_echo, NULL, NULL, 'v' },
    { "snapshot", "xpht", "", ACTS | AT_NOW | TRAIT_SNAPSHOT, builtin_snapshot,
      "snapshot FILE [of LIST] before TIME after TIME", "save the waveforms around now", 'v' },
    { "set", "ov", "", ACTS | TRAIT_WIRES | TRAIT_REMOTE, builtin_set, "set OUTPUT to LEVEL",
      "drive a line; false if that fails", 'b' },
    { "call", "av", "", ACTS | TRAIT_WIRES | TRAIT_REMOTE, builtin_call,
      "call ACTUATOR(VALUE, ...)",
      "call a program's actuator; false if that fails", 'b' },
    { "set_level", "ax", "", TRAIT_TRUSTED | TRAIT_WIRES | TRAIT_REMOTE, builtin_set_level,
      "set_level(PROBES, LEVEL)",
      "have a program's probes tell \"off\", \"threshold\", \"summary\" or \"histogram\"", 'b' },
    { "call_group", "v/vvv", "count prefer", TRAIT_TRUSTED, builtin_call_group,
      "call_group(PATTERN, [VALUE, ...], count:, prefer:)",
      "call that many of a fleet's actuators, passing on from one that fails", 'b' },
    { "exec", "l", "", ACTS, builtin_exec, "exec [COMMAND, ARGUMENT, ...]",
      "run a command, with no shell; false if it fails", 'b' },

    { "interval", "t", "", FORM | TRAIT_PRESENT, builtin_interval, "interval TIME",
      "from now on, end an interval every TIME", 'v' },
    { "record", "x", "", ORDERS | TRAIT_WIRES | TRAIT_TRUSTED, builtin_record, "record FILE",
      "record the displays and alerts on a diskette; none stops that", 'v' },
    { "show", "v", "", FORM, builtin_frame, "show FRAME", "show that frame, in the console", 'v' },
    { "print frame", "v", "", ORDERS, builtin_frame, "print frame FRAME", "print it", 'v' },
    { "trigger", "", "", ORDERS | TRAIT_WIRES, builtin_trigger, "trigger",
      "have the state display read now", 'v' },
    { "order", "x", "", ORDERS, builtin_order, "order TEXT",
      "any command of the console's prompt, such as \"spectrum irq --bin 1us\"", 'v' },

    { "min", "v*", "on latch", TRAIT_NUMBER, builtin_min, "min(LIST)",
      "the least; also of several arguments. Of a word, it is a sensor, as are the next three.", 'i' },
    { "max", "v*", "on latch", TRAIT_NUMBER, builtin_max, "max(LIST)", "the greatest", 'i' },
    { "sum", "v*", "on latch", TRAIT_NUMBER, builtin_sum, "sum(LIST)", "the sum", 'i' },
    { "mean", "v*", "on latch", TRAIT_NUMBER, builtin_sum, "mean(LIST)", "the mean", 'i' },
    { "median", "v*", "", 0, builtin_median, "median(LIST)", "the median", 'i' },
    { "stddev", "v*", "", 0, builtin_stddev, "stddev(LIST)",
      "the population's standard deviation", 'i' },
    { "percentile", "vn", "", 0, builtin_percentile, "percentile(LIST, 99%)",
      "the least item that such a share of them do not exceed", 'i' },
    { "sort", "v*", "by reverse", 0, builtin_sort, "sort(LIST, by:, reverse:)",
      "a new list in rising order, by: a field or an index; or a map, by its keys or by: \"value\"", 'I' },
    { "intersection", "ln/n", "within", 0, builtin_intersection, "intersection(LIST, F, within:)",
      "[LOW, HIGH] around the truth, though F readings may be wrong", 'N' },
    { "abs", "v", "", 0, builtin_abs, "abs(X)", "a number or time without its sign", '1' },
    { "sqrt", "n", "", 0, builtin_real_function, "sqrt(X)", "the square root", 'n' },
    { "log", "n", "", 0, builtin_real_function, "log(X)", "the natural logarithm", 'n' },
    { "exp", "n", "", 0, builtin_real_function, "exp(X)", "e to that power", 'n' },
    { "sin", "n", "", 0, builtin_real_function, "sin(X)", "the sine, of radians", 'n' },
    { "cos", "n", "", 0, builtin_real_function, "cos(X)", "the cosine", 'n' },
    { "floor", "v/v", "", 0, builtin_rounding, "floor(X [, STEP])",
      "down to a multiple of STEP, or 1", '1' },
    { "ceil", "v/v", "", 0, builtin_rounding, "ceil(X [, STEP])", "up to one", '1' },
    { "round", "v/v", "", 0, builtin_rounding, "round(X [, STEP])", "to the nearest one", '1' },

    { "len", "m", "", 0, builtin_len, "len(X)",
      "the items of a list or map, or the characters of a string", 'n' },
    { "append", "lv", "", 0, builtin_append, "append(LIST, X)",
      "add X to the list, and give the list", '1' },
    { "remove", "mv", "", 0, builtin_remove, "remove(LIST, INDEX)",
      "take that item, or a map's key, out; and give it", 'i' },
    { "format", "v*", "", 0, builtin_format, "format(PATTERN, X, ...)",
      "text as printf makes it, from %d %x %b %f %e %g %s; or format(X, DECIMALS); or format(DATE, \"%H:%M\")", 'x' },
    { "split", "x/x", "", 0, builtin_split, "split(TEXT [, MARK])",
      "its parts between marks, or spaces", 'X' },
    { "join", "l/x", "", 0, builtin_join, "join(LIST [, MARK])", "the reverse", 'x' },
    { "number", "x", "", 0, builtin_spelled, "number(TEXT)",
      "the number that it spells, or none", 'n' },
    { "time", "x", "", 0, builtin_spelled, "time(TEXT)", "the time that it spells, or none", 't' },

    { "args", "", "", TRAIT_BARE, builtin_args, "args",
      "the words after -- on the command line", 'X' },
    { "input", "/v", "", TRAIT_BARE, builtin_input, "input([QUESTION])",
      "a typed line; none at the end", 'x' },
    { "read_file", "x", "", TRAIT_TRUSTED, builtin_read_file, "read_file(FILE)", "its text", 'x' },
    { "read_lines", "x", "", TRAIT_TRUSTED, builtin_read_file, "read_lines(FILE)",
      "a list of its lines", 'X' },
    { "write_file", "xv", "", TRAIT_TRUSTED, builtin_write_file, "write_file(FILE, X)",
      "make X, as print shows it, the file's only line", 'v' },
    { "append_file", "xv", "", TRAIT_TRUSTED, builtin_write_file, "append_file(FILE, X)",
      "add X to the file, as a line", 'v' },
};
/* clang-format on */

/* A function has the options that its results depend on: --bin-start is bin_start. */
static struct builtin function_of(const struct measurement_class *class, bool starts)
{
    struct buffer letters = { 0 };
    struct buffer names = { 0 };
    struct buffer synopsis = { 0 };
    const char *first = class->arguments != ARGUMENTS_ONE ? "f" : class->takes_words ? "w" : "s";

    buffer_printf(&letters, "%s/%s", first, starts ? "" : "t");
    buffer_printf(&synopsis, "%s%s(%s%s", starts ? "start " : "", class->name,
                  class->takes_words ? "WORD" : "SIGNAL", starts ? "" : " [, TIME]");
    for (const enum display_option *option = class->options; *option != DISPLAY_OPTIONS; option++) {
        struct label name = label_printf("%s", display_option_table[*option].name);

        if (*option == DISPLAY_INTERVAL || display_option_table[*option].effect == EFFECT_STYLE)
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
    return (struct builtin){ .name = class->name,
                             .arguments = buffer_text(&letters),
                             .names = buffer_text(&names),
                             .synopsis = buffer_text(&synopsis),
                             .gives = 'r' };
}

static ARRAY(struct builtin) derived;

/* For a time; of the last interval, which is the same call without one; and until stop(). */
static void add_measuring(const struct measurement_class *class)
{
    struct builtin timed = function_of(class, false);
    struct builtin last = timed;
    struct builtin started = function_of(class, true);

    timed.traits = TRAIT_MEASURES | TRAIT_PRESENT | TRAIT_WAITS;
    timed.run = builtin_measure;
    timed.help = memory_format("%s; without a TIME, the last interval's result", class->effect);
    last.name = memory_format("last %s", class->name);
    last.traits = TRAIT_MEASURES | FORM | TRAIT_INTERVALS;
    last.run = builtin_last_result;
    last.synopsis = NULL;
    started.name = memory_format("start %s", class->name);
    started.traits = TRAIT_MEASURES | FORM | TRAIT_PRESENT;
    started.run = builtin_start;
    started.help = "measure from now on, while the program goes on; stop() gives the result";
    started.gives = 'h';
    ARRAY_PUSH(derived, timed);
    ARRAY_PUSH(derived, last);
    ARRAY_PUSH(derived, started);
}

static bool is_in_table(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (!(table[i].traits & TRAIT_FORM) && strcmp(table[i].name, name) == 0)
            return true;
    return false;
}

size_t builtin_count(void)
{
    if (derived.count > 0)
        return COUNT_OF(table) + derived.count;
    for (size_t i = 0; function_at(i); i++)
        if (!is_in_table(function_at(i)->name))
            ARRAY_PUSH(derived, builtin_of_function(function_at(i)));
    for (size_t kind = 0; kind < DISPLAY_KINDS; kind++)
        if (measurements[kind]->effect)
            add_measuring(measurements[kind]);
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

const char *builtin_last_word(const struct builtin *builtin)
{
    const char *space = strrchr(builtin->name, ' ');

    return space ? space + 1 : builtin->name;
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
