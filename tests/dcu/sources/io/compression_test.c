/* xz, zstd and bzip2 around a capture. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define WHOLE "a,s,0,200000,200000,100000,0.5,100000,0\n"

/* With small blocks, so that a cut leaves some. */
static const char *const tools[] = { "xz -0", "zstd", "bzip2 -1" };

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_run(0, "{ echo '$timescale 1s $end $var wire 1 ! a $end $enddefinitions $end'\n"
                 "  seq 0 200000 | sed 's/.*[13579]$/#& 1!/; t; s/.*/#& 0!/'; } >x.vcd\n"
                 "xz -0 <x.vcd >0; zstd <x.vcd >1; bzip2 -1 <x.vcd >2");
    return 0;
}

TEST(each_is_read_from_files_and_pipes_and_in_several_streams)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        assert_contains(shell_run(0, "pdu activity %zu --format csv", i).out, WHOLE);
        assert_contains(shell_run(0,
                                  "{ head -c 3 x.vcd | %s; tail -c +4 x.vcd | %s; } |\n"
                                  "pdu activity - --interval 1000000s --format csv",
                                  tools[i], tools[i])
                            .out,
                        WHOLE);
    }
    assert_contains(shell_run(2, "xz </dev/null | pdu probes -").err, "is empty");
    assert_contains(shell_run(0, "pzstd -qc x.vcd | gzip >x; pdu activity x --format csv").out,
                    WHOLE);
}

TEST(any_format_may_be_inside)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        assert_contains(shell_run(0,
                                  "printf '\\0\\1\\1\\0' | %s | dd bs=1 status=none |\n"
                                  "pdu activity - --raw 1 --rate 1kHz --format csv",
                                  tools[i])
                            .out,
                        "D0,s,0,0.004,0.004,0.002,0.5,1,0\n");
        assert_contains(shell_run(0,
                                  "printf 'Time [s],\\303\\244\\n0,0\\n1,1\\n2,0\\n' |\n"
                                  "iconv -f UTF-8 -t UTF-16 | %s >x; pdu activity x --format csv",
                                  tools[i])
                            .out,
                        "ä,s,0,2,2,1,0.5,1,0\n");
    }
    assert_contains(
        shell_run(0, "pdu capture x.vcd x.fst; zstd <x.fst >x; pdu activity x --format csv").out,
        WHOLE);
    assert_contains(
        shell_run(0, "printf BZh | pdu activity - D1 --raw 8 --rate 1k --format csv").out,
        "D1,s,0,0.003,0.003,0.002,");
}

TEST(one_that_is_cut_short_is_measured_as_far_as_it_can_be_unpacked)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        struct shell_result result =
            shell_run(2, "head -c -6 %zu >x; pdu activity x --format csv >got", i);

        assert_contains(result.err, "the results cover only what came before");
        shell_run(0, "s=$(sed -n 2p got | cut -d, -f6); test $s -gt 180000 &&\n"
                     "test $(sed -n 2p got | cut -d, -f8) -eq $((s / 2))");
        assert_contains(shell_run(2, "head -c 20 %zu | pdu activity -", i).err,
                        "standard input is cut short within its compressed data, before a whole");
        assert_contains(shell_run(2, "{ cat %zu; head -c 3 %zu; } >x; pdu probes x", i, i).err,
                        "cut short");
        shell_run(0, "head -c -6 %zu >x; pdu activity x --for 1000s", i);
    }
}

TEST(a_row_that_the_cut_has_halved_is_left_out)
{
    struct shell_result result =
        shell_run(2, "printf 'Time [s],n[7:0]\\n0,0x10\\n1,0x15\\n2,0x1' | gzip | head -c -8 >x\n"
                     "pdu activity x 'n == 1' --format csv");

    assert_contains(result.out, "n == 1,s,0,1,1,0,0,0,0\n");
}

TEST(damage_is_refused)
{
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        assert_contains(shell_run(2,
                                  "{ head -c -8 %zu; printf 12345678; } >x\n"
                                  "pdu activity x",
                                  i)
                            .err,
                        "data cannot be unpacked");
}

/* A frame that asks for a window of 2 TiB. */
TEST(an_absurd_window_is_refused)
{
    struct shell_result result =
        shell_run(2, "printf '\\50\\265\\57\\375\\0\\370\\1\\0\\0' | pdu probes -");

    assert_contains(result.err, "its zstd data cannot be unpacked");
    assert_contains(result.err, "zstd -dc --long=31");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_is_read_from_files_and_pipes_and_in_several_streams),
        cmocka_unit_test(any_format_may_be_inside),
        cmocka_unit_test(one_that_is_cut_short_is_measured_as_far_as_it_can_be_unpacked),
        cmocka_unit_test(a_row_that_the_cut_has_halved_is_left_out),
        cmocka_unit_test(damage_is_refused),
        cmocka_unit_test(an_absurd_window_is_refused),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
