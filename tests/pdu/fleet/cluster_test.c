/* A cluster of three servers, with nodes, a viewer and three replicas, while things go wrong. */
#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/units.h"
#include "tests/support/live.h"
#include "tests/support/servers.h"
#include "tests/support/test.h"

enum { SERVERS = 3, REPLICAS = 3 };

#define TAKE_OVER_NS (10 * NS_PER_S)

static struct server servers[SERVERS];
static pid_t replicas[REPLICAS], nodes[2], viewer;

static const char rules[] = "let count = 0\n"
                            "every 400ms do\n"
                            "  count = count + 1\n"
                            "  exec [\"sh\", \"-c\", \"echo {count} >>actions\"]\n"
                            "end\n"
                            "when size(\"a*\") == 0 do\n"
                            "  exec [\"touch\", \"false-alarm\"]\n"
                            "end\n";

static void start_replica(size_t index)
{
    replicas[index] = shell_start(
        "exec pdu run rules.mp $URL --replica guard --interval 200ms 2>>replica%zu.err", index);
}

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    shell_write_text("node.sig", "activity pulse --interval 204.8ms\n");
    shell_write_text("rules.mp", rules);
    servers_start_cluster(servers, SERVERS);
    viewer = live_follow("seen", "activity $URL");
    nodes[0] = servers_publish("test:", "a", "--library node.sig");
    nodes[1] = servers_publish("test:", "b", "--library node.sig");
    live_await_more("seen", "a/pulse", 1);
    for (size_t i = 0; i < REPLICAS; i++)
        start_replica(i);
    return 0;
}

/* It has more patience than most, as two servers that must choose a leader may split the vote. */
static void await_more(const char *file, const char *text)
{
    shell_run(
        0,
        "touch %s; more() { test $(grep -c '%s' %s) -ge $1; }; goal=$(($(grep -c '%s' %s) + 3))\n"
        "for try in $(seq 600); do more $goal && exit; sleep 0.1; done\n"
        "tail -n 5 *.err >&2; exit 1",
        file, text, file, text, file);
}

static void await_progress(void)
{
    await_more("seen", "a/pulse");
    await_more("seen", "b/pulse");
    await_more("actions", "");
}

static unsigned long number_from(const char *line)
{
    return strtoul(shell_run(0, "%s", line).out, NULL, 10);
}

#define LAST_TAKING "grep -o 'with token .*' replica?.err | sort -n -k3 | tail -1"

static size_t acting_replica(void)
{
    return number_from(LAST_TAKING " | cut -c8");
}

/* The server that last said that it leads the stream. */
static size_t leader_of(const char *stream)
{
    unsigned long port =
        strtoul(shell_run(0,
                          "grep 'new stream leader.*-%s' server*.log | sort -k2,3 | "
                          "tail -1 | sed 's/^server//'",
                          stream)
                    .out,
                NULL, 10);

    for (size_t i = 0; i < SERVERS; i++)
        if (servers[i].port == port)
            return i;
    REQUIRE(false, "no server leads the %s", stream);
}

/* Sends the acting replica the signal, and waits for another. */
static size_t depose(int signal)
{
    size_t acting = acting_replica();
    unsigned long token = number_from(LAST_TAKING " | cut -d' ' -f3");
    uint64_t began_ns = clock_now_ns();

    kill(replicas[acting], signal);
    shell_eventually("cat replica*.err >&2; test $(" LAST_TAKING " | cut -d' ' -f3) -gt %lu",
                     token);
    live_await_more("actions", "", 1);

    uint64_t took_ns = clock_now_ns() - began_ns;

    print_message("take-over after %.1f s\n", (double)took_ns / 1e9);
    assert_in_range(took_ns, 0, TAKE_OVER_NS);
    return acting;
}

TEST(the_leading_server_is_killed)
{
    await_progress();

    size_t leader = leader_of("log");

    shell_finish(servers[leader].process, SIGKILL);
    await_progress();
    server_start_member(servers, SERVERS, leader);
    await_progress();
}

/* The log goes on meanwhile, but no node can renew its name, so none may be thought stale. */
TEST(the_server_that_leads_only_the_registers_is_killed)
{
    while (leader_of("log") == leader_of("registers")) {
        server_request(&servers[0], "STREAM.LEADER.STEPDOWN.probetop-main-log", "");
        await_progress();
    }

    size_t leader = leader_of("registers");

    shell_finish(servers[leader].process, SIGKILL);
    await_progress();
    server_start_member(servers, SERVERS, leader);
    await_progress();
    shell_run(1, "grep 'is stale' seen >&2");
}

TEST(a_publisher_is_killed)
{
    shell_finish(nodes[1], SIGKILL);
    nodes[1] = servers_publish("test:", "b", "--library node.sig");
    shell_eventually("cat b.err >&2; grep -q 'node b: it was not publishing' seen");
    await_progress();
}

TEST(the_acting_replica_is_killed)
{
    size_t killed = depose(SIGKILL);

    shell_finish(replicas[killed], 0);
    start_replica(killed);
    await_progress();
}

TEST(the_acting_replica_is_frozen_and_returns)
{
    size_t frozen = depose(SIGSTOP);

    await_progress();
    kill(replicas[frozen], SIGCONT);
    shell_eventually(
        "cat replica%zu.err >&2; sed -n '/another has taken over/,$p' replica%zu.err | "
        "grep -q 'standing by'",
        frozen, frozen);
}

TEST(the_leading_server_is_frozen_and_returns)
{
    size_t leader = leader_of("log");

    kill(servers[leader].process, SIGSTOP);
    await_progress();
    kill(servers[leader].process, SIGCONT);
    await_progress();
}

TEST(nothing_was_lost_or_done_twice)
{
    size_t acting = acting_replica();

    for (size_t i = 1; i <= REPLICAS; i++)
        assert_int_equal(shell_finish(replicas[(acting + i) % REPLICAS], SIGINT), 0);
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        assert_int_equal(shell_finish(nodes[i], SIGINT), 0);
    shell_eventually("grep -q 'node a has left' seen && grep -q 'node b has left' seen");
    assert_int_equal(shell_finish(viewer, SIGINT), 0);
    assert_in_range(servers_check_unbroken("seen", "a/pulse", 0), 30, 10000);
    assert_in_range(servers_check_unbroken("seen", "b/pulse", 1), 30, 10000);
    assert_string_equal(shell_run(0, "sort actions | uniq -d").out, "");

    /* The count went on through every take-over, and what is missing was reported as unknown. */
    shell_run(0, "cat replica*.err >&2; for n in $(seq $(sort -n actions | tail -1)); do "
                 "grep -qx $n actions || grep -q \"echo $n >>.* is unknown\" replica*.err || "
                 "{ echo $n is missing; exit 1; }; done");
    shell_run(1, "cat replica*.err >&2; test -e false-alarm");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_leading_server_is_killed),
        cmocka_unit_test(the_server_that_leads_only_the_registers_is_killed),
        cmocka_unit_test(a_publisher_is_killed),
        cmocka_unit_test(the_acting_replica_is_killed),
        cmocka_unit_test(the_acting_replica_is_frozen_and_returns),
        cmocka_unit_test(the_leading_server_is_frozen_and_returns),
        cmocka_unit_test(nothing_was_lost_or_done_twice),
    };

    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
