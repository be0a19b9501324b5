#include "dcu/stream/chunk_writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>

#include "dcu/stream/pacer.h"
#include "isa/opcodes.h"

/* A chunk should fit the second-level cache, yet hold enough rows for the vector kernels. */
enum { CHUNK_BYTES = 1 << 18, CHUNK_SAMPLES_STEP = 512, CHUNK_CHANGES = 1 << 14 };

void chunk_writer_declare(struct chunk_writer *out, const struct probe *probe)
{
    catalogue_add(out->catalogue, probe);
    out->entries++;
    out->twins |= probe->unknown != 0;
}

static void start_clock(struct chunk_writer *out, struct source_info *info)
{
    struct timespec utc;

    clock_gettime(CLOCK_REALTIME, &utc);

    uint64_t now_ns = clock_now_ns();

    out->origin_ns = out->origin_ns ? out->origin_ns : now_ns;
    out->tick = info->timebase.cycles ? RATIO(1, 1000000) : info->timebase.tick;
    if (info->utc_ns == 0)
        info->utc_ns =
            (uint64_t)utc.tv_sec * NS_PER_S + (uint64_t)utc.tv_nsec - (now_ns - out->origin_ns);
}

uint64_t chunk_writer_tick_at(const struct chunk_writer *out, uint64_t time_ns)
{
    u128 elapsed_ns = time_ns - MIN(time_ns, out->origin_ns);
    u128 tick = elapsed_ns * out->tick.den / ((u128)out->tick.num * NS_PER_S);

    return (uint64_t)MIN(tick, TICK_NEVER - 1);
}

void chunk_writer_begin(struct chunk_writer *out, struct source_info info, size_t sample_size)
{
    if (out->kind == SOURCE_LIVE)
        start_clock(out, &info);
    info.kind = out->kind;
    out->sampled = info.sampled;
    out->sample_size = sample_size;
    catalogue_describe(out->catalogue, &info);
    eventfd_write(out->wake, 1);
}

static struct chunk open_chunk(const struct chunk_writer *out)
{
    return (struct chunk){ .start = out->start,
                           .end = out->now,
                           .twins = out->twins,
                           .lanes = out->lanes,
                           .entries = out->entries,
                           .progress = out->progress };
}

static void publish(struct chunk_writer *out, const struct chunk *chunk, size_t used)
{
    if (out->paced && chunk->end > chunk->start)
        pacer_publish(out, chunk, used);
    else
        ring_publish(out->ring, chunk, used);
}

void chunk_writer_flush(struct chunk_writer *out)
{
    struct chunk chunk = open_chunk(out);

    chunk.change_count = out->first ? (size_t)(out->next - out->first) : 0;
    chunk.gap = chunk.end > chunk.start ? out->gap : NULL;
    if (chunk.end > chunk.start || chunk.change_count > 0)
        publish(out, &chunk, chunk.change_count * sizeof(struct change));
    out->first = out->next = out->end = NULL;
    out->start = out->now;
}

void chunk_writer_renew(struct chunk_writer *out)
{
    size_t count = MIN(out->grain, CHUNK_CHANGES);

    chunk_writer_flush(out);
    out->first = out->next = ring_room(out->ring, count * sizeof(struct change));
    out->end = out->first + count;
}

static void publish_note(struct chunk_writer *out, const char *text, bool cut)
{
    chunk_writer_flush(out);

    struct chunk chunk = open_chunk(out);

    chunk.note = text;
    chunk.cut = cut;
    ring_publish(out->ring, &chunk, 0);
}

void chunk_writer_note(struct chunk_writer *out, const char *format, ...)
{
    struct error note;
    va_list args;

    va_start(args, format);
    vsnprintf(note.text, sizeof note.text, format, args);
    va_end(args);
    publish_note(out, note.text, false);
}

void chunk_writer_cut(struct chunk_writer *out, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(out->cut.text, sizeof out->cut.text, format, args);
    va_end(args);
}

const struct demand *chunk_writer_await_demand(struct chunk_writer *out)
{
    static const struct demand everything;

    return out->kind == SOURCE_FILE ? ring_demanded(out->ring, true) : &everything;
}

uint64_t chunk_writer_needed_from(struct chunk_writer *out)
{
    const struct demand *demand = out->kind == SOURCE_FILE ? ring_demanded(out->ring, false) : NULL;

    return demand ? demand->from : 0;
}

void chunk_writer_leave_out(struct chunk_writer *out, uint64_t tick)
{
    chunk_writer_gap(out, "not read");
    out->now = tick;
    out->partial = 0;
    chunk_writer_gap(out, NULL);
}

size_t chunk_writer_room_size(const struct chunk_writer *out)
{
    size_t steps = MAX(CHUNK_BYTES / (CHUNK_SAMPLES_STEP * out->sample_size), 1);

    return MIN(out->grain, steps * CHUNK_SAMPLES_STEP) * out->sample_size;
}

uint8_t *chunk_writer_room(struct chunk_writer *out, size_t *size)
{
    out->room = ring_room(out->ring, chunk_writer_room_size(out));
    *size = chunk_writer_room_size(out) - out->partial;
    return out->room + out->partial;
}

