/* What a bus came to in an interval: its counts and load, and with --timing, the verdicts. */
#include <math.h>
#include <string.h>

#include "signals-lib/measurements/decode.h"
#include "signals-lib/results/body.h"

uint64_t traffic_errors(const struct traffic *traffic)
{
    return traffic_count(traffic) - traffic->counts[BUS_OK] - traffic->counts[BUS_CUT];
}

uint64_t traffic_count(const struct traffic *traffic)
{
    uint64_t count = 0;

    for (size_t i = 0; i < BUS_ERRORS; i++)
        count += traffic->counts[i];
    return count;
}

static bool is_timed(const struct display *display)
{
    return display->options[DISPLAY_TIMING] != NULL;
}

/* What its timings are held to; NULL if none were asked for. */
static const struct bus_config *config_of(const struct plan *plan, const struct traffic *traffic)
{
    if (!is_timed(&plan->display) || traffic->place >= plan->columns.count)
        return NULL;
    return traffic->config ? traffic->config : plan->columns.items[traffic->place].bus;
}

void traffic_total_add(struct traffic_total *total, const struct plan *plan,
                       const struct record *record)
{
    const struct traffic *part = &record->traffic;
    const struct bus_config *config = config_of(plan, part);

    total->start = total->end ? total->start : record->start;
    total->end = record->end;
    total->covered += record->covered;
    total->traffic.busy += part->busy;
    for (size_t i = 0; i < BUS_ERRORS; i++)
        total->traffic.counts[i] += part->counts[i];
    for (size_t i = 0; i < BUS_TIMINGS_MAX; i++)
        bus_timing_add(&total->traffic.timings[i], &part->timings[i]);
    if (config)
        total->config = *config;
}

static struct field_value get_count(const struct result *result, size_t errors)
{
    return FIELD_WHOLE((errors ? traffic_errors : traffic_count)(&result->record->traffic));
}

static struct field_value get_load(const struct result *result, size_t unused)
{
    (void)unused;
    return FIELD_RATIO(result->record->traffic.busy, result->covered);
}

static struct field_value get_error_count(const struct result *result, size_t error)
{
    return FIELD_WHOLE(result->record->traffic.counts[error]);
}

static bool has_error(const struct result *result, size_t error)
{
    return !result->record || result->record->traffic.counts[error] > 0;
}

static bool is_idle(const struct result *result)
{
    return traffic_count(&result->record->traffic) == 0;
}

enum { FIRST_ERROR_FIELD = 4 };

static struct field traffic_fields[FIRST_ERROR_FIELD + BUS_ERRORS] = {
    { "count", FIELD_COUNT, get_count, false, .sql = "json_extract(body, '$[2]')",
      .metric = "transfers_total", .help = "Transfers that have ended.", .grows = true,
      .compared = true },
    { "errors", FIELD_COUNT, get_count, true, .sql = "json_extract(body, '$[3]')",
      .metric = "transfer_errors_total", .help = "Transfers that have ended with an error.",
      .grows = true, .compared = true, .of_work = true },
    { "busy", FIELD_LENGTH, field_at, offsetof(struct traffic, busy),
      .sql = "json_extract(body, '$[4]') * num / den", .metric = "busy_*_total",
      .help = "For how long a transfer has been under way.", .grows = true },
    { "load", FIELD_SHARE, get_load, .sql = "1.0 * json_extract(body, '$[4]') / ticks",
      .compared = true },
};

__attribute__((constructor)) static void add_error_fields(void)
{
    for (enum bus_error error = BUS_CUT; error < BUS_ERRORS; error++)
        traffic_fields[FIRST_ERROR_FIELD + error - BUS_CUT] =
            (struct field){ bus_error_name(error), FIELD_COUNT,   get_error_count, error,
                            .has = has_error,      .grows = true, .of_work = true };
}

const struct result_type traffic_type = {
    .name = "traffic",
    .fields = traffic_fields,
    .one_a_column = true,
    .aside = true,
    .untabled = true,
    .is_idle = is_idle,
    .sql_columns = "start length covered signal display",
    .sql_from = "timed t CROSS JOIN columns c WHERE kind = 'decode' AND body LIKE '[1,%'\n"
                "  AND c.display = t.display AND place = json_extract(body, '$[1]')",
};

enum verdict_part { NAME, LEAST, GREATEST, AT, LIMIT, VERDICT, STANDARD };

static struct field_value get_text(const char *text)
{
    return text ? FIELD_STRING(text) : FIELD_NULL;
}

/* Without the noise of its way through ticks. */
static double limit_of(const struct judgement *judgement)
{
    return strtod(label_printf("%.12g", judgement->limit).text, NULL);
}

static struct field_value get_verdict(const struct result *result, size_t part)
{
    const struct judgement *judgement = result->data;

    switch (part) {
    case NAME:
        return get_text(judgement->name);
    case LEAST:
        return FIELD_DOUBLE(judgement->min);
    case GREATEST:
        return FIELD_DOUBLE(judgement->max);
    case AT:
        return FIELD_WHOLE(judgement->at);
    case LIMIT:
        return isnan(judgement->limit) ? FIELD_NULL : FIELD_DOUBLE(limit_of(judgement));
    case VERDICT:
        return get_text(bus_verdict_name(judgement->verdict));
    default:
        return get_text(judgement->standard);
    }
}

