#include "tests/support/bus_rig.h"

#include <assert.h>
#include <string.h>

#include "dcu/engine/units/unit_table.h"
#include "isa/listing.h"
#include "tests/support/chance.h"

enum { FIRST_PROBE = 2, BUS = FIRST_PROBE + 64, DONE, INDEX_STROBE, INDEX_LOW, ODD_WORD };
enum { LISTER, COUNTERS, TIMER, PERIODS, WIDTHS, UNITS };
enum way { WHOLE, IN_PIECES, AS_CHANGES };

struct bench {
    struct panel *panel;
    struct unit_table table;
    struct buffer outbox;
    struct chance chance;
};

static void add_bus(struct buffer *code, const struct bus_rig *rig)
{
    uint16_t nodes[ISA_LINES];
    size_t count = 0;
    uint64_t connected = 0;

    for (size_t line = 0; line < BUS_LINES_MAX; line++) {
        for (size_t bit = rig->config.widths[line]; bit-- > 0;) {
            size_t probe = (rig->probes[line] + bit) % 64;

            if (!(connected >> probe & 1))
                EMIT(code, CONNECT, FIRST_PROBE + probe, probe);
            connected |= UINT64_C(1) << probe;
            nodes[count++] = (uint16_t)(FIRST_PROBE + probe);
        }
    }
    instruction_encode_list(code, bus_instruction(&rig->config, BUS), nodes, count);
}

static void set_up(struct bench *bench, const struct bus_rig *rig)
{
    struct buffer code = { 0 };

    add_bus(&code, rig);
    EMIT(&code, STROBE, DONE, BUS, BUS_DONE);
    EMIT(&code, STROBE, INDEX_STROBE, BUS, BUS_INDEX);
    EMIT(&code, FIELD, INDEX_LOW, BUS, BUS_INDEX, 0);
    EMIT(&code, AND, ODD_WORD, INDEX_LOW, INDEX_STROBE);
    instruction_encode_list(&code,
                            INSTRUCTION(TRANSFERS, LISTER, TRANSFERS_LISTED | TRANSFERS_TIMED),
                            (uint16_t[]){ BUS }, 1);
    instruction_encode_list(&code, INSTRUCTION(COUNTERS, COUNTERS),
                            (uint16_t[]){ BUS, DONE, ODD_WORD }, 3);
    EMIT(&code, WIDTHS, WIDTHS, BUS);
    EMIT(&code, BUS_TIMES, TIMER, BUS, false, BUS_ERROR);
    EMIT(&code, BUS_TIMES, PERIODS, BUS, true, bus_key(&rig->config));
    for (uint64_t unit = 0; unit < UNITS; unit++)
        EMIT(&code, START, unit, rig->ticks / 3 + 1, 1);
    for (struct scanner rest = { .next = code.bytes, .left = code.size }; rest.left > 0;) {
        struct instruction in;
        struct error err;
        bool ok = instruction_decode(&rest, &in, &err) &&
                  (isa_makes_node(in.opcode) ? panel_define(bench->panel, &in, &err)
                                             : unit_table_execute(&bench->table, bench->panel,
                                                                  &TIMEBASE_CYCLES, &in, 0, &err));

        assert(ok);
    }
    buffer_free(&code);
}

/* As the engine does. */
static void measure_chunk(struct bench *bench, const struct chunk *chunk, bool restless)
{
    unpacker_enter(panel_unpacker(bench->panel), chunk);
    for (uint64_t cursor = chunk->start; cursor < chunk->end;) {
        unit_table_end_intervals(&bench->table, cursor);

        const struct block *block = panel_evaluate(bench->panel, cursor, TICK_NEVER);

        do {
            uint64_t step = restless ? chance_size(&bench->chance, 14) : BLOCK_ROWS;
            uint64_t to = MIN(MIN(cursor + step, block->end), unit_table_next_end(&bench->table));
            struct span span = {
                block, cursor,      to, block_row_from(block, cursor), block_row_from(block, to),
                chunk, bench->panel
            };

            unit_table_measure(&bench->table, &span, &(struct error){ 0 });
            cursor = to;
        } while (restless && cursor < MIN(block->end, unit_table_next_end(&bench->table)) &&
                 !chance_one_in(&bench->chance, 4));
        panel_commit(bench->panel, cursor);
    }
    unpacker_leave(panel_unpacker(bench->panel));
}

static void run_chunk(struct bench *bench, const uint64_t *samples, struct time_range ticks,
                      enum way way)
{
    size_t length = ticks.end - ticks.start;
    struct chunk chunk = { .start = ticks.start, .end = ticks.end, .lanes = 1 };
    ARRAY(struct change) changes = { 0 };
    uint8_t *bytes = NULL;

