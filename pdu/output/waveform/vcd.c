/* Value change dumps. */
#include <math.h>

#include "base/lines.h"
#include "pdu/output/waveform/dump_writer.h"
#include "pdu/output/waveform/timescale.h"

struct vcd {
    struct dump_writer dump;
    struct buffer text; /* not yet written */
    bool in_section;
};

static struct buffer *text_of(struct dump_writer *dump)
{
    return &((struct vcd *)dump)->text;
}

static void add_code(struct buffer *out, size_t variable)
{
    enum { FIRST = '%', CODES = '~' - FIRST + 1 }; /* without # and $, which begin other things */

    do
        buffer_add_number(out, FIRST + variable % CODES, 1);
    while ((variable /= CODES) > 0);
}

static void begin(struct dump_writer *dump)
{
    buffer_add_text(text_of(dump), "$version Probetop " PROBETOP_VERSION " $end\n");
    for (char *rest = buffer_text(&dump->comments); *rest;)
        buffer_printf(text_of(dump), "$comment %s $end\n", lines_next(&rest));
    buffer_printf(text_of(dump), "$timescale %s $end\n", timescale_label(dump->scale).text);
    if (dump->time_zero != 0)
        buffer_printf(text_of(dump), "$timezero %" PRId64 " $end\n", dump->time_zero);
}

static void enter(struct dump_writer *dump, const char *scope)
{
    buffer_printf(text_of(dump), "$scope module %s $end\n", scope);
}

static void declare(struct dump_writer *dump, size_t index)
{
    static const char *const types[] = { "wire", "integer", "real 64", "string 1" };
    const struct variable *variable = &dump->variables.items[index];

    buffer_printf(text_of(dump), "$var %s ", types[variable->form]);
    if (variable->form < VARIABLE_REAL)
        buffer_printf(text_of(dump), "%zu ", variable->width);
    add_code(text_of(dump), index);
    buffer_printf(text_of(dump), " %s $end\n", variable->name);
}

static void leave(struct dump_writer *dump)
{
    buffer_add_text(text_of(dump), "$upscope $end\n");
}

static void stamp(struct dump_writer *dump, uint64_t time, bool off)
{
    struct vcd *vcd = (struct vcd *)dump;
    bool first = dump->stamped == TICK_NEVER;

    if (first)
        buffer_add_text(&vcd->text, "$enddefinitions $end\n");
    if (time != dump->stamped)
        buffer_printf(&vcd->text, "#%" PRIu64 "\n", time);
    else if (dump->off && !off) /* else it would read as no gap at all */
        buffer_add_text(&vcd->text, "$comment the data break off here $end\n");
    vcd->in_section = first || off != dump->off;
    if (vcd->in_section)
        buffer_add_text(&vcd->text, off ? "$dumpoff\n" : first ? "$dumpvars\n" : "$dumpon\n");
}

static void add_escaped(struct buffer *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        buffer_printf(out, *at <= ' ' || *at > '~' || *at == '\\' ? "\\%03o" : "%c", *at);
}

static void set(struct dump_writer *dump, size_t index)
{
    const struct variable *variable = &dump->variables.items[index];
    struct buffer *out = text_of(dump);

    if (variable->form == VARIABLE_REAL) {
        double real = dump_writer_real(dump, variable);

        buffer_printf(out, "r%s", isnan(real) ? "NaN" : units_exact(real).text);
    } else if (variable->form == VARIABLE_TEXT) {
        const char *text = dump_writer_text(dump, variable);

        if (!text) /* no string is unknown */
            return;
        buffer_add(out, "s", 1);
        add_escaped(out, text);
    } else {
        if (variable->width > 1)
            buffer_add(out, "b", 1);
        buffer_add(out, dump->digits + variable->first, variable->width);
    }
    if (variable->width > 1)
        buffer_add(out, " ", 1);
    add_code(out, index);
    buffer_add(out, "\n", 1);
}

static bool flush(struct dump_writer *dump, bool last, struct error *err)
{
    struct vcd *vcd = (struct vcd *)dump;

    if (vcd->in_section)
        buffer_add_text(&vcd->text, "$end\n");
    if (vcd->text.size < BUFSIZ && !last)
        return true;

    size_t size = vcd->text.size;

    vcd->text.size = 0;
    return fwrite(vcd->text.bytes, 1, size, dump->writer->file.stream) == size ||
           output_file_fail(&dump->writer->file, err);
}

static void free_vcd(struct dump_writer *dump)
{
    buffer_free(text_of(dump));
}

static const struct dump_writer_class vcd_class = {
    sizeof(struct vcd), begin, enter, declare, leave, stamp, set, flush, free_vcd
};

const struct waveform_format vcd_output = {
    ".vcd", dump_writer_begin, dump_writer_change, dump_writer_finish, dump_writer_free, &vcd_class
};
