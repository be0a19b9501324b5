/* Tables as people, spreadsheets and scripts write them; the doubtful ones, and the faulty. */
#include <signal.h>

#include "tests/support/captures.h"
#include "tests/support/test.h"

/* Low for 1.5 ms, high for 2.5 ms, and low until 10 ms. */
#define PULSE(name) name ",s,0,0.01,0.01,0.0025,1 "
#define SAME(text)                  \
    {                               \
        text, "a", PULSE("a"), NULL \
    }
#define NOTED(text, note)           \
    {                               \
        text, "a", PULSE("a"), note \
    }
#define REFUSED(text, message)  \
    {                           \
        text, "", NULL, message \
    }
#define BODY "0,0\n1.5,1\n4,0\n10,0\n"
#define HEAD "time (ms),a\n"

TEST(separators_quotes_and_line_ends)
{
    CHECK_CAPTURES(
        SAME(HEAD BODY), SAME("\ufeff" HEAD BODY "\x1a"),
        SAME("time (ms),a\r0,0\r1.5,1\r4,0\r10,0"),
        SAME("sep=;\r\ntime (ms);a;\r\n0;0;\r\n1,5;1;\r\n;;\r\n4;0;\r\n \r\n10;0;\r\n;;\r\n"),
        SAME("time (ms)\ta\n0\t0\n1,5\t1\n4\t0\n10\t0\n"),
        SAME("time (ms) | a\n0 | 0\n1.5 | 1\n4 | 0\n10 | 0\n"),
        SAME("  time (ms)   a\n  0   0\n  1.5 1\n  4   0\n 10   0\n"),
        SAME("\"time\n(ms)\",\"a\"\n\"0\",\"0\"\n\"1,5\",\"1\"\n\"4\",\"0\"\n\"10\",\"0\"\n"),
        SAME(HEAD "0,0\n1,5,1\n4,0\n10,0\n"),
        NOTED("time (ms),why,a\n0,\"idle, \"\"so\"\"\nfar\",0\n1.5,5\" of rain,1\n4,,0\n10,end,0\n",
              "left out, as text or empty: \"why\""),
        { "time (ms);\x8a"
          "ater\xe9\n0;0\n1,5;1\n4;0\n10;0\n",
          "", PULSE("\u0160ater\u00e9"), NULL });
    shell_write_text("plain", HEAD BODY);
    for (size_t i = 0; i < 4; i++) {
        shell_run(0, "iconv -t %s plain %s >x",
                  (const char *[]){ "UTF-16", "UTF-16LE", "UTF-16BE", "UTF-16" }[i],
                  i == 3 ? "| gzip" : "");
        CHECK_CAPTURES(SAME(NULL));
    }
}

TEST(titles_headings_and_totals)
{
    CHECK_CAPTURES(
        SAME("Pump test, bench 3\n2026-01-05\n12,7\n\n" HEAD BODY),
        SAME("Time,12:00:00\nOperator,1\n" HEAD "# started\n" BODY), SAME("# time (ms),a\n" BODY),
        SAME("% Moku\n% Time (ms), a\n" BODY), SAME(",Values\ntime,a\nms,-\n" BODY),
        SAME("Zeit [ms],a\n" BODY), SAME("t_ms,a\n" BODY), SAME("timeMs,a\n" BODY),
        SAME("millis,a\n" BODY), SAME("t / ms,a\n" BODY),
        SAME("\u65f6\u95f4\uff08ms\uff09,a\n" BODY), SAME("a,time (ms)\n0,0\n1,1.5\n0,4\n0,10\n"),
        SAME(",,\n,time (ms),a\n,0,0\n,1.5,1\n,4,0\n,10,0\n"),
        SAME(",time (ms),a\n0,0,0\n1,1.5,1\n2,4,0\n3,10,0\n"),
        NOTED(HEAD BODY "Total,1\n", "x:6: the rows from \"Total"),
        { BODY, "--time-unit ms", PULSE("D0"), "column 1 only rises" },
        { "Messpunkt,a\n" BODY, "--columns 1=time --time-unit ms", PULSE("a"), NULL },
        { "time,a\n" BODY, "", "a,s,0,10,10,2.5,1 ", "seconds are taken; --time-unit" },
        { "x,H,1A\n0,0,0\n1,0,1\n", "x --rate 1", "x,s,0,2,2,1,1 ", NULL },
        { "tick,time_out\n0,0\n0,0\n1,1\n", "", "tick,cycles,0,3,3,1,1 time_out,cycles,0,3,3,1,1 ",
          "give --rate" },
        { "Sample rate,2 Hz\n0,1\n1,1\n", "D0", "D0,s,0,1,1,0.5,1 ", "from line 2 on" },
        { "0\n1\n", "--time-unit 10ms", "D0,s,0,0.02,0.02,0.01,1 ", "no headings" },
        { "U (V)\n0,1\n3\n0,25\n", "--rate 1 --threshold 1", "U,s,0,3,3,1,1 ", NULL },
        { "U\n0,1\n3,3\n0,25\n", "--rate 1 --threshold 1 --decimal comma", "U,s,0,3,3,1,1 ", NULL },
        { "time (s),counter\n0,0\n1,1\n2,2\n", "'counter[1]'", "counter[1],s,0,2,2,0,1 ",
          "in decimal" });
}

