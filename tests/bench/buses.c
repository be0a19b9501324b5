/* A saturated SPI bus: 25 MHz, sampled at 100 MHz, with a bit's pause for each select. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/bench.h"
#include "tests/support/chance.h"

enum { CLK = 1, MOSI = 2, MISO = 4, SELECT = 8 };
enum { SAMPLES_A_SECOND = 100000000, BIT_SAMPLES = 4, BLOCK = 1000000, TRANSFER_BYTES = 16 };

#define BUS "spi(D0, mosi: D1, miso: D2, select: D3)"

/* Returns the number of transfers. */
static uint64_t draw_block(uint8_t *samples)
{
    size_t length = (size_t)BIT_SAMPLES * (1 + 8 * TRANSFER_BYTES);
    struct chance chance = { 1 };

    for (size_t at = 0; at < BLOCK / length * length; at += BIT_SAMPLES) {
        uint8_t levels = (uint8_t)(SELECT | (chance_bits(&chance) & (MOSI | MISO)));

        for (size_t i = 0; i < BIT_SAMPLES && at % length != 0; i++)
            samples[at + i] = levels | (i >= BIT_SAMPLES / 2 ? CLK : 0);
    }
    return BLOCK / length;
}

/* `decode` lists it all as JSON, and `check` counts the transfers that have no error. */
static bool input_spi(struct trial *decode, struct trial *check, unsigned blocks, struct error *err)
{
    struct label path = label_printf("spi-%u.raw", blocks);
    uint8_t *samples = memory_new(BLOCK, 1);
    uint64_t transfers = blocks * draw_block(samples);
    FILE *file = fopen(path.text, "wbe");
    bool ok = file != NULL;

    for (unsigned i = 0; ok && i < blocks; i++)
        ok = fwrite(samples, BLOCK, 1, file) == 1;
    ok = file && fclose(file) == 0 && ok;
    free(samples);
    trial_add(decode, "taskset -c 0 pdu decode %s '" BUS "' --raw 8 --rate 100MHz --format json",
              path.text);
    if (check) {
        trial_add(check,
                  "pdu activity %s good --library spi.sig --raw 8 --rate 100MHz --format csv",
                  path.text);
        trial_expect(check, "good", transfers, transfers);
    }
    return ok || FAIL(err, "cannot write %s: %s", path.text, strerror(errno));
}

static bool write_library(struct error *err)
{
    FILE *library = fopen("spi.sig", "we");

    if (!library || fputs("signal good = " BUS ".done & !" BUS ".error\n", library) < 0 ||
        fclose(library) != 0)
        return FAIL(err, "cannot write spi.sig: %s", strerror(errno));
    return true;
}

bool input_spi_count(struct trial *trial, unsigned blocks, struct error *err)
{
    struct trial unused = { 0 };
    bool ok = write_library(err) && input_spi(&unused, trial, blocks, err);

    trial_free(&unused);
    return ok;
}

bool bus_speed(struct contest *contest, unsigned blocks, struct error *err)
{
    contest->peer.seconds = (double)blocks * BLOCK / SAMPLES_A_SECOND;
    return write_library(err) && input_spi(&contest->ours, &contest->check, blocks, err);
}

bool bus_memory(struct contest *contest, unsigned blocks, struct error *err)
{
    return input_spi(&contest->ours, NULL, blocks, err) &&
           input_spi(&contest->peer, NULL, blocks / 10, err);
}
