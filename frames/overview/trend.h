/*
 * A signal's past as a few hundred points, cheap enough for thousands of rows. When a run outgrows
 * them, they either join in pairs or scroll. All the trends of an overview are on one scale.
 */
#pragma once

#include "base/memory.h"
#include "base/timebase.h"

enum { TREND_POINTS = 384 };
enum trend_mark { TREND_GAP = 1, TREND_UNKNOWN = 2, TREND_ERROR = 4 };

struct trend_point {
    double known;  /* ticks */
    double active; /* of those; or a number's value, times those */
    double events;
    unsigned marks;
};

/* All zeros is an empty one. Free the items. */
typedef ARRAY(struct trend_point) trend;

/* Point n is of the `step` ticks from start + n * step. */
struct trend_scale {
    uint64_t start, step;
    bool scrolls;
};

bool trend_scale_reaches(const struct trend_scale *scale, uint64_t end);
/* Changes it once, to reach further. Each of its trends must then follow. */
void trend_scale_extend(struct trend_scale *scale, uint64_t end);
void trend_follow(trend *points, const struct trend_scale *from, const struct trend_scale *to);

/* Shares `point` out among those that it overlaps. */
void trend_add(trend *points, const struct trend_scale *scale, struct time_range time,
               struct trend_point point);
/* The reverse. */
struct trend_point trend_sum(const trend *points, const struct trend_scale *scale,
                             struct time_range time);
