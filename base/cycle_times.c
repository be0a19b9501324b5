#include "base/cycle_times.h"

#include <string.h>

#include "base/memory.h"

enum { ANCHORS_MAX = 1 << 20 };

struct anchor {
    uint64_t cycle, tick;
};

struct cycle_times {
    size_t owners;
    struct timebase source;
    ARRAY(struct anchor) anchors; /* both numbers rise */
};

struct cycle_times *cycle_times_new(const struct timebase *source)
{
    return memory_copy(&(struct cycle_times){ .owners = 1, .source = *source },
                       sizeof(struct cycle_times));
}

struct cycle_times *cycle_times_share(struct cycle_times *times)
{
    if (times)
        times->owners++;
    return times;
}

void cycle_times_free(struct cycle_times *times)
{
    if (!times || --times->owners > 0)
        return;
    free(times->anchors.items);
    free(times);
}

static struct ratio period_between(struct anchor from, struct anchor to)
{
    return RATIO(to.tick - from.tick, to.cycle - from.cycle);
}

void cycle_times_add(struct cycle_times *times, uint64_t cycle, uint64_t tick)
{
    struct anchor *all = times->anchors.items;
    struct anchor next = { cycle, tick };
    size_t count = times->anchors.count;

    if (count > 0 && (cycle <= all[count - 1].cycle || tick < all[count - 1].tick))
        return;
    if (count > 1 && ratio_compare(period_between(all[count - 2], all[count - 1]),
                                   period_between(all[count - 1], next)) == 0)
        count--;
    if (count == ANCHORS_MAX) {
        count /= 2;
        memcpy(all, all + count, count * sizeof *all);
    }
    times->anchors.count = count;
    ARRAY_PUSH(times->anchors, next);
}

/* Of a cycle from the first anchor to the last. */
static uint64_t tick_of(const struct cycle_times *times, uint64_t cycle)
{
    const struct anchor *all = times->anchors.items;
    size_t low = 0;

    for (size_t high = times->anchors.count; high - low > 1;) {
        size_t middle = (low + high) / 2;

        if (all[middle].cycle <= cycle)
            low = middle;
        else
            high = middle;
    }

    uint64_t since = cycle - all[low].cycle;

    return all[low].tick + (since ? ratio_round(period_between(all[low], all[low + 1]), since) : 0);
}

const struct timebase *cycle_times_source(const struct cycle_times *times)
{
    return &times->source;
}

uint64_t cycle_times_start(const struct cycle_times *times, uint64_t cycle)
{
    const struct anchor *all = times->anchors.items;
    size_t count = times->anchors.count;

    return cycle == 0 || count == 0
               ? 0
               : tick_of(times, CLAMP(cycle - 1, all[0].cycle, all[count - 1].cycle));
}

struct label cycle_times_label(const struct cycle_times *times, uint64_t cycle)
{
    size_t count = times ? times->anchors.count : 0;

    if (count == 0 || cycle < times->anchors.items[0].cycle ||
        cycle > times->anchors.items[count - 1].cycle)
        return (struct label){ "" };
    return timebase_moment(&times->source, tick_of(times, cycle));
}

struct label cycle_times_moment(const struct cycle_times *times, const struct timebase *base,
                                uint64_t tick)
{
    struct label moment = timebase_moment(base, tick);
    struct label time = cycle_times_label(times, tick);

    return *time.text ? label_printf("%s (%s)", moment.text, time.text) : moment;
}
