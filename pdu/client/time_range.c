#include "pdu/client/time_range.h"

bool time_range_parse(const struct feed *feed, const char *start, const char *length,
                      struct time_range *out, struct error *err)
{
    const struct timebase *base = &feed->info.timebase;
    uint64_t tick = feed->status.cursor;
    struct ratio skipped = { 0, 1 };
    struct ratio measured = { TICK_NEVER, 1 };

    if (start && !timebase_parse(base, start, &skipped, err))
        return FAIL_AT(err, "--start");
    if (length && !timebase_parse(base, length, &measured, err))
        return FAIL_AT(err, "--for");
    if (measured.num == 0)
        return FAIL(err, "--for: it must be above 0");
    out->start = add_saturating(tick, ratio_ceil(skipped, 1));
    out->end = add_saturating(out->start, ratio_ceil(measured, 1));
    return out->start < TICK_NEVER || FAIL(err, "--start: that is past the end of any source");
}
