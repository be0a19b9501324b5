#include "isa/wave_log.h"

#include "isa/wave_changes.h"
#include "isa/wave_digests.h"
#include "isa/wave_transfers.h"

/* A log that has lost detail keeps from the first number of entries, or about that, to the second.
 */
enum { COARSE_ENTRIES = 1 << 18, COARSE_ENTRIES_MAX = 1 << 20 };

enum { DENSE_CHANGES = 16 }; /* in a grain, on average */

struct wave_log {
    enum wave_form form;
    uint64_t sign, bits; /* masks of the value */
    struct wave_changes changes;
    struct wave_transfers transfers;
    struct wave_digests digests;
    uint64_t reach; /* the longest that a transfer has taken from its start until it was known */
    uint64_t exact_changes;
    unsigned planned_shift;
};

struct wave_log *wave_log_new(enum wave_form form, size_t width)
{
    struct wave_log *log = NEW(struct wave_log);

    log->form = form;
    log->bits = low_bits(width);
    log->sign = form == WAVE_SIGNED || form == WAVE_REAL ? log->bits ^ log->bits >> 1 : 0;
    log->exact_changes = UINT64_MAX;
    return log;
}

void wave_log_free(struct wave_log *log)
{
    if (!log)
        return;
    wave_changes_free(&log->changes);
    wave_transfers_free(&log->transfers);
    wave_digests_free(&log->digests);
    free(log);
}

/* A value's key is an unsigned number that is in the same order. */
static uint64_t key_of(const struct wave_log *log, uint64_t value)
{
    return value ^ (log->form == WAVE_REAL && (value & log->sign) ? log->bits : log->sign);
}

static uint64_t value_of(const struct wave_log *log, uint64_t key)
{
    return key ^ (log->form == WAVE_REAL && !(key & log->sign) ? log->bits : log->sign);
}

static bool is_nan(const struct wave_log *log, uint64_t value)
{
    uint64_t infinity = log->bits == UINT32_MAX ? UINT64_C(0xff) << 23 : UINT64_C(0x7ff) << 52;

    return log->form == WAVE_REAL && (value & ~log->sign) > infinity;
}

void wave_log_add(struct wave_log *log, uint64_t tick, enum wave_state state, uint64_t value)
{
    struct wave_changes *changes = &log->changes;
    enum wave_state before = changes->last.cell.state;

    if (state == WAVE_KNOWN && is_nan(log, value))
        state = WAVE_UNKNOWN;
    if (state != WAVE_KNOWN && state == before)
        return;

    uint64_t key = state == WAVE_KNOWN ? key_of(log, value) : 0;
    bool counts = (before == WAVE_KNOWN || before == WAVE_UNKNOWN) &&
                  (state == WAVE_KNOWN || state == WAVE_UNKNOWN);

    wave_changes_add(changes, &(struct wave_entry){
                                  .tick = MAX(tick, changes->last_tick),
                                  .cell = { key, state == WAVE_KNOWN ? key : UINT64_MAX, key,
                                            counts, (uint8_t)state, (uint8_t)(1U << state) } });
}

void wave_log_add_many(struct wave_log *log, uint64_t tick, struct wave_cell many)
{
    wave_changes_add(&log->changes,
                     &(struct wave_entry){ .tick = tick,
                                           .cell = { many.value ^ log->sign, many.least ^ log->sign,
                                                     many.most ^ log->sign, many.changes,
                                                     WAVE_KNOWN, 1U << WAVE_KNOWN },
                                           .merged = many.changes > 1 });
}

void wave_log_list_transfer(struct wave_log *log, const struct record *transfer)
{
    wave_transfers_add(&log->transfers, transfer);
}

void wave_log_add_overlapping(struct wave_log *log, const struct record *transfer,
                              uint64_t busy_from, bool data_end)
{
    bool failed = transfer->transfer.error != BUS_OK && transfer->transfer.error != BUS_CUT;
    uint64_t from = MIN(busy_from, transfer->start);

    if (failed && from < transfer->start)
        wave_log_add(log, from, WAVE_KNOWN, WAVE_BUSY);
    wave_log_add(log, failed ? transfer->start : from, WAVE_KNOWN,
                 failed ? WAVE_FAILED : WAVE_BUSY);
    if (!data_end)
        wave_log_add(log, transfer->end, WAVE_KNOWN, WAVE_IDLE);
    wave_log_list_transfer(log, transfer);
    wave_digests_add(&log->digests, transfer, from);
    log->reach = MAX(log->reach, add_saturating(transfer->end - from, transfer->transfer.delay));
}

