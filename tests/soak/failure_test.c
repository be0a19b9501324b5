/*
 * Allocations and writes that fail. A job must then give its usual result, or else end with status
 * 2 and a message: never a crash, a hang or another result.
 */
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "tests/soak/soak.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

struct job {
    const char *arguments;
    const char *result; /* a command that prints it; the job's own output is in "out" */
};

static const struct job jobs[] = {
    { "spectrum in.vcd irq --to isr --format json", "cat out" },
    { "activity in.vcd.gz --interval 10ms --format csv", "cat out" },
    { "wordmap in.sr '{irq,isr}' --interval 10ms", "cat out" },
    { "history in.csv irq", "cat out" },
    { "state sim:dualcpu --trigger cpu1.request --count 40 --for 9s", "cat out" },
    { "run in.mp in.vcd", "cat out made.vcd | grep -v date" },
    { "signals define late 'irq & !isr' --library made.sig", "cat made.sig" },
    { "record in.vcd made.dsk --interval 10ms", "pdu play made.dsk --format csv" },
    { "play in.dsk --format json", "cat out" },
    { "report in.dsk --html made.html", "cat made.html" },
    { "capture in.vcd made.sr --resample 100kHz", "pdu activity made.sr --format csv" },
};

static int set_up(void **state)
{
    if (shell_set_up(state) != 0)
        return -1;
    setenv("LC_ALL", "C",
           true); /* a locale that cannot be loaded rightly gives pictures in ASCII */
    shell_write_text("in.mp", "on isr do print now end\nwait irq\n"
                              "snapshot \"made.vcd\" before 0s after 50ms\n");
    shell_run(0, "cc -D_GNU_SOURCE -shared -fPIC \"$ROOT/tests/preload/starve.c\" -o starve.so && "
                 "cp \"$ROOT/examples/interrupts.vcd\" in.vcd && gzip -k in.vcd && "
                 "printf 'Time [s],irq\\n0,0\\n1,1\\n3,0\\n' >in.csv && "
                 "pdu capture in.vcd in.sr --resample 100kHz && "
                 "pdu record in.vcd in.dsk --interval 10ms");
    return 0;
}

static char *usual_result(const struct job *job)
{
    shell_run(0, "rm -f made.*; pdu %s >out", job->arguments);
    return memory_text(shell_run(0, "{ %s; } | cksum", job->result).out);
}

/* Its messages go through a pipe, which no limit on files can stop. True if it has failed. */
static bool run(const struct job *job, const char *hardship, const char *usual)
{
    struct shell_result result =
        shell_run(0,
                  "rm -f made.* starved; (timeout 60 sh -c '%s exec pdu \"$@\"' sh %s 2>&1 >out; "
                  "echo \"status $?\") | cat",
                  hardship, job->arguments);

    if (strstr(result.out, "status 0\n")) {
        REQUIRE(strcmp(shell_run(0, "{ %s; } | cksum", job->result).out, usual) == 0,
                "%s pdu %s: it succeeds with another result", hardship, job->arguments);
        return false;
    }
    REQUIRE(strstr(result.out, "status 2\n") && !text_starts_with(result.out, "status"),
            "%s pdu %s: %s", hardship, job->arguments, result.out);
    return true;
}

static size_t starve(const struct job *job, const char *program, const char *usual)
{
    size_t failures = 0;
    bool starved = true;

    for (size_t at = 1; starved; at += 1 + (soak_is_full() ? at / 1000 : at)) {
        char *hardship =
            memory_format("LD_PRELOAD=./starve.so STARVE_PROGRAM=%s STARVE_AT=%zu", program, at);

        failures += run(job, hardship, usual);
        starved = access("starved", F_OK) == 0;
        free(hardship);
    }
    return failures;
}

TEST(any_allocation_may_fail)
{
    size_t total = 0;

    for (const struct job *job = jobs; job < jobs + COUNT_OF(jobs); job++) {
        char *usual = usual_result(job);
        size_t failures = starve(job, "pdu", usual) + starve(job, "dcu", usual);

        REQUIRE(failures > 0, "pdu %s has never failed", job->arguments);
        total += failures;
        free(usual);
    }
    print_message("  %zu clean failures\n", total);
}

TEST(any_write_may_fail)
{
    size_t total = 0;

    for (const struct job *job = jobs; job < jobs + COUNT_OF(jobs); job++) {
        char *usual = usual_result(job);
        size_t blocks = 0;

        for (bool failed = true; failed; blocks += 1 + (soak_is_full() ? 0 : blocks)) {
            char *hardship = memory_format("ulimit -f %zu;", blocks);

            failed = run(job, hardship, usual);
            REQUIRE(failed || blocks > 0, "pdu %s needs no room", job->arguments);
            total += failed;
            free(hardship);
        }
        free(usual);
    }
    print_message("  %zu clean failures\n", total);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_write_may_fail),
    };

#ifdef __SANITIZE_ADDRESS__
    cmocka_set_skip_filter("any_allocation_may_fail"); /* the sanitizer has its own allocator */
#endif
    return cmocka_run_group_tests(tests, set_up, shell_tear_down);
}
