#include "dcu/stream/ring.h"

#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>

#include "base/memory.h"
#include "dcu/kernels/kernels.h"

/* A paced source stops that many rooms ahead, within these bounds in bytes. It goes on at half of
 * that, so that it seldom needs waking. */
enum { AHEAD_ROOMS = 8, AHEAD_MIN = 1 << 19, AHEAD_MAX = 2 << 20, ROOM_OVERHEAD = 512 };
/* A file starts with less, since a short look at it may be all. */
enum { AHEAD_FIRST = 800 << 10 };
/* Rooms are used again only once there are enough for that, so memory does not depend on timing. */
enum { ROOMS = 11 };
/* Several writers take turns on the cores with the reader, and each turn costs as much as a room.
 */
enum { SHARED_AHEAD_ROOMS = 32, SHARED_ROOMS = 44 };

struct ring_room {
    struct chunk chunk;
    struct ring_room *next;
    uint64_t offset; /* the weight of all rooms before it */
    size_t holders;  /* the ring, and the readers that are in it */
    char *gap, *note;
    void *data;
    size_t size;
    unsigned writer;
};

struct ring_reader {
    struct ring *ring;
    struct ring_reader *next_reader;
    struct ring_room *held; /* the one being read */
    struct ring_room *next; /* the one after; NULL until it is published */
    bool lost;              /* it does not know the levels before `next` */
    uint64_t position;      /* the tick that it has got to */
    bool aside;             /* the source does not wait for it */
};

struct ring {
    pthread_mutex_t lock;
    pthread_cond_t room_made;
    int wake;
    bool live, batched, stopped, ended, failed, starved, full, demanded;
    struct demand demand;
    struct error failure;
    uint64_t backlog;
    struct ring_room *oldest, *newest;
    uint64_t end_offset, end_tick;
    uint64_t slowest_offset, ahead;
    ARRAY(uint64_t) levels; /* before the oldest chunk; `count` is the number of lanes */
    struct ring_reader *readers;
    bool led; /* all readers stand aside, but the one that has read furthest */
    uint64_t led_to;
    struct ring_room *open; /* the source's room */
    size_t rooms_made, rooms;
    ARRAY(struct ring_room *) spare;
};

static struct ring_room *new_room(size_t size)
{
    struct ring_room *room = NEW(struct ring_room);

    room->data = memory_aligned(size + KERNEL_OVERREAD);
    memset((uint8_t *)room->data + size, 0, KERNEL_OVERREAD);
    room->size = size;
    return room;
}

void ring_room_free(struct ring_room *room)
{
    if (room)
        free(room->data);
    free(room);
}

static void let_go(struct ring *ring, struct ring_room *room)
{
    if (!room || --room->holders > 0)
        return;
    free(room->gap);
    free(room->note);
    if (room->size >= 1 << 16 && ring->spare.count < ring->rooms)
        ARRAY_PUSH(ring->spare, room);
    else
        ring_room_free(room);
}

struct ring *ring_new(bool live, uint64_t backlog, int wake)
{
    struct ring *ring = NEW(struct ring);

    *ring = (struct ring){ .live = live, .backlog = backlog, .wake = wake, .rooms = ROOMS };
    pthread_mutex_init(&ring->lock, NULL);
    pthread_cond_init(&ring->room_made, NULL);
    return ring;
}

void ring_batch(struct ring *ring)
{
    ring->batched = true;
}

void ring_keep_at_least(struct ring *ring, uint64_t backlog)
{
    pthread_mutex_lock(&ring->lock);
    ring->backlog = MAX(ring->backlog, backlog);
    pthread_mutex_unlock(&ring->lock);
}

