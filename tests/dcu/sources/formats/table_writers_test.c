/* Tables whose columns mean more than their headings say, and those that leave it in doubt. */
#include "tests/support/captures.h"
#include "tests/support/test.h"

/* Four rows, of which the middle two are high: as samples of 1 ms, as cycles, and as a list. */
#define SAMPLED(name) name ",s,0,0.004,0.004,0.002,1 "
#define CYCLES(name) name ",cycles,0,4,4,2,1 "
#define LISTED(name) name ",s,0,0.003,0.003,0.002,1 "
#define LOW(name) name ",s,0,0.003,0.003,0,0 "

TEST(ppk2_writes_d0_first_in_any_choice_of_columns)
{
#define LINES "D0,D1,D2,D3,D4,D5,D6,D7"
    CHECK_CAPTURES(
        { "Timestamp(ms),Current(uA),D0-D7\n0,3.125,00000000\n1,850.500,11000000\n3,3.000,"
          "00000001\n",
          "'D[0]' 'D[7]' 'D == 3' Current --threshold 100uA",
          LISTED("D[0]") "D[7],s,0,0.003,0.003,0,1 " LISTED("D == 3") LISTED("Current"), NULL },
        { NULL, "D0 'D1 & !D7' --threshold 1mA", LISTED("D0") LISTED("D1 & !D7"), "D[0]" },
        { "D0-D7\n00000000\n01000000\n01000000\n00000000\n", "'D[1]' --rate 1k", SAMPLED("D[1]"),
          NULL },
        { "Current(uA),D0-D7\n1.000,00000000\n1.000,0100000X\n1.000,01------\n1.000,00000000\n",
          "'D[1]' 'D[7]' --rate 1k --threshold 1mA", SAMPLED("D[1]") "D[7],s,0,0.004,0.002,0,0 ",
          NULL },
        /* A spreadsheet has dropped the leading zeros. */
        { "Timestamp(ms),D0-D7\n0,0\n1,10\n3,0\n", "'D[6]'", LISTED("D[6]"), NULL },
        { "Timestamp(ms)," LINES "\n0,0,0,0,0,0,0,0,-\n1,1,0,0,0,0,0,0,-\n3,0,0,0,0,0,0,0,-\n",
          "D0", LISTED("D0"), NULL },
        { "Timestamp(ms),D0-D7," LINES
          "\n0,00000000,0,0,0,0,0,0,0,0\n1,10000000,1,0,0,0,0,0,0,0\n3,00000000,0,0,0,0,0,0,0,0\n",
          "", LISTED("D0") LOW("D1") LOW("D2") LOW("D3") LOW("D4") LOW("D5") LOW("D6") LOW("D7"),
          NULL },
        { "Timestamp(ms),Current(uA),D0-D7," LINES "\n0,1.000,,\n1,200.000,,\n3,1.000,,\n",
          "--threshold 0.1mA", LISTED("Current"), "left out" },
        /* An oscilloscope's pod is a number. */
        { "x-axis,D0-D7\nsecond,\n0,0\n0.001,10\n0.003,11\n", "'D == 10'", LISTED("D == 10"),
          NULL });
}

TEST(a_threshold_is_for_channels_of_its_unit)
{
    CHECK_CAPTURES(
        { "Time (ms),U (V),I (uA)\n0,0.1,5\n1,3.1,500\n3,0.1,5\n", "--threshold 1.5V,100\u00b5A",
          LISTED("U") LISTED("I"), NULL },
        { NULL, "--threshold 100000nA --hysteresis 20uA", LISTED("I"),
          "\"U\", seen from 0.1 to 3.1 V, are left out" },
        { NULL, "I --threshold 0.0001", LISTED("I"), NULL },
        { NULL, "I --threshold 100", NULL, "give --threshold 100uA or --threshold 100A" },
        { NULL, "--threshold 1,5mA", NULL, "write decimals with a point" },
        { NULL, "--threshold 1m", NULL, "not a voltage or current" },
        { "t_ms,vout_mV\n0,20\n1,3300\n3,20\n", "--threshold 1.5V", LISTED("vout_mV"), NULL },
        { NULL, "--threshold 1.5", NULL, "give --threshold 1.5mV or --threshold 1.5V" },
        { NULL, "", NULL, "as in --threshold 1.7V" },
        { "t_ms,irq_ma\n0,0\n1,1\n3,0\n", "", LISTED("irq_ma"), NULL });
}

