/* Acting on real instrumented programs through their nodes: the job service of examples/. */
#include <signal.h>
#include <stdlib.h>

#include "tests/support/live.h"
#include "tests/support/servers.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

#define LIBRARY "--library $ROOT/examples/jobs.sig "

/* Each machine's programs are seen only by its own publisher. */
static pid_t start_program(const char *machine, const char *arguments)
{
    return shell_start("PROBETOP_SHM=$HOME/%s PATH=$(dirname $(command -v pdu))/examples:$PATH "
                       "exec jobserver %s >>work",
                       machine, arguments);
}

static pid_t start_machine(const char *machine, const char *options)
{
    return shell_start(
        "PROBETOP_SHM=$HOME/%s exec pdu publish soft: $URL --node %s --group jobs " LIBRARY
        "%s 2>>%s.err",
        machine, machine, options, machine);
}

static void await_offer(pid_t server)
{
    shell_eventually("cat *.err >&2; pdu nodes $URL | grep -q 'jobserver.%d.start'", server);
}

TEST(a_rule_sets_an_output_that_a_node_offers)
{
    struct pty port = pty_plug("port");

    servers_use_fleet("outputs");
    shell_run(0, "cc -D_GNU_SOURCE -shared -fPIC \"$ROOT/tests/preload/modem_loop.c\" -o loop.so");
    shell_write_text("set.mp", "print set \"rig/RTS\" to number(args[0])\n"
                               "print set \"rig/DTR\" to 1\n");

    pid_t node = shell_start("LD_PRELOAD=./loop.so exec pdu publish serial:port $URL --node rig "
                             "--interval 100ms --offer RTS 2>rig.err");
    pid_t viewer = live_follow("seen", "activity $URL rig/CTS");

    servers_await_node("offers: RTS");
    for (int level = 1; level >= 0; level--) {
        struct shell_result result = shell_run(0, "pdu run set.mp $URL -- %d", level);

        assert_string_equal(result.out, "true\nfalse\n");
        assert_contains(result.err, "set rig/DTR: the node does not offer that");
        shell_eventually("tail -1 seen | grep -q '\"duty\":%d,'", level);
    }
    assert_int_equal(shell_finish(viewer, SIGINT), 0);
    assert_int_equal(shell_finish(node, SIGINT), 0);
    pty_unplug(&port);
}

TEST(a_node_offers_only_what_it_is_told_to)
{
    servers_use_fleet("offers");

    pid_t all[] = { start_program("shut", ""), start_program("open", ""), start_machine("shut", ""),
                    start_machine("open", "--offer '*.submit,*.start' --allow-levels") };

    await_offer(all[1]);
    servers_await_node("shut: live");
    assert_contains(shell_run(1, "pdu call $URL shut/jobserver.%d.submit x 9", all[0]).err,
                    "the node does not offer that; start its publisher with --offer");
    assert_contains(shell_run(1, "pdu call $URL open/jobserver.%d.suspend 1", all[1]).err,
                    "does not offer");
    assert_contains(shell_run(1, "pdu call $URL '*/*.submit' x none").err, "it returned false");
    assert_contains(shell_run(1, "pdu call $URL gone/x.submit").err, "called off");
    shell_run(0, "pdu call $URL '@jobs/*.submit' 'a b' 99");
    shell_run(0, "grep job work >&2; test \"$(grep job work)\" = 'server %d takes job a b'",
              all[1]);

    pid_t viewer = live_follow("seen", "activity $URL 'open/*'");

    live_await_more("seen", "\"value\":1}", 1);
    assert_contains(shell_run(2, "pdu level $URL 'shut/*' off").err, "--allow-levels");
    assert_contains(shell_run(2, "pdu level $URL 'open/nothing*' off").err, "no program's probe");
    shell_run(0, "pdu level $URL 'open/*.load' off");
    live_await_more("seen", "\"value\":null}", 2);
    window_open(100, 30, "pdu $URL");
    window_await("jobserver");
    window_press("':level open/*.load summary' Enter", "The level of open/*.load is summary");
    live_await_more("seen", "\"value\":1}", 1);
    window_press("q", "status 0");
    assert_int_equal(shell_finish(viewer, SIGINT), 0);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        shell_finish(all[i], SIGTERM);
}

