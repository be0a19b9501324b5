/* Exact fractions, quantities as people write them, and ticks. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/date.h"
#include "base/timebase.h"
#include "base/units.h"
#include "tests/support/chance.h"
#include "tests/support/test.h"

#define assert_ratio(ratio, wanted_num, wanted_den) \
    do {                                            \
        assert_int_equal((ratio).num, wanted_num);  \
        assert_int_equal((ratio).den, wanted_den);  \
    } while (0)

static struct error err;

TEST(fractions_come_in_lowest_terms_or_not_at_all)
{
    struct ratio out;

    assert_true(ratio_make((u128)6 << 100, (u128)4 << 100, &out));
    assert_ratio(out, 3, 2);
    assert_true(ratio_multiply(RATIO(UINT64_MAX, 7), RATIO(14, UINT64_MAX), &out));
    assert_ratio(out, 2, 1);
    assert_true(ratio_divide(RATIO(1, 1000), RATIO(1, 12000000), &out));
    assert_ratio(out, 12000, 1);
    assert_false(ratio_multiply(RATIO(UINT64_MAX, 1), RATIO(2, 1), &out));
    assert_false(ratio_make(1, 0, &out));
}

TEST(fractions_that_no_double_tells_apart_are_compared)
{
    assert_true(ratio_compare(RATIO(UINT64_MAX, UINT64_MAX - 1),
                              RATIO(UINT64_MAX - 1, UINT64_MAX - 2)) < 0);
    assert_int_equal(ratio_compare(RATIO(2, 4), RATIO(1, 2)), 0);
}

TEST(rounding_is_exact_and_saturates)
{
    struct chance chance = { 1 };

    for (int i = 0; i < 20000; i++) {
        struct ratio a = { chance_size(&chance, 14) - 1, chance_size(&chance, 8) };
        struct ratio b = { chance_size(&chance, 14) - 1, chance_size(&chance, 8) };
        uint64_t times = chance_below(&chance, 40);
        uint64_t sum = a.num * b.den + times * b.num * a.den;

        assert_int_equal(ratio_floor(b, times), b.num * times / b.den);
        assert_int_equal(ratio_ceil(b, times), ratio_floor(b, times) + !!(b.num * times % b.den));
        assert_int_equal(ratio_ceil_sum(a, b, times),
                         sum / (a.den * b.den) + !!(sum % (a.den * b.den)));
    }
    assert_int_equal(ratio_ceil(RATIO(UINT64_MAX, 2), 3), UINT64_MAX);
    assert_int_equal(ratio_ceil_sum(RATIO(UINT64_MAX, 1), RATIO(1, 2), 1), UINT64_MAX);
}

TEST(a_wide_quotient_is_rounded_once)
{
    struct chance chance = { 2 };

    /* A common factor changes nothing, and division of small doubles is correctly rounded. */
    for (int i = 0; i < 20000; i++) {
        uint64_t num = chance_size(&chance, 53);
        uint64_t den = chance_size(&chance, 53);
        u128 factor = chance_bits(&chance) | 1;

        assert_true(quotient_to_double(num * factor, den * factor) == (double)num / (double)den);
    }
}

TEST(times_are_read_exactly_in_every_unit)
{
    static const struct {
        const char *text;
        uint64_t num, den;
    } cases[] = {
        { "2.5ms", 1, 400 },        { "1fs", 1, 1000000000000000 },
        { "10 us", 1, 100000 },     { "3125ps", 1, 320000000 },
        { "10\u00b5s", 1, 100000 }, { ".5s", 1, 2 },
        { "1e3ns", 1, 1000000 },    { "1.5min", 90, 1 },
        { "7d", 604800, 1 },        { "0.5 d", 43200, 1 },
        { "2h", 7200, 1 },          { "0.1000000000000000000000000000000000000000000s", 1, 10 },
    };
    struct duration time;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REQUIRE(units_parse_time(cases[i].text, &time, &err), "%s", err.text);
        assert_ratio(time.value, cases[i].num, cases[i].den);
        assert_false(time.bare);
    }
    assert_true(units_parse_time("12", &time, &err) && time.bare);
}

TEST(what_is_no_time_is_refused_with_the_units)
{
    static const char *const cases[] = { "",       "ms",     "-1s",
                                         "1,5ms",  "1.2.3s", "1 m s",
                                         "1e999s", "1week",  "99999999999999999999s" };
    struct duration time;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REQUIRE(!units_parse_time(cases[i], &time, &err), "%s is taken", cases[i]);
        assert_contains(err.text, "fs ps ns us ms s min h d");
    }
}

TEST(rates_and_sizes_are_read_as_tools_write_them)
{
    static const char *const two_megahertz[] = { "2M",      "2 MHz",   "2 mHz",       "2000k",
                                                 "2e+06Hz", "2000000", "2.000000 MHz" };
    struct ratio rate;
    uint64_t size = 0;

    for (size_t i = 0; i < COUNT_OF(two_megahertz); i++) {
        assert_true(units_parse_rate(two_megahertz[i], &rate, &err));
        assert_ratio(rate, 2000000, 1);
    }
    assert_false(units_parse_rate("0Hz", &rate, &err));
    assert_true(units_parse_size("64MB", &size, &err) && size == 64000000);
    assert_true(units_parse_size("1.5KiB", &size, &err) && size == 1536);
    assert_false(units_parse_size("lots", &size, &err));
}

