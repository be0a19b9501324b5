/* An FST, against GTKWave's own reader, whose source comes with Verilator. */
#include <stdio.h>

#include "tests/bench/bench.h"

#define SIGNALS "top.clk top.w0 top.w1 top.w2"

/* It counts the changes of the variables that it is given, or of all. */
static const char peer[] =
    "#include <stdio.h>\n"
    "#include <string.h>\n"
    "#include \"fstapi.h\"\n"
    "static void count(void *total, uint64_t time, fstHandle handle, const unsigned char *value)\n"
    "{ ++*(long *)total; }\n"
    "int main(int argc, char **argv) {\n"
    "    void *reader = fstReaderOpen(argv[1]);\n"
    "    long total = 0;\n"
    "    if (argc == 2)\n"
    "        fstReaderSetFacProcessMaskAll(reader);\n"
    "    for (struct fstHier *item; (item = fstReaderIterateHier(reader));)\n"
    "        for (int i = 2; i < argc && item->htyp == FST_HT_VAR; i++)\n"
    "            if (strcmp(item->u.var.name, strchr(argv[i], '.') + 1) == 0)\n"
    "                fstReaderSetFacProcessMask(reader, item->u.var.handle);\n"
    "    fstReaderIterBlocks(reader, count, &total, NULL);\n"
    "    return total == 0;\n"
    "}\n";

static bool write_peer(struct error *err)
{
    FILE *file = fopen("fstapi_peer.c", "we");
    bool written = file && fputs(peer, file) >= 0;

    return (file && fclose(file) == 0 && written) || FAIL(err, "cannot write fstapi_peer.c");
}

/* The first answers of the dump are those of SIGNALS. */
static bool prepare(struct contest *contest, unsigned cycles, struct error *err)
{
    struct trial vcd = { 0 };
    struct trial setup = { 0 };

    trial_add(&setup, "sh -c 'vcd2fst design.vcd few.fst && "
                      "api=$(verilator --getenv VERILATOR_ROOT)/include/gtkwave && "
                      "cc -O2 -w -I$api -DFST_CONFIG_INCLUDE=\\\"fst_config.h\\\" fstapi_peer.c "
                      "$api/*.c -lz -o fstapi_peer'");

    bool ok =
        input_vcd(&vcd, "design.vcd", cycles, err) && write_peer(err) && trial_run(&setup, err);

    for (size_t i = 0; ok && i < 4; i++)
        trial_expect(&contest->ours, vcd.answers.items[i].signal, vcd.answers.items[i].least,
                     vcd.answers.items[i].most);
    trial_free(&vcd);
    trial_free(&setup);
    return ok;
}

bool fst_speed(struct contest *contest, unsigned cycles, struct error *err)
{
    trial_add(&contest->ours, "pdu activity few.fst --format csv " SIGNALS);
    trial_add(&contest->peer, "./fstapi_peer few.fst " SIGNALS);
    return prepare(contest, cycles, err);
}

bool fst_toggles(struct contest *contest, unsigned cycles, struct error *err)
{
    trial_add(&contest->ours, "pdu toggles few.fst --format csv");
    trial_add(&contest->peer, "./fstapi_peer few.fst");
    return prepare(contest, cycles, err);
}