void wave_log_add_transfer(struct wave_log *log, const struct record *transfer)
{
    wave_log_add_overlapping(log, transfer, transfer->start, false);
}

size_t wave_log_bytes(const struct wave_log *log)
{
    return wave_changes_bytes(&log->changes) + wave_transfers_bytes(&log->transfers) +
           wave_digests_bytes(&log->digests);
}

uint64_t wave_log_grain(const struct wave_log *log)
{
    return UINT64_C(1) << log->changes.shift;
}

void wave_log_plan_grain(struct wave_log *log, uint64_t changes, uint64_t grain)
{
    log->exact_changes = changes;
    log->planned_shift = 63 - (unsigned)__builtin_clzll(grain | 1);
    wave_log_tend(log);
}

static bool is_dense(const struct wave_log *log)
{
    const struct wave_changes *changes = &log->changes;
    uint64_t grains = (changes->last_tick - changes->pages.items[0].tick) >> log->planned_shift;

    return changes->count / DENSE_CHANGES > grains;
}

void wave_log_tend(struct wave_log *log)
{
    struct wave_changes *changes = &log->changes;

    if (changes->count >= log->exact_changes && changes->shift < log->planned_shift &&
        (changes->count == 0 || is_dense(log)))
        wave_changes_coarsen(changes, log->planned_shift, SIZE_MAX);
    if (changes->shift > 0 && changes->count > COARSE_ENTRIES_MAX)
        wave_changes_coarsen(changes, 0, COARSE_ENTRIES);
}

void wave_log_shrink(struct wave_log *log)
{
    size_t changes = wave_changes_bytes(&log->changes);
    size_t transfers = wave_transfers_bytes(&log->transfers);

    if (wave_digests_bytes(&log->digests) > MAX(changes, transfers))
        wave_digests_thin(&log->digests);
    else if (transfers > changes)
        wave_transfers_thin(&log->transfers);
    else
        wave_changes_coarsen(&log->changes, log->planned_shift,
                             MIN(log->changes.count / 4, COARSE_ENTRIES));
}

bool wave_check_question(const struct instruction *in, size_t rows, struct error *err)
{
    bool search = in->opcode == ISA_FIRST || in->opcode == ISA_LAST;

    if (in->arg[WAVE_ROW] >= rows || (search && in->arg[WAVE_ROWS] > rows - in->arg[WAVE_ROW]))
        return FAIL(err, "unit u%" PRIu64 " has only %zu rows", in->arg[0], rows);
    if (search)
        return in->arg[WAVE_QUARRY] < WAVE_QUARRIES ||
               FAIL(err, "search for a change (0), a failed transfer (1) or a rise (2)");
    if (in->arg[WAVE_START] >= in->arg[WAVE_END])
        return FAIL(err, "the end must come after the start");
    if (in->opcode == ISA_DIGEST)
        return true;
    return (in->arg[WAVE_COLUMNS] >= 1 && in->arg[WAVE_COLUMNS] <= WAVE_COLUMNS_MAX &&
            in->arg[WAVE_LISTED] <= WAVE_LISTED_MAX) ||
           FAIL(err, "CELLS: there may be 1 to %d columns, and up to %d transfers",
                WAVE_COLUMNS_MAX, WAVE_LISTED_MAX);
}

static void show_under_way(struct wave_view view, struct time_range busy, struct wave_cell *cells)
{
    for (size_t column = 0; column < view.columns; column++) {
        struct wave_cell *cell = &cells[column];
        uint64_t from = wave_view_start(view, column);

        if (wave_view_start(view, column + 1) <= busy.start || !wave_cell_has(cell, WAVE_KNOWN))
            continue;
        cell->value = WAVE_BUSY;
        cell->most = MAX(cell->most, WAVE_BUSY);
        cell->least = from > busy.start ? WAVE_BUSY : cell->least;
        cell->changes += from <= busy.start && from < wave_view_start(view, column + 1) &&
                         cell->changes < UINT32_MAX;
    }
}

/* False if some that are asked for have been dropped. */
static bool list_transfers(const struct wave_log *log, const struct instruction *in,
                           struct wave_under_way under_way, struct record *cells,
                           struct buffer *out)
{
    struct wave_listing listing = { .range = { cells->start, cells->end },
                                    .unit = cells->unit,
                                    .row = cells->wave.row,
                                    .room = WAVE_LISTED_MAX };
    uint64_t changes = 0;

