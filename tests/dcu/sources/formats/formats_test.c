/* Thresholds, Saleae's binary export, gpiomon's output, and the formats that cannot be read.
 */
#include <signal.h>

#include "base/buffer.h"
#include "tests/support/captures.h"
#include "tests/support/test.h"

#define NOISY       \
    "time (s),u,v " \
    "(mV)\n0,1.45,0\n1,1.55,900\n2,1.45,1100\n3,1.7,1000\n4,1.45,1001\n5,1.4,0\n6,0,0\n"
#define REALS "$timescale 1 s $end $scope module top $end $var real 64 ! v $end\n"
#define REAL_CHANGES "$enddefinitions $end #0 r-0.5 ! #2 r3.3 ! #3 R15e-1 ! #4 rnan ! #5 r0 ! #6\n"

TEST(a_value_is_high_above_the_threshold_and_holds_within_the_band)
{
    CHECK_CAPTURES(
        { NOISY, "--threshold 1.5V,V=1", "u,s,0,6,6,2,2 v,s,0,6,6,2,2 ", NULL },
        { NULL, "u --threshold 1.5 --hysteresis 200mV", "u,s,0,6,6,2,1 ", NULL },
        { NULL, "u --threshold 1.4 --hysteresis u=0.2", "u,s,0,6,6,6,0 ", NULL },
        { NULL, "u --threshold -1", "u,s,0,6,6,6,0 ", NULL },
        { NULL, "--threshold u=1.6", "u,s,0,6,6,1,1 ", "\"v\", seen from 0 to 1.1 V, are left" },
        { NULL, "", NULL,
          "\"u\" is analog, seen from 0 to 1.7; say above which it is high, as in --threshold "
          "0.85" },
        { NULL, "--threshold 1,5", NULL, "--threshold: write decimals with a point" },
        { NULL, "--threshold high", NULL, "--threshold: \"high\" is not a voltage" },
        { NULL, "--threshold w=1", NULL, "no analog channel \"w\"" },
        { NULL, "--threshold 1 --hysteresis -1", NULL, "--hysteresis: \"-1\" is below 0" },
        { NULL, "--hysteresis 1", NULL, "give --threshold too" },
        { "time (s),a\n0,1\n1,0\n", "--threshold 2", "a,s,0,1,1,1,0 ", "--threshold is not used" });
    assert_contains(shell_run(0, "pdu activity test: high --for 1ms --threshold 1").err,
                    "--threshold is not used");
}

/* The columns signal and value, and those after it, of the sensors that `arguments` name. */
static const char *values_of(const char *arguments)
{
    return shell_run(0,
                     "pdu activity x %s --format csv | tail -n +2 | cut -d, -f3,8- | tr '\\n' ' '",
                     arguments)
        .out;
}

TEST(an_analog_column_is_a_sensor_in_its_units)
{
    CHECK_CAPTURES({ NOISY, "'v > 1' 'v >= 1' 'u == 1.45'",
                     "v > 1,s,0,6,6,2,2 v >= 1,s,0,6,6,3,1 u == 1.45,s,0,6,6,3,2 ", NULL });
    assert_string_equal(values_of("'?' 'max(v)' 'max(v) - min(v)'"),
                        "u,1.5,,1.4,1.7 v,0.6668333333333334,V,0,1.1 max(v),1.1,V,0,1.1 "
                        "max(v) - min(v),1.1,V,, ");
    shell_run(0, "{ echo 'time (s),v'; seq -f '%%.0f,0.25' 0 39999; echo 40000,-5; echo 40001,x; "
                 "echo 40009,0; } >x");
    assert_string_equal(values_of("'min(v)'"), "min(v),-5,,-5,0.25 ");
}

TEST(the_reals_of_a_vcd_are_sensors_and_nan_is_unknown)
{
    CHECK_CAPTURES({ REALS REAL_CHANGES, "'v > 1.5' 'v < -0.25' 'v != 0'",
                     "v > 1.5,s,0,6,5,1,1 v < -0.25,s,0,6,5,2,0 v != 0,s,0,6,5,4,0 ", "top.v" });
    assert_string_equal(values_of("v 'min(v)'"), "v,0.76,,-0.5,3.3 min(v),-0.5,,-0.5,3.3 ");
    assert_string_equal(values_of("v --start 3s --for 2s --interval 1s"), "v,1.5,,1.5,1.5 v,,,, ");
    shell_run(0, "echo '%s' >x",
              REALS "$var wire 1 c c $end #0 0c #1 1c #2 0c r1 ! #3 1c r2 ! "
                    "#4 0c #5 1c r7 ! #6");
    assert_string_equal(values_of("v --clock c"), "v,1.5,,1,2 ");
    assert_contains(values_of("'sum(v, on: c)'"), ",3,,1,2 ");
}

