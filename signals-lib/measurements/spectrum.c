/* Spectrum: widths, periods, delays, dwell times or duties, in 32 bins and as statistics. */
#include "signals-lib/measurements/spectrum.h"

#include <math.h>
#include <string.h>

#include "signals-lib/planner.h"
#include "signals-lib/sensors.h"

struct spectrum_columns spectrum_columns(const struct plan *plan)
{
    const struct display *display = &plan->display;
    size_t shown = display_split(display, DISPLAY_SHOW, NULL);
    size_t next = 1;
    struct spectrum_columns columns = { 0 };

    if (display->options[DISPLAY_ID] && next < plan->columns.count)
        columns.id = &plan->columns.items[next++];
    if (shown > 0 && shown <= SPECTRUM_SHOWN && next + shown <= plan->columns.count) {
        columns.shown = &plan->columns.items[next];
        next += columns.shown_count = shown;
    }
    if (next < plan->columns.count)
        columns.key = &plan->columns.items[next];
    return columns;
}

bool spectrum_is_keyed(const struct plan *plan)
{
    return plan->columns.count > 1 && spectrum_columns(plan).key;
}

bool spectrum_is_of_duties(const struct plan *plan)
{
    return plan->display.options[DISPLAY_DUTY] != NULL;
}

bool spectrum_lists(const struct plan *plan)
{
    return display_listed(&plan->display) > 0;
}

static bool is_of_word(const struct plan *plan)
{
    return plan->columns.count > 0 && plan->columns.items[0].width > 1;
}

const char *spectrum_measures(const struct plan *plan)
{
    char *const *given = plan->display.options;

    return given[DISPLAY_TO]       ? "delays"
           : given[DISPLAY_PERIOD] ? "periods"
           : given[DISPLAY_DUTY]   ? "duties"
           : plan->durations       ? "durations"
           : is_of_word(plan)      ? "dwells"
                                   : "widths";
}

/* Each address is a key of its own, so those of one function must be told apart. */
struct label spectrum_value_label(const struct column *column, struct word_value value)
{
    const struct value_name *name = value_names_find(column->names, value.bits);

    if (value.unknown || (column->sensor && !isfinite(column_real(column, value.bits))))
        return label_printf("x");
    if (name && value.bits != name->first)
        return label_printf("%.36s+0x%" PRIx64, name->text, value.bits - name->first);
    return column->word || column_value_name(column, value.bits)
               ? column_label(column, value.bits)
               : label_printf("%" PRIu64, value.bits);
}

struct label spectrum_label(const struct plan *plan, const struct timebase *base, double value,
                            int digits)
{
    if (spectrum_is_of_duties(plan))
        return label_printf("%.*g%%", MAX(digits, 3), 100 * value / (double)SPECTRUM_WHOLE);
    return timebase_label(base, value * timebase_length(base, 1), digits);
}

static bool check_shown(const struct display *display, struct error *err)
{
    word_list shown = { 0 };
    bool ok = display_split(display, DISPLAY_SHOW, &shown) <= SPECTRUM_SHOWN ||
              FAIL(err, "--show takes up to %d signals and words; join some, as in {A,B}",
                   SPECTRUM_SHOWN);

    for (size_t i = 0; ok && i < shown.count; i++)
        for (size_t j = 0; ok && j < i; j++)
            ok = strcmp(shown.items[i], shown.items[j]) != 0 ||
                 FAIL(err, "--show has \"%.200s\" twice; leave one out", shown.items[i]);
    words_free(&shown);
    return ok;
}

static bool check_bin(const struct display *display, enum display_option option, struct error *err)
{
    const char *text = display->options[option];
    bool duty = display->options[DISPLAY_DUTY] != NULL;

    return !text || duty == display_parse_percentage(text, &(struct ratio){ 0 }) ||
           FAIL(err,
                duty ? "--%s: with --duty, give a percentage such as 2%%"
                     : "--%s: a percentage needs --duty; give a time such as 10us",
                display_option_table[option].name);
}

