#include "frames/overview/trend.h"

#include <math.h>

#include "tests/support/chance.h"
#include "tests/support/test.h"

static void add(trend *points, struct trend_scale *scale, struct time_range time,
                struct trend_point point)
{
    struct trend_scale old = *scale;

    while (!trend_scale_reaches(scale, time.end))
        trend_scale_extend(scale, time.end);
    trend_follow(points, &old, scale);
    trend_add(points, scale, time, point);
}

TEST(a_whole_run_loses_no_event_and_no_mark)
{
    struct chance chance = { 19 };

    for (unsigned round = 0; round < 20; round++) {
        struct trend_scale scale = { .start = chance_below(&chance, 1000), .step = 1 + round };
        struct time_range time = { scale.start, scale.start };
        uint64_t marked = 0;
        double events = 0;
        trend points = { 0 };

        for (unsigned i = 0; i < 2000; i++) {
            struct trend_point point = { .events = (double)chance_below(&chance, 100),
                                         .marks = i == 700 ? TREND_ERROR : 0 };

            time = (struct time_range){ time.end, time.end + 1 + chance_below(&chance, 500) };
            marked = point.marks ? time.start : marked;
            events += point.events;
            add(&points, &scale, time, point);
        }
        assert_in_range(points.count, TREND_POINTS / 2, TREND_POINTS);
        assert_true(fabs(trend_sum(&points, &scale, (struct time_range){ 0, UINT64_MAX }).events -
                         events) < 1e-6);
        assert_int_equal(
            trend_sum(&points, &scale, (struct time_range){ marked, marked + 1 }).marks,
            TREND_ERROR);
        assert_int_equal(trend_sum(&points, &scale, time).marks, 0);
        free(points.items);
    }
}

TEST(one_that_scrolls_keeps_the_latest_as_they_were)
{
    struct trend_scale scale = { .step = 10, .scrolls = true };
    trend points = { 0 };

    for (uint64_t i = 0; i < 5000; i++) {
        uint64_t back = MIN(i, TREND_POINTS / 2);

        add(&points, &scale, (struct time_range){ 10 * i, 10 * i + 10 },
            (struct trend_point){ .events = (double)i });
        assert_int_equal(
            trend_sum(&points, &scale, (struct time_range){ 10 * (i - back), 10 * (i - back) + 10 })
                .events,
            i - back);
    }
    free(points.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_whole_run_loses_no_event_and_no_mark),
        cmocka_unit_test(one_that_scrolls_keeps_the_latest_as_they_were),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
