/* What particular writers mean by their columns, where their headings do not say it. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "dcu/sources/formats/table/columns.h"

static void rename_column(struct column *column, struct heading heading, const char *name)
{
    free(column->heading.name);
    column->heading = heading;
    column->heading.name = heading_parse(label_printf("%s", name).text, "").name;
}

static void make_time(struct column *column)
{
    rename_column(column, (struct heading){ .kind = HEADING_TIME, .unit = { .digits = 1 } }, "");
}

static struct column *find_titled(const struct columns *columns, const char *title)
{
    for (size_t i = 0; i < columns->count; i++)
        if (strcasecmp(columns->items[i].title, title) == 0)
            return &columns->items[i];
    return NULL;
}

/*
 * Any of Timestamp(ms), Current(uA), D0-D7 and D0 to D7 may be chosen. D0-D7 has a digit for each
 * line, D0 first; under the same heading, oscilloscopes write a number.
 */
static void follow_ppk2(struct table_head *head)
{
    const struct columns *columns = &head->columns;
    struct column *packed = find_titled(columns, "D0-D7");
    struct column *first = find_titled(columns, "D0");
    const char *digits = columns_cell(head, head->sheet.values, packed);

    if (!find_titled(columns, "Timestamp(ms)") && !find_titled(columns, "Current(uA)") &&
        (strlen(digits) != 8 || digits[strspn(digits, "01X-")]))
        return;
    if (strlen(columns_cell(head, head->sheet.values, first)) == 1 &&
        find_titled(columns, "D7") == first + 7) {
        for (size_t i = 0; i < 8; i++) {
            first[i].role = ROLE_LOGIC;
            first[i].dashed = true;
        }
        if (packed)
            packed->role = ROLE_SKIP;
    } else if (*digits) {
        packed->role = ROLE_WORD;
        packed->radix = 2;
        packed->reversed = packed->dashed = true;
    }
}

/* What follows `text` above the values; or NULL. */
static const char *find_above(const struct sheet *sheet, const char *text)
{
    for (const char *at = sheet->rows.items->text; at < sheet->values->text; at++)
        if (strncasecmp(at, text, strlen(text)) == 0)
            return at + strlen(text);
    return NULL;
}

static bool repeats_a_time(const struct sheet *sheet)
{
    const struct sheet_row *row = sheet->values;

    for (const struct sheet_row *next; (next = sheet_next_values(sheet, row)); row = next)
        if (strcmp(sheet_cell(sheet, row, 0), sheet_cell(sheet, next, 0)) == 0)
            return true;
    return false;
}

/*
 * The unit after #voltbase is that of the screen's scale. With (uV) the values are millivolts, and
 * with (mv/100) volts; #threshold stands in its place over the 16 logic lines. Times start at one
 * period, and some firmware gives them only three digits.
 */
static void follow_hantek(struct table_head *head)
{
    const struct sheet *sheet = &head->sheet;
    struct column *time = head->columns.items;
    const char *scale = find_above(sheet, "#voltbase=");
    const char *size = find_above(sheet, "#size=");
    struct ratio period;

    if (head->columns.count < 2)
        return;
    make_time(time);
    if (scale) {
        bool milli = scale[strcspn(scale, "/\n")] != '/';

        rename_column(time + 1, (struct heading){ .electric = 'V', .power = milli ? -3 : 0 }, "CH");
        time[1].role = ROLE_ANALOG;
    } else if (find_above(sheet, "#threshold=")) {
        rename_column(time + 1, (struct heading){ .radix = 10, .numbered = true, .left = 15 }, "D");
    }
    head->preamble.count = size ? strtoull(size, NULL, 10) : 0;
    if (repeats_a_time(sheet) &&
        decimal_read(columns_cell(head, sheet->values, time), '.', &head->preamble.start) &&
        decimal_to_ratio(head->preamble.start, &period)) {
        head->preamble.rate = RATIO(period.den, period.num);
        time->role = ROLE_SKIP;
    }
}

static const struct sheet_row *find_setting(const struct sheet *sheet, const char *key)
{
    for (const struct sheet_row *row = sheet->rows.items; row < sheet->values; row++)
        if (strcasecmp(sheet_cell(sheet, row, 0), key) == 0)
            return row;
    return NULL;
}

/*
 * Each channel has two columns: of keys and settings, and then of times and volts. In the Fast
 * form the second is empty, and the first has the converter's steps, 25 to a division.
 */
