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
struct transfer_log {
    const struct bus_log *bus;
    uint16_t unit, line; /* that its records name */
    ARRAY(struct transfer_page) pages;
    size_t uncounted; /* bytes that the pool has not been told of */
};

void transfer_log_free(struct transfer_log *log);
void transfer_log_add(struct transfer_log *log, struct level_pool *pool, const struct span *span);
/* These two are as a level_log's. */
size_t transfer_log_want(struct transfer_log *log, const struct level_pool *pool, uint64_t tick);
void transfer_log_drop(struct transfer_log *log, uint64_t round);
/* Sends those that are near either end of that time. */
void transfer_log_send(const struct transfer_log *log, struct time_range time, struct buffer *out);
