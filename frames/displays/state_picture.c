/* State: every line at one trigger, by name, over a table of the triggers around it. */
#include <string.h>

#include "frames/picture.h"

enum { TIME_END = 23, CYCLE_END = 18, CYCLE_TIME_END = 33, GROUP_BITS = 32, LOG_ROWS_MIN = 7 };
enum { NAMES_MEASURED = 64, NAME_WIDTH = 28, REAL_WIDTH = sizeof "-1.234567e-10" - 1 };
enum { WIDE_DIGITS = 32 }; /* of a word of more than 64 bits, in one row */

/* In groups of four, counted from the right. Returns the column after them. */
static int draw_bits(struct area area, int x, int y, const struct column *column,
                     const struct record *state, uint64_t changed)
{
    uint64_t value = column_value(column, state);
    uint64_t unknown = column_unknown(column, state);

    for (size_t bit = column->width; bit-- > 0;) {
        area_put(area, x++, y,
                 unknown >> bit & 1 ? 'x'
                 : value >> bit & 1 ? '1'
                                    : '0',
                 unknown >> bit & 1   ? ROLE_ERROR
                 : changed >> bit & 1 ? ROLE_WARNING
                 : value >> bit & 1   ? ROLE_VALUE
                                      : ROLE_DIM);
        x += bit % 4 == 0 && bit > 0;
    }
    return x;
}

static int draw_value(struct area area, int x, int y, enum role role, const struct column *column,
                      const struct record *state)
{
    struct label label = column_label(column, column_value(column, state));

    if (!column_unknown(column, state)) {
        int end = area_text(area, x, y, role, label.text);

        if (x + text_width(label.text) > area.width)
            area_put(area, area.width - 1, y, U'…', role);
        return end;
    }
    area_put(area, x, y, 'x', ROLE_ERROR);
    return x + text_width(label.text);
}

static bool is_wide(const struct column *column)
{
    return column->width > ISA_WORD_BITS;
}

static bool differs(const struct column *column, const struct record *a, const struct record *b)
{
    for (size_t line = column->first; line < column->first + column->width; line++)
        if (record_line(a, line) != record_line(b, line) || record_line_is_unknown(b, line))
            return true;
    return false;
}

/* In rows that are counted from the right. Unless `whole`, the last row alone. Returns the rows. */
static int draw_wide(struct area area, enum role role, const struct column *column,
                     const struct record *state, bool whole)
{
    struct buffer hex = { 0 };
    int digits = (int)(column->width + 3) / 4;
    int room = CLAMP(area.width - 2, 1, MIN(digits, WIDE_DIGITS));
    int rows = whole ? (digits + room - 1) / room : 1;

    if (column_unknown(column, state)) {
        area_put(area, 0, 0, 'x', ROLE_ERROR);
        return 1;
    }
    column_add_hex(&hex, column, state, true);
    for (int i = 0, left = digits; i < rows; i++, left -= room)
        area_printf(area, MAX(room - left, 0), rows - 1 - i, role, "%s%.*s",
                    left <= room ? "0x"
                    : whole      ? "  "
                                 : " …",
                    MIN(room, left), buffer_text(&hex) + 2 + MAX(left - room, 0));
    buffer_free(&hex);
    return rows;
}

static int bits_width(size_t width)
{
    return (int)(width + (width - 1) / 4);
}

