#include "dcu/sources/sigrok/samples.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define RATE_LINE "META samplerate: "
#define UNDECIDED SIZE_MAX

enum { LINE_BYTES_MAX = 200, STRIDE = 64 };

/* The size of `text` if the bytes start with it, else 0. */
static size_t match(const uint8_t *bytes, size_t size, const char *text)
{
    size_t length = strlen(text);

    if (memcmp(bytes, text, MIN(size, length)) != 0)
        return 0;
    return size < length ? UNDECIDED : length;
}

/* "META KEY: VALUE" */
static size_t match_meta(const uint8_t *bytes, size_t size)
{
    size_t at = match(bytes, size, "META ");

    if (at == 0 || at == UNDECIDED)
        return at;
    size = MIN(size, LINE_BYTES_MAX);
    while (at < size && (islower(bytes[at]) || isdigit(bytes[at]) || bytes[at] == '_'))
        at++;
    if (match(bytes + at, size - at, ": ") == 0)
        return 0;
    while (at < size && bytes[at] >= ' ' && bytes[at] <= '~')
        at++;
    if (at < size)
        return bytes[at] == '\n' ? at + 1 : 0;
    return size < LINE_BYTES_MAX ? UNDECIDED : 0;
}

static size_t match_line(const uint8_t *bytes, size_t size)
{
    if (*bytes == 'F')
        return MAX(match(bytes, size, "FRAME-BEGIN\n"), match(bytes, size, "FRAME-END\n"));
    return *bytes == 'M' ? match_meta(bytes, size) : 0;
}

/* Whether a line may start in the next STRIDE bytes. The compiler makes vector code of this. */
static bool may_have_line(const uint8_t *bytes)
{
    uint8_t found = 0;

    for (size_t i = 0; i < STRIDE; i++)
        found |= (uint8_t)((bytes[i] == 'M') & (bytes[i + 1] == 'E')) |
                 (uint8_t)((bytes[i] == 'F') & (bytes[i + 1] == 'R'));
    return found;
}

bool sigrok_samples_sift(struct sigrok_samples *samples, uint64_t rate)
{
    uint8_t *bytes = samples->bytes.bytes;
    size_t size = samples->bytes.size;
    size_t at = samples->ready;
    size_t suspect_to = at;
    size_t length = 0;
    bool same_rate = true;

    while (same_rate && at < size) {
        if (at >= suspect_to) {
            while (at + STRIDE < size && !may_have_line(bytes + at))
                at += STRIDE;
            suspect_to = at + STRIDE;
        }
        if ((length = match_line(bytes + at, size - at)) == UNDECIDED)
            break;
        if (length == 0) {
            at++;
            continue;
        }
        if (match(bytes + at, length, RATE_LINE) == strlen(RATE_LINE)) {
            bytes[at + length - 1] = '\0';
            samples->rate = strtoull((const char *)bytes + at + strlen(RATE_LINE), NULL, 10);
            same_rate = samples->rate == rate;
        }
        size -= length;
        memmove(bytes + at, bytes + at + length, size - at);
    }
    samples->bytes.size = size;
    samples->ready = at;
    return same_rate;
}

void sigrok_samples_drop(struct sigrok_samples *samples, size_t size)
{
    buffer_drop(&samples->bytes, size);
    samples->ready -= size;
}
