/* The past transfers of one bus, in pages that are dropped as a level_log's are. */
#pragma once

#include "dcu/engine/buses/bus_log.h"
#include "dcu/engine/units/level_log.h"

struct transfer_page {
    uint64_t start;  /* when its first one ended */
    uint64_t wanted; /* as in a level_page */
    size_t count;
    struct buffer records;
};

/* Zero it, and set the first three. */
struct held_transfers {
    const struct bus_log *bus;
    uint16_t unit, line; /* that its records name */
    ARRAY(struct transfer_page) pages;
    size_t uncounted; /* bytes that the pool has not been told of */
};

void held_transfers_free(struct held_transfers *log);
void held_transfers_add(struct held_transfers *log, struct level_pool *pool,
                        const struct span *span);
/* These two are as a level_log's. */
size_t held_transfers_want(struct held_transfers *log, const struct level_pool *pool,
                           uint64_t tick);
void held_transfers_drop(struct held_transfers *log, uint64_t round);
/* Sends those that are near either end of that time. */
void held_transfers_send(const struct held_transfers *log, struct time_range time,
                         struct buffer *out);
