/* Records as bytes, and the sums that are made of them. */
#include <math.h>

#include "base/memory.h"
#include "isa/listing.h"
#include "isa/record.h"
#include "signals-lib/results/totals.h"
#include "tests/support/chance.h"
#include "tests/support/test.h"

static struct wave_cell cells[] = { { .seen = 1U << WAVE_ABSENT },
                                    { 5, 2, 9, 3, WAVE_KNOWN, 1U << WAVE_KNOWN },
                                    { 5, 5, 5, 0, WAVE_KNOWN, 1U << WAVE_KNOWN },
                                    { 5, 5, 5, 0, WAVE_KNOWN, 1U << WAVE_KNOWN } };
static struct tally tallies[] = { { 3, 1 }, { 200, UINT64_MAX } };
static struct word_tally words[] = { { 3, 1, 70, 0 }, { 200, UINT64_MAX, 5, 0 } };
static struct count counts[] = { { .active = 5, .pulses = 6 },
                                 { .active = UINT64_MAX },
                                 { .sensor = true, .value = -0.1, .weight = 3 },
                                 { .sensor = true } };
static struct listed_duration listed[] = { { { 9, 4 }, true, .values = { { 7 }, { 0, true } } } };
static struct wave_change changes[] = { { 2, 5, WAVE_KNOWN }, { 80, 0, WAVE_GAP } };
static const struct record samples[RECORD_TYPES] = {
    [RECORD_KEY] = { .key = { { 5 }, 9, { .bin_start = { 0, 1 }, .bin = { 1, 1 }, .over = 2 } } },
    [RECORD_LISTED] = { .listed = { LIST_RUNNING, 2, { listed, 1 } } },
    [RECORD_STATUS] = { .status = { .ended = true, .cursor = 77, .entries = 3 } },
    [RECORD_FAULT] = { .text = "fault" },
    [RECORD_NOTE] = { .text = "" },
    [RECORD_SOURCE] = { .source = { .format = "VCD",
                                    .timebase = { { 1, 9 }, false, -5, 9 },
                                    .displays = "activity" } },
    [RECORD_PROBE] = { .probe = { .name = "a", .id = 9, .left = -1, .right = 4, .vector = true } },
    [RECORD_COUNTS] = { .unit = 255, .start = 1, .end = 9, .covered = 7, .counts = { counts, 4 } },
    [RECORD_SPECTRUM] = { .spectrum = { .bin_start = { 0, 1 },
                                        .bin = { 3, 2 },
                                        .bins[31] = 4,
                                        .count = 4,
                                        .max = 50,
                                        .fine = tallies,
                                        .fine_count = 2 } },
    [RECORD_BINNED] = { .bins = { { 0, 1 }, { 5, 2 } } },
    [RECORD_EVICTED] = { .words = { words, 1, 0, 0, true } },
    [RECORD_WORDS] = { .end = UINT64_MAX, .words = { words, 2, 8, 1, true } },
    [RECORD_STATE] = { .start = 4, .end = 4, .data = { (const uint8_t *)"\1\2", 2 } },
    [RECORD_GAP] = { .start = 2, .end = 3, .text = "lost" },
    [RECORD_MARK] = { .number = UINT64_MAX },
    [RECORD_SPAN] = { .start = 2, .end = 9, .number = 3 },
    [RECORD_EXCERPT] = { .start = 2, .end = 90, .excerpt = { changes, 2, 7 } },
    [RECORD_CELLS] = { .end = 40, .wave = { .row = 2, .reach = 7, .cells = cells, .count = 4 } },
    [RECORD_FOUND] = { .start = 8, .end = 16, .wave = { .row = 1, .vague = true } },
    [RECORD_DIGEST] = { .start = 8, .end = 16, .wave = { .sum = UINT64_MAX, .restart = 3 } },
    [RECORD_ECHO] = { .data = { (const uint8_t *)"abc", 3 } },
    [RECORD_ANSWER] = { .answer = { .reason = "busy" } },
    [RECORD_NAME] = { .name = { 64, 2, "busy" } },
    [RECORD_TRANSFER] = { .transfer = { .opcode = ISA_I2C,
                                        .error = BUS_NACK,
                                        .given = 1 << BUS_DATA | 1 << BUS_OWN,
                                        .values[BUS_OWN] = 0x50,
                                        .word_bits = 8,
                                        .word_count = 2,
                                        .words = { (const uint8_t *)"ab" } } },
    [RECORD_TRAFFIC] = { .traffic = { 1, { 7, 2 }, 90, { { 3, { 8, 1, 4 }, { 19, 2, 6 } } } } },
};

