/*
 * Each row has a log. Together they keep within the unit's bytes: while they do not, the largest
 * gives up detail.
 */
#include "dcu/engine/units/waveform.h"

#include "dcu/engine/buses/decoder.h"
#include "dcu/engine/units/transfers.h"
#include "dcu/engine/units/wave_planes.h"

enum { ROW_BYTES_MIN = 4096 };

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

static void log_row(const struct waveform_unit *self, size_t index, const struct span *span)
{
    const struct row *row = &self->rows[index];
    const struct trace *const *lines = self->unit.lines + row->first;

    wave_planes_log(&(struct wave_planes){ row->form, lines[0], lines + 1, row->width }, span,
                    self->fresh, self->unit.kernels, self->logs[index]);
    if (row->form == WAVE_BUS)
        log_transfers(self, index, span);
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
