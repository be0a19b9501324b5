/* The inputs, the same on every run. Pulses are counted here one sample at a time. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "base/units.h"
#include "tests/bench/bench.h"

enum {
    RAW_BLOCK = 1000000,
    SIGROK_MEMBER = 4000000,
    SIGROK_PROBES = 8,
    VCD_WIRES = 64,
    VCD_BUSES = 16,
    SQUARE_CHANGES = 1000000,
};

#define SEED UINT64_C(0x2545f4914f6cdd1d)

/* A xorshift generator. */
static uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}

static void measure(struct trial *trial, const char *path)
{
    trial_add(trial, "pdu activity %s --format csv", path);
}

static void expect(struct trial *trial, const char *signal, uint64_t pulses)
{
    trial_expect(trial, signal, pulses, pulses);
}

static bool cannot_write(const char *path, struct error *err)
{
    return FAIL(err, "cannot write %s: %s; set TMPDIR to a folder with 1 GB free", path,
                strerror(errno));
}

/* Written through to the disk now, so that writing back does not disturb the turns. */
static bool finish_file(FILE *file, const char *path, struct error *err)
{
    bool written = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;

    return (fclose(file) == 0 && written) || cannot_write(path, err);
}

/* Samples: one block, over and over. */

struct samples {
    const uint8_t *block;
    size_t size, sample_size;
    unsigned repeats;
};

static bool probe_level(const uint8_t *sample, unsigned probe)
{
    return sample[probe / 8] >> probe % 8 & 1;
}

static struct label function_text(unsigned n)
{
    return label_printf("D%u & !D%u | D%u ^ D%u", n, n + 16, n + 32, n + 48);
}

static bool function_level(const uint8_t *sample, unsigned n)
{
    return (probe_level(sample, n) && !probe_level(sample, n + 16)) ||
           probe_level(sample, n + 32) != probe_level(sample, n + 48);
}

static uint64_t count_rises(const struct samples *samples, bool (*level)(const uint8_t *, unsigned),
                            unsigned n)
{
    bool first = level(samples->block, n);
    bool last = first;
    uint64_t within = 0;

    for (size_t at = 0; at < samples->size; at += samples->sample_size) {
        bool now = level(samples->block + at, n);

        within += now && !last;
        last = now;
    }
    return within * samples->repeats + (first && !last ? samples->repeats - 1 : 0);
}

static void expect_probes(struct trial *trial, const struct samples *samples)
{
    for (unsigned probe = 0; probe < 8 * samples->sample_size; probe++)
        expect(trial, label_printf("D%u", probe).text, count_rises(samples, probe_level, probe));
}

static bool write_raw(const char *path, const struct samples *samples, struct error *err)
{
    FILE *file = fopen(path, "wbe");

    if (!file)
        return cannot_write(path, err);
    for (unsigned i = 0; i < samples->repeats; i++)
        fwrite(samples->block, 1, samples->size, file);
    return finish_file(file, path, err);
}

bool input_raw(struct trial *trial, unsigned megabytes, unsigned probes, unsigned functions,
               struct error *err)
{
    struct label path = label_printf("%uMB.raw", megabytes);
    uint8_t *block = memory_new(RAW_BLOCK, 1);
    struct samples samples = { block, RAW_BLOCK, probes / 8, megabytes };
    uint64_t state = SEED;

    for (size_t at = 0; at < RAW_BLOCK; at += 8)
        store_little_endian(block + at, next_random(&state), 8);
    measure(trial, path.text);
    trial_add(trial, "--raw %u --rate 20MHz --interval 1s D*", probes);
    expect_probes(trial, &samples);
    for (unsigned n = 0; n < functions; n++) {
        words_add(&trial->command, function_text(n).text);
        expect(trial, function_text(n).text, count_rises(&samples, function_level, n));
    }

    bool ok = access(path.text, F_OK) == 0 || write_raw(path.text, &samples, err);

    free(block);
    return ok;
}

/* `bytes` must last until the archive is closed. */
static bool add_member(zip_t *archive, const char *name, const void *bytes, size_t size)
{
    zip_source_t *source = zip_source_buffer(archive, bytes, size, 0);
    zip_int64_t index = source ? zip_file_add(archive, name, source, 0) : -1;

    if (index < 0)
        zip_source_free(source);
    /* At zlib's usual level: libzip's own takes many times as long. */
    return index >= 0 &&
           zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_DEFLATE, 6) == 0;
}

