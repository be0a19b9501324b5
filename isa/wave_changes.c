#include "isa/wave_changes.h"

#include <string.h>

enum { PAGE_ENTRIES = 32, GROUP_SHIFT = 4, GROUP = 1 << GROUP_SHIFT, ENTRY_BYTES_MAX = 48 };

/*
 * A packed entry is a head of these bits and the ticks since the entry before; then the value, if
 * the head cannot hold it; and if it is merged, the count, and unless it toggles, the rest.
 */
enum {
    HEAD_STATE = 3,
    HEAD_COUNTED = 1 << 2,
    HEAD_MERGED = 1 << 3,
    HEAD_TOGGLES = 1 << 4, /* it is known throughout, and both 0 and 1 */
    HEAD_VALUE_SHIFT = 5,
    HEAD_LARGE_VALUE = 7
};

void wave_changes_free(struct wave_changes *changes)
{
    buffer_free(&changes->packed);
    free(changes->pages.items);
    for (size_t level = 0; level < WAVE_LEVELS; level++)
        free(changes->levels[level].items);
    *changes = (struct wave_changes){ 0 };
}

/* The higher levels together are less than a group's share of the lowest. */
size_t wave_changes_bytes(const struct wave_changes *changes)
{
    return changes->packed.capacity + changes->pages.capacity * sizeof(struct wave_page) +
           changes->levels[0].capacity * sizeof(struct wave_cell) * GROUP / (GROUP - 1);
}

static inline void join(struct wave_cell *into, const struct wave_cell *next)
{
    if (wave_cell_has(next, WAVE_KNOWN)) {
        bool first = !wave_cell_has(into, WAVE_KNOWN);

        into->least = first ? next->least : MIN(into->least, next->least);
        into->most = first ? next->most : MAX(into->most, next->most);
    }
    into->value = next->value;
    into->state = next->state;
    into->seen |= next->seen;
    into->changes = (uint32_t)MIN((uint64_t)into->changes + next->changes, UINT32_MAX);
}

