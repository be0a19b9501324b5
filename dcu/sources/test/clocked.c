/* The generators of Arm's AXI4-Stream (IHI 0051), APB (IHI 0024) and AXI4 (IHI 0022). */
#include "dcu/sources/test/generators.h"

/* Returns the tick of its rise. */
static uint64_t cycle(struct pen *pen)
{
    pen_hold(pen, 0, false, 0.5);

    uint64_t rise = pen_tick(pen);

    pen_hold(pen, 0, true, 0.5);
    return rise;
}

void generate_cycles(struct pen *pen, unsigned count)
{
    while (count-- > 0)
        cycle(pen);
}

/* Raises `valid`, and after the stalls `ready`. Returns the tick at which both are seen. */
static uint64_t handshake(struct pen *pen, unsigned valid, unsigned ready, unsigned stalls)
{
    pen_set(pen, valid, true);
    generate_cycles(pen, stalls);
    pen_set(pen, ready, true);

    uint64_t tick = cycle(pen);

    pen_set(pen, valid, false);
    pen_set(pen, ready, false);
    return tick;
}

uint64_t generate_stream(struct pen *pen, const struct stream_packet *packet)
{
    uint64_t start = (uint64_t)(pen->now + 0.5 * pen->bit);

    for (size_t i = 0; i < packet->count; i++) {
        bool unstable = packet->unstable && i == 0 && packet->stalls > 0;

        pen_set(pen, STREAM_DRAWN_LAST, i + 1 == packet->count);
        if (unstable) {
            pen_set(pen, STREAM_DRAWN_VALID, true);
            pen_set_word(pen, STREAM_DRAWN_DATA, 8, packet->data[i] ^ 1U);
            cycle(pen);
        }
        pen_set_word(pen, STREAM_DRAWN_DATA, 8, packet->data[i]);
        handshake(pen, STREAM_DRAWN_VALID, STREAM_DRAWN_READY, packet->stalls - unstable);
    }
    pen_set(pen, STREAM_DRAWN_LAST, false);
    return start;
}

uint64_t generate_apb(struct pen *pen, const struct apb_access *access)
{
    pen_set(pen, APB_DRAWN_SEL, true);
    pen_set(pen, APB_DRAWN_WRITE, !access->read);
    pen_set_word(pen, APB_DRAWN_ADDR, 16, access->address);
    if (!access->read)
        pen_set_word(pen, APB_DRAWN_WDATA, 16, access->data);

    uint64_t start = cycle(pen);

    pen_set(pen, APB_DRAWN_ENABLE, true);
    generate_cycles(pen, access->waits);
    pen_set(pen, APB_DRAWN_SLVERR, access->failed);
    if (access->read)
        pen_set_word(pen, APB_DRAWN_RDATA, 16, access->data);
    handshake(pen, APB_DRAWN_ENABLE, APB_DRAWN_READY, 0);
    pen_set(pen, APB_DRAWN_SEL, false);
    pen_set(pen, APB_DRAWN_SLVERR, false);
    return start;
}

uint64_t generate_axi_request(struct pen *pen, const struct axi_burst *burst)
{
    pen_set_word(pen, AXI_DRAWN_ADDR, 16, burst->address);
    pen_set_word(pen, AXI_DRAWN_AID, 4, burst->id);
    pen_set_word(pen, AXI_DRAWN_LEN, 8, burst->beats - 1);

    uint64_t tick = handshake(pen, AXI_DRAWN_AVALID, AXI_DRAWN_AREADY, burst->stalls);

    for (unsigned beat = 1; burst->write && beat <= burst->beats; beat++) {
        pen_set(pen, AXI_DRAWN_LAST, beat == burst->beats);
        handshake(pen, AXI_DRAWN_WVALID, AXI_DRAWN_WREADY, 0);
    }
    pen_set(pen, AXI_DRAWN_LAST, false);
    return tick;
}

uint64_t generate_axi_answer(struct pen *pen, const struct axi_burst *burst)
{
    uint64_t tick = 0;

    pen_set_word(pen, AXI_DRAWN_ANSWER_ID, 4, burst->id);
    pen_set_word(pen, AXI_DRAWN_RESP, 2, burst->response);
    for (unsigned left = burst->write ? 1 : burst->beats; left > 0; left--) {
        pen_set(pen, AXI_DRAWN_LAST, !burst->write && left == 1);
        tick = handshake(pen, AXI_DRAWN_ANSWER_VALID, AXI_DRAWN_ANSWER_READY, burst->stalls);
    }
    pen_set(pen, AXI_DRAWN_LAST, false);
    return tick;
}
