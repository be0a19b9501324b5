/*
 * Sixteen busy channels at 100 MHz, in real time, from the stand-in for sigrok-cli. Four displays
 * and an SPI bus are recorded, and must see every sample. The stand-in's own share of the processor
 * is left out.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/lines.h"
#include "tests/bench/bench.h"
#include "tests/support/chance.h"

enum {
    CLK = 1,
    MOSI = 2,
    MISO = 4,
    SELECT = 8,
    REQUEST = 16,
    ANSWER = 32,
    STROBE = 64,
    TICK = 128
};
enum { RATE = 100000000, PATTERN_SAMPLES = 2000000, BIT_SAMPLES = 10, TRANSFER_SAMPLES = 2000 };

static const char library[] = "activity D?*\n"
                              "spectrum D4 --to D5\n"
                              "spectrum D5 --period\n"
                              "wordmap D[15:8] --on D6\n"
                              "decode 'spi(D0, mosi: D1, miso: D2, select: !D3)'\n";

/* SPI at 10 MHz, with 16 bytes each 20 µs; a request each 2 µs; a new word each 200 ns. */
static void draw(uint16_t *samples)
{
    struct chance chance = { 1 };
    uint64_t bits = 0, word = 0, delay = 0;

    for (size_t at = 0; at < PATTERN_SAMPLES; at++) {
        size_t bit = at % TRANSFER_SAMPLES / BIT_SAMPLES;
        bool selected = bit >= 1 && bit <= 128;

        bits = at % BIT_SAMPLES ? bits : chance_bits(&chance) & (MOSI | MISO);
        word = at % 20 ? word : chance_bits(&chance) & 0xff00;
        delay = at % 200 ? delay : 20 + chance_bits(&chance) % 100;
        samples[at] =
            (uint16_t)(word | (selected ? bits : SELECT) |
                       (selected && at % BIT_SAMPLES >= BIT_SAMPLES / 2 ? CLK : 0) |
                       (at % 200 - 10 < 50 ? REQUEST : 0) | (at % 200 - delay < 50 ? ANSWER : 0) |
                       (at % 20 >= 10 ? STROBE : 0) | (at % 4 >= 2 ? TICK : 0));
    }
}

static bool write_file(const char *path, const void *bytes, size_t size, struct error *err)
{
    FILE *file = fopen(path, "wbe");
    bool ok = file && fwrite(bytes, size, 1, file) == 1;

    return (file && fclose(file) == 0 && ok) ||
           FAIL(err, "cannot write %s: %s", path, strerror(errno));
}

static double children_seconds(void)
{
    struct rusage usage;

    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static bool prepare(struct trial *trial, struct trial *check, unsigned seconds, struct error *err)
{
    uint16_t *samples = memory_new(PATTERN_SAMPLES, sizeof *samples);

    draw(samples);

    bool ok = write_file("pattern", samples, PATTERN_SAMPLES * sizeof *samples, err) &&
              write_file("analyzer.sig", library, strlen(library), err) &&
              write_file("attached", "dslogic", strlen("dslogic"), err);

    free(samples);
    trial_add(trial,
              "sh -c 'PATH=$BUILD/stand-in:$PATH exec \"$@\"' sh "
              "pdu record sigrok:dreamsourcelab-dslogic,samplerate=100MHz analyzer.dsk --for %us "
              "--library analyzer.sig",
              seconds);
    trial_add(check, "pdu play analyzer.dsk --display 1 --format csv");
    trial_expect(check, "D4", seconds * (uint64_t)RATE / 200, seconds * (uint64_t)RATE / 200);
    trial_expect(check, "D7", seconds * (uint64_t)RATE / 4, seconds * (uint64_t)RATE / 4);
    return ok;
}

/* A real analyzer overruns once libsigrok's transfers, which hold half a second, are all full. */
static bool check_pace(struct error *err)
{
    char *text = lines_read_file("late", err);
    unsigned long late_ms = text ? strtoul(text, NULL, 10) : 0;
    bool ok = text && (late_ms < 500 || FAIL(err, "samples had to wait for %lu ms", late_ms));

    free(text);
    return ok;
}

bool analyzer_load(struct contest *contest, unsigned seconds, struct error *err)
{
    struct trial trial = { 0 };
    double before = children_seconds();
    bool ok =
        prepare(&trial, &contest->check, seconds, err) && trial_run(&trial, err) && check_pace(err);
    char *used = ok ? lines_read_file("used", err) : NULL;

    if (used)
        contest->ours.seconds = children_seconds() - before - strtod(used, NULL) / 1e6;
    contest->ours.megabytes = trial.megabytes;
    contest->peer.seconds = seconds;
    trial_free(&trial);
    ok = used != NULL;
    free(used);
    return ok;
}
