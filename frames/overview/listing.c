#include "frames/overview/listing.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "frames/widgets/chart.h"

enum {
    LATELY_POINTS = 20,
    FEW_ROWS = 16 /* a design with no more is listed whole */
};

static struct listed_row figures_of(const struct overview_listing *listing,
                                    const struct overview_row *row)
{
    const struct overview_results *results = &row->results;
    const struct summary *run = &results->run;
    struct listed_row line = { .row = row, .count = 1, .load = NAN, .rate = NAN };
    struct trend_point lately =
        trend_sum(&results->trends[OVERVIEW_LATELY], &listing->overview->scales[OVERVIEW_LATELY],
                  listing->time);
    bool whole = listing->span == OVERVIEW_WHOLE;
    double known = whole ? (double)run->covered : lately.known;

    line.fault = overview_row_fault(row);
    line.inverted = row->may_rest_high && results->durations.count == 0 &&
                    run->count.active > run->covered / 3 * 2;
    if (row->kind == OVERVIEW_NUMBER) {
        line.load = whole       ? summary_mean(run, MEASURE_DUTY)
                    : known > 0 ? lately.active / known
                                : (double)NAN;
        return line;
    }
    if (known > 0)
        line.rate = (whole ? (double)results->events : lately.events) / known;
    if (known > 0 && row->has_load)
        line.load = MIN((whole ? (double)run->count.active : lately.active) / known, 1);
    if (line.inverted)
        line.load = 1 - line.load;
    if (line.fault >= FAULT_HANG || !row->regular)
        spectrum_worst(&results->durations, &line.longest);
    return line;
}

static bool is_admitted(const struct overview_listing *listing, const struct listed_row *line)
{
    const char *filter = listing->view->filter;
    const struct overview_row *row = line->row;
    bool found = !filter || strcasestr(row->name, filter) || strcasestr(row->signal, filter) ||
                 text_matches(filter, row->name) ||
                 strcasestr(listed_cell(listing, line, COLUMN_FORM).text, filter) ||
                 strcasestr(listed_cell(listing, line, COLUMN_FLAGS).text, filter);

    for (size_t i = 0; !found && i < row->lines.count; i++)
        found = strcasestr(row->lines.items[i], filter);
    return found;
}

static bool is_principal(const struct overview_row *row)
{
    return row->own || (row->kind <= OVERVIEW_STATE && !overview_row_is_idle(row));
}

/* A scope comes before those in it. */
static int compare_scopes(const struct overview_row *a, const struct overview_row *b)
{
    int order = strncmp(a->name, b->name, MIN(a->scope_length, b->scope_length));

    return order ? order : COMPARE(a->scope_length, b->scope_length);
}

static double sort_key(const struct listed_row *line, enum overview_column column)
{
    double key = column == COLUMN_LOAD      ? line->row->has_load ? line->load : (double)NAN
                 : column == COLUMN_RATE    ? line->rate
                 : column == COLUMN_LONGEST ? (double)line->longest.length
                 : column == COLUMN_FLAGS
                     ? line->fault - 1.0 / (2.0 + (double)overview_row_errors(line->row))
                     : 0;

    return isnan(key) ? -1 : key;
}

/* Texts rise and figures fall. */
static int compare_lines(const void *left, const void *right, void *context)
{
    const struct overview_listing *listing = context;
    const struct listed_row *a = left;
    const struct listed_row *b = right;
    enum overview_column column = listing->view->sort;
    int order = listing->by_scope       ? compare_scopes(a->row, b->row)
                : column == COLUMN_NAME ? strverscmp(a->row->name + (*a->row->name == '!'),
                                                     b->row->name + (*b->row->name == '!'))
                : column == COLUMN_FORM ? strverscmp(listed_cell(listing, a, column).text,
                                                     listed_cell(listing, b, column).text)
                                        : COMPARE(sort_key(b, column), sort_key(a, column));

    return !order ? COMPARE(a->row, b->row) : listing->view->reversed && column ? -order : order;
}

static void add_scopes(struct overview_listing *listing)
{
    struct listed_row *rows = listing->lines.items;
    size_t count = listing->lines.count;

    memset(&listing->lines, 0, sizeof listing->lines);
    for (size_t i = 0; i < count; i++) {
        if (rows[i].row->scope_length > 0 &&
            (i == 0 || compare_scopes(rows[i - 1].row, rows[i].row) != 0))
            ARRAY_PUSH(listing->lines, { .type = LINE_SCOPE, .row = rows[i].row });
        ARRAY_PUSH(listing->lines, rows[i]);
    }
    free(rows);
}

