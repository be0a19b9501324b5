/*
 * Where no power of ten divides the tick, each time is rounded down from its exact distance to the
 * start: the error never adds up, and sampling the file at the source's rate gives the very
 * samples back.
 */
#include "pdu/output/waveform/dump_writer.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "pdu/output/waveform/timescale.h"
#include "signals-lib/hierarchy.h"

enum {
    CYCLE_SCALE = 9,    /* a cycle is written as 1 ns */
    ROUNDED_UNITS = 100 /* at least that many to a tick, where times are rounded */
};

/* The columns that are probes, under their full names, while they are declared. */
struct declaring {
    struct dump_writer *dump;
    ARRAY(struct column) probes;
};

static const struct dump_writer_class *class_of(const struct dump_writer *dump)
{
    return dump->writer->format->dump;
}

/* When the waveform starts, in units on the source's own axis. */
static i128 start_time(const struct dump_writer *dump, const struct waveform *waveform)
{
    const struct timebase *base = &waveform->timebase;
    i128 seconds = base->origin_num / base->origin_den;
    i128 rest = base->origin_num % base->origin_den;

    return CLAMP(seconds, (i128)INT64_MIN, (i128)INT64_MAX) * timescale_per_second(dump->scale) +
           rest * timescale_per_second(dump->scale) / base->origin_den +
           ratio_floor(dump->step, waveform->start);
}

static bool is_wordy(char byte)
{
    return isalnum((unsigned char)byte) || (byte & 0x80);
}

/* A name is one word, and no keyword: "a & b" becomes a&b, and "chip select" chip_select. */
static void add_name(struct buffer *out, const char *name, size_t length)
{
    size_t had = out->size;

    for (const char *at = name; at < name + length;) {
        const char *here = at;
        uint32_t character = text_next(&at);
        bool keyword = character == '$' && (out->size == had || text_starts_with(at, "end"));

        if (character != ' ')
            text_add(out, keyword || text_is_control(character) ? '_' : character);
        else if (here > name && is_wordy(here[-1]) && is_wordy(at[strspn(at, " ")]))
            text_add(out, '_');
    }
    if (out->size == had)
        text_add(out, '_');
}

static void declare(struct dump_writer *dump, const struct column *column, const char *name)
{
    struct word_name word = word_name_of(column);
    enum variable_form form = column->sensor                                      ? VARIABLE_REAL
                              : waveform_is_text(&dump->writer->waveform, column) ? VARIABLE_TEXT
                              : column->is_signed                                 ? VARIABLE_INTEGER
                                                                                  : VARIABLE_WIRE;
    struct buffer text = { 0 };

    add_name(&text, name, word.length - (size_t)(name - column->name));
    if (column->word && form < VARIABLE_REAL)
        buffer_printf(&text, " [%ld:%ld]", word.left, word.right);
    ARRAY_PUSH(dump->variables,
               { buffer_text(&text), column->first, column->width, form, column->names });
    class_of(dump)->declare(dump, dump->variables.count - 1);
}

static void enter(void *context, const char *part, size_t length)
{
    struct dump_writer *dump = ((struct declaring *)context)->dump;
    struct buffer name = { 0 };

    add_name(&name, part, length);
    class_of(dump)->enter(dump, buffer_text(&name));
    buffer_free(&name);
}

static void declare_probe(void *context, size_t index, const char *last_part)
{
    struct declaring *declaring = context;

    declare(declaring->dump, &declaring->probes.items[index], last_part);
}

static void leave(void *context)
{
    struct dump_writer *dump = ((struct declaring *)context)->dump;

    class_of(dump)->leave(dump);
}

/* The entry of the catalogue that is all of what `typed` means; SIZE_MAX if it means other. */
static size_t find_entry(const struct scope *scope, const char *typed, char **full)
{
    pin_list pins = { 0 };

    *full = library_find(scope->library, typed) ? NULL
            : scope_has_probe(scope, typed)
                ? memory_text(typed)
                : probes_find_loosely(scope->probes, typed, &(bool){ false }, &(struct error){ 0 });

    bool whole = *full && probes_find(scope->probes, *full, &pins) &&
                 pins.count == probe_width(probes_entry(scope->probes, pins.items[0].entry)) &&
                 pins.items[pins.count - 1].entry == pins.items[0].entry;
    size_t entry = whole ? pins.items[0].entry : SIZE_MAX;

    free(pins.items);
    return entry;
}

