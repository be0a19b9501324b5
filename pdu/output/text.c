/*
 * The text output: each result as its display frame. On a terminal, the frame of a source that
 * runs in real time is drawn over the one before, as top does.
 */
#include "base/text.h"
#include "base/date.h"
#include "frames/displays/transfer_listing.h"
#include "frames/picture.h"
#include "pdu/output/messages.h"
#include "pdu/output/output.h"
#include "signals-lib/sensors.h"

enum { PLAIN_WIDTH = 80, WIDTH_MIN = 60, WIDTH_MAX = 140 };

struct printer {
    struct model *model;
    struct transfer_listing *listings[2]; /* the second for displays with their own clock */
    struct transfer_listing *headed;      /* its heading is the last that was printed; or NULL */
    int width, height;
    bool redraws;
    size_t rows_shown;      /* by the last frame, if the next is to replace it */
    uint64_t messages_seen; /* a later one stands under that frame, and must stay */
    uint64_t utc_ns;        /* of the last result, if the output is dated */
    bool printed;
    uint64_t states_printed[PLAN_UNITS];
};

int output_text_width(const struct output *output, int *height)
{
    int width = PLAIN_WIDTH;

    terminal_size(output->fd, &width, height);
    return CLAMP(width, WIDTH_MIN, WIDTH_MAX);
}

/* A whole design's results are printed as they come, and nothing is kept of them. */
static bool is_long(const struct plan *plan)
{
    return plan_has_lines(plan) && !measurement_of(plan)->against_time &&
           plan->columns.count > PICTURE_SHEET;
}

/* Transfers are printed as they come, so a picture has only their totals. */
static void add_reading(struct printer *printer, const struct plan *plan)
{
    struct reading *reading = reading_new(plan_copy(plan));

    ARRAY_PUSH(printer->model->readings, reading);
    reading->log.forgets = true;
    if (records_of(plan)->listed)
        transfer_listing_meet(printer->listings[plan_is_clocked(plan)], plan);
}

static void begin(struct output *output, struct plan *const *plans, size_t count)
{
    struct printer *printer = output->state = NEW(struct printer);

    printer->model = model_new(output->source, output->info);
    printer->width = output_text_width(output, &printer->height);
    printer->redraws = printer->height > 0 && output->info->kind != SOURCE_FILE && count == 1;
    printer->listings[0] =
        transfer_listing_new(&printer->model->info.timebase, terminal_is_ascii(), &output->text);
    printer->listings[1] =
        transfer_listing_new(&timebase_cycles, terminal_is_ascii(), &output->text);
    for (size_t i = 0; i < count; i++)
        if (!is_long(plans[i]))
            add_reading(printer, plans[i]);
}

static void print_frame(struct output *output, const struct reading *reading, bool whole_run)
{
    struct printer *printer = output->state;
    struct buffer *text = &output->text;
    uint64_t *states_printed = &printer->states_printed[reading->plan->unit];
    uint64_t utc_ns = reading->tracked || reading->states ? 0 : printer->utc_ns;
    size_t rows = 0;

    printer->headed = NULL;
    if (printer->rows_shown > 0 && messages_count() == printer->messages_seen)
        buffer_printf(text, "\r\033[%zuA\033[J", printer->rows_shown);
    else if (printer->printed)
        buffer_add_text(text, "\n");

    size_t start = text->size;

    if (utc_ns && !whole_run)
        buffer_printf(text, "From %s\n", date_utc(utc_ns, 3).text);
    picture_print(printer->model, reading,
                  (struct view){ .whole_run = whole_run, .first = *states_printed }, printer->width,
                  terminal_is_ascii(), text);
    for (size_t i = start; i < text->size; i++)
        rows += text->bytes[i] == '\n';
    printer->printed = true;
    *states_printed = reading->state_count;
    printer->rows_shown =
        printer->redraws && !reading->states && rows < (size_t)printer->height ? rows : 0;
    printer->messages_seen = messages_count();
}

static void print_sheet(struct output *output, struct plan part, struct record record, size_t first)
{
    const struct printer *printer = output->state;
    struct view view = { .first = first, .total = part.columns.count };

    part.columns.items += first;
    part.columns.count = MIN(part.columns.count - first, PICTURE_SHEET);
    part.nodes.count = 0;
    record.counts.lines += first;
    record.counts.presences = record.counts.presences ? record.counts.presences + first : NULL;
    record.counts.count = MIN(record.counts.count - first, PICTURE_SHEET);

    struct reading *reading = reading_new(plan_copy(&part));

    reading_apply(reading, &record);
    picture_print(printer->model, reading, view, printer->width, terminal_is_ascii(),
                  &output->text);
    reading_free(reading);
    output_relieve(output);
}

