/*
 * All planes move on together, a batch at a time. Each has either bytes at hand, or a long run that
 * its input has passed over. Where none has an edge for long, one sample is held.
 */
#include "dcu/sources/formats/projects/planes.h"

#include <string.h>

#include "base/memory.h"

/* All in bytes of a plane. */
enum { VECTOR = 16, BATCH = 1 << 12, HELD_LEAST = 1 << 14, READ_BYTES = 1 << 15 };

typedef uint8_t byte_vector __attribute__((vector_size(VECTOR)));
typedef uint64_t word_vector __attribute__((vector_size(VECTOR)));

struct plane {
    struct input *input;
    const uint8_t *next;
    uint64_t left; /* bytes at hand, or of the run */
    bool in_run;   /* of which `bytes` has a batch */
    uint8_t bytes[READ_BYTES + VECTOR];
};

struct planes {
    struct chunk_writer *out;
    struct plane *items;
    size_t count;
    uint64_t length;
    uint64_t position; /* the next tick to make */
    uint8_t *room;     /* of the chunk writer, or NULL */
    size_t room_size, room_used;
    /* They are made here: small stores to the room would each wait for the core that last had it.
     */
    uint8_t samples[(BATCH + VECTOR) * PLANES_MAX];
};

/* Of eight vectors, byte by byte: bit j of vector i becomes bit i of vector j. */
static inline __attribute__((always_inline)) void swap_bits(word_vector *rows)
{
#pragma GCC unroll 3
    for (unsigned step = 1; step < 8; step *= 2) {
        uint64_t mask = UINT64_MAX / ((1U << step) + 1);

#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++) {
            if (i & step)
                continue;

            word_vector differ = ((rows[i] >> step) ^ rows[i + step]) & mask;

            rows[i + step] ^= differ;
            rows[i] ^= differ << step;
        }
    }
}

/* Byte j of vector i goes to place j * count + i, by shuffling the two halves as a pack of cards.
 */
static inline __attribute__((always_inline)) void interleave(byte_vector *rows, size_t count)
{
    byte_vector mixed[PLANES_MAX];

#pragma GCC unroll 6
    for (size_t done = 1; done < count; done *= 2) {
#pragma GCC unroll 32
        for (size_t i = 0; i < count / 2; i++) {
            byte_vector a = rows[i];
            byte_vector b = rows[count / 2 + i];

            mixed[2 * i] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21,
                                                   6, 22, 7, 23);
            mixed[2 * i + 1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28,
                                                       13, 29, 14, 30, 15, 31);
        }
#pragma GCC unroll 64
        for (size_t i = 0; i < count; i++)
            rows[i] = mixed[i];
    }
}

/* The samples of a vector of each plane. */
static inline __attribute__((always_inline)) void
weave_vectors(const uint8_t *const *planes, size_t at, size_t sample_size, uint8_t *samples)
{
    byte_vector rows[PLANES_MAX];

#pragma GCC unroll 2
    for (size_t byte = 0; byte < sample_size; byte++) {
        word_vector eight[8];

#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            memcpy(&eight[i], planes[8 * byte + i] + at, VECTOR);
        swap_bits(eight);
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            rows[i * sample_size + byte] = (byte_vector)eight[i];
    }
    interleave(rows, 8 * sample_size);
#pragma GCC unroll 16
    for (size_t i = 0; i < 8 * sample_size; i++)
        memcpy(samples + i * VECTOR, &rows[i], VECTOR);
}

/* Whether each plane only repeats the byte before this vector. */
static inline __attribute__((always_inline)) bool repeats(const uint8_t *const *planes, size_t at,
                                                          size_t count)
{
    word_vector differ = { 0 };

#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++) {
        word_vector now;
        word_vector before;

        memcpy(&now, planes[i] + at, VECTOR);
        memcpy(&before, planes[i] + at - 1, VECTOR);
        differ |= now ^ before;
    }
    return (differ[0] | differ[1]) == 0;
}

/*
 * Makes the samples of `size` bytes of each plane, which it rounds up to whole vectors. Where the
 * bytes only repeat, so do the last eight samples.
 */
static inline __attribute__((always_inline)) void
weave_sized(const uint8_t *const *planes, size_t sample_size, size_t size, uint8_t *samples)
{
    size_t period = 8 * sample_size;

    for (size_t at = 0; at < size;) {
        uint8_t last[2 * PLANES_MAX];

        weave_vectors(planes, at, sample_size, samples);
        samples += VECTOR * period;
        memcpy(last, samples - period, period);
        memcpy(last + period, samples - period, period);
        for (at += VECTOR; at < size && repeats(planes, at, period); at += VECTOR) {
#pragma GCC unroll 8
            for (size_t i = 0; i < VECTOR / 2; i++, samples += 2 * period)
                memcpy(samples, last, 2 * period);
        }
    }
}

static void weave(struct planes *planes, size_t size)
{
    static const uint8_t zeros[BATCH + VECTOR];
    const uint8_t *next[PLANES_MAX];

    for (size_t i = 0; i < PLANES_MAX; i++)
        next[i] = i < planes->count ? planes->items[i].next : zeros;
    switch (planes->out->sample_size) {
    case 1:
        weave_sized(next, 1, size, planes->samples);
        break;
    case 2:
        weave_sized(next, 2, size, planes->samples);
        break;
    case 4:
        weave_sized(next, 4, size, planes->samples);
        break;
    default:
        weave_sized(next, 8, size, planes->samples);
    }
}

