#include "pdu/client/master.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "isa/listing.h"
#include "isa/opcodes.h"

/* Silence is counted in retries, not by the clock, so that being suspended does no harm. */
#define SILENCE_MAX_NS (30 * NS_PER_S)
/* Less for a first answer, unless a child is starting the DCU: that may ask for a password. */
#define GREETING_MAX_NS (10 * NS_PER_S)

/* The channels before these have fixed uses. */
enum { FIRST_LENT = 64 };

struct call {
    enum { CALL_IDLE, CALL_OUT, CALL_ANSWERED } state;
    bool lent;
    uint16_t sequence;
    struct buffer request, reply;
    size_t sent, piece; /* the frame that is out holds `piece` bytes of the request, up to `sent` */
    uint64_t retry_at_ns;
};

struct master {
    unsigned sharers; /* owners but one */
    struct link link;
    struct master_settings settings;
    pid_t child;
    struct hello hello;
    bool greeted, failed;
    uint64_t greet_at_ns, silence_ns, retries;
    struct error failure;
    struct call calls[ISA_CHANNELS];
    size_t call_end; /* no later one has been used */
};

struct master *master_new(int in, int out, pid_t child, const struct master_settings *settings)
{
    struct master *master = NEW(struct master);

    link_open(&master->link, in, out);
    master->child = child;
    master->settings = *settings;
    if (settings->retry_ns == 0)
        master->settings.retry_ns = NS_PER_S / 4;
    master->hello = (struct hello){
        .version = ISA_VERSION,
        .payload_max = settings->payload_max ? settings->payload_max : LINK_PAYLOAD_MAX,
        .session = (uint32_t)(clock_now_ns() ^ (uint64_t)getpid() << 16) | 1,
    };
    master->link.payload_max = MAX(master->hello.payload_max, LINK_PAYLOAD_MIN);
    return master;
}

/* A DCU ends when its link does. One that has hung, or was stopped, is not waited for for ever. */
static int wait_for_child(struct master *master)
{
    uint64_t deadline_ns = clock_now_ns() + 2 * NS_PER_S;
    int status = 0;

    for (useconds_t pause = 50; master->child && waitpid(master->child, &status, WNOHANG) == 0;
         pause += pause / 8) {
        if (clock_now_ns() > deadline_ns)
            kill(master->child, SIGKILL);
        usleep(pause);
    }
    master->child = 0;
    return status;
}

struct master *master_share(struct master *master)
{
    master->sharers++;
    return master;
}

void master_free(struct master *master)
{
    if (!master || master->sharers-- > 0)
        return;
    link_close(&master->link);
    wait_for_child(master);
    for (size_t i = 0; i < master->call_end; i++) {
        buffer_free(&master->calls[i].request);
        buffer_free(&master->calls[i].reply);
    }
    free(master);
}

static void trace(const struct master *master, uint8_t channel, const struct buffer *message,
                  bool reply)
{
    const struct notes *notes = master->settings.trace;
    struct record_reader reader = { .input = { .next = message->bytes, .left = message->size } };
    struct buffer text = { 0 };
    struct record record;

    if (!notes)
        return;
    if (!reply && message->size == 0)
        buffer_printf(&text, "c%u > ; go on\n", channel);
    if (!reply)
        listing_add_code(&text, label_printf("c%u > ", channel).text, message->bytes,
                         message->size);
    while (reply && record_next(&reader, &record)) {
        buffer_printf(&text, "c%u < ", channel);
        listing_add_record(&text, &record, NULL);
        buffer_add_text(&text, "\n");
    }
    notes->say(notes->context, buffer_text(&text));
    buffer_free(&text);
    buffer_free(&reader.arrays);
}

/* On a slow line an answer may stand in line behind those of every other channel. */
static uint64_t patience_ns(const struct master *master)
{
    uint64_t frames = 1;

    for (size_t i = 0; master->settings.frame_ns && i < master->call_end; i++)
        frames += master->calls[i].state == CALL_OUT;
    return master->settings.retry_ns + frames * master->settings.frame_ns;
}

static void send_frame(struct master *master, uint8_t channel)
{
    struct call *call = &master->calls[channel];

    link_send(&master->link,
              &(struct packet){
                  .flags = call->sent < call->request.size ? PACKET_MORE : 0,
                  .channel = channel,
                  .sequence = call->sequence,
                  .payload = call->piece ? call->request.bytes + call->sent - call->piece : NULL,
                  .size = call->piece,
              });
    call->retry_at_ns = clock_now_ns() + patience_ns(master);
}

/* The next piece of the request; after the last, an empty frame, which asks for more reply. */
static void send_next_frame(struct master *master, uint8_t channel)
{
    struct call *call = &master->calls[channel];

    call->sequence++;
    call->piece = MIN(call->request.size - call->sent, master->hello.payload_max);
    call->sent += call->piece;
    send_frame(master, channel);
}

bool master_lend_channel(struct master *master, uint8_t *channel)
{
    for (size_t i = FIRST_LENT; i < ISA_CHANNELS; i++) {
        if (!master->calls[i].lent) {
            master->calls[i].lent = true;
            *channel = (uint8_t)i;
            return true;
        }
    }
    return false;
}

void master_return_channel(struct master *master, uint8_t channel)
{
    master->calls[channel].lent = false;
}

void master_send(struct master *master, uint8_t channel, const uint8_t *code, size_t size)
{
    struct call *call = &master->calls[channel];

    master->call_end = MAX(master->call_end, channel + 1U);
    call->state = CALL_OUT;
    call->request.size = call->reply.size = call->sent = 0;
    buffer_add(&call->request, code, size);
    trace(master, channel, &call->request, false);
    if (master->greeted)
        send_next_frame(master, channel);
}

