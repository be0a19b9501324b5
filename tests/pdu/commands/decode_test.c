/* Buses as users meet them: listed, measured through their fields, recorded, and in programs. */
#include "base/buffer.h"
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define TTY "'uart(tx, baud: 1k)'"
#define BOARD "test:board --library board.sig --for 120ms"
#define SQUEEZED " | tr -s ' '"

/* A line at 1,000 baud, from 10 ms on. The byte 0xff stands for a pause of 300 ms. */
static void write_uart(const char *path, const char *bytes, size_t count)
{
    struct buffer vcd = { 0 };
    unsigned us = 10000;

    buffer_add_text(&vcd, "$timescale 1us $end $var wire 1 t tx $end $enddefinitions $end #0 1t\n");
    for (size_t i = 0; i < count; i++) {
        unsigned frame = 0x200U | (uint8_t)bytes[i] << 1U;

        for (unsigned bit = 0; bit < 10 && frame != 0x3fe; bit++, us += 1000)
            buffer_printf(&vcd, "#%u %ut\n", us, frame >> bit & 1);
        us += frame == 0x3fe ? 300000 : 0;
    }
    buffer_printf(&vcd, "#%u\n", us + 10000);
    shell_write(path, vcd.bytes, vcd.size);
    buffer_free(&vcd);
}

static int set_up(void **state)
{
    static const char talk[] = "ok\r\n\033[2J caf\u00e9 \\ ready\x9b\n$ \xff\1\0\n\x83\xff\x90";
    static const char prose[] = "The quick brown fox jumps over the lazy dog, again and again.\n";

    if (shell_set_up(state) != 0)
        return -1;
    write_uart("talk.vcd", talk, sizeof talk - 1);
    write_uart("prose.vcd", prose, sizeof prose - 1);
    shell_write_text("board.sig", "bus eeprom = i2c(SCL, SDA)\n"
                                  "bus flash = spi(SCK, mosi: MOSI, miso: MISO, select: !CS)\n"
                                  "bus car = can(CAN, bitrate: 500k)\n"
                                  "signal refused = eeprom.error\n"
                                  "decode eeprom flash --timing\n"
                                  "decode eeprom --interval 10ms\n");
    shell_write_text("port.vcd",
                     "$timescale 1ns $end $scope module tb $end $var wire 1 c clk $end\n"
                     "$var wire 1 s S_PSEL $end $var wire 1 e S_PENABLE $end\n"
                     "$var wire 4 a S_PADDR [3:0] $end $upscope $end\n"
                     "$enddefinitions $end #0 0c 0s 0e b101 a #1 1s #2 1c #3 0c 1e\n"
                     "#4 1c #5 0c 0s 0e #6 1c #7 0c #8 1c #9\n");
    return 0;
}

static const char *pdu(const char *arguments)
{
    return shell_run(0, "LC_ALL=C.UTF-8 pdu %s", arguments).out;
}

TEST(a_uart_is_listed_as_safe_lines_of_text_or_as_rows)
{
    assert_string_equal(pdu("decode talk.vcd " TTY SQUEEZED),
                        " start (s) length transfer\n"
                        " 0.010000 40 ms \"ok\\r\\n\"\n"
                        " 0.050000 200 ms \"\\x1b[2J caf\u00e9 \\\\ ready\\x9b\\n\"\n"
                        " 0.250000 20 ms \"$ \"\n"
                        " 0.570000 40 ms 01 00 0a 83\n"
                        " 0.910000 10 ms 90\n"
                        "\n"
                        "Decode talk.vcd 930 ms from 0 s\n"
                        " uart(tx, baud: 1k)\n"
                        " 31 transfers, load 33.3%, no errors\n");
}

