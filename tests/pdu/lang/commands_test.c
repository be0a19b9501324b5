/* What programs leave behind and how they are started: snapshots, diskettes, examples, the shell.
 */
#include <signal.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "tests/support/live.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

#define EXAMPLES "\"$ROOT\"/examples/"

TEST(a_snapshot_is_what_capture_saves)
{
    /* The first is read from the backlog, and the others are traced all along. */
    static const char *const cases[][2] = { { "pulse & !noise", "" },
                                            { "divide(pulse, 7)", "" },
                                            { "pulse & !noise", "--resample 500kHz" } };

    shell_write_text("s.mp", "let n = 0\n"
                             "on late do\n"
                             "  n += 1\n"
                             "  snapshot \"s.vcd\" of [mixed, count] before 3ms after 30ms\n"
                             "  if n == 2 then exit end\n"
                             "end\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_run(0,
                  "set -e; rm -f *.vcd\n"
                  "printf 'signal mixed = %s\\nsignal late = divide(walk[0], 100)\\n' >s.sig\n"
                  "pdu run s.mp test: --library s.sig --for 1s %s\n"
                  "pdu capture test: c.vcd mixed count --library s.sig --trigger late --before 3ms "
                  "--after 30ms --for 1s %s\n"
                  "cmp s.vcd c.vcd; test -s s.2.vcd",
                  cases[i][0], cases[i][1], cases[i][1]);
    }
}

TEST(what_the_backlog_has_lost_is_a_gap)
{
    shell_write_text("s.mp", "sleep 20s\nsnapshot \"far.vcd\" of [high] before 20s after 1s\n");
    shell_run(0, "pdu run s.mp test: --for 30s --backlog 1MB");
    shell_run(0, "pdu activity far.vcd --format json >out");

    struct live_totals totals = live_total("out", "high");

    assert_true(totals.length == 21 && totals.gaps == 1 && totals.active == totals.covered);
    assert_true(totals.covered > 1.4 && totals.covered < 3);
}

TEST(a_snapshot_that_ends_in_a_gap_says_so)
{
    shell_write_text("s.mp", "sleep 45us\nsnapshot \"gap.vcd\" of [a] before 20us after 10us\n");
    shell_run(0, "pdu run s.mp \"$ROOT\"/tests/pdu/lang/bus.vcd");
    assert_contains(shell_run(0, "pdu activity gap.vcd --format csv").out,
                    "2.5e-05,3e-05,2.5e-05,1e-05,0.4,1");
}

TEST(rules_say_the_same_over_a_diskette_and_alerts_are_on_it)
{
    shell_write_text("r.mp",
                     "signal both = cpu1.busy & cpu2.busy\n"
                     "when duty(both) > 20% for 2s do alert \"{now}: {duty(\"ch1?.busy\")}\" end\n"
                     "every 10s do print now, pulses(both) end\n");
    shell_run(
        0, "set -e; pdu run r.mp sim:dualcpu --for 60s --record r.dsk >live\n"
           "pdu run r.mp r.dsk >played; diff live played\n"
           "test $(grep -c : live) -gt 1\n"
           "test $(pdu play r.dsk --type alert --format json | grep -c alert) = $(grep -c : live)\n"
           "pdu run r.mp sim:dualcpu --for 60s --interval 2s >live\n"
           "pdu run r.mp r.dsk --interval 2s | diff live -");
    assert_contains(shell_run(2, "pdu run r.mp r.dsk --interval 1500ms").err, "a multiple of 1 s");
    assert_contains(shell_run(2, "sed 's/&/|/' r.mp >o.mp; pdu run o.mp r.dsk").err,
                    "activity of \"both\" was not recorded");
    assert_contains(shell_run(2, "echo 'wait both' >>r.mp; pdu run r.mp r.dsk").err,
                    "r.mp:4:1: wait needs wires");
}

TEST(signals_of_different_intervals_are_joined_to_the_longest)
{
    shell_write_text("m.sig", "activity pulse --interval 1ms\nactivity ack --interval 25ms\n");
    shell_write_text(
        "m.mp",
        "when pulses(ack) > 0 and pulses(pulse) > 0 for 25ms do print now, pulses(pulse) end\n");
    assert_string_equal(
        shell_run(0, "pdu record test: m.dsk --library m.sig --for 100ms && pdu run m.mp m.dsk")
            .out,
        "25 ms 391\n");
}

