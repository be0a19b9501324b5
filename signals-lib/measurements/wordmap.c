/* Word map: for how long, and how often, a word has each value. */
#include <string.h>

#include "signals-lib/planner.h"
#include "signals-lib/results/body.h"
#include "signals-lib/results/record_names.h"
#include "signals-lib/results/sum.h"

enum { ARRAY_COUNTERS = 256 };
/* The bits of an address that tell neighbouring instructions apart. */
enum { INSTRUCTION_OFFSETS = 7 };

static bool check(const struct display *display, struct error *err)
{
    if (display->options[DISPLAY_ON] && display_says(display, DISPLAY_WORD_MEASURE, "time"))
        return FAIL(err, "--on counts strobes, which take no time; for the time in which that "
                         "signal is high, write --gate in its place");
    if (display->options[DISPLAY_TRANSITIONS] &&
        display_says(display, DISPLAY_WORD_MEASURE, "time"))
        return FAIL(err, "transitions take no time; for how long each value lasts, take the "
                         "word's spectrum");
    if (display->options[DISPLAY_TRANSITIONS] && display_has_array(display))
        return FAIL(err,
                    "--counters and --replace are for values; leave them out of --transitions");
    return !display->options[DISPLAY_LATCH] || display->options[DISPLAY_ON] ||
           FAIL(err, "--latch needs --on SIGNAL");
}

/* The word of an event is its id, and that of a gauge its value. A field has its strobe. */
static bool add_argument(struct planner *planner, const char *text)
{
    const struct probe *id = scope_find_companion(planner->scope, text, PROBE_ID_SUFFIX);
    const struct probe *word =
        id ? id : scope_find_companion(planner->scope, text, PROBE_NOW_SUFFIX);
    struct node_word value;

    if (id) {
        char *event = memory_slice(id->name, strlen(id->name) - strlen(PROBE_ID_SUFFIX));
        bool ok = compiler_signal(planner->compiler, event, &planner->event, planner->err);

        free(event);
        if (!ok)
            return false;
    }
    if (!compiler_value(planner->compiler, word ? word->name : text, &value, planner->err))
        return false;
    if (value.strobe != ISA_LOW &&
        display_says(&planner->plan->display, DISPLAY_WORD_MEASURE, "time"))
        return FAIL(planner->err,
                    "\"%.200s\" is given at moments, which take no time; for the time "
                    "from each to the next, put it in hold()",
                    text);
    if (value.strobe != ISA_LOW)
        planner->event = value.strobe;
    return planner_add_column(planner, text, &value);
}

static bool emit(struct planner *planner, struct buffer *code)
{
    const struct display *display = &planner->plan->display;
    node_list *nodes = &planner->plan->nodes;
    size_t width = nodes->count;
    uint64_t mask = display_mask(display);
    uint16_t gate = ISA_HIGH;
    uint16_t strobe = planner->event;
    enum isa_opcode opcode = planner->event ? ISA_AFTER : ISA_CHANGES;

    if (!(mask & low_bits(width)))
        return FAIL(planner->err,
                    "--mask keeps none of the word's %zu bits; give one within 0x%" PRIx64, width,
                    low_bits(width));
    FOR_EACH_BIT (bit, ~mask & low_bits(width))
        nodes->items[width - 1 - bit] = ISA_LOW;
    if (!planner_option_signal(planner, DISPLAY_GATE, &gate) ||
        !planner_option_signal(planner, DISPLAY_ON, &strobe) ||
        !circuit_check_reading(planner->circuit, planner->event, strobe, planner->err) ||
        !circuit_check_meeting(planner->circuit, gate, strobe, planner->err))
        return false;
    if (display->options[DISPLAY_LATCH])
        opcode = display_says(display, DISPLAY_LATCH, "after") ? ISA_AFTER : ISA_BEFORE;
    else if (display->options[DISPLAY_ON] && !planner->event)
        opcode = planner->scope->clock ? ISA_AFTER : ISA_BEFORE;
    planner->plan->strobed = opcode != ISA_CHANGES || display->options[DISPLAY_TRANSITIONS];
    instruction_encode_list(
        code,
        (struct instruction){ .opcode = opcode, .arg = { planner->plan->unit, gate, strobe } },
        nodes->items, width);
    if (display->options[DISPLAY_TRANSITIONS])
        EMIT(code, TRANSITIONS, planner->plan->unit);
    if (display_has_array(display))
        EMIT(code, ARRAY, planner->plan->unit,
             display_number(display, DISPLAY_COUNTERS, ARRAY_COUNTERS),
             display_says(display, DISPLAY_REPLACE, "lru")   ? POLICY_LRU
             : display_says(display, DISPLAY_REPLACE, "lfu") ? POLICY_LFU
                                                             : POLICY_FIFO);
    return true;
}