/* A pattern gives a column for each bit. This is how many from `first` on make one whole vector. */
static size_t count_bits(const struct waveform *waveform, size_t first)
{
    const struct column *columns = waveform->columns + first;
    size_t width =
        columns->entry ? probe_width(probes_entry(waveform->scope->probes, columns->entry - 1)) : 0;
    size_t count = 0;

    while (count < width && first + count < waveform->column_count &&
           columns[count].entry == columns->entry)
        count++;
    return count == width ? width : 0;
}

/* Returns how many columns it has taken. */
static size_t sort_column(struct declaring *declaring, size_t index)
{
    const struct waveform *waveform = &declaring->dump->writer->waveform;
    const struct probes *probes = waveform->scope->probes;
    struct column column = waveform->columns[index];
    size_t bits = count_bits(waveform, index);
    char *full = NULL;
    size_t entry = bits ? column.entry - 1 : find_entry(waveform->scope, column.name, &full);
    const struct probe *probe = entry == SIZE_MAX ? NULL : probes_entry(probes, entry);

    if (probe && probe->is_text) {
        column.names = probes_value_names(probes, probe);
    } else if (probe && !column.sensor) {
        struct buffer name = { 0 };

        free(full);
        probes_entry_name(probes, entry, &name);
        full = buffer_text(&name);
        column.width = probe_width(probe);
        column.word = column.width > 1;
        column.is_signed = probe->is_signed;
    }
    column.name = full ? full : column.name;
    if (full && hierarchy_next_dot(full)) {
        ARRAY_PUSH(declaring->probes, column);
    } else {
        declare(declaring->dump, &column, column.name);
        free(full);
    }
    return MAX(bits, 1);
}

/* Probes go back into their scopes. Expressions and the library's signals stand outside those. */
static void declare_all(struct dump_writer *dump)
{
    struct declaring declaring = { .dump = dump };

    for (size_t i = 0; i < dump->writer->waveform.column_count;)
        i += sort_column(&declaring, i);
    hierarchy_walk(declaring.probes.items, declaring.probes.count,
                   &(struct hierarchy_visitor){ enter, declare_probe, leave, &declaring });
    for (size_t i = 0; i < declaring.probes.count; i++)
        free(declaring.probes.items[i].name);
    free(declaring.probes.items);
}

static uint64_t time_of(const struct dump_writer *dump, uint64_t ticks)
{
    return add_saturating(dump->offset, ratio_floor(dump->step, ticks));
}

static void explain_time(struct dump_writer *dump)
{
    const struct writer *writer = dump->writer;
    const struct waveform *waveform = &writer->waveform;
    struct ratio tick = waveform->timebase.tick;

    if (waveform->timebase.cycles) {
        buffer_add_text(&dump->comments, "time counts in cycles\n");
        notes_say(writer->notes, "a dump has no cycles, so each is written as 1 ns");
    } else if (dump->step.den != 1) {
        buffer_printf(&dump->comments, "a tick is %" PRIu64 "/%" PRIu64 " s\n", tick.num, tick.den);
        notes_say(writer->notes,
                  "no timescale of a dump divides a tick of %" PRIu64 "/%" PRIu64
                  " s, so times are rounded down to %s, without drift; a .sr file is exact",
                  tick.num, tick.den, timescale_label(dump->scale).text);
    }
    if (waveform->trigger != TICK_NEVER)
        buffer_printf(&dump->comments, "trigger at #%" PRIu64 "\n",
                      time_of(dump, waveform->trigger - waveform->start));
}

static bool refuse_time(const struct writer *writer, struct error *err)
{
    return FAIL(err, "%s: its times do not fit in 64 bits; capture less, or add --resample RATE",
                writer->file.path);
}

