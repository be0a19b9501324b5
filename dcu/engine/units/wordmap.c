/*
 * The word map: how often, and for how long, a word has each value. It counts in an associative
 * counter array: a fixed number of counters, each tagged with the value that it counts. A value
 * that finds its set full takes the place of the oldest there, whose count is sent on to the PDU.
 * So memory is bounded, and the totals are exact. ARRAY puts a fully associative one in place of
 * the sets. A word with any unknown bit has the value x, which has a counter of its own. After
 * TRANSITIONS, a counter's tag is a pair of values.
 */
#include "base/memory.h"
#include "dcu/engine/units/array.h"
#include "dcu/engine/units/unit.h"

enum {
    SET_BITS = 10,
    WAYS = 4,
    EVICTED_MAX = 512,
    DENSE_READS = 8,   /* from this many in 64 rows, transposing all beats reading bit by bit */
    BUSY_CHANGES = 24, /* from this many in 64 samples, counting each beats following the changes */
};

enum { GATE, STROBE };

struct set {
    struct word_tally ways[WAYS]; /* an empty one is free */
    size_t oldest;
};

struct wordmap {
    struct unit unit;
    enum isa_opcode mode;
    bool fresh; /* the next row is the first, and counts though nothing changes */
    bool transitions;
    bool has_last; /* with those and a strobe: the value that was read last is known */
    uint64_t last;
    /* Without a strobe: the present value, with what is not in the array yet. */
    struct word_tally held;
    bool held_is_unknown, gate_open;
    uint64_t since; /* the tick up to which `held` has its time */
    uint64_t races, evictions;
    struct word_tally unknown;
    bool has_unknowns;   /* some bit has, in the present block */
    struct array *array; /* or NULL */
    struct set sets[1 << SET_BITS];
    ARRAY(struct set *) used;
    ARRAY(struct word_tally) leaving;
};

static void send_leaving(struct wordmap *map, struct record *record)
{
    record->words.values = map->leaving.items;
    record->words.count = map->leaving.count;
    record->words.untimed = map->mode != ISA_CHANGES || map->transitions;
    record->words.transitions = map->transitions;
    record_encode(map->unit.outbox, record);
    map->leaving.count = 0;
}

static void evict(struct wordmap *map, struct word_tally tally)
{
    if (word_tally_is_empty(&tally))
        return;
    map->evictions++;
    ARRAY_PUSH(map->leaving, tally);
    if (map->leaving.count == EVICTED_MAX)
        send_leaving(map, &(struct record){ .type = RECORD_EVICTED, .unit = map->unit.number });
}

static void take_way(struct wordmap *map, struct set *set, const struct word_tally *tally)
{
    struct word_tally *taken = &set->ways[set->oldest++ % WAYS];

    if (set->oldest == 1)
        ARRAY_PUSH(map->used, set);
    evict(map, *taken);
    *taken = *tally;
}

/* Inline, so that a value which has its counter costs no call. */
static inline __attribute__((always_inline)) void add_tally(struct wordmap *map,
                                                            struct word_tally tally)
{
    if (map->array) {
        evict(map, array_add(map->array, tally));
        return;
    }

    uint64_t tag = tally.value + tally.from * UINT64_C(0xff51afd7ed558ccd);
    struct set *set = &map->sets[tag * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SET_BITS)];

    for (size_t way = 0; way < WAYS; way++) {
        if (set->ways[way].value == tally.value && set->ways[way].from == tally.from &&
            way < set->oldest) {
            set->ways[way].count += tally.count;
            set->ways[way].time += tally.time;
            return;
        }
    }
    take_way(map, set, &tally);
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

/* Of 64 rows. */
struct word_rows {
    uint64_t changes, unknown;
};

