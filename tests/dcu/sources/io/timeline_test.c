/* What a real kernel does too seldom to test there: edges out of order, late, or missing. */
#include <sys/eventfd.h>
#include <unistd.h>

#include "dcu/sources/io/timeline.h"
#include "tests/support/test.h"

struct bench {
    struct chunk_writer out;
    struct timeline timeline;
    struct ring_reader *reader;
    struct buffer story;
};

static int set_up(void **state)
{
    struct bench *bench = *state = NEW(struct bench);

    bench->out = (struct chunk_writer){ .wake = eventfd(0, 0), .grain = UINT64_MAX, .lanes = 2 };
    bench->out.ring = ring_new(true, UINT64_MAX, bench->out.wake);
    bench->timeline.out = &bench->out;
    bench->reader = ring_join(bench->out.ring, &(uint64_t){ 0 });
    return 0;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;

    ring_leave(bench->reader);
    ring_free(bench->out.ring);
    close(bench->out.wake);
    timeline_free(&bench->timeline);
    buffer_free(&bench->story);
    free(bench);
    return 0;
}

/* Adds the events, releases up to `until`, and tells what came out: "tick:lane=levels" and gaps. */
static const char *play(struct bench *bench, uint64_t until, const struct event *events,
                        size_t count)
{
    const struct chunk *chunk = NULL;
    struct error err;

    for (size_t i = 0; i < count; i++)
        timeline_add(&bench->timeline, events[i]);
    timeline_release(&bench->timeline, until, until);
    for (bench->story.size = 0; ring_read(bench->reader, &chunk, &err) == OUTCOME_DONE;) {
        if (chunk->note)
            buffer_printf(&bench->story, "(%s) ", chunk->note);
        if (chunk->gap)
            buffer_printf(&bench->story, "[%" PRIu64 "-%" PRIu64 " %s] ", chunk->start, chunk->end,
                          chunk->gap);
        for (size_t i = 0; i < chunk->change_count; i++)
            buffer_printf(&bench->story, "%" PRIu64 ":%u=%" PRIu64 " ", chunk->changes[i].tick,
                          chunk->changes[i].lane, chunk->changes[i].value);
    }
    return buffer_text(&bench->story);
}

#define EVENTS(...) ((const struct event[]){ __VA_ARGS__ })
#define PLAY(until, ...) play(*state, until, EVENTS(__VA_ARGS__), COUNT_OF(EVENTS(__VA_ARGS__)))

TEST(edges_wait_for_earlier_ones)
{
    assert_string_equal(PLAY(100, { 150, EVENT_RISE, 0, 1 }, { 50, EVENT_RISE, 1, 4 }), "50:1=4 ");
    assert_string_equal(PLAY(200, { 120, EVENT_RISE, 0, 2 }), "120:0=2 150:0=3 ");
}

TEST(a_late_pulse_is_still_counted_and_its_lateness_is_told)
{
    PLAY(1000000, { 0, EVENT_SIGHT, 0, 0 });

    const char *story = PLAY(2000000, { 500000, EVENT_RISE, 0, 1 }, { 500100, EVENT_FALL, 0, 1 });

    assert_contains(story, "counts 500 µs after its time; give a longer hold=) "
                           "1000001:0=1 1000002:0=0 ");
}

TEST(two_rises_in_a_row_have_a_gap_between_them)
{
    assert_string_equal(
        PLAY(100, { 10, EVENT_RISE, 0, 1 }, { 50, EVENT_RISE, 0, 1 }),
        "10:0=1 [11-49 a pulse was too short for the kernel to see both edges] 49:0=0 50:0=1 ");
}

TEST(a_gap_lasts_until_every_lane_is_seen_again)
{
    assert_string_equal(PLAY(100, { 10, EVENT_BLIND, 0, 1500 }, { 30, EVENT_SIGHT, 0, 5 },
                             { 20, EVENT_BLIND, 1, 0 }, { 40, EVENT_SIGHT, 1, 1 }),
                        "[10-30 the kernel dropped 1,500 edges] "
                        "[30-40 the kernel dropped 1,500 edges] 30:0=5 40:1=1 ");
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        CASE(edges_wait_for_earlier_ones),
        CASE(a_late_pulse_is_still_counted_and_its_lateness_is_told),
        CASE(two_rises_in_a_row_have_a_gap_between_them),
        CASE(a_gap_lasts_until_every_lane_is_seen_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
