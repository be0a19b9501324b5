/*
 * Tables: CSV and its kin. The head is studied first, to learn the layout, the columns and the
 * time axis. Then all rows, those of the head too, stream through in fixed memory, and only the
 * lanes that change are handed on. As with a VCD, a quick loop and a careful one take turns.
 */
#include <string.h>

#include "base/text.h"
#include "dcu/sources/capture.h"
#include "dcu/sources/table/row.h"

struct table {
    struct line_input lines;
    struct table_head head;
    struct axis axis;
    struct cells cells;
    struct outlet *out;
    /* Each has the lanes of the levels, and then those of the unknown bits. */
    uint64_t *levels, *shown;
    uint64_t *moved; /* the bits that have changed at the present tick */
    bool muted;      /* only the ranges of the values are wanted */
    bool plain;      /* no bit is unknown, and the quick loop may run */
    bool cut;
    struct label
        stray; /* the start of a row without values, which is a fault only if such rows follow */
    uint64_t stray_line;
    bool told_of_pulse, told_of_empty_cell, told_of_empty_row;
    struct error *err;
};

static bool fail_at(const struct table *table, uint64_t line)
{
    return FAIL_AT(table->err, "%s:%" PRIu64, table->head.name, line);
}

static void tell_once(struct table *table, bool *told, uint64_t line, const char *text)
{
    if (!*told)
        outlet_note(table->out, "%s:%" PRIu64 ": %s", table->head.name, line, text);
    *told = true;
}

static void declare(const struct table *table)
{
    const struct columns *columns = &table->head.columns;

    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        const struct heading *heading = &column->heading;
        bool word = column->role == ROLE_WORD;
        struct probe probe = {
            .name = heading->name,
            .id = 64 * column->lane + (column->bit ? (uint32_t)__builtin_ctzll(column->bit) : 0),
            .vector = word || heading->numbered,
            .left = word && !heading->numbered ? (int32_t)column->width - 1
                    : word                     ? heading->left
                                               : heading->right,
            .right = heading->numbered ? heading->right : 0,
        };

        probe.left = probe.vector ? probe.left : 0;
        if (column->role == ROLE_ANALOG && !column->comparator.set)
            probe.kind = PROBE_NUMBER;
        else
            probe.unknown = probe.id + 64 * columns->lanes;
        if (column->role >= ROLE_LOGIC)
            outlet_declare(table->out, &probe);
    }
}

static void begin(struct table *table, i128 time)
{
    struct source_info info = { .format = preamble_format(&table->head.preamble),
                                .length = TICK_NEVER };

    axis_begin(&table->axis, time, &info);
    table->out->lanes = 2 * table->head.columns.lanes;
    if (!table->muted)
        outlet_begin(table->out, info, 0);
}

static inline void hand_on(struct table *table, uint32_t lanes, uint64_t line)
{
    struct outlet *out = table->out;
    uint64_t again = out->now == table->axis.tick ? UINT64_MAX : 0;
    uint64_t undone = 0;

    out->now = table->axis.tick;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        uint64_t differ = table->levels[lane] ^ table->shown[lane];

        undone |= table->moved[lane] & again & differ;
        table->moved[lane] = (table->moved[lane] & again) | differ;
        if (differ)
            outlet_set(out, lane, table->shown[lane] = table->levels[lane]);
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
        if (!table->muted)
            hand_on(table, columns->lanes, line);
        at = next;
    }
    lines->next += at - lines->next;
    lines->line = line;
}

static const char *cell_of(const struct table *table, const struct column *column)
{
    size_t index = column ? (size_t)(column - table->head.columns.items) : SIZE_MAX;

    return index < table->cells.starts.count ? cells_at(&table->cells, index) : "";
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
    if (summary.empty > 0)
        tell_once(table, &table->told_of_empty_cell, line,
                  "an empty cell is taken to keep the value above it");

    bool gap = summary.absent == summary.filled && summary.empty == 0;

    if (gap)
        memset(table->levels, 0, lanes * sizeof *table->levels);
    table->plain = !gap;
    for (uint32_t lane = columns->lanes; lane < lanes; lane++)
        table->plain &= table->levels[lane] == 0;
    if (table->muted)
        return true;
    hand_on(table, lanes, line);
    outlet_gap(table->out, gap ? "no data" : NULL);
    return true;
}

