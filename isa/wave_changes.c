#include "isa/wave_changes.h"

#include <endian.h>
#include <string.h>

enum { PAGE_ENTRIES = 32, GROUP_SHIFT = 2, GROUP = 1 << GROUP_SHIFT };
/* With the bytes that are read and written beyond a number. */
enum { ENTRY_BYTES_MAX = 64 };

/*
 * A packed entry is a head, the ticks since the entry before, and the value unless that is 0 or 1.
 * The head has the sizes of those two, so that they are read without a branch. Any entry but one
 * change to a known value goes on with its details and the count of its changes; and unless it
 * toggles, with its least and greatest value.
 */
enum { HEAD_TICK_BYTES = 7, HEAD_VALUE_SHIFT = 3, HEAD_VALUE = 15, HEAD_DETAILS = 1 << 7 };
enum {
    DETAIL_STATE = 3,
    DETAIL_SEEN_SHIFT = 2,
    DETAIL_SEEN = 15,
    DETAIL_MERGED = 1 << 6,
    DETAIL_TOGGLES = 1 << 7 /* between 0 and 1 */
};

static const struct wave_cell nothing = { .least = UINT64_MAX };

void wave_changes_free(struct wave_changes *changes)
{
    buffer_free(&changes->packed);
    free(changes->pages.items);
    for (size_t level = 0; level < WAVE_LEVELS; level++)
        free(changes->levels[level].items);
    *changes = (struct wave_changes){ 0 };
}

/* Each level is a group's share of the one below. */
size_t wave_changes_bytes(const struct wave_changes *changes)
{
    return changes->packed.capacity + changes->pages.capacity * sizeof(struct wave_page) +
           changes->levels[0].capacity * sizeof(struct wave_cell) * GROUP / (GROUP - 1);
}

static inline void join(struct wave_cell *into, const struct wave_cell *next)
{
    into->least = MIN(into->least, next->least);
    into->most = MAX(into->most, next->most);
    into->value = next->value;
    into->state = next->state;
    into->seen |= next->seen;
    into->changes = (uint32_t)MIN((uint64_t)into->changes + next->changes, UINT32_MAX);
}

