#include "dcu/server/driver_request.h"

enum outcome driver_request_run(struct order *order, struct stream *stream,
                                const struct instruction *in, uint64_t cursor,
                                struct buffer *outbox, struct error *err)
{
    bool calls = in->opcode == ISA_CALL;

    if (!calls && in->arg[1] >= LEVELS) {
        error_set(err, "the levels are numbered from 0 to %d", LEVELS - 1);
        return OUTCOME_FAULT;
    }
    if (order->given_ns == 0)
        *order = (struct order){ .probe = (uint32_t)in->arg[0],
                                 .level = (unsigned)in->arg[1],
                                 .given_ns = clock_now_ns() };

    char *words = calls ? memory_slice((const char *)in->tail, in->count) : NULL;

    order->words = words;

    enum outcome outcome = stream_order(stream, order, err);

    order->words = NULL;
    free(words);
    if (outcome != OUTCOME_STARVED)
        order->given_ns = 0;
    if (outcome == OUTCOME_DONE && calls)
        record_encode(outbox, &(struct record){
                                  .type = RECORD_ANSWER,
                                  .start = cursor,
                                  .end = cursor,
                                  .answer = { !order->failure, order->failure, order->not_done } });
    return outcome;
}
