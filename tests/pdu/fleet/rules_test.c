/* Programs on a fleet: aggregates, stale nodes, and replicas that take over a rule's state. */
#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/units.h"
#include "tests/support/live.h"
#include "tests/support/servers.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

/* A node whose one signal is high for that many tenths of every 100 ms, for a minute. */
static pid_t start_node(const char *name, unsigned tenths, const char *options)
{
    shell_run(
        0,
        "awk 'BEGIN { print \"$timescale 10 ms $end $var wire 1 a busy $end $enddefinitions $end\";"
        " for (t = 0; t < 6000; t += 10) print \"#\" t, \"1a\", \"#\" t + %u, \"0a\" }' >%s.vcd",
        tenths, name);
    return servers_publish(label_printf("%s.vcd --interval 100ms", name).text, name, options);
}

static void await_line(const char *line)
{
    shell_eventually("tail -n 3 out err >&2; tail -n 1 out | grep -qxF '%s'", line);
}

TEST(aggregates_leave_out_the_nodes_that_are_gone)
{
    servers_use_fleet("sums");
    shell_write_text(
        "sums.mp",
        "every 200ms do\n"
        "  let d = duty(\"@rigs/busy\")\n"
        "  print size(\"@rigs\"), size(\"*\"), size(\"*/busy\"), min(d), max(d), median(d),"
        "    ranked(\"@rigs/*\"), duty(\"b/busy\"), intersection(d, 1, within: 0.125)\n"
        "end\n");

    pid_t nodes[] = { start_node("a", 5, "--group rigs"), start_node("b", 9, "--group rigs"),
                      start_node("c", 4, "--group rigs"), start_node("d", 1, "") };
    pid_t rules = shell_start("exec pdu run sums.mp $URL --interval 200ms >out 2>err");

    await_line("3 4 4 0.4 0.9 0.5 [\"c/busy\", \"a/busy\", \"b/busy\"] 0.9 [0.375, 0.525]");
    shell_finish(nodes[1], SIGKILL);
    await_line("2 3 3 0.4 0.5 0.45 [\"c/busy\", \"a/busy\"] none [0.275, 0.625]");
    shell_run(0, "grep -q 'node b is stale' err");
    nodes[1] = start_node("b", 2, "--group rigs");
    await_line("3 4 4 0.2 0.5 0.4 [\"b/busy\", \"c/busy\", \"a/busy\"] 0.2 [0.275, 0.525]");
    assert_int_equal(shell_finish(rules, SIGINT), 0);

    /* At a prompt, rules run while nothing is typed. */
    window_open(80, 24, "pdu shell $URL");
    window_do("send-keys 'every 1s do print size(\"@rigs\") * 111 end' Enter");
    window_await("333");
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        shell_finish(nodes[i], SIGKILL);

    /* The same rules can be tried on a recording. */
    shell_run(0, "pdu record $URL,since=1min --for 1min lab.dsk");
    shell_write_text("past.mp",
                     "when duty(\"b/busy\") == 0.2 do print max(duty(\"*/busy\")) end\n");
    assert_string_equal(shell_run(0, "pdu run past.mp lab.dsk --interval 100ms").out, "0.5\n");
}

/* The node's intervals are three times the program's, and each of its pulses must count once. */
TEST(a_rule_reads_a_spectrum_of_the_nodes)
{
    servers_use_fleet("fields");
    shell_write_text("wide.sig", "spectrum busy --interval 300ms\n");
    shell_write_text("wide.mp",
                     "let total = 0\n"
                     "when spectrum(\"*/busy\").max_finished == 70ms for 2s do total = 0 end\n"
                     "every 100ms do total += sum(0, spectrum(\"*/busy\").count) end\n"
                     "when spectrum(\"*/busy\").max_finished == 70ms for 5s do\n"
                     "  print abs(total - 30) < 15\n"
                     "  exit\n"
                     "end\n");

    pid_t node = start_node("a", 7, "--library wide.sig");

    assert_string_equal(shell_run(0, "pdu run wide.mp $URL --interval 100ms --for 50s").out,
                        "true\n");
    shell_finish(node, SIGKILL);
}

TEST(the_intersection_masks_wrong_readings)
{
    shell_write_text("agree.mp",
                     "print intersection([[8, 12], [11, 13], [10, 12]], 0)\n"
                     "print intersection([[8, 12], [11, 13], [14, 15]], 0)\n"
                     "print intersection([[8, 12], [11, 13], [140, 150], none], 1)\n"
                     "print intersection([[0, 2], [2, 5], [4, 9], [20, 30], [-9, -8]], 3)\n"
                     "print intersection([20, 21, 99], 1, within: 1), intersection([[1, 2]], 1)\n"
                     "print intersection([20], 0)\n");

    struct shell_result result = shell_run(2, "pdu run agree.mp test:");

    assert_string_equal(result.out, "[11, 12]\nnone\n[11, 12]\n[2, 5]\n[20, 21] none\n");
    assert_contains(result.err, "a number if within: gives its margin");
}

