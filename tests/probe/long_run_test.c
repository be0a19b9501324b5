/* What a host meets in weeks: ids that come round, full displays, stopped monitors, lost folders.
 */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/units.h"
#include "probe/region.h"
#include "tests/support/live.h"
#include "tests/support/subject.h"
#include "tests/support/test.h"

#define CLOCK_EXAMPLE "$(dirname $(command -v pdu))/examples/clock"

static void hold_busy(void)
{
    pt_set(pt_wire("busy"), true);
    subject_pause();
}

/* The second program has the name and the id of the first, as after a container's restart. */
static void come_again(void)
{
    pt_wire("worker.busy");
    subject_pause();
    execlp("sh", "sh", "-c",
           "until [ -e go ]; do sleep 0.02; done; exec $(dirname $(command -v pdu))/examples/queue",
           NULL);
}

TEST(an_id_that_comes_round_is_not_taken_for_the_dead_program)
{
    pid_t dcu = live_listen("soft:");
    pid_t subject = subject_start(come_again);

    shell_eventually("pdu probes dcu:link | grep worker.busy");
    subject_resume();
    shell_eventually("! pdu probes dcu:link | grep worker.busy");
    shell_write_text("go", "");
    shell_eventually(
        "pdu activity dcu:link worker.busy --for 1ms 2>&1 | grep 'subject.%d#2.worker'", subject);
    shell_finish(dcu, SIGTERM);
}

TEST(a_named_probe_whose_program_has_ended_does_not_pass_for_a_quiet_one)
{
    shell_run(0, "rm -rf shm");
    subject_start(hold_busy);

    pid_t pdu = live_follow("out", "activity soft: busy --interval 50ms");

    subject_kill(NULL);
    shell_eventually("grep 'the program of \"busy\" has ended' out.err");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
}

static void make_many(void)
{
    for (int i = 0; i < 17; i++)
        pt_wire(label_printf("w%d", i).text);
    subject_pause();
}

TEST(a_full_display_still_lets_the_dead_go)
{
    pid_t pdu =
        live_follow("out", "history 'soft: + host:' memory.used 'subject.*' --interval 50ms");

    subject_start(make_many);
    shell_eventually("grep 'are not measured' out.err && grep -q subject out");
    subject_finish();
    shell_eventually("! tail -n 3 out | grep subject");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
}

TEST(programs_are_found_after_the_folder_was_removed)
{
    pid_t pdu = live_follow("out", "activity soft: '*.busy' --interval 20ms");

    shell_run(0, "rm -r shm");
    subject_start(hold_busy);
    shell_eventually("grep '\"duty\":1,' out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
}

TEST(the_dead_do_not_pile_up_behind_a_stopped_monitor)
{
    shell_run(0, "rm -rf shm; mkdir -m 700 shm");

    int folder = open("shm", O_RDONLY | O_CLOEXEC);

    assert_int_equal(flock(folder, LOCK_SH), 0); /* as a DCU does */
    shell_run(0, "for i in 1 2 3; do " CLOCK_EXAMPLE "; done");
    assert_string_equal(shell_run(0, "ls shm | wc -l").out, "3\n");
    shell_run(0, "touch -d '1 minute ago' shm/*; " CLOCK_EXAMPLE);
    assert_string_equal(shell_run(0, "ls shm | wc -l").out, "2\n");
    close(folder);
}

/* It sets the level as a monitor would, and so briefly that the DCU's readings mostly miss it. */
static void change_while_off(void)
{
    struct pt_gauge *depth = pt_gauge("depth");
    struct pt_slot *slot = pt_own_region->slots;

    subject_pause();
    for (int value = 1; value <= 5; value++) {
        usleep(40000);
        PT_STORE(slot->wire.level, PT_OFF);
        pt_gauge_set(depth, value);
        PT_STORE(slot->wire.level, PT_HISTOGRAM);
    }
    subject_pause();
}

TEST(a_gauge_that_was_off_for_a_moment_has_no_wild_mean)
{
    subject_start(change_while_off);

    pid_t pdu = live_follow("out", "activity soft: depth --interval 50ms");

    subject_resume();
    shell_eventually("grep '\"value\":5[,}]' out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    shell_run(0, "cat out; awk -F '\"value\":' '$2 + 0 < 0 || $2 + 0 > 5 { exit 1 }' out");
}

static void swing_widely(void)
{
    struct pt_gauge *depth = pt_gauge("depth");

    subject_pause();
    pt_gauge_set(depth, 399000000000);
    subject_pause();
}

TEST(a_gauge_may_move_by_4e11)
{
    subject_start(swing_widely);

    pid_t pdu = live_follow("out", "activity soft: depth --interval 50ms");

    subject_resume();
    shell_eventually("grep '\"value\":399000000000[,}]' out");
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    shell_run(1, "grep '\"value\":-' out");
}

static pthread_mutex_t own_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int calls_begun, calls_ended;

static double read_under_lock(void *unused)
{
    (void)unused;
    calls_begun++;
    pthread_mutex_lock(&own_lock);
    usleep(20000);
    pthread_mutex_unlock(&own_lock);
    return ++calls_ended;
}

static void make_probes_under_lock(void)
{
    alarm(30);
    pthread_mutex_lock(&own_lock);

    struct pt_sensor *first = pt_sensor("first", read_under_lock, NULL);

    while (calls_begun == 0)
        usleep(1000);

    struct pt_sensor *second = pt_sensor("second", read_under_lock, NULL);

    pt_sensor_limit(first, 1);
    pt_sensor_free(second);
    pthread_mutex_unlock(&own_lock);
    pt_sensor_free(first);
    subject_require(calls_ended == calls_begun);
    subject_pause();
}

TEST(a_callback_holds_up_only_its_own_removal)
{
    subject_start(make_probes_under_lock);
    subject_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(an_id_that_comes_round_is_not_taken_for_the_dead_program,
                                  subject_kill),
        cmocka_unit_test_teardown(
            a_named_probe_whose_program_has_ended_does_not_pass_for_a_quiet_one, subject_kill),
        cmocka_unit_test_teardown(a_full_display_still_lets_the_dead_go, subject_kill),
        cmocka_unit_test_teardown(programs_are_found_after_the_folder_was_removed, subject_kill),
        cmocka_unit_test(the_dead_do_not_pile_up_behind_a_stopped_monitor),
        cmocka_unit_test_teardown(a_gauge_that_was_off_for_a_moment_has_no_wild_mean, subject_kill),
        cmocka_unit_test_teardown(a_gauge_may_move_by_4e11, subject_kill),
        cmocka_unit_test_teardown(a_callback_holds_up_only_its_own_removal, subject_kill),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