TEST(signaltap_numbers_its_rows)
{
#define WIRE(unit) "Groups:\n\nData:\ntime unit: " unit ", top|ok, \n"
    CHECK_CAPTURES(
        { WIRE("s") "0, 0, \n1, 1, \n2, 1, \n3, 0, \n", "--rate 1kHz", SAMPLED("top|ok"), NULL },
        { NULL, "", CYCLES("top|ok"), "give --rate" },
        { WIRE("ns") "0, X, \n1, 0, \n2, 1, \n3, 0, \n", "--rate 1kHz",
          "top|ok,s,0,0.004,0.003,0.001,1 ", "no data" },
        { WIRE("ns") "0, 0, \n20, 1, \n40, 1, \n60, 0, \n", "", "top|ok,s,0,8e-08,8e-08,4e-08,1 ",
          NULL },
        { NULL, "--rate 1kHz", SAMPLED("top|ok"), NULL },
        { "time unit: ms\ntime,ok\n0,0\n1,1\n3,0\n", "", LISTED("ok"), NULL });
}

TEST(a_bus_is_read_from_its_bits_in_any_radix)
{
#define BUS(name, radix, low, high)                                                                \
    "Groups:\n" name " =, q[1], q[0],  " radix "\n\nData:\ntime unit: s, " name ", q[1], q[0], \n" \
    "0, " low ", 0, 1, \n1, " high ", 1, 0, \n2, " high ", 1, 0, \n3, " low ", 0, 1, \n"
    CHECK_CAPTURES(
        { BUS("q[1..0]", "hex", "1", "2"), "'q == 2' --rate 1k", SAMPLED("q == 2"), NULL },
        { BUS("q[1..0]", "signed", "1", "-2"), "'q == -2' --rate 1k", SAMPLED("q == -2"), NULL },
        { BUS("q[1..0]", "states", "IDLE", "RUN"), "'q == 2' --rate 1k", SAMPLED("q == 2"), NULL },
        { BUS("mode", "binary", "01", "10"), "'mode == 2' 'q[1]' --rate 1k",
          SAMPLED("mode == 2") SAMPLED("q[1]"), NULL },
        { "Groups:\na[7..0] =, a[7], a[6], a[5], a[4], a[3], a[2], a[1], a[0],  hex\n\nData:\n"
          "time unit: s, a[7..0], \n0, 11, \n1, 10, \n2, 10, \n3, 11, \n",
          "'a == 16' --rate 1k", SAMPLED("a == 16"), NULL },
        { "Groups:\nr[0..0] =, r[0],  hex\n\nData:\ntime unit: s, r[0..0], r[0], \n0, 0, 0, \n1, "
          "1, 1, \n2, 1, 1, \n3, 0, 0, \n",
          "--rate 1k", SAMPLED("r[0]"), NULL },
        { "Time (ms),w[1:0],w[0],w[1]\n0,0,0,0\n1,2,0,1\n3,0,0,0\n", "", LISTED("w[1]") LOW("w[0]"),
          NULL });
}

