/* The soft: source as programs come, go, fork, overflow and spoil their memory; and --also. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/units.h"
#include "probe/layout.h"
#include "tests/support/chance.h"
#include "tests/support/live.h"
#include "tests/support/subject.h"
#include "tests/support/test.h"

static void pulse(struct pt_wire *wire, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        pt_set(wire, true);
        pt_set(wire, false);
    }
}

static void pulse_and_end(void)
{
    pulse(pt_wire("busy"), 100);
}

static void pulse_on_demand(void)
{
    for (struct pt_wire *busy = pt_wire("busy");; pulse(busy, 100))
        subject_pause();
}

static void await_pulses(const char *file, pid_t subject, uint64_t count)
{
    struct label name = label_printf("subject.%d.busy", subject);

    shell_eventually("test $(grep '%s' %s | sed 's/.*\"pulses\"://; s/}//' | "
                     "awk '{ n += $1 } END { print n + 0 }') = %" PRIu64,
                     name.text, file, count);
}

TEST(a_pattern_picks_up_even_the_briefest_newcomer_and_the_dead_are_cleaned_up)
{
    pid_t first = live_follow("out", "activity soft: '*.busy' --interval 20ms --record a.dsk");
    pid_t second = live_follow("also", "activity soft: --interval 20ms");
    pid_t subjects[3];

    kill(first, SIGSTOP); /* it must not miss what happens while it is slow */
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        subjects[i] = subject_start(pulse_and_end);
        subject_finish();
    }
    shell_eventually("test -z \"$(ls shm)\"");
    kill(first, SIGCONT);
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        await_pulses("out", subjects[i], 100);
        await_pulses("also", subjects[i], 100);
    }
    assert_int_equal(shell_finish(first, SIGINT), 0);
    assert_int_equal(shell_finish(second, SIGINT), 0);
    assert_contains(shell_run(0, "cat out.err").out, "no probe matches \"*.busy\" yet");
    assert_string_equal(shell_run(0, "pdu activity a.dsk --format csv | cut -d, -f10").out,
                        "pulses\n100\n100\n100\n");
}

TEST(a_shared_dcu_forgets_the_names_of_the_dead_and_guards_its_programs)
{
    pid_t dcu = live_listen("soft:");
    pid_t subject = subject_start(pulse_on_demand);

    shell_eventually("pdu probes dcu:link | grep subject.%d.busy", subject);
    subject_kill(NULL);
    subject = subject_start(pulse_on_demand);
    shell_eventually("pdu activity dcu:link busy --for 1ms 2>&1 | grep 'mean \"subject.%d.busy'",
                     subject);
    shell_run(0, "echo 'level \"subject.%d.busy\", 0' >a.s", subject);
    assert_contains(shell_run(2, "pdu asm a.s dcu:link").err, "--allow-outputs");
    shell_finish(dcu, SIGTERM);
}

static void overflow(void)
{
    struct pt_wire *busy = pt_wire("busy");

    subject_pause();
    pulse(busy, PT_ENTRIES);
    pt_set(busy, true);
    subject_pause();
    pt_set(busy, false);
    pulse(busy, 7);
    subject_pause();
}

TEST(a_stopped_monitor_holds_no_program_up_and_gets_a_gap)
{
    pid_t subject = subject_start(overflow);
    pid_t pdu = live_follow("out", "activity soft: '*.busy' --interval 20ms");

    kill(-pdu, SIGSTOP); /* with its DCU */
    shell_eventually("test -z \"$(ps -e -o pgid=,stat= | grep '^ *%d [^T]')\"", pdu);
    subject_resume();
    kill(-pdu, SIGCONT);
    shell_eventually("grep 'log overflowed' out && tail -n 1 out | grep '\"duty\":1,'");
    subject_resume();
    await_pulses("out", subject, 7);
    kill(-pdu, SIGKILL);
    shell_finish(pdu, 0);
    subject_finish();
}

static struct pt_region *map_own_file(int *file)
{
    glob_t found;