/* Words get a row each, and single lines stand in columns. Returns how many did not fit. */
static size_t draw_lines(struct area *area, const struct picture *picture,
                         const struct record *state)
{
    const struct plan *plan = picture->reading->plan;
    int names[2] = { 1, 1 }; /* the widest name of a line, and of a word */
    int x = 0;
    int y = 0;
    size_t hidden = 0;

    for (const struct column *column = plan->columns.items;
         column < plan->columns.items + plan->columns.count; column++)
        names[column->word] =
            CLAMP(text_width(column->name), names[column->word], area->width / 2 - 6);
    for (const struct column *column = plan->columns.items;
         column < plan->columns.items + plan->columns.count; column++) {
        uint64_t value = column_value(column, state);

        if (x > 0 && (column->word || x + names[0] + 4 > area->width)) {
            x = 0;
            y++;
        }
        hidden += y >= area->height;
        area_text_tail(*area, x + 2, y, names[column->word], ROLE_TEXT, column->name);
        x += 3 + names[column->word];
        if (is_wide(column)) {
            y += draw_wide(area_part(*area, x + 1, y, area->width - x - 1, area->height - y),
                           ROLE_VALUE, column, state, true) -
                 1;
            x = area->width;
        } else if (column->word) {
            x = draw_value(*area, x + 1, y, ROLE_VALUE, column, state) + 2;
            if (value_names_kind(column->names) != NAMES_OF_VALUES &&
                !column_unknown(column, state) && column_value_name(column, value))
                area_text(*area, x, y, ROLE_TEXT, column_digits(column, value).text);
            else if (x + bits_width(column->width) <= area->width && !column->sensor &&
                     !(column->width == TEXT_STATE_BITS && column->names))
                draw_bits(*area, x, y, column, state, 0);
            x = area->width;
        } else {
            if (column_unknown(column, state))
                area_put(*area, x, y, 'x', ROLE_ERROR);
            else
                area_put(*area, x, y, value ? '1' : '0', value ? ROLE_GOOD : ROLE_DIM);
            x += 2;
        }
    }
    area_take_top(area, y + 1);
    return hidden;
}

/* In the table, lines that stand together make one word of up to 32 bits. */
static struct column group_at(const struct plan *plan, size_t *index)
{
    struct column group = plan->columns.items[(*index)++];

    for (; !group.word && group.width < GROUP_BITS && *index < plan->columns.count &&
           !plan->columns.items[*index].word;
         ++*index)
        group.width++;
    return group;
}

/* Every row must have the same, so a word with many names gets a fair share of the line. */
static int value_width(const struct column *column)
{
    size_t count = value_names_count(column->names);
    int width = column->sensor
                    ? REAL_WIDTH
                    : text_width(column_digits(column, UINT64_C(1) << (column->width - 1)).text);

    for (size_t i = 0; count <= NAMES_MEASURED && i < count; i++)
        width = MAX(width,
                    text_width(column_label(column, value_names_at(column->names, i)->first).text));
    return count <= NAMES_MEASURED ? width : MAX(width, NAME_WIDTH);
}

static int group_width(const struct column *group)
{
    if (is_wide(group))
        return 2 + MIN((int)(group->width + 3) / 4, WIDE_DIGITS);

    int hex = value_width(group);
    int width = group->word ? hex : bits_width(group->width) + (group->width > 4 ? 1 + hex : 0);

    return MAX(width,
               MIN(text_width(group->name) * (group->word || group->width == 1 ? 1 : 3), 12));
}

static void draw_group(struct area area, int x, int y, const struct column *group,
                       const struct record *state, const struct record *before)
{
    uint64_t changed =
        (column_value(group, state) ^ column_value(group, before)) | column_unknown(group, before);

    if (!group->word)
        x = draw_bits(area, x, y, group, state, changed) + 1;
    if (group->word || group->width > 4)
        draw_value(area, x, y, changed && group->word ? ROLE_WARNING : ROLE_TEXT, group, state);
}

static int time_end(const struct picture *picture)
{
    return picture->cycle_times ? CYCLE_TIME_END : TIME_END;
}

static void draw_time(struct area area, const struct picture *picture, uint64_t tick)
{
    if (!picture->cycle_times) {
        area_text_before(area, TIME_END, 0, ROLE_TEXT, picture_moment(picture, tick).text);
        return;
    }
    area_text_before(area, CYCLE_END, 0, ROLE_TEXT, label_printf("%" PRIu64, tick).text);
    area_text_before(area, CYCLE_TIME_END, 0, ROLE_TEXT,
                     cycle_times_label(picture->cycle_times, tick).text);
}

