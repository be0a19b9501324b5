#include "dcu/engine/modules/repeats.h"

#include "base/memory.h"
#include "dcu/stream/block.h"
#include "isa/opcodes.h"

struct place {
    uint64_t value;
    uint64_t tally; /* the count + 1; 0 in a place that has never been taken */
    uint64_t began;
};

struct step {
    struct place *place;
    struct place before;
};

struct repeats {
    uint64_t modulo, within;
    struct place *places; /* a hash table with open addressing */
    unsigned bits;
    size_t taken;
    size_t counting; /* places with a count, though its time may be over */
    bool swept;      /* of those, in this block */
    bool full;
    ARRAY(struct step) steps; /* since the last commit */
};

struct repeats *repeats_new(uint64_t modulo, uint64_t within)
{
    struct repeats *repeats = NEW(struct repeats);

    repeats->modulo = modulo;
    repeats->within = within;
    return repeats;
}

void repeats_free(struct repeats *repeats)
{
    if (!repeats)
        return;
    free(repeats->places);
    free(repeats->steps.items);
    free(repeats);
}

static struct place *find(const struct repeats *repeats, uint64_t value)
{
    size_t index = value * UINT64_C(0x9e3779b97f4a7c15) >> (64 - repeats->bits);

    while (repeats->places[index].tally != 0 && repeats->places[index].value != value)
        index = (index + 1) & low_bits(repeats->bits);
    return &repeats->places[index];
}

static bool is_counting(const struct repeats *repeats, const struct place *place, uint64_t now)
{
    return place->tally > 1 && now - place->began <= repeats->within;
}

/* Keeps the counters that still count, in a table that is less than half full. */
static void rebuild(struct repeats *repeats, size_t size, uint64_t now)
{
    struct place *old = repeats->places;

    repeats->taken = 0;
    for (size_t i = 0; i < size; i++)
        repeats->taken += is_counting(repeats, &old[i], now);
    repeats->counting = repeats->taken;
    repeats->full = repeats->taken > ISA_REPEAT_VALUES;
    if (repeats->full)
        return;
    repeats->bits =
        64 - (unsigned)__builtin_clzll(2 * MAX(repeats->taken, (size_t)2 * BLOCK_ROWS) - 1);
    repeats->places = memory_new((size_t)1 << repeats->bits, sizeof *old);
    for (size_t i = 0; i < size; i++)
        if (is_counting(repeats, &old[i], now))
            *find(repeats, old[i].value) = old[i];
    free(old);
}

static void put(struct repeats *repeats, struct place *place, struct place next)
{
    repeats->counting -= place->tally > 1;
    repeats->counting += next.tally > 1;
    *place = next;
}

/* As put(), but repeats_begin() can undo it. */
static void change(struct repeats *repeats, struct place *place, struct place next)
{
    ARRAY_PUSH(repeats->steps, { place, *place });
    repeats->taken += place->tally == 0;
    put(repeats, place, next);
}

/* Clears the counts whose time is over. That takes long, so it is done once in a block at most. */
static void sweep(struct repeats *repeats, uint64_t now)
{
    for (struct place *place = repeats->places;
         place < repeats->places + ((size_t)1 << repeats->bits); place++)
        if (place->tally > 1 && !is_counting(repeats, place, now))
            change(repeats, place, (struct place){ place->value, 1, now });
    repeats->swept = true;
    repeats->full = repeats->counting > ISA_REPEAT_VALUES;
}

void repeats_begin(struct repeats *repeats, bool afresh, uint64_t now)
{
    size_t size = repeats->places ? (size_t)1 << repeats->bits : 0;

    while (repeats->steps.count > 0) {
        const struct step *step = &repeats->steps.items[--repeats->steps.count];

        repeats->taken -= step->before.tally == 0;
        put(repeats, step->place, step->before);
    }
    repeats->swept = false;
    if (afresh || repeats->taken + BLOCK_ROWS > size / 4 * 3)
        rebuild(repeats, afresh ? 0 : size, now);
}

bool repeats_count(struct repeats *repeats, uint64_t value, uint64_t now)
{
    if (repeats->full)
        return false;

    struct place *place = find(repeats, value);
    struct place next = is_counting(repeats, place, now) ? *place : (struct place){ value, 1, now };
    bool fires = next.tally == repeats->modulo;

    next.tally = fires ? 1 : next.tally + 1;
    change(repeats, place, next);
    if (repeats->counting > ISA_REPEAT_VALUES && !repeats->swept)
        sweep(repeats, now);
    return fires;
}

void repeats_commit(struct repeats *repeats)
{
    repeats->steps.count = 0;
}

bool repeats_is_full(const struct repeats *repeats)
{
    return repeats->full;
}
