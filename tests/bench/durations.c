/* Spectra with keys and numbers, each beside the activity of the same probes. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/bench.h"

enum { KEYS = 256, BLOCK_ROUNDS = 400, IDS = 16, MEGABYTES = 200 };

static uint64_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return *state >> 33;
}

static bool finish(FILE *file, const char *path, struct error *err)
{
    bool written = file && !ferror(file);

    return (file && fclose(file) == 0 && written) ||
           FAIL(err, "cannot write %s: %s", path, strerror(errno));
}

/* In each round the word takes every value once, for up to twice `samples`. */
bool durations_keys(struct contest *contest, unsigned samples, struct error *err)
{
    struct buffer block = { 0 };
    uint64_t state = 1;
    FILE *file = fopen("keys.raw", "wbe");

    for (unsigned round = 0; round < BLOCK_ROUNDS; round++) {
        uint64_t stride = 2 * next_random(&state) + 1;

        for (unsigned step = 0; step < KEYS; step++) {
            size_t length = 1 + next_random(&state) % (2 * samples - 1);

            memset(buffer_room(&block, length), (int)(step * stride % KEYS), length);
            block.size += length;
        }
    }

    size_t repeats = MEGABYTES * (size_t)1000000 / block.size;

    for (size_t i = 0; file && i < repeats; i++)
        fwrite(block.bytes, 1, block.size, file);
    buffer_free(&block);
    trial_add(&contest->peer, "pdu activity keys.raw --raw 8 --rate 20MHz --format csv");
    trial_add(&contest->ours, "pdu spectrum keys.raw D[7:0] --raw 8 --rate 20MHz --format csv");
    words_add_all(&contest->check.command, &contest->ours.command);
    trial_add(&contest->check, "--expect 'count >= %zu' --expect 'count <= %zu'",
              repeats * BLOCK_ROUNDS - 1, repeats * BLOCK_ROUNDS);
    return finish(file, "keys.raw", err);
}

static void write_vector(FILE *file, uint64_t value, int bits, char code)
{
    putc('b', file);
    while (bits-- > 0)
        putc(value >> bits & 1 ? '1' : '0', file);
    fprintf(file, " %c\n", code);
}

/* A read port. Each cycle picks a number to ask with, if it is free, and one to answer, if it
 * waits. */
bool durations_ids(struct contest *contest, unsigned cycles, struct error *err)
{
    FILE *file = fopen("ids.vcd", "we");
    uint64_t asked[IDS] = { 0 };
    uint64_t state = 1;
    uint64_t count = 0;
    uint64_t longest = 0;

    if (!file)
        return finish(file, "ids.vcd", err);
    fputs("$timescale 1ns $end\n$var wire 1 c clk $end\n$var wire 1 q ask $end\n"
          "$var wire 1 a answer $end\n$var wire 4 i id [3:0] $end\n$var wire 4 r rid [3:0] $end\n"
          "$var wire 32 A address [31:0] $end\n$var wire 32 D data [31:0] $end\n"
          "$enddefinitions $end\n#0\n0c\n0q\n0a\nb0 i\nb0 r\n",
          file);
    for (uint64_t cycle = 1; cycle <= cycles; cycle++) {
        uint64_t id = next_random(&state) % IDS;
        uint64_t rid = next_random(&state) % IDS;
        bool asks = !asked[id];
        bool answers = asked[rid];

        fprintf(file, "#%" PRIu64 "\n0c\n%dq\n%da\n", 10 * cycle, asks, answers);
        if (asks) {
            write_vector(file, id, 4, 'i');
            write_vector(file, next_random(&state), 32, 'A');
            asked[id] = cycle;
        }
        if (answers) {
            write_vector(file, rid, 4, 'r');
            write_vector(file, next_random(&state), 32, 'D');
            longest = MAX(longest, cycle - asked[rid]);
            asked[rid] = 0;
            count++;
        }
        fprintf(file, "#%" PRIu64 "\n1c\n", 10 * cycle + 5);
    }
    fprintf(file, "#%" PRIu64 "\n0c\n", 10 * ((uint64_t)cycles + 1));
    trial_add(&contest->peer,
              "pdu activity ids.vcd ask answer id[?] rid[?] --clock clk --format csv");
    trial_add(&contest->ours,
              "pdu spectrum ids.vcd ask --to answer --id id --to-id rid --clock clk --format csv");
    words_add_all(&contest->check.command, &contest->ours.command);
    trial_add(&contest->check,
              "--expect 'count == %" PRIu64 "' --expect 'max_finished == %" PRIu64 "'", count,
              longest);
    return finish(file, "ids.vcd", err);
}
