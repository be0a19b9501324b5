#include "dcu/sources/formats/table/axis.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "dcu/sources/formats/capture.h"

#define DAY ((i128)86400 * PICOSECONDS)
#define ONE_SECOND ((struct decimal){ .digits = 1 })
/* Half the last place of the six digits that printf()'s %g gives, at the worst, and a little. */
#define PRINTING_ERROR 6e-6

/* From 2001 to 2096, a count of seconds is far likelier a system clock's than a capture's. */
static bool is_system_time(i128 time)
{
    return time >= (i128)1000000000 * PICOSECONDS && time < (i128)4000000000 * PICOSECONDS;
}

static bool read_moment(struct axis *axis, const char *text, i128 *time, struct error *err)
{
    struct moment moment;
    const char *rest = calendar_scan(text, axis->month_first, ',', &moment);
    bool known = axis->moment.dated || axis->moment.timed;

    if (!rest || *rest || (known && moment.dated != axis->moment.dated))
        return FAIL(err, "\"%.60s\" is not a date and time like those above it; mend the row",
                    text);
    if (axis->order_is_open && known && moment.day != axis->moment.day)
        return FAIL(
            err, "\"%.60s\" may have its day or its month first; give --dates dmy or --dates mdy",
            text);
    if (moment.dated && !moment.doubtful && known && moment.month_first != axis->month_first &&
        axis->moment.doubtful)
        return FAIL(err, "\"%.60s\" has its day and month the other way round; check --dates",
                    text);
    *time = moment.picoseconds * (moment.two_parts && axis->hours_lead ? 60 : 1);
    if (!moment.dated && axis->begun && axis->last - (*time + axis->midnights) > DAY / 2)
        axis->midnights += DAY;
    *time += axis->midnights;
    axis->moment = moment;
    return true;
}

bool axis_read(struct axis *axis, const char *cell, const char *date, i128 *time, struct error *err)
{
    if (axis->calendar) {
        char *joined = date ? memory_format("%s %s", date, cell) : NULL;
        bool ok = read_moment(axis, joined ? joined : cell, time, err);

        free(joined);
        return ok;
    }

    struct decimal number;
    const char *unit = decimal_read(cell, axis->mark, &number);

    if (unit && *unit && strcmp(unit, axis->cell_unit.text) != 0) {
        if (heading_time_unit(unit, &axis->cell_seconds))
            axis->cell_unit = label_printf("%s", unit);
        else
            unit = NULL;
    }
    if (!unit || !decimal_scale(number, *unit ? axis->cell_seconds : axis->unit, 12, time))
        return FAIL(err,
                    "\"%.60s\" is not a time; mend the row, or name the time column with --columns",
                    cell);
    if (!*unit && axis->unit.digits == 0 && number.digits != 0)
        return FAIL(err,
                    "\"%.60s\" has no unit, though other times have; add it, or give --time-unit",
                    cell);
    return true;
}

/* Further groups of decimals, as in "4.860 530 ms", and then the unit of the row before. */
static const char *scan_unit(const struct axis *axis, const char *at, struct decimal *number)
{
    for (; number->exponent < 0 && number->digits < UINT64_MAX / 10000 && *at == ' ' &&
           decimal_is_digit(at[1]) && decimal_is_digit(at[2]) && decimal_is_digit(at[3]);
         at += 4) {
        number->digits =
            1000 * number->digits + (uint64_t)(100 * at[1] + 10 * at[2] + at[3] - 111 * '0');
        number->exponent -= 3;
    }
    return cells_skip(at, axis->cell_unit.text);
}

const char *axis_scan(const struct axis *axis, const char *text, char mark, i128 *time)
{
    struct decimal number;
    struct moment moment;

    if (!axis->calendar) {
        bool stated = *axis->cell_unit.text != '\0';
        struct decimal unit = stated ? axis->cell_seconds : axis->unit;

        text = decimal_scan(text, mark, &number);
        text = text && stated ? scan_unit(axis, text, &number) : text;
        return text && unit.digits && decimal_scale(number, unit, 12, time) ? text : NULL;
    }
    text = calendar_scan(text, axis->month_first, mark, &moment);
    *time = moment.picoseconds + axis->midnights;
    return moment.day == axis->moment.day && moment.dated == axis->moment.dated && !moment.two_parts
               ? text
               : NULL;
}

