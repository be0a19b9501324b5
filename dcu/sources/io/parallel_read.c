#include "dcu/sources/io/parallel_read.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "dcu/stream/tally.h"

enum { READERS_MAX = 4, SAMPLE_MAX = 512 };
/* It starts once that many have been read, which a short look at a file never does, and are left.
 */
enum { PIECES_MIN = 16 };
/* Pieces that are being read, or wait for an earlier one. */
enum { PIECES_OPEN = 8 };

struct reading {
    struct input *input;
    const struct demand *demand;
    const struct kernels *kernels;
    uint64_t offset;                  /* of the first piece */
    size_t size;                      /* of each */
    size_t sample_size, excerpt_size; /* the second is 0 for none */
    pthread_mutex_t lock;
    pthread_cond_t progress;
    uint64_t claimed, published, count; /* pieces */
    struct ring_room *ready[PIECES_OPEN];
    bool publishing;
    unsigned readers;
};

/* A room has the samples, then their tallies, and then their excerpt. */
static size_t tallies_at(const struct reading *reading)
{
    return reading->size + KERNEL_OVERREAD;
}

static size_t excerpt_at(const struct reading *reading)
{
    return tallies_at(reading) + 8 * reading->sample_size * sizeof(struct probe_tally);
}

static struct probe_tally *tallies_in(const struct reading *reading, struct ring_room *room)
{
    return reading->demand->tallied ? (void *)(ring_room_bytes(room) + tallies_at(reading)) : NULL;
}

static struct excerpt excerpt_in(const struct reading *reading, struct ring_room *room)
{
    return (struct excerpt){ reading->excerpt_size ? ring_room_bytes(room) + excerpt_at(reading)
                                                   : NULL,
                             reading->demand->drawn_first, (uint32_t)reading->excerpt_size / 8 };
}

static void copy_excerpt(const struct reading *reading, uint8_t *bytes)
{
    const size_t size = reading->sample_size;
    const size_t kept = reading->excerpt_size;
    const size_t count = reading->size / size;
    const uint8_t *from = bytes + (size_t)8 * reading->demand->drawn_first;
    uint8_t *to = bytes + excerpt_at(reading);

    for (size_t at = 0; at < kept; at += 8)
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * kept + at, from + i * size + at, 8);
}

static struct ring_room *read_piece(const struct reading *reading, uint64_t piece, unsigned reader)
{
    size_t size = reading->sample_size;
    size_t count = reading->size / size;
    struct ring_room *room = ring_room_take(
        reading->input->out->ring, excerpt_at(reading) + count * reading->excerpt_size, reader);
    uint8_t *samples = ring_room_bytes(room);

    if (pread(reading->input->fd, samples, reading->size,
              (off_t)(reading->offset + piece * reading->size)) != (ssize_t)reading->size) {
        ring_room_free(room);
        return NULL;
    }
    if (reading->demand->tallied)
        tally_samples(reading->kernels, samples + size, size, count - 1, &(struct demand){ 0 },
                      tallies_in(reading, room));
    copy_excerpt(reading, samples);
    return room;
}

/* That may wait for the ring, and so leaves the lock to the others meanwhile. */
static void publish_in_order(struct reading *reading)
{
    struct chunk_writer *out = reading->input->out;
    struct ring_room *room = NULL;

    while (!reading->publishing && reading->published < reading->count &&
           (room = reading->ready[reading->published % PIECES_OPEN])) {
        reading->publishing = true;
        pthread_mutex_unlock(&reading->lock);
        out->progress = (uint32_t)ratio_floor(
            RATIO(out->now * out->sample_size, reading->input->size), 1000000);
        chunk_writer_give(out, room, reading->size, tallies_in(reading, room),
                          excerpt_in(reading, room));
        pthread_mutex_lock(&reading->lock);
        reading->publishing = false;
        reading->ready[reading->published++ % PIECES_OPEN] = NULL;
        if (chunk_writer_is_stopped(out))
            reading->count = reading->published;
        pthread_cond_broadcast(&reading->progress);
    }
}

static void *read_pieces(void *context)
{
    struct reading *reading = context;

    pthread_mutex_lock(&reading->lock);
    for (unsigned reader = reading->readers++; reading->claimed < reading->count;) {
        if (reading->claimed == reading->published + PIECES_OPEN) {
            pthread_cond_wait(&reading->progress, &reading->lock);
            continue;
        }

        uint64_t piece = reading->claimed++;

        pthread_mutex_unlock(&reading->lock);

        struct ring_room *room = read_piece(reading, piece, reader);

        pthread_mutex_lock(&reading->lock);
        reading->ready[piece % PIECES_OPEN] = room;
        if (!room) {
            reading->count = MIN(reading->count, piece);
            pthread_cond_broadcast(&reading->progress);
        }
        publish_in_order(reading);
    }
    pthread_mutex_unlock(&reading->lock);
    return NULL;
}

static size_t size_of_excerpt(const struct demand *demand, size_t sample_size)
{
    size_t size = (size_t)8 * (demand->drawn_end - demand->drawn_first);

    return 2 * size <= sample_size && demand->drawn_end <= sample_size / 8 ? size : 0;
}

static size_t count_readers(void)
{
    cpu_set_t cores;

    return sched_getaffinity(0, sizeof cores, &cores) == 0
               ? (size_t)CLAMP(CPU_COUNT(&cores), 1, READERS_MAX)
               : 1;
}

void parallel_read_samples(struct input *input)
{
    struct chunk_writer *out = input->out;

    if (input->fd < 0 || !input->seek || input->ahead.size > 0 || out->kind != SOURCE_FILE ||
        out->partial > 0 || out->sample_size > SAMPLE_MAX || out->grain != UINT64_MAX)
        return;

    struct reading reading = { .input = input,
                               .demand = ring_demanded(out->ring, false),
                               .kernels = kernels_best(),
                               .sample_size = out->sample_size,
                               .offset = out->now * out->sample_size,
                               .size = chunk_writer_room_size(out),
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .progress = PTHREAD_COND_INITIALIZER };
    pthread_t threads[READERS_MAX];
    size_t started = 0;

    reading.count = (input->size - MIN(input->size, reading.offset)) / reading.size;
    if (!reading.demand || reading.count < PIECES_MIN ||
        out->now - MIN(out->now, reading.demand->from) <
            PIECES_MIN * reading.size / out->sample_size)
        return;
    reading.excerpt_size = size_of_excerpt(reading.demand, out->sample_size);
    for (size_t readers = count_readers(); readers > 1; readers--)
        started += pthread_create(&threads[started], NULL, read_pieces, &reading) == 0;
    read_pieces(&reading);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    for (size_t i = 0; i < PIECES_OPEN; i++)
        ring_room_free(reading.ready[i]);
    input->seek(input, reading.published * reading.size);
}