static bool refill(struct plane *plane, struct error *err)
{
    struct byte_run run = { .period = 1 };

    plane->next = plane->bytes;
    plane->in_run = plane->input->take_run && plane->input->take_run(plane->input, &run);
    if (plane->in_run) {
        memset(plane->bytes, run.bytes[0], BATCH);
        plane->left = run.size;
        return true;
    }

    ssize_t count = input_read(plane->input, plane->bytes, READ_BYTES, err);

    plane->left = (uint64_t)MAX(count, 0);
    return count > 0 ||
           (count == 0 &&
            FAIL(err, "%s is damaged: samples are missing; save it again", plane->input->name));
}

/* Whether no plane has an edge in the next `size` bytes. */
static bool is_steady(const struct planes *planes, uint64_t size)
{
    for (const struct plane *plane = planes->items; plane < planes->items + planes->count; plane++)
        if ((*plane->next != 0 && *plane->next != UINT8_MAX) ||
            (!plane->in_run && memcmp(plane->next, plane->next + 1, size - 1) != 0))
            return false;
    return true;
}

static void advance(struct plane *plane, uint64_t size)
{
    plane->left -= size;
    plane->next += plane->in_run ? 0 : size;
}

static void hand_on(struct planes *planes)
{
    planes->out->progress = (uint32_t)ratio_floor(RATIO(planes->position, planes->length), 1000000);
    if (planes->room)
        chunk_writer_fill(planes->out, planes->room_used);
    planes->room = NULL;
    planes->room_used = 0;
}

static void hold(struct planes *planes, uint64_t ticks)
{
    uint8_t sample[PLANES_MAX / 8] = { 0 };

    for (size_t i = 0; i < planes->count; i++)
        sample[i / 8] |= (uint8_t)(*planes->items[i].next & 1U << i % 8);
    hand_on(planes);
    chunk_writer_hold(planes->out, sample, ticks);
}

static void add_samples(struct planes *planes, uint64_t ticks)
{
    size_t total = ticks * planes->out->sample_size;

    for (size_t done = 0, size = 0; done < total; done += size) {
        if (!planes->room)
            planes->room = chunk_writer_room(planes->out, &planes->room_size);
        size = MIN(total - done, planes->room_size - planes->room_used);
        memcpy(planes->room + planes->room_used, planes->samples + done, size);
        planes->room_used += size;
        if (planes->room_used == planes->room_size)
            hand_on(planes);
    }
}

static bool pour_batch(struct planes *planes, struct error *err)
{
    uint64_t ticks = planes->length - planes->position;
    uint64_t size = (ticks - 1) / 8 + 1;

    for (struct plane *plane = planes->items; plane < planes->items + planes->count; plane++) {
        if (plane->left == 0 && !refill(plane, err))
            return false;
        size = MIN(size, plane->left);
    }
    if (size >= HELD_LEAST && !planes->out->paced && is_steady(planes, size)) {
        hold(planes, MIN(ticks, 8 * size));
    } else {
        size = MIN(size, BATCH);
        weave(planes, size);
        add_samples(planes, MIN(ticks, 8 * size));
    }
    planes->position += MIN(ticks, 8 * size);
    for (size_t i = 0; i < planes->count; i++)
        advance(&planes->items[i], size);
    return true;
}

/* Moves on to the byte with the first sample that is needed. */
static bool seek(struct planes *planes, struct error *err)
{
    uint64_t tick = MIN(chunk_writer_needed_from(planes->out), planes->length - 1) / 8 * 8;

    if (tick <= planes->position)
        return true;

    uint64_t size = (tick - planes->position) / 8;

    for (struct plane *plane = planes->items; plane < planes->items + planes->count; plane++) {
        uint64_t at_hand = MIN(size, plane->left);

        advance(plane, at_hand);
        if (!input_skip(plane->input, size - at_hand, err))
            return false;
    }
    hand_on(planes);
    chunk_writer_leave_out(planes->out, planes->position = tick);
    return true;
}

/* A member's checksum is tested only at its end. */
static bool read_rest(struct plane *plane, struct error *err)
{
    ssize_t count = 0;

    do
        count = input_read(plane->input, plane->bytes, READ_BYTES, err);
    while (count > 0);
    return count == 0;
}

bool planes_pour(struct input *const *inputs, size_t count, uint64_t length,
                 struct chunk_writer *out, struct error *err)
{
    struct planes *planes = NEW(struct planes);
    bool ok = true;

    planes->out = out;
    planes->items = memory_new(count, sizeof(struct plane));
    planes->count = count;
    planes->length = length;
    for (size_t i = 0; i < count; i++) {
        planes->items[i].input = inputs[i];
        planes->items[i].next = planes->items[i].bytes;
    }
    /* Asking what is needed takes a lock, so it is done once a chunk. */
    for (uint64_t asked = TICK_NEVER; ok && planes->position < length;) {
        ok = out->now == asked || seek(planes, err);
        asked = out->now;
        ok = ok && pour_batch(planes, err);
    }
    hand_on(planes);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_rest(&planes->items[i], err);
    free(planes->items);
    free(planes);
    return ok;
}
