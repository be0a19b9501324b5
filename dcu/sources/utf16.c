#include "dcu/sources/utf16.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct conversion {
    struct input input;
    struct input *below;
    struct utf16_reader reader;
    struct buffer text;
    size_t given; /* of `text` */
};

static ssize_t read_conversion(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct conversion *self = (struct conversion *)input;

    while (self->given == self->text.size) {
        uint8_t wide[1 << 14];
        ssize_t count = input_read(self->below, wide, sizeof wide, err);

        if (count <= 0)
            return count;
        self->given = self->text.size = 0;
        text_add_utf16(&self->text, &self->reader, wide, (size_t)count);
    }
    size = MIN(size, self->text.size - self->given);
    memcpy(bytes, self->text.bytes + self->given, size);
    self->given += size;
    return (ssize_t)size;
}

static void close_conversion(struct input *input)
{
    buffer_free(&((struct conversion *)input)->text);
    input_close(((struct conversion *)input)->below);
}

struct input *utf16_input(struct input *below)
{
    struct conversion *self = NEW(struct conversion);

    self->input = input_layer(below, read_conversion, close_conversion);
    self->below = below;
    return &self->input;
}
