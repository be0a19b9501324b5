#include "frames/transfer_log.h"

enum { LATEST_BYTES = 1 << 17, WORDS_KEPT = 128 /* more than a screen's row shows */ };

void transfer_log_free(struct transfer_log *log)
{
    buffer_free(&log->latest);
    free(log->totals.items);
}

struct transfer_log transfer_log_copy(const struct transfer_log *log)
{
    struct transfer_log copy = { .forgets = log->forgets };

    buffer_add(&copy.latest, log->latest.bytes, log->latest.size);
    for (size_t i = 0; i < log->totals.count; i++)
        ARRAY_PUSH(copy.totals, log->totals.items[i]);
    return copy;
}

static void keep(struct buffer *latest, const struct record *record)
{
    struct record kept = { .type = record->type,
                           .start = record->start,
                           .end = record->end,
                           .transfer = record->transfer };

    kept.transfer.word_count = MIN(kept.transfer.word_count, WORDS_KEPT);
    record_encode(latest, &kept);
    if (latest->size < 2 * (size_t)LATEST_BYTES)
        return;

    struct record_reader reader = { .input = { .next = latest->bytes, .left = latest->size } };

    while (reader.input.left > LATEST_BYTES && record_next(&reader, &kept))
        continue;
    buffer_drop(latest, latest->size - reader.input.left);
    buffer_free(&reader.arrays);
}

void transfer_log_add(struct transfer_log *log, const struct plan *plan,
                      const struct record *record)
{
    while (log->totals.count <= decode_place(record))
        ARRAY_PUSH(log->totals, { .words = 0 });

    struct bus_total *total = &log->totals.items[decode_place(record)];

    if (record->type == RECORD_TRAFFIC) {
        traffic_total_add(&total->intervals, plan, record);
        return;
    }
    total->listed.counts[record->transfer.error] += !record->transfer.more;
    total->words += record->transfer.word_count;
    if (!log->forgets)
        keep(&log->latest, record);
}