void axis_begin(struct axis *axis, i128 time, struct source_info *info)
{
    struct timebase *base = &info->timebase;
    bool system = !axis->calendar && !axis->counts && is_system_time(time);

    axis->begun = true;
    axis->first = axis->last = time;
    *base = axis->timebase;
    info->sampled = axis->sampled;
    if (time > 0 && time / 1000 < UINT64_MAX &&
        (system || (axis->moment.zoned && axis->moment.dated && !axis->order_is_open)))
        info->utc_ns = (uint64_t)(time / 1000);
    if (axis->from_zero || axis->calendar || system)
        return;
    if (axis->counts && base->origin_num == 0) {
        base->origin_num = time / PICOSECONDS * base->tick.num;
        base->origin_den = base->tick.den;
    } else {
        base->origin_num += axis->counts ? time / base->tick.den * base->tick.num : time;
        base->origin_den = PICOSECONDS;
    }
}

static double slack_at(const struct axis *axis, i128 time)
{
    double rounding = axis->time_error * (fabs((double)time) + fabs((double)axis->first));
    double drift = axis->rate_error * (double)(time - axis->first);

    return axis->slack + (rounding + drift) * axis->per_picosecond;
}

bool axis_advance(struct axis *axis, i128 time)
{
    i128 elapsed = time - axis->first;

    if (time < axis->last)
        return false;
    if (!axis->sampled) {
        if (axis->tick_picoseconds > 1)
            elapsed = (elapsed + axis->tick_picoseconds / 2) / axis->tick_picoseconds;
        if (elapsed >= TICK_NEVER - 2)
            return false;
        axis->tick = (uint64_t)elapsed;
        axis->last = time;
        return true;
    }

    double place =
        (elapsed >> 63 ? (double)elapsed : (double)(int64_t)elapsed) * axis->per_picosecond +
        axis->bias;
    double late = place - (double)(axis->tick + 1);

    if (place >= 0x1p53)
        return false;
    axis->last = time;
    if (axis->row_a_sample && (late < 0.5 || late <= slack_at(axis, time))) {
        axis->tick++;
    } else if (axis->rows_differ && late < -0.5) {
        axis->crowded = true;
        axis->tick++;
    } else {
        axis->tick = MAX(axis->tick, (uint64_t)(place + 0.5));
    }
    return true;
}

/* The times in the head, as far as they can be read; a fault is met again, and told, later. */
typedef ARRAY(i128) time_list;

static time_list read_head(struct axis axis, const struct table_head *head)
{
    const struct columns *columns = &head->columns;
    time_list times = { 0 };

    for (const struct sheet_row *row = NULL; (row = sheet_next_values(&head->sheet, row));) {
        const char *cell = columns_cell(head, row, columns->time);
        const char *date = columns->date ? columns_cell(head, row, columns->date) : NULL;

        if (!axis_read(&axis, cell, date, &axis.last, &(struct error){ 0 }))
            break;
        axis.begun = true;
        ARRAY_PUSH(times, axis.last);
    }
    return times;
}

/* Of those that are above 0; or 0. */
static i128 least_step(const time_list *times)
{
    i128 least = 0;

    for (size_t i = 1; i < times->count; i++) {
        i128 step = times->items[i] - times->items[i - 1];

        if (step > 0 && (least == 0 || step < least))
            least = step;
    }
    return least;
}

static size_t count_repeats(const time_list *times)
{
    size_t repeats = 0;

    for (size_t i = 1; i < times->count; i++)
        repeats += times->items[i] == times->items[i - 1];
    return repeats;
}

/* Whether the rows are evenly spaced, to within how their times are rounded; and else on a grid. */
static bool fit_rate(struct axis *axis, const time_list *times)
{
    bool apart = true;

    axis->first = times->count > 0 ? times->items[0] : 0;
    axis->slack =
        0.5 + (count_repeats(times) ? (double)least_step(times) * axis->per_picosecond : 0);
    axis->row_a_sample = true;
    for (size_t i = 1; i < times->count; i++) {
        double place = (double)(times->items[i] - axis->first) * axis->per_picosecond + axis->bias;

        axis->row_a_sample &= fabs(place - (double)i) <= slack_at(axis, times->items[i]);
        apart &= fabs(place - round(place)) <= slack_at(axis, times->items[i]) - axis->slack + 0.25;
    }
    return axis->row_a_sample || apart;
}

/*
 * sigrok counts in the coarsest unit that is no longer than a sample. Up to 0.5 it adds the period,
 * cut to whole units, for each sample, the first too; later versions cut each time, from 0.
 */
static void follow_sigrok(struct axis *axis, struct ratio rate, i128 first)
{
    double hertz = quotient_to_double(rate.num, rate.den);
    double unit = decimal_to_double(axis->unit);
    double period = floor(1 / (hertz * unit) + 1e-9);

    axis->from_zero = true;
    if (first > 0 && period >= 1)
        axis->per_picosecond = 1 / (period * unit * PICOSECONDS);
    else
        axis->bias = MIN(0.49 * hertz * unit, 0.49);
}

