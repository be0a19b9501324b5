/* pdu publish, and what the commands make of it: exact results, the spool, and refusals. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "pdu/fleet/broker.h"
#include "tests/support/live.h"
#include "tests/support/servers.h"
#include "tests/support/test.h"

/* What has been published in the last minute, as the nodes sent it. */
#define PAST "$URL,since=1min --for 1min"
#define FIGURES "grep -o '\"length\":.*'"

static void write_library(void)
{
    shell_write_text("node.sig", "activity cpu1.busy cpu2.busy --interval 100ms\n");
}

/* Pulses of the given width, one every 10 ms for half a second, in ticks of `unit`. */
static void write_pulses(const char *path, const char *unit, unsigned tick_ns, unsigned width_us)
{
    struct buffer text = { 0 };

    buffer_printf(&text,
                  "$timescale %s $end $var wire 1 a irq $end $var wire 1 b idle $end\n"
                  "$var wire 2 c mode $end $enddefinitions $end\n#0 0a 0b b01 c\n",
                  unit);
    for (unsigned i = 0; i < 50; i++)
        buffer_printf(&text, "#%u 1a\n#%u 0a\n", (i * 10000 + 1000) * 1000 / tick_ns,
                      (i * 10000 + 1000 + width_us + i) * 1000 / tick_ns);
    buffer_printf(&text, "#%u\n", 500000000 / tick_ns);
    shell_write_text(path, buffer_text(&text));
    buffer_free(&text);
}

TEST(a_viewer_gets_exactly_what_the_node_measured)
{
    servers_use_fleet("exact");
    write_library();
    shell_run(0, "pdu publish sim:dualcpu $URL --node a --library node.sig --for 600ms");
    shell_run(0, "pdu activity sim:dualcpu cpu2.busy --interval 100ms --for 600ms --format json "
                 "| " FIGURES " >near");
    shell_run(0, "pdu history " PAST " '*/cpu2.busy' --format json >far.json");
    shell_run(0, "test $(wc -l <near) = 6 && " FIGURES " far.json | cmp - near");
    assert_int_equal(servers_check_unbroken("far.json", "a/cpu2.busy", 0), 6);
    shell_run(0, "grep -q '\"type\":\"alert\".*node a has left' far.json");
}

TEST(spectra_and_word_maps_merge_across_nodes_with_other_ticks)
{
    servers_use_fleet("merge");
    write_pulses("quick.vcd", "1 ns", 1, 100);
    write_pulses("slow.vcd", "1 us", 1000, 2000);
    shell_write_text("node.sig", "spectrum irq --bin 100us --interval 100ms\n"
                                 "wordmap mode --on irq --interval 100ms\n"
                                 "state mode --trigger irq\n");

    pid_t quick = servers_publish("quick.vcd", "quick", "--library node.sig --group rigs");

    shell_run(0, "pdu publish slow.vcd $URL --node slow --library node.sig");
    assert_int_equal(shell_finish(quick, 0), 0);

    /* 100 to 149 us, and 2,000 to 2,049: a mean of the nodes' medians would be near 1,074 us. */
    const char *out = shell_run(0, "pdu spectrum " PAST " '*/irq' --format json").out;

    assert_contains(out, "\"bins\":[0,50,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,50,0,");
    assert_contains(out, "\"count\":100,\"min\":0.0001,\"max\":0.002049,\"mean\":0.0010745,"
                         "\"stddev\":0.00095010959");
    assert_contains(out, "\"p50\":0.000149,");
    assert_contains(out, "\"p99\":0.00204");
    assert_contains(shell_run(0, "pdu spectrum " PAST " @rigs/irq --format json").out,
                    "\"count\":50,\"min\":0.0001,\"max\":0.000149,");

    struct shell_result other = shell_run(0, "pdu spectrum " PAST " '*' --bin 700us --format json");

    assert_contains(other.out, "\"bins\":[50,0,50,0,");
    assert_null(strstr(other.err, "other bins")); /* every duration is known, so none is lost */
    assert_contains(shell_run(0, "pdu wordmap " PAST " '*/mode' --on irq --format json").out,
                    "\"value\":\"0x1\",\"count\":100}");
    assert_contains(shell_run(0, "pdu state " PAST " 'slow/*' --trigger irq --format json").out,
                    "\"values\":{\"slow/mode\":\"0x1\"}");
}