/* A mask's pages are no functions, so they go by their addresses. */
static bool check_names(struct planner *planner)
{
    const struct display *display = &planner->plan->display;
    struct column *word = planner->plan->columns.items;
    bool symbols = value_names_kind(word->names) != NAMES_OF_VALUES;

    if (display->options[DISPLAY_WORD_BY] && !symbols)
        return FAIL(planner->err, "--by %s needs the program's symbols; add --elf FILE",
                    display->options[DISPLAY_WORD_BY]);
    if (symbols && !(display_mask(display) & INSTRUCTION_OFFSETS)) {
        notes_say(planner->scope->notes,
                  "--mask joins addresses of several functions, so symbols are not used");
        value_names_free(word->names);
        word->names = NULL;
    }
    return true;
}

static uint64_t key_of(const struct value_names *names, uint64_t address)
{
    const struct value_name *name = value_names_find(names, address);

    return name ? name->key : address;
}

static int compare_tallies(const void *first, const void *second)
{
    return word_tally_compare(first, second);
}

/* By function or by line. A step within one is no transition. */
static void group(const struct plan *plan, struct record *record)
{
    const struct value_names *names = plan->columns.items[0].names;
    struct word_tally *tallies = record->words.values;
    bool transitions = record->words.transitions;
    size_t kept = 0;

    if (value_names_kind(names) == NAMES_OF_VALUES || record->words.count == 0 ||
        display_says(&plan->display, DISPLAY_WORD_BY, "address"))
        return;
    for (size_t i = 0; i < record->words.count; i++) {
        tallies[i].value = key_of(names, tallies[i].value);
        tallies[i].from = transitions ? key_of(names, tallies[i].from) : 0;
    }
    qsort(tallies, record->words.count, sizeof *tallies, compare_tallies);
    for (size_t i = 0; i < record->words.count; i++) {
        if (kept > 0 && word_tally_compare(&tallies[kept - 1], &tallies[i]) == 0)
            word_tally_add(&tallies[kept - 1], &tallies[i]);
        else if (!transitions || tallies[i].from != tallies[i].value)
            tallies[kept++] = tallies[i];
    }
    record->words.count = kept;
}

static struct field_value get_evictions(const struct result *result, size_t unused)
{
    (void)unused;
    return FIELD_WHOLE(result->record->words.evictions);
}

static struct field_value get_value(const struct result *result, size_t offset)
{
    return field_word(
        result->column,
        (struct word_value){ .bits = (uint64_t)field_at(result, offset).num,
                             .unknown = result->data == &result->record->words.unknown });
}

static struct field_value get_name(const struct result *result, size_t offset)
{
    return field_word_name(get_value(result, offset));
}

static struct field_value get_time(const struct result *result, size_t offset)
{
    return result->record->words.untimed ? FIELD_NULL : field_at(result, offset);
}

static bool has_transitions(const struct display *display)
{
    return display->options[DISPLAY_TRANSITIONS] != NULL;
}

static bool has_times(const struct display *display)
{
    return !display->options[DISPLAY_ON] && !has_transitions(display);
}

/* A transition's third item is where it came from, and any other value's is its time. */
#define SQL_VALUE "json_extract(j.value, '$[0]')"
#define SQL_THIRD(test) \
    "CASE WHEN json_type(j.value, '$[2]') " test " THEN json_extract(j.value, '$[2]') END"