TEST(several_buses_come_in_the_order_of_their_ends)
{
    assert_contains(pdu("decode " BOARD " eeprom car" SQUEEZED),
                    " 0.10813692 26.38 \u00b5s eeprom address 0x50 write error: nack\n");
    assert_string_equal(pdu("decode " BOARD " eeprom car flash --format csv | awk -F, 'NR > 1 { "
                            "late += $5 + $6 < end; end = $5 + $6; n[$3]++ } "
                            "END { print late, length(n) }'"),
                        "0 3\n");
}

TEST(records_have_the_fields_of_their_own_bus)
{
    assert_string_equal(pdu("decode " BOARD " eeprom --format csv | head -2"),
                        "type,display,signal,unit,start,length,error,address,read,data,continued\n"
                        "transfer,1,eeprom,s,0.00203529,4.887e-05,,0x48,false,00,false\n");
    assert_contains(pdu("decode " BOARD " 'spi(SCK, mosi: MOSI, select: !CS)' --format json"),
                    "\"length\":3.6e-06,\"error\":null,\"mosi\":\"05 00\"}\n");
    assert_contains(pdu("decode talk.vcd " TTY " --format json"),
                    "\"covered\":0.93,\"count\":31,\"errors\":0,\"busy\":0.31,");
}

TEST(a_field_brings_its_strobe)
{
    assert_contains(pdu("wordmap talk.vcd " TTY ".data --top 1 --format json"),
                    "\"value\":\"0x20\",\"count\":4");
    assert_string_equal(pdu("state prose.vcd " TTY ".data --trigger " TTY ".data --count 3 "
                            "--format csv | sed '1d; s/.*,//' | paste -s -d ' '"),
                        "0x54 0x68 0x65\n");
    assert_contains(pdu("activity prose.vcd 'count(uart(tx, baud: 1k).data)' --format json"),
                    "\"value\":62");
    assert_contains(
        pdu("activity " BOARD " 'hold(eeprom.address) == 0x50 & refused' --format json"),
        "\"pulses\":2,");
}

