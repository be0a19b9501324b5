/*
 * Saleae does not publish this layout, so all that can be checked is. Numbers are little-endian.
 *
 *   file        "<SALEAE>", u32 version, u32 100, u8 1, f64 rate, u64 Unix ms, f64 fraction,
 *               [u64 begin], [u64 end], each after a byte that says whether it is there,
 *               u64 chunks, and the chunks
 *   chunk       u64 begin, u64 end, u16 level, u64 bytes, and the runs
 *   version 1   u64 begin, end, length, rate, 1, bytes, the runs, u64 n, and an index of n times
 *               u64 sample, u64 byte, u32 level
 *   run         its length less 1, big-endian: 6 bits in the first byte, in which 0x40 says that
 *               more follow, and 7 in each other, in which 0x80 does
 *
 * Each run ends in an edge, but for the last of a chunk.
 */
#include "dcu/sources/formats/projects/sal_channel.h"

#include <string.h>

#include "dcu/sources/formats/projects/sal_meta.h"

enum { READ_BYTES = 1 << 15, RUN_BYTES_MAX = 9, INDEX_ENTRY_BYTES = 20 };
enum { GROUP = 8, GROUP_SAMPLES_MAX = GROUP * 0x40 }; /* of runs that take a byte each */
enum { VERSION_MAX = 4, TYPE_DIGITAL = 100, HEADER_BYTES_MAX = 67, CHUNK_HEADER_BYTES_MAX = 48 };

/* Brings `size` bytes to hand, or all that are left; zeros follow them. */
static bool gather(struct sal_channel *channel, size_t size, struct scanner *out, struct error *err)
{
    struct buffer *bytes = &channel->bytes;
    ssize_t count = 1;

    if (bytes->size - channel->taken < size) {
        if (channel->taken > 0)
            buffer_drop(bytes, channel->taken);
        channel->taken = 0;
        while (bytes->size < size && count > 0) {
            count = input_read(channel->input, buffer_room(bytes, READ_BYTES), READ_BYTES, err);
            bytes->size += (size_t)MAX(count, 0);
            channel->bytes_read += (size_t)MAX(count, 0);
        }
        memset(buffer_room(bytes, RUN_BYTES_MAX), 0, RUN_BYTES_MAX);
    }
    *out = (struct scanner){ .next = bytes->bytes + channel->taken,
                             .left = bytes->size - channel->taken };
    return count >= 0;
}

static bool stops_short(const struct sal_channel *channel, struct error *err)
{
    return sal_refuse(channel->input, "a channel has less than it states", err);
}

/* Passes over what has been scanned. */
static bool accept(struct sal_channel *channel, const struct scanner *in, struct error *err)
{
    channel->taken = channel->bytes.size - in->left;
    return !in->overrun || stops_short(channel, err);
}

static double scan_real(struct scanner *in)
{
    uint64_t bits = scanner_number(in, 8);
    double real = 0;

    memcpy(&real, &bits, sizeof real);
    return real;
}

static bool scan_optional(struct scanner *in, uint64_t *out)
{
    uint64_t present = scanner_number(in, 1);

    if (present)
        *out = scanner_number(in, 8);
    return present <= 1;
}

static bool read_header(struct sal_channel *channel, struct error *err)
{
    struct scanner in;

    if (!gather(channel, HEADER_BYTES_MAX, &in, err))
        return false;

    const uint8_t *sign = scanner_bytes(&in, 8);

    channel->version = (uint32_t)scanner_number(&in, 4);
    if (in.overrun || memcmp(sign, "<SALEAE>", 8) != 0)
        return sal_refuse(channel->input, "a channel does not start with <SALEAE>", err);
    if (channel->version < 1 || channel->version > VERSION_MAX)
        return FAIL(err,
                    "%s is a Saleae Logic 2 capture (.sal) with data of version %" PRIu32
                    ", and only 1 to %d can be read; " SAL_EXPORT,
                    channel->input->name, channel->version, VERSION_MAX);

    bool known = scanner_number(&in, 4) == TYPE_DIGITAL && scanner_number(&in, 1) == 1;

    channel->rate = scan_real(&in);
    channel->start_ms = scanner_number(&in, 8);
    channel->start_fraction = scan_real(&in);
    channel->end = SAL_SAMPLES_MAX;
    known = known && scan_optional(&in, &channel->begin) && scan_optional(&in, &channel->end) &&
            channel->start_fraction >= 0 && channel->start_fraction <= 1;
    channel->chunks = scanner_number(&in, 8);
    return (known || sal_refuse(channel->input, "a channel's header differs", err)) &&
           accept(channel, &in, err);
}

