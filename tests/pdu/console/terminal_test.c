/* The console, key by key, in a real terminal. */
#include "base/text.h"
#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

/* Notes pdu's process id, and says afterwards whether the terminal's modes are as they were. */
#define WATCHED(arguments)                                                         \
    "before=$(stty -g); sh -c 'echo $$ >pid; exec pdu " arguments "'; status=$?\n" \
    "[ \"$(stty -g)\" = \"$before\" ] && echo restored; (exit $status)"
#define DCU_PID "$(cat /proc/$(cat pid)/task/*/children)"

TEST(tab_walks_every_frame_and_the_menu_jumps)
{
    window_open(80, 24, WATCHED("--library walk.sig"));
    window_await("1/16 Activity");
    for (size_t frame = 1; frame <= FRAMES; frame++)
        window_press("Tab", label_printf("%d/16 %s", (int)(frame % FRAMES) + 1,
                                         frame_table[frame % FRAMES]->title)
                                .text);
    window_press("BTab", label_printf("/16 %s", frame_table[FRAMES - 1]->title).text);
    window_press("m Home Down Enter", "2/16 History");
    window_press("'?'", "In this frame");
    window_press("q", "restored\nstatus 0");
}

TEST(a_held_picture_stands_while_measuring_goes_on)
{
    window_open(80, 24, "pdu sim:mm1 --frame spectrum --speed 50 --for 300s");
    window_await("p99");
    window_press("Space", "HELD");

    char *held = memory_text(strchr(window_screen(), '\n'));

    *strstr(held, "\n Enter") = '\0';
    window_await("ENDED");
    assert_contains(window_screen(), held);
    window_press("Space", "00:05:00");
    window_await_absence(held);
    free(held);
}

TEST(it_follows_the_window_and_says_when_that_is_too_small)
{
    window_open(80, 24, "LINES=24 COLUMNS=80 pdu test:");
    window_await("LIVE");
    window_do("resize-window -x 40 -y 10");
    window_await("80x24");
    window_do("resize-window -x 2 -y 2");
    window_do("resize-window -x 150 -y 50");
    window_await("─────────────────────────────────────────────────────────────────────────────────"
                 "───────────────────");
    window_press("q", "status 0");
}

TEST(control_z_gives_the_terminal_back_and_fg_takes_it_again)
{
    window_open(80, 24, "PS1='shell> ' bash --norc --noprofile");
    window_press("'pdu test:' Enter", "LIVE");
    window_press("C-z", "Stopped");
    window_press("'echo $((6 * 7))' Enter", "42");
    window_press("fg Enter", "LIVE");
    window_press("3", "3/16 State");
    window_press("q", "shell>");
}

TEST(the_death_of_the_dcu_is_told_and_it_can_be_started_again)
{
    window_open(80, 24, WATCHED("--interval 100ms"));
    window_await("busiest");
    shell_run(0, "kill -KILL " DCU_PID);
    window_await("DCU DIED");
    window_await("R starts again");
    assert_contains(window_screen(), "█");
    window_press("R", "LIVE");
    window_await("busiest");
    window_press("q", "status 0");
}

TEST(the_terminal_is_restored_on_every_way_out)
{
    static const char *const ways[][2] = {
        { "INT", "0" }, { "TERM", "0" }, { "HUP", "0" }, { "QUIT", "131" }, { "USR1", "138" }
    };

    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        window_open(80, 24, "ulimit -c 0; " WATCHED("test:"));
        window_await("LIVE");
        shell_run(0, "echo " DCU_PID " >dcu.pid; kill -%s $(cat pid)", ways[i][0]);
        window_await(label_printf("restored\nstatus %s", ways[i][1]).text);
        assert_null(strstr(window_screen(), "LIVE"));
        shell_eventually("! grep -qv ') Z ' /proc/$(cat dcu.pid)/stat");
        window_close(NULL);
    }
}

TEST(the_prompt_completes_edits_and_remembers)
{
    window_open(80, 24, "pdu --library prompt.sig; pdu --frame library --library prompt.sig");
    window_await("LIVE");
    window_press(": hist Tab cpu2.b Tab", ":history cpu2.busy");
    window_press("ctrl_a. Tab", "ctrl_a.queue");
    window_press("busy Enter", "2/16 History");
    window_await("ctrl_a.busy");
    window_press(": 'define both cpu1.busy &  cpu2.busy' Home Right Right BSpace e Enter",
                 "Saved both");
    window_press(": spectrun Enter", "did you mean spectrum?");
    window_press(": quit Enter", "12/16 Library");
    window_await("cpu1.busy &  cpu2.busy");
    window_press(": Up Up", ":spectrun");
    window_press("C-u C-r ctrl_a", "history cpu2.busy ctrl_a.busy");
    window_press("Escape", "q quit");
    window_press(": abc", ":abc");
    window_press("C-c", "q quit");
    window_press("q", "status 0");
}

