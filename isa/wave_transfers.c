#include "isa/wave_transfers.h"

enum { BATCH_TRANSFERS = 32 };

void wave_transfers_free(struct wave_transfers *transfers)
{
    buffer_free(&transfers->records);
    free(transfers->batches.items);
    *transfers = (struct wave_transfers){ 0 };
}

size_t wave_transfers_bytes(const struct wave_transfers *transfers)
{
    return transfers->records.capacity + transfers->batches.capacity * sizeof(struct wave_batch);
}

void wave_transfer_encode(struct buffer *out, const struct record *transfer, uint16_t unit,
                          uint16_t row)
{
    struct record record; /* clearing all of it would cost more than all the rest */

    record.type = RECORD_TRANSFER;
    record.unit = unit;
    record.start = transfer->start;
    record.end = transfer->end;
    record.covered = 0;
    record.transfer = transfer->transfer;
    record.transfer.place = row;
    record.transfer.word_count = MIN(transfer->transfer.word_count, WAVE_WORDS_MAX);
    record.transfer.words_left_out += transfer->transfer.word_count - record.transfer.word_count;
    record_encode(out, &record);
}

void wave_transfers_add(struct wave_transfers *transfers, const struct record *transfer)
{
    uint64_t length = transfer->end - transfer->start;
    size_t offset = transfers->records.size;
    size_t count = transfers->batches.count;

    if (length < transfers->shortest)
        return;
    if (count == 0 || transfers->batches.items[count - 1].count == BATCH_TRANSFERS)
        ARRAY_PUSH(transfers->batches, { .offset = offset, .time = { TICK_NEVER, 0 } });

    struct wave_batch *batch = &transfers->batches.items[transfers->batches.count - 1];

    batch->count++;
    batch->time.start = MIN(batch->time.start, transfer->start);
    batch->time.end = MAX(batch->time.end, transfer->end);
    batch->longest = MAX(batch->longest, length);
    wave_transfer_encode(&transfers->records, transfer, 0, 0);
    transfers->by_length[length ? 64 - __builtin_clzll(length) : 0] +=
        transfers->records.size - offset;
}

static struct record_reader reader_at(const struct wave_transfers *transfers, size_t offset)
{
    return (struct record_reader){ .input = { .next = transfers->records.bytes + offset,
                                              .left = transfers->records.size - offset } };
}

void wave_transfers_thin(struct wave_transfers *transfers)
{
    struct wave_transfers thin = { .shortest = transfers->shortest };
    size_t left = transfers->records.size;
    struct record record;

    if (left == 0)
        return;
    for (size_t bits = 0; left > transfers->records.size / 2; bits++) {
        left -= transfers->by_length[bits];
        thin.shortest = add_saturating(low_bits(bits), 1);
    }
    for (struct record_reader reader = reader_at(transfers, 0);
         left > 0 && record_next(&reader, &record);)
        wave_transfers_add(&thin, &record);
    wave_transfers_free(transfers);
    *transfers = thin;
}

/* One without a length is at its tick. */
void wave_listing_offer(struct wave_listing *listing, const struct record *transfer,
                        struct buffer *out)
{
    if (transfer->start >= listing->range.end ||
        (transfer->end <= listing->range.start && transfer->start < listing->range.start) ||
        transfer->end - transfer->start < listing->shortest)
        return;
    listing->full = listing->room == 0;
    if (listing->full)
        return;
    listing->room--;
    wave_transfer_encode(out, transfer, listing->unit, listing->row);
}

void wave_transfers_list(const struct wave_transfers *transfers, struct wave_listing *listing,
                         struct buffer *out)
{
    struct record record;

    for (size_t i = 0; i < transfers->batches.count && !listing->full; i++) {
        const struct wave_batch *batch = &transfers->batches.items[i];

        if (batch->time.start >= listing->range.end || batch->time.end < listing->range.start ||
            batch->longest < listing->shortest)
            continue;

        struct record_reader reader = reader_at(transfers, batch->offset);

        for (size_t left = batch->count; left > 0 && record_next(&reader, &record); left--)
            wave_listing_offer(listing, &record, out);
    }
}