#define JUDGED(place) "json_extract(j.value, '$[" #place "]')"

static const struct field timing_fields[] = {
    { "name", FIELD_TEXT, get_verdict, NAME, JUDGED(0), .applies = is_timed },
    { "min", FIELD_REAL, get_verdict, LEAST, JUDGED(1), .applies = is_timed },
    { "max", FIELD_REAL, get_verdict, GREATEST, JUDGED(2), .applies = is_timed },
    { "at", FIELD_MOMENT, get_verdict, AT, "origin + " JUDGED(3) " * num / den",
      .applies = is_timed },
    { "limit", FIELD_REAL, get_verdict, LIMIT, JUDGED(4), .applies = is_timed },
    { "verdict", FIELD_TEXT, get_verdict, VERDICT, JUDGED(5), .applies = is_timed },
    { "standard", FIELD_TEXT, get_verdict, STANDARD, JUDGED(6), .applies = is_timed },
    { 0 },
};

const struct result_type timing_type = {
    .name = "timing",
    .fields = timing_fields,
    .aside = true,
    .sql_columns = "start length signal display",
    .sql_from = "timed t CROSS JOIN columns c CROSS JOIN json_each(body, '$[#-1]') j\n"
                "  WHERE kind = 'decode' AND body LIKE '[1,%]]]' AND c.display = t.display\n"
                "  AND place = json_extract(body, '$[1]')",
};

void traffic_each(struct result *result, result_visitor *visit, void *context)
{
    const struct traffic *traffic = &result->record->traffic;
    const struct bus_config *config = config_of(result->plan, traffic);
    struct judgement judgements[BUS_TIMINGS_MAX];
    size_t count = config ? bus_judge(config, &config->base, traffic->timings, judgements) : 0;

    result->type = &traffic_type;
    result->data = traffic;
    visit(context, result);
    result->type = &timing_type;
    for (size_t i = 0; i < count; i++) {
        result->data = &judgements[i];
        visit(context, result);
    }
}

static void code_ratio(struct body *body, uint64_t *num, uint64_t *den)
{
    BODY_FIELD(*num);
    body->failed |= BODY_FIELD(*den) == 0;
}

/* With the limits, since a recording cannot ask the library for those. */
static void code_timings(struct body *body, struct bus_config *config, struct traffic *traffic)
{
    config->bus =
        bus_find_opcode((enum isa_opcode)body_number(body, config->bus ? config->bus->opcode : 0));
    body->failed |= !config->bus;
    BODY_FIELD(config->base.cycles);
    code_ratio(body, &config->base.tick.num, &config->base.tick.den);
    for (size_t i = 0; config->bus && i < bus_setting_count(config->bus); i++)
        code_ratio(body, &config->settings[i].num, &config->settings[i].den);
    for (size_t i = 0; config->bus && config->bus->timings[i]; i++) {
        struct bus_timing *timing = &traffic->timings[i];

        if (BODY_FIELD(timing->count) == 0)
            continue;
        code_ratio(body, &timing->min.ticks, &timing->min.parts);
        BODY_FIELD(timing->min.at);
        code_ratio(body, &timing->max.ticks, &timing->max.parts);
        BODY_FIELD(timing->max.at);
    }
}

static void write_text(struct buffer *out, const char *text)
{
    buffer_printf(out, text ? ",\"%s\"" : ",null", text);
}

static void write_judgements(struct body *body, const struct bus_config *config,
                             const struct traffic *traffic)
{
    struct judgement all[BUS_TIMINGS_MAX];
    size_t count = bus_judge(config, &config->base, traffic->timings, all);

    body_open(body);
    for (const struct judgement *each = all; each < all + count; each++) {
        body_open(body);
        buffer_printf(body->out, "\"%s\"", each->name);
        body_real(body, each->min, true);
        body_real(body, each->max, true);
        body_number(body, each->at);
        body_real(body, limit_of(each), !isnan(each->limit));
        write_text(body->out, bus_verdict_name(each->verdict));
        write_text(body->out, each->standard);
        body_close(body);
    }
    body_close(body);
}

/* The first two numbers and the judgements are only for SQL. */
void traffic_code(struct body *body, const struct plan *plan, struct record *record)
{
    struct traffic *traffic = &record->traffic;
    const struct bus_config *known = body->out ? config_of(plan, traffic) : NULL;
    struct bus_config config = known ? *known : (struct bus_config){ 0 };

    body_number(body, traffic_count(traffic));
    body_number(body, traffic_errors(traffic));
    BODY_FIELD(traffic->busy);

    u128 counts = body_number(body, BUS_ERRORS);

    body->failed |= counts > BUS_ERRORS;
    for (size_t i = 0; i < MIN(counts, BUS_ERRORS); i++)
        BODY_FIELD(traffic->counts[i]);
    if (!body_goes_on(body, known != NULL))
        return;
    code_timings(body, &config, traffic);
    if (body->out) {
        write_judgements(body, &config, traffic);
        return;
    }
    traffic->config = memcpy(buffer_room(body->room, sizeof config), &config, sizeof config);
    body->text += strlen(body->text);
}
