/* The live look at a signal that the Probes, Panel and Library frames share. */
#include <math.h>

#include "frames/frames.h"

enum { DUTY_END = 14, PULSES_END = 22, STRIP_X = 24 };

/* Low is a line, high a full block; a column with edges has the height of its duty. */
static void draw_strip(struct area strip, const struct track *track, uint64_t first)
{
    for (int x = 0; x < strip.width; x++) {
        struct summary column =
            track_summarise(track, first + (uint64_t)x, first + (uint64_t)x + 1);
        double duty = summary_mean(&column, MEASURE_DUTY);

        if (column.count.unknown > 0)
            area_put(strip, x, 0, CHART_UNKNOWN, ROLE_WARNING);
        else if (!isnan(duty))
            area_put(strip, x, 0, U'▁' + (uint32_t)ceil(duty * 6),
                     duty == 0 && column.count.pulses == 0 ? ROLE_AXIS : ROLE_BAR);
    }
}

static void draw_sensor(struct area row, struct area strip, const struct series *series,
                        uint64_t first)
{
    struct axis axis =
        axis_between(series->run.least[MEASURE_DUTY], series->run.most[MEASURE_DUTY], NULL);

    area_text(row, 0, 0, ROLE_VALUE, chart_real(summary_mean(&series->last, MEASURE_DUTY), 4).text);
    for (int x = 0; x < strip.width; x++) {
        struct summary column =
            track_summarise(&series->track, first + (uint64_t)x, first + (uint64_t)x + 1);
        double height = axis_fraction(&axis, summary_mean(&column, MEASURE_DUTY));

        if (column.intervals > 0)
            area_put(strip, x, 0, U'▁' + (uint32_t)ceil(height * 6),
                     height > 0 ? ROLE_BAR : ROLE_AXIS);
    }
}

void preview_draw(struct area row, const struct station *station, const char *name)
{
    size_t level = reading_find_column(station->levels, name);
    size_t line = reading_find_column(station->preview, name);

    if (level != SIZE_MAX && station->levels->state_count > 0) {
        const struct column *column = &station->levels->plan->columns.items[level];
        struct record state = reading_state(station->levels, station->levels->state_count - 1);
        uint64_t value = column_value(column, &state);

        if (column_unknown(column, &state))
            area_text(row, 0, 0, ROLE_WARNING, "╳ x");
        else if (column->width > ISA_WORD_BITS)
            area_printf(row, 0, 0, ROLE_VALUE, "0x…%016" PRIx64, value);
        else if (column->is_signed || column_value_name(column, value))
            area_text(row, 0, 0, ROLE_VALUE, column_label(column, value).text);
        else if (column->word)
            area_printf(row, 0, 0, ROLE_VALUE, "0x%0*" PRIx64 " (%" PRIu64 ")",
                        (int)(column->width + 3) / 4, value, value);
        else
            area_text(row, 0, 0, value ? ROLE_GOOD : ROLE_DIM, value ? "● high" : "○ low");
    }
    if (line == SIZE_MAX || station->preview->intervals == 0)
        return;

    const struct series *series = &station->preview->series[line];
    struct area strip = area_part(row, STRIP_X, 0, row.width - STRIP_X - 1, 1);
    uint64_t first = series->track.count - MIN(series->track.count, (uint64_t)strip.width);

    if (station->preview->plan->columns.items[line].sensor) {
        draw_sensor(row, strip, series, first);
        return;
    }

    area_text_before(row, DUTY_END, 0, ROLE_VALUE,
                     chart_percent(summary_mean(&series->run, MEASURE_DUTY), 3).text);
    area_text_before(row, PULSES_END, 0, ROLE_TEXT,
                     units_brief((double)series->run.count.pulses).text);
    draw_strip(strip, &series->track, first);
}

void preview_draw_headings(struct area row, const struct station *station)
{
    const struct reading *preview = station->preview;

    if (station->condition != CONDITION_LIVE &&
        !(station->levels && station->levels->state_count > 0)) {
        area_text(row, 0, 0, ROLE_DIM, "no levels: the source is not running");
        return;
    }
    area_text(row, 0, 0, ROLE_DIM, "level");
    area_text_before(row, DUTY_END, 0, ROLE_DIM, "duty");
    area_text_before(row, PULSES_END, 0, ROLE_DIM, "pulses");
    if (preview)
        area_printf(row, STRIP_X, 0, ROLE_DIM, "%s a column",
                    screen_time_text(&station->scope.timebase, preview->plan->interval).text);
}
