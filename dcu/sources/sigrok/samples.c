#include "dcu/sources/sigrok/samples.h"

#include <string.h>

#include "dcu/sources/io/sigrok_lines.h"

bool sigrok_samples_sift(struct sigrok_samples *samples, uint64_t rate)
{
    struct buffer *all = &samples->bytes;

    while (samples->ready < all->size) {
        samples->ready += sigrok_line_find(all->bytes + samples->ready, all->size - samples->ready,
                                           SIGROK_MATCH_SO_FAR);

        uint8_t *line = all->bytes + samples->ready;

        if (sigrok_line_match(line, all->bytes + all->size) != SIGROK_MATCH_LINE)
            break;

        size_t size = (size_t)((uint8_t *)rawmemchr(line, '\n') + 1 - line);
        struct ratio stated;
        bool states_rate = sigrok_line_rate(line, size, &stated);

        all->size -= size;
        memmove(line, line + size, all->size - samples->ready);
        if (states_rate && (samples->rate = ratio_ceil(stated, 1)) != rate)
            return false;
    }
    return true;
}

void sigrok_samples_drop(struct sigrok_samples *samples, size_t size)
{
    buffer_drop(&samples->bytes, size);
    samples->ready -= size;
}
