#include "pdu/output/waveform/timescale.h"

enum { SCALES = 16 }; /* from 1 s down to 1 fs */

uint64_t timescale_per_second(unsigned scale)
{
    return scale == 0 ? 1 : 10 * timescale_per_second(scale - 1);
}

struct label timescale_label(unsigned scale)
{
    static const char *const units[] = { "s", "ms", "us", "ns", "ps", "fs" };

    return label_printf("%" PRIu64 " %s", timescale_per_second((3 - scale % 3) % 3),
                        units[(scale + 2) / 3]);
}

unsigned timescale_choose(const struct timebase *base, uint64_t units)
{
    unsigned scale = 0;

    for (; scale < SCALES; scale++)
        if ((u128)base->tick.num * timescale_per_second(scale) % base->tick.den == 0 &&
            base->origin_num % base->origin_den * timescale_per_second(scale) % base->origin_den ==
                0)
            return scale;
    scale = 0;
    while (scale < SCALES - 1 && ratio_floor(base->tick, timescale_per_second(scale)) < units)
        scale++;
    return scale;
}
