/*
 * CAN, classic and FD, after ISO 11898-1:2015. Bits are read in step with each fall, freed of stuff
 * bits, and gathered into the parts of a frame. After an error it waits for the bus to be idle.
 *
 * From one fall to the next the line rises just once, so bits are read in arrears from the time of
 * that rise: at the next fall, or when a part of the frame is due to end.
 */
#include <math.h>

#include "dcu/engine/buses/decoder.h"

#define SAMPLE_POINT 0.7
/* The bit rate switches at the sender's sample point, which may be anywhere between these. */
#define SWITCH_EARLIEST 0.5
#define SWITCH_LATEST 0.91
#define SWITCH_USUAL 0.8
#define IDLE_BITS 9.5 /* ten, each known by its middle */
#define ROUNDING 1e-6 /* keeps a whole number of ticks from coming out just under it */

enum { RUN_MAX = 5, FIXED_STUFF_EVERY = 4, CHECKED_END_BITS = 6, TIMED_BITS_MIN = 8 };

/* In the order in which they come; up to CRC they have stuff bits. */
enum part {
    START,
    BASE_ID,   /* and then RTR, RRS or SRR, and IDE */
    EXTENSION, /* and then RTR or RRS */
    FORMAT,    /* FDF, which a classic frame has as r0 or r1 */
    RESERVED,
    RATE_SWITCH,
    ERROR_STATE,
    LENGTH,
    DATA,
    STUFF_COUNT,
    CRC,
    CRC_DELIMITER,
    ACK_SLOT,
    ACK_DELIMITER,
    END_OF_FRAME,
    TAIL, /* the last bit, which may be dominant */
};

enum { CRC_15, CRC_17, CRC_21, CRCS };

static const struct {
    unsigned bits;
    uint32_t polynomial;
} crc_kinds[CRCS] = { { 15, 0x4599 }, { 17, 0x1685b }, { 21, 0x102899 } };

/* Falls at one bit rate: the first and the last, and how many bits were read before each. */
struct stretch {
    uint64_t first, last;
    unsigned first_place, last_place;
};

struct frame {
    enum part part;
    unsigned left;  /* of the part's bits */
    uint32_t value; /* of those so far */
    unsigned place; /* bits read, stuff bits too */

    bool level;          /* of the last bit */
    unsigned run;        /* of equal bits; in an FD frame's CRC field, since the fixed stuff bit */
    unsigned stuff_bits; /* before that field */
    uint32_t crcs[CRCS];

    uint32_t id;
    bool extended, remote, fd, fast;
    bool has_slack; /* an FD frame's acknowledge may be a bit late, or a bit longer */
    unsigned bytes;
    struct stretch stretches[2]; /* by timing */
};

struct can {
    struct bus bus;
    double bit_ticks[2];         /* by `fast` */
    uint64_t idle_at;            /* from when a fall starts a frame */
    uint64_t synced_at, rose_at; /* the last fall; the rise after it, or TICK_NEVER */
    double offset;               /* from that fall to the sample point of the next bit */
    uint64_t reading;            /* the tick at which that is read */
    struct frame frame;
};

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct can *can = module->state;
    const struct bus_config *config = bus_set_up(module, in, err);

    if (!config)
        return false;
    for (size_t i = 0; i < 2; i++) {
        struct ratio bit = config->settings[config->settings[i].num ? i : CAN_BITRATE];

        can->bit_ticks[i] = quotient_to_double(bit.num, bit.den);
    }
    module_listen(module, CAN_RX, MODULE_EDGES);
    return true;
}

static void await_idle(struct can *can)
{
    can->idle_at = add_saturating(can->bus.module->now, (uint64_t)(IDLE_BITS * can->bit_ticks[0]));
}

static void start(struct module *module)
{
    bus_start(module);
    await_idle(module->state);
}

static uint64_t tick_at(const struct can *can, double offset)
{
    return add_saturating(can->synced_at, (uint64_t)(int64_t)(offset + ROUNDING));
}

static void expect(struct frame *frame, enum part part, unsigned bits)
{
    frame->part = part;
    frame->left = bits;
    frame->value = 0;
}