TEST(rules_read_any_field_on_wires_and_on_a_diskette)
{
    shell_write_text(
        "f.mp", "every 10ms do\n"
                "  let s = spectrum(pulse, to: ack)\n"
                "  print s.count, s.p99, s.max_at, sort(wordmap(walk), by: \"time\")[0].value\n"
                "end\n"
                "when spectrum(pulse, to: ack).p99 > 30us for 30ms do print \"slow\", now end\n");
    shell_run(
        0,
        "set -e; pdu run f.mp test: --for 100ms --interval 10ms --record f.dsk >live\n"
        "grep -x 'slow 30 ms' live; pdu run f.mp f.dsk | diff live -\n"
        "pdu spectrum test: pulse --to ack --for 100ms --interval 10ms --format json |\n"
        "  sed -n 's/.*\"count\":\\([0-9]*\\).*/\\1/p' >counts\n"
        "grep -v slow live | cut -d' ' -f1 | diff counts -\n"
        "printf 'spectrum pulse --to ack --interval 2ms\\nwordmap walk --interval 10ms\\n' >f.sig\n"
        "pdu record test: fine.dsk --library f.sig --for 100ms\n"
        "pdu run f.mp fine.dsk | diff live -");
    assert_contains(shell_run(2, "sed 's/to: ack/to: noise/' f.mp >o.mp; pdu check o.mp f.dsk").err,
                    "o.mp:2:11: ");
    shell_write_text("w.mp", "let all = start spectrum(pulse, to: ack)\nsleep 20ms\n"
                             "let part = spectrum(pulse, 10ms, to: ack)\n"
                             "finally do print part.count, stop(all).count end\nsleep 1s\n");
    assert_string_equal(shell_run(0, "pdu run w.mp f.dsk; pdu run w.mp test: --for 100ms").out,
                        "156 1563\n156 1563\n");
}

TEST(a_date_follows_the_source)
{
    shell_write_text("d.mp", "sleep 1ms\nprint format(date(), \"%s\"), date() - date(0s) == now\n");
    shell_run(0, "set -e; before=$(date +%%s); pdu run d.mp host: >out; read seconds same <out\n"
                 "test $same = true -a $seconds -ge $before -a $seconds -le $(date +%%s)");
}

