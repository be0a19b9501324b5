/*
 * What the decoders share. A decoder is a module whose state starts with a struct bus, through
 * which it tells of its transfers. That draws the fields, and keeps a log of the present block for
 * the units that count, send or time transfers.
 *
 *   begin ──► confirm ──► settle ──► end        give and word may come anywhere before settle
 *     └──► end                                  it was a glitch, and leaves no record
 *
 * A module cannot look ahead, so `busy` is high from `begin`, even for what proves to be a glitch.
 *
 * To add a bus, give it a row in ISA_BUSES and in bus_table, and define NAME_MODULE in a file here.
 */
#pragma once

#include "dcu/engine/buses/bus_log.h"
#include "dcu/engine/panel/module.h"

struct bus {
    struct module *module;
    struct bus_log *log;
    bool open, confirmed, settled;
    uint64_t serial; /* of the next transfer */
    uint64_t index;  /* of the next word */
    struct carried carried;
    uint16_t first[BUS_LINES_MAX]; /* each line's place among the module's inputs */
};

/* What is alike in all buses' classes. The field after the last is strobed with each record. */
#define BUS_MODULE(state_type, fields)                                                 \
    .state_size = sizeof(state_type), .field_count = (fields) + 1, .own_events = true, \
    .bytes_max = bus_bytes_max, .rewind = bus_rewind, .commit = bus_commit, .free = bus_free

uint64_t bus_bytes_max(const struct instruction *in);
void bus_rewind(struct module *module);
void bus_commit(struct module *module);
void bus_free(struct module *module);

/* For decoders */

/* The first steps of `set_up` and of `start`. On failure: NULL, and *err says why. */
const struct bus_config *bus_set_up(struct module *module, const struct instruction *in,
                                    struct error *err);
void bus_start(struct module *module);

static inline bool bus_has(const struct bus *bus, size_t line)
{
    return bus->log->config.widths[line] > 0;
}

/* Of a line that it has. */
static inline bool bus_level(const struct bus *bus, size_t line)
{
    return module_level(bus->module, bus->first[line]);
}

/* In a step. A first known level is no edge. */
static inline bool bus_has_edge(const struct bus *bus, size_t line)
{
    const uint64_t *held = bus->module->inputs[bus->first[line]]->held;
    ptrdiff_t row = bus->module->row;

    return (held[row >> 6] >> (row & 63) ^ held[(row - 1) >> 6] >> ((row - 1) & 63)) & 1;
}

/* For `skim`: a line's trace, or NULL if it is left out. */
static inline const struct trace *bus_trace(const struct bus *bus, size_t line)
{
    return bus_has(bus, line) ? bus->module->inputs[bus->first[line]] : NULL;
}

/* Those of the `steps` that come before the first of `stops` among them. */
static inline uint64_t steps_before(uint64_t steps, uint64_t stops)
{
    stops &= steps;
    return steps & (stops - 1) & ~stops;
}

/* A transfer may have begun: now, or at an earlier `start` that only now shows itself as one. */
void bus_begin(struct bus *bus, uint64_t start);
/* It is one, and will have its record even if it is cut. */
void bus_confirm(struct bus *bus);
void bus_give(struct bus *bus, size_t field, uint64_t value);
/* Only for the record, in case it is cut before the field is given. */
void bus_note(struct bus *bus, size_t field, uint64_t value);
/* The next word of each lane. */
void bus_word(struct bus *bus, uint64_t data, uint64_t second_lane);
/* The first error stands. */
void bus_fault(struct bus *bus, enum bus_error error);
/* All is known of it: gives `done` and `error`. From here on, nothing makes it `cut`. */
void bus_settle(struct bus *bus);
/* It lasted until `end`, which is now or earlier. Settles it, if it is confirmed. */
void bus_end(struct bus *bus, uint64_t end);

/* Whether any unit wants the timings. */
static inline bool bus_is_timed(const struct bus *bus)
{
    return bus->log->timed;
}

/* `parts` of that timing lasted from `from` to `to`. With TICK_NEVER for `from`, nothing did. */
void bus_observe(struct bus *bus, size_t timing, uint64_t from, uint64_t to, uint64_t parts);

/* For units */

/* NULL if the module, which may be NULL, is no bus. */
struct bus *bus_of(struct module *module);
/* From the next block on, the log has the timings. */
void bus_want_timings(struct bus *bus);
/*
 * Between blocks: gives the confirmed transfers that are under way, oldest first, as they would be
 * if the data ended at `now`. False when `index` is past the last.
 */
bool bus_cut(const struct bus *bus, size_t index, uint64_t now, struct carried *out);