static unsigned log_bytes(const char *fleet)
{
    return (unsigned)strtoul(
        shell_run(0, "cat store*/jetstream/*/streams/probetop-%s-log/msgs/*.blk | wc -c", fleet)
            .out,
        NULL, 10);
}

TEST(unchanged_values_are_left_out_and_filled_in_again)
{
    static const char *const fleets[] = { "whole", "changes" };
    pid_t nodes[2];

    shell_write_text("node.sig", "activity --interval 20.48ms\n");
    for (size_t i = 0; i < 2; i++) {
        servers_use_fleet(fleets[i]);
        nodes[i] = servers_publish("test:", "a",
                                   i ? "--library node.sig --for 512ms --changes"
                                     : "--library node.sig --for 512ms");
    }
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(shell_finish(nodes[i], 0), 0);
        servers_use_fleet(fleets[i]);
        shell_run(0, "pdu history " PAST " '*' --format json | " FIGURES " >%s", fleets[i]);
    }
    shell_run(0, "test $(wc -l <whole) -ge 100 && cmp whole changes");
    assert_in_range(log_bytes("changes"), 1, log_bytes("whole") * 4 / 5);
}

TEST(only_intervals_that_meet_a_condition_are_sent_and_the_one_after)
{
    servers_use_fleet("only");
    shell_write_text("hot.vcd", "$timescale 1 ms $end $var wire 1 a hot $end $enddefinitions $end\n"
                                "#0 0a #100 1a #200 0a #400\n");
    shell_run(0, "pdu publish hot.vcd $URL --node a --interval 50ms --only 'hot > 90%%'");
    assert_string_equal(
        shell_run(0, "pdu history " PAST " a/hot --format csv | cut -d, -f9 | xargs").out,
        "duty 1 1 0\n");
    assert_contains(shell_run(2, "pdu publish hot.vcd $URL --node a --only 'hat > 1%%'").err,
                    "--only: hot.vcd has no duty of \"hat\"; did you mean hot?");
}

TEST(what_a_condition_leaves_out_is_a_gap_and_other_displays_are_whole)
{
    servers_use_fleet("holes");
    shell_write_text("hot.vcd",
                     "$timescale 1 ms $end $var wire 1 a hot $end $var wire 1 b high $end\n"
                     "$var wire 1 c other $end $enddefinitions $end\n"
                     "#0 0a 1b 1c #150 1a #200 0a #400\n");
    shell_write_text("node.sig", "activity hot high\nactivity other\n");
    shell_run(
        0,
        "pdu publish hot.vcd $URL --node a --library node.sig --interval 50ms --only 'hot > 90%%'");
    shell_run(0, "pdu history " PAST " a/high --format json >far.json");
    assert_string_equal(
        shell_run(0, "grep -o '\"length\":[0-9.]*' far.json | cut -d: -f2 | xargs").out,
        "0.05 0.1 0.05 0.05 0.05 0.1\n");
    assert_string_equal(shell_run(0, "grep -c 'left out by --only' far.json").out, "4\n");
    assert_contains(shell_run(0, "pdu activity " PAST " a/high").err,
                    "(node a: display 1 left out by --only)");
    shell_run(0, "pdu record " PAST " holes.dsk");
    assert_contains(shell_run(0, "pdu activity " PAST " a/other --format json").out,
                    "\"covered\":0.4,\"active\":0.4,");
    assert_contains(shell_run(0, "pdu activity holes.dsk a/other --format json").out,
                    "\"covered\":0.4,\"active\":0.4,");
}

