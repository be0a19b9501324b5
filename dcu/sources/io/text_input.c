#include "dcu/sources/io/text_input.h"

#include <string.h>

#include "base/memory.h"

struct conversion {
    struct input input;
    enum encoding encoding;
    struct buffer raw, text;
    size_t given; /* of `text` */
};

/* Turns what it can of `raw` into `text`. */
static bool convert(struct conversion *self, bool ended, struct error *err)
{
    struct buffer *raw = &self->raw;

    if (self->encoding == ENCODING_UNKNOWN) {
        size_t ascii = encoding_ascii_length(raw->bytes, raw->size);

        if (!ended && raw->size - ascii < ENCODING_SAMPLE_BYTES &&
            !strpbrk(buffer_text(raw) + ascii, "\r\n")) {
            buffer_add(&self->text, raw->bytes, ascii);
            buffer_drop(raw, ascii);
            return true;
        }
        self->encoding = encoding_of(raw->bytes, raw->size);
    }
    return encoding_convert(self->encoding, raw, &self->text) ||
           FAIL(err, "%s: this system cannot convert its text; save it as UTF-8", self->input.name);
}

static ssize_t read_conversion(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct conversion *self = (struct conversion *)input;

    while (self->given == self->text.size) {
        ssize_t count = input_read(self->input.below, bytes, size, err);

        if (count < 0 || self->encoding == ENCODING_UTF8 ||
            (self->raw.size == 0 && !encoding_is_wide(self->encoding) &&
             encoding_ascii_length(bytes, (size_t)count) == (size_t)count))
            return count;
        buffer_add(&self->raw, bytes, (size_t)count);
        self->given = self->text.size = 0;
        if (!convert(self, count == 0, err))
            return -1;
        if (count == 0 && self->text.size == 0)
            return 0;
    }
    size = MIN(size, self->text.size - self->given);
    memcpy(bytes, self->text.bytes + self->given, size);
    self->given += size;
    return (ssize_t)size;
}

static void close_conversion(struct input *input)
{
    struct conversion *self = (struct conversion *)input;

    buffer_free(&self->raw);
    buffer_free(&self->text);
}

struct input *text_input(struct input *below, enum encoding encoding)
{
    struct conversion *self = NEW(struct conversion);

    self->input = input_layer(below, read_conversion, close_conversion);
    self->encoding = encoding;
    return &self->input;
}
