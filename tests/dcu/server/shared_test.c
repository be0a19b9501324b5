/* dcu --listen: many clients at once, and those that misbehave. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "isa/instruction.h"
#include "isa/link/socket.h"
#include "pdu/client/connect.h"
#include "pdu/client/feed.h"
#include "tests/support/live.h"
#include "tests/support/test.h"

/* The test pattern repeats every 2,048 us, so this interval has one result wherever it starts. */
#define WITNESS "activity dcu:link pulse --interval 102.4ms"
#define EXACT "\"length\":0.1024,\"covered\":0.1024,\"active\":0.0264,"

/* A DCU, and a well-behaved client that must notice nothing of what a test does. */
struct scene {
    pid_t dcu, witness;
};

static struct scene open_scene(void)
{
    pid_t dcu = live_listen("test: --backlog 256MB");

    return (struct scene){ dcu, live_follow("witness", WITNESS) };
}

/* All but the source record and the last interval, which the interrupt cut short. */
static void finish_witness(pid_t pdu, const char *name)
{
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    assert_string_equal(shell_run(1, "sed '1d;$d' %s | grep -vF '%s'", name, EXACT).out, "");
}

static void close_scene(struct scene scene)
{
    live_await_more("witness", EXACT, 2);
    finish_witness(scene.witness, "witness");
    assert_int_equal(shell_finish(scene.dcu, SIGTERM), 0);
}

static struct master *connect_client(void)
{
    struct error err;
    struct master *master = connect_master("dcu:link", NULL, NULL, &err);

    REQUIRE(master, "%s", err.text);
    return master;
}

static struct feed *open_feed(struct master *master, uint8_t channel, const char *name,
                              struct error *err)
{
    return feed_open(master, channel, &(struct feed_source){ .name = name }, NULL,
                     (struct feed_listener){ 0 }, err);
}

static int connect_socket(void)
{
    struct error err;
    int fd = socket_connect("link", &err);

    REQUIRE(fd >= 0, "%s", err.text);
    return fd;
}

