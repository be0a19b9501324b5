#include "isa/spectrum.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

const struct timebase spectrum_shares_base = { .tick = { 1, 1 }, .cycles = true, .origin_den = 1 };

/* Its middle, kept between the least and greatest durations seen. */
uint64_t spectrum_fine_duration(const struct spectrum *spectrum, size_t place)
{
    uint64_t least = spectrum->fine[place].value;
    uint64_t middle = least + spectrum_lost_bits(least, spectrum->coarseness) / 2;

    return CLAMP(middle, spectrum->min, spectrum->max);
}

uint64_t spectrum_percentile(const struct spectrum *spectrum, unsigned thousandths)
{
    uint64_t rank = ratio_ceil(RATIO(thousandths, 1000), spectrum->count);
    uint64_t passed = 0;

    if (rank <= 1)
        return spectrum->min;
    for (size_t i = 0; i < spectrum->fine_count && rank < spectrum->count; i++) {
        passed += spectrum->fine[i].count;
        if (passed >= rank)
            return spectrum_fine_duration(spectrum, i);
    }
    return spectrum->max;
}

/*
 * With m the mean rounded down and r the remainder, the squared distances from m add up to
 * squares - m * (sum + r). That is worked out in 192 bits, so nothing cancels in floating point.
 */
double spectrum_deviation(const struct spectrum *spectrum)
{
    uint64_t mean = (uint64_t)(spectrum->sum / spectrum->count);
    uint64_t rest = (uint64_t)(spectrum->sum % spectrum->count);
    u128 factor = spectrum->sum + rest;
    u128 lower = (u128)mean * (uint64_t)factor;
    u128 upper = (u128)mean * (uint64_t)(factor >> 64) + (lower >> 64);
    u128 product = upper << 64 | (uint64_t)lower;
    uint64_t carry =
        spectrum->squares_carry - (uint64_t)(upper >> 64) - (spectrum->squares < product);
    long double count = (long double)spectrum->count;
    long double distances =
        ldexpl((long double)carry, 128) + (long double)(spectrum->squares - product);
    long double offset = (long double)rest / count;

    return (double)sqrtl(fmaxl(distances / count - offset * offset, 0));
}

/* The earlier is kept in a tie. Returns whether that is the other. */
static bool elapsed_keep_longer(struct elapsed *longest, struct elapsed other)
{
    bool longer = other.length > longest->length ||
                  (other.length == longest->length && other.began < longest->began);

    if (longer)
        *longest = other;
    return longer;
}

void spectrum_add_cut(struct spectrum *spectrum, struct elapsed cut, bool by_unknown)
{
    if (elapsed_keep_longer(&spectrum->cut, cut))
        spectrum->cut_by_unknown = by_unknown;
}

bool spectrum_is_unfinished(const struct spectrum *spectrum)
{
    return MAX(spectrum->cut.length, spectrum->open.longest.length) > spectrum->max;
}

bool spectrum_worst(const struct spectrum *spectrum, struct elapsed *out)
{
    *out = (struct elapsed){ spectrum->max, spectrum->max_at };
    if (!spectrum_is_unfinished(spectrum))
        return spectrum->count > 0;
    *out = spectrum->cut;
    elapsed_keep_longer(out, spectrum->open.longest);
    return true;
}

struct label spectrum_unfinished_label(const struct spectrum *spectrum, const struct timebase *base)
{
    uint64_t length = MAX(spectrum->cut.length, spectrum->open.longest.length);

    return label_printf("at least %s, %s",
                        timebase_label(base, timebase_length(base, length), 6).text,
                        length > spectrum->cut.length ? "still running"
                        : spectrum->cut_by_unknown    ? "cut off by x or z"
                                                      : "cut off by a gap");
}

void open_durations_add(struct open_durations *total, const struct open_durations *other)
{
    total->count = add_saturating(total->count, other->count);
    total->age = MAX(total->age, other->age);
    elapsed_keep_longer(&total->longest, other->longest);
}