bool listed_row_has(const struct listed_row *line, const struct overview_row *row)
{
    if (line->type == LINE_IDLE)
        return row->idle == line->row->idle && overview_row_is_idle(row);
    return line->type == LINE_ROW && line->row == row;
}

static void fold_idle(struct overview_listing *listing)
{
    const struct overview *overview = listing->overview;
    size_t first = listing->lines.count;

    for (const struct overview_row *row = overview->rows.items;
         row && row < overview->rows.items + overview->rows.count; row++) {
        size_t i = first;

        if (!overview_row_is_idle(row))
            continue;
        while (i < listing->lines.count && !listed_row_has(&listing->lines.items[i], row))
            i++;
        if (i == listing->lines.count)
            ARRAY_PUSH(listing->lines, { .type = LINE_IDLE, .row = row, .load = NAN, .rate = NAN });
        listing->lines.items[i].count++;
    }
}

static void place_cursor(struct overview_listing *listing)
{
    const struct overview_view *view = listing->view;
    const struct listed_row *lines = listing->lines.items;

    listing->cursor = listing->lines.count > 0 && lines[0].type == LINE_SCOPE;
    for (size_t i = 0; i < listing->lines.count; i++)
        if (view->chosen && view->row < listing->overview->rows.count
                ? listed_row_has(&lines[i], &listing->overview->rows.items[view->row])
                : lines[i].fault > lines[listing->cursor].fault)
            listing->cursor = i;
}

/* Whether it has scopes, and more rows than are taken in at a glance, of which some matter most. */
static bool is_design(const struct overview *overview, bool *has_scopes)
{
    size_t awake = 0;
    size_t principal = 0;

    for (size_t i = 0; i < overview->rows.count; i++) {
        *has_scopes |= overview->rows.items[i].scope_length > 0;
        awake += !overview_row_is_idle(&overview->rows.items[i]);
        principal += is_principal(&overview->rows.items[i]);
    }
    return *has_scopes && awake > FEW_ROWS && principal > 1;
}

struct overview_listing overview_list(const struct overview *overview,
                                      const struct overview_view *view, const struct timebase *base,
                                      bool stopped)
{
    struct overview_listing listing = { overview, view, base, .time = overview->time };
    bool all = view->all || view->filter;
    bool abridged = is_design(overview, &listing.by_scope) && !all;

    listing.by_scope &= view->sort == COLUMN_NONE;
    if (overview->has_lately && !view->whole_run && !stopped) {
        listing.span = OVERVIEW_LATELY;
        listing.time.start = listing.time.end - MIN(listing.time.end - listing.time.start,
                                                    LATELY_POINTS * overview->interval);
    }
    for (size_t i = 0; i < overview->rows.count; i++) {
        const struct overview_row *row = &overview->rows.items[i];
        struct listed_row line = figures_of(&listing, row);

        listing.faults += line.fault != FAULT_NONE;
        if (abridged && !is_principal(row) && !line.fault)
            listing.left_out++;
        else if (all ? is_admitted(&listing, &line) : !overview_row_is_idle(row))
            ARRAY_PUSH(listing.lines, line);
    }
    if (listing.lines.count > 0)
        qsort_r(listing.lines.items, listing.lines.count, sizeof *listing.lines.items,
                compare_lines, &listing);
    if (listing.by_scope)
        add_scopes(&listing);
    if (!all && !abridged)
        fold_idle(&listing);
    place_cursor(&listing);
    return listing;
}

const struct listed_row *listing_current(const struct overview_listing *listing)
{
    return listing->cursor < listing->lines.count ? &listing->lines.items[listing->cursor] : NULL;
}

/* An idle line goes by its own name, and not by that of its pulses. */
static void add_name(struct buffer *out, const struct overview_row *row, bool with_scope)
{
    const char *last = row->name + row->scope_length;

    buffer_add(out, row->name, with_scope ? row->scope_length : 0);
    buffer_add_text(out, last + (overview_row_is_idle(row) && *row->signal == '!'));
}

char *listed_name(const struct overview_listing *listing, const struct listed_row *line)
{
    const struct overview *overview = listing->overview;
    struct buffer name = { 0 };

    if (line->type == LINE_SCOPE)
        return memory_slice(line->row->name, line->row->scope_length - 1);
    if (line->inverted)
        buffer_add_text(&name, "!");
    if (line->type == LINE_ROW)
        add_name(&name, line->row, !listing->by_scope);
    for (size_t i = 0; line->type == LINE_IDLE && i < overview->rows.count; i++) {
        if (listed_row_has(line, &overview->rows.items[i])) {
            buffer_add_text(&name, name.size > 0 ? " " : "");
            add_name(&name, &overview->rows.items[i], false);
        }
    }
    return buffer_text(&name);
}