TEST(a_group_actuator_moves_on_when_a_member_fails)
{
    servers_use_fleet("group");

    pid_t all[] = { start_program("g1", ""),
                    start_program("g2", ""),
                    start_program("g3", ""),
                    start_machine("g1", "--offer '*'"),
                    start_machine("g2", "--offer '*'"),
                    start_machine("g3", "--offer '*'") };

    for (size_t i = 0; i < 3; i++)
        await_offer(all[i]);
    shell_write_text(
        "group.mp",
        "every 250ms do\n"
        "  print call_group(\"@jobs/*.submit\", [\"one\", 99], prefer: [\"g3\", \"g2\"])\n"
        "  exec [\"kill\", \"-STOP\", args[0]]\n"
        "  print call_group(\"@jobs/*.submit\", [\"two\", 99], count: 2, prefer: [\"g2\"])\n"
        "  exec [\"kill\", \"-CONT\", args[0]]\n"
        "  print call_group(\"@jobs/*.submit\", [\"all\", 99], count: 4)\n"
        "  exit\n"
        "end\n");

    struct shell_result result = shell_run(0, "pdu run group.mp $URL -- %d", all[4]);

    assert_string_equal(result.out, "true\ntrue\nfalse\n");
    assert_contains(result.err, "the node did not answer, and the action was called off");
    assert_string_equal(
        shell_run(0,
                  "grep -E 'job (one|two|all)' work | sed 's/server %d/g1/; s/server %d/g2/; "
                  "s/server %d/g3/; s/ takes job /:/' | xargs",
                  all[0], all[1], all[2])
            .out,
        "g3:one g1:two g3:two g1:all g2:all g3:all\n");
    for (size_t i = 0; i < COUNT_OF(all); i++)
        shell_finish(all[i], SIGTERM);
}

TEST(the_job_service_manages_itself)
{
    servers_use_fleet("service");
    shell_write_text("work", "");

    pid_t all[] = { start_program("m1", ""), start_program("m2", ""),
                    start_program("m2", "launcher"), start_machine("m1", "--offer 'jobserver.*'"),
                    start_machine("m2", "--offer 'jobserver.*'") };

    await_offer(all[0]);
    await_offer(all[1]);

    pid_t rules = shell_start("exec pdu run $ROOT/examples/jobs.mp $URL --replica jobs --interval "
                              "250ms -- 1s >said 2>&1");

    shell_eventually("cat said >&2; grep -q 'started a server: there were 2' said");
    shell_eventually("cat work >&2; test $(pdu nodes $URL | grep -o '[.]start' | wc -l) -ge 3");
    shell_run(0,
              "for job in 1 2 3; do pdu call $URL m2/jobserver.%d.submit i$job 999 || exit; done",
              all[1]);
    shell_run(
        0,
        "for job in 1 2 3 4 5 6 7; do PROBETOP_SHM=$HOME/m1 pdu call soft: submit j$job 999; done");
    shell_eventually(
        "cat said work >&2; test $(grep -c 'moved a job from m1/jobserver.%d' said) -ge 2", all[0]);

    /* The least loaded is the new one, though it is the last by its name. */
    shell_run(1, "cat work >&2; grep -m 1 'goes on with job j' work | grep -E 'server (%d|%d) '",
              all[0], all[1]);
    shell_run(0,
              "for job in 1 2 3 4 5 6; do pdu call $URL '@jobs/*.submit' k$job 999 & done; wait");
    shell_eventually("cat said >&2; grep -q 'started a server: the median load is' said");
    shell_eventually("cat work >&2; test $(grep -c 'is up' work) -ge 4");
    assert_int_equal(shell_finish(rules, SIGINT), 0);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        shell_finish(all[i], SIGTERM);
}

TEST(the_demo_opens_the_console_on_four_rigs)
{
    window_open(100, 30, "$ROOT/examples/fleet-demo");
    window_await("rig4");
    window_press("s", "Nodes: 4 live");
    window_press("q", "status 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_sets_an_output_that_a_node_offers),
        cmocka_unit_test_teardown(a_node_offers_only_what_it_is_told_to, window_close),
        cmocka_unit_test(a_group_actuator_moves_on_when_a_member_fails),
        cmocka_unit_test(the_job_service_manages_itself),
        cmocka_unit_test_teardown(the_demo_opens_the_console_on_four_rigs, window_close),
    };

    return cmocka_run_group_tests(tests, servers_set_up, shell_tear_down);
}
