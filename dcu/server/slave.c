#include "dcu/server/slave.h"

#include "base/clock.h"
#include "dcu/server/channel.h"
#include "isa/opcodes.h"

/* Short enough that the last turn and poll()'s rounding still leave the answer within 20 ms. */
#define BATCH_NS (16 * NS_PER_MS)
#define TURN_NS NS_PER_MS

/* What one master may hold. With the quota, this bounds the memory of a shared DCU. */
struct limits {
    size_t channels, request_bytes, unsent_bytes;
};

static const struct limits private_limits = { ISA_CHANNELS, LINK_MESSAGE_MAX, LINK_MESSAGE_MAX };
static const struct limits shared_limits = { 32, 1 << 20, 4 << 20 };

/* Where one channel stands in the exchange of frames. */
struct exchange {
    bool used;
    uint16_t sequence;     /* of the last frame taken */
    struct buffer request; /* while it comes in pieces */
    bool working;
    uint64_t deadline_ns;
    struct buffer reply;
    size_t sent, piece; /* the last frame held `piece` bytes of it, up to `sent` */
};

struct slave {
    struct link link;
    struct streams *streams;
    const struct limits *limits;
    const char *offence;
    struct hello hello; /* as agreed; its version is 0 until then */
    struct channel *channels[ISA_CHANNELS];
    struct exchange exchanges[ISA_CHANNELS];
    size_t channel_end; /* no later one has been used */
    size_t used_count, working_count;
};

struct slave *slave_new(int in, int out, struct streams *streams)
{
    struct slave *slave = NEW(struct slave);

    link_open(&slave->link, in, out);
    slave->streams = streams;
    slave->limits = streams->served ? &shared_limits : &private_limits;
    return slave;
}

static void forget_master(struct slave *slave)
{
    for (size_t i = 0; i < slave->channel_end; i++) {
        channel_free(slave->channels[i]);
        buffer_free(&slave->exchanges[i].request);
        buffer_free(&slave->exchanges[i].reply);
        slave->channels[i] = NULL;
        slave->exchanges[i] = (struct exchange){ 0 };
    }
    slave->channel_end = slave->used_count = slave->working_count = 0;
}

void slave_free(struct slave *slave)
{
    if (!slave)
        return;
    forget_master(slave);
    link_close(&slave->link);
    free(slave);
}

struct link *slave_link(struct slave *slave)
{
    return &slave->link;
}

bool slave_has_master(const struct slave *slave)
{
    return slave->hello.version != 0;
}

const char *slave_offence(const struct slave *slave)
{
    return slave->link.dropped > slave->link.dropped_max ? "it sent garbage" : slave->offence;
}

static void hang_up(struct slave *slave, const char *offence)
{
    slave->offence = offence;
    slave->link.closed = true;
}

static void greet(struct slave *slave, struct hello hello)
{
    if (hello.session != slave->hello.session)
        forget_master(slave);
    hello.payload_max = MIN(hello.payload_max, slave->link.payload_max);
    slave->hello = hello;
    hello.version = ISA_VERSION;
    link_send_hello(&slave->link, PACKET_REPLY, &hello);
}

static void repeat_answer(struct slave *slave, uint8_t number)
{
    const struct exchange *exchange = &slave->exchanges[number];

    link_send(&slave->link,
              &(struct packet){
                  .flags = PACKET_REPLY | (exchange->sent < exchange->reply.size ? PACKET_MORE : 0),
                  .channel = number,
                  .sequence = exchange->sequence,
                  .payload = exchange->piece
                                 ? exchange->reply.bytes + exchange->sent - exchange->piece
                                 : NULL,
                  .size = exchange->piece,
              });
}

static void answer(struct slave *slave, uint8_t number)
{
    struct exchange *exchange = &slave->exchanges[number];

    exchange->piece = MIN(exchange->reply.size - exchange->sent, slave->hello.payload_max);
    exchange->sent += exchange->piece;
    slave->link.spoil =
        channel_has_broken_link(slave->channels[number]) && exchange->sequence % 4 == 0;
    repeat_answer(slave, number);
}

static void take_request(struct slave *slave, const struct packet *packet)
{
    struct exchange *exchange = &slave->exchanges[packet->channel];
    struct channel **channel = &slave->channels[packet->channel];

    exchange->reply.size = exchange->sent = 0;
    buffer_add(&exchange->request, packet->payload, packet->size);
    slave->used_count += !exchange->used;
    exchange->used = true;
    if (slave->used_count > slave->limits->channels) {
        hang_up(slave, "it used too many channels");
    } else if (exchange->request.size > slave->limits->request_bytes) {
        hang_up(slave, "its request was too long");
    } else if (packet->flags & PACKET_MORE) {
        answer(slave, packet->channel);
    } else {
        if (!*channel)
            *channel = channel_new(slave->streams, slave->channels);
        channel_request(*channel, exchange->request.bytes, exchange->request.size);
        exchange->request.size = 0;
        exchange->working = true;
        slave->working_count++;
        exchange->deadline_ns = clock_now_ns() + BATCH_NS;
    }
}

static void take_packet(struct slave *slave, const struct packet *packet)
{
    struct exchange *exchange = &slave->exchanges[packet->channel];
    struct hello hello;

    if (packet->flags & PACKET_REPLY)
        return;
    if (packet_read_hello(packet, &hello)) {
        greet(slave, hello);
        return;
    }
    if (slave->hello.version != ISA_VERSION || exchange->working || (packet->flags & PACKET_HELLO))
        return;
    slave->channel_end = MAX(slave->channel_end, packet->channel + 1U);
    if (packet->sequence == exchange->sequence) {
        repeat_answer(slave, packet->channel);
    } else if (packet->sequence == (uint16_t)(exchange->sequence + 1)) {
        exchange->sequence++;
        if (exchange->sent < exchange->reply.size)
            answer(slave, packet->channel);
        else
            take_request(slave, packet);
    }
}

/*
 * A link's channels share one turn, so more channels take no more time from other links. Records
 * are not kept waiting for a source that has no more for now.
 */
static uint64_t give_turn(struct slave *slave, uint8_t number)
{
    struct exchange *exchange = &slave->exchanges[number];
    struct channel *channel = slave->channels[number];
    enum outcome outcome = channel_work(channel, clock_now_ns() + TURN_NS / slave->working_count);

    /* The master may follow a batch with a new request, which would drop the rest of a set-up. */
    if (outcome == OUTCOME_BUSY && !channel_is_midway(channel))
        return 0;
    if (outcome != OUTCOME_DONE && clock_now_ns() < exchange->deadline_ns &&
        !(outcome == OUTCOME_STARVED && channel_has_records(channel)))
        return outcome == OUTCOME_BUSY ? 0 : exchange->deadline_ns;
    channel_reply(channel, &exchange->reply);
    exchange->working = false;
    slave->working_count--;
    answer(slave, number);
    return UINT64_MAX;
}

uint64_t slave_serve(struct slave *slave)
{
    struct packet packet;
    uint64_t next_ns = UINT64_MAX;

    link_transfer(&slave->link);
    while (!slave->link.closed && link_receive(&slave->link, &packet)) {
        take_packet(slave, &packet);
        if (slave->link.unsent.size > slave->limits->unsent_bytes)
            hang_up(slave, "it asked and did not listen");
    }
    for (size_t i = 0; i < slave->channel_end; i++) {
        uint64_t due_ns = slave->exchanges[i].working ? give_turn(slave, (uint8_t)i) : UINT64_MAX;

        next_ns = MIN(next_ns, due_ns);
    }
    return next_ns;
}
