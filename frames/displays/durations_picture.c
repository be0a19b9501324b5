#include "frames/displays/durations_picture.h"

#include <string.h>

#include "frames/displays/worst_cases.h"
#include "signals-lib/measurements/spectrum.h"

enum { COLUMNS_MAX = SPECTRUM_SHOWN + 5, NAME_WIDTH = 24, BAR_MIN = 5, BAR_MAX = 24, DIGITS = 4 };

struct table_cell {
    struct label label;
    enum role role;
};

/* The rows on show. Columns are as wide as their cells, and all but `left` end flush right. */
struct table {
    const char *headings[COLUMNS_MAX];
    int widths[COLUMNS_MAX];
    size_t columns;
    uint32_t left; /* a bit a column */
    ARRAY(struct table_cell) cells;
};

static void add_column(struct table *table, const char *heading, bool left)
{
    table->left |= (uint32_t)left << table->columns;
    table->widths[table->columns] = MIN(text_width(heading), NAME_WIDTH);
    table->headings[table->columns++] = heading;
}

static void add_cell(struct table *table, enum role role, struct label label)
{
    int *width = &table->widths[table->cells.count % table->columns];

    *width = MAX(*width, text_width(label.text));
    ARRAY_PUSH(table->cells, { label, role });
}

static int table_width(const struct table *table)
{
    int width = 0;

    for (size_t i = 0; i < table->columns; i++)
        width += 2 + table->widths[i];
    return width;
}

/* Narrows the widest columns of names, and never a number. */
static void fit(struct table *table, int width)
{
    while (table_width(table) > width && table->left) {
        size_t widest = (size_t)__builtin_ctz(table->left);

        FOR_EACH_BIT (column, table->left)
            widest = table->widths[column] > table->widths[widest] ? column : widest;
        if (table->widths[widest] <= 10)
            return;
        table->widths[widest]--;
    }
}

static int column_start(const struct table *table, size_t column)
{
    int x = 2;

    for (size_t i = 0; i < column; i++)
        x += table->widths[i] + 2;
    return x;
}

static void draw_cell(struct area area, const struct table *table, size_t index, enum role role,
                      const char *text)
{
    size_t column = index % table->columns;
    int width = table->widths[column];
    int x = column_start(table, column);
    int y = (int)(index / table->columns);

    if (width <= 0)
        return;
    if (!(table->left >> column & 1))
        x += MAX(width - text_width(text), 0);
    if (y == 0)
        area_text_tail(area, x, y, width, role, text);
    else
        area_text(area_part(area, x, y, width, 1), 0, 0, role, text);
}

/* It takes its rows off the area, and is then empty. */
static void draw_table(struct area *area, struct table *table)
{
    struct area own = area_take_top(area, 1 + (int)(table->cells.count / table->columns));

    for (size_t i = 0; i < table->columns; i++)
        draw_cell(own, table, i, ROLE_DIM, table->headings[i]);
    for (size_t i = 0; i < table->cells.count; i++)
        draw_cell(own, table, table->columns + i, table->cells.items[i].role,
                  table->cells.items[i].label.text);
    free(table->cells.items);
}

/* Cycles go without their unit, which the heading has. */
static struct label length_label(const struct picture *picture, double value, int digits)
{
    struct label label = spectrum_label(picture->reading->plan, picture->base, value, digits);

    if (picture->base->cycles)
        label.text[strcspn(label.text, " ")] = '\0';
    return label;
}

static void add_worst(struct table *table, const struct picture *picture, struct elapsed worst,
                      bool unfinished, int digits)
{
    add_cell(table, unfinished ? ROLE_WARNING : ROLE_VALUE,
             label_printf("%s%s", unfinished ? ">=" : "",
                          length_label(picture, (double)worst.length, digits).text));
}

static struct label moment_label(const struct picture *picture, uint64_t tick)
{
    if (picture->base->cycles)
        return label_printf("%" PRIu64, tick);
    return timebase_label(picture->base, timebase_time(picture->base, tick), 9);
}

static void add_key_row(struct table *table, const struct picture *picture, struct label name,
                        const struct spectrum *spectrum, struct label share, int digits)
{
    struct label none = label_printf("-");
    bool any = spectrum->count > 0;
    struct elapsed worst;

    add_cell(table, ROLE_TEXT, name);
    add_cell(table, ROLE_VALUE, units_grouped(spectrum->count));
    add_cell(table, ROLE_VALUE, share);
    add_cell(table, ROLE_TEXT, (struct label){ "" });
    add_cell(table, ROLE_VALUE, any ? length_label(picture, (double)spectrum->min, digits) : none);
    add_cell(table, ROLE_VALUE,
             any ? length_label(picture, quotient_to_double(spectrum->sum, spectrum->count), digits)
                 : none);
    add_cell(table, ROLE_VALUE,
             any ? length_label(picture, (double)spectrum_percentile(spectrum, 990),
                                MIN(digits, spectrum_percentile_digits(spectrum)))
                 : none);
    if (spectrum_worst(spectrum, &worst)) {
        add_worst(table, picture, worst, spectrum_is_unfinished(spectrum), digits);
        add_cell(table, ROLE_LINK, moment_label(picture, worst.began));
    } else {
        add_cell(table, ROLE_VALUE, none);
        add_cell(table, ROLE_TEXT, (struct label){ "" });
    }
}