/* A total, a remark or a second heading. */
static bool is_stray(const struct table *table)
{
    const struct columns *columns = &table->head.columns;
    const char *lead =
        cell_of(table, &columns->items[MIN(table->head.sheet.lead, columns->count - 1)]);

    return (columns->time && !*cell_of(table, columns->time)) ||
           (!decimal_is_digit(*lead) && cell_kind(lead) == CELL_TEXT);
}

static size_t count_filled(const struct cells *cells)
{
    size_t count = cells->starts.count;

    while (count > 0 && !*cells_at(cells, count - 1))
        count--;
    return count;
}

/* Whether the row stops before its last value, or in the middle of that. */
static bool is_fragment(const struct table *table)
{
    const struct column *last = &table->head.columns.items[table->head.columns.count - 1];

    while (last->role == ROLE_SKIP)
        last--;

    const char *cell = cell_of(table, last);
    enum cell_kind kind = cell_kind(cell);

    return kind == CELL_EMPTY || kind == CELL_TEXT ||
           (last->role == ROLE_WORD ? last->census.padded && strlen(cell) < last->census.shortest
                                    : kind == CELL_DIGITS);
}

static bool take_cells(struct table *table, const char *text, uint64_t line)
{
    const struct columns *columns = &table->head.columns;
    size_t count = count_filled(&table->cells);
    bool unfinished = line_input_is_cut(&table->lines) && table->axis.begun;

    /* sigrok-cli prints analog samples between its rows too, as "A0: 1.5 V". */
    if (count == 0 || (table->head.preamble.writer == WRITER_SIGROK && count == 1 &&
                       strstr(cells_at(&table->cells, 0), ": ")))
        return true;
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
    table->cut = unfinished && is_fragment(table);
    if (!table->cut)
        return take_row(table, line) || fail_at(table, line);
    outlet_note(table->out,
                "%s is cut short at line %" PRIu64 ", and is measured as far as it goes",
                table->head.name, line);
    return true;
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

/* A sample lasts a tick, and a list of changes as long as its stated number of samples. */
static void end_samples(struct table *table)
{
    const struct preamble *preamble = &table->head.preamble;
    const struct axis *axis = &table->axis;
    uint64_t count = axis->tick + 1;
    bool listed = !axis->row_a_sample && !axis->counts && !table->cut;

    if (axis->crowded)
        outlet_note(table->out,
                    "%s: its times have too few digits to tell all samples apart, so "
                    "edges may be a few samples off; export a VCD for exact ones",
                    table->head.name);
    if (!preamble->count_is_rough && listed && preamble->count >= axis->tick && preamble->count > 0)
        count = preamble->count;
    else if (preamble->count_is_rough && count < preamble->count - preamble->count / 20)
        outlet_note(
            table->out,
            "%s states its length only roughly, as about %s samples, so it ends with its last row",
            table->head.name, units_brief((double)preamble->count).text);
    else if (!preamble->count_is_rough && count < preamble->count && !table->cut)
        outlet_note(table->out,
                    "%s is cut short, with %s of its %s samples, and is measured as far as it goes",
                    table->head.name, units_grouped(count).text,
                    units_grouped(preamble->count).text);
    else if (!preamble->count_is_rough && listed && preamble->count > 0 &&
             preamble->writer == WRITER_DSVIEW)
        outlet_note(table->out, "%s has rows beyond the %s samples that it states; check its times",
                    table->head.name, units_grouped(preamble->count).text);
    table->out->now = count;
}

static bool read_rows(struct table *table)
{
    struct line_input *lines = &table->lines;

    while (lines->next < lines->end || line_input_more(lines, table->err)) {
        if (table->plain && !table->stray_line)
            read_quickly(table);
        if (lines->next < lines->end && !read_carefully(table))
            return false;
    }
    if (lines->failed)
        return false;
    if (!table->axis.begun)
        return FAIL(table->err, "%s has headings, but no values; export it again",
                    table->head.name);
    if (table->stray_line)
        outlet_note(table->out,
                    "%s:%" PRIu64
                    ": the rows from \"%s\" on lack a time or value, and are left out",
                    table->head.name, table->stray_line, table->stray.text);
    if (table->axis.sampled && !table->muted)
        end_samples(table);
    return true;
}

/* The ranges are those of the head, unless the rows have been read for them. */
static bool report_analog(struct table *table, bool other_probes)
{
    struct analog_report report = { 0 };

    for (size_t i = 0; i < table->head.columns.count; i++) {
        const struct column *column = &table->head.columns.items[i];
        struct comparator comparator = column->comparator;
        double scale =
            decimal_to_double((struct decimal){ .digits = 1, .exponent = column->heading.power });

        if (comparator.least > comparator.most) {
            comparator.least = column->census.least * (column->census.quantities ? 1 : scale);
            comparator.most = column->census.most * (column->census.quantities ? 1 : scale);
        }
        if (column->role == ROLE_ANALOG)
            analog_report_add(&report, column->heading.name, &comparator);
    }
    return analog_report_finish(&report, table->head.name, table->head.hints, other_probes,
                                table->out, table->err);
}

static bool has_probes(const struct columns *columns)
{
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].role >= ROLE_LOGIC &&
            (columns->items[i].role != ROLE_ANALOG || columns->items[i].comparator.set))
            return true;
    return false;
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

        *unknown |= column->bit;
        for (uint32_t bit = 0; bit < column->width; bit += 64)
            unknown[bit / 64] = low_bits(column->width - bit);
    }
}

