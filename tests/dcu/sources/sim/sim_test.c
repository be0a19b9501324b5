/* The simulator, through pdu: against queueing theory, and against models with exact answers. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/units.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

/* Runs pdu with these arguments, and gives a field of the last record that it prints. */
static double measure(const char *field, const char *arguments)
{
    const char *out = shell_run(0, "pdu %s --format json", arguments).out;
    struct label key = label_printf("\"%s\":", field);
    const char *last = NULL;

    for (const char *at = out; (at = strstr(at, key.text)); at++)
        last = at;
    REQUIRE(last, "no %s in:\n%s", field, out);
    return strtod(last + strlen(key.text), NULL);
}

static void assert_near(double value, double wanted, double share)
{
    REQUIRE(fabs(value - wanted) <= share * wanted, "%.12g is not within %g%% of %.12g", value,
            100 * share, wanted);
}

static void model(const char *text)
{
    shell_write_text("m.sim", text);
}

/* The counts of a word map, as lines of "value,count". */
static const char *word_counts(const char *arguments)
{
    return shell_run(0, "pdu wordmap %s --format csv | tail -n +2 | cut -d, -f8,9", arguments).out;
}

TEST(mm1_agrees_with_theory)
{
    const char *response = "spectrum sim:mm1 job.arrive --to job.done --pair fifo --for 20h";

    assert_near(measure("duty", "activity sim:mm1 server.busy --for 20h"), 0.7, 0.01);
    assert_near(measure("duty", "activity sim:mm1 server.wait --for 20h"), 0.7 * 0.7, 0.02);
    assert_near(measure("duty", "activity sim:mm1 'server.queue >= 3' --for 20h"), pow(0.7, 4),
                0.05);
    assert_near(measure("mean", response), 1 / (10.0 - 7), 0.04);
    assert_near(measure("p50", response), log(2) / (10.0 - 7), 0.04);
}

TEST(several_servers_agree_with_erlang)
{
    model("resource desk servers 3\n"
          "job call arrives 120/min\n use desk exponential 1s\nend\n");
    assert_near(measure("duty", "activity sim:m.sim 'desk.used == 3' --for 50h"), 4.0 / 9, 0.03);

    model("resource desk servers 3\nevent lost\n"
          "job call arrives 2/s\n if free desk\n use desk 1s\n else\n pulse lost\n end\nend\n");
    assert_near(measure("pulses", "activity sim:m.sim lost --for 100000s"), 200000 * 4.0 / 19,
                0.03);
}

TEST(times_have_their_mean_and_deviation)
{
    static const struct {
        const char *time;
        double mean, deviation;
    } cases[] = {
        { "fixed 10 ms", 0.01, 0 },
        { "exponential 10ms", 0.01, 0.01 },
        { "uniform 4ms 16ms", 0.01, 0.0034641 },
        { "normal 10ms 2ms", 0.01, 0.002 },
        { "lognormal 10ms 5ms", 0.01, 0.005 },
    };

    model("parameter time = 1s\nwire w\njob j every 1s\n during w\n delay $time\n end\nend\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *arguments = memory_format("spectrum 'sim:m.sim,time=%s' w --for 20h", cases[i].time);

        assert_near(measure("mean", arguments), cases[i].mean, 0.02);
        assert_near(measure("stddev", arguments), cases[i].deviation, 0.02);
        free(arguments);
    }
}

TEST(a_seed_repeats_and_the_default_is_1)
{
    shell_run(0, "for s in '' ,seed=1 ,seed=2; do"
                 " pdu activity sim:dualcpu$s --for 20s --format csv >run$s || exit; done");
    shell_run(0, "cmp run run,seed=1");
    shell_run(1, "cmp run run,seed=2");
}

