#include "dcu/slave.h"

#include "base/clock.h"
#include "dcu/channel.h"
#include "isa/opcodes.h"

/* Short enough that the last turn and poll()'s rounding still leave the answer within 20 ms. */
#define BATCH_NS (16 * NS_PER_MS)
#define TURN_NS NS_PER_MS

/* Where one channel stands in the exchange of frames. */
struct exchange {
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
    struct hello hello; /* as agreed; its version is 0 until then */
    struct channel *channels[ISA_CHANNELS];
    struct exchange exchanges[ISA_CHANNELS];
    size_t channel_end; /* no later one has been used */
};

struct slave *slave_new(int in, int out, struct streams *streams)
{
    struct slave *slave = NEW(struct slave);

    link_open(&slave->link, in, out);
    slave->streams = streams;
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
    slave->channel_end = 0;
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

static void greet(struct slave *slave, struct hello hello)
{
    if (hello.session != slave->hello.session)
        forget_master(slave);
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

    exchange->piece = MIN(exchange->reply.size - exchange->sent, slave->hello.payload_most);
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
    if (exchange->request.size > LINK_MESSAGE_MOST) {
        slave->link.closed = true;
    } else if (packet->flags & PACKET_MORE) {
        answer(slave, packet->channel);
    } else {
        if (!*channel)
            *channel = channel_new(slave->streams, slave->channels);
        channel_request(*channel, exchange->request.bytes, exchange->request.size);
        exchange->request.size = 0;
        exchange->working = true;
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

/* Records are not kept waiting for a source that has no more for now. */
static uint64_t give_turn(struct slave *slave, uint8_t number)
{
    struct exchange *exchange = &slave->exchanges[number];
    struct channel *channel = slave->channels[number];
    enum outcome outcome = channel_work(channel, clock_now_ns() + TURN_NS);

    if (outcome != OUTCOME_DONE && clock_now_ns() < exchange->deadline_ns &&
        !(outcome == OUTCOME_STARVED && channel_has_records(channel)))
        return outcome == OUTCOME_BUSY ? 0 : exchange->deadline_ns;
    channel_reply(channel, &exchange->reply);
    exchange->working = false;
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
        /* A master that asks and never listens must not fill the memory. */
        slave->link.closed |= slave->link.unsent.size > LINK_MESSAGE_MOST;
    }
    for (size_t i = 0; i < slave->channel_end; i++) {
        uint64_t due_ns = slave->exchanges[i].working ? give_turn(slave, (uint8_t)i) : UINT64_MAX;

        next_ns = MIN(next_ns, due_ns);
    }
    return next_ns;
}
