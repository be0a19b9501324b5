/*
 * Twenty minutes of samples, written to a shared DCU as the clock calls for them. Residents stay
 * throughout: a measurement, a recorder and its follower, the rules, a console, and a measurement
 * that is stopped until it has a gap. Terminals and short measurements visit in rounds, and leave
 * in every way there is.
 */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "tests/soak/audit.h"
#include "tests/soak/rules.h"
#include "tests/soak/seat.h"
#include "tests/soak/soak.h"
#include "tests/soak/vitals.h"
#include "tests/support/chance.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define SOURCE "dcu:link --library pipe.sig"
#define INTERVAL "--interval 333.333ms"
#define INTERVAL_TICKS \
    {                  \
        333333, 10     \
    }
#define TERMINAL "exec pdu --restricted " SOURCE " --diskette pipe.dsk --follow 2>>notes"
#define STUCK_NS (60 * NS_PER_S)

enum { RATE = 100000, TURN_US = 10000, DRIFT_MAX_US = 50000 };
enum { MEASURER, FOLLOWER, SLEEPER, VISITOR, AUDITS };
enum { RESIDENT, QUITS, HANGS_UP, IS_KILLED, SEATS };

static const struct pattern pattern = {
    .rate = RATE,
    .beat = { .first = 5, .period = 211, .width = 89 },
    .ask = { .first = 17, .period = 1009, .width = 313 },
};

static struct {
    int samples; /* the pipe; -1 once it is closed */
    uint64_t began_ns, written;
    pid_t dcu, recorder, runner;
    struct audit audits[AUDITS];
    struct seat seats[SEATS];
    ARRAY(struct vitals) vitals;
    series lags_us; /* from an interval's last sample to its record */
    struct chance chance;
} bench;

static void write_samples(void)
{
    uint64_t due = (clock_now_ns() - bench.began_ns) / (NS_PER_S / RATE);
    uint8_t samples[4096];

    while (bench.samples >= 0 && bench.written < due) {
        size_t count = MIN(due - bench.written, sizeof samples);

        for (size_t i = 0; i < count; i++, bench.written++)
            samples[i] = (uint8_t)((train_level(&pattern.beat, bench.written) ? 1U : 0U) |
                                   (train_level(&pattern.ask, bench.written) ? 2U : 0U) |
                                   chance_bits(&bench.chance) << 2);
        assert_int_equal(write(bench.samples, samples, count), count);
    }
}

static void turn(void)
{
    const struct audit *measurer = &bench.audits[MEASURER];
    uint64_t end = measurer->end;

    usleep(TURN_US);
    write_samples();
    for (size_t i = 0; i < AUDITS; i++)
        audit_read(&bench.audits[i]);
    for (size_t i = 0; i < SEATS; i++)
        seat_read(&bench.seats[i]);
    if (measurer->end > end)
        ARRAY_PUSH(bench.lags_us,
                   (struct sample){ measurer->end, (clock_now_ns() - bench.began_ns) / 1000 -
                                                       measurer->end * (1000000 / RATE) });
}

/* The samples keep coming while the test waits. */
#define AWAIT(condition)                                                                    \
    for (uint64_t by_ns = clock_now_ns() + STUCK_NS; !(condition); turn())                  \
    REQUIRE(clock_now_ns() < by_ns, "still waiting for %s; the notes are:\n%s", #condition, \
            shell_run(0, "tail notes").out)

static void start_audit(size_t which, const char *arguments)
{
    bench.audits[which] =
        (struct audit){ &pattern, .interval = INTERVAL_TICKS, .gaps_allowed = which == SLEEPER };
    audit_start(&bench.audits[which], arguments);
}

static void watch(const char *name, pid_t process)
{
    ARRAY_PUSH(bench.vitals, (struct vitals){ name, .process = process });
}

static void start_dcu(void)
{
    int ends[2];

    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    fcntl(ends[0], F_SETFD, 0);
    bench.dcu = shell_start("exec dcu --listen link - --raw 8 --rate %d --backlog 4MB "
                            "</dev/fd/%d 2>log",
                            RATE, ends[0]);
    close(ends[0]);
    bench.samples = ends[1];
    bench.began_ns = clock_now_ns();
    for (size_t i = 0; i < AUDITS; i++)
        bench.audits[i].output = -1;
    for (size_t i = 0; i < SEATS; i++)
        bench.seats[i].terminal = -1;
    AWAIT(access("link", F_OK) == 0 && bench.written > RATE / 10);
    watch("shared dcu", bench.dcu);
}

static void start_residents(void)
{
    bench.recorder =
        shell_start("exec pdu record " SOURCE " pipe.dsk " INTERVAL " --volume-size 200kB "
                    "--keep 3 2>>notes");
    bench.runner =
        shell_start("exec pdu run rules.mp " SOURCE " --interval 100ms >/dev/null 2>>notes");
    start_audit(MEASURER, "activity " SOURCE " beat ask " INTERVAL);
    start_audit(SLEEPER, "activity " SOURCE " beat ask " INTERVAL);
    AWAIT(access("pipe.001.dsk", F_OK) == 0 && rules_have_begun());
    start_audit(FOLLOWER, "play pipe.dsk --follow");
    bench.seats[RESIDENT] = seat_take(TERMINAL);
    watch("measurement", bench.audits[MEASURER].process);
    watch("recorder", bench.recorder);
    watch("follower", bench.audits[FOLLOWER].process);
    watch("rules", bench.runner);
    watch("console", bench.seats[RESIDENT].process);
    watch("stopped client", bench.audits[SLEEPER].process);
}

