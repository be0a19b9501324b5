/* The roles of the columns that the user has not named, from their headings and values. */
#include <string.h>

#include "dcu/sources/table/columns.h"

static uint32_t stated_width(const struct heading *heading)
{
    return heading->numbered ? (uint32_t)abs(heading->left - heading->right) + 1 : 0;
}

static bool is_word(const struct column *column)
{
    const struct census *census = &column->census;
    size_t words = census->kinds[CELL_WORD] + census->kinds[CELL_DIGITS];

    return stated_width(&column->heading) > 1 ||
           (words > 0 && (census->numerals || column->heading.radix) && !census->mark &&
            !census->doubtful &&
            (census->bits < census->filled - words || 4 * words >= census->filled));
}

static enum role role_of_values(const struct table_head *head, const struct column *column)
{
    const struct census *census = &column->census;
    const struct heading *heading = &column->heading;
    size_t numbers = census->kinds[CELL_NUMBER];
    size_t texts = census->kinds[CELL_TEXT] + census->kinds[CELL_CALENDAR] +
                   census->kinds[CELL_DURATION] +
                   (is_word(column) ? 0 : census->kinds[CELL_DIGITS]);
    bool electric = heading->electric || census->quantities > 0 || head->preamble.analog;
    bool bare = census->bare_bits == numbers;

    if (census->filled == 0 || 2 * texts > census->filled)
        return ROLE_SKIP;
    if (is_word(column))
        return ROLE_WORD;
    if (column->comparator.named && numbers > 0)
        return ROLE_ANALOG;
    if (heading->radix)
        return bare && head->preamble.writer == WRITER_VIVADO ? ROLE_LOGIC : ROLE_WORD;
    if (census->bits == numbers && !census->padded)
        return numbers > 0 && electric && (!bare || (heading->electric && column->comparator.set))
                   ? ROLE_ANALOG
                   : ROLE_LOGIC;
    if (census->kinds[CELL_LEVEL] > numbers)
        return ROLE_LOGIC;
    return electric || column->comparator.set || census->wholes < numbers || census->least < 0
               ? ROLE_ANALOG
               : ROLE_WORD;
}

/* Digits alone do not show their radix, but leading zeros and a stated width hint at it. */
static unsigned guess_radix(const struct column *column)
{
    const struct census *census = &column->census;
    uint32_t width = stated_width(&column->heading);
    bool even = census->shortest == census->longest;

    if (census->highest_digit > 9)
        return 16;
    if (census->highest_digit <= 1 && even && census->longest > 1 &&
        (width ? census->longest == width : census->padded))
        return 2;
    if (census->least < 0)
        return 10;
    return census->padded || (width && even && census->longest == (width + 3) / 4) ? 16 : 10;
}

static void settle_radix(struct table_head *head, struct column *column)
{
    const struct census *census = &column->census;

    column->radix = column->heading.radix ? column->heading.radix : census->radix;
    if (column->radix)
        return;
    column->radix = guess_radix(column);
    if (census->highest_digit > 9 ||
        (column->heading.numbered && (census->longest <= 1 || column->radix == 2)))
        return;

    struct label label = columns_label(&head->columns, column);

    outlet_note(head->out,
                "%s: \"%s\" is read as a word in %s; if it is not, give --columns '%s=%s'%s",
                head->name, label.text,
                column->radix == 2    ? "binary"
                : column->radix == 10 ? "decimal"
                                      : "hex",
                label.text, column->radix == 16 ? "decimal" : "hex",
                column->heading.numbered ? "" : ", or --threshold for an analog value");
}

/* Where the rest of the table is yet to come, only digits of a fixed number tell the width. */
static uint32_t width_of_word(const struct table_head *head, const struct column *column)
{
    const struct census *census = &column->census;
    uint32_t digit_bits = column->radix == 2 ? 1 : column->radix == 8 ? 3 : 4;
    uint32_t width = (uint32_t)MIN(MAX(census->longest, 1) * digit_bits, 65536);

    if (column->heading.numbered)
        return stated_width(&column->heading);
    if (column->radix == 10 && head->sheet.whole && census->most < 0x1p53)
        return 64 - (uint32_t)__builtin_clzll((uint64_t)MAX(census->most, 1));
    if (column->radix == 10)
        return 64;
    if (head->sheet.whole || (census->padded && census->shortest == census->longest))
        return width;
    return MAX(width, head->preamble.writer == WRITER_LOGIC_1 ? 16 : 64);
}

/* All its lines in one number, which is a word even while it stays at 0 or 1. */
static bool is_digilent_raw(const struct table_head *head, const struct column *column)
{
    return head->preamble.writer == WRITER_DIGILENT && head->columns.count == 2 &&
           strcmp(column->title, "Data") == 0 && column->census.wholes == column->census.filled &&
           !column->census.padded && !head->sheet.whole;
}

void roles_find_values(struct table_head *head)
{
    struct buffer unused = { 0 };

    for (size_t i = 0; i < head->columns.count; i++) {
        struct column *column = &head->columns.items[i];

        column->comparator = comparator_for(head->hints, column->heading.name);
        if (!column->role && is_digilent_raw(head, column)) {
            column->role = ROLE_WORD;
            column->radix = 10;
        }
        if (!column->role) {
            column->role = role_of_values(head, column);
            if (column->role == ROLE_SKIP && (*column->title || column->census.filled) &&
                unused.size < 400)
                buffer_printf(&unused, "%s\"%s\"", unused.size ? ", " : "",
                              columns_label(&head->columns, column).text);
        }
        if (column->role == ROLE_WORD && !column->radix)
            settle_radix(head, column);
        if (column->role == ROLE_WORD)
            column->width = width_of_word(head, column);
    }
    if (unused.size > 0)
        outlet_note(head->out, "%s: left out, as text or empty: %s; --columns can give them a role",
                    head->name, buffer_text(&unused));
    buffer_free(&unused);
}
