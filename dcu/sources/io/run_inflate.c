/* The format is that of RFC 1951. */
#include "dcu/sources/io/run_inflate.h"

#include <endian.h>
#include <string.h>

#include "base/memory.h"

enum { WINDOW = 1 << 15, READ_MAX = 1 << 18, CODE_BITS_MAX = 15, MATCH_MAX = 258 };
/* A run is worth passing over from the first size on. The second keeps progress in sight. */
enum { LONG_RUN = 1 << 16, RUN_MAX = 1 << 26 };
enum { END_OF_BLOCK = 256, SYMBOLS = 288, DISTANCES = 32, LENGTH_CODES = 19 };

/* By the next `bits` bits of the stream: a symbol << 4 | the length of its code; or 0 for none. */
struct code {
    unsigned bits;
    uint16_t entries[1 << CODE_BITS_MAX];
};

struct unpacker {
    struct input input;
    struct error *err;
    bool damaged, failed; /* the second: reading has, and has said why */

    const uint8_t *next, *end;
    uint64_t bits;
    unsigned bit_count, padding; /* the last `padding` of those bits lie past the stream's end */

    enum { BETWEEN_BLOCKS, IN_STORED, IN_CODED } place;
    bool last_block;
    size_t stored_left;

    size_t run, distance; /* a match that has been read, but not wholly written */
    size_t history;
    size_t period; /* of the runs that are taken; 0 until one has been asked for */

    /* These are written before they are read. Clearing them would take longer than most members. */
    uint8_t packed[1 << 14];
    /*
     * The window ends with the `history` bytes before the present read, which is made after it.
     * Small stores to the reader's memory would each wait for the core that last had it.
     */
    uint8_t window[WINDOW + READ_MAX];
    struct code symbols, distances;
};

static void refill(struct unpacker *self)
{
    if (self->end - self->next >= 8) {
        unsigned count = (63 - self->bit_count) / 8;
        uint64_t word = 0;

        memcpy(&word, self->next, sizeof word);
        self->bits |= (le64toh(word) & low_bits((size_t)8 * count)) << self->bit_count;
        self->bit_count += 8 * count;
        self->next += count;
        return;
    }
    for (; self->bit_count <= 56; self->bit_count += 8) {
        if (self->next == self->end && self->padding == 0) {
            ssize_t count =
                input_read(self->input.below, self->packed, sizeof self->packed, self->err);

            self->failed = count < 0;
            self->next = self->packed;
            self->end = self->packed + MAX(count, 0);
        }
        if (self->next < self->end)
            self->bits |= (uint64_t)*self->next++ << self->bit_count;
        else
            self->padding += 8;
    }
}

static inline size_t peek(struct unpacker *self, unsigned count)
{
    if (self->bit_count < count)
        refill(self);
    return self->bits & ((1U << count) - 1);
}

static inline void consume(struct unpacker *self, unsigned count)
{
    self->bits >>= count;
    self->bit_count -= count;
}

static inline size_t take(struct unpacker *self, unsigned count)
{
    size_t value = peek(self, count);

    consume(self, count);
    self->damaged |= self->bit_count < self->padding;
    return value;
}

static inline unsigned take_symbol(struct unpacker *self, const struct code *code)
{
    unsigned entry = code->entries[peek(self, code->bits)];

    self->damaged |= entry == 0;
    take(self, entry & 15);
    return entry >> 4;
}

/* Codes count upward in order of length, and stand in the stream with their top bit first. */
static void make_code(struct unpacker *self, struct code *code, const uint8_t *lengths,
                      size_t count)
{
    size_t next[CODE_BITS_MAX + 2] = { 0 }; /* by length: the number of its next code */

    code->bits = 0;
    for (size_t symbol = 0; symbol < count; symbol++) {
        code->bits = MAX(code->bits, lengths[symbol]);
        if (lengths[symbol])
            next[lengths[symbol] + 1] += 2;
    }
    for (unsigned length = 2; length <= code->bits; length++)
        next[length] += 2 * next[length - 1];
    memset(code->entries, 0, sizeof *code->entries << code->bits);
    for (size_t symbol = 0; symbol < count; symbol++) {
        unsigned length = lengths[symbol];
        size_t at = 0;

        if (length == 0)
            continue;
        for (unsigned bit = 0; bit < length; bit++)
            at = 2 * at + (next[length] >> bit & 1);
        for (; at >> code->bits == 0; at += (size_t)1 << length)
            code->entries[at] = (uint16_t)(symbol << 4 | length);
        self->damaged |= next[length]++ >> length != 0;
    }
}