TEST(states_do_not_flood_the_log)
{
    static const char *const cases[][2] = {
        { "", "0\n" },
        { "state count --trigger ack\n", "32\n" },
        { "activity pulse\nstate count --trigger ack --count 3\n", "6\n" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        servers_use_fleet(label_printf("states%zu", i).text);
        shell_write_text("node.sig", cases[i][0]);
        shell_run(0,
                  "pdu publish test: $URL --node a --library node.sig --interval 50ms --for 100ms");
        shell_run(0, "pdu record " PAST
                     " states.dsk --force && pdu play states.dsk --format json >all");
        assert_string_equal(shell_run(-1, "grep -c '\"type\":\"state\"' all").out, cases[i][1]);
    }
    shell_run(0, "pdu record test: plain.dsk --for 2s && pdu play plain.dsk --format json >all");
    assert_string_equal(shell_run(0, "grep -c '\"type\":\"state\"' all").out, "32\n");
}

TEST(a_published_file_is_recorded_as_it_goes)
{
    servers_use_fleet("killed");
    shell_write_text("long.vcd", "$timescale 1 ms $end $var wire 1 a p $end $enddefinitions $end\n"
                                 "#0 0a #50 1a #200000\n");
    shell_write_text("node.sig", "activity --interval 100ms\n");

    pid_t node = servers_publish("long.vcd", "a", "--library node.sig --record killed.dsk");
    const char *rows = "$(pdu play killed.dsk --format csv | wc -l)";

    shell_eventually("[ %s -gt 5 ]", rows);
    assert_int_equal(shell_finish(node, SIGKILL), 128 + SIGKILL);
    shell_run(0, "[ %s -gt 5 ] && [ %s -lt 400 ]", rows, rows);
}

/* A minute and more of each is left, and none of it may be sent, recorded or counted. */
TEST(an_interrupt_ends_a_paced_source_where_it_stands)
{
    static const char *const sources[] = { "long.vcd", "long.vcd --start 100s",
                                           "sim:dualcpu --for 100s" };

    shell_write_text("long.vcd", "$timescale 1 ms $end $var wire 1 a p $end $enddefinitions $end\n"
                                 "#0 0a #50 1a #200000\n");
    shell_write_text("node.sig", "activity --interval 100ms\n");
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        servers_use_fleet(label_printf("paced%zu", i).text);

        pid_t node = servers_publish(sources[i], "a", "--library node.sig --record p.dsk --force");

        shell_eventually("pdu history " PAST " '*' --format json | grep -c activity | grep -q ..");
        assert_int_equal(shell_finish(node, SIGINT), 2);
        shell_run(0, "tail -1 a.err | grep -q 'interrupted at'");
        shell_run(0, "pdu activity " PAST " --format csv | cut -d, -f7 | sort -u >far &&"
                     "pdu activity p.dsk --format csv | cut -d, -f7 | sort -u | cmp - far");
        assert_in_range(strtod(shell_run(0, "grep '^[0-9]' far").out, NULL) * 10, 1, 400);
        shell_run(0, "pdu history " PAST " '*' --format csv | awk -F, '$5 + $6 > 60.3 { exit 1 }'");
    }
}

TEST(an_interrupt_ends_programs_recordings_and_measurements_where_they_stand)
{
    static const char *const commands[] = {
        "run tick.mp test: --for 100s --speed 1 --interval 100ms --record p.dsk",
        "record test: p.dsk --interval 100ms", "activity test: --interval 100ms --record p.dsk"
    };

    shell_write_text("tick.mp", "every 100ms do print duty(pulse) end\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell_run(0, "rm -f p.dsk*");

        pid_t process = shell_start("exec pdu %s >out 2>&1", commands[i]);

        shell_eventually("pdu play p.dsk --format json | grep -q activity");
        assert_int_equal(shell_finish(process, SIGINT), i == 0 ? 2 : 0);
        shell_run(0, "pdu activity p.dsk pulse --format csv | "
                     "awk -F, 'END { exit !($7 > 0 && $7 < 40) }'");
    }
}