TEST(a_class_draws_the_same_whatever_the_others_do)
{
    model("parameter rate = 5\n"
          "job a arrives $rate/s\nend\n"
          "job b arrives 5/s\nend\n");
    assert_near(measure("mean", "spectrum sim:m.sim b.arrive --period --for 1min"),
                measure("mean", "spectrum sim:m.sim,rate=9 b.arrive --period --for 1min"), 0);
}

TEST(cpu2_starves_cpu1_until_its_files_are_moved)
{
    const char *wait = "cpu1.request --to cpu1.transfer --for 10min";
    char *starved = memory_format("spectrum sim:dualcpu %s", wait);
    char *cured = memory_format("spectrum sim:dualcpu,shared=10%% %s", wait);
    double alone = measure("duty", "activity sim:dualcpu,batch=0 cpu1.busy --for 10min");

    assert_true(measure("duty", "activity sim:dualcpu cpu1.busy --for 10min") < 0.5 * alone);
    assert_true(measure("duty", "activity sim:dualcpu,shared=10% cpu1.busy --for 10min") >
                0.9 * alone);
    assert_true(measure("mean", starved) > 5 * measure("mean", cured));
    /* CPU 2 does not pay for the cure. */
    assert_true(measure("pulses", "activity sim:dualcpu,shared=10% batch.done --for 10min") >
                0.97 * measure("pulses", "activity sim:dualcpu batch.done --for 10min"));
    free(starved);
    free(cured);
}

TEST(time_goes_on_after_a_deadlock)
{
    assert_near(measure("duty", "activity sim:deadlock 'lock_a.wait & lock_b.wait' --start 1h "
                                "--for 10h --interval 1h"),
                1, 0);
    assert_true(measure("pulses", "activity sim:deadlock job1.done --for 10s") > 50);
    assert_true(measure("pulses", "activity sim:deadlock,reversed=0% job1.done --start 1h "
                                  "--for 10s") > 50);
}

TEST(time_goes_on_while_no_probe_changes)
{
    model("job j count 1\n repeat 1000000000\n repeat 1000000000\n delay 1ms\n end\n end\nend\n");
    assert_near(measure("start", "activity sim:m.sim j.done --for 1h --interval 1min"), 3540, 0);
}

TEST(queues_are_first_come_first_served_and_holding_blocks)
{
    model("resource outer inner\n"
          "job a every 100ms\n hold outer\n use inner 10ms\n end\nend\n"
          "job b every 100ms\n use inner 30ms\nend\n"
          "job c every 100ms\n use outer 1ms\nend\n"
          "job d every 100ms\n use inner 5ms\nend\n");
    assert_near(measure("max", "spectrum sim:m.sim b.arrive --to b.done --for 1s"), 0.040, 0);
    assert_near(measure("max", "spectrum sim:m.sim c.arrive --to c.done --for 1s"), 0.011, 0);
    assert_near(measure("max", "spectrum sim:m.sim d.arrive --to d.done --for 1s"), 0.045, 0);
    assert_near(measure("pulses", "activity sim:m.sim inner.busy --for 1s"), 10, 0);
    assert_near(measure("duty", "activity sim:m.sim 'inner.queue == 2' --for 1s"), 0.1, 0);
}

TEST(pulses_at_one_tick_never_merge)
{
    model("event e\njob j count 50\n repeat 3\n pulse e\n end\n delay 1ms\nend\n");
    assert_near(measure("pulses", "activity sim:m.sim e --for 10ms"), 50 * 3 * 10, 0);
    assert_near(measure("pulses", "activity sim:m.sim j.arrive --for 10ms"), 50 * 10, 0);
    assert_near(measure("max", "spectrum sim:m.sim e --for 10ms"), 1e-9, 0);
}

TEST(a_word_is_steady_around_its_strobe)
{
    model(
        "word w bits 8\njob j every 1ms\n send w 1\n send w 0xf0 + 2\n send w 1\n send w 1\nend\n");
    assert_string_equal(word_counts("sim:m.sim w --on w.strobe --for 10ms"), "0x1,30\n0xf2,10\n");
    assert_string_equal(word_counts("sim:m.sim w --on w.strobe --latch after --for 10ms"),
                        "0x1,30\n0xf2,10\n");
}

