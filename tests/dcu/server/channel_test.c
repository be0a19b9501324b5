/* What the link promises of channels, and the program monitor, on a real DCU. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pdu/client/feed.h"
#include "tests/support/loopback.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define HEAD "$timescale 1ns $end $var wire 1 a a $end $var wire 1 b b $end $enddefinitions $end\n"
/* Each variable has two lanes of 64 ids. */
#define CONNECT "connect n2, p0\nconnect n3, p128\n"

static struct loopback loop;

static const char *ask(uint8_t channel, const char *text)
{
    return loopback_send(&loop, channel, text);
}

static void start_on(const char *changes)
{
    shell_write_text("x.vcd", changes);
    loopback_start(&loop);
    loopback_open(&loop, 0, NULL, "x.vcd");
    assert_string_equal(ask(0, CONNECT), "");
}

static void start_on_pulses(void)
{
    start_on(HEAD "#0 0a 0b #10 1a #15 1b #20 0a #25 0b #40 1a #42 0a #100\n");
}

static void attach(uint8_t channel, uint8_t to, uint64_t tick)
{
    struct buffer code = { 0 };

    EMIT(&code, ATTACH, to, tick);
    assert_string_equal(loopback_call(&loop, channel, &code), "");
}

/* Opens a FIFO on the first channels, and returns the end to write to. */
static int start_on_fifo(const char *name, uint8_t channels, uint64_t raw)
{
    assert_int_equal(mkfifo(name, 0600), 0);

    int fd = open(name, O_RDWR);

    loopback_start(&loop);
    for (uint8_t channel = 0; channel < channels; channel++) {
        struct buffer code = { 0 };

        if (raw) {
            EMIT(&code, RAW, raw);
            EMIT(&code, RATE, 1000, 1);
        }
        loopback_open(&loop, channel, &code, name);
    }
    return fd;
}

static void pour(int fd, const char *text)
{
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
}

TEST(each_channel_has_its_own_cursor_panel_and_units)
{
    start_on_pulses();
    loopback_open(&loop, 255, NULL, "x.vcd");
    ask(0, "counters u0, n2\nstart u0, 0\nadvance 50");
    ask(255, "connect n2, p128\ncounters u0, n2\nstart u0, 0\nadvance 18");
    assert_string_equal(ask(0, "stop u0"), "counts u0 from 0 for 50: active 12, pulses 2\n");
    assert_string_equal(ask(255, "stop u0"), "counts u0 from 0 for 18: active 3, pulses 1\n");
    loopback_stop(&loop);
}

TEST(each_unit_has_its_own_start_and_interval)
{
    start_on_pulses();
    assert_string_equal(ask(0, "counters u0, n2\ncounters u1, n3\nstart u0, 25/2\nadvance 17\n"
                               "start u1, 10\nadvance 38"),
                        "counts u0 from 0 for 13: active 3, pulses 1\n"
                        "counts u0 from 13 for 12: active 7, pulses 0\n"
                        "counts u1 from 17 for 10: active 8, pulses 0\n"
                        "counts u1 from 27 for 10: active 0, pulses 0\n"
                        "counts u0 from 25 for 13: active 0, pulses 0\n");
    loopback_stop(&loop);
}

TEST(a_trace_gives_the_start_and_every_change)
{
    start_on(HEAD "#0 0a 0b #10 1a #15 1b #20 $dumpoff xa xb $end #30 $dumpon 1a 1b $end #40 0a");
    assert_string_equal(ask(0, "trace u0, n2 n3\nadvance 12\nstart u0, 0\nadvance never"),
                        "state u0 at 12: 0x01\nstate u0 at 15: 0x03\n"
                        "gap from 20 for 10 \"$dumpoff\"\n"
                        "state u0 at 30: 0x03\nstate u0 at 40: 0x02\n");
    assert_true(loop.status.ended);
    loopback_stop(&loop);
}