TEST(the_reals_of_a_vcd_take_a_threshold)
{
    CHECK_CAPTURES({ REALS REAL_CHANGES, "--threshold v=1.5", "top.v,s,0,6,5,1,1 ", NULL },
                   { NULL, "", NULL, "\"top.v\" is analog; say above which" },
                   { REALS "$var wire 1 a a $end $dumpvars 1a $end #1 r1 ! #2 r2 !", "",
                     "top.a,s,0,2,2,2,0 ", "\"top.v\", are left out" },
                   { NULL, "'!top.v'", NULL, "--threshold" },
                   { NULL, "top.a --threshold 1 --time-unit ms", "top.a,s,0,2,2,2,0 ",
                     "--time-unit is not used" });
}

TEST(a_shared_dcu_takes_hints_when_it_is_started)
{
    shell_write_text("x", "t,v\n0,2.5\n600,2.5\n");

    pid_t server = shell_start("exec dcu --listen link x --threshold 1.5 --time-unit s");

    shell_eventually("pdu probes dcu:link");

    struct shell_result result =
        shell_run(0, "pdu activity dcu:link v --for 20ms --threshold 3 --format csv");

    assert_contains(result.out, ",0.02,0.02,0.02,1,0,0\n");
    assert_contains(result.err,
                    "--threshold is not used: a shared DCU takes it when it is started");
    shell_finish(server, SIGTERM);
    assert_contains(shell_run(2, "dcu --listen link x --threshold high").err,
                    "--threshold: \"high\" is not a voltage");
}

/* A letter for each field: 4 and 8 are whole numbers of that many bytes, d a double, f a float. */
static void write_binary(const char *path, const char *fields, const double *values)
{
    struct buffer bytes = { 0 };

    buffer_add_text(&bytes, "<SALEAE>");
    for (; *fields; fields++, values++) {
        if (*fields == 'd')
            buffer_add(&bytes, values, sizeof *values);
        else if (*fields == 'f')
            buffer_add(&bytes, &(float){ (float)*values }, sizeof(float));
        else
            buffer_add_number(&bytes, (uint64_t)*values, (size_t)(*fields - '0'));
    }
    shell_write(path, bytes.bytes, bytes.size);
    buffer_free(&bytes);
}

#define BINARY(path, fields, ...) write_binary(path, fields, (const double[]){ __VA_ARGS__ })

TEST(a_saleae_file_has_stretches_with_gaps_between)
{
    BINARY("x", "444dd8ddd", 0, 0, 1, -1, 4, 3, 0.1, 0.4, 4);
    CHECK_CAPTURES({ NULL, "", "Channel 0,s,-1,5,5,4.7,1 ", NULL });
    shell_run(0, "truncate -s -3 x");
    CHECK_CAPTURES({ NULL, "", "Channel 0,s,-1,1.4,1.4,1.1,1 ", "cut short" });
    BINARY("x",
           "448"
           "4ddd8d"
           "4ddd8"
           "4ddd8d",
           1, 0, 3, 0, 1e6, 0, 2, 1, 1, 0, 1e6, 2, 3, 0, 1, 1e6, 5, 8, 1, 6);
    CHECK_CAPTURES({ NULL, "", "Channel 0,s,0,8,6,2,1 ", "no data" });
    BINARY("x", "444dd8dd", 0, 0, 1, 0, 4, 2, 2, 1);
    CHECK_CAPTURES({ NULL, "", NULL, "time runs backwards, to 1 s" });
    BINARY("x", "444dd8", 0, 0, 1, 0, 1e300, 0);
    CHECK_CAPTURES({ NULL, "", NULL, "is damaged" });
    BINARY("x", "44", 2, 100);
    CHECK_CAPTURES({ NULL, "", NULL, "Export Raw Data" });
    BINARY("x",
           "448"
           "ddd88fff",
           1, 1, 1, 0.5, 0, 4, 2, 3, 0.25, 3, 3);
    CHECK_CAPTURES({ NULL, "--threshold 1", "Channel 0,s,0.5,1.5,1.5,1,1 ", NULL },
                   { NULL, "", NULL, "from 0.25 to 3" });
}