TEST(words_keep_their_values_beyond_the_first_lane)
{
    model("word a bits 32\nword b bits 31\nword c bits 32\n"
          "job j every 1ms\n send a 0xffffffff\n send b 0x40000001\n send c 0x80000001\nend\n");
    assert_string_equal(word_counts("sim:m.sim b --on b.strobe --for 2ms"), "0x40000001,2\n");
    assert_string_equal(word_counts("sim:m.sim c --on c.strobe --for 2ms"), "0x80000001,2\n");
}

TEST(choices_have_their_chances)
{
    model("event a b c e1 e2 round\n"
          "job j every 1ms\n"
          " if 20%\n pulse a\n else if 0.5\n pulse b\n else\n pulse c\n end\n"
          " pick n from 1 2 1 1\n pulse e$n\n end\n"
          " repeat 0 to 3\n pulse round\n end\n"
          "end\n");
    assert_near(measure("pulses", "activity sim:m.sim a --for 100s"), 20000, 0.03);
    assert_near(measure("pulses", "activity sim:m.sim b --for 100s"), 40000, 0.03);
    assert_near(measure("pulses", "activity sim:m.sim c --for 100s"), 40000, 0.03);
    assert_near(measure("pulses", "activity sim:m.sim e2 --for 100s"), 25000, 0.03);
    assert_near(measure("pulses", "activity sim:m.sim round --for 100s"), 150000, 0.03);
}

TEST(routines_take_arguments_and_wires_can_be_tested)
{
    model("parameter n=2\nwire day a_on\nevent seen\n"
          "routine work who time\n during ${who}_on\n delay $time\n end\nend\n"
          "job sun count 1\n during day\n delay 250ms\n end\n delay 750ms\nend\n"
          "job j every 10ms\n do work a uniform ${n}ms ${n}ms\n"
          " if high day\n pulse seen\n end\nend\n");
    assert_near(measure("duty", "activity sim:m.sim,n=3 a_on --for 1s"), 0.3, 0);
    assert_near(measure("pulses", "activity sim:m.sim seen --for 1s"), 25, 0);
}

TEST(a_file_from_windows_reads_the_same)
{
    shell_run(0, "sed 's/$/\\r/' \"$ROOT/examples/mm1.sim\" | iconv -t UTF-16 >m.sim");
    assert_near(measure("duty", "activity sim:m.sim server.busy --for 1min"),
                measure("duty", "activity sim:mm1 server.busy --for 1min"), 0);
}

TEST(a_suggested_display_that_does_not_suit_the_clock_is_left_out)
{
    static const char *const recorders[] = { "record test: x.dsk",
                                             "run x.mp test: --record x.dsk" };

    shell_write_text("x.mp", "sleep 100\n");
    for (size_t i = 0; i < COUNT_OF(recorders); i++) {
        assert_contains(shell_run(0, "pdu %s --clock pulse --for 100 --force", recorders[i]).err,
                        "\"spectrum pulse --bin 1us --bin-start 1us\" is left out");
        assert_string_equal(
            shell_run(0, "pdu play x.dsk --type activity --format csv | awk -F, "
                         "'/^activity,1,noise/ { all += $7; high += $8 } END { print all, high }'")
                .out,
            "100 47\n");
    }
}

TEST(every_suggested_display_can_be_measured)
{
    static const char *const names[] = { "dualcpu", "mm1", "deadlock" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        shell_run(0,
                  "grep -E '^(activity|history|state|spectrum|wordmap) ' \"$ROOT/examples/%s.sim\""
                  " | sed 's/ / sim:%s --for 1min /' >displays && [ $(wc -l <displays) -ge 5 ]"
                  " && xargs -L 1 pdu <displays",
                  names[i], names[i]);
    }
}