static void drop_oldest(struct ring *ring)
{
    struct ring_room *room = ring->oldest;
    const struct change *changes = room->chunk.changes;
    size_t count = room->chunk.change_count;

    ARRAY_RESERVE(ring->levels, room->chunk.lanes);
    ring->levels.count = MAX(ring->levels.count, room->chunk.lanes);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        ring->levels.items[changes[i].lane] = changes[i].value;
    for (struct ring_reader *reader = ring->readers; reader; reader = reader->next_reader) {
        if (reader->next == room) {
            reader->next = room->next;
            reader->lost = true;
        }
    }
    ring->oldest = room->next;
    let_go(ring, room);
}

void ring_free(struct ring *ring)
{
    if (!ring)
        return;
    while (ring->oldest)
        drop_oldest(ring);
    for (size_t i = 0; i < ring->spare.count; i++)
        ring_room_free(ring->spare.items[i]);
    ring_room_free(ring->open);
    free(ring->spare.items);
    free(ring->levels.items);
    demand_free(&ring->demand);
    pthread_mutex_destroy(&ring->lock);
    pthread_cond_destroy(&ring->room_made);
    free(ring);
}

/* How far the source may be ahead. */
static uint64_t lead_of(const struct ring *ring)
{
    return ring->batched ? MIN(ring->ahead, AHEAD_FIRST + ring->slowest_offset) : ring->ahead;
}

/* Drops what is further than the backlog behind the slowest reader, or if live, behind now. */
static void trim(struct ring *ring)
{
    uint64_t slowest = UINT64_MAX;

    for (const struct ring_reader *reader = ring->readers; reader; reader = reader->next_reader) {
        const struct ring_room *needed = reader->held ? reader->held : reader->next;

        if (!reader->aside)
            slowest = MIN(slowest, needed ? needed->offset : ring->end_offset);
    }
    if (slowest != UINT64_MAX)
        ring->slowest_offset = slowest;

    uint64_t front = ring->live ? ring->end_offset : ring->slowest_offset;

    while (ring->oldest != ring->newest &&
           front > add_saturating(ring->oldest->offset, ring->backlog))
        drop_oldest(ring);
    if (ring->full && ring->end_offset - ring->slowest_offset <= lead_of(ring) / 2) {
        ring->full = false;
        pthread_cond_signal(&ring->room_made);
    }
}

static struct ring_room *take_room(struct ring *ring, size_t size, unsigned writer)
{
    struct ring_room *room = NULL;

    pthread_mutex_lock(&ring->lock);
    if (ring->rooms_made >= ring->rooms && ring->spare.count > 0) {
        struct ring_room **spare = ring->spare.items;
        size_t at = --ring->spare.count;

        while (at > 0 && spare[at]->writer != writer)
            at--;
        room = spare[at];
        memmove(&spare[at], &spare[at + 1], (ring->spare.count - at) * sizeof(struct ring_room *));
    }
    ring->rooms_made += !room || room->size < size;
    pthread_mutex_unlock(&ring->lock);
    if (!room || room->size < size) {
        ring_room_free(room);
        room = new_room(size);
    }
    room->writer = writer;
    return room;
}

void *ring_room(struct ring *ring, size_t size)
{
    if (!ring->open || ring->open->size < size) {
        ring_room_free(ring->open);
        ring->open = take_room(ring, size, 0);
    }
    return ring->open->data;
}

struct ring_room *ring_room_take(struct ring *ring, size_t size, unsigned writer)
{
    pthread_mutex_lock(&ring->lock);
    ring->ahead = SHARED_AHEAD_ROOMS * size;
    ring->rooms = SHARED_ROOMS;
    pthread_mutex_unlock(&ring->lock);
    return take_room(ring, size, writer);
}

uint8_t *ring_room_bytes(struct ring_room *room)
{
    return room->data;
}

static void unlock_and_wake(struct ring *ring)
{
    bool starved = ring->starved;

    ring->starved = false;
    pthread_mutex_unlock(&ring->lock);
    if (starved)
        eventfd_write(ring->wake, 1);
}

static bool readers_have_all(const struct ring *ring)
{
    bool any = false;

    for (const struct ring_reader *reader = ring->readers; reader; reader = reader->next_reader) {
        if (reader->next && !reader->aside)
            return false;
        any |= !reader->aside;
    }
    return any;
}