TEST(a_saleae_folder_is_one_capture)
{
    shell_run(0, "rm -f x && mkdir x && touch x/notes.txt");
    CHECK_CAPTURES({ NULL, "", NULL, "x is a folder, but has no digital_N.bin" });
    BINARY("x/digital_10.bin", "444dd8dd", 0, 0, 0, 0, 4, 2, 1, 3);
    BINARY("x/digital_2.bin",
           "448"
           "4ddd8"
           "4ddd8",
           1, 0, 2, 1, 1e6, 0, 2, 0, 0, 1e6, 3, 4, 0);
    BINARY("x/analog_2.bin", "44d888ffff", 0, 1, 0, 1, 1, 4, 0, 0, 0, 3);
    CHECK_CAPTURES(
        { NULL, "--threshold 1",
          "Channel 2,s,0,4,3,2,0 Channel 10,s,0,4,4,2,1 Channel 2 analog,s,0,4,4,1,1 ", NULL },
        { NULL, "'Channel 10'", "Channel 10,s,0,4,4,2,1 ", "\"Channel 2 analog\" from 0 to 3" });
    shell_run(0, "rm -r x");
}

#define V1(edge, line, time) "event: " edge " EDGE offset: " line " timestamp: [     " time "]\n"

TEST(gpiomon_starts_a_tick_before_its_first_edge)
{
    CHECK_CAPTURES({ V1(" RISING", "17", "512.000000001") V1("FALLING", "4", "512.500000000")
                         V1("FALLING", "17", "512.250000001") V1(" RISING", "4", "513.000000000"),
                     "", "17,s,0,1,1,0.25,1 4,s,0,1,1,0.5,1 ", NULL },
                   { "Monitoring lines 'a b', 22...\r\n1767225600.000000001\trising\t\"a "
                     "b\"\r\n1767225600.000000008\tfalling\t\"a b\"\r\n"
                     "1767225601.000000000\trising\tgpiochip0 22\r\n",
                     "", "a b,s,0,1,1,7e-09,1 22,s,0,1,1,0,1 ", NULL },
                   { "2026-01-01T00:00:00.000000001Z\tfalling\tgpiochip1 3 "
                     "\"irq\"\n2026-01-01T00:00:01.000000000Z\trising\tgpiochip1 3 \"irq\"\n"
                     "2026-01-01T00:00:02.000000000Z\tfalling\tgpiochip1 3 \"ir",
                     "", "irq,s,0,1,1,1e-09,1 ", "cut short at line 3" });
    assert_contains(shell_run(2, "pdu probes x --format json").out,
                    "\"origin\":\"2026-01-01T00:00:00.000000000Z\"");
    CHECK_CAPTURES({ V1(" RISING", "1", "1.000000001") V1(" RISING", "2", "1.500000000")
                         V1(" RISING", "1", "2.000000000") V1("FALLING", "1", "3.000000000"),
                     "1", "1,s,0,2,1.000000003,1.000000001,2 ",
                     "x:3: a line rises twice in a row" },
                   { V1(" RISING", "1", "2.000000000") V1("FALLING", "1", "1.000000000"), "", NULL,
                     "x:2: time runs backwards" },
                   { V1(" RISING", "1", "2.000000000") "^C\n" V1("FALLING", "1", "3.000000000"), "",
                     NULL, "x:2: this is not an edge" },
                   { "$ gpiomon 0 1\n" V1(" RISING", "1", "2.000000000"), "", NULL,
                     "x:1: this is not an edge" },
                   { "Monitoring line '3'...\n", "", NULL, "holds no edge" });
}

#define NAMED                                                                           \
    "1.000000001\trising\tgpiochip0 17 \"GPIO17\"\n2.000000000\tfalling\tgpiochip0 17 " \
    "\"GPIO17\"\n"
#define NUMBERED "1.000000001\trising\tgpiochip0 1\n2.000000000\trising\tgpiochip0 17\n"

TEST(a_gpiomon_line_goes_by_its_name_or_its_number)
{
    CHECK_CAPTURES(
        { NAMED "3.000000000\trising\t\"gpiochip0 17 \"\"GPIO17\"\"\"\n", "",
          "GPIO17,s,0,2,2,0.999999999,2 ", NULL },
        { NAMED, "", "GPIO17,s,0,1,1,0.999999999,1 ", NULL },
        { NAMED, "'!17'", "!17,s,0,1,1,1e-09,1 ", "\"17\" is taken to mean \"GPIO17\"" },
        { NAMED, "--columns 17=logic", "17,s,0,1,1,0.999999999,1 ", NULL },
        { NAMED, "gpio17 --columns 17=logic", "gpio17,s,0,1,1,0.999999999,1 ", "to mean \"17\"" },
        { NAMED, "17 --columns GPIO17=logic", "17,s,0,1,1,0.999999999,1 ", "to mean" });
}