static void print_long(struct output *output, struct plan plan, const struct record *record)
{
    struct printer *printer = output->state;
    struct reading toggles = {
        .plan = &plan,
        .intervals = 1,
        .times = { { .start = record->start, .end = record->end, .covered = record->covered } },
        .lines = record->counts.lines,
    };

    plan.columns.count = MIN(plan.columns.count, record->counts.count);
    buffer_add_text(&output->text, printer->printed ? "\n" : "");
    printer->printed = true;
    printer->headed = NULL;
    printer->rows_shown = 0;
    if (measurement_of(&plan)->plain_only)
        picture_print(printer->model, &toggles, (struct view){ 0 }, printer->width,
                      terminal_is_ascii(), &output->text);
    else
        for (size_t first = 0; first < plan.columns.count; first += PICTURE_SHEET)
            print_sheet(output, plan, *record, first);
}

/* A diskette that is being recorded may bring a display that was not there at the beginning. */
static const struct reading *reading_of(struct printer *printer, const struct plan *plan)
{
    struct model *model = printer->model;

    for (size_t i = 0; i < model->readings.count; i++) {
        if (model->readings.items[i]->plan->unit == plan->unit) {
            reading_grow(model->readings.items[i], plan);
            return model->readings.items[i];
        }
    }
    add_reading(printer, plan);
    return model->readings.items[model->readings.count - 1];
}

static void list_transfer(struct output *output, const struct plan *plan,
                          const struct record *record)
{
    struct printer *printer = output->state;
    struct transfer_listing *listing = printer->listings[plan_is_clocked(plan)];

    if (printer->headed != listing) {
        if (printer->headed)
            transfer_listing_pass(printer->headed, TICK_NEVER);
        buffer_add_text(&output->text, printer->printed ? "\n" : "");
        transfer_listing_add_heading(listing);
    }
    printer->headed = listing;
    printer->printed = true;
    printer->rows_shown = 0;
    transfer_listing_take(listing, plan, record);
}

static void pass(struct output *output, uint64_t tick)
{
    const struct printer *printer = output->state;

    transfer_listing_pass(printer->listings[0], tick);
    if (tick == TICK_NEVER)
        transfer_listing_pass(printer->listings[1], tick);
}

static void take(struct output *output, const struct plan *plan, const struct record *record)
{
    struct printer *printer = output->state;

    if (plan && is_long(plan)) {
        print_long(output, *plan, record);
        return;
    }

    const struct reading *reading = plan ? reading_of(printer, plan) : NULL;

    model_apply(printer->model, record);
    if (!plan) {
        pass(output, TICK_NEVER);
        record_note_gap(record, output->info, output->notes);
        return;
    }
    printer->utc_ns =
        output_utc_ns(output, plan_base(plan, &output->info->timebase), record->start);
    if (record->type == RECORD_TRANSFER)
        list_transfer(output, plan, record);
    if (records_of(plan)->listed)
        return;
    if (reading->states ? reading->state_count - printer->states_printed[plan->unit] == MODEL_STATES
                        : !reading->tracked || printer->redraws)
        print_frame(output, reading, false);
}

static void remark(struct output *output, const struct remark *remark)
{
    struct printer *printer = output->state;
    struct buffer *text = &output->text;
    struct label time = terminal_label(output_moment(output, remark->tick));

    buffer_printf(text, "%s%s at %s: ", printer->printed ? "\n" : "",
                  remark->title ? "Frame kept" : "Alert", time.text);
    if (remark->title) {
        text_add_safe(text, remark->title, false);
        buffer_add_text(text, "\n");
    }
    text_add_safe(text, remark->text, remark->title != NULL);
    if (text->bytes[text->size - 1] != '\n')
        buffer_add_text(text, "\n");
    printer->printed = true;
    printer->rows_shown = 0;
}

static void end(struct output *output)
{
    struct printer *printer = output->state;

    pass(output, TICK_NEVER);
    for (size_t i = 0; i < printer->model->readings.count; i++) {
        const struct reading *reading = printer->model->readings.items[i];

        if (records_of(reading->plan)->listed)
            print_frame(output, reading, true);
        else if (reading->states
                     ? reading->state_count > printer->states_printed[reading->plan->unit] ||
                           reading->state_count == 0
                     : reading->tracked && !printer->redraws)
            print_frame(output, reading, false);
        if (reading->plan->interval.num != 0 && reading->intervals > 0 &&
            results_have_of_run(reading->plan))
            print_frame(output, reading, true);
    }
}

