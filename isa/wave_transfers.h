/* The transfers of one row, as records. To save room it drops the shortest. */
#pragma once

#include "base/memory.h"
#include "isa/record.h"

/* Some that follow each other. */
struct wave_batch {
    size_t offset, count;
    struct time_range time; /* around all of them */
    uint64_t longest;
};

/* All zeros is an empty one. */
struct wave_transfers {
    struct buffer records;
    ARRAY(struct wave_batch) batches;
    uint64_t shortest;    /* it has all that last that long */
    size_t by_length[65]; /* the bytes of those whose length has that many bits */
};

/* Adds its record, as that unit's and row's, with up to WAVE_WORDS_MAX of its words. */
void wave_transfer_encode(struct buffer *out, const struct record *transfer, uint16_t unit,
                          uint16_t row);

void wave_transfers_free(struct wave_transfers *transfers);
size_t wave_transfers_bytes(const struct wave_transfers *transfers);
/* It keeps up to WAVE_WORDS_MAX of its words. */
void wave_transfers_add(struct wave_transfers *transfers, const struct record *transfer);
/* Drops the shortest, which are at least half. */
void wave_transfers_thin(struct wave_transfers *transfers);

/* Which to send, and as whose. */
struct wave_listing {
    struct time_range range;
    uint64_t shortest;
    uint16_t unit, row;
    size_t room; /* how many more may be sent */
    bool full;   /* there were more */
};

/* Sends the transfer, or those of them, if the listing takes it. */
void wave_listing_offer(struct wave_listing *listing, const struct record *transfer,
                        struct buffer *out);
void wave_transfers_list(const struct wave_transfers *transfers, struct wave_listing *listing,
                         struct buffer *out);