static void assert_refused(const char *source, const char *message)
{
    assert_contains(shell_run(2, "pdu activity '%s' --for 100h", source).err, message);
}

TEST(a_runaway_model_is_stopped)
{
    assert_refused("sim:mm1,rate=20", "the queue of server grows without bound");
    model("job j count 1\n delay 0s\nend\n");
    assert_refused("sim:m.sim", "m.sim:1: at 1 ns: job j goes round and round");
    model("\njob j every 0s\nend\n");
    assert_refused("sim:m.sim", "m.sim:2: at 1 ns: job j goes round and round");
    model("job j count 1\n delay 1ns\nend\n");
    assert_refused("sim:m.sim", "pulses come faster than a wire can show them");
    model("job j every 1ms\n delay 1h\nend\n");
    assert_refused("sim:m.sim", "would pass the limit of 65535 jobs");
}

TEST(a_runaway_after_the_measured_time_does_no_harm)
{
    model("job j count 1\n delay 2s\n repeat 1000000000\n delay 0s\n end\nend\n");
    assert_near(measure("length", "activity sim:m.sim j.done --for 1s"), 1, 0);
}

TEST(a_bad_source_name_says_what_is_known)
{
    assert_refused("sim:mm2", "dualcpu mm1 deadlock");
    assert_refused("sim:", "dualcpu mm1 deadlock");
    assert_refused("sim:mm1,rte=3", "its settings are rate=7, service=100ms, seed=N");
    assert_refused("sim:mm1,seed", "write NAME=VALUE");
    assert_refused("sim:mm1,seed=x", "seed: \"x\" is not a whole number");
    assert_refused("sim:mm1,rate=1,rate=2", "rate is set twice");
    assert_refused("sim:mm1,service=5", "with your setting of service: \"5\" has no unit");
    assert_refused("sim:dualcpu,shared=10", "\"10\" is not a chance");
}

#define JOB(steps) "resource disk\njob j count 1\n" steps "\nend\n"