bool master_is_busy(const struct master *master, uint8_t channel)
{
    return master->calls[channel].state != CALL_IDLE;
}

bool master_has_reply(const struct master *master, uint8_t channel)
{
    return master->calls[channel].state == CALL_ANSWERED;
}

bool master_take(struct master *master, uint8_t channel, struct buffer *reply)
{
    struct call *call = &master->calls[channel];
    struct buffer spare = *reply;

    if (call->state != CALL_ANSWERED)
        return false;
    *reply = call->reply;
    call->reply = spare;
    call->state = CALL_IDLE;
    return true;
}

static bool take_greeting(struct master *master, const struct hello *hello, struct error *err)
{
    if (master->greeted || hello->session != master->hello.session)
        return true;
    if (hello->version != ISA_VERSION)
        return FAIL(err,
                    "the DCU speaks version %u of the link, and this pdu version %d; install both "
                    "from one release",
                    hello->version, ISA_VERSION);
    master->greeted = true;
    master->hello.payload_max = MIN(master->hello.payload_max, hello->payload_max);
    for (size_t i = 0; i < master->call_end; i++)
        if (master->calls[i].state == CALL_OUT)
            send_next_frame(master, (uint8_t)i);
    return true;
}

static bool take_packet(struct master *master, const struct packet *packet, struct error *err)
{
    struct call *call = &master->calls[packet->channel];
    struct hello hello;

    if (!(packet->flags & PACKET_REPLY))
        return true;
    master->silence_ns = 0;
    if (packet_read_hello(packet, &hello))
        return take_greeting(master, &hello, err);
    if (!master->greeted || call->state != CALL_OUT || packet->sequence != call->sequence)
        return true;
    buffer_add(&call->reply, packet->payload, packet->size);
    if (call->reply.size > LINK_MESSAGE_MAX)
        return FAIL(err, "the DCU's reply is over the limit of 256 MiB; measure less at once");
    if (call->sent < call->request.size || (packet->flags & PACKET_MORE)) {
        send_next_frame(master, packet->channel);
    } else {
        call->state = CALL_ANSWERED;
        trace(master, packet->channel, &call->reply, true);
    }
    return true;
}

static bool retry(struct master *master, struct error *err)
{
    uint64_t now = clock_now_ns();
    bool overdue = !master->greeted && now >= master->greet_at_ns;

    if (overdue) {
        link_send_hello(&master->link, 0, &master->hello);
        master->greet_at_ns = now + patience_ns(master);
    }
    for (size_t i = 0; master->greeted && i < master->call_end; i++) {
        struct call *call = &master->calls[i];

        if (call->state != CALL_OUT || now < call->retry_at_ns)
            continue;
        overdue = true;
        call->retry_at_ns = now + patience_ns(master);
        if (master->link.unsent.size == 0) {
            master->retries++;
            send_frame(master, (uint8_t)i);
        }
    }
    master->silence_ns += overdue ? patience_ns(master) : 0;
    if (!master->greeted && master->settings.unreached &&
        master->silence_ns >= (master->child ? SILENCE_MAX_NS : GREETING_MAX_NS))
        return FAIL(err, "no DCU answers; %s", master->settings.unreached);
    return master->silence_ns < SILENCE_MAX_NS ||
           FAIL(err,
                "the DCU has not answered for 30 s; see whether it is stopped, and measure again");
}

static bool explain_end(struct master *master, struct error *err)
{
    bool own = master->child != 0;
    int status = wait_for_child(master);

    if (!master->greeted && master->settings.unreached)
        return FAIL(err, "the link closed before a DCU answered; %s", master->settings.unreached);
    if (own && WIFSIGNALED(status))
        return FAIL(err, "the DCU died (%s); what it had not sent is lost, so measure again",
                    strsignal(WTERMSIG(status)));
    if (own)
        return FAIL(err,
                    "the DCU ended with status %d; what it had not sent is lost, so measure again",
                    WEXITSTATUS(status));
    return FAIL(err, "the DCU has closed the link; see that it is running, and measure again");
}

static bool pump(struct master *master, struct error *err)
{
    struct packet packet;

    link_transfer(&master->link);
    while (link_receive(&master->link, &packet))
        if (!take_packet(master, &packet, err))
            return false;
    return master->link.closed ? explain_end(master, err) : retry(master, err);
}

bool master_pump(struct master *master, struct error *err)
{
    master->failed = master->failed || !pump(master, &master->failure);
    if (master->failed)
        *err = master->failure;
    return !master->failed;
}

uint64_t master_watch(const struct master *master, struct pollfd watch[2])
{
    uint64_t deadline_ns = master->greeted ? UINT64_MAX : master->greet_at_ns;

    link_watch(&master->link, watch);
    for (size_t i = 0; master->greeted && i < master->call_end; i++)
        if (master->calls[i].state == CALL_OUT ||
            (master_has_reply(master, (uint8_t)i) && !master->calls[i].lent))
            deadline_ns = MIN(
                deadline_ns, master->calls[i].state == CALL_OUT ? master->calls[i].retry_at_ns : 0);
    return master->failed ? 0 : deadline_ns;
}

bool master_await(struct master *master, uint8_t channel, struct buffer *reply, struct error *err)
{
    while (!master_take(master, channel, reply)) {
        struct pollfd watch[2];
        int timeout_ms = clock_timeout_ms(master_watch(master, watch));

        poll(watch, COUNT_OF(watch), MAX(timeout_ms, master->greeted && !master->failed));
        if (!master_pump(master, err))
            return false;
    }
    return true;
}

uint64_t master_retries(const struct master *master)
{
    return master->retries;
}

uint64_t master_damage(const struct master *master)
{
    return master->link.dropped;
}