static bool read_body(struct table *table)
{
    const struct sheet *sheet = &table->head.sheet;
    const struct sheet_row *first = sheet->units ? sheet->units : sheet->names;

    first = first && !first->comment ? first + 1 : &sheet->rows.items[sheet->values];
    table->lines.next = first->text;
    table->lines.line = first->line;
    prepare_lanes(table);
    row_scan_prepare(&table->head.columns, sheet->separator, sheet->rows.items[sheet->values].text);
    table->muted = !has_probes(&table->head.columns);
    if (table->muted && table->out->kind == SOURCE_FILE)
        read_rows(table);
    if (!report_analog(table, !table->muted))
        return false;
    declare(table);
    return read_rows(table);
}

/* A pipe may pause within the preamble, so the head grows until it has values. */
static bool find_sheet(struct table *table)
{
    struct line_input *lines = &table->lines;

    do {
        if (!line_input_gather(lines, table->err))
            return false;
        if (lines->next < lines->end && sheet_read(&table->head.sheet, lines))
            return true;
    } while (!lines->ended && lines->end - lines->next < LINE_BYTES_MOST);
    return FAIL(
        table->err,
        "%s is text without rows of values, and no VCD or gpiomon output; export the "
        "capture again as CSV or VCD, or for bare samples give --raw PROBES and --rate RATE",
        table->head.name);
}

static bool read_table(struct input *input, const struct source_options *options, struct error *err)
{
    struct table table = {
        .lines = { .input = input, .line = 1 },
        .head = { .name = input->name, .out = input->out, .hints = &options->hints },
        .out = input->out,
        .err = err,
    };
    bool sound = find_sheet(&table);

    if (sound)
        preamble_read(&table.head.preamble, &table.head.sheet);
    sound = sound && columns_settle(&table.head, err) &&
            axis_settle(&table.axis, &table.head, options, err) && read_body(&table);
    free(table.levels);
    cells_free(&table.cells);
    columns_free(&table.head.columns);
    preamble_free(&table.head.preamble);
    sheet_free(&table.head.sheet);
    buffer_free(&table.lines.text);
    return sound;
}

/* Any text may be a table; but while more is to come, only once a line starts as a row does. */
static bool recognise(const char *head, size_t size)
{
    for (const char *at = head; (at = strpbrk(at, "\r\n")) && at < head + size;) {
        at += strspn(at, "\r\n \"+-");
        if ((decimal_is_digit(*at) || strcspn(at, ",;\t") < strcspn(at, "\r\n")) &&
            strpbrk(at, "\r\n"))
            return capture_is_text(head, size);
    }
    return false;
}

const struct capture_format table_format = { "CSV", recognise, read_table };
