/* Spectrum: pulse widths, periods or delays, in 32 bins and as statistics. */
#include "signals-lib/planner.h"
#include "signals-lib/results/body.h"
#include "signals-lib/results/result.h"
#include "signals-lib/results/sum.h"
#include "signals-lib/sensors.h"

static bool check(const struct display *display, struct error *err)
{
    char *const *given = display->options;

    if (given[DISPLAY_PERIOD] && given[DISPLAY_TO])
        return FAIL(err, "--period and --to time different things; give one of them");
    return !given[DISPLAY_PAIR] || given[DISPLAY_TO] || FAIL(err, "--pair needs --to SIGNAL");
}

/* A timer's spectrum is of its durations. */
static bool add_argument(struct planner *planner, const char *text)
{
    const struct probe *each = scope_find_companion(planner->scope, text, PROBE_EACH_SUFFIX);
    char *const *given = planner->plan->display.options;
    struct node_word value = { .width = 1 };

    planner->plan->durations = each != NULL;
    if (each && (given[DISPLAY_PERIOD] || given[DISPLAY_TO]))
        return FAIL(planner->err,
                    "\"%.200s\" is a timer, which has durations but no edges; leave out --%s", text,
                    given[DISPLAY_TO] ? "to" : "period");
    if (each)
        value.bits[0] = sensors_connect(planner->circuit, each);
    return (each || compiler_signal(planner->compiler, text, value.bits, planner->err)) &&
           planner_add_column(planner, text, &value);
}

static bool parse_bins(const struct display *display, const struct timebase *base,
                       struct ratio *start, struct ratio *bin, struct error *err)
{
    return plan_option_time(display, DISPLAY_BIN_START, base, start, err) &&
           plan_option_time(display, DISPLAY_BIN, base, bin, err);
}

static bool emit(struct planner *planner, struct buffer *code)
{
    const struct display *display = &planner->plan->display;
    uint16_t from = planner->plan->nodes.items[0];
    uint16_t to = ISA_LOW;
    struct ratio start = { 0, 1 };
    struct ratio bin = { 0, 1 };
    enum isa_opcode opcode = display->options[DISPLAY_PERIOD] ? ISA_PERIODS : ISA_WIDTHS;

    if (!planner_option_signal(planner, DISPLAY_TO, &to) ||
        !parse_bins(display, &planner->scope->timebase, &start, &bin, planner->err))
        return false;
    if (display->options[DISPLAY_TO])
        opcode = display_says(display, DISPLAY_PAIR, "fifo") ? ISA_QUEUE : ISA_DELAYS;
    if (planner->plan->durations)
        opcode = ISA_DURATIONS;
    instruction_encode(
        code, &(struct instruction){ .opcode = opcode, .arg = { planner->plan->unit, from, to } });
    if (display->options[DISPLAY_BIN] || display->options[DISPLAY_BIN_START])
        EMIT(code, BINS, planner->plan->unit, start.num, start.den, bin.num, bin.den);
    if (opcode == ISA_DELAYS && !display->options[DISPLAY_PAIR])
        EMIT(code, OVERLAPS, planner->plan->unit);
    return true;
}

enum { BIN_START, BIN_WIDTH };

static struct field_value get_bin(const struct result *result, size_t which)
{
    const struct spectrum *spectrum = result->data;
    struct ratio ticks = which == BIN_START ? spectrum->bin_start : spectrum->bin;

    return ticks.num || which == BIN_START ? FIELD_RATIO(ticks.num, ticks.den) : FIELD_NULL;
}

static struct field_value get_bins(const struct result *result, size_t count)
{
    const struct spectrum *spectrum = result->data;

    return (struct field_value){ .num = count, .den = 1, .counts = spectrum->bins };
}

static struct field_value get_recorded(const struct result *result, size_t offset)
{
    struct field_value value = field_at(result, offset);

    return value.num != SPECTRUM_UNRECORDED ? value : FIELD_NULL;
}

static struct field_value get_statistic(const struct result *result, size_t offset)
{
    return result->record->spectrum.count ? field_at(result, offset) : FIELD_NULL;
}

static struct field_value get_min_at(const struct result *result, size_t offset)
{
    return result->record->spectrum.count ? get_recorded(result, offset) : FIELD_NULL;
}

enum { WORST_LENGTH, WORST_BEGAN };

static struct field_value get_worst(const struct result *result, size_t which)
{
    struct elapsed worst;

    if (!spectrum_worst(result->data, &worst))
        return FIELD_NULL;
    if (which == WORST_BEGAN)
        return FIELD_WHOLE(worst.began);