static void visit(void)
{
    static const char *const keys[] = { "2",
                                        "3",
                                        "4",
                                        "5",
                                        " ",
                                        "+",
                                        "-",
                                        "c",
                                        ":show 10\r",
                                        ":spectrum beat --to ask --pair fifo\r",
                                        ":wordmap D[7:2]\r",
                                        ":on ask do let x = now end\r" };
    struct seat *seats = bench.seats;

    start_audit(VISITOR, "activity " SOURCE " beat ask --for 1s " INTERVAL);
    for (size_t i = QUITS; i < SEATS; i++)
        seats[i] = seat_take(TERMINAL);
    for (size_t i = QUITS; i < SEATS; i++) {
        AWAIT(seat_has_shown(&seats[i], "LIVE"));
        for (int count = 0; count < 3; count++)
            seat_type(&seats[i], CHANCE_PICK(&bench.chance, keys));
    }
    seat_type(&seats[RESIDENT], label_printf("%d", 1 + (int)chance_below(&bench.chance, 5)).text);
    AWAIT(bench.audits[VISITOR].output < 0);
    audit_finish(&bench.audits[VISITOR]);
    assert_int_equal(bench.audits[VISITOR].end - bench.audits[VISITOR].origin, RATE);

    seat_type(&seats[QUITS], "q");
    seat_hang_up(&seats[HANGS_UP]);
    kill(seats[IS_KILLED].process, SIGKILL);
    AWAIT(!seat_read(&seats[QUITS]));
    for (size_t i = QUITS; i <= HANGS_UP; i++)
        REQUIRE(seat_leave(&seats[i]) == 0, "terminal %zu has failed; the notes are:\n%s", i,
                shell_run(0, "tail notes").out);
    assert_int_equal(seat_leave(&seats[IS_KILLED]), 128 + SIGKILL);
}

/* Everyone must have every sample, up to the last. */
static void finish(void)
{
    struct audit *audits = bench.audits;

    AWAIT(audits[MEASURER].end && audits[SLEEPER].end && audits[FOLLOWER].end);
    close(bench.samples);
    bench.samples = -1;
    AWAIT(audits[FOLLOWER].end == bench.written && audits[MEASURER].output < 0);
    assert_int_equal(shell_finish(bench.recorder, 0), 0);
    assert_int_equal(shell_finish(bench.runner, 0), 0);
    AWAIT(audits[FOLLOWER].places[4].end == bench.written);
    kill(audits[FOLLOWER].process, SIGTERM);
    seat_type(&bench.seats[RESIDENT], "q");
    AWAIT(!seat_read(&bench.seats[RESIDENT]));
    assert_int_equal(seat_leave(&bench.seats[RESIDENT]), 0);
    for (size_t i = 0; i < VISITOR; i++) {
        AWAIT(audits[i].output < 0);
        audit_finish(&audits[i]);
        assert_int_equal(audits[i].end, bench.written);
    }
    assert_int_equal(shell_finish(bench.dcu, 0), 0);
    assert_string_equal(shell_run(0, "cat log").out, "dcu: - has ended\n");
}

TEST(a_live_pipe_is_exact_and_flat_while_terminals_come_and_go)
{
    const uint64_t length = soak_is_full() ? (uint64_t)RATE * 20 * 60 : RATE;
    const struct rules rules = { &pattern, .interval = RATE / 10, .period = RATE / 2 };
    uint64_t rounds = 0;

    shell_write_text("pipe.sig", "signal beat = D0\nsignal ask = D1\n" AUDIT_DISPLAYS);
    rules_write(&rules);
    start_dcu();
    start_residents();
    do {
        uint64_t tenth = bench.written * 10 / length;

        kill(bench.audits[SLEEPER].process, soak_is_full() && tenth == 1 ? SIGSTOP : SIGCONT);
        visit();
        rounds++;

        uint64_t quiet_until = bench.written + (soak_is_full() ? RATE : 0);

        AWAIT(bench.written >= quiet_until);
        for (size_t i = 0; i < bench.vitals.count; i++)
            vitals_read(&bench.vitals.items[i]);
    } while (bench.written < length);
    finish();

    uint64_t tallies = rules_check(&rules, bench.written);
    struct trend lag = series_trend(&bench.lags_us);
    bool flat = lag.late <= lag.early + DRIFT_MAX_US;

    print_message("  %" PRIu64 " samples, %" PRIu64 " terminals: %" PRIu64 " records and %" PRIu64
                  " tallies are exact\n  results come %.1f -> %.1f ms after their last sample\n",
                  bench.written, rounds * (SEATS - QUITS),
                  bench.audits[MEASURER].records + bench.audits[FOLLOWER].records, tallies,
                  (double)lag.early / 1000, (double)lag.late / 1000);
    for (size_t i = 0; i < bench.vitals.count; i++)
        flat &= vitals_are_flat(&bench.vitals.items[i]);
    free(bench.vitals.items);
    assert_true(!soak_is_full() || (flat && bench.audits[SLEEPER].gaps > 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_live_pipe_is_exact_and_flat_while_terminals_come_and_go),
    };

    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