static pid_t start_replica(const char *name)
{
    return shell_start("exec pdu run held.mp $URL --replica held --interval 100ms >>%s 2>&1", name);
}

TEST(a_standby_goes_on_with_variables_and_a_for_under_way)
{
    servers_use_fleet("held");
    shell_write_text("held.mp",
                     "let began = now\nlet ticks = [0, \"a b\", 0.1, -7, none]\nlet same = ticks\n"
                     "exec [\"sh\", \"-c\", \"echo started >>log\"]\n"
                     "let kept = {}\n"
                     "every 100ms do ticks[0] += 1; print \"tick {ticks[0]}\" end\n"
                     "when ticks[0] == 2 do kept = {date(): same, 1: activity(\"a/busy\")} end\n"
                     "when ticks[0] == 44 do\n"
                     "  for key, x in kept do if x == none or [x] != [same] then print x.type\n"
                     "    else print \"kept\", key - date(began), x[0] end end\n"
                     "end\n"
                     "when duty(\"a/busy\") > 0.4 for 3s do\n"
                     "  exec [\"sh\", \"-c\", \"echo '{now - began} {same}' >>log\"]\n"
                     "end\n");

    pid_t node = start_node("a", 5, "");

    shell_eventually("pdu history $URL,since=1min --for 1min a/busy --format csv | grep -q a/busy");

    pid_t first = start_replica("first");

    shell_eventually("cat first >&2; grep -q 'acting, with token 1' first");

    pid_t second = start_replica("second");

    shell_eventually(
        "cat first second >&2; grep -q 'tick 5' first && grep -q 'standing by' second");
    shell_finish(first, SIGKILL);
    shell_eventually("cat first second log >&2; grep -qx 'tick 45' second");
    assert_string_equal(shell_run(0, "cat log").out, "started\n3 s [30, \"a b\", 0.1, -7, none]\n");
    shell_run(1, "grep -x 'tick [1-3]' second");
    shell_run(0, "grep -x 'kept [23]00 ms 4[34]' second && grep -x activity second");

    /* One that is told to stop hands the lease on, and a rule that has fired does not fire again.
     */
    shell_write_text("first", "");
    first = start_replica("first");
    assert_int_equal(shell_finish(second, SIGINT), 0);
    shell_eventually("grep -q 'acting, with token' first");
    live_await_more("first", "tick", 5);
    assert_int_equal(shell_finish(first, SIGINT), 0);
    assert_string_equal(shell_run(0, "wc -l <log").out, "2\n");
    shell_run(0, "echo >>held.mp; pdu run held.mp $URL --replica held --for 1s 2>err");
    shell_run(0, "grep -q 'starting afresh' err && test $(grep -c started log) = 2");
    shell_finish(node, SIGKILL);
}

TEST(a_command_that_a_crash_cut_off_is_reported_and_not_run_again)
{
    servers_use_fleet("crash");
    shell_write_text("crash.mp",
                     "every 300ms do\n"
                     "  print exec [\"sh\", \"-c\", \"echo once >>ran; kill -9 $PPID\"]\n"
                     "  exit\n"
                     "end\n");
    shell_run(128 + SIGKILL, "exec pdu run crash.mp $URL --replica crash");

    struct shell_result heir = shell_run(0, "pdu run crash.mp $URL --replica crash");

    assert_string_equal(heir.out, "false\n");
    assert_contains(heir.err, "the outcome of action crash.1 (exec sh -c ");
    assert_string_equal(shell_run(0, "cat ran").out, "once\n");
}

/* The first holder dies between the ends of two intervals, having seen z before a. */
TEST(a_new_holder_has_the_last_interval_and_in_the_same_order)
{
    servers_use_fleet("order");
    shell_write_text(
        "order.mp",
        "print size(\"*\"), size(\"*/busy\")\n"
        "every 70001us do\n"
        "  print size(\"*\"), names(\"*/busy\"), duty(\"*/busy\")\n"
        "  if size(\"*/busy\") == 2 then\n"
        "    for n in names(\"*/busy\") do\n"
        "      exec [\"sh\", \"-c\", \"echo {n} >>done; mkdir died && kill -9 $PPID\"]\n"
        "    end\n"
        "    exit\n"
        "  end\n"
        "end\n");

    pid_t z = start_node("z", 9, "");
    pid_t first =
        shell_start("exec pdu run order.mp $URL --replica order --interval 200ms >out 2>err");

    await_line("1 [\"z/busy\"] [0.9]");

    pid_t a = start_node("a", 5, "");

    shell_eventually("cat out err >&2; test -d died");
    shell_finish(first, 0);
    assert_string_equal(shell_run(0, "head -n 1 out").out, "none none\n");
    assert_string_equal(shell_run(0, "pdu run order.mp $URL --replica order --interval 200ms").out,
                        "none none\n2 [\"a/busy\", \"z/busy\"] [0.5, 0.9]\n");
    assert_string_equal(shell_run(0, "cat done").out, "a/busy\nz/busy\n");
    shell_finish(a, SIGKILL);
    shell_finish(z, SIGKILL);
}

