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
    char *const *given = planner->display->options;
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
    const struct display *display = planner->display;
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
    EMIT(code, BINS, planner->plan->unit, start.num, start.den, bin.num, bin.den);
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

static struct field_value get_statistic(const struct result *result, size_t offset)
{
    return result->record->spectrum.count ? field_at(result, offset) : FIELD_NULL;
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

static const struct field fields[] = {
    { "bin_start", FIELD_LENGTH, get_bin, BIN_START, .sql = ITEM(7) SECONDS " / " ITEM(8) },
    { "bin", FIELD_LENGTH, get_bin, BIN_WIDTH,
      .sql = "nullif(" ITEM(9) ", 0)" SECONDS " / " ITEM(10) },
    { "bins", FIELD_COUNTS, get_bins, SPECTRUM_BINS, .sql = ITEM(14) },
    { "under", FIELD_COUNT, field_at, AT(under), .sql = ITEM(11) },
    { "over", FIELD_COUNT, field_at, AT(over), .sql = ITEM(12) },
    { "count", FIELD_COUNT, field_at, AT(count), .sql = ITEM(0), .grows = true },
    { "min", FIELD_LENGTH, get_statistic, AT(min), .sql = IF_ANY(ITEM(1) SECONDS) },
    { "max", FIELD_LENGTH, get_statistic, AT(max), IF_ANY(ITEM(2) SECONDS), "duration_max_*",
      .help = "Longest duration of the last interval." },
    { "mean", FIELD_LENGTH, get_mean, .sql = ITEM(4) SECONDS " / " ITEM(0) },
    { "stddev", FIELD_SPREAD, .get = get_deviation },
    { "p50", FIELD_LENGTH, get_percentile, 500, .metric = "duration_p50_*",
      .help = "Median duration of the last interval." },
    { "p99", FIELD_LENGTH, get_percentile, 990, .metric = "duration_p99_*",
      .help = "99th percentile of the durations of the last interval." },
    { "p999", FIELD_LENGTH, get_percentile, 999, .metric = "duration_p999_*",
      .help = "99.9th percentile of the durations of the last interval." },
    { "max_at", FIELD_MOMENT, get_statistic, .argument = AT(max_at) },
    { "overruns", FIELD_COUNT, field_at, .argument = AT(overruns) },
    { 0 },
};

static const struct result_type spectrum_type = {
    .name = "spectrum",
    .fields = fields,
    .one_a_column = true,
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

static void code(struct body *body, const struct plan *plan, struct record *record)
{
    struct spectrum *spectrum = &record->spectrum;

    (void)plan;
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
    body_tallies(body, &spectrum->fine, &spectrum->fine_count, SPECTRUM_BUCKETS - 1, false);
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

static bool is_exact(const struct sum *sum, const struct record *part)
{
    const struct spectrum *total = &sum->record.spectrum;

    return part->spectrum.count == 0 ||
           !(is_settled_otherwise(total->bin, part->spectrum.bin) ||
             is_settled_otherwise(total->bin_start, part->spectrum.bin_start));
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
    if (total->bin.den != 0 && !is_exact(sum, record))
        spectrum_rebin(&part, total->bin_start, total->bin);
    part.bin_start = total->bin_start;
    part.bin = total->bin;
    spectrum_merge(total, &part);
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
    *total = (struct spectrum){ .bin_start = total->bin_start, .bin = total->bin };
}

static void move(struct record *record, tick_map *map, const void *context)
{
    if (record->spectrum.count > 0)
        record->spectrum.max_at = map(context, record->spectrum.max_at);
}

static void rescale(struct record *record, struct ratio factor, uint64_t covered)
{
    (void)covered;
    spectrum_rescale(&record->spectrum, factor);
}

static const struct record_class spectra = {
    .type = RECORD_SPECTRUM,
    .results = (const struct result_type *const[]){ &spectrum_type, NULL },
    .each = each,
    .code = code,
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
    .add_argument = add_argument,
    .emit = emit,
};
