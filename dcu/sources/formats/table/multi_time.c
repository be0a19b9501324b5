#include "dcu/sources/formats/table/multi_time.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "dcu/sources/formats/table/row.h"

enum { MULTI_TIME_MAX = 256 };

/* Time groups have no bit in common, so their flips may be made in any order. */
struct step {
    i128 time;
    uint64_t flips, lane;
};

struct time_group {
    struct axis axis;
    size_t time, first, end; /* its columns */
    FILE *spool;
    struct step next;
    bool known; /* its last row had a value in each column, and no unknown bit */
    bool ended;
};

struct multi_time {
    const char *name;
    struct columns *columns;
    ARRAY(struct time_group) all;
    uint64_t *levels, *spooled;
};

static bool fail_to_spool(const struct multi_time *groups, struct error *err)
{
    return FAIL(err, "%s: cannot sort its times in %s: %s; set TMPDIR to a folder with room",
                groups->name, input_spool_folder(), strerror(errno));
}

static bool add_time_group(struct multi_time *groups, const struct table_head *head,
                           struct axis axis, size_t time, struct error *err)
{
    const struct column *column = &head->columns.items[time];
    size_t count = groups->all.count;

    if (count == MULTI_TIME_MAX)
        return FAIL(err, "%s is over the limit of %d time columns; export it with one", head->name,
                    MULTI_TIME_MAX);
    if (column->heading.unit.digits && !axis.counts && !*head->hints->values[HINT_TIME_UNIT])
        axis.unit = column->heading.unit;
    axis.mark = column->mark;

    /* Where the last column is a time, each follows its values. */
    size_t first = time;

    if (count > 0 && head->columns.items[head->columns.count - 1].role == ROLE_TIME)
        first = groups->all.items[count - 1].time + 1;
    if (count > 0)
        groups->all.items[count - 1].end = first;
    ARRAY_PUSH(groups->all, { .axis = axis,
                              .time = time,
                              .first = count > 0 ? first : 0,
                              .end = head->columns.count,
                              .spool = input_spool_new() });
    return groups->all.items[count].spool || fail_to_spool(groups, err);
}

struct multi_time *multi_time_new(struct table_head *head, const struct axis *axis,
                                  const uint64_t *levels, struct error *err)
{
    struct multi_time *groups = NEW(struct multi_time);
    size_t lanes = (size_t)2 * head->columns.lanes;

    groups->name = head->name;
    groups->columns = &head->columns;
    groups->levels = memory_new(2 * lanes, sizeof *levels);
    groups->spooled = groups->levels + lanes;
    memcpy(groups->levels, levels, lanes * sizeof *levels);
    memcpy(groups->spooled, levels, lanes * sizeof *levels);
    for (size_t i = 0; i < head->columns.count; i++) {
        if (head->columns.items[i].role == ROLE_TIME &&
            !add_time_group(groups, head, *axis, i, err)) {
            multi_time_free(groups);
            return NULL;
        }
    }
    return groups;
}

void multi_time_free(struct multi_time *groups)
{
    if (!groups)
        return;
    for (size_t i = 0; i < groups->all.count; i++)
        if (groups->all.items[i].spool)
            fclose(groups->all.items[i].spool);
    free(groups->all.items);
    free(groups->levels);
    free(groups);
}

static bool spool(struct time_group *group, uint64_t lane, uint64_t flips)
{
    struct step step = { group->axis.last, flips, lane };

    return fwrite_unlocked(&step, sizeof step, 1, group->spool) == 1;
}

static bool spool_changes(struct multi_time *groups, struct time_group *group)
{
    for (uint32_t lane = 0; lane < 2 * groups->columns->lanes; lane++) {
        uint64_t flips = groups->levels[lane] ^ groups->spooled[lane];

        if (flips && !spool(group, lane, flips))
            return false;
        groups->spooled[lane] ^= flips;
    }
    return true;
}

static bool take_time(struct time_group *group, const char *cell, struct error *err)
{
    i128 time = 0;

    if (!*cell)
        return FAIL(err, "this row has a value, but no time for it in column %zu; mend it",
                    group->time + 1);
    if (!axis_read(&group->axis, cell, NULL, &time, err))
        return false;
    if (group->axis.begun && time < group->axis.last)
        return FAIL(err, "time runs backwards in column %zu, to %.60s; sort it and its values",
                    group->time + 1, cell);
    group->axis.begun = true;
    group->axis.last = time;
    return true;
}

