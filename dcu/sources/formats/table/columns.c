#include "dcu/sources/formats/table/columns.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "isa/opcodes.h"

void columns_free(struct columns *columns)
{
    for (size_t i = 0; i < columns->count; i++)
        free(columns->items[i].heading.name);
    free(columns->items);
}

struct label columns_label(const struct columns *columns, const struct column *column)
{
    const char *name = column->heading.name;

    return *name && strlen(name) <= 40 && !strchr(name, ',')
               ? label_printf("%s", name)
               : label_printf("%td", column - columns->items + 1);
}

bool columns_is_named_for(const struct column *bit, const struct column *bus)
{
    const struct heading *word = &bus->heading;
    int32_t number = bit->heading.right;

    return heading_width(&bit->heading) == 1 && strcmp(bit->heading.name, word->name) == 0 &&
           number >= MIN(word->left, word->right) && number <= MAX(word->left, word->right);
}

static bool read_headings(struct table_head *head, struct error *err)
{
    const struct sheet *sheet = &head->sheet;
    struct columns *columns = &head->columns;
    size_t count = head->preamble.width;
    size_t notes_end = 0;

    for (const struct sheet_row *row = NULL;
         !sheet->names && (row = sheet_next_values(sheet, row));)
        count = MAX(count, row->count);
    if (count > ISA_RAW_PROBES)
        return FAIL(err, "%s is over the limit of %d columns; export fewer", head->name,
                    ISA_RAW_PROBES);
    columns->items = memory_new(count, sizeof *columns->items);
    for (; columns->count < count; columns->count++) {
        struct column *column = &columns->items[columns->count];

        column->title = sheet_cell(sheet, sheet->names, columns->count);
        if (strlen(column->title) > ISA_NAME_BYTES / 4)
            return FAIL(err,
                        "%s: the heading of column %zu is over the limit of %d bytes; shorten it",
                        head->name, columns->count + 1, ISA_NAME_BYTES / 4);
        column->heading =
            heading_parse(column->title, sheet_cell(sheet, sheet->units, columns->count));
        if (sheet_starts_notes(sheet, columns->count))
            notes_end = columns->count + 3;
        if (columns->count < notes_end)
            column->role = ROLE_SKIP;
        else if (notes_end > 0 && columns->count == notes_end)
            column->heading.kind = HEADING_TIME;
    }
    writers_follow(head);
    return true;
}

static struct column *find_named(const struct columns *columns, const char *words)
{
    for (size_t i = 0; i < columns->count; i++) {
        struct label name = label_printf("%s", columns->items[i].heading.name);

        for (char *at = name.text; *at; at++)
            *at = (char)(*at == ' ' ? '_' : *at >= 'A' && *at <= 'Z' ? *at | 0x20 : *at);
        if (text_is_one_of(name.text, words))
            return &columns->items[i];
    }
    return NULL;
}

/* Whatever its channels are called, such a table holds waveforms. */
static bool has_only_levels(const struct columns *columns)
{
    for (size_t i = 1; i < columns->count; i++)
        if (columns->items[i].stats.bare_bits == 0 ||
            columns->items[i].stats.bare_bits < columns->items[i].stats.kinds[CELL_NUMBER])
            return false;
    return true;
}

static bool is_decoded(const struct columns *columns)
{
    return !has_only_levels(columns) &&
           ((find_named(columns, "start_time") && find_named(columns, "type")) ||
            (find_named(columns, "packet") && find_named(columns, "identifier")) ||
            find_named(columns, "packet_id analyzer_name parity_error bus_name"));
}

/* Tables that analyzers write too, but whose columns are not waveforms. */
static bool check_kind(const struct table_head *head, struct error *err)
{
    const struct columns *columns = &head->columns;
    const struct column *key = find_named(columns, "channel signal signal_name name pin line gpio");
    const struct column *value = find_named(columns, "value level state data edge");

    if (columns->count == 2 && find_named(columns, "data[ascii]"))
        return FAIL(err, "%s gives its channels as characters; export it again with the radix hex",
                    head->name);
    if (is_decoded(columns))
        return FAIL(err,
                    "%s holds what a protocol analyzer decoded, and no waveforms; export the raw "
                    "data (in Logic 2: File, Export Raw Data)",
                    head->name);
    if (key && value && !key->role && columns->count <= 4 && key->stats.bits < key->stats.filled &&
        key->stats.kinds[CELL_LEVEL] == 0 && key->stats.kinds[CELL_UNKNOWN] == 0)
        return FAIL(err,
                    "%s names a signal in each row, in the column \"%s\"; give each signal a "
                    "column of its own, or if there is only one, add --columns '%s=skip'",
                    head->name, key->heading.name, key->heading.name);
    return true;
}

static bool could_be_split(const struct sheet *sheet, const struct sheet_row *row, size_t column)
{
    struct decimal number;
    const char *whole = sheet_cell(sheet, row, column);
    const char *fraction = sheet_cell(sheet, row, column + 1);
    const char *rest = decimal_scan(fraction, ',', &number);

    whole += *whole == '-';
    return *whole && !whole[strspn(whole, "0123456789")] && decimal_is_digit(*fraction) && rest &&
           !*rest && row->written > sheet->names->written;
}

