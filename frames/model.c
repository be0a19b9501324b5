#include "frames/model.h"

#include <math.h>
#include <string.h>

#include "frames/overview/overview.h"
#include "signals-lib/measurements/spectrum.h"

/* How much of a peak is left after each interval: the gain rises at once, and falls slowly. */
#define GAIN_KEPT 0.93
#define OUTSIDE_ONE_IN 20
#define MISSING_MAX (UINT64_C(1) << 20)

struct reading *reading_new(struct plan *plan)
{
    struct reading *reading = NEW(struct reading);

    reading->plan = plan;
    reading->tracked = measurement_of(plan)->against_time;
    reading->sums[0].class = reading->sums[1].class = records_of(plan);
    reading->series = memory_new(plan->columns.count, sizeof *reading->series);
    reading->series_count = plan->columns.count;
    if (records_of(plan)->type == RECORD_STATE)
        reading->states = memory_new(MODEL_STATES, sizeof *reading->states);
    return reading;
}

void reading_grow(struct reading *reading, const struct plan *plan)
{
    size_t count = plan->columns.count;

    for (size_t i = 0; plan->open && i < MIN(count, reading->series_count); i++)
        reading->plan->columns.items[i].gone = plan->columns.items[i].gone;
    if (count <= reading->series_count)
        return;
    if (plan != reading->plan) {
        plan_free(reading->plan);
        reading->plan = plan_copy(plan);
    }
    reading->series = memory_grow(reading->series, &(size_t){ reading->series_count }, count,
                                  sizeof *reading->series);
    for (; reading->series_count < count; reading->series_count++)
        if (reading->tracked)
            reading->series[reading->series_count].track = track_blank(
                reading->series_count > 0 ? &reading->series[0].track : NULL, reading->intervals);
}

void reading_replan(struct reading *reading, const struct plan *plan)
{
    plan_free(reading->plan);
    reading->plan = plan_copy(plan);
    reading_grow(reading, reading->plan);
}

void reading_free(struct reading *reading)
{
    if (!reading)
        return;
    for (size_t i = 0; i < reading->series_count; i++)
        track_free(&reading->series[i].track);
    for (size_t i = 0; i < 2; i++) {
        sum_clear(&reading->sums[i]);
        free(reading->words[i].values);
    }
    free(reading->series);
    free(reading->states);
    transfer_log_free(&reading->log);
    plan_free(reading->plan);
    free(reading);
}

static struct reading *copy_reading(const struct reading *reading)
{
    struct reading *copy = memory_copy(reading, sizeof *reading);
    size_t columns = reading->plan->columns.count;

    copy->plan = plan_copy(reading->plan);
    copy->log = transfer_log_copy(&reading->log);
    copy->series = memory_copy(reading->series, columns * sizeof *copy->series);
    for (size_t i = 0; i < columns; i++)
        copy->series[i].track = track_copy(&reading->series[i].track);
    for (size_t i = 0; i < 2; i++) {
        copy->sums[i] = (struct sum){ .class = reading->sums[i].class };
        sum_add(&copy->sums[i], &reading->sums[i].record, &(struct error){ 0 });
        copy->words[i].values =
            memory_copy(copy->words[i].values, copy->words[i].count * sizeof(struct word_tally));
    }
    if (reading->states)
        copy->states = memory_copy(reading->states, MODEL_STATES * sizeof *copy->states);
    return copy;
}

static void apply_counts(struct reading *reading, const struct record *record, uint64_t usual)
{
    for (size_t i = 0; i < reading->series_count; i++) {
        struct series *series = &reading->series[i];

        /* A recording's early intervals lack the signals that came later. */
        series->last = i < record->counts.count ? summary_of(record, i, usual) : reading->times[0];
        series->stale = record->counts.presences &&
                        series->last.covered + series->last.count.unknown == 0 &&
                        reading->intervals > 1;
        if (!record->counts.presences || !record->counts.presences[i].held)
            summary_add(&series->run, &series->last);
        for (size_t measure = 0; measure < MEASURES; measure++)
            series->gain[measure] =
                fmax(series->last.most[measure], series->gain[measure] * GAIN_KEPT);
        if (reading->tracked)
            track_add(&series->track, &series->last);
    }
}

