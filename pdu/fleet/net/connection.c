/* The bus's connection: credentials, the two streams, and what each failure means. */
#include <errno.h>
#include <jansson.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "pdu/fleet/net/nats.h"
#include "pdu/os/interrupt.h"

enum { CLUSTER_COPIES = 3, RETRY_MS = 100 };

#define HOUR_NS ((int64_t)NS_PER_S * 3600)
#define MIB (INT64_C(1) << 20)
#define ELECTION_NS (15 * NS_PER_S)

static const char *setting(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static bool check_files(struct error *err)
{
    static const char *const names[] = { "NATS_CREDS", "NATS_CA", "NATS_CERT", "NATS_KEY" };

    /* The value is not repeated: it may be the secret itself, given in place of its file. */
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = setting(names[i]);

        if (path && access(path, R_OK) != 0)
            return FAIL(err, "cannot read the file that %s names: %s; mend it or unset it",
                        names[i], strerror(errno));
    }
    return !setting("NATS_CERT") == !setting("NATS_KEY") ||
           FAIL(err, "NATS_CERT and NATS_KEY go together; set both or neither");
}

static bool set_credentials(natsOptions *options, struct error *err)
{
    if (setting("NATS_USER"))
        natsOptions_SetUserInfo(options, setting("NATS_USER"), setting("NATS_PASSWORD"));
    if (setting("NATS_TOKEN"))
        natsOptions_SetToken(options, setting("NATS_TOKEN"));
    if (setting("NATS_CREDS"))
        natsOptions_SetUserCredentialsFromFiles(options, setting("NATS_CREDS"), NULL);
    if (setting("NATS_CA") || setting("NATS_CERT"))
        natsOptions_SetSecure(options, true);
    if (setting("NATS_CA") &&
        natsOptions_LoadCATrustedCertificates(options, setting("NATS_CA")) != NATS_OK)
        return FAIL(err, "the file that NATS_CA names holds no certificate; give one in PEM form");
    if (setting("NATS_CERT") && natsOptions_LoadCertificatesChain(options, setting("NATS_CERT"),
                                                                  setting("NATS_KEY")) != NATS_OK)
        return FAIL(err, "NATS_CERT and NATS_KEY must name a certificate and its key, in PEM form");
    return true;
}

/* Left to itself the library would print these, over the console. Each also fails some call. */
static void ignore_error(natsConnection *connection, natsSubscription *subscription,
                         natsStatus status, void *context)
{
    (void)connection;
    (void)subscription;
    (void)status;
    (void)context;
}

static bool set_options(struct bus *bus, struct error *err)
{
    const word_list *servers = &bus->address.servers;
    natsOptions *options = NULL;

    if (natsOptions_Create(&options) != NATS_OK)
        return FAIL(err, "the NATS library did not start; the machine may be short of memory");
    bus->options = options;
    natsOptions_SetServers(options, (void *)servers->items, (int)servers->count);
    natsOptions_SetName(options, "probetop");
    natsOptions_SetErrorHandler(options, ignore_error, NULL);
    natsOptions_SetSendAsap(options, true);
    natsOptions_SetTimeout(options, NATS_PATIENCE_MS);
    natsOptions_SetWriteDeadline(options, NATS_PATIENCE_MS);
    natsOptions_SetPingInterval(options, NATS_PATIENCE_MS); /* a frozen server is left in 3 s */
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, RETRY_MS);
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    return check_files(err) && set_credentials(options, err);
}

static void *allocate(size_t size)
{
    return memory_new(1, size);
}

/* Left to itself, Jansson would leave out of a message what it had no memory for. */
__attribute__((constructor)) static void set_allocator(void)
{
    json_set_alloc_funcs(allocate, free);
}

struct bus *bus_new(const char *address, struct error *err)
{
    struct bus *bus = NEW(struct bus);

    pthread_mutex_init(&bus->lock, NULL);
    if (!address_parse(address, &bus->address, err) || !set_options(bus, err)) {
        bus_free(bus);
        return NULL;
    }
    bus->name = memory_text(address);
    bus->streams[STREAM_LOG] = memory_format("probetop-%s-log", bus->address.fleet);
    bus->streams[STREAM_REGISTERS] = memory_format("probetop-%s-registers", bus->address.fleet);
    return bus;
}

