/* Watching a fleet: the console, stale nodes, recording, and metrics. */
#include <signal.h>
#include <stdlib.h>

#include "base/units.h"
#include "tests/support/live.h"
#include "tests/support/servers.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

/* The test pattern repeats every 2,048 us, so this interval has one result wherever it starts. */
#define LIBRARY "activity pulse --interval 204.8ms\nspectrum pulse --interval 204.8ms\n"

TEST(a_silent_node_is_stale_and_never_zero)
{
    servers_use_fleet("stale");
    shell_write_text("node.sig", LIBRARY);

    pid_t a = servers_publish("test:", "a", "--library node.sig --group rigs,east");

    servers_await_node("groups: rigs east");
    window_open(100, 30, "pdu $URL --interval 500ms --record seen.dsk");

    pid_t viewer = live_follow("seen", "activity $URL '*/pulse' --interval 500ms");
    pid_t b = servers_publish("test:", "b", "--library node.sig");

    window_await("b/pulse");
    live_await_more("seen", "b/pulse", 2);
    kill(b, SIGSTOP);
    window_await("node b is stale");
    window_press("1", "  stale");
    window_press("s", "Nodes: 1 live, 1 stale");
    assert_contains(shell_run(0, "pdu nodes $URL,since=1min --format csv").out,
                    "node,a,live,test:,rigs east,\nnode,b,stale,test:,,\n");
    kill(b, SIGCONT);
    window_await("Nodes: 2 live, 0 stale");
    window_press("4", "*/pulse");
    window_press("':activity nobody/*' Enter", "no node has published the activity of");
    window_press("':activity @east/*' Enter", "a/pulse");
    window_await_absence("b/pulse");
    window_press("':clock a' Enter", "clock needs wires");
    shell_eventually("grep -q 'node b is stale' seen && grep -q 'node b is back' seen");
    shell_eventually("test $(pdu history seen.dsk b/pulse --format csv | wc -l) -gt 20");
    window_press("q", "status 0");
    assert_int_equal(shell_finish(viewer, SIGINT), 0);
    assert_int_equal(shell_finish(a, SIGINT), 0);
    assert_int_equal(shell_finish(b, SIGINT), 0);
    shell_run(1, "grep '\"type\":\"activity\"' seen | grep -v '\"duty\":0.2578125,'");

    /* What the frozen node measured meanwhile is on the diskette, once. */
    shell_run(0, "pdu history seen.dsk '*/pulse' --format json >played");
    assert_in_range(servers_check_unbroken("played", "b/pulse", 0), 15, 1000);
    assert_contains(shell_run(0, "pdu activity seen.dsk '*/pulse'").out, "b/pulse");
}

TEST(a_recording_keeps_every_display_and_sensors_too)
{
    servers_use_fleet("record");
    shell_write_text("node.sig", LIBRARY);
    shell_write_text("host.sig", "activity cpu.busy --interval 200ms\n");

    pid_t host = servers_publish("host:", "h", "--library host.sig --for 600ms");

    shell_run(0, "pdu publish test: $URL --node a --library node.sig --for 409.6ms");
    assert_int_equal(shell_finish(host, 0), 0);
    shell_run(0, "pdu record $URL,since=1min all.dsk --for 1min");

    const char *out = shell_run(0, "pdu play all.dsk --format json").out;

    assert_contains(out, "{\"type\":\"sensor\",\"display\":");
    assert_contains(out, "\"signal\":\"h/cpu.busy\"");
    assert_contains(shell_run(0, "pdu activity all.dsk a/pulse --format json").out,
                    "\"covered\":0.4096,\"active\":0.1056,");
    shell_run(0, "for source in 'all.dsk */pulse' 'test: pulse --for 409.6ms'; do\n"
                 "set -f; pdu spectrum $source --format json | grep -o '\"count.*stddev'; done | "
                 "uniq -c | grep -q '^ *2 '");
    assert_contains(shell_run(0, "pdu probes $URL,since=1min").out, "h/cpu.busy (sensor)");
}

TEST(no_data_is_neither_zero_nor_passed_over_in_silence)
{
    servers_use_fleet("empty");

    const char *err = shell_run(2, "pdu record $URL empty.dsk --for 10ms").err;

    assert_contains(err, "no node has published to");
    assert_contains(err, "no results were recorded");
    shell_write_text("node.sig", "activity pulse --interval 1h\n");

    pid_t node = servers_publish("test:", "a", "--library node.sig");

    shell_eventually("pdu activity $URL a/pulse --for 10ms | grep -Eq 'a/pulse +- +- +-$'");
    assert_int_equal(shell_finish(node, SIGINT), 0);
}

