/* Each sort of probe, from the program that uses it to the records that pdu prints. */
#include <math.h>
#include <probetop.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "tests/support/live.h"
#include "tests/support/subject.h"
#include "tests/support/test.h"

enum { THREADS = 4, ROUNDS = 1500 };

static void in_threads(void *(*work)(void *number))
{
    static unsigned numbers[THREADS] = { 0, 1, 2, 3 };
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++)
        subject_require(pthread_create(&threads[i], NULL, work, &numbers[i]) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* All that the threads log together fits the ring, however slow the DCU is. */
static void *use_everything(void *number)
{
    unsigned own = *(unsigned *)number;
    struct pt_wire *wire = pt_wire(label_printf("wire%u", own).text);
    struct pt_gauge *gauge = pt_gauge("gauge");
    struct pt_timer *timer = pt_timer("timer", PT_CPU);
    struct pt_events *events = pt_events("events");

    for (unsigned i = 0; i < ROUNDS; i++) {
        uint64_t started = pt_start(timer);

        pt_set(wire, true);
        pt_set(wire, true);
        pt_gauge_add(gauge, 1);
        pt_count(pt_counter("counter"), 2);
        pt_event(events, pt_id(own, i % 2, (uint64_t)i << 8));
        pt_gauge_free(pt_gauge_new(pt_class("class"), NULL));
        pt_gauge_add(gauge, -1);
        pt_set(wire, false);
        pt_stop(timer, started);
    }
    return NULL;
}

static void run_threads(void)
{
    pt_events("events");
    pt_timer("timer", PT_CPU);
    pt_gauge_limit(pt_gauge("gauge"), 0, NULL, NULL);
    subject_pause();
    in_threads(use_everything);
}

TEST(many_threads_lose_no_edge)
{
    const char *out = subject_measure(run_threads, "activity", "'*.wire?' events").out;

    assert_true(subject_field(out, "pulses", 0) == THREADS * ROUNDS);
    for (unsigned i = 1; i <= THREADS; i++)
        assert_true(subject_field(out, "pulses", i) == ROUNDS);
    assert_null(strstr(out, "\"gap\""));
    out = subject_measure(run_threads, "spectrum", "timer").out;
    assert_true(subject_field(out, "count", 0) == THREADS * ROUNDS);
}

TEST(a_mask_moves_the_focus_of_the_counters)
{
    const char *out = subject_measure(run_threads, "wordmap", "events --mask source").out;

    assert_contains(out, "\"value\":\"0x300000000000000\",\"count\":1500,");
    out = subject_measure(run_threads, "wordmap", "events --mask kind,page").out;
    assert_contains(out, "\"value\":\"0x1000000001000\",\"count\":32,");
    out =
        subject_measure(run_threads, "wordmap", "events --mask kind --gate 'events.id[63:56] == 2'")
            .out;
    assert_contains(out, "\"value\":\"0x0\",\"count\":750,");
}

static void send_ids(void)
{
    static const uint64_t ids[] = { 1, 1, 1, 2, 3, 1, 4, 1, 2, 2, 3, 3, 1 };
    struct pt_events *events = pt_events("events");

    subject_pause();
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        pt_event(events, ids[i]);
}

TEST(totals_are_exact_under_each_policy_and_evictions_are_shown)
{
    static const struct {
        const char *arguments;
        double evictions;
    } cases[] = { { "events --counters 3 --replace fifo", 4 },
                  { "events --counters 3 --replace lru --record a.dsk", 3 },
                  { "events --counters 2 --replace lfu", 4 },
                  { "events --counters 4", 0 } };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *out = subject_measure(send_ids, "wordmap", cases[i].arguments).out;

        assert_contains(out, "\"0x1\",\"count\":6,");
        assert_contains(out, "\"0x2\",\"count\":3,");
        assert_contains(out, "\"0x3\",\"count\":3,");
        assert_contains(out, "\"0x4\",\"count\":1,");
        assert_int_equal(subject_field(out, "evictions", 0), cases[i].evictions);
    }
    assert_contains(shell_run(0, "pdu play a.dsk --format csv").out, ",0x4,1,3,\n");
    assert_contains(shell_run(0, "pdu play a.dsk --format text").out, "13 counted, 3 evicted");
}