TEST(odd_names_and_the_latest_ticks_reach_a_viewer)
{
    servers_use_fleet("json");
    shell_write_text("caf\xe9 \"1\".vcd",
                     "$timescale 1 fs $end $var wire 1 a p $end $enddefinitions "
                     "$end\n#0 1a #10000100000000000000\n");
    shell_run(0, "pdu publish caf*.vcd $URL --node a --start 10000s");
    assert_contains(shell_run(0, "pdu history " PAST " a/p --format json").out,
                    "\"covered\":0.1,\"active\":0.1,");
    assert_contains(shell_run(0, "pdu nodes $URL,since=1min --format json").out,
                    "\"source\":\"café \\\"1\\\".vcd\"");
}

TEST(displays_go_in_as_many_messages_as_the_server_demands)
{
    struct server server = { 0 };

    shell_write_text("small.conf", "max_payload: 1400\n");
    server_start(&server, "-js -c small.conf");
    setenv("URL", label_printf("nats://127.0.0.1:%u", server.port).text, 1);
    shell_run(0,
              "for n in 2 3 4 5 6 7 8 9; do echo \"activity 'divide(pulse, $n)'\"; done >node.sig; "
              "echo \"activity $(seq -f \"'divide(ack, %%g)'\" 2 "
              "40 | tr '\\n' ' ')\" >>node.sig");
    assert_contains(
        shell_run(0, "pdu publish test: $URL --node a --library node.sig --for 100ms").err,
        "display 9 was too large to send");
    assert_string_equal(
        shell_run(0, "pdu history " PAST " '*' --format json | grep -c 'divide(pulse'").out, "8\n");
    shell_finish(server.process, SIGKILL);
}

TEST(an_address_of_any_form_never_shows_its_password)
{
    static const char *const cases[] = {
        "nodes tls://u:SECRET@127.0.0.1",     "nodes NATS://u:SECRET@127.0.0.1",
        "nodes u:SECRET@127.0.0.1",           "nodes SECRET@127.0.0.1",
        "activity tls://u:SECRET@127.0.0.1",  "publish test: u:SECRET@127.0.0.1 --node a",
        "call NATS://u:SECRET@127.0.0.1 a/b",
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *err = shell_run(2, "pdu %s", cases[i]).err;

        assert_contains(err, "set NATS_USER");
        assert_null(strstr(err, "SECRET"));
    }
}

TEST(the_spool_outlasts_both_the_server_and_the_publisher)
{
    struct server server = { .port = servers_free_port() };

    setenv("URL", label_printf("nats://127.0.0.1:%u", server.port).text, 1);
    write_library();

    struct shell_result alone =
        shell_run(2, "pdu publish sim:dualcpu $URL --node a --library node.sig --for 300ms");

    assert_contains(alone.err, "Results wait in the spool");
    assert_contains(alone.err, "still in the spool, and will go when node a is next started");
    server_start(&server, "-js");

    pid_t viewer = live_follow("seen", "activity $URL,since=1min a/cpu1.busy");
    pid_t node = servers_publish("sim:dualcpu", "a", "--library node.sig");

    live_await_more("seen", "a/cpu1.busy", 6);
    shell_finish(server.process, SIGKILL);
    shell_eventually("grep -q 'Results wait in the spool' a.err");
    server_start(&server, "-js");
    shell_eventually("grep -q 'the spool is empty' a.err");
    live_await_more("seen", "a/cpu1.busy", 5);
    assert_int_equal(shell_finish(node, SIGINT), 0);
    shell_eventually("grep -c 'node a has left' seen | grep -qx 2");
    assert_int_equal(shell_finish(viewer, SIGINT), 0);
    assert_in_range(servers_check_unbroken("seen", "a/cpu1.busy", 1), 11, 1000);
    shell_run(0, "grep -q 'node a: it was not publishing' seen");
    shell_finish(server.process, SIGKILL);
}

/* Its owner keeps it locked, so a copy is read. */
#define SPOOL_OF_B "rm -f copy*; cp b.spool-wal copy-wal && cp b.spool copy && sqlite3 copy "

