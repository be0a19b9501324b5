#include "isa/spectrum.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

static size_t bucket_shift(size_t bucket)
{
    return MAX(bucket >> SPECTRUM_OCTAVE_BITS, 1) - 1;
}

uint64_t spectrum_bucket_least(size_t bucket)
{
    return (uint64_t)(bucket - (bucket_shift(bucket) << SPECTRUM_OCTAVE_BITS))
           << bucket_shift(bucket);
}

/* A bucket stands for its middle, kept between the least and greatest durations seen. */
static uint64_t bucket_duration(const struct spectrum *spectrum, size_t bucket)
{
    uint64_t middle = spectrum_bucket_least(bucket) + low_bits(bucket_shift(bucket)) / 2;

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
            return bucket_duration(spectrum, spectrum->fine[i].value);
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

struct tally *tallies_merge(const struct tally *a, size_t a_count, const struct tally *b,
                            size_t b_count, size_t *count)
{
    struct tally *merged = memory_new(a_count + b_count, sizeof *merged);
    size_t i = 0;
    size_t j = 0;

    for (*count = 0; i < a_count || j < b_count; ++*count) {
        struct tally *next = &merged[*count];

        *next = j == b_count || (i < a_count && a[i].value <= b[j].value) ? a[i++] : b[j++];
        if (j < b_count && b[j].value == next->value)
            next->count += b[j++].count;
    }
    return merged;
}

void spectrum_merge(struct spectrum *total, const struct spectrum *part)
{
    struct tally *old = total->fine;

    total->bin_start = part->bin_start;
    total->bin = part->bin;
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        total->bins[i] += part->bins[i];
    total->under += part->under;
    total->over += part->over;
    total->overruns += part->overruns;
    if (part->count == 0)
        return;
    if (total->count == 0 || part->min < total->min)
        total->min = part->min;
    if (total->count == 0 || part->max > total->max) {
        total->max = part->max;
        total->max_at = part->max_at;
    }
    total->count += part->count;
    total->sum += part->sum;
    total->squares += part->squares;
    total->squares_carry += part->squares_carry + (total->squares < part->squares);
    total->fine =
        tallies_merge(old, total->fine_count, part->fine, part->fine_count, &total->fine_count);
    free(old);
}

void spectrum_clear(struct spectrum *total)
{
    free(total->fine);
    *total = (struct spectrum){ 0 };
}

/* Scaling keeps the buckets' order, so those that fall together are neighbours. */
static void rescale_fine(struct spectrum *spectrum, struct ratio factor)
{
    size_t kept = 0;

    for (size_t i = 0; i < spectrum->fine_count; i++) {
        struct tally tally = spectrum->fine[i];

        tally.value = spectrum_bucket(ratio_round(factor, bucket_duration(spectrum, tally.value)));
        if (kept > 0 && spectrum->fine[kept - 1].value == tally.value)
            spectrum->fine[kept - 1].count += tally.count;
        else
            spectrum->fine[kept++] = tally;
    }
    spectrum->fine_count = kept;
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
    if (spectrum->count == 0)
        return;
    rescale_fine(spectrum, factor);
    rescale_sums(spectrum, factor);
    spectrum->min = ratio_round(factor, spectrum->min);
    spectrum->max = ratio_round(factor, spectrum->max);
}

void spectrum_rebin(struct spectrum *spectrum, struct ratio bin_start, struct ratio bin)
{
    double start = quotient_to_double(bin_start.num, bin_start.den);
    double width = quotient_to_double(bin.num, bin.den);

    memset(spectrum->bins, 0, sizeof spectrum->bins);
    spectrum->under = spectrum->over = 0;
    spectrum->bin_start = bin_start;
    spectrum->bin = bin;
    for (size_t i = 0; i < spectrum->fine_count; i++) {
        double place = ((double)bucket_duration(spectrum, spectrum->fine[i].value) - start) / width;
        uint64_t *count = place < 0               ? &spectrum->under
                          : place < SPECTRUM_BINS ? &spectrum->bins[(size_t)place]
                                                  : &spectrum->over;

        *count += spectrum->fine[i].count;
    }
}
