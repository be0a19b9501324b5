#include "dcu/sources/formats/table/body.h"

#include <string.h>

#include "dcu/sources/formats/table/row.h"

/* As many rows of one form show that a program wrote them. */
enum { FORM_ROWS = 8 };

static bool fail_at(const struct table *table, uint64_t line)
{
    return FAIL_AT(table->err, "%s:%" PRIu64, table->head.name, line);
}

static void tell_once(struct table *table, bool *told, uint64_t line, const char *text)
{
    if (!*told)
        chunk_writer_note(table->out, "%s:%" PRIu64 ": %s", table->head.name, line, text);
    *told = true;
}

static void begin(struct table *table, i128 time)
{
    struct source_info info = { .format = preamble_format(&table->head.preamble),
                                .length = TICK_NEVER };

    axis_begin(&table->axis, time, &info);
    table->out->lanes = 2 * table->head.columns.lanes;
    chunk_writer_begin(table->out, info, 0);
}

static inline void hand_on(struct table *table, uint32_t lanes, uint64_t line)
{
    struct chunk_writer *out = table->out;
    uint64_t again = out->now == table->axis.tick ? UINT64_MAX : 0;
    uint64_t undone = 0;

    out->now = table->axis.tick;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        uint64_t differ = table->levels[lane] ^ table->shown[lane];

        if (lane < table->head.columns.first_real || lane >= table->head.columns.lanes)
            undone |= table->moved[lane] & again & differ;
        table->moved[lane] = (table->moved[lane] & again) | differ;
        table->shown[lane] = table->levels[lane];
        if (differ && lane < table->head.columns.lanes)
            chunk_writer_set(out, lane, table->levels[lane]);
        else if (differ)
            chunk_writer_set_twin(out, lane - table->head.columns.lanes, lane, table->levels[lane]);
    }
    if (undone && out->now > 0)
        tell_once(table, &table->told_of_pulse, line,
                  "a pulse starts and ends at one time, and such pulses are lost; export the times "
                  "with more digits");
}

static void read_quickly(struct table *table)
{
    struct columns *columns = &table->head.columns;
    struct line_input *lines = &table->lines;
    const char *at = lines->next;
    const char *end = lines->end - (lines->unfinished ? 1 : 0);
    char separator = table->head.sheet.separator;
    uint64_t line = lines->line;

    for (; at < lines->end; line++) {
        i128 time = 0;
        const char *next =
            columns->items->role == ROLE_SKIP && cells_is_comment(at, separator)
                ? NULL
                : row_scan(columns, &table->axis, separator, at, table->levels, &time);

        if (!next || next > end || (columns->time && !axis_advance(&table->axis, time)))
            break;
        table->axis.tick += !columns->time;
        hand_on(table, columns->lanes, line);
        at = next;
    }
    table->rows += line - lines->line;
    lines->next += at - lines->next;
    lines->line = line;
}

static void read_multi_time_quickly(struct table *table)
{
    struct line_input *lines = &table->lines;
    char separator = table->head.sheet.separator;

    while (separator != ' ' && !lines->unfinished && lines->next < lines->end &&
           !cells_is_comment(lines->next, separator)) {
        const char *next = multi_time_scan(table->groups, separator, lines->next);

        if (!next)
            break;
        lines->next += next - lines->next;
        lines->line++;
    }
}

static const char *cell_of(const struct table *table, const struct column *column)
{
    return column ? cells_at(&table->cells, (size_t)(column - table->head.columns.items)) : "";
}

static bool place_row(struct table *table, i128 time)
{
    struct axis *axis = &table->axis;
    const char *cell = cell_of(table, table->head.columns.time);

    if (!axis->begun)
        begin(table, time);
    else if (!table->head.columns.time)
        axis->tick++;
    else if (time < axis->last)
        return FAIL(table->err,
                    "time runs backwards, to %.60s; sort the rows by time, or if two captures were "
                    "joined, measure each alone",
                    cell);
    else if (!axis_advance(axis, time))
        return FAIL(table->err,
                    "%.60s is too long after the start to count in ticks; check the "
                    "unit of time, or split the table",
                    cell);
    return true;
}