    /* Unlike `open`, `strays` stays unrecorded in a sum of old intervals and new ones. */
    bool old = result->record->spectrum.strays == SPECTRUM_UNRECORDED;

    return (struct field_value){ worst.length, 1, .partial = old && !result->plan->durations };
}

static struct field_value get_open_for(const struct result *result, size_t unused)
{
    const struct open_durations *open = &result->record->spectrum.open;

    (void)unused;
    return open->count == 0 || open->count == SPECTRUM_UNRECORDED ? FIELD_NULL
                                                                  : FIELD_WHOLE(open->age);
}

static struct field_value get_measure(const struct result *result, size_t unused)
{
    char *const *given = result->plan->display.options;

    (void)unused;
    return FIELD_STRING(given[DISPLAY_TO]         ? "delays"
                        : given[DISPLAY_PERIOD]   ? "periods"
                        : result->plan->durations ? "durations"
                                                  : "widths");
}

static struct field_value get_mean(const struct result *result, size_t unused)
{
    const struct spectrum *spectrum = result->data;

    (void)unused;
    return FIELD_RATIO(spectrum->sum, spectrum->count);
}

static struct field_value get_deviation(const struct result *result, size_t unused)
{
    const struct spectrum *spectrum = result->data;

    (void)unused;
    return spectrum->count ? FIELD_DOUBLE(spectrum_deviation(spectrum)) : FIELD_NULL;
}

static struct field_value get_percentile(const struct result *result, size_t thousandths)
{
    const struct spectrum *spectrum = result->data;

    return spectrum->count ? FIELD_WHOLE(spectrum_percentile(spectrum, (unsigned)thousandths))
                           : FIELD_NULL;
}

#define AT(member) offsetof(struct spectrum, member)
#define ITEM(index) "json_extract(body, '$[" #index "]')"
#define SECONDS " * num / den"
#define IF_ANY(sql) "CASE WHEN " ITEM(0) " THEN " sql " END"
#define IF_RECORDED(index) "nullif(" ITEM(index) ", 0) - 1"
#define UNFINISHED_SQL "ifnull(max(" ITEM(19) ", " ITEM(20) "), 0)"
#define WORST_SQL \
    "CASE WHEN " ITEM(0) " OR " UNFINISHED_SQL " THEN max(" ITEM(2) ", " UNFINISHED_SQL ") END"

static const struct field fields[] = {
    { "bin_start", FIELD_LENGTH, get_bin, BIN_START, .sql = ITEM(7) SECONDS " / " ITEM(8) },
    { "bin", FIELD_LENGTH, get_bin, BIN_WIDTH,
      .sql = "nullif(" ITEM(9) ", 0)" SECONDS " / " ITEM(10) },
    { "bins", FIELD_COUNTS, get_bins, SPECTRUM_BINS, .sql = ITEM(14) },
    { "under", FIELD_COUNT, field_at, AT(under), .sql = ITEM(11), .grows = true, .of_work = true },
    { "over", FIELD_COUNT, field_at, AT(over), .sql = ITEM(12), .grows = true, .of_work = true },
    { "count", FIELD_COUNT, field_at, AT(count), .sql = ITEM(0), .grows = true, .compared = true },
    { "min", FIELD_LENGTH, get_statistic, AT(min), .sql = IF_ANY(ITEM(1) SECONDS) },
    { "max", FIELD_LENGTH, get_worst, WORST_LENGTH, WORST_SQL SECONDS, "duration_max_*",
      .help = "Longest duration of the last interval, finished or not.", .compared = true },
    { "mean", FIELD_LENGTH, get_mean, .sql = ITEM(4) SECONDS " / " ITEM(0), .compared = true },
    { "stddev", FIELD_SPREAD, .get = get_deviation },
    { "p50", FIELD_LENGTH, get_percentile, 500, .metric = "duration_p50_*",
      .help = "Median duration of the last interval.", .compared = true },
    { "p99", FIELD_LENGTH, get_percentile, 990, .metric = "duration_p99_*",
      .help = "99th percentile of the durations of the last interval.", .compared = true },
    { "p999", FIELD_LENGTH, get_percentile, 999, .metric = "duration_p999_*",
      .help = "99.9th percentile of the durations of the last interval." },
    { "max_at", FIELD_MOMENT, get_worst, .argument = WORST_BEGAN },
    { "overruns", FIELD_COUNT, field_at, .argument = AT(overruns), .grows = true, .compared = true,
      .of_work = true },
    { "strays", FIELD_COUNT, get_recorded, AT(strays), .sql = IF_RECORDED(16), .grows = true },
    { "open", FIELD_COUNT, get_recorded, AT(open.count), IF_RECORDED(17), "durations_open",
      .help = "Durations that were still running at the end of the last interval.",
      .compared = true, .of_work = true },
    { "open_for", FIELD_LENGTH, get_open_for,
      .sql = "CASE WHEN " ITEM(17) " > 1 THEN " ITEM(18) SECONDS " END" },
    { "max_finished", FIELD_LENGTH, get_statistic, AT(max), .sql = IF_ANY(ITEM(2) SECONDS) },
    { "min_at", FIELD_MOMENT, get_min_at, .argument = AT(min_at) },
    { "p90", FIELD_LENGTH, get_percentile, .argument = 900 },
    { "p95", FIELD_LENGTH, get_percentile, .argument = 950 },
    { "measures", FIELD_TEXT, .get = get_measure },
    { 0 },
};

