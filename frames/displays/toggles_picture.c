/* Toggles: coverage by scope, and then the bits that a designer should look at. */
#include <string.h>

#include "frames/picture.h"
#include "signals-lib/hierarchy.h"

enum { SCOPE_ROWS = 24, LISTED = 6, FIGURES_WIDTH = 55, METER_WIDTH = 10 };

struct scope_row {
    const char *part;
    int length, depth;
    size_t parent;
    uint64_t bits, toggled, still, unknown, edges;
};

struct scopes {
    const struct picture *picture;
    ARRAY(struct scope_row) rows; /* the first is of all bits */
    size_t open;
};

static const struct count *count_of(const struct picture *picture, size_t index)
{
    if (picture->reading->lines)
        return &picture->reading->lines[index];

    const struct series *series = &picture->reading->series[index];

    return picture->view->whole_run ? &series->run.count : &series->last.count;
}

static uint64_t edges_of(const struct count *count)
{
    return count->pulses + count->falls;
}

static bool is_still(const struct count *count)
{
    return edges_of(count) == 0;
}

static bool ends_unknown(const struct count *count)
{
    return count->ends_unknown;
}

static void enter(void *context, const char *part, size_t length)
{
    struct scopes *scopes = context;

    ARRAY_PUSH(scopes->rows, { .part = part,
                               .length = (int)length,
                               .depth = scopes->rows.items[scopes->open].depth + 1,
                               .parent = scopes->open });
    scopes->open = scopes->rows.count - 1;
}

static void add_bit(void *context, size_t index, const char *last_part)
{
    struct scopes *scopes = context;
    struct scope_row *row = &scopes->rows.items[scopes->open];
    const struct count *count = count_of(scopes->picture, index);

    (void)last_part;
    row->bits++;
    row->toggled += count->pulses > 0 && count->falls > 0;
    row->still += is_still(count);
    row->unknown += ends_unknown(count);
    row->edges += edges_of(count);
}

static void leave(void *context)
{
    struct scopes *scopes = context;
    const struct scope_row *row = &scopes->rows.items[scopes->open];
    struct scope_row *parent = &scopes->rows.items[row->parent];

    parent->bits += row->bits;
    parent->toggled += row->toggled;
    parent->still += row->still;
    parent->unknown += row->unknown;
    parent->edges += row->edges;
    scopes->open = row->parent;
}

static size_t count_to_depth(const struct scopes *scopes, int depth)
{
    size_t count = 0;

    for (size_t i = 0; i < scopes->rows.count; i++)
        count += scopes->rows.items[i].depth <= depth;
    return count;
}

/* As deep as fits; but at least to where the design branches, even if only some rows then do. */
static int choose_depth(const struct scopes *scopes, size_t room)
{
    int depth = 0;

    while (count_to_depth(scopes, depth) < scopes->rows.count &&
           (count_to_depth(scopes, depth + 1) <= room ||
            count_to_depth(scopes, depth) == (size_t)depth + 1) &&
           (size_t)depth + 1 < room)
        depth++;
    return depth;
}

static void draw_figure(struct area area, int end, enum role role, uint64_t number)
{
    area_text_before(area, end, 0, number ? role : ROLE_DIM,
                     number < 10000000 ? units_grouped(number).text
                                       : units_brief((double)number).text);
}

static void draw_scope(struct area area, const struct scope_row *row, int names, int indent)
{
    struct area figures = area_part(area, 2 + names, 0, FIGURES_WIDTH, 1);
    double share = quotient_to_double(row->toggled, MAX(row->bits, 1));

    area_printf(area_part(area, 2, 0, names, 1), indent, 0, ROLE_TEXT, "%.*s", row->length,
                row->part);
    draw_figure(figures, 9, ROLE_VALUE, row->bits);
    area_text_before(figures, 17, 0, ROLE_VALUE, chart_percent(share, 3).text);
    chart_draw_meter(area_part(figures, 18, 0, METER_WIDTH, 1), share);
    draw_figure(figures, 36, ROLE_WARNING, row->still);
    draw_figure(figures, 45, ROLE_ERROR, row->unknown);
    draw_figure(figures, FIGURES_WIDTH, ROLE_VALUE, row->edges);
}

static void draw_scopes(struct area *area, const struct scopes *scopes, size_t room)
{
    const struct scope_row *rows = scopes->rows.items;
    size_t first = scopes->rows.count > 1 && rows[1].bits == rows[0].bits; /* one holds it all */
    int depth = choose_depth(scopes, room + first);
    int names = 8;
    size_t drawn = 0;

    for (size_t i = first; i < scopes->rows.count; i++)
        if (rows[i].depth <= depth)
            names = CLAMP(2 * (rows[i].depth - (int)first) + rows[i].length, names,
                          MAX(area->width - FIGURES_WIDTH - 2, 8));
    area_printf(area_take_top(area, 1), 2, 0, ROLE_DIM, "%-*s%9s%8s%19s%9s%10s", names, "scope",
                "bits", "toggled", "still", "unknown", "edges");
    for (size_t i = first; i < scopes->rows.count && drawn < room; i++) {
        if (rows[i].depth <= depth) {
            draw_scope(area_take_top(area, 1), &rows[i], names, 2 * (rows[i].depth - (int)first));
            drawn++;
        }
    }
    if (first + drawn < scopes->rows.count)
        area_printf(area_take_top(area, 1), 2, 0, ROLE_DIM,
                    "%s more scopes; --top N or a pattern shows them",
                    units_grouped(scopes->rows.count - first - drawn).text);
}

