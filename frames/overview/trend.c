#include "frames/overview/trend.h"

bool trend_scale_reaches(const struct trend_scale *scale, uint64_t end)
{
    return end <= scale->start || (end - scale->start - 1) / scale->step < TREND_POINTS;
}

void trend_scale_extend(struct trend_scale *scale, uint64_t end)
{
    if (scale->scrolls)
        scale->start += ((end - scale->start) / scale->step - TREND_POINTS * 3 / 4) * scale->step;
    else
        scale->step *= 2;
}

static void add_share(struct trend_point *total, struct trend_point part, double share)
{
    total->known += part.known * share;
    total->active += part.active * share;
    total->events += part.events * share;
    total->marks |= part.marks;
}

static struct time_range time_of(const struct trend_scale *scale, uint64_t index)
{
    uint64_t start = scale->start + index * scale->step;

    return (struct time_range){ start, add_saturating(start, scale->step) };
}

static uint64_t overlap(struct time_range a, struct time_range b)
{
    return MIN(a.end, b.end) - MAX(a.start, b.start);
}

/* The points that the time touches. */
static struct time_range places_of(const struct trend_scale *scale, struct time_range time)
{
    if (time.end <= MAX(scale->start, time.start))
        return (struct time_range){ 0 };
    return (
        struct time_range){ (MAX(time.start, scale->start) - scale->start) / scale->step,
                            MIN((time.end - scale->start - 1) / scale->step + 1, TREND_POINTS) };
}

void trend_follow(trend *points, const struct trend_scale *from, const struct trend_scale *to)
{
    trend old = *points;

    *points = (trend){ 0 };
    for (size_t i = 0; i < old.count; i++)
        trend_add(points, to, time_of(from, i), old.items[i]);
    free(old.items);
}

void trend_add(trend *points, const struct trend_scale *scale, struct time_range time,
               struct trend_point point)
{
    struct time_range places = places_of(scale, time);

    for (uint64_t i = places.start; i < places.end; i++) {
        ARRAY_RESERVE(*points, i + 1);
        points->count = MAX(points->count, i + 1);
        add_share(&points->items[i], point,
                  quotient_to_double(overlap(time, time_of(scale, i)), time.end - time.start));
    }
}

struct trend_point trend_sum(const trend *points, const struct trend_scale *scale,
                             struct time_range time)
{
    struct time_range places = places_of(scale, time);
    struct trend_point total = { 0 };

    for (uint64_t i = places.start; i < MIN(places.end, points->count); i++)
        add_share(&total, points->items[i],
                  quotient_to_double(overlap(time, time_of(scale, i)), scale->step));
    return total;
}
