/* The driver for files and pipes: it takes off compression and UTF-16, and finds the format. */
#include "dcu/sources/capture.h"

#include <string.h>

#include "dcu/sources/inflate.h"
#include "dcu/sources/utf16.h"

enum { HEAD_BYTES = 4096, LAYERS_MOST = 4 };

static const struct capture_format *const formats[] = { &sigrok_format, &vcd_format };

static bool is_gzip(const char *head, size_t size)
{
    return size >= 3 && memcmp(head, "\x1f\x8b\x08", 3) == 0;
}

static const struct capture_format *recognise(struct input *input)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognise(buffer_text(&input->ahead), input->ahead.size))
            return formats[i];
    return NULL;
}

/* Looks no further than it must, since a pipe may pause after a few bytes. */
static const struct capture_format *find_format(struct input **input, struct error *err)
{
    for (unsigned layers = 0; (*input)->ahead.size < HEAD_BYTES;) {
        ssize_t count = input_look_further(*input, err);

        if (count < 0)
            return NULL;
        if (count == 0)
            break;
        if (is_gzip(buffer_text(&(*input)->ahead), (*input)->ahead.size) && layers++ < LAYERS_MOST)
            *input = inflate_input(*input, true);
        else if (utf16_is_marked(*input) && layers++ < LAYERS_MOST)
            *input = utf16_input(*input);
        else if (recognise(*input))
            return recognise(*input);
    }
    if ((*input)->ahead.size == 0)
        error_set(err, "%s is empty; check the tool that wrote it", (*input)->name);
    else
        error_set(err,
                  "%s is not a sigrok session (.sr) or a VCD; for bare samples, give --raw PROBES "
                  "and --rate RATE",
                  (*input)->name);
    return NULL;
}

static bool read_raw(struct input *input, const struct source_options *options, struct error *err)
{
    if (input_look_further(input, err) < 0)
        return false;
    if (input->ahead.size == 0)
        return FAIL(err, "%s is empty; check the tool that wrote it", input->name);

    const struct capture_format *format = recognise(input);

    if (format || is_gzip(buffer_text(&input->ahead), input->ahead.size))
        outlet_note(input->out, "%s looks like %s data, but --raw takes its bytes as they are",
                    input->name, format ? format->name : "gzip");
    return raw_read(input, options, err);
}

static bool run(const char *path, const struct source_options *options, struct outlet *out,
                struct error *err)
{
    struct input *input = input_open(path, out, err);
    bool sound = false;

    if (input && options->raw) {
        sound = read_raw(input, options, err);
    } else if (input) {
        const struct capture_format *format = find_format(&input, err);

        sound = format && format->read(input, options, err);
    }
    input_close(input);
    return sound;
}

static enum source_kind kind(const char *path)
{
    return input_is_file(path) ? SOURCE_FILE : SOURCE_PIPE;
}

const struct source_driver capture_driver = { .scheme = "file", .kind = kind, .run = run };
