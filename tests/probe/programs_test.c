/* Measurement programs, and the commands, that read sensors and steer an instrumented program. */
#include <probetop.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/units.h"
#include "tests/support/subject.h"
#include "tests/support/test.h"
#include "tests/support/window.h"

static struct pt_gauge *depth;
static struct pt_events *touched;
static struct pt_timer *job;

static bool resize(void *context, int count, const char *const words[])
{
    (void)context;
    if (count != 3 || strcmp(words[1], "two words") != 0 || strcmp(words[2], "0.25") != 0)
        return false;
    pt_gauge_set(depth, strtol(words[0], NULL, 10));
    return true;
}

static bool work(void *context, int count, const char *const words[])
{
    (void)context;
    (void)count;
    (void)words;
    for (uint64_t i = 0; i < 6; i++) {
        pt_event(touched, pt_id(i % 2, 7, 0x1000 * (i % 3) + i));
        pt_timer_add(job, 1000000 * (i + 1));
    }
    return true;
}

static void serve(void)
{
    depth = pt_gauge("depth");
    touched = pt_events("touched");
    job = pt_timer("job", PT_WALL);
    pt_gauge_set(depth, 4);
    pt_actuator("resize", resize, NULL);
    pt_actuator("work", work, NULL);
    subject_pause();
}

static int start_subject(void **state)
{
    (void)state;
    return subject_start(serve) < 0;
}

static struct shell_result run(int status, const char *program, const char *options)
{
    shell_write_text("p.mp", program);
    return shell_run(status, "timeout 60 pdu run p.mp soft: --interval 50ms %s", options);
}

TEST(a_rule_reads_a_sensor_and_calls_an_actuator)
{
    struct shell_result result = run(0,
                                     "sensor twice = 2 * depth\n"
                                     "let called = false\n"
                                     "when value(depth) == 4 and not called do\n"
                                     "  called = true\n"
                                     "  print call resize(1), call absent()\n"
                                     "  print call resize(9, \"two words\", 250ms)\n"
                                     "end\n"
                                     "when value(twice) == 18 do\n"
                                     "  print value(\"*.depth\")\n"
                                     "  exit\n"
                                     "end\n",
                                     "");

    assert_string_equal(result.out, "false false\ntrue\n[9]\n");
    assert_contains(result.err, "call resize: it returned false");
    assert_contains(result.err, "call absent: there is no signal");
}

/* The call comes at a later time than the program's own `now`, so the measurement holds it all. */
#define AFTER_WORK(measurement) "call work()\nlet r = " measurement "\n"

TEST(a_program_measures_timers_gauges_and_events)
{
    assert_string_equal(run(0, "call work()\nprint wait job > 0.5ms\n", "").out, "true\n");
    assert_string_equal(run(0, "let a = activity(depth, 1s)\nprint a.type, a.value\n", "").out,
                        "sensor 4\n");
    assert_string_equal(run(0, "print wordmap(depth, 10ms)[0].value\n", "").out, "4\n");
    assert_string_equal(run(0, AFTER_WORK("spectrum(job, 2s)") "print r.count, r.mean\n", "").out,
                        "6 3.5 ms\n");
    assert_string_equal(
        run(0,
            AFTER_WORK(
                "wordmap(touched, 2s, mask: \"page\", counters: 1)") "for w in r do print w.value, "
                                                                     "w.count, w.evictions end\n",
            "")
            .out,
        "0 2 5\n4096 2 5\n8192 2 5\n");
    assert_string_equal(run(0,
                            "call work()\nwait modulo(touched.id[63:56], touched, 3)\nprint "
                            "read(touched.id) & 0xff\n",
                            "")
                            .out,
                        "4\n");
}

static void raise_many(void)
{
    for (unsigned i = 0; i < 500; i++)
        pt_set(pt_wire(label_printf("w%u", i).text), true);
    subject_pause();
}

/* Together they have more signals than a display can. */
TEST(the_columns_of_programs_that_have_gone_are_used_again)
{
    shell_write_text("g.mp", "every 200ms do print size(\"*.w*\"), sum(duty(\"*.w*\")) end\n");

    pid_t pdu = shell_start("exec pdu run g.mp soft: --interval 200ms >out 2>err");

    for (int i = 0; i < 9; i++) {
        subject_start(raise_many);
        shell_eventually("cat err >&2; tail -n 1 out | grep -qx '500 500'");
        subject_finish();
        shell_eventually("tail -n 1 out | grep -qx '0 0'");
    }
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    shell_run(1, "grep 'not measured' err >&2");
}