bool dump_writer_begin(struct writer *writer, struct error *err)
{
    const struct waveform *waveform = &writer->waveform;
    const struct timebase *base = &waveform->timebase;
    struct dump_writer *dump = writer->own = memory_new(1, writer->format->dump->size);

    *dump = (struct dump_writer){ .writer = writer,
                                  .scale = base->cycles ? CYCLE_SCALE
                                                        : timescale_choose(base, ROUNDED_UNITS),
                                  .step = { 1, 1 },
                                  .stamped = TICK_NEVER,
                                  .digits = memory_new(waveform_lines(waveform), 1) };
    if (!base->cycles &&
        !ratio_multiply(base->tick, RATIO(timescale_per_second(dump->scale), 1), &dump->step))
        return refuse_time(writer, err);

    i128 start = start_time(dump, waveform);

    if (start < INT64_MIN || start >= TICK_NEVER)
        return refuse_time(writer, err);
    dump->offset = (uint64_t)MAX(start, 0);
    dump->time_zero = (int64_t)MIN(start, 0);
    explain_time(dump);
    class_of(dump)->begin(dump);
    declare_all(dump);
    return true;
}

static bool stamp(struct dump_writer *dump, uint64_t ticks, bool off, struct error *err)
{
    uint64_t time = time_of(dump, ticks);

    if (time == TICK_NEVER)
        return refuse_time(dump->writer, err);
    class_of(dump)->stamp(dump, time, off);
    dump->stamped = time;
    dump->off = off;
    return true;
}

/* Whether any of the variable's digits has changed. */
static bool take_digits(struct dump_writer *dump, const struct variable *variable,
                        const struct record *state)
{
    bool changed = false;

    for (size_t line = variable->first; line < variable->first + variable->width; line++) {
        char digit =
            "01x"[!state || record_line_is_unknown(state, line) ? 2 : record_line(state, line)];

        changed |= digit != dump->digits[line];
        dump->digits[line] = digit;
    }
    return changed;
}

static bool read_digits(const struct dump_writer *dump, const struct variable *variable,
                        uint64_t *out)
{
    const char *digits = dump->digits + variable->first;

    *out = 0;
    for (size_t i = 0; i < variable->width; i++)
        *out = *out << 1 | (digits[i] == '1');
    return *digits && !memchr(digits, 'x', variable->width);
}

double dump_writer_real(const struct dump_writer *dump, const struct variable *variable)
{
    uint64_t value = 0;

    return read_digits(dump, variable, &value)
               ? column_real(&(struct column){ .width = variable->width }, value)
               : (double)NAN;
}

const char *dump_writer_text(const struct dump_writer *dump, const struct variable *variable)
{
    uint64_t value = 0;
    const struct value_name *name =
        read_digits(dump, variable, &value) ? value_names_find(variable->texts, value) : NULL;

    return name ? name->text : NULL;
}

bool dump_writer_change(struct writer *writer, uint64_t time, const struct record *state,
                        struct error *err)
{
    struct dump_writer *dump = writer->own;
    bool all = dump->off || !state;

    if (!state && dump->off)
        return true;
    if (!stamp(dump, time, !state, err))
        return false;
    for (size_t i = 0; i < dump->variables.count; i++)
        if (take_digits(dump, &dump->variables.items[i], state) || all)
            class_of(dump)->set(dump, i);
    return class_of(dump)->flush(dump, false, err);
}

bool dump_writer_finish(struct writer *writer, uint64_t length, struct error *err)
{
    struct dump_writer *dump = writer->own;

    return stamp(dump, length, dump->off, err) && class_of(dump)->flush(dump, true, err);
}

void dump_writer_free(void *own)
{
    struct dump_writer *dump = own;

    class_of(dump)->free(dump);
    for (size_t i = 0; i < dump->variables.count; i++)
        free(dump->variables.items[i].name);
    free(dump->variables.items);
    buffer_free(&dump->comments);
    free(dump->digits);
    free(dump);
}