TEST(pulses_of_a_slow_node_count_once)
{
    servers_use_fleet("slow");
    shell_run(0,
              "awk 'BEGIN { print \"$timescale 10 ms $end $var wire 1 a p $end $enddefinitions "
              "$end #0 0a\"; for (t = 2; t < 100; t += 10) print \"#\" t, \"1a #\" t + 5, \"0a\";"
              " print \"#100\" }' >slow.vcd");
    shell_write_text("slow.mp",
                     "let all = []\nlet held = 0\n"
                     "every 100ms do\n"
                     "  all = all + [pulses(\"s/p\")]\n"
                     "  if all[-1] == none and duty(\"s/p\") == 0.5 then held = held + 1 end\n"
                     "end\n"
                     "finally do print sum(all), held > 0 end\n");
    shell_run(0, "pdu publish slow.vcd $URL --node s --interval 500ms && "
                 "pdu record $URL,since=1min --for 1min slow.dsk");
    assert_string_equal(shell_run(0, "pdu run slow.mp slow.dsk --interval 100ms").out, "10 true\n");
}

/* The holder dies in the outage, so that the standby's wait can be seen: delays only lengthen it.
 */
TEST(an_outage_does_not_count_against_the_lease)
{
    struct server server = { 0 };

    server_start(&server, "-js");
    setenv("URL", label_printf("nats://127.0.0.1:%u", server.port).text, 1);
    shell_write_text("idle.mp", "every 1s do print now end\n");

    pid_t holder = shell_start("exec pdu run idle.mp $URL --replica idle >holder 2>&1");

    shell_eventually("grep -q acting holder");

    pid_t standby = shell_start("exec pdu run idle.mp $URL --replica idle >standby 2>&1");

    shell_eventually("grep -q 'standing by' standby");
    shell_finish(server.process, SIGKILL);
    shell_finish(holder, SIGKILL);
    shell_run(0, "sleep 3"); /* the outage outlasts the lease */

    uint64_t back_ns = clock_now_ns();

    server_start(&server, "-js");
    shell_eventually("cat standby >&2; grep -q acting standby");
    assert_true(clock_now_ns() - back_ns > 2 * NS_PER_S);
    shell_finish(standby, SIGKILL);
    shell_finish(server.process, SIGKILL);
}

TEST(what_cannot_work_on_a_fleet_is_refused)
{
    static const char *const cases[][3] = {
        { "wait \"a/busy\"", "$URL", "wait needs wires" },
        { "print duty(busy)", "$URL", "lately" },
        { "sleep 1s", "$URL --replica r", "use every or when" },
        { "print 1", "test: --replica r", "--replica needs a fleet" },
        { "print 1", "$URL --replica r.s", "will not do as a name" },
        { "call start()", "$URL", "names no node" },
        { "print call_group(\"*/start\")", "test:", "call_group needs a fleet" },
        { "print call_group(\"*/start\", [], count: 0)", "$URL", "how many members" },
        { "print call_group(\"*/start\")", "$URL --restricted", "--restricted" },
    };

    servers_use_fleet("refusals");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_write_text("bad.mp", cases[i][0]);
        assert_contains(shell_run(2, "pdu run bad.mp %s", cases[i][1]).err, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(aggregates_leave_out_the_nodes_that_are_gone, window_close),
        cmocka_unit_test(a_rule_reads_a_spectrum_of_the_nodes),
        cmocka_unit_test(the_intersection_masks_wrong_readings),
        cmocka_unit_test(a_standby_goes_on_with_variables_and_a_for_under_way),
        cmocka_unit_test(a_command_that_a_crash_cut_off_is_reported_and_not_run_again),
        cmocka_unit_test(a_new_holder_has_the_last_interval_and_in_the_same_order),
        cmocka_unit_test(pulses_of_a_slow_node_count_once),
        cmocka_unit_test(an_outage_does_not_count_against_the_lease),
        cmocka_unit_test(what_cannot_work_on_a_fleet_is_refused),
    };

    return cmocka_run_group_tests(tests, servers_set_up, shell_tear_down);
}