struct label listing_length(const struct overview_listing *listing, uint64_t ticks, int digits)
{
    if (listing->base->cycles)
        return label_printf("%s cyc", units_brief((double)ticks).text);
    return timebase_label(listing->base, timebase_length(listing->base, ticks), digits);
}

static struct label form_of(const struct listed_row *line)
{
    const struct overview_row *row = line->row;
    const struct summary *run = &row->results.run;

    if (overview_row_is_idle(row))
        return label_printf("%s", row->idle);
    if (row->may_rest_high && run->covered > 0 && run->count.pulses == 0 &&
        (run->count.active == 0 || run->count.active == run->covered))
        return label_printf("idle, %s", run->count.active ? "high" : "low");
    if (row->kind == OVERVIEW_PULSES && !row->recorded && !row->spared && run->covered > 0 &&
        run->count.pulses <= 1 && row->results.durations.count == 0)
        return label_printf("level");
    return line->inverted ? label_printf("low pulses") : row->form;
}

static struct label load_of(const struct listed_row *line)
{
    const struct overview_results *results = &line->row->results;
    double least = 100 * quotient_to_double(results->least_duty, SPECTRUM_WHOLE);
    double most = 100 * quotient_to_double(results->most_duty, SPECTRUM_WHOLE);

    if (most - least >= 2)
        return label_printf("%.0f-%.0f%%", least, most);
    if (isnan(line->load))
        return (struct label){ "" };
    if (line->row->kind == OVERVIEW_NUMBER)
        return chart_sensor(line->load, &results->run.count, 3);
    return line->load > 0 && line->load < 1e-4 ? label_printf("<0.01%%")
                                               : chart_percent(line->load, 3);
}

static struct label rate_of(const struct overview_listing *listing, double a_tick)
{
    double rate = a_tick / timebase_length(listing->base, 1);

    if (isnan(rate))
        return (struct label){ "" };
    if (listing->base->cycles && rate > 0 && rate < 0.01)
        return label_printf("1/%s", units_brief(round(1 / rate)).text);
    if (listing->base->cycles)
        return label_printf("%.2g/cyc", rate);
    if (rate > 0 && rate < 0.1)
        return label_printf("%.2g/%s", rate * (rate < 1 / 60.0 ? 3600 : 60),
                            rate < 1 / 60.0 ? "h" : "min");
    return label_printf("%.30s/s", chart_real(rate, rate < 1 ? 2 : 3).text);
}

struct label listed_errors(const struct overview_row *row)
{
    struct label text = { "" };

    for (enum bus_error error = BUS_OK; error < BUS_ERRORS; error++)
        if (row->results.errors[error] > 0)
            text =
                label_printf("%s%s%s %s", text.text, *text.text ? ", " : "",
                             units_grouped(row->results.errors[error]).text, bus_error_name(error));
    return text;
}

static struct label flags_of(const struct listed_row *line)
{
    const struct overview_row *row = line->row;
    bool periodic = row->kind == OVERVIEW_CLOCK || row->kind == OVERVIEW_PWM;
    const char *word = line->fault == FAULT_STUCK  ? periodic ? "stopped" : "stuck"
                       : line->fault == FAULT_HANG ? periodic ? "pause" : "hang"
                                                   : "";
    uint64_t errors = overview_row_errors(row);
    const char *name = "errors";

    for (enum bus_error error = BUS_OK; error < BUS_ERRORS; error++)
        name = errors > 0 && row->results.errors[error] == errors ? bus_error_name(error) : name;
    if (errors == 0)
        return label_printf("%s", word);
    return label_printf("%s%s%s %s", word, *word ? ", " : "", units_brief((double)errors).text,
                        name);
}

struct label listed_cell(const struct overview_listing *listing, const struct listed_row *line,
                         enum overview_column column)
{
    if (line->type == LINE_SCOPE || (column != COLUMN_FORM && overview_row_is_idle(line->row)))
        return (struct label){ "" };
    switch (column) {
    case COLUMN_FORM:
        return form_of(line);
    case COLUMN_LOAD:
        return load_of(line);
    case COLUMN_RATE:
        return rate_of(listing, line->rate);
    case COLUMN_LONGEST:
        if (line->longest.length == 0)
            return (struct label){ "" };
        return label_printf("%s%s",
                            spectrum_is_unfinished(&line->row->results.durations) ? "≥" : "",
                            listing_length(listing, line->longest.length, 3).text);
    default:
        return flags_of(line);
    }
}

struct elapsed listed_trouble(const struct listed_row *line)
{
    return line->fault == FAULT_ERRORS ? line->row->results.error : line->longest;
}