/* Version 1 gives a chunk's first level only in the index, after its runs. */
static bool look_up_level(struct sal_channel *channel, uint64_t *level, struct error *err)
{
    struct scanner in;

    if (channel->run_bytes > channel->chunk_bytes_max)
        return FAIL(err, "%s has a chunk of %s bytes, which is over the limit; " SAL_EXPORT,
                    channel->input->name, units_grouped(channel->run_bytes).text);
    if (!gather(channel, channel->run_bytes + 8 + INDEX_ENTRY_BYTES, &in, err))
        return false;
    scanner_bytes(&in, channel->run_bytes);

    uint64_t entries = scanner_number(&in, 8);
    uint64_t sample = scanner_number(&in, 8);
    uint64_t byte = scanner_number(&in, 8);

    *level = scanner_number(&in, 4);
    if (in.overrun)
        return stops_short(channel, err);
    return (entries > 0 && sample == 0 && byte == 0) ||
           sal_refuse(channel->input, "a chunk's index differs", err);
}

static bool skip_index(struct sal_channel *channel, struct error *err)
{
    struct scanner in;
    bool ok = gather(channel, 8, &in, err);
    uint64_t entries = scanner_number(&in, 8);

    for (ok = ok && accept(channel, &in, err); ok && entries > 0; entries--) {
        ok = gather(channel, INDEX_ENTRY_BYTES, &in, err);
        scanner_bytes(&in, INDEX_ENTRY_BYTES);
        ok = ok && accept(channel, &in, err);
    }
    return ok;
}

/* Reads up to its runs. It sets `reached` and `level` to those of its start. */
static bool enter_chunk(struct sal_channel *channel, struct error *err)
{
    struct scanner in;

    if (!gather(channel, CHUNK_HEADER_BYTES_MAX, &in, err))
        return false;

    uint64_t begin = scanner_number(&in, 8);
    uint64_t end = scanner_number(&in, 8);
    uint64_t level = 0;
    bool known = begin < end && end <= SAL_SAMPLES_MAX;

    if (channel->version == 1) {
        known &= scanner_number(&in, 8) == end - begin;
        scanner_bytes(&in, 16);
    } else {
        level = scanner_number(&in, 2);
    }
    channel->run_bytes = scanner_number(&in, 8);
    if (!accept(channel, &in, err) ||
        (channel->version == 1 && known && !look_up_level(channel, &level, err)))
        return false;
    channel->chunks--;
    channel->reached = begin;
    channel->chunk_end = end;
    channel->level = level;
    return (known && level <= 1 && channel->run_bytes > 0) ||
           sal_refuse(channel->input, "a chunk's header differs", err);
}

/* Adds the end of each run as an edge, for as many as start before `stop`. NULL if one is wrong. */
static const uint8_t *decode_runs(struct sal_channel *channel, const uint8_t *at,
                                  const uint8_t *stop, uint64_t **next)
{
    uint64_t *edge = *next;
    uint64_t sample = channel->reached;
    uint64_t end = channel->chunk_end;

    while (at < stop) {
        uint64_t length = *at++;

        if (length >= 0x40) {
            const uint8_t *last = at + RUN_BYTES_MAX - 2;

            if (length >= 0x80)
                return NULL;
            for (length -= 0x40; *at >= 0x80; length = length << 7 | (*at++ & 0x7f))
                if (at == last)
                    return NULL;
            length = length << 7 | *at++;
        }
        sample += length + 1;
        if (sample > end)
            return NULL;
        *edge++ = sample;
    }
    channel->level ^= (edge - *next) % 2;
    channel->reached = sample;
    *next = edge;
    return at;
}