TEST(watching_runs_ahead_but_measuring_does_not)
{
    start_on_pulses();
    assert_string_equal(ask(0, "watch u0, n2, all, n3\ncounters u1, n2\nstart u0, 0\nstart u1, 0\n"
                               "look\nlook"),
                        "state u0 at 10: 0x00\nstate u0 at 40: 0x00\n");
    assert_true(loop.status.cursor == 0 && loop.status.watched == 100);
    assert_string_equal(ask(0, "advance 30\nstop u1\nadvance never"),
                        "counts u1 from 0 for 30: active 10, pulses 1\n");
    loopback_stop(&loop);
}

TEST(a_watch_sends_no_more_than_its_share_of_an_interval)
{
    static const char *const ways[] = { "advance never", "look\nadvance never" };

    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        start_on(HEAD "#0 0a 0b #1 1a #2 0a #3 1a #4 0a #11 1a #12 0a #13 1a #14 0a #21 1a\n");
        ask(0, "watch u0, n2, 1, n2\nstart u0, 21/2");
        assert_string_equal(ask(0, ways[i]), "state u0 at 1: 0x01\nstate u0 at 11: 0x01\n");
        loopback_stop(&loop);
    }
}

TEST(a_batch_is_bounded_and_the_rest_follows)
{
    struct buffer code = { 0 };
    struct buffer reply = { 0 };
    struct error err;
    size_t states = 0;

    loopback_start(&loop);
    loopback_open(&loop, 0, NULL, "test:");
    loopback_assemble(&code, "connect n2, p0\ntrace u0, n2\nstart u0, 0\nadvance 50000");
    do {
        master_send(loop.master, 0, code.bytes, code.size);
        code.size = loop.listing.size = 0;
        assert_true(master_await(loop.master, 0, &reply, &err));
        assert_true(reply.size < 70000);
        loopback_take(&loop, &reply);
        for (const char *at = buffer_text(&loop.listing); *at; at = strchr(at, '\n') + 1)
            assert_int_equal(strtoul(at + strlen("state u0 at "), NULL, 10), states++);
    } while (loop.status.unfinished);
    assert_int_equal(states, 50000);
    buffer_free(&code);
    buffer_free(&reply);
    loopback_stop(&loop);
}

TEST(a_program_waits_branches_and_loops)
{
    start_on_pulses();
    assert_string_equal(loopback_run(&loop, 0,
                                     "set r1, 3\n"
                                     "again: wait n2, 20\nif rose\nmark 0\njump on\n"
                                     "rose: mark 1\n"
                                     "on: loop r1, again\n"
                                     "sleep 1\ntest n2\nunless out\nmark 2\n"
                                     "wait n3, never\nended out\nmark 3\n"
                                     "out: mark 4\nhalt\nmark 5"),
                        "mark 1 at 10\nmark 0 at 30\nmark 1 at 40\nmark 2 at 41\nmark 4 at 100\n");
    assert_true(loop.status.halted && loop.status.ended);
    loopback_stop(&loop);
}

TEST(an_endless_program_answers_and_holds_up_no_other_channel)
{
    struct buffer code = { 0 };
    struct buffer reply = { 0 };
    struct error err;

    start_on_pulses();
    instruction_encode_bytes(&code, ISA_STORE, (uint8_t[]){ ISA_JUMP, 0, 0, 0, 0 }, 5);
    EMIT(&code, RUN, TICK_NEVER);
    master_send(loop.master, 0, code.bytes, code.size);
    loopback_open(&loop, 1, NULL, "x.vcd");
    assert_string_equal(ask(1, "advance never\nmark 1"), "mark 1 at 100\n");
    assert_true(master_await(loop.master, 0, &reply, &err));
    loopback_take(&loop, &reply);
    assert_true(loop.status.unfinished);
    assert_string_equal(ask(0, "mark 2"), "mark 2 at 0\n");
    buffer_free(&code);
    buffer_free(&reply);
    loopback_stop(&loop);
}