TEST(times_are_exact_in_any_notation)
{
    CHECK_CAPTURES(
        SAME("when,a\n0,0\n1.5 ms,1\n4000\u00b5s,0\n0.01 S,0\n"),
        SAME("time (s),a\n0E0,0\n1.5e-3,1\n+.004,0\n1.0E-002,0\n"),
        SAME("time (us);a\n0;0\n1.500,0;1\n4.000;0\n10\u00a0000;0\n"),
        SAME("time (us),a\n0,0\n\"1,500.0\",1\n4'000,0\n\"10,000\",0\n"),
        SAME("time "
             "(s),a\n1767225600.000000001,0\n1767225600.001500001,1\n1767225600.004000001,"
             "0\n1767225600.010000001,0\n"),
        NOTED("timestamp,a\n1767225600000,0\n1767225600001.5,1\n1767225600004,0\n1767225600010,0\n",
              "milliseconds are taken"),
        SAME("time,a\n23:59:59.999,0\n00:00:00.0005,1\n0:00:00.003,0\n12:00:00.009 AM,0\n"),
        SAME("time;a\n00:59,999;0\n01:00,0005;1\n01:00,003;0\n01:00,009;0\n"),
        SAME("Date;Time;a\n31.12.2025;23:59:59,999;0\n01.01.2026;00:00:00,0005;1\n01.01.2026;00:00:"
             "00,003;0\n01.01.2026;00:00:00,009;0\n"),
        SAME("time,a\n1/31/2026 11:59:59.999 PM,0\n2/1/2026 12:00:00.0005 AM,1\n2/1/2026 "
             "12:00:00.003 AM,0\n2/1/2026 12:00:00.009 AM,0\n"),
        SAME("time,a\n5 Jan 2026 09:00,0\n05-Jan-2026 09:00:00.0015,1\n2026/01/05 "
             "09:00:00.004,0\n2026-01-05 09:00:00.010,0\n"),
        { "time (s),a\n\u22121,0\n86400.000000000001,1\n86400.000000000002,0\n", "",
          "a,s,-1,86401,86401,1e-12,1 ", NULL },
        { "date,a\n2025-01-01,0\n2025-12-31,1\n2026-01-01,0\n", "",
          "a,s,0,31536000,31536000,86400,1 ", NULL });
}