static bool read_runs(struct sal_channel *channel, uint64_t **next, struct error *err)
{
    size_t most = MIN(channel->run_bytes, (size_t)(channel->edges + SAL_EDGES - *next));
    struct scanner in;

    if (!gather(channel, MIN(channel->run_bytes, most + RUN_BYTES_MAX), &in, err))
        return false;
    if (in.left < most)
        return stops_short(channel, err);

    const uint8_t *end = decode_runs(channel, in.next, in.next + most, next);
    size_t size = end ? (size_t)(end - in.next) : 0;

    if (!end || size > channel->run_bytes ||
        (size == channel->run_bytes) != (channel->reached == channel->chunk_end))
        return sal_refuse(channel->input, "the runs of a chunk do not add up", err);
    channel->run_bytes -= size;
    if (channel->run_bytes == 0) {
        --*next;
        channel->level = !channel->level;
    }
    scanner_bytes(&in, size);
    return accept(channel, &in, err) &&
           (channel->run_bytes > 0 || channel->version > 1 || skip_index(channel, err));
}

static bool next_chunk(struct sal_channel *channel, uint64_t **next, struct error *err)
{
    uint64_t reached = channel->reached;
    bool level = channel->level;
    struct scanner rest;

    if (channel->chunks == 0) {
        channel->ended = true;
        return gather(channel, 1, &rest, err) &&
               (rest.left == 0 || sal_refuse(channel->input, "more follows the last chunk", err));
    }
    if (!enter_chunk(channel, err))
        return false;
    if (channel->level != level)
        *(*next)++ = reached;
    return channel->reached == reached ||
           sal_refuse(channel->input, "a chunk does not start where the last ends", err);
}

bool sal_channel_refill(struct sal_channel *channel, struct error *err)
{
    uint64_t *next = channel->edges;
    bool ok = true;

    while (ok && !channel->ended && next < channel->edges + SAL_EDGES / 2)
        ok = channel->run_bytes > 0 ? read_runs(channel, &next, err)
                                    : next_chunk(channel, &next, err);
    *next = TICK_NEVER;
    channel->edge = channel->edges;
    return ok;
}

/* Whether the next GROUP runs take a byte each. */
static bool is_short_group(const uint8_t *at)
{
    uint64_t bytes = 0;

    memcpy(&bytes, at, GROUP);
    return (bytes & UINT64_C(0xc0c0c0c0c0c0c0c0)) == 0;
}

/* An even number of runs leaves the level as it is. A chunk's last is left for read_runs(). */
void sal_channel_mark_short_runs(struct sal_channel *channel, struct sal_marks marks)
{
    const uint8_t *first = channel->bytes.bytes + channel->taken;
    const uint8_t *stop = first + MIN(channel->bytes.size - channel->taken, channel->run_bytes);
    const uint8_t *at = first;
    uint64_t sample = channel->reached - marks.from;
    uint64_t until = MIN(marks.until, channel->chunk_end) - marks.from;

    for (; stop - at > GROUP && sample + GROUP_SAMPLES_MAX < until && is_short_group(at);
         at += GROUP) {
#pragma GCC unroll 8
        for (size_t i = 0; i < GROUP; i++) {
            sample += at[i];
            marks.bytes[(sample + i + 1) * marks.stride] ^= marks.bit;
        }
        sample += GROUP;
    }
    channel->reached = marks.from + sample;
    channel->taken += (size_t)(at - first);
    channel->run_bytes -= (size_t)(at - first);
}

bool sal_channel_open(struct sal_channel *channel, struct error *err)
{
    if (!read_header(channel, err))
        return false;
    if (channel->chunks == 0)
        return FAIL(err, "%s holds no samples; capture again", channel->input->name);
    if (!enter_chunk(channel, err))
        return false;
    channel->first = channel->reached;
    channel->first_level = channel->level;
    channel->rough_length =
        (double)(channel->chunks + 1) * (double)(channel->chunk_end - channel->first);
    return sal_channel_refill(channel, err);
}