TEST(an_attached_channel_looks_back_as_far_as_the_backlog)
{
    struct buffer code = { 0 };

    loopback_start(&loop);
    EMIT(&code, BACKLOG, 1 << 20);
    loopback_open(&loop, 0, &code, "test:");
    ask(0, "advance 2000000");
    attach(1, 0, 1900032);
    assert_string_equal(ask(1, "connect n2, p1\ncounters u0, n2\nstart u0, 0\nadvance 1900132\n"
                               "stop u0"),
                        "counts u0 from 1900032 for 100: active 50, pulses 25\n");
    attach(2, 0, 5);
    assert_contains(ask(2, "advance 1900000"), "gap from 5 for ");
    assert_string_equal(ask(0, "mark 0"), "mark 0 at 2000000\n");
    loopback_stop(&loop);
}

TEST(two_channels_on_one_pipe_both_see_all_of_it)
{
    static const char measure[] = "connect n2, p0\ncounters u0, n2\nstart u0, 0\nadvance 4";
    int fd = start_on_fifo("shared", 2, 8);

    pour(fd, "0110");
    assert_string_equal(ask(0, measure), "");
    pour(fd, "101");
    close(fd);
    assert_string_equal(ask(0, "advance never"), "counts u0 from 0 for 7: active 4, pulses 3\n");
    assert_string_equal(ask(1, measure), "");
    assert_string_equal(ask(1, "advance never"), "counts u0 from 0 for 7: active 4, pulses 3\n");
    loopback_stop(&loop);
}

TEST(a_pipe_may_pause_halfway_through_a_tick)
{
    int fd = start_on_fifo("pausing", 1, 0);

    pour(fd, HEAD "#0 0a 0b #10 1a\n");
    assert_string_equal(ask(0, CONNECT "xor n4, n2, n3\ncounters u0, n4\nstart u0, 0\nadvance 10"),
                        "");
    pour(fd, "1b #20 0b #30\n");
    close(fd);
    assert_string_equal(ask(0, "advance never"), "counts u0 from 0 for 30: active 10, pulses 1\n");
    loopback_stop(&loop);
}

TEST(a_long_catalogue_comes_in_pages)
{
    enum { PROBES = 20000 };
    struct feed_source source = { .name = "wide", .raw = PROBES };
    struct error err;

    shell_run(0, "head -c %d /dev/zero >wide", PROBES / 8);
    loopback_start(&loop);

    struct feed *feed = feed_open(loop.master, 0, &source, NULL, (struct feed_listener){ 0 }, &err);

    REQUIRE(feed, "%s", err.text);
    assert_int_equal(probes_entry_count(feed->probes), PROBES);
    for (uint32_t i = 0; i < PROBES; i++)
        assert_int_equal(probes_entry(feed->probes, i)->id, i);
    assert_null(strstr(ask(0, "list 0"), "D19999"));
    assert_string_equal(ask(0, "list 19999\nlist 20000"), "probe p19999 \"D19999\"\n");
    feed_close(feed);
    loopback_stop(&loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_channel_has_its_own_cursor_panel_and_units),
        cmocka_unit_test(each_unit_has_its_own_start_and_interval),
        cmocka_unit_test(a_trace_gives_the_start_and_every_change),
        cmocka_unit_test(watching_runs_ahead_but_measuring_does_not),
        cmocka_unit_test(a_watch_sends_no_more_than_its_share_of_an_interval),
        cmocka_unit_test(a_batch_is_bounded_and_the_rest_follows),
        cmocka_unit_test(a_program_waits_branches_and_loops),
        cmocka_unit_test(an_endless_program_answers_and_holds_up_no_other_channel),
        cmocka_unit_test(an_attached_channel_looks_back_as_far_as_the_backlog),
        cmocka_unit_test(two_channels_on_one_pipe_both_see_all_of_it),
        cmocka_unit_test(a_pipe_may_pause_halfway_through_a_tick),
        cmocka_unit_test(a_long_catalogue_comes_in_pages),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