static bool are_of_one_vector(const char *name, const char *other)
{
    const char *bracket = strrchr(name, '[');

    return bracket && bracket > hierarchy_last_part(name) &&
           strncmp(name, other, (size_t)(bracket - name) + 1) == 0 &&
           strrchr(other, '[') == other + (bracket - name);
}

/* Neighbouring bits of a vector are one item. */
static void draw_list(struct area *area, const struct picture *picture, const char *title,
                      bool (*belongs)(const struct count *), uint64_t total, size_t room)
{
    const struct plan *plan = picture->reading->plan;
    const struct column *columns = plan->columns.items;
    struct buffer text = { 0 };

    if (total == 0)
        return;
    area_printf(area_take_top(area, 2), 1, 1, ROLE_HEADING, "%s: %s bit%s", title,
                units_grouped(total).text, total == 1 ? "" : "s");
    for (size_t i = 0; i < plan->columns.count && room > 0; i++) {
        size_t first = i;

        if (!belongs(count_of(picture, i)))
            continue;
        while (i + 1 < plan->columns.count && belongs(count_of(picture, i + 1)) &&
               are_of_one_vector(columns[i].name, columns[i + 1].name))
            i++;
        text.size = 0;
        buffer_add_text(&text, columns[first].name);
        if (i > first) {
            text.size = (size_t)(strrchr(columns[first].name, ']') - columns[first].name);
            buffer_printf(&text, ":%s", strrchr(columns[i].name, '[') + 1);
        }
        area_text_tail(area_take_top(area, 1), 2, 0, area->width - 2, ROLE_TEXT,
                       buffer_text(&text));
        total -= i + 1 - first;
        room--;
    }
    if (total > 0)
        area_printf(area_take_top(area, 1), 2, 0, ROLE_DIM, "and %s more",
                    units_grouped(total).text);
    buffer_free(&text);
}

static int compare_counts(const struct count *a, const struct count *b)
{
    return edges_of(a) != edges_of(b) ? COMPARE(edges_of(b), edges_of(a))
                                      : COMPARE(b->active, a->active);
}

static int compare_busiest(const void *first, const void *second, void *context)
{
    const struct scopes *scopes = context;
    size_t a = *(const size_t *)first;
    size_t b = *(const size_t *)second;
    int order = compare_counts(count_of(scopes->picture, a), count_of(scopes->picture, b));

    return order ? order : COMPARE(a, b);
}

/* A net has a name in every scope that it enters, so bits with the same figures are one item. */
static void draw_busiest(struct area *area, struct scopes *scopes, size_t room)
{
    const struct picture *picture = scopes->picture;
    const struct plan *plan = picture->reading->plan;
    ARRAY(size_t) order = { 0 };

    for (size_t i = 0; i < plan->columns.count; i++)
        if (!is_still(count_of(picture, i)))
            ARRAY_PUSH(order, i);
    if (order.count == 0)
        return;
    qsort_r(order.items, order.count, sizeof *order.items, compare_busiest, scopes);
    area_text(area_take_top(area, 2), 1, 1, ROLE_HEADING, "Most edges");
    for (size_t i = 0, alike = 0; i < order.count && room-- > 0; i += alike) {
        const struct count *count = count_of(picture, order.items[i]);
        struct area row = area_take_top(area, 1);

        for (alike = 1; i + alike < order.count &&
                        compare_counts(count, count_of(picture, order.items[i + alike])) == 0;)
            alike++;
        draw_figure(row, 11, ROLE_VALUE, edges_of(count));

        int x = area_text_tail(row, 13, 0, row.width - 13 - (alike > 1 ? 20 : 0), ROLE_TEXT,
                               plan->columns.items[order.items[i]].name);

        if (alike > 1)
            area_printf(row, x, 0, ROLE_DIM, ", and %s alike", units_grouped(alike - 1).text);
    }
    free(order.items);
}

void toggles_draw(struct area area, const struct picture *picture)
{
    const struct plan *plan = picture->reading->plan;
    struct scopes scopes = { .picture = picture };
    bool printed = picture->view->printed;
    size_t listed = printed ? display_number(&plan->display, DISPLAY_TOP, LISTED) : 1;

    picture_draw_heading(&area, picture, "toggle coverage", "toggled: it both rose and fell");
    if (picture->reading->intervals == 0) {
        picture_draw_notice(area, "measuring the first interval");
        return;
    }
    ARRAY_PUSH(scopes.rows, { .part = "all", .length = 3 });
    hierarchy_walk(plan->columns.items, plan->columns.count,
                   &(struct hierarchy_visitor){ enter, add_bit, leave, &scopes });
    draw_scopes(&area, &scopes,
                printed ? display_number(&plan->display, DISPLAY_TOP, SCOPE_ROWS)
                        : (size_t)MAX(area.height - 13, 1));
    draw_list(&area, picture, "Never moved", is_still, scopes.rows.items[0].still, listed);
    draw_list(&area, picture, "Unknown at the end", ends_unknown, scopes.rows.items[0].unknown,
              listed);
    draw_busiest(&area, &scopes, listed);
    free(scopes.rows.items);
}
