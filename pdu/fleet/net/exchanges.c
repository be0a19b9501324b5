/* The broker's single exchanges: appending to the log, registers, and requests. */
#include <string.h>

#include "base/clock.h"
#include "pdu/fleet/net/nats.h"

enum { DEFAULT_PAYLOAD = 1 << 20, HEADER_BYTES = 512 };

#define BEAT_TOPIC "log.~"

size_t broker_limit(struct broker *broker)
{
    pthread_mutex_lock(&broker->lock);

    int64_t most =
        broker->connection ? libnats.natsConnection_GetMaxPayload(broker->connection) : 0;

    pthread_mutex_unlock(&broker->lock);
    return (size_t)(most > HEADER_BYTES ? most : DEFAULT_PAYLOAD) - HEADER_BYTES;
}

/* Servers that come back with an empty store have no streams, and so nobody to answer. */
static enum broker_result judge(struct broker *broker, natsStatus status, jsErrCode code,
                                struct error *err)
{
    if (status == NATS_NO_RESPONDERS || code == JSStreamNotFoundErr) {
        pthread_mutex_lock(&broker->lock);
        broker->has_streams = false;
        pthread_mutex_unlock(&broker->lock);
    }
    return nats_judge(broker, status, code, err);
}

static enum broker_result store(struct broker *broker, const char *topic, const char *text,
                                jsPubOptions *options, uint64_t *sequence, struct error *err)
{
    enum broker_result result = broker_connect(broker, err);
    jsPubAck *receipt = NULL;
    jsErrCode code = 0;

    if (result != BROKER_DONE)
        return result;

    char *subject = nats_subject(broker, topic);
    natsStatus status =
        libnats.js_Publish(&receipt, broker->jet, subject, text, (int)strlen(text), options, &code);

    if (receipt && sequence)
        *sequence = receipt->Sequence;
    libnats.jsPubAck_Destroy(receipt);
    free(subject);
    return judge(broker, status, code, err);
}

enum broker_result broker_append(struct broker *broker, const char *topic, const char *text,
                                 struct error *err)
{
    return store(broker, topic, text, NULL, NULL, err);
}

enum broker_result broker_beat(struct broker *broker, struct error *err)
{
    struct envelope none = { 0 };
    enum broker_result result = broker_read(broker, "register.~", &none, err);

    buffer_free(&none.text);
    if (result != BROKER_DONE && result != BROKER_NOTHING)
        return result;
    return store(broker, BEAT_TOPIC, "", NULL, NULL, err);
}

enum broker_result broker_time(struct broker *broker, uint64_t *now_ns, struct error *err)
{
    uint64_t sequence = 0;
    enum broker_result result = store(broker, BEAT_TOPIC, "", NULL, &sequence, err);
    natsMsg *message = NULL;
    jsErrCode code = 0;

    if (result != BROKER_DONE)
        return result;

    natsStatus status = libnats.js_GetMsg(&message, broker->jet, broker->streams[STREAM_LOG],
                                          sequence, NULL, &code);

    if (message)
        *now_ns = (uint64_t)libnats.natsMsg_GetTime(message);
    libnats.natsMsg_Destroy(message);
    return judge(broker, status, code == JSNoMessageFoundErr ? 0 : code, err);
}

enum broker_result broker_read(struct broker *broker, const char *topic, struct envelope *out,
                               struct error *err)
{
    enum broker_result result = broker_connect(broker, err);
    natsMsg *message = NULL;
    jsErrCode code = 0;

    out->sequence = out->text.size = 0;
    if (result != BROKER_DONE)
        return result;

    char *subject = nats_subject(broker, topic);
    natsStatus status = libnats.js_GetLastMsg(
        &message, broker->jet, broker->streams[STREAM_REGISTERS], subject, NULL, &code);

    if (message) {
        nats_copy_text(message, &out->text);
        out->sequence = libnats.natsMsg_GetSequence(message);
        out->stored_ns = (uint64_t)libnats.natsMsg_GetTime(message);
    }
    libnats.natsMsg_Destroy(message);
    free(subject);
    return judge(broker, status, code, err);
}

/*
 * It looks first, so that the servers seldom have to refuse a write. In version 2.9 a server that
 * has been away can miscount those, and its copy of the stream then differs from the others.
 */
enum broker_result broker_swap(struct broker *broker, const char *topic, const char *text,
                               uint64_t *revision, struct error *err)
{
    jsPubOptions options = { .ExpectLastSubjectSeq = *revision, .ExpectNoMessage = *revision == 0 };
    struct envelope present = { 0 };
    enum broker_result result = broker_read(broker, topic, &present, err);

    buffer_free(&present.text);
    if (result != BROKER_DONE && result != BROKER_NOTHING)
        return result;
    return present.sequence == *revision ? store(broker, topic, text, &options, revision, err)
                                         : BROKER_NOTHING;
}

static int64_t whole_ms(uint64_t ns)
{
    return (int64_t)((ns + NS_PER_MS - 1) / NS_PER_MS);
}

enum broker_result broker_ask(struct broker *broker, const char *topic, const char *text,
                              uint64_t wait_ns, struct buffer *answer, struct error *err)
{
    enum broker_result result = broker_connect(broker, err);
    natsMsg *message = NULL;

    if (result != BROKER_DONE)
        return result;

    char *subject = nats_subject(broker, topic);
    natsStatus status = libnats.natsConnection_RequestString(&message, broker->connection, subject,
                                                             text, whole_ms(wait_ns));

    if (message)
        nats_copy_text(message, answer);
    libnats.natsMsg_Destroy(message);
    free(subject);
    return status == NATS_NO_RESPONDERS ? BROKER_NOTHING : nats_judge(broker, status, 0, err);
}

enum broker_result broker_serve(struct broker *broker, const char *topic, uint64_t wait_ns,
                                struct buffer *request, struct error *err)
{
    enum broker_result result = broker->requests ? BROKER_DONE : broker_connect(broker, err);
    natsStatus status = NATS_OK;

    if (result != BROKER_DONE)
        return result;
    if (!broker->requests) {
        char *subject = nats_subject(broker, topic);

        status =
            libnats.natsConnection_SubscribeSync(&broker->requests, broker->connection, subject);
        free(subject);
    }
    libnats.natsMsg_Destroy(broker->request);
    broker->request = NULL;
    if (status == NATS_OK)
        status =
            libnats.natsSubscription_NextMsg(&broker->request, broker->requests, whole_ms(wait_ns));
    if (broker->request)
        nats_copy_text(broker->request, request);
    return status == NATS_TIMEOUT ? BROKER_NOTHING : nats_judge(broker, status, 0, err);
}

void broker_answer(struct broker *broker, const char *text)
{
    if (broker->request && libnats.natsMsg_GetReply(broker->request))
        libnats.natsConnection_PublishString(broker->connection,
                                             libnats.natsMsg_GetReply(broker->request), text);
}
