/* Raw samples and gzip, from files, pipes and FIFOs. */
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/captures.h"
#include "tests/support/chance.h"
#include "tests/support/test.h"

#define WHOLE "a,s,0,100000,100000,50000,0.5,50000,0\n"

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_run(0, "{ echo '$timescale 1s $end $var wire 1 ! a $end $enddefinitions $end'\n"
                 "  seq 0 100000 | sed 's/.*[13579]$/#& 1!/; t; s/.*/#& 0!/'; } >x.vcd");
    return 0;
}

static int open_fifo(const char *name)
{
    assert_int_equal(mkfifo(name, 0600), 0);
    return open(name, O_RDWR | O_CLOEXEC);
}

static void pour(int fd, const char *text)
{
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
}

TEST(raw_samples_have_their_least_significant_bit_first)
{
    shell_write("x.bin", "\0\0\1\0\1\x08\0\xf8\1", 9);

    struct shell_result result =
        shell_run(2, "pdu activity x.bin D0 D7 D11 --raw 12 --rate 1Hz --format csv");

    assert_contains(result.out, "D0,s,0,4,4,2,0.5,1,0\nactivity,1,D7,s,0,4,4,0,0,0,0\n"
                                "activity,1,D11,s,0,4,4,2,0.5,1,0\n");
    assert_contains(result.err, "cut short");
    assert_contains(shell_run(2, "pdu activity x.bin D12 --raw 12").err, "no signal \"D12\"");
    assert_contains(shell_run(2, "pdu activity x.bin --raw 80").err, "less than one sample");
    assert_contains(shell_run(0, "pdu activity x.vcd --raw 8").err, "looks like VCD data");
}

/* A pipe is read in order by one thread, and no tallies come with it. */
TEST(a_large_file_read_on_several_cores_gives_what_a_pipe_does)
{
    enum { WORDS = 120 * 12000 };
    static const char *const cases[] = {
        "--raw 8 --interval 3s",
        "--raw 24 'D*' 'D1 & D23' --start 100ms --interval 1s",
        "--raw 256 'D*' 'D64 ^ D100' --interval 100ms",
        "--raw 320 'D31*' 'D128 | D255' --interval 50ms",
        "--raw 256 'D1*' --clock D70 --interval 30000",
    };
    uint64_t *words = calloc(WORDS, sizeof *words);
    struct chance chance = { 1 };

    for (size_t i = 0; i < WORDS; i++)
        words[i] = i / 100000 % 4 == 3 ? UINT64_MAX : chance_bits(&chance);
    shell_write("large.bin", words, WORDS * sizeof *words);
    free(words);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        shell_run(0,
                  "set -- %s --rate 1MHz --format csv; pdu activity large.bin \"$@\" >file.csv &&"
                  " cat large.bin | pdu activity - \"$@\" | cmp - file.csv &&"
                  " test $(wc -l <file.csv) -gt 20",
                  cases[i]);
}

#define META "META samplerate: 4\n"

TEST(the_lines_of_sigrok_cli_are_no_samples)
{
    CHECK_CAPTURES(
        { META "0010", "--raw 1", "D0,s,0,1,1,0.25,1 ", NULL },
        { META "0010", "--raw 1 --rate 4Hz", "D0,s,0,1,1,0.25,1 ", NULL },
        { META "0010", "--raw 1 --rate 5Hz", "D0,s,0,1,1,0.25,1 ", "states its own rate, 4 Hz" },
        { "META samplerate: 0\n0010", "--raw 1 --rate 2Hz", "D0,s,0,2,2,0.5,1 ", NULL },
        { "META samplerate: 9\nMETA limit_samples: 4\n" META "FRAME-BEGIN\n00" META "10FRAME-END\n",
          "--raw 1", "D0,s,0,1,1,0.25,1 ", NULL },
        { META "001MET", "D0 --raw 16", "D0,s,0,0.75,0.75,0.5,1 ", NULL },
        { "META 0", "--raw 1 --rate 1Hz", "D0,s,0,6,6,3,1 ", NULL },
        { META "0010META samplerate: 8\n11", "--raw 1", "D0,s,0,1,1,0.25,1 ",
          "to 8 Hz; measure each part alone\npdu: the source is cut short" },
        { META "FRAME-BEGIN\n0010FRAME-END\nFRAME-BEGIN\n11", "--raw 1", "D0,s,0,1,1,0.25,1 ",
          "capture one at a time\npdu: the source is cut short" },
        { META, "--raw 1", NULL, "is empty" },
        { "0010A0: -1.5000 V DC\n", "--raw 1", NULL, "the text of analog channels" });
}

TEST(a_line_of_sigrok_cli_may_be_split_between_reads)
{
    int fd = open_fifo("split");
    pid_t process = shell_start("exec pdu activity split --raw 1 --format csv >split.csv");

    for (const char *at = META "00" META "10"; *at; at++) {
        assert_int_equal(write(fd, at, 1), 1);
        for (int unread = 1; unread > 0; sched_yield())
            assert_int_equal(ioctl(fd, FIONREAD, &unread), 0);
    }
    close(fd);
    assert_int_equal(shell_finish(process, 0), 0);
    assert_string_equal(shell_run(0, "sed 1d split.csv").out,
                        "activity,1,D0,s,0,1,1,0.25,0.25,1,0\n");
}