TEST(hantek_is_in_millivolts_or_volts_by_its_firmware)
{
#define HANTEK(scale, size) "#timebase=2000000000(ps)\n,#" scale "\n#size=" size "\n"
#define FROM_1MS(name) name ",s,0.001,0.003,0.003,0.002,1 "
    CHECK_CAPTURES({ HANTEK("voltbase=1000000(uV)",
                            "3") "1.00000E-03,40.000\n2.00000E-03,3280.000\n4.00000E-03,80.000\n",
                     "--threshold 1.5", FROM_1MS("CH"), NULL },
                   { HANTEK("voltbase=1000000(mv/100)",
                            "3") "1.00E-03,0.040\n2.00E-03,3.280\n4.00E-03,0.080\n",
                     "--threshold 1.5", FROM_1MS("CH"), NULL },
                   { HANTEK("threshold=1400(mv)", "3") "1.00E-03,0\n2.00E-03,16\n4.00E-03,0\n",
                     "'D[4]'", FROM_1MS("D[4]"), NULL },
                   { HANTEK("voltbase=1000000(mv/100)",
                            "4") "1E-03,0.04\n2E-03,3.28\n2E-03,3.28\n4E-03,0.08\n",
                     "--threshold 1.5", "CH,s,0.001,0.004,0.004,0.002,1 ", NULL },
                   { HANTEK("voltbase=1000000(mv/100)",
                            "9") "1.00E-03,0.040\n2.00E-03,3.280\n4.00E-03,0.080\n",
                     "--threshold 1.5", FROM_1MS("CH"),
                     "cut short at line 6, with 3 of its 9 samples" });
}

TEST(gw_instek_has_two_columns_for_each_channel)
{
#define TWICE(text) text "," text ",\n"
#define GW_INSTEK(mode)                                                                            \
    "Format,1.0B,\n" TWICE("Memory Length,4") "Source,CH1,Source,CH3,\n" TWICE(                    \
        "Vertical Units,V") "Vertical Scale,1.000E+00,Vertical Scale,5.000E+00,\n" TWICE("Samplin" \
                                                                                         "g "      \
                                                                                         "Period," \
                                                                                         "1.000E-" \
                                                                                         "03")     \
        TWICE("Time,05-Jan-26 09:00:00") TWICE("Mode," mode) TWICE("Waveform Data,")
    CHECK_CAPTURES(
        { GW_INSTEK(
              "Detail") "0.0e+00,4.0e-02,0.0e+00,0.0e+00,\n1.0e-03,3.2e+00,1.0e-03,0.0e+00,\n"
                        "2.0e-03,3.2e+00,2.0e-03,3.2e+00,\n3.0e-03,4.0e-02,3.0e-03,0.0e+00,\n",
          "--threshold 1.2", SAMPLED("CH1") "CH3,s,0,0.004,0.004,0.001,1 ", NULL },
        { GW_INSTEK("Fast") "30, ,0, ,\n31, ,6, ,\n80, ,7, ,\n-2, ,0, ,\n", "--threshold 1.2",
          SAMPLED("CH1") "CH3,s,0,0.004,0.004,0.001,1 ", NULL },
        { NULL, "", NULL, "\"CH1\" is analog, seen from -0.08 to 3.2 V" },
        { "Memory Length,4,\nSource,CH2,\nVertical Scale,500mV,\nSampling "
          "Period,1.0E-03,\nWaveform Data,\n1,\n60,\n60,\n40,\n",
          "--threshold 1", SAMPLED("CH2"), NULL });
}