TEST(whole_numbers_stay_within_their_range)
{
    static const char *const bad[] = { "", "0x", "0b2", "1.0", "-1", "18446744073709551616" };
    uint64_t number = 0;

    assert_true(units_parse_whole("0xFFFFffffFFFFffff", 0, UINT64_MAX, &number, &err));
    assert_int_equal(number, UINT64_MAX);
    assert_true(units_parse_whole("0b1_01", 5, 5, &number, &err));
    assert_true(units_parse_whole("010", 10, 10, &number, &err));
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(units_parse_whole(bad[i], 0, UINT64_MAX, &number, &err));
    assert_false(units_parse_whole("9", 1, 8, &number, &err));
    assert_string_equal(err.text, "\"9\" is not a whole number from 1 to 8");
}

TEST(quantities_are_printed_briefly)
{
    assert_string_equal(units_seconds(0.012345678, 4).text, "12.35 ms");
    assert_string_equal(units_seconds(0.99999e-3, 3).text, "1 ms");
    assert_string_equal(units_seconds(-2e-9, 3).text, "-2 ns");
    assert_string_equal(units_seconds(1800, 3).text, "1800 s");
    assert_string_equal(units_seconds(0, 3).text, "0 s");
    assert_string_equal(units_hertz(12.5e6).text, "12.5 MHz");
    assert_string_equal(units_grouped(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(units_grouped(100).text, "100");
    assert_string_equal(units_brief(12345).text, "12.3k");
    assert_string_equal(units_brief(999999).text, "1M");
}

TEST(exact_numbers_read_back_the_same)
{
    struct chance chance = { 3 };

    assert_string_equal(units_exact(0.1).text, "0.1");
    for (int i = 0; i < 20000; i++) {
        double values[] = { ldexp((double)chance_bits(&chance), -i % 130), ldexp(1, 60 - i % 127),
                            -(double)chance_size(&chance, 40) / 1e9,
                            (double)chance_size(&chance, 40) / 24e6,
                            nextafter(pow(10, 16 - i % 33), i % 2 ? 0 : 1e99) };
        double value = values[i % 5];
        struct label wanted = label_printf("%.15g", value);

        for (int digits = 16; strtod(wanted.text, NULL) != value; digits++)
            wanted = label_printf("%.*g", digits, value);
        assert_string_equal(units_exact(value).text, wanted.text);
    }
}

TEST(a_time_becomes_a_fraction_of_ticks)
{
    struct timebase base = timebase_seconds(RATIO(1, 12000000), 0);
    struct ratio ticks;

    assert_true(timebase_parse(&base, "100ns", &ticks, &err));
    assert_ratio(ticks, 6, 5);
    assert_false(timebase_parse(&base, "100", &ticks, &err));
    assert_contains(err.text, "needs a unit");
    assert_false(timebase_parse(&TIMEBASE_CYCLES, "1us", &ticks, &err));
    assert_contains(err.text, "must be a bare number");
    assert_false(timebase_parse(&base, "1e15s", &ticks, &err));
    assert_contains(err.text, "64 bits");

    ticks = timebase_round_up(&base, RATIO(13, 1));
    assert_ratio(ticks, 24, 1);
}

TEST(times_stand_on_the_sources_own_axis)
{
    struct timebase base = timebase_seconds(RATIO(1, 1000000000), -500);

    assert_true(timebase_time(&base, 0) == -500e-9);
    assert_true(timebase_time(&base, 500) == 0);
    assert_string_equal(timebase_moment(&base, 1000000501).text, "1.000000001 s");
    base.tick = RATIO(1, 3000000); /* as after resampling */
    assert_true(timebase_time(&base, 3) == 500e-9);
    assert_string_equal(timebase_moment(&TIMEBASE_CYCLES, 7).text, "cycle 7");
}

TEST(ticks_have_dates_where_the_start_has_one)
{
    const uint64_t start = UINT64_C(1798761599000000000);
    struct timebase base = timebase_seconds(RATIO(1, 24000000), -5);
    uint64_t week = date_of_tick(start, &base, UINT64_C(24000000) * 604801 + 23999999);

    assert_string_equal(date_iso(week, 9).text, "2027-01-08T00:00:00.999999958Z");
    assert_string_equal(date_utc(week, 0).text, "2027-01-08 00:00:00 UTC");
    setenv("TZ", "EST5", 1);
    tzset();
    assert_string_equal(date_local(week, 3).text + DATE_TIME_AT, "19:00:00.999 EST");
    assert_string_equal(date_iso(date_of_tick(0, &base, 1), 9).text, "");
    assert_int_equal(date_of_tick(start, &TIMEBASE_CYCLES, 1), 0);
    assert_int_equal(date_of_tick(start, &base, UINT64_MAX), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fractions_come_in_lowest_terms_or_not_at_all),
        cmocka_unit_test(fractions_that_no_double_tells_apart_are_compared),
        cmocka_unit_test(rounding_is_exact_and_saturates),
        cmocka_unit_test(a_wide_quotient_is_rounded_once),
        cmocka_unit_test(times_are_read_exactly_in_every_unit),
        cmocka_unit_test(what_is_no_time_is_refused_with_the_units),
        cmocka_unit_test(rates_and_sizes_are_read_as_tools_write_them),
        cmocka_unit_test(whole_numbers_stay_within_their_range),
        cmocka_unit_test(quantities_are_printed_briefly),
        cmocka_unit_test(exact_numbers_read_back_the_same),
        cmocka_unit_test(a_time_becomes_a_fraction_of_ticks),
        cmocka_unit_test(times_stand_on_the_sources_own_axis),
        cmocka_unit_test(ticks_have_dates_where_the_start_has_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
