/*
 * Each row has a log. Together they keep within the unit's bytes: while they do not, the largest
 * gives up detail. A log that has a grain is given all the changes within one at once.
 */
#include "dcu/engine/units/waveform.h"

#include <string.h>

#include "dcu/engine/buses/decoder.h"
#include "dcu/engine/units/transfers.h"
#include "isa/wave_log.h"

enum { ROW_BYTES_MIN = 4096, MANY_CHANGES = 4 };

struct row {
    enum wave_form form;
    size_t first, width; /* among the unit's lines: its strobe, and then that many bits */
    const struct bus *bus;
    const struct formula *sensor;
    uint64_t reading; /* its last */
};

struct waveform_unit {
    struct unit unit;
    uint64_t bytes_max;
    bool fresh;          /* the rows' states are still to be logged */
    bool flowing;        /* the last that was logged is data, and no gap */
    bool lost;           /* some time has been, from the backlog */
    uint64_t start, end; /* of the data since the last gap; or the end of that */
    uint64_t now;        /* the same end, without the tick of a closing row */
    size_t count;
    struct row rows[WAVE_ROWS_MAX];
    struct wave_log *logs[WAVE_ROWS_MAX];
};

/* One row in one span. */
struct work {
    struct wave_log *log;
    enum wave_form form;
    const struct trace *strobe;
    const struct trace *const *bits; /* the most significant first */
    size_t width;
    bool unknowns;
    const struct block *block;
    size_t first_row, end_row;
};

static uint64_t value_in_row(const struct work *work, size_t row)
{
    uint64_t value = 0;

    for (size_t i = work->width - MIN(work->width, 64); i < work->width; i++)
        value = value << 1 | trace_level(work->bits[i], row);
    return value;
}

static uint64_t unknown_rows(const struct work *work, size_t word)
{
    uint64_t rows = 0;

    for (size_t i = 0; work->unknowns && i < work->width; i++)
        rows |= work->bits[i]->unknown ? work->bits[i]->unknown->bits[word] : 0;
    return rows;
}

static void log_state(const struct work *work, size_t row, uint64_t tick)
{
    bool plain = work->form != WAVE_BUS && work->form != WAVE_EVENTS;
    bool unknown = plain && unknown_rows(work, row / 64) >> row % 64 & 1;

    wave_log_add(work->log, tick, unknown ? WAVE_UNKNOWN : WAVE_KNOWN,
                 plain ? value_in_row(work, row) : 0);
}

static void log_events(const struct work *work)
{
    FOR_EACH_WORD (word, work->first_row, work->end_row)
        FOR_EACH_BIT (bit, trace_events(work->bits[0], word) &
                               rows_in_word(word, work->first_row, work->end_row))
            wave_log_add(work->log, block_time(work->block, 64 * word + bit), WAVE_KNOWN, 0);
}

/* The first row after the grain that this one is in. */
static size_t end_of_grain(const struct work *work, size_t row)
{
    const struct block *block = work->block;
    uint64_t last = block_time(block, row) | (wave_log_grain(work->log) - 1);

    return last >= block->end ? work->end_row : MIN(block_row_from(block, last + 1), work->end_row);
}

static uint32_t count_edges(const struct trace *trace, const struct kernels *kernels, size_t first,
                            size_t end)
{
    size_t head = first / 64;
    size_t tail = (end - 1) / 64;
    int edges = __builtin_popcountll(trace_edges(trace, head) & rows_in_word(head, first, end));

    if (tail > head)
        edges += __builtin_popcountll(trace_edges(trace, tail) & rows_in_word(tail, first, end));
    if (tail > head + 1)
        edges += 2 * (int)kernels->count(trace->bits + head + 1, tail - head - 1).rises +
                 trace_level(trace, 64 * head + 63) - trace_level(trace, 64 * tail - 1);
    return (uint32_t)edges;
}

