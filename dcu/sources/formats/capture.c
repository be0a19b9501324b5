/* The driver for files and pipes: it takes off compression and encoding, and finds the format. */
#include "dcu/sources/formats/capture.h"

#include <string.h>
#include <sys/stat.h>

#include "dcu/sources/formats/projects/project.h"
#include "dcu/sources/formats/sigrok_stream.h"
#include "dcu/sources/formats/unsupported.h"
#include "dcu/sources/io/compression.h"
#include "dcu/sources/io/follow.h"
#include "dcu/sources/io/text_input.h"

enum { HEAD_BYTES = 4096, LAYERS_MAX = 4, FST_WRAPPER_BYTES = 17 };

static const struct capture_format *const formats[] = { &zip_format, &saleae_format,
                                                        &fst_format, &gpiomon_format,
                                                        &vcd_format, &table_format };

/* An FST may be packed as a whole: gzip, after a type byte and two lengths. */
static bool is_packed_fst(const char *head, size_t size)
{
    return size >= FST_WRAPPER_BYTES + 3 && *head == '\xfe' &&
           memcmp(head + FST_WRAPPER_BYTES, "\x1f\x8b\x08", 3) == 0;
}

/* Instruments pad their files with zero bytes, and DOS ends them with Ctrl-Z. */
bool capture_is_text(const char *head, size_t size)
{
    while (size > 0 && (head[size - 1] == '\0' || head[size - 1] == '\x1a'))
        size--;
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)head[i] < ' ' && (!head[i] || !strchr("\t\n\f\r\x1b", head[i])))
            return false;
    return size > 0;
}

void capture_ignore_rate(const char *name, const struct source_options *options,
                         struct chunk_writer *out)
{
    if (options->rate.num)
        chunk_writer_note(out, "%s has its own times, so --rate is not used; --resample samples it",
                          name);
}

static const struct capture_format *recognise(struct input *input)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognise(buffer_text(&input->ahead), input->ahead.size))
            return formats[i];
    return NULL;
}

static const struct capture_format *give_up(struct input *input, struct error *err)
{
    const char *head = buffer_text(&input->ahead);

    if (input->ahead.size == 0)
        error_set(err, "%s is empty; check the tool that wrote it", input->name);
    else if (unsupported_explain(input->name, head, input->ahead.size, err))
        return NULL;
    else if (capture_is_text(head, input->ahead.size))
        return &table_format;
    else
        error_set(err,
                  "%s is not a VCD, FST or CSV, a capture of sigrok, Logic 2, DSView or Vivado, "
                  "or gpiomon output; export one of those, or for bare samples, give --raw PROBES "
                  "and --rate RATE",
                  input->name);
    return NULL;
}

/* No format can be recognised through UTF-16. */
static bool take_off_utf16(struct input **input)
{
    enum encoding encoding = encoding_of((*input)->ahead.bytes, (*input)->ahead.size);

    if (encoding_is_wide(encoding))
        *input = text_input(*input, encoding);
    return encoding_is_wide(encoding);
}

/* Looks no further than it must, since a pipe may pause after a few bytes. */
static const struct capture_format *find_format(struct input **input, struct error *err)
{
    for (unsigned layers = 0; (*input)->ahead.size < HEAD_BYTES;) {
        struct buffer *head = &(*input)->ahead;
        ssize_t count = input_look_further(*input, err);

        if (count < 0)
            return NULL;
        if (count == 0)
            break;
        input_drop_byte_order_marks(*input);
        if (is_packed_fst(buffer_text(head), head->size))
            buffer_drop(head, FST_WRAPPER_BYTES);
        if (compression_is_around(head) && layers++ < LAYERS_MAX) {
            if (!compression_take_off(input, err))
                return NULL;
        } else if (recognise(*input)) {
            return recognise(*input);
        } else if (!compression_is_in_doubt(head) && take_off_utf16(input) &&
                   ++layers > LAYERS_MAX) {
            break;
        }
    }
    return give_up(*input, err);
}

