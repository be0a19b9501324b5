#include "dcu/sources/formats/sigrok_stream.h"

#include <string.h>

#include "base/memory.h"
#include "dcu/sources/io/sigrok_lines.h"

enum { READ_BYTES = 1 << 17 };

struct sigrok_stream {
    struct input input;
    struct ratio rate;
    bool begun; /* the samples have */
    bool ended; /* there is no more than what is at hand */
    uint8_t *next, *end;
    uint8_t *samples_end; /* no line starts from `next` up to here */
    uint8_t bytes[READ_BYTES];
};

/* For a line after which the samples could only be given wrong times. */
static void give_up(struct sigrok_stream *self)
{
    self->ended = true;
    self->end = self->next;
}

static void take_line(struct sigrok_stream *self)
{
    const uint8_t *start = self->next;
    size_t size = (size_t)((const uint8_t *)rawmemchr(start, '\n') + 1 - start);
    struct ratio rate;

    self->next += size;
    if (self->begun &&
        memcmp(start, SIGROK_FRAME_LINE, MIN(size, strlen(SIGROK_FRAME_LINE))) == 0) {
        chunk_writer_cut(
            self->input.out,
            "%s starts a second frame, after a pause of unknown length; capture one at a time",
            self->input.name);
        give_up(self);
    } else if (sigrok_line_rate(start, size, &rate)) {
        if (!self->begun) {
            self->rate = rate;
        } else if (ratio_compare(rate, self->rate) != 0) {
            chunk_writer_cut(
                self->input.out, "%s changes its sample rate to %s; measure each part alone",
                self->input.name, units_hertz(quotient_to_double(rate.num, rate.den)).text);
            give_up(self);
        }
    }
}

static bool refill(struct sigrok_stream *self, struct error *err)
{
    size_t kept = (size_t)(self->end - self->next);

    self->next = memmove(self->bytes, self->next, kept);

    ssize_t count = input_read(self->input.below, self->bytes + kept, READ_BYTES - kept, err);

    self->end = self->bytes + kept + MAX(count, 0);
    self->ended = count <= 0;
    return count >= 0;
}

static ssize_t read_samples(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct sigrok_stream *self = (struct sigrok_stream *)input;

    while (self->samples_end == self->next && (self->next < self->end || !self->ended)) {
        if (sigrok_line_match(self->next, self->end) == SIGROK_MATCH_LINE)
            take_line(self);
        else if (sigrok_line_match(self->next, self->end) == SIGROK_MATCH_SO_FAR && !self->ended &&
                 !refill(self, err))
            return -1;
        self->samples_end =
            self->next + sigrok_line_find(self->next, (size_t)(self->end - self->next),
                                          self->ended ? SIGROK_MATCH_LINE : SIGROK_MATCH_SO_FAR);
    }
    size = MIN(size, (size_t)(self->samples_end - self->next));
    memcpy(bytes, self->next, size);
    self->next += size;
    self->begun |= size > 0;
    return (ssize_t)size;
}

bool sigrok_stream_open(struct input **input, struct ratio *rate, struct error *err)
{
    const struct buffer *head = &(*input)->ahead;
    ssize_t count = 1;

    while (count > 0 &&
           (head->size == 0 ||
            sigrok_line_match(head->bytes, head->bytes + head->size) == SIGROK_MATCH_SO_FAR))
        count = input_look_further(*input, err);
    if (count < 0 || sigrok_line_find(head->bytes, head->size, SIGROK_MATCH_LINE) == head->size)
        return count >= 0;

    struct sigrok_stream *self = NEW(struct sigrok_stream);

    self->input = input_layer(*input, read_samples, NULL);
    self->rate = *rate;
    self->next = self->end = self->samples_end = self->bytes;
    *input = &self->input;
    count = input_look_further(*input, err);
    *rate = self->rate;
    return count >= 0;
}

bool sigrok_stream_check(const char *name, const uint8_t *samples, size_t size, struct error *err)
{
    return !sigrok_lines_have_analog(samples, size) ||
           FAIL(err,
                "%s has the text of analog channels among its samples; have sigrok-cli capture "
                "only logic ones, with --channels",
                name);
}
