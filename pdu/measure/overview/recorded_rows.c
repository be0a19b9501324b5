/* A diskette has no edges to scan, so its rows are of whatever its displays have measured. */
#include <string.h>

#include "isa/bus.h"
#include "pdu/measure/overview/rows.h"
#include "signals-lib/measurements/spectrum.h"

/* A spectrum of anything but its signal's own pulses is a row by itself. */
static char *name_of(const struct plan *plan, const struct column *column)
{
    struct buffer name = { 0 };

    if (plan->display.kind != DISPLAY_SPECTRUM)
        return memory_text(column->name);
    return plan_subject(plan, column, &name);
}

static struct overview_row new_row(const struct plan *plan, const struct column *column, char *name)
{
    char *call = memory_slice(column->name, strcspn(column->name, "("));
    bool timed = plan->display.kind == DISPLAY_SPECTRUM;
    bool bus = column->was_bus || plan->display.kind == DISPLAY_DECODE ||
               (bus_find(call) && name[strlen(name) - 1] == ')');
    struct overview_row row = { .name = name,
                                .signal = memory_text(column->name),
                                .opens = plan->display.kind,
                                .recorded = true };

    row.kind = column->sensor                         ? OVERVIEW_NUMBER
               : bus                                  ? OVERVIEW_BUS
               : timed && column->word                ? OVERVIEW_STATE
               : timed && spectrum_is_of_duties(plan) ? OVERVIEW_PWM
               : timed || plan_has_lines(plan)        ? OVERVIEW_PULSES
                                                      : OVERVIEW_WORD;
    row.form = row.kind == OVERVIEW_NUMBER ? label_printf("number")
               : bus                       ? label_printf("%s", bus_find(call) ? call : "bus")
               : timed                     ? label_printf("%s", spectrum_measures(plan))
               : row.kind == OVERVIEW_WORD ? label_printf("word, %zu bits", column->width)
                                           : label_printf("pulses");
    row.may_rest_high = row.kind == OVERVIEW_PULSES && !timed && !strpbrk(name, "!~&|^=<>(");
    plan_list_signals(plan, column, &row.lines);
    free(call);
    return row;
}

static bool is_inverse(const char *a, const char *b)
{
    return *a == '!' && expression_is_name(a + 1) && strcmp(a + 1, b) == 0;
}

/* The row of a line's levels becomes that of its low pulses, once those turn out to be timed. */
static void turn_over(struct overview *overview, size_t index, const char *name)
{
    struct overview_row *row = &overview->rows.items[index];

    free(row->name);
    free(row->signal);
    row->name = memory_text(name);
    row->signal = memory_text(name);
    row->form = label_printf("low pulses");
    row->may_rest_high = false;
    for (size_t unit = 0; unit < overview->routes.count; unit++)
        for (size_t i = 0; i < overview->routes.items[unit].count; i++)
            overview->routes.items[unit].items[i].inverted |=
                overview->routes.items[unit].items[i].row == index &&
                overview->routes.items[unit].items[i].takes;
}

static struct overview_route find_row(struct overview *overview, const struct plan *plan,
                                      const struct column *column)
{
    char *name = name_of(plan, column);
    struct overview_route route = { 0 };

    for (; route.row < overview->rows.count; route.row++) {
        const struct overview_row *row = &overview->rows.items[route.row];

        if (is_inverse(name, row->name) && row->may_rest_high && !row->displays[DISPLAY_SPECTRUM] &&
            row->results.run.intervals == 0)
            turn_over(overview, route.row, name);
        route.inverted = plan_has_lines(plan) && is_inverse(row->name, name);
        if (route.inverted || strcmp(row->name, name) == 0) {
            free(name);
            return route;
        }
    }
    ARRAY_PUSH(overview->rows, new_row(plan, column, name));
    return route;
}

/* How well a kind of display tells each figure. A bus's rises are not all its transfers. */
static int merit_of(const struct plan *plan, const struct overview_row *row, unsigned figure)
{
    if (plan->display.kind == DISPLAY_DECODE)
        return 4;
    if (plan_has_lines(plan))
        return figure == TAKE_LOAD         ? 3
               : figure != TAKE_EVENTS     ? 0
               : row->kind == OVERVIEW_BUS ? 1
                                           : 3;
    return figure == TAKE_ERRORS ? 0 : 2;
}

/* A row takes each figure from one display only. */
static void share_out(struct overview *overview, const struct plan *plan,
                      struct overview_route *route)
{
    struct overview_row *row = &overview->rows.items[route->row];

    for (unsigned i = 0; i < COUNT_OF(row->merits); i++) {
        int merit = merit_of(plan, row, 1U << i);

        route->takes |= (unsigned)(merit > row->merits[i]) << i;
        row->merits[i] = MAX(row->merits[i], merit);
    }
    for (size_t unit = 0; unit < overview->routes.count; unit++)
        for (size_t i = 0; i < overview->routes.items[unit].count; i++)
            if (overview->routes.items[unit].items[i].row == route->row)
                overview->routes.items[unit].items[i].takes &= ~route->takes;
    row->has_load = row->merits[0] > 2 && row->kind != OVERVIEW_NUMBER;
}

static struct overview_route add_column(struct overview *overview, const struct plan *plan,
                                        const struct column *column)
{
    enum display_kind kind = plan->display.kind;
    struct overview_route route = find_row(overview, plan, column);
    struct overview_row *row = &overview->rows.items[route.row];

    share_out(overview, plan, &route);
    if (plan_has_lines(plan))
        kind = DISPLAY_HISTORY;
    if (!row->displays[kind])
        row->displays[kind] = plan_has_lines(plan) ? rows_display_text(kind, column->name, NULL)
                                                   : display_text(&plan->display);
    if (!row->displays[row->opens] || row->opens == DISPLAY_HISTORY)
        row->opens = kind;
    return route;
}

void rows_add_recorded(struct overview *overview, const struct plan *plan)
{
    size_t known =
        plan->unit < overview->routes.count ? overview->routes.items[plan->unit].count : 0;

    /* Cycles cannot stand beside seconds. */
    if (plan_is_clocked(plan) || records_of(plan)->momentary || measurement_of(plan)->plain_only)
        return;

    size_t count = plan_has_lines(plan) || records_of(plan)->listed ? plan->columns.count
                                                                    : MIN(plan->columns.count, 1);

    for (size_t i = known; i < count; i++) {
        bool full = overview->rows.count == OVERVIEW_ROWS_MAX;

        overview->left_out += full;
        overview_route(overview, plan->unit,
                       full ? (struct overview_route){ 0 }
                            : add_column(overview, plan, &plan->columns.items[i]));
    }
}
