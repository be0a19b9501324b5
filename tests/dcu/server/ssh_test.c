/* --via and remote consoles, through a private sshd on the loopback address, and agetty. */
#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/live.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

#define VIA "--via 'ssh -F ssh_config bench'"

static pid_t sshd;

static unsigned free_port(void)
{
    struct sockaddr_in address = { .sin_family = AF_INET,
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    assert_int_equal(bind(fd, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    close(fd);
    return ntohs(address.sin_port);
}

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;

    unsigned port = free_port();

    shell_run(0, "for key in host user viewer; do ssh-keygen -q -t ed25519 -N '' -f $key; done\n"
                 "echo bench $(cat host.pub) >known_hosts\n"
                 "[ $(id -u) != 0 ] || mkdir -p /run/sshd");
    shell_run(0,
              "printf '%%s\\n' 'ListenAddress 127.0.0.1:%u' \"HostKey $PWD/host\" 'PidFile none' "
              "\"AuthorizedKeysFile $PWD/user.pub\" 'StrictModes no' 'PasswordAuthentication no' "
              "\"SetEnv PATH=$(dirname $(command -v dcu)):/usr/bin:/bin HOME=$PWD\" >sshd_config",
              port);
    shell_run(0,
              "printf '%%s\\n' 'HostName 127.0.0.1' 'Port %u' 'HostKeyAlias bench' 'BatchMode yes' "
              "\"IdentityFile $PWD/user\" 'IdentitiesOnly yes' 'IdentityAgent none' "
              "\"UserKnownHostsFile $PWD/known_hosts\" >ssh_config",
              port);
    /* The example's own line, with this test's key and paths. */
    shell_run(0, "grep ' viewer$' \"$ROOT/examples/authorized_keys\" | sed \"s|/usr/local/bin/||; "
                 "s|/run/probetop|$PWD|; "
                 "s|ssh-ed25519.*|$(cat viewer.pub)|\" >>user.pub");
    sshd = shell_start("exec /usr/sbin/sshd -D -f sshd_config -E $PWD/sshd.log");
    shell_eventually("cat sshd.log; ssh -F ssh_config bench dcu --version");
    return 0;
}

static int tear_down(void **state)
{
    if (sshd)
        shell_finish(sshd, SIGTERM);
    return shell_tear_down(state);
}

TEST(results_are_the_same_as_at_home)
{
    static const char command[] = "pdu wordmap test: count --for 100ms --interval 7ms --format csv";

    shell_run(0, "%s >home && %s " VIA " >away && cmp home away", command, command);
    assert_string_equal(shell_run(0, "wc -l <away").out, "3841\n");
}

TEST(the_source_s_name_never_meets_a_shell)
{
    shell_write_text(
        "a b;touch pwned $(touch pwned)'.vcd",
        "$timescale 1s $end $var wire 1 ! a $end $enddefinitions $end #0 0! #1 1! #4\n");
    assert_contains(shell_run(0, "pdu activity \"$PWD\"/a\\ b*.vcd --format json " VIA).out,
                    "\"duty\":0.75");
    shell_run(1, "test -e pwned");
}

TEST(an_interrupt_still_brings_the_last_interval_home)
{
    pid_t pdu = live_follow("out", "activity test: high --interval 1h " VIA);

    kill(-pdu, SIGINT); /* ssh gets it too, as from a terminal */
    assert_int_equal(shell_finish(pdu, 0), 0);
    assert_int_equal(live_total("out", "high").intervals, 1);
}

TEST(a_fault_over_there_is_reported_here)
{
    assert_contains(shell_run(2, "pdu activity gpio:gpiochip99:3 " VIA).err,
                    "/dev/gpiochip99 is not there");
}

TEST(a_shared_dcu_is_reached_through_a_forwarded_socket)
{
    pid_t dcu = live_listen("test:");
    pid_t tunnel = shell_start("exec ssh -F ssh_config -N -L ./near:$PWD/link bench");

    assert_contains(shell_run(2, "pdu probes dcu:link " VIA).err, "ssh -N -L ./link:link HOST");
    shell_eventually("pdu probes dcu:near");
    assert_contains(shell_run(0, "pdu activity dcu:near pulse --for 102.4ms --format json").out,
                    "\"active\":0.0264,");
    shell_finish(tunnel, SIGTERM);
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(what_cannot_work_is_explained)
{
    assert_contains(shell_run(2, "pdu activity - " VIA).err, "cannot pass standard input");
    assert_contains(shell_run(2, "pdu probes test: --via ''").err, "--via: the command is empty");
    assert_contains(shell_run(2, "pdu probes test: --via 'no-such pi'").err,
                    "--via: cannot run \"no-such\"");
    assert_contains(shell_run(2, "pdu probes test: --via false").err, "dcu --version");
}

#define VIEWER "ssh -t -F ssh_config -i viewer bench 'touch asked-for'"

TEST(two_restricted_consoles_share_one_dcu)
{
    pid_t dcu = live_listen("sim:dualcpu");

    window_open(80, 24, VIEWER);
    window_await("busiest");
    window_press(": 'define mine cpu1.wait & ch21.busy' Enter", "until this terminal quits");
    window_press(": 'history mine' Enter", "2/16 History");
    window_press("p", "--restricted");
    window_do("new-window \"" VIEWER "\"");
    window_await("busiest");
    window_press(": 'history mine' Enter", "no signal \"mine\"");
    window_press(": 'source test:' Enter", "--restricted");
    window_do("resize-window -x 120 -y 40");
    window_await("+ - interval");
    window_press("q", "2/16 History");
    window_await("mean");
    window_press("q", "status 0");
    shell_run(0, "test ! -e asked-for && test ! -e .config && test ! -e .local/state/probetop && "
                 "test ! -e probetop-frames.txt");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(agetty_serves_a_console_to_a_vt100)
{
    pid_t dcu = live_listen("sim:dualcpu");

    /* agetty must be the session's leader, and "-" is the terminal that it is given. */
    window_open(
        80, 24,
        "exec /sbin/agetty --skip-login --noissue --local-line --login-program $(command -v pdu) "
        "--login-options \"--restricted dcu:$PWD/link\" - 9600 vt100");
    window_await("####");
    window_press("4", "4/16 Spectrum");
    window_press("s Down", "Spectrum display 1");
    window_press("Escape", "4/16 Spectrum");
    window_do("capture-pane -p >screen.txt");
    shell_run(1, "LC_ALL=C grep -P '[\\x80-\\xff]' screen.txt");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_the_same_as_at_home),
        cmocka_unit_test(the_source_s_name_never_meets_a_shell),
        cmocka_unit_test(an_interrupt_still_brings_the_last_interval_home),
        cmocka_unit_test(a_fault_over_there_is_reported_here),
        cmocka_unit_test(a_shared_dcu_is_reached_through_a_forwarded_socket),
        cmocka_unit_test(what_cannot_work_is_explained),
        cmocka_unit_test_teardown(two_restricted_consoles_share_one_dcu, window_close),
        cmocka_unit_test_teardown(agetty_serves_a_console_to_a_vt100, window_close),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