TEST(a_counter_that_reaches_its_modulo_raises_a_signal)
{
    const char *out = subject_measure(send_ids, "activity",
                                      "'modulo(events.id, events, 3)' "
                                      "'surge(events.id, events, 2, 1h)' "
                                      "'surge(events.id, events, 2, 1ns)'")
                          .out;

    assert_int_equal(subject_field(out, "pulses", 0), 4);
    assert_int_equal(subject_field(out, "pulses", 1), 5);
    assert_int_equal(subject_field(out, "pulses", 2), 0);
    out = subject_measure(send_ids, "wordmap", "events --on 'modulo(events.id, events, 4)'").out;
    assert_contains(out, "\"0x1\",\"count\":1}");
    assert_null(strstr(out, "\"0x2\""));
}

static void add_durations(void)
{
    struct pt_timer *timer = pt_timer("timer", PT_WALL);

    pt_timer_limit(timer, 2000);
    subject_pause();
    for (uint64_t ns = 1000; ns <= 4000; ns += 1000)
        pt_timer_add(timer, ns);
}

TEST(a_timer_has_a_mean_a_spectrum_and_a_limit)
{
    const char *out = subject_measure(add_durations, "activity", "timer timer.over").out;

    assert_true(fabs(subject_field(out, "value", 0) - 2.5e-6) < 1e-18);
    assert_int_equal(subject_field(out, "pulses", 0), 2);
    out = subject_measure(add_durations, "spectrum", "timer --bin 1us").out;
    assert_contains(out, "\"bins\":[0,1,1,1,1,0,");
}

static void sleep_timed(void)
{
    struct pt_timer *timers[] = { pt_timer("wall", PT_WALL), pt_timer("cpu", PT_CPU) };

    subject_pause();

    uint64_t started[] = { pt_start(timers[0]), pt_start(timers[1]) };

    usleep(100000);
    pt_stop(timers[1], started[1]);
    pt_stop(timers[0], started[0]);
}

TEST(the_cpu_clock_stands_still_during_a_sleep)
{
    const char *out = subject_measure(sleep_timed, "activity", "wall cpu").out;

    assert_true(subject_field(out, "value", 0) > 0.099);
    assert_true(subject_field(out, "value", 1) < 0.05);
}

static void note_excess(void *total, int64_t value)
{
    *(int64_t *)total += value;
}

static void move_gauges(void)
{
    struct pt_class *queues = pt_class("queues");
    struct pt_gauge *named = pt_gauge_new(queues, "inbox");
    struct pt_gauge *nameless = pt_gauge_new(queues, NULL);
    int64_t excesses = 0;

    pt_gauge_limit(named, 2, note_excess, &excesses);
    pt_gauge_set(nameless, 100);
    subject_pause();
    for (int i = 0; i < 2; i++) {
        pt_gauge_set(named, 2);
        pt_gauge_add(named, 1);
        pt_gauge_add(named, 2);
        pt_gauge_add(named, -1);
    }
    subject_require(excesses == 3 + 5 + 3 + 5);
}

TEST(a_gauge_has_a_distribution_and_a_limit_that_calls_back)
{
    const char *out = subject_measure(move_gauges, "wordmap", "queues.inbox").out;

    assert_contains(out, "\"0x0\",\"count\":1,");
    assert_contains(out, "\"0x5\",\"count\":2,");
    assert_contains(subject_measure(move_gauges, "wordmap", "queues.total").out,
                    "\"0x69\",\"count\":2,");
    assert_contains(subject_measure(move_gauges, "wordmap", "queues.changes").out,
                    "\"0x3\",\"count\":2,");
    out = subject_measure(move_gauges, "activity", "inbox.over queues.objects").out;
    assert_int_equal(subject_field(out, "pulses", 0), 2);
    assert_true(subject_field(out, "value", 0) == 2);
}