TEST(unknown_values_cross_the_fleet)
{
    servers_use_fleet("unknown");
    shell_write_text("x.vcd", "$timescale 1ms $end $var wire 1 a a $end $var wire 1 t t $end\n"
                              "#0 0a 0t #2 xa #3 1t #5 1a #8\n");
    shell_write_text("x.sig", "activity a\nwordmap a\nstate a --trigger t\n");
    shell_run(0, "pdu publish x.vcd $URL --node n --library x.sig --interval 8ms && "
                 "pdu record $URL,since=1min x.dsk --for 1min");

    const char *out = shell_run(0, "pdu play x.dsk --format json").out;

    assert_contains(
        out, "\"covered\":0.005,\"active\":0.003,\"duty\":0.6,\"pulses\":1,\"unknown\":0.003");
    assert_contains(out, "\"value\":\"x\",\"count\":1,\"time\":0.003");
    assert_contains(out, "a\":\"x\"}");
}

TEST(a_diskette_has_room_for_a_large_fleet)
{
    servers_use_fleet("crowd");
    shell_run(0, "pdu-crowd $URL 300 4 1 && pdu record $URL,since=1min crowd.dsk --for 1min");
    assert_string_equal(
        shell_run(0, "pdu activity crowd.dsk '*/unit3.busy' --format csv | grep -c ',3,,0,,,$'")
            .out,
        "300\n");
    assert_contains(shell_run(0, "pdu play crowd.dsk --display 300 --format csv").out,
                    "activity,300,rig299/unit3.busy,");
}

/* The page, once it has the text. It is also checked by Prometheus's own tool. */
static const char *scrape(const char *log, const char *text)
{
    shell_eventually("cat %s >&2; curl -sSf --noproxy '*' $(grep -o 'http://127.0.0.1:.*' %s) "
                     ">page && grep -qF '%s' page",
                     log, log, text);
    shell_run(0, "promtool check metrics <page");
    return shell_run(0, "cat page").out;
}

/* Pulses on the edges, and a picosecond to either side: each bucket has all up to its bound. */
TEST(a_bucket_counts_exactly_the_durations_up_to_its_bound)
{
    servers_use_fleet("buckets");
    shell_run(0, "for us in 1 2 3 7 10 29 32 33; do for ps in -1 0 1; do "
                 "echo $((us * 1000000 + ps)); done; done >widths");
    shell_run(0, "awk 'BEGIN { print \"$timescale 1 ps $end $var wire 1 a p $end "
                 "$enddefinitions $end #0 0a\" } { printf \"#%%d00000000 1a #%%d%%08d 0a\\n\", "
                 "NR, NR, $1 } END { print \"#100000000000000\" }' widths >edges.vcd");
    shell_write_text("node.sig", "spectrum p --bin 1us --interval 100ms\n");

    pid_t viewer = live_follow("far", "spectrum $URL '*/p' --metrics 0");
    pid_t node = servers_publish("edges.vcd", "e", "--library node.sig --metrics 0");

    for (size_t i = 0; i < 2; i++) {
        scrape(i ? "far.err" : "e.err", "le=\"+Inf\"} 24");
        assert_string_equal(
            shell_run(0, "sed -n 's/.*le=\"\\([0-9].*\\)\"}/\\1/p' page | awk 'NR == FNR { "
                         "width[NR] = $1 / 1e12; next } { n = 0; for (i in width) n += width[i] <= "
                         "$1; right += n == $2 } END { print right, FNR }' widths -")
                .out,
            "32 32\n");
    }
    assert_int_equal(shell_finish(viewer, SIGINT), 0);
    assert_int_equal(shell_finish(node, SIGINT), 2);
}

/* The top two bits of the count stay at each value for 64 us, 40 times in each node's run. */
TEST(keys_and_lists_cross_the_fleet)
{
    servers_use_fleet("keys");
    shell_write_text("node.sig",
                     "spectrum count[7:6] --worst 2 --show count --latch after --interval 2ms\n");
    for (const char *node = "ab"; *node; node++)
        shell_run(0, "pdu publish test: $URL --node %c --library node.sig --for 10240us", *node);

    const char *out =
        shell_run(0, "pdu spectrum $URL,since=10min '*/count[7:6]' --worst 2 --show count "
                     "--latch after --for 10min --format json | grep -e '\"by\":\"0x1\"'")
            .out;

    assert_contains(out, "\"count\":80,\"min\":6.4e-05,\"max\":6.4e-05,");
    assert_contains(out, "\"share\":0.25");
    assert_contains(out, "\"rank\":1,\"values\":{\"count\":\"0x40\"}");

    pid_t meter = live_follow("keys", "spectrum test: 'count[7:6]' --interval 10ms --metrics 0");

    assert_contains(scrape("keys.err", "probetop_key_seconds_total"),
                    "duration_max_seconds{display=\"1\",signal=\"count[7:6]\",by=\"0x2\"} 6.4e-05");
    assert_int_equal(shell_finish(meter, SIGINT), 0);
}

TEST(a_states_reals_cross_the_fleet)
{
    servers_use_fleet("reals");
    shell_write_text("v.vcd", "$timescale 1 ms $end $var real 64 ! v $end $var wire 1 g go $end\n"
                              "$enddefinitions $end #0 r-0.1 ! 0g #1 1g #2\n");
    shell_write_text("v.sig", "state go v --trigger go\n");
    shell_run(0,
              "pdu publish v.vcd $URL --node a --library v.sig && pdu state $URL,since=10min a/v "
              "--trigger go --for 10min --format csv | grep ',-0.1$'");
}

