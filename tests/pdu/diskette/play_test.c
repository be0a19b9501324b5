/* Recording and playback through pdu: the very records, SQL's view of them, searches and volumes.
 */
#include <signal.h>
#include <sqlite3.h>

#include "base/units.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define TICKER "activity sim:mm1 server.busy server.wait --interval 100ms"

/* The first value of the result, as text. */
static struct label query(const char *path, const char *sql)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *row = NULL;

    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    REQUIRE(sqlite3_prepare_v2(db, sql, -1, &row, NULL) == SQLITE_OK &&
                sqlite3_step(row) == SQLITE_ROW,
            "%s: %s", sql, sqlite3_errmsg(db));

    struct label value = label_printf("%s", (const char *)sqlite3_column_text(row, 0));

    sqlite3_finalize(row);
    sqlite3_close(db);
    return value;
}

#define assert_query(path, sql, wanted) assert_string_equal(query(path, sql).text, wanted)

/* From 100 us to 140 us, in intervals of 10 us, `a` is high for 2, 9, 5 and 0 us. */
static void record_small_capture(void)
{
    shell_write_text("s.vcd", "$timescale 1us $end $var wire 1 ! a $end $var wire 4 # w $end\n"
                              "$enddefinitions $end\n#100 0! b0 #\n#101 1! b1010 #\n#103 0!\n"
                              "#111 1! b11 #\n#120 0!\n#121 1!\n#123 0!\n#125 1!\n#128 0!\n#140\n");
    shell_write_text("s.sig", "signal idle = !a\nactivity a idle --interval 10us\n"
                              "spectrum a --bin 1us --interval 20us\nwordmap w\n"
                              "state a w --trigger a\n");
    shell_run(0, "pdu record s.vcd s.dsk --library s.sig --force --label \"it's mine\"");
}

TEST(playback_prints_what_was_measured)
{
    static const char *const commands[] = {
        "activity sim:dualcpu --for 5s --interval 700ms",
        "history sim:mm1 server.busy --for 20s",
        "spectrum sim:mm1 job.arrive --to job.done --pair fifo --for 60s --interval 100ms",
        "wordmap test: 'count[7:0]' --for 2ms --interval 1ms --top 5",
        "state test: 'count[7:0]' pulse 'walk[3:0]' --trigger ack --count 3 --for 1s",
        "activity test: noise --clock 'count[0]' --for 1000 --interval 300",
    };
    static const char *const formats[] = { "json", "csv", "text" };

    for (size_t i = 0; i < COUNT_OF(commands); i++)
        for (size_t j = 0; j < COUNT_OF(formats); j++)
            shell_run(
                0,
                "pdu %s --format %s --record a.dsk --force >live && [ $(wc -l <live) -gt 3 ] &&"
                " pdu play a.dsk --format %s >played && diff live played",
                commands[i], formats[j], formats[j]);
    assert_string_equal(shell_run(0, "ls a.dsk*").out, "a.dsk\n");
}

TEST(the_views_give_seconds)
{
    record_small_capture();
    assert_query("s.dsk", "SELECT group_concat(duty) FROM activity WHERE signal = 'a'",
                 "0.2,0.9,0.5,0.0");
    assert_query("s.dsk",
                 "SELECT start || ' ' || length || ' ' || active FROM activity WHERE pulses = 2 "
                 "AND signal = 'a'",
                 "0.00012 1.0e-05 5.0e-06");
    assert_query("s.dsk", "SELECT count || ' ' || min || ' ' || max FROM spectrum WHERE count > 1",
                 "3 2.0e-06 9.0e-06");
    assert_query("s.dsk", "SELECT group_concat(value) FROM wordmap", "0x0,0x3,0xa");
    assert_query("s.dsk", "SELECT group_concat(value) FROM state WHERE signal = 'w'",
                 "0xa,0x3,0x3,0x3");
    assert_query("s.dsk", "SELECT name || '=' || expression FROM definitions", "idle=!a");
    assert_query("s.dsk", "SELECT label FROM volume", "it's mine");
}

static const char *starts(const char *options)
{
    return shell_run(0, "pdu play s.dsk --format csv %s | tail -n +2 | cut -d, -f5 | uniq | xargs",
                     options)
        .out;
}

