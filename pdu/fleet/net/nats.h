/* What the files that implement broker.h share. */
#pragma once

#include <pthread.h>

#include "pdu/fleet/address.h"
#include "pdu/fleet/broker.h"
#include "pdu/fleet/net/libnats.h"

enum { NATS_PATIENCE_MS = 1000 };

/* They are made in this order, so that the log takes what is left of a quota. */
enum stream { STREAM_REGISTERS, STREAM_LOG, STREAMS };

struct follower {
    natsSubscription *inbox; /* NULL until there is a consumer */
    /*
     * The library's own thread may still be handing an envelope to a subscription that has ended.
     * So one is freed only after that thread has brought some later answer.
     */
    natsSubscription *retired;
    char *inbox_subject, *pull_subject;
    uint64_t from_ns;   /* the next envelope is the first from then on */
    uint64_t delivered; /* by the present consumer */
    size_t owed;        /* by the request that is out */
    bool arrived;       /* that consumer has come to `from_ns` */
    uint64_t heard_ns;
};

struct broker {
    char *name;
    struct address address;
    char *streams[STREAMS];
    natsOptions *options;

    pthread_mutex_t lock; /* over the next three; once made, the first two stay */
    natsConnection *connection;
    jsCtx *jet;
    bool has_streams;

    struct follower follower;
    natsSubscription *requests;
    natsMsg *request;
};

/* For the caller to free. */
char *nats_subject(const struct broker *broker, const char *topic);
/* Sorts a call's outcome, and puts it into words. */
enum broker_result nats_judge(struct broker *broker, natsStatus status, jsErrCode code,
                              struct error *err);
void nats_copy_text(const natsMsg *message, struct buffer *out);
void nats_drop_consumer(struct follower *follower);