/* Times are as exact as the most digits that one shows. A clock's are cut to a unit instead. */
static double error_of_times(const struct axis *axis, const struct column *time, i128 first)
{
    if (axis->calendar || is_system_time(first))
        return 0;
    return PRINTING_ERROR * pow(10, 6 - (double)MAX(time->stats.significant, 6));
}

/* Some oscilloscopes print three digits. */
static void tell_of_coarse_times(const struct table_head *head, const time_list *times)
{
    size_t repeats = count_repeats(times);

    if (repeats >= 100 && 4 * repeats > times->count)
        chunk_writer_note(
            head->out,
            "%s: many rows share a time, so its times may be rounded; if the rows are "
            "evenly spaced, give --columns '%s=skip' and --rate",
            head->name, columns_label(&head->columns, head->columns.time).text);
}

static void settle_times(struct axis *axis, const struct table_head *head,
                         const struct source_options *options)
{
    const struct preamble *preamble = &head->preamble;
    bool sigrok = preamble->writer == WRITER_SIGROK;
    struct ratio rate = !preamble->rate.num && sigrok ? options->rate : preamble->rate;
    time_list times = read_head(*axis, head);
    i128 first = times.count > 0 ? times.items[0] : 0;

    if (head->columns.multi_time) /* each time group may have a rate of its own */
        rate.num = 0;
    if (rate.num) {
        axis->timebase = source_sampled_timebase(head->name, rate, options, head->out);
        axis->per_picosecond = quotient_to_double(rate.num, (u128)rate.den * PICOSECONDS);
        if (sigrok)
            follow_sigrok(axis, rate, first);
        axis->rows_differ = preamble->writer == WRITER_DSVIEW;
        axis->time_error = error_of_times(axis, head->columns.time, first);
        axis->rate_error = axis->rows_differ ? 0 : PRINTING_ERROR;
        axis->sampled = fit_rate(axis, &times) || sigrok || axis->rows_differ;
        axis->row_a_sample &= !axis->rows_differ || times.count > 1000;
    }
    if (rate.num && !axis->sampled)
        chunk_writer_note(
            head->out,
            "%s: its times do not fit the rate that it states, %s, so they alone are used",
            head->name, units_hertz(quotient_to_double(rate.num, rate.den)).text);
    else if (!rate.num && sigrok)
        chunk_writer_note(
            head->out,
            "%s: sigrok cuts its times to whole units, so they may run slow; give --rate",
            head->name);
    else if (!rate.num)
        capture_ignore_rate(head->name, options, head->out);
    if (!axis->sampled) {
        tell_of_coarse_times(head, &times);
        /* 2^64 picoseconds are 213 days. */
        axis->tick_picoseconds =
            times.count > 0 && times.items[times.count - 1] - first > 10 * DAY ? 1000 : 1;
        axis->timebase =
            timebase_seconds(RATIO(1, (uint64_t)PICOSECONDS / axis->tick_picoseconds), 0);
    }
    free(times.items);
}

/* Rows, or a column of sample numbers. A unit of time, given for those, is their period. */
static void settle_counting(struct axis *axis, const struct table_head *head,
                            const struct source_options *options)
{
    struct source_options given = *options;
    struct ratio period;

    if (units_parse_time_unit(head->hints->values[HINT_TIME_UNIT], &period) && !given.rate.num)
        given.rate = RATIO(period.den, period.num);
    axis->unit = ONE_SECOND;
    axis->sampled = axis->counts = true;
    axis->per_picosecond = 1.0 / PICOSECONDS;
    axis->timebase = source_sampled_timebase(head->name, head->preamble.rate, &given, head->out);
    if (!axis->timebase.cycles &&
        decimal_scale(head->preamble.start, ONE_SECOND, 12, &axis->timebase.origin_num))
        axis->timebase.origin_den = PICOSECONDS;
}

static bool settle_calendar(struct axis *axis, const struct table_head *head, struct error *err)
{
    const struct columns *columns = &head->columns;
    const struct moment *date = &(columns->date ? columns->date : columns->time)->stats.moment;
    const char *order = head->hints->values[HINT_DATES];

    axis->calendar = true;
    axis->month_first = *order ? *order == 'm' : date->month_first;
    axis->order_is_open = !*order && date->doubtful;
    axis->hours_lead = decimal_to_double(axis->unit) >= 60;
    if (columns->time->stats.moment.two_parts && !columns->date && !axis->unit.digits)
        return FAIL(err,
                    "%s: its times, such as 12:30, may end in minutes or in seconds; give "
                    "--time-unit min or --time-unit s",
                    head->name);
    return true;
}