TEST(a_held_field_picks_the_words_that_follow_it)
{
    static const char *const rows[][2] = {
        { "car.data --on 'hold(car.id) == 0x2a0 & car.index >= 0'", "6 counted" },
        { "car.data --gate 'hold(car.id) == 0x2a0'", "6 counted" },
        { "'{hold(car.id), car.data}'", "42 counted" },
        { "eeprom.address --on refused", "2 counted" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_contains(shell_run(0, "pdu wordmap " BOARD " %s", rows[i][0]).out, rows[i][1]);
}

TEST(a_spectrum_goes_by_the_transfers_own_fields)
{
    assert_string_equal(
        pdu("spectrum " BOARD " car --period --format json | grep -o '\"by\":[^,}]*'"),
        "\"by\":\"0x120\"\n\"by\":\"0x2a0\"\n");
    assert_null(strstr(pdu("spectrum " BOARD " car --period"), "share"));
    assert_null(strstr(pdu("spectrum " BOARD " car --period --format json"), "share"));
    assert_contains(pdu("spectrum " BOARD " car --record car.dsk >/dev/null && pdu play car.dsk"),
                    "transfers of car");
    assert_null(strstr(pdu("spectrum " BOARD " car --by none --format json"), "\"by\""));
    assert_contains(pdu("spectrum " BOARD " eeprom --by eeprom.error" SQUEEZED), "\n nack 2 ");
    assert_contains(pdu("spectrum " BOARD " eeprom --shortest 1 --show read,address --format json"),
                    "\"address\":\"0x50\"");
}

TEST(a_prefix_finds_the_lines_in_any_case)
{
    assert_contains(pdu("decode port.vcd 'apb(s)' --clock clk" SQUEEZED), " 0 2 address 0x5\n");
    assert_contains(pdu("decode port.vcd 'apb(\"tb.s_\", clock: clk)' --format json"),
                    "\"unit\":\"s\"");
}

TEST(a_reset_cuts_what_waits_and_x_is_no_address)
{
    static const char expected[] = "1,2,cut,0x1\n5,1,,0x2\n7,1,unknown,0x2\n";

    shell_write_text("axi.vcd",
                     "$timescale 1ns $end $scope module tb $end $var wire 1 n aresetn $end\n"
                     "$var wire 1 c clk $end $var wire 1 v s_arvalid $end\n"
                     "$var wire 1 y s_arready $end $var wire 2 a s_araddr [1:0] $end\n"
                     "$var wire 1 r s_rvalid $end $var wire 1 y s_rready $end $upscope $end\n"
                     "$enddefinitions $end #0 0c 1n 1y 0v 0r b0 a #1 1c #2 0c 1v b1 a #3 1c\n"
                     "#4 0c 0v #5 1c #6 0c 0n #7 1c #8 0c 1n #9 1c #10 0c 1v b10 a #11 1c\n"
                     "#12 0c 0v 1r #13 1c #14 0c 1v 0r bx a #15 1c #16 0c 0v 1r #17 1c #18\n");
    assert_string_equal(
        pdu("decode axi.vcd 'axi_read(s)' --clock clk --format csv | sed 1d | cut -d, -f5-8"),
        expected);
    assert_contains(pdu("decode axi.vcd 'axi_read(s, clock: clk)'"), "1 error: 1 unknown");
    shell_run(0, "sed -i s/aresetn/rst_n/ axi.vcd");
    assert_contains(pdu("decode axi.vcd 'axi_read(s, reset: !rst_n)' --clock clk"), "(1 cut)");
}

/* A digit a cycle: the address that is asked for, its arlen, and 1 for a beat or 2 for a last. */
static const char *axi_reads(const char *addresses, const char *lengths, const char *beats)
{
    struct buffer vcd = { 0 };

    buffer_add_text(&vcd, "$timescale 1ns $end $var wire 1 c clk $end $var wire 1 v arvalid $end\n"
                          "$var wire 1 y arready $end $var wire 2 a araddr [1:0] $end\n"
                          "$var wire 1 n arlen $end $var wire 1 r rvalid $end\n"
                          "$var wire 1 y rready $end $var wire 1 l rlast $end\n"
                          "$enddefinitions $end\n");
    for (size_t i = 0; addresses[i]; i++)
        buffer_printf(&vcd, "#%zu 0c 1y %dv b%d%d a %dn %dr %dl #%zu 1c\n", 2 * i,
                      addresses[i] != '.', addresses[i] >> 1 & 1, addresses[i] & 1,
                      lengths[i] == '1', beats[i] != '.', beats[i] == '2', 2 * i + 1);
    buffer_printf(&vcd, "#%zu\n", 2 * strlen(addresses));
    shell_write("amid.vcd", vcd.bytes, vcd.size);
    buffer_free(&vcd);
    return pdu("decode amid.vcd 'axi_read(\"\")' --clock clk --format csv | sed 1d | "
               "cut -d, -f5-8 | paste -s -d ' '");
}

TEST(an_answer_to_a_request_from_before_the_start_is_passed_over_or_told_of)
{
    /* The rest of a burst; an answer in the request's own cycle; one of another length. */
    assert_string_equal(axi_reads(".1...", ".0...", "112.2"), "1,3,,0x1\n");
    assert_string_equal(axi_reads("12.", "00.", "222"), "0,1,,0x1 1,1,,0x2\n");
    assert_string_equal(axi_reads(".1...", ".1...", "2.212"), "1,3,,0x1\n");
    assert_string_equal(axi_reads("1...", "1...", ".212"), "1,0,partial, 0,3,,0x1\n");
    assert_string_equal(axi_reads("1..2.", "0..0.", ".22.2"), "0,1,,0x1 2,0,partial, 3,1,,0x2\n");

    static const char spectrum[] = "pdu spectrum amid.vcd 'axi_read(\"\")' --clock clk";

    assert_contains(shell_run(2, "%s --expect 'max < 2'", spectrum).err, "fits no request");
    assert_string_equal(axi_reads("1..2.", "1..0.", ".12.2"), "0,2,,0x1 3,1,,0x2\n");
    assert_string_equal(shell_run(0, "%s --expect 'max < 3'", spectrum).err, "");
}

TEST(a_field_is_unknown_until_it_is_given)
{
    assert_null(strstr(pdu("spectrum " BOARD " eeprom.address"), "0x00"));
    assert_contains(pdu("activity talk.vcd 'unknown(uart(tx, baud: 1k).data)' --format json"),
                    "\"active\":0.0195,");
    assert_contains(pdu("activity " BOARD " 'hold(eeprom.address) == 0' --format json"),
                    "\"active\":0,");
}

TEST(faults_are_named_with_their_remedy)
{
    static const char *const rows[][2] = {
        { "decode talk.vcd tx", "\"tx\" is not a bus" },
        { "decode talk.vcd i2c", "write i2c(SCL, SDA)" },
        { "decode talk.vcd 't*'", "name each bus" },
        { "decode talk.vcd 'uart(tx)'", "uart needs \"baud:\"" },
        { "decode talk.vcd 'uart(tx, baud: 1k, parity: mark)'", "none|even|odd" },
        { "decode talk.vcd 'onewire(tx)' --timing", "no limits are known" },
        { "wordmap talk.vcd " TTY ".id", "name one of busy done error index data" },
        { "wordmap talk.vcd 'spi(tx, select: tx).miso'", "that line is left out" },
        { "wordmap talk.vcd " TTY ".data --measure time", "hold()" },
        { "activity " BOARD " 'eeprom.address == 0x50 & refused'", "hold(BUS.address)" },
        { "activity " BOARD " 'car.index == 0 & car.data == 1 & car.id == 2'", "hold(BUS.id)" },
        { "activity " BOARD " '(car.id == 1 | car.id == 2) & car.done'", "hold(BUS.id)" },
        { "activity " BOARD " 'mean(car.data, on: car.id == 2)'", "gives .id before .data" },
        { "wordmap " BOARD " car.data --on 'car.id == 2'", "gives .id before .data" },
        { "wordmap " BOARD " car.data --gate 'car.id == 2'", "gives .id before .data" },
        { "wordmap " BOARD " '{car.id, car.data}'", "gives .id before .data" },
        { "decode port.vcd 'apb(s)'", "needs its clock" },
        { "decode port.vcd 'axi_read(s)' --clock clk", "before \"arvalid\"" },
        { "signals remove eeprom --library board.sig", "board.sig:4: \"eeprom\" is still used" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_contains(shell_run(2, "pdu %s", rows[i][0]).err, rows[i][1]);
}

TEST(a_wrong_setting_is_told_of_wherever_the_bus_is_used)
{
    static const char found[] = "\"pdu scan\" finds uart(tx, baud: 1000)";

    assert_contains(shell_run(0, "pdu decode prose.vcd 'uart(tx, baud: 2k)'").err, found);
    assert_contains(shell_run(2, "pdu activity prose.vcd 'uart(tx, baud: 2k).data == 1' "
                                 "--expect 'pulses == 0'")
                        .err,
                    found);
    assert_contains(shell_run(0, "pdu wordmap - 'uart(tx, baud: 2k).data' <prose.vcd").err,
                    "transfers are garbled");
    assert_contains(shell_run(0, "cat prose.vcd | pdu decode - 'uart(tx, baud: 2k)'").err, found);
    shell_write_text("p.mp", "on uart(tx, baud: 2000).done do end\n");
    assert_contains(shell_run(0, "pdu run p.mp prose.vcd").err, found);
    assert_contains(shell_run(0, "pdu activity prose.vcd 'uart(tx, baud: 600k)'").err,
                    "a bit is only 1.67 ticks long");
    assert_string_equal(shell_run(0, "pdu decode prose.vcd " TTY).err, "");
}

TEST(timing_and_expectations_give_the_status)
{
    shell_run(0, "pdu decode " BOARD " eeprom --timing --expect 'length < 100us' --interval 50ms");
    assert_contains(
        shell_run(1, "pdu decode " BOARD " 'spi(SCK, select: !CS, clock: 4MHz)' --timing").err,
        "was 200 ns at 1.11797 ms, and must be at least 250 ns");
    assert_contains(shell_run(1, "pdu decode " BOARD " eeprom --expect 'errors == 0'").err,
                    "the worst is 2, for eeprom");
    assert_contains(
        shell_run(1, "pdu spectrum " BOARD " eeprom --by read --expect 'max < 1us'").err,
        "failure-1.vcd eeprom\n");
    shell_run(1, "pdu decode " BOARD " eeprom --expect 'read == false'");
    shell_run(2, "pdu decode " BOARD " 'i2c(SCL, SCL)' --expect 'errors == 0'");
    shell_run(2, "pdu decode " BOARD " 'i2c(SCL, SCL)' --timing");
}

TEST(a_diskette_gives_back_what_was_decoded)
{
    shell_run(0, "pdu decode " BOARD " eeprom flash --timing --format json | sed 1d >live && "
                 "pdu record " BOARD " b.dsk --interval 120ms && pdu decode b.dsk eeprom flash "
                 "--timing --format json | sed 1d | cmp - live");
    assert_string_equal(
        shell_run(0, "pdu decode b.dsk eeprom --format json | grep -c '\"error\":\"nack'").out,
        "2\n");
    assert_string_equal(shell_run(0, "sqlite3 b.dsk 'select signal, address, read, count(*) from "
                                     "transfer where error is not null and display = 1'")
                            .out,
                        "eeprom|0x50|0|2\n");
    assert_string_equal(shell_run(0, "sqlite3 b.dsk \"select signal, min, at, verdict, standard "
                                     "from timing where name = 'tLOW'\"")
                            .out,
                        "eeprom|1.37e-06|0.00203654|pass|Fast-mode\n");
    shell_run(0, "pdu compare b.dsk " BOARD " --tolerance 0%%");
    assert_contains(
        shell_run(
            1,
            "pdu compare b.dsk test:board --library board.sig --for 100ms --limit 'errors -50%%'")
            .err,
        "errors of eeprom");
    assert_null(
        strstr(pdu("decode " BOARD " eeprom --interval 60ms --record two.dsk"), "in that time"));
    assert_contains(pdu("decode two.dsk eeprom --start 4ms"), "transfers in that time)");
    assert_contains(pdu("play b.dsk --find 'eeprom errors > 0' --format json"), "\"nack\":2");
    assert_contains(pdu("report b.dsk" SQUEEZED), "% 2 nack\n");
}

TEST(a_rule_gets_each_transfer)
{
    shell_write_text("p.mp", "bus tty = uart(tx, baud: 1k)\n"
                             "let text = []\n"
                             "let given = 0\n"
                             "on tty do\n"
                             "  append(text, transfer.data_words[0])\n"
                             "  if len(text) == 2 then\n"
                             "    print transfer.data, transfer.start, now, level(tx)\n"
                             "  end\n"
                             "end\n"
                             "on tty.data do given += 1 end\n"
                             "finally do print len(text), sum(text), given end\n");
    assert_string_equal(pdu("run p.mp talk.vcd"), "6b 20 ms 30 ms false\n31 2385 31\n");
}

TEST(a_rule_gets_what_the_end_cuts_off_before_finally)
{
    shell_write_text("p.mp", "finally do print \"end\" end\n"
                             "on onewire(DQ) do print transfer.data, transfer.error end\n");
    assert_string_equal(pdu("run p.mp test:onewire --for 9ms"),
                        "0b 30 55 7a none\n9f c4 e9 0e cut\nend\n");
}

TEST(a_rule_gets_what_a_gap_cuts_off)
{
    shell_write_text("gap.vcd",
                     "$timescale 1ns $end $var wire 1 c clk $end $var wire 1 v valid $end\n"
                     "$var wire 1 r ready $end $enddefinitions $end\n"
                     "#0 0c 1v 0r #5 1c #10 0c #15 1c #20 $dumpoff xc xv xr $end\n"
                     "#40 $dumpon 0c 1v 1r $end #45 1c #50 0c 0r #55 1c #60\n");
    shell_write_text("p.mp", "on stream(valid, ready, clock: clk) do\n"
                             "  print now, transfer.start, transfer.error\n"
                             "end\n");
    assert_string_equal(pdu("run p.mp gap.vcd"),
                        "20 ns 5 ns cut\n55 ns 45 ns none\n60 ns 55 ns cut\n");
}

TEST(bus_and_transfer_are_still_names)
{
    shell_write_text("p.mp", "let bus = 1\nbus += 1\nsignal transfer = !tx\n"
                             "on tx do if level(transfer) then bus = 0 end end\n"
                             "finally do print bus end\n");
    assert_string_equal(pdu("run p.mp talk.vcd"), "2\n");
}

TEST(a_bus_is_renamed_with_its_fields)
{
    shell_run(0, "cp board.sig r.sig && pdu signals rename eeprom rom --library r.sig && "
                 "pdu signals define w 'onewire(DQ)' --library r.sig");
    assert_string_equal(shell_run(0, "grep -v 'flash =\\|car' r.sig").out,
                        "bus rom = i2c(SCL, SDA)\nsignal refused = rom.error\nbus w = onewire(DQ)\n"
                        "decode rom flash --timing\ndecode rom --interval 10ms\n");
}

TEST(the_console_lists_the_latest_transfers)
{
    struct desk *desk = desk_open("talk.vcd --speed max");

    REQUIRE(orders_obey(desk, "decode " TTY, &(struct error){ 0 }), "it is refused");
    desk_type(desk, "3v");
    desk_settle(desk);
    assert_contains(desk_screen(desk, 80, 24, false), "40 ms  \"ok\\r\\n\"");
    assert_contains(desk_screen(desk, 80, 24, false), "31 transfers, load 33.3%, no errors");
    desk_type(desk, "n");
    assert_contains(desk_screen(desk, 80, 24, false), "at rises of tx");
    desk_close(desk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_uart_is_listed_as_safe_lines_of_text_or_as_rows),
        cmocka_unit_test(several_buses_come_in_the_order_of_their_ends),
        cmocka_unit_test(records_have_the_fields_of_their_own_bus),
        cmocka_unit_test(a_field_brings_its_strobe),
        cmocka_unit_test(a_held_field_picks_the_words_that_follow_it),
        cmocka_unit_test(a_spectrum_goes_by_the_transfers_own_fields),
        cmocka_unit_test(a_prefix_finds_the_lines_in_any_case),
        cmocka_unit_test(a_reset_cuts_what_waits_and_x_is_no_address),
        cmocka_unit_test(an_answer_to_a_request_from_before_the_start_is_passed_over_or_told_of),
        cmocka_unit_test(a_field_is_unknown_until_it_is_given),
        cmocka_unit_test(faults_are_named_with_their_remedy),
        cmocka_unit_test(a_wrong_setting_is_told_of_wherever_the_bus_is_used),
        cmocka_unit_test(timing_and_expectations_give_the_status),
        cmocka_unit_test(a_diskette_gives_back_what_was_decoded),
        cmocka_unit_test(a_rule_gets_each_transfer),
        cmocka_unit_test(a_rule_gets_what_the_end_cuts_off_before_finally),
        cmocka_unit_test(a_rule_gets_what_a_gap_cuts_off),
        cmocka_unit_test(bus_and_transfer_are_still_names),
        cmocka_unit_test(a_bus_is_renamed_with_its_fields),
        cmocka_unit_test(the_console_lists_the_latest_transfers),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
