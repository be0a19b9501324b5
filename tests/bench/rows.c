/* The benchmark's table. */
#include "base/units.h"
#include "tests/bench/bench.h"

enum { RAW_MEGABYTES = 500 };

static bool against_dd(struct contest *contest, unsigned probes, unsigned functions,
                       struct error *err)
{
    trial_add(&contest->peer, "dd if=%dMB.raw of=/dev/null bs=256K", RAW_MEGABYTES);
    return input_raw(&contest->ours, RAW_MEGABYTES, probes, functions, err);
}

static bool raw_probes(struct contest *contest, unsigned probes, struct error *err)
{
    return against_dd(contest, probes, 0, err);
}

static bool raw_functions(struct contest *contest, unsigned functions, struct error *err)
{
    return against_dd(contest, 256, functions, err);
}

static bool sigrok(struct contest *contest, unsigned megasamples, struct error *err)
{
    trial_add(&contest->peer, "sigrok-cli -i session.sr -O binary");
    return input_sigrok(&contest->ours, "session.sr", megasamples, err);
}

static bool vcd(struct contest *contest, unsigned cycles, struct error *err)
{
    trial_add(&contest->peer, "vcd2fst design.vcd design.fst");
    return input_vcd(&contest->ours, "design.vcd", cycles, err);
}

static bool vcd_toggles(struct contest *contest, unsigned cycles, struct error *err)
{
    bool ok = vcd(contest, cycles, err);

    words_free(&contest->ours.command);
    trial_add(&contest->ours, "pdu toggles design.vcd --format csv");
    return ok;
}

static bool idle_time(struct contest *contest, unsigned step, struct error *err)
{
    return input_square_wave(&contest->ours, "idle.vcd", step, err) &&
           input_square_wave(&contest->peer, "busy.vcd", 1, err);
}

static bool memory_growth(struct contest *contest, unsigned probes, struct error *err)
{
    return input_raw(&contest->ours, RAW_MEGABYTES, probes, 0, err) &&
           input_raw(&contest->peer, RAW_MEGABYTES / 10, probes, 0, err);
}

/* An event is an arrival or a departure. Each comes 7 times a second, give or take 1%. */
static bool simulator(struct contest *contest, unsigned hours, struct error *err)
{
    uint64_t jobs = UINT64_C(7) * 3600 * hours;

    (void)err;
    trial_add(&contest->ours, "pdu activity sim:mm1 job.* --for %uh --format csv", hours);
    trial_expect(&contest->ours, "job.arrive", jobs - jobs / 100, jobs + jobs / 100);
    trial_expect(&contest->ours, "job.done", jobs - jobs / 100, jobs + jobs / 100);
    return true;
}

static bool pipe_in_real_time(struct contest *contest, unsigned probes, struct error *err)
{
    struct trial *ours = &contest->ours;

    if (!input_raw(ours, RAW_MEGABYTES, probes, 0, err))
        return false;
    words_free(&ours->command);
    trial_add(ours, "sh -c 'cat %dMB.raw | pdu activity - --raw %u --rate 20MHz --format csv'",
              RAW_MEGABYTES, probes);
    contest->peer.seconds = RAW_MEGABYTES * 1e6 / (probes / 8.0) / 20e6;
    return true;
}

/* Each edge is a pulse of a line or of its opposite. Edges that were lost would not be counted. */
static bool gpio_edges(struct contest *contest, unsigned lines, struct error *err)
{
    struct buffer list = { 0 };

    (void)err;
    for (unsigned line = 0; line < lines; line++)
        buffer_printf(&list, "%s%u", line ? "," : "", line);
    trial_add(&contest->ours, "pdu-storm activity gpio:0:%s --for 1s --format csv",
              buffer_text(&list));
    for (unsigned n = 0; n < 2 * lines; n++) {
        struct label signal = label_printf("%s%u", n % 2 ? "!" : "", n / 2);

        words_add(&contest->ours.command, signal.text);
        trial_expect(&contest->ours, signal.text, 1, UINT64_MAX);
    }
    buffer_free(&list);
    return true;
}