static inline uint8_t *put_number(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static inline uint64_t take_number(const uint8_t **at)
{
    uint64_t number = 0;

    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;

        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

static inline void pack_last(struct wave_changes *changes)
{
    const struct wave_entry *entry = &changes->last;
    const struct wave_cell *cell = &entry->cell;
    struct buffer *packed = &changes->packed;
    bool toggles = cell->seen == 1U << WAVE_KNOWN && cell->least == 0 && cell->most == 1;
    uint8_t *at = packed->capacity - packed->size >= ENTRY_BYTES_MAX
                      ? packed->bytes + packed->size
                      : buffer_room(packed, ENTRY_BYTES_MAX);

    *at++ = (uint8_t)(cell->state | (cell->changes ? HEAD_COUNTED : 0) |
                      (entry->merged ? HEAD_MERGED : 0) | (toggles ? HEAD_TOGGLES : 0) |
                      MIN(cell->value, HEAD_LARGE_VALUE) << HEAD_VALUE_SHIFT);
    at = put_number(at, entry->tick - changes->packed_tick);
    if (cell->value >= HEAD_LARGE_VALUE)
        at = put_number(at, cell->value);
    if (entry->merged)
        at = put_number(at, cell->changes);
    if (entry->merged && !toggles) {
        *at++ = cell->seen;
        at = put_number(put_number(at, cell->least), cell->most);
    }
    packed->size = (size_t)(at - packed->bytes);
    changes->packed_tick = entry->tick;
    join(&changes->open, cell);
}

/* `entry` has the tick of the one before. */
static inline void unpack(const uint8_t **at, struct wave_entry *entry)
{
    struct wave_cell *cell = &entry->cell;
    unsigned head = *(*at)++;

    entry->tick += take_number(at);
    entry->merged = head & HEAD_MERGED;
    cell->value = head >> HEAD_VALUE_SHIFT;
    if (cell->value == HEAD_LARGE_VALUE)
        cell->value = take_number(at);
    cell->state = head & HEAD_STATE;
    cell->seen = (uint8_t)(1U << cell->state);
    cell->changes = entry->merged ? (uint32_t)take_number(at) : (head & HEAD_COUNTED) != 0;
    cell->least = head & HEAD_TOGGLES ? 0 : cell->value;
    cell->most = head & HEAD_TOGGLES ? 1 : cell->value;
    if (entry->merged && !(head & HEAD_TOGGLES)) {
        cell->seen = *(*at)++;
        cell->least = take_number(at);
        cell->most = take_number(at);
    }
}

static void close_page(struct wave_changes *changes)
{
    struct wave_cell sum = changes->open;

    changes->open = (struct wave_cell){ 0 };
    for (size_t level = 0; level < WAVE_LEVELS; level++) {
        ARRAY_PUSH(changes->levels[level], sum);

        size_t count = changes->levels[level].count;

        if (count % GROUP != 0)
            return;
        sum = (struct wave_cell){ 0 };
        for (size_t i = count - GROUP; i < count; i++)
            join(&sum, &changes->levels[level].items[i]);
    }
}

static inline uint64_t last_tick_of(const struct wave_changes *changes,
                                    const struct wave_entry *entry)
{
    return entry->merged ? entry->tick | low_bits(changes->shift) : entry->tick;
}

void wave_changes_add(struct wave_changes *changes, const struct wave_entry *entry)
{
    uint64_t differing = changes->last.tick ^ entry->tick;

    changes->last_tick = entry->tick;
    if (changes->count > 0 && differing >> changes->shift == 0) {
        join(&changes->last.cell, &entry->cell);
        changes->last.merged = true;
        return;
    }
    if (changes->count > 0) {
        pack_last(changes);
        changes->apart[64 - __builtin_clzll(differing)]++;
    }
    if (changes->count % PAGE_ENTRIES == 0) {
        if (changes->count > 0)
            close_page(changes);
        ARRAY_PUSH(changes->pages, { entry->tick, changes->packed.size });
        changes->packed_tick = entry->tick;
    }
    changes->last = *entry;
    changes->count++;
}

/* Stands at an entry, or past the last. */
struct reader {
    const struct wave_changes *changes;
    size_t index;
    const uint8_t *next;
    struct wave_entry entry;
};

static inline bool has_entry(const struct reader *reader)
{
    return reader->index < reader->changes->count;
}

static inline void load(struct reader *reader)
{
    const struct wave_changes *changes = reader->changes;

    if (reader->index + 1 >= changes->count) {
        reader->entry = changes->last;
        return;
    }
    if (reader->index % PAGE_ENTRIES == 0) {
        const struct wave_page *page = &changes->pages.items[reader->index / PAGE_ENTRIES];

        reader->next = changes->packed.bytes + page->offset;
        reader->entry.tick = page->tick;
    }
    unpack(&reader->next, &reader->entry);
}

static inline void step(struct reader *reader)
{
    reader->index++;
    load(reader);
}

static struct reader reader_at(const struct wave_changes *changes, size_t page)
{
    struct reader reader = { .changes = changes, .index = page * PAGE_ENTRIES };

    load(&reader);
    return reader;
}

void wave_changes_coarsen(struct wave_changes *changes, unsigned shift, size_t most)
{
    struct wave_changes coarse = { .shift = changes->shift };

    for (size_t left = changes->count; coarse.shift < 63 && (coarse.shift < shift || left > most);)
        left -= changes->apart[++coarse.shift];
    if (coarse.shift == changes->shift)
        return;
    for (struct reader reader = reader_at(changes, 0); has_entry(&reader); step(&reader))
        wave_changes_add(&coarse, &reader.entry);
    coarse.last_tick = changes->last_tick;
    wave_changes_free(changes);
    *changes = coarse;
}

/* The last page from `low` on that starts at or before the tick; else `low`. */
static size_t find_page(const struct wave_changes *changes, size_t low, uint64_t tick)
{
    for (size_t high = changes->pages.count; high > low + 1;) {
        size_t middle = (low + high) / 2;

        if (changes->pages.items[middle].tick <= tick)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Joins the pages from `page` to before `end`, which the last is not among. */
static void join_pages(const struct wave_changes *changes, size_t page, size_t end,
                       struct wave_cell *into)
{
    while (page < end) {
        unsigned fits = 63 - (unsigned)__builtin_clzll(end - page);
        unsigned aligned = page ? (unsigned)__builtin_ctzll(page) : fits;
        unsigned level = MIN(MIN(fits, aligned) / GROUP_SHIFT, WAVE_LEVELS - 1);

        join(into, &changes->levels[level].items[page >> GROUP_SHIFT * level]);
        page += (size_t)1 << GROUP_SHIFT * level;
    }
}

/* Joins the entries that begin before `until`. False if one of them may go on beyond it. */
static bool gather(struct reader *reader, uint64_t until, struct wave_cell *into)
{
    const struct wave_changes *changes = reader->changes;
    bool whole = true;

    while (has_entry(reader) && reader->entry.tick < until) {
        size_t page = reader->index / PAGE_ENTRIES;

        if (reader->index % PAGE_ENTRIES == 0 && page + 1 < changes->pages.count &&
            changes->pages.items[page + 1].tick <= until) {
            size_t end = find_page(changes, page, until);

            join_pages(changes, page, end, into);
            *reader = reader_at(changes, end);
        } else {
            join(into, &reader->entry.cell);
            whole = last_tick_of(changes, &reader->entry) < until;
            step(reader);
        }
    }
    return whole;
}

/* The state at the end of a cell, and nothing else. */
static struct wave_cell outcome_of(const struct wave_cell *cell)
{
    return (struct wave_cell){ .value = cell->value,
                               .least = cell->value,
                               .most = cell->value,
                               .state = cell->state,
                               .seen = (uint8_t)(1U << cell->state) };
}

/* What the rounding of the view adds outside the data is not looked at, and so is not absent. */
bool wave_changes_reduce(const struct wave_changes *changes, struct wave_view view, uint64_t end,
                         struct wave_cell *cells)
{
    static const struct wave_cell absent = { .seen = 1U << WAVE_ABSENT };
    uint64_t first = changes->count ? changes->pages.items[0].tick : TICK_NEVER;
    uint64_t from = MAX(wave_view_start(view, 0), MIN(first, view.range.start));
    struct reader reader = reader_at(changes, 0);
    struct wave_cell before = absent;

    if (!gather(&reader, MIN(from, end), &before) && from < end)
        return false;
    if (from > end)
        before = absent;
    for (size_t column = 0; column < view.columns; column++) {
        uint64_t to = MIN(wave_view_start(view, column + 1), MAX(end, view.range.end));
        bool starts_anew =
            to > from && (from >= end || (has_entry(&reader) && reader.entry.tick == from));
        struct wave_cell cell = starts_anew ? (struct wave_cell){ 0 } : outcome_of(&before);

        if (!gather(&reader, MIN(to, end), &cell) && to < end)
            return false;
        if (to > end)
            join(&cell, &absent);
        before = cells[column] = cell;
        from = to;
    }
    return true;
}

static bool holds(const struct wave_cell *cell, enum wave_quarry quarry)
{
    uint64_t most = wave_cell_has(cell, WAVE_KNOWN) ? cell->most : 0;

    if (quarry == WAVE_FAILURE)
        return most == WAVE_FAILED;
    return cell->changes > 0 && (quarry == WAVE_CHANGE || most > 0);
}

/* Of the pages from `low` to before `high`, the first or last that holds it; else SIZE_MAX. */
static size_t find_holder(const struct wave_changes *changes, size_t low, size_t high,
                          enum wave_quarry quarry, bool backward)
{
    struct wave_cell sum = { 0 };

    join_pages(changes, low, high, &sum);
    if (!holds(&sum, quarry))
        return SIZE_MAX;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;

        sum = (struct wave_cell){ 0 };
        join_pages(changes, backward ? middle : low, backward ? high : middle, &sum);
        if (holds(&sum, quarry) == backward)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static enum wave_verdict find_in_page(const struct wave_changes *changes, size_t page,
                                      enum wave_quarry quarry, bool backward,
                                      struct time_range *range)
{
    struct time_range within = *range;
    enum wave_verdict verdict = WAVE_NONE;

    for (struct reader reader = reader_at(changes, page);
         has_entry(&reader) && reader.index / PAGE_ENTRIES == page &&
         reader.entry.tick < within.end && (backward || verdict == WAVE_NONE);
         step(&reader)) {
        uint64_t last = last_tick_of(changes, &reader.entry);

        if (last < within.start || !holds(&reader.entry.cell, quarry))
            continue;
        verdict = last > reader.entry.tick ? WAVE_VAGUE : WAVE_FOUND;
        *range = (struct time_range){ MAX(reader.entry.tick, within.start),
                                      MIN(last, within.end - 1) + 1 };
    }
    return verdict;
}

enum wave_verdict wave_changes_find(const struct wave_changes *changes, enum wave_quarry quarry,
                                    bool backward, struct time_range *range)
{
    if (changes->count == 0 || range->start >= range->end)
        return WAVE_NONE;

    size_t first = find_page(changes, 0, range->start);
    size_t last = find_page(changes, first, range->end - 1);
    enum wave_verdict verdict =
        find_in_page(changes, backward ? last : first, quarry, backward, range);

    /* A page may seem to have a rise, and have none. */
    while (verdict == WAVE_NONE && first < last) {
        size_t page = find_holder(changes, first + 1, last, quarry, backward);

        page = page != SIZE_MAX ? page : backward ? first : last;
        verdict = find_in_page(changes, page, quarry, backward, range);
        *(backward ? &last : &first) = page;
    }
    return verdict;
}
