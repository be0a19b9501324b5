#include "dcu/engine/units/held_transfers.h"

#include "dcu/engine/units/transfers.h"
#include "isa/wave_transfers.h"

/* A page is full with either. What is near a tick is on its page, or one beside that. */
enum { PAGE_TRANSFERS = 16, PAGE_BYTES = 2048, NEAR_PAGES = 3 };

void held_transfers_free(struct held_transfers *log)
{
    for (size_t i = 0; i < log->pages.count; i++)
        buffer_free(&log->pages.items[i].records);
    free(log->pages.items);
}

static void add(struct held_transfers *log, struct level_pool *pool, const struct carried *carried)
{
    struct transfer_page *page = log->pages.count ? &log->pages.items[log->pages.count - 1] : NULL;
    struct record record; /* clearing all of it would cost more than all the rest */

    if (!page || page->count == PAGE_TRANSFERS || page->records.size >= PAGE_BYTES) {
        log->uncounted += page ? sizeof *page + page->records.capacity : 0;
        pool->taken += log->uncounted / sizeof(struct level_page);
        log->uncounted %= sizeof(struct level_page);
        ARRAY_PUSH(log->pages, { .start = carried->end });
        page = &log->pages.items[log->pages.count - 1];
    }
    record.start = carried->from;
    record.end = carried->end;
    record.transfer = bus_log_transfer(log->bus, carried);
    record.transfer.delay = carried->logged_at - carried->end;
    wave_transfer_encode(&page->records, &record, log->unit, log->line);
    page->wanted = pool->round;
    page->count++;
}

void held_transfers_add(struct held_transfers *log, struct level_pool *pool,
                        const struct span *span)
{
    for (size_t i = 0; i < log->bus->ended.count; i++) {
        const struct carried *carried = &log->bus->ended.items[i];

        if (carried->logged_at >= span->from && carried->logged_at < span_last_end(span))
            add(log, pool, carried);
    }
}

/* The first of the pages that are near the tick. */
static size_t first_near(const struct held_transfers *log, uint64_t tick)
{
    size_t low = 0;

    for (size_t high = log->pages.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (log->pages.items[middle].start > tick)
            high = middle;
        else
            low = middle + 1;
    }
    return low - MIN(low, NEAR_PAGES - 1);
}

size_t held_transfers_want(struct held_transfers *log, const struct level_pool *pool, uint64_t tick)
{
    size_t first = first_near(log, tick);

    for (size_t i = first; i < MIN(first + NEAR_PAGES, log->pages.count); i++)
        log->pages.items[i].wanted = pool->round;
    return 1;
}

void held_transfers_drop(struct held_transfers *log, uint64_t round)
{
    size_t kept = 0;

    for (size_t i = 0; i < log->pages.count; i++) {
        if (log->pages.items[i].wanted < round && i + NEAR_PAGES < log->pages.count)
            buffer_free(&log->pages.items[i].records);
        else
            log->pages.items[kept++] = log->pages.items[i];
    }
    log->pages.count = kept;
}

void held_transfers_send(const struct held_transfers *log, struct time_range time,
                         struct buffer *out)
{
    size_t head = first_near(log, time.start);
    size_t tail = first_near(log, time.end);

    for (size_t i = head; i < MIN(tail + NEAR_PAGES, log->pages.count); i++)
        if (i < head + NEAR_PAGES || i >= tail)
            buffer_add(out, log->pages.items[i].records.bytes, log->pages.items[i].records.size);
}
