#include "frames/widgets/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/date.h"

enum { DIVISIONS = 4, SHARE_DECADES = 4 };

#define FULL_BLOCK 0x2588U
#define LOWER_EIGHTHS 0x2580U /* plus 1 to 8 */
#define LEFT_EIGHTHS 0x2590U  /* minus 1 to 8 */
#define LIGHT_SHADE 0x2591U

struct axis axis_for(double peak, bool share, const char *scale)
{
    static const double steps[] = { 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10 };
    struct axis axis = { .top = 1, .share = share };

    if (scale && strcmp(scale, "log") == 0) {
        axis.decades = share ? SHARE_DECADES : (int)ceil(log10(fmax(peak, 10))) + 1;
        axis.top = share ? 1 : pow(10, axis.decades - 1);
        return axis;
    }
    if (share && (peak <= 0 || (scale && strcmp(scale, "full") == 0)))
        return axis;

    double least = fmax(peak / DIVISIONS, share ? 1e-12 : 1);
    double decade = pow(10, floor(log10(least)));
    size_t i = 0;

    while (i + 1 < COUNT_OF(steps) && (steps[i] * decade < least * (1 - 1e-9) ||
                                       (!share && steps[i] * decade != floor(steps[i] * decade))))
        i++;
    axis.top = DIVISIONS * steps[i] * decade;
    return axis;
}

static double round_up(double value)
{
    double decade = value > 0 ? pow(10, floor(log10(value))) : 0;

    return decade * (value <= decade       ? 1
                     : value <= 2 * decade ? 2
                     : value <= 4 * decade ? 4
                     : value <= 8 * decade ? 8
                                           : 10);
}

struct axis axis_between(double least, double most, const char *scale)
{
    struct axis axis = { .real = true, .top = round_up(most), .bottom = 0 - round_up(-least) };

    if (axis.top == axis.bottom || (scale && strcmp(scale, "full") == 0))
        axis.top = fmax(axis.top, 1);
    if (scale && strcmp(scale, "log") == 0 && axis.bottom == 0) {
        axis.decades = SHARE_DECADES;
        axis.top = pow(10, ceil(log10(axis.top)));
    }
    return axis;
}

double axis_fraction(const struct axis *axis, double value)
{
    value -= axis->bottom;
    if (!(value > 0))
        return 0;
    return fmin(axis->decades ? fmax(1 + log10(value / axis->top) / axis->decades, 1e-9)
                              : value / (axis->top - axis->bottom),
                1);
}

static struct label axis_label(const struct axis *axis, double value)
{
    if (axis->real)
        return chart_real(value, 2);
    if (!axis->share)
        return units_brief(value);
    if (value > 0 && value < 1e-4)
        return value >= 1e-6 ? label_printf("%.0fppm", value * 1e6) : label_printf("%.0e", value);

    struct label label = label_printf("%.3g%%", value * 100);

    return strlen(label.text) > 5 ? label_printf("%s", label.text + 1) : label;
}

struct area chart_draw_axes(struct area area, const struct axis *axis)
{
    struct area plot = area_part(area, CHART_MARGIN, 0, area.width, area.height - 1);
    int marks = axis->decades      ? axis->decades
                : plot.height >= 8 ? DIVISIONS
                : plot.height >= 4 ? 2
                                   : 1;
    int last_y = -2;

    area_fill(area_part(area, CHART_MARGIN - 1, 0, 1, plot.height), U'│', ROLE_AXIS);
    area_fill(area_part(area, CHART_MARGIN, plot.height, area.width, 1), U'─', ROLE_AXIS);
    area_put(area, CHART_MARGIN - 1, plot.height, U'┼', ROLE_AXIS);
    area_text_before(area, CHART_MARGIN - 1, plot.height, ROLE_DIM,
                     axis->share ? "0% "
                                 : label_printf("%s ", chart_real(axis->bottom, 2).text).text);
    for (int mark = 0; mark < marks; mark++) {
        int y = plot.height * mark / marks;
        double value = axis->decades ? axis->top / pow(10, mark)
                                     : (axis->top * (marks - mark) + axis->bottom * mark) / marks;

        if (y < last_y + 2 || y >= plot.height)
            continue;
        area_text_before(area, CHART_MARGIN - 1, y, ROLE_DIM,
                         label_printf("%.5s ", axis_label(axis, value).text).text);
        area_put(area, CHART_MARGIN - 1, y, U'┤', ROLE_AXIS);
        last_y = y;
    }
    return plot;
}

static int eighths_of(double fraction, int cells)
{
    return fraction > 0 ? MAX((int)lround(fraction * cells * 8), 1) : 0;
}

/* Shares turn warm and then hot with their height, so a bottleneck stands out at any gain. */
static enum role role_at(const struct axis *axis, double fraction)
{
    double share = axis->share && !axis->decades ? fraction * axis->top : 0;

    return share >= 0.8 ? ROLE_BAR_HOT : share >= 0.55 ? ROLE_BAR_WARM : ROLE_BAR;
}