static void point_at(struct elapsed duration, const char *which, const struct record *record,
                     struct occurrence *out)
{
    out->time = (struct time_range){ duration.began, duration.began + duration.length };
    out->filed = MIN(out->time.end, record->end - 1);
    out->pinpointed = true;
    out->which = which;
}

/* A statistic that is too high points to the longest duration, and one too low to the shortest. */
static void pinpoint(const struct result *result, const struct field *field, bool high,
                     struct occurrence *out)
{
    const struct record *record = result->record;
    const struct spectrum *spectrum = &record->spectrum;
    bool of_open = field->get == get_open_for ||
                   (field->get == get_recorded && field->argument == AT(open.count));
    bool extreme = field->get == get_statistic;
    struct elapsed worst;

    if (field->get == get_worst && spectrum_worst(spectrum, &worst)) {
        point_at(worst, NULL, record, out);
        out->unfinished = field->type == FIELD_LENGTH && spectrum_is_unfinished(spectrum);
    } else if (of_open && get_open_for(result, 0).den != 0) {
        uint64_t age = MIN(spectrum->open.age, record->end);

        point_at((struct elapsed){ age, record->end - age }, "the oldest", record, out);
    } else if (spectrum->count == 0 ||
               (field->type != FIELD_LENGTH && field->type != FIELD_SPREAD)) {
        return;
    } else if (extreme ? field->argument == AT(max) : high) {
        point_at((struct elapsed){ spectrum->max, spectrum->max_at },
                 extreme ? NULL : "the longest", record, out);
    } else if (spectrum->min_at != SPECTRUM_UNRECORDED) {
        point_at((struct elapsed){ spectrum->min, spectrum->min_at },
                 extreme ? NULL : "the shortest", record, out);
    }
}

static bool is_idle(const struct result *result)
{
    const struct spectrum *spectrum = result->data;

    return !spectrum_worst(spectrum, &(struct elapsed){ 0 }) && spectrum->overruns == 0;
}

static const struct result_type spectrum_type = {
    .name = "spectrum",
    .fields = fields,
    .one_a_column = true,
    .is_idle = is_idle,
    .pinpoint = pinpoint,
    .sql_columns =
        "start length signal count min mean max bin_start bin bins under over covered display",
    .sql_from = "timed t CROSS JOIN columns c\n"
                "  WHERE kind = 'spectrum' AND c.display = t.display AND place = 0",
};

static void each(struct result *result, result_visitor *visit, void *context)
{
    result->data = &result->record->spectrum;
    visit(context, result);
}

/* Stored as one more, so that 0 stands for what was never recorded. */
#define BODY_RECORDED(field) ((field) = (uint64_t)body_number(body, (field) + 1) - 1)

/* Formats 1 and 2 end with a fine histogram of numbered buckets, 128 an octave. */
static void read_old_ending(struct body *body, struct spectrum *spectrum)
{
    enum { OCTAVE_BITS = 7, BUCKETS = (65 - OCTAVE_BITS) << OCTAVE_BITS };

    body_tallies(body, &spectrum->fine, &spectrum->fine_count, BUCKETS - 1);
    for (size_t i = 0; !body->failed && i < spectrum->fine_count; i++) {
        uint64_t number = spectrum->fine[i].value;
        uint64_t shift = MAX(number >> OCTAVE_BITS, 1) - 1;

        spectrum->fine[i].value = (number - (shift << OCTAVE_BITS)) << shift;
    }
    spectrum->coarseness = 63 - OCTAVE_BITS;
    spectrum->strays = spectrum->min_at = spectrum->open.count = SPECTRUM_UNRECORDED;
}