TEST(vivado_in_every_radix)
{
#define ILA(name, radix, low, high)                        \
    "Sample in Buffer,Sample in Window,TRIGGER,ok," name   \
    "\nRadix - UNSIGNED,UNSIGNED,UNSIGNED,HEX," radix "\n" \
    "0,0,0,0," low "\n1,1,1,1," high "\n2,2,0,1," high "\n3,3,0,0," low "\n"
#define IS(value) "'w == " value "' --rate 1k", SAMPLED("w == " value), NULL
    CHECK_CAPTURES(
        { ILA("w[15:0]", "HEX", "0010", "001b"), IS("0x1b") },
        { ILA("w[7:0]", "OCTAL", "000", "017"), IS("15") },
        { ILA("w[7:0]", "UNSIGNED", "0", "10"), IS("10") },
        { ILA("w[7:0]", "SIGNED", "0", "-2"), IS("-2") },
        { ILA("w[7:0]", "SIGNED", "0", "5"), "'w > -1' --rate 1k",
          "w > -1,s,0,0.004,0.004,0.004,0 ", NULL },
        { ILA("w[7:0]", "SIGNED", "0", "128"), "", NULL, "not a signed word of 8 bits" },
        { ILA("w[7:0]", "ASCII", "\"a\"", "\"\"\""), IS("0x22") },
        { ILA("w[7:0]", "ASCII", "\"a\"", "\"\"\"\""), IS("0x22") },
        { ILA("w[7:0],v[7:0]", "ASCII,ASCII", "\",\",\"\"\"", "\"\"\",\",\""), IS("0x22") },
        { ILA("w[7:0]", "ASCII", "\"a\"", "\" \""), IS("0x20") },
        { ILA("w[15:0]", "ASCII", "\"b\"", "\"a\""), "'w[0]' 'w[8]' --rate 1k",
          SAMPLED("w[0]") "w[8],s,0,0.004,0,0,0 ", NULL },
        { ILA("w[11:0]", "HEX", "\"ADD\"", "\"DEC\""), "ok --rate 1k", SAMPLED("ok"), "left out" },
        { ILA("w[2:0]", "BINARY", "000", "011"), IS("3") },
        { ILA("w[7:0]", "ASCII", "\"a\"", "\"X\""), IS("0x58") },
        { ILA("w[15:0]", "ASCII", "\"12\"", "\"o,\""), IS("0x6f2c") },
        { ILA("w[7:0]", "ASCII", "\"a\"", "\"\""), "'w[0]' --rate 1k",
          "w[0],s,0,0.004,0.002,0.002,0 ", NULL },
        { ILA("w[7:0]", "REAL", "-0.25", "0.75"), "w --threshold 0.5 --rate 1k", SAMPLED("w"),
          NULL },
        { ILA("w[7:0]", "SIGNED MAGNITUDE", "0", "-2"), "ok --rate 1k", SAMPLED("ok"), "left out" },
        { ILA("w[1:0]", "HEX", "3", "OKAY"), "ok --rate 1k", SAMPLED("ok"), "left out" });
}

TEST(a_word_with_negative_numbers_is_signed)
{
    CHECK_CAPTURES(
        { "w[7:0]\n3\n-6\n-128\n127\n", "'w < 0' --rate 1k", SAMPLED("w < 0"), NULL },
        { "w\n3\n-6\n-7\n1\n", "'w < 0' --rate 1k --columns w=signed", SAMPLED("w < 0"), NULL });
    shell_run(0, "(echo 'w[7:0]'; yes 12 | head -100000; echo -6) >late.csv");
    assert_contains(shell_run(2, "pdu activity late.csv --columns w=decimal").err, "'w=signed'");
    assert_contains(
        shell_run(0, "pdu activity late.csv 'w < 0' --columns w=signed --format csv").out,
        ",100001,100001,1,");
}

TEST(nothing_is_timed_across_two_windows_of_an_ila)
{
#define WINDOWS "Sample in Buffer,Sample in Window,TRIGGER,"
    CHECK_CAPTURES({ WINDOWS "GAP,w[7:0]\nRadix - UNSIGNED,UNSIGNED,UNSIGNED,HEX\n"
                             "0,0,0,0,10\n1,1,1,1,XX\n2,2,0,0,11\n",
                     "'w == 16'", "w == 16,cycles,0,3,2,1,0 ", "give --rate" },
                   { WINDOWS
                     "a\n0,0,0,0\n1,1,1,1\n2,2,0,1\n3,0,0,1\n4,1,1,0\n5,2,0,0\n6,0,0,1\n7,1,1,0\n",
                     "a", "a,cycles,0,8,8,4,1 ", "between two windows" });
    assert_contains(shell_run(0, "pdu spectrum x a --format json").out, "\"count\":0");
}

