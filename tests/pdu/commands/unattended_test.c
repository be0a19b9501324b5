/* Runs that nobody watches: a file for each occurrence, calendar time, and the unit for a week. */
#include <signal.h>

#include "base/buffer.h"
#include "tests/support/chance.h"
#include "tests/support/stand_in.h"
#include "tests/support/test.h"

#define FX2 "sigrok:fx2lafw,samplerate=1MHz"

enum { TRIGGERS = 14, BEFORE = 30, AFTER = 50 };

/* Some are so close that their windows overlap, and some are near the ends. */
static const unsigned triggers[TRIGGERS] = { 10,   500,  510,  520,  549,  600,  1000,
                                             1080, 2000, 2170, 2990, 3150, 3900, 3990 };

/* A gap from 2200 to 2500 ends one window, and one from 3100 to 3140 begins another. */
static void write_dump(void)
{
    struct chance chance = { 1 };
    struct buffer text = { 0 };
    size_t next = 0;

    buffer_add_text(&text, "$timescale 1us $end $var wire 1 ! t $end $var wire 1 a a $end "
                           "$enddefinitions $end\n");
    for (unsigned tick = 0; tick <= 4000; tick++) {
        bool fires = next < TRIGGERS && triggers[next] == tick;
        bool resumes = tick == 2500 || tick == 3140;

        next += fires;
        if (tick == 2200 || tick == 3100)
            buffer_printf(&text, "#%u $dumpoff x! xa $end\n", tick);
        else if ((tick < 2200 || tick >= 2500) && (tick < 3100 || tick >= 3140))
            buffer_printf(&text, "#%u %s%d! %da%s\n", tick, resumes ? "$dumpon " : "", fires,
                          tick / 100 == 10 || chance_bits(&chance) % 2, resumes ? " $end" : "");
    }
    shell_write("run.vcd", text.bytes, text.size);
    buffer_free(&text);
}

TEST(each_file_is_what_a_plain_capture_of_its_window_holds)
{
    static const char *const ways[] = { "pdu capture run.vcd", "cat run.vcd | pdu capture -" };

    write_dump();
    for (size_t way = 0; way < COUNT_OF(ways); way++)
        shell_run(0,
                  "%s way%zu.vcd a 'divide(a, 3)' t --trigger t --before %dus --after %dus --every",
                  ways[way], way, BEFORE, AFTER);
    for (unsigned i = 0; i < TRIGGERS; i++) {
        unsigned start = triggers[i] - MIN(triggers[i], BEFORE);

        shell_run(
            0,
            "pdu capture run.vcd want.vcd a 'divide(a, 3)' t --start %uus --for %uus --force\n"
            "for file in way0.%06u.vcd way1.%06u.vcd; do\n"
            "  grep -q 'trigger at #%u ' $file && grep -v trigger $file | diff want.vcd - ||"
            " exit\n"
            "done",
            start, triggers[i] + AFTER - start, i + 1, i + 1, triggers[i]);
    }
    assert_string_equal(shell_run(0, "ls way*.vcd | wc -l").out, "28\n");
}

TEST(cycles_and_other_formats_get_their_files_too)
{
    write_dump();
    shell_run(0, "pdu capture run.vcd s.sr --trigger t --after 5us --every && "
                 "pdu capture run.vcd f.fst --trigger t --after 5us --every");
    shell_run(0, "for file in s.000014.sr f.000014.fst; do "
                 "pdu activity $file t --expect 'pulses == 1' || exit; done");
    assert_contains(
        shell_run(0,
                  "pdu capture test: c.vcd ack --clock 'count[0]' --trigger 'count[3]' --before 2 "
                  "--after 3 --for 20 --every && test -s c.000002.vcd")
            .err,
        "c.000002.vcd: triggered at cycle ");
}

#define EVERY "pdu capture run.vcd kept/a.vcd --trigger t --after 5us --every --budget 20KiB"

TEST(the_budget_ends_the_run_unless_the_oldest_may_go)
{
    write_dump();
    shell_run(0, "mkdir kept; echo mine | tee kept/a.1.vcd kept/a.vcd >kept/a.000001.fst");
    assert_contains(shell_run(2, EVERY).err, "add --rotate");
    assert_contains(shell_run(2, EVERY).err, "add --rotate");
    assert_string_equal(shell_run(0, "cd kept; echo a.0*.vcd").out,
                        "a.000001.vcd a.000002.vcd a.000003.vcd a.000004.vcd a.000005.vcd\n");
    shell_run(0, "chmod a-w kept/a.000002.vcd; " EVERY " --rotate");
    assert_string_equal(shell_run(0, "cd kept; echo *").out,
                        "a.000001.fst a.000002.vcd a.000015.vcd a.000016.vcd a.000017.vcd "
                        "a.000018.vcd a.000019.vcd a.1.vcd a.vcd\n");
    assert_contains(shell_run(2, "pdu capture run.vcd kept/a.vcd --trigger t --after 1s --every "
                                 "--budget 4KiB --rotate")
                        .err,
                    "alone takes more than");
    shell_run(0, "test -e kept/a.000015.vcd -a ! -e kept/a.000020.vcd");
}

