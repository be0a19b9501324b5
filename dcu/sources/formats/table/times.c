/* Which of a table's columns tell its time. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "dcu/sources/formats/table/columns.h"

/* How strongly a column claims to be the table's time. */
enum claim { CLAIM_NONE, CLAIM_RISING, CLAIM_INDEX, CLAIM_SAMPLE, CLAIM_TIMED, CLAIM_NAMED };

static bool counts_rows(const struct column_stats *stats)
{
    return stats->integers == stats->filled && stats->unit_rises + 1 == stats->filled;
}

static enum claim claim_of(const struct table_head *head, const struct column *column)
{
    const struct column_stats *stats = &column->stats;
    const struct heading *heading = &column->heading;
    bool leads = column == &head->columns.items[head->sheet.lead];
    bool rises = stats->rises > 0 && 8 * stats->falls < stats->rises;
    bool brief = leads && stats->filled <= 2 && stats->falls == 0 && stats->bits > 0;

    if (column->role || (heading->radix && heading->kind != HEADING_INDEX))
        return CLAIM_NONE;
    if (heading->kind == HEADING_TIME &&
        (column_stats_could_be_time(stats) || (stats->bits > 0 && stats->falls == 0)))
        return CLAIM_NAMED;
    if (!column_stats_could_be_time(stats) &&
        !(brief && heading->kind == HEADING_TIMED && heading->unit.digits))
        return CLAIM_NONE;
    if (stats->kinds[CELL_CALENDAR] > 0 ||
        ((heading->kind == HEADING_TIMED || stats->kinds[CELL_DURATION] > 0) && (rises || leads)))
        return CLAIM_TIMED;
    if (heading->kind == HEADING_INDEX && strcasestr(heading->name, "sample") &&
        stats->integers == stats->filled && stats->rises + 1 == stats->filled)
        return CLAIM_SAMPLE;
    if (heading->kind == HEADING_INDEX && stats->integers == stats->filled && leads &&
        stats->rises > stats->falls)
        return CLAIM_INDEX;
    if (heading->kind == HEADING_INDEX && counts_rows(stats))
        return CLAIM_INDEX;
    return leads && rises && head->columns.count > 1 && !heading->electric && !heading->numbered &&
                   !stats->padded
               ? CLAIM_RISING
               : CLAIM_NONE;
}

/* Of several times, the finest is the best: a date may stand beside a count of milliseconds. */
static bool outranks(const struct table_head *head, const struct column *a, const struct column *b)
{
    enum claim first = claim_of(head, a);
    enum claim second = b ? claim_of(head, b) : CLAIM_NONE;

    if (first >= CLAIM_TIMED && second >= CLAIM_TIMED && a->stats.rises != b->stats.rises)
        return a->stats.rises > b->stats.rises;
    return first > second;
}

static bool same_cells(const struct table_head *head, const struct column *a,
                       const struct column *b)
{
    for (const struct sheet_row *row = NULL; (row = sheet_next_values(&head->sheet, row));)
        if (strcmp(columns_cell(head, row, a), columns_cell(head, row, b)) != 0)
            return false;
    return true;
}

static bool may_time_a_time_group(const struct column *column)
{
    const struct column_stats *stats = &column->stats;
    size_t times = stats->kinds[CELL_NUMBER] + stats->kinds[CELL_DURATION] +
                   (stats->moment.timed ? stats->kinds[CELL_CALENDAR] : 0);

    return column->role == ROLE_TIME ||
           (!column->role && column->heading.kind != HEADING_PLAIN && 2 * times > stats->filled);
}

static bool names_its_neighbour(const struct columns *columns, const struct column *column)
{
    const char *name = column + 1 < columns->items + columns->count ? column[1].heading.name : "";

    return strlen(name) > 1 && strcasestr(column->heading.name, name);
}

/* As "Time" and "Time.1" are, or "t_clk" before "clk" and "t_data" before "data". */
static bool are_alike(const struct columns *columns, const struct column *a, const struct column *b)
{
    static const char numbering[] = "0123456789 ._";
    const char *first = a->heading.name;
    const char *second = b->heading.name;

    for (;; first++, second++) {
        first += strspn(first, numbering);
        second += strspn(second, numbering);
        if (*first != *second)
            return names_its_neighbour(columns, a) && names_its_neighbour(columns, b);
        if (!*first)
            return true;
    }
}