static void rank_peak(struct reading *reading, struct elapsed peak)
{
    size_t place = reading->peak_count;

    for (; place > 0 && reading->peaks[place - 1].length < peak.length; place--)
        if (place < MODEL_PEAKS)
            reading->peaks[place] = reading->peaks[place - 1];
    if (place < MODEL_PEAKS)
        reading->peaks[place] = peak;
    reading->peak_count += reading->peak_count < MODEL_PEAKS;
}

static void apply_to_sums(struct reading *reading, const struct record *record)
{
    sum_clear(&reading->sums[0]);
    reading->sums[0] = (struct sum){ .class = reading->sums[1].class };
    for (size_t i = 0; i < 2; i++)
        sum_add(&reading->sums[i], record, &(struct error){ 0 });
    for (size_t i = 0; record->type == RECORD_SPECTRUM && i < SPECTRUM_BINS; i++)
        reading->gain = fmax(reading->gain, (double)record->spectrum.bins[i]);
    if (record->type == RECORD_SPECTRUM && record->spectrum.count > 0)
        rank_peak(reading, (struct elapsed){ record->spectrum.max, record->spectrum.max_at });
}

static void apply_words(struct reading *reading, const struct record *record)
{
    struct word_counts *last = &reading->words[0];
    uint64_t longest = 0;

    free(last->values);
    *last = (struct word_counts){ 0 };
    for (size_t i = 0; i < 2; i++)
        word_counts_add(&reading->words[i], record);
    for (size_t i = 0; i < last->count; i++) {
        reading->gain = fmax(reading->gain, (double)last->values[i].count);
        longest = MAX(longest, last->values[i].time);
    }
    reading->share_gain = fmax(reading->share_gain * GAIN_KEPT,
                               quotient_to_double(longest, MAX(last->total.time, 1)));
}

/* A recording that was continued has no intervals for the pause, but a history needs them. */
static void add_missing_intervals(struct reading *reading, uint64_t until)
{
    struct ratio interval = plan_record_interval(reading->plan);
    uint64_t from = reading->times[0].end;
    uint64_t missing =
        reading->intervals > 0 && interval.num > 0 && until > from
            ? MIN(ratio_floor(RATIO(interval.den, interval.num), until - from), MISSING_MAX)
            : 0;

    for (uint64_t i = 0; i < missing; i++)
        for (size_t column = 0; column < reading->plan->columns.count; column++)
            track_add(&reading->series[column].track,
                      &(struct summary){ .start = from + ratio_ceil(interval, i),
                                         .end = from + ratio_ceil(interval, i + 1) });
    reading->intervals += missing;
}

void reading_apply(struct reading *reading, const struct record *record)
{
    if (reading->intervals == 0 && record->clocked && record->span.end > record->span.start)
        reading->began_late = record->span.start > 0;
    if (record->type == RECORD_STATE) {
        struct state *state = &reading->states[reading->state_count++ % MODEL_STATES];
        size_t size = MIN(record->data.size, sizeof state->lines.high);

        state->tick = record->start;
        memcpy(state->lines.high, record->data.bytes, size);
        if (record->data.unknown)
            memcpy(state->lines.unknown, record->data.unknown, size);
        else
            memset(state->lines.unknown, 0, size);
        return;
    }

    if (records_of(reading->plan)->listed) {
        transfer_log_add(&reading->log, reading->plan, record);
        if (record->type == RECORD_TRANSFER || record->end <= reading->times[0].end)
            return;
    }

    uint64_t usual = reading->times[0].end - reading->times[0].start;

    if (reading->tracked)
        add_missing_intervals(reading, record->start);
    reading->intervals++;
    reading->times[0] =
        (struct summary){ .start = record->start, .end = record->end, .covered = record->covered };
    summary_add(&reading->times[1], &reading->times[0]);
    reading->gain *= GAIN_KEPT;
    if (record->type == RECORD_COUNTS)
        apply_counts(reading, record, usual);
    else if (record->type == RECORD_WORDS)
        apply_words(reading, record);
    else if (record->type != RECORD_TRAFFIC)
        apply_to_sums(reading, record);
}