TEST(what_makes_no_sense_is_refused_and_no_occurrence_is_no_failure)
{
    write_dump();
    assert_contains(shell_run(2, "pdu capture run.vcd n.vcd --trigger t --every").err, "--after");
    assert_contains(shell_run(2, "pdu capture run.vcd n.vcd --rotate").err, "add --every");
    assert_contains(shell_run(2, "pdu capture run.vcd no/n.vcd --trigger t --after 1s --every").err,
                    "cannot write no/n.000001.vcd");
    assert_contains(
        shell_run(0, "pdu capture run.vcd n.vcd --trigger 't & !t' --after 1us --every").err,
        "nothing was written");
    stand_in_attach("fx2", "");
    assert_contains(
        shell_run(2, "pdu capture " FX2 " n.vcd --trigger D0 --before 1000d --after 1s --every")
            .err,
        "--before: so much of the past takes");
}

TEST(an_analyzer_s_occurrences_are_kept_across_restarts_as_they_come)
{
    stand_in_attach("fx2", "overrun 100000\ndie 32800\nunplug 40000\n");

    pid_t pdu = shell_start("exec pdu capture " FX2 " live.vcd 'D[14:0]' D15 --trigger D15 "
                            "--before 100us --after 100us --every 2>err");

    shell_eventually("grep -q 'live.000004.vcd: triggered at .* UTC$' err");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    shell_run(0, "grep -q 'live.000003.vcd: .*it has a gap: sigrok-cli failed' err");
    shell_run(0, "for n in 1 2 4; do pdu activity live.00000$n.vcd 'D[0]' --expect 'pulses == 100' "
                 "--expect 'covered == 200us' || exit; done; test ! -e live.000005.vcd");
}

TEST(records_and_alerts_carry_the_calendar_time_when_asked)
{
    shell_write_text("log.csv", "Time,a\n2026-03-01T23:59:59Z,0\n2026-03-02T00:00:00.25Z,1\n"
                                "2026-03-02T00:00:00.5Z,0\n2026-03-04T00:00:00Z,0\n");
    shell_write_text("rule.mp", "on a do\n  alert \"high\"\n  print \"plain\"\nend\n");
    assert_string_equal(
        shell_run(0, "pdu activity log.csv a --interval 1d --utc --format csv | sed 's/.*,//'").out,
        "utc\n2026-03-01T23:59:59.000000000Z\n2026-03-02T23:59:59.000000000Z\n"
        "2026-03-03T23:59:59.000000000Z\n");
    assert_contains(shell_run(0, "pdu spectrum log.csv a --worst 1 --utc --format json").out,
                    "\"rank\":1,\"utc\":\"2026-03-02T00:00:00.250000000Z\"}");
    assert_contains(shell_run(0, "pdu activity log.csv a --interval 1d --utc").out,
                    "From 2026-03-02 23:59:59.000 UTC\n");
    assert_string_equal(shell_run(0, "pdu run rule.mp log.csv --utc --for 2s --record log.dsk").out,
                        "2026-03-02 00:00:00.250000 UTC: high\nplain\n");
    assert_contains(shell_run(0, "pdu play log.dsk --utc --format csv --type alert").out,
                    "high,2026-03-02T00:00:00.250000000Z\n");
    assert_contains(shell_run(0, "pdu play log.dsk --utc").out,
                    "Alert at 2026-03-02 00:00:00.250000 UTC: high");
    assert_null(strstr(shell_run(0, "pdu play log.dsk --format json").out, "utc"));

    struct shell_result undated = shell_run(0, "pdu activity test: --for 1ms --utc --format json");

    assert_contains(undated.out, "\"utc\":null");
    assert_contains(undated.err, "does not say when it began");
}

/* The unit's own command line is run too, with its variables, but not by systemd. */
TEST(the_unit_for_a_week_is_sound_and_its_command_records)
{
    stand_in_attach("fx2-8", "overrun 100000\n");
    shell_run(0, "mkdir units; for unit in \"$ROOT\"/examples/*.service; do\n"
                 "sed \"s|/usr/local/bin|${REAL_PATH%%%%:*}|; s|/var/lib/probetop|$PWD|\" $unit "
                 ">units/${unit##*/}; done");
    assert_string_equal(
        shell_run(0, "systemd-analyze verify units/*.service 2>&1 | grep -v '^/\\(usr/\\)\\?lib'; "
                     "systemd-analyze verify units/*.service 2>/dev/null")
            .out,
        "");
    shell_run(0, "sed -n 's/^Environment=/export /p' units/probetop-week.service >start\n"
                 "echo 'XDG_CONFIG_HOME=$PWD LENGTH=${1:-$LENGTH}' >>start\n"
                 "sed -n '/^ExecStart=/ { N; s/ExecStart=/exec /p }' units/probetop-week.service "
                 ">>start\n"
                 "sh start 1s");

    pid_t pdu = shell_start("exec sh start");

    shell_eventually("test $(pdu play analyzer.dsk --format csv | grep -c ,D7,) -ge 2");
    assert_int_equal(shell_finish(pdu, SIGTERM), 2);
    shell_run(0, "pdu play analyzer.dsk --format json | grep -q 'USB overrun'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_file_is_what_a_plain_capture_of_its_window_holds),
        cmocka_unit_test(cycles_and_other_formats_get_their_files_too),
        cmocka_unit_test(the_budget_ends_the_run_unless_the_oldest_may_go),
        cmocka_unit_test(what_makes_no_sense_is_refused_and_no_occurrence_is_no_failure),
        cmocka_unit_test(an_analyzer_s_occurrences_are_kept_across_restarts_as_they_come),
        cmocka_unit_test(records_and_alerts_carry_the_calendar_time_when_asked),
        cmocka_unit_test(the_unit_for_a_week_is_sound_and_its_command_records),
    };

    return cmocka_run_group_tests(tests, stand_in_set_up, shell_tear_down);
}
