/* Frame 16, and statements at the prompt. */
#include "pdu/console/orders/hosting.h"
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

static struct desk *open_rig(const char *options)
{
    desk_write_rig();

    struct desk *desk = desk_open(label_printf("rig.vcd --library rig.sig %s", options).text);

    desk_settle(desk);
    screen_show(desk->screen, FRAME_PROGRAM);
    return desk;
}

static const char *settled(struct desk *desk)
{
    desk_settle(desk);
    return desk_screen(desk, 100, 30, true);
}

static const char *typed(struct desk *desk, const char *line)
{
    struct error err;

    if (!orders_obey_typed(desk, line, &err))
        screen_say(desk->screen, ROLE_ERROR, "%s", err.text);
    desk_settle(desk);
    return desk->screen->message.text;
}

TEST(a_program_is_typed_run_saved_and_opened)
{
    struct desk *desk = open_rig("");

    desk_type(desk, "\nwait rig.err\t\nprint nw←o⇲ / 1us\033g");
    assert_contains(settled(desk), " 251852\n");
    shell_write_text("taken.mp", "print 1\n");
    desk_type(desk, "wtaken.mp\n");
    assert_contains(desk->screen->message.text, "holds something else");
    desk_type(desk, "\025new.mp\n");
    assert_string_equal(shell_run(0, "cat taken.mp new.mp").out,
                        "print 1\nwait rig.error\nprint now / 1us");
    desk_type(desk, "\n #\033otaken.mp\n");
    assert_contains(settled(desk), "   1  print 1");
    desk_type(desk, "u");
    assert_contains(settled(desk), "new.mp  not saved");
    desk_close(desk);
}

TEST(an_error_puts_the_cursor_on_its_line)
{
    struct desk *desk = open_rig("");

    desk_type(desk, "\nlet a = []\nprint 1 + a[0]\nprint 2\nprint 3\033g");
    assert_contains(settled(desk), "   2! print 1 + a[0]");
    desk_type(desk, "\nlen(⇲)←");
    assert_contains(settled(desk), "   2  print 1 + len(a[0])");
    desk_close(desk);
}

TEST(output_scrolls_and_a_program_can_ask)
{
    struct desk *desk = open_rig("");

    desk_type(desk, "\nfor i in 1..number(input(\"How many?\")) do print \"line {i}.\" end\033g");
    assert_contains(settled(desk), "How many?");
    desk_type(desk, "\n5000\n");
    hosting_step(desk);
    assert_contains(settled(desk), "line 5000.");
    desk_press(desk, PRESS_PAGE_UP);
    assert_null(strstr(settled(desk), "line 5000."));
    assert_in_range(desk->session.station.program.output.count, 1500, 2000);
    desk_close(desk);
}

TEST(the_prompt_takes_statements_beside_commands)
{
    struct desk *desk = open_rig("");

    assert_string_equal(typed(desk, "print 6 * 7"), "42");
    typed(desk, "let hold = activity(waiting, 100ms)");
    assert_string_equal(typed(desk, "hold.length"), "100 ms");
    typed(desk, "define quiet !rig.cpu");
    assert_string_equal(typed(desk, "level(quiet) != level(rig.cpu)"), "true");
    assert_contains(typed(desk, "activty rig.cpu"), "did you mean activity?");
    assert_contains(typed(desk, "wait rig.rq"), "the nearest is \"rig.req\"");
    typed(desk, "order \"spectrum rig.dma\"; show spectrum");
    assert_contains(settled(desk), "pulse widths of rig.dma");
    desk_close(desk);
}

TEST(a_restricted_terminal_runs_programs_that_only_measure)
{
    static const char *const refused[] = { "exec [\"touch\", \"made\"]",
                                           "write_file(\"made\", 1)",
                                           "order \"hardcopy made\"",
                                           "order \"record made\"",
                                           "save made",
                                           "load rig.sig",
                                           "run rig.sig",
                                           "edit" };
    struct desk *desk = open_rig("--restricted");

    desk_type(desk, "\nprint pulses(rig.req) == none\033g");
    assert_contains(settled(desk), " true\n");
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_contains(typed(desk, refused[i]), "--restricted");
    shell_run(1, "test -e made");
    desk_close(desk);
}

TEST(alerts_reach_the_status_line_and_the_diskette_while_displays_go_on)
{
    shell_write_text("a.mp", "finally do alert \"gone\" end\nrecord \"a.dsk\"\nshow history\n"
                             "wait cpu1.request\nalert \"asked\"\nloop end\n");
    window_open(80, 24, "pdu --program a.mp --interval 100ms");
    window_await("16/16");
    window_press("g", ": asked");
    window_await("RECORDING");
    window_await("2/16");
    window_await("00:00:02");
    window_press("C-c", ": gone");
    window_press("q", "status 0");
    assert_string_equal(shell_run(0, "pdu play a.dsk --type alert --format csv | cut -d, -f4").out,
                        "text\nasked\ngone\n");
    assert_contains(
        shell_run(0, "sqlite3 a.dsk 'SELECT text, name FROM moments JOIN excerpts ON id = moment'")
            .out,
        "asked|cpu1.request\n");
}

TEST(an_editor_gets_the_terminal_and_unsaved_text_is_kept)
{
    shell_write_text("ed", "#!/bin/sh\necho Editing; read line; echo \"$line\" >>\"$2\"\n");
    window_open(120, 24, "chmod +x ed; VISUAL= EDITOR='./ed -x' pdu --frame program");
    window_await("New program");
    window_press("e", "Editing");
    window_press("'print 12 * 12' Enter", "1  print 12 * 12");
    window_press("g", "144");
    window_press("q", "status 0");
    assert_contains(window_screen(), "is kept as");
    assert_string_equal(shell_run(0, "cat .local/state/probetop/*.mp").out, "print 12 * 12\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_is_typed_run_saved_and_opened),
        cmocka_unit_test(an_error_puts_the_cursor_on_its_line),
        cmocka_unit_test(output_scrolls_and_a_program_can_ask),
        cmocka_unit_test(the_prompt_takes_statements_beside_commands),
        cmocka_unit_test(a_restricted_terminal_runs_programs_that_only_measure),
        cmocka_unit_test_teardown(
            alerts_reach_the_status_line_and_the_diskette_while_displays_go_on, window_close),
        cmocka_unit_test_teardown(an_editor_gets_the_terminal_and_unsaved_text_is_kept,
                                  window_close),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