/* The spool has the messages that tests/fixtures/released.vcd gave. They are only made recent. */
TEST(what_version_1_left_in_a_spool_is_sent_and_read)
{
    static const char *const cases[][2] = {
        { "history old/req", "\"active\":0.02,\"duty\":0.2,\"pulses\":2,\"unknown\":null" },
        { "spectrum old/req --to ack", "\"count\":2,\"min\":0.02,\"max\":0.04," },
        { "spectrum old/req --to ack", "\"strays\":null,\"open\":null," },
        { "spectrum '*/req' --to ack", "\"count\":4," },
        { "spectrum '*/req' --to ack", "\"strays\":null,\"open\":null," },
        { "spectrum new/req --to ack", "\"strays\":1,\"open\":1," },
        { "wordmap old/mode", "\"value\":\"0x1\",\"count\":2,\"time\":null" },
        { "wordmap '*/mode'", "\"value\":\"0x1\",\"count\":4,\"time\":null" },
        { "state old/mode --trigger req --count 2", "\"0x2\"" },
    };

    servers_use_fleet("released");
    shell_write_text("other.sig", "spectrum ack\n");
    shell_run(0,
              "cp \"$ROOT\"/tests/fixtures/released.* . && sqlite3 released.spool \"UPDATE messages"
              " SET text = json_set(text, '\\$.origin', $(date +%%s%%N) - 1000000000)\"");
    shell_run(
        0, "pdu publish released.vcd $URL --node old --library other.sig --spool released.spool &&"
           " pdu publish released.vcd $URL --node new --library released.sig");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell_run(0, "pdu %.*s " PAST " %s --format json",
                                  (int)strcspn(cases[i][0], " "), cases[i][0],
                                  strchr(cases[i][0], ' '))
                            .out,
                        cases[i][1]);
}

TEST(a_full_spool_drops_the_oldest_and_viewers_see_the_gap)
{
    struct server server = { 0 };

    server_start(&server, "-js");
    setenv("URL", label_printf("nats://127.0.0.1:%u", server.port).text, 1);
    write_library();

    pid_t node =
        servers_publish("sim:dualcpu", "b", "--library node.sig --spool b.spool --spool-size 1kB");
    pid_t viewer = live_follow("seen", "activity $URL b/cpu1.busy");

    live_await_more("seen", "b/cpu1.busy", 2);
    shell_finish(server.process, SIGTERM);
    shell_eventually("grep -q 'the spool is full' b.err");
    /* What was dropped so far may have reached the server already; the next result cannot have. */
    shell_eventually(SPOOL_OF_B "'SELECT max(number) + 1 FROM messages' >next");
    shell_eventually("test $(" SPOOL_OF_B "'SELECT min(number) FROM messages') -gt $(cat next)");
    server_start(&server, "-js");
    shell_eventually("grep -q 'node b: its spool was full' seen");
    assert_int_equal(shell_finish(viewer, SIGINT), 0);
    assert_int_equal(shell_finish(node, SIGINT), 0);
    shell_finish(server.process, SIGKILL);
}

static void append(struct broker *broker, const char *text)
{
    struct error err;

    REQUIRE(broker_append(broker, "log.x", text, &err) == BROKER_DONE, "%s", err.text);
}

static void append_result(struct broker *broker, uint64_t now_ns, unsigned number,
                          const char *results)
{
    char *text = memory_format(
        "{\"probetop\":1,\"node\":\"x\",\"source\":\"\\u001b[2J\",\"tick\":\"1/1000\",\"run\":1,"
        "\"origin\":%" PRIu64 ",\"later\":[],\"items\":[{\"newer\":1},{\"display\":1,\"words\":"
        "\"activity p\",\"interval\":\"10/1\",\"signals\":[\"p\"],\"start\":%u,\"end\":%u,"
        "\"covered\":10,\"results\":\"%s\"}],\"spool\":\"s\",\"number\":%u}",
        now_ns, number * 10, number * 10 + 10, results, number);

    append(broker, text);
    free(text);
}

