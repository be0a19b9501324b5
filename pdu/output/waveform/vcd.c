/*
 * Value change dumps. A VCD's unit of time must be a power of ten. Where none divides the tick,
 * each time is rounded down from its exact distance to the start: the error never adds up, and
 * sampling the file at the source's rate gives the very samples back.
 */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "pdu/output/waveform/format.h"

enum {
    SCALES = 16,        /* from 1 s down to 1 fs */
    CYCLE_SCALE = 9,    /* a cycle is written as 1 ns */
    ROUNDED_UNITS = 100 /* at least that many to a tick, where times are rounded */
};

struct vcd {
    unsigned scale;     /* the unit is 10^-scale s */
    struct ratio step;  /* units in a tick */
    uint64_t offset;    /* the time that the start is written as */
    uint64_t stamped;   /* the last time written, or TICK_NEVER */
    bool off;           /* in a gap */
    char *digits;       /* by line, as last written */
    struct buffer text; /* not yet written */
};

static uint64_t per_second(unsigned scale)
{
    return scale == 0 ? 1 : 10 * per_second(scale - 1);
}

static struct label scale_name(unsigned scale)
{
    static const char *const units[] = { "s", "ms", "us", "ns", "ps", "fs" };

    return label_printf("%" PRIu64 " %s", per_second((3 - scale % 3) % 3), units[(scale + 2) / 3]);
}

/* The coarsest scale that is exact, or else fine enough. */
static unsigned choose_scale(const struct timebase *base)
{
    unsigned scale = 0;

    for (; scale < SCALES; scale++)
        if ((u128)base->tick.num * per_second(scale) % base->tick.den == 0 &&
            base->origin_num % base->origin_den * per_second(scale) % base->origin_den == 0)
            return scale;
    scale = 0;
    while (scale < SCALES - 1 && ratio_floor(base->tick, per_second(scale)) < ROUNDED_UNITS)
        scale++;
    return scale;
}

/* When the waveform starts, in units on the source's own axis. */
static i128 start_time(const struct vcd *vcd, const struct waveform *waveform)
{
    const struct timebase *base = &waveform->timebase;
    i128 seconds = base->origin_num / base->origin_den;
    i128 rest = base->origin_num % base->origin_den;

    return CLAMP(seconds, (i128)INT64_MIN, (i128)INT64_MAX) * per_second(vcd->scale) +
           rest * per_second(vcd->scale) / base->origin_den +
           ratio_floor(vcd->step, waveform->start);
}

