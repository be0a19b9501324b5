/* pdu signals, and the library file. */
#include <signal.h>
#include <unistd.h>

#include "tests/support/desk.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define SIGNALS "pdu signals --library my.sig "

static const char library[] = "# Mine\n"
                              "signal waiting = rig.req & !rig.ack   # for the bus\n"
                              "word page = rig.pc[15:8]\n"
                              "\n"
                              "spectrum waiting --bin 10us # widths\n"
                              "\n"
                              "[source gpio:*]\n"
                              "signal irq = !17\n";

static int write_files(void **state)
{
    (void)state;
    desk_write_rig();
    shell_write_text("my.sig", library);
    return 0;
}

static void assert_refused(const char *arguments, const char *message)
{
    assert_contains(shell_run(2, SIGNALS "%s", arguments).err, message);
    assert_string_equal(shell_run(0, "cat my.sig").out, library);
}

TEST(edits_keep_comments_and_order)
{
    shell_run(0,
              SIGNALS "define op 'rig.op[1:0]' && " SIGNALS "rename waiting stalled && " SIGNALS
                      "remove page && " SIGNALS "define irq rig.error --source '*.vcd' && " SIGNALS
                      "redefine irq '!18' --source 'gpio:*'");
    assert_string_equal(shell_run(0, "cat my.sig").out,
                        "# Mine\n"
                        "signal stalled = rig.req & !rig.ack   # for the bus\n"
                        "word op = rig.op[1:0]\n"
                        "\n"
                        "spectrum stalled --bin 10us # widths\n"
                        "\n"
                        "[source gpio:*]\n"
                        "signal irq = !18\n"
                        "\n"
                        "[source *.vcd]\n"
                        "signal irq = rig.error\n");
    assert_contains(shell_run(0, "pdu activity rig.vcd irq --library my.sig --format json").out,
                    "\"pulses\":1,");
}

TEST(harmful_edits_are_refused_with_their_line)
{
    assert_refused("define x 'waiting &'", "column 10");
    assert_refused("define waiting a", "my.sig:2: \"waiting\" is defined already");
    assert_refused("define irq a", "is defined already");
    assert_refused("define y '!y'", "needs itself (y -> y)");
    assert_refused("define 2x a", "cannot be a name");
    assert_refused("define x 'a\nsignal y = b'", "line break");
    assert_refused("define x a b", "in quotes");
    assert_refused("remove waiting", "my.sig:5: \"waiting\" is still used");
    assert_refused("remove waitng", "did you mean waiting");
    assert_refused("rename page waiting", "is defined already");
}

TEST(a_bad_file_is_refused_before_anything_is_measured)
{
    static const char *const cases[][2] = {
        { "signal a = b\nsignal b = c\nsignal c = !a\n",
          "bad.sig:1: \"a\" needs itself (a -> b -> c -> a)" },
        { "word a = b[1:0]\nsignal b1 = a[0]\n", "needs itself" },
        { "signal a = x\n\nsignal a = y\n", "bad.sig:3: \"a\" is defined already, on line 1" },
        { "signal a\n", "bad.sig:1: a definition needs an =" },
        { "\nspectrum a --bim 1us\n", "bad.sig:2: a display has no option --bim" },
        { "[board one]\n", "bad.sig:1: a heading is written" },
        { "singal a = b\n", "bad.sig:1: a line starts with" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_write_text("bad.sig", cases[i][0]);

        struct shell_result result = shell_run(2, "pdu activity rig.vcd --library bad.sig");

        assert_contains(result.err, cases[i][1]);
        assert_string_equal(result.out, "");
    }
}

TEST(check_names_what_the_source_lacks)
{
    assert_contains(shell_run(0, SIGNALS "check rig.vcd").out, "2 definitions and 1 displays");
    assert_contains(shell_run(2, "pdu signals check rig.vcd --library rig.sig").err,
                    "rig.sig:5: absent: there is no signal");
    assert_contains(shell_run(2, "pdu activity rig.vcd absent --library rig.sig").err, "rig.sig:5");
    assert_contains(shell_run(2, "pdu activity rig.vcd irq --library my.sig").err,
                    "no signal \"irq\"");
    shell_run(0, SIGNALS "define rig.cpu rig.dma");
    assert_contains(shell_run(2, "pdu activity rig.vcd rig.cpu --library my.sig").err,
                    "probe of this name too");
}

TEST(the_default_library_is_made_where_xdg_says_and_a_link_stays_one)
{
    shell_run(0, "XDG_CONFIG_HOME=$HOME/deep/config pdu signals define a b && test -f "
                 "deep/config/probetop/library.sig");
    shell_run(0, "chmod 640 my.sig && mkdir -p .config/probetop && ln -s ../../my.sig "
                 ".config/probetop/library.sig && "
                 "pdu signals define a b && test -L .config/probetop/library.sig");
    assert_string_equal(shell_run(0, "stat -c %%a my.sig; rm -r .config").out, "640\n");
    assert_contains(shell_run(0, SIGNALS "list").out, "signal a = b\n");
}

TEST(a_full_disk_leaves_the_file_whole)
{
    assert_contains(
        shell_run(0, "(ulimit -f 0; " SIGNALS "define a b 2>&1; echo \"status $?\") | cat").out,
        "as it was");
    assert_string_equal(shell_run(0, "cat my.sig*").out, library);
}

TEST(a_kill_while_saving_leaves_the_old_file_or_the_new)
{
    for (useconds_t round = 0; round < 40; round++) {
        pid_t saver = shell_start("exec " SIGNALS "redefine a b%u", round);

        usleep(round * 150);
        shell_finish(saver, SIGKILL);
        assert_string_equal(shell_run(0, "grep -v '^signal a = b[0-9]*$' my.sig").out, library);
    }
}

TEST(many_savers_at_once_lose_nothing)
{
    shell_run(0, "for i in $(seq 30); do " SIGNALS "define s$i b & done; wait");
    assert_string_equal(shell_run(0, "grep -c '^signal s[0-9]* = b$' my.sig").out, "30\n");
}

TEST(two_consoles_keep_each_others_changes)
{
    struct desk *first = desk_open("rig.vcd --library my.sig");
    struct desk *second = desk_open("rig.vcd --library my.sig");

    desk_type(first, "4x");
    desk_type(second, "2v");
    desk_close(first);
    desk_close(second);
    assert_contains(
        shell_run(0, "cat my.sig").out,
        "spectrum waiting --bin 10us --axis log\nhistory rig.req rig.ack --measure pulses\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(edits_keep_comments_and_order, write_files),
        cmocka_unit_test_setup(harmful_edits_are_refused_with_their_line, write_files),
        cmocka_unit_test_setup(a_bad_file_is_refused_before_anything_is_measured, write_files),
        cmocka_unit_test_setup(check_names_what_the_source_lacks, write_files),
        cmocka_unit_test_setup(the_default_library_is_made_where_xdg_says_and_a_link_stays_one,
                               write_files),
        cmocka_unit_test_setup(a_full_disk_leaves_the_file_whole, write_files),
        cmocka_unit_test_setup(a_kill_while_saving_leaves_the_old_file_or_the_new, write_files),
        cmocka_unit_test_setup(many_savers_at_once_lose_nothing, write_files),
        cmocka_unit_test_setup(two_consoles_keep_each_others_changes, write_files),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