TEST(values_keep_their_names_and_a_conflict_shows)
{
    servers_use_fleet("named");
    shell_write_text("x.sig", "word w = pulse names 0:low 1:on\nwordmap w --interval 100ms\n");
    shell_write_text("y.sig", "word w = pulse names 0:low 1:up\nwordmap w --interval 100ms\n");

    pid_t x = servers_publish("test:", "x", "--library x.sig");
    pid_t y = servers_publish("test:", "y", "--library y.sig");

    shell_eventually("pdu wordmap $URL '*/w' --for 300ms --format csv >both && "
                     "grep -q ',low$' both && grep -qE ',(on or up|up or on)$' both");
    shell_eventually("pdu wordmap $URL y/w --for 300ms --format csv | grep -q ',up$'");
    assert_int_equal(shell_finish(x, SIGINT), 0);
    assert_int_equal(shell_finish(y, SIGINT), 0);
}

TEST(any_measurement_serves_metrics)
{
    servers_use_fleet("metrics");
    shell_write_text("node.sig", "activity pulse '\"pulse\" & pulse' pulse --interval 204.8ms\n"
                                 "spectrum pulse --bin 1us --interval 204.8ms\n"
                                 "wordmap {pulse} --names '0:\"a b\"' --interval 204.8ms\nstate "
                                 "pulse --trigger 'divide(pulse, 999)'\n");

    pid_t node = servers_publish("test:", "m", "--library node.sig --metrics 0");
    pid_t viewer = live_follow("far", "activity $URL --metrics :0");
    pid_t host = live_follow("near", "activity host: cpu.busy --interval 200ms --metrics 0");
    const char *page = scrape("m.err", "probetop_duty_ratio");

    assert_contains(page, "probetop_duty_ratio{display=\"1\",signal=\"pulse\"} 0.2578125\n");
    assert_contains(page, "signal=\"\\\"pulse\\\" & pulse\"}");
    assert_contains(page, "probetop_duration_seconds_bucket{display=\"2\",signal=\"pulse\",le=");
    assert_contains(page, "signal=\"{pulse}\",value=\"0x0\",name=\"a b\"}");
    assert_contains(page, "probetop_words_total{display=\"3\",signal=\"{pulse}\",value=\"0x1\"}");
    shell_run(0, "awk '/^probetop_active.*\"pulse\"}/ { active = $2 } "
                 "/^probetop_covered.*\"1\",signal=\"pulse\"}/ { covered = $2 } "
                 "END { exit !(active / covered > 0.2578 && active / covered < 0.2579) }' page");
    scrape("far.err", "probetop_duty_ratio{node=\"m\",display=\"1\",signal=\"pulse\"} 0.2578125");
    scrape("near.err", "probetop_sensor_value{display=\"1\",signal=\"cpu.busy\"}");
    assert_contains(
        shell_run(2, "pdu activity test: --metrics $(grep -o '127.0.0.1:[0-9]*' m.err)").err,
        "--metrics: cannot listen at 127.0.0.1:");
    assert_contains(shell_run(2, "pdu activity test: --metrics web").err, "has no port");
    assert_int_equal(shell_finish(host, SIGINT), 0);
    shell_write_text("idle.mp", "when duty(pulse) > 1 do exit end\n");
    host = shell_start("exec pdu run idle.mp test: --interval 204.8ms --metrics 0 2>run.err");
    scrape("run.err", "signal=\"pulse\"} 0.2578125");
    assert_int_equal(shell_finish(host, SIGINT), 0);
    assert_int_equal(shell_finish(viewer, SIGINT), 0);
    assert_int_equal(shell_finish(node, SIGINT), 0);
    window_open(100, 30, "pdu test: --interval 200ms --metrics 0");
    window_await("metrics are at");
    shell_write_text("screen", window_screen());
    shell_run(0, "grep -o 'http://[^ ]*' screen >address");
    scrape("address", "probetop_pulses_total");
    window_press("q", "status 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_silent_node_is_stale_and_never_zero, window_close),
        cmocka_unit_test(a_recording_keeps_every_display_and_sensors_too),
        cmocka_unit_test(no_data_is_neither_zero_nor_passed_over_in_silence),
        cmocka_unit_test(unknown_values_cross_the_fleet),
        cmocka_unit_test(a_diskette_has_room_for_a_large_fleet),
        cmocka_unit_test(a_bucket_counts_exactly_the_durations_up_to_its_bound),
        cmocka_unit_test(keys_and_lists_cross_the_fleet),
        cmocka_unit_test(a_states_reals_cross_the_fleet),
        cmocka_unit_test(values_keep_their_names_and_a_conflict_shows),
        cmocka_unit_test_teardown(any_measurement_serves_metrics, window_close),
    };

    return cmocka_run_group_tests(tests, servers_set_up, shell_tear_down);
}