TEST(a_limit_calls_back_at_every_level_and_without_a_folder)
{
    setenv("PROBETOP_LEVEL", "off", 1);
    subject_start(move_gauges);
    unsetenv("PROBETOP_LEVEL");
    subject_finish();
    shell_run(0, "chmod 750 shm");
    subject_start(move_gauges);
    assert_contains(shell_run(2, "pdu probes soft:").err, "closed to others (chmod 700)");
    subject_finish();
    shell_run(0, "chmod 700 shm");
}

static void hold_and_count(void)
{
    struct pt_gauge *gauge = pt_gauge("gauge");
    struct pt_counter *counter = pt_counter("counter");

    pt_gauge_set(gauge, -1000);
    subject_pause();
    for (int i = 0; i < 20; i++) {
        pt_count(counter, 50);
        pt_gauge_set(gauge, i % 2 ? -1000 : 3000);
        usleep(i % 2 ? 9000 : 3000);
    }
}

/* Both are checked against the same run's exact edges, so a busy machine changes nothing. */
TEST(a_gauge_s_mean_is_over_time_and_a_counter_is_a_rate)
{
    subject_measure(hold_and_count, "activity", "gauge counter 'gauge.now == 3000' --record g.dsk");

    const char *out =
        shell_run(0, "sqlite3 g.dsk \"SELECT json_object('area', (value + 1000) * weight / 4e9,"
                     " 'count', value * weight / 1e6) FROM sensor\"; cat out")
            .out;

    assert_true(fabs(subject_field(out, "area", 0) / subject_field(out, "active", 0) - 1) < 0.2);
    assert_true(fabs(subject_field(out, "count", 1) - 1000) < 1e-6);
}

static atomic_int answer = 41;

static double read_answer(void *context)
{
    return *(atomic_int *)context + 0.5;
}

static bool set_answer(void *context, int count, const char *const words[])
{
    if (count != 2 || strcmp(words[0], "to be") != 0 || words[2])
        return false;
    *(atomic_int *)context = (int)strtol(words[1], NULL, 10);
    return true;
}

static void offer_callbacks(void)
{
    struct pt_sensor *sensor = pt_sensor("answer", read_answer, &answer);
    struct pt_actuator *actuator = pt_actuator("set", set_answer, &answer);

    pt_sensor_limit(sensor, 50);
    pt_wire("wire");
    subject_pause();
    pt_sensor_free(sensor);
    pt_actuator_free(actuator);
    subject_pause();
}

static const char *assemble(int status, pid_t subject, const char *instruction, const char *rest)
{
    shell_run(0, "printf '%%s\\n' '%s \"subject.%d.%s' 'unless no' 'mark 1' 'no: halt' >a.s",
              instruction, subject, rest);

    struct shell_result result = shell_run(status, "pdu asm a.s soft:");

    return status ? result.err : result.out;
}

TEST(an_actuator_gives_success_or_failure)
{
    pid_t subject = subject_start(offer_callbacks);
    pid_t pdu = live_follow("out", "activity soft: answer answer.over --interval 100ms");

    shell_eventually("grep '\"value\":41.5}' out");
    assert_contains(assemble(0, subject, "call", "set\", \"to\\ be 77\""),
                    "answer success\nmark 1");
    shell_eventually("grep '\"value\":77.5}' out && grep '\"duty\":1,' out");
    assert_string_equal(assemble(0, subject, "call", "set\", \"78\""),
                        "answer failure \"it returned false\"\n");
    assert_contains(assemble(2, subject, "call", "wire\", \"\""), "is no actuator");
    shell_run(1, "pdu call soft: set $(seq 64)");
    assert_contains(shell_run(2, "pdu call soft: set $(seq 65)").err, "up to 64 words");
    shell_run(1, "pdu call soft: set $(printf %%01007d 0)");
    assert_contains(shell_run(2, "pdu call soft: set $(printf %%01008d 0)").err, "1008 bytes");
    kill(subject, SIGSTOP);
    assert_contains(assemble(0, subject, "call", "set\", \"to\\ be 79\""), "it may be stopped");
    kill(subject, SIGCONT);
    subject_resume();
    assert_contains(assemble(0, subject, "call", "set\", \"to\\ be 80\""), "failure");
    shell_eventually("tail -n 2 out | grep '\"value\":null}'");
    shell_run(1, "grep '\"value\":79.5}' out");
    subject_finish();
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
}