TEST(levels_and_words)
{
    CHECK_CAPTURES(
        SAME(HEAD "0,FALSE\n1.5,True\n4,false\n10,FALSE\n"),
        SAME(HEAD "0,Low\n1.5,H\n4,off\n10,L\n"),
        SAME("time (ms);a\n0;FALSCH\n1,5;WAHR\n4;FALSCH\n10;FALSCH\n"),
        SAME(HEAD "0,0.0\n1.5,1.000e+00\n4,0.0\n10,0.0\n"),
        SAME(HEAD "0,0\n1.5,0\n1.5,1\n4,1\n4,0\n10,0\n"),
        NOTED(HEAD BODY "10,1\n10,0\n", "x:7: a pulse starts and ends at one time"),
        NOTED("time (ms),a,b\n0,0,1\n1.5,1,\n3,,0\n4,0,\n10,,1\n", "x:3: an empty cell"),
        { HEAD "0,NaN\n1.5,1\n4,z\n10,0\n", "a", "a,s,0,0.01,0.0025,0.0025,0 ", NULL },
        { HEAD "0,0x10\n1.5,0x1F\n4,0x0\n10,0x0\n", "'a == 31'", PULSE("a == 31"), NULL },
        { HEAD "0,10\n1.5,1E5\n4,FF\n10,0\n", "'a == 0x1e5'", PULSE("a == 0x1e5"), NULL },
        { HEAD "0,0b001\n1.5,0b1x0\n4,0b000\n10,0b000\n", "'a[2]'", PULSE("a[2]"), NULL },
        { "time (ms),d[1],d[0]\n0,0,0\n1.5,1,0\n4,1,1\n10,0,0\n", "'d[1:0] == 2'",
          PULSE("d[1:0] == 2"), NULL },
        { HEAD "0,0\n1.5,12\n4,3\n10,0\n", "'a == 12'", PULSE("a == 12"),
          "word in decimal; if it is not, give --columns 'a=hex'" },
        { NULL, "'a == 18' --columns a=hex", PULSE("a == 18"), NULL },
        { NULL, "--threshold 5", PULSE("a"), NULL });
}

TEST(what_is_in_doubt_names_the_option_that_settles_it)
{
    CHECK_CAPTURES(
        REFUSED(
            "time (ms);a\n0;0\n1.500;1\n4.000;0\n10.000;0\n",
            "x:3: \"1.500\" may have a decimal mark or a mark between thousands; give --decimal"),
        { NULL, "--decimal point", PULSE("a"), NULL },
        { NULL, "--decimal comma", "a,s,0,10,10,2.5,1 ", NULL },
        REFUSED(HEAD "0,0\n1,500,1\n4,000,0\n", "give --decimal"),
        REFUSED("time,a\n01/02/2026,1\n02/02/2026,0\n",
                "x:3: \"02/02/2026\" may have its day or its month first; give --dates"),
        { NULL, "--dates dmy", "a,s,0,86400,86400,86400,0 ", NULL },
        { NULL, "--dates mdy", "a,s,0,2678400,2678400,2678400,0 ", NULL },
        REFUSED("time,a\n12:30,1\n12:31,0\n", "give --time-unit min or --time-unit s"),
        { NULL, "--time-unit min", "a,s,0,60,60,60,0 ", NULL },
        REFUSED("time,a\n1 ms,0\n2,1\n", "x:3: \"2\" has no unit"),
        REFUSED("delta (ms),a\n1,1\n5,0\n20,1\n", "seems to hold lengths of time"),
        REFUSED("time (s),channel,value\n0,a,0\n0,b,1\n1,a,1\n", "give each signal a column"),
        { HEAD BODY, "--columns b=hex", NULL, "has no column \"b\"" },
        { NULL, "--columns a=roman", NULL, "--columns: \"roman\" is not COLUMN=ROLE" },
        { NULL, "--time-unit 5", NULL, "--time-unit: \"5\" is not a unit of time" },
        { NULL, "--rate 1k", PULSE("a"), "--rate is not used" });
}

TEST(an_unknown_in_the_first_rows_is_no_heading)
{
#define UNKNOWN(text, rows) { text, "--rate 1", rows, NULL }
    CHECK_CAPTURES(UNKNOWN("a,b\n0,1\n1,X\n0,1\n1,0\n", "a,s,0,4,4,2,2 b,s,0,4,3,2,0 "),
                   UNKNOWN("a,b\n0,X\nX,1\n0,1\n1,0\n", "a,s,0,4,3,1,1 b,s,0,4,3,2,0 "),
                   UNKNOWN("a,b\nx,1\n0,1\n1,0\n0,0\n", "a,s,0,4,3,1,1 b,s,0,4,4,2,0 "),
                   UNKNOWN("a,b\n0,X\n1,X\n0,1\n1,0\n", "a,s,0,4,4,2,2 b,s,0,4,2,1,0 "),
                   { "a\n0\nx\n0\n1\n", "--rate 1", "a,s,0,4,3,1,1 ", "no data" });
    CHECK_CAPTURES(
        REFUSED("t_ms,a,b\nn/a,0,0\n1,1,0\n2,X,0\n3,0,0\n4,0,0\n", "x:2: \"n/a\" is not a time"));
}

