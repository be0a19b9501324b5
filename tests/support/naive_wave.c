#include "tests/support/naive_wave.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "tests/support/shell.h"

enum { FS_PER_NS = 1000000, BUS_BITS = WAVE_PROBES - WAVE_WIRES };

static struct wave wave_new(size_t room, uint64_t tick_fs)
{
    return (struct wave){ .at = memory_new(room + 1, sizeof(struct moment)), .tick_fs = tick_fs };
}

/* A stretch in which each wire, and the bus, changes at a pace of its own; or nothing does. */
static void fill_range(struct moment *at, size_t count, uint64_t *probes, struct chance *chance)
{
    bool idle = chance_one_in(chance, 4);
    uint64_t slowness = chance_one_in(chance, 4) ? 100 : 1;
    uint64_t values = low_bits(chance_one_in(chance, 2) ? BUS_BITS : 4);
    uint64_t paces[WAVE_WIRES + 1];

    for (size_t i = 0; i <= WAVE_WIRES; i++)
        paces[i] = slowness * chance_size(chance, 6);
    for (size_t tick = 0; tick < count; tick++) {
        for (size_t i = 0; !idle && i < WAVE_WIRES; i++)
            *probes ^= (uint64_t)chance_one_in(chance, paces[i]) << i;
        if (!idle && chance_one_in(chance, paces[WAVE_WIRES]))
            *probes ^= (chance_bits(chance) & values) << WAVE_WIRES;
        at[tick].probes = *probes;
    }
}

static void add_gaps(struct wave *wave, struct chance *chance)
{
    for (uint64_t count = chance_size(chance, 3); count > 0; count--) {
        size_t start = chance_below(chance, wave->moments);
        size_t end = start + chance_size(chance, 11);

        for (size_t tick = start; tick < MIN(end, wave->moments); tick++)
            wave->at[tick].gap = true;
    }
    for (size_t tick = 1; tick < wave->moments; tick++)
        wave->at[tick].fresh = wave->at[tick - 1].gap;
}

struct wave wave_random(struct chance *chance, bool changes)
{
    size_t length =
        chance_one_in(chance, 3) ? chance_size(chance, 9) : 4096 + chance_below(chance, 20000);
    uint64_t probes = chance_bits(chance) & low_bits(WAVE_PROBES);

    if (length > 4096 && chance_one_in(chance, 4))
        length -= length % 4096;

    struct wave wave = wave_new(length, FS_PER_NS);

    wave.length = length;
    wave.moments = length + changes;
    for (size_t tick = 0, count = 0; tick < wave.moments; tick += count) {
        count = 1 + chance_below(chance, 9000);
        count = MIN(count, wave.moments - tick);
        fill_range(wave.at + tick, count, &probes, chance);
    }
    if (changes && chance_one_in(chance, 2))
        wave.at[length].probes = chance_bits(chance) & low_bits(WAVE_PROBES);
    if (changes && chance_one_in(chance, 2))
        add_gaps(&wave, chance);
    wave.at[0].fresh = true;
    return wave;
}

void wave_add_unknowns(struct wave *wave, struct chance *chance)
{
    for (uint64_t count = 1 + wave->moments / 200 + chance_size(chance, 5); count > 0; count--) {
        size_t start = chance_one_in(chance, 10) ? 0 : chance_below(chance, wave->moments);
        size_t end = start + chance_size(chance, chance_one_in(chance, 10) ? 13 : 5);
        uint64_t which = chance_one_in(chance, 10)
                             ? chance_bits(chance) & low_bits(WAVE_PROBES)
                             : UINT64_C(1) << chance_below(chance, WAVE_WIRES + 4);

        for (size_t tick = start; tick < MIN(end, wave->moments); tick++) {
            wave->at[tick].unknown |= which;
            wave->at[tick].probes &= ~which;
        }
    }
}

uint64_t wave_write_raw(const struct wave *wave, struct chance *chance, const char *path)
{
    size_t spare = chance_size(chance, 4) - 1;
    bool noisy = chance_one_in(chance, 4);
    struct buffer bytes = { 0 };

    for (size_t tick = 0; tick < wave->length; tick++) {
        buffer_add_number(&bytes, wave->at[tick].probes, WAVE_PROBES / 8);
        for (size_t i = 0; i < spare; i++)
            buffer_add_number(&bytes, noisy ? chance_bits(chance) : i, 1);
    }
    shell_write(path, bytes.bytes, bytes.size);
    buffer_free(&bytes);
    return WAVE_PROBES + 8 * spare;
}

