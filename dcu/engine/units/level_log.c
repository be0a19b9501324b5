#include "dcu/engine/units/level_log.h"

enum { NEWEST_PAGES = 3 };

static uint64_t all_bits(bool level)
{
    return level ? UINT64_MAX : 0;
}

void level_pool_free(struct level_pool *pool)
{
    for (size_t i = 0; i < pool->spare.count; i++)
        free(pool->spare.items[i]);
    free(pool->spare.items);
}

void level_log_free(struct level_log *log)
{
    for (size_t i = 0; i < log->pages.count; i++)
        free(log->pages.items[i]);
    free(log->pages.items);
}

static struct level_page *newest(const struct level_log *log)
{
    return log->pages.count > 0 ? log->pages.items[log->pages.count - 1] : NULL;
}

static struct level_page *turn_page(struct level_log *log, struct level_pool *pool, uint64_t tick)
{
    struct level_page *full = newest(log);
    struct level_page *page =
        pool->spare.count > 0 ? pool->spare.items[--pool->spare.count] : NEW(struct level_page);

    *(full ? &full->end : &log->low_until) = tick;
    if (full)
        full->wanted = pool->round;
    page->end = TICK_NEVER;
    page->wanted = pool->round;
    page->count = 0;
    pool->taken++;
    ARRAY_PUSH(log->pages, page);
    return page;
}

static inline void push(struct level_log *log, struct level_pool *pool, struct stretch stretch)
{
    struct level_page *page = newest(log);

    if (!page || page->count == LEVEL_PAGE_STRETCHES)
        page = turn_page(log, pool, stretch.tick);
    page->stretches[page->count++] = stretch;
    log->level = stretch.bits >> 63;
}

void level_log_set(struct level_log *log, struct level_pool *pool, uint64_t tick, bool level)
{
    if (level != log->level)
        push(log, pool, (struct stretch){ tick, all_bits(level) });
}

/* The rows from `first` to before `end`, which lie in one word. */
static void add_part_of_word(struct level_log *log, struct level_pool *pool,
                             const struct trace *trace, uint64_t tick, size_t first, size_t end)
{
    uint64_t own = low_bits(end - first);
    uint64_t bits = (trace->bits[first / 64] >> first % 64 & own) |
                    (all_bits(trace_level(trace, end - 1)) & ~own);

    if (bits != all_bits(log->level))
        push(log, pool, (struct stretch){ tick, bits });
}

/* Whole words, as many as are sure to fit the page. It has no branch that the data decide. */
static size_t add_words(struct level_log *log, const uint64_t *words, size_t count, uint64_t tick)
{
    struct level_page *page = newest(log);
    struct stretch *next = page->stretches + page->count;
    uint64_t before = all_bits(log->level);

    count = MIN(count, LEVEL_PAGE_STRETCHES - page->count);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = words[i];

        *next = (struct stretch){ tick + 64 * i, bits };
        next += bits != before;
        before = -(bits >> 63);
    }
    page->count = (size_t)(next - page->stretches);
    log->level = before != 0;
    return count;
}

static void add_samples(struct level_log *log, struct level_pool *pool, const struct trace *trace,
                        const struct span *span)
{
    for (size_t row = span->first_row, end = span->end_row; row < end;) {
        const struct level_page *page = newest(log);
        uint64_t tick = span->block->start + row;
        size_t word_end = MIN(row / 64 * 64 + 64, end);

        if (word_end - row == 64 && page && page->count < LEVEL_PAGE_STRETCHES) {
            row += 64 * add_words(log, trace->bits + row / 64, (end - row) / 64, tick);
        } else {
            add_part_of_word(log, pool, trace, tick, row, word_end);
            row = word_end;
        }
    }
}

static void add_changes(struct level_log *log, struct level_pool *pool, const struct trace *trace,
                        const struct span *span)
{
    size_t first = span->first_row + 1;

    level_log_set(log, pool, span->block->times[span->first_row],
                  trace_level(trace, span->first_row));
    FOR_EACH_WORD (word, first, span->end_row) {
        uint64_t changes = trace->bits[word] ^ trace_before(trace, word);

        FOR_EACH_BIT (bit, changes & rows_in_word(word, first, span->end_row))
            push(log, pool,
                 (struct stretch){ span->block->times[64 * word + bit], all_bits(!log->level) });
    }
}

void level_log_add(struct level_log *log, struct level_pool *pool, const struct trace *trace,
                   const struct span *span)
{
    if (span->first_row == span->end_row)
        return;
    if (!trace || trace->steady)
        level_log_set(log, pool, block_time(span->block, span->first_row),
                      trace && trace_level(trace, span->first_row));
    else if (span->block->times)
        add_changes(log, pool, trace, span);
    else
        add_samples(log, pool, trace, span);
}

/* How many pages begin by that tick. */
static size_t pages_until(const struct level_log *log, uint64_t tick)
{
    size_t low = 0;

    for (size_t high = log->pages.count; low < high;) {
        size_t middle = (low + high) / 2;

        if (log->pages.items[middle]->stretches[0].tick <= tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct level_run run_in_page(const struct level_page *page, uint64_t tick)
{
    const struct stretch *stretch = page->stretches;

    for (size_t count = page->count; count > 1; count -= count / 2)
        stretch += stretch[count / 2].tick <= tick ? count / 2 : 0;

    uint64_t end = stretch + 1 < page->stretches + page->count ? stretch[1].tick : page->end;
    unsigned place = (unsigned)MIN(tick - stretch->tick, 63);
    bool level = stretch->bits >> place & 1;
    uint64_t others = stretch->bits ^ all_bits(level);
    uint64_t earlier = others & low_bits(place);
    uint64_t later = others & ~low_bits(place);

    return (struct level_run){
        { stretch->tick + (earlier ? 64U - (unsigned)__builtin_clzll(earlier) : 0),
          later ? MIN(end, stretch->tick + (unsigned)__builtin_ctzll(later)) : end },
        level
    };
}

bool level_log_find(const struct level_log *log, uint64_t tick, struct level_run *out)
{
    size_t count = pages_until(log, tick);

    if (count == 0)
        *out =
            (struct level_run){ .time = { 0, log->pages.count > 0 ? log->low_until : TICK_NEVER } };
    else if (tick < log->pages.items[count - 1]->end)
        *out = run_in_page(log->pages.items[count - 1], tick);
    else
        return false;
    return tick < out->time.end;
}

size_t level_log_want(struct level_log *log, const struct level_pool *pool, uint64_t tick)
{
    size_t count = pages_until(log, tick);
    size_t saved = 0;

    for (size_t i = count - MIN(count, 2); i < MIN(count + 1, log->pages.count); i++) {
        saved += log->pages.items[i]->wanted < pool->round;
        log->pages.items[i]->wanted = pool->round;
    }
    return saved;
}

void level_log_drop(struct level_log *log, struct level_pool *pool, uint64_t round)
{
    size_t kept = 0;

    for (size_t i = 0; i < log->pages.count; i++) {
        struct level_page *page = log->pages.items[i];

        if (page->wanted >= round || i + NEWEST_PAGES >= log->pages.count)
            log->pages.items[kept++] = page;
        else
            ARRAY_PUSH(pool->spare, page);
    }
    log->pages.count = kept;
}
