/* A gauge's word has a sign, wherever it is compared or read. */
#include <probetop.h>

#include "base/buffer.h"
#include "tests/support/live.h"
#include "tests/support/subject.h"
#include "tests/support/test.h"

static void serve(void)
{
    pt_gauge_set(pt_gauge("debt"), -1);
    pt_gauge_set(pt_gauge("least"), INT64_MIN);
    pt_gauge_set(pt_gauge("most"), INT64_MAX);
    pt_gauge_set(pt_gauge("two"), 2);
    subject_pause();
}

static int set_up(void **state)
{
    return shell_set_up(state) != 0 || subject_start(serve) < 0;
}

static int tear_down(void **state)
{
    return subject_kill(state) || shell_tear_down(state);
}

TEST(comparisons_heed_the_sign)
{
    static const struct {
        const char *text;
        bool holds;
    } cases[] = {
        { "debt.now < 0", true },
        { "debt.now > 8", false },
        { "debt.now >= 0", false },
        { "debt.now == -1", true },
        { "debt.now != -1", false },
        { "debt.now > -2", true },
        { "debt.now <= -2", false },
        { "two.now > -2", true },
        { "two.now == 2", true },
        { "debt.now < two.now", true },
        { "least.now < debt.now", true },
        { "least.now == -9223372036854775808", true },
        { "most.now >= 9223372036854775807", true },
        { "most.now > least.now", true },
        { "owed < 0", true },
        /* Bits have no sign. */
        { "debt.now == 0xffffffffffffffff", true },
        { "two.now == 0b1x", true },
        { "debt.now[7:0] == 255", true },
        { "debt.now[63:0] > 8", true },
        { "debt.now < two.now[1:0]", true },
        { "debt.now == debt.now[63:0]", false },
        { "debt.now[63:0] > most.now", true },
    };
    struct buffer all = { 0 };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        buffer_printf(&all, " '%s'", cases[i].text);
    shell_write_text("lib", "word owed = debt.now\n");
    shell_run(0, "pdu activity soft: %s --library lib --for 300ms --format json >out",
              buffer_text(&all));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REQUIRE(live_total("out", cases[i].text).active == (cases[i].holds ? 0.3 : 0), "%s",
                cases[i].text);
    buffer_free(&all);
}

TEST(a_number_that_it_cannot_hold_is_refused)
{
    assert_contains(shell_run(2, "pdu activity soft: 'debt.now == 18446744073709551615'").err,
                    "as in W < 0 or W == -1");
    assert_contains(shell_run(2, "pdu activity soft: 'debt.now >= 0x8000000000000000'").err,
                    "from -9223372036854775808 to 9223372036854775807");
}

TEST(programs_read_it_with_its_sign)
{
    shell_write_text("p.mp", "print wordmap(debt, 10ms)[0].value, read(debt.now), "
                             "read(debt.now[7:0]), read(least.now) < 0\n");
    assert_string_equal(shell_run(0, "pdu run p.mp soft:").out, "-1 -1 255 true\n");
}

TEST(pictures_show_the_number_and_records_the_bits)
{
    assert_contains(shell_run(0, "pdu wordmap soft: debt --for 50ms --record g.dsk").out, "  -1 ");
    assert_contains(shell_run(0, "pdu play g.dsk --format text").out, "  -1 ");
    assert_contains(shell_run(0, "pdu report g.dsk").out, " -1 100");
    assert_contains(shell_run(0, "pdu play g.dsk --format json").out, "\"0xffffffffffffffff\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comparisons_heed_the_sign),
        cmocka_unit_test(a_number_that_it_cannot_hold_is_refused),
        cmocka_unit_test(programs_read_it_with_its_sign),
        cmocka_unit_test(pictures_show_the_number_and_records_the_bits),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