TEST(repeats_are_dropped_and_bad_messages_are_told_of)
{
    struct error err;
    struct broker *broker = broker_new(servers_use_fleet("odd"), &err);
    uint64_t now_ns = 0;

    REQUIRE(broker && broker_time(broker, &now_ns, &err) == BROKER_DONE, "%s", err.text);
    append(broker, "hello");
    append(broker, "{\"probetop\":3}");
    append(broker, "{\"probetop\":1,\"node\":\"x\",\"source\":\"\",\"run\":1,\"tick\":\"1/0\"}");
    append_result(broker, now_ns, 1, "[[5,1]]");
    append_result(broker, now_ns, 1, "[[5,1]]");
    append_result(broker, now_ns, 2, "[[5]]");
    append_result(broker, now_ns, 3, "[[2,7]]");
    broker_free(broker);

    struct shell_result seen = shell_run(0, "pdu history " PAST " x/p --format json | tee seen");

    assert_contains(seen.err, "it is not JSON");
    assert_contains(seen.err, "it is of version 3; install a newer Probetop");
    assert_contains(seen.err, "its field \"tick\" is missing or wrong");
    assert_contains(seen.out, "node x: its results could not be read");
    assert_contains(seen.out, "\"active\":0.002,\"duty\":0.2,\"pulses\":7");
    assert_int_equal(servers_check_unbroken("seen", "x/p", 1), 2);
    assert_null(strchr(shell_run(0, "pdu nodes $URL,since=1min").out, '\033'));
}

TEST(mistakes_are_refused_with_a_remedy)
{
    static const char *const cases[][2] = {
        { "publish sim:dualcpu $URL", "publish needs --node NAME" },
        { "publish sim:dualcpu $URL --node a.b", "--node: \"a.b\" will not do as a name" },
        { "publish sim:dualcpu $URL --node b --group 'x,'", "--group: \"\" will not do" },
        { "publish sim:dualcpu lab1 --node b", "\"lab1\" is not a fleet; write such as nats://" },
        { "publish $URL $URL --node b", "a fleet cannot be published" },
        { "publish sim:dualcpu $URL --node a", "another publisher has the spool" },
        { "publish sim:dualcpu $URL --node a --spool other", "the fleet has a node a already" },
        { "publish sim:dualcpu $URL --node b --spool node.sig", "cannot use the spool node.sig" },
        { "publish sim:dualcpu $URL --node b --spool kept.dsk", "kept.dsk is not a spool" },
        { "publish test: $URL --node b --clock pulse", "a fleet keeps time in seconds" },
        { "nodes nats://", "\"nats://\" is not a server" },
        { "nodes nats://127.0.0.1:99999", "the port of" },
        { "nodes $URL,sinse=1s", "has no setting \"sinse\"" },
        { "nodes $URL,since=5", "with its unit" },
        { "record $URL,since=1s kept.dsk --append", "would record some results twice" },
        { "capture $URL out.vcd", "holds results, not wires" },
        { "activity $URL --clock a/cpu1.busy", "--clock needs wires" },
        { "activity $URL cpu1.busy --for 100ms", "with names such as a/cpu1.busy" },
    };

    servers_use_fleet("mistakes");
    write_library();
    shell_run(0, "pdu record test: kept.dsk --for 1ms && cp kept.dsk copy.dsk");

    pid_t node = servers_publish("sim:dualcpu", "a", "--library node.sig");

    servers_await_node("a: live");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell_run(2, "pdu %s", cases[i][0]).err, cases[i][1]);
    shell_run(0, "cmp kept.dsk copy.dsk && grep -q '^activity' node.sig");
    assert_contains(shell_run(2, "pdu nodes nats://127.0.0.1:%u", servers_free_port()).err,
                    "no server answers at");
    assert_int_equal(shell_finish(node, SIGINT), 0);
}

