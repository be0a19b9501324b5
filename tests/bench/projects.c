/* Analyzers' own files against the same capture as a .sr, and a packed VCD against a pipe. */
#include <string.h>

#include "tests/bench/bench.h"
#include "tests/support/project_sample.h"

/* The spans are those of sigrok's members, Logic's chunks at 100 MHz and DSView's blocks. */
enum { SR_SPAN = 1 << 22, SAL_SPAN = 3342336, DSL_SPAN = 1 << 24 };

/*
 * Eight probes, each half as busy as the one before; the first changes once in `period` samples.
 * With a `beat`, that one is instead a clock which changes so often.
 */
static bool prepare(struct contest *contest, const char *path, unsigned period, unsigned beat,
                    struct error *err)
{
    struct logic_sample sample = { .length = period < 100 ? 50000000 : 200000000,
                                   .count = beat > 0 };
    struct chance chance = { period };

    for (uint64_t at = beat; beat > 0 && at < sample.length; at += beat)
        ARRAY_PUSH(sample.edges[0], at);
    for (unsigned probe = 0; probe < 8; probe++) {
        struct label name = label_printf("D%u", probe);

        if (probe == sample.count)
            logic_sample_add(&sample, &chance, (UINT64_C(2) * period << probe) - 1, 0);

        uint64_t pulses = logic_sample_pulses(&sample, probe);

        trial_expect(&contest->ours, name.text, pulses, pulses);
        trial_expect(&contest->peer, name.text, pulses, pulses);
    }
    trial_add(&contest->ours, "pdu activity %s --format csv", path);
    trial_add(&contest->peer, "pdu activity same.sr --format csv");

    member_list members = members_of_sr(&sample, SR_SPAN);
    bool ok = members_save(&members, "same.sr");

    members = strcmp(path, "same.sal") == 0 ? members_of_sal(&sample, SAL_SPAN, 3)
                                            : members_of_dsl(&sample, DSL_SPAN);
    ok &= members_save(&members, path);
    logic_sample_free(&sample);
    return ok || FAIL(err, "cannot write %s; set TMPDIR to a folder with 1 GB free", path);
}

bool projects_sal(struct contest *contest, unsigned period, struct error *err)
{
    return prepare(contest, "same.sal", period, 0, err);
}

bool projects_sal_clock(struct contest *contest, unsigned beat, struct error *err)
{
    return prepare(contest, "same.sal", 1000, beat, err);
}

bool projects_dsl(struct contest *contest, unsigned period, struct error *err)
{
    return prepare(contest, "same.dsl", period, 0, err);
}

bool projects_zstd(struct contest *contest, unsigned cycles, struct error *err)
{
    struct trial packing = { 0 };

    trial_add(&packing, "zstd -qf design.vcd");

    bool ok = input_vcd(&contest->ours, "design.vcd", cycles, err) && trial_run(&packing, err);

    words_free(&contest->ours.command);
    trial_add(&contest->ours, "pdu activity design.vcd.zst --format csv top.clk top.w*");
    trial_add(&contest->peer,
              "sh -fc 'zstd -dc design.vcd.zst | pdu activity - --format csv top.clk top.w*'");
    trial_free(&packing);
    return ok;
}
