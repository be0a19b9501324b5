/* A node's name has one owner at a time, and a viewer never mixes two. */
#include <signal.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/units.h"
#include "pdu/fleet/broker.h"
#include "tests/support/live.h"
#include "tests/support/servers.h"
#include "tests/support/test.h"

#define HISTORY "pdu history $URL,since=1min --for 1min a/p --format json"

/* Node a, whose signal p stays at `level`. It leaves its messages and status in LEVEL.err. */
static pid_t start_twin(int level)
{
    shell_run(0,
              "rm -f %d.err; echo '$timescale 1 ms $end $var wire 1 a p $end $enddefinitions $end "
              "#0 %da #500000' >%d.vcd",
              level, level, level);
    return shell_start("exec pdu publish %d.vcd $URL --node a --spool %d.spool --interval 100ms "
                       "2>%d.err",
                       level, level, level);
}

/* The duties that a viewer sees, each once for as long as it lasts. */
static const char *duties(void)
{
    return shell_run(0,
                     HISTORY " | tee seen | grep -o '\"duty\":[01]' | cut -d: -f2 | uniq | xargs")
        .out;
}

static void await_duty(int level)
{
    shell_eventually("cat *.err >&2; " HISTORY " | grep activity | tail -1 | grep -q '\"duty\":%d'",
                     level);
}

/* Gives the winner's level. */
static int check_one_is_refused(const pid_t twins[2])
{
    shell_eventually("cat *.err >&2; grep -q 'the fleet has a node a already' 0.err 1.err");

    int winner = shell_run(-1, "grep -q already 0.err").status == 0;

    assert_int_equal(shell_finish(twins[!winner], 0), 2);
    await_duty(winner);
    assert_string_equal(duties(), winner ? "1\n" : "0\n");
    servers_check_unbroken("seen", "a/p", 0);
    return winner;
}

TEST(of_two_that_start_together_one_is_refused)
{
    for (int round = 0; round < 3; round++) {
        servers_use_fleet(label_printf("together%d", round).text);
        shell_run(0, "rm -f *.spool*");

        pid_t twins[] = { start_twin(0), start_twin(1) };

        shell_finish(twins[check_one_is_refused(twins)], SIGINT);
    }
}

TEST(of_two_that_start_while_the_server_is_away_one_is_refused)
{
    struct server server = { .port = servers_free_port() };

    setenv("URL", label_printf("nats://127.0.0.1:%u", server.port).text, 1);
    shell_run(0, "rm -f *.spool*");

    pid_t twins[] = { start_twin(0), start_twin(1) };

    shell_eventually("grep -q 'wait in the spool' 0.err && grep -q 'wait in the spool' 1.err");
    server_start(&server, "-js");

    int winner = check_one_is_refused(twins);

    /* What the loser spooled is of a time that the winner has covered. */
    shell_finish(twins[winner], SIGINT);

    pid_t heir = start_twin(!winner);

    await_duty(!winner);
    assert_string_equal(duties(), winner ? "1 0\n" : "0 1\n");
    servers_check_unbroken("seen", "a/p", 1);
    shell_finish(heir, SIGINT);
    shell_finish(server.process, SIGKILL);
}

TEST(an_owner_keeps_its_name_through_an_outage)
{
    struct server server = { 0 };

    server_start(&server, "-js");
    setenv("URL", label_printf("nats://127.0.0.1:%u", server.port).text, 1);
    shell_run(0, "rm -f *.spool*");

    pid_t twins[] = { start_twin(0), 0 };

    await_duty(0);
    shell_finish(server.process, SIGTERM);
    twins[1] = start_twin(1);
    shell_eventually("grep -q 'wait in the spool' 1.err");
    server_start(&server, "-js");
    assert_int_equal(check_one_is_refused(twins), 0);
    shell_finish(twins[0], SIGINT);
    shell_finish(server.process, SIGKILL);
}

TEST(a_frozen_owner_is_replaced_and_sends_no_more)
{
    servers_use_fleet("frozen");
    shell_run(0, "rm -f *.spool*");

    pid_t old = start_twin(0);

    await_duty(0);
    kill(old, SIGSTOP);

    pid_t heir = start_twin(1);

    await_duty(1);
    assert_int_equal(shell_finish(old, SIGCONT), 2);
    shell_run(0, "grep -q 'another publisher took the name a' 0.err");
    assert_string_equal(duties(), "0 1\n");
    servers_check_unbroken("seen", "a/p", 1);
    shell_finish(heir, SIGINT);
}

/* As the first release wrote it, with no claim: 10 ms, all of it high or all low. */
static void append(struct broker *broker, uint64_t origin_ns, const char *spool, unsigned run,
                   unsigned number)
{
    struct error err;
    char *text = memory_format(
        "{\"probetop\":1,\"node\":\"a\",\"groups\":[],\"offers\":[],\"source\":\"x\",\"tick\":"
        "\"1/1000\",\"run\":%u,\"origin\":%" PRIu64 ",\"items\":[{\"display\":1,\"words\":"
        "\"activity p\",\"interval\":\"10/1\",\"signals\":[\"p\"],\"start\":%u,\"end\":%u,"
        "\"covered\":10,\"results\":\"[[%u,0]]\"}],\"spool\":\"%s\",\"number\":%u,\"skew\":0}",
        run, origin_ns, number * 10, number * 10 + 10, run * 10, spool, number);

    REQUIRE(broker_append(broker, "log.a", text, &err) == BROKER_DONE, "%s", err.text);
    free(text);
}

/* The second is a copy of the first machine, with its spool. */
TEST(a_viewer_takes_one_of_two_publishers_that_claim_nothing)
{
    static const char *const spools[] = { "other", "first" };

    for (size_t i = 0; i < COUNT_OF(spools); i++) {
        struct error err;
        struct broker *broker = broker_new(servers_use_fleet(spools[i]), &err);
        uint64_t now_ns = 0;

        REQUIRE(broker && broker_time(broker, &now_ns, &err) == BROKER_DONE, "%s", err.text);
        for (unsigned number = 1; number <= 4; number++) {
            append(broker, now_ns - 1000000000, "first", 1, number);
            append(broker, now_ns - 1000000000, spools[i], 0, number + 1);
        }
        broker_free(broker);
        assert_string_equal(duties(), "1\n");
        assert_int_equal(servers_check_unbroken("seen", "a/p", 0), 4);
        assert_contains(shell_run(0, HISTORY).err, "two publishers have used the name a at once");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_two_that_start_together_one_is_refused),
        cmocka_unit_test(of_two_that_start_while_the_server_is_away_one_is_refused),
        cmocka_unit_test(an_owner_keeps_its_name_through_an_outage),
        cmocka_unit_test(a_frozen_owner_is_replaced_and_sends_no_more),
        cmocka_unit_test(a_viewer_takes_one_of_two_publishers_that_claim_nothing),
    };

    return cmocka_run_group_tests(tests, servers_set_up, shell_tear_down);
}