TEST(credentials_and_tls_come_from_the_environment_and_are_never_shown)
{
    struct server server = { 0 };

    shell_run(0, "for name in server other client; do openssl req -x509 -newkey ec -pkeyopt "
                 "ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=127.0.0.1 -addext "
                 "subjectAltName=IP:127.0.0.1 -keyout $name.key -out $name.pem; done");
    server_start(&server, "-js --user lab --pass s3cret --tls --tlscert server.pem "
                          "--tlskey server.key --tlsverify --tlscacert client.pem");
    setenv("NATS_CERT", "client.pem", 1);
    setenv("NATS_KEY", "client.key", 1);
    setenv("URL", label_printf("nats://127.0.0.1:%u", server.port).text, 1);
    shell_run(0,
              "export NATS_USER=lab NATS_PASSWORD=s3cret NATS_CA=server.pem\n"
              "pdu publish test: $URL --node a --for 100ms >all 2>&1 &&\n"
              "pdu record " PAST " safe.dsk >>all 2>&1 && pdu play safe.dsk --format json >>all");
    shell_run(0, "grep -q a/pulse all");
    assert_contains(shell_run(2, "NATS_USER=lab NATS_PASSWORD=s3cret2 NATS_CA=server.pem "
                                 "pdu publish test: $URL --node a 2>&1 | tee -a all; exit 2")
                        .out,
                    "refused the credentials");
    assert_contains(
        shell_run(2, "NATS_USER=lab NATS_PASSWORD=s3cret NATS_CA=other.pem pdu nodes $URL").err,
        "failed the TLS handshake");
    assert_contains(
        shell_run(
            2,
            "NATS_USER=lab NATS_PASSWORD=s3cret NATS_CA=server.pem pdu nodes nats://localhost:%u",
            server.port)
            .err,
        "failed the TLS handshake");
    shell_run(2, "NATS_CREDS=s3cret pdu nodes $URL 2>>all");
    shell_run(2, "pdu activity nats://lab:s3cret@127.0.0.1:%u --oops 2>>all", server.port);
    shell_run(2, "pdu play nats://lab:s3cret@127.0.0.1:%u 2>>all", server.port);
    shell_run(0, "grep -q 'set NATS_USER' all && ! grep -r s3cret all safe.dsk .local");
    unsetenv("NATS_CERT");
    unsetenv("NATS_KEY");
    shell_finish(server.process, SIGKILL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_viewer_gets_exactly_what_the_node_measured),
        cmocka_unit_test(spectra_and_word_maps_merge_across_nodes_with_other_ticks),
        cmocka_unit_test(unchanged_values_are_left_out_and_filled_in_again),
        cmocka_unit_test(only_intervals_that_meet_a_condition_are_sent_and_the_one_after),
        cmocka_unit_test(what_a_condition_leaves_out_is_a_gap_and_other_displays_are_whole),
        cmocka_unit_test(states_do_not_flood_the_log),
        cmocka_unit_test(a_published_file_is_recorded_as_it_goes),
        cmocka_unit_test(an_interrupt_ends_a_paced_source_where_it_stands),
        cmocka_unit_test(an_interrupt_ends_programs_recordings_and_measurements_where_they_stand),
        cmocka_unit_test(odd_names_and_the_latest_ticks_reach_a_viewer),
        cmocka_unit_test(displays_go_in_as_many_messages_as_the_server_demands),
        cmocka_unit_test(an_address_of_any_form_never_shows_its_password),
        cmocka_unit_test(the_spool_outlasts_both_the_server_and_the_publisher),
        cmocka_unit_test(what_version_1_left_in_a_spool_is_sent_and_read),
        cmocka_unit_test(a_full_spool_drops_the_oldest_and_viewers_see_the_gap),
        cmocka_unit_test(repeats_are_dropped_and_bad_messages_are_told_of),
        cmocka_unit_test(mistakes_are_refused_with_a_remedy),
        cmocka_unit_test(credentials_and_tls_come_from_the_environment_and_are_never_shown),
    };

    return cmocka_run_group_tests(tests, servers_set_up, shell_tear_down);
}