TEST(habits_from_other_languages_get_a_hint)
{
    static const char *const cases[][2] = {
        { "if x > 1 && x < 3 then end", "\"and\"" },
        { "if !(x > 1) then end", "write \"not\"" },
        { "if x > 1 then print 1 elseif x > 2 then end", "write elif" },
        { "if x > 1 then\nelseif x > 2 then end", "write elif" },
        { "if x > 1:", "then or do" },
        { "while (x < 3) {", "then or do" },
        { "if True then end", "write true" },
        { "if x is none then end", "==" },
        { "if x === 1 then end", "==" },
        { "if x not in [1] then end", "not x in l" },
        { "x++", "x += 1" },
        { "++x", "x += 1" },
        { "x--", "x -= 1" },
        { "x %= 2", "mod" },
        { "print x % 2", "mod" },
        { "print x ** 2", "no power" },
        { "print x > 1 ? 1 : 2", "if, then and else" },
        { "// a note", "starts with #" },
        { "print x /* a note */", "starts with #" },
        { "def f(a):", "func NAME" },
        { "int y = 1", "let x" },
        { "for (i = 0; i < 3; i++)", "for i in 1..8" },
        { "for i in range(3) do end", "0..n - 1" },
        { "printf(\"%d\", x)", "format()" },
        { "print(\"x is\", x)", "no brackets" },
        { "print f\"{x}\"", "no f" },
        { "print 'x'", "double quotes" },
        { "x.append(1)", "append(l, x)" },
        { "let l = []; l += 1", "l += [x]" },
        { "let m = {}; print m.key", "in brackets" },
        { "when value(service) > 1ms do end", "a number and a time" },
        { "wait a; print spectrum(a, 1s).p98", "did you mean" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = memory_format("let x = 1\n%s\n", cases[i][0]);

        shell_write_text("h.mp", text);
        assert_contains(shell_run(2, "pdu check h.mp").err, cases[i][1]);
        free(text);
    }
}

TEST(the_latency_report_finds_the_slow_interval)
{
    assert_string_equal(
        shell_run(0, "LC_ALL=C.UTF-8 " EXAMPLES "latency.mp " EXAMPLES "interrupts.vcd").out,
        "p99 is 87.4 µs; the worst request came at 317.37679 ms\n"
        "500 requests, 3.94 µs to the handler as a rule, and 87.4 µs at worst\n"
        "handlers: p95 21.95 µs, deviation 2.45 µs\n   394 from 10 µs on\n   106 from 20 µs on\n");
}

TEST(after_an_interrupt_the_rules_catch_up_with_the_source)
{
    shell_write_text("i.mp",
                     "let n = 0\non count[7] do n += 1; if n == 1 then print \"in\" end end\n"
                     "when pulses(pulse) >= 0 do print \"cut short\" end\n"
                     "finally do print level(high) and abs(n * 256us - now) <= 128us end\n");

    pid_t pdu = shell_start("exec pdu run i.mp test: --speed 0.2 --interval 1h >out");

    shell_eventually("grep -q in out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    shell_run(0, "cat out; grep -q '^true' out && ! grep -q cut out");
}

TEST(a_program_records_triggers_and_prints_frames)
{
    shell_write_text("d.mp",
                     "order \"state count --trigger high\"\n"
                     "order \"spectrum pulse --period --title Beat\"\n"
                     "sleep 1005us\nrecord \"d.dsk\"\ntrigger\nprint frame state\n"
                     "sleep 2ms\nrecord none\nshow activity-setup\nprint frame 4\nsleep 2ms\n");

    const char *out = shell_run(0, "pdu run d.mp test: --for 1s --interval 1ms").out;

    assert_contains(out, "0xed");
    assert_contains(out, "Beat");
    assert_string_equal(
        shell_run(0, "pdu play d.dsk --type activity --format csv | cut -d, -f5,6 | sort -u").out,
        "0.001005,0.001\n0.002005,0.001\nstart,length\n");
}

TEST(an_interrupt_stops_any_loop_and_finally_runs)
{
    shell_write_text("l.mp", "finally do print \"bye\" end\nprint \"in\"\nloop end\n");

    pid_t pdu = shell_start("exec pdu run l.mp test: >out");

    shell_eventually("grep -q in out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    assert_string_equal(shell_run(0, "cat out").out, "in\nbye\n");
    shell_run(0, "echo 'loop print 1 end' >l.mp; pdu run l.mp test: | head -1");
}

TEST(a_live_rule_acts_while_the_line_is_quiet)
{
    struct pty pty = pty_plug("port");

    shell_write_text("l.mp", "on D0 do print \"rose\" end\nprint \"ready\"\n");

    pid_t pdu = shell_start("exec pdu run l.mp serial:port,mode=raw >out");

    shell_eventually("grep -q ready out");
    pty_write(&pty, "\0\1", 2);
    shell_eventually("grep -q rose out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    pty_unplug(&pty);
}

TEST(deep_or_long_texts_are_refused)
{
    static const char *const pieces[] = { "(",   "[",  "-",    "not ", "1+", "if true then ",
                                          "\"{", "a.", "wait " };

    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        struct buffer text = { 0 };

        for (int k = 0; k < 50000; k++)
            buffer_add_text(&text, pieces[i]);
        shell_write_text("deep.mp", buffer_text(&text));
        assert_contains(shell_run(2, "pdu check deep.mp").err, "nested more than 200 deep");
        buffer_free(&text);
    }
}

TEST(check_runs_nothing_and_needs_no_source)
{
    shell_write_text("c.mp", "\xef\xbb\xbfwrite_file(\"ran\", 1)\r\n\twait nowhere \r\n");
    shell_run(0, "pdu check c.mp && for p in " EXAMPLES "*.mp; do pdu check $p || exit; done");
    assert_contains(shell_run(2, "pdu check c.mp test:").err, "c.mp:2:7: there is no signal");
    shell_run(1, "test -e ran");
}

TEST(the_deadlock_hunt_names_the_order_of_events)
{
    assert_contains(
        shell_run(0, EXAMPLES
                  "deadlock.mp sim:deadlock --for 60s >out; test $? = 1 && cut -d: -f2 out")
            .out,
        " lock B is taken\n lock A is taken\n a job waits for lock A\n a job waits for lock B\n");
    assert_string_equal(
        shell_run(0, EXAMPLES "deadlock.mp sim:deadlock,reversed=0%% --for 60s").out, "");
}

TEST(the_watchdog_keeps_the_late_request)
{
    assert_contains(shell_run(1, EXAMPLES "watchdog.mp " EXAMPLES "interrupts.vcd 40us").out,
                    "1 of 500");
    assert_contains(shell_run(0, "pdu spectrum late-1.vcd irq --to isr --format json").out,
                    "\"max\":8.74e-05");
    assert_contains(shell_run(0, EXAMPLES "watchdog.mp " EXAMPLES "interrupts.vcd 90us").out,
                    "0 of 500");
}

TEST(the_gate_catches_an_unfair_arbiter)
{
#define GATE                                                      \
    " -o arbiter " EXAMPLES "arbiter.v && ./arbiter && " EXAMPLES \
    "gate.mp arbiter.vcd --clock bench.clk"
    assert_contains(shell_run(0, "iverilog" GATE).out, "of up to 11 cycles");
    assert_contains(shell_run(1, "iverilog -DUNFAIR" GATE).err, "a master waited");
}

TEST(the_shell_keeps_its_state_through_errors)
{
    shell_write_text("in", "let x = 2\nfunc f(a)\n  return a * x\nend\nf(4)\n[1][x]\nnosuch\n"
                           "wait pulse\nnow\nevery 1ms do print 1 / (x - 2) end\n"
                           "on ack do x += 0; print now end\nsleep 70us\nsleep 0\nhelp level\n");

    struct shell_result result = shell_run(2, "LC_ALL=C.UTF-8 pdu shell test: <in");

    assert_contains(result.out, "8\ntrue\n1 µs\n3 µs\n68 µs\nlevel(SIGNAL)");
    assert_contains(result.err, "there is no item 2");
    assert_contains(result.err, "no signal \"nosuch\"");
}

TEST(the_shell_completes_remembers_and_breaks_off)
{
    window_open(80, 24, "pdu shell test:");
    window_await("pdu>");
    window_press("'level(hig' Tab ')' Enter", "true");
    window_press("'loop' Enter", "...>");
    window_press("'print \"a\" + \"b\"; wait !high' Enter e n d Enter", "ab");
    window_press("C-c", "broken off");
    window_press("'40 + 2' Enter", "42");
    window_press("Up ' + 1' Enter", "43");
    window_press("C-d", "status 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_is_what_capture_saves),
        cmocka_unit_test(what_the_backlog_has_lost_is_a_gap),
        cmocka_unit_test(a_snapshot_that_ends_in_a_gap_says_so),
        cmocka_unit_test(rules_say_the_same_over_a_diskette_and_alerts_are_on_it),
        cmocka_unit_test(signals_of_different_intervals_are_joined_to_the_longest),
        cmocka_unit_test(rules_read_any_field_on_wires_and_on_a_diskette),
        cmocka_unit_test(a_date_follows_the_source),
        cmocka_unit_test(habits_from_other_languages_get_a_hint),
        cmocka_unit_test(the_latency_report_finds_the_slow_interval),
        cmocka_unit_test(after_an_interrupt_the_rules_catch_up_with_the_source),
        cmocka_unit_test(a_program_records_triggers_and_prints_frames),
        cmocka_unit_test(an_interrupt_stops_any_loop_and_finally_runs),
        cmocka_unit_test(a_live_rule_acts_while_the_line_is_quiet),
        cmocka_unit_test(deep_or_long_texts_are_refused),
        cmocka_unit_test(check_runs_nothing_and_needs_no_source),
        cmocka_unit_test(the_deadlock_hunt_names_the_order_of_events),
        cmocka_unit_test(the_watchdog_keeps_the_late_request),
        cmocka_unit_test(the_gate_catches_an_unfair_arbiter),
        cmocka_unit_test(the_shell_keeps_its_state_through_errors),
        cmocka_unit_test_teardown(the_shell_completes_remembers_and_breaks_off, window_close),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