void bus_free(struct bus *bus)
{
    if (!bus)
        return;
    nats_drop_consumer(&bus->follower);
    if (bus->requests)
        natsSubscription_Unsubscribe(bus->requests);
    if (bus->requests || bus->follower.retired) /* see `retired` */
        natsConnection_FlushTimeout(bus->connection, RETRY_MS);
    natsSubscription_Destroy(bus->follower.retired);
    natsMsg_Destroy(bus->request);
    natsSubscription_Destroy(bus->requests);
    jsCtx_Destroy(bus->jet);
    natsConnection_Destroy(bus->connection);
    natsOptions_Destroy(bus->options);
    pthread_mutex_destroy(&bus->lock);
    address_free(&bus->address);
    for (size_t i = 0; i < STREAMS; i++)
        free(bus->streams[i]);
    free(bus->name);
    free(bus);
}

const char *bus_fleet(const struct bus *bus)
{
    return bus->address.fleet;
}

char *nats_subject(const struct bus *bus, const char *topic)
{
    return memory_format("probetop.%s.%s", bus->address.fleet, topic);
}

void nats_copy_text(const natsMsg *message, struct buffer *out)
{
    out->size = 0;
    if (natsMsg_GetDataLength(message) > 0)
        buffer_add(out, natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
}

/* The last failure on this thread in its own words, which the library puts after a place. */
static const char *last_reason(void)
{
    const char *text = nats_GetLastError(NULL);
    const char *place_end = text ? strstr(text, "): ") : NULL;

    return place_end ? place_end + strlen("): ") : "it gave no reason";
}

/* For the refusals of JetStream that only the servers' owner can lift. Any other may pass. */
static const char *find_remedy(jsErrCode code)
{
    switch (code) {
    case JSStorageResourcesExceededErr:
        return "raise the account's max_file, or the server's max_file_store";
    case JSStreamMaxStreamBytesExceededErr:
        return "raise the account's disk_max_stream_bytes";
    case JSMaximumStreamsLimitErr:
        return "a fleet takes two, so raise the account's max_streams";
    case JSNoLimitsErr:
        return "give the account limits for one replica or three";
    case JSStreamSubjectOverlapErr:
    case JSStreamSealedErr:
    case JSStreamInvalidConfig:
        return "mend that stream, or name another fleet with fleet=NAME";
    default:
        return NULL;
    }
}

static const char *explain_refusal(natsStatus status, jsErrCode code)
{
    if (code == JSNotEnabledForAccountErr)
        return "has no JetStream for this account; enable it in the server's configuration";
    if (code == JSStreamMessageExceedsMaximumErr || status == NATS_MAX_PAYLOAD)
        return "takes no message of that size; raise its max_payload";
    if (status == NATS_CONNECTION_AUTH_FAILED || status == NATS_NOT_PERMITTED)
        return "refused the credentials; set NATS_USER and NATS_PASSWORD, NATS_TOKEN or NATS_CREDS";
    if (status == NATS_SSL_ERROR || status == NATS_SECURE_CONNECTION_REQUIRED)
        return "failed the TLS handshake; check NATS_CA, NATS_CERT and NATS_KEY, and that the "
               "server's certificate has the name in the address";
    if (status == NATS_SECURE_CONNECTION_WANTED)
        return "does not offer TLS; turn it on there, or unset NATS_CA and NATS_CERT";
    if (status == NATS_CONNECTION_CLOSED)
        return "has closed the connection for good; check that the credentials still hold";
    return NULL;
}

/* What is not permitted gets no answer, but the server tells the connection why. */
static const char *find_forbidden(const struct bus *bus, natsStatus status)
{
    const char *reason = NULL;

    return status == NATS_TIMEOUT && bus->connection &&
                   natsConnection_GetLastError(bus->connection, &reason) == NATS_NOT_PERMITTED
               ? reason
               : NULL;
}

enum bus_result nats_judge(struct bus *bus, natsStatus status, jsErrCode code, struct error *err)
{
    const char *refusal = explain_refusal(status, code);
    const char *remedy = find_remedy(code);
    const char *forbidden = find_forbidden(bus, status);
    bool declined = code != 0 && code != JSNotEnabledErr; /* the library's word for no answer */

    if (status == NATS_OK)
        return BUS_DONE;
    if (code == JSNoMessageFoundErr || code == JSStreamWrongLastSequenceErr)
        return BUS_NOTHING;
    if (refusal)
        error_set(err, "%s %s", bus->name, refusal);
    else if (declined)
        error_set(err, "JetStream at %s refuses: %s; %s", bus->name, last_reason(),
                  remedy ? remedy : "check its servers, and the account's limits");
    else if (!bus->connection && status == NATS_ERR)
        error_set(err, "cannot log in at %s: %s; check %s", bus->name, last_reason(),
                  setting("NATS_CREDS") ? "the file that NATS_CREDS names" : "the server's log");
    else if (!bus->connection)
        error_set(err, "no server answers at %s; start nats-server -js, or check the address",
                  bus->name);
    else if (forbidden)
        error_set(err, "%s refuses: %.250s; permit that subject", bus->name, forbidden);
    else
        error_set(err,
                  "JetStream does not answer at %s; check that most of its servers are up, and "
                  "were started with -js",
                  bus->name);
    if ((declined && code != JSClusterNotAvailErr) || forbidden)
        err->code = ERROR_DECLINED;
    return refusal || remedy ? BUS_REFUSED : BUS_AWAY;
}

/*
 * Asks for less until the servers agree: one copy where they cannot keep three, and half the room
 * where there is a quota. A lone server checks the quota first, for all the copies.
 */
static natsStatus add_stream(struct bus *bus, jsStreamConfig config, jsErrCode *code)
{
    int64_t wanted = config.MaxBytes;

    for (;;) {
        natsStatus status = js_AddStream(NULL, bus->jet, &config, NULL, code);

        if (config.Replicas > 1 &&
            (*code == JSStreamReplicasNotSupportedErr || *code == JSNoLimitsErr)) {
            config.Replicas = 1;
            config.MaxBytes = wanted;
        } else if (config.MaxBytes > MIB && (*code == JSStorageResourcesExceededErr ||
                                             *code == JSStreamMaxStreamBytesExceededErr)) {
            config.MaxBytes /= 2;
        } else {
            return *code == JSStreamNameExistErr ? NATS_OK : status; /* another pdu was quicker */
        }
    }
}

/* A stream that is there is left as it is, so that its owner may set other limits. */
static natsStatus make_stream(struct bus *bus, enum stream stream, jsErrCode *code)
{
    char *subject = nats_subject(bus, stream == STREAM_LOG ? "log.*" : "register.>");
    jsStreamInfo *info = NULL;
    jsStreamConfig config;

    jsStreamConfig_Init(&config);
    config.Name = bus->streams[stream];
    config.Subjects = (const char *[]){ subject };
    config.SubjectsLen = 1;
    config.Replicas = CLUSTER_COPIES;
    config.MaxAge = (stream == STREAM_LOG ? 24 : 7 * 24) * HOUR_NS;
    config.MaxBytes = (stream == STREAM_LOG ? 1024 : 32) * MIB;
    config.MaxMsgsPerSubject = stream == STREAM_LOG ? -1 : 1;

    natsStatus status = js_GetStreamInfo(&info, bus->jet, config.Name, NULL, code);

    if (*code == JSStreamNotFoundErr)
        status = add_stream(bus, config, code);
    jsStreamInfo_Destroy(info);
    free(subject);
    return status;
}

static natsStatus set_up(struct bus *bus, jsErrCode *code)
{
    natsStatus status = NATS_OK;
    jsOptions options;

    jsOptions_Init(&options);
    options.Wait = NATS_PATIENCE_MS;
    if (!bus->connection)
        status = natsConnection_Connect(&bus->connection, bus->options);
    if (status == NATS_OK && !bus->jet)
        status = natsConnection_JetStream(&bus->jet, bus->connection, &options);
    if (status != NATS_OK)
        return status;
    /* What is sent now would wait in the library, and arrive long after it was given up. */
    if (natsConnection_IsReconnecting(bus->connection))
        return NATS_CONNECTION_DISCONNECTED;
    for (enum stream i = 0; status == NATS_OK && !bus->has_streams && i < STREAMS; i++)
        status = make_stream(bus, i, code);
    bus->has_streams = status == NATS_OK;
    return status;
}

enum bus_result bus_connect(struct bus *bus, struct error *err)
{
    jsErrCode code = 0;

    pthread_mutex_lock(&bus->lock);

    natsStatus status = set_up(bus, &code);
    enum bus_result result = nats_judge(bus, status, code, err);

    pthread_mutex_unlock(&bus->lock);
    return result;
}

bool bus_await(struct bus *bus, uint64_t *now_ns, struct error *err)
{
    uint64_t until_ns = clock_now_ns() + ELECTION_NS;
    enum bus_result result = BUS_AWAY;

    while ((result = now_ns ? bus_time(bus, now_ns, err) : bus_connect(bus, err)) == BUS_AWAY &&
           bus->connection && clock_now_ns() < until_ns && !interrupt_is_pending())
        poll(NULL, 0, RETRY_MS);
    return result == BUS_DONE;
}