/* Under some locales DSView and others write 1,5e-05 in a row that commas part, without quotes. */
static void join_split_times(struct table_head *head)
{
    struct sheet *sheet = &head->sheet;
    struct columns *columns = &head->columns;
    bool proven = head->preamble.writer == WRITER_DSVIEW;

    if (sheet->separator != ',' || !sheet->names || columns->items->heading.kind < HEADING_TIMED)
        return;
    for (const struct sheet_row *row = NULL; (row = sheet_next_values(sheet, row));) {
        const char *fraction = sheet_cell(sheet, row, 1);

        if (row->count > columns->count &&
            (row->count > columns->count + 1 || !could_be_split(sheet, row, 0) ||
             !cell_is_value(sheet_cell(sheet, row, columns->count))))
            return;
        proven |= row->count > columns->count && (*fraction > '1' || fraction[1]);
    }
    columns->split_time = proven || strcmp(head->hints->values[HINT_DECIMAL], "comma") == 0;
    for (const struct sheet_row *row = NULL;
         columns->split_time && (row = sheet_next_values(sheet, row));) {
        if (row->count > columns->count) {
            cells_join(&sheet->cells, row->first, row->count);
            sheet->rows.items[row - sheet->rows.items].count--;
        }
    }
}

static struct column *find_hinted(const struct columns *columns, const char *name)
{
    uint64_t number = 0;

    for (size_t i = 0; i < columns->count; i++)
        if (strcasecmp(columns->items[i].heading.name, name) == 0 ||
            strcasecmp(columns->items[i].title, name) == 0)
            return &columns->items[i];
    return units_parse_whole(name, 1, columns->count, &number, &(struct error){ 0 })
               ? &columns->items[number - 1]
               : NULL;
}

static bool take_hints(struct table_head *head, struct error *err)
{
    static const struct {
        const char *name;
        enum role role;
        unsigned radix;
    } roles[] = { { "time", ROLE_TIME, 0 },     { "logic", ROLE_LOGIC, 0 },
                  { "analog", ROLE_ANALOG, 0 }, { "hex", ROLE_WORD, 16 },
                  { "decimal", ROLE_WORD, 10 }, { "octal", ROLE_WORD, 8 },
                  { "binary", ROLE_WORD, 2 },   { "signed", ROLE_WORD, 10 },
                  { "skip", ROLE_SKIP, 0 } };
    struct columns *columns = &head->columns;
    struct hint_item item;

    for (const char *list = head->hints->values[HINT_COLUMNS]; hints_next(&list, &item);) {
        struct column *column = find_hinted(columns, item.name);
        size_t role = 0;

        if (!column)
            return FAIL(
                err,
                "--columns: %s has no column \"%.100s\"; give a heading, or a number from 1 to %zu",
                head->name, item.name, columns->count);
        while (role + 1 < COUNT_OF(roles) && strcmp(roles[role].name, item.value) != 0)
            role++;
        column->role = roles[role].role;
        column->radix = roles[role].radix;
        column->heading.is_signed = strcmp(roles[role].name, "signed") == 0;
        column->reversed &= column->radix == 2;
    }
    for (size_t i = columns->count; i-- > 0;) {
        if (columns->items[i].role == ROLE_TIME) {
            columns->multi_time = columns->time != NULL;
            columns->time = &columns->items[i];
        }
    }
    return true;
}

static char opposite_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

/*
 * 1,500 and 1.500 are read by the mark that their column shows elsewhere, or else the table. With
 * neither, a mark that goes with the separator is the decimal one, and any other is in doubt.
 */
static bool settle_marks(struct table_head *head, struct error *err)
{
    struct columns *columns = &head->columns;
    const char *hint = head->hints->values[HINT_DECIMAL];
    char usual = head->sheet.separator == ';' ? ',' : '.';
    char shown = '\0';

    for (size_t i = 0; i < columns->count; i++) {
        columns->items[i].stats = column_stats_take(&head->sheet, i, usual);
        shown = (char)(shown ? shown : columns->items[i].stats.mark);
    }
    for (struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        const struct column_stats *stats = &column->stats;

        column->mark = (char)(*hint         ? (*hint == 'c' ? ',' : '.')
                              : stats->mark ? stats->mark
                                            : shown);
        if (!column->mark && stats->doubtful && column->role != ROLE_SKIP &&
            2 * stats->kinds[CELL_TEXT] < stats->filled &&
            strchr(stats->doubtful, opposite_mark(usual)))
            return FAIL(err,
                        "%s:%" PRIu64 ": \"%.40s\" may have a decimal mark or a mark between "
                        "thousands; give --decimal point or --decimal comma",
                        head->name, stats->doubtful_line, stats->doubtful);
        column->mark = (char)(column->mark ? column->mark : usual);
        if (column->mark != usual && stats->doubtful)
            column->stats =
                column_stats_take(&head->sheet, (size_t)(column - columns->items), column->mark);
    }
    return true;
}