/* Now and then a level is written as a weak one, or after a value that does not stand. */
static void add_values(struct buffer *text, const struct moment *now, uint64_t which,
                       struct chance *chance)
{
    uint64_t probes = now->probes;

    FOR_EACH_BIT (wire, which & low_bits(WAVE_WIRES)) {
        const char *level = now->unknown >> wire & 1 ? "xz" : probes >> wire & 1 ? "1H" : "0L";

        if (chance_one_in(chance, 50))
            buffer_add(text, (char[]){ *level == '1' ? '0' : '1', (char)('a' + wire), ' ' }, 3);
        buffer_add(text, (char[]){ level[chance_one_in(chance, 50)], (char)('a' + wire), '\n' }, 3);
    }
    if (which >> WAVE_WIRES == 0)
        return;
    buffer_add_text(text, "b");
    for (size_t bit = WAVE_PROBES; bit-- > WAVE_WIRES;)
        if (probes >> bit || now->unknown >> WAVE_WIRES || bit == WAVE_WIRES)
            buffer_add_text(text, now->unknown >> bit & 1 ? "x" : probes >> bit & 1 ? "1" : "0");
    buffer_add_text(text, " bus\n");
}

void wave_write_vcd(const struct wave *wave, struct chance *chance, const char *path)
{
    size_t origin = chance_below(chance, 1000);
    struct buffer text = { 0 };

    buffer_add_text(&text, "$timescale 1ns $end\n$var wire 32 bus D [39:8] $end\n");
    for (int wire = 0; wire < WAVE_WIRES; wire++)
        buffer_printf(&text, "$var wire 1 %c D%d $end\n", 'a' + wire, wire);
    buffer_add_text(&text, "$enddefinitions $end\n");
    for (size_t tick = 0; tick < wave->moments; tick++) {
        const struct moment *now = &wave->at[tick];
        bool was_gap = tick > 0 && now[-1].gap;
        uint64_t changed = now->gap ? 0
                           : now->fresh
                               ? UINT64_MAX
                               : (now->probes ^ now[-1].probes) | (now->unknown ^ now[-1].unknown);

        if (changed || now->gap != was_gap || tick == wave->length)
            buffer_printf(&text, "#%zu\n", origin + tick);
        if (now->gap && !was_gap)
            buffer_add_text(&text, "$dumpoff xa xb xc xd xe xf xg xh bx bus $end\n");
        if (changed && now->fresh)
            buffer_add_text(&text, was_gap ? "$dumpon\n" : "$dumpvars\n");
        add_values(&text, now, changed, chance);
        if (changed && now->fresh)
            buffer_add_text(&text, "$end\n");
    }
    shell_write(path, text.bytes, text.size);
    buffer_free(&text);
}

struct wave wave_clocked(const struct wave *wave, const enum level *clock)
{
    struct wave out = wave_new(wave->length, 0);
    bool fresh = true;

    for (size_t tick = 0; tick < wave->moments; tick++) {
        fresh |= wave->at[tick].gap;
        if (wave_rises(wave, clock, tick)) {
            out.at[out.length++] = (struct moment){ wave->at[tick - 1].probes,
                                                    wave->at[tick - 1].unknown, false, fresh };
            fresh = false;
        }
    }
    out.moments = out.length;
    return out;
}

struct wave wave_resampled(const struct wave *wave, uint64_t tick_fs)
{
    struct wave out = wave_new(wave->length * wave->tick_fs / tick_fs + 1, tick_fs);

    for (size_t unseen = 0; out.length * tick_fs < wave->length * wave->tick_fs; out.length++) {
        size_t tick = out.length * tick_fs / wave->tick_fs;
        struct moment *sample = &out.at[out.length];

        *sample = (struct moment){ wave->at[tick].probes, wave->at[tick].unknown,
                                   wave->at[tick].gap, false };
        for (; unseen <= tick; unseen++)
            sample->fresh |= wave->at[unseen].fresh;
    }
    out.moments = out.length;
    return out;
}

struct wave wave_cut(const struct wave *wave, size_t start, size_t end)
{
    struct wave out = *wave;

    out.first += start;
    out.length = MIN(end, wave->length) - start;
    out.moments = MIN(end, wave->moments) - start;
    out.at = memory_copy(wave->at + start, out.moments * sizeof *out.at);
    out.at[0].fresh = true;
    return out;
}

struct label wave_time(const struct wave *wave, uint64_t quarters)
{
    if (wave->tick_fs)
        return label_printf("%" PRIu64 "fs", quarters * wave->tick_fs / 4);
    return label_printf("%" PRIu64 ".%02" PRIu64, quarters / 4, quarters % 4 * 25);
}