static bool check(const struct display *display, struct error *err)
{
    char *const *given = display->options;
    bool lists = display_listed(display) > 0;

    if (given[DISPLAY_PERIOD] && given[DISPLAY_TO])
        return FAIL(err, "--period and --to time different things; give one of them");
    if (given[DISPLAY_DUTY] && (given[DISPLAY_PERIOD] || given[DISPLAY_TO]))
        return FAIL(err, "--duty and --%s measure different things; give one of them",
                    given[DISPLAY_TO] ? "to" : "period");
    if (given[DISPLAY_DUTY] && lists)
        return FAIL(err, "--worst and --shortest list durations, and --duty has none; min_at and "
                         "max_at tell where its extremes are");
    if ((given[DISPLAY_PAIR] || given[DISPLAY_ID]) && !given[DISPLAY_TO])
        return FAIL(err, "--%s needs --to SIGNAL", given[DISPLAY_ID] ? "id" : "pair");
    if (given[DISPLAY_TO_ID] && !given[DISPLAY_ID])
        return FAIL(err, "--to-id needs --id WORD, the number of a request");
    if (given[DISPLAY_ID] && display_says(display, DISPLAY_PAIR, "first"))
        return FAIL(err, "--id keeps a queue for each number; leave out --pair first");
    if (given[DISPLAY_SHOW] && !lists)
        return FAIL(
            err,
            "--show adds to the durations that are listed; give --worst N or --shortest N too");
    if (given[DISPLAY_LATCH] && !given[DISPLAY_ID] && !given[DISPLAY_SHOW])
        return FAIL(
            err, "--latch says when --id and --show are read; give one of them, or leave it out");
    return check_shown(display, err) && check_bin(display, DISPLAY_BIN, err) &&
           check_bin(display, DISPLAY_BIN_START, err);
}

static bool refuse_options(struct planner *planner, const char *text, const char *reason,
                           const enum display_option *options)
{
    for (; *options != DISPLAY_OPTIONS; options++)
        if (planner->plan->display.options[*options])
            return FAIL(planner->err, "\"%.200s\" is %s; leave out --%s", text, reason,
                        display_option_table[*options].name);
    return true;
}

/* A timer's spectrum is of its durations, and a gauge's of its values. */
static bool add_argument(struct planner *planner, const char *text)
{
    const struct probe *each = scope_find_companion(planner->scope, text, PROBE_EACH_SUFFIX);
    const struct probe *now = scope_find_companion(planner->scope, text, PROBE_NOW_SUFFIX);
    struct node_word value = { .width = 1 };

    planner->plan->durations = each != NULL;
    if (each) {
        value.bits[0] = sensors_connect(planner->circuit, each);
        return refuse_options(planner, text, "a timer, which has durations but no edges",
                              MEASUREMENT_OPTIONS(DISPLAY_TO, DISPLAY_PERIOD, DISPLAY_DUTY,
                                                  DISPLAY_BY, DISPLAY_SHOW)) &&
               planner_add_column(planner, text, &value);
    }
    if (!compiler_value(planner->compiler, now ? now->name : text, &value, planner->err))
        return false;
    value.word = value.width > 1;
    value.is_signed &= value.word;
    if (value.word &&
        !refuse_options(planner, text,
                        "a word, which has no rises until it is compared, as with == 3",
                        MEASUREMENT_OPTIONS(DISPLAY_TO, DISPLAY_DUTY)))
        return false;
    if (value.word && planner->plan->display.options[DISPLAY_PERIOD] &&
        !refuse_options(planner, text, "a word, whose periods are those of each of its values",
                        MEASUREMENT_OPTIONS(DISPLAY_BY)))
        return false;
    return planner_add_column(planner, text, &value);
}

static bool parse_bin(const struct display *display, enum display_option option,
                      const struct timebase *base, struct ratio *out, struct error *err)
{
    const char *text = display->options[option];
    struct ratio share;

    if (!text || !display_parse_percentage(text, &share))
        return plan_option_time(display, option, base, out, err);
    return ratio_multiply(share, RATIO(SPECTRUM_WHOLE, 1), out) ||
           FAIL(err, "--%s: \"%.60s\" has too many digits; round it",
                display_option_table[option].name, text);
}

bool spectrum_parse_bins(const struct display *display, const struct timebase *base,
                         struct ratio *start, struct ratio *bin, struct error *err)
{
    return parse_bin(display, DISPLAY_BIN_START, base, start, err) &&
           parse_bin(display, DISPLAY_BIN, base, bin, err);
}

/* A word that is read at an event. */
struct read_word {
    struct node_word value;
    bool before; /* a tick before it */
};

/* As for a word map: an event stands for its id, and a gauge for its value. */
static bool compile_word(struct planner *planner, enum display_option option, const char *text,
                         struct read_word *out)
{
    const struct display *display = &planner->plan->display;
    const struct probe *id = scope_find_companion(planner->scope, text, PROBE_ID_SUFFIX);
    const struct probe *word =
        id ? id : scope_find_companion(planner->scope, text, PROBE_NOW_SUFFIX);
    const char *name = word ? word->name : text;
    bool real = option == DISPLAY_SHOW && scope_is_sensor(planner->scope, name);

    if (!(real ? compiler_line : compiler_value)(planner->compiler, name, &out->value,
                                                 planner->err))
        return FAIL_AT(planner->err, "--%s", display_option_table[option].name);
    out->before = display->options[DISPLAY_LATCH]
                      ? display_says(display, DISPLAY_LATCH, "before")
                      : !planner->scope->clock && !id && out->value.strobe == ISA_LOW;
    return true;
}

