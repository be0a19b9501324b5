#include "dcu/sources/formats/saleae_channel.h"

#include <math.h>
#include <string.h>

#include "dcu/sources/io/decimal.h"

enum { READ_BYTES = 1 << 16 };

#define REMEDY "export it again"

/* At the end of the file it gives zeros, and sets `cut`. */
static bool take_bytes(struct saleae_channel *channel, void *out, size_t size, struct error *err)
{
    struct buffer *bytes = &channel->bytes;

    while (bytes->size - channel->taken < size && !channel->cut) {
        if (channel->taken > 0)
            buffer_drop(bytes, channel->taken);
        channel->taken = 0;

        ssize_t count = input_read(channel->input, buffer_room(bytes, READ_BYTES), READ_BYTES, err);

        if (count < 0)
            return false;
        bytes->size += (size_t)count;
        channel->cut = count == 0;
    }
    if (channel->cut) {
        memset(out, 0, size);
    } else {
        memcpy(out, bytes->bytes + channel->taken, size);
        channel->taken += size;
    }
    return true;
}

#define TAKE(channel, variable, err) take_bytes(channel, &(variable), sizeof(variable), err)

bool saleae_channel_open(struct saleae_channel *channel, const struct hints *hints,
                         struct error *err)
{
    const char *name = channel->input->name;
    struct {
        char sign[8];
        uint32_t version, type;
    } header;

    channel->stretches = 1;
    channel->state = SALEAE_ABSENT;
    channel->time = -((i128)1 << 100);
    if (!TAKE(channel, header, err) ||
        (header.version == 1 && !TAKE(channel, channel->stretches, err)))
        return false;
    if (channel->cut || memcmp(header.sign, "<SALEAE>", 8) != 0)
        return FAIL(err, "%s is not a Saleae binary export, or is cut short; " REMEDY, name);
    if (header.version > 1 || header.type > 1)
        return FAIL(err,
                    "%s is a Saleae file of version %" PRIu32 " and type %" PRIu32
                    ", and only the binary exports of versions 0 and 1 can be read; in Logic 2, "
                    "choose File, Export Raw Data",
                    name, header.version, header.type);
    channel->version = header.version;
    channel->analog = header.type == 1;
    channel->comparator = comparator_for_floats(hints, channel->name);
    return true;
}

static bool to_picoseconds(const struct saleae_channel *channel, long double seconds, i128 *out,
                           struct error *err)
{
    if (!(fabsl(seconds) < 9e6L))
        return FAIL(err, "%s is damaged: it has a time of %Lg s; " REMEDY, channel->input->name,
                    seconds);
    *out = llrintl(seconds * PICOSECONDS);
    return true;
}

static bool move_to(struct saleae_channel *channel, long double seconds, enum saleae_state state,
                    struct error *err)
{
    i128 time = 0;

    if (!to_picoseconds(channel, seconds, &time, err))
        return false;
    if (time < channel->time)
        return FAIL(err, "%s is damaged: its time runs backwards, to %.12Lg s; " REMEDY,
                    channel->input->name, seconds);
    channel->time = time;
    channel->state = state;
    return true;
}

static bool enter_digital(struct saleae_channel *channel, struct error *err)
{
    uint32_t level = 0;
    double rate = 0;
    double begin = 0;
    double end = 0;

    if (!TAKE(channel, level, err) || (channel->version == 1 && !TAKE(channel, rate, err)) ||
        !TAKE(channel, begin, err) || !TAKE(channel, end, err) ||
        !TAKE(channel, channel->count, err))
        return false;
    return channel->cut ||
           (to_picoseconds(channel, (long double)end, &channel->end, err) &&
            move_to(channel, (long double)begin, level ? SALEAE_HIGH : SALEAE_LOW, err));
}

static bool enter_analog(struct saleae_channel *channel, struct error *err)
{
    double begin = 0;
    double trigger = 0;
    double rate = 0;
    uint64_t whole_rate = 0;
    uint64_t downsampling = 0;

    if (!TAKE(channel, begin, err) ||
        !(channel->version == 1 ? TAKE(channel, trigger, err) && TAKE(channel, rate, err)
                                : TAKE(channel, whole_rate, err)) ||
        !TAKE(channel, downsampling, err) || !TAKE(channel, channel->count, err))
        return false;
    if (channel->samples_max && channel->count > channel->samples_max) {
        channel->count = channel->samples_max;
        channel->stretches = 0;
    }
    channel->begin = (long double)begin;
    channel->period = downsampling / (channel->version == 1 ? (long double)rate : whole_rate);
    return channel->cut ||
           to_picoseconds(channel, channel->begin + channel->count * channel->period, &channel->end,
                          err);
}

/* Both set `*found` if the stretch has another step. */
static bool step_digital(struct saleae_channel *channel, bool *found, struct error *err)
{
    double seconds = 0;

    if (channel->done == channel->count)
        return true;
    if (!TAKE(channel, seconds, err))
        return false;
    channel->done++;
    *found = !channel->cut;
    return channel->cut || move_to(channel, (long double)seconds,
                                   channel->state == SALEAE_LOW ? SALEAE_HIGH : SALEAE_LOW, err);
}

static bool step_analog(struct saleae_channel *channel, bool *found, struct error *err)
{
    for (float value = 0; channel->done < channel->count && !*found; channel->done++) {
        if (!TAKE(channel, value, err))
            return false;
        if (channel->cut)
            return channel->done == 0 ||
                   move_to(channel, channel->begin + channel->done * channel->period,
                           channel->state, err);
        comparator_observe(&channel->comparator, (double)value);

        enum saleae_state state =
            comparator_take(&channel->comparator, (double)value) ? SALEAE_HIGH : SALEAE_LOW;

        *found = state != channel->state;
        if (*found &&
            !move_to(channel, channel->begin + channel->done * channel->period, state, err))
            return false;
    }
    return true;
}

bool saleae_channel_step(struct saleae_channel *channel, struct error *err)
{
    bool found = false;

    while (!found && !channel->cut && (channel->within || channel->stretches > 0)) {
        if (!channel->within) {
            channel->stretches--;
            channel->within = true;
            channel->done = 0;
            found = !channel->analog;
            if (!(channel->analog ? enter_analog : enter_digital)(channel, err))
                return false;
        } else if (!(channel->analog ? step_analog : step_digital)(channel, &found, err)) {
            return false;
        } else if (!found && !channel->cut) {
            channel->within = false;
            found = channel->stretches > 0 && channel->state != SALEAE_ABSENT;
            if (channel->state != SALEAE_ABSENT)
                channel->time = MAX(channel->time, channel->end);
            channel->state = found ? SALEAE_ABSENT : channel->state;
        }
    }
    channel->ended = !found || channel->cut;
    return true;
}