static inline uint8_t *put_number(uint8_t *at, uint64_t number)
{
    return at + store_varint(at, number);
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

static inline unsigned bytes_of(uint64_t number)
{
    return 8 - (unsigned)__builtin_clzll(number | 1) / 8;
}

static inline uint8_t *put_bytes(uint8_t *at, uint64_t number, unsigned size)
{
    number = htole64(number);
    memcpy(at, &number, sizeof number);
    return at + size;
}

/* For a size of 0 the number means nothing. */
static inline uint64_t take_bytes(const uint8_t **at, unsigned size)
{
    uint64_t number = 0;

    memcpy(&number, *at, sizeof number);
    *at += size;
    return le64toh(number) & UINT64_MAX >> (64 - 8 * size) % 64;
}

static inline void pack_last(struct wave_changes *changes)
{
    const struct wave_entry *entry = &changes->last;
    const struct wave_cell *cell = &entry->cell;
    struct buffer *packed = &changes->packed;
    uint64_t ticks = entry->tick - changes->packed_tick;
    unsigned value_size = cell->value > 1 ? bytes_of(cell->value) : 0;
    bool details = entry->merged || cell->state != WAVE_KNOWN || cell->changes != 1;
    bool toggles = cell->least == 0 && cell->most == 1;
    uint8_t *at = packed->bytes && packed->capacity - packed->size >= ENTRY_BYTES_MAX
                      ? packed->bytes + packed->size
                      : buffer_room(packed, ENTRY_BYTES_MAX);

    *at++ = (uint8_t)((bytes_of(ticks) - 1) | (details ? HEAD_DETAILS : 0) |
                      (value_size ? value_size + 1 : cell->value) << HEAD_VALUE_SHIFT);
    at = put_bytes(put_bytes(at, ticks, bytes_of(ticks)), cell->value, value_size);
    if (details) {
        *at++ = (uint8_t)(cell->state | cell->seen << DETAIL_SEEN_SHIFT |
                          (entry->merged ? DETAIL_MERGED : 0) | (toggles ? DETAIL_TOGGLES : 0));
        at = put_number(at, cell->changes);
        at = toggles ? at : put_number(put_number(at, cell->least + 1), cell->most);
    }
    packed->size = (size_t)(at - packed->bytes);
    changes->packed_tick = entry->tick;
    join(&changes->open, cell);
}

static inline __attribute__((always_inline)) struct wave_entry unpack(const uint8_t **at,
                                                                      uint64_t tick_before)
{
    unsigned head = *(*at)++;
    unsigned code = head >> HEAD_VALUE_SHIFT & HEAD_VALUE;
    uint64_t tick = tick_before + take_bytes(at, (head & HEAD_TICK_BYTES) + 1);
    uint64_t bytes = take_bytes(at, code - (code > 0));
    uint64_t value = code > 1 ? bytes : code;
    struct wave_entry entry = { tick,
                                { value, value, value, 1, WAVE_KNOWN, 1U << WAVE_KNOWN },
                                false };

    if (!(head & HEAD_DETAILS))
        return entry;

    unsigned details = *(*at)++;

    entry.merged = details & DETAIL_MERGED;
    entry.cell.state = details & DETAIL_STATE;
    entry.cell.seen = details >> DETAIL_SEEN_SHIFT & DETAIL_SEEN;
    entry.cell.changes = (uint32_t)take_number(at);
    entry.cell.least = details & DETAIL_TOGGLES ? 0 : take_number(at) - 1;
    entry.cell.most = details & DETAIL_TOGGLES ? 1 : take_number(at);
    return entry;
}

static void close_page(struct wave_changes *changes)
{
    struct wave_cell sum = changes->open;

    for (size_t level = 0; level < WAVE_LEVELS; level++) {
        ARRAY_PUSH(changes->levels[level], sum);

        size_t count = changes->levels[level].count;

        if (count % GROUP != 0)
            return;
        sum = nothing;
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
        changes->open = nothing;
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
    uint64_t joined; /* the changes that join_entries() has taken from its page */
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
    reader->entry = unpack(&reader->next, reader->entry.tick);
}

static inline void step(struct reader *reader)
{
    reader->index++;
    load(reader);
}

static struct reader reader_at(const struct wave_changes *changes, size_t page)
{
    struct reader reader = { changes, page * PAGE_ENTRIES, .next = changes->packed.bytes };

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
static struct wave_cell join_pages(const struct wave_changes *changes, size_t page, size_t end,
                                   struct wave_cell sum)
{
    while (page < end) {
        unsigned fits = 63 - (unsigned)__builtin_clzll(end - page);
        unsigned aligned = page ? (unsigned)__builtin_ctzll(page) : fits;
        unsigned level = MIN(MIN(fits, aligned) / GROUP_SHIFT, WAVE_LEVELS - 1);

        join(&sum, &changes->levels[level].items[page >> GROUP_SHIFT * level]);
        page += (size_t)1 << GROUP_SHIFT * level;
    }
    return sum;
}

/*
 * Joins the entries of the reader's page that begin before `until`. False if the last of them may
 * go on beyond it. It works on copies, which stay in registers.
 */
static bool join_entries(struct reader *reader, uint64_t until, struct wave_cell *into)
{
    const struct wave_changes *changes = reader->changes;
    size_t end = MIN((reader->index / PAGE_ENTRIES + 1) * PAGE_ENTRIES, changes->count);
    size_t packed_end = MIN(end, changes->count - 1);
    struct wave_entry entry = reader->entry;
    struct wave_cell sum = *into;
    const uint8_t *next = reader->next;
    size_t index = reader->index;
    uint64_t joined = reader->joined;
    uint64_t last = 0;

    while (index < end && entry.tick < until) {
        join(&sum, &entry.cell);
        joined += entry.cell.changes;
        last = last_tick_of(changes, &entry);
        if (++index < packed_end)
            entry = unpack(&next, entry.tick);
        else
            entry = changes->last;
    }
    *into = sum;
    *reader = (struct reader){ changes, index, next, entry, index == end ? 0 : joined };
    if (index == end)
        load(reader);
    return last < until || until == 0;
}

/* The end of a column, and the last page that starts at or before that. */
struct bound {
    uint64_t tick;
    size_t page;
};

/*
 * Joins the rest of the reader's page, which is not the last. That need not be unpacked if all its
 * values and states are in the cell anyway, or among those that will be joined `later`.
 */
static void join_rest(struct reader *reader, const struct wave_cell *later, struct wave_cell *into)
{
    struct wave_cell page = reader->changes->levels[0].items[reader->index / PAGE_ENTRIES];

    if (page.changes == UINT32_MAX || page.least < MIN(into->least, later->least) ||
        page.most > MAX(into->most, later->most) || (page.seen & ~(into->seen | later->seen))) {
        join_entries(reader, TICK_NEVER, into);
        return;
    }
    page.changes -= (uint32_t)reader->joined;
    join(into, &page);
}

/* As join_entries(), across pages. */
static bool gather(struct reader *reader, uint64_t until, size_t last_page, struct wave_cell *into)
{
    if (!has_entry(reader) || reader->entry.tick >= until)
        return true;
    if (reader->index / PAGE_ENTRIES < last_page) {
        size_t first_whole = (reader->index + PAGE_ENTRIES - 1) / PAGE_ENTRIES;
        struct wave_cell pages = join_pages(reader->changes, first_whole, last_page, nothing);

        if (reader->index % PAGE_ENTRIES != 0)
            join_rest(reader, &pages, into);
        if (first_whole < last_page)
            join(into, &pages);
        *reader = reader_at(reader->changes, last_page);
    }
    return join_entries(reader, until, into);
}

/* All are searched for in step, and fetched ahead, so that the waits for memory overlap. */
static void find_pages(const struct wave_changes *changes, struct bound *bounds, size_t count,
                       uint64_t end)
{
    const struct wave_page *pages = changes->pages.items;
    size_t first = find_page(changes, 0, MIN(bounds[0].tick, end));
    size_t last = find_page(changes, first, MIN(bounds[count - 1].tick, end));

    for (size_t i = 0; i < count; i++)
        bounds[i].page = first;
    for (size_t left = last - first + 1; left > 1; left -= left / 2)
        for (struct bound *bound = bounds; bound < bounds + count; bound++)
            bound->page += (pages[bound->page + left / 2].tick <= bound->tick) * (left / 2);
    for (size_t i = 0; i < count && last - first > count; i++) {
        __builtin_prefetch(changes->packed.bytes + pages[bounds[i].page].offset);
        for (unsigned level = 0; (last - first) >> GROUP_SHIFT * level > count; level++)
            __builtin_prefetch(changes->levels[MIN(level, WAVE_LEVELS - 1)].items +
                               (bounds[i].page >> GROUP_SHIFT * level));
    }
}

/* The state at the end of a cell, and nothing else. */
static struct wave_cell outcome_of(const struct wave_cell *cell)
{
    return (struct wave_cell){ .value = cell->value,
                               .least = cell->state == WAVE_KNOWN ? cell->value : UINT64_MAX,
                               .most = cell->value,
                               .state = cell->state,
                               .seen = (uint8_t)(1U << cell->state) };
}

static bool fill_cells(const struct wave_changes *changes, const struct bound *bounds,
                       size_t columns, uint64_t end, struct wave_cell *cells)
{
    static const struct wave_cell absent = { .least = UINT64_MAX, .seen = 1U << WAVE_ABSENT };
    struct reader reader = reader_at(changes, 0);
    struct wave_cell before = absent;

    if (!gather(&reader, MIN(bounds->tick, end), bounds->page, &before) && bounds->tick < end)
        return false;
    if (bounds->tick > end)
        before = absent;
    for (size_t column = 0; column < columns; column++) {
        uint64_t from = bounds[column].tick;
        uint64_t to = bounds[column + 1].tick;
        bool anew = to > from && (from >= end || (has_entry(&reader) && reader.entry.tick == from));

        cells[column] = anew ? nothing : outcome_of(column > 0 ? &cells[column - 1] : &before);
        if (!gather(&reader, MIN(to, end), bounds[column + 1].page, &cells[column]) && to < end)
            return false;
        if (to > end)
            join(&cells[column], &absent);
    }
    return true;
}

/* What the rounding of the view adds outside the data is not looked at, and so is not absent. */
bool wave_changes_reduce(const struct wave_changes *changes, struct wave_view view, uint64_t end,
                         struct wave_cell *cells)
{
    struct bound *bounds = memory_new(view.columns + 1, sizeof *bounds);
    uint64_t first = changes->count ? changes->pages.items[0].tick : TICK_NEVER;
    uint64_t starts[WAVE_COLUMNS_MAX + 1];

    wave_view_list_starts(view, starts);
    for (size_t column = 0; column <= view.columns; column++)
        bounds[column].tick =
            CLAMP(starts[column], MIN(first, view.range.start), MAX(end, view.range.end));
    find_pages(changes, bounds, view.columns + 1, end);

    bool exact = fill_cells(changes, bounds, view.columns, end, cells);

    free(bounds);
    return exact;
}

static bool holds(const struct wave_cell *cell, enum wave_quarry quarry)
{
    if (quarry == WAVE_FAILURE)
        return cell->most == WAVE_FAILED;
    return cell->changes > 0 && (quarry == WAVE_CHANGE || cell->most > 0);
}

/* Of the pages from `low` to before `high`, the first or last that holds it; else SIZE_MAX. */
static size_t find_holder(const struct wave_changes *changes, size_t low, size_t high,
                          enum wave_quarry quarry, bool backward)
{
    struct wave_cell sum = join_pages(changes, low, high, nothing);

    if (!holds(&sum, quarry))
        return SIZE_MAX;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;

        sum = join_pages(changes, backward ? middle : low, backward ? high : middle, nothing);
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
