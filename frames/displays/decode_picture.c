/* Decode: the latest transfers, over each bus's counts, load and errors, and its timing. */
#include "frames/displays/decode_picture.h"

#include <string.h>

static int draw_count(struct area row, int x, enum role role, uint64_t count, const char *noun)
{
    x = area_text(row, x, 0, role, units_grouped(count).text);
    return area_printf(row, x, 0, ROLE_TEXT, " %s%s", noun, count == 1 ? "" : "s");
}

/* A part of a recording has transfers beyond its whole intervals, which the heading and load are
 * of. */
static void draw_counts(struct area row, const struct bus_total *total, bool finished)
{
    const struct traffic *listed = &total->listed;
    const struct traffic_total *intervals = &total->intervals;
    int x = draw_count(row, 3, ROLE_VALUE, traffic_count(listed), "transfer");

    if (listed->counts[BUS_CUT] > 0)
        x = area_printf(row, x, 0, ROLE_TEXT, " (%s cut)",
                        units_grouped(listed->counts[BUS_CUT]).text);
    if (total->words > 0 && total->words != traffic_count(listed))
        x = draw_count(row, area_text(row, x, 0, ROLE_TEXT, ", "), ROLE_VALUE, total->words,
                       "word");
    if (finished && intervals->covered > 0 &&
        traffic_count(&intervals->traffic) < traffic_count(listed))
        x = area_printf(row, x, 0, ROLE_TEXT, " (%s transfers in that time)",
                        units_grouped(traffic_count(&intervals->traffic)).text);
    if (intervals->covered > 0)
        x = area_text(
            row, area_text(row, x, 0, ROLE_TEXT, ", load "), 0, ROLE_VALUE,
            chart_percent(quotient_to_double(intervals->traffic.busy, intervals->covered), 3).text);
    if (traffic_count(listed) == 0)
        area_text(row, x, 0, ROLE_TEXT, "; \"pdu scan\" tells what the lines are");
    else if (traffic_errors(listed) == 0)
        area_text(row, x, 0, ROLE_TEXT, ", no errors");
}

static void draw_errors(struct area row, const struct traffic *listed)
{
    const char *mark = ": ";
    int x = draw_count(row, 3, ROLE_ERROR, traffic_errors(listed), "error");

    area_spot(row, (struct spot){ .kind = SPOT_KEY, .value = 'x' });
    for (enum bus_error error = BUS_OK; error < BUS_ERRORS; error++) {
        if (error == BUS_OK || error == BUS_CUT || listed->counts[error] == 0)
            continue;
        x = area_printf(row, x, 0, ROLE_TEXT, "%s%s %s", mark,
                        units_grouped(listed->counts[error]).text, bus_error_name(error));
        mark = ", ";
    }
}

enum { MIN_END = 23, MAX_END = 35, LIMIT_END = 51, VERDICT_AT = 53, MOMENT_AT = 62 };

static void draw_judgement(struct area row, const struct picture *picture,
                           const struct judgement *judgement)
{
    static const enum role roles[] = {
        [BUS_PASS] = ROLE_GOOD, [BUS_UNSURE] = ROLE_WARNING, [BUS_FAIL] = ROLE_ERROR
    };
    const struct timebase *base = picture->base;

    area_text(row, 3, 0, ROLE_TEXT, judgement->name);
    area_text_before(row, MIN_END, 0, ROLE_VALUE, timebase_label(base, judgement->min, 4).text);
    area_text_before(row, MAX_END, 0, ROLE_VALUE, timebase_label(base, judgement->max, 4).text);
    if (judgement->verdict != BUS_UNJUDGED) {
        area_text_before(row, LIMIT_END, 0, ROLE_TEXT,
                         label_printf("%s %s", judgement->limit_is_max ? "<=" : ">=",
                                      timebase_label(base, judgement->limit, 4).text)
                             .text);
        area_text(row, VERDICT_AT, 0, roles[judgement->verdict],
                  bus_verdict_name(judgement->verdict));
    }
    area_text(row, MOMENT_AT, 0, ROLE_LINK, picture_moment(picture, judgement->at).text);
    area_spot(row, (struct spot){ .kind = SPOT_TIME, .value = judgement->at });
}

static size_t judge(const struct bus_total *total, struct judgement out[BUS_TIMINGS_MAX])
{
    const struct bus_config *config = &total->intervals.config;

    return config->bus ? bus_judge(config, &config->base, total->intervals.traffic.timings, out)
                       : 0;
}

static void draw_timing(struct area *area, const struct picture *picture,
                        const struct bus_total *total)
{
    struct judgement judgements[BUS_TIMINGS_MAX];
    size_t count = judge(total, judgements);
    const struct timebase *own = &total->intervals.config.base; /* a fleet has another */
    const char *standard = NULL;

    if (count == 0)
        return;

    struct area heading = area_take_top(area, 1);

    area_text(heading, 3, 0, ROLE_DIM, "timing");
    area_text_before(heading, MIN_END, 0, ROLE_DIM, "min");
    area_text_before(heading, MAX_END, 0, ROLE_DIM, "max");
    area_text_before(heading, LIMIT_END, 0, ROLE_DIM, "limit");
    area_text(heading, VERDICT_AT, 0, ROLE_DIM, "verdict");
    area_text(heading, MOMENT_AT, 0, ROLE_DIM, "worst at");
    for (size_t i = 0; i < count; i++) {
        draw_judgement(area_take_top(area, 1), picture, &judgements[i]);
        standard = standard ? standard : judgements[i].standard;
    }
    area_printf(area_take_top(area, 1), 3, 0, ROLE_DIM, "limits: %s; a tick is %s",
                standard ? standard : "none were given",
                timebase_label(own, timebase_length(own, 1), 4).text);
}

