/*
 * Thirty simulated days, flat out. A console records a set of diskettes and runs the rules while
 * its frames are turned, and a second pdu follows the set, whose every record is audited.
 */
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "tests/soak/audit.h"
#include "tests/soak/rules.h"
#include "tests/soak/seat.h"
#include "tests/soak/soak.h"
#include "tests/soak/vitals.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define HOUR_NS (3600 * NS_PER_S)
#define STUCK_NS ((soak_is_full() ? 600 : 120) * NS_PER_S)
#define READING_NS (50 * NS_PER_MS)

static const struct pattern pattern = {
    .rate = NS_PER_S,
    .beat = { .first = 1, .period = 700000001, .width = 123456789 },
    .ask = { .first = 1, .period = 1300000007, .width = 20000003 },
};
static const struct rules rules = { &pattern, .interval = 10 * NS_PER_S, .period = HOUR_NS };

#define JOB(name) \
    "job " name "s every %" PRIu64 "ns\nduring " name "\ndelay %" PRIu64 "ns\nend\nend\n"

struct month {
    struct seat console;
    struct audit audit;
    struct vitals vitals[3];
    uint64_t read_ns, turns;
};

static void write_model(void)
{
    char *text = memory_format("wire beat ask\n" JOB("beat") JOB("ask"), pattern.beat.period,
                               pattern.beat.width, pattern.ask.period, pattern.ask.width);

    shell_write_text("month.sim", text);
    free(text);
}

static void attend(struct month *month, uint64_t deadline_ns)
{
    struct pollfd watch[] = { { .fd = month->console.terminal, .events = POLLIN },
                              { .fd = month->audit.output, .events = POLLIN } };

    poll(watch, COUNT_OF(watch), 10);
    REQUIRE(seat_read(&month->console) && clock_now_ns() < deadline_ns,
            "the console has ended or is stuck:\n%s", buffer_text(&month->console.drawn));
    audit_read(&month->audit);
}

static void run(struct month *month, uint64_t end)
{
    static const char *const frames[] = { "1", "2", "3", "4", "5", "2<", "2>" };
    uint64_t deadline_ns = clock_now_ns() + STUCK_NS;

    while (month->audit.end < end || !rules_have_ended()) {
        attend(month, deadline_ns);
        REQUIRE(month->audit.output >= 0, "the follower has ended");
        if (clock_now_ns() < month->read_ns + READING_NS)
            continue;
        month->read_ns = clock_now_ns();
        for (size_t i = 0; i < COUNT_OF(month->vitals); i++)
            vitals_read(&month->vitals[i]);
        if (month->turns++ % 4 == 0)
            seat_type(&month->console, frames[month->turns / 4 % COUNT_OF(frames)]);
    }
}

TEST(a_month_is_exact_and_flat)
{
    uint64_t hours = soak_is_full() ? 30 * 24 : 6;
    uint64_t end = hours * HOUR_NS;
    char *command = memory_format(
        "exec pdu sim:month.sim --library month.sig --for %" PRIu64 "h --interval 10s "
        "--record month.dsk --volume-size %" PRIu64 "kB --program rules.mp",
        hours, MAX(10 * hours, 200));
    struct month month = {
        .audit = { &pattern, .interval = { 10 * NS_PER_S, 1 }, .output = -1 },
    };

    write_model();
    shell_write_text("month.sig", AUDIT_DISPLAYS);
    rules_write(&rules);
    month.console = seat_take(command);
    free(command);
    for (uint64_t by_ns = clock_now_ns() + STUCK_NS; !seat_has_shown(&month.console, "RECORDING");)
        attend(&month, by_ns);
    seat_type(&month.console, "g");
    shell_eventually("test -e begun -a -e month.001.dsk");
    audit_start(&month.audit, "play month.dsk --follow");
    month.vitals[0] = (struct vitals){ "console", .process = month.console.process };
    month.vitals[1] = (struct vitals){ "its dcu", .process = vitals_child(month.console.process) };
    month.vitals[2] = (struct vitals){ "follower", .process = month.audit.process };
    seat_type(&month.console, ":speed max\r");
    run(&month, end);

    seat_type(&month.console, "4pq");
    while (seat_read(&month.console))
        usleep(1000);
    assert_int_equal(seat_leave(&month.console), 0);

    uint64_t tallies = rules_check(&rules, end);

    for (uint64_t by_ns = clock_now_ns() + 20 * NS_PER_S; month.audit.alerts < tallies;
         usleep(1000))
        REQUIRE(audit_read(&month.audit) && clock_now_ns() < by_ns, "alerts are missing");
    kill(month.audit.process, SIGTERM);
    while (audit_read(&month.audit))
        usleep(1000);
    audit_finish(&month.audit);
    assert_int_equal(month.audit.origin, 0);
    assert_int_equal(month.audit.end, end);
    assert_contains(shell_run(0, "cat probetop-frames.txt").out,
                    units_grouped(month.audit.timed).text);

    bool flat = true;

    assert_int_equal(month.audit.alerts, tallies);
    print_message("  %" PRIu64 " hours: %" PRIu64 " records, %" PRIu64 " beats and %" PRIu64
                  " alerts are exact; volumes: %s",
                  hours, month.audit.records, month.audit.beats, tallies,
                  shell_run(0, "ls month.*.dsk | wc -l").out);
    for (size_t i = 0; i < COUNT_OF(month.vitals); i++)
        flat &= vitals_are_flat(&month.vitals[i]);
    assert_true(flat || !soak_is_full());
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(a_month_is_exact_and_flat) };

    return cmocka_run_group_tests(tests, shell_set_up, shell_tear_down);
}
