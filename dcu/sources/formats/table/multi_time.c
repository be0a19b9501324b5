#include "dcu/sources/formats/table/multi_time.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "dcu/sources/formats/table/row.h"

enum { STRANDS_MOST = 256 };

/* Strands have no bit in common, so their flips may be made in any order. */
struct step {
    i128 time;
    uint64_t flips, lane;
};

struct strand {
    struct axis axis;
    size_t time, first, end; /* its columns */
    FILE *spool;
    struct step next;
    bool known; /* its last row had a value in each column, and no unknown bit */
    bool ended;
};

struct strands {
    const char *name;
    struct columns *columns;
    ARRAY(struct strand) all;
    uint64_t *levels, *spooled;
};

static bool fail_to_spool(const struct strands *strands, struct error *err)
{
    return FAIL(err, "%s: cannot sort its times in %s: %s; set TMPDIR to a folder with room",
                strands->name, input_spool_folder(), strerror(errno));
}

static bool add_strand(struct strands *strands, const struct table_head *head, struct axis axis,
                       size_t time, struct error *err)
{
    const struct column *column = &head->columns.items[time];
    size_t count = strands->all.count;

    if (count == STRANDS_MOST)
        return FAIL(err, "%s is over the limit of %d time columns; export it with one", head->name,
                    STRANDS_MOST);
    if (column->heading.unit.digits && !axis.counts && !*head->hints->values[HINT_TIME_UNIT])
        axis.unit = column->heading.unit;
    axis.mark = column->mark;

    /* Where the last column is a time, each follows its values. */
    size_t first = time;

    if (count > 0 && head->columns.items[head->columns.count - 1].role == ROLE_TIME)
        first = strands->all.items[count - 1].time + 1;
    if (count > 0)
        strands->all.items[count - 1].end = first;
    ARRAY_PUSH(strands->all, { .axis = axis,
                               .time = time,
                               .first = count > 0 ? first : 0,
                               .end = head->columns.count,
                               .spool = input_spool_new() });
    return strands->all.items[count].spool || fail_to_spool(strands, err);
}

struct strands *strands_new(struct table_head *head, const struct axis *axis,
                            const uint64_t *levels, struct error *err)
{
    struct strands *strands = NEW(struct strands);
    size_t lanes = (size_t)2 * head->columns.lanes;

    strands->name = head->name;
    strands->columns = &head->columns;
    strands->levels = memory_new(2 * lanes, sizeof *levels);
    strands->spooled = strands->levels + lanes;
    memcpy(strands->levels, levels, lanes * sizeof *levels);
    memcpy(strands->spooled, levels, lanes * sizeof *levels);
    for (size_t i = 0; i < head->columns.count; i++) {
        if (head->columns.items[i].role == ROLE_TIME && !add_strand(strands, head, *axis, i, err)) {
            strands_free(strands);
            return NULL;
        }
    }
    return strands;
}

void strands_free(struct strands *strands)
{
    if (!strands)
        return;
    for (size_t i = 0; i < strands->all.count; i++)
        if (strands->all.items[i].spool)
            fclose(strands->all.items[i].spool);
    free(strands->all.items);
    free(strands->levels);
    free(strands);
}

static bool spool(struct strand *strand, uint64_t lane, uint64_t flips)
{
    struct step step = { strand->axis.last, flips, lane };

    return fwrite_unlocked(&step, sizeof step, 1, strand->spool) == 1;
}

static bool spool_changes(struct strands *strands, struct strand *strand)
{
    for (uint32_t lane = 0; lane < 2 * strands->columns->lanes; lane++) {
        uint64_t flips = strands->levels[lane] ^ strands->spooled[lane];

        if (flips && !spool(strand, lane, flips))
            return false;
        strands->spooled[lane] ^= flips;
    }
    return true;
}

static const char *cell_at(const struct cells *cells, size_t column)
{
    return column < cells->starts.count ? cells_at(cells, column) : "";
}

static bool take_time(struct strand *strand, const char *cell, struct error *err)
{
    i128 time = 0;

    if (!*cell)
        return FAIL(err, "this row has a value, but no time for it in column %zu; mend it",
                    strand->time + 1);
    if (!axis_read(&strand->axis, cell, NULL, &time, err))
        return false;
    if (strand->axis.begun && time < strand->axis.last)
        return FAIL(err, "time runs backwards in column %zu, to %.60s; sort it and its values",
                    strand->time + 1, cell);
    strand->axis.begun = true;
    strand->axis.last = time;
    return true;
}