/* Any time may have passed between two windows, so nothing must be timed across them. */
static void part_windows(struct table *table)
{
    if (table->rows == 0 || strcmp(cell_of(table, table->head.columns.window), "0") != 0)
        return;
    table->out->now = table->axis.tick;
    chunk_writer_gap(table->out, "between two windows");
    chunk_writer_break(table->out);
}

static bool take_row(struct table *table, uint64_t line)
{
    struct columns *columns = &table->head.columns;
    uint32_t lanes = 2 * columns->lanes;
    struct row_summary summary;
    i128 time = 0;

    if (table->axis.begun)
        memcpy(table->levels, table->shown, lanes * sizeof *table->levels);
    if ((columns->time &&
         !axis_read(&table->axis, cell_of(table, columns->time),
                    columns->date ? cell_of(table, columns->date) : NULL, &time, table->err)) ||
        !row_read(columns, &table->cells, table->levels, &summary, table->err))
        return false;
    if (summary.filled == 0) {
        tell_once(table, &table->told_of_empty_row, line, "rows without values are passed over");
        return true;
    }
    if (!place_row(table, time))
        return false;
    part_windows(table);
    table->rows++;
    if (summary.empty > 0)
        tell_once(table, &table->told_of_empty_cell, line,
                  "an empty cell is taken to keep the value above it");

    bool gap = summary.absent == summary.filled && summary.empty == 0;

    if (gap)
        memset(table->levels, 0, lanes * sizeof *table->levels);
    table->plain = !gap;
    for (uint32_t lane = columns->lanes; lane < lanes; lane++)
        table->plain &= table->levels[lane] == 0;
    hand_on(table, lanes, line);
    chunk_writer_gap(table->out, gap ? "no data" : NULL);
    return true;
}

/* A total, a remark or a second heading. */
static bool is_stray(const struct table *table)
{
    const struct columns *columns = &table->head.columns;
    const char *lead =
        cell_of(table, &columns->items[MIN(table->head.sheet.lead, columns->count - 1)]);

    return (columns->time && !table->groups && !*cell_of(table, columns->time)) ||
           (!decimal_is_digit(*lead) && cell_kind(lead) == CELL_TEXT);
}

static size_t count_filled(const struct cells *cells)
{
    size_t count = cells->starts.count;

    while (count > 0 && !*cells_at(cells, count - 1))
        count--;
    return count;
}

/* The characters of a word, or those of a number from its decimal mark on. */
static size_t fixed_length(const struct column *column, const char *cell)
{
    return strlen(column->role == ROLE_WORD ? cell : cell + strcspn(cell, ".,"));
}

/* Whether the cell is shorter than the fixed form of those above it. */
static bool falls_short(const struct table *table, const struct column *column, uint64_t line)
{
    const struct sheet *sheet = &table->head.sheet;
    size_t length = 0;
    size_t rows = 0;

    for (const struct sheet_row *row = NULL;
         (row = sheet_next_values(sheet, row)) && row->line < line; rows++) {
        size_t own = fixed_length(column, columns_cell(&table->head, row, column));

        if (rows > 0 && own != length)
            return false;
        length = own;
    }
    return (column->role == ROLE_WORD ? column->stats.padded : rows >= FORM_ROWS) &&
           fixed_length(column, cell_of(table, column)) < length;
}

/* Whether the row stops before its last value, or in the middle of that. */
static bool is_fragment(const struct table *table, uint64_t line)
{
    const struct column *last = &table->head.columns.items[table->head.columns.count - 1];

    while (last->role == ROLE_SKIP || last->role == ROLE_TWIN)
        last--;

    size_t index = (size_t)(last - table->head.columns.items);
    enum cell_kind kind = cell_kind(cell_of(table, last));

    if (index + 1 != table->cells.starts.count || last->radix == RADIX_ASCII)
        return index >= table->cells.starts.count;
    return kind == CELL_EMPTY || (kind == CELL_TEXT && !last->dashed) ||
           (kind == CELL_DIGITS && last->role != ROLE_WORD) ||
           (kind != CELL_UNKNOWN && falls_short(table, last, line));
}

