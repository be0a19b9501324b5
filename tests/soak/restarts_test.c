/*
 * An analyzer whose stream is lost a thousand times: by overruns, deaths in mid-sample and stalls,
 * and with lines of text among its samples. The backlog is small, since the heap of a large one
 * takes longer than this to settle, which would hide a leak.
 */
#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "tests/soak/soak.h"
#include "tests/soak/vitals.h"
#include "tests/support/chance.h"
#include "tests/support/stand_in.h"
#include "tests/support/test.h"

static void attach(unsigned restarts)
{
    static const char *const faults[] = { "overrun", "die", "chatty" };
    struct chance chance = { 1 };
    struct buffer script = { 0 };

    for (unsigned i = 1; i <= restarts; i++)
        buffer_printf(&script, "%s %" PRIu64 "\n",
                      i % 100 == 50 ? "stall" : faults[i % COUNT_OF(faults)],
                      100000 + chance_bits(&chance) % 20000);
    buffer_add_text(&script, "unplug 1000\n");
    stand_in_attach("fx2", buffer_text(&script));
    buffer_free(&script);
}

TEST(every_sample_is_counted_and_all_other_time_is_a_gap)
{
    unsigned restarts = soak_is_full() ? 1000 : 9;

    attach(restarts);

    uint64_t began_ns = clock_now_ns();
    pid_t pdu = live_follow("out", "activity sigrok:fx2lafw,samplerate=1MHz D0 --interval 100ms "
                                   "--backlog 1MB");
    struct vitals vitals[] = { { "pdu", .process = pdu },
                               { "its dcu", .process = vitals_child(pdu) } };

    for (; access("detached", F_OK) != 0; usleep(50000)) {
        REQUIRE(clock_now_ns() < began_ns + (60 + restarts) * NS_PER_S, "it is stuck");
        for (size_t i = 0; i < COUNT_OF(vitals); i++)
            vitals_read(&vitals[i]);
    }
    shell_eventually("grep -q 'No devices found' out.err");
    live_await_more("out", "\"covered\":0,", 2);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);

    double seconds = (double)(clock_now_ns() - began_ns) / 1e9;
    struct live_totals totals = live_total("out", "D0");
    struct stand_in_totals sent = stand_in_total();
    bool flat = true;

    assert_int_equal(strtoul(shell_run(0, "wc -l <sent").out, NULL, 10), restarts + 1);
    assert_int_equal(llround(totals.covered * 1e6), sent.samples);
    assert_int_equal(totals.pulses, sent.rises);
    assert_true(fabs(totals.covered + totals.gap_length - totals.length) < 1e-7);
    print_message("  %u restarts: %" PRIu64 " samples are counted; with the gaps they last %.2f s, "
                  "of the clock's %.2f s\n",
                  restarts, sent.samples, totals.length, seconds);
    for (size_t i = 0; i < COUNT_OF(vitals); i++)
        flat &= vitals_are_flat(&vitals[i]);
    assert_true((flat && fabs(totals.length - seconds) < 1) || !soak_is_full());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_is_counted_and_all_other_time_is_a_gap),
    };

    return cmocka_run_group_tests(tests, stand_in_set_up, shell_tear_down);
}