TEST(seeking_and_searching_pick_intervals)
{
    record_small_capture();
    assert_string_equal(starts("--seek 120us"), "0.00012 0.00013\n");
    assert_string_equal(starts("--seek 00:00:00.00012"), "0.00012 0.00013\n");
    assert_string_equal(starts("--seek 119us"), "0.00011 0.00012 0.00013\n");
    assert_string_equal(starts("--find 'a > 50%'"), "0.00011\n");
    assert_string_equal(starts("--find 'a >= 0.5'"), "0.00011 0.00012\n");
    assert_string_equal(starts("--find 'a pulses == 2'"), "0.00012\n");
    assert_string_equal(starts("--find 'a active < 3us' --seek 110us"), "0.00013\n");
    assert_string_equal(starts("--find 'a > 8us'"), "0.0001 0.00012\n");
    assert_string_equal(starts("--find 'a mean <= 2us'"), "0.0001\n");
    assert_string_equal(starts("--worst idle"), "0.00013\n");
    assert_string_equal(starts("--worst 'a p99'"), "0.00012\n");
    assert_string_equal(starts("--type spectrum"), "0.0001 0.00012\n");
    assert_contains(shell_run(0, "pdu play s.dsk --find 'a > 95%%'").err, "no interval matches");
}

TEST(mistakes_are_explained)
{
    static const char *const cases[][2] = {
        { "play s.dsk --find 'idel > 5%'", "did you mean idle?" },
        { "play s.dsk --find 'a > 90'", "such as 90%" },
        { "play s.dsk --find a", "compares nothing" },
        { "play s.dsk --seek 1s", "past the end of s.dsk, at 140" },
        { "play s.dsk --display 5", "--display" },
        { "play s.vcd", "s.vcd is not a diskette" },
        { "play none.dsk", "cannot open none.dsk" },
        { "activity s.vcd --append", "give --record FILE too" },
        { "record s.vcd n.dsk --keep 3", "give --volume-size too" },
        { "record s.vcd n.dsk --volume-size 1kB", "100kB or more" },
        { "record s.vcd no/n.dsk", "cannot write no/n.dsk: No such" },
        { "record s.vcd s.dsk", "s.dsk is there already" },
        { "record s.vcd s.vcd --force", "the source itself" },
        { "record s.vcd s.sig --append", "s.sig is not a diskette" },
        { "record sim:mm1 s.dsk --append --for 1s", "was recorded from s.vcd" },
        { "record s.vcd s.dsk --append --resample 1kHz", "counts in ticks of" },
        { "activity s.vcd nothing --record s.dsk --force", "nothing" },
        { "record s.vcd s.dsk --force --start 999s", "not before the end" },
        { "record - s.dsk --force --start 999s <s.vcd", "not before the end" },
        { "activity s.vcd --record s.dsk --force --clock 'a & !a'", "never rises" },
        { "record bad.vcd s.dsk --force", "bad.vcd" },
        { "record - s.vcd --force <s.vcd", "the source itself" },
        { "record s.vcd s.sig --force --library s.sig", "is the library" },
        { "record s.vcd s.dsk --append --library other.sig", "another definition of idle" },
        { "record s.dsk n.dsk", "results, not wires" },
        { "capture s.dsk n.vcd", "results, not wires" },
        { "capture s.vcd s.vcd --force", "the source itself" },
        { "capture - s.vcd --force <s.vcd", "the source itself" },
        { "capture s.vcd s.safe.vcd --force", "write-protected" },
        { "capture s.vcd s.copy.vcd --force", "is a diskette" },
        { "report s.dsk --html ./s.dsk --force", "is a diskette" },
        { "report s.dsk --html s.copy.vcd --force", "is a diskette" },
        { "report s.dsk --html s.safe.vcd --force", "write-protected" },
        { "play s.dsk --seek 00:61:00", "write it as 01:30:00" },
        { "play s.dsk --seek 1:30", "write it as 01:30:00" },
        { "console s.dsk --start 1us", "--start is for a source" },
        { "console s.dsk --for 1us", "--for is for a source" },
        { "console s.dsk --interval 1us", "--interval is for a source" },
        { "console s.vcd --diskette none.dsk", "no diskette none.dsk" },
    };

    record_small_capture();
    shell_write_text("other.sig", "signal idle = a\n");
    shell_run(0, "cp s.vcd s.safe.vcd && chmod a-w s.safe.vcd && cp s.dsk s.copy.vcd &&"
                 " { cat s.vcd; echo '#20 1!'; } >bad.vcd && cksum s.* >before");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell_run(2, "pdu %s", cases[i][0]).err, cases[i][1]);
    shell_run(0, "chmod a-w s.dsk");
    assert_contains(shell_run(2, "pdu record s.vcd s.dsk --force").err, "write-protected");
    assert_contains(shell_run(2, "pdu record s.vcd s.dsk --append").err, "write-protected");
    shell_run(0, "chmod u+w s.dsk && cksum s.* | cmp - before");
}