static void make_fixed_codes(struct unpacker *self)
{
    uint8_t lengths[SYMBOLS];

    for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
        lengths[symbol] = symbol < 144 || symbol >= 280 ? 8 : symbol < END_OF_BLOCK ? 9 : 7;
    make_code(self, &self->symbols, lengths, SYMBOLS);
    make_code(self, &self->distances, memset(lengths, 5, DISTANCES), DISTANCES);
}

static void read_codes(struct unpacker *self)
{
    static const uint8_t order[LENGTH_CODES] = { 16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                 11, 4,  12, 3, 13, 2, 14, 1, 15 };
    uint8_t lengths[SYMBOLS + DISTANCES] = { 0 };
    size_t symbols = 257 + take(self, 5);
    size_t total = symbols + 1 + take(self, 5);

    for (size_t i = 0, count = 4 + take(self, 4); i < count; i++)
        lengths[order[i]] = (uint8_t)take(self, 3);
    make_code(self, &self->symbols, lengths, LENGTH_CODES);
    for (size_t at = 0; at < total && !self->damaged;) {
        unsigned symbol = take_symbol(self, &self->symbols);
        size_t count = symbol < 16    ? 1
                       : symbol == 16 ? 3 + take(self, 2)
                       : symbol == 17 ? 3 + take(self, 3)
                                      : 11 + take(self, 7);

        self->damaged |= count > total - at || (symbol == 16 && at == 0);
        if (!self->damaged)
            memset(lengths + at,
                   symbol < 16    ? (int)symbol
                   : symbol == 16 ? lengths[at - 1]
                                  : 0,
                   count);
        at += count;
    }
    make_code(self, &self->symbols, lengths, symbols);
    make_code(self, &self->distances, lengths + symbols, total - symbols);
}

static void begin_block(struct unpacker *self)
{
    self->last_block = take(self, 1);

    size_t kind = take(self, 2);

    self->place = IN_CODED;
    self->damaged |= kind == 3;
    if (kind == 0) {
        take(self, self->bit_count % 8);
        self->stored_left = take(self, 16);
        self->damaged |= (self->stored_left ^ take(self, 16)) != 0xffff;
        self->place = self->stored_left ? IN_STORED : BETWEEN_BLOCKS;
    } else if (kind == 1) {
        make_fixed_codes(self);
    } else if (kind == 2) {
        read_codes(self);
    }
}

static uint8_t take_stored(struct unpacker *self)
{
    if (--self->stored_left == 0)
        self->place = BETWEEN_BLOCKS;
    return (uint8_t)take(self, 8);
}

/* Lengths and distances alike: `group` numbers share each count of extra bits. */
static inline size_t take_rest(struct unpacker *self, unsigned number, unsigned group)
{
    if (number < 2 * group)
        return number;

    unsigned extra = number / group - 1;

    return ((size_t)(group + number % group) << extra) + take(self, extra);
}

/* Writes as much of the match as there is room for. Returns the new size. */
static size_t write_run(struct unpacker *self, uint8_t *bytes, size_t size, size_t room)
{
    size_t end = size + MIN(self->run, room - size);

    self->run -= end - size;
    if (self->distance == 1 && size < end)
        memset(bytes + size, *(bytes + size - 1), end - size);
    for (size_t span = self->distance; self->distance > 1 && size < end; size += span, span *= 2)
        memcpy(bytes + size, bytes + size - span, MIN(span, end - size));
    return end;
}