static void give_up(struct can *can, enum bus_error error)
{
    bus_fault(&can->bus, error);
    bus_end(&can->bus, can->bus.module->now);
}

static size_t crc_kind(const struct frame *frame)
{
    if (!frame->fd)
        return CRC_15;
    return frame->bytes <= 16 ? CRC_17 : CRC_21;
}

static inline void add_to_crc(struct frame *frame, size_t kind, bool bit)
{
    uint32_t differs = (frame->crcs[kind] >> (crc_kinds[kind].bits - 1) & 1) ^ bit;

    frame->crcs[kind] = frame->crcs[kind] << 1 ^ (-differs & crc_kinds[kind].polynomial);
}

/* These take in stuff bits too. They are kept until a frame proves to be a classic one. */
static inline void add_to_fd_crcs(struct frame *frame, bool bit)
{
    if (frame->part <= FORMAT || frame->fd) {
        add_to_crc(frame, CRC_17, bit);
        add_to_crc(frame, CRC_21, bit);
    }
}

static void take_format(struct can *can, bool fd)
{
    struct frame *frame = &can->frame;

    frame->fd = fd;
    frame->remote &= !fd;
    bus_give(&can->bus, CAN_ID, frame->id);
    bus_give(&can->bus, CAN_EXTENDED, frame->extended);
    bus_give(&can->bus, CAN_REMOTE, frame->remote);
    bus_give(&can->bus, CAN_FD, fd);
    if (fd || frame->extended)
        expect(frame, RESERVED, 1);
    else
        expect(frame, LENGTH, 4);
}

static void expect_data_or_crc(struct can *can)
{
    struct frame *frame = &can->frame;

    if (can->bus.index < frame->bytes) {
        expect(frame, DATA, 8);
    } else if (frame->fd) {
        expect(frame, STUFF_COUNT, 4);
        frame->run = FIXED_STUFF_EVERY;
    } else {
        expect(frame, CRC, crc_kinds[CRC_15].bits);
    }
}

static void take_length(struct can *can, unsigned code)
{
    static const uint8_t fd_bytes[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64 };
    struct frame *frame = &can->frame;

    if (!frame->remote)
        frame->bytes = frame->fd ? fd_bytes[code] : MIN(code, 8);
    expect_data_or_crc(can);
}

/* The number of stuff bits, modulo 8, in Gray code with even parity. */
static void take_stuff_count(struct can *can, unsigned code)
{
    struct frame *frame = &can->frame;
    unsigned gray = frame->stuff_bits % 8 ^ frame->stuff_bits % 8 >> 1;

    if (code != (gray << 1 | (unsigned)__builtin_parity(gray)))
        bus_fault(&can->bus, BUS_CRC);
    expect(frame, CRC, crc_kinds[crc_kind(frame)].bits);
}

static void take_header(struct can *can, uint32_t value)
{
    struct frame *frame = &can->frame;

    switch (frame->part) {
    case START:
        bus_confirm(&can->bus);
        expect(frame, BASE_ID, 13);
        break;
    case BASE_ID:
        frame->id = value >> 2;
        frame->remote = value & 2;
        frame->extended = value & 1;
        expect(frame, frame->extended ? EXTENSION : FORMAT, frame->extended ? 19 : 1);
        break;
    case EXTENSION:
        frame->id = frame->id << 18 | value >> 1;
        frame->remote = value & 1;
        expect(frame, FORMAT, 1);
        break;
    case FORMAT:
        take_format(can, value);
        break;
    case RESERVED:
        expect(frame, frame->fd ? RATE_SWITCH : LENGTH, frame->fd ? 1 : 4);
        if (frame->fd && value)
            give_up(can, BUS_FORM);
        break;
    case RATE_SWITCH:
        frame->fast = value;
        expect(frame, ERROR_STATE, 1);
        break;
    default:
        expect(frame, LENGTH, 4);
    }
}