TEST(a_program_sets_levels)
{
    struct shell_result result =
        run(0,
            "print set_level(\"*.depth\", \"off\")\n"
            "let on_again = false\n"
            "when value(depth) == none do on_again = set_level(depth, \"summary\") end\n"
            "when on_again and value(depth) == 4 do exit end\n",
            "");

    assert_string_equal(result.out, "true\n");
    assert_contains(shell_run(0, "pdu activity soft: depth --for 50ms").err,
                    "depth is at level summary");
    assert_contains(run(2, "set_level(depth, \"loud\")\n", "").err,
                    "\"loud\" is no information level");
    assert_contains(run(2, "set_level(depth, \"off\")\n", "--restricted").err, "--restricted");
    assert_contains(run(2, "call work()\n", "--restricted").err, "--restricted");
    assert_contains(shell_run(2, "pdu run p.mp test:").err, "only the programs of soft:");
}

TEST(the_commands_do_the_same)
{
    shell_run(
        0,
        "pdu call soft: resize 7 'two words' 0.25 && pdu level soft: job 'subject.*.t*' threshold");
    assert_contains(shell_run(1, "pdu call soft: resize").err, "call resize: it returned false");
    assert_contains(shell_run(2, "pdu call soft: depth").err, "is no actuator");
    assert_contains(shell_run(2, "pdu level soft: 'x*' off").err, "no program's probe matches");
    assert_contains(shell_run(2, "pdu level host: cpu.busy off").err, "has no information level");

    struct shell_result result = shell_run(0, "pdu activity soft: depth --for 1s --format json");

    assert_contains(result.out, "\"value\":7}");
    assert_contains(result.err, "touched and 1 more are at level threshold");
}

static void be_brief(void)
{
    struct pt_wire *busy = pt_wire("busy");

    for (int i = 0; i < 50; i++)
        pt_set(busy, i % 2 == 0);
}

TEST(a_rule_s_pattern_takes_in_newcomers_and_lets_the_dead_go)
{
    shell_write_text("p.mp",
                     "let total = 0\n"
                     "print \"ready\"\n"
                     "every 50ms do total += sum(pulses(\"*.busy\") + [0]) end\n"
                     "when total > 0 and len(pulses(\"*.busy\")) == 0 do print total; exit end\n");

    pid_t pdu = shell_start("exec timeout 60 pdu run p.mp soft: --interval 50ms >out 2>err");

    shell_eventually("grep ready out");
    subject_start(be_brief);
    subject_finish();
    assert_int_equal(shell_finish(pdu, 0), 0);
    assert_string_equal(shell_run(0, "cat out").out, "ready\n25\n");
}

TEST(the_console_shows_a_newcomer_and_its_prompt_steers_it)
{
    window_open(100, 30, "pdu soft: --interval 100ms");
    window_await("no probes yet");
    subject_start(serve);
    window_await(".depth");
    window_press("4", "durations of subject.");
    window_press("': wordmap touched --mask kind' Enter", "touched & kind");
    window_press("': call work()' Enter", "0x0007000000000000");
    window_press("': set_level(\"*.job\", \"off\")' Enter", "job is at level off");
    subject_finish();
    window_press("Escape 1", "all their programs have ended");
    window_press("q", "status 0");
}

static int close_all(void **state)
{
    return subject_kill(state) | window_close(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_columns_of_programs_that_have_gone_are_used_again,
                                  subject_kill),
        cmocka_unit_test_setup_teardown(a_rule_reads_a_sensor_and_calls_an_actuator, start_subject,
                                        subject_kill),
        cmocka_unit_test_setup_teardown(a_program_measures_timers_gauges_and_events, start_subject,
                                        subject_kill),
        cmocka_unit_test_setup_teardown(a_program_sets_levels, start_subject, subject_kill),
        cmocka_unit_test_setup_teardown(the_commands_do_the_same, start_subject, subject_kill),
        cmocka_unit_test_teardown(a_rule_s_pattern_takes_in_newcomers_and_lets_the_dead_go,
                                  subject_kill),
        cmocka_unit_test_teardown(the_console_shows_a_newcomer_and_its_prompt_steers_it, close_all),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
