#include "isa/transfer.h"

static const struct {
    const char *name;
    bool garbling;
} errors[BUS_ERRORS] = {
    [BUS_CUT] = { .name = "cut" },
    [BUS_BREAK] = { .name = "break", .garbling = true },
    [BUS_FRAMING] = { .name = "framing", .garbling = true },
    [BUS_PARITY] = { .name = "parity", .garbling = true },
    [BUS_PARTIAL] = { .name = "partial" },
    [BUS_NACK] = { .name = "nack" },
    [BUS_STUFF] = { .name = "stuff", .garbling = true },
    [BUS_FORM] = { .name = "form", .garbling = true },
    [BUS_CRC] = { .name = "crc", .garbling = true },
    [BUS_ACK] = { .name = "ack" },
    [BUS_UNSTABLE] = { .name = "unstable" },
    [BUS_SLAVE] = { .name = "slave" },
    [BUS_DECODE] = { .name = "decode" },
    [BUS_UNKNOWN] = { .name = "unknown" },
};

const char *bus_error_name(enum bus_error error)
{
    return errors[error].name;
}

bool bus_error_is_garbling(enum bus_error error)
{
    return errors[error].garbling;
}

void transfer_add_words(struct buffer *out, const struct transfer *transfer, size_t lane)
{
    size_t digits = (transfer->word_bits + 3U) / 4;
    size_t size = transfer_word_size(transfer);
    const uint8_t *word = transfer->words[lane];

    if (transfer->word_count == 0)
        return;

    uint8_t *at = buffer_room(out, transfer->word_count * (digits + 1));

    for (size_t left = transfer->word_count; left > 0; left--, word += size) {
        for (size_t digit = digits; digit-- > 0;)
            *at++ = (uint8_t) "0123456789abcdef"[word[digit / 2] >> digit % 2 * 4 & 15];
        *at++ = ' ';
    }
    out->size = (size_t)(at - 1 - out->bytes);
}

/* Whether a is less than b, once each has had `slack` ticks added. */
static bool is_less(struct timed a, struct timed b, int slack)
{
    return ((i128)a.ticks + slack) * b.parts < ((i128)b.ticks + slack) * a.parts;
}

/* Each is known only to a tick, so the extremes are those that are most surely short, and long. */
void bus_timing_add(struct bus_timing *total, const struct bus_timing *part)
{
    if (part->count == 0)
        return;
    if (total->count == 0 || is_less(part->min, total->min, 1))
        total->min = part->min;
    if (total->count == 0 || is_less(total->max, part->max, -1))
        total->max = part->max;
    total->count += part->count;
}
