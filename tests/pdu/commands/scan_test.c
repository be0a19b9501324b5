/* pdu scan, from the source to the library. tests/signals-lib/findings_test.c has the finders. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define SQUEEZED " | tr -s ' '"
#define EXPRESSIONS " --format json | sed -n 's/.*\"expression\":\"\\(.*\\)\",\"unit.*/\\1/p'"
#define BOARD_BUSES                                                           \
    "spi(SCK, mosi: MOSI, miso: MISO, select: !CS, mode: 0)\ni2c(SCL, SDA)\n" \
    "uart(TX, baud: 115200)\ncan(CAN, bitrate: 500k)\n"

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_run(0, "pdu capture test:board b.vcd --for 120ms");
    return 0;
}

TEST(the_demo_board_is_as_the_readme_shows_it)
{
    shell_run(0, "LC_ALL=C.UTF-8 pdu scan test:board >got && "
                 "sed -n '/^$ pdu scan test:board$/,/^```/p' \"$ROOT/README.md\" | sed '1d;$d' | "
                 "diff - got");
}

TEST(every_suggested_command_runs)
{
    shell_run(0, "cp b.vcd \"./-it's.vcd\"; pdu scan -- \"-it's.vcd\" | sed '1,/^Next/d' >next; "
                 "test $(wc -l <next) = 6 && sh -e next");
}

TEST(each_bus_is_found_in_its_own_source)
{
    assert_string_equal(shell_run(0, "for bus in can onewire stream apb axi_read axi_write; do "
                                     "pdu scan test:$bus --for 20ms" EXPRESSIONS "; done")
                            .out,
                        "can(RX, bitrate: 500k, data_bitrate: 2M)\nonewire(DQ)\n"
                        "stream(tvalid, tready, last: tlast, data: tdata, clock: clk)\n"
                        "apb(\\\"apb_\\\", clock: clk)\naxi_read(\\\"axi_\\\", clock: clk)\n"
                        "axi_write(\\\"axi_\\\", clock: clk)\n");
}

TEST(a_pipe_and_a_late_start_give_the_same_buses)
{
    assert_string_equal(shell_run(0, "cat b.vcd | pdu scan -" EXPRESSIONS).out, BOARD_BUSES);
    shell_run(0, "awk '/^#/ && seen++ { $0 = \"#9000\" sprintf(\"%%012d\", substr($0, 2)) } 1' "
                 "b.vcd >late.vcd");
    assert_string_equal(shell_run(0, "pdu scan late.vcd" EXPRESSIONS).out, BOARD_BUSES);
}

TEST(two_transfers_beside_a_pwm_are_no_i2c)
{
    assert_string_equal(
        shell_run(0, "pdu scan b.vcd SCK PWM --start 105ms --for 10ms" EXPRESSIONS).out, "");
}

TEST(records_have_the_signals_and_the_stretch)
{
    assert_contains(
        shell_run(0, "pdu scan b.vcd 'S*' --format json").out,
        "{\"type\":\"finding\",\"kind\":\"i2c\",\"signals\":[\"SCL\",\"SDA\"],\"summary\":"
        "\"i2c, 400 kHz, ");
    assert_string_equal(
        shell_run(0, "pdu scan b.vcd PWM TX --start 50ms --for 10ms --format csv").out,
        "type,kind,signals,summary,expression,unit,start,length\n"
        "finding,pwm,PWM,\"pwm, 20 kHz, 25%\",,s,0.05,0.01\n"
        "finding,idle,TX,\"idle, high\",,s,0.05,0.01\n");
}

TEST(saving_replaces_nothing_and_adds_nothing_twice)
{
    shell_write_text("l.sig", "signal uart1 = !IRQ # mine\n");
    shell_run(0, "pdu scan b.vcd --save --library l.sig && pdu scan b.vcd --save --library l.sig");
    assert_string_equal(shell_run(0, "grep = l.sig | cut -d ' ' -f 1,2 | paste -s -d ,").out,
                        "signal uart1,bus spi1,bus i2c_1,bus uart2,bus can1\n");
    assert_contains(shell_run(0, "pdu activity b.vcd i2c_1.error --library l.sig" SQUEEZED).out,
                    " 2\n");
    assert_contains(shell_run(0, "pdu scan b.vcd PWM --save --library new.sig").err,
                    "nothing was saved");
}