static struct record sample(enum record_type type)
{
    struct record record = samples[type];

    record.type = type;
    return record;
}

/* Lists the records of a copy that has no slack. False if one is malformed. */
static bool list(const uint8_t *bytes, size_t size, struct buffer *text)
{
    uint8_t *copy = memory_copy(bytes, size);
    struct record_reader reader = { .input = { .next = copy, .left = size } };
    struct record record;

    for (text->size = 0; record_next(&reader, &record);)
        listing_add_record(text, &record, NULL);
    buffer_free(&reader.arrays);
    free(copy);
    return !reader.input.overrun;
}

TEST(every_type_reads_back_and_no_part_of_it_does)
{
    struct buffer bytes = { 0 };
    struct buffer sent = { 0 };
    struct buffer read = { 0 };

    for (enum record_type type = RECORD_STATUS; type < RECORD_TYPES; type++) {
        struct record record = sample(type);

        bytes.size = sent.size = 0;
        record_encode(&bytes, &record);
        listing_add_record(&sent, &record, NULL);
        assert_true(list(bytes.bytes, bytes.size, &read));
        assert_string_equal(buffer_text(&read), buffer_text(&sent));
        for (size_t size = 5; size < bytes.size; size++) {
            assert_false(list(bytes.bytes, size, &read));
            store_little_endian(bytes.bytes + 1, size - 5, 4);
            assert_false(list(bytes.bytes, size, &read));
            store_little_endian(bytes.bytes + 1, bytes.size - 5, 4);
        }
    }
    buffer_free(&bytes);
    buffer_free(&sent);
    buffer_free(&read);
}

TEST(unknown_types_and_trailing_fields_are_skipped)
{
    static const uint8_t bytes[] = {
        200, 1, 0, 0, 0, 9, RECORD_MARK, 6, 0, 0, 0, 0, 3, 0, 0, 7, 1
    };
    struct buffer text = { 0 };

    assert_true(list(bytes, sizeof bytes, &text));
    assert_string_equal(buffer_text(&text), "mark 7 at 3");
    buffer_free(&text);
}

TEST(damaged_records_are_never_read_past_their_end)
{
    struct chance chance = { 1 };
    struct buffer bytes = { 0 };
    struct buffer text = { 0 };
    size_t refused = 0;

    for (unsigned round = 0; round < 20000; round++) {
        struct record record = sample(1 + round % (RECORD_TYPES - 1));

        bytes.size = 0;
        record_encode(&bytes, &record);

        size_t place = chance_below(&chance, bytes.size);

        bytes.bytes[place] = (uint8_t)chance_bits(&chance);
        refused += !list(bytes.bytes, bytes.size, &text);
    }
    assert_in_range(refused, 5000, 19000);
    buffer_free(&bytes);
    buffer_free(&text);
}

static void add_duration(struct spectrum *total, uint64_t duration, uint64_t began)
{
    spectrum_merge(total,
                   &(struct spectrum){ .bins[2] = 1,
                                       .count = 1,
                                       .min = duration,
                                       .max = duration,
                                       .max_at = began,
                                       .sum = duration,
                                       .squares = (u128)duration * duration,
                                       .fine = &(struct tally){ duration, 1 },
                                       .fine_count = 1 },
                   true);
}