TEST(a_bad_model_gets_its_line_and_a_remedy)
{
    static const char *const cases[][2] = {
        { "# nothing\n", "m.sim: the model has no jobs" },
        { "resourse a\n", "m.sim:1: \"resourse\" cannot start a line; did you mean resource?" },
        { "resource 9a\n", "m.sim:1: \"9a\" is not a name" },
        { "resource a\nresource a\n", "m.sim:2: there is a signal a.busy already" },
        { "resource a servers 0\n", "m.sim:1: \"0\" is not a whole number from 1" },
        { "resource servers 2\n", "m.sim:1: \"2\" is not a name" },
        { "word w 5\n", "m.sim:1: expected \"bits\", not \"5\"; write: word NAME bits N" },
        { "parameter a 5\n", "m.sim:1: the value is missing" },
        { "parameter a b = 5\n", "m.sim:1: expected the end of the line, not \"b\"" },
        { "parameter seed = 5\n", "m.sim:1: there is a setting seed already" },
        { "job j arrives 7\nend\n", "m.sim:1: \"7\" is not a rate; write such as 7/s" },
        { "job j count 1\n delay 1s\n",
          "m.sim:2: expected \"end\" to close the \"job\" of line 1" },
        { "routine r\n if 5%\n end\n", "expected \"end\" to close the \"routine\" of line 1" },
        { JOB("end"), "m.sim:4: \"end\" stands outside every job" },
        { JOB("else"), "m.sim:3: expected \"end\" to close the \"job\" of line 2" },
        { JOB("use disc 1ms"), "m.sim:3: no resource \"disc\" is declared above; did you mean" },
        { JOB("use disk"), "m.sim:3: a time is missing; write: use RESOURCE TIME" },
        { JOB("use disk 5"), "m.sim:3: \"5\" has no unit" },
        { JOB("use disk 1ms 2ms"), "m.sim:3: expected the end of the line, not \"2ms\"" },
        { JOB("delay 1ps"), "m.sim:3: \"1ps\" is out of range" },
        { JOB("delay gamma 1ms"), "m.sim:3: \"gamma\" is not a time; write such as" },
        { JOB("delay uniform 2ms 1ms"), "m.sim:3: the times are the wrong way round" },
        { JOB("delay $t"), "m.sim:3: $t has no value" },
        { JOB("pulse j.done"), "m.sim:3: the simulator drives j.done" },
        { JOB("pulse disk.busy"), "m.sim:3: the wire disk.busy cannot stand here" },
        { JOB("if busy disk\nend"), "m.sim:3: expected a condition, not \"busy\"" },
        { JOB("pick n from\nend"), "m.sim:3: a value is missing" },
        { "word w bits 2\n" JOB("send w 2 + 2"), "m.sim:4: the sum is 4; keep it to 3 or less" },
        { "routine r a\nend\n" JOB("do r"), "m.sim:5: the value of a is missing" },
        { "routine r a\n use $a 1s\nend\n" JOB("do r tape"), "m.sim:2: as done by line 6: no res" },
        { "routine r\n do r\nend\n" JOB("do r"), "a routine may not do itself" },
        { JOB("repeat 2\nrepeat 2\nrepeat 2\nrepeat 2\nrepeat 2"), "m.sim:7: over the limit of 4" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model(cases[i][0]);
        assert_refused("sim:m.sim", cases[i][1]);
    }
}

TEST(a_model_that_unfolds_without_end_is_refused)
{
    shell_run(0, "{ echo 'job j count 1'; yes 'pick n from 1 2 3 4' | head -n 30;"
                 " yes end | head -n 31; } >m.sim");
    assert_refused("sim:m.sim", "over the limit of 100000 lines");
    shell_run(0, "{ echo 'parameter p0 = xx'; for i in $(seq 60); do"
                 " echo \"parameter p$i = \\$p$((i - 1))\\$p$((i - 1))\"; done; } >m.sim");
    assert_refused("sim:m.sim", "m.sim:11: the line is over the limit");
    shell_run(0, "yes '' | head -n 100001 >m.sim");
    assert_refused("sim:m.sim", "m.sim:100001: the file is over the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mm1_agrees_with_theory),
        cmocka_unit_test(several_servers_agree_with_erlang),
        cmocka_unit_test(times_have_their_mean_and_deviation),
        cmocka_unit_test(a_seed_repeats_and_the_default_is_1),
        cmocka_unit_test(a_class_draws_the_same_whatever_the_others_do),
        cmocka_unit_test(cpu2_starves_cpu1_until_its_files_are_moved),
        cmocka_unit_test(time_goes_on_after_a_deadlock),
        cmocka_unit_test(time_goes_on_while_no_probe_changes),
        cmocka_unit_test(queues_are_first_come_first_served_and_holding_blocks),
        cmocka_unit_test(pulses_at_one_tick_never_merge),
        cmocka_unit_test(a_word_is_steady_around_its_strobe),
        cmocka_unit_test(words_keep_their_values_beyond_the_first_lane),
        cmocka_unit_test(choices_have_their_chances),
        cmocka_unit_test(routines_take_arguments_and_wires_can_be_tested),
        cmocka_unit_test(a_file_from_windows_reads_the_same),
        cmocka_unit_test(a_suggested_display_that_does_not_suit_the_clock_is_left_out),
        cmocka_unit_test(every_suggested_display_can_be_measured),
        cmocka_unit_test(a_runaway_model_is_stopped),
        cmocka_unit_test(a_runaway_after_the_measured_time_does_no_harm),
        cmocka_unit_test(a_bad_source_name_says_what_is_known),
        cmocka_unit_test(a_bad_model_gets_its_line_and_a_remedy),
        cmocka_unit_test(a_model_that_unfolds_without_end_is_refused),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