void chart_draw_bar(struct area plot, int x, int width, const struct axis *axis, double value,
                    double peak)
{
    int eighths = eighths_of(axis_fraction(axis, value), plot.height);
    int peak_eighths = peak > value ? eighths_of(axis_fraction(axis, peak), plot.height) : 0;

    for (int row = 0; row < plot.height && x < plot.width; row++) {
        struct area cells = area_part(plot, x, plot.height - 1 - row, width, 1);
        int filled = MIN(eighths - 8 * row, 8);

        if (filled > 0)
            area_fill(cells, LOWER_EIGHTHS + (uint32_t)filled,
                      role_at(axis, (row + 0.5) / plot.height));
        else if (peak_eighths > 8 * row)
            area_fill(cells, LIGHT_SHADE, ROLE_PEAK);
    }
}

void chart_draw_floor(struct area plot, int x, const struct axis *axis, double least, double value)
{
    int end = eighths_of(axis_fraction(axis, value), plot.height) / 8;

    for (int row = (eighths_of(axis_fraction(axis, least), plot.height) + 4) / 8;
         least < value && row < end; row++)
        area_put(plot, x, plot.height - 1 - row, U'▒', role_at(axis, (row + 0.5) / plot.height));
}

void chart_draw_unknown(struct area plot, int x, int width, double share)
{
    struct area hatch = area_part(plot, x, 0, width, (int)lround(share * plot.height));
    struct area base = area_part(plot, x, 0, width, 1);

    for (int y = 0; y < hatch.height; y++)
        for (int at = 0; at < hatch.width; at++)
            if (hatch.grid->cells[(ptrdiff_t)(hatch.y + y) * hatch.grid->width + hatch.x + at]
                    .glyph == ' ')
                area_put(hatch, at, y, CHART_UNKNOWN, ROLE_WARNING);
    base.y += plot.height;
    if (share > 0 && base.y < plot.grid->height)
        area_fill(base, CHART_UNKNOWN, ROLE_WARNING);
}

void chart_draw_bin(struct area plot, int index, int slot, const struct axis *axis, double value)
{
    bool touching = slot <= 2;

    chart_draw_bar(plot, index * slot, slot - !touching, axis, value, 0);
    if (touching && index % 2)
        area_paint(area_part(plot, index * slot, 0, slot, plot.height), ROLE_BAR_OTHER);
}

void chart_draw_meter(struct area area, double fraction)
{
    int eighths = eighths_of(fmin(fraction, 1), area.width);

    area_fill(area_part(area, 0, 0, eighths / 8, 1), FULL_BLOCK, ROLE_BAR);
    if (eighths % 8)
        area_put(area, eighths / 8, 0, LEFT_EIGHTHS - (uint32_t)(eighths % 8), ROLE_BAR);
}

static struct label time_of_day(uint64_t utc_ns, int digits)
{
    struct label date = date_local(utc_ns, digits);
    const char *time = date.text + DATE_TIME_AT;

    return utc_ns ? label_printf("%.*s", (int)strcspn(time, " "), time) : date;
}

struct label chart_time_of_day(uint64_t calendar_ns, const struct timebase *base, uint64_t tick)
{
    return time_of_day(date_of_tick(calendar_ns, base, tick),
                       CLAMP((int)ceil(-log10(timebase_length(base, 1)) - 1e-9), 0, 6));
}