static void code_ending(struct body *body, struct spectrum *spectrum)
{
    BODY_FIELD(spectrum->coarseness);
    BODY_RECORDED(spectrum->strays);
    BODY_RECORDED(spectrum->open.count);
    BODY_FIELD(spectrum->open.age);
    BODY_FIELD(spectrum->open.longest.length);
    BODY_FIELD(spectrum->cut.length);
    BODY_FIELD(spectrum->open.longest.began);
    BODY_FIELD(spectrum->cut.began);
    BODY_RECORDED(spectrum->min_at);
    BODY_FIELD(spectrum->overlap_at);
    BODY_FIELD(spectrum->continues);
    BODY_FIELD(spectrum->cut_by_unknown);
    body_tallies(body, &spectrum->fine, &spectrum->fine_count, UINT64_MAX);
    body->failed |= spectrum->coarseness > SPECTRUM_COARSEST;
}

static void code(struct body *body, const struct plan *plan, struct record *record)
{
    struct spectrum *spectrum = &record->spectrum;

    (void)plan;
    if (!body->out)
        *spectrum = (struct spectrum){ 0 };
    BODY_FIELD(spectrum->count);
    BODY_FIELD(spectrum->min);
    BODY_FIELD(spectrum->max);
    BODY_FIELD(spectrum->max_at);
    BODY_FIELD(spectrum->sum);
    BODY_FIELD(spectrum->squares);
    BODY_FIELD(spectrum->squares_carry);
    BODY_FIELD(spectrum->bin_start.num);
    BODY_FIELD(spectrum->bin_start.den);
    BODY_FIELD(spectrum->bin.num);
    BODY_FIELD(spectrum->bin.den);
    BODY_FIELD(spectrum->under);
    BODY_FIELD(spectrum->over);
    BODY_FIELD(spectrum->overruns);
    body_open(body);
    for (size_t i = 0; i < SPECTRUM_BINS; i++)
        BODY_FIELD(spectrum->bins[i]);
    body_close(body);
    if (body_is_at_array(body))
        read_old_ending(body, spectrum);
    else
        code_ending(body, spectrum);
    body->failed |= spectrum->bin_start.den == 0 || spectrum->bin.den == 0;
}

/* In a sum, the bins' start or width is 0/0 until the display or a part has settled it. */
static bool begin(struct sum *sum, const struct display *display, const struct timebase *base,
                  struct error *err)
{
    struct spectrum *total = &sum->record.spectrum;

    return parse_bins(display, base, &total->bin_start, &total->bin, err);
}

static bool is_settled_otherwise(struct ratio settled, struct ratio other)
{
    return settled.den != 0 && ratio_compare(settled, other) != 0;
}

static bool has_same_bins(const struct spectrum *total, const struct spectrum *part)
{
    return part->count == 0 || !(is_settled_otherwise(total->bin, part->bin) ||
                                 is_settled_otherwise(total->bin_start, part->bin_start));
}

/* A sum that was begun puts up with any bins, and loses nothing where it has every duration. */
static bool is_exact(const struct sum *sum, const struct record *part)
{
    return has_same_bins(&sum->record.spectrum, &part->spectrum) ||
           (sum->display && part->spectrum.coarseness == 0);
}

/* Each sender's intervals follow each other, and what they all leave open adds up. */
static void merge_sent(struct sum *sum, const struct spectrum *part, const struct record *record)
{
    struct spectrum *total = &sum->record.spectrum;
    size_t place = 0;

    while (place < sum->senders.count && sum->senders.items[place].id != sum->sender)
        place++;
    /* A node may go away between two sums, and leave its durations cut off. */
    if (sum->senders.count == 0)
        total->continues = part->continues && !sum->display;
    if (place == sum->senders.count)
        ARRAY_PUSH(sum->senders, { .id = sum->sender });

    struct sum_sender *senders = sum->senders.items;

    total->open = senders[place].open;
    spectrum_merge(total, part, record->start == senders[place].end);
    senders[place] = (struct sum_sender){ sum->sender, record->end, part->open };
    total->open = (struct open_durations){ 0 };
    for (size_t i = 0; i < sum->senders.count; i++)
        open_durations_add(&total->open, &senders[i].open);
    sum->record.end = record->end;
}