/* The writers of these go back to fill in what they left open. */
static bool check_followed(const struct input *input, const struct capture_format *format,
                           struct error *err)
{
    return !input->followed || (format != &fst_format && format != &zip_format) ||
           FAIL(err,
                "%s is %s, which cannot be followed; %s, or leave --follow out to measure what "
                "is there",
                input->name, format == &fst_format ? "an FST" : "a zip",
                format == &fst_format ? "dump a VCD" : "wait until it is saved");
}

/* Takes `input`, which may be NULL. */
static struct input *uncover(struct input *input, const struct capture_format **format,
                             struct error *err)
{
    *format = input ? find_format(&input, err) : NULL;
    if (*format && !check_followed(input, *format, err))
        *format = NULL;
    if (*format == &zip_format)
        *format = project_open(&input, err);
    if (*format == &vcd_format || *format == &table_format || *format == &gpiomon_format)
        return text_input(input, ENCODING_UNKNOWN);
    if (*format)
        return input;
    input_close(input);
    return NULL;
}

struct input *capture_open(const char *path, struct chunk_writer *out,
                           const struct capture_format **format, struct error *err)
{
    return uncover(input_open(path, out, err), format, err);
}

/* Compression has a sign that samples are most unlikely to start with. */
static bool take_off_compression(struct input **input, struct error *err)
{
    ssize_t count = 1;

    while (count > 0 && compression_is_in_doubt(&(*input)->ahead))
        count = input_look_further(*input, err);
    return count >= 0 &&
           (!compression_is_around(&(*input)->ahead) || compression_take_off(input, err));
}

static bool read_raw(struct input **opened, const struct source_options *options, struct error *err)
{
    struct ratio rate = { 0, 1 };

    if (!take_off_compression(opened, err) || !sigrok_stream_open(opened, &rate, err))
        return false;

    struct input *input = *opened;

    if (input->ahead.size == 0)
        return FAIL(err, "%s is empty; check the tool that wrote it", input->name);

    const struct capture_format *format = recognise(input);

    if (format)
        chunk_writer_note(input->out,
                          "%s looks like %s data, but --raw takes its bytes as they are",
                          input->name, format->name);
    return raw_read(input, rate, options, err);
}

/* Tables take all hints, the others with analog channels their levels, and gpiomon its lines. */
static bool takes_hint(const struct capture_format *format, enum hint hint)
{
    if (hint == HINT_FOLLOW || format == &table_format || format == &ila_format)
        return true;
    if (format == &gpiomon_format)
        return hint == HINT_COLUMNS;
    return format && format != &sal_format && format != &dsl_format &&
           (hint == HINT_THRESHOLD || hint == HINT_HYSTERESIS);
}

static void tell_of_idle_hints(const char *name, const struct capture_format *format,
                               const struct hints *hints, struct chunk_writer *out)
{
    for (enum hint hint = 0; hint < HINTS; hint++)
        if (*hints->values[hint] && !takes_hint(format, hint))
            chunk_writer_note(out, "%s is read as %s, so --%s is not used", name,
                              format ? format->name : "raw samples", hint_names[hint]);
}

static bool run(const char *path, const struct source_options *options, struct chunk_writer *out,
                struct error *err)
{
    const struct capture_format *format = NULL;
    bool follows = *options->hints.values[HINT_FOLLOW];
    struct stat status;

    if (!options->raw && strcmp(path, "-") != 0 && stat(path, &status) == 0 &&
        S_ISDIR(status.st_mode)) {
        if (follows)
            return FAIL(err, "%s is a folder, which cannot be followed; name a file in it", path);
        tell_of_idle_hints(path, &saleae_format, &options->hints, out);
        return saleae_read_folder(path, options, out, err);
    }

    struct input *input = follows ? follow_open(path, out, err) : input_open(path, out, err);

    if (!options->raw)
        input = uncover(input, &format, err);
    if (!input)
        return false;
    tell_of_idle_hints(input->name, format, &options->hints, out);

    bool ok = format ? format->read(input, options, err) : read_raw(&input, options, err);

    input_close(input);
    return ok;
}

const struct source_driver capture_driver = { .scheme = "file", .kind = SOURCE_FILE, .run = run };
