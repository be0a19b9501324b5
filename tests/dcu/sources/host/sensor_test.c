/* Sensors from end to end, on host: with tables that the test writes itself. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "isa/record.h"
#include "tests/support/live.h"
#include "tests/support/test.h"

#define HOST "host:every=10ms "

static const char library[] = "sensor total = memory.used + memory.available\n"
                              "sensor short = (memory.used - memory.available) / 1024 # KiB\n"
                              "sensor undefined = total / memory.swapped\n"
                              "sensor unknown = 2 * cpu.busy\n";

/* The processors' totals stand still, so their shares have no readings. */
static int write_tables(void **state)
{
    (void)state;
    mkdir("proc", 0700);
    mkdir("proc/net", 0700);
    shell_write_text("proc/stat", "cpu  10 0 10 70 10 0 0 0 0 0\ncpu0 10 0 10 70 10\nctxt 5\n");
    shell_write_text("proc/meminfo", "MemTotal: 4000 kB\nMemAvailable:   3000 kB\n");
    shell_write_text("proc/diskstats", "   7 0 loop0 1 0 8\n 259 0 nvme0n1 1 0 8\n"
                                       " 259 1 nvme0n1p1 1 0 8\n 259 2 nvme0n10 1 0 8\n"
                                       "   8 0 sda 1 0 8\n   8 1 sda1 1 0 8\n   8 16 sdb 0 0 0\n");
    shell_write_text("proc/net/dev", "Inter-|\n face |\n    lo: 5 0 0 0 0 0 0 0 5\n");
    shell_write_text("my.sig", library);
    return setenv("PROBETOP_PROC", "proc", 1);
}

TEST(this_machine_has_sensors)
{
    const char *out = shell_run(0, "PROBETOP_PROC= pdu probes host: --format csv").out;

    assert_contains(out, ",cpu.busy,sensor\n");
    assert_contains(out, ",cpu0.busy,sensor\n");
    assert_contains(out, ",memory.used,sensor\n");
    assert_contains(shell_run(2, "PROBETOP_PROC=none pdu probes host:").err, "none/stat: No such");
    assert_contains(shell_run(2, "pdu probes host:every=1ms").err, "host:every=1ms: ");
}

TEST(each_disk_that_was_used_counts_once)
{
    assert_string_equal(shell_run(0, "pdu probes host: --format csv | grep -o 'disk.*read.*'").out,
                        "disk.nvme0n1.read,sensor\ndisk.nvme0n10.read,sensor\n"
                        "disk.sda.read,sensor\ndisk.read,sensor\n");
}

TEST(a_sensor_without_readings_is_null_and_not_zero)
{
    const char *out = shell_run(0, "pdu activity " HOST
                                   "cpu.busy memory.used cpu.switches --for 1s --format json")
                          .out;

    assert_contains(out, "{\"type\":\"sensor\",\"display\":1,\"signal\":\"cpu.busy\",");
    assert_contains(out, "\"covered\":1,\"value\":null,");
    assert_contains(out, "\"value\":1024000,\"units\":\"bytes\"}");
    assert_contains(out, "\"value\":0,");
}