/* Goes on over further longest matches at the same distance, while they have the same bits. */
static inline void extend_run(struct unpacker *self)
{
    if (self->bit_count < 48)
        refill(self);

    unsigned first = self->symbols.entries[self->bits & low_bits(self->symbols.bits)];
    unsigned second =
        self->distances.entries[self->bits >> (first & 15) & low_bits(self->distances.bits)];
    unsigned count = (first & 15) + (second & 15);
    uint64_t mask = low_bits(count);
    uint64_t match = self->bits & mask;

    if (first >> 4 != 285 || second == 0 || second >> 4 > 3 || (second >> 4) + 1 != self->distance)
        return;
    while ((self->bits & mask) == match && self->bit_count >= self->padding + count &&
           self->run < RUN_MAX) {
        /* They go on as far as each bit equals the one a match further. */
        unsigned alike = (unsigned)__builtin_ctzll((self->bits ^ self->bits >> count) | 1ULL << 63);
        unsigned matches = MIN(alike + count, MIN(self->bit_count - self->padding, 63)) / count;

        consume(self, matches * count);
        self->run += (size_t)matches * MATCH_MAX;
        if (self->bit_count < count)
            refill(self);
    }
}

/* Takes one symbol; a match is left to be written. It needs room for that so far, and a byte. */
static size_t read_symbol(struct unpacker *self, uint8_t *bytes, size_t size, size_t room)
{
    unsigned symbol = take_symbol(self, &self->symbols);

    if (symbol <= END_OF_BLOCK) {
        size = write_run(self, bytes, size, room);
        if (symbol == END_OF_BLOCK)
            self->place = BETWEEN_BLOCKS;
        else
            bytes[size++] = (uint8_t)symbol;
        return size;
    }

    size_t length = symbol == 285 ? MATCH_MAX : 3 + take_rest(self, symbol - 257, 4);
    size_t distance = 1 + take_rest(self, take_symbol(self, &self->distances), 2);

    self->damaged |= symbol > 285 || distance > MIN(self->history + size + self->run, WINDOW);
    if (distance != self->distance)
        size = write_run(self, bytes, size, room);
    self->distance = distance;
    self->run += length;
    if (length == MATCH_MAX && !self->damaged)
        extend_run(self);
    return size;
}

static bool has_long_run(const struct unpacker *self)
{
    return self->run >= LONG_RUN && self->period > 0 && self->period % self->distance == 0;
}

/* The window is the last bytes of the run, and what does not make a whole period is left. */
static bool take_run(struct input *input, struct byte_run *run)
{
    struct unpacker *self = (struct unpacker *)input;

    self->period = run->period;
    if (!has_long_run(self) || self->damaged)
        return false;
    run->size = self->run - self->run % run->period;
    self->run -= run->size;
    for (size_t i = 0; i < run->period; i++)
        run->bytes[i] = self->window[WINDOW - self->distance + i % self->distance];
    for (size_t size = self->distance; size < WINDOW; size *= 2) {
        size_t count = MIN(size, WINDOW - size);

        memcpy(self->window + WINDOW - size - count, self->window + WINDOW - count, count);
    }
    self->history = WINDOW;
    return true;
}

static ssize_t read_unpacked(struct input *input, uint8_t *out, size_t wanted, struct error *err)
{
    struct unpacker *self = (struct unpacker *)input;
    uint8_t *bytes = self->window + WINDOW;
    size_t room = MIN(wanted, READ_MAX);
    bool declined = has_long_run(self);
    size_t size = 0;

    self->err = err;
    while (size + self->run < room && !self->damaged && !has_long_run(self)) {
        if (self->place == IN_CODED)
            size = read_symbol(self, bytes, size, room);
        else if (self->place == IN_STORED)
            bytes[size++] = take_stored(self);
        else if (self->last_block)
            break;
        else
            begin_block(self);
    }
    if (self->damaged && !self->failed)
        error_set(err, "%s: its compressed data are damaged; copy or export it again", input->name);
    if (self->damaged || self->failed)
        return -1;
    if (has_long_run(self) && !declined) /* it stops at a whole period, for take_run() */
        room = MIN(room, size + self->period + (room - size) % self->period);
    size = write_run(self, bytes, size, room);
    memcpy(out, bytes, size);
    memmove(self->window, self->window + size, WINDOW);
    self->history = MIN(self->history + size, WINDOW);
    return (ssize_t)size;
}

struct input *run_inflate_input(struct input *below)
{
    struct unpacker *self = memory_aligned(sizeof *self);

    memset(self, 0, offsetof(struct unpacker, packed));
    self->input = input_layer(below, read_unpacked, NULL);
    self->input.take_run = take_run;
    return &self->input;
}