/* What a bare number counts, where neither the table nor the user says. */
static bool assume_unit(struct axis *axis, const struct table_head *head, struct error *err)
{
    static const char *const names[] = { "seconds", "milliseconds", "microseconds", "nanoseconds" };
    const struct preamble *preamble = &head->preamble;
    const struct column *time = head->columns.time;
    double least = time->stats.least;

    axis->unit = ONE_SECOND;
    if (preamble->writer == WRITER_SIGROK && preamble->rate.num) {
        for (uint64_t scale = 1;
             scale < UINT64_MAX / 1000 && ratio_compare(RATIO(scale, 1), preamble->rate) < 0;
             scale *= 1000)
            axis->unit.exponent -= 3;
        return true;
    }
    for (int power = 3; power <= 9; power += 3)
        if (least >= pow(10, 9 + power) && least < 4 * pow(10, 9 + power))
            axis->unit.exponent = -power;
    /* Fractions are of seconds by custom; whole numbers are as often of anything else. */
    if (time->stats.integers == time->stats.filled && time->stats.rises > 0 &&
        !axis->unit.exponent && (least < 1e9 || least >= 4e9))
        return FAIL(err,
                    "%s states no unit for the whole numbers in column \"%s\", its time; give "
                    "--time-unit, such as s, ms or 10ns",
                    head->name, columns_label(&head->columns, time).text);
    chunk_writer_note(head->out,
                      "%s states no unit for its times, so %s are taken; --time-unit gives another",
                      head->name, names[-axis->unit.exponent / 3]);
    return true;
}

/* A spreadsheet's date is a count of days: from 40,000 in 2009 to 55,000 in 2050. */
static bool may_be_serial_dates(const struct column *time)
{
    return time->stats.least > 40000 && time->stats.most < 55000 &&
           (strcasestr(time->title, "dat") || strcasestr(time->title, "stamp"));
}

static bool counts_samples(const struct axis *axis, const struct table_head *head,
                           const struct source_options *options)
{
    const struct column *time = head->columns.time;

    return !time || time->heading.kind == HEADING_INDEX ||
           (!axis->unit.digits && head->preamble.writer != WRITER_SIGROK &&
            (head->preamble.rate.num || options->rate.num) &&
            time->stats.integers == time->stats.filled &&
            (time->stats.unit_rises + 1 == time->stats.filled ||
             (options->rate.num && !*time->title)));
}

/*
 * SignalTap does not know its clock. Each row is a sample, and its times step by a period that was
 * typed in at the export, or else by 1 of some unit. --rate outranks that.
 */
static void settle_signaltap(struct axis *axis, struct table_head *head,
                             const struct source_options *options)
{
    struct axis bare = { .mark = axis->mark, .unit = ONE_SECOND };
    time_list times = read_head(bare, head);
    i128 step = least_step(&times);
    struct decimal period = axis->unit;
    struct ratio seconds;

    free(times.items);
    step = step ? step : PICOSECONDS;
    period.exponent -= 12;
    if (step != PICOSECONDS && !options->rate.num &&
        !__builtin_mul_overflow(period.digits, step, &period.digits) &&
        decimal_to_ratio(period, &seconds)) {
        head->preamble.rate = RATIO(seconds.den, seconds.num);
        settle_times(axis, head, options);
        return;
    }
    settle_counting(axis, head, options);
    axis->per_picosecond = 1 / (double)step;
    axis->from_zero = step != PICOSECONDS;
}

bool axis_settle(struct axis *axis, struct table_head *head, const struct source_options *options,
                 struct error *err)
{
    const struct column *time = head->columns.time;
    struct ratio unit;

    *axis = (struct axis){ .mark = (char)(time ? time->mark : '.') };
    if (units_parse_time_unit(head->hints->values[HINT_TIME_UNIT], &unit))
        axis->unit = decimal_from_seconds(unit);
    else if (time)
        axis->unit = time->heading.unit.digits ? time->heading.unit : head->preamble.unit;
    if (time && head->preamble.writer == WRITER_SIGNALTAP) {
        settle_signaltap(axis, head, options);
        return true;
    }
    if (counts_samples(axis, head, options)) {
        settle_counting(axis, head, options);
        return true;
    }
    if (time->stats.kinds[CELL_CALENDAR] > time->stats.kinds[CELL_NUMBER]) {
        if (!settle_calendar(axis, head, err))
            return false;
    } else if (!axis->unit.digits && time->stats.kinds[CELL_DURATION] == 0) {
        if (may_be_serial_dates(time))
            return FAIL(err,
                        "%s: \"%.60s\" may count days, as a spreadsheet's dates do; give "
                        "--time-unit 24h if so, and else --time-unit s",
                        head->name, time->title);
        if (!assume_unit(axis, head, err))
            return false;
    }
    settle_times(axis, head, options);
    return true;
}