int durations_key_rows(const struct reading *reading, bool whole_run)
{
    return 2 + (int)reading->sums[whole_run].record.details.keys.count;
}

/* Some of the keys. */
struct page {
    const struct record *record;
    uint64_t covered;
    size_t first, count;
};

static double share_of(const struct page *page, const struct keyed_spectrum *key)
{
    return quotient_to_double(key->time, MAX(page->covered, 1));
}

enum { SHARE_COLUMN = 2, BAR_COLUMN, MAX_COLUMN = 7 };

static bool has_shares(const struct picture *picture)
{
    return !picture->reading->plan->display.options[DISPLAY_PERIOD];
}

static struct table key_table(const struct picture *picture, const struct page *page, int digits)
{
    const struct plan *plan = picture->reading->plan;
    const struct column *column = spectrum_columns(plan).key;
    const char *const headings[] = { "count", "share", "", "min", "mean", "p99", "max", "max at" };
    struct table table = { 0 };

    add_column(&table, column->name, true);
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        add_column(&table, headings[i], false);
    for (size_t i = page->first; i < page->first + page->count; i++) {
        const struct keyed_spectrum *key = spectrum_key_at(plan, &page->record->details, i);

        add_key_row(&table, picture, spectrum_value_label(column, key->key), &key->spectrum,
                    chart_percent(share_of(page, key), 3), digits);
    }
    add_key_row(&table, picture,
                page->count < page->record->details.keys.count
                    ? label_printf("all %s", units_grouped(page->record->details.keys.count).text)
                    : label_printf("all"),
                &page->record->spectrum, (struct label){ "" }, digits);
    table.cells.items[page->count * table.columns].role = ROLE_DIM;
    table.widths[BAR_COLUMN] = -2;
    if (!has_shares(picture))
        table.widths[SHARE_COLUMN] = -2;
    return table;
}

/* Enough to tell each key's least from its greatest, as the jitter of a period needs. */
static int telling_digits(const struct spectrum_details *details)
{
    int digits = DIGITS;

    for (size_t i = 0; i < details->keys.count; i++) {
        const struct spectrum *own = &details->keys.items[i].spectrum;
        uint64_t ratio = own->max > own->min ? own->max / (own->max - own->min) : 0;

        digits = MAX(digits, ratio >= 1000 ? 6 : ratio >= 100 ? 5 : DIGITS);
    }
    return digits;
}

/* A click selects a key, or from its maximum on, shows that. The row after the last has them all.
 */
static void spot_key(struct area row, const struct picture *picture, const struct page *page,
                     size_t place, int max_x)
{
    const struct plan *plan = picture->reading->plan;
    bool all = place == page->first + page->count;
    struct elapsed worst;

    if (!all)
        area_spot(row, (struct spot){ .kind = SPOT_ITEM, .value = place });
    area_take_left(&row, max_x);
    if (spectrum_worst(all ? &page->record->spectrum
                           : &spectrum_key_at(plan, &page->record->details, place)->spectrum,
                       &worst))
        worst_case_spot(row, plan, worst);
}

void durations_draw_keys(struct area *area, const struct picture *picture, int rows)
{
    const struct view *view = picture->view;
    const struct record *record = &picture->reading->sums[view->whole_run].record;
    size_t keys = record->details.keys.count;
    size_t cursor = MIN(view->cursor, MAX(keys, 1) - 1);
    struct page page = { record, picture->reading->times[view->whole_run].covered,
                         .count = MIN(keys, (size_t)MAX(rows - 2, 1)) };
    int digits = telling_digits(&record->details);

    if (view->selecting && page.count > 0)
        page.first = MIN(cursor / page.count * page.count, keys - page.count);

    struct table table = key_table(picture, &page, digits);
    struct area own = *area;

    while (table_width(&table) > area->width && digits > DIGITS) {
        free(table.cells.items);
        table = key_table(picture, &page, --digits);
    }
    fit(&table, area->width);
    if (has_shares(picture) && area->width - table_width(&table) - 3 >= BAR_MIN)
        table.widths[BAR_COLUMN] = MIN(area->width - table_width(&table) - 3, BAR_MAX);
    draw_table(area, &table);
    for (size_t i = 0; i < page.count && table.widths[BAR_COLUMN] > 0; i++)
        chart_draw_meter(area_part(own, column_start(&table, BAR_COLUMN), 1 + (int)i,
                                   table.widths[BAR_COLUMN], 1),
                         share_of(&page, spectrum_key_at(picture->reading->plan, &record->details,
                                                         page.first + i)));
    for (size_t i = 0; i <= page.count; i++)
        spot_key(area_part(own, 0, 1 + (int)i, own.width, 1), picture, &page, page.first + i,
                 column_start(&table, MAX_COLUMN));
    if (view->selecting && !view->listed && keys > 0)
        area_paint(area_part(own, 1, 1 + (int)(cursor - page.first), table.widths[0] + 2, 1),
                   ROLE_SELECTED);
}