static void use_at_each_level(void)
{
    struct pt_timer *timer = pt_timer("timer", PT_WALL);
    struct pt_wire *wire = pt_wire("wire");

    pt_timer_limit(timer, 0);
    for (;;) {
        subject_pause();
        pt_timer_add(timer, 1000);
        pt_set(wire, true);
        pt_set(wire, false);
    }
}

TEST(each_level_tells_more_than_the_one_below)
{
    static const char *const levels[] = { "off", "threshold", "summary", "histogram" };
    pid_t subject = subject_start(use_at_each_level);
    pid_t counts = live_follow("out", "activity soft: timer.over wire timer --interval 20ms");
    pid_t times = live_follow("times", "spectrum soft: timer --interval 20ms");

    for (unsigned level = 0; level < COUNT_OF(levels); level++) {
        assemble(0, subject, "level", label_printf("timer\", %u", level).text);
        shell_eventually("grep 'timer is at level %s' out.err", levels[level]);
        assemble(0, subject, "level", label_printf("wire\", %u", level).text);
        shell_eventually("grep 'wire is at level %s' out.err", levels[level]);
        subject_resume();
        live_await_more("out", "\"wire\"", 3);
    }
    shell_eventually("grep '\"count\":1,' times");
    shell_eventually("test $(grep -c '\"value\":1e-06' out) = 2");
    assert_int_equal(shell_finish(counts, SIGINT), 0);
    assert_int_equal(shell_finish(times, SIGINT), 0);
    assert_int_equal(live_total("out", "timer.over").pulses, 3);
    assert_int_equal(live_total("out", "wire").pulses, 2);
    assert_string_equal(shell_run(0, "grep -c '\"count\":1,' times").out, "1\n");
    assert_contains(assemble(2, subject, "level", "wire\", 4"), "from 0 to 3");
}

static void use_indexed_names(void)
{
    struct pt_timer *timer = pt_timer("job[1]", PT_WALL);
    struct pt_gauge *gauge = pt_gauge("depth[2]");

    subject_pause();
    pt_timer_add(timer, 7000);
    pt_gauge_set(gauge, 3);
}

TEST(a_name_may_end_in_an_index)
{
    assert_contains(subject_measure(use_indexed_names, "spectrum", "'job[1]'").out,
                    "\"max\":7e-06");
    assert_contains(subject_measure(use_indexed_names, "wordmap", "'depth[2]'").out,
                    "0x3\",\"count\":1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_name_may_end_in_an_index, subject_kill),
        cmocka_unit_test_teardown(many_threads_lose_no_edge, subject_kill),
        cmocka_unit_test_teardown(a_mask_moves_the_focus_of_the_counters, subject_kill),
        cmocka_unit_test_teardown(totals_are_exact_under_each_policy_and_evictions_are_shown,
                                  subject_kill),
        cmocka_unit_test_teardown(a_counter_that_reaches_its_modulo_raises_a_signal, subject_kill),
        cmocka_unit_test_teardown(a_timer_has_a_mean_a_spectrum_and_a_limit, subject_kill),
        cmocka_unit_test_teardown(the_cpu_clock_stands_still_during_a_sleep, subject_kill),
        cmocka_unit_test_teardown(a_gauge_has_a_distribution_and_a_limit_that_calls_back,
                                  subject_kill),
        cmocka_unit_test_teardown(a_limit_calls_back_at_every_level_and_without_a_folder,
                                  subject_kill),
        cmocka_unit_test_teardown(a_gauge_s_mean_is_over_time_and_a_counter_is_a_rate,
                                  subject_kill),
        cmocka_unit_test_teardown(an_actuator_gives_success_or_failure, subject_kill),
        cmocka_unit_test_teardown(each_level_tells_more_than_the_one_below, subject_kill),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