    assert_int_equal(glob("shm/" PT_FILE_PREFIX "*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    *file = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
    globfree(&found);

    struct pt_region *region =
        mmap(NULL, sizeof *region, PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0);

    assert_true(region != MAP_FAILED);
    return region;
}

/* Noise everywhere, but with kinds and stamps that the DCU will look further into. */
static void scribble(struct pt_region *region, struct chance *chance)
{
    uint64_t head = region->head;

    for (size_t i = 0; i < 64 * sizeof *region->slots; i++)
        ((uint8_t *)region->slots)[i] = (uint8_t)chance_below(chance, 256);
    for (size_t i = 0; i < 64; i++) {
        region->slots[i].kind = (uint8_t)chance_below(chance, 10);
        region->slots[i].totals.done = region->slots[i].totals.begun;
    }
    for (uint64_t i = head; i < head + 2000; i++)
        region->entries[i % PT_ENTRIES] =
            (struct pt_entry){ chance_below(chance, UINT64_MAX) >> chance_below(chance, 64),
                               chance_below(chance, UINT64_MAX),
                               pt_stamp(i, chance_below(chance, 70),
                                        (enum pt_news)chance_below(chance, 4)) };
    PT_STORE(region->header.slot_count, 64);
    PT_STORE(region->head, head + 2000);
}

TEST(spoilt_memory_does_not_bring_the_dcu_down)
{
    struct chance chance = { 1 };
    int file = -1;

    shell_run(0, "rm -rf shm");
    subject_start(pulse_on_demand);

    pid_t pdu = live_follow("out", "activity 'soft: + host:' '*.busy*' 'subject*' --interval 20ms");
    struct pt_region *region = map_own_file(&file);

    for (int round = 0; round < 6; round++) {
        scribble(region, &chance);
        if (round == 4)
            PT_STORE(region->head, UINT64_MAX - 5);
        live_await_more("out", "\"cpu.busy\"", 2);
    }
    PT_STORE(region->header.slot_count, UINT32_MAX);
    live_await_more("out", "\"cpu.busy\"", 2);
    munmap(region, sizeof *region);
    assert_int_equal(ftruncate(file, 0), 0);
    close(file);
    shell_run(0, "cd shm; mkfifo probes-fifo; mkdir probes-folder; ln -s ../out probes-link; "
                 "echo short >probes-short");
    shell_eventually("grep 'its file was cut short' out.err");
    live_await_more("out", "\"cpu.busy\"", 3);
    assert_int_equal(shell_finish(pdu, SIGINT), 0);
    shell_run(0, "rm -r shm");
}

static void fork_twice(void)
{
    struct pt_wire *busy = pt_wire("busy");

    subject_pause();
    for (int seen = 0; seen <= 1; seen++) {
        pid_t child = fork();

        if (child == 0) {
            if (seen)
                pt_forked();
            pulse(busy, 10);
            _exit(0);
        }
        waitpid(child, NULL, 0);
    }
    pulse(busy, 3);
}

TEST(a_child_never_writes_as_its_parent)
{
    const char *out = subject_measure(fork_twice, "activity", "").out;

    assert_int_equal(subject_field(out, "pulses", 0), 3);
    assert_int_equal(subject_field(out, "pulses", 1), 10);
    assert_string_equal(shell_run(0, "grep -c pulses out").out, "2\n");
}

static void execute_anew(void)
{
    pt_wire("busy");
    subject_pause();
    execlp("sh", "sh", "-c", "exec $(dirname $(command -v pdu))/examples/queue", NULL);
}

TEST(a_program_that_executes_itself_anew_outlives_its_old_name)
{
    pid_t dcu = live_listen("soft:");
    pid_t subject = subject_start(execute_anew);

    shell_eventually("pdu probes dcu:link | grep subject.%d.busy", subject);
    subject_resume();
    shell_eventually("! pdu probes dcu:link | grep subject.%d.busy", subject);
    shell_run(0, "pdu probes dcu:link | grep -E 'subject.%d(#2)?.worker.busy'", subject);
    shell_finish(dcu, SIGTERM);
}

static void pass_the_limits(void)
{
    char long_name[PT_NAME_BYTES + 1] = "";
    int next_descriptor = dup(0);

    close(next_descriptor);
    memset(long_name, 'x', PT_NAME_BYTES);
    errno = EDOM;
    pulse(pt_wire(long_name), 1);
    pulse(pt_wire(NULL), 1);
    for (unsigned i = 0; i <= PT_SLOTS; i++)
        pulse(pt_wire(label_printf("w%u", i).text), 1);
    pt_gauge_add(pt_gauge("late"), 1);
    pt_gauge_free(pt_gauge_new(pt_class("later"), "one"));
    pt_stop(pt_timer("last", PT_WALL), 1);
    subject_require(errno == EDOM && dup(0) == next_descriptor);
    subject_pause();
}

TEST(probes_beyond_the_limits_work_unseen_and_leave_no_trace)
{
    struct shell_result result = subject_measure(pass_the_limits, "activity", "w1023");

    assert_contains(result.err, "has probes that cannot be seen: it may have 1024");
}

static void run_without_room(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4096, 4096 });
    pulse(pt_wire("busy"), 1);
    subject_pause();
}