TEST(thirty_two_clients_measure_at_once)
{
    pid_t dcu = live_listen("test: --backlog 256MB");
    pid_t clients[32];

    for (size_t i = 0; i < COUNT_OF(clients); i++)
        clients[i] = live_follow(label_printf("client%zu", i).text, WITNESS);
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        shell_eventually("test $(grep -cF '%s' client%zu) -ge 3", EXACT, i);
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        finish_witness(clients[i], label_printf("client%zu", i).text);
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(a_stalled_client_holds_up_no_one)
{
    struct scene scene = open_scene();
    pid_t stalled = live_follow("stalled", WITNESS);

    kill(stalled, SIGSTOP);
    live_await_more("witness", EXACT, 5);
    kill(stalled, SIGCONT);
    live_await_more("stalled", EXACT, 5);
    finish_witness(stalled, "stalled");
    close_scene(scene);
}

TEST(a_client_that_falls_out_of_the_backlog_gets_a_gap)
{
    pid_t dcu = live_listen("test: --backlog 200kB");
    pid_t stalled = live_follow("stalled", "activity dcu:link high --interval 10ms");

    live_await_more("stalled", "activity", 1);
    kill(stalled, SIGSTOP);
    shell_run(0, "pdu activity dcu:link high --for 600ms");
    kill(stalled, SIGCONT);
    shell_eventually("grep -q \"no longer in the DCU's backlog\" stalled");
    assert_int_equal(shell_finish(stalled, SIGINT), 0);

    struct live_totals totals = live_total("stalled", "high");

    assert_true(totals.gap_length > 0.4);
    assert_true(fabs(totals.active + totals.gap_length - totals.length) < 1e-9);
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(a_client_that_sends_garbage_is_dropped)
{
    struct scene scene = open_scene();
    int fd = connect_socket();
    uint8_t garbage[10000];

    for (size_t i = 0; i < sizeof garbage; i++)
        garbage[i] = (uint8_t)(i * i >> 3);
    assert_int_equal(write(fd, garbage, sizeof garbage), sizeof garbage);
    shell_eventually("grep -q 'dropped process %d .*garbage' log", getpid());
    close(fd);
    close_scene(scene);
}

TEST(the_65th_client_is_turned_away_and_silent_ones_are_dropped)
{
    struct scene scene = open_scene();
    int fds[64];

    live_await_more("witness", EXACT, 1);
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fds[i] = connect_socket();
    shell_eventually("grep -q 'turned a client away: 64 are connected' log");
    shell_eventually("test $(grep -c 'sent no greeting' log) = 63");
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        close(fds[i]);
    close_scene(scene);
}

TEST(a_client_that_asks_and_never_listens_is_dropped)
{
    static const uint8_t filler[60000];
    struct scene scene = open_scene();
    int fd = connect_socket();
    struct buffer code = { 0 };
    struct link link;

    link_open(&link, fd, fd);
    link_send_hello(&link, 0, &(struct hello){ ISA_VERSION, LINK_PAYLOAD_MAX, 1 });
    instruction_encode_bytes(&code, ISA_ECHO, filler, sizeof filler);
    link_send(&link, &(struct packet){ .sequence = 1, .payload = code.bytes, .size = code.size });
    for (int i = 0; i < 100000 && !link.closed; i++) { /* each repeat gets the whole answer again */
        link_send(&link, &(struct packet){ .sequence = 1 });
        usleep(200);
    }
    shell_eventually("grep -q 'did not listen' log");
    link_close(&link);
    buffer_free(&code);
    close_scene(scene);
}

static void add_bursts(struct buffer *code, uint16_t count)
{
    for (uint16_t node = 2; node < 2 + count; node++)
        EMIT(code, BURST, node, ISA_LOW, ISA_BURST_RISES, 1000);
}

TEST(a_client_gets_only_its_quota_of_memory)
{
    struct scene scene = open_scene();
    struct master *master = connect_client();
    struct error err;
    struct feed *first = open_feed(master, 0, "dcu:link", &err);
    struct feed *second = open_feed(master, 1, "dcu:link", &err);
    struct buffer program = { 0 };

    REQUIRE(first && second, "%s", err.text);
    add_bursts(feed_code(first), 200);
    assert_true(feed_call(first, &err));

    add_bursts(&program, 200);
    instruction_encode_bytes(feed_code(second), ISA_STORE, program.bytes, program.size);
    assert_false(feed_call(second, &err));
    assert_contains(err.text, "256 MiB");

    feed_close(first);
    instruction_encode_bytes(feed_code(second), ISA_STORE, program.bytes, program.size);
    assert_true(feed_call(second, &err));
    feed_close(second);

    struct feed *third = open_feed(master, 2, "dcu:link", &err);

    for (uint64_t unit = 0; unit < 8; unit++) {
        EMIT(feed_code(third), QUEUE, unit, ISA_LOW, ISA_HIGH);
        EMIT(feed_code(third), FREE, unit);
    }
    assert_true(feed_call(third, &err));
    feed_close(third);
    buffer_free(&program);
    master_free(master);
    close_scene(scene);
}

TEST(a_client_that_spins_on_every_channel_is_dropped_past_the_last)
{
    struct scene scene = open_scene();
    struct master *master = connect_client();
    struct buffer spin = { 0 };
    struct feed *feeds[32];
    struct error err;

    EMIT(&spin, JUMP, 0);
    for (size_t i = 0; i < COUNT_OF(feeds); i++) {
        feeds[i] = open_feed(master, (uint8_t)i, "dcu:link", &err);
        REQUIRE(feeds[i], "%s", err.text);
        instruction_encode_bytes(feed_code(feeds[i]), ISA_STORE, spin.bytes, spin.size);
    }
    for (size_t i = 0; i < 20 * COUNT_OF(feeds); i++) {
        assert_true(feed_await(feeds[i % COUNT_OF(feeds)], &err));
        feed_run(feeds[i % COUNT_OF(feeds)], TICK_NEVER);
    }
    assert_null(open_feed(master, COUNT_OF(feeds), "dcu:link", &err));
    shell_eventually("grep -q 'too many channels' log");
    for (size_t i = 0; i < COUNT_OF(feeds); i++)
        feed_close(feeds[i]);
    buffer_free(&spin);
    master_free(master);
    close_scene(scene);
}

TEST(a_client_whose_request_is_too_long_is_dropped)
{
    static uint8_t request[2 << 20];
    struct scene scene = open_scene();
    struct master *master = connect_client();
    struct buffer reply = { 0 };
    struct error err;

    master_send(master, 0, request, sizeof request);
    assert_false(master_await(master, 0, &reply, &err));
    shell_eventually("grep -q 'too long' log");
    master_free(master);
    close_scene(scene);
}

TEST(a_full_dcu_turns_clients_away_until_one_leaves)
{
    pid_t dcu = live_listen("test:");
    struct master *masters[64];
    struct error err;

    for (size_t i = 0; i < COUNT_OF(masters); i++) {
        masters[i] = connect_client();

        struct feed *feed = open_feed(masters[i], 0, "dcu:link", &err);

        REQUIRE(feed, "client %zu: %s", i, err.text);
        feed_close(feed);
    }
    assert_contains(shell_run(2, "pdu probes dcu:link").err, "all the clients that it takes");
    for (size_t i = 0; i < COUNT_OF(masters); i++)
        master_free(masters[i]);
    shell_eventually("pdu probes dcu:link");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

static const char vcd[] = "$timescale 1ms $end $var wire 1 ! secret $end $enddefinitions $end\n"
                          "#0 0! #1 1! #2\n";

TEST(every_name_opens_the_served_source)
{
    pid_t dcu = live_listen("test:");
    struct master *master = connect_client();
    struct error err;

    shell_write_text("other.vcd", vcd);

    struct feed *feed = open_feed(master, 0, "other.vcd", &err);

    REQUIRE(feed, "%s", err.text);
    assert_string_equal(feed->info.format, "test pattern");
    assert_int_equal(feed->info.kind, SOURCE_LIVE);
    assert_true(feed->info.utc_ns > 0);
    feed_close(feed);
    master_free(master);
    assert_contains(shell_run(0, "pdu probes dcu:link --raw 8 --rate 1MHz").err, "are not used");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(a_served_file_plays_in_slices_without_losing_an_edge)
{
    FILE *file = fopen("square.vcd", "w");

    REQUIRE(file, "cannot write square.vcd");
    fputs("$timescale 1ms $end $var wire 1 ! a $end $enddefinitions $end\n", file);
    for (int tick = 0; tick < 600000; tick += 4)
        fprintf(file, "#%d 1!\n#%d 0!\n", tick, tick + 1);
    fclose(file);

    pid_t dcu = live_listen("square.vcd");

    /* Flat out, its ten minutes would have been over before this began. */
    assert_contains(shell_run(0, "pdu activity dcu:link a --for 400ms --format json").out,
                    "\"covered\":0.4,\"active\":0.1,");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(the_dcu_ends_with_its_source)
{
    shell_write_text("short.vcd", vcd);
    assert_contains(shell_run(0, "dcu --listen link short.vcd").err, "short.vcd has ended");
    assert_contains(shell_run(2, "dcu --listen link absent.vcd").err, "absent.vcd: cannot open");
    shell_run(1, "test -e link");
}

TEST(outputs_need_the_dcu_s_leave)
{
    pid_t dcu = live_listen("test:");

    shell_write_text("set.s", "mark 1\noutput \"high\", 0\n");
    assert_contains(shell_run(2, "pdu asm set.s dcu:link").err,
                    "set.s:2: this DCU lets no client set outputs; start it with --allow-outputs");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);

    dcu = live_listen("test: --allow-outputs");
    assert_contains(shell_run(2, "pdu asm set.s dcu:link").err, "this source has no outputs");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
}

TEST(the_socket_is_its_owner_s_unless_a_group_is_named)
{
    pid_t dcu = shell_start("umask 0; exec dcu --listen link test:");

    shell_eventually("pdu probes dcu:link");
    assert_string_equal(shell_run(0, "stat -c %%a link").out, "600\n");
    assert_int_equal(shell_finish(dcu, SIGINT), 0);

    /* The last of our groups, or one that root is not in. */
    shell_run(0, "if [ $(id -u) = 0 ]; then echo daemon; else id -Gn | sed 's/.* //'; fi >group");
    dcu = live_listen("test: --group $(cat group)");
    shell_run(0, "test \"$(stat -c '%%a %%G' link)\" = \"660 $(cat group)\"");
    assert_int_equal(shell_finish(dcu, SIGTERM), 0);
    assert_contains(shell_run(2, "dcu --listen link test: --group no-such").err, "no group");
    shell_run(1, "test -e link");
}

TEST(only_a_dead_dcu_s_socket_is_replaced)
{
    pid_t dcu = live_listen("test:");

    assert_contains(shell_run(2, "dcu --listen link test:").err, "link is in use");
    shell_run(0, "pdu probes dcu:link");
    shell_finish(dcu, SIGKILL);
    assert_contains(shell_run(2, "pdu probes dcu:link").err, "no DCU listens on link");
    assert_int_equal(shell_finish(live_listen("test:"), SIGTERM), 0);

    shell_write_text("notes", "precious\n");
    assert_contains(shell_run(2, "dcu --listen notes test:").err, "notes exists");
    assert_string_equal(shell_run(0, "cat notes").out, "precious\n");
}

TEST(wrong_arguments_are_named)
{
    assert_contains(shell_run(2, "dcu --listen link").err, "dcu --listen PATH SOURCE");
    assert_contains(shell_run(2, "dcu --listen link test: --fast").err, "\"--fast\"");
    assert_contains(shell_run(2, "dcu --listen link test: --backlog much").err, "--backlog");
    assert_contains(shell_run(2, "dcu --listen $(printf %%0200d 0) test:").err, "107 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thirty_two_clients_measure_at_once),
        cmocka_unit_test(a_stalled_client_holds_up_no_one),
        cmocka_unit_test(a_client_that_falls_out_of_the_backlog_gets_a_gap),
        cmocka_unit_test(a_client_that_sends_garbage_is_dropped),
        cmocka_unit_test(the_65th_client_is_turned_away_and_silent_ones_are_dropped),
        cmocka_unit_test(a_client_that_asks_and_never_listens_is_dropped),
        cmocka_unit_test(a_client_gets_only_its_quota_of_memory),
        cmocka_unit_test(a_client_that_spins_on_every_channel_is_dropped_past_the_last),
        cmocka_unit_test(a_client_whose_request_is_too_long_is_dropped),
        cmocka_unit_test(a_full_dcu_turns_clients_away_until_one_leaves),
        cmocka_unit_test(every_name_opens_the_served_source),
        cmocka_unit_test(a_served_file_plays_in_slices_without_losing_an_edge),
        cmocka_unit_test(the_dcu_ends_with_its_source),
        cmocka_unit_test(outputs_need_the_dcu_s_leave),
        cmocka_unit_test(the_socket_is_its_owner_s_unless_a_group_is_named),
        cmocka_unit_test(only_a_dead_dcu_s_socket_is_replaced),
        cmocka_unit_test(wrong_arguments_are_named),
    };

    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