static bool is_known(const char *cell)
{
    return *cell && !cell_is_unknown(cell) &&
           !strpbrk(cell + (text_starts_with(cell, "0x") ? 2 : 0), "xXzZuU");
}

static bool add_part(struct multi_time *groups, struct time_group *group, const struct cells *cells,
                     struct error *err)
{
    struct columns *columns = groups->columns;
    bool filled = false;

    group->known = true;
    for (size_t i = group->first; i < group->end; i++) {
        if (!role_holds_values(columns->items[i].role))
            continue;
        group->known &= is_known(cells_at(cells, i));
        if (!*cells_at(cells, i))
            continue;
        if (!row_read_cell(columns, &columns->items[i], cells_at(cells, i), groups->levels, err))
            return false;
        filled = true;
    }
    group->known &= filled;
    return !filled || (take_time(group, cells_at(cells, group->time), err) &&
                       (spool_changes(groups, group) || fail_to_spool(groups, err)));
}

/* Returns the end of the group's last cell, or NULL. A group that has run out has only blanks. */
static const char *scan_part(struct multi_time *groups, struct time_group *group, char separator,
                             const char *at)
{
    const char *blank = at;
    size_t cells = 1;
    i128 time = 0;

    for (; *blank == ' ' || (*blank == separator && cells++ < group->end - group->first); blank++)
        continue;
    if (*blank == separator || *blank == '\n')
        return blank;
    if (group->known)
        at = row_scan_part(&groups->columns->items[group->first], group->end - group->first,
                           &group->axis, separator, at, groups->levels, &time);
    if (!group->known || !at || time < group->axis.last)
        return NULL;
    group->axis.last = time;
    return spool_changes(groups, group) ? at : NULL;
}

/* To take a time group's cells a second time changes nothing, so this may give up at any point. */
const char *multi_time_scan(struct multi_time *groups, char separator, const char *text)
{
    for (size_t i = 0; text && i < groups->all.count && *text != '\n'; i++)
        text = scan_part(groups, &groups->all.items[i], separator, text + (i > 0));
    if (text && *text == '\n')
        return text + 1;
    memcpy(groups->levels, groups->spooled, 2 * sizeof *groups->levels * groups->columns->lanes);
    return NULL;
}

bool multi_time_add(struct multi_time *groups, const struct cells *cells, struct error *err)
{
    bool ok = row_check_width(groups->columns, cells, err);

    for (size_t i = 0; ok && i < groups->all.count; i++)
        ok = add_part(groups, &groups->all.items[i], cells, err);
    return ok;
}

static void fetch(struct time_group *group)
{
    group->ended = fread_unlocked(&group->next, sizeof group->next, 1, group->spool) != 1;
}

/* A time group closes with a step that changes nothing, since its last row may well be such. */
bool multi_time_rewind(struct multi_time *groups, struct error *err)
{
    for (size_t i = 0; i < groups->all.count; i++) {
        struct time_group *group = &groups->all.items[i];

        if ((group->axis.begun && !spool(group, 0, 0)) || ferror(group->spool) ||
            fseek(group->spool, 0, SEEK_SET) != 0)
            return fail_to_spool(groups, err);
        fetch(group);
    }
    return true;
}

bool multi_time_next(struct multi_time *groups, uint64_t *levels, i128 *time)
{
    struct time_group *earliest = NULL;

    for (size_t i = 0; i < groups->all.count; i++) {
        struct time_group *group = &groups->all.items[i];

        if (!group->ended && (!earliest || group->next.time < earliest->next.time))
            earliest = group;
    }
    if (!earliest)
        return false;
    *time = earliest->next.time;
    levels[earliest->next.lane] ^= earliest->next.flips;
    fetch(earliest);
    return true;
}

bool multi_time_check(const struct multi_time *groups, struct error *err)
{
    for (size_t i = 0; i < groups->all.count; i++)
        if (ferror(groups->all.items[i].spool))
            return fail_to_spool(groups, err);
    return true;
}
