/*
 * How far can a clock be trusted? This times one reading of each clock 10,000 times, as Svobodova
 * did on Multics. The peak of the spectrum is the clock's cost, and its tail is interference.
 *
 *     pdu spectrum soft:clock,span=run reading.wall --for 1h & build/examples/clock
 *
 * "empty.wall" and "empty.cpu" time nothing at all with the library's own timers, which subtract
 * that cost, so they gather near 0.
 */
#include <probetop.h>
#include <time.h>

enum { READINGS = 10000 };

static uint64_t read_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void study(clockid_t clock, struct pt_timer *reading, struct pt_timer *empty)
{
    for (int i = 0; i < READINGS; i++) {
        uint64_t before = read_ns(clock);

        pt_timer_add(reading, read_ns(clock) - before);
        pt_stop(empty, pt_start(empty));
    }
}

int main(void)
{
    struct pt_timer *wall = pt_timer("reading.wall", PT_WALL);
    struct pt_timer *cpu = pt_timer("reading.cpu", PT_CPU);
    struct pt_timer *empty_wall = pt_timer("empty.wall", PT_WALL);
    struct pt_timer *empty_cpu = pt_timer("empty.cpu", PT_CPU);

    study(CLOCK_MONOTONIC, wall, empty_wall);
    study(CLOCK_THREAD_CPUTIME_ID, cpu, empty_cpu);
    return 0;
}
