/* The bus's single exchanges: appending to the log, registers, and requests. */
#include <string.h>

#include "base/clock.h"
#include "pdu/fleet/net/nats.h"

enum { DEFAULT_PAYLOAD = 1 << 20, HEADER_BYTES = 512 };

#define BEAT_TOPIC "log.~"

size_t bus_limit(struct bus *bus)
{
    pthread_mutex_lock(&bus->lock);

    int64_t most = bus->connection ? natsConnection_GetMaxPayload(bus->connection) : 0;

    pthread_mutex_unlock(&bus->lock);
    return (size_t)(most > HEADER_BYTES ? most : DEFAULT_PAYLOAD) - HEADER_BYTES;
}

/* Servers that come back with an empty store have no streams, and so nobody to answer. */
static enum bus_result judge(struct bus *bus, natsStatus status, jsErrCode code, struct error *err)
{
    if (status == NATS_NO_RESPONDERS || code == JSStreamNotFoundErr) {
        pthread_mutex_lock(&bus->lock);
        bus->has_streams = false;
        pthread_mutex_unlock(&bus->lock);
    }
    return nats_judge(bus, status, code, err);
}

static enum bus_result store(struct bus *bus, const char *topic, const char *text,
                             jsPubOptions *options, uint64_t *sequence, struct error *err)
{
    enum bus_result result = bus_connect(bus, err);
    jsPubAck *receipt = NULL;
    jsErrCode code = 0;

    if (result != BUS_DONE)
        return result;

    char *subject = nats_subject(bus, topic);
    natsStatus status =
        js_Publish(&receipt, bus->jet, subject, text, (int)strlen(text), options, &code);

    if (receipt && sequence)
        *sequence = receipt->Sequence;
    jsPubAck_Destroy(receipt);
    free(subject);
    return judge(bus, status, code, err);
}

enum bus_result bus_append(struct bus *bus, const char *topic, const char *text, struct error *err)
{
    return store(bus, topic, text, NULL, NULL, err);
}

enum bus_result bus_beat(struct bus *bus, struct error *err)
{
    return store(bus, BEAT_TOPIC, "", NULL, NULL, err);
}

enum bus_result bus_time(struct bus *bus, uint64_t *now_ns, struct error *err)
{
    uint64_t sequence = 0;
    enum bus_result result = store(bus, BEAT_TOPIC, "", NULL, &sequence, err);
    natsMsg *message = NULL;
    jsErrCode code = 0;

    if (result != BUS_DONE)
        return result;

    natsStatus status =
        js_GetMsg(&message, bus->jet, bus->streams[STREAM_LOG], sequence, NULL, &code);

    if (message)
        *now_ns = (uint64_t)natsMsg_GetTime(message);
    natsMsg_Destroy(message);
    return judge(bus, status, code == JSNoMessageFoundErr ? 0 : code, err);
}

enum bus_result bus_read(struct bus *bus, const char *topic, struct letter *out, struct error *err)
{
    enum bus_result result = bus_connect(bus, err);
    natsMsg *message = NULL;
    jsErrCode code = 0;

    out->sequence = out->text.size = 0;
    if (result != BUS_DONE)
        return result;

    char *subject = nats_subject(bus, topic);
    natsStatus status =
        js_GetLastMsg(&message, bus->jet, bus->streams[STREAM_REGISTERS], subject, NULL, &code);

    if (message) {
        nats_copy_text(message, &out->text);
        out->sequence = natsMsg_GetSequence(message);
        out->stored_ns = (uint64_t)natsMsg_GetTime(message);
    }
    natsMsg_Destroy(message);
    free(subject);
    return judge(bus, status, code, err);
}

/*
 * It looks first, so that the servers seldom have to refuse a write. In version 2.9 a server that
 * has been away can miscount those, and its copy of the stream then differs from the others.
 */
enum bus_result bus_swap(struct bus *bus, const char *topic, const char *text, uint64_t *revision,
                         struct error *err)
{
    jsPubOptions options = { .ExpectLastSubjectSeq = *revision, .ExpectNoMessage = *revision == 0 };
    struct letter present = { 0 };
    enum bus_result result = bus_read(bus, topic, &present, err);

    buffer_free(&present.text);
    if (result != BUS_DONE && result != BUS_NOTHING)
        return result;
    return present.sequence == *revision ? store(bus, topic, text, &options, revision, err)
                                         : BUS_NOTHING;
}

static int64_t whole_ms(uint64_t ns)
{
    return (int64_t)((ns + NS_PER_MS - 1) / NS_PER_MS);
}

enum bus_result bus_ask(struct bus *bus, const char *topic, const char *text, uint64_t wait_ns,
                        struct buffer *answer, struct error *err)
{
    enum bus_result result = bus_connect(bus, err);
    natsMsg *message = NULL;

    if (result != BUS_DONE)
        return result;

    char *subject = nats_subject(bus, topic);
    natsStatus status =
        natsConnection_RequestString(&message, bus->connection, subject, text, whole_ms(wait_ns));

    if (message)
        nats_copy_text(message, answer);
    natsMsg_Destroy(message);
    free(subject);
    return status == NATS_NO_RESPONDERS ? BUS_NOTHING : nats_judge(bus, status, 0, err);
}

enum bus_result bus_serve(struct bus *bus, const char *topic, uint64_t wait_ns,
                          struct buffer *request, struct error *err)
{
    enum bus_result result = bus->requests ? BUS_DONE : bus_connect(bus, err);
    natsStatus status = NATS_OK;

    if (result != BUS_DONE)
        return result;
    if (!bus->requests) {
        char *subject = nats_subject(bus, topic);

        status = natsConnection_SubscribeSync(&bus->requests, bus->connection, subject);
        free(subject);
    }
    natsMsg_Destroy(bus->request);
    bus->request = NULL;
    if (status == NATS_OK)
        status = natsSubscription_NextMsg(&bus->request, bus->requests, whole_ms(wait_ns));
    if (bus->request)
        nats_copy_text(bus->request, request);
    return status == NATS_TIMEOUT ? BUS_NOTHING : nats_judge(bus, status, 0, err);
}

void bus_answer(struct bus *bus, const char *text)
{
    if (bus->request && natsMsg_GetReply(bus->request))
        natsConnection_PublishString(bus->connection, natsMsg_GetReply(bus->request), text);
}