TEST(a_program_that_may_write_no_such_file_runs_all_the_same)
{
    subject_start(run_without_room);
    assert_string_equal(shell_run(0, "ls shm").out, "");
    subject_finish();
}

TEST(only_the_user_can_open_the_memory_and_the_next_program_sweeps_up)
{
    pid_t killed = subject_start(pulse_on_demand);

    assert_string_equal(shell_run(0, "stat -c %%a shm shm/*").out, "700\n600\n");
    subject_kill(NULL);
    shell_run(0, "ls shm/probes-%d-*", killed);
    shell_run(0, "examples=$(dirname $(command -v pdu))/examples; $examples/clock");
    assert_string_equal(shell_run(0, "ls shm").out, "");
}

static void hold_high(void)
{
    struct pt_wire *busy = pt_wire("busy");
    struct pt_wire *ready = pt_wire("ready");

    subject_pause();
    pulse(busy, 1000);
    pt_set(busy, true);
    pt_set(ready, true);
    subject_pause();
}

TEST(joined_sources_share_one_axis)
{
    pid_t subject = subject_start(hold_high);
    pid_t pdu = live_follow("out", "activity soft:subject,span=run --also host:every=10ms "
                                   "'subject.*.busy' memory.used 'memory.used > 0 & ready' "
                                   "--interval 50ms");

    subject_resume();
    shell_eventually("grep -F '& ready' out | grep '\"duty\":1,'");
    shell_eventually("grep '\"signal\":\"memory.used\".*\"value\":[1-9]' out");
    subject_finish();
    assert_int_equal(shell_finish(pdu, 0), 0);
    assert_int_equal(live_total("out", label_printf("subject.%d.busy", subject).text).pulses, 1001);
    shell_run(0, "grep -F '\"name\":\"soft:subject,span=run + host:every=10ms\"' out");
    assert_contains(shell_run(2, "pdu probes soft: --also test:").err, "test: is not live");
    assert_contains(shell_run(2, "pdu probes test: --also soft:").err, "--also joins live sources");
    assert_contains(shell_run(2, "pdu probes soft: --also host:x").err, "host:x");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(
            a_pattern_picks_up_even_the_briefest_newcomer_and_the_dead_are_cleaned_up,
            subject_kill),
        cmocka_unit_test_teardown(
            a_shared_dcu_forgets_the_names_of_the_dead_and_guards_its_programs, subject_kill),
        cmocka_unit_test_teardown(a_stopped_monitor_holds_no_program_up_and_gets_a_gap,
                                  subject_kill),
        cmocka_unit_test_teardown(spoilt_memory_does_not_bring_the_dcu_down, subject_kill),
        cmocka_unit_test_teardown(a_child_never_writes_as_its_parent, subject_kill),
        cmocka_unit_test_teardown(a_program_that_executes_itself_anew_outlives_its_old_name,
                                  subject_kill),
        cmocka_unit_test_teardown(probes_beyond_the_limits_work_unseen_and_leave_no_trace,
                                  subject_kill),
        cmocka_unit_test_teardown(a_program_that_may_write_no_such_file_runs_all_the_same,
                                  subject_kill),
        cmocka_unit_test_teardown(only_the_user_can_open_the_memory_and_the_next_program_sweeps_up,
                                  subject_kill),
        cmocka_unit_test_teardown(joined_sources_share_one_axis, subject_kill),
    };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