static const struct bus_total *total_of(const struct reading *reading, size_t column)
{
    static const struct bus_total none;

    return column < reading->log.totals.count ? &reading->log.totals.items[column] : &none;
}

bool decode_worst_timing(const struct picture *picture, uint64_t *tick)
{
    enum bus_verdict gravest = BUS_UNJUDGED;

    for (size_t column = 0; column < picture->reading->plan->columns.count; column++) {
        struct judgement judgements[BUS_TIMINGS_MAX];
        size_t count = judge(total_of(picture->reading, column), judgements);

        for (size_t i = 0; i < count; i++) {
            *tick = judgements[i].verdict > gravest ? judgements[i].at : *tick;
            gravest = MAX(gravest, judgements[i].verdict);
        }
    }
    return gravest != BUS_UNJUDGED;
}

static void draw_totals(struct area area, const struct picture *picture)
{
    const struct plan *plan = picture->reading->plan;

    for (size_t i = 0; i < plan->columns.count; i++) {
        area_text(area_take_top(&area, 1), 1, 0, ROLE_HEADING, plan->columns.items[i].name);
        draw_counts(area_take_top(&area, 1), total_of(picture->reading, i),
                    picture->reading->log.forgets);
        if (traffic_errors(&total_of(picture->reading, i)->listed) > 0)
            draw_errors(area_take_top(&area, 1), &total_of(picture->reading, i)->listed);
        draw_timing(&area, picture, total_of(picture->reading, i));
    }
}

static int rows_of_totals(const struct reading *reading)
{
    size_t rows = 0;

    for (size_t i = 0; i < reading->plan->columns.count; i++) {
        struct judgement judgements[BUS_TIMINGS_MAX];
        size_t count = judge(total_of(reading, i), judgements);

        rows += 2U + (traffic_errors(&total_of(reading, i)->listed) > 0) + (count ? count + 2 : 0);
    }
    return (int)rows;
}

/* The heading, and then all that the log has kept. */
static void list_latest(const struct picture *picture, struct buffer *out, time_range_list *times)
{
    const struct reading *reading = picture->reading;
    struct transfer_listing *listing = transfer_listing_new(picture->base, false, out);
    struct record_reader reader = { .input = { .next = reading->log.latest.bytes,
                                               .left = reading->log.latest.size } };
    struct record record;

    transfer_listing_keep_times(listing, times);
    transfer_listing_meet(listing, reading->plan);
    transfer_listing_add_heading(listing);
    while (record_next(&reader, &record))
        transfer_listing_take(listing, reading->plan, &record);
    transfer_listing_pass(listing, TICK_NEVER);
    transfer_listing_free(listing);
    buffer_free(&reader.arrays);
}

time_range_list decode_line_times(const struct picture *picture)
{
    struct buffer text = { 0 };
    time_range_list times = { 0 };

    list_latest(picture, &text, &times);
    buffer_free(&text);
    return times;
}

/* An error stays in sight, however long the data before it are. */
static void draw_line(struct area row, char *line)
{
    char *error = strchr(line, '"') ? NULL : strstr(line, "  error: ");
    int room = error ? text_width(error) : 0;

    if (error)
        *error++ = '\0';

    int x = area_text(area_part(row, 0, 0, row.width - room, 1), 0, 0, ROLE_TEXT, line);

    if (error)
        area_text(row, MIN(x, row.width - room) + 1, 0, ROLE_ERROR, error);
}

/* The cursor counts lines from the last, and stays in the middle while there are earlier ones. */
static void draw_latest(struct area area, const struct picture *picture)
{
    const struct view *view = picture->view;
    time_range_list times = { 0 };
    struct buffer text = { 0 };
    ARRAY(char *) lines = { 0 };

    list_latest(picture, &text, &times);
    for (char *rest = buffer_text(&text); *rest;)
        ARRAY_PUSH(lines, strsep(&rest, "\n"));

    size_t rows = (size_t)MAX(area.height - 1, 0);
    size_t hidden = lines.count - MIN(lines.count, rows + 1);
    size_t back = view->selecting ? view->cursor : 0;
    size_t first = 1 + hidden - MIN(hidden, back - MIN(back, rows / 2));

    for (size_t i = 0; i < MIN(lines.count, 1); i++)
        area_text(area_take_top(&area, 1), 0, 0, ROLE_DIM, lines.items[i]);
    if (lines.count == 1)
        picture_draw_notice(area, picture->view->stopped ? "no transfer came" : "no transfer yet");
    for (size_t i = first; i < MIN(lines.count, first + rows); i++) {
        struct area row = area_take_top(&area, 1);

        draw_line(row, lines.items[i]);
        area_spot(row, (struct spot){ .kind = SPOT_ITEM, .value = times.count - i });
        if (view->selecting && back == times.count - i)
            area_paint(row, ROLE_SELECTED);
    }
    free(times.items);
    free(lines.items);
    buffer_free(&text);
}

void decode_draw(struct area area, const struct picture *picture)
{
    const struct reading *reading = picture->reading;
    int below = rows_of_totals(reading);

    if (!reading->log.forgets || picture_display(picture)->options[DISPLAY_TITLE])
        picture_draw_heading(&area, picture, reading->log.forgets ? "" : "the latest transfers",
                             "");
    if (!reading->log.forgets) {
        draw_latest(area_take_top(&area, picture->view->printed
                                             ? 2 * PICTURE_PRINTED_ROWS
                                             : MAX(area.height - below - 1, area.height / 3)),
                    picture);
        area_take_top(&area, 1);
    }
    draw_totals(area, picture);
}