TEST(merged_spectra_keep_the_first_longest_and_their_percentiles)
{
    struct spectrum total = { 0 };

    for (uint64_t i = 0; i < 200; i++)
        add_duration(&total, 100 - i % 100, 1000 + i);
    spectrum_merge(&total, &(struct spectrum){ .overruns = 3 }, true);
    assert_true(total.count == 200 && total.bins[2] == 200 && total.overruns == 3);
    assert_true(total.min == 1 && total.max == 100 && total.max_at == 1000 && total.sum == 10100);
    assert_int_equal(total.fine_count, 100);
    assert_int_equal(spectrum_percentile(&total, 500), 50);
    assert_int_equal(spectrum_percentile(&total, 990), 99);
    assert_int_equal(spectrum_percentile(&total, 999), 100);
    assert_true(fabs(spectrum_deviation(&total) - sqrt(9999.0 / 12)) < 1e-9);
    spectrum_clear(&total);
}

TEST(a_small_spread_of_huge_durations_does_not_cancel)
{
    struct spectrum total = { 0 };

    for (uint64_t i = 0; i < 100; i++)
        add_duration(&total, UINT64_MAX - 9 + i % 2 * 6, 0);
    assert_true(total.squares_carry > 0);
    assert_true(spectrum_deviation(&total) == 3);
    spectrum_clear(&total);
}

TEST(the_coarsest_buckets_are_few_enough_and_within_one_percent)
{
    size_t count = 0;
    uint64_t least = 0;

    do {
        uint64_t lost = spectrum_lost_bits(least, SPECTRUM_COARSEST);

        assert_int_equal(spectrum_bucket(least + lost, SPECTRUM_COARSEST), least);
        assert_true(lost / 2 <= least / 100 && lost - lost / 2 <= (least + lost) / 100);
        least += lost + 1;
        count++;
    } while (least != 0);
    assert_in_range(count, 1, SPECTRUM_BUCKETS);
}

TEST(the_parts_of_a_word_map_add_up_in_order)
{
    struct totals totals = { 0 };
    struct error err;

    for (uint64_t i = 0; i < 3000; i++)
        assert_true(
            totals_add(&totals, &(struct word_tally){ (i * 7 % 1000) << 54, 2, 0, 0 }, 1, &err));
    totals_sort(&totals);
    assert_int_equal(totals.count, 1000);
    for (uint64_t i = 0; i < 1000; i++)
        assert_true(totals.places[i].value == i << 54 && totals.places[i].count == 6);
    totals_free(&totals);
}

TEST(a_word_map_ends_at_16_million_values)
{
    /* As if that many were there already, to spare the memory. */
    struct totals totals = { .capacity = 1U << 24, .count = (1U << 24) - 1 };
    struct error err;

    totals.places = memory_new(totals.capacity, sizeof *totals.places);
    totals.index = memory_new(2 * totals.capacity, sizeof *totals.index);
    assert_true(totals_add(&totals, &words[0], 1, &err));
    assert_false(totals_add(&totals, &words[1], 1, &err));
    assert_contains(err.text, "--mask");
    totals_free(&totals);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_reads_back_and_no_part_of_it_does),
        cmocka_unit_test(unknown_types_and_trailing_fields_are_skipped),
        cmocka_unit_test(damaged_records_are_never_read_past_their_end),
        cmocka_unit_test(merged_spectra_keep_the_first_longest_and_their_percentiles),
        cmocka_unit_test(a_small_spread_of_huge_durations_does_not_cancel),
        cmocka_unit_test(the_coarsest_buckets_are_few_enough_and_within_one_percent),
        cmocka_unit_test(the_parts_of_a_word_map_add_up_in_order),
        cmocka_unit_test(a_word_map_ends_at_16_million_values),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
