#include "tests/support/naive_cells.h"

#include "tests/support/test.h"

static enum wave_state state_at(struct naive_row row, uint64_t tick)
{
    if (tick < row.first || tick >= row.end)
        return WAVE_ABSENT;
    if (row.wave->at[tick].gap)
        return WAVE_GAP;
    return row.signal->unknown[tick] ? WAVE_UNKNOWN : WAVE_KNOWN;
}

static bool changes_at(struct naive_row row, uint64_t tick)
{
    enum wave_state now = state_at(row, tick);
    enum wave_state before = tick > 0 ? state_at(row, tick - 1) : WAVE_ABSENT;

    if (now == WAVE_ABSENT || now == WAVE_GAP || before == WAVE_ABSENT || before == WAVE_GAP ||
        row.wave->at[tick].fresh)
        return false;
    return now != before ||
           (now == WAVE_KNOWN && row.signal->values[tick] != row.signal->values[tick - 1]);
}

static struct wave_cell cell_of(struct naive_row row, uint64_t from, uint64_t to)
{
    struct wave_cell cell = { 0 };
    size_t least = SIZE_MAX;
    size_t most = SIZE_MAX;

    for (uint64_t tick = from - (from == to); tick < to; tick++) {
        cell.state = (uint8_t)state_at(row, tick);
        cell.seen |= (uint8_t)(1U << cell.state);
        cell.value = cell.state == WAVE_KNOWN ? row.signal->values[tick] : 0;
        cell.changes += from < to && changes_at(row, tick);
        if (from < to && tick > row.first && tick < row.end && row.wave->at[tick].fresh &&
            !row.wave->at[tick - 1].gap)
            cell.seen |= 1U << WAVE_GAP; /* it fell between two samples */
        if (cell.state != WAVE_KNOWN)
            continue;
        if (least == SIZE_MAX || naive_number(row.signal, tick) < naive_number(row.signal, least))
            least = tick;
        if (most == SIZE_MAX || naive_number(row.signal, tick) > naive_number(row.signal, most))
            most = tick;
    }
    cell.least = least == SIZE_MAX ? 0 : row.signal->values[least];
    cell.most = most == SIZE_MAX ? 0 : row.signal->values[most];
    return cell;
}

static struct label cell_text(struct wave_cell cell)
{
    return label_printf("%" PRIx64 " [%" PRIx64 " %" PRIx64 "] n%u s%u m%u", cell.value, cell.least,
                        cell.most, cell.changes, cell.state, cell.seen);
}

uint64_t naive_check_cells(struct naive_row row, struct wave_view view,
                           const struct wave_cell *cells, const char *name)
{
    uint64_t changes = 0;

    REQUIRE(cells, "%s: no cells for %s", name, row.signal->text);
    for (size_t column = 0; column < view.columns; column++) {
        uint64_t from = MAX(wave_view_start(view, column), MIN(row.first, view.range.start));
        uint64_t to = MIN(wave_view_start(view, column + 1), MAX(row.end, view.range.end));
        struct wave_cell cell = cell_of(row, from, to);

        REQUIRE(strcmp(cell_text(cells[column]).text, cell_text(cell).text) == 0,
                "%s: %s from %" PRIu64 " to %" PRIu64 " is %s, not %s", name, row.signal->text,
                from, to, cell_text(cells[column]).text, cell_text(cell).text);
        REQUIRE(from == to || wave_view_column(view, to - 1) == column,
                "%s: tick %" PRIu64 " is not in its column", name, to - 1);
        changes += cell.changes;
    }
    return changes;
}

uint64_t naive_find(struct naive_row row, struct time_range range, bool backward, bool event)
{
    uint64_t found = TICK_NEVER;

    for (uint64_t tick = MAX(range.start, row.first);
         tick < MIN(range.end, row.end) && (backward || found == TICK_NEVER); tick++)
        if (event ? !row.wave->at[tick].gap && naive_has_event(row.wave, row.signal, tick)
                  : changes_at(row, tick))
            found = tick;
    return found;
}

struct wave_view naive_view(struct chance *chance, uint64_t end)
{
    uint64_t start = chance_one_in(chance, 5) ? 0 : chance_below(chance, end + 10);
    uint64_t length = chance_one_in(chance, 5) ? end - MIN(start, end) : chance_size(chance, 15);

    return (struct wave_view){ { start, start + MAX(length, 1) }, chance_size(chance, 8) };
}