/* While the word is x, no change of a bit is one of the word. */
static struct word_rows find_unknowns(const struct unit *unit, size_t word, bool before,
                                      uint64_t changes)
{
    uint64_t is = 0;
    uint64_t was = 0;

    for (size_t i = 0; i < unit->line_count; i++) {
        const struct trace *unknown = unit->lines[i]->unknown;

        is |= unknown ? unknown->bits[word] : 0;
        was |= unknown ? trace_before(unknown, word) : 0;
    }
    return (struct word_rows){ (changes & ~(is | was)) | (is ^ was), before ? was : is };
}

/* Puts bit b of the word in 64 rows into `bits[b]`. */
static struct word_rows gather_bits(const struct wordmap *map, size_t word, bool before,
                                    uint64_t bits[64])
{
    const struct unit *unit = &map->unit;
    uint64_t changes = 0;

    for (size_t i = 0; i < unit->line_count; i++) {
        const struct trace *line = unit->lines[unit->line_count - 1 - i];

        bits[i] = before ? trace_before(line, word) : line->bits[word];
        changes |= line->bits[word] ^ trace_before(line, word);
    }
    return map->has_unknowns ? find_unknowns(unit, word, before, changes)
                             : (struct word_rows){ .changes = changes };
}

/* The word's value by row, for the rows that `reads` picks. It is one of the two arrays. */
static const uint64_t *read_rows(uint64_t bits[64], size_t width, uint64_t reads, uint64_t room[64])
{
    if (__builtin_popcountll(reads) * (int)width >= DENSE_READS * 32) {
        transpose(bits);
        return bits;
    }
    FOR_EACH_BIT (row, reads) {
        uint64_t value = 0;

        for (size_t bit = 0; bit < width; bit++)
            value |= (bits[bit] >> row & 1) << bit;
        room[row] = value;
    }
    return room;
}

static void take_read(struct wordmap *map, uint64_t value, bool known)
{
    if (known && map->has_last && value != map->last)
        add_tally(map, (struct word_tally){ .value = value, .count = 1, .from = map->last });
    map->last = value;
    map->has_last = known;
}

static void count_strobes(struct wordmap *map, size_t word, uint64_t rows)
{
    const struct unit *unit = &map->unit;
    bool before = map->mode == ISA_BEFORE;
    uint64_t reads =
        rows & trace_events(unit->inputs[STROBE], word) &
        (before ? trace_before(unit->inputs[GATE], word) : unit->inputs[GATE]->bits[word]);

    if (!reads)
        return;

    uint64_t bits[64] = { 0 };
    uint64_t room[64];
    struct word_rows found = gather_bits(map, word, before, bits);
    const uint64_t *values = read_rows(bits, unit->line_count, reads, room);

    if (before)
        map->races += (uint64_t)__builtin_popcountll(reads & found.changes);
    if (map->transitions) {
        FOR_EACH_BIT (row, reads)
            take_read(map, values[row], !(found.unknown >> row & 1));
        return;
    }
    if (found.unknown)
        map->unknown.count += (uint64_t)__builtin_popcountll(reads & found.unknown);
    FOR_EACH_BIT (row, reads & ~found.unknown)
        add_tally(map, (struct word_tally){ .value = values[row], .count = 1 });
}

static void hold_until(struct wordmap *map, uint64_t tick)
{
    if (map->gate_open)
        map->held.time += tick - map->since;
    map->since = tick;
}

static inline __attribute__((always_inline)) void release_held(struct wordmap *map)
{
    if (map->held_is_unknown) {
        map->unknown.count += map->held.count;
        map->unknown.time += map->held.time;
    } else if (!word_tally_is_empty(&map->held)) {
        add_tally(map, (struct word_tally){ map->held.value, map->held.count, map->held.time, 0 });
    }
    map->held.count = map->held.time = 0;
}