static bool add(struct sum *sum, const struct record *record, struct error *err)
{
    struct spectrum *total = &sum->record.spectrum;
    struct spectrum part = record->spectrum;

    (void)err;
    if (total->bin.den == 0 && part.bin.num != 0)
        total->bin = part.bin;
    if (total->bin_start.den == 0 && total->bin.den != 0)
        total->bin_start = part.bin_start;

    bool rebins = total->bin.den != 0 && !has_same_bins(total, &part);

    if (rebins)
        spectrum_rebin(&part, total->bin_start, total->bin);
    part.bin_start = total->bin_start;
    part.bin = total->bin;
    merge_sent(sum, &part, record);
    /* The bins that one node chose may miss the durations of another. */
    if (rebins && sum->display && !sum->display->options[DISPLAY_BIN] &&
        total->under + total->over > total->count / 20)
        spectrum_choose_bins(total, sum->base, !sum->display->options[DISPLAY_BIN_START]);
    return true;
}

static void finish(struct sum *sum, struct record *out)
{
    (void)sum;
    out->spectrum.bin_start.den = MAX(out->spectrum.bin_start.den, 1);
    out->spectrum.bin.den = MAX(out->spectrum.bin.den, 1);
}

static void clear(struct sum *sum)
{
    struct spectrum *total = &sum->record.spectrum;

    free(total->fine);
    free(sum->senders.items);
    memset(&sum->senders, 0, sizeof sum->senders);
    *total = (struct spectrum){ .bin_start = total->bin_start, .bin = total->bin };
}

static void move(struct record *record, tick_map *map, const void *context)
{
    struct spectrum *spectrum = &record->spectrum;

    if (spectrum->count > 0)
        spectrum->max_at = map(context, spectrum->max_at);
    if (spectrum->count > 0 && spectrum->min_at != SPECTRUM_UNRECORDED)
        spectrum->min_at = map(context, spectrum->min_at);
    if (spectrum->open.longest.length > 0)
        spectrum->open.longest.began = map(context, spectrum->open.longest.began);
    if (spectrum->cut.length > 0)
        spectrum->cut.began = map(context, spectrum->cut.began);
    if (spectrum->overlap_at > 0)
        spectrum->overlap_at = MAX(map(context, spectrum->overlap_at), 1);
}

static void rescale(struct record *record, struct ratio factor, uint64_t covered)
{
    (void)covered;
    spectrum_rescale(&record->spectrum, factor);
}

static bool check_overlap(const struct plan *plan, const struct record *record,
                          const struct timebase *base, struct error *err)
{
    uint64_t at = record->type == RECORD_OVERLAP ? record->start : record->spectrum.overlap_at;

    return at == 0 ||
           FAIL(err,
                "requests of \"%.80s\" overlap and each gets its own answer, as at %s, so only "
                "some are timed; add --pair fifo to time each, or --pair first to time from the "
                "first",
                plan->columns.items[0].name, timebase_moment(base, at).text);
}

static bool continues(const struct record *record)
{
    return record->spectrum.continues;
}

static const struct record_class spectra = {
    .type = RECORD_SPECTRUM,
    .results = (const struct result_type *const[]){ &spectrum_type, NULL },
    .each = each,
    .code = code,
    .check = check_overlap,
    .misleading = "requests overlap, and only some were timed; add --pair fifo or --pair first",
    .continues = continues,
    .begin = begin,
    .is_exact = is_exact,
    .add = add,
    .finish = finish,
    .clear = clear,
    .inexact = "a node has other bins, so a duration within 1% of a bin's edge may be counted "
               "beside it; give all the nodes this --bin for exact counts",
    .move = move,
    .rescale = rescale,
};

static bool takes_events(const struct display *display)
{
    return display_says(display, DISPLAY_PAIR, "fifo");
}

const struct measurement_class spectrum_measurement = {
    .name = "spectrum",
    .title = "Spectrum",
    .synopsis = "SOURCE SIGNAL",
    .summary = "how long: pulse widths, periods, or delays to another signal",
    .example = "pdu spectrum run.vcd irq --to isr --bin 1us",
    .effect = "measure widths, periods or delays for that long",
    .label = "Signal",
    .advice = DISPLAY_SIGNAL_ADVICE "Type it, or pick at the right.",
    .arguments = ARGUMENTS_ONE,
    .options = MEASUREMENT_OPTIONS(DISPLAY_PERIOD, DISPLAY_TO, DISPLAY_PAIR, DISPLAY_BIN,
                                   DISPLAY_BIN_START, DISPLAY_AXIS, DISPLAY_SCALE, DISPLAY_INTERVAL,
                                   DISPLAY_TITLE),
    .records = &spectra,
    .check = check,
    .takes_events = takes_events,
    .add_argument = add_argument,
    .emit = emit,
};