/* For a wire that is known throughout, and has no instants. */
static void log_edges_by_grain(const struct work *work, const struct kernels *kernels)
{
    const struct trace *trace = work->bits[0];

    for (size_t row = work->first_row; row < work->end_row;) {
        size_t word = row / 64;
        uint64_t edges = trace_edges(trace, word) & rows_in_word(word, row, work->end_row);

        if (!edges) {
            row = 64 * word + 64;
            continue;
        }

        size_t first = 64 * word + (size_t)__builtin_ctzll(edges);

        row = end_of_grain(work, first);

        uint32_t count = count_edges(trace, kernels, first, row);
        bool level = trace_level(trace, row - 1);

        wave_log_add_many(
            work->log, block_time(work->block, first),
            (struct wave_cell){ level, count == 1 && level, count > 1 || level, .changes = count });
    }
}

static void log_wire(const struct work *work)
{
    const struct trace *trace = work->bits[0];

    FOR_EACH_WORD (word, work->first_row, work->end_row) {
        uint64_t bits = trace->bits[word];
        uint64_t dips = trace->instant ? trace_rises(trace, word) & trace_before(trace, word) : 0;
        uint64_t unknown = trace->unknown ? trace->unknown->bits[word] : 0;

        FOR_EACH_BIT (bit, (trace_changes(trace, word) | dips) &
                               rows_in_word(word, work->first_row, work->end_row)) {
            uint64_t tick = block_time(work->block, 64 * word + bit);

            if (dips >> bit & 1)
                wave_log_add(work->log, tick, WAVE_KNOWN, 0);
            wave_log_add(work->log, tick, unknown >> bit & 1 ? WAVE_UNKNOWN : WAVE_KNOWN,
                         bits >> bit & 1);
        }
    }
}

/* The greatest or least value in some of a word's rows, by narrowing those plane by plane. */
static uint64_t extreme(const struct work *work, size_t word, uint64_t rows, bool greatest)
{
    uint64_t value = 0;

    for (size_t i = work->width - MIN(work->width, 64); i < work->width; i++) {
        bool wanted = greatest != (i == 0 && work->form == WAVE_SIGNED);
        uint64_t kept = rows & (wanted ? work->bits[i]->bits[word] : ~work->bits[i]->bits[word]);

        value = value << 1 | (wanted == (kept != 0));
        rows = kept ? kept : rows;
    }
    return value;
}

static void log_values(const struct work *work, size_t word, uint64_t rows)
{
    size_t first = (size_t)__builtin_ctzll(rows);
    uint64_t later = rows & (rows - 1);
    uint64_t value = value_in_row(work, 64 * word + first);
    uint64_t unknown = unknown_rows(work, word);
    uint64_t toggled[64];

    FOR_EACH_BIT (bit, rows)
        toggled[bit] = 0;
    for (size_t place = 0; later && place < MIN(work->width, 64); place++) {
        const struct trace *trace = work->bits[work->width - 1 - place];

        FOR_EACH_BIT (bit, (trace->bits[word] ^ trace_before(trace, word)) & later)
            toggled[bit] |= UINT64_C(1) << place;
    }
    FOR_EACH_BIT (bit, rows) {
        value ^= toggled[bit];
        wave_log_add(work->log, block_time(work->block, 64 * word + bit),
                     unknown >> bit & 1 ? WAVE_UNKNOWN : WAVE_KNOWN, value);
    }
}

static bool log_many_values(const struct work *work, size_t word, uint64_t rows)
{
    size_t first = 64 * word + (size_t)__builtin_ctzll(rows);
    size_t last = 64 * word + 63 - (size_t)__builtin_clzll(rows);
    uint64_t tick = block_time(work->block, first);

    if ((tick ^ block_time(work->block, last)) >= wave_log_grain(work->log))
        return false;

    uint32_t count = (uint32_t)__builtin_popcountll(rows);

    if (count < MANY_CHANGES)
        return false;
    wave_log_add_many(work->log, tick,
                      (struct wave_cell){ value_in_row(work, last),
                                          extreme(work, word, rows, false),
                                          extreme(work, word, rows, true), .changes = count });
    return true;
}