/* A value goes into the array once it is over, so that its count and time take one look-up. */
static void follow_changes(struct wordmap *map, const struct block *block, size_t word,
                           uint64_t rows)
{
    const struct trace *gate = map->unit.inputs[GATE];
    uint64_t open = gate->bits[word];
    uint64_t changes = map->fresh ? rows & -rows : 0;

    map->fresh = false;
    if (!(rows & open) && !map->gate_open)
        return;

    uint64_t bits[64] = { 0 };
    uint64_t room[64];
    struct word_rows found = gather_bits(map, word, false, bits);

    changes = (changes | found.changes) & open;

    uint64_t reads = rows & (changes | trace_changes(gate, word));
    const uint64_t *values = read_rows(bits, map->unit.line_count, reads, room);

    FOR_EACH_BIT (row, reads) {
        hold_until(map, block_time(block, 64 * word + row));
        release_held(map);
        map->held = (struct word_tally){ .value = values[row], .count = changes >> row & 1 };
        map->held_is_unknown = found.unknown >> row & 1;
        map->gate_open = open >> row & 1;
    }
}

/* Exchanges bit j of byte i with bit i of byte j. */
static inline uint64_t transpose_bytes(uint64_t bytes)
{
    static const uint64_t masks[] = { 0x00aa00aa00aa00aa, 0x0000cccc0000cccc, 0x00000000f0f0f0f0 };

#pragma GCC unroll 3
    for (unsigned i = 0; i < COUNT_OF(masks); i++) {
        uint64_t differ = (bytes >> (7U << i) ^ bytes) & masks[i];

        bytes ^= differ ^ differ << (7U << i);
    }
    return bytes;
}

/* Whether the span is a whole block of samples of a byte that seems to change all the time. */
static bool is_busy_byte(const struct wordmap *map, const struct span *span)
{
    const struct trace *gate = map->unit.inputs[GATE];
    uint64_t bits[64];

    return map->mode == ISA_CHANGES && !map->transitions && !map->array && !map->fresh &&
           !map->has_unknowns && map->unit.line_count <= 8 && !span->block->times &&
           span->end_row - span->first_row == BLOCK_ROWS && map->gate_open && gate->steady &&
           !gate->unknown && trace_level(gate, 0) &&
           __builtin_popcountll(gather_bits(map, 0, false, bits).changes) >= BUSY_CHANGES;
}

/* Each value's sum has its samples in the low half, and its changes in the high. */
static void count_samples(struct wordmap *map, const struct span *span)
{
    uint32_t sums[256] = { 0 };
    uint64_t bits[64] = { 0 };
    uint8_t value = 0;

    for (size_t word = 0; word < BLOCK_WORDS; word++) {
        uint64_t changes = gather_bits(map, word, false, bits).changes;

        for (unsigned row = 0; row < 64; row += 8) {
            uint64_t values = 0;

#pragma GCC unroll 8
            for (unsigned bit = 0; bit < 8; bit++)
                values |= (bits[bit] >> row & 0xff) << 8 * bit;
            values = transpose_bytes(values);
#pragma GCC unroll 8
            for (unsigned i = 0; i < 8; i++, values >>= 8, changes >>= 1) {
                value = (uint8_t)values;
                sums[value] += 1 + ((uint32_t)(changes & 1) << 16);
            }
        }
    }
    hold_until(map, span->from);
    release_held(map);
    for (size_t each = 0; each < COUNT_OF(sums); each++)
        if (sums[each])
            add_tally(map, (struct word_tally){ each, sums[each] >> 16, sums[each] & 0xffff, 0 });
    map->held.value = value;
    map->since = span->to;
}