TEST(faults_are_refused_with_their_line)
{
    CHECK_CAPTURES(REFUSED(HEAD "0,0\n4,1\n3,0\n5,0\n", "x:4: time runs backwards, to 3"),
                   REFUSED(HEAD "0,0\r\n\r\n1,#DIV/0!\r\n2,1\r\n",
                           "x:4: \"#DIV/0!\" in column \"a\" is not a level"),
                   REFUSED(HEAD "0,0\n#N/A,1\n2,1\n", "x:3: the row \"#N/A"),
                   REFUSED(HEAD "n/a,0\n1,1\n2,1\n", "x:2: the row \"n/a"),
                   REFUSED("a,b\n0,1\nn/a,1\n1,1\n0,0\n1,1\n", "x:3: the row \"n/a"),
                   REFUSED("a,b\n#DIV/0!,1\n1,1\n0,0\n", "x:2: the row \"#DIV/0!,1\""),
                   REFUSED("t_us,a\n(5),false\n1,true\n2,true\n", "x:2: the row"),
                   REFUSED("0,1\nn/a,1\n1,1\n0,0\n1,1\n", "x:2: the row"),
                   REFUSED(HEAD BODY HEAD BODY, "x:6: the row \"time (ms)"),
                   REFUSED("time (ms),a,b\n0,0,0\n1,1\n2,0,0\n",
                           "x:3: this row has 2 of the table's 3 columns"),
                   REFUSED(HEAD "0,0,1\n1,1,0\n", "x:2: this row has a value in column 3"),
                   REFUSED("time (ms),w[3:0]\n0,a\n1,1f\n",
                           "x:3: \"1f\" in column \"w\" is not a word of 4 bits"),
                   REFUSED(HEAD "0,0\n1e30,1\n", "x:3: \"1e30\" is not a time"),
                   REFUSED("time (ms),why\n0,idle\n1,busy\n", "no column of levels"),
                   REFUSED(HEAD, "text without rows of values"),
                   NOTED(HEAD BODY "11", "cut short at line 6"),
                   NOTED(HEAD BODY "11,", "cut short at line 6"));
}

/* The head is a quarter of a megabyte; these surprises come after it. */
TEST(what_follows_the_head_is_never_guessed_at)
{
    shell_run(0, "{ echo 'time (s),a,w'; seq -f '%%.0f,0,A' 0 39999; echo 40000,3.3,FFFFF; echo "
                 "40001,0,0; } >x");
    CHECK_CAPTURES({ NULL, "--columns w=hex", NULL,
                     "x:40002: \"3.3\" in column \"a\" is not a level, as the cells above it are; "
                     "mend it, or give --columns 'a=analog'" },
                   { NULL, "a 'w[19]' --threshold 1 --columns w=hex",
                     "a,s,0,40001,40001,1,1 w[19],s,0,40001,40001,1,1 ", "--threshold" });
    shell_run(0, "{ echo 'time (s),a'; seq -f '%%.0f,0' 0 39999; head -c 2000000 /dev/zero; } >x");
    CHECK_CAPTURES(REFUSED(NULL, "x:40002: a line is over the limit of 1 MiB"));
}

TEST(a_pipe_is_measured_as_it_arrives)
{
    shell_run(0, "mkfifo pipe");

    pid_t writer =
        shell_start("exec >pipe; printf 'Log\\ntime (s),a\\n0,0\\n1,1\\n2.5,0\\n'; exec sleep 60");
    pid_t reader = shell_start("exec pdu activity pipe --format csv >out");

    shell_eventually("grep -q '^activity,1,a,s,1,1,1,1,1,1' out");
    shell_finish(writer, SIGTERM);
    assert_int_equal(shell_finish(reader, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separators_quotes_and_line_ends),
        cmocka_unit_test(titles_headings_and_totals),
        cmocka_unit_test(times_are_exact_in_any_notation),
        cmocka_unit_test(levels_and_words),
        cmocka_unit_test(what_is_in_doubt_names_the_option_that_settles_it),
        cmocka_unit_test(an_unknown_in_the_first_rows_is_no_heading),
        cmocka_unit_test(faults_are_refused_with_their_line),
        cmocka_unit_test(what_follows_the_head_is_never_guessed_at),
        cmocka_unit_test(a_pipe_is_measured_as_it_arrives),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