TEST(gzip_may_have_several_members_and_padding)
{
    static const char *const ways[] = {
        "gzip <x.vcd",
        "gzip <x.vcd | gzip",
        "head -c 3 x.vcd | gzip; gzip </dev/null; tail -c +4 x.vcd | gzip -1",
        "head -c 500001 x.vcd | gzip; tail -c +500002 x.vcd | gzip; head -c 999 /dev/zero",
    };

    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct shell_result result =
            shell_run(0,
                      "{ %s; } >packed && pdu activity packed --format csv >first &&\n"
                      "dd bs=509 status=none <packed | pdu activity - --for 1e6s --format csv |\n"
                      "cmp - first && cat first",
                      ways[i]);

        assert_contains(result.out, WHOLE);
        assert_string_equal(result.err, "");
    }
}

TEST(gzip_that_is_cut_short_is_measured_as_far_as_it_goes)
{
    struct shell_result result =
        shell_run(0, "gzip <x.vcd | head -c 100000 >cut; pdu activity cut --format csv >got\n"
                     "test $? = 2 &&\n"
                     "{ gzip -d <cut >plain; pdu activity plain --format csv; } 2>/dev/null |\n"
                     "cmp - got && sed 1d got | cut -d, -f6");

    assert_in_range(strtoul(result.out, NULL, 10), 10000, 90000);
    assert_contains(result.err, "cut is cut short");
}

TEST(gzip_that_is_damaged_is_refused)
{
    struct shell_result result = shell_run(
        2, "{ gzip <x.vcd | head -c -8; printf 12345678; } >damaged && pdu activity damaged");

    assert_contains(result.err, "damaged: its compressed data are damaged");
    assert_string_equal(result.out, "");
}

TEST(a_redirected_file_is_one_interval_and_a_pipe_has_one_a_second)
{
    assert_contains(shell_run(0, "pdu activity - --format csv <x.vcd").out, WHOLE);
    assert_string_equal(
        shell_run(0, "printf 00101 | pdu activity - D0 --raw 1 --rate 2Hz --format csv |"
                     "cut -d, -f5,6,8,10")
            .out,
        "start,length,active,pulses\n0,1,0,0\n1,1,0.5,1\n2,0.5,0.5,1\n");
}

TEST(a_fifo_is_measured_as_it_arrives)
{
    int fd = open_fifo("live");
    pid_t process = shell_start("exec pdu activity live --interval 10s --format csv >live.csv");

    pour(fd, "$timescale 1s $end $var wire 1 ! a $end $enddefinitions $end #0 0! #4 1! #11\n#2");
    shell_eventually("grep -q a,s,0,10,10,6,0.6,1 live.csv");
    pour(fd, "0 0!\n");
    close(fd);
    assert_int_equal(shell_finish(process, 0), 0);
    assert_string_equal(shell_run(0, "sed 1,2d live.csv").out,
                        "activity,1,a,s,10,10,10,10,1,0,0\n");
}

TEST(for_and_count_end_a_run_whose_pipe_stays_open)
{
    int fd = open_fifo("open");

    pour(fd, "0011");
    assert_contains(shell_run(0, "pdu activity open --raw 1 --for 4 --format csv").out,
                    "D0,cycles,0,4,4,2,0.5,1,0\n");
    pour(fd, "0001");
    assert_contains(shell_run(0, "pdu state open --raw 1 --trigger D0 --format csv").out,
                    "state,1,cycles,3,1\n");
    close(fd);
    assert_contains(shell_run(0, "pdu activity /dev/zero --raw 1 --for 1e6 --format csv").out,
                    "D0,cycles,0,1000000,1000000,0,0,0,0\n");
}

/* As under cron or systemd. With --continuous, sigrok-cli would take that for a key, and stop. */
TEST(a_pipe_from_sigrok_cli_needs_no_standard_input)
{
    static const char *const inputs[] = { "<&-", "</dev/null" };

    shell_write_text(
        "recipe", "sigrok-cli -d demo:analog_channels=0 -c samplerate=20m --time 86400s -O binary |"
                  " pdu activity - --raw 8 --rate 20MHz D0 --for 100ms --format json");
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        assert_contains(shell_run(0, "sh recipe %s", inputs[i]).out, "\"covered\":0.1,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(raw_samples_have_their_least_significant_bit_first),
        cmocka_unit_test(a_large_file_read_on_several_cores_gives_what_a_pipe_does),
        cmocka_unit_test(the_lines_of_sigrok_cli_are_no_samples),
        cmocka_unit_test(a_line_of_sigrok_cli_may_be_split_between_reads),
        cmocka_unit_test(gzip_may_have_several_members_and_padding),
        cmocka_unit_test(gzip_that_is_cut_short_is_measured_as_far_as_it_goes),
        cmocka_unit_test(gzip_that_is_damaged_is_refused),
        cmocka_unit_test(a_redirected_file_is_one_interval_and_a_pipe_has_one_a_second),
        cmocka_unit_test(a_fifo_is_measured_as_it_arrives),
        cmocka_unit_test(for_and_count_end_a_run_whose_pipe_stays_open),
        cmocka_unit_test(a_pipe_from_sigrok_cli_needs_no_standard_input),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