static void add_code(struct buffer *out, size_t column)
{
    enum { FIRST = '%', CODES = '~' - FIRST + 1 }; /* without # and $, which begin other things */

    do
        buffer_add_number(out, FIRST + column % CODES, 1);
    while ((column /= CODES) > 0);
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

static void add_variable(struct buffer *out, const struct column *column, size_t number)
{
    struct word_name word = word_name_of(column);

    buffer_printf(out, "$var wire %zu ", column->width);
    add_code(out, number);
    buffer_add_text(out, " ");
    add_name(out, column->name, word.length);
    if (column->word)
        buffer_printf(out, " [%ld:%ld]", word.left, word.right);
    buffer_add_text(out, " $end\n");
}

static uint64_t time_of(const struct vcd *vcd, uint64_t ticks)
{
    return add_saturating(vcd->offset, ratio_floor(vcd->step, ticks));
}

static void explain_time(const struct writer *writer, struct vcd *vcd)
{
    const struct waveform *waveform = &writer->waveform;
    struct ratio tick = waveform->timebase.tick;

    if (waveform->timebase.cycles) {
        buffer_add_text(&vcd->text, "$comment time counts in cycles $end\n");
        notes_say(writer->notes, "a VCD has no cycles, so each is written as 1 ns");
    } else if (vcd->step.den != 1) {
        buffer_printf(&vcd->text, "$comment a tick is %" PRIu64 "/%" PRIu64 " s $end\n", tick.num,
                      tick.den);
        notes_say(writer->notes,
                  "no timescale of a VCD divides a tick of %" PRIu64 "/%" PRIu64
                  " s, so times are rounded down to %s, without drift; a .sr file is exact",
                  tick.num, tick.den, scale_name(vcd->scale).text);
    }
    if (waveform->trigger != TICK_NEVER)
        buffer_printf(&vcd->text, "$comment trigger at #%" PRIu64 " $end\n",
                      time_of(vcd, waveform->trigger - waveform->start));
}

static bool flush(struct writer *writer, struct error *err)
{
    struct vcd *vcd = writer->own;
    size_t size = vcd->text.size;

    vcd->text.size = 0;
    return fwrite(vcd->text.bytes, 1, size, writer->file.stream) == size ||
           output_file_fail(&writer->file, err);
}

static bool refuse_time(const struct writer *writer, struct error *err)
{
    return FAIL(err, "%s: its times do not fit in 64 bits; capture less, or add --resample RATE",
                writer->file.path);
}

static bool begin(struct writer *writer, struct error *err)
{
    const struct waveform *waveform = &writer->waveform;
    const struct timebase *base = &waveform->timebase;
    struct vcd *vcd = writer->own = NEW(struct vcd);

    *vcd = (struct vcd){ .scale = base->cycles ? CYCLE_SCALE : choose_scale(base),
                         .step = { 1, 1 },
                         .stamped = TICK_NEVER,
                         .digits = memory_new(waveform_lines(waveform), 1) };
    if (!base->cycles && !ratio_multiply(base->tick, RATIO(per_second(vcd->scale), 1), &vcd->step))
        return refuse_time(writer, err);

    i128 start = start_time(vcd, waveform);

    if (start < INT64_MIN || start >= TICK_NEVER)
        return refuse_time(writer, err);
    vcd->offset = (uint64_t)MAX(start, 0);
    buffer_add_text(&vcd->text, "$version Probetop " PROBETOP_VERSION " $end\n");
    explain_time(writer, vcd);
    buffer_printf(&vcd->text, "$timescale %s $end\n", scale_name(vcd->scale).text);
    if (start < 0)
        buffer_printf(&vcd->text, "$timezero %" PRId64 " $end\n", (int64_t)start);
    for (size_t i = 0; i < waveform->column_count; i++)
        add_variable(&vcd->text, &waveform->columns[i], i);
    buffer_add_text(&vcd->text, "$enddefinitions $end\n");
    return flush(writer, err);
}

static bool stamp(struct writer *writer, uint64_t ticks, struct error *err)
{
    struct vcd *vcd = writer->own;
    uint64_t time = time_of(vcd, ticks);

    if (time == TICK_NEVER)
        return refuse_time(writer, err);
    if (time != vcd->stamped)
        buffer_printf(&vcd->text, "#%" PRIu64 "\n", time);
    vcd->stamped = time;
    return true;
}

static void add_value(struct vcd *vcd, const struct column *column, size_t number)
{
    struct buffer *out = &vcd->text;

    if (column->width > 1)
        buffer_add(out, "b", 1);
    buffer_add(out, vcd->digits + column->first, column->width);
    if (column->width > 1)
        buffer_add(out, " ", 1);
    add_code(out, number);
    buffer_add(out, "\n", 1);
}

/* Whether any of the column's digits has changed. */
static bool take_digits(struct vcd *vcd, const struct column *column, const struct record *state)
{
    bool changed = false;

    for (size_t line = column->first; line < column->first + column->width; line++) {
        char digit =
            "01x"[!state || record_line_is_unknown(state, line) ? 2 : record_line(state, line)];

        changed |= digit != vcd->digits[line];
        vcd->digits[line] = digit;
    }
    return changed;
}

static bool change(struct writer *writer, uint64_t time, const struct record *state,
                   struct error *err)
{
    const struct waveform *waveform = &writer->waveform;
    struct vcd *vcd = writer->own;
    const char *section = vcd->off ? "$dumpon" : vcd->stamped == TICK_NEVER ? "$dumpvars" : NULL;

    if (!state && vcd->off)
        return true;
    if (vcd->off && time_of(vcd, time) == vcd->stamped) /* else it would read as no gap at all */
        buffer_add_text(&vcd->text, "$comment the data break off here $end\n");
    if (!stamp(writer, time, err))
        return false;
    vcd->off = !state;
    section = vcd->off ? "$dumpoff" : section;
    if (section)
        buffer_printf(&vcd->text, "%s\n", section);
    for (size_t i = 0; i < waveform->column_count; i++)
        if (take_digits(vcd, &waveform->columns[i], state) || section)
            add_value(vcd, &waveform->columns[i], i);
    if (section)
        buffer_add_text(&vcd->text, "$end\n");
    return vcd->text.size < BUFSIZ || flush(writer, err);
}

static bool finish(struct writer *writer, uint64_t length, struct error *err)
{
    return stamp(writer, length, err) && flush(writer, err);
}

static void free_vcd(void *own)
{
    struct vcd *vcd = own;

    buffer_free(&vcd->text);
    free(vcd->digits);
    free(vcd);
}

const struct waveform_format vcd_output = { ".vcd", begin, change, finish, free_vcd };