TEST(gpiomons_last_line_needs_no_end_unless_it_may_be_cut)
{
    CHECK_CAPTURES({ NAMED "3.000000000\trising\tgpiochip0 4 \"b\"", "b", "b,s,0,2,2,0,1 ", NULL },
                   { NUMBERED "3.000000000\tfalling\tgpiochip0 17", "17", "17,s,0,2,2,1,1 ", NULL },
                   { NUMBERED "3.000000000\tfalling\tgpiochip0 1", "17", "17,s,0,1,1,0,1 ",
                     "cut short at line 3" });
}

TEST(a_line_whose_first_edge_comes_late_is_found_in_a_file_and_named_for_a_pipe)
{
    shell_run(
        0,
        "seq 9999 | sed 's/.*/&.000000001\\trising\\t\"a\"\\n&.500000000\\tfalling\\t\"a\"/' >x\n"
        "printf '10000.000000000\\tfalling\\t\"b\"\\n10001.000000000\\trising\\t\"b\"\\n' >>x");
    CHECK_CAPTURES({ NULL, "b", "b,s,0,10000,10000,9999,1 ", NULL });
    assert_contains(shell_run(0, "cat x | pdu activity - --for 3h").err,
                    "give --columns 'b=logic'");
    assert_contains(
        shell_run(0, "cat x | pdu activity - b --for 3h --columns b=logic --format csv").out,
        ",1.000000001,1e-09,9.99999999e-10,1,9998.999999999\n");
}

TEST(formats_that_cannot_be_read_say_which_export_to_use)
{
    CHECK_CAPTURES(
        { "\x7f\1\n\1\nData save2\1", "", NULL,
          "(.logicdata), which Probetop cannot read; in Logic 1, choose Options, Export Data" },
        { "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "", NULL, "save the sheet as CSV" },
        { "\1\2\3\4", "", NULL, "give --raw" });
    assert_contains(shell_run(2, "printf '\\23\\200\\0\\1' >a.vcd; pdu probes a.vcd").err,
                    "LXT2 dump, which Probetop cannot read; convert it: lxt2vcd");
    assert_contains(shell_run(2, "printf 'VZ\\0\\1' | pdu probes -").err, "vzt2vcd");
    assert_contains(shell_run(2, "printf 'GHDLwave\\n\\20\\0' | gzip >a.fst; pdu probes a.fst").err,
                    "ghdl -r TOP --fst");
    assert_contains(shell_run(2, "cp x run.WLF && pdu probes run.WLF").err, "wlf2vcd");
}

TEST(typed_files_may_have_marks_tabs_stray_spaces_and_units_in_any_case)
{
    shell_write_text("plain.sim", "resource r\njob j arrives 7/s\nuse r 100ms\nend\n");
    shell_write_text(
        "odd.sim",
        "\ufeff\tresource\tr \r\njob  j arrives 7 / S\r\n\tuse r 100\u00a0MSec\t\r\nend\x1a");
    shell_write_text("plain.sig", "signal f = filter(r.busy, 20ms)\nactivity f --interval 500ms\n");
    shell_write_text(
        "odd.sig",
        "\ufeff signal\tf=filter( r.busy ,\t20 MS ) \r\n\tactivity  f\t--interval 500 Ms \r\n");
    shell_run(0, "for kind in plain odd; do\n"
                 "  pdu record sim:$kind.sim $kind.dsk --library $kind.sig --for 2s &&\n"
                 "  pdu play $kind.dsk --format csv >$kind.csv || exit 1\n"
                 "done; diff plain.csv odd.csv >&2 && test $(grep -c ,f,s, odd.csv) = 4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_high_above_the_threshold_and_holds_within_the_band),
        cmocka_unit_test(an_analog_column_is_a_sensor_in_its_units),
        cmocka_unit_test(the_reals_of_a_vcd_are_sensors_and_nan_is_unknown),
        cmocka_unit_test(the_reals_of_a_vcd_take_a_threshold),
        cmocka_unit_test(a_shared_dcu_takes_hints_when_it_is_started),
        cmocka_unit_test(a_saleae_file_has_stretches_with_gaps_between),
        cmocka_unit_test(a_saleae_folder_is_one_capture),
        cmocka_unit_test(gpiomon_starts_a_tick_before_its_first_edge),
        cmocka_unit_test(
            a_line_whose_first_edge_comes_late_is_found_in_a_file_and_named_for_a_pipe),
        cmocka_unit_test(a_gpiomon_line_goes_by_its_name_or_its_number),
        cmocka_unit_test(gpiomons_last_line_needs_no_end_unless_it_may_be_cut),
        cmocka_unit_test(formats_that_cannot_be_read_say_which_export_to_use),
        cmocka_unit_test(typed_files_may_have_marks_tabs_stray_spaces_and_units_in_any_case),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