static bool take_cells(struct table *table, const char *text, uint64_t line)
{
    const struct columns *columns = &table->head.columns;
    size_t count = count_filled(&table->cells);
    bool unfinished = line_input_is_cut(&table->lines) && (table->axis.begun || table->groups);

    /* sigrok-cli prints analog samples between its rows too, as "A0: 1.5 V". */
    if (count == 0 || (table->head.preamble.writer == WRITER_SIGROK && count == 1 &&
                       strstr(cells_at(&table->cells, 0), ": ")))
        return true;
    if (unfinished && text[strspn(text, "\"+-. ")] == '\n') {
        table->cut_line = line;
        return true;
    }
    if (is_stray(table)) {
        if (!table->stray_line) {
            table->stray_line = line;
            table->stray = label_printf("%.*s", (int)MIN(strcspn(text, "\n"), 40), text);
        }
        return true;
    }
    if (table->stray_line) {
        error_set(table->err,
                  "the row \"%s\" lacks a time or value, but rows of values follow; mend it, "
                  "or if two tables were joined, measure each alone",
                  table->stray.text);
        return fail_at(table, table->stray_line);
    }
    if (columns->split_time && count == columns->count + 1)
        cells_join(&table->cells, 0, table->cells.starts.count--);
    /* What is wrong with a last row that has no line end is only that it was not finished. */
    if (table->groups && multi_time_add(table->groups, &table->cells, table->err))
        return true;
    if (unfinished && is_fragment(table, line))
        table->cut_line = line;
    return table->cut_line || (!table->groups && take_row(table, line)) || fail_at(table, line);
}

static bool read_carefully(struct table *table)
{
    struct line_input *lines = &table->lines;
    char separator = table->head.sheet.separator;
    uint64_t line = lines->line;
    const char *next = NULL;

    if (cells_is_comment(lines->next, separator))
        return line_input_take(lines, table->err) != NULL;
    cells_clear(&table->cells);
    while (!(next = cells_split(&table->cells, lines->next, lines->end, separator, lines->ended)))
        if (!line_input_more(lines, table->err) && lines->failed)
            return false;
    const char *text = lines->next;

    for (; lines->next < next; lines->next++)
        lines->line += *lines->next == '\n';
    return take_cells(table, text, line);
}

static bool merge_multi_time(struct table *table)
{
    if (!multi_time_rewind(table->groups, table->err))
        return false;
    for (i128 time = 0; !chunk_writer_is_stopped(table->out) &&
                        multi_time_next(table->groups, table->levels, &time);) {
        if (!table->axis.begun)
            begin(table, time);
        else if (!axis_advance(&table->axis, time))
            return FAIL(
                table->err,
                "%s is too long to count in ticks; check the unit of time, or split the table",
                table->head.name);
        hand_on(table, 2 * table->head.columns.lanes, table->lines.line - 1);
    }
    return multi_time_check(table->groups, table->err);
}

/* Whether its rows are only the samples at which something changes. */
static bool lists_changes(const struct table *table)
{
    const struct axis *axis = &table->axis;

    return axis->counts ? table->rows <= axis->tick && table->head.columns.time
                        : !axis->row_a_sample;
}

