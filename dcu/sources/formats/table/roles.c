/* The roles of the columns that the user has not named, from their headings and values. */
#include <string.h>

#include "dcu/sources/formats/table/columns.h"

static bool is_word(const struct column *column)
{
    const struct column_stats *stats = &column->stats;
    size_t words = stats->kinds[CELL_WORD] + stats->kinds[CELL_DIGITS];

    return heading_width(&column->heading) > 1 ||
           (words > 0 && (stats->numerals || column->heading.radix) && !stats->mark &&
            !stats->doubtful &&
            (stats->bits < stats->filled - words || 4 * words >= stats->filled));
}

static enum role role_of_values(const struct table_head *head, const struct column *column)
{
    const struct column_stats *stats = &column->stats;
    const struct heading *heading = &column->heading;
    size_t numbers = stats->kinds[CELL_NUMBER];
    size_t texts = stats->kinds[CELL_TEXT] + stats->kinds[CELL_CALENDAR] +
                   stats->kinds[CELL_DURATION] + (is_word(column) ? 0 : stats->kinds[CELL_DIGITS]);
    bool electric = heading->electric || stats->quantities > 0 || head->preamble.analog;
    bool bare = stats->bare_bits == numbers;

    /* Vivado writes the names of an enumeration among its numbers. */
    if (stats->filled == 0 || 2 * texts > stats->filled || column->unreadable ||
        (texts > 0 && head->preamble.writer == WRITER_VIVADO))
        return ROLE_SKIP;
    if (is_word(column))
        return ROLE_WORD;
    if (column->comparator.named && numbers > 0)
        return ROLE_ANALOG;
    if (heading->radix)
        return bare && head->preamble.writer == WRITER_VIVADO ? ROLE_LOGIC : ROLE_WORD;
    if (stats->bits == numbers && !stats->padded)
        return numbers > 0 && electric &&
                       (!bare ||
                        (heading->electric && !heading->unit_in_name && column->comparator.set))
                   ? ROLE_ANALOG
                   : ROLE_LOGIC;
    if (stats->kinds[CELL_LEVEL] > numbers)
        return ROLE_LOGIC;
    return electric || column->comparator.set || stats->wholes < numbers || stats->least < 0
               ? ROLE_ANALOG
               : ROLE_WORD;
}

/* Where the rest of the table is yet to come, only digits of a fixed number tell the width. */
static uint32_t width_of_word(const struct table_head *head, const struct column *column)
{
    const struct column_stats *stats = &column->stats;
    uint32_t digit_bits = column->radix == 2 ? 1 : column->radix == 8 ? 3 : 4;
    size_t digits = column->radix == 16 && stats->radix == 2 ? stats->widest : stats->longest;
    uint32_t width = (uint32_t)MIN(MAX(digits, 1) * digit_bits, 65536);

    if (column->heading.numbered)
        return heading_width(&column->heading);
    if (column->radix == 10 && head->sheet.whole && !column->heading.is_signed &&
        stats->most < 0x1p53)
        return 64 - (uint32_t)__builtin_clzll((uint64_t)MAX(stats->most, 1));
    if (column->radix == 10)
        return 64;
    if (head->sheet.whole || (stats->padded && stats->shortest == stats->longest))
        return width;
    return MAX(width, head->preamble.writer == WRITER_LOGIC_1 ? 16 : 64);
}

/* All its lines in one number, which is a word even while it stays at 0 or 1. */
static bool is_digilent_raw(const struct table_head *head, const struct column *column)
{
    return head->preamble.writer == WRITER_DIGILENT && head->columns.count == 2 &&
           strcmp(column->title, "Data") == 0 && column->stats.wholes == column->stats.filled &&
           !column->stats.padded && !head->sheet.whole;
}

/* Whether the next columns are each of its bits in turn, from either end. */
static bool is_followed_by_bits(const struct columns *columns, const struct column *bus)
{
    uint32_t width = heading_width(&bus->heading);

    if (width == 0 || (width == 1 && !strstr(bus->title, "..")) ||
        bus + width >= columns->items + columns->count)
        return false;
    for (uint32_t i = 1; i <= width; i++)
        if (!columns_is_named_for(bus + i, bus) ||
            abs(bus[i].heading.right - bus[1].heading.right) != (int)i - 1)
            return false;
    return true;
}

/* A bus's bits need no radix, so they are read in its place, and are probes only once. */
static void bind_bits(struct table_head *head, struct column *bus)
{
    uint32_t width = heading_width(&bus->heading);

    bus->has_bits = !bus->role && !head->columns.multi_time &&
                    (bus->has_bits || is_followed_by_bits(&head->columns, bus));
    for (uint32_t i = 1; bus->has_bits && i <= width; i++)
        bus->has_bits = !bus[i].role && role_of_values(head, bus + i) == ROLE_LOGIC;
    if (!bus->has_bits)
        return;
    bus->role = ROLE_SKIP;
    bus->width = width;
    for (uint32_t i = 1; i <= width; i++) {
        bus[i].role = ROLE_LOGIC;
        bus[i].bus = bus;
    }
}

static void make_comparator(const struct table_head *head, struct column *column)
{
    char unit =
        (char)(column->stats.quantities ? column->stats.electric : column->heading.electric);

    column->comparator = comparator_for(head->hints, column->heading.name, unit);
    if (column->step > 0)
        comparator_count_steps(&column->comparator, column->step);
}

bool roles_find_values(struct table_head *head, struct error *err)
{
    struct buffer unused = { 0 };
    bool ok = true;

    for (size_t i = 0; ok && i < head->columns.count; i++) {
        struct column *column = &head->columns.items[i];

        make_comparator(head, column);
        bind_bits(head, column);
        if (!column->role && is_digilent_raw(head, column)) {
            column->role = ROLE_WORD;
            column->radix = 10;
        }
        if (!column->role) {
            column->role = role_of_values(head, column);
            if (column->role == ROLE_SKIP && (*column->title || column->stats.filled) &&
                unused.size < 400)
                buffer_printf(&unused, "%s\"%s\"", unused.size ? ", " : "",
                              columns_label(&head->columns, column).text);
        }
        if (column->role == ROLE_WORD && !column->radix)
            ok = radix_settle(head, column, err);
        column->heading.is_signed |= column->stats.least < 0;
        if (column->role == ROLE_WORD)
            column->width = width_of_word(head, column);
    }
    if (ok && unused.size > 0)
        chunk_writer_note(head->out,
                          "%s: left out, as text or empty: %s; --columns can give them a role",
                          head->name, buffer_text(&unused));
    buffer_free(&unused);
    return ok;
}
