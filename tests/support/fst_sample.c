#include "tests/support/fst_sample.h"

#include <lz4.h>
#include <math.h>
#include <string.h>

#define ADD(out, text) buffer_add(out, text, sizeof(text) - 1)
#define CHAIN(text)                                               \
    {                                                             \
        .next = (const uint8_t *)(text), .left = sizeof(text) - 1 \
    }
#define ZEROS "0000000000000000000000000000000000000000000000000000000000000000"

enum { SIGNALS = 7, CLOCK = 0, REAL = 3, TWIN = 6 };

const char fst_sample_vcd[] =
    "$timescale 1ns $end $timezero -5 $end $scope module t $end $var wire 1 c clk $end\n"
    "$var reg 66 w wide [65:0] $end $var reg 2 s state [1:0] $end $var real 64 r volts $end\n"
    "$var string 1 m mode $end $var event 1 e done $end $var wire 1 t twin $end\n"
    "$scope module u $end $var wire 1 c clock $end $upscope $end $upscope $end\n"
    "#0 $dumpvars 0c 0t b0 w bx s r0 r sIDLE m 1e $end\n"
    "#10 1c 1t b10" ZEROS " w b01 s r2.5 r #20 0c 0t sBUSY m 1e\n"
    "#30 1c 1t b1z s #40 $dumpoff xc xt $end #50 $dumpon 0c 0t b10 s 1e $end #60 1c 1t #70\n";

static const char hierarchy[] = "\xfe\0t\0\0"
                                "\x10\0clk\0\1\0"
                                "\5\0wide [65:0]\0\x42\0"
                                "\xfc\0\7state_t 2 WAIT RUN\\040ON 01 10\0\1"
                                "\xfc\0\7\0\1"
                                "\5\0state [1:0]\0\2\0"
                                "\3\0volts\0\x8\0"
                                "\x15\0mode\0\0\0"
                                "\0\0done\0\1\0"
                                "\x10\0twin\0\1\0"
                                "\xfe\0u\0\0"
                                "\x10\0clock\0\1\1"
                                "\xff\xff";

/* The twin has the clock's chain, and the real's is made from `volts`. */
static const struct sample_block {
    uint64_t begin, end;
    const char *before_real, *after_real; /* in the frame */
    double volts;
    struct scanner times, chains[SIGNALS];
} blocks[] = {
    { 0,
      20,
      "x00" ZEROS "xx",
      "xx",
      0,
      CHAIN("\0\12\12"),
      { CHAIN("\0\6\4"), CHAIN("\2\x80\0\0\0\0\0\0\0\0"), CHAIN("\2\x40"), CHAIN("\3"),
        CHAIN("\0\4IDLE\4\4BUSY"), CHAIN("\2\12") } },
    { 20,
      70,
      "010" ZEROS "01",
      "10",
      2.5,
      CHAIN("\24\12\12\12\12\12"),
      { CHAIN("\6\21\4\6"),
        { 0 },
        CHAIN("\3"
              "1z\4\x80"),
        { 0 },
        { 0 },
        CHAIN("\16") } },
};

static void add_big_endian(struct buffer *out, uint64_t number)
{
    buffer_add_number(out, __builtin_bswap64(number), sizeof number);
}

static void add_real(struct buffer *out, double value, struct fst_form form)
{
    uint64_t bits = real_to_bits(value);

    add_big_endian(out, form.big_endian ? bits : __builtin_bswap64(bits));
}

/* It frees the body. */
static void add_section(struct buffer *out, enum fst_section_type type, struct buffer *body)
{
    buffer_add_number(out, type, 1);
    add_big_endian(out, 8 + body->size);
    buffer_add(out, body->bytes, body->size);
    buffer_free(body);
}

static void add_header(struct buffer *out, struct fst_form form)
{
    static const uint64_t counts[] = { 1 << 27, 2, SIGNALS + 1, SIGNALS, COUNT_OF(blocks) };
    static const char texts[128 + 119 + 1] = "a test";
    struct buffer body = { 0 };

    add_big_endian(&body, 0);
    add_big_endian(&body, 70);
    add_real(&body, M_E, form);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        add_big_endian(&body, counts[i]);
    buffer_add_number(&body, (uint64_t)-9, 1);
    buffer_add(&body, texts, sizeof texts);
    add_big_endian(&body, (uint64_t)-5);
    add_section(out, FST_HEADER, &body);
}

/* Every varint here has one byte. */
static void add_chains(struct buffer *body, const struct sample_block *block, struct fst_form form)
{
    struct buffer index = { 0 };
    size_t last = body->size;

    ADD(body, "Z");
    for (size_t signal = 0; signal < SIGNALS; signal++) {
        const struct scanner *chain = &block->chains[signal == TWIN ? CLOCK : signal];

        if (signal == TWIN && form.blocks == FST_CHANGES_SHARED) {
            ADD(&index, "\0\1");
        } else if (signal == TWIN && form.blocks == FST_CHANGES_SHARED_SHORT) {
            ADD(&index, "\x7f");
        } else if (chain->left == 0) {
            ADD(&index, "\2");
        } else {
            buffer_add_number(&index, (body->size - last) << 1 | 1, 1);
            last = body->size;
            ADD(body, "\0");
            buffer_add(body, chain->next, chain->left);
            if (signal == REAL)
                add_real(body, 2.5, form);
        }
    }
    buffer_add(body, index.bytes, index.size);
    add_big_endian(body, index.size);
    buffer_free(&index);
}

static void add_block(struct buffer *out, const struct sample_block *block, struct fst_form form)
{
    size_t frame_size = strlen(block->before_real) + sizeof(double) + strlen(block->after_real);
    struct buffer body = { 0 };

    add_big_endian(&body, block->begin);
    add_big_endian(&body, block->end);
    add_big_endian(&body, 0);
    buffer_add(&body, (uint8_t[]){ (uint8_t)frame_size, (uint8_t)frame_size, SIGNALS }, 3);
    buffer_add_text(&body, block->before_real);
    add_real(&body, block->volts, form);
    buffer_add_text(&body, block->after_real);
    buffer_add_number(&body, SIGNALS, 1);
    add_chains(&body, block, form);
    buffer_add(&body, block->times.next, block->times.left);
    for (int i = 0; i < 3; i++)
        add_big_endian(&body, block->times.left);
    add_section(out, form.blocks, &body);
}

static void add_hierarchy(struct buffer *out, struct fst_form form)
{
    char packed[2][2 * sizeof hierarchy];
    bool twice = form.hierarchy == FST_HIERARCHY_LZ4_TWICE;
    int size = LZ4_compress_default(hierarchy, packed[0], sizeof hierarchy - 1, sizeof *packed);
    struct buffer body = { 0 };

    add_big_endian(&body, sizeof hierarchy - 1);
    if (twice) {
        buffer_add(&body, (uint8_t[]){ (uint8_t)(size | 0x80), (uint8_t)(size >> 7) }, 2);
        size = LZ4_compress_default(packed[0], packed[1], size, sizeof *packed);
    }
    buffer_add(&body, packed[twice], (size_t)size);
    add_section(out, form.hierarchy, &body);
}

void fst_sample(struct fst_form form, struct buffer *out)
{
    struct buffer blackouts = { 0 };

    add_header(out, form);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        add_block(out, &blocks[i], form);
    ADD(&blackouts, "\2\0\50\1\12");
    add_section(out, FST_BLACKOUTS, &blackouts);
    add_hierarchy(out, form);
}