/* Buckets keep their order, so those that fall together are neighbours. */
static void coarsen(struct spectrum *spectrum, unsigned coarseness)
{
    size_t kept = 0;

    for (size_t i = 0; i < spectrum->fine_count; i++) {
        struct tally tally = spectrum->fine[i];

        tally.value = spectrum_bucket(tally.value, coarseness);
        if (kept > 0 && spectrum->fine[kept - 1].value == tally.value)
            spectrum->fine[kept - 1].count += tally.count;
        else
            spectrum->fine[kept++] = tally;
    }
    spectrum->fine_count = kept;
    spectrum->coarseness = coarseness;
}

/* The two lists go together in rising order; coarsen() then joins the buckets that both have. */
static void merge_fine(struct spectrum *total, const struct spectrum *part)
{
    struct tally *old = total->fine;
    size_t old_count = total->fine_count;
    unsigned harmless = (unsigned)__builtin_clzll(total->max | 1);

    total->fine_count += part->fine_count;
    total->fine = memory_new(total->fine_count, sizeof *total->fine);
    for (size_t i = 0, j = 0; i + j < total->fine_count;) {
        struct tally *next = &total->fine[i + j];
        bool is_old =
            j == part->fine_count || (i < old_count && old[i].value <= part->fine[j].value);

        *next = is_old ? old[i++] : part->fine[j++];
    }
    free(old);
    coarsen(total, MAX(total->coarseness, part->coarseness));
    while (total->fine_count > SPECTRUM_BUCKETS && total->coarseness < SPECTRUM_COARSEST)
        coarsen(total, MIN(MAX(total->coarseness, harmless) + 1, SPECTRUM_COARSEST));
}

static void merge_finished(struct spectrum *total, const struct spectrum *part)
{
    if (total->count == 0 || part->min < total->min ||
        (part->min == total->min && total->min_at != SPECTRUM_UNRECORDED &&
         part->min_at < total->min_at)) {
        total->min = part->min;
        total->min_at = part->min_at;
    }
    if (total->count == 0 || part->max > total->max ||
        (part->max == total->max && part->max_at < total->max_at)) {
        total->max = part->max;
        total->max_at = part->max_at;
    }
    total->count += part->count;
    total->sum += part->sum;
    total->squares += part->squares;
    total->squares_carry += part->squares_carry + (total->squares < part->squares);
    merge_fine(total, part);
}

void spectrum_merge(struct spectrum *total, const struct spectrum *part, bool adjoins)
{
    total->bin_start = part->bin_start;
    total->bin = part->bin;
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        total->bins[i] += part->bins[i];
    total->under += part->under;
    total->over += part->over;
    total->overruns += part->overruns;
    total->strays = add_saturating(total->strays, part->strays);
    total->overlap_at = total->overlap_at ? total->overlap_at : part->overlap_at;
    if (!adjoins || !part->continues)
        spectrum_add_cut(total, total->open.longest, false);
    spectrum_add_cut(total, part->cut, part->cut_by_unknown);
    total->open = part->open;
    if (part->count > 0)
        merge_finished(total, part);
}

void spectrum_clear(struct spectrum *total)
{
    free(total->fine);
    *total = (struct spectrum){ 0 };
}

static void rescale_fine(struct spectrum *spectrum, struct ratio factor)
{
    for (size_t i = 0; i < spectrum->fine_count; i++)
        spectrum->fine[i].value = ratio_round(factor, spectrum_fine_duration(spectrum, i));
    coarsen(spectrum, spectrum->coarseness);
}

/* The squares are made anew from the deviation: scaled as they are, rounding would swamp it. */
static void rescale_sums(struct spectrum *spectrum, struct ratio factor)
{
    long double count = (long double)spectrum->count;
    long double deviation = (long double)spectrum_deviation(spectrum) * factor.num / factor.den;
    uint64_t sum = ratio_round(factor, (uint64_t)MIN(spectrum->sum, (u128)UINT64_MAX));
    uint64_t mean = sum / spectrum->count;
    long double rest = (long double)(sum % spectrum->count);
    long double spread = rest * rest / count + deviation * deviation * count;

    spectrum->sum = sum;
    spectrum->squares =
        (u128)mean * sum + (u128)mean * (uint64_t)rest + (u128)fminl(roundl(spread), 0x1p126L);
    spectrum->squares_carry = 0;
}

