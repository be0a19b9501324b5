#include "pdu/report/pairs.h"

#include <math.h>

#define CORRELATION_MIN 0.5
/* So many standard errors from none at all, by Fisher's transformation; else it may be chance. */
#define CERTAINTY_MIN 3.5

/* Of distances from each signal's first value, so that a steady one has no variance at all. */
struct sums {
    double count, a, b, aa, bb, ab;
};

struct pairing {
    struct sums sums[REPORT_CORRELATED][REPORT_CORRELATED]; /* the lower number first */
};

struct pairing *pairing_new(void)
{
    return NEW(struct pairing);
}

static void add(struct sums *sums, double a, double b)
{
    sums->count++;
    sums->a += a;
    sums->b += b;
    sums->aa += a * a;
    sums->bb += b * b;
    sums->ab += a * b;
}

void pairing_take(struct pairing *pairing, const struct report *report, size_t number)
{
    struct series *const *all = report->series.items;
    size_t count = number < REPORT_CORRELATED ? MIN(report->series.count, REPORT_CORRELATED) : 0;

    for (size_t other = 0; other < count; other++) {
        size_t a = MIN(number, other);
        size_t b = MAX(number, other);

        if (a != b && all[a]->end == all[b]->end && all[a]->start == all[b]->start)
            add(&pairing->sums[a][b], all[a]->latest, all[b]->latest);
    }
}

/* 0 where it is weak, or could be chance. */
static double correlation_of(const struct sums *sums)
{
    double a = sums->count * sums->aa - sums->a * sums->a;
    double b = sums->count * sums->bb - sums->b * sums->b;

    if (sums->count < 8 || a <= 1e-9 * sums->count * sums->aa || b <= 1e-9 * sums->count * sums->bb)
        return 0;

    double correlation = (sums->count * sums->ab - sums->a * sums->b) / sqrt(a * b);
    double needed = fmax(CORRELATION_MIN, tanh(CERTAINTY_MIN / sqrt(sums->count - 3)));

    return fabs(correlation) >= needed ? CLAMP(correlation, -1, 1) : 0;
}

/* Who draws signals in one history asks how they bear on the first, so those pairs lead. */
static double interest_of(const struct pair *pair)
{
    return fabs(pair->correlation) + (pair->b->leader == pair->a);
}

static void rank(struct report *report, struct pair pair)
{
    if (pair.a->leader == pair.b)
        pair = (struct pair){ pair.b, pair.a, pair.correlation, pair.intervals };
    ARRAY_PUSH(report->pairs, pair);

    struct pair *pairs = report->pairs.items;
    size_t place = report->pairs.count - 1;

    for (; place > 0 && interest_of(&pairs[place - 1]) < interest_of(&pair); place--)
        pairs[place] = pairs[place - 1];
    pairs[place] = pair;
    report->pairs.count = MIN(report->pairs.count, REPORT_PAIRS);
}

void pairing_conclude(const struct pairing *pairing, struct report *report)
{
    size_t count = MIN(report->series.count, REPORT_CORRELATED);

    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++) {
            const struct sums *sums = &pairing->sums[a][b];
            struct pair pair = { report->series.items[a], report->series.items[b],
                                 correlation_of(sums), (uint64_t)sums->count };

            if (pair.correlation != 0)
                rank(report, pair);
        }
    }
}