TEST(without_a_library_the_source_or_every_probe_decides)
{
    record_small_capture();
    shell_run(0, "pdu record sim:mm1 m.dsk --for 2s --interval 1s && pdu record - p.dsk <s.vcd");
    assert_query("m.dsk", "SELECT group_concat(kind) FROM displays",
                 "activity,history,state,spectrum,wordmap");
    assert_query("m.dsk", "SELECT count(*) FROM spectrum", "2");
    assert_query("p.dsk", "SELECT count(DISTINCT signal) FROM activity", "5");
}

TEST(a_run_of_set_length_is_recorded_by_the_second_unless_it_is_of_a_file)
{
    record_small_capture();
    shell_write_text("busy.sig", "activity server.busy\nhistory server.wait\n");
    shell_run(0, "pdu record sim:mm1 long.dsk --for 200s --library busy.sig &&"
                 " pdu record s.vcd file.dsk --for 30us &&"
                 " pdu activity sim:mm1 --for 5s --record printed.dsk");
    assert_query("long.dsk", "SELECT count(*) || ' ' || max(length) FROM activity", "400 1.0");
    assert_query("file.dsk", "SELECT count(*) FROM entries", "1");
    assert_query("printed.dsk", "SELECT count(*) FROM entries", "1");
}

TEST(seeking_takes_the_time_of_the_top_line)
{
    shell_write_text(
        "days.vcd",
        "$timescale 1s $end $var wire 1 ! a $end $enddefinitions $end\n#0 0!\n#93786\n");
    shell_run(0, "pdu record days.vcd s.dsk --force --start 93780s --interval 1s");
    assert_string_equal(starts("--seek '1d 02:03:04'"), "93784 93785\n");
    assert_string_equal(starts("--seek 26:03:05"), "93785\n");
}

TEST(only_definitions_that_were_recorded_must_keep_their_meaning)
{
    const char *record = "pdu activity s.vcd outer --library m.sig --record meaning.dsk --append";

    record_small_capture();
    shell_write_text("m.sig", "signal inner = a\nsignal outer = !inner\nsignal spare = a\n");
    shell_run(0, "%s && sed -i 's/spare = a/spare = !a/' m.sig && %s", record, record);
    assert_contains(shell_run(2, "sed -i 's/inner = a/inner = !a/' m.sig && %s", record).err,
                    "another definition of inner");
}

TEST(appending_continues_the_axis_after_a_gap)
{
    shell_run(0, "for turn in 1 2 3; do pdu " TICKER
                 " --for 1s --record c.dsk --append || exit; done");
    assert_query("c.dsk", "SELECT count(*) FROM displays", "1");
    assert_query("c.dsk", "SELECT count(*) FROM gap WHERE length > 0", "2");
    assert_query("c.dsk", "SELECT count(*) FROM activity", "60");
    assert_query("c.dsk",
                 "SELECT count(*) FROM entries a JOIN entries b ON b.id = a.id + 1"
                 " WHERE b.start = a.start + a.length",
                 "31");
    assert_contains(shell_run(0, "pdu play c.dsk --type gap --format csv").out,
                    "the recorder was stopped");
}

TEST(the_gap_reaches_the_first_interval_though_a_state_comes_before_it)
{
    shell_run(0, "for turn in 1 2; do pdu record sim:mm1 g.dsk --start 9s --for 2s --interval 2s "
                 "--append || exit; done");
    assert_query("g.dsk",
                 "SELECT count(*) FROM entries gap JOIN entries next ON next.start = gap.tick"
                 " WHERE gap.kind = 2 AND next.display = 1",
                 "1");
}