static void take_body(struct can *can, uint32_t value)
{
    struct frame *frame = &can->frame;
    size_t kind = crc_kind(frame);

    if (frame->part == LENGTH) {
        take_length(can, value);
    } else if (frame->part == DATA) {
        bus_word(&can->bus, value, 0);
        expect_data_or_crc(can);
    } else if (frame->part == STUFF_COUNT) {
        take_stuff_count(can, value);
    } else {
        if (frame->crcs[kind] & low_bits(crc_kinds[kind].bits))
            bus_fault(&can->bus, BUS_CRC);
        expect(frame, CRC_DELIMITER, 1);
    }
}

static void observe_rates(struct can *can)
{
    for (size_t i = 0; i < 2 && can->bus.carried.transfer.error == BUS_OK; i++) {
        const struct stretch *stretch = &can->frame.stretches[i];
        unsigned bits = stretch->last_place - stretch->first_place;

        if (bits >= TIMED_BITS_MIN)
            bus_observe(&can->bus, i, stretch->first, stretch->last, bits);
    }
}

static void take_trailer_bit(struct can *can, bool recessive)
{
    struct frame *frame = &can->frame;
    bool is_other = recessive == (frame->part == ACK_SLOT);

    if (is_other && frame->has_slack && frame->part <= ACK_DELIMITER) {
        frame->has_slack = false;
    } else if (frame->part == ACK_SLOT) {
        bus_fault(&can->bus, recessive ? BUS_ACK : BUS_OK);
        frame->has_slack = frame->fd && !recessive;
        expect(frame, ACK_DELIMITER, 1);
    } else if (is_other) {
        give_up(can, BUS_FORM);
    } else if (frame->part == CRC_DELIMITER) {
        observe_rates(can);
        frame->fast = false;
        frame->has_slack = frame->fd;
        expect(frame, ACK_SLOT, 1);
    } else if (frame->part == ACK_DELIMITER) {
        expect(frame, END_OF_FRAME, CHECKED_END_BITS);
    } else if (--frame->left == 0) {
        bus_settle(&can->bus);
        expect(frame, TAIL, 1);
    }
}

/* Whether the bit is a stuff bit, which it then checks. One may follow a classic frame's CRC. */
static bool take_stuff_bit(struct can *can, bool bit)
{
    struct frame *frame = &can->frame;
    bool fixed = frame->fd && frame->part >= STUFF_COUNT;
    bool repeats = bit == frame->level;
    bool is_stuff = fixed ? frame->part <= CRC && frame->run == FIXED_STUFF_EVERY
                          : frame->part <= CRC_DELIMITER && frame->run == RUN_MAX;

    frame->level = bit;
    if (!is_stuff) {
        frame->run = (repeats | fixed) * frame->run + 1;
        return false;
    }
    frame->run = !fixed;
    if (repeats) {
        give_up(can, fixed ? BUS_FORM : BUS_STUFF);
    } else if (!fixed) {
        frame->stuff_bits++;
        add_to_fd_crcs(frame, bit);
    }
    return true;
}

static void take_bit(struct can *can, bool bit)
{
    struct frame *frame = &can->frame;

    frame->place++;
    if (take_stuff_bit(can, bit))
        return;
    if (frame->part > CRC) {
        take_trailer_bit(can, bit);
        return;
    }
    add_to_crc(frame, CRC_15, bit);
    add_to_fd_crcs(frame, bit);
    frame->value = frame->value << 1 | bit;
    if (--frame->left > 0)
        return;
    if (frame->part < LENGTH)
        take_header(can, frame->value);
    else
        take_body(can, frame->value);
}

/*
 * Where the fast part starts is the sender's secret, but its first bit is dominant unless the
 * sender is error-passive. So that bit is not read before it must have begun, and its fall puts
 * the reading right.
 */
static void await_next_bit(struct can *can)
{
    const struct frame *frame = &can->frame;
    double slow = can->bit_ticks[0];
    double fast = can->bit_ticks[1];

    if (frame->part == ERROR_STATE && frame->fast) {
        double latest_start = can->offset + (SWITCH_LATEST - SAMPLE_POINT) * (slow - fast) +
                              (1 - SAMPLE_POINT) * fast;

        can->offset += (SWITCH_USUAL - SAMPLE_POINT) * (slow - fast) + fast;
        can->reading = tick_at(can, MAX(can->offset, latest_start));
        return;
    }
    can->offset += can->bit_ticks[frame->fast];
    if (frame->part == RATE_SWITCH)
        can->reading = tick_at(can, can->offset - (SAMPLE_POINT - SWITCH_EARLIEST) * slow);
    else
        can->reading =
            tick_at(can, can->offset + (frame->part == TAIL ? (1 - SAMPLE_POINT) * slow : 0));
}

