/* The generator of CAN frames, classic and FD, by ISO 11898-1:2015. */
#include "dcu/sources/test/generators.h"

/* Where in a bit the rate changes, as a share of it. */
static const double SAMPLE_POINT = 0.75;

struct sender {
    struct pen *pen;
    double bit;       /* ticks, at the present rate */
    bool level;       /* of the last bit, */
    unsigned run;     /* and how many had it */
    unsigned stuffed; /* bits so far */
    bool fd;
    uint32_t crc, polynomial;
    unsigned crc_bits;
};

static void send(struct sender *sender, bool level)
{
    pen_set(sender->pen, 0, level);
    sender->pen->now += sender->bit;
    sender->run = level == sender->level ? sender->run + 1 : 1;
    sender->level = level;
}

static void add_to_crc(struct sender *sender, bool level)
{
    bool carry = (sender->crc >> (sender->crc_bits - 1) & 1) != level;

    sender->crc = (sender->crc << 1 ^ (carry ? sender->polynomial : 0)) &
                  (uint32_t)low_bits(sender->crc_bits);
}

/* After five equal bits comes one of the other level, which only FD counts into the CRC. */
static void stuff(struct sender *sender)
{
    if (sender->run < 5)
        return;
    send(sender, !sender->level);
    sender->stuffed++;
    if (sender->fd)
        add_to_crc(sender, sender->level);
}

static void send_field(struct sender *sender, uint32_t value, unsigned bits)
{
    while (bits-- > 0) {
        stuff(sender);
        send(sender, value >> bits & 1);
        add_to_crc(sender, sender->level);
    }
}

/* The rate changes at the sample point of the bit that was just sent. */
static void switch_rate(struct sender *sender, double bit)
{
    sender->pen->now += (1 - SAMPLE_POINT) * (bit - sender->bit);
    sender->bit = bit;
}

static unsigned length_code(size_t count)
{
    static const uint8_t lengths[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64 };
    unsigned code = 0;

    while (code + 1 < COUNT_OF(lengths) && lengths[code] < count)
        code++;
    return code;
}

static void send_header(struct sender *sender, const struct can_message *message)
{
    send_field(sender, 0, 1);
    if (message->extended) {
        send_field(sender, message->id >> 18, 11);
        send_field(sender, 3, 2); /* SRR, IDE */
        send_field(sender, message->id, 18);
        send_field(sender, message->remote, 1);
    } else {
        send_field(sender, message->id, 11);
        send_field(sender, message->remote, 1);
        send_field(sender, 0, 1); /* IDE */
    }
    send_field(sender, message->fd, 1);
    if (message->fd || message->extended)
        send_field(sender, 0, 1); /* reserved */
    if (message->fd) {
        send_field(sender, message->data_bit > 0, 1);
        if (message->data_bit > 0)
            switch_rate(sender, message->data_bit);
        send_field(sender, message->passive, 1); /* ESI */
    }
    send_field(sender, length_code(message->count), 4);
}

/* The count of stuff bits in Gray code, its parity and the CRC, with a stuff bit before every 4. */
static void send_fd_crc(struct sender *sender, uint32_t flipped)
{
    uint32_t gray = sender->stuffed % 8 ^ sender->stuffed % 8 >> 1;
    uint32_t count = gray << 1 | (uint32_t)__builtin_parity(gray);

    for (unsigned i = 4; i-- > 0;)
        add_to_crc(sender, count >> i & 1);

    uint32_t field = count << sender->crc_bits | (sender->crc ^ flipped);

    for (unsigned sent = 0, bits = 4 + sender->crc_bits; sent < bits; sent++) {
        if (sent % 4 == 0)
            send(sender, !sender->level);
        send(sender, field >> (bits - 1 - sent) & 1);
    }
}

static void send_rest(struct sender *sender, const struct can_message *message)
{
    uint32_t flipped = message->damage == CAN_BAD_CRC;

    for (size_t i = 0; i < message->count && !message->remote; i++)
        send_field(sender, message->data[i], 8);
    if (message->fd) {
        send_fd_crc(sender, flipped);
    } else {
        send_field(sender, sender->crc ^ flipped, sender->crc_bits);
        stuff(sender);
    }
    send(sender, message->damage != CAN_BAD_FORM); /* the CRC's delimiter */
    switch_rate(sender, sender->pen->bit);
    send(sender, message->damage == CAN_NO_ACK);
}

uint64_t generate_can(struct pen *pen, const struct can_message *message)
{
    uint64_t start = pen_tick(pen);
    struct sender sender = {
        .pen = pen, .bit = pen->bit, .level = true, .polynomial = 0x4599, .crc_bits = 15
    };

    if (message->fd) {
        sender.fd = true;
        sender.crc_bits = message->count > 16 ? 21 : 17;
        sender.polynomial = message->count > 16 ? 0x102899 : 0x1685b;
        sender.crc = 1U << (sender.crc_bits - 1);
    }
    send_header(&sender, message);
    if (message->damage == CAN_BAD_STUFF)
        pen_hold(pen, 0, false, 6); /* another node's error flag */
    else
        send_rest(&sender, message);
    pen_hold(pen, 0, true, 1 + 7 + 3); /* a delimiter, the end of the frame, the intermission */
    return start;
}