/* A nearly empty room is copied instead of used up, so that the backlog holds what it says. */
void ring_publish(struct ring *ring, const struct chunk *chunk, size_t used)
{
    struct ring_room *room = ring->open;

    if (!room || used < room->size / 4) {
        room = new_room(used);
        if (ring->open)
            memcpy(room->data, ring->open->data, used);
    } else {
        ring->open = NULL;
    }
    ring_publish_room(ring, chunk, room);
}

void ring_publish_room(struct ring *ring, const struct chunk *chunk, struct ring_room *room)
{
    room->chunk = *chunk;
    room->chunk.samples = chunk->sample_size ? room->data : NULL;
    room->chunk.changes = room->data;
    room->chunk.gap = room->gap = memory_text(chunk->gap);
    room->chunk.note = room->note = memory_text(chunk->note);
    room->next = NULL;
    room->holders = 1;
    pthread_mutex_lock(&ring->lock);
    ring->ahead = MAX(ring->ahead, CLAMP(AHEAD_ROOMS * room->size, AHEAD_MIN, AHEAD_MAX));
    ring->full = !ring->live && ring->end_offset - ring->slowest_offset > lead_of(ring);
    while (ring->full && !ring->stopped && !readers_have_all(ring))
        pthread_cond_wait(&ring->room_made, &ring->lock);
    if (ring->stopped) {
        let_go(ring, room);
    } else {
        room->offset = ring->end_offset;
        ring->end_offset += room->size + ROOM_OVERHEAD;
        ring->end_tick = chunk->end;
        *(ring->newest ? &ring->newest->next : &ring->oldest) = room;
        ring->newest = room;
        for (struct ring_reader *reader = ring->readers; reader; reader = reader->next_reader)
            if (!reader->next)
                reader->next = room;
        if (ring->live)
            trim(ring);
    }
    if (ring->batched && ring->end_offset - ring->slowest_offset < lead_of(ring) * 5 / 8)
        pthread_mutex_unlock(&ring->lock);
    else
        unlock_and_wake(ring);
}

void ring_end(struct ring *ring, const struct error *failure)
{
    pthread_mutex_lock(&ring->lock);
    ring->ended = true;
    ring->failed = failure != NULL;
    if (failure)
        ring->failure = *failure;
    unlock_and_wake(ring);
}

void ring_stop(struct ring *ring)
{
    pthread_mutex_lock(&ring->lock);
    ring->stopped = true;
    pthread_cond_signal(&ring->room_made);
    pthread_mutex_unlock(&ring->lock);
}

const struct demand *ring_demand(struct ring *ring, const struct demand *demand)
{
    pthread_mutex_lock(&ring->lock);
    if (!ring->demanded)
        ring->demand = demand_copy(demand);
    ring->demanded = true;
    pthread_cond_signal(&ring->room_made);
    pthread_mutex_unlock(&ring->lock);
    return &ring->demand;
}

const struct demand *ring_demanded(struct ring *ring, bool wait)
{
    pthread_mutex_lock(&ring->lock);
    while (wait && !ring->demanded && !ring->stopped)
        pthread_cond_wait(&ring->room_made, &ring->lock);

    bool demanded = ring->demanded;

    pthread_mutex_unlock(&ring->lock);
    return demanded ? &ring->demand : NULL;
}

static uint64_t tick_to_join(const struct ring *ring)
{
    const struct ring_room *room = ring->oldest;

    while (room && room->offset < ring->slowest_offset)
        room = room->next;
    return room && !ring->live ? room->chunk.start : ring->end_tick;
}

struct ring_reader *ring_join(struct ring *ring, uint64_t *tick)
{
    struct ring_reader *reader = NEW(struct ring_reader);