static const struct field fields[] = {
    { "value", FIELD_WORD, get_value, offsetof(struct word_tally, value), .sql = SQL_VALUE },
    { "count", FIELD_COUNT, field_at, offsetof(struct word_tally, count),
      .sql = "json_extract(j.value, '$[1]')", .metric = "words_total",
      .help = "How often the word has had the value.", .grows = true },
    { "evictions", FIELD_COUNT, get_evictions, .applies = display_has_array, .grows = true },
    { "time", FIELD_LENGTH, get_time, offsetof(struct word_tally, time),
      .sql = SQL_THIRD("!= 'text'") " * num / den", .metric = "word_*_total",
      .help = "For how long the word has had the value.", .applies = has_times, .grows = true },
    { "from", FIELD_WORD, get_value, offsetof(struct word_tally, from),
      .sql = SQL_THIRD("= 'text'"), .applies = has_transitions },
    { "name", FIELD_TEXT, get_name, offsetof(struct word_tally, value),
      .sql = SQL_NAME("0", SQL_VALUE), .is_of = plan_has_names, .is_name = true },
    { "from_name", FIELD_TEXT, get_name, offsetof(struct word_tally, from), .is_of = plan_has_names,
      .is_name = true, .sql = SQL_NAME("0", SQL_THIRD("= 'text'")), .applies = has_transitions },
    { 0 },
};

static const struct result_type wordmap_type = {
    .name = "wordmap",
    .fields = fields,
    .sql_columns = "start length signal value count covered display",
    .sql_from = "timed t CROSS JOIN columns c CROSS JOIN json_each(body, '$[1]') j\n"
                "  WHERE kind = 'wordmap' AND c.display = t.display AND place = 0",
};

static void each_greatest(struct result *result, result_visitor *visit, void *context)
{
    const struct display *display = &result->plan->display;
    const struct record *record = result->record;
    bool by_time = display_goes_by_time(display) && !record->words.untimed;
    uint64_t top = display_number(display, DISPLAY_TOP, 0);
    struct word_ranking ranking = word_tallies_top(record->words.values, record->words.count, top,
                                                   &record->words.unknown, by_time);
    size_t count = MIN(ranking.count, top);

    for (size_t i = 0; i < count; i++) {
        result->data = i == ranking.unknown ? &record->words.unknown : &ranking.tallies[i];
        visit(context, result);
    }
    free(ranking.tallies);
}

/* By value, with x first; or with --top, the greatest first. */
static void each(struct result *result, result_visitor *visit, void *context)
{
    const struct record *record = result->record;

    if (result->plan->display.options[DISPLAY_TOP] && !result->unabridged) {
        each_greatest(result, visit, context);
        return;
    }
    result->data = &record->words.unknown;
    if (!word_tally_is_empty(&record->words.unknown))
        visit(context, result);
    for (size_t i = 0; i < record->words.count; i++) {
        result->data = &record->words.values[i];
        visit(context, result);
    }
}

/* Its time comes last, since a strobe gives none, and neither did the first diskettes. */
static bool code_tally(struct body *body, struct word_tally *tally, bool unknown, bool timed)
{
    body_open(body);
    if (!body_unknown(body, unknown))
        tally->value = body_word(body, tally->value);
    BODY_FIELD(tally->count);
    timed = body_goes_on(body, timed);
    if (timed)
        BODY_FIELD(tally->time);
    body_close(body);
    return timed;
}

static void code_transition(struct body *body, struct word_tally *tally)
{
    body_open(body);
    tally->value = body_word(body, tally->value);
    BODY_FIELD(tally->count);
    tally->from = body_word(body, tally->from);
    body_close(body);
}

static void read_transitions(struct body *body, struct record *record)
{
    struct word_tally last = { 0 };

    record->words.unknown = last;
    record->words.untimed = record->words.transitions = true;
    for (const char *rest = body->text; !body->failed && body_scan(&rest, &(u128){ 0 });
         rest = body->text) {
        struct word_tally tally = { 0 };

        code_transition(body, &tally);
        body->failed |= word_tally_compare(&last, &tally) >= 0;
        buffer_add(body->room, &tally, sizeof tally);
        last = tally;
    }
}