static void log_word(const struct work *work)
{
    uint64_t changes[BLOCK_WORDS];
    size_t first = work->first_row / 64;
    size_t end = (work->end_row + 63) / 64;
    bool merges = wave_log_grain(work->log) > 1 && !work->unknowns && work->form != WAVE_REAL;

    for (size_t word = first; word < end; word++)
        changes[word] = trace_events(work->strobe, word);
    for (size_t i = 0; i < work->width; i++) {
        const struct trace *trace = work->bits[i];

        for (size_t word = first; word < (trace->steady && !trace->unknown ? 1 : end); word++)
            changes[word] |= trace_changes(trace, word);
    }
    FOR_EACH_WORD (word, work->first_row, work->end_row) {
        uint64_t rows = changes[word] & rows_in_word(word, work->first_row, work->end_row);

        if (rows && !(merges && log_many_values(work, word, rows)))
            log_values(work, word, rows);
    }
}

static void describe_transfer(const struct bus *bus, const struct carried *carried,
                              struct record *out)
{
    out->start = carried->from;
    out->end = carried->end;
    out->transfer = bus_log_transfer(bus->log, carried);
    out->transfer.delay = carried->logged_at - carried->end;
}

static void log_transfer(const struct waveform_unit *self, size_t row,
                         const struct carried *carried, bool data_end)
{
    struct record record; /* clearing all of it would cost more than all the rest */

    if (carried->end <= self->start && carried->from < self->start)
        return;
    describe_transfer(self->rows[row].bus, carried, &record);
    wave_log_add_overlapping(self->logs[row], &record, carried->load_from, data_end);
}

static void log_transfers(const struct waveform_unit *self, size_t row, const struct span *span)
{
    const struct bus_log *log = self->rows[row].bus->log;

    for (size_t i = 0; i < log->ended.count; i++) {
        const struct carried *carried = &log->ended.items[i];

        if (carried->logged_at >= span->from && carried->logged_at < span_last_end(span))
            log_transfer(self, row, carried, false);
    }
}

static void log_readings(struct waveform_unit *self, size_t index, const struct change *changes,
                         size_t count, uint64_t from)
{
    struct row *row = &self->rows[index];

    for (const struct change *change = changes; count > 0; change++, count--) {
        if (change->lane != row->sensor->steps[0].lane || change->tick < from ||
            change->value == row->reading)
            continue;
        row->reading = change->value;
        wave_log_add(self->logs[index], change->tick, WAVE_KNOWN, change->value);
    }
}

/* A sensor is shown as its last reading. */
static void log_sensor(struct waveform_unit *self, size_t index, const struct span *span)
{
    struct row *row = &self->rows[index];
    size_t count = 0;
    const struct change *changes = span_changes(span, &count);

    if (self->fresh) {
        row->reading = panel_lane(span->panel, row->sensor->steps[0].lane, 0).now;
        wave_log_add(self->logs[index], span->from, WAVE_KNOWN, row->reading);
    }
    log_readings(self, index, changes, count, span->from + self->fresh);
}

static bool is_quiet(const struct trace *trace)
{
    return trace->steady && !trace->unknown && !trace->instant &&
           trace_level(trace, 0) == trace_level_before(trace);
}

static void log_row(const struct waveform_unit *self, size_t index, const struct span *span)
{
    const struct row *row = &self->rows[index];
    const struct trace *const *lines = self->unit.lines + row->first;
    struct work work = { self->logs[index], row->form,       lines[0],
                         lines + 1,         row->width,      false,
                         span->block,       span->first_row, span->end_row };

    for (size_t i = 0; i < work.width; i++)
        work.unknowns |= work.bits[i]->unknown != NULL;
    if (self->fresh) {
        size_t after = block_row_from(span->block, span->from + 1);

        log_state(&work, after - 1, span->from);
        work.first_row = row->form == WAVE_EVENTS ? work.first_row : after;
    }
    if (row->form == WAVE_BUS)
        log_transfers(self, index, span);
    else if (row->form == WAVE_EVENTS)
        log_events(&work);
    else if (row->form != WAVE_WIRE)
        log_word(&work);
    else if (is_quiet(work.bits[0]))
        return;
    else if (wave_log_grain(work.log) > 1 && !work.unknowns && !work.bits[0]->instant)
        log_edges_by_grain(&work, self->unit.kernels);
    else
        log_wire(&work);
}

