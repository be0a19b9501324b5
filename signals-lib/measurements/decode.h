/* What the outputs and pictures share of the decode display. Its columns are buses. */
#pragma once

#include "signals-lib/results/result.h"

/* The column that a transfer or traffic record is of. */
static inline size_t decode_place(const struct record *record)
{
    return record->type == RECORD_TRANSFER ? record->transfer.place : record->traffic.place;
}

static inline void decode_move(struct record *record, size_t place)
{
    if (record->type == RECORD_TRANSFER)
        record->transfer.place = (uint16_t)place;
    else
        record->traffic.place = (uint16_t)place;
}

/* One bus's traffic records, added up. All zeros has none. */
struct traffic_total {
    uint64_t start, end, covered;
    struct traffic traffic;
    struct bus_config config; /* its `bus` is NULL where the timings were not asked for */
};

void traffic_total_add(struct traffic_total *total, const struct plan *plan,
                       const struct record *record);
/* Those that ended; and those of them with an error other than `cut`. */
uint64_t traffic_count(const struct traffic *traffic);
uint64_t traffic_errors(const struct traffic *traffic);

extern const struct result_type transfer_type, timing_type, traffic_type;

/* For decode.c: the two kinds of record, each in a file of its own. */
void transfer_each(struct result *result, result_visitor *visit, void *context);
void transfer_code(struct body *body, struct transfer *transfer);
void traffic_each(struct result *result, result_visitor *visit, void *context);
void traffic_code(struct body *body, const struct plan *plan, struct record *record);