    for (size_t column = 0; column < cells->wave.count; column++)
        changes += cells->wave.cells[column].changes;
    cells->wave.crowded = changes > 2 * in->arg[WAVE_LISTED];
    if (in->arg[WAVE_LISTED] == 0)
        return true;
    if (cells->wave.crowded)
        listing.shortest = (cells->end - cells->start) / cells->wave.count;
    if (listing.shortest < log->transfers.shortest)
        return false;
    wave_transfers_list(&log->transfers, &listing, out);
    for (size_t i = 0; i < under_way.count; i++)
        wave_listing_offer(&listing, &under_way.transfers[i], out);
    cells->wave.crowded |= listing.full;
    return true;
}

static void restore_values(const struct wave_log *log, struct wave_cell *cell)
{
    bool any = wave_cell_has(cell, WAVE_KNOWN);

    cell->value = cell->state == WAVE_KNOWN ? value_of(log, cell->value) : 0;
    cell->least = any ? value_of(log, cell->least) : 0;
    cell->most = any ? value_of(log, cell->most) : 0;
}

void wave_answer_cells(struct wave_rows rows, const struct instruction *in,
                       struct wave_under_way under_way, struct buffer *out)
{
    const struct wave_log *log = rows.logs[in->arg[WAVE_ROW]];
    struct wave_view view = { { in->arg[WAVE_START], in->arg[WAVE_END] }, in->arg[WAVE_COLUMNS] };
    struct wave_cell *cells = memory_new(view.columns, sizeof *cells);
    struct record record = {
        .type = RECORD_CELLS,
        .unit = (uint16_t)in->arg[0],
        .start = view.range.start,
        .end = view.range.end,
        .wave = { .row = (uint16_t)in->arg[WAVE_ROW],
                  .lost = rows.lost,
                  .reach = log->reach,
                  .cells = cells,
                  .count = view.columns },
    };
    bool exact = wave_changes_reduce(&log->changes, view, rows.end, cells);

    if (exact && under_way.count > 0)
        show_under_way(
            view, (struct time_range){ MAX(under_way.busy_from, log->changes.last_tick), rows.end },
            cells);
    for (size_t column = 0; exact && column < view.columns; column++)
        restore_values(log, &cells[column]);
    record.wave.vague =
        !exact || (log->form == WAVE_BUS && !list_transfers(log, in, under_way, &record, out));
    record.wave.count = record.wave.vague ? 0 : view.columns;
    record_encode(out, &record);
    free(cells);
}

struct record wave_answer_digest(struct wave_rows rows, const struct instruction *in)
{
    struct wave_digest digest =
        wave_digests_around(&rows.logs[in->arg[WAVE_ROW]]->digests,
                            (struct time_range){ in->arg[WAVE_START], in->arg[WAVE_END] });

    return (struct record){
        .type = RECORD_DIGEST,
        .unit = (uint16_t)in->arg[0],
        .start = digest.ends.start,
        .end = digest.ends.end,
        .wave = { .row = (uint16_t)in->arg[WAVE_ROW], .sum = digest.sum, .restart = digest.restart }
    };
}

/* Where a vague stretch has the same bound as a tick that was found, the tick is the answer. */
bool wave_found_is_better(const struct record *found, const struct record *best, bool backward)
{
    int order = backward ? COMPARE(best->end, found->end) : COMPARE(found->start, best->start);

    return found->start < found->end && (best->start == best->end || order < 0 ||
                                         (order == 0 && best->wave.vague && !found->wave.vague));
}

struct record wave_answer_search(struct wave_rows rows, const struct instruction *in)
{
    struct record best = { .type = RECORD_FOUND, .unit = (uint16_t)in->arg[0] };
    struct record next = best;
    uint64_t reach = 0;
    enum wave_quarry quarry = (enum wave_quarry)in->arg[WAVE_QUARRY];
    bool backward = in->opcode == ISA_LAST;

    for (size_t row = in->arg[WAVE_ROW]; row < in->arg[WAVE_ROW] + in->arg[WAVE_ROWS]; row++) {
        const struct wave_log *log = rows.logs[row];
        struct time_range found = { in->arg[WAVE_START], MIN(in->arg[WAVE_END], rows.end) };
        enum wave_verdict verdict =
            quarry == WAVE_FAILURE && log->form != WAVE_BUS
                ? WAVE_NONE
                : wave_changes_find(&log->changes, quarry, backward, &found);

        reach = MAX(reach, log->reach);
        next.start = found.start;
        next.end = found.end;
        next.wave.row = (uint16_t)row;
        next.wave.vague = verdict == WAVE_VAGUE;
        if (verdict != WAVE_NONE && wave_found_is_better(&next, &best, backward))
            best = next;
    }
    best.wave.reach = reach;
    return best;
}
