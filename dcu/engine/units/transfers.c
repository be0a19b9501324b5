/* A transfer is taken as it ends, unless it began before the unit did. */
#include "dcu/engine/units/transfers.h"

#include "dcu/engine/buses/decoder.h"

struct reader {
    const struct bus *bus;
    size_t next; /* in the log, during a scan */
    struct traffic traffic;
};

struct transfers {
    struct unit unit;
    bool listed, timed, ahead;
    uint64_t taken; /* the tick before which all have been; past the cursor if it looks ahead */
    uint64_t now;   /* the end of the last span; TICK_NEVER if none has come since a cut */
    size_t count;
    struct reader readers[];
};

static void take(struct transfers *self, struct reader *reader, const struct carried *carried)
{
    struct record record; /* clearing all of it would cost more than all the rest */

    if (carried->start < self->unit.counts_from)
        return;
    reader->traffic.counts[carried->transfer.error] += !carried->transfer.more;
    reader->traffic.busy +=
        carried->end - CLAMP(carried->load_from, self->unit.counts_from, carried->end);
    if (!self->listed)
        return;
    record.type = RECORD_TRANSFER;
    record.unit = self->unit.number;
    record.start = carried->from;
    record.end = carried->end;
    record.covered = record.end - record.start;
    record.transfer = bus_log_transfer(reader->bus->log, carried);
    record.transfer.place = reader->traffic.place;
    record.transfer.delay = carried->logged_at - carried->end;
    record_encode(self->unit.outbox, &record);
}

static void take_timings(struct reader *reader, const struct span *span)
{
    const struct bus_log *log = reader->bus->log;

    for (size_t i = 0; i < log->observations.count; i++) {
        const struct observation *seen = &log->observations.items[i];

        if (seen->logged_at >= span_last_end(span))
            break;
        if (seen->logged_at >= span->from)
            bus_timing_add(&reader->traffic.timings[seen->timing],
                           &(struct bus_timing){ 1, seen->length, seen->length });
    }
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct transfers *self = (struct transfers *)unit;

    (void)err;
    self->now = span->to;
    for (size_t i = 0; i < self->count && self->timed; i++)
        take_timings(&self->readers[i], span);
    return true;
}

static void restart(struct unit *unit)
{
    ((struct transfers *)unit)->now = TICK_NEVER;
}

static void cut(struct unit *unit)
{
    struct transfers *self = (struct transfers *)unit;
    struct carried carried;

    for (size_t i = 0; i < self->count && self->now != TICK_NEVER; i++)
        for (size_t index = 0; bus_cut(self->readers[i].bus, index, self->now, &carried); index++)
            take(self, &self->readers[i], &carried);
}

static void report(struct unit *unit, struct record *record)
{
    struct transfers *self = (struct transfers *)unit;

    record->type = RECORD_TRAFFIC;
    for (size_t i = 0; i < self->count; i++) {
        record->traffic = self->readers[i].traffic;
        record_encode(unit->outbox, record);
        self->readers[i].traffic = (struct traffic){ .place = (uint16_t)i };
    }
}

static const struct unit_class transfers_class = {
    .part = PART_BUSES, .restart = restart, .measure = measure, .report = report, .cut = cut
};

/* The transfer that was logged first, among those that are still to be taken. */
struct earliest {
    uint64_t tick;
    struct transfers *unit;
    struct reader *reader;
};

static void find_earliest(struct transfers *self, struct earliest *earliest)
{
    for (struct reader *reader = self->readers; reader < self->readers + self->count; reader++) {
        const struct bus_log *log = reader->bus->log;

        if (reader->next < log->ended.count &&
            log->ended.items[reader->next].logged_at < earliest->tick)
            *earliest = (struct earliest){ log->ended.items[reader->next].logged_at, self, reader };
    }
}

static void find_untaken(struct transfers *self, const struct span *span)
{
    uint64_t from = MAX(span->from, self->taken);

    for (struct reader *reader = self->readers; reader < self->readers + self->count; reader++) {
        const struct bus_log *log = reader->bus->log;

        reader->next = 0;
        while (reader->next < log->ended.count && log->ended.items[reader->next].logged_at < from)
            reader->next++;
    }
    self->taken = MAX(self->taken, span_last_end(span));
}

void transfers_scan(struct unit *const *units, size_t count, const struct span *span, bool ahead)
{
    struct transfers *all[ISA_UNITS];
    size_t found = 0;

    for (size_t i = 0; i < count; i++) {
        struct transfers *self = (struct transfers *)units[i];

        if (units[i]->class == &transfers_class && (self->ahead || !ahead)) {
            find_untaken(self, span);
            all[found++] = self;
        }
    }
    for (;;) {
        struct earliest earliest = { .tick = span_last_end(span) };

        for (size_t i = 0; i < found; i++)
            find_earliest(all[i], &earliest);
        if (!earliest.reader)
            return;
        take(earliest.unit, earliest.reader,
             &earliest.reader->bus->log->ended.items[earliest.reader->next++]);
    }
}

struct bus *transfers_find_bus(const struct panel *panel, uint64_t node, struct error *err)
{
    struct bus *bus = bus_of(panel_module(panel, node));

    if (!bus)
        error_set(err, "node n%" PRIu64 " is no bus; this unit takes only those", node);
    return bus;
}

struct unit *transfers_new(const struct panel *panel, const struct instruction *in,
                           struct error *err)
{
    struct transfers *self = memory_new(1, sizeof *self + in->count * sizeof(struct reader));

    self->unit.class = &transfers_class;
    self->listed = in->arg[1] & TRANSFERS_LISTED;
    self->timed = in->arg[1] & TRANSFERS_TIMED;
    self->ahead = in->arg[1] & TRANSFERS_AHEAD;
    for (; self->count < in->count; self->count++) {
        struct bus *bus = transfers_find_bus(panel, instruction_node(in, self->count), err);

        if (!bus) {
            free(self);
            return NULL;
        }
        if (self->timed)
            bus_want_timings(bus);
        self->readers[self->count] =
            (struct reader){ .bus = bus, .traffic.place = (uint16_t)self->count };
    }
    return &self->unit;
}