TEST(dsview_lasts_as_long_as_its_count_however_that_is_written)
{
#define DSVIEW(count)                                                            \
    "; CSV, generated by libsigrok4DSL 0.2.0 on 2026-01-05\n; Channels (1/16)\n" \
    "; Sample rate: 1 MHz\n; Sample count: " count " Samples\nTime(s), a\n0,0\n0.001,1\n0.01,0\n"
    CHECK_CAPTURES(
        { DSVIEW("1 M"), "", "a,s,0,1,1,0.009,1 ", "taken to last 1,000,000 samples" },
        { DSVIEW("1 M") "1.04,0\n", "", "a,s,0,1.048576,1.048576,0.009,1 ", "1,048,576" },
        { DSVIEW("1.448 M"), "", "a,s,0,1.000448,1.000448,0.009,1 ", "1,000,448" },
        { DSVIEW("1.524288 M"), "", "a,s,0,1.572864,1.572864,0.009,1 ", "1,572,864" },
        { DSVIEW("100.352 k"), "", "a,s,0,0.100352,0.100352,0.009,1 ", "100,352" },
        { DSVIEW("1,448 M"), "", "a,s,0,1.000448,1.000448,0.009,1 ", "1,000,448" },
        { DSVIEW("1,5 M"), "", "a,s,0,1.5,1.5,0.009,1 ", "1,500,000" },
        { "; CSV, generated by libsigrok4DSL 0.2.0\n; Sample rate: 2,5 MHz\n; Sample count: 100 "
          "Samples\nTime(s), a\n0,0\n2e-05,1\n",
          "", "a,s,0,4e-05,4e-05,2e-05,1 ", NULL },
        { DSVIEW("2.5 M"), "", "a,s,0,2.5,2.5,0.009,1 ", "2,500,000" });
}

TEST(sample_numbers_are_no_seconds_however_they_are_written)
{
    CHECK_CAPTURES(
        { "Sample,a\n0.0,0\n1.0,1\n2.0,1\n3.0,0\n", "--rate 1k", SAMPLED("a"), NULL },
        { NULL, "", CYCLES("a"), "give --rate" },
        { "sample_no,a\n0.00e+00,0\n1.00e+00,1\n3.00e+00,0\n", "--rate 1k", SAMPLED("a"), NULL },
        { ",Sample,a\n0,0.0,0\n1,1.0,1\n2,3.0,0\n", "--rate 1k", SAMPLED("a"), NULL },
        { "Sample count: 4\nSample,a\n0,0\n1,1\n3,0\n", "--rate 1k", SAMPLED("a"), NULL },
        { ",Sample rate,1 kHz\n,Sample,a\n,0,0\n,1,1\n,3,0\n", "", SAMPLED("a"), NULL },
        { "Sample count: 9\nSample,a\n0,0\n1,1\n3,0\n", "", "a,cycles,0,9,9,2,1 ", "give --rate" },
        { "Sample,a\n0,0\n0.001,1\n0.003,0\n", "", NULL, "cannot number the samples" },
        { NULL, "--time-unit s", LISTED("a"), "only rises" },
        { "time,a\n0,0\n1,1\n3,0\n", "", NULL, "give --time-unit" },
        { NULL, "--time-unit ms", LISTED("a"), NULL });
}