/* The narrower of the two numbers is widened. */
static bool add_ids(struct planner *planner, struct buffer *code)
{
    char *const *given = planner->plan->display.options;
    enum display_option of_answer = given[DISPLAY_TO_ID] ? DISPLAY_TO_ID : DISPLAY_ID;
    struct read_word ids[2];
    uint16_t nodes[2 * ISA_WORD_BITS];

    if (!compile_word(planner, DISPLAY_ID, given[DISPLAY_ID], &ids[0]) ||
        !compile_word(planner, of_answer, given[of_answer], &ids[1]))
        return false;

    size_t width = MAX(ids[0].value.width, ids[1].value.width);

    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < width; i++)
            nodes[side * width + i] = node_word_bit(&ids[side].value, width - 1 - i);
    instruction_encode_list(code,
                            INSTRUCTION(IDS, planner->plan->unit, ids[0].before && ids[1].before),
                            nodes, 2 * width);
    for (size_t i = 0; i < ids[1].value.width; i++)
        ARRAY_PUSH(planner->plan->nodes, ids[1].value.bits[i]);
    return planner_add_column(planner, given[DISPLAY_ID], &ids[0].value);
}

static bool add_word(struct planner *planner, enum display_option option, const char *text,
                     struct buffer *code)
{
    uint16_t unit = planner->plan->unit;
    size_t field = spectrum_bus_field(planner, text);
    struct read_word word;

    if (field != BUS_BUSY && option == DISPLAY_SHOW)
        EMIT(code, SHOW_FIELD, unit, field);
    if (field != BUS_BUSY)
        return spectrum_add_bus_field(planner, text, field);
    if (!compile_word(planner, option, text, &word))
        return false;
    instruction_encode_list(
        code, option == DISPLAY_BY ? INSTRUCTION(KEY, unit) : INSTRUCTION(SHOW, unit, word.before),
        word.value.bits, word.value.width);
    return planner_add_column(planner, text, &word.value);
}

/* Adds the columns after the first, and to `code` the instructions that read them. */
static bool add_words(struct planner *planner, struct buffer *code)
{
    struct plan *plan = planner->plan;
    char *const *given = plan->display.options;
    const struct bus_use *bus = spectrum_bus(planner);
    size_t key = bus ? bus_key(&bus->config) : BUS_BUSY;
    word_list shown = { 0 };
    bool ok = !given[DISPLAY_ID] || add_ids(planner, code);

    if (bus)
        plan->columns.items[0].bus = memory_copy(&bus->config, sizeof bus->config);
    display_split(&plan->display, DISPLAY_SHOW, &shown);
    for (size_t i = 0; ok && i < shown.count; i++)
        ok = add_word(planner, DISPLAY_SHOW, shown.items[i], code);
    words_free(&shown);
    if (ok && given[DISPLAY_BY])
        return (bus && display_says(&plan->display, DISPLAY_BY, "none")) ||
               add_word(planner, DISPLAY_BY, given[DISPLAY_BY], code);
    if (ok && key != BUS_BUSY)
        return spectrum_add_bus_field(planner, bus->config.bus->fields[key].name, key);
    if (ok && is_of_word(plan))
        ARRAY_PUSH(plan->columns, column_copy(plan->columns.items, plan->columns.items[0].name));
    return ok;
}

static void emit_timer(const struct plan *plan, uint16_t to, struct buffer *code)
{
    char *const *given = plan->display.options;
    enum isa_opcode opcode = given[DISPLAY_PERIOD] ? ISA_PERIODS
                             : given[DISPLAY_DUTY] ? ISA_DUTIES
                             : plan->durations     ? ISA_DURATIONS
                                                   : ISA_WIDTHS;

    if (is_of_word(plan)) {
        instruction_encode_list(code,
                                given[DISPLAY_PERIOD] ? INSTRUCTION(RETURNS, plan->unit)
                                                      : INSTRUCTION(DWELLS, plan->unit),
                                plan->nodes.items, plan->columns.items[0].width);
        return;
    }
    if (given[DISPLAY_TO])
        opcode = measurement_of(plan)->takes_events(&plan->display) ? ISA_QUEUE : ISA_DELAYS;
    instruction_encode(
        code,
        &(struct instruction){ .opcode = opcode, .arg = { plan->unit, plan->nodes.items[0], to } });
    if (opcode == ISA_DELAYS && !given[DISPLAY_PAIR])
        EMIT(code, OVERLAPS, plan->unit);
}