    if (way == AS_CHANGES) {
        for (uint64_t tick = ticks.start; tick < ticks.end; tick++)
            if (tick == ticks.start || samples[tick] != samples[tick - 1])
                ARRAY_PUSH(changes, { tick, .value = samples[tick] });
        chunk.changes = changes.items;
        chunk.change_count = changes.count;
    } else {
        bytes = memory_new(length * sizeof *samples + KERNEL_OVERREAD, 1);
        chunk.samples = memcpy(bytes, samples + ticks.start, length * sizeof *samples);
        chunk.sample_size = sizeof *samples;
    }
    measure_chunk(bench, &chunk, way != WHOLE);
    free(changes.items);
    free(bytes);
}

static void take_transfer(struct bus_findings *out, const struct record *record)
{
    struct buffer line = { 0 };

    listing_add_record(&line, record, NULL);
    buffer_printf(&out->transfers, "%" PRIu64 "%s\n", record->start,
                  strchr(buffer_text(&line), ':'));
    buffer_printf(&out->lengths, "%" PRIu64 " ", record->end - record->start);
    out->count += !record->transfer.more;
    /* A stray AXI answer lacks its start, as the others lack their end. */
    out->cuts += record->transfer.error == BUS_CUT ||
                 (record->transfer.error == BUS_PARTIAL && record->transfer.opcode != ISA_SPI &&
                  !transfer_has(&record->transfer, AXI_BEATS));
    buffer_free(&line);
}

static void take_record(struct bus_findings *out, const struct record *record)
{
    if (record->type == RECORD_TRANSFER) {
        take_transfer(out, record);
    } else if (record->type == RECORD_TRAFFIC) {
        out->load += record->traffic.busy;
        for (size_t i = 0; i < BUS_TIMINGS_MAX; i++)
            bus_timing_add(&out->timings[i], &record->traffic.timings[i]);
    } else if (record->type == RECORD_COUNTS) {
        out->busy += record->counts.lines[0].active;
        out->starts += record->counts.lines[0].pulses;
        out->dones += record->counts.lines[1].pulses;
        out->odd_words += record->counts.lines[2].pulses;
    } else if (record->type == RECORD_SPECTRUM && record->unit == WIDTHS) {
        out->widths += record->spectrum.count;
    } else if (record->type == RECORD_SPECTRUM) {
        *(record->unit == TIMER ? &out->timed : &out->periods) += record->spectrum.count;
        out->total += record->unit == TIMER ? (uint64_t)record->spectrum.sum : 0;
    }
    if (record->type != RECORD_TRANSFER && record->type != RECORD_BINNED)
        listing_add_record(&out->others, record, NULL);
}

static void run(const struct bus_rig *rig, enum way way, struct bus_findings *out)
{
    struct bench *bench = NEW(struct bench);

    bench->panel = panel_new(kernels_best(), rig->clocked);
    bench->table.kernels = kernels_best();
    bench->table.outbox = &bench->outbox;
    bench->chance.state = rig->seed + way;
    set_up(bench, rig);
    for (struct time_range ticks = { 0 }; ticks.end < rig->ticks; ticks.start = ticks.end) {
        uint64_t length = way == WHOLE ? rig->ticks : chance_size(&bench->chance, 14);
        uint64_t last = ticks.start < rig->gap_at ? MIN(rig->gap_at, rig->ticks) : rig->ticks;

        if (ticks.start == rig->gap_at && ticks.start > 0) {
            panel_restart(bench->panel);
            unit_table_restart(&bench->table);
        }
        ticks.end = MIN(ticks.start + length, last);
        run_chunk(bench, rig->samples, ticks, way);
    }
    unit_table_stop(&bench->table, rig->ticks);

    struct record_reader reader = { .input = { bench->outbox.bytes, bench->outbox.size } };

    *out = (struct bus_findings){ 0 };
    for (struct record record; record_next(&reader, &record);)
        take_record(out, &record);
    assert(!reader.input.overrun);
    buffer_free(&reader.arrays);
    unit_table_clear(&bench->table, bench->panel);
    panel_free(bench->panel);
    buffer_free(&bench->outbox);
    free(bench);
}

static bool is_same(struct buffer *a, struct buffer *b)
{
    return strcmp(buffer_text(a), buffer_text(b)) == 0;
}

bool bus_rig_run(const struct bus_rig *rig, struct bus_findings *out)
{
    bool same = true;

    run(rig, WHOLE, out);
    for (enum way way = IN_PIECES; way <= AS_CHANGES; way++) {
        struct bus_findings other;

        run(rig, way, &other);
        same &= is_same(&out->transfers, &other.transfers) &&
                is_same(&out->lengths, &other.lengths) && is_same(&out->others, &other.others);
        bus_findings_free(&other);
    }
    return same;
}

void bus_findings_free(struct bus_findings *findings)
{
    buffer_free(&findings->transfers);
    buffer_free(&findings->lengths);
    buffer_free(&findings->others);
}
