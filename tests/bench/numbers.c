/* The mean of a word that is new at every sample, beside the activity of its bits. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "tests/bench/bench.h"

static bool find_mean(const char *path, double *out, struct error *err)
{
    FILE *file = fopen(path, "rbe");
    uint32_t samples[4096];
    uint64_t count = 0;
    u128 sum = 0;

    if (!file)
        return FAIL(err, "cannot read %s: %s", path, strerror(errno));
    while (!feof(file) && !ferror(file)) {
        size_t read = fread(samples, sizeof *samples, COUNT_OF(samples), file);

        for (size_t i = 0; i < read; i++)
            sum += samples[i];
        count += read;
    }
    fclose(file);
    *out = quotient_to_double(sum, MAX(count, 1));
    return true;
}

bool numbers_mean(struct contest *contest, unsigned megabytes, struct error *err)
{
    struct label path = label_printf("%uMB.raw", megabytes);
    double mean = 0;

    if (!input_raw(&contest->peer, megabytes, 32, 0, err) || !find_mean(path.text, &mean, err))
        return false;
    trial_add(&contest->ours,
              "pdu activity %s --raw 32 --rate 20MHz mean(D[31:0]) --expect 'value == %s'",
              path.text, units_exact(mean).text);
    return true;
}
