/*
 * A distribution of durations, in ticks. Its 32 bins and its sums are exact. Beside them stands a
 * fine histogram, for the percentiles, of the durations themselves. Where there are too many
 * different ones, each keeps as many of its leading bits as leaves SPECTRUM_BUCKETS. That does not
 * depend on their order, so merged intervals come to the same as one long one.
 */
#pragma once

#include "base/timebase.h"

enum {
    SPECTRUM_BINS = 32,
    SPECTRUM_BUCKETS = 4096,
    /* Seven bits make 3,776 buckets in all, and a bucket's middle is within 0.8% of its ends. */
    SPECTRUM_COARSEST = 64 - 7,
};

/* A spectrum of duties counts parts of this. Its bins are round in `spectrum_shares_base`. */
#define SPECTRUM_WHOLE UINT64_C(1000000000000000)
extern const struct timebase spectrum_shares_base;

/* In `strays`, `min_at` and `open.count`: an old recording does not tell. */
#define SPECTRUM_UNRECORDED UINT64_MAX

/* A bucket of the fine histogram, and how many durations it has. */
struct tally {
    uint64_t value, count;
};

/* With a length of 0, there is none. */
struct elapsed {
    uint64_t length, began;
};

/* What is still running at the end of an interval. */
struct open_durations {
    uint64_t count, age;    /* of the oldest */
    struct elapsed longest; /* the oldest that began once the measuring had */
};

struct spectrum {
    struct ratio bin_start, bin; /* `bin` is 0 until there is a duration to choose it by */
    uint64_t bins[SPECTRUM_BINS], under, over;
    uint64_t count, min, min_at, max, max_at; /* of those that finished */
    uint64_t overruns, strays;
    struct open_durations open;
    struct elapsed cut;  /* the longest that a gap cut off, */
    bool cut_by_unknown; /* or else an unknown value */
    uint64_t overlap_at; /* when overlapping requests had first all been answered; else 0 */
    u128 sum;
    u128 squares; /* the sum of squares is squares + squares_carry * 2^128 */
    uint64_t squares_carry;
    struct tally *fine; /* each bucket in use, by its shortest duration, in rising order */
    size_t fine_count;
    unsigned coarseness; /* a duration keeps 64 less this many of its leading bits */
    bool continues;      /* a duration that counts ran on from the interval before */
};

/* The bits of the duration that its bucket leaves out. */
static inline uint64_t spectrum_lost_bits(uint64_t duration, unsigned coarseness)
{
    return UINT64_MAX >> __builtin_clzll(duration | 1) >> 1 >> (63 - coarseness);
}

static inline uint64_t spectrum_bucket(uint64_t duration, unsigned coarseness)
{
    return duration & ~spectrum_lost_bits(duration, coarseness);
}

/* The duration that the bucket at that place in `fine` stands for. */
uint64_t spectrum_fine_duration(const struct spectrum *spectrum, size_t place);

/* These need a count above 0. The percentile is nearest-rank, in thousandths. */
uint64_t spectrum_percentile(const struct spectrum *spectrum, unsigned thousandths);
double spectrum_deviation(const struct spectrum *spectrum);

/* How many significant digits of a percentile it knows. */
static inline int spectrum_percentile_digits(const struct spectrum *spectrum)
{
    return MAX((64 - (int)spectrum->coarseness) * 3 / 10 + 1, 3);
}

/* Takes in a duration that was cut off. */
void spectrum_add_cut(struct spectrum *spectrum, struct elapsed cut, bool by_unknown);
/* Whether the worst case has not finished: it still runs, or was cut off. */
bool spectrum_is_unfinished(const struct spectrum *spectrum);
/* The worst case, finished or not. False if there is none. */
bool spectrum_worst(const struct spectrum *spectrum, struct elapsed *out);
/* Of one that is unfinished: "at least 949 ms, still running". */
struct label spectrum_unfinished_label(const struct spectrum *spectrum,
                                       const struct timebase *base);
/* Whether a duration that began before the measuring did is still running. */
static inline bool spectrum_has_older_open(const struct spectrum *spectrum)
{
    return spectrum->open.age > spectrum->open.longest.length;
}

/*
 * Adds `part`, which is later and has the same bins, to `total`, which owns its `fine` and may be
 * all zeros. Unless the part `adjoins` it and continues, what was open has been cut off.
 */
void spectrum_merge(struct spectrum *total, const struct spectrum *part, bool adjoins);
/* Releases what spectrum_merge() made, and leaves all zeros. */
void spectrum_clear(struct spectrum *total);
/* Adds what another timer has open at the same time. */
void open_durations_add(struct open_durations *total, const struct open_durations *other);

/* Multiplies all its lengths, in place. */
void spectrum_rescale(struct spectrum *spectrum, struct ratio factor);

/* The least whole duration of each bin, and of `over`. */
void spectrum_edges(const struct spectrum *spectrum, uint64_t edges[SPECTRUM_BINS + 1]);
/* Sorts the durations into other bins, as nearly as the fine histogram tells. */
void spectrum_rebin(struct spectrum *spectrum, struct ratio bin_start, struct ratio bin);
/*
 * The same, into round bins that show their spread. They keep their start unless they may `zoom`
 * in on durations that lie close together. It needs a count above 0.
 */
void spectrum_choose_bins(struct spectrum *spectrum, const struct timebase *base, bool zoom);