TEST(a_radix_is_taken_only_where_no_other_fits)
{
#define WORD(name, low, high) "Time (ms)," name "\n0," low "\n1," high "\n3," low "\n"
#define READS(value) "'w == " value "'", LISTED("w == " value), NULL
#define DOUBT(cell)                                 \
    "", NULL,                                       \
        "column \"w\" states no radix, and \"" cell \
        "\" can be read in more than one; give --columns 'w=hex'"
    CHECK_CAPTURES(
        { WORD("w[15:0]", "0008", "000B"), READS("11") },
        { WORD("w[15:0]", "0010", "001B"), READS("0x1b") },
        { WORD("w[15:0]", "0B00", "0B10"), READS("0xb10") },
        { WORD("w", "B000", "B101"), READS("0xb101") }, { WORD("w", "0b01", "0b10"), READS("2") },
        { WORD("w", "000b", "101b"), READS("5") }, { WORD("w[15:0]", "0008", "0009"), READS("9") },
        { WORD("w[3:0]", "0000", "0010"), READS("2") },
        { WORD("w[7:0]", "0", "200"), READS("200") }, { WORD("w[7:0]", "0", "-3"), READS("-3") },
        { WORD("w[15:0]", "0009", "0010"), DOUBT("0010") },
        { NULL, "'w == 16' --columns w=hex", LISTED("w == 16"), NULL },
        { WORD("w[7:0]", "0", "25"), DOUBT("25") },
        { WORD("w[15:0]", "0b00", "0b10"), DOUBT("0b00") },
        { WORD("w", "0000", "0110"), DOUBT("0110") }, { WORD("w", "10", "101"), DOUBT("10") });
    shell_run(0, "{ echo 'time (s),w[7:0]'; seq -f '%%.0f,00' 0 39999; } >idle; "
                 "{ cat idle; echo 40000,10; } >x");
    CHECK_CAPTURES({ NULL, "", NULL, "x:40002: column \"w\" states no radix" });
    shell_run(0, "{ cat idle; echo 40000,0a; echo 40001,10; echo 40002,00; } >x");
    CHECK_CAPTURES({ NULL, "'w == 16'", "w == 16,s,0,40002,40002,1,1 ", NULL });
}

TEST(a_table_that_is_cut_short_fails_after_its_results)
{
#define VOLTS                                                                                      \
    "t_ms,v\n0,1.0e-01\n1,3.0e+00\n2,3.0e+00\n3,1.0e-01\n4,1.0e-01\n5,1.0e-01\n6,1.0e-01\n7,1.0e-" \
    "01\n"
#define SEVEN "v,s,0,0.007,0.007,0.002,1 "
    CHECK_CAPTURES({ VOLTS "8,2.0", "--threshold 1", SEVEN, "cut short at line 10" },
                   { VOLTS "-", "--threshold 1", SEVEN, "cut short at line 10" },
                   { VOLTS "8,2.0e-01", "--threshold 1", "v,s,0,0.008,0.008,0.002,1 ", NULL },
                   { WORD("w[15:0]", "000A", "00FF") "4,00", "'w == 255'", LISTED("w == 255"),
                     "cut short at line 5" },
                   { "Sample rate: 1 kHz\nSamples: 5\nok\n0\n1\n1\n0\n", "", SAMPLED("ok"),
                     "cut short at line 7, with 4 of its 5 samples" });
}

TEST(a_long_line_within_the_head_is_told_by_its_number)
{
    shell_run(0,
              "{ printf 'time (s),a\\n0,0\\n1,1\\n'; head -c 2000000 /dev/zero | tr '\\0' 1; } >x");
    CHECK_CAPTURES({ NULL, "", NULL, "x:4: a line is over the limit of 1 MiB" });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ppk2_writes_d0_first_in_any_choice_of_columns),
        cmocka_unit_test(a_threshold_is_for_channels_of_its_unit),
        cmocka_unit_test(signaltap_numbers_its_rows),
        cmocka_unit_test(a_bus_is_read_from_its_bits_in_any_radix),
        cmocka_unit_test(hantek_is_in_millivolts_or_volts_by_its_firmware),
        cmocka_unit_test(gw_instek_has_two_columns_for_each_channel),
        cmocka_unit_test(vivado_in_every_radix),
        cmocka_unit_test(a_word_with_negative_numbers_is_signed),
        cmocka_unit_test(nothing_is_timed_across_two_windows_of_an_ila),
        cmocka_unit_test(dsview_lasts_as_long_as_its_count_however_that_is_written),
        cmocka_unit_test(sample_numbers_are_no_seconds_however_they_are_written),
        cmocka_unit_test(a_radix_is_taken_only_where_no_other_fits),
        cmocka_unit_test(a_table_that_is_cut_short_fails_after_its_results),
        cmocka_unit_test(a_long_line_within_the_head_is_told_by_its_number),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
