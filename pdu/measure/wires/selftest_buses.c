/* Each decoder reads its own source of the test module, whose traffic isa/selftest.h tells. */
#include "isa/bus.h"
#include "pdu/measure/wires/selftest_bench.h"

enum { ROUNDS = 12, NO_FIELD = BUS_BUSY };

/* All read bare probes: with a gate, as in `select: !CS`, the panel's faults would count as theirs.
 */
static const struct bus_bench {
    const char *source, *bus;
    unsigned transfers; /* in a round */
    uint8_t address;    /* the field that has the round's, */
    uint8_t beats;      /* and the one that counts the words, where it gives none */
} benches[] = {
    { "test:uart", "uart(TX, baud: 115200)", PATTERN_WORDS, NO_FIELD, NO_FIELD },
    { "test:spi", "spi(SCK, mosi: MOSI, miso: MISO, idle: 10us)", 1, NO_FIELD, NO_FIELD },
    { "test:i2c", "i2c(SCL, SDA)", 1, I2C_ADDRESS, NO_FIELD },
    { "test:can", "can(RX, bitrate: 500k, data_bitrate: 2M)", 1, CAN_ID, NO_FIELD },
    { "test:onewire", "onewire(DQ)", 1, NO_FIELD, NO_FIELD },
    { "test:stream", "stream(tvalid, tready, data: tdata, last: tlast, clock: clk)", 1, NO_FIELD,
      NO_FIELD },
    { "test:apb", "apb(\"apb_\", clock: clk)", PATTERN_WORDS, APB_ADDRESS, NO_FIELD },
    { "test:axi_read", "axi_read(\"axi_\", clock: clk)", 1, AXI_ADDRESS, AXI_BEATS },
    { "test:axi_write", "axi_write(\"axi_\", clock: clk)", 1, AXI_ADDRESS, AXI_BEATS },
};

struct test {
    const struct bus_bench *bench;
    struct score *score;
    uint64_t transfers, words;
};

static bool take(void *context, const struct record *record, struct error *err)
{
    struct test *test = context;
    const struct bus_bench *bench = test->bench;
    const struct transfer *transfer = &record->transfer;
    uint64_t round = test->transfers / bench->transfers;

    (void)err;
    if (record->type != RECORD_TRANSFER || round == ROUNDS)
        return true;
    test->transfers++;
    score_compare(test->score, transfer->error, BUS_OK);
    if (bench->address != NO_FIELD)
        score_compare(test->score, transfer->values[bench->address], pattern_address(round));
    if (bench->beats != NO_FIELD)
        test->words += transfer->values[bench->beats];
    for (size_t i = 0; transfer_has(transfer, BUS_DATA) && i < transfer->word_count; i++)
        score_compare(test->score, transfer_word(transfer, 0, i), pattern_byte(test->words++));
    return true;
}

/* It runs for one more round, since a 1-Wire transfer ends only as the next starts. */
static bool run(struct feed *feed, const struct bus_bench *bench, struct error *err)
{
    struct ratio round = RATIO(0, 1);
    uint16_t node = ISA_LOW;

    if (!feed_compile(feed, bench->bus, &node, err))
        return false;
    ratio_divide(RATIO(PATTERN_ROUND_US, 1000000), feed->info.timebase.tick, &round);
    instruction_encode_list(feed_code(feed), INSTRUCTION(TRANSFERS, 0, TRANSFERS_LISTED), &node, 1);
    EMIT(feed_code(feed), START, 0, 0, 1);
    EMIT(feed_code(feed), ADVANCE, ratio_ceil(round, ROUNDS + 1));
    return feed_call(feed, err);
}

bool selftest_buses(struct master *master, uint8_t channel, enum part broken, struct score *total,
                    struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(benches); i++) {
        struct test test = { .bench = &benches[i], .score = total };
        struct feed *feed = feed_open(
            master, channel, &(struct feed_source){ .name = benches[i].source, .grain = 97 }, NULL,
            (struct feed_listener){ .take = take, .context = &test }, err);

        if (feed && broken != PART_NONE)
            EMIT(feed_code(feed), INJECT, broken);
        ok = feed && run(feed, &benches[i], err);
        feed_close(feed);
        score_compare(total, test.words, (uint64_t)ROUNDS * PATTERN_WORDS);
    }
    return ok;
}