static const enum display_option list_options[] = { DISPLAY_WORST, DISPLAY_SHORTEST };

int durations_list_rows(const struct reading *reading)
{
    const duration_list *lists = reading->sums[1].record.details.lists;
    size_t counts[] = { lists[LIST_LONGEST].count + lists[LIST_RUNNING].count,
                        lists[LIST_SHORTEST].count };
    int rows = 0;

    for (size_t i = 0; i < COUNT_OF(list_options); i++) {
        size_t count = MIN(counts[i], display_number(&reading->plan->display, list_options[i], 0));

        rows += count > 0 ? 2 + (int)count : 0;
    }
    return rows;
}

static void add_listed_row(struct table *table, const struct picture *picture,
                           const struct spectrum_columns *columns,
                           const struct listed_duration *listed)
{
    add_worst(table, picture, listed->time, listed->open, 6);
    add_cell(table, ROLE_LINK, picture_moment(picture, listed->time.began));
    if (columns->key)
        add_cell(table, ROLE_TEXT, spectrum_value_label(columns->key, listed->key));
    if (columns->id)
        add_cell(table, ROLE_TEXT, spectrum_value_label(columns->id, listed->id));
    for (size_t i = 0; i < columns->shown_count; i++)
        add_cell(table, ROLE_TEXT, spectrum_value_label(&columns->shown[i], listed->values[i]));
}

/* `selected` may be beyond the list. */
static void draw_list(struct area *area, const struct picture *picture, const char *heading,
                      const duration_list *list, size_t selected)
{
    struct spectrum_columns columns = spectrum_columns(picture->reading->plan);
    struct table table = { 0 };

    add_column(&table, heading, false);
    add_column(&table, "from", false);
    if (columns.key)
        add_column(&table, columns.key->name, true);
    if (columns.id)
        add_column(&table, columns.id->name, true);
    for (size_t i = 0; i < columns.shown_count; i++)
        add_column(&table, columns.shown[i].name, true);
    for (size_t i = 0; i < list->count; i++)
        add_listed_row(&table, picture, &columns, &list->items[i]);
    fit(&table, area->width);
    area_take_top(area, 1);

    struct area own = *area;

    draw_table(area, &table);
    for (size_t i = 0; i < list->count; i++)
        worst_case_spot(area_part(own, 0, 1 + (int)i, own.width, 1), picture->reading->plan,
                        list->items[i].time);
    if (selected < list->count)
        area_paint(area_part(own, 1, 1 + (int)selected, table_width(&table), 1), ROLE_SELECTED);
}

duration_list durations_listed(const struct reading *reading)
{
    duration_list all = { 0 };

    for (size_t i = 0; i < COUNT_OF(list_options); i++) {
        duration_list list =
            spectrum_list(reading->plan, &reading->sums[1].record.details, list_options[i]);

        duration_list_append(&all, &list);
        free(list.items);
    }
    return all;
}

void durations_draw_lists(struct area *area, const struct picture *picture, int rows)
{
    const struct reading *reading = picture->reading;
    char *const *given = reading->plan->display.options;
    int each =
        given[DISPLAY_WORST] && given[DISPLAY_SHORTEST] && rows < durations_list_rows(reading)
            ? rows / 2
            : rows;
    size_t room = (size_t)MAX(each - 2, 0);
    size_t selected = picture->view->printed ? SIZE_MAX : picture->view->listed - 1;

    for (size_t i = 0; i < COUNT_OF(list_options); i++) {
        duration_list list =
            spectrum_list(reading->plan, &reading->sums[1].record.details, list_options[i]);
        size_t first = selected < list.count && selected >= room ? selected + 1 - room : 0;

        if (list.count > 0 && room > 0)
            draw_list(area, picture,
                      label_printf(
                          "%s%s", i == 0 ? "longest" : "shortest",
                          picture->view->printed || picture->view->whole_run ? "" : " of the run")
                          .text,
                      &(duration_list){ .items = list.items + first,
                                        .count = MIN(list.count - first, room) },
                      selected - first);
        selected = selected >= list.count ? selected - list.count : SIZE_MAX;
        free(list.items);
    }
}
