/* The broker's connection: credentials, the two streams, and what each failure means. */
#include <errno.h>
#include <jansson.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "pdu/fleet/net/nats.h"
#include "pdu/os/interrupt.h"

enum { CLUSTER_COPIES = 3, RETRY_MS = 100, SIGNING_TRIES = 4 };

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
        libnats.natsOptions_SetUserInfo(options, setting("NATS_USER"), setting("NATS_PASSWORD"));
    if (setting("NATS_TOKEN"))
        libnats.natsOptions_SetToken(options, setting("NATS_TOKEN"));
    if (setting("NATS_CREDS"))
        libnats.natsOptions_SetUserCredentialsFromFiles(options, setting("NATS_CREDS"), NULL);
    if (setting("NATS_CA") || setting("NATS_CERT"))
        libnats.natsOptions_SetSecure(options, true);
    if (setting("NATS_CA") &&
        libnats.natsOptions_LoadCATrustedCertificates(options, setting("NATS_CA")) != NATS_OK)
        return FAIL(err, "the file that NATS_CA names holds no certificate; give one in PEM form");
    if (setting("NATS_CERT") && libnats.natsOptions_LoadCertificatesChain(
                                    options, setting("NATS_CERT"), setting("NATS_KEY")) != NATS_OK)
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

static bool set_options(struct broker *broker, struct error *err)
{
    const word_list *servers = &broker->address.servers;
    natsOptions *options = NULL;

    if (libnats.natsOptions_Create(&options) != NATS_OK)
        return FAIL(err, "the NATS library did not start; the machine may be short of memory");
    broker->options = options;
    libnats.natsOptions_SetServers(options, (void *)servers->items, (int)servers->count);
    libnats.natsOptions_SetName(options, "probetop");
    libnats.natsOptions_SetErrorHandler(options, ignore_error, NULL);
    libnats.natsOptions_SetSendAsap(options, true);
    libnats.natsOptions_SetTimeout(options, NATS_PATIENCE_MS);
    libnats.natsOptions_SetWriteDeadline(options, NATS_PATIENCE_MS);
    libnats.natsOptions_SetPingInterval(options,
                                        NATS_PATIENCE_MS); /* a frozen server is left in 3 s */
    libnats.natsOptions_SetMaxReconnect(options, -1);
    libnats.natsOptions_SetReconnectWait(options, RETRY_MS);
    libnats.natsOptions_SetFailRequestsOnDisconnect(options, true);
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

struct libnats libnats;

struct broker *broker_new(const char *address, struct error *err)
{
    static const char *const names[] = { LIBNATS_FUNCTIONS(LOADER_NAME) NULL };

    if (!loader_load(LIBNATS_FILE, names, &libnats, err))
        return NULL;

    struct broker *broker = NEW(struct broker);

    pthread_mutex_init(&broker->lock, NULL);
    if (!address_parse(address, &broker->address, err) || !set_options(broker, err)) {
        broker_free(broker);
        return NULL;
    }
    broker->name = memory_text(address);
    broker->streams[STREAM_LOG] = memory_format("probetop-%s-log", broker->address.fleet);
    broker->streams[STREAM_REGISTERS] =
        memory_format("probetop-%s-registers", broker->address.fleet);
    return broker;
}

void broker_free(struct broker *broker)
{
    if (!broker)
        return;
    nats_drop_consumer(&broker->follower);
    if (broker->requests)
        libnats.natsSubscription_Unsubscribe(broker->requests);
    if (broker->requests || broker->follower.retired) /* see `retired` */
        libnats.natsConnection_FlushTimeout(broker->connection, RETRY_MS);
    libnats.natsSubscription_Destroy(broker->follower.retired);
    libnats.natsMsg_Destroy(broker->request);
    libnats.natsSubscription_Destroy(broker->requests);
    libnats.jsCtx_Destroy(broker->jet);
    libnats.natsConnection_Destroy(broker->connection);
    libnats.natsOptions_Destroy(broker->options);
    pthread_mutex_destroy(&broker->lock);
    address_free(&broker->address);
    for (size_t i = 0; i < STREAMS; i++)
        free(broker->streams[i]);
    free(broker->name);
    free(broker);
}

const char *broker_fleet(const struct broker *broker)
{
    return broker->address.fleet;
}

char *nats_subject(const struct broker *broker, const char *topic)
{
    return memory_format("probetop.%s.%s", broker->address.fleet, topic);
}

void nats_copy_text(const natsMsg *message, struct buffer *out)
{
    out->size = 0;
    if (libnats.natsMsg_GetDataLength(message) > 0)
        buffer_add(out, libnats.natsMsg_GetData(message),
                   (size_t)libnats.natsMsg_GetDataLength(message));
}

/* The last failure on this thread in its own words, which the library puts after a place. */
static const char *last_reason(void)
{
    const char *text = libnats.nats_GetLastError(NULL);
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
static const char *find_forbidden(const struct broker *broker, natsStatus status)
{
    const char *reason = NULL;

    return status == NATS_TIMEOUT && broker->connection &&
                   libnats.natsConnection_GetLastError(broker->connection, &reason) ==
                       NATS_NOT_PERMITTED
               ? reason
               : NULL;
}

enum broker_result nats_judge(struct broker *broker, natsStatus status, jsErrCode code,
                              struct error *err)
{
    const char *refusal = explain_refusal(status, code);
    const char *remedy = find_remedy(code);
    const char *forbidden = find_forbidden(broker, status);
    bool declined = code != 0 && code != JSNotEnabledErr; /* the library's word for no answer */

    if (status == NATS_OK)
        return BROKER_DONE;
    if (code == JSNoMessageFoundErr || code == JSStreamWrongLastSequenceErr)
        return BROKER_NOTHING;
    if (refusal)
        error_set(err, "%s %s", broker->name, refusal);
    else if (declined)
        error_set(err, "JetStream at %s refuses: %s; %s", broker->name, last_reason(),
                  remedy ? remedy : "check its servers, and the account's limits");
    else if (!broker->connection && status == NATS_ERR)
        error_set(err, "cannot log in at %s: %s; check %s", broker->name, last_reason(),
                  setting("NATS_CREDS")
                      ? "the file that NATS_CREDS names, whose lines must end in LF alone"
                      : "the server's log");
    else if (!broker->connection)
        error_set(err, "no server answers at %s; start nats-server -js, or check the address",
                  broker->name);
    else if (forbidden)
        error_set(err, "%s refuses: %.250s; permit that subject", broker->name, forbidden);
    else
        error_set(err,
                  "JetStream does not answer at %s; check that most of its servers are up, and "
                  "were started with -js",
                  broker->name);
    if ((declined && code != JSClusterNotAvailErr) || forbidden)
        err->code = ERROR_DECLINED;
    return refusal || remedy ? BROKER_REFUSED : BROKER_AWAY;
}

/*
 * Asks for less until the servers agree: one copy where they cannot keep three, and half the room
 * where there is a quota. A lone server checks the quota first, for all the copies.
 */
static natsStatus add_stream(struct broker *broker, jsStreamConfig config, jsErrCode *code)
{
    int64_t wanted = config.MaxBytes;

    for (;;) {
        natsStatus status = libnats.js_AddStream(NULL, broker->jet, &config, NULL, code);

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
static natsStatus make_stream(struct broker *broker, enum stream stream, jsErrCode *code)
{
    char *subject = nats_subject(broker, stream == STREAM_LOG ? "log.*" : "register.>");
    jsStreamInfo *info = NULL;
    jsStreamConfig config;

    libnats.jsStreamConfig_Init(&config);
    config.Name = broker->streams[stream];
    config.Subjects = (const char *[]){ subject };
    config.SubjectsLen = 1;
    config.Replicas = CLUSTER_COPIES;
    config.MaxAge = (stream == STREAM_LOG ? 24 : 7 * 24) * HOUR_NS;
    config.MaxBytes = (stream == STREAM_LOG ? 1024 : 32) * MIB;
    config.MaxMsgsPerSubject = stream == STREAM_LOG ? -1 : 1;

    natsStatus status = libnats.js_GetStreamInfo(&info, broker->jet, config.Name, NULL, code);

    if (*code == JSStreamNotFoundErr)
        status = add_stream(broker, config, code);
    libnats.jsStreamInfo_Destroy(info);
    free(subject);
    return status;
}

/* libnats 3.4 leaves out a signature whose first byte is 0, and so fails one login in 256. */
static natsStatus log_in(struct broker *broker)
{
    natsStatus status = NATS_CONNECTION_AUTH_FAILED;

    for (int tries = setting("NATS_CREDS") ? SIGNING_TRIES : 1;
         tries > 0 && status == NATS_CONNECTION_AUTH_FAILED; tries--)
        status = libnats.natsConnection_Connect(&broker->connection, broker->options);
    return status;
}

static natsStatus set_up(struct broker *broker, jsErrCode *code)
{
    natsStatus status = NATS_OK;
    jsOptions options;

    libnats.jsOptions_Init(&options);
    options.Wait = NATS_PATIENCE_MS;
    if (!broker->connection)
        status = log_in(broker);
    if (status == NATS_OK && !broker->jet)
        status = libnats.natsConnection_JetStream(&broker->jet, broker->connection, &options);
    if (status != NATS_OK)
        return status;
    /* What is sent now would wait in the library, and arrive long after it was given up. */
    if (libnats.natsConnection_IsReconnecting(broker->connection))
        return NATS_CONNECTION_DISCONNECTED;
    for (enum stream i = 0; status == NATS_OK && !broker->has_streams && i < STREAMS; i++)
        status = make_stream(broker, i, code);
    broker->has_streams = status == NATS_OK;
    return status;
}

enum broker_result broker_connect(struct broker *broker, struct error *err)
{
    jsErrCode code = 0;

    pthread_mutex_lock(&broker->lock);

    natsStatus status = set_up(broker, &code);
    enum broker_result result = nats_judge(broker, status, code, err);

    pthread_mutex_unlock(&broker->lock);
    return result;
}

bool broker_await(struct broker *broker, uint64_t *now_ns, struct error *err)
{
    uint64_t until_ns = clock_now_ns() + ELECTION_NS;
    enum broker_result result = BROKER_AWAY;

    while ((result = now_ns ? broker_time(broker, now_ns, err) : broker_connect(broker, err)) ==
               BROKER_AWAY &&
           broker->connection && clock_now_ns() < until_ns && !interrupt_is_pending())
        poll(NULL, 0, RETRY_MS);
    return result == BROKER_DONE;
}