static bool is_known(const char *cell)
{
    return *cell && !cell_is_unknown(cell) &&
           !strpbrk(cell + (text_starts_with(cell, "0x") ? 2 : 0), "xXzZuU");
}

static bool add_part(struct strands *strands, struct strand *strand, const struct cells *cells,
                     struct error *err)
{
    struct columns *columns = strands->columns;
    bool filled = false;

    strand->known = true;
    for (size_t i = strand->first; i < strand->end; i++) {
        if (columns->items[i].role < ROLE_LOGIC)
            continue;
        strand->known &= is_known(cell_at(cells, i));
        if (!*cell_at(cells, i))
            continue;
        if (!row_read_cell(columns, &columns->items[i], cell_at(cells, i), strands->levels, err))
            return false;
        filled = true;
    }
    strand->known &= filled;
    return !filled || (take_time(strand, cell_at(cells, strand->time), err) &&
                       (spool_changes(strands, strand) || fail_to_spool(strands, err)));
}

/* Returns the end of the strand's last cell, or NULL. A strand that has run out has only blanks. */
static const char *scan_part(struct strands *strands, struct strand *strand, char separator,
                             const char *at)
{
    const char *blank = at;
    size_t cells = 1;
    i128 time = 0;

    for (; *blank == ' ' || (*blank == separator && cells++ < strand->end - strand->first); blank++)
        continue;
    if (*blank == separator || *blank == '\n')
        return blank;
    if (strand->known)
        at = row_scan_part(&strands->columns->items[strand->first], strand->end - strand->first,
                           &strand->axis, separator, at, strands->levels, &time);
    if (!strand->known || !at || time < strand->axis.last)
        return NULL;
    strand->axis.last = time;
    return spool_changes(strands, strand) ? at : NULL;
}

/* To take a strand's cells a second time changes nothing, so this may give up at any point. */
const char *strands_scan(struct strands *strands, char separator, const char *text)
{
    for (size_t i = 0; text && i < strands->all.count && *text != '\n'; i++)
        text = scan_part(strands, &strands->all.items[i], separator, text + (i > 0));
    if (text && *text == '\n')
        return text + 1;
    memcpy(strands->levels, strands->spooled,
           2 * sizeof *strands->levels * strands->columns->lanes);
    return NULL;
}

bool strands_add(struct strands *strands, const struct cells *cells, struct error *err)
{
    bool sound = row_check_width(strands->columns, cells, err);

    for (size_t i = 0; sound && i < strands->all.count; i++)
        sound = add_part(strands, &strands->all.items[i], cells, err);
    return sound;
}

static void fetch(struct strand *strand)
{
    strand->ended = fread_unlocked(&strand->next, sizeof strand->next, 1, strand->spool) != 1;
}

/* A strand closes with a step that changes nothing, since its last row may well be such. */
bool strands_rewind(struct strands *strands, struct error *err)
{
    for (size_t i = 0; i < strands->all.count; i++) {
        struct strand *strand = &strands->all.items[i];

        if ((strand->axis.begun && !spool(strand, 0, 0)) || ferror(strand->spool) ||
            fseek(strand->spool, 0, SEEK_SET) != 0)
            return fail_to_spool(strands, err);
        fetch(strand);
    }
    return true;
}

bool strands_next(struct strands *strands, uint64_t *levels, i128 *time)
{
    struct strand *earliest = NULL;

    for (size_t i = 0; i < strands->all.count; i++) {
        struct strand *strand = &strands->all.items[i];

        if (!strand->ended && (!earliest || strand->next.time < earliest->next.time))
            earliest = strand;
    }
    if (!earliest)
        return false;
    *time = earliest->next.time;
    levels[earliest->next.lane] ^= earliest->next.flips;
    fetch(earliest);
    return true;
}

bool strands_check(const struct strands *strands, struct error *err)
{
    for (size_t i = 0; i < strands->all.count; i++)
        if (ferror(strands->all.items[i].spool))
            return fail_to_spool(strands, err);
    return true;
}