const struct row rows[] = {
    { "raw, 8 probes / dd", "dd", raw_probes, 8, FIGURE_SPEED },
    { "raw, 64 probes / dd", "dd", raw_probes, 64, FIGURE_SPEED },
    { "raw, 256 probes / dd", "dd", raw_probes, 256, FIGURE_SPEED },
    { "raw, 256 probes, 16 functions / dd", "dd", raw_functions, 16, FIGURE_SPEED },
    { "mean of 32 bits / their activity", NULL, numbers_mean, RAW_MEGABYTES, FIGURE_SPEED },
    { "256 keys / their activity", NULL, durations_keys, 200, FIGURE_SPEED },
    { "pairing by ID / its activity", NULL, durations_ids, 2000000, FIGURE_SPEED },
    { ".sr, 8 probes / sigrok-cli", "sigrok-cli", sigrok, 200, FIGURE_SPEED },
    { ".sal, busy / the same .sr", NULL, projects_sal, 4, FIGURE_SPEED },
    { ".sal, a clock / the same .sr", NULL, projects_sal_clock, 4, FIGURE_SPEED },
    { ".sal / the same .sr", NULL, projects_sal, 256, FIGURE_SPEED },
    { ".sal, quiet / the same .sr", NULL, projects_sal, 100000, FIGURE_SPEED },
    { ".dsl, busy / the same .sr", NULL, projects_dsl, 4, FIGURE_SPEED },
    { ".dsl / the same .sr", NULL, projects_dsl, 256, FIGURE_SPEED },
    { ".dsl, sparse / the same .sr", NULL, projects_dsl, 2000, FIGURE_SPEED },
    { ".dsl, quiet / the same .sr", NULL, projects_dsl, 100000, FIGURE_SPEED },
    { "zstd VCD / zstd -dc and a pipe", "zstd", projects_zstd, 400000, FIGURE_SPEED },
    { "VCD, 65 wires / vcd2fst", "vcd2fst", vcd, 200000, FIGURE_SPEED },
    { "VCD, toggles / vcd2fst", "vcd2fst", vcd_toggles, 200000, FIGURE_SPEED },
    { "FST, toggles / fstapi", "verilator", fst_toggles, 200000, FIGURE_SPEED },
    { "FST, four signals / fstapi", "verilator", fst_speed, 200000, FIGURE_SPEED },
    { "VCD, long idle times / none", NULL, idle_time, 1000000000, FIGURE_SPEED },
    { "CSV, changes / 200 MB/s", NULL, table_speed, TABLE_CHANGES, FIGURE_SPEED },
    { "CSV, samples / 200 MB/s", NULL, table_speed, TABLE_SAMPLES, FIGURE_SPEED },
    { "CSV, ISO times / 200 MB/s", NULL, table_speed, TABLE_CALENDAR, FIGURE_SPEED },
    { "CSV, volts / 200 MB/s", NULL, table_speed, TABLE_VOLTS, FIGURE_SPEED },
    { "CSV memory, ten times / once", NULL, table_memory, TABLE_CHANGES, FIGURE_MEMORY },
    { "memory, ten times the input / once", NULL, memory_growth, 64, FIGURE_MEMORY },
    { "SPI, 25 MHz, one core / real time", "taskset", bus_speed, 200, FIGURE_SPEED },
    { "SPI memory, ten times / once", "taskset", bus_memory, 200, FIGURE_MEMORY },
    { "simulated events a second", NULL, simulator, 40, FIGURE_PULSES },
    { "256 probes by pipe / real time", NULL, pipe_in_real_time, 256, FIGURE_SPEED },
    { "analyzer, 16 at 100 MHz / a core", NULL, analyzer_load, 5, FIGURE_SPEED },
    { "GPIO edges a second", NULL, gpio_edges, 8, FIGURE_PULSES },
    { "console, slowest key / 50 ms", NULL, console_keys, 50, FIGURE_SPEED },
    { "console, idle / 2% of a core", NULL, console_idle, 2, FIGURE_SPEED },
    { "wave, raw, pan, zoom / measuring", NULL, waves_slowest, WAVES_RAW, FIGURE_GIVEN },
    { "wave, raw, jump / measuring", NULL, waves_jump, WAVES_RAW, FIGURE_GIVEN },
    { "wave, raw, index / measuring", NULL, waves_first, WAVES_RAW, FIGURE_GIVEN },
    { "wave, raw, console / measuring", NULL, waves_opening, WAVES_RAW, FIGURE_GIVEN },
    { "wave, .sr, pan, zoom / measuring", NULL, waves_slowest, WAVES_SIGROK, FIGURE_GIVEN },
    { "wave, .sr, jump / measuring", NULL, waves_jump, WAVES_SIGROK, FIGURE_GIVEN },
    { "wave, .sr, index / measuring", NULL, waves_first, WAVES_SIGROK, FIGURE_GIVEN },
    { "wave, .sr, console / measuring", NULL, waves_opening, WAVES_SIGROK, FIGURE_GIVEN },
    { "wave, SPI, pan, zoom / measuring", NULL, waves_slowest, WAVES_SPI, FIGURE_GIVEN },
    { "wave, SPI, jump / measuring", NULL, waves_jump, WAVES_SPI, FIGURE_GIVEN },
    { "wave, SPI, index / measuring", NULL, waves_first, WAVES_SPI, FIGURE_GIVEN },
    { "wave, SPI, console / measuring", NULL, waves_opening, WAVES_SPI, FIGURE_GIVEN },
    { "wave, VCD, pan, zoom / measuring", NULL, waves_slowest, WAVES_VCD, FIGURE_GIVEN },
    { "wave, VCD, jump / measuring", NULL, waves_jump, WAVES_VCD, FIGURE_GIVEN },
    { "wave, VCD, index / measuring", NULL, waves_first, WAVES_VCD, FIGURE_GIVEN },
    { "wave, VCD, console / measuring", NULL, waves_opening, WAVES_VCD, FIGURE_GIVEN },
    { "diskette, recording / real time", NULL, diskette_speed, 120, FIGURE_SPEED },
    { "evidence on noise / none", NULL, diskette_evidence, EVIDENCE_NOISE, FIGURE_SPEED },
    { "evidence on a .sr / none", NULL, diskette_evidence, EVIDENCE_SIGROK, FIGURE_SPEED },
    { "evidence on a VCD / none", NULL, diskette_evidence, EVIDENCE_VCD, FIGURE_SPEED },
    { "diskette, a day's size / limit", NULL, diskette_size, 0, FIGURE_SIZE },
    { "diskette, open and seek / 100 ms", NULL, diskette_seeking, 0, FIGURE_SPEED },
    { "diskette memory, record 10 days/1", NULL, diskette_recording_memory, 10, FIGURE_MEMORY },
    { "diskette memory, search 10 days/1", NULL, diskette_searching_memory, 10, FIGURE_MEMORY },
    { "language, on / 5 million a second", NULL, language_speed, LANGUAGE_ON, FIGURE_SPEED },
    { "language, when / 5 million", NULL, language_speed, LANGUAGE_GUARDS, FIGURE_SPEED },
    { "language, wait / 200,000", NULL, language_speed, LANGUAGE_WAITS, FIGURE_SPEED },
    { "language, edge to output / 10 ms", NULL, language_latency, 10, FIGURE_SPEED },
    { "language, l += [i], 1 / 10 times as many", NULL, language_growth, GROWTH_LIST,
      FIGURE_SPEED },
    { "language, s += \"x\", the same", NULL, language_growth, GROWTH_STRING, FIGURE_SPEED },
    { "language, remove(l, 0), the same", NULL, language_growth, GROWTH_QUEUE, FIGURE_SPEED },
    { "language, map, the same", NULL, language_growth, GROWTH_MAP, FIGURE_SPEED },
    { "language, new signals, the same", NULL, language_growth, GROWTH_SIGNALS, FIGURE_SPEED },
    { "language memory, 50,000 signals / 5,000", NULL, language_signal_memory, 5000,
      FIGURE_MEMORY },
    { "language memory, 10 hours / 1", NULL, language_memory, 10, FIGURE_MEMORY },
    { "fleet, 1,000 nodes / a core", "nats-server", fleet_viewer, 1000, FIGURE_SPEED },
    { "probe, off: over no probe", NULL, probes_off, 0, FIGURE_GIVEN },
    { "probe, gauge that is off", NULL, probes_gauge_off, 0, FIGURE_GIVEN },
    { "probe, counter", NULL, probes_counter, 0, FIGURE_GIVEN },
    { "probe, wire edge / clock_gettime", NULL, probes_stamped, false, FIGURE_GIVEN },
    { "probe, event / clock_gettime", NULL, probes_stamped, true, FIGURE_GIVEN },
    { "probes, share of a server's time", NULL, probes_share, 0, FIGURE_GIVEN },
    { "model's error, one server", NULL, probes_model, 1, FIGURE_GIVEN },
    { "model's error, two servers", NULL, probes_model, 2, FIGURE_GIVEN },
};
const size_t row_count = COUNT_OF(rows);