static void follow_gw_instek(struct table_head *head)
{
    const struct sheet *sheet = &head->sheet;
    const struct sheet_row *names = find_setting(sheet, "Source");
    const struct sheet_row *units = find_setting(sheet, "Vertical Units");
    const struct sheet_row *scales = find_setting(sheet, "Vertical Scale");
    bool fast = !*sheet_cell(sheet, sheet->values, 1);

    for (size_t i = 0; i < head->columns.count; i++) {
        struct column *column = &head->columns.items[i];
        struct heading heading = { 0 };
        double scale = 0;

        if (i % 2 == fast) {
            make_time(column);
            column->role = fast ? ROLE_SKIP : ROLE_OPEN;
            continue;
        }
        heading.electric = heading_electric_unit(sheet_cell(sheet, units, i | 1), &heading.power);
        rename_column(column, heading, sheet_cell(sheet, names, i | 1));
        column->role = ROLE_ANALOG;
        if (fast && !strpbrk(columns_cell(head, sheet->values, column), ".,") &&
            cell_quantity(sheet_cell(sheet, scales, i | 1), '.', 0, &scale) && scale > 0)
            column->step = scale / 25;
    }
}

/* An enumeration's names stand in quotes among bare numbers, and ADD or DEC would pass for hex. */
static bool has_quoted_names(const struct sheet *sheet, size_t column)
{
    const struct cell_start *starts = sheet->cells.starts.items;

    for (const struct sheet_row *row = NULL; (row = sheet_next_values(sheet, row));)
        if (column < row->count && starts[row->first + column].quoted &&
            !starts[row->first].quoted && !decimal_is_digit(*sheet_cell(sheet, row, column)))
            return true;
    return false;
}

/*
 * A radix that is not known, such as signed magnitude, must not be read as another. ChipScoPy
 * writes only hex, and no radix for its column GAP, so that row of its files is one short.
 */
static void follow_vivado(struct table_head *head)
{
    const struct sheet *sheet = &head->sheet;

    if (find_titled(&head->columns, "GAP") && sheet->units &&
        sheet->units->count + 1 == head->columns.count)
        head->columns.items[head->columns.count - 1].heading.radix = 16;
    for (size_t i = 0; i < head->columns.count; i++) {
        struct column *column = &head->columns.items[i];
        const char *radix = sheet_cell(sheet, sheet->units, i);

        if (strcasecmp(column->title, "Sample in Window") == 0) {
            column->role = ROLE_SKIP;
            head->columns.window = column;
        } else if (strcasecmp(radix, "ASCII") == 0 && column->heading.numbered) {
            column->role = ROLE_WORD;
            column->radix = RADIX_ASCII;
        } else if (strcasecmp(radix, "REAL") == 0) {
            column->role = ROLE_ANALOG;
            column->heading.numbered = false;
        } else {
            column->unreadable = (*radix && !column->heading.radix) ||
                                 (column->heading.radix && has_quoted_names(sheet, i));
        }
    }
}

/* Under "Groups:", each bus is "NAME =, BIT, BIT..., RADIX". Its bits follow it in the rows too. */
static void follow_signaltap(struct table_head *head)
{
    const struct sheet *sheet = &head->sheet;
    const struct columns *columns = &head->columns;

    for (const struct sheet_row *row = sheet->rows.items; row < sheet->values; row++) {
        const char *first = row->count > 2 ? sheet_cell(sheet, row, 0) : "";
        char *title = text_ends_with(first, "=") ? memory_slice(first, strlen(first) - 1) : NULL;
        struct column *bus = title ? find_titled(columns, text_trim(title)) : NULL;

        free(title);
        if (!bus)
            continue;

        size_t width = row->count - 2;
        size_t present = 0;

        while (present < width && bus + present + 1 < columns->items + columns->count &&
               strcmp(bus[present + 1].title, sheet_cell(sheet, row, present + 1)) == 0)
            present++;
        if (heading_width(&bus->heading) != width) {
            bus->heading.numbered = true;
            bus->heading.left = (int32_t)width - 1;
            bus->heading.right = 0;
        }
        bus->heading.kind = HEADING_PLAIN;
        bus->unreadable =
            !heading_take_radix(sheet_cell(sheet, row, row->count - 1), &bus->heading);
        bus->has_bits = present == width;
    }
}

void writers_follow(struct table_head *head)
{
    static void (*const follow[WRITERS])(struct table_head * head) = {
        [WRITER_UNKNOWN] = follow_ppk2,        [WRITER_HANTEK] = follow_hantek,
        [WRITER_GW_INSTEK] = follow_gw_instek, [WRITER_VIVADO] = follow_vivado,
        [WRITER_SIGNALTAP] = follow_signaltap,
    };

    if (follow[head->preamble.writer])
        follow[head->preamble.writer](head);
}