void reading_fit_bins(struct reading *reading, const struct timebase *source)
{
    const struct plan *plan = reading->plan;
    struct spectrum *run = &reading->sums[1].record.spectrum;

    /* Only where every duration is still known, so that the new bins are exact too. */
    if (plan->display.kind == DISPLAY_SPECTRUM && !plan->display.options[DISPLAY_BIN] &&
        !plan->display.options[DISPLAY_BIN_START] && !spectrum_is_keyed(plan) &&
        !spectrum_is_of_duties(plan) && run->coarseness == 0 &&
        run->under + run->over > run->count / OUTSIDE_ONE_IN + 1)
        spectrum_choose_bins(run, plan_base(plan, source), true);
}

enum measure reading_measure(const struct reading *reading)
{
    return display_says(&reading->plan->display, DISPLAY_MEASURE, "pulses") ? MEASURE_PULSES
                                                                            : MEASURE_DUTY;
}

size_t reading_find_column(const struct reading *reading, const char *name)
{
    for (size_t i = 0; reading && i < reading->plan->columns.count; i++)
        if (strcmp(reading->plan->columns.items[i].name, name) == 0)
            return i;
    return SIZE_MAX;
}

struct record reading_state(const struct reading *reading, uint64_t index)
{
    const struct state *state = &reading->states[index % MODEL_STATES];

    return (struct record){ .type = RECORD_STATE,
                            .start = state->tick,
                            .end = state->tick,
                            .data = { state->lines.high, sizeof state->lines.high,
                                      state->lines.unknown } };
}

struct model *model_new(const char *source, const struct source_info *info)
{
    struct model *model = NEW(struct model);

    model->source = memory_text(source);
    model->info = *info;
    model->info.cycle_times = cycle_times_share(info->cycle_times);
    model->info.format = model->info.displays = "";
    return model;
}

struct model *model_copy(const struct model *model)
{
    struct model *copy = model_new(model->source, &model->info);

    copy->status = model->status;
    copy->overview = overview_copy(model->overview);
    copy->gaps = model->gaps;
    copy->gap_ticks = model->gap_ticks;
    for (size_t i = 0; i < model->readings.count; i++)
        ARRAY_PUSH(copy->readings, copy_reading(model->readings.items[i]));
    return copy;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->readings.count; i++)
        reading_free(model->readings.items[i]);
    free(model->readings.items);
    overview_free(model->overview);
    free(model->source);
    cycle_times_free(model->info.cycle_times);
    free(model);
}

struct reading *model_find(const struct model *model, enum display_kind kind, size_t index)
{
    for (size_t i = 0; i < model->readings.count; i++)
        if (model->readings.items[i]->plan->display.kind == kind && index-- == 0)
            return model->readings.items[i];
    return NULL;
}

static bool measure_alike(const struct display *a, const struct display *b)
{
    bool alike = a->signals.count == b->signals.count;

    for (size_t i = 0; alike && i < a->signals.count; i++)
        alike = strcmp(a->signals.items[i], b->signals.items[i]) == 0;
    for (enum display_option i = 0; alike && i < DISPLAY_OPTIONS; i++)
        alike = display_option_table[i].effect != EFFECT_SUBJECT || display_option_agrees(a, b, i);
    return alike;
}

size_t model_find_display(const struct model *model, const struct display *display)
{
    const struct reading *reading = NULL;
    size_t found = SIZE_MAX;

    for (size_t i = 0; (reading = model_find(model, display->kind, i)); i++)
        found = measure_alike(&reading->plan->display, display) ? i : found;
    return display->signals.count > 0 ? found : SIZE_MAX;
}

void model_apply(struct model *model, const struct record *record)
{
    if (record->type == RECORD_STATUS)
        model->status = record->status;
    if (record->type == RECORD_GAP) {
        model->gaps++;
        model->gap_ticks += record->end - record->start;
    }
    for (size_t i = 0; record_is_result(record) && i < model->readings.count; i++)
        if (model->readings.items[i]->plan->unit == record->unit)
            reading_apply(model->readings.items[i], record);
}