TEST(keys_come_from_the_terminal_while_samples_come_from_a_pipe)
{
    window_open(
        80, 24,
        "yes | pdu - --raw 8 --rate 100MHz --interval 10ms --frame state --library pipe.sig");
    window_await("LIVE");
    window_press("1", "word, 8 lines"); /* once it is scanned, the displays start anew */
    window_press("3", "3/16");
    window_press("v s Down Enter C-u Enter Escape", "at the t key");
    window_press("t", "#1 at");
    window_press("1", "word, 8 lines");
    window_press("b", "busiest D0, high for 50.0%");
    window_press("q", "status 0");
}

TEST(a_plain_terminal_gets_ascii_and_no_color_gets_no_colour)
{
    static const char *const settings[] = { "LANG=C NO_COLOR=1", "TERM=vt100" };

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        char *command = memory_format("%s pdu --interval 100ms", settings[i]);

        window_open(80, 24, command);
        window_await("####");
        window_do("capture-pane -e -p >screen.txt");
        shell_run(1,
                  "LC_ALL=C grep -P '[\\x80-\\xff]|\\x1b\\[([0-9;]*;)?[34][0-8][;m]' screen.txt");
        window_close(NULL);
        free(command);
    }
    window_open(80, 24, "pdu --theme amber");
    window_await("LIVE");
    window_do("capture-pane -e -p >screen.txt");
    shell_run(0, "grep -qP '\\x1b\\[(33|38;5;214)m' screen.txt");
}

TEST(without_a_terminal_it_says_what_to_use)
{
    assert_contains(shell_run(2, "pdu").err, "pdu activity");
    assert_contains(shell_run(2, "pdu --frame histry").err, "history");
    assert_contains(shell_run(2, "pdu --speed fast").err, "max");
    assert_contains(shell_run(2, "pdu absent.vcd").err, "absent.vcd");
    assert_contains(shell_run(2, "pdu activty").err, "did you mean activity");
}

/* This one goes through ncurses and readline too. */
TEST(a_storm_of_random_keys_does_no_harm)
{
    static const char *const keys[] = {
        ":",   "Enter", "Tab", "Tab", "Escape", "Up",  "Down",   "Left", "Right", "C-r", "C-u",
        "C-w", "C-y",   "C-v", "C-x", "C-t",    "C-l", "BSpace", "DC",   "F5",    "M-b", "Space",
        "s",   "c",     "d",   "h",   "a",      "4",   "é",      "漢",   "PPage", "BTab"
    };

    window_open(80, 24, "pdu --restricted");
    window_await("LIVE");
    for (uint64_t round = 0; round < 10; round++) {
        struct buffer line = { 0 };

        buffer_add_text(&line, "send-keys");
        for (uint64_t i = 0; i < 150; i++)
            buffer_printf(
                &line, " %s",
                keys[text_hash(&(uint64_t){ round << 32 | i }, sizeof i) % COUNT_OF(keys)]);
        window_do(buffer_text(&line));
        buffer_free(&line);
    }
    window_press("Escape Escape Escape Escape : 'show 13' Enter", "13/16 Utility");
    window_press("q", "status 0");
}

#define IN_A_WINDOW(test) cmocka_unit_test_teardown(test, window_close)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_WINDOW(tab_walks_every_frame_and_the_menu_jumps),
        IN_A_WINDOW(a_held_picture_stands_while_measuring_goes_on),
        IN_A_WINDOW(it_follows_the_window_and_says_when_that_is_too_small),
        IN_A_WINDOW(control_z_gives_the_terminal_back_and_fg_takes_it_again),
        IN_A_WINDOW(the_death_of_the_dcu_is_told_and_it_can_be_started_again),
        IN_A_WINDOW(the_terminal_is_restored_on_every_way_out),
        IN_A_WINDOW(the_prompt_completes_edits_and_remembers),
        IN_A_WINDOW(keys_come_from_the_terminal_while_samples_come_from_a_pipe),
        IN_A_WINDOW(a_plain_terminal_gets_ascii_and_no_color_gets_no_colour),
        cmocka_unit_test(without_a_terminal_it_says_what_to_use),
        IN_A_WINDOW(a_storm_of_random_keys_does_no_harm),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
