#include "dcu/engine/buses/decoder.h"

#include <endian.h>
#include <string.h>

/* A block's log at its fullest, and the words of a piece; twice, since arrays double. */
uint64_t bus_bytes_max(const struct instruction *in)
{
    (void)in;
    return 2 * (BLOCK_ROWS * (sizeof(struct carried) + 4 * sizeof(struct observation) +
                              8 * sizeof(struct milestone)) +
                (TRANSFER_WORDS_MAX + BLOCK_ROWS) * sizeof(uint64_t[BUS_LANES]));
}

const struct bus_config *bus_set_up(struct module *module, const struct instruction *in,
                                    struct error *err)
{
    struct bus *bus = module->state;
    struct bus_log *log = bus->log = NEW(struct bus_log);
    const struct bus_config *config = &log->config;

    bus->module = module;
    if (!bus_read_instruction(in, &log->config, err))
        return NULL;
    for (size_t line = 1; line < BUS_LINES_MAX; line++)
        bus->first[line] = bus->first[line - 1] + config->widths[line - 1];
    for (size_t field = BUS_DATA; field < BUS_DATA + BUS_LANES; field++) {
        if (config->bus->fields[field].kind == BUS_FIELD_WORDS && bus_field_width(config, field)) {
            log->lanes |= (uint16_t)(1U << field);
            log->word_bits = (uint8_t)bus_field_width(config, field);
        }
    }
    return config;
}

static struct bus_log *log_of(const struct module *module)
{
    return ((const struct bus *)module->state)->log;
}

void bus_start(struct module *module)
{
    log_of(module)->kept_bytes = 0;
    bus_rewind(module);
}

void bus_rewind(struct module *module)
{
    struct bus_log *log = log_of(module);

    log->ended.count = log->observations.count = log->milestones.count = log->open_from = 0;
    for (size_t lane = 0; lane < BUS_LANES; lane++)
        log->words[lane].size = log->kept_bytes;
}

void bus_commit(struct module *module)
{
    struct bus_log *log = log_of(module);

    for (size_t lane = 0; lane < BUS_LANES && log->open_from > 0; lane++)
        buffer_drop(&log->words[lane], log->open_from);
    log->kept_bytes = log->words[0].size;
    bus_rewind(module);
}

void bus_free(struct module *module)
{
    struct bus_log *log = log_of(module);

    for (size_t lane = 0; lane < BUS_LANES; lane++)
        buffer_free(&log->words[lane]);
    free(log->ended.items);
    free(log->observations.items);
    free(log->milestones.items);
    free(log);
}

static void log_milestone(struct bus *bus, enum milestone_kind kind, size_t field, uint64_t value)
{
    if (bus->log->followed)
        ARRAY_PUSH(bus->log->milestones,
                   { bus->module->now, bus->carried.serial, kind, (unsigned)field, value });
}

void bus_begin(struct bus *bus, uint64_t start)
{
    bus->open = true;
    bus->confirmed = bus->settled = false;
    bus->index = 0;
    bus->carried = (struct carried){
        .serial = bus->serial++,
        .start = start,
        .from = start,
        .end = TICK_NEVER,
        .load_from = start,
        .transfer = { .opcode = (uint16_t)bus->log->config.bus->opcode,
                      .given = bus->log->lanes,
                      .word_bits = bus->log->word_bits },
    };
    module_pulse(bus->module, BUS_BUSY);
    log_milestone(bus, MILESTONE_BEGAN, 0, start);
}

void bus_confirm(struct bus *bus)
{
    bus->confirmed = true;
    if (bus->carried.transfer.error != BUS_CUT)
        log_milestone(bus, MILESTONE_CONFIRMED, 0, 0);
}

static void show(struct bus *bus, size_t field, uint64_t value)
{
    module_set(bus->module, field, value);
    module_strobe(bus->module, field);
}

void bus_note(struct bus *bus, size_t field, uint64_t value)
{
    bus->carried.transfer.given |= (uint16_t)(1U << field);
    bus->carried.transfer.values[field] = value;
}

void bus_give(struct bus *bus, size_t field, uint64_t value)
{
    bus_note(bus, field, value);
    show(bus, field, value);
    log_milestone(bus, MILESTONE_GIVEN, field, value);
}