/* The least round one of at least that long; on a clock, those of minutes and hours are round. */
static double round_step(double least, bool clock)
{
    static const double minutes[] = { 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720 };
    double decade = pow(10, floor(log10(least)));

    for (size_t i = 0; clock && least > 10 && i < COUNT_OF(minutes); i++)
        if (60 * minutes[i] >= least)
            return 60 * minutes[i];
    if (clock && least > 10)
        return 86400 * ceil(least / 86400);
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

void chart_draw_times(struct area line, struct area labels, const struct timebase *base,
                      struct time_range time, uint64_t calendar_ns)
{
    uint64_t date_ns = date_of_tick(calendar_ns, base, time.start);
    uint64_t day_ns = date_ns - date_ns % (86400 * UINT64_C(1000000000));
    double column = timebase_length(base, time.end - time.start) / MAX(line.width, 1);
    double step = round_step(column * (date_ns ? 18 : 14), date_ns != 0);
    double start = date_ns ? (double)(date_ns - day_ns) / 1e9 : timebase_time(base, time.start);

    for (int mark = 0, end = 0; column > 0 && line.height > 0 && mark < line.width; mark++) {
        double at = (ceil(start / step - 1e-6) + mark) * step + 0.0;
        double x = floor((at - start) / column + 1e-6);
        uint64_t at_ns = date_ns ? day_ns + (uint64_t)llround(at * 1e9) : 0;
        struct label label =
            date_ns && step >= 86400 ? label_printf("%.10s", date_local(at_ns, 0).text)
            : date_ns ? time_of_day(at_ns, CLAMP((int)ceil(-log10(step) - 1e-9), 0, 9))
            : at == 0 ? label_printf("0")
                      : timebase_label(base, at, (int)log10(fabs(at) / step + 1) + 2);

        if (!(x < line.width))
            break;
        if (line.grid->cells[(ptrdiff_t)line.y * line.grid->width + line.x + (int)x].glyph == U'─')
            area_put(line, (int)x, 0, U'┬', ROLE_AXIS);
        if (x >= end && x + text_width(label.text) <= labels.width)
            end = area_text(labels, (int)x, 0, ROLE_DIM, label.text) + 1;
    }
}

struct label chart_percent(double share, int digits)
{
    if (isnan(share))
        return label_printf("-");
    if (share > 0 && share < 1e-6)
        return label_printf("%.1e%%", share * 100);
    if (share < 1 && share > 1 - 0.5 * pow(10, -digits))
        return label_printf(">%.*f%%", digits - 2, 100 - pow(10, 2 - digits));
    if (share == 0 || share == 1)
        return label_printf("%.0f%%", share * 100);
    return label_printf("%.*f%%", MAX(digits - 2, 1 - (int)floor(log10(share * 100))), share * 100);
}

struct label chart_real(double value, int digits)
{
    static const char *const prefixes[] = { "p", "n", "µ", "m", "", "k", "M", "G", "T", "P" };
    const int plain = 4;

    if (isnan(value))
        return label_printf("-");

    double size = fabs(strtod(label_printf("%.*e", digits - 1, value).text, NULL));
    int step = size == 0 || (size >= 0.01 && size < 1) ? 0 : (int)floor(log10(size) / 3);

    if (step < -plain || step + plain >= (int)COUNT_OF(prefixes))
        return label_printf("%.*g", digits, value);
    return label_printf("%.*g%s", MAX(digits, 6), (value < 0 ? -size : size) / pow(1000, step),
                        prefixes[step + plain]);
}

struct label chart_sensor(double value, const struct count *of, int digits)
{
    static const char *const symbols[SENSOR_UNITS] = {
        [UNITS_SECONDS] = "s",      [UNITS_HERTZ] = "Hz",  [UNITS_A_SECOND] = "/s",
        [UNITS_A_CYCLE] = "/cycle", [UNITS_BYTES] = "B",   [UNITS_BYTES_A_SECOND] = "B/s",
        [UNITS_VOLTS] = "V",        [UNITS_AMPERES] = "A",
    };
    const char *symbol = symbols[of->units];
    struct label number = chart_real(value, digits);
    int plain = (int)strspn(number.text, "-+.e0123456789");

    if (!symbol && of->exact && value == floor(value) && fabs(value) < pow(10, digits + 1))
        return label_printf("%s%s", value < 0 ? "-" : "",
                            units_grouped((uint64_t)fabs(value)).text);
    if (!symbol || isnan(value))
        return number;
    if (*symbol == '/')
        return label_printf("%.30s%s", number.text, symbol);
    return label_printf("%.*s %.4s%s", plain, number.text, number.text + plain, symbol);
}

struct label chart_brief(double value, bool share, int width)
{
    if (isnan(value))
        return label_printf("-");
    if (share && value > 0 && value < 0.0005)
        return label_printf(width > 3 ? "<0.1" : "<.1");
    if (share && value < 1 && value >= (width > 3 ? 0.9995 : 0.995))
        return label_printf(">99");
    if (share)
        return label_printf("%.*f", value > 0 && value < 1 && (width > 3 || value < 0.0995),
                            value * 100);

    struct label label = units_brief(value);

    for (int digits = 2; digits > 0 && (int)strlen(label.text) > width; digits--) {
        int thousands = value < 999.5 ? 0 : MIN((int)(log10(value * 1.0005) / 3), 6);
        double scaled = value / pow(1000, thousands);

        if (digits == 1 && scaled >= 99.5 && thousands > 0 && thousands < 6)
            label = scaled < 950 ? label_printf(".%.0f%c", scaled / 100, "kMGTPE"[thousands])
                                 : label_printf("1%c", "kMGTPE"[thousands]);
        else
            label = label_printf("%.*f%.*s", digits == 2 && scaled<9.95, scaled, thousands> 0,
                                 &" kMGTPE"[thousands]);
    }
    return label;
}

struct label chart_clock(uint64_t seconds)
{
    struct label clock = label_printf("%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64, seconds / 3600 % 24,
                                      seconds / 60 % 60, seconds % 60);

    return seconds < 86400 ? clock : label_printf("%" PRIu64 "d %s", seconds / 86400, clock.text);
}

int chart_draw_figure(struct area area, int x, int y, const char *name, const char *value)
{
    if (x + text_width(name) + 1 + text_width(value) > area.width)
        return area.width;
    return area_text(area, area_text(area, x, y, ROLE_DIM, name) + 1, y, ROLE_VALUE, value) + 3;
}
