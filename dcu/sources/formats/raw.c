/* Bare samples of whole bytes, least significant bit first. */
#include "dcu/sources/formats/capture.h"
#include "dcu/sources/formats/sigrok_stream.h"
#include "dcu/sources/io/parallel_read.h"

/* How far the samples are searched for text. */
enum { CHECKED_BYTES = 1 << 16 };

bool raw_read(struct input *input, struct ratio rate, const struct source_options *options,
              struct error *err)
{
    struct chunk_writer *out = input->out;
    size_t sample_size = (options->raw + 7) / 8;
    struct source_info info = {
        .format = "raw samples",
        .timebase = source_sampled_timebase(input->name, rate, options, out),
        .sampled = true,
        .length = input->size > 0 && input->size % sample_size == 0 ? input->size / sample_size
                                                                    : TICK_NEVER,
    };
    size_t unchecked = CHECKED_BYTES;
    ssize_t count = 0;

    for (uint32_t id = 0; id < options->raw; id++)
        chunk_writer_declare(
            out, &(struct probe){ .name = label_printf("D%" PRIu32, id).text, .id = id });
    chunk_writer_begin(out, info, sample_size);
    do {
        if (unchecked == 0 && !input_seek_samples(input, info.length, err))
            return false;
        if (unchecked == 0)
            parallel_read_samples(input);

        size_t size = 0;
        uint8_t *room = chunk_writer_room(out, &size);

        count = input_read(input, room, unchecked > 0 ? MIN(size, unchecked) : size, err);
        if (count > 0 && unchecked > 0) {
            size = MIN(unchecked, (size_t)count);
            unchecked -= size;
            if (!sigrok_stream_check(input->name, room, size, err))
                return false;
        }
        chunk_writer_fill(out, (size_t)MAX(count, 0));
    } while (count > 0);
    if (count == 0 && out->now == 0)
        return FAIL(err, "%s holds less than one sample of %zu bytes; check --raw", input->name,
                    sample_size);
    return count == 0;
}
