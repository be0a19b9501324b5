#include "pdu/diskette/write/splice.h"

#include <string.h>

#include "base/clock.h"

/* So that a pause always leaves room on the axis, however fine the ticks. */
#define PAUSE_MAX (UINT64_C(1) << 60)

bool splice_check(const char *path, const struct header *header, const char *source,
                  const struct source_info *info, struct error *err)
{
    const struct timebase *old = &header->info.timebase;
    const struct timebase *base = &info->timebase;

    if (strcmp(header->source, source) != 0)
        return FAIL(err, "--append: %s was recorded from %.200s, not %.200s; use a new diskette",
                    path, header->source, source);
    if (old->cycles != base->cycles || ratio_compare(old->tick, base->tick) != 0)
        return FAIL(err, "--append: %s counts in ticks of %s, not %s; use a new diskette", path,
                    timebase_label(old, timebase_length(old, 1), 6).text,
                    timebase_label(base, timebase_length(base, 1), 6).text);
    return true;
}

/* The whole ticks from one moment to a later one. */
static uint64_t ticks_between(const struct timebase *base, uint64_t from_ns, uint64_t to_ns)
{
    u128 ticks = (u128)(to_ns - MIN(from_ns, to_ns)) * base->tick.den / base->tick.num / NS_PER_S;

    return (uint64_t)MIN(ticks, PAUSE_MAX);
}

uint64_t splice_place(const struct header *header, const struct source_info *info, uint64_t tick,
                      uint64_t now_ns)
{
    const struct timebase *base = &info->timebase;
    uint64_t began_ns = header->info.utc_ns;
    uint64_t last = header->extent.last;

    if (base->cycles || info->kind == SOURCE_FILE) /* the wall clock means nothing to these */
        return add_saturating(last, 1);

    uint64_t by_calendar = add_saturating(ticks_between(base, began_ns, info->utc_ns), tick);

    if (began_ns != 0 && info->utc_ns >= began_ns && by_calendar >= last)
        return by_calendar;
    return add_saturating(last, MAX(ticks_between(base, header->extent.written_ns, now_ns), 1));
}
