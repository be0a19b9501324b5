/* The roles of the columns that the user has not named, from their headings and values. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "dcu/sources/table/columns.h"

/* How strongly a column claims to be the table's time. */
enum claim { CLAIM_NONE, CLAIM_RISING, CLAIM_INDEX, CLAIM_TIMED, CLAIM_NAMED };

static bool counts_rows(const struct census *census)
{
    return census->wholes == census->filled && census->unit_rises + 1 == census->filled;
}

static enum claim claim_of(const struct table_head *head, const struct column *column)
{
    const struct census *census = &column->census;
    const struct heading *heading = &column->heading;
    bool leads = column == &head->columns.items[head->sheet.lead];
    bool rises = census->rises > 0 && 8 * census->falls < census->rises;
    bool brief = leads && census->filled <= 2 && census->falls == 0 && census->bits > 0;

    if (column->role || (heading->radix && heading->kind != HEADING_INDEX))
        return CLAIM_NONE;
    if (heading->kind == HEADING_TIME &&
        (census_could_be_time(census) || (census->bits > 0 && census->falls == 0)))
        return CLAIM_NAMED;
    if (!census_could_be_time(census) &&
        !(brief && heading->kind == HEADING_TIMED && heading->unit.digits))
        return CLAIM_NONE;
    if (census->kinds[CELL_CALENDAR] > 0 ||
        ((heading->kind == HEADING_TIMED || census->kinds[CELL_DURATION] > 0) && (rises || leads)))
        return CLAIM_TIMED;
    if (heading->kind == HEADING_INDEX && census->wholes == census->filled && leads &&
        census->rises > census->falls)
        return CLAIM_INDEX;
    if (heading->kind == HEADING_INDEX && counts_rows(census))
        return CLAIM_INDEX;
    return leads && rises && head->columns.count > 1 && !heading->electric && !heading->numbered &&
                   !census->padded
               ? CLAIM_RISING
               : CLAIM_NONE;
}

/* Of several times, the finest is the best: a date may stand beside a count of milliseconds. */
static bool outranks(const struct table_head *head, const struct column *a, const struct column *b)
{
    enum claim first = claim_of(head, a);
    enum claim second = b ? claim_of(head, b) : CLAIM_NONE;

    if (first >= CLAIM_TIMED && second >= CLAIM_TIMED && a->census.rises != b->census.rises)
        return a->census.rises > b->census.rises;
    return first > second;
}

static bool same_cells(const struct table_head *head, const struct column *a,
                       const struct column *b)
{
    const struct sheet *sheet = &head->sheet;

    for (const struct sheet_row *row = NULL; (row = sheet_next_values(sheet, row));)
        if (strcmp(sheet_cell(sheet, row, (size_t)(a - head->columns.items)),
                   sheet_cell(sheet, row, (size_t)(b - head->columns.items))) != 0)
            return false;
    return true;
}

static bool settle_rival(struct table_head *head, struct column *rival, struct error *err)
{
    struct columns *columns = &head->columns;
    const struct moment *moment = &rival->census.moment;
    const struct moment *own = &columns->time->census.moment;
    enum claim claim = claim_of(head, rival);

    if (moment->dated && !moment->timed && own->timed && !own->dated && !columns->date) {
        columns->date = rival;
        rival->role = ROLE_DATE;
    } else if (claim == CLAIM_NAMED && strcmp(rival->title, columns->time->title) == 0 &&
               !same_cells(head, rival, columns->time)) {
        return FAIL(err,
                    "%s has a second time column, number %td, with other times; export all "
                    "channels with one time column, or leave out the others as in --columns "
                    "%td=skip,%td=skip",
                    head->name, rival - columns->items + 1, rival - columns->items + 1,
                    rival - columns->items + 2);
    } else if (claim >= CLAIM_TIMED && *rival->title &&
               strcmp(rival->title, columns->time->title) != 0) {
        outlet_note(
            head->out,
            "%s: the time is read from \"%.60s\"; to use \"%.60s\", give --columns '%s=time'",
            head->name, columns->time->title, rival->title, columns_label(columns, rival).text);
        rival->role = ROLE_SKIP;
    } else if (claim >= CLAIM_TIMED ||
               (claim && counts_rows(&rival->census) && rival < columns->time) ||
               text_starts_with(rival->title, "Sample in ")) {
        rival->role = ROLE_SKIP;
    }
    return true;
}

static bool holds_lengths(const struct column *column)
{
    static const char *const words[] = { "delta",    "duration", "width", "period",
                                         "interval", "diff",     "\u0394" };

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(column->heading.name, words[i]))
            return true;
    return strcasecmp(column->heading.name, "dt") == 0;
}

bool roles_find_time(struct table_head *head, struct error *err)
{
    struct columns *columns = &head->columns;
    struct column *end = columns->items + columns->count;
    struct column *best = NULL;

    /* Without a rate, sigrok's time column is all zeros. */
    if (head->preamble.writer == WRITER_SIGROK && !columns->items->role && columns->count > 1 &&
        columns->items->census.most == 0 && text_is_one_of(columns->items->title, "samples Time"))
        columns->items->role = ROLE_SKIP;

    for (struct column *column = columns->items; column < end; column++)
        if (outranks(head, column, best))
            best = column;
    if (!columns->time && best && holds_lengths(best))
        return FAIL(err,
                    "%s: \"%.60s\" seems to hold lengths of time, and not times; add a column with "
                    "their running sum, or if they are times, give --columns '%s=time'",
                    head->name, best->title, columns_label(columns, best).text);
    if (!columns->time && best && claim_of(head, best) == CLAIM_RISING) {
        best->heading.kind = counts_rows(&best->census) ? HEADING_INDEX : HEADING_PLAIN;
        outlet_note(head->out,
                    "%s: column %td only rises, so it is taken for the time; if it is not, say "
                    "what it is with --columns",
                    head->name, best - columns->items + 1);
    }
    if (!columns->time)
        columns->time = best;
    if (!columns->time)
        return true;
    columns->time->role = ROLE_TIME;
    for (struct column *column = columns->items; column < end; column++)
        if (!column->role && !settle_rival(head, column, err))
            return false;
    return true;
}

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

void roles_find_values(struct table_head *head)
{
    struct buffer unused = { 0 };

    for (size_t i = 0; i < head->columns.count; i++) {
        struct column *column = &head->columns.items[i];

        column->comparator = comparator_for(head->hints, column->heading.name);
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
