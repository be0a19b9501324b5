/*
 * One more pass over an origin's source, on a channel of its own, into logs of some rows. It goes
 * only as far as it is asked to, and can go on later. Without wires, the kept logs answer instead.
 */
#pragma once

#include "pdu/measure/waves/row_set.h"

/* What a pass is to log. */
struct wave_pass_plan {
    struct row_choice rows;
    uint64_t from;
    uint64_t bytes;
    struct row_choice grained; /* after that many changes, these may be merged by that grain */
    uint64_t changes, grain;
    bool restarts; /* its buses start afresh at `from`, and so may go wrong */
    bool leads;
};

/* All zeros is a closed one. */
struct wave_pass {
    enum { PASS_CLOSED, PASS_STARTING, PASS_OPEN } state;
    struct wave_pass_plan plan;
    uint64_t first; /* the tick at which its logs start, once it is open */
    struct status status;
    bool has_channel;
    uint8_t channel;
    struct buffer request, reply;
};

/* Begins a request that starts it anew. */
bool wave_pass_start(struct wave_pass *pass, struct origin *origin, const struct row_set *set,
                     const struct wave_pass_plan *plan, struct error *err);
/* Its own number for a row of the set, and the reverse. */
size_t wave_pass_row(const struct wave_pass *pass, size_t row);
size_t wave_pass_set_row(const struct wave_pass *pass, size_t own);

/* Sends the request and empties it. An empty one has the last go on. */
void wave_pass_send(struct wave_pass *pass, struct origin *origin, const struct row_set *set);
/* Whether the reply has come. It is then in `reply`. */
bool wave_pass_take_reply(struct wave_pass *pass, struct origin *origin);
/* Waits until the channel is closed. */
void wave_pass_free(struct wave_pass *pass, struct origin *origin);