static void log_piece(struct bus *bus, uint64_t end)
{
    struct bus_log *log = bus->log;
    struct carried piece = bus->carried;

    piece.end = end;
    piece.logged_at = bus->module->now;
    piece.first_byte = log->open_from;
    ARRAY_PUSH(log->ended, piece);
    module_strobe(bus->module, module_class_of(bus->module)->field_count - 1);
    log->open_from = log->words[0].size;
}

static void continue_in_next_piece(struct bus *bus)
{
    struct bus_log *log = bus->log;
    struct carried *carried = &bus->carried;

    log_piece(bus, bus->module->now);
    log->ended.items[log->ended.count - 1].transfer.more = true;
    log->ended.items[log->ended.count - 1].transfer.error = BUS_OK;
    carried->from = carried->load_from = bus->module->now;
    carried->transfer.continued = true;
    carried->transfer.word_count = 0;
}

/* Both lanes are kept, so that one place serves for both. */
static void keep_word(struct bus *bus, const uint64_t words[BUS_LANES])
{
    struct transfer *transfer = &bus->carried.transfer;

    if (transfer->word_count == TRANSFER_WORDS_MAX)
        continue_in_next_piece(bus);
    transfer->word_count++;
    for (size_t lane = 0; lane < BUS_LANES; lane++) {
        struct buffer *kept = &bus->log->words[lane];
        uint64_t bytes = htole64(words[lane]);

        memcpy(buffer_room(kept, sizeof bytes), &bytes, sizeof bytes);
        kept->size += transfer_word_size(transfer);
    }
}

void bus_word(struct bus *bus, uint64_t data, uint64_t second_lane)
{
    uint16_t lanes = bus->log->lanes;

    if (lanes)
        keep_word(bus, (uint64_t[]){ data, second_lane });
    FOR_EACH_BIT (field, bus->index == 0 ? lanes : 0)
        log_milestone(bus, MILESTONE_GIVEN, field, field == BUS_DATA ? data : second_lane);
    show(bus, BUS_INDEX, bus->index++);
    show(bus, BUS_DATA, data);
    if (lanes >> (BUS_DATA + 1))
        show(bus, BUS_DATA + 1, second_lane);
}

void bus_fault(struct bus *bus, enum bus_error error)
{
    if (bus->carried.transfer.error == BUS_OK)
        bus->carried.transfer.error = error;
}

void bus_settle(struct bus *bus)
{
    enum bus_error error = bus->carried.transfer.error;

    bus->settled = true;
    log_milestone(bus, MILESTONE_GIVEN, BUS_ERROR, error);
    module_strobe(bus->module, BUS_DONE);
    if (error != BUS_OK && error != BUS_CUT)
        show(bus, BUS_ERROR, error);
}

void bus_end(struct bus *bus, uint64_t end)
{
    enum milestone_kind kind = MILESTONE_DROPPED;

    if (bus->confirmed) {
        if (!bus->settled)
            bus_settle(bus);
        log_piece(bus, end);
        kind = bus->carried.transfer.error == BUS_CUT ? MILESTONE_CUT : MILESTONE_ENDED;
    }
    log_milestone(bus, kind, 0, end);
    bus->open = bus->confirmed = false;
    module_set(bus->module, BUS_BUSY, false);
}

void bus_observe(struct bus *bus, size_t timing, uint64_t from, uint64_t to, uint64_t parts)
{
    if (bus->log->timed && from != TICK_NEVER)
        ARRAY_PUSH(bus->log->observations,
                   { bus->module->now, timing, { to - from, parts, from } });
}

struct bus *bus_of(struct module *module)
{
    return module && module_class_of(module)->free == bus_free ? module->state : NULL;
}

void bus_want_timings(struct bus *bus)
{
    FOR_EACH_BIT (line, bus->log->timed ? 0 : bus->log->timed_lines)
        if (bus_has(bus, line))
            module_listen(bus->module, bus->first[line], MODULE_EDGES);
    bus->log->timed = true;
}

bool bus_cut(const struct bus *bus, size_t index, uint64_t now, struct carried *out)
{
    bool settled = !bus->log->cut && bus->settled;

    *out = bus->carried;
    if (bus->log->cut ? !bus->log->cut(bus, index, out) : index > 0 || !bus->confirmed)
        return false;
    out->end = MAX(MIN(out->end, now), out->from);
    out->logged_at = now;
    out->first_byte = bus->log->open_from;
    if (!settled)
        out->transfer.error = BUS_CUT;
    return true;
}