/* Each has values beside it. A channel may be called Time too. */
static struct column *next_alike(const struct columns *columns, struct column *time)
{
    const struct column *end =
        columns->items + columns->count - may_time_a_time_group(columns->items);

    for (struct column *column = time + 2; column < end; column++)
        if (may_time_a_time_group(column) && are_alike(columns, time, column) &&
            (column_stats_could_be_time(&column->stats) || column->stats.filled <= 2))
            return column;
    return NULL;
}

/* Some tools give each channel a time column. While those agree, the table is an ordinary one. */
static void find_multi_time(struct table_head *head)
{
    struct columns *columns = &head->columns;
    struct column *first = columns->items;

    while (first + 2 < columns->items + columns->count && !may_time_a_time_group(first))
        first++;
    if (first + 2 >= columns->items + columns->count || !next_alike(columns, first) ||
        (columns->time && columns->time != first && !are_alike(columns, first, columns->time)))
        return;
    columns->time = first;
    for (struct column *column = first; (column = next_alike(columns, column));)
        columns->multi_time |=
            !same_cells(head, first, column) ||
            decimal_to_double(first->heading.unit) != decimal_to_double(column->heading.unit);
    for (struct column *column = first; (column = next_alike(columns, column));)
        column->role = columns->multi_time ? ROLE_TIME : ROLE_TWIN;
}

static void settle_rival(struct table_head *head, struct column *rival)
{
    struct columns *columns = &head->columns;
    const struct moment *moment = &rival->stats.moment;
    const struct moment *own = &columns->time->stats.moment;
    enum claim claim = claim_of(head, rival);

    /* A probe that rose once, or never, is no time, whatever it is called. */
    if (rival->stats.bare_bits == rival->stats.filled && rival > columns->time)
        return;
    if (moment->dated && !moment->timed && own->timed && !own->dated && !columns->date) {
        columns->date = rival;
        rival->role = ROLE_DATE;
    } else if (claim >= CLAIM_TIMED && *rival->title &&
               strcmp(rival->title, columns->time->title) != 0) {
        chunk_writer_note(
            head->out,
            "%s: the time is read from \"%.60s\"; to use \"%.60s\", give --columns '%s=time'",
            head->name, columns->time->title, rival->title, columns_label(columns, rival).text);
        rival->role = ROLE_SKIP;
    } else if (claim >= CLAIM_TIMED ||
               (claim && counts_rows(&rival->stats) && rival < columns->time)) {
        rival->role = ROLE_SKIP;
    }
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
        columns->items->stats.most == 0 && text_is_one_of(columns->items->title, "samples Time"))
        columns->items->role = ROLE_SKIP;

    find_multi_time(head);
    for (struct column *column = columns->items; column < end; column++)
        if (outranks(head, column, best))
            best = column;
    if (!columns->time && best && holds_lengths(best))
        return FAIL(err,
                    "%s: \"%.60s\" seems to hold lengths of time, and not times; add a column with "
                    "their running sum, or if they are times, give --columns '%s=time'",
                    head->name, best->title, columns_label(columns, best).text);
    if (!columns->time && best && claim_of(head, best) == CLAIM_RISING) {
        if (best->heading.kind == HEADING_INDEX && !*head->hints->values[HINT_TIME_UNIT])
            return FAIL(err,
                        "%s: \"%.60s\" has fractions, so it cannot number the samples; if it holds "
                        "times, give --time-unit, and else --columns '%s=skip' and --rate",
                        head->name, best->title, columns_label(columns, best).text);
        best->heading.kind = counts_rows(&best->stats) ? HEADING_INDEX : HEADING_PLAIN;
        chunk_writer_note(
            head->out,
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
        if (!column->role)
            settle_rival(head, column);
    if (columns->multi_time && columns->date)
        return FAIL(err,
                    "%s has several time columns, and its dates apart from them; put each date in "
                    "the cell of its time",
                    head->name);
    if (columns->multi_time)
        chunk_writer_note(
            head->out,
            "%s has several time columns; each is for the columns beside it, which keep "
            "their last values to the end",
            head->name);
    return true;
}
