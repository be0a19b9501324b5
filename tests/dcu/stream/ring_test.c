/* The ring between a source's thread and its channels. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/units.h"
#include "dcu/stream/ring.h"
#include "tests/support/test.h"

enum { TICKS = 10, CHUNK_BYTES = 1 << 16, CHUNKS = 400, AHEAD_MAX = 64 };

static struct error err;
static atomic_uint published;
static _Atomic pid_t publisher;

/* Chunk n covers the ticks from 10 n, and sets lane n % 2 to n. */
static void publish(struct ring *ring, uint64_t n)
{
    struct change *change = ring_room(ring, CHUNK_BYTES);

    *change = (struct change){ TICKS * n, n, n % 2, 0 };
    ring_publish(ring,
                 &(struct chunk){
                     .start = TICKS * n, .end = TICKS * (n + 1), .change_count = 1, .lanes = 2 },
                 CHUNK_BYTES);
}

static void *publish_all(void *ring)
{
    publisher = gettid();
    for (published = 0; published < CHUNKS; published++)
        publish(ring, published);
    ring_end(ring, NULL);
    return NULL;
}

static const struct chunk *next(struct ring_reader *reader)
{
    const struct chunk *chunk = NULL;
    enum outcome outcome = ring_read(reader, &chunk, &err);

    for (; outcome == OUTCOME_STARVED; outcome = ring_read(reader, &chunk, &err))
        sched_yield();
    assert_int_equal(outcome, OUTCOME_DONE);
    return chunk;
}

static void expect_chunk(struct ring_reader *reader, uint64_t n)
{
    const struct chunk *chunk = next(reader);

    REQUIRE(chunk && !chunk->gap, "no data in place of chunk %d", (int)n);
    assert_int_equal(chunk->start, TICKS * n);
    assert_int_equal(chunk->changes[0].value, n);
}

static bool publisher_is_running(void)
{
    FILE *stat = fopen(label_printf("/proc/self/task/%d/stat", publisher).text, "r");
    char state = 0;

    if (!stat)
        return false;

    bool running = fscanf(stat, "%*s %*s %c", &state) == 1 && state == 'R';

    fclose(stat);
    return running;
}

TEST(a_paced_source_waits_for_its_reader_and_loses_nothing)
{
    struct ring *ring = ring_new(false, 0, -1);
    struct ring_reader *reader = ring_join(ring, &(uint64_t){ 0 });
    pthread_t thread;

    published = 0;
    assert_int_equal(pthread_create(&thread, NULL, publish_all, ring), 0);
    for (uint64_t n = 0; n < CHUNKS; n++) {
        while (n == 1 && publisher_is_running()) /* let it run away, if it can */
            sched_yield();
        expect_chunk(reader, n);
        assert_true(published <= n + AHEAD_MAX);
    }
    assert_null(next(reader));
    pthread_join(thread, NULL);
    ring_leave(reader);
    ring_free(ring);
}

TEST(stopping_frees_a_source_that_waits)
{
    struct ring *ring = ring_new(false, 0, -1);
    struct ring_reader *reader = ring_join(ring, &(uint64_t){ 0 });
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, publish_all, ring), 0);
    expect_chunk(reader, 0);
    ring_stop(ring);
    pthread_join(thread, NULL);
    assert_int_equal(published, CHUNKS);
    ring_leave(reader);
    ring_free(ring);
}

TEST(a_live_reader_that_falls_behind_gets_a_gap_and_the_levels_after_it)
{
    struct ring *ring = ring_new(true, (uint64_t)5 * CHUNK_BYTES, -1);
    struct ring_reader *slow = ring_join(ring, &(uint64_t){ 0 });
    struct ring_reader *fast = ring_join(ring, &(uint64_t){ 0 });

    for (uint64_t n = 0; n < 100; n++) {
        publish(ring, n);
        expect_chunk(fast, n);
        if (n == 0)
            expect_chunk(slow, 0);
    }

    const struct chunk *gap = next(slow);
    uint64_t kept = gap->end / TICKS;

    assert_contains(gap->gap, "backlog");
    assert_int_equal(gap->start, TICKS);
    assert_in_range(kept, 95, 96);
    assert_int_equal(gap->change_count, 2);
    assert_int_equal(gap->changes[(kept - 1) % 2].value, kept - 1);
    assert_int_equal(gap->changes[kept % 2].value, kept - 2);
    for (; kept < 100; kept++)
        expect_chunk(slow, kept);
    ring_leave(slow);
    ring_leave(fast);
    ring_free(ring);
}

TEST(a_reader_joins_now_or_in_the_past_that_is_kept)
{
    struct ring *ring = ring_new(true, (uint64_t)5 * CHUNK_BYTES, -1);
    uint64_t ticks[] = { TICK_NEVER, 985, 5 };

    for (uint64_t n = 0; n < 100; n++)
        publish(ring, n);
    for (size_t i = 0; i < COUNT_OF(ticks); i++) {
        struct ring_reader *reader = ring_join(ring, &ticks[i]);
        const struct chunk *levels = next(reader);

        assert_int_equal(levels->change_count, 2);
        assert_int_equal(levels->gap != NULL, ticks[i] == 5);
        assert_true(levels->start <= ticks[i]);
        expect_chunk(reader, levels->end / TICKS);
        ring_leave(reader);
    }
    assert_int_equal(ticks[0], 1000);
    ring_free(ring);
}

TEST(a_starved_reader_is_woken_and_a_failure_comes_after_the_data)
{
    int wake = eventfd(0, EFD_NONBLOCK);
    struct ring *ring = ring_new(false, 0, wake);
    struct ring_reader *reader = ring_join(ring, &(uint64_t){ 0 });
    const struct chunk *chunk = NULL;
    eventfd_t count = 0;

    assert_int_equal(ring_read(reader, &chunk, &err), OUTCOME_STARVED);
    assert_int_not_equal(eventfd_read(wake, &count), 0);
    publish(ring, 0);
    assert_int_equal(eventfd_read(wake, &count), 0);
    ring_end(ring, &(struct error){ .text = "torn" });
    expect_chunk(reader, 0);
    assert_int_equal(ring_read(reader, &chunk, &err), OUTCOME_FAULT);
    assert_string_equal(err.text, "torn");
    ring_leave(reader);
    ring_free(ring);
    close(wake);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_paced_source_waits_for_its_reader_and_loses_nothing),
        cmocka_unit_test(stopping_frees_a_source_that_waits),
        cmocka_unit_test(a_live_reader_that_falls_behind_gets_a_gap_and_the_levels_after_it),
        cmocka_unit_test(a_reader_joins_now_or_in_the_past_that_is_kept),
        cmocka_unit_test(a_starved_reader_is_woken_and_a_failure_comes_after_the_data),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
