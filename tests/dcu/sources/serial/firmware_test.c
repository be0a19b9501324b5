/* mode=sump against stand-ins for real firmware: every time that is reported is the true one. */
#include <math.h>

#include "tests/support/analyzer.h"
#include "tests/support/subject.h"
#include "tests/support/test.h"
#include "tests/support/uart.h"

#define SUMP "serial:port,mode=sump"

/* Of the first buffer, which must last as long as `arguments` say with --for. */
static void assert_durations(const char *arguments, double seconds, double tick, unsigned count)
{
    const char *out = shell_run(0, "pdu spectrum " SUMP "%s --format json", arguments).out;

    REQUIRE(fabs(subject_field(out, "min", 0) - seconds) < tick &&
                fabs(subject_field(out, "max", 0) - seconds) < tick &&
                subject_field(out, "count", 0) == count,
            "%s gave %s", arguments, out);
}

static void assert_refused(const char *settings, const char *message)
{
    assert_contains(shell_run(2, "pdu probes " SUMP "%s", settings).err, message);
}

TEST(the_ula_gets_one_command_a_packet_and_its_pairs_may_be_swapped)
{
    for (enum analyzer_model model = ANALYZER_ULA; model <= ANALYZER_ULA_SWAPPING; model++) {
        struct analyzer *analyzer = analyzer_plug(model);

        /* At this rate, edges fall inside pairs too. */
        assert_durations(",rate=1.5MHz D8 --for 34ms", 200e-6, 0.68e-6, 34);
        assert_durations(",probes=8 D0 --to D1 --for 50ms", 200e-6, 1e-9, 50);
        assert_refused(",rate=500Hz", "cannot sample so slowly; rate=800Hz is exact");
        assert_refused(",probes=8,samples=60000", "it holds 50000 samples");
        analyzer_unplug(analyzer);
    }
}

TEST(the_ula_is_waited_for_while_it_fills_all_its_memory)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_ULA);

    assert_durations(",rate=12.5kHz,samples=2000 D2 --for 160ms", 50e-3, 1e-9, 1);
    analyzer_unplug(analyzer);
}

TEST(dgatf_s_firmware_is_asked_only_for_the_samples_that_it_holds)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_DGATF);

    shell_run(0, "pdu activity " SUMP ",probes=8 D0 --for 300ms --format json >out");

    struct live_totals totals = live_total("out", "D0");

    assert_true(fabs(totals.active / totals.covered - 0.2) < 0.002);
    assert_durations(",rate=50MHz D8 --for 2ms", 200e-6, 1e-9, 2);
    /* 7 Hz would be sampled as 6 Hz, a period of 166.7 ms for one of 142.9. */
    assert_refused(",rate=7Hz", "rate=8Hz is exact");
    assert_durations(",rate=30Hz,samples=100 D2 --period --for 3.2s", 200e-3, 1e-9, 15);
    analyzer_unplug(analyzer);
}

TEST(the_picoprobe_is_refused_a_divider_that_it_would_clamp)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_PICOPROBE);

    assert_refused(",rate=1kHz", "cannot sample so slowly; rate=1600Hz is exact");
    assert_durations(",rate=1600Hz,samples=1600 D2 --for 1s", 50e-3, 1e-9, 5);
    assert_durations(",probes=8 D0 --for 204ms", 200e-6, 1e-9, 204);
    analyzer_unplug(analyzer);
}

TEST(the_arduino_sketch_gets_periods_that_it_does_not_truncate)
{
    struct analyzer *analyzer = analyzer_plug(ANALYZER_ARDUINO);

    assert_durations(",order=oldest,rate=800kHz D0 --for 2ms", 200e-6, 1e-9, 2);
    assert_contains(shell_run(0, "pdu activity " SUMP ",order=oldest,rate=800kHz --for 1ms").err,
                    "so it samples at 500 kHz");
    assert_durations(",order=oldest,rate=3MHz D0 --to D1 --for 500us", 200e-6, 1e-9, 1);
    assert_durations(",order=oldest,rate=51Hz D2 --period --for 1s", 200e-3, 1e-9, 4);
    assert_refused("", "add order=oldest for logic_analyzer, or order=newest for");
    analyzer_unplug(analyzer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ula_gets_one_command_a_packet_and_its_pairs_may_be_swapped),
        cmocka_unit_test(the_ula_is_waited_for_while_it_fills_all_its_memory),
        cmocka_unit_test(dgatf_s_firmware_is_asked_only_for_the_samples_that_it_holds),
        cmocka_unit_test(the_picoprobe_is_refused_a_divider_that_it_would_clamp),
        cmocka_unit_test(the_arduino_sketch_gets_periods_that_it_does_not_truncate),
    };

    return cmocka_run_group_tests(tests, uart_set_up, shell_tear_down);
}