static bool is_a_reading(const struct can *can, uint64_t tick)
{
    double bit = can->bit_ticks[can->frame.fast];
    double bits = ceil(((double)(tick - can->synced_at) - can->offset - ROUNDING) / bit);

    return tick_at(can, can->offset + bits * bit) == tick;
}

/*
 * Takes the bits up to now. At few ticks a bit, a fall can come at the very tick of a reading. The
 * sender is then ahead: that is the next bit's fall, and a rise at a reading is the next bit's too.
 * But the acknowledge comes from afar, and so is late.
 */
static void catch_up(struct can *can, bool falls)
{
    struct bus *bus = &can->bus;
    uint64_t now = bus->module->now;

    while (bus->open && can->reading <= now) {
        bool level = can->reading >= can->rose_at;

        if (can->reading == can->rose_at && falls && is_a_reading(can, now))
            level = false;
        if (can->frame.part == ACK_SLOT && falls && can->reading == now)
            return;
        if (can->frame.part == TAIL) {
            bus_end(bus, now);
        } else if (can->frame.part == START && level) {
            bus_end(bus, now);
            can->idle_at = now;
        } else {
            take_bit(can, level);
            await_next_bit(can);
        }
    }
}

static void await_end_of_part(struct can *can)
{
    const struct frame *frame = &can->frame;
    uint64_t last = tick_at(can, can->offset + (frame->left - 1) * can->bit_ticks[frame->fast]);

    can->bus.module->deadline = !can->bus.open ? TICK_NEVER : frame->left > 1 ? last : can->reading;
}

static void begin_frame(struct can *can)
{
    bus_begin(&can->bus, can->bus.module->now);
    can->frame = (struct frame){ .left = 1,
                                 .level = true,
                                 .crcs = { [CRC_17] = 1U << 16, [CRC_21] = 1U << 20 } };
}

static void synchronize(struct can *can)
{
    struct frame *frame = &can->frame;
    struct stretch *stretch = &frame->stretches[frame->fast];

    can->synced_at = can->bus.module->now;
    can->offset = SAMPLE_POINT * can->bit_ticks[frame->fast];
    can->reading = tick_at(can, can->offset);
    if (frame->place == 0 || (frame->fast && stretch->last_place == 0))
        *stretch = (struct stretch){ .first = can->synced_at, .first_place = frame->place };
    stretch->last = can->synced_at;
    stretch->last_place = frame->place;
}

static void fall(struct can *can)
{
    struct bus *bus = &can->bus;

    catch_up(can, true);
    if (bus->open && can->frame.part == TAIL)
        bus_end(bus, bus->module->now);
    if (!bus->open && bus->module->now >= can->idle_at && bus_has_edge(bus, CAN_RX))
        begin_frame(can);
    if (bus->open)
        synchronize(can);
    can->idle_at = can->rose_at = TICK_NEVER;
    await_end_of_part(can);
}

static void step(struct module *module)
{
    struct can *can = module->state;

    if (!module_level(module, CAN_RX)) {
        fall(can);
        return;
    }
    can->rose_at = module->now;
    await_idle(can);
    if (module->deadline == TICK_NEVER) {
        catch_up(can, false);
        await_end_of_part(can);
    }
}

/* Where there is an edge too, the step does the work. */
static void wake(struct module *module)
{
    if (module_level(module, CAN_RX) != module_level_in(module, CAN_RX, module->row_before))
        return;
    catch_up(module->state, false);
    await_end_of_part(module->state);
}

const struct module_class CAN_MODULE = {
    BUS_MODULE(struct can, CAN_FD + 1),
    .set_up = set_up,
    .start = start,
    .step = step,
    .wake = wake,
};
