/* The examples, as the manual runs them. */
#include "tests/support/subject.h"
#include "tests/support/test.h"

#define EXAMPLES "$(dirname $(command -v pdu))/examples/"

/* Has pdu wait for the program, and returns its records. What the program prints is in "said". */
static const char *measure_run(const char *command, const char *arguments, const char *program)
{
    pid_t pdu =
        shell_start("exec pdu %s soft:span=run %s --for 1h --format json >out", command, arguments);

    shell_eventually("test -d shm && ! flock -n shm true"); /* a DCU that is watching has a lock */
    shell_run(0, EXAMPLES "%s >said", program);
    assert_int_equal(shell_finish(pdu, 0), 0);
    return shell_run(0, "cat out").out;
}

TEST(the_queue_is_monitored_from_its_first_item_to_its_last)
{
    const char *out =
        measure_run("activity", "'*.worker.busy' '*.done' '*.inbox.over'", "queue 12");

    assert_contains(out, ".queues.inbox.over\"");
    shell_run(0, "test $(grep -E '\\.(busy|done)\"' out | grep -c '\"pulses\":78,') = 2");
    shell_run(0, "grep 'items were added beyond the limit of 8' said");
}

TEST(the_clock_experiment_is_a_spectrum_of_10000_readings)
{
    const char *out = measure_run("spectrum", "reading.cpu", "clock");

    assert_int_equal(subject_field(out, "count", 0), 10000);

    double raw = subject_field(out, "p50", 0);

    assert_true(raw > 0);
    assert_true(subject_field(measure_run("spectrum", "empty.cpu", "clock"), "p50", 0) < raw);
}

TEST(the_directory_s_service_times_go_into_its_model)
{
    const char *out = measure_run("activity", "service.search service.lookup", "phonedb 2 1 1");
    double search = subject_field(out, "value", 0);
    double lookup = subject_field(out, "value", 1);
    double response[2];

    assert_true(search >= 0.0076 && lookup >= 0.0014);
    for (int servers = 1; servers <= 2; servers++)
        response[servers - 1] = subject_field(
            shell_run(0,
                      "pdu spectrum sim:phonedb,clients=11,servers=%d,search=%.6fs,lookup=%.6fs "
                      "asked --to answered --pair fifo --for 1min --format json",
                      servers, search, lookup)
                .out,
            "mean", 0);
    assert_true(response[0] > response[1] && response[1] > (search + lookup) / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_queue_is_monitored_from_its_first_item_to_its_last),
        cmocka_unit_test(the_clock_experiment_is_a_spectrum_of_10000_readings),
        cmocka_unit_test(the_directory_s_service_times_go_into_its_model),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
