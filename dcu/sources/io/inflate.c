#include "dcu/sources/io/inflate.h"

#include <string.h>

#include "base/memory.h"

#ifdef HAVE_ISAL
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
typedef struct inflate_state inflater;
#else
#define ZLIB_CONST
#include <zlib.h>
typedef z_stream inflater;
#endif

/* Both libraries call the buffers next_in, avail_in, next_out and avail_out. */
struct inflation {
    struct input input;
    bool gzip;
    bool finished; /* the member has */
    bool ended;
    inflater state;
    uint8_t packed[1 << 16];
};

#ifdef HAVE_ISAL

/* ISA-L leaves the upper halves of the vector registers in use, which slows all SSE code after it.
 */
static void clear_vectors(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroupper" ::: "memory");
#endif
}

static void start_member(struct inflation *self, bool first)
{
    if (first)
        isal_inflate_init(&self->state);
    else
        isal_inflate_reset(&self->state);
    self->state.crc_flag = self->gzip ? ISAL_GZIP : ISAL_DEFLATE;
}

static bool inflate_some(struct inflation *self)
{
    int result = isal_inflate(&self->state);

    clear_vectors();
    self->finished = self->state.block_state == ISAL_BLOCK_FINISH;
    return result == ISAL_DECOMP_OK || result == ISAL_END_INPUT || result == ISAL_OUT_OVERFLOW;
}

static size_t bytes_unused(const struct inflation *self)
{
    return self->state.avail_in + (size_t)self->state.read_in_length / 8;
}

static input_closer *const close_inflation = NULL; /* ISA-L allocates nothing */

uint32_t inflate_crc(uint32_t crc, const uint8_t *bytes, size_t size)
{
    crc = crc32_gzip_refl(crc, bytes, size);
    clear_vectors();
    return crc;
}

bool inflate_whole(struct scanner packed, bool gzip, const struct buffer *out)
{
    inflater state;

    isal_inflate_init(&state);
    state.crc_flag = gzip ? ISAL_GZIP : ISAL_ZLIB;
    memcpy(&state.next_in, &packed.next, sizeof packed.next); /* it only reads there */
    state.avail_in = (uint32_t)packed.left;
    state.next_out = out->bytes;
    state.avail_out = (uint32_t)out->size;

    int result = isal_inflate(&state);

    clear_vectors();
    return result == ISAL_DECOMP_OK && state.block_state == ISAL_BLOCK_FINISH &&
           state.avail_out == 0;
}

#else

static void start_member(struct inflation *self, bool first)
{
    if (first)
        inflateInit2(&self->state, self->gzip ? 16 + MAX_WBITS : -MAX_WBITS);
    else
        inflateReset(&self->state);
}

static bool inflate_some(struct inflation *self)
{
    int result = inflate(&self->state, Z_NO_FLUSH);

    self->finished = result == Z_STREAM_END;
    return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR;
}

static size_t bytes_unused(const struct inflation *self)
{
    return self->state.avail_in;
}

static void close_inflation(struct input *input)
{
    inflateEnd(&((struct inflation *)input)->state);
}

uint32_t inflate_crc(uint32_t crc, const uint8_t *bytes, size_t size)
{
    return (uint32_t)crc32_z(crc, bytes, size);
}

bool inflate_whole(struct scanner packed, bool gzip, const struct buffer *out)
{
    z_stream stream = { .next_in = packed.next,
                        .avail_in = (uInt)packed.left,
                        .next_out = out->bytes,
                        .avail_out = (uInt)out->size };
    bool ok = inflateInit2(&stream, gzip ? 16 + MAX_WBITS : MAX_WBITS) == Z_OK &&
              inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;

    inflateEnd(&stream);
    return ok;
}

#endif

static bool refill(struct inflation *self, struct error *err)
{
    ssize_t count = input_read(self->input.below, self->packed, sizeof self->packed, err);

    self->state.next_in = self->packed;
    self->state.avail_in = (uint32_t)MAX(count, 0);
    self->ended = count == 0;
    if (self->ended && self->gzip && !self->finished)
        chunk_writer_cut(self->input.out, "%s is cut short within its compressed data",
                         self->input.name);
    return count >= 0;
}

/* Gzip members may follow each other, and tape tools pad the last with zeros. */
static void find_member(struct inflation *self)
{
    for (; self->state.avail_in > 0 && *self->state.next_in == 0; self->state.avail_in--)
        self->state.next_in++;
    if (self->state.avail_in > 0) {
        self->finished = false;
        start_member(self, false);
    }
}

static ssize_t read_inflation(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct inflation *self = (struct inflation *)input;

    self->state.next_out = bytes;
    self->state.avail_out = (uint32_t)size;
    while (!self->ended && (self->gzip || !self->finished)) {
        if (self->finished)
            find_member(self);
        if (!self->finished && !inflate_some(self)) {
            error_set(err, "%s: its compressed data are damaged; copy or export it again",
                      input->name);
            return -1;
        }
        if (self->state.avail_out < size)
            break;
        if (self->state.avail_in == 0 && !refill(self, err))
            return -1;
    }
    return (ssize_t)(size - self->state.avail_out);
}

struct input *inflate_input(struct input *below, bool gzip)
{
    struct inflation *self = NEW(struct inflation);

    self->input = input_layer(below, read_inflation, close_inflation);
    self->gzip = gzip;
    start_member(self, true);
    return &self->input;
}

size_t inflate_overread(const struct input *input)
{
    const struct inflation *self = (const struct inflation *)input;

    return self->finished ? bytes_unused(self) : 0;
}
