#include "pdu/measure/wires/recent.h"

#include <string.h>

/* An entry is a start, an end, which differs only for a gap, and the levels. */
enum { TIME_SIZE = 8, LEVELS_AT = 2 * TIME_SIZE };

static size_t entry_size(const struct recent *recent)
{
    return LEVELS_AT + recent->state_size;
}

static struct record entry_at(const struct recent *recent, size_t offset)
{
    const uint8_t *bytes = recent->entries.bytes + offset;
    struct record record = { .start = load_little_endian(bytes, TIME_SIZE),
                             .end = load_little_endian(bytes + TIME_SIZE, TIME_SIZE),
                             .data = { bytes + LEVELS_AT, recent->state_size } };

    record.type = record.end > record.start ? RECORD_GAP : RECORD_STATE;
    return record;
}

void recent_add(struct recent *recent, const struct record *record)
{
    struct buffer *entries = &recent->entries;

    if (record->type == RECORD_GAP && record->end == record->start)
        return;
    if (entries->size - recent->first > recent->most_bytes)
        recent->first += entry_size(recent);
    if (recent->first > entries->size / 2) {
        buffer_drop(entries, recent->first);
        recent->first = 0;
    }
    buffer_add_number(entries, record->start, TIME_SIZE);
    buffer_add_number(entries, record->end, TIME_SIZE);

    uint8_t *levels = memset(buffer_room(entries, recent->state_size), 0, recent->state_size);

    if (record->type == RECORD_STATE)
        memcpy(levels, record->data.bytes, MIN(record->data.size, recent->state_size));
    entries->size += recent->state_size;
}

size_t recent_find(const struct recent *recent, uint64_t tick)
{
    size_t size = entry_size(recent);
    size_t at = recent->first;

    while (at + size < recent->entries.size && entry_at(recent, at + size).start <= tick)
        at += size;
    return at;
}

void recent_forget(struct recent *recent, uint64_t tick)
{
    recent->first = recent_find(recent, tick);
}

bool recent_next(const struct recent *recent, size_t *offset, struct record *out)
{
    if (*offset >= recent->entries.size)
        return false;
    *out = entry_at(recent, *offset);
    *offset += entry_size(recent);
    return true;
}

bool recent_replay(struct recent *recent, uint64_t start, struct writer *writer, uint64_t *lost,
                   struct error *err)
{
    recent_forget(recent, start);

    struct record gap = { .type = RECORD_GAP, .start = start, .end = start };

    if (recent->entries.size > 0)
        gap.end = MAX(start, entry_at(recent, recent->first).start);
    *lost = gap.end - start;

    bool ok = writer_take(writer, &gap, err);
    struct record record;

    for (size_t at = recent->first; ok && recent_next(recent, &at, &record);)
        ok = writer_take(writer, &record, err);
    return ok;
}

void recent_free(struct recent *recent)
{
    buffer_free(&recent->entries);
}