/* All nodes are made before the unit is, so that a failure leaves none. */
static bool emit(struct planner *planner, struct buffer *code)
{
    const struct plan *plan = planner->plan;
    const struct display *display = &plan->display;
    uint16_t to = ISA_LOW;
    struct ratio start = { 0, 1 };
    struct ratio bin = { 0, 1 };
    struct buffer words = { 0 };
    bool ok = add_words(planner, &words) && planner_option_signal(planner, DISPLAY_TO, &to) &&
              circuit_check(planner->circuit, planner->err) &&
              spectrum_parse_bins(display, &planner->scope->timebase, &start, &bin, planner->err);

    if (ok) {
        size_t key = spectrum_bus_key(planner);

        if (spectrum_bus(planner))
            EMIT(code, BUS_TIMES, plan->unit, plan->nodes.items[0],
                 display->options[DISPLAY_PERIOD] != NULL, key);
        else
            emit_timer(plan, to, code);
        buffer_add(code, words.bytes, words.size);
    }
    if (ok && spectrum_lists(plan))
        EMIT(code, RANK, plan->unit, display_number(display, DISPLAY_WORST, 0),
             display_number(display, DISPLAY_SHORTEST, 0));
    if (ok && (display->options[DISPLAY_BIN] || display->options[DISPLAY_BIN_START]))
        EMIT(code, BINS, plan->unit, start.num, start.den, bin.num, bin.den);
    buffer_free(&words);
    return ok;
}

static void copy_column(struct plan *into, const struct column *column, const char *name)
{
    if (column)
        ARRAY_PUSH(into->columns, column_copy(column, name));
}

static void copy_words(struct plan *into, const struct plan *from)
{
    char *const *given = into->display.options;
    struct spectrum_columns columns = spectrum_columns(from);
    word_list shown = { 0 };

    copy_column(into, columns.id, given[DISPLAY_ID]);
    display_split(&into->display, DISPLAY_SHOW, &shown);
    for (size_t i = 0; i < MIN(shown.count, columns.shown_count); i++)
        copy_column(into, &columns.shown[i], shown.items[i]);
    if (columns.key) /* of a bus, it may be a field that nobody has named */
        copy_column(into, columns.key,
                    given[DISPLAY_BY]  ? given[DISPLAY_BY]
                    : is_of_word(from) ? into->columns.items[0].name
                                       : basename(columns.key->name));
    words_free(&shown);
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
    .results = (const struct result_type *const[]){ &spectrum_type, &duration_type, NULL },
    .each = spectrum_each,
    .each_of_run = spectrum_each_of_run,
    .copy_words = copy_words,
    .code = spectrum_code,
    .check = check_overlap,
    .misleading = "requests overlap, and only some were timed; add --pair fifo or --pair first",
    .continues = continues,
    .begin = spectrum_sum_begin,
    .is_exact = spectrum_sum_is_exact,
    .add = spectrum_sum_add,
    .finish = spectrum_sum_finish,
    .clear = spectrum_sum_clear,
    .inexact = "a node has other bins, so a duration within 1% of a bin's edge may be counted "
               "beside it; give all the nodes this --bin for exact counts",
    .move = spectrum_move,
    .rescale = spectrum_rescale_record,
};

static bool takes_events(const struct display *display)
{
    return display_says(display, DISPLAY_PAIR, "fifo") || display->options[DISPLAY_ID];
}

const struct measurement_class spectrum_measurement = {
    .name = "spectrum",
    .title = "Spectrum",
    .synopsis = "SOURCE SIGNAL|WORD",
    .summary = "how long: pulse widths, periods, delays, or a word's values",
    .example = "pdu spectrum run.vcd irq --to isr --bin 1us",
    .effect = "measure widths, periods, delays or dwell times for that long",
    .label = "Signal",
    .advice = DISPLAY_SIGNAL_ADVICE "A word is timed at each of its values.",
    .arguments = ARGUMENTS_ONE,
    .takes_words = true,
    .options = MEASUREMENT_OPTIONS(DISPLAY_PERIOD, DISPLAY_DUTY, DISPLAY_TO, DISPLAY_PAIR,
                                   DISPLAY_BY, DISPLAY_BIN, DISPLAY_BIN_START, DISPLAY_AXIS,
                                   DISPLAY_SCALE, DISPLAY_INTERVAL, DISPLAY_TITLE, DISPLAY_ID,
                                   DISPLAY_TO_ID, DISPLAY_WORST, DISPLAY_SHORTEST, DISPLAY_SHOW,
                                   DISPLAY_LATCH, DISPLAY_NAMES, DISPLAY_ELF, DISPLAY_CLOCK),
    .records = &spectra,
    .check = check,
    .takes_events = takes_events,
    .add_argument = add_argument,
    .emit = emit,
};
