#include "isa/link/link.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { SYNC = 0x50d5, HEADER = 10, TRAILER = LINK_FRAMING - HEADER, READ_SIZE = 1 << 17 };

static uint32_t checksum(const uint8_t *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, bytes, size);
}

void link_open(struct link *link, int in, int out)
{
    *link = (struct link){
        .in = in, .out = out, .dropped_max = UINT64_MAX, .payload_max = LINK_PAYLOAD_MAX
    };
    fcntl(in, F_SETFL, fcntl(in, F_GETFL) | O_NONBLOCK);
    fcntl(out, F_SETFL, fcntl(out, F_GETFL) | O_NONBLOCK);
}

void link_close(struct link *link)
{
    if (link->out != link->in)
        close(link->out);
    close(link->in);
    buffer_free(&link->received);
    buffer_free(&link->unsent);
}

void link_watch(const struct link *link, struct pollfd watch[2])
{
    watch[0] = (struct pollfd){ .fd = link->in, .events = POLLIN };
    watch[1] = (struct pollfd){ .fd = link->unsent.size ? link->out : -1, .events = POLLOUT };
}

static bool must_wait(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static void write_unsent(struct link *link)
{
    if (link->unsent.size == 0)
        return;

    ssize_t written = write(link->out, link->unsent.bytes, link->unsent.size);

    if (written >= 0)
        buffer_drop(&link->unsent, (size_t)written);
    else if (!must_wait())
        link->closed = true;
}

void link_transfer(struct link *link)
{
    write_unsent(link);
    buffer_drop(&link->received, link->taken);
    link->taken = 0;

    ssize_t size = read(link->in, buffer_room(&link->received, READ_SIZE), READ_SIZE);

    if (size > 0)
        link->received.size += (size_t)size;
    else if (size == 0 || !must_wait())
        link->closed = true;
}

void link_send(struct link *link, const struct packet *packet)
{
    struct buffer *out = &link->unsent;
    size_t start = out->size;

    buffer_add_number(out, SYNC, 2);
    buffer_add_number(out, packet->flags, 1);
    buffer_add_number(out, packet->channel, 1);
    buffer_add_number(out, packet->sequence, 2);
    buffer_add_number(out, packet->size, 2);
    buffer_add_number(out, checksum(out->bytes + start, out->size - start), 2);
    buffer_add(out, packet->payload, packet->size);
    buffer_add_number(out, checksum(out->bytes + start, out->size - start), TRAILER);
    out->bytes[start + HEADER + packet->size / 2] ^= link->spoil;
    link->spoil = false;
    write_unsent(link);
}

static bool is_header(const struct link *link, const uint8_t *bytes)
{
    return load_little_endian(bytes, 2) == SYNC &&
           load_little_endian(bytes + 6, 2) <= link->payload_max &&
           load_little_endian(bytes + 8, 2) == (uint16_t)checksum(bytes, 8);
}

bool link_receive(struct link *link, struct packet *out)
{
    for (; link->received.size - link->taken >= HEADER; link->taken++, link->dropped++) {
        const uint8_t *frame = link->received.bytes + link->taken;

        if (link->dropped > link->dropped_max) {
            link->closed = true;
            return false;
        }
        if (!is_header(link, frame))
            continue;

        size_t size = HEADER + load_little_endian(frame + 6, 2);

        if (link->received.size - link->taken < size + TRAILER)
            return false;
        if (load_little_endian(frame + size, TRAILER) != checksum(frame, size))
            continue;
        *out = (struct packet){ .flags = frame[2],
                                .channel = frame[3],
                                .sequence = (uint16_t)load_little_endian(frame + 4, 2),
                                .payload = frame + HEADER,
                                .size = size - HEADER };
        link->taken += size + TRAILER;
        return true;
    }
    return false;
}

void link_send_hello(struct link *link, uint8_t flags, const struct hello *hello)
{
    uint8_t payload[8];

    store_little_endian(payload, hello->version, 2);
    store_little_endian(payload + 2, hello->payload_max, 2);
    store_little_endian(payload + 4, hello->session, 4);
    link_send(link, &(struct packet){ .flags = flags | PACKET_HELLO,
                                      .payload = payload,
                                      .size = sizeof payload });
}

bool packet_read_hello(const struct packet *packet, struct hello *out)
{
    struct scanner in = { .next = packet->payload, .left = packet->size };

    out->version = (uint16_t)scanner_number(&in, 2);
    out->payload_max = (uint16_t)scanner_number(&in, 2);
    out->session = (uint32_t)scanner_number(&in, 4);
    return (packet->flags & PACKET_HELLO) && !in.overrun && out->payload_max >= LINK_PAYLOAD_MIN;
}
