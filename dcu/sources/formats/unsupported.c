#include "dcu/sources/formats/unsupported.h"

#include <string.h>

#include "base/libzip.h"
#include <strings.h>

enum { SIGN_WITHIN = 64 };

/*
 * Known by a sign near its start, or after "^" at its start, or by a member of its zip; failing
 * those, by its file's name.
 */
static const struct unsupported {
    const char *sign, *member, *extension;
    const char *what, *remedy;
} formats[] = {
    { "Data save2", NULL, ".logicdata", "a Saleae Logic 1 capture (.logicdata)",
      "in Logic 1, choose Options, Export Data, as CSV or VCD" },
    { NULL, "xl/workbook.xml", ".xlsx", "an Excel workbook (.xlsx)", "save the sheet as CSV" },
    { "\xd0\xcf\x11\xe0\xa1\xb1", NULL, ".xls", "an Excel workbook (.xls)",
      "save the sheet as CSV" },
    { NULL, "content.xml", ".ods", "an OpenDocument spreadsheet (.ods)", "save the sheet as CSV" },
    { NULL, "waveform.dmp", NULL, "a Vivado ILA archive (.ila) without \"waveform.csv\"",
      "in Vivado, export the ILA data as CSV or VCD" },
    { "GHDLwave", NULL, ".ghw", "a GHDL waveform (.ghw)",
      "no tool converts it, so simulate again: ghdl -r TOP --fst=run.fst" },
    { "^\x13\x80", NULL, ".lxt2", "an LXT2 dump",
      "convert it: lxt2vcd FILE >run.vcd (of the package gtkwave)" },
    { "^\x01\x38", NULL, ".lxt", "an LXT dump",
      "simulate again, with vvp -fst; or in GTKWave, choose File, Export, Write VCD File As" },
    { "^VZ", NULL, ".vzt", "a VZT dump",
      "convert it: vzt2vcd FILE >run.vcd (of the package gtkwave)" },
    { NULL, NULL, ".wlf", "a ModelSim or Questa log (.wlf)", "export a VCD with wlf2vcd" },
    { NULL, NULL, ".fsdb", "a Verdi database (.fsdb)", "export a VCD with fsdb2vcd" },
    { NULL, NULL, ".vpd", "a VCS dump (.vpd)", "export a VCD with vpd2vcd" },
    { NULL, NULL, ".wdb", "a Vivado simulation database (.wdb)",
      "export a VCD with open_vcd and log_vcd" },
    { NULL, NULL, ".stp", "a SignalTap file (.stp)",
      "in SignalTap, choose File, Export, as CSV or VCD" },
    { NULL, NULL, ".kvdat", "a KingstVIS capture (.kvdat)",
      "in KingstVIS, export the data as CSV" },
    { NULL, NULL, ".psdata", "a PicoScope capture (.psdata)", "in PicoScope, save it as CSV" },
    { "WAVEDESC", NULL, ".trc", "a LeCroy trace (.trc)", "save the waveform as CSV" },
    { ":WFMP", NULL, ".isf", "a Tektronix waveform (.isf)", "save the waveform as CSV" },
    { ":WFM#0", NULL, ".wfm", "an oscilloscope's own waveform file (.wfm)",
      "save the waveform as CSV" },
    { "MATLAB 5.0", NULL, ".mat", "a MATLAB file (.mat)",
      "export it as CSV, with writematrix or writetable" },
};

static bool explain(const struct unsupported *unsupported, const char *name, struct error *err)
{
    error_set(err, "%s is %s, which Probetop cannot read; %s", name, unsupported->what,
              unsupported->remedy);
    return true;
}

static bool explain_by_name(const char *name, struct error *err)
{
    const char *extension = strrchr(name, '.');

    for (size_t i = 0; extension && i < COUNT_OF(formats); i++)
        if (formats[i].extension && strcasecmp(extension, formats[i].extension) == 0)
            return explain(&formats[i], name, err);
    return false;
}

/* Those at the start are short, so the high byte of a version, 0, must follow them. */
static bool has_sign(const char *head, size_t size, const char *sign)
{
    size_t length = strlen(sign);

    if (*sign == '^')
        return size >= length && memcmp(head, sign + 1, length) == 0;
    return memmem(head, MIN(size, SIGN_WITHIN), sign, length) != NULL;
}

bool unsupported_explain(const char *name, const char *head, size_t size, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].sign && has_sign(head, size, formats[i].sign))
            return explain(&formats[i], name, err);
    return explain_by_name(name, err);
}

bool unsupported_explain_zip(const char *name, zip_t *archive, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].member && libzip.zip_name_locate(archive, formats[i].member, 0) >= 0)
            return explain(&formats[i], name, err);
    return explain_by_name(name, err);
}