/* Whether they take more than they may, and if so, which is the largest. */
static bool is_over(const struct waveform_unit *self, struct wave_log **largest)
{
    size_t total = 0;
    size_t most = 0;

    for (size_t row = 0; row < self->count; row++) {
        size_t bytes = wave_log_bytes(self->logs[row]);

        total += bytes;
        *largest = bytes > most ? self->logs[row] : *largest;
        most = MAX(most, bytes);
    }
    return total > self->bytes_max && most > ROW_BYTES_MIN;
}

static void keep_within_bytes(struct waveform_unit *self)
{
    for (struct wave_log *largest = NULL; is_over(self, &largest);)
        wave_log_shrink(largest);
}

static void miss(struct unit *unit, struct time_range time, bool lost)
{
    struct waveform_unit *self = (struct waveform_unit *)unit;

    for (size_t row = 0; row < self->count; row++)
        wave_log_add(self->logs[row], time.start, lost ? WAVE_ABSENT : WAVE_GAP, 0);
    self->fresh = true;
    self->flowing = false;
    self->lost |= lost;
    self->end = time.end;
    keep_within_bytes(self);
}

static bool measure(struct unit *unit, const struct span *span, struct error *err)
{
    struct waveform_unit *self = (struct waveform_unit *)unit;

    (void)err;
    if (self->fresh && self->flowing) /* the gap had no length */
        miss(unit, (struct time_range){ self->end, span->from }, false);
    if (self->fresh)
        self->start = span->from;
    for (size_t row = 0; row < self->count; row++) {
        size_t bytes = wave_log_bytes(self->logs[row]);

        if (self->rows[row].sensor)
            log_sensor(self, row, span);
        else
            log_row(self, row, span);
        wave_log_tend(self->logs[row]);
        if (wave_log_bytes(self->logs[row]) > bytes)
            keep_within_bytes(self);
    }
    self->fresh = false;
    self->flowing = true;
    self->now = span->to;
    self->end = span_last_end(span);
    return true;
}

static void pass(struct unit *unit, const struct change *changes, size_t count)
{
    struct waveform_unit *self = (struct waveform_unit *)unit;

    for (size_t row = 0; row < self->count && !self->fresh; row++)
        if (self->rows[row].sensor)
            log_readings(self, row, changes, count, 0);
}

static void restart(struct unit *unit)
{
    ((struct waveform_unit *)unit)->fresh = true;
}

static void cut(struct unit *unit)
{
    struct waveform_unit *self = (struct waveform_unit *)unit;
    struct carried carried;

    for (size_t row = 0; row < self->count && !self->fresh; row++)
        for (size_t i = 0;
             self->rows[row].bus && bus_cut(self->rows[row].bus, i, self->now, &carried); i++)
            log_transfer(self, row, &carried, carried.end == self->now);
    self->fresh = true;
}

static void free_logs(struct unit *unit)
{
    struct waveform_unit *self = (struct waveform_unit *)unit;

    for (size_t row = 0; row < self->count; row++)
        wave_log_free(self->logs[row]);
}

static const struct unit_class waveform_class = { .part = PART_STATE,
                                                  .cut = cut,
                                                  .restart = restart,
                                                  .measure = measure,
                                                  .miss = miss,
                                                  .pass = pass,
                                                  .free = free_logs };

struct unit *waveform_unit_new(const struct instruction *in, struct error *err)
{
    if (in->arg[1] > WAVEFORM_BYTES_MAX) {
        error_set(err, "WAVEFORM: it may take up to 1 GiB");
        return NULL;
    }

    struct waveform_unit *self = NEW(struct waveform_unit);

    self->unit.class = &waveform_class;
    self->bytes_max = in->arg[1];
    self->fresh = true;
    return &self->unit;
}

