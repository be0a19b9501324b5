/*
 * Reads the log ahead, on a thread of its own, so that a viewer never waits for the network. When
 * the log is quiet it appends a beat. A viewer therefore needs no clock but the times in the log.
 */
#pragma once

#include "pdu/fleet/broker.h"

struct receiver;

/* It borrows the broker. */
struct receiver *receiver_new(struct broker *broker, uint64_t from_ns);
void receiver_free(struct receiver *receiver);

/*
 * Hands the next envelope over, waiting until `until_ns` at most. When there is none, the result
 * and `err` tell how the servers were at the last try.
 */
enum broker_result receiver_next(struct receiver *receiver, uint64_t until_ns, struct envelope *out,
                                 struct error *err);
