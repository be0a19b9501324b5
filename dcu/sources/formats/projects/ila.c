/*
 * Vivado's ILA archives (.ila), which hold the same table as its CSV export. The VCD beside that
 * is not used, since it gives each sample a picosecond that it never had.
 */
#include <string.h>

#include "dcu/sources/formats/projects/project.h"
#include "dcu/sources/io/text_input.h"
#include "dcu/sources/io/zip/zip_archive.h"

static bool check_heading(struct input *table, struct error *err)
{
    if (input_look_further(table, err) < 0)
        return false;
    input_drop_byte_order_marks(table);
    return strcasestr(buffer_text(&table->ahead), "Sample in Buffer") ||
           FAIL(err,
                "%s is a zip whose \"waveform.csv\" is not laid out as in a Vivado ILA archive "
                "(.ila); unpack it, or in Vivado, export the ILA data as CSV",
                table->name);
}

static bool read_ila(struct input *input, const struct source_options *options, struct error *err)
{
    struct input *table = zip_archive_member(input, "waveform.csv", err);
    bool ok = table && check_heading(table, err);

    if (ok) {
        table = text_input(table, ENCODING_UNKNOWN);
        ok = table_format.read(table, options, err);
    }
    input_close(table);
    return ok;
}

const struct capture_format ila_format = { "Vivado ILA archive", NULL, read_ila };
