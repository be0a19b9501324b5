#include "pdu/fleet/rescale.h"

#include <math.h>
#include <string.h>

static uint64_t nearest(struct ratio factor, uint64_t value)
{
    u128 scaled = ((u128)value * factor.num + factor.den / 2) / factor.den;

    return (uint64_t)MIN(scaled, (u128)UINT64_MAX);
}

static uint64_t middle_of(const struct spectrum *spectrum, uint64_t bucket)
{
    uint64_t least = spectrum_bucket_least(bucket);
    uint64_t next = bucket + 1 < SPECTRUM_BUCKETS ? spectrum_bucket_least(bucket + 1) : UINT64_MAX;

    return CLAMP(least + (next - 1 - least) / 2, spectrum->min, spectrum->max);
}

/* Scaling keeps the buckets' order, so those that fall together are neighbours. */
static void rescale_fine(struct spectrum *spectrum, struct ratio factor)
{
    size_t kept = 0;

    for (size_t i = 0; i < spectrum->fine_count; i++) {
        struct tally tally = spectrum->fine[i];

        tally.value = spectrum_bucket(nearest(factor, middle_of(spectrum, tally.value)));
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
    uint64_t sum = nearest(factor, (uint64_t)MIN(spectrum->sum, (u128)UINT64_MAX));
    uint64_t mean = sum / spectrum->count;
    long double rest = (long double)(sum % spectrum->count);
    long double spread = rest * rest / count + deviation * deviation * count;

    spectrum->sum = sum;
    spectrum->squares =
        (u128)mean * sum + (u128)mean * (uint64_t)rest + (u128)fminl(roundl(spread), 0x1p126L);
    spectrum->squares_carry = 0;
}

static void rescale_spectrum(struct spectrum *spectrum, struct ratio factor)
{
    if (!ratio_multiply(spectrum->bin_start, factor, &spectrum->bin_start) ||
        !ratio_multiply(spectrum->bin, factor, &spectrum->bin))
        spectrum->bin_start = spectrum->bin = RATIO(0, 1);
    if (spectrum->count == 0)
        return;
    rescale_fine(spectrum, factor);
    rescale_sums(spectrum, factor);
    spectrum->min = nearest(factor, spectrum->min);
    spectrum->max = nearest(factor, spectrum->max);
}

void rescale_results(struct record *record, struct ratio tick_ns, uint64_t covered)
{
    if (tick_ns.num == tick_ns.den)
        return;
    if (record->type == RECORD_SPECTRUM)
        rescale_spectrum(&record->spectrum, tick_ns);
    for (size_t i = 0; record->type == RECORD_COUNTS && i < record->counts.count; i++) {
        uint64_t *active = &record->counts.lines[i].active;

        if (*active > 0)
            *active = *active >= covered ? record->covered
                                         : MIN(nearest(tick_ns, *active), record->covered);
    }
}

void rescale_bins(struct spectrum *spectrum, struct ratio bin_start, struct ratio bin)
{
    double start = quotient_to_double(bin_start.num, bin_start.den);
    double width = quotient_to_double(bin.num, bin.den);

    memset(spectrum->bins, 0, sizeof spectrum->bins);
    spectrum->under = spectrum->over = 0;
    spectrum->bin_start = bin_start;
    spectrum->bin = bin;
    for (size_t i = 0; i < spectrum->fine_count; i++) {
        double place = ((double)middle_of(spectrum, spectrum->fine[i].value) - start) / width;
        uint64_t *count = place < 0               ? &spectrum->under
                          : place < SPECTRUM_BINS ? &spectrum->bins[(size_t)place]
                                                  : &spectrum->over;

        *count += spectrum->fine[i].count;
    }
}