TEST(a_share_is_the_growth_of_two_totals)
{
    pid_t pdu = live_follow("out", "activity " HOST "cpu.busy cpu.iowait --interval 50ms");

    shell_run(0, "echo 'cpu 20 5 15 130 25 0 5 0 9 9' >new && mv new proc/stat");
    shell_eventually("grep 'cpu.busy.*\"value\":0.25,' out && grep 'iowait.*\"value\":0.15,' out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
}

TEST(the_library_derives_sensors)
{
    assert_string_equal(
        shell_run(0, "pdu activity " HOST "total short undefined unknown "
                     "'max(total, 5e6) * 50%%' '2ms * -500 + short' --for 1s "
                     "--library my.sig --format csv | sed -E 's/(,[^,]*){3}$//; s/.*,//'")
            .out,
        "value\n4096000\n-2000\n\n\n2500000\n-2001\n");
}

TEST(formulas_are_defined_and_renamed_like_signals)
{
    shell_run(0, "pdu signals --library my.sig define half 'total / 2' && "
                 "pdu signals --library my.sig rename total all");
    assert_contains(shell_run(0, "cat my.sig").out, "sensor half = all / 2\n");
    assert_contains(shell_run(2, "pdu signals --library my.sig remove all").err, "still used");
    assert_contains(shell_run(0, "pdu signals --library my.sig check host:").out, "all sound");
    shell_write_text("my.sig", "sensor a = 1 + b\nsensor b = a * 2\n");
    assert_contains(shell_run(2, "pdu signals --library my.sig list").err, "needs itself");
    shell_write_text("my.sig", "sensor a = b +\n");
    assert_contains(shell_run(2, "pdu signals --library my.sig list").err,
                    "my.sig:1: a: column 4: expected a sensor or a number");
}

TEST(a_comparison_makes_a_wire)
{
    const char *out =
        shell_run(0, "pdu activity " HOST "'memory.used > 1024000' "
                     "'memory.used >= 1.024e6' 'memory.used != 5' 'cpu.busy < 2' "
                     "memory.used --start 1s --for 50ms --format csv | cut -d, -f9-12")
            .out;

    assert_contains(out, "duty,pulses,value,unknown\n0,0,,0\n1,0,,0\n1,0,,0\n0,0,,0\n,,");
}

TEST(sensors_are_refused_where_wires_must_stand)
{
    static const char *const refusals[][2] = {
        { "spectrum host: cpu.busy", "\"cpu.busy\" is a sensor" },
        { "wordmap host: cpu.busy", "\"cpu.busy\" is a sensor" },
        { "activity host: '!cpu.busy'", "\"cpu.busy\" is a sensor" },
        { "activity host: 'cpu.busy & cpu.user'", "\"cpu.busy\" is a sensor" },
        { "activity host: 'total > 5'", "makes no wire" },
        { "activity host: 'cpu.busy > 5x'", "\"5x\" is no number" },
        { "activity host: cpu.busy --resample 1kHz", "cannot be sampled" },
        { "activity test: 'pulse * 2'", "\"pulse\" is no sensor" },
    };

    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        assert_contains(shell_run(2, "pdu %s --library my.sig --for 1ms", refusals[i][0]).err,
                        refusals[i][1]);
}

TEST(text_gives_each_sensor_its_own_scale)
{
    const char *out =
        shell_run(0, "pdu activity " HOST "short cpu.busy total --for 1s --library my.sig").out;

    assert_contains(out, "  short          -2k  ");
    assert_contains(out, "  cpu.busy         -\n");
    assert_contains(out, "  total     4.096 MB  ██");
    assert_contains(shell_run(0, "pdu history " HOST "short --for 1s --library my.sig").out,
                    "min -2k   mean -2k   max -2k");
}

TEST(a_recorded_formula_must_keep_its_meaning)
{
    const char *record = "pdu activity " HOST "'total + 1' --for 50ms --library my.sig "
                         "--record formula.dsk --append";

    shell_run(0, "%s && %s", record, record);
    assert_contains(shell_run(2, "sed -i 's/used + /used - /' my.sig && %s", record).err,
                    "another definition of total");
}

TEST(a_diskette_gives_back_what_was_measured)
{
    shell_run(0, "pdu activity " HOST "short cpu.busy 'memory.used > 0' --interval 100ms --for 1s "
                 "--library my.sig --record a.dsk --format json | tail -n +2 >live");
    shell_run(0, "pdu play a.dsk --format json | tail -n +2 | cmp - live");
    assert_string_equal(
        shell_run(0, "pdu activity a.dsk short cpu.busy --format csv | cut -d, -f3,6,8").out,
        "signal,length,value\nshort,1,-2000\ncpu.busy,1,\n");
    assert_string_equal(
        shell_run(0, "pdu play a.dsk --type sensor --format csv | cut -d, -f3 | sort -u").out,
        "cpu.busy\nshort\nsignal\n");
    assert_contains(shell_run(0, "pdu play a.dsk --find 'short < -1999' --format json").out,
                    "\"value\":-2000");
    assert_null(strstr(shell_run(-1, "pdu play a.dsk --find 'cpu.busy < 5' --format json").out,
                       "\"sensor\""));
    assert_string_equal(shell_run(0, "sqlite3 a.dsk 'PRAGMA user_version; SELECT signal, "
                                     "max(value) FROM sensor GROUP BY 1; SELECT DISTINCT signal "
                                     "FROM activity'")
                            .out,
                        "3\ncpu.busy|\nshort|-2000.0\nmemory.used > 0\n");
    shell_run(0, "pdu report a.dsk | grep -E '^  short +-2k +-2k +- +-2k'");
    shell_run(0, "pdu compare a.dsk a.dsk | grep -E 'short +value +-2k +-2k +none'");
}

TEST(a_pattern_picks_up_a_device_that_comes)
{
    pid_t pdu = live_follow("out", "activity " HOST "'net.*.sent' --interval 50ms --record b.dsk");

    live_await_more("out", "net.lo.sent", 2);
    shell_run(0, "echo '  eth0:7 0 0 0 0 0 0 0 9' >>proc/net/dev");
    shell_eventually("grep 'net.eth0.sent.*\"value\":0,' out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    shell_run(0,
              "pdu play b.dsk --format json | tail -n +2 >played; tail -n +2 out | cmp - played");
    assert_contains(shell_run(0, "pdu activity b.dsk --format csv").out, "net.eth0.sent");
    assert_contains(shell_run(0, "pdu history b.dsk '*'").out, "net.eth0.sent");
}

TEST(a_device_that_brings_its_totals_along_makes_no_burst)
{
    pid_t pdu = live_follow("out", "activity " HOST "net.sent 'net.*.sent' --interval 50ms");

    shell_run(0, "echo '  eth0:7 0 0 0 0 0 0 0 9000000' >>proc/net/dev");
    live_await_more("out", "net.eth0.sent", 3);
    shell_run(1, "grep '\"value\":[1-9]' out");
    shell_run(0, "sed -i s/9000000/9000500/ proc/net/dev");
    shell_eventually("grep '\"net.sent.*\"value\":[1-9]' out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
}

TEST(joined_intervals_weigh_their_readings)
{
    struct count total = { 0 };

    count_add(&total, &(struct count){ .sensor = true });
    assert_true(isnan(count_value(&total)));
    count_add(&total, &(struct count){ .sensor = true, .value = 10, .weight = 3 });
    count_add(&total, &(struct count){ .sensor = true });
    count_add(&total, &(struct count){ .sensor = true, .value = -2, .weight = 1 });
    assert_true(count_value(&total) == 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(this_machine_has_sensors, write_tables),
        cmocka_unit_test_setup(each_disk_that_was_used_counts_once, write_tables),
        cmocka_unit_test_setup(a_sensor_without_readings_is_null_and_not_zero, write_tables),
        cmocka_unit_test_setup(a_share_is_the_growth_of_two_totals, write_tables),
        cmocka_unit_test_setup(the_library_derives_sensors, write_tables),
        cmocka_unit_test_setup(formulas_are_defined_and_renamed_like_signals, write_tables),
        cmocka_unit_test_setup(a_comparison_makes_a_wire, write_tables),
        cmocka_unit_test_setup(sensors_are_refused_where_wires_must_stand, write_tables),
        cmocka_unit_test_setup(text_gives_each_sensor_its_own_scale, write_tables),
        cmocka_unit_test_setup(a_recorded_formula_must_keep_its_meaning, write_tables),
        cmocka_unit_test_setup(a_diskette_gives_back_what_was_measured, write_tables),
        cmocka_unit_test_setup(a_pattern_picks_up_a_device_that_comes, write_tables),
        cmocka_unit_test_setup(a_device_that_brings_its_totals_along_makes_no_burst, write_tables),
        cmocka_unit_test(joined_intervals_weigh_their_readings),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