static bool write_sigrok(const char *path, const struct samples *samples, struct error *err)
{
    struct buffer metadata = { 0 };
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);

    if (!archive)
        return cannot_write(path, err);
    buffer_printf(&metadata,
                  "[global]\nsigrok version=0.5.2\n\n[device 1]\ncapturefile=logic-1\n"
                  "total probes=%d\nsamplerate=20 MHz\ntotal analog=0\nunitsize=1\n",
                  SIGROK_PROBES);
    for (int probe = 0; probe < SIGROK_PROBES; probe++)
        buffer_printf(&metadata, "probe%d=D%d\n", probe + 1, probe);

    bool ok = add_member(archive, "version", "2", 1) &&
              add_member(archive, "metadata", metadata.bytes, metadata.size);

    for (unsigned i = 1; ok && i <= samples->repeats; i++)
        ok = add_member(archive, label_printf("logic-1-%u", i).text, samples->block, samples->size);
    if (!ok || zip_close(archive) != 0) {
        ok = FAIL(err, "cannot write %s: %s", path, zip_strerror(archive));
        zip_discard(archive);
    }
    buffer_free(&metadata);
    return ok;
}

bool input_sigrok(struct trial *trial, const char *path, unsigned megasamples, struct error *err)
{
    uint8_t *block = memory_new(SIGROK_MEMBER, 1);
    struct samples samples = { block, SIGROK_MEMBER, 1, megasamples / (SIGROK_MEMBER / 1000000) };
    uint64_t state = SEED;
    unsigned levels = 0;

    /* Probe n changes once in 2^(8 + n) samples, on average. */
    for (size_t at = 0; at < SIGROK_MEMBER; at++) {
        for (unsigned probe = 0; probe < SIGROK_PROBES; probe++)
            levels ^= (unsigned)(next_random(&state) >> (56 - probe) == 0) << probe;
        block[at] = (uint8_t)levels;
    }
    measure(trial, path);
    expect_probes(trial, &samples);

    bool ok = write_sigrok(path, &samples, err);

    free(block);
    return ok;
}

/* Changes. A variable's code is one character: the clock's, then the wires', then the buses'. */

static int wire_code(unsigned wire)
{
    return '&' + (int)wire;
}

static void write_vcd_header(FILE *file)
{
    fputs("$timescale 1ns $end\n$scope module top $end\n$var wire 1 % clk $end\n", file);
    for (unsigned wire = 0; wire < VCD_WIRES; wire++)
        fprintf(file, "$var wire 1 %c w%u $end\n", wire_code(wire), wire);
    for (unsigned bus = 0; bus < VCD_BUSES; bus++)
        fprintf(file, "$var wire 32 %c bus%u [31:0] $end\n", wire_code(VCD_WIRES + bus), bus);
    fputs("$upscope $end\n$enddefinitions $end\n#0\n0%\n", file);
    for (unsigned wire = 0; wire < VCD_WIRES; wire++)
        fprintf(file, "0%c\n", wire_code(wire));
}

static void write_bus(FILE *file, unsigned bus, uint64_t value)
{
    char digits[33] = "";

    for (unsigned bit = 0; bit < 32; bit++)
        digits[bit] = value >> bit & 1 ? '1' : '0';
    fprintf(file, "b%s %c\n", digits, wire_code(VCD_WIRES + bus));
}

/* One bit in four is set. */
static uint64_t sparse_random(uint64_t *state)
{
    uint64_t half = next_random(state);

    return half & next_random(state);
}

bool input_vcd(struct trial *trial, const char *path, unsigned cycles, struct error *err)
{
    FILE *file = fopen(path, "we");
    uint64_t rises[VCD_WIRES] = { 0 };
    uint64_t levels = 0;
    uint64_t state = SEED;

    if (!file)
        return cannot_write(path, err);
    write_vcd_header(file);
    for (uint64_t cycle = 1; cycle <= cycles; cycle++) {
        fprintf(file, "#%" PRIu64 "\n1%%\n", 10 * cycle);
        FOR_EACH_BIT (wire, sparse_random(&state)) {
            levels ^= UINT64_C(1) << wire;
            rises[wire] += levels >> wire & 1;
            fprintf(file, "%d%c\n", (int)(levels >> wire & 1), wire_code((unsigned)wire));
        }
        FOR_EACH_BIT (bus, sparse_random(&state) & low_bits(VCD_BUSES))
            write_bus(file, (unsigned)bus, next_random(&state));
        fprintf(file, "#%" PRIu64 "\n0%%\n", 10 * cycle + 5);
    }
    measure(trial, path);
    trial_add(trial, "top.clk top.w*");
    expect(trial, "top.clk", cycles);
    for (unsigned wire = 0; wire < VCD_WIRES; wire++)
        expect(trial, label_printf("top.w%u", wire).text, rises[wire]);
    return finish_file(file, path, err);
}

bool input_square_wave(struct trial *trial, const char *path, uint64_t step, struct error *err)
{
    FILE *file = fopen(path, "we");

    if (!file)
        return cannot_write(path, err);
    fputs("$timescale 1ps $end\n$var wire 1 ! wave $end\n$enddefinitions $end\n", file);
    for (uint64_t change = 0; change < SQUARE_CHANGES; change++)
        fprintf(file, "#%016" PRIu64 "\n%d!\n", change * step, (int)(change % 2));
    measure(trial, path);
    expect(trial, "wave", SQUARE_CHANGES / 2);
    return finish_file(file, path, err);
}
