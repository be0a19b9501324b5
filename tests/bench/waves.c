/* The waveform of a large file, beside a measurement of it. tests/pdu/measure/roam.c views it. */
#include <stdio.h>
#include <unistd.h>

#include "tests/bench/bench.h"

enum { MILLIONS = 1000, VCD_CYCLES = 480000, TURNS = 3 };

static const struct {
    const char *path, *arguments;
} inputs[] = {
    [WAVES_RAW] = { "1000MB.raw", "8 D*" },
    [WAVES_SIGROK] = { "billion.sr", "0 D*" },
    [WAVES_SPI] = { "spi-1000.raw", "8 D0 D1 D2 D3 'spi(D0, mosi: D1, miso: D2, select: D3)'" },
    [WAVES_VCD] = { "100MB.vcd", "0 top.clk top.w? top.bus0 top.bus1 top.bus2" },
};

/* What each input came to, since several rows tell of it. */
static struct figures {
    double measuring, opening, first, slowest, jump; /* in seconds */
    double megabytes, console_megabytes;
} known[COUNT_OF(inputs)];

static bool make_input(struct trial *measuring, unsigned which, struct error *err)
{
    if (which == WAVES_RAW)
        return input_raw(measuring, MILLIONS, 8, 0, err);
    if (which == WAVES_SIGROK)
        return input_sigrok(measuring, inputs[which].path, MILLIONS, err);
    return which == WAVES_SPI ? input_spi_count(measuring, MILLIONS, err)
                              : input_vcd(measuring, inputs[which].path, VCD_CYCLES, err);
}

static bool read_result(struct figures *figures, struct error *err)
{
    FILE *file = fopen("roamed", "re");
    char line[100] = "";
    char *rest = line;

    if (file && fgets(line, sizeof line, file)) {
        figures->first = strtod(line, &rest);
        figures->slowest = strtod(rest, &rest);
        figures->jump = strtod(rest, NULL);
    }
    if (file)
        fclose(file);
    return figures->slowest > 0 || FAIL(err, "pdu-roam gave no result");
}

static bool measure(unsigned which, struct error *err)
{
    struct trial measuring = { 0 };
    struct trial viewing = { 0 };
    struct trial console = { 0 };
    struct label source =
        label_printf("%s%s", inputs[which].path,
                     *inputs[which].arguments == '8' ? " --raw 8 --rate 100MHz" : "");
    bool ok = make_input(&measuring, which, err);

    trial_add(&viewing, "pdu-roam roamed %s %s", inputs[which].path, inputs[which].arguments);
    for (int turn = 0; ok && turn < TURNS; turn++)
        ok = trial_run(&measuring, err);
    ok = ok && trial_run(&viewing, err) && read_result(&known[which], err) &&
         console_open(source.text, &console, err);
    known[which].opening = console.seconds;
    known[which].console_megabytes = console.megabytes;
    known[which].measuring = measuring.seconds;
    known[which].megabytes = viewing.megabytes;
    unlink(inputs[which].path);
    trial_free(&measuring);
    trial_free(&viewing);
    return ok;
}

static bool give(struct contest *contest, unsigned which, const double *seconds, struct error *err)
{
    const struct figures *figures = &known[which];

    if (figures->slowest == 0 && !measure(which, err))
        return false;

    bool brief = *seconds < figures->measuring / 10;

    contest->cells[0] = label_printf("%.*fx", brief ? 0 : 2, figures->measuring / *seconds);
    contest->cells[1] = label_printf("%.*f ms", brief ? 2 : 0, *seconds * 1000);
    contest->cells[2] = label_printf("%.0f ms", figures->measuring * 1000);
    contest->ours.megabytes = figures->megabytes;
    return true;
}

bool waves_slowest(struct contest *contest, unsigned which, struct error *err)
{
    return give(contest, which, &known[which].slowest, err);
}

bool waves_jump(struct contest *contest, unsigned which, struct error *err)
{
    return give(contest, which, &known[which].jump, err);
}

bool waves_first(struct contest *contest, unsigned which, struct error *err)
{
    return give(contest, which, &known[which].first, err);
}

bool waves_opening(struct contest *contest, unsigned which, struct error *err)
{
    bool ok = give(contest, which, &known[which].opening, err);

    contest->ours.megabytes = known[which].console_megabytes;
    return ok;
}