TEST(volumes_lose_and_double_nothing)
{
    shell_run(0,
              "pdu " TICKER " --for 600s --format json --record v.dsk --volume-size 100kB >live");
    shell_run(0, "[ -f v.005.dsk ] && [ -z \"$(find . -name 'v.*' -size +100000c)\" ]");
    shell_run(0, "pdu play v.dsk --format json | cmp - live");
    shell_run(0, "for v in v.*.dsk; do pdu play $v --format json | tail -n +2; done >parts &&"
                 " tail -n +2 live | cmp - parts");
    shell_run(0, "tail -n 4000 live >last && pdu play v.dsk --seek 400s --format json | tail -n +2 "
                 "| cmp - last");
    assert_contains(shell_run(2, "pdu record sim:mm1 v.dsk --for 1s").err, "as a set of volumes");
    assert_contains(shell_run(2, "pdu record sim:mm1 v.dsk --for 1s --append").err,
                    "give --volume-size again");
    assert_contains(shell_run(2, "pdu record sim:mm1 v.002.dsk --for 1s --append").err,
                    "one volume of a set");
    assert_contains(shell_run(2, "pdu report v.002.dsk --html v.dsk").err, "is a diskette");
    assert_contains(shell_run(2, "mv v.001.dsk away && pdu play v.dsk --type gap").err,
                    "v.001.dsk is missing");
    shell_run(0, "mv away v.001.dsk && rm v.003.dsk");

    struct shell_result holed = shell_run(2, "pdu play v.dsk --type gap --format json");

    assert_contains(holed.err, "v.003.dsk is missing");
    assert_contains(holed.out, "volumes are missing");
}

TEST(keep_reuses_the_oldest_unless_it_is_protected)
{
    const char *record =
        "pdu " TICKER
        " --for 600s --format csv --record k.dsk --volume-size 100kB --keep 2 --append";

    shell_run(0, "%s >live && [ $(ls k.* | wc -l) = 2 ] && [ ! -e k.001.dsk ]", record);
    shell_run(0, "pdu play k.dsk --format csv | tail -n +2 >kept && [ -s kept ] &&"
                 " tail -n $(wc -l <kept) live | cmp - kept");
    shell_run(0,
              "newest=$(ls k.* | tail -n 1) && chmod a-w $newest && cksum $newest >sum && %s &&"
              " cksum $newest | cmp - sum && [ $(ls k.* | wc -l) = 3 ]",
              record);
    assert_contains(shell_run(0, "pdu play k.dsk --type gap --format csv").out,
                    "volumes are missing");
}

TEST(keep_must_be_given_again_and_may_change)
{
    const char *record = "pdu " TICKER " --format csv --record r.dsk --volume-size 100kB --append";

    shell_run(0, "%s --for 600s --keep 2 && [ ! -e r.001.dsk ]", record);
    assert_contains(shell_run(2, "%s --for 1s", record).err, "keeps 2 volumes");
    shell_run(0, "%s --for 1s --keep 50 && pdu play r.dsk --type gap", record);
}

TEST(a_follower_sees_new_volumes_and_a_restart)
{
    shell_run(0, "pdu " TICKER " --for 1s --record f.dsk --volume-size 100kB");

    pid_t follower = shell_start("exec pdu play f.dsk --follow --format json >followed");

    shell_eventually("[ $(wc -l <followed) = 21 ]");
    shell_run(0,
              "pdu " TICKER " --for 300s --record f.dsk --volume-size 100kB --append --format csv");

    pid_t recorder =
        shell_start("exec pdu record sim:mm1 f.dsk --append --interval 50ms --volume-size 1MB");

    shell_eventually("grep -q spectrum followed");
    assert_contains(shell_run(2, "pdu record sim:mm1 f.dsk --append --volume-size 1MB").err,
                    "is being recorded");
    assert_int_equal(shell_finish(recorder, SIGTERM), 0);
    shell_eventually("pdu play f.dsk --format json | cmp - followed");
    assert_int_equal(shell_finish(follower, SIGINT), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(playback_prints_what_was_measured),
        cmocka_unit_test(the_views_give_seconds),
        cmocka_unit_test(seeking_and_searching_pick_intervals),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(without_a_library_the_source_or_every_probe_decides),
        cmocka_unit_test(a_run_of_set_length_is_recorded_by_the_second_unless_it_is_of_a_file),
        cmocka_unit_test(seeking_takes_the_time_of_the_top_line),
        cmocka_unit_test(only_definitions_that_were_recorded_must_keep_their_meaning),
        cmocka_unit_test(appending_continues_the_axis_after_a_gap),
        cmocka_unit_test(the_gap_reaches_the_first_interval_though_a_state_comes_before_it),
        cmocka_unit_test(volumes_lose_and_double_nothing),
        cmocka_unit_test(keep_reuses_the_oldest_unless_it_is_protected),
        cmocka_unit_test(keep_must_be_given_again_and_may_change),
        cmocka_unit_test(a_follower_sees_new_volumes_and_a_restart),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
