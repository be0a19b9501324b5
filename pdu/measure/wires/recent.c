#include "pdu/measure/wires/recent.h"

#include <string.h>

/*
 * An entry is a start, an end, which differs only for a gap, the levels, and from the first state
 * that has any, the unknown lines.
 */
enum { TIME_SIZE = 8, LEVELS_AT = 2 * TIME_SIZE };

struct recent recent_of(size_t lines, uint64_t most_bytes)
{
    return (struct recent){ .state_size = (lines + 7) / 8, .most_bytes = most_bytes };
}

static size_t entry_size(const struct recent *recent)
{
    return LEVELS_AT + recent->state_size * (recent->has_unknowns ? 2 : 1);
}

static struct record entry_at(const struct recent *recent, size_t offset)
{
    const uint8_t *bytes = recent->entries.bytes + offset;
    struct record record = { .start = load_little_endian(bytes, TIME_SIZE),
                             .end = load_little_endian(bytes + TIME_SIZE, TIME_SIZE),
                             .data = { bytes + LEVELS_AT, recent->state_size } };

    if (recent->has_unknowns)
        record.data.unknown = record.data.bytes + recent->state_size;
    record.type = record.end > record.start ? RECORD_GAP : RECORD_STATE;
    return record;
}

static void add_plane(struct recent *recent, const uint8_t *bytes, size_t size)
{
    uint8_t *plane =
        memset(buffer_room(&recent->entries, recent->state_size), 0, recent->state_size);

    if (bytes)
        memcpy(plane, bytes, MIN(size, recent->state_size));
    recent->entries.size += recent->state_size;
}

static void make_room_for_unknowns(struct recent *recent)
{
    struct buffer old = recent->entries;

    recent->entries = (struct buffer){ 0 };
    for (size_t at = recent->first; at < old.size; at += entry_size(recent)) {
        buffer_add(&recent->entries, old.bytes + at, entry_size(recent));
        add_plane(recent, NULL, 0);
    }
    recent->first = 0;
    recent->has_unknowns = true;
    buffer_free(&old);
}

void recent_add(struct recent *recent, const struct record *record)
{
    struct buffer *entries = &recent->entries;
    bool state = record->type == RECORD_STATE;

    if (record->type == RECORD_GAP && record->end == record->start)
        return;
    if (state && record->data.unknown && !recent->has_unknowns)
        make_room_for_unknowns(recent);
    if (entries->size - recent->first > recent->most_bytes)
        recent->first += entry_size(recent);
    if (recent->first > entries->size / 2) {
        buffer_drop(entries, recent->first);
        recent->first = 0;
    }
    buffer_add_number(entries, record->start, TIME_SIZE);
    buffer_add_number(entries, record->end, TIME_SIZE);
    add_plane(recent, state ? record->data.bytes : NULL, record->data.size);
    if (recent->has_unknowns)
        add_plane(recent, state ? record->data.unknown : NULL, record->data.size);
}

/* The offset of the one that is in force at `tick`, or else of the oldest. */
static size_t find(const struct recent *recent, uint64_t tick)
{
    size_t size = entry_size(recent);
    size_t at = recent->first;

    while (at + size < recent->entries.size && entry_at(recent, at + size).start <= tick)
        at += size;
    return at;
}

void recent_forget(struct recent *recent, uint64_t tick)
{
    recent->first = find(recent, tick);
}

uint64_t recent_start(const struct recent *recent)
{
    return recent->first < recent->entries.size ? entry_at(recent, recent->first).start
                                                : TICK_NEVER;
}

static struct record choose_lines(const struct record *record, const size_t *lines, size_t count,
                                  struct state_lines *room)
{
    struct record chosen = *record;

    record_clear_lines(&chosen, room, count);
    for (size_t i = 0; i < count; i++)
        record_set_line(&chosen, room, i, record_line(record, lines[i]),
                        record_line_is_unknown(record, lines[i]));
    return chosen;
}

bool recent_replay(const struct recent *recent, struct time_range window, const size_t *lines,
                   size_t count, struct writer *writer, struct error *err)
{
    struct record gone = { .type = RECORD_GAP, .start = window.start, .end = recent_start(recent) };
    struct state_lines room;
    bool ok = writer_take(writer, &gone, err);

    for (size_t at = find(recent, window.start); ok && at < recent->entries.size;
         at += entry_size(recent)) {
        struct record record = entry_at(recent, at);

        if (record.start >= window.end)
            break;
        if (lines)
            record = choose_lines(&record, lines, count, &room);
        ok = writer_take(writer, &record, err);
    }
    return ok;
}

void recent_free(struct recent *recent)
{
    buffer_free(&recent->entries);
}