/* The port is deep in a dump with more signals than fit, has two names, and the slower clock. */
TEST(a_port_is_found_in_a_large_dump)
{
    shell_run(0,
              "awk 'BEGIN { print \"$timescale 1ns $end $scope module tb $end\";"
              "for (i = 0; i < 5000; i++) print \"$var wire 1 n\" i, \"idle\" i, \"$end\";"
              "print \"$var wire 1 f fast_clk $end $var wire 1 c CLK $end $scope module a $end\";"
              "print \"$var wire 1 v In_Valid $end $var wire 1 r IN_READY $end\";"
              "print \"$var wire 1 v valid $end $var wire 1 r ready $end $var wire 1 d deep $end\";"
              "print \"$upscope $end $upscope $end $enddefinitions $end #0 1r 0v\";"
              "for (t = 0; t < 600; t++) print \"#\" t, t %% 4 < 2 ? \"1f\" : \"0f\", "
              "t %% 10 < 5 ? \"1c\" : \"0c\", t %% 70 < 30 ? \"1v\" : \"0v\", int(t / 25) %% 2 "
              "\"d\" }' >big.vcd");

    struct shell_result result = shell_run(0, "pdu scan big.vcd" EXPRESSIONS);

    assert_string_equal(result.out, "stream(tb.a.In_Valid, tb.a.IN_READY, clock: tb.CLK)\n");
    assert_contains(result.err, "909 more signals were not looked at");
    assert_contains(shell_run(0, "pdu scan big.vcd" SQUEEZED).out, "tb.a.deep clock, 20 MHz");
}

TEST(numbered_lines_are_a_bus_only_if_they_change_together)
{
    shell_run(0,
              "seq 0 99 | awk 'BEGIN { print \"t,A3,A2,A1,A0\" } { v = $1 * 7; printf \"%%d\", $1;"
              "for (b = 8; b >= 1; b /= 2) printf \",%%d\", int(v / b) %% 2; print \"\" }' >a.csv");
    assert_string_equal(shell_run(0, "pdu scan a.csv --time-unit us" EXPRESSIONS).out, "A[3:0]\n");
    shell_run(0, "sed 's/ TX / D0 /; s/ CAN / D1 /; s/ PWM / D2 /; s/ IRQ / D3 /' b.vcd >n.vcd");
    assert_null(strstr(shell_run(0, "pdu scan n.vcd --format csv").out, "finding,bus"));
}

TEST(what_cannot_be_scanned_is_refused)
{
    assert_contains(shell_run(2, "pdu scan b.vcd --start 9s").err, "is not before the end");
    assert_contains(shell_run(2, "pdu scan b.vcd 'x*'").err, "no probe matches");
    assert_contains(shell_run(2, "pdu scan host:").err, "has no wires");
    assert_contains(shell_run(2, "{ head -n 5000 b.vcd; printf '#1'; } | pdu scan -").err,
                    "cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_demo_board_is_as_the_readme_shows_it),
        cmocka_unit_test(every_suggested_command_runs),
        cmocka_unit_test(each_bus_is_found_in_its_own_source),
        cmocka_unit_test(a_pipe_and_a_late_start_give_the_same_buses),
        cmocka_unit_test(two_transfers_beside_a_pwm_are_no_i2c),
        cmocka_unit_test(records_have_the_signals_and_the_stretch),
        cmocka_unit_test(saving_replaces_nothing_and_adds_nothing_twice),
        cmocka_unit_test(a_port_is_found_in_a_large_dump),
        cmocka_unit_test(numbered_lines_are_a_bus_only_if_they_change_together),
        cmocka_unit_test(what_cannot_be_scanned_is_refused),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
