/* What "make install" puts in place: the programs, the manual pages and the shells' completion. */
#include "dcu/sources/sim/builtin.h"
#include "dcu/sources/source.h"
#include "isa/schemes.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

#define MAKE                                                      \
    "unset MAKEFLAGS; make -s -C \"$ROOT\" -o all PREFIX=/opt/p " \
    "BUILD=\"$(dirname \"$(command -v pdu)\")\" DESTDIR=\"$HOME/stage\" "
#define SHARE "stage/opt/p/share"

static int install(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_run(0,
              MAKE "install && cp " SHARE "/doc/probetop/examples/interrupts.vcd 'two words.vcd' "
                   "&& mkdir models && touch models/shop.sim");
    return 0;
}

TEST(the_programs_find_each_other_anywhere)
{
    assert_contains(shell_run(0, "cd " SHARE "/doc/probetop/examples && PATH=/nowhere "
                                 "../../../../bin/pdu asm watchdog.s interrupts.vcd")
                        .out,
                    "500 timed");
}

TEST(the_manual_pages_are_valid_and_have_every_option)
{
    shell_run(0, "mandoc -Tlint -Werror " SHARE "/man/man?/*");
    assert_string_equal(
        shell_run(
            0, "mandoc -Tascii " SHARE "/man/man1/*.1 | sed 's/.\b//g' >pages; "
               "{ dcu --help; pdu --complete '' | tail -n +2 | cut -f 1 | xargs -n 1 pdu help; } | "
               "grep -o -- '^  --[a-z-]*' | sort -u >options; [ $(wc -l <options) -gt 70 ] && "
               "while read -r option; do grep -q -- \"^ *$option\\>\" pages || echo $option; "
               "done <options")
            .out,
        "");
}

static const char *offers(const char *line)
{
    return shell_run(0, "%s | cut -f 1 | tr '\\n' ' '", line).out;
}

TEST(offers_follow_the_synopsis)
{
    assert_string_equal(offers("pdu --complete spec"), "0 spectrum ");
    assert_string_equal(offers("pdu --complete spectrum sim:d"), "4 sim:dualcpu sim:deadlock ");
    assert_string_equal(offers("pdu --complete spectrum test: pu"), "- pulse ");
    assert_string_equal(offers("pdu --complete spectrum test: pulse --to a"), "- ack ");
    assert_string_equal(offers("pdu --complete spectrum --pair=f"), "- --pair=first --pair=fifo ");
    assert_string_equal(offers("pdu --complete wordmap --pai"), "- ");
    assert_string_equal(offers("pdu --complete signals re"), "- redefine rename remove ");
    assert_string_equal(offers("dcu --complete --listen x --allow"), "- --allow-outputs ");
}

TEST(the_help_has_every_source_and_built_in_model)
{
    size_t drivers = 0;

    for (const struct scheme *each = scheme_table; each < scheme_table + scheme_count; each++) {
        const char *address = NULL;

        source_find_driver(each->start, &address);
        assert_int_equal(*address == '\0', !each->pdu_only);
        drivers += !each->pdu_only;
    }
    assert_int_equal(drivers, source_driver_count);
    assert_string_equal(
        shell_run(0, "pdu --complete probes sim: | sed -n 's/^sim://p' | xargs | tr -d '\\n'").out,
        builtin_model_names());
}

TEST(completing_never_reads_a_pipe_or_runs_a_command)
{
    assert_string_equal(offers("mkfifo fifo && timeout 10 pdu --complete activity fifo ''"), "- ");
    assert_string_equal(offers("pdu --complete activity --via 'touch ran' test: ''"), "- ");
    assert_string_equal(offers("timeout 10 pdu --complete activity sim:fifo ''"), "- ");
    assert_string_equal(offers("timeout 10 pdu --complete activity --library fifo test: ''"), "- ");
    shell_run(1, "test -e ran");
}

static void type_and_see(const char *typed, const char *completed)
{
    shell_write_text("typed", typed);
    window_do("load-buffer typed \\; paste-buffer");
    window_press("Tab", completed);
    window_do("send-keys C-u");
    window_await_absence(completed);
}

static void try_shell(const char *command)
{
    window_open(100, 24, command);
    window_await("ready>");
    type_and_see("pdu spec", "pdu spectrum");
    type_and_see("pdu spectrum sim:du", "pdu spectrum sim:dualcpu");
    type_and_see("pdu spectrum sim:models/s", "pdu spectrum sim:models/shop.sim");
    type_and_see("pdu spectrum two", "pdu spectrum two\\ words.vcd");
    type_and_see("pdu spectrum two\\ words.vcd --format=j", "--format=json");
    type_and_see("pdu spectrum sim:mm1 job.arrive --to job.d", "--to job.done");
    type_and_see("pdu spectrum two\\ words.vcd is", "words.vcd isr");
    type_and_see("dcu --lis", "dcu --listen");
}

TEST(bash_completes)
{
    shell_write_text("bashrc", ". " SHARE "/bash-completion/completions/dcu; PS1='ready> '\n");
    try_shell("bash --rcfile bashrc");
}

TEST(zsh_completes)
{
    shell_write_text(".zshrc", "fpath+=(~/" SHARE "/zsh/site-functions); autoload compinit; "
                               "compinit -u; bindkey -e; PS1='ready> '\n");
    try_shell("ZDOTDIR=$HOME zsh");
}

#define ODD_PATHS "DESTDIR=\"$HOME/a b\" PREFIX=\"/Jo's R&D\" "

TEST(a_path_may_hold_spaces)
{
    shell_run(0, "touch a && " MAKE ODD_PATHS "install");
    assert_contains(
        shell_run(0, "PATH=/nowhere a\\ b/*/bin/pdu activity test: high --for 1ms --format csv")
            .out,
        "high,s,0,0.001,0.001,0.001,1,0,0\n");
    assert_contains(shell_run(0, "cat a\\ b/*/lib/systemd/system/*").out,
                    "ExecStart=\"/Jo's R&D/bin/dcu\" --listen");
    assert_string_equal(shell_run(0, "eval set -- $(cd a\\ b/*/lib/pkgconfig && pkg-config "
                                     "--cflags ./probetop.pc); echo \"$1\"")
                            .out,
                        "-I/Jo's R&D/include\n");
    assert_string_equal(shell_run(0, MAKE ODD_PATHS "uninstall && find a 'a b' ! -type d").out,
                        "a\n");
}

TEST(uninstalling_leaves_no_file)
{
    assert_string_equal(shell_run(0, MAKE "uninstall && find stage ! -type d").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_programs_find_each_other_anywhere),
        cmocka_unit_test(the_manual_pages_are_valid_and_have_every_option),
        cmocka_unit_test(offers_follow_the_synopsis),
        cmocka_unit_test(the_help_has_every_source_and_built_in_model),
        cmocka_unit_test(completing_never_reads_a_pipe_or_runs_a_command),
        cmocka_unit_test_teardown(bash_completes, window_close),
        cmocka_unit_test_teardown(zsh_completes, window_close),
        cmocka_unit_test(a_path_may_hold_spaces),
        cmocka_unit_test(uninstalling_leaves_no_file),
    };

    return cmocka_run_group_tests(tests, install, shell_tear_down);
}