    pthread_mutex_lock(&ring->lock);
    if (*tick == TICK_NEVER)
        *tick = tick_to_join(ring);
    *reader = (struct ring_reader){ .ring = ring,
                                    .next_reader = ring->readers,
                                    .next = ring->oldest,
                                    .position = *tick,
                                    .lost = ring->oldest && ring->oldest->offset > 0 };
    ring->readers = reader;
    pthread_mutex_unlock(&ring->lock);
    return reader;
}

uint64_t ring_oldest(struct ring *ring)
{
    pthread_mutex_lock(&ring->lock);

    uint64_t tick = ring->oldest ? ring->oldest->chunk.start : 0;

    pthread_mutex_unlock(&ring->lock);
    return tick;
}

uint64_t ring_passed(const struct ring_reader *reader)
{
    struct ring *ring = reader->ring;

    pthread_mutex_lock(&ring->lock);

    uint64_t percent = ring->live ? 0 : ring->backlog / 100;
    uint64_t offset = reader->held ? reader->held->offset : 0;

    pthread_mutex_unlock(&ring->lock);
    return percent ? offset / percent : 0;
}

void ring_stand_aside(struct ring_reader *reader, bool leads)
{
    pthread_mutex_lock(&reader->ring->lock);
    reader->aside = true;
    reader->ring->led |= leads;
    pthread_mutex_unlock(&reader->ring->lock);
}

static void take_lead(struct ring_reader *leader)
{
    struct ring *ring = leader->ring;

    ring->led_to = leader->position;
    for (struct ring_reader *reader = ring->readers; reader; reader = reader->next_reader)
        reader->aside = reader != leader;
}

void ring_leave(struct ring_reader *reader)
{
    if (!reader)
        return;

    struct ring *ring = reader->ring;
    struct ring_reader **link = &ring->readers;

    pthread_mutex_lock(&ring->lock);
    while (*link != reader)
        link = &(*link)->next_reader;
    *link = reader->next_reader;
    let_go(ring, reader->held);
    trim(ring);
    pthread_mutex_unlock(&ring->lock);
    free(reader);
}

/* A chunk for a lost reader: the time that it missed, if any, and all levels at the end of that. */
static struct ring_room *make_bridge(const struct ring *ring, uint64_t position)
{
    struct ring_room *room = new_room(ring->levels.count * sizeof(struct change));
    struct change *changes = room->data;
    uint64_t end = ring->oldest->chunk.start;

    for (uint32_t lane = 0; lane < ring->levels.count; lane++)
        changes[lane] = (struct change){ end, ring->levels.items[lane], lane, 0 };
    room->chunk = (struct chunk){
        .start = MIN(position, end),
        .end = end,
        .changes = changes,
        .change_count = ring->levels.count,
        .lanes = (uint32_t)ring->levels.count,
        .gap = position < end ? "no longer in the DCU's backlog" : NULL,
        .lost = position < end,
    };
    room->offset = ring->oldest->offset;
    return room;
}

enum outcome ring_read(struct ring_reader *reader, const struct chunk **out, struct error *err)
{
    struct ring *ring = reader->ring;
    enum outcome outcome = OUTCOME_DONE;

    pthread_mutex_lock(&ring->lock);
    ring->demanded = true;
    if (reader->next) {
        let_go(ring, reader->held);
        reader->held = reader->lost ? make_bridge(ring, reader->position) : reader->next;
        reader->next = reader->lost ? reader->next : reader->next->next;
        reader->lost = false;
        reader->held->holders++;
        reader->position = MAX(reader->position, reader->held->chunk.end);
        *out = &reader->held->chunk;
        if (ring->led && reader->position >= ring->led_to)
            take_lead(reader);
        trim(ring);
    } else if (!ring->ended) {
        ring->starved = true;
        pthread_cond_signal(&ring->room_made);
        outcome = OUTCOME_STARVED;
    } else if (ring->failed) {
        *err = ring->failure;
        outcome = OUTCOME_FAULT;
    } else {
        *out = NULL;
    }
    pthread_mutex_unlock(&ring->lock);
    return outcome;
}