/* One trigger's row, or without `state`, the headings. On paper it goes on in further rows. */
static void draw_row(struct area *area, const struct picture *picture, const struct record *state,
                     const struct record *before)
{
    const struct plan *plan = picture->reading->plan;
    int x = time_end(picture) + 2;
    int y = 0;
    int rows = 1; /* that the present ones take */

    for (size_t index = 0; index < plan->columns.count;) {
        struct column group = group_at(plan, &index);

        if (x + group_width(&group) > area->width && x > time_end(picture) + 2) {
            if (!picture->view->printed) {
                area_put(*area, area->width - 1, 0, U'…', ROLE_DIM);
                break;
            }
            x = time_end(picture) + 2;
            y += rows;
            rows = 1;
        }

        struct area cell = area_part(*area, x, y, group_width(&group), 1);

        if (state && is_wide(&group)) {
            int taken = draw_wide(area_part(*area, x, y, cell.width, area->height - y),
                                  differs(&group, state, before) ? ROLE_WARNING : ROLE_TEXT, &group,
                                  state, picture->view->printed);

            rows = MAX(rows, taken);
        } else if (state)
            draw_group(cell, 0, 0, &group, state, before);
        else if (group.word || group.width == 1)
            area_text_tail(cell, 0, 0, cell.width, ROLE_DIM, group.name);
        else
            area_printf(cell, 0, 0, ROLE_DIM, "%s…%s", group.name,
                        plan->columns.items[index - 1].name);
        x += cell.width + 2;
    }
    area_take_top(area, y + rows);
}

static void draw_log(struct area area, const struct picture *picture, uint64_t oldest,
                     uint64_t selected)
{
    const struct reading *reading = picture->reading;
    uint64_t rows = (uint64_t)MAX(area.height - 1, 1);
    uint64_t end = MIN(reading->state_count, MAX(selected + 1 + rows / 4, oldest + rows));
    uint64_t first = picture->view->printed ? MAX(picture->view->first, oldest)
                                            : MAX(end - MIN(end, rows), oldest);

    area_text_before(area, 7, 0, ROLE_DIM, "#");
    if (picture->cycle_times)
        area_text_before(area, CYCLE_END, 0, ROLE_DIM, "cycle");
    area_text_before(area, time_end(picture), 0, ROLE_DIM, "time");
    draw_row(&area, picture, NULL, NULL);
    for (uint64_t index = first; index < end; index++) {
        struct record state = reading_state(reading, index);
        struct record before = reading_state(reading, index > oldest ? index - 1 : index);

        draw_time(area, picture, state.start);
        area_text_before(area, 7, 0, ROLE_DIM, label_printf("%" PRIu64, index + 1).text);
        area_spot(area_part(area, 0, 0, area.width, 1),
                  (struct spot){ .kind = SPOT_ITEM, .value = index });
        if (picture->view->selecting && index == selected)
            area_paint(area_part(area, 1, 0, time_end(picture), 1), ROLE_SELECTED);
        draw_row(&area, picture, &state, &before);
    }
}

void state_draw(struct area area, const struct picture *picture)
{
    const struct reading *reading = picture->reading;
    const char *trigger = picture_display(picture)->options[DISPLAY_TRIGGER];
    uint64_t count = reading->state_count;
    uint64_t oldest = count - MIN(count, MODEL_STATES);
    uint64_t selected =
        picture->view->selecting ? CLAMP(picture->view->cursor, oldest, count - 1) : count - 1;
    struct record state = reading_state(reading, selected);
    char *what =
        trigger ? memory_format(
                      "%s %s%s", picture->base->cycles ? "on" : "at rises of", trigger,
                      picture->view->printed
                          ? ""
                          : label_printf(", the first %" PRIu64 " an interval",
                                         display_number(picture_display(picture), DISPLAY_COUNT,
                                                        MODEL_STATES_AN_INTERVAL))
                                .text)
                : memory_text("at the t key");

    picture_draw_heading(&area, picture, what,
                         count ? label_printf("#%" PRIu64 " at %s", selected + 1,
                                              picture_moment(picture, state.start).text)
                                     .text
                               : "");
    free(what);
    area_take_top(&area, 1);
    if (count == 0) {
        picture_draw_notice(picture->view->printed ? area_take_top(&area, 1) : area,
                            picture->view->printed || picture->view->stopped
                                ? "the trigger never rose"
                                : "waiting for a trigger; t gives one now");
        return;
    }

    struct area lines = area_part(area, 0, 0, area.width, area.height - LOG_ROWS_MIN);
    size_t hidden = draw_lines(&lines, picture, &state);

    area_take_top(&area, lines.y - area.y);
    if (hidden > 0)
        area_printf(area, 2, 0, ROLE_WARNING, "%zu more in a larger window", hidden);
    area_take_top(&area, 1);
    if (!picture->view->printed || count > 1)
        draw_log(area, picture, oldest, selected);
}