static void read_tallies(struct body *body, struct record *record)
{
    struct body ahead = *body;

    record->words.unknown = (struct word_tally){ 0 };
    record->words.untimed =
        body_unknown(&ahead, false) && !code_tally(body, &record->words.unknown, true, false);

    const char *rest = body->text;

    for (u128 value, least = 0; !body->failed && body_scan(&rest, &value); least = value + 1) {
        struct word_tally tally = { 0 };

        record->words.untimed |= !code_tally(body, &tally, false, false);
        body->failed |= value < least || value > UINT64_MAX;
        buffer_add(body->room, &tally, sizeof tally);
        rest = body->text;
    }
}

static void code(struct body *body, const struct plan *plan, struct record *record)
{
    if (display_has_array(&plan->display)) {
        body_open(body);
        BODY_FIELD(record->words.races);
        BODY_FIELD(record->words.evictions);
        body_close(body);
    } else {
        BODY_FIELD(record->words.races);
    }
    if (!body->out) {
        (has_transitions(&plan->display) ? read_transitions : read_tallies)(body, record);
        record->words.values = (void *)body->room->bytes;
        record->words.count = body->room->size / sizeof *record->words.values;
        return;
    }
    body_open(body);
    if (!word_tally_is_empty(&record->words.unknown))
        code_tally(body, &record->words.unknown, true, !record->words.untimed);
    for (size_t i = 0; i < record->words.count; i++) {
        if (has_transitions(&plan->display))
            code_transition(body, &record->words.values[i]);
        else
            code_tally(body, &record->words.values[i], false, !record->words.untimed);
    }
    body_close(body);
}

static bool add(struct sum *sum, const struct record *part, struct error *err)
{
    sum->record.words.races += part->words.races;
    sum->record.words.evictions += part->words.evictions;
    sum->record.words.untimed |= part->words.untimed;
    sum->record.words.transitions |= part->words.transitions;
    word_tally_add(&sum->record.words.unknown, &part->words.unknown);
    return totals_add(&sum->totals, part->words.values, part->words.count, err);
}

static void finish(struct sum *sum, struct record *out)
{
    totals_sort(&sum->totals);
    out->words.values = sum->totals.places;
    out->words.count = sum->totals.count;
}

static void rescale(struct record *record, struct ratio factor, uint64_t covered)
{
    for (size_t i = 0; i <= record->words.count; i++) {
        uint64_t *time =
            i < record->words.count ? &record->words.values[i].time : &record->words.unknown.time;

        if (*time > 0)
            *time = *time >= covered ? record->covered : MAX(ratio_round(factor, *time), 1);
    }
}

static const struct record_class words = {
    .type = RECORD_WORDS,
    .results = (const struct result_type *const[]){ &wordmap_type, NULL },
    .each = each,
    .code = code,
    .group = group,
    .add = add,
    .finish = finish,
    .rescale = rescale,
};

static bool takes_events(const struct display *display)
{
    return display->options[DISPLAY_ON] != NULL;
}

const struct measurement_class wordmap_measurement = {
    .name = "wordmap",
    .title = "Word map",
    .synopsis = "SOURCE WORD",
    .summary = "which values: the time and count of each on a bus",
    .example = "pdu wordmap bus.sr 'A[15:0]' --on '!/M1 & !/MREQ' --top 10",
    .effect = "time and count its values for that long",
    .label = "Word",
    .advice = "A vector, a range such as A[15:11], or a list such as {RD,WR,CS}.",
    .arguments = ARGUMENTS_ONE,
    .takes_words = true,
    .options = MEASUREMENT_OPTIONS(
        DISPLAY_ON, DISPLAY_LATCH, DISPLAY_GATE, DISPLAY_MASK, DISPLAY_TRANSITIONS, DISPLAY_NAMES,
        DISPLAY_ELF, DISPLAY_WORD_BY, DISPLAY_TOP, DISPLAY_COUNTERS, DISPLAY_REPLACE,
        DISPLAY_WORD_MEASURE, DISPLAY_SCALE, DISPLAY_INTERVAL, DISPLAY_TITLE, DISPLAY_CLOCK),
    .records = &words,
    .check = check,
    .takes_events = takes_events,
    .add_argument = add_argument,
    .emit = emit,
    .check_names = check_names,
};
