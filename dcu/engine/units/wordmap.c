/*
 * The word map: how often a word has each value. It counts in an associative counter array: a
 * fixed number of counters, each tagged with the value that it counts. A value that finds its set
 * full takes the place of the oldest there, whose count is sent on to the PDU. So memory is
 * bounded, and the totals are exact. ARRAY puts a fully associative one in place of the sets.
 */
#include "base/memory.h"
#include "dcu/engine/units/array.h"
#include "dcu/engine/units/unit.h"

enum {
    SET_BITS = 10,
    WAYS = 4,
    EVICTED_MAX = 512,
    DENSE_READS = 8, /* from this many in 64 rows, transposing all beats reading bit by bit */
};

struct set {
    struct tally ways[WAYS]; /* a count of 0 marks a free one */
    size_t oldest;
};

struct wordmap {
    struct unit unit;
    enum isa_opcode mode;
    bool fresh;
    uint64_t races, evictions;
    struct array *array; /* or NULL */
    struct set sets[1 << SET_BITS];
    ARRAY(struct set *) used;
    ARRAY(struct tally) leaving;
};

static void send_leaving(struct wordmap *map, struct record *record)
{
    record->words.values = map->leaving.items;
    record->words.count = map->leaving.count;
    record_encode(map->unit.outbox, record);
    map->leaving.count = 0;
}

static void evict(struct wordmap *map, struct tally tally)
{
    if (tally.count == 0)
        return;
    map->evictions++;
    ARRAY_PUSH(map->leaving, tally);
    if (map->leaving.count == EVICTED_MAX)
        send_leaving(map, &(struct record){ .type = RECORD_EVICTED, .unit = map->unit.number });
}

static void tally_value(struct wordmap *map, uint64_t value)
{
    if (map->array) {
        evict(map, array_count(map->array, value));
        return;
    }

    struct set *set = &map->sets[value * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS)];

    for (size_t way = 0; way < WAYS; way++) {
        if (set->ways[way].value == value && set->ways[way].count > 0) {
            set->ways[way].count++;
            return;
        }
    }

    struct tally *taken = &set->ways[set->oldest++ % WAYS];

    if (set->oldest == 1)
        ARRAY_PUSH(map->used, set);
    evict(map, *taken);
    *taken = (struct tally){ value, 1 };
}

/* Exchanges bit j of words[i] with bit i of words[j]. */
static void transpose(uint64_t words[64])
{
    uint64_t mask = UINT32_MAX;

#pragma GCC unroll 6
    for (unsigned step = 32; step > 0; step /= 2, mask ^= mask << step) {
        for (unsigned base = 0; base < 64; base += 2 * step) {
            for (unsigned i = base; i < base + step; i++) {
                uint64_t differ = (words[i] >> step ^ words[i + step]) & mask;

                words[i + step] ^= differ;
                words[i] ^= differ << step;
            }
        }
    }
}

/* `bits[b]` has bit b of the word in 64 rows; counts the values in those that `reads` picks. */
static void count_rows(struct wordmap *map, uint64_t bits[64], size_t width, uint64_t reads)
{
    if (__builtin_popcountll(reads) * (int)width >= DENSE_READS * 32) {
        transpose(bits);
        FOR_EACH_BIT (row, reads)
            tally_value(map, bits[row]);
        return;
    }
    FOR_EACH_BIT (row, reads) {
        uint64_t value = 0;

        for (size_t bit = 0; bit < width; bit++)
            value |= (bits[bit] >> row & 1) << bit;
        tally_value(map, value);
    }
}

static void measure_word(struct wordmap *map, size_t word, uint64_t rows)
{
    const struct unit *unit = &map->unit;
    bool before = map->mode == ISA_BEFORE;
    uint64_t reads =
        rows & (before ? trace_before(unit->inputs[0], word) : unit->inputs[0]->bits[word]);
    uint64_t changes = map->fresh ? rows & -rows : 0;

    map->fresh = false;
    if (map->mode != ISA_CHANGES)
        reads &= trace_events(unit->inputs[1], word);
    if (!reads)
        return;

    uint64_t bits[64] = { 0 };

    for (size_t i = 0; i < unit->line_count; i++) {
        const struct trace *line = unit->lines[unit->line_count - 1 - i];

        bits[i] = before ? trace_before(line, word) : line->bits[word];
        changes |= trace_edges(line, word);
    }
    if (before)
        map->races += (uint64_t)__builtin_popcountll(reads & changes);
    count_rows(map, bits, unit->line_count, map->mode == ISA_CHANGES ? reads & changes : reads);
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    (void)err;
    FOR_EACH_WORD (word, span->first_row, span->end_row)
        measure_word((struct wordmap *)unit, word,
                     rows_in_word(word, span->first_row, span->end_row));
    return true;
}

static void report(struct unit *unit, struct record *record)
{
    struct wordmap *map = (struct wordmap *)unit;

    while (map->used.count > 0) {
        struct set *set = map->used.items[--map->used.count];

        for (size_t way = 0; way < MIN(set->oldest, WAYS); way++)
            ARRAY_PUSH(map->leaving, set->ways[way]);
        *set = (struct set){ 0 };
    }
    for (struct tally tally; map->array && array_take(map->array, &tally);)
        ARRAY_PUSH(map->leaving, tally);
    record->type = RECORD_WORDS;
    record->words.evictions = map->evictions;
    record->words.races = map->races;
    send_leaving(map, record);
    map->races = map->evictions = 0;
}

static void restart(struct unit *unit)
{
    struct wordmap *map = (struct wordmap *)unit;

    map->fresh = map->mode == ISA_CHANGES;
}

static void free_wordmap(struct unit *unit)
{
    free(((struct wordmap *)unit)->used.items);
    free(((struct wordmap *)unit)->leaving.items);
    array_free(((struct wordmap *)unit)->array);
}

bool wordmap_set_array(struct unit *unit, uint64_t counters, uint64_t policy, struct error *err)
{
    struct wordmap *map = (struct wordmap *)unit;

    if (unit->class->part != PART_WORDMAP || unit->running)
        return FAIL(err, "unit u%u must be a word map that is not running", unit->number);
    if (counters < 1 || counters > ISA_ARRAY_COUNTERS || policy >= POLICIES)
        return FAIL(err, "an array has from 1 to %d counters, and a policy from 0 to %d",
                    ISA_ARRAY_COUNTERS, POLICIES - 1);
    array_free(map->array);
    map->array = array_new(counters, (enum policy)policy);
    return true;
}

struct unit *wordmap_new(const struct instruction *in, struct error *err)
{
    static const struct unit_class class = { PART_WORDMAP, restart, measure, report, free_wordmap };

    if (in->count < 1 || in->count > ISA_WORD_BITS) {
        error_set(err, "a word has from 1 to %d bits", ISA_WORD_BITS);
        return NULL;
    }

    struct wordmap *map = NEW(struct wordmap);

    map->unit.class = &class;
    map->mode = in->opcode;
    return &map->unit;
}