static void count_transitions(struct wordmap *map, size_t word, uint64_t rows)
{
    uint64_t bits[2][64] = { 0 };
    uint64_t room[2][64];
    struct word_rows now = gather_bits(map, word, false, bits[0]);
    uint64_t reads = rows & now.changes & ~now.unknown & map->unit.inputs[GATE]->bits[word];

    if (!reads)
        return;
    reads &= ~gather_bits(map, word, true, bits[1]).unknown;

    const uint64_t *to = read_rows(bits[0], map->unit.line_count, reads, room[0]);
    const uint64_t *from = read_rows(bits[1], map->unit.line_count, reads, room[1]);

    FOR_EACH_BIT (row, reads)
        add_tally(map, (struct word_tally){ .value = to[row], .count = 1, .from = from[row] });
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct wordmap *map = (struct wordmap *)unit;

    (void)err;
    map->has_unknowns = false;
    for (size_t i = 0; i < unit->line_count; i++)
        map->has_unknowns |= unit->lines[i]->unknown != NULL;
    if (is_busy_byte(map, span)) {
        count_samples(map, span);
        return true;
    }
    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t rows = rows_in_word(word, span->first_row, span->end_row);

        if (map->mode != ISA_CHANGES)
            count_strobes(map, word, rows);
        else if (map->transitions)
            count_transitions(map, word, rows);
        else
            follow_changes(map, span->block, word, rows);
    }
    hold_until(map, span->to);
    return true;
}

static void report(struct unit *unit, struct record *record)
{
    struct wordmap *map = (struct wordmap *)unit;

    release_held(map);
    while (map->used.count > 0) {
        struct set *set = map->used.items[--map->used.count];

        for (size_t way = 0; way < MIN(set->oldest, WAYS); way++)
            ARRAY_PUSH(map->leaving, set->ways[way]);
        *set = (struct set){ 0 };
    }
    for (struct word_tally tally; map->array && array_take(map->array, &tally);)
        ARRAY_PUSH(map->leaving, tally);
    record->type = RECORD_WORDS;
    record->words.evictions = map->evictions;
    record->words.races = map->races;
    record->words.unknown = map->unknown;
    send_leaving(map, record);
    map->unknown = (struct word_tally){ 0 };
    map->races = map->evictions = 0;
}

static void restart(struct unit *unit)
{
    struct wordmap *map = (struct wordmap *)unit;

    map->fresh = true;
    map->gate_open = map->has_last = false;
}

static void free_wordmap(struct unit *unit)
{
    free(((struct wordmap *)unit)->used.items);
    free(((struct wordmap *)unit)->leaving.items);
    array_free(((struct wordmap *)unit)->array);
}

/* An array has no room in its tags for a pair. */
static bool check_plain(const struct unit *unit, bool for_array, struct error *err)
{
    const struct wordmap *map = (const struct wordmap *)unit;

    if (unit->class->part != PART_WORDMAP || unit->running)
        return FAIL(err, "unit u%u must be a word map that is not running", unit->number);
    return (for_array ? !map->transitions : !map->array) ||
           FAIL(err, "unit u%u cannot both have an array and count transitions", unit->number);
}

bool wordmap_count_transitions(struct unit *unit, struct error *err)
{
    if (!check_plain(unit, false, err))
        return false;
    ((struct wordmap *)unit)->transitions = true;
    return true;
}

bool wordmap_set_array(struct unit *unit, uint64_t counters, uint64_t policy, struct error *err)
{
    struct wordmap *map = (struct wordmap *)unit;

    if (!check_plain(unit, true, err))
        return false;
    if (counters < 1 || counters > ISA_ARRAY_COUNTERS || policy >= POLICIES)
        return FAIL(err, "an array has from 1 to %d counters, and a policy from 0 to %d",
                    ISA_ARRAY_COUNTERS, POLICIES - 1);
    array_free(map->array);
    map->array = array_new(counters, (enum policy)policy);
    return true;
}

struct unit *wordmap_new(enum isa_opcode mode)
{
    static const struct unit_class class = { .part = PART_WORDMAP,
                                             .restart = restart,
                                             .measure = measure,
                                             .report = report,
                                             .free = free_wordmap };
    struct wordmap *map = NEW(struct wordmap);

    map->unit.class = &class;
    map->mode = mode;
    return &map->unit;
}
