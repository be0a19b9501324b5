/* pdu wave, off a terminal. */
#include "base/memory.h"
#include "base/text.h"
#include "tests/support/chance.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define HEAD                                                               \
    "$timescale 1ns $end $var wire 1 a a $end $var wire 8 w w [7:0] $end " \
    "$var real 64 r r $end $enddefinitions $end\n"

static const char *wave(const char *arguments)
{
    return shell_run(0, "LANG=C.UTF-8 pdu wave %s", arguments).out;
}

TEST(it_draws_wires_names_and_unknown_time)
{
    shell_write_text("a.vcd",
                     HEAD "#0 xa b0 w #100 0a #200 1a b1 w #300 0a #301 1a #400 0a b101010 w "
                          "#450 1a #451 0a #452 1a #453 0a #500 bx w #640\n");
    assert_string_equal(wave("a.vcd a w --names '0:idle 1:net' --span 640ns --width 40"),
                        "Waveform  a.vcd          640 ns from 0 s\n"
                        "        0                        500 ns\n"
                        "        ┬────────────────────────┬──────\n"
                        " a      xxxxx_____╱▔▔▔▔│▔▔▔▔╲_▓_________\n"
                        " w      ═idle═════╳═net═════╳0x2axxxxxxx\n"
                        " a column is 20 ns   ▓ many edges\n");
    assert_string_equal(
        shell_run(0, "LANG=C pdu wave a.vcd a w --trigger a --span 320ns --width 40").out,
        "Waveform  a.vcd       320 ns from 160 ns\n"
        " the first a\n"
        "            200 ns              400 ns\n"
        "        ----v-------------------+-------\n"
        " a      ____/---------|---------\\____#__\n"
        " w      0x00X=0x01==============X=0x2a==\n"
        " v 200 ns   a column is 10 ns\n");
}

/* The plot's scale is set by a step a million times as large as the one that must show. */
TEST(the_shortest_change_shows_wherever_it_is)
{
    static const char *const changes[][3] = {
        { "a", "1a", "0a" },     { "a", "xa", "0a" },         { "w", "b1 w", "b0 w" },
        { "w", "bx w", "b0 w" }, { "r", "r1.001 r", "r1 r" },
    };
    struct chance chance = { 3 };

    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        char *arguments = memory_format("b.vcd %s", changes[i][0]);
        char *quiet = NULL;

        for (int round = 0; round < 6; round++) {
            uint64_t tick = 500000000 + chance_below(&chance, 9499999998);
            char *vcd = round == 0 ? memory_text(HEAD "#0 0a b0 w r1000 r #5 r1 r #10000000000\n")
                                   : memory_format(HEAD "#0 0a b0 w r1000 r #5 r1 r #%" PRIu64
                                                        " %s #%" PRIu64 " %s #10000000000\n",
                                                   tick, changes[i][1], tick + 1, changes[i][2]);

            shell_write_text("b.vcd", vcd);

            const char *picture = shell_run(0, "LANG=C pdu wave %s | sed '$d'", arguments).out;

            REQUIRE(!quiet || strcmp(picture, quiet) != 0, "%s at %" PRIu64 " is not in\n%s",
                    changes[i][1], tick, picture);
            quiet = quiet ? quiet : memory_text(picture);
            free(vcd);
        }
        free(quiet);
        free(arguments);
    }
}

TEST(a_gap_has_its_own_look)
{
    shell_write_text("g.vcd", HEAD "#0 1a #200 $dumpoff xa $end #400 $dumpon 0a $end #640\n");
    assert_contains(wave("g.vcd a --span 640ns --width 40"), "▔▔▔▔▔▔▔▔▔▔░░░░░░░░░░____________\n");
    assert_contains(wave("g.vcd a"), "░ no data");
}

TEST(without_rows_it_shows_the_buses_that_a_scan_finds)
{
    shell_run(0, "pdu capture test:board board.vcd SCL SDA --for 300ms");
    assert_contains(wave("board.vcd --trigger 'i2c(SCL, SDA)'"), " i2c(SCL, SDA) ");
    assert_contains(wave("board.vcd --trigger 'i2c(SCL, SDA)'"), "write");
}

TEST(a_pipe_and_an_endless_source_are_drawn_too)
{
    shell_write_text("c.vcd", HEAD "#0 0a #300 1a #600\n");
    assert_contains(shell_run(0, "LANG=C pdu wave - a <c.vcd").out, "____/----");
    assert_contains(wave("test: pulse"), "1 s from 0 s");
    assert_contains(wave("test: pulse --at 3s --span 2ms"), "2 ms from 2.999 s");
}

TEST(names_stay_text)
{
    shell_write_text("d.vcd",
                     "$timescale 1ns $end $var wire 1 a a\033[2J $end $var string 1 s s $end "
                     "$enddefinitions $end #0 0a s\033]0;x\007 s #50 1a #100\n");
    for (const char *at = wave("d.vcd '*' s"); *at;) {
        uint32_t character = text_next(&at);

        assert_true(character == '\n' || !text_is_control(character));
    }
}

TEST(what_cannot_be_shown_is_refused_with_the_reason)
{
    static const char *const cases[][2] = {
        { "nope", "nope" },
        { "a --at 1s", "1 s is after the end, at 600 ns" },
        { "a --at -1ns", "--at: -1ns is before the source starts" },
        { "a --at 5", "--at: \"5\" needs a unit" },
        { "a --span 0", "--span: it must be above 0" },
        { "a --at 1ns --trigger a", "give one of them" },
        { "a --trigger 'w == 9'", "there is no rise of w == 9" },
        { "a --trigger nope", "nope" },
        { "a --width 3", "--width" },
    };

    shell_write_text("c.vcd", HEAD "#0 0a #300 1a #600\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct shell_result result = shell_run(2, "pdu wave c.vcd %s", cases[i][0]);

        assert_contains(result.err, cases[i][1]);
        assert_string_equal(result.out, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_draws_wires_names_and_unknown_time),
        cmocka_unit_test(the_shortest_change_shows_wherever_it_is),
        cmocka_unit_test(a_gap_has_its_own_look),
        cmocka_unit_test(without_rows_it_shows_the_buses_that_a_scan_finds),
        cmocka_unit_test(a_pipe_and_an_endless_source_are_drawn_too),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(what_cannot_be_shown_is_refused_with_the_reason),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
