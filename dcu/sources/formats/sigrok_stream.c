#include "dcu/sources/formats/sigrok_stream.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { READ_BYTES = 1 << 17, LINE_BYTES_MAX = 128 };

#define RATE_LINE "META samplerate: "
#define FRAME_LINE "FRAME-BEGIN\n"

enum match { MATCH_NONE, MATCH_SO_FAR, MATCH_LINE };

struct sigrok_stream {
    struct input input;
    struct ratio rate;
    bool begun; /* the samples have */
    bool ended; /* there is no more than what is at hand */
    uint8_t *next, *end;
    uint8_t *samples_end; /* no line starts from `next` up to here */
    uint8_t bytes[READ_BYTES];
};

/* In a form, '#' stands for a whole number, '@' for a key, and '*' for any text. */
static bool fits(char form, uint8_t byte)
{
    bool digit = byte >= '0' && byte <= '9';

    return form == '#'   ? digit || byte == '-'
           : form == '@' ? digit || byte == '_' || (byte >= 'a' && byte <= 'z')
                         : byte >= ' ' && byte <= '~';
}

static enum match match_form(const char *form, const uint8_t *at, const uint8_t *end)
{
    for (const uint8_t *start = at; *form; form++) {
        if (strchr("#@*", *form))
            while (at < end && at - start < LINE_BYTES_MAX && fits(*form, *at))
                at++;
        else if (at == end)
            return MATCH_SO_FAR;
        else if (*at++ != (uint8_t)*form)
            return MATCH_NONE;
    }
    return MATCH_LINE;
}

static enum match match_line(const uint8_t *at, const uint8_t *end)
{
    static const char *const forms[] = { "META @: *\n", FRAME_LINE, "FRAME-END\n" };
    enum match match = MATCH_NONE;

    for (size_t i = 0; i < COUNT_OF(forms) && match == MATCH_NONE; i++)
        match = match_form(forms[i], at, end);
    return match;
}

/* The first place that matches at least so well, or `size`. It goes by the A of META and FRAME. */
static size_t find_line(const uint8_t *bytes, size_t size, enum match least)
{
    const uint8_t *end = bytes + size;

    for (const uint8_t *a = bytes; (a = memchr(a, 'A', (size_t)(end - a))); a++) {
        size_t place = (size_t)(a - bytes);
        size_t back = place >= 3 && a[-1] == 'T' ? 3 : place >= 2 && a[-1] == 'R' ? 2 : 0;

        if (back > 0 && match_line(a - back, end) >= least)
            return place - back;
    }
    for (size_t back = MIN(size, 3); back > 0; back--)
        if (match_line(end - back, end) >= least)
            return size - back;
    return size;
}

/* For a line after which the samples could only be given wrong times. */
static void give_up(struct sigrok_stream *self)
{
    self->ended = true;
    self->end = self->next;
}

static void take_line(struct sigrok_stream *self)
{
    const uint8_t *start = self->next;
    struct ratio rate;

    self->next = (uint8_t *)rawmemchr(start, '\n') + 1;

    char *line = memory_slice((const char *)start, (size_t)(self->next - start));

    if (self->begun && strcmp(line, FRAME_LINE) == 0) {
        chunk_writer_cut(
            self->input.out,
            "%s starts a second frame, after a pause of unknown length; capture one at a time",
            self->input.name);
        give_up(self);
    } else if (text_starts_with(line, RATE_LINE) &&
               units_parse_rate(text_trim(line + strlen(RATE_LINE)), &rate, &(struct error){ 0 })) {
        if (!self->begun) {
            self->rate = rate;
        } else if (ratio_compare(rate, self->rate) != 0) {
            chunk_writer_cut(
                self->input.out, "%s changes its sample rate to %s; measure each part alone",
                self->input.name, units_hertz(quotient_to_double(rate.num, rate.den)).text);
            give_up(self);
        }
    }
    free(line);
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
        if (match_line(self->next, self->end) == MATCH_LINE)
            take_line(self);
        else if (match_line(self->next, self->end) == MATCH_SO_FAR && !self->ended &&
                 !refill(self, err))
            return -1;
        self->samples_end = self->next + find_line(self->next, (size_t)(self->end - self->next),
                                                   self->ended ? MATCH_LINE : MATCH_SO_FAR);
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
           (head->size == 0 || match_line(head->bytes, head->bytes + head->size) == MATCH_SO_FAR))
        count = input_look_further(*input, err);
    if (count < 0 || find_line(head->bytes, head->size, MATCH_LINE) == head->size)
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
    const uint8_t *end = samples + size;

    for (const uint8_t *at = samples; (at = memchr(at, ':', (size_t)(end - at))); at++)
        if (match_form(": #.# *\n", at, end) == MATCH_LINE)
            return FAIL(err,
                        "%s has the text of analog channels among its samples; have sigrok-cli "
                        "capture only logic ones, with --channels",
                        name);
    return true;
}