static void free_printer(struct output *output)
{
    struct printer *printer = output->state;

    if (printer) {
        for (size_t i = 0; i < COUNT_OF(printer->listings); i++)
            transfer_listing_free(printer->listings[i]);
        model_free(printer->model);
    }
    free(printer);
}

static void describe(struct output *output, const struct probes *probes)
{
    const struct source_info *info = output->info;
    const struct timebase *base = &info->timebase;
    uint64_t count = probes_pin_count(probes);

    for (size_t i = 0; i < probes_entry_count(probes); i++)
        count += !probes_is_gone(probes, i) &&
                 !(1U << probes_entry(probes, i)->kind & (PROBE_WIRES | 1U << PROBE_NUMBER));

    text_add_safe(&output->text, output->source, false);
    buffer_add_text(&output->text, text_ends_with(output->source, ":") ? " " : ": ");
    text_add_safe(&output->text, info->format, false);
    buffer_printf(&output->text, ", %s probe%s", units_grouped(count).text, count == 1 ? "" : "s");
    if (!base->cycles && info->sampled)
        buffer_printf(&output->text, ", sampled at %s",
                      units_hertz(1 / timebase_length(base, 1)).text);
    else if (!base->cycles)
        buffer_printf(&output->text, ", in ticks of %s",
                      terminal_label(timebase_label(base, timebase_length(base, 1), 6)).text);
    if (info->length != TICK_NEVER)
        buffer_printf(
            &output->text, ", %s long",
            terminal_label(timebase_label(base, timebase_length(base, info->length), 7)).text);
    if (base->origin_num != 0)
        buffer_printf(&output->text, ", from %s",
                      terminal_label(timebase_label(base, timebase_time(base, 0), 7)).text);
    if (info->kind == SOURCE_FILE && info->utc_ns)
        buffer_printf(&output->text, ", from %s", date_utc(info->utc_ns, 0).text);
    buffer_add_text(&output->text, "\n\n");
}

/* Names stand in columns, in their order across the page; a vector is one name with its range. */
static void list(struct output *output, const struct probes *probes)
{
    static const char *const remarks[PROBE_KINDS] = { [PROBE_NUMBER] = " (not a wire)",
                                                      [PROBE_SENSOR] = " (sensor)",
                                                      [PROBE_DURATIONS] = " (durations)",
                                                      [PROBE_ACTUATOR] = " (actuator)" };
    struct buffer name = { 0 };
    struct buffer safe = { 0 };
    int height = 0;
    int width = output_text_width(output, &height);
    int widest = 1;
    ARRAY(size_t) present = { 0 };

    for (size_t entry = 0; entry < probes_entry_count(probes); entry++)
        if (output_lists(output, probes, entry))
            ARRAY_PUSH(present, entry);

    size_t count = present.count;

    describe(output, probes);
    for (size_t step = 0; step < 2 * count; step++) {
        size_t place = step < count ? step : step - count;
        size_t entry = present.items[place];
        const struct probe *probe = probes_entry(probes, entry);
        const char *remark = probe->is_text ? " (text)" : remarks[probe->kind];

        safe.size = 0;
        text_add_safe(&safe, probe->is_text ? probe->name : probes_entry_name(probes, entry, &name),
                      false);
        buffer_add_text(&safe, remark ? remark : "");
        if (probes_entry(probes, entry)->kind == PROBE_REAL)
            buffer_printf(&safe, " (analog%s)", sensors_range(probes_entry(probes, entry)).text);

        int used = text_width(buffer_text(&safe));
        size_t across = (size_t)MAX(width / (widest + 2), 1);
        bool last = place % across == across - 1 || place == count - 1;

        if (step < count)
            widest = MAX(widest, used);
        else
            buffer_printf(&output->text, "  %s%*s", buffer_text(&safe), last ? 0 : widest - used,
                          last ? "\n" : "");
        output_relieve(output);
    }
    buffer_free(&name);
    buffer_free(&safe);
    free(present.items);
}

const struct output_class text_output = {
    .format = "text",
    .begin = begin,
    .take = take,
    .remark = remark,
    .pass = pass,
    .end = end,
    .list = list,
    .free = free_printer,
};