/* A sample lasts a tick, and a list of changes as long as its stated number of samples. */
static void end_samples(struct table *table)
{
    const struct preamble *preamble = &table->head.preamble;
    const struct axis *axis = &table->axis;
    uint64_t stated = preamble->count_max && axis->tick >= preamble->count ? preamble->count_max
                                                                           : preamble->count;

    table->out->now = axis->tick + 1;
    if (axis->crowded)
        chunk_writer_note(table->out,
                          "%s: its times have too few digits to tell all samples apart, so "
                          "edges may be a few samples off; export a VCD for exact ones",
                          table->head.name);
    if (!stated || !lists_changes(table) || table->cut_line)
        return;
    if (stated >= axis->tick)
        table->out->now = stated;
    if (stated < axis->tick && preamble->writer == WRITER_DSVIEW)
        chunk_writer_note(table->out,
                          "%s has rows beyond the %s samples that it states; check its times",
                          table->head.name, units_grouped(stated).text);
    else if (stated >= axis->tick && preamble->count_max)
        chunk_writer_note(table->out,
                          "%s states its length only roughly; it is taken to last %s samples, and "
                          "--for ends it sooner",
                          table->head.name, units_grouped(stated).text);
}

/* It ends within a row, or has fewer samples than it states. */
static void tell_of_cut(struct table *table)
{
    const struct preamble *preamble = &table->head.preamble;
    uint64_t least = preamble->count - (preamble->count_max ? preamble->count / 20 : 0);
    uint64_t count = table->axis.sampled ? table->axis.tick + 1 : table->rows;
    bool counted = table->axis.sampled ? !lists_changes(table) : preamble->writer == WRITER_HANTEK;

    if (table->cut_line)
        chunk_writer_cut(table->out, "%s is cut short at line %" PRIu64, table->head.name,
                         table->cut_line);
    else if (counted && count < least && !chunk_writer_is_stopped(table->out))
        chunk_writer_cut(table->out,
                         "%s is cut short at line %" PRIu64 ", with %s of its %s samples",
                         table->head.name, table->lines.line - 1, units_grouped(count).text,
                         units_grouped(preamble->count).text);
}

/* Before the first row, every bit is unknown. */
static void prepare_lanes(struct table *table)
{
    const struct columns *columns = &table->head.columns;
    size_t lanes = (size_t)2 * columns->lanes;

    table->levels = memory_new(3 * lanes, sizeof *table->levels);
    table->shown = table->levels + lanes;
    table->moved = table->shown + lanes;
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        uint64_t *unknown = &table->levels[columns->lanes + column->lane];

        if (column_is_real(column))
            table->levels[column->lane] = real_to_bits((double)NAN);
        *unknown |= column->bit;
        for (uint32_t bit = 0; bit < column->width; bit += 64)
            unknown[bit / 64] = low_bits(column->width - bit);
    }
}

/* The body starts right under the headings, even if its first rows are faulty. */
static void prepare(struct table *table)
{
    const struct sheet *sheet = &table->head.sheet;
    const struct sheet_row *first = sheet->units ? sheet->units : sheet->names;

    first = first && !first->comment ? first + 1 : sheet->values;
    table->lines.next = first->text;
    table->lines.line = first->line;
    prepare_lanes(table);
    row_scan_prepare(&table->head.columns, sheet->separator, sheet->values->text);
}

bool body_read(struct table *table)
{
    struct line_input *lines = &table->lines;

    prepare(table);
    if (table->head.columns.multi_time) {
        table->groups = multi_time_new(&table->head, &table->axis, table->levels, table->err);
        if (!table->groups)
            return false;
    }
    while (lines->next < lines->end || line_input_more(lines, table->err)) {
        if (table->plain && !table->stray_line)
            read_quickly(table);
        else if (table->groups && !table->stray_line)
            read_multi_time_quickly(table);
        if (lines->next < lines->end && !read_carefully(table))
            return false;
    }
    if (lines->failed || (table->groups && !merge_multi_time(table)))
        return false;
    if (!table->axis.begun)
        return FAIL(table->err, "%s has headings, but no values; export it again",
                    table->head.name);
    if (table->stray_line)
        chunk_writer_note(table->out,
                          "%s:%" PRIu64
                          ": the rows from \"%s\" on lack a time or value, and are left out",
                          table->head.name, table->stray_line, table->stray.text);
    if (table->axis.sampled)
        end_samples(table);
    tell_of_cut(table);
    return true;
}