void chunk_writer_fill(struct chunk_writer *out, size_t size)
{
    uint8_t rest[ISA_RAW_PROBES / 8];
    size_t count = (out->partial + size) / out->sample_size;

    out->partial = (out->partial + size) % out->sample_size;
    if (count == 0)
        return;
    out->now += count;

    struct chunk chunk = open_chunk(out);

    chunk.sample_size = out->sample_size;
    memcpy(rest, out->room + count * out->sample_size, out->partial);
    publish(out, &chunk, count * out->sample_size);
    memcpy(ring_room(out->ring, chunk_writer_room_size(out)), rest, out->partial);
    out->start = out->now;
}

void chunk_writer_give(struct chunk_writer *out, struct ring_room *room, size_t size,
                       const struct probe_tally *tallies, struct excerpt excerpt)
{
    out->now += size / out->sample_size;

    struct chunk chunk = open_chunk(out);

    chunk.sample_size = out->sample_size;
    chunk.tallies = tallies;
    chunk.excerpt = excerpt;
    ring_publish_room(out->ring, &chunk, room);
    out->start = out->now;
}

void chunk_writer_hold(struct chunk_writer *out, const uint8_t *sample, uint64_t ticks)
{
    out->now += ticks;

    struct chunk chunk = open_chunk(out);

    chunk.steady = true;
    chunk.sample_size = out->sample_size;
    memcpy(ring_room(out->ring, chunk_writer_room_size(out)), sample, out->sample_size);
    ring_publish(out->ring, &chunk, out->sample_size);
    out->start = out->now;
}

void chunk_writer_gap(struct chunk_writer *out, const char *reason)
{
    if (reason == out->gap)
        return;
    chunk_writer_flush(out);
    out->gap = reason;
}

void chunk_writer_break(struct chunk_writer *out)
{
    chunk_writer_flush(out);

    struct chunk chunk = open_chunk(out);

    chunk.gap = out->gap;
    ring_publish(out->ring, &chunk, 0);
}

bool chunk_writer_wait(struct chunk_writer *out, int fd)
{
    struct pollfd watch[] = { { .fd = fd, .events = POLLIN },
                              { .fd = out->stop, .events = POLLIN } };

    for (int timeout = 0; poll(watch, COUNT_OF(watch), timeout) <= 0; timeout = -1)
        chunk_writer_flush(out);
    return !chunk_writer_is_stopped(out);
}

bool chunk_writer_poll(struct chunk_writer *out, struct pollfd *watch, size_t count,
                       uint64_t until_ns)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t wait_ns = until_ns - MIN(until_ns, now_ns);
    struct timespec wait = { (time_t)(wait_ns / NS_PER_S), (long)(wait_ns % NS_PER_S) };

    watch[count] = (struct pollfd){ .fd = out->stop, .events = POLLIN };
    ppoll(watch, count + 1, &wait, NULL);
    return !chunk_writer_is_stopped(out);
}

bool chunk_writer_sleep(struct chunk_writer *out, uint64_t until_ns)
{
    return chunk_writer_poll(out, &(struct pollfd){ 0 }, 0, until_ns);
}

void chunk_writer_offer(struct chunk_writer *out, struct outputs outputs)
{
    pthread_mutex_lock(&out->lock);
    out->outputs = outputs;
    pthread_mutex_unlock(&out->lock);
}

bool chunk_writer_output(struct chunk_writer *out, uint32_t probe, bool level, struct error *err)
{
    pthread_mutex_lock(&out->lock);

    bool ok = out->outputs.set
                  ? out->outputs.set(out->outputs.context, probe, level, err)
                  : FAIL(err, "this source has no outputs now; gpio: and serial: can have them");

    pthread_mutex_unlock(&out->lock);
    return ok;
}

enum outcome chunk_writer_order(struct chunk_writer *out, struct order *order, struct error *err)
{
    enum outcome outcome = OUTCOME_FAULT;

    pthread_mutex_lock(&out->lock);
    if (out->outputs.obey)
        outcome = out->outputs.obey(out->outputs.context, order, err);
    else
        error_set(err, "actuators and information levels belong to the running programs of soft:");
    pthread_mutex_unlock(&out->lock);
    return outcome;
}

void chunk_writer_end(struct chunk_writer *out, const struct error *failure)
{
    chunk_writer_flush(out);
    if (out->partial > 0 && !chunk_writer_is_cut(out))
        chunk_writer_cut(out,
                         "the input is cut short: its last %zu bytes are not a whole sample of %zu",
                         out->partial, out->sample_size);
    if (!failure && chunk_writer_is_cut(out))
        publish_note(out, out->cut.text, true);
    if (failure) {
        catalogue_fail(out->catalogue, failure);
        eventfd_write(out->wake, 1);
    } else if (!out->sampled && !out->gap) {
        struct chunk chunk = open_chunk(out);

        chunk.closing = true;
        ring_publish(out->ring, &chunk, 0);
    }
    ring_end(out->ring, failure);
}

void chunk_writer_stop(struct chunk_writer *out)
{
    atomic_store(&out->stopped, true);
    eventfd_write(out->stop, 1);
    ring_stop(out->ring);
}