void spectrum_rescale(struct spectrum *spectrum, struct ratio factor)
{
    if (!ratio_multiply(spectrum->bin_start, factor, &spectrum->bin_start) ||
        !ratio_multiply(spectrum->bin, factor, &spectrum->bin))
        spectrum->bin_start = spectrum->bin = RATIO(0, 1);
    spectrum->cut.length = ratio_round(factor, spectrum->cut.length);
    spectrum->open.age = ratio_round(factor, spectrum->open.age);
    spectrum->open.longest.length = ratio_round(factor, spectrum->open.longest.length);
    if (spectrum->count == 0)
        return;
    rescale_fine(spectrum, factor);
    rescale_sums(spectrum, factor);
    spectrum->min = ratio_round(factor, spectrum->min);
    spectrum->max = ratio_round(factor, spectrum->max);
}

void spectrum_edges(const struct spectrum *spectrum, uint64_t edges[SPECTRUM_BINS + 1])
{
    for (size_t i = 0; i <= SPECTRUM_BINS; i++)
        edges[i] = ratio_ceil_sum(spectrum->bin_start, spectrum->bin, i);
}

void spectrum_rebin(struct spectrum *spectrum, struct ratio bin_start, struct ratio bin)
{
    uint64_t edges[SPECTRUM_BINS + 1];
    size_t passed = 0; /* edges */

    memset(spectrum->bins, 0, sizeof spectrum->bins);
    spectrum->under = spectrum->over = 0;
    spectrum->bin_start = bin_start;
    spectrum->bin = bin;
    spectrum_edges(spectrum, edges);
    for (size_t i = 0; i < spectrum->fine_count; i++) {
        while (passed <= SPECTRUM_BINS && edges[passed] <= spectrum_fine_duration(spectrum, i))
            passed++;

        uint64_t *count = passed == 0               ? &spectrum->under
                          : passed <= SPECTRUM_BINS ? &spectrum->bins[passed - 1]
                                                    : &spectrum->over;

        *count += spectrum->fine[i].count;
    }
}

/* The least round width of which so many bins span that many ticks. No bin is under a tick. */
static struct ratio width_for(const struct timebase *base, uint64_t ticks, uint64_t bins)
{
    return timebase_round_up(base, RATIO(MAX(ticks, bins), bins));
}

/* Narrows the bins around durations that would leave over half of them empty on their left. */
static void zoom_in(const struct spectrum *spectrum, const struct timebase *base,
                    struct ratio *start, struct ratio *bin)
{
    uint64_t low = spectrum_percentile(spectrum, 10);
    uint64_t high = spectrum_percentile(spectrum, 990);

    if ((spectrum->max - spectrum->min) / 2 <= high - low) {
        low = spectrum->min;
        high = spectrum->max;
    }

    struct ratio width = width_for(base, high - low + 1, SPECTRUM_BINS - 2);
    uint64_t middle = ratio_round(RATIO(width.den, width.num), low + (high - low + 1) / 2);

    if (high > low && high - low < low && middle > SPECTRUM_BINS / 2 &&
        ratio_multiply(width, RATIO(middle - SPECTRUM_BINS / 2, 1), start))
        *bin = width;
}

/* The bins take in all but the hundredth at either end, so that an outlier squashes nothing. */
void spectrum_choose_bins(struct spectrum *spectrum, const struct timebase *base, bool zoom)
{
    struct ratio start = zoom ? RATIO(0, 1) : spectrum->bin_start;
    uint64_t high = spectrum_percentile(spectrum, 990);
    struct ratio bin = width_for(base, high - MIN(high, ratio_floor(start, 1)) + 1, SPECTRUM_BINS);

    if (zoom)
        zoom_in(spectrum, base, &start, &bin);
    spectrum_rebin(spectrum, start, bin);
}
