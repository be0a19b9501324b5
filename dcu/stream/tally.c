#include "dcu/stream/tally.h"

#include <string.h>

#include "base/buffer.h"

enum { STRIP_BYTES = KERNEL_COLUMNS / 8 };

struct job {
    const struct kernels *kernels;
    size_t size;
    const struct demand *wanted;
    struct probe_tally *out;
};

/* Rows of `stride` bytes, each of whole samples. */
static void add_rows(const struct job *job, const uint8_t *samples, size_t stride, size_t rows)
{
    struct column_counts counts;

    for (size_t from = 0; from < stride; from += STRIP_BYTES) {
        size_t bytes = MIN(STRIP_BYTES, job->size - from);

        if (!demand_has_any(job->wanted, (uint32_t)from / 8, (uint32_t)(bytes + 7) / 8))
            continue;
        job->kernels->columns(samples + from, stride, rows, job->size, &counts);
        for (size_t first = 0; first < 8 * MIN(STRIP_BYTES, stride - from); first += 8 * bytes) {
            for (size_t i = 0; i < 8 * bytes; i++) {
                job->out[8 * from + i].ones += counts.ones[first + i];
                job->out[8 * from + i].edges += counts.edges[first + i];
            }
        }
    }
}

/* One sample that lasts for that many ticks. */
static void add_steady(const struct job *job, const uint8_t *sample, size_t ticks)
{
    for (size_t at = 0; at < job->size; at += 8) {
        size_t bytes = demand_has_lane(job->wanted, (uint32_t)at / 8) ? MIN(job->size - at, 8) : 0;
        uint64_t levels = load_little_endian(sample + at, bytes);

        FOR_EACH_BIT (bit, levels)
            job->out[8 * at + bit].ones += (uint32_t)ticks;
        FOR_EACH_BIT (bit, levels ^ load_little_endian(sample + at - job->size, bytes))
            job->out[8 * at + bit].edges++;
    }
}

void tally_samples(const struct kernels *kernels, const uint8_t *samples, size_t size, size_t count,
                   const struct demand *wanted, struct probe_tally *out)
{
    const struct job job = { kernels, size, wanted, out };
    size_t a_row = MAX(STRIP_BYTES / size, 1);

    for (size_t at = 0; at < size; at += 8)
        if (demand_has_lane(wanted, (uint32_t)at / 8))
            memset(out + 8 * at, 0, 8 * MIN(size - at, 8) * sizeof *out);
    for (size_t taken = 0; count > 0; count -= taken, samples += taken * size) {
        size_t rows = MIN(count / a_row, KERNEL_COLUMN_ROWS);

        taken = rows > 0 ? rows * a_row : count;
        if (memcmp(samples, samples + size, (taken - 1) * size) == 0)
            add_steady(&job, samples, taken);
        else
            add_rows(&job, samples, rows > 0 ? a_row * size : size, rows > 0 ? rows : count);
    }
}
