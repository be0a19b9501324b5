/*
 * Follows the log through a throw-away consumer, from which envelopes are pulled a batch at a time.
 * The servers keep nothing for us that matters: whenever an envelope is missing, or the consumer
 * falls silent, a new one starts after the time of the last envelope that came. Times, unlike
 * sequence numbers, still hold in a log that has been made anew.
 */
#include <jansson.h>
#include <string.h>

#include "base/clock.h"
#include "pdu/fleet/net/nats.h"

enum { BATCH = 256, PULL_MS = 250, PLACINGS = 24 };

#define SILENCE_NS ((PULL_MS + NATS_PATIENCE_MS) * NS_PER_MS)
#define ABANDONED_NS (10 * NS_PER_S)

void nats_drop_consumer(struct follower *follower)
{
    natsSubscription *retired = follower->inbox ? follower->inbox : follower->retired;

    if (follower->inbox)
        libnats.natsSubscription_Unsubscribe(follower->inbox);
    libnats.natsInbox_Destroy(follower->inbox_subject);
    free(follower->pull_subject);
    *follower = (struct follower){ .retired = retired, .from_ns = follower->from_ns };
}

void broker_follow(struct broker *broker, uint64_t from_ns)
{
    nats_drop_consumer(&broker->follower);
    broker->follower.from_ns = from_ns;
}

static bool is_with_leader(const jsConsumerInfo *consumer, const jsStreamInfo *stream)
{
    return !consumer->Cluster || !consumer->Cluster->Leader || !stream->Cluster ||
           !stream->Cluster->Leader ||
           strcmp(consumer->Cluster->Leader, stream->Cluster->Leader) == 0;
}

/*
 * The servers place a consumer by chance, and we want it with the log's leader. In version 2.9, a
 * leader that was frozen comes back with envelopes in its own copy that the others never agreed to,
 * in the place of some that they did.
 */
static natsStatus place_consumer(struct broker *broker, jsConsumerInfo **out, jsErrCode *code)
{
    jsStreamInfo *stream = NULL;
    natsStatus status =
        libnats.js_GetStreamInfo(&stream, broker->jet, broker->streams[STREAM_LOG], NULL, code);
    jsConsumerConfig config;

    libnats.jsConsumerConfig_Init(&config);
    config.DeliverPolicy = js_DeliverByStartTime;
    /* A start within a second can come out later than it was asked for, so take() does the rest. */
    config.OptStartTime = (int64_t)(broker->follower.from_ns / NS_PER_S * NS_PER_S);
    config.AckPolicy = js_AckNone;
    config.InactiveThreshold = ABANDONED_NS;
    config.Replicas = 1;
    config.MemoryStorage = true;
    for (int i = 0; status == NATS_OK && i < PLACINGS && !(*out && is_with_leader(*out, stream));
         i++) {
        libnats.jsConsumerInfo_Destroy(*out);
        *out = NULL;
        status = libnats.js_AddConsumer(out, broker->jet, broker->streams[STREAM_LOG], &config,
                                        NULL, code);
    }
    libnats.jsStreamInfo_Destroy(stream);
    return status;
}

static natsStatus make_consumer(struct broker *broker, jsErrCode *code)
{
    struct follower *follower = &broker->follower;
    jsConsumerInfo *info = NULL;
    natsStatus status = place_consumer(broker, &info, code);

    if (status == NATS_OK) {
        libnats.natsSubscription_Destroy(follower->retired);
        follower->retired = NULL;
        status = libnats.natsInbox_Create(&follower->inbox_subject);
    }
    if (status == NATS_OK)
        status = libnats.natsConnection_SubscribeSync(&follower->inbox, broker->connection,
                                                      follower->inbox_subject);
    if (status == NATS_OK) {
        libnats.natsSubscription_SetPendingLimits(follower->inbox, -1,
                                                  -1); /* the batch bounds it */
        follower->pull_subject = memory_format("$JS.API.CONSUMER.MSG.NEXT.%s.%s",
                                               broker->streams[STREAM_LOG], info->Name);
    }
    libnats.jsConsumerInfo_Destroy(info);
    return status;
}

static natsStatus pull(struct broker *broker)
{
    struct follower *follower = &broker->follower;
    json_t *request =
        json_pack("{si sI}", "batch", BATCH, "expires", (json_int_t)(PULL_MS * NS_PER_MS));
    char *text = json_dumps(request, JSON_COMPACT);
    natsStatus status = libnats.natsConnection_PublishRequestString(
        broker->connection, follower->pull_subject, follower->inbox_subject, text);

    follower->owed = BATCH;
    follower->heard_ns = clock_now_ns();
    free(text);
    json_decref(request);
    return status;
}

/* NATS_TIMEOUT for the notice that a request has run out, which only says that all is well.
 * NATS_NOT_FOUND for an envelope from before the start. */
static natsStatus take(struct follower *follower, natsMsg *message, struct envelope *out)
{
    jsMsgMetaData *metadata = NULL;
    const char *notice = NULL;

    follower->heard_ns = clock_now_ns();
    if (!libnats.natsMsg_GetReply(message) ||
        libnats.natsMsg_GetMetaData(&metadata, message) != NATS_OK) {
        follower->owed = 0;
        libnats.natsMsgHeader_Get(message, "Status", &notice);
        return notice && strcmp(notice, "408") == 0 ? NATS_TIMEOUT : NATS_MISMATCH;
    }

    bool in_order = metadata->Sequence.Consumer == ++follower->delivered;

    follower->owed -= follower->owed > 0;
    follower->arrived |= (uint64_t)metadata->Timestamp >= follower->from_ns;
    if (in_order && follower->arrived) {
        out->sequence = metadata->Sequence.Stream;
        out->stored_ns = (uint64_t)metadata->Timestamp;
        follower->from_ns = MAX(follower->from_ns, out->stored_ns + 1);
        nats_copy_text(message, &out->text);
    }
    libnats.jsMsgMetaData_Destroy(metadata);
    return !in_order ? NATS_MISMATCH : follower->arrived ? NATS_OK : NATS_NOT_FOUND;
}

static natsStatus fetch(struct broker *broker, struct envelope *out)
{
    struct follower *follower = &broker->follower;
    natsStatus status = NATS_NOT_FOUND;

    while (status == NATS_NOT_FOUND) {
        natsMsg *message = NULL;

        status = follower->owed == 0 ? pull(broker) : NATS_OK;
        if (status == NATS_OK)
            status = libnats.natsSubscription_NextMsg(&message, follower->inbox, PULL_MS);
        if (message)
            status = take(follower, message, out);
        libnats.natsMsg_Destroy(message);
    }
    return status;
}

enum broker_result broker_next(struct broker *broker, struct envelope *out, struct error *err)
{
    struct follower *follower = &broker->follower;
    enum broker_result result = follower->inbox ? BROKER_DONE : broker_connect(broker, err);
    jsErrCode code = 0;

    if (result != BROKER_DONE)
        return result;

    natsStatus status = follower->inbox ? NATS_OK : make_consumer(broker, &code);

    if (status == NATS_OK)
        status = fetch(broker, out);
    if (status == NATS_TIMEOUT && follower->inbox &&
        clock_now_ns() - follower->heard_ns < SILENCE_NS)
        return BROKER_NOTHING;
    if (status != NATS_OK)
        nats_drop_consumer(follower);
    return nats_judge(broker, status, code, err);
}
