#include "frames/track.h"

#include <math.h>

enum { KEPT = 1024 };

/* The extremes of a word are its own, and so count however short their interval is. */
struct summary summary_of(const struct record *counts, size_t line, uint64_t usual)
{
    const struct count *count = &counts->counts.lines[line];
    uint64_t covered = record_covered(counts, line);
    double duty = covered ? quotient_to_double(count->active, covered) : 0;
    bool has_data = (count->sensor ? count->weight : covered) > 0;
    bool is_short = has_data && !count_has_extremes(count) &&
                    interval_is_short(counts->end - counts->start, usual);

    return (
        struct summary){ .start = counts->start,
                         .end = counts->end,
                         .intervals = has_data,
                         .short_intervals = is_short,
                         .short_amount = !is_short       ? 0
                                         : count->sensor ? count->value
                                                         : (double)count->pulses,
                         .covered = covered,
                         .count = *count,
                         .least = { count->sensor ? count_least(count) : duty,
                                    count->sensor ? count_least(count) : (double)count->pulses },
                         .most = { count->sensor ? count_most(count) : duty,
                                   count->sensor ? count_most(count) : (double)count->pulses } };
}

static bool has_full_interval(const struct summary *summary)
{
    return summary->intervals > summary->short_intervals;
}

void summary_add(struct summary *total, const struct summary *later)
{
    bool had = has_full_interval(total);
    bool counts = had ? has_full_interval(later) : later->intervals > 0;

    for (size_t i = 0; i < MEASURES && counts; i++) {
        total->least[i] = had ? fmin(total->least[i], later->least[i]) : later->least[i];
        total->most[i] = had ? fmax(total->most[i], later->most[i]) : later->most[i];
    }
    if (total->end == 0)
        total->start = later->start;
    total->end = MAX(total->end, later->end);
    total->intervals += later->intervals;
    total->covered += later->covered;
    count_add(&total->count, &later->count);
    total->short_intervals += later->short_intervals;
    total->short_amount += later->short_amount;
}

double summary_mean(const struct summary *summary, enum measure measure)
{
    if (summary->intervals == 0)
        return NAN;
    if (summary->count.sensor && summary->count.statistic != STATISTIC_SUM)
        return summary->count.value;
    if (!summary->count.sensor && measure == MEASURE_DUTY)
        return quotient_to_double(summary->count.active, summary->covered);

    double amount = summary->count.sensor ? summary->count.value : (double)summary->count.pulses;

    if (!has_full_interval(summary))
        return amount / (double)summary->intervals;
    return (amount - summary->short_amount) /
           (double)(summary->intervals - summary->short_intervals);
}

double summary_least(const struct summary *summary, enum measure measure)
{
    return summary->intervals ? summary->least[measure] : (double)NAN;
}

double summary_max(const struct summary *summary, enum measure measure)
{
    return summary->intervals ? summary->most[measure] : (double)NAN;
}

double summary_unknown_share(const struct summary *summary)
{
    return summary->count.unknown ? quotient_to_double(summary->count.unknown,
                                                       summary->covered + summary->count.unknown)
                                  : 0;
}

void track_free(struct track *track)
{
    for (size_t level = 0; level < track->levels.count; level++)
        free(track->levels.items[level]);
    free(track->levels.items);
}

struct track track_copy(const struct track *track)
{
    struct track copy = { .count = track->count };

    for (size_t level = 0; level < track->levels.count; level++)
        ARRAY_PUSH(copy.levels,
                   memory_copy(track->levels.items[level], KEPT * sizeof(struct summary)));
    return copy;
}

static void add_level(struct track *track)
{
    struct summary *coarse = memory_new(KEPT, sizeof *coarse);

    for (size_t i = 0; i < KEPT && track->levels.count > 0; i++)
        summary_add(&coarse[i / 2], &track->levels.items[track->levels.count - 1][i]);
    ARRAY_PUSH(track->levels, coarse);
}

void track_add(struct track *track, const struct summary *interval)
{
    if (track->levels.count == 0 || track->count >> (track->levels.count - 1) == KEPT)
        add_level(track);
    for (size_t level = 0; level < track->levels.count; level++) {
        struct summary *summary = &track->levels.items[level][(track->count >> level) % KEPT];

        if ((track->count & low_bits(level)) == 0)
            *summary = (struct summary){ 0 };
        summary_add(summary, interval);
    }
    track->count++;
}

struct track track_blank(const struct track *beside, uint64_t count)
{
    struct track track = beside ? track_copy(beside) : (struct track){ 0 };

    for (size_t level = 0; level < track.levels.count; level++) {
        for (size_t i = 0; i < KEPT; i++) {
            struct summary *summary = &track.levels.items[level][i];

            *summary = (struct summary){ .start = summary->start,
                                         .end = summary->end,
                                         .covered = summary->covered + summary->count.unknown };
        }
    }
    while (track.count < count)
        track_add(&track, &(struct summary){ 0 });
    return track;
}

struct summary track_summarise(const struct track *track, uint64_t from, uint64_t to)
{
    struct summary total = { 0 };

    /* Each step takes the largest summary that starts at `from` and fits, or else the finest kept.
     */
    for (to = MIN(to, track->count); from < to;) {
        size_t level = 0;

        while (level + 1 < track->levels.count &&
               (((track->count - 1) >> level) - (from >> level) >= KEPT ||
                ((from & low_bits(level + 1)) == 0 && to - from > low_bits(level + 1))))
            level++;
        summary_add(&total, &track->levels.items[level][(from >> level) % KEPT]);
        from = ((from >> level) + 1) << level;
    }
    return total;
}

uint64_t track_find_peak(const struct track *track, enum measure measure)
{
    uint64_t from = 0;
    uint64_t to = track->count;
    double peak = track_summarise(track, from, to).most[measure];

    while (to - from > 1) {
        uint64_t middle = from + (to - from) / 2;

        if (track_summarise(track, from, middle).most[measure] == peak)
            to = middle;
        else
            from = middle;
    }
    return from;
}