/* sigrok heads its columns with their kind, and oscilloscopes with their unit. */
static bool is_nameless(const struct column *column)
{
    const char *name = column->heading.name;

    return !*name || text_is_one_of(name, "logic Value Ampl") ||
           (strlen(name) > 1 && heading_electric_unit(name, &(int){ 0 }));
}

static void name_columns(struct table_head *head)
{
    struct columns *columns = &head->columns;
    const word_list *channels = &head->preamble.channels;
    size_t count = 0;
    size_t place = 0;

    for (size_t i = 0; i < columns->count; i++)
        count += !columns->items[i].role && is_nameless(&columns->items[i]);
    for (struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        struct heading *heading = &column->heading;

        if (column->role == ROLE_TIME || column->role == ROLE_TWIN || column->role == ROLE_DATE ||
            !is_nameless(column) ||
            (column->role == ROLE_SKIP &&
             (head->sheet.notes_beside || !column->stats.filled || heading->kind != HEADING_PLAIN)))
            continue;
        if (!heading->electric)
            heading->electric = heading_electric_unit(heading->name, &heading->power);

        bool listed = place < channels->count && count <= channels->count;

        if (listed || !*heading->name || strcmp(heading->name, "logic") == 0) {
            free(heading->name);
            heading->name = listed ? memory_slice(channels->items[place],
                                                  strnlen(channels->items[place], ISA_NAME_BYTES))
                                   : memory_format("D%zu", place);
        }
        place += column->stats.filled > 0;
    }
}

/* A bit that is named for its bus goes by its number; others stand from the highest down. */
static uint32_t place_in_bus(const struct column *bit)
{
    const struct heading *bus = &bit->bus->heading;
    int32_t number = bit->heading.right;

    return columns_is_named_for(bit, bit->bus) ? (uint32_t)abs(number - bus->right)
                                               : bit->bus->width - (uint32_t)(bit - bit->bus);
}

/* Single bits share lanes, and each word or real has its own. */
static void assign_lanes(struct columns *columns)
{
    size_t singles = 0;

    for (size_t i = 0; i < columns->count; i++) {
        struct column *column = &columns->items[i];

        if (role_holds_values(column->role) && column->role != ROLE_WORD && !column->bus &&
            !column_is_real(column)) {
            column->lane = (uint32_t)(singles / 64);
            column->bit = UINT64_C(1) << singles++ % 64;
        }
    }
    columns->lanes = (uint32_t)(singles + 63) / 64;
    for (size_t i = 0; i < columns->count; i++) {
        struct column *column = &columns->items[i];

        if (column->bus) {
            column->lane = column->bus->lane + place_in_bus(column) / 64;
            column->bit = UINT64_C(1) << place_in_bus(column) % 64;
        } else if (column->width) {
            column->lane = columns->lanes;
            columns->lanes += (column->width + 63) / 64;
        }
    }
    columns->first_real = columns->lanes;
    for (size_t i = 0; i < columns->count; i++)
        if (column_is_real(&columns->items[i]))
            columns->items[i].lane = columns->lanes++;
}

/* A bare number is in volts or amperes, which its user may not expect beside a column in others. */
static bool check_unit(const struct table_head *head, const struct column *column,
                       struct error *err)
{
    const struct heading *heading = &column->heading;
    double limit = column->comparator.limit;

    if (column->role != ROLE_ANALOG || !column->comparator.bare || limit == 0 ||
        !(heading->unit_in_name ||
          (heading->electric == 'A' && heading->power <= -6 && limit >= 1)))
        return true;

    char prefix = "munpf"[-heading->power / 3 - 1];

    return FAIL(err,
                "%s: \"%.60s\" is in %c%c, and the threshold has no unit; give --threshold %g%c%c "
                "or --threshold %g%c",
                head->name, heading->name, prefix, heading->electric, limit, prefix,
                heading->electric, limit, heading->electric);
}

bool columns_settle(struct table_head *head, struct error *err)
{
    if (!read_headings(head, err) || !take_hints(head, err))
        return false;
    join_split_times(head);
    if (!settle_marks(head, err) || !check_kind(head, err) || !roles_find_time(head, err))
        return false;
    if (!head->sheet.names && head->preamble.channels.count == 0 &&
        head->preamble.writer != WRITER_HANTEK)
        chunk_writer_note(head->out,
                          "%s has no headings, so its values are read from line %" PRIu64
                          " on, as D0, D1 and so forth",
                          head->name, head->sheet.values->line);
    name_columns(head);
    if (!roles_find_values(head, err))
        return false;
    assign_lanes(&head->columns);
    if (head->columns.lanes == 0)
        return FAIL(err,
                    "%s has no column of levels, words or analog values; export the channels too, "
                    "or say what a column is with --columns",
                    head->name);
    if (head->columns.lanes > ISA_RAW_PROBES)
        return FAIL(err, "%s is over the limit of %d words of 64 bits; export fewer", head->name,
                    ISA_RAW_PROBES);
    for (size_t i = 0; i < head->columns.count; i++)
        if (!check_unit(head, &head->columns.items[i], err))
            return false;
    return true;
}
