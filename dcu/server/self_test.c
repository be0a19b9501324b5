#include "dcu/server/self_test.h"

#include <string.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "dcu/sources/io/inflate.h"
#include "dcu/stream/block.h"
#include "dcu/stream/ring.h"
#include "isa/instruction.h"

enum { SAMPLE_MAX = 35, ROWS = 3 * 256 + 77, BUFFER_BYTES = 1 << 16, BUFFERS = 24 };

static void fill_with_noise(uint8_t *bytes, size_t size, uint64_t seed)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)text_hash(&(uint64_t){ seed << 32 | i }, sizeof seed);
}

static uint64_t compare_planes(const struct kernels *kernels, struct trace *ours,
                               struct trace *plain)
{
    struct bit_counts counts = kernels->count(ours->bits, ROWS / 64);
    struct bit_counts expected = kernels_portable.count(plain->bits, ROWS / 64);
    uint64_t failures = counts.ones != expected.ones || counts.rises != expected.rises;

    for (size_t row = 0; row < ROWS; row++)
        failures += trace_level(ours, row) != trace_level(plain, row);
    for (enum gate gate = GATE_AND; gate <= GATE_XOR; gate++) {
        uint64_t results[2][4];

        kernels->gate(gate, results[0], plain->bits, plain->bits + 4, 4);
        kernels_portable.gate(gate, results[1], plain->bits, plain->bits + 4, 4);
        failures += memcmp(results[0], results[1], sizeof results[0]) != 0;
    }
    return failures;
}

static uint64_t check_transposition(const struct kernels *kernels, size_t size)
{
    uint8_t *samples = memory_new(ROWS * size + KERNEL_OVERREAD, 1);
    struct trace traces[2][8 * SAMPLE_MAX];
    uint64_t *planes[8 * SAMPLE_MAX];
    uint64_t failures = 0;

    fill_with_noise(samples, ROWS * size, size);
    for (size_t side = 0; side < 2; side++) {
        for (size_t probe = 0; probe < 8 * size; probe++) {
            trace_init(&traces[side][probe]);
            planes[probe] = traces[side][probe].bits;
        }
        (side ? &kernels_portable : kernels)->transpose(samples, size, ROWS, planes);
    }
    for (size_t probe = 0; probe < 8 * size; probe++) {
        failures += compare_planes(kernels, &traces[0][probe], &traces[1][probe]);
        trace_free(&traces[0][probe]);
        trace_free(&traces[1][probe]);
    }
    free(samples);
    return failures;
}

static uint64_t check_columns(const struct kernels *kernels)
{
    enum { ROW = KERNEL_COLUMNS / 8 };
    uint8_t bytes[(ROWS + 1) * ROW];
    struct column_counts counts;
    uint64_t failures = 0;

    fill_with_noise(bytes, sizeof bytes, 0);
    kernels->columns(bytes + ROW, ROW, ROWS, ROW, &counts);
    for (size_t column = 0; column < KERNEL_COLUMNS; column++) {
        for (size_t at = ROW + column / 8; at < sizeof bytes; at += ROW) {
            counts.ones[column] -= bytes[at] >> column % 8 & 1;
            counts.edges[column] -= (bytes[at] ^ bytes[at - ROW]) >> column % 8 & 1;
        }
        failures += counts.ones[column] != 0 || counts.edges[column] != 0;
    }
    return failures;
}

static uint64_t check_kernels(const struct kernels *kernels)
{
    static const size_t sizes[] = { 1, 2, 5, 8, 16, SAMPLE_MAX };
    uint64_t failures = check_columns(kernels);

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        failures += check_transposition(kernels, sizes[i]);
    for (size_t length = 0; length <= 64; length++) {
        char digits[2 * KERNEL_OVERREAD] = "";
        uint64_t number = text_hash(&length, sizeof length) & low_bits(length);
        uint64_t value = 0;

        for (size_t i = 0; i < length; i++)
            digits[i] = (char)('0' + (number >> (length - 1 - i) & 1));
        failures += kernels->binary(digits, &value) != length || value != number;
    }
    return failures;
}

/* Every instruction must decode as it was encoded, and the CRC tables give their known answer. */
static uint64_t check_tables(bool broken)
{
    static const uint8_t digits[] = "123456789";
    const uint32_t known_crc = 0xcbf43926;
    uint64_t failures =
        (uint64_t)(crc32_z(0, digits, 9) != known_crc) + (inflate_crc(0, digits, 9) != known_crc);
    struct buffer code = { 0 };
    struct error err;

    for (size_t i = 0; i < isa_table_size; i++)
        instruction_encode(&code, &(struct instruction){ .opcode = isa_table[i].opcode,
                                                         .arg = { 1, 1, 1, 1, 1, 1 } });
    if (broken)
        *buffer_text(&code) = '\0'; /* no instruction has that code */

    struct scanner scanner = { .next = code.bytes, .left = code.size };

    for (size_t i = 0; i < isa_table_size; i++) {
        struct instruction in;

        failures += !instruction_decode(&scanner, &in, &err) || in.opcode != isa_table[i].opcode ||
                    isa_find_name(isa_table[i].name) != &isa_table[i];
    }
    buffer_free(&code);
    return failures;
}

/* Patterns go through a ring, for long enough that it uses its rooms again. */
static uint64_t check_buffers(bool broken)
{
    struct ring *ring = ring_new(false, 0, -1);
    struct ring_reader *reader = ring_join(ring, &(uint64_t){ 0 });
    uint8_t *pattern = memory_new(BUFFER_BYTES + BUFFERS, 1);
    uint64_t failures = 0;
    struct error err;

    fill_with_noise(pattern, BUFFER_BYTES + BUFFERS, 0);
    for (uint64_t i = 0; i < BUFFERS; i++) {
        uint8_t *room = memcpy(ring_room(ring, BUFFER_BYTES), pattern + i, BUFFER_BYTES);
        const struct chunk *chunk = NULL;

        ring_publish(ring,
                     &(struct chunk){ .start = i * BUFFER_BYTES,
                                      .end = (i + 1) * BUFFER_BYTES,
                                      .sample_size = 1 },
                     BUFFER_BYTES);
        if (broken)
            room[i] |= 0x10;
        failures += ring_read(reader, &chunk, &err) != OUTCOME_DONE ||
                    memcmp(chunk->samples, pattern + i, BUFFER_BYTES) != 0;
    }
    ring_leave(reader);
    ring_free(ring);
    free(pattern);
    return failures;
}

uint64_t self_test_run(enum part part, const struct kernels *kernels, enum part broken)
{
    switch (part) {
    case PART_KERNELS:
        return check_kernels(kernels);
    case PART_TABLES:
        return check_tables(broken == part);
    case PART_BUFFERS:
        return check_buffers(broken == part);
    default:
        return 1;
    }
}

static size_t stuck_binary(const char *text, uint64_t *value)
{
    size_t length = kernels_best()->binary(text, value);

    *value |= 4;
    return length;
}

struct kernels self_test_broken_kernels(void)
{
    struct kernels kernels = *kernels_best();

    kernels.binary = stuck_binary;
    return kernels;
}
