#include "isa/wave_digests.h"

#include "base/text.h"

enum { MARKS_MAX = 1 << 16 };

void wave_digests_free(struct wave_digests *digests)
{
    free(digests->marks.items);
    *digests = (struct wave_digests){ 0 };
}

size_t wave_digests_bytes(const struct wave_digests *digests)
{
    return digests->marks.capacity * sizeof(struct wave_mark);
}

static uint64_t mix(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * UINT64_C(0xbf58476d1ce4e5b9);
    hash = (hash ^ hash >> 32) * UINT64_C(0x94d049bb133111eb);
    return hash ^ hash >> 29;
}

static uint64_t hash_of(const struct record *record, uint64_t busy_from)
{
    const struct transfer *transfer = &record->transfer;
    size_t size = MIN(transfer->word_count, WAVE_WORDS_MAX) * transfer_word_size(transfer);
    uint64_t hash = mix(mix(mix(1, record->start), record->end), busy_from);

    hash = mix(hash, (uint64_t)transfer->word_count << 32 | (uint64_t)transfer->given << 16 |
                         (uint64_t)transfer->error << 2 | (uint64_t)transfer->more << 1 |
                         transfer->continued);
    FOR_EACH_BIT (field, transfer->given)
        hash = mix(hash, transfer->values[field]);
    for (size_t lane = 0; lane < BUS_LANES && size > 0; lane++)
        if (transfer->words[lane])
            hash = mix(hash, text_hash(transfer->words[lane], size));
    return hash;
}

void wave_digests_thin(struct wave_digests *digests)
{
    struct wave_mark *all = digests->marks.items;
    size_t count = digests->marks.count / 2;

    digests->marks.items = memory_new(count, sizeof *all);
    digests->marks.count = digests->marks.capacity = count;
    for (size_t i = 0; i < count; i++)
        digests->marks.items[i] = all[2 * i + 1];
    digests->thinned++;
    free(all);
}

void wave_digests_add(struct wave_digests *digests, const struct record *transfer,
                      uint64_t busy_from)
{
    if (transfer->end >= digests->all.tick && digests->all.tick > 0 &&
        ++digests->unmarked > low_bits(digests->thinned)) {
        ARRAY_PUSH(digests->marks, digests->all);
        digests->unmarked = 0;
    }
    digests->all.tick = MAX(digests->all.tick, add_saturating(transfer->end, 1));
    digests->all.sum += hash_of(transfer, busy_from);
    if (digests->marks.count == MARKS_MAX)
        wave_digests_thin(digests);
}

/* The marks are numbered from 1, after one at tick 0, and end with the one for all. */
static struct wave_mark mark_at(const struct wave_digests *digests, size_t index)
{
    if (index == 0)
        return (struct wave_mark){ 0, 0 };
    return index <= digests->marks.count ? digests->marks.items[index - 1] : digests->all;
}

/* The last at or before the tick. */
static size_t find_mark(const struct wave_digests *digests, uint64_t tick)
{
    size_t low = 0;

    for (size_t high = digests->marks.count + 2; high > low + 1;) {
        size_t middle = (low + high) / 2;

        if (mark_at(digests, middle).tick <= tick)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct wave_digest wave_digests_around(const struct wave_digests *digests, struct time_range ends)
{
    size_t first = find_mark(digests, ends.start);
    size_t last = find_mark(digests, ends.end);
    uint64_t restart = first > 1 ? mark_at(digests, first - 1).tick - 1 : 0;

    if (digests->thinned > 0 && ends.start < digests->all.tick)
        ends.start = mark_at(digests, first).tick;
    if (digests->thinned > 0 && ends.end < digests->all.tick &&
        mark_at(digests, last).tick < ends.end)
        ends.end = mark_at(digests, ++last).tick;
    return (struct wave_digest){ ends, mark_at(digests, last).sum - mark_at(digests, first).sum,
                                 restart };
}
