/*
 * Frames over any byte stream: a socket, a pair of pipes, a serial line. A frame is
 *
 *   2 bytes  0xd5 0x50       1  flags        1  channel        2  sequence number
 *   2        payload size    2  the low half of the CRC-32 of the 8 bytes before
 *   ...      payload         4  the CRC-32 of everything before
 *
 * all little-endian. A receiver drops bytes until a sound frame starts, so it finds its place
 * again after damage; the header's own check keeps a damaged size from stalling it. Nothing here
 * waits: the owner polls the descriptors.
 */
#pragma once

#include <poll.h>

#include "base/buffer.h"

enum {
    LINK_FRAMING = 14, /* the bytes of a frame that are not payload */
    LINK_PAYLOAD_MIN = 32,
    LINK_PAYLOAD_MAX = 65535,
    LINK_MESSAGE_MAX = 256 << 20, /* a request or reply, in as many frames as it takes */
};

enum packet_flag {
    PACKET_REPLY = 1, /* from the DCU, so that a line's echo is not taken for an answer */
    PACKET_HELLO = 2, /* the handshake: version (2 bytes), largest payload (2), session (4) */
    PACKET_MORE = 4,  /* the message goes on in the next frame, which an empty one asks for */
};

struct packet {
    uint8_t flags, channel;
    uint16_t sequence;
    const uint8_t *payload;
    size_t size;
};

struct hello {
    uint16_t version, payload_max;
    uint32_t session; /* tells a new master from a repeated greeting */
};

struct link {
    int in, out; /* may be one descriptor */
    struct buffer received, unsent;
    size_t taken;         /* of `received` */
    uint64_t dropped;     /* bytes that were not part of a sound frame */
    uint64_t dropped_max; /* the link closes past that many; no limit unless the owner sets one */
    uint16_t payload_max; /* a header that claims more is damaged; the owner may lower it */
    bool spoil;           /* for the self-test: flip a bit of the next frame that is sent */
    bool closed;
};

/* Takes the descriptors over, and makes them non-blocking. */
void link_open(struct link *link, int in, int out);
void link_close(struct link *link);

/* Fills in two entries for poll(). */
void link_watch(const struct link *link, struct pollfd watch[2]);
/* Reads and writes what can be without waiting. Sets `closed` once the other side has gone. */
void link_transfer(struct link *link);
void link_send(struct link *link, const struct packet *packet);
/* The next sound frame, if any. Its payload is borrowed until link_transfer(). */
bool link_receive(struct link *link, struct packet *out);

void link_send_hello(struct link *link, uint8_t flags, const struct hello *hello);
bool packet_read_hello(const struct packet *packet, struct hello *out);