static bool check_class(const struct unit *unit, struct error *err)
{
    return unit->class == &waveform_class || FAIL(err, "unit u%u keeps no waveform", unit->number);
}

static bool suits_form(uint64_t form, size_t width)
{
    if (form == WAVE_UNSIGNED || form == WAVE_SIGNED)
        return width >= 1 && (form == WAVE_UNSIGNED || width <= ISA_WORD_BITS);
    return form == WAVE_REAL ? width == 32 || width == 64 : form < WAVE_FORMS && width == 1;
}

static bool find_sensor(const struct panel *panel, const struct instruction *in, struct row *row,
                        struct error *err)
{
    for (size_t i = 0; i < in->count; i++) {
        const struct formula *formula = panel_trace(panel, instruction_node(in, i), err)->formula;

        if (formula &&
            !(i == 1 && row->width == 1 && in->arg[1] == WAVE_REAL && formula_is_plain(formula)))
            return FAIL(err, "ROW: a sensor must be one of the source, and a real row by itself");
        row->sensor = formula;
    }
    return true;
}

bool waveform_unit_add_row(struct unit *unit, const struct panel *panel,
                           const struct instruction *in, struct error *err)
{
    struct waveform_unit *self = (struct waveform_unit *)unit;
    struct row row = { .first = unit->line_count, .width = in->count - (in->count > 0) };

    if (!check_class(unit, err))
        return false;
    if (unit->running || self->end > 0 || self->count == WAVE_ROWS_MAX ||
        unit->line_count + in->count > ISA_LINES + WAVE_ROWS_MAX)
        return FAIL(err, "ROW: give up to %d rows, of %d bits in all, before the unit starts",
                    WAVE_ROWS_MAX, ISA_LINES);
    if (!find_sensor(panel, in, &row, err))
        return false;
    if (!row.sensor && !suits_form(in->arg[1], row.width))
        return FAIL(err, "ROW: there is no form %" PRIu64 " of %zu bits", in->arg[1], row.width);
    row.form = (enum wave_form)in->arg[1];
    if (row.form == WAVE_BUS) {
        row.bus = transfers_find_bus(panel, instruction_node(in, 1), err);
        if (!row.bus)
            return false;
    }
    self->rows[self->count] = row;
    self->logs[self->count] = wave_log_new(row.form, row.sensor ? 64 : row.width);
    wave_log_plan_grain(self->logs[self->count++], in->arg[2], in->arg[3]);
    return true;
}

bool waveform_unit_check(const struct unit *unit, const struct instruction *in, struct error *err)
{
    return check_class(unit, err) &&
           wave_check_question(in, ((const struct waveform_unit *)unit)->count, err);
}

static struct wave_rows rows_of(const struct waveform_unit *self)
{
    return (struct wave_rows){ self->logs, self->count, self->end, self->lost };
}

void waveform_unit_send_cells(struct unit *unit, const struct instruction *in)
{
    struct waveform_unit *self = (struct waveform_unit *)unit;
    const struct bus *bus =
        unit->running && !self->fresh ? self->rows[in->arg[WAVE_ROW]].bus : NULL;
    ARRAY(struct record) open = { 0 };
    uint64_t busy_from = TICK_NEVER;

    for (struct carried carried; bus && bus_cut(bus, open.count, self->end, &carried);) {
        struct record record = { 0 };

        describe_transfer(bus, &carried, &record);
        record.transfer.more = true;
        record.transfer.error = record.transfer.error == BUS_CUT ? BUS_OK : record.transfer.error;
        busy_from = MIN(busy_from, MIN(carried.load_from, carried.from));
        ARRAY_PUSH(open, record);
    }
    wave_answer_cells(rows_of(self), in,
                      (struct wave_under_way){ open.items, open.count, busy_from }, unit->outbox);
    free(open.items);
}

struct record waveform_unit_answer(const struct unit *unit, const struct instruction *in)
{
    struct wave_rows rows = rows_of((const struct waveform_unit *)unit);

    return in->opcode == ISA_DIGEST ? wave_answer_digest(rows, in) : wave_answer_search(rows, in);
}
