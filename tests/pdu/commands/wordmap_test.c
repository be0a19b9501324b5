/* Word maps by time, wherever they go: records, pictures, diskettes, reports and programs. */
#include "tests/support/chance.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define VALUES " --format csv | tail -n +2 | cut -d, -f8- | paste -s -d ' '"
#define SQUEEZED " | tr -s ' '"

/* The machine idles in 0 for 70 s, and goes to 1 three times and to 2 twice. */
static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_write_text("m.vcd", "$timescale 1 s $end $var wire 2 s state [1:0] $end\n"
                              "$var wire 1 g on $end $enddefinitions $end\n"
                              "#0 b0 s 0g #60 1g #70 b1 s #72 b10 s #80 0g #82 b1 s #84 b10 s\n"
                              "#94 b1 s #100 b11 s\n");
    return 0;
}

static const char *pdu(const char *arguments)
{
    return shell_run(0, "pdu %s", arguments).out;
}

TEST(each_value_has_a_time_and_a_count)
{
    assert_string_equal(pdu("wordmap m.vcd state" VALUES), "0x0,1,70 0x1,3,10 0x2,2,20 0x3,1,0\n");
    assert_string_equal(pdu("wordmap m.vcd state --mask 2" VALUES), "0x0,3,80 0x2,3,20\n");
    assert_string_equal(pdu("wordmap m.vcd state --counters 1 --format csv | cut -d, -f8,9,11"),
                        "value,count,time\n0x0,1,70\n0x1,3,10\n0x2,2,20\n0x3,1,0\n");
}

TEST(a_value_that_is_held_has_time_in_each_interval_and_behind_a_gate)
{
    assert_string_equal(pdu("wordmap m.vcd state --interval 30s --for 75s" VALUES),
                        "0x0,1,30 0x0,0,30 0x0,0,10 0x1,1,2 0x2,1,3\n");
    assert_string_equal(pdu("wordmap m.vcd state --gate on" VALUES), "0x0,0,10 0x1,1,2 0x2,1,8\n");
}

TEST(top_and_shares_go_by_time_unless_the_count_is_asked_for)
{
    assert_string_equal(pdu("wordmap m.vcd state --top 2" VALUES), "0x0,1,70 0x2,2,20\n");
    assert_string_equal(pdu("wordmap m.vcd state --top 3 --measure count" VALUES),
                        "0x1,3,10 0x2,2,20 0x0,1,70\n");
    assert_contains(pdu("wordmap m.vcd state" SQUEEZED), "time share\n 0x0 1 70 s 70.0%");
    assert_contains(pdu("wordmap m.vcd state --measure count" SQUEEZED),
                    "count share\n 0x1 10 s 3 42.9%");
}

/* An array of counters follows each change, however many there are. D7 is seldom low. */
TEST(a_byte_that_changes_all_the_time_is_counted_as_any_word_is)
{
    static const char *const words[] = { "'D[7:0]'", "'D[5:1]' --interval 21ms",
                                         "'D[6:0]' --gate D7" };
    static char samples[100001];
    struct chance chance = { 1 };

    for (size_t i = 0; i + 1 < sizeof samples; i++) {
        uint64_t low = chance_below(&chance, 128);

        samples[i] = (char)(i / 9000 % 3 == 2 ? 0x81 : i % 20000 == 9 ? 1 : 0x80 | low);
    }
    shell_write_text("busy.raw", samples);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        shell_run(0,
                  "map() { pdu wordmap busy.raw %s --raw 8 --rate 1MHz --format csv \"$@\"; }; "
                  "map | cut -d, -f8- >sets && map --counters 256 | cut -d, -f8,9,11 >array && "
                  "test $(wc -l <sets) -gt 128 && cmp sets array",
                  words[i]);
}

TEST(a_strobe_has_no_time)
{
    assert_string_equal(pdu("wordmap m.vcd state --on on" VALUES), "0x0,1\n");
    assert_contains(shell_run(2, "pdu wordmap m.vcd state --on on --measure time").err, "--gate");
    assert_contains(shell_run(2, "pdu wordmap m.vcd state --measure duty").err, "time|count");
    assert_contains(shell_run(2, "pdu activity m.vcd --measure count").err, "duty|pulses");
}

TEST(a_diskette_keeps_the_times_and_adds_them_up)
{
    pdu("wordmap m.vcd state --interval 25s --record m.dsk");
    assert_string_equal(pdu("wordmap m.dsk state --interval 100s --top 2" VALUES),
                        "0x0,1,70 0x2,2,20\n");
    assert_contains(pdu("report m.dsk" SQUEEZED),
                    " state 7 4 time 0x0 70.0%, 0x2 20.0%, 0x1 10.0%");
    assert_string_equal(
        shell_run(0, "sqlite3 m.dsk \"SELECT sum(time) FROM wordmap WHERE value = '0x0'\"").out,
        "70.0\n");
}

TEST(an_old_diskette_has_no_times_and_goes_by_count)
{
    shell_run(0, "cp \"$ROOT\"/tests/fixtures/version-2-words.dsk old.dsk");
    assert_contains(pdu("play old.dsk --type wordmap --format json"),
                    "\"value\":\"0x0\",\"count\":1,\"time\":null}");

    const char *picture = pdu("wordmap old.dsk state --interval 100s" SQUEEZED);

    assert_contains(picture, "by count (no times were recorded)");
    assert_contains(picture, "value count share\n 0x1 3 42.9%");
    assert_contains(pdu("report old.dsk" SQUEEZED), " 7 4 count 0x1 42.9%");
}

TEST(a_program_gets_the_times)
{
    shell_write_text("p.mp", "sleep 50s\n"
                             "for w in wordmap(state, 40s, top: 2) do print w.value, w.time end\n");
    assert_string_equal(pdu("run p.mp m.vcd"), "0 20 s\n2 16 s\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_value_has_a_time_and_a_count),
        cmocka_unit_test(a_value_that_is_held_has_time_in_each_interval_and_behind_a_gate),
        cmocka_unit_test(top_and_shares_go_by_time_unless_the_count_is_asked_for),
        cmocka_unit_test(a_byte_that_changes_all_the_time_is_counted_as_any_word_is),
        cmocka_unit_test(a_strobe_has_no_time),
        cmocka_unit_test(a_diskette_keeps_the_times_and_adds_them_up),
        cmocka_unit_test(an_old_diskette_has_no_times_and_goes_by_count),
        cmocka_unit_test(a_program_gets_the_times),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
