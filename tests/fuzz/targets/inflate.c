/*
 * A deflate stream, after 2 bytes that give the size of each read. Whatever zlib inflates, our own
 * inflation must inflate to the same bytes.
 */
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "dcu/sources/io/run_inflate.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/chance.h"

enum { DATA_MAX = 5 << 20, READS_MAX = 2000, SEED_BYTES = 100000 };

struct stream {
    struct input input;
    struct scanner rest;
};

static ssize_t read_stream(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
    struct scanner *rest = &((struct stream *)input)->rest;
    size_t count = MIN(MIN(size, rest->left), 100);

    (void)err;
    if (count > 0)
        memcpy(bytes, scanner_bytes(rest, count), count);
    return (ssize_t)count;
}

static void close_stream(struct input *input)
{
    (void)input;
}

/* False unless the stream is sound. */
static bool ask_zlib(struct scanner packed, struct buffer *out)
{
    z_stream zlib = { .next_in = packed.next, .avail_in = (uInt)packed.left };
    int result = inflateInit2(&zlib, -MAX_WBITS);

    for (; result == Z_OK && out->size < DATA_MAX; out->size = zlib.total_out) {
        zlib.next_out = buffer_room(out, UINT16_MAX);
        zlib.avail_out = UINT16_MAX;
        result = inflate(&zlib, Z_NO_FLUSH);
    }
    inflateEnd(&zlib);
    return result == Z_STREAM_END;
}

static bool run(struct scanner input, struct error *err)
{
    size_t room = 1 + (input.left < 2 ? 0 : scanner_number(&input, 2));
    struct stream *stream = NEW(struct stream);
    struct chunk_writer writer = { 0 };
    struct buffer wanted = { 0 };
    bool ok = ask_zlib(input, &wanted);

    *stream = (struct stream){
        { .name = "x", .out = &writer, .read = read_stream, .close = close_stream }, input
    };

    struct input *ours = run_inflate_input(&stream->input);
    uint8_t *bytes = memory_new(room, 1);
    ssize_t count = 1;

    for (size_t size = 0, reads = 0; count > 0 && reads < READS_MAX;
         size += (size_t)count, reads++) {
        count = ours->read(ours, bytes, room, err);
        INSIST(!ok || (count >= 0 && (size_t)count == MIN(room, wanted.size - size) &&
                       memcmp(bytes, buffer_text(&wanted) + size, (size_t)count) == 0),
               "the bytes after %zu differ from zlib's", size);
    }
    input_close(ours);
    buffer_free(&wanted);
    free(bytes);
    return count >= 0;
}

/* Stretches that repeat what stood at any distance before, with a few new bytes between. */
static void make_data(uint8_t *data, size_t size, struct chance *chance)
{
    for (size_t at = 0; at < size;) {
        data[at++] = (uint8_t)chance_size(chance, 8);

        size_t distance = chance_size(chance, 15);

        for (size_t left = chance_size(chance, 13); distance <= at && left > 0 && at < size;
             left--, at++)
            data[at] = data[at - distance];
    }
}

static void sow(seed_list *seeds)
{
    static const int strategies[] = { Z_DEFAULT_STRATEGY, Z_FIXED, Z_RLE, Z_HUFFMAN_ONLY };
    uint8_t *data = memory_new(SEED_BYTES, 1);
    struct chance chance = { 1 };

    for (size_t i = 0; i < 100; i++) {
        struct buffer *out = seeds_add(seeds, label_printf("made-%zu", i).text);
        size_t size = i % 2 ? SEED_BYTES : chance_size(&chance, 10);

        make_data(data, size, &chance);
        buffer_add_number(out, chance_size(&chance, 16) - 1, 2);

        z_stream zlib = { .next_in = data,
                          .avail_in = (uInt)size,
                          .next_out = buffer_room(out, 2 * (size_t)SEED_BYTES),
                          .avail_out = 2 * SEED_BYTES };

        deflateInit2(&zlib, (int)chance_below(&chance, 10), Z_DEFLATED, -MAX_WBITS,
                     1 + (int)chance_below(&chance, 9), CHANCE_PICK(&chance, strategies));
        INSIST(deflate(&zlib, Z_FINISH) == Z_STREAM_END, "cannot pack it");
        out->size += zlib.total_out;
        deflateEnd(&zlib);
    }
    buffer_add(seeds_add(seeds, "bad-distance"), "\0\0\3\2\0", 5);
    buffer_add(seeds_add(seeds, "bad-cut-short"), "\xff\0\x4b\x4c", 4);
    free(data);
}

const struct target inflate_target = { "inflate", run, sow };
