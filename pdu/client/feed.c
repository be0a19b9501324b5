#include "pdu/client/feed.h"

#include <string.h>

#include "pdu/client/name_search.h"
#include "pdu/os/inputs.h"
#include "signals-lib/measurement.h"

struct buffer *feed_code(struct feed *feed)
{
    return circuit_code(feed->circuit);
}

bool feed_is_busy(const struct feed *feed)
{
    return master_is_busy(feed->master, feed->channel);
}

bool feed_check_whole(const struct feed *feed, struct error *err)
{
    return !feed->status.cut ||
           FAIL(err, "the source is cut short at %s; the results cover only what came before",
                timebase_moment(&feed->info.timebase, feed->status.cursor).text);
}

void feed_send(struct feed *feed)
{
    struct buffer *code = feed_code(feed);

    if (feed->opened)
        loose_names_tell(&feed->loose);
    master_send(feed->master, feed->channel, code->bytes, code->size);
    code->size = 0;
}

static bool hand_on(struct feed *feed, const struct record *record, struct error *err)
{
    return !feed->listener.take || feed->listener.take(feed->listener.context, record, err);
}

static bool take_words(struct feed *feed, struct record *record, struct error *err)
{
    struct totals *totals = &feed->units[record->unit].totals;

    if (!totals_add(totals, record->words.values, record->words.count, err))
        return false;
    if (record->type == RECORD_EVICTED)
        return true;
    totals_sort(totals);
    record->words.values = totals->places;
    record->words.count = totals->count;

    bool ok = hand_on(feed, record, err);

    totals_free(totals);
    return ok;
}

static bool take_key(struct feed *feed, const struct record *record, struct error *err)
{
    struct spectrum_details *details = &feed->units[record->unit].details;

    spectrum_details_add_key(details, &record->key);
    return details->keys.count <= SPECTRUM_KEYS + 1 ||
           FAIL(err, "the DCU sent too many keys; install both programs from one release");
}

static void take_listed(struct feed *feed, const struct record *record)
{
    duration_list *list = &feed->units[record->unit].details.lists[record->listed.kind];

    list->count = 0;
    duration_list_append(list, &record->listed.durations);
}

static bool take_spectrum(struct feed *feed, struct record *record, struct error *err)
{
    struct spectrum_details details = feed->units[record->unit].details;

    feed->units[record->unit].details = (struct spectrum_details){ 0 };
    details.race_at = record->details.race_at;
    details.listed = feed->units[record->unit].listed;
    details.of_duties = feed->units[record->unit].of_duties;
    record->details = details;

    bool ok = hand_on(feed, record, err);

    spectrum_details_free(&details);
    return ok;
}

static void forget_parts(struct feed *feed, size_t unit)
{
    totals_free(&feed->units[unit].totals);
    spectrum_details_free(&feed->units[unit].details);
}

static void take_source(struct feed *feed, const struct source_info *info)
{
    free(feed->format);
    free(feed->displays);
    feed->info = *info;
    feed->info.files = NULL;
    feed->info.cycle_times = feed->cycle_times;
    feed->info.format = feed->format = memory_text(info->format);
    feed->info.displays = feed->displays = memory_text(info->displays);
    feed->scope.timebase = info->timebase;
    feed->scope.growing = info->growing;
}

static bool fits_plan(const struct feed *feed, const struct record *record)
{
    enum record_type planned = feed->units[record->unit].type;
    bool result = record_is_result(record);

    if (!feed->opened && (result || record->type == RECORD_GAP || record->type == RECORD_EVICTED))
        return false;
    return !planned || !result || (planned == RECORD_TRANSFER && record->type == RECORD_TRAFFIC) ||
           (record->type == planned &&
            (planned != RECORD_COUNTS || record->counts.count == feed->units[record->unit].lines));
}

static bool take_record(struct feed *feed, struct record *record, struct error *err)
{
    feed->units_heard = CLAMP((size_t)record->unit + 1, feed->units_heard, ISA_UNITS);
    if (!fits_plan(feed, record))
        return FAIL(
            err,
            "the DCU sent a result that was not asked for; install both programs from one release");
    if (record_is_result(record)) {
        record->clocked = feed->units[record->unit].clocked;
        record->span = feed->units[record->unit].span;
    }
    switch (record->type) {
    case RECORD_FAULT:
        return FAIL(err, "%s", *record->text ? record->text : "the DCU failed, and gave no reason");
    case RECORD_NOTE:
        notes_say(feed->listener.notes, "%s", record->text);
        return true;
    case RECORD_CYCLE:
        if (!feed->cycle_times) /* it is of a display's own clock */
            return hand_on(feed, record, err);
        cycle_times_add(feed->cycle_times, record->start, record->number);
        return true;
    case RECORD_SPAN:
        feed->units[record->unit].span = record_span(record);
        return hand_on(feed, record, err);
    case RECORD_PROBE:
        probes_add(feed->probes, &record->probe);
        return true;
    case RECORD_NAME:
        probes_name_value(feed->probes, record->name.id, record->name.value, record->name.text);
        return true;
    case RECORD_EVICTED:
    case RECORD_WORDS:
        return take_words(feed, record, err);
    case RECORD_KEY:
        return take_key(feed, record, err) && hand_on(feed, record, err);
    case RECORD_LISTED:
        take_listed(feed, record);
        return hand_on(feed, record, err);
    case RECORD_SPECTRUM:
        return take_spectrum(feed, record, err);
    case RECORD_ANSWER:
        error_set(&feed->refusal, "%s",
                  record->answer.success   ? ""
                  : *record->answer.reason ? record->answer.reason
                                           : "it failed");
        feed->refusal.code = record->answer.not_done ? ERROR_NOT_DONE : ERROR_OTHER;
        return hand_on(feed, record, err);
    case RECORD_SOURCE:
        take_source(feed, &record->source);
        return (!record->source.files || inputs_set_served(record->source.files, err)) &&
               hand_on(feed, record, err);
    case RECORD_STATUS:
        feed->status = record->status;
        return hand_on(feed, record, err);
    default:
        return hand_on(feed, record, err);
    }
}

/* After a failure only the status still counts: it says where a program stopped. */
static bool take_reply(struct feed *feed, struct error *err)
{
    struct record_reader reader = { .input = { .next = feed->reply.bytes,
                                               .left = feed->reply.size } };
    size_t entries = probes_entry_count(feed->probes);
    struct record record;
    bool ok = true;

    while (record_next(&reader, &record)) {
        if (ok)
            ok = take_record(feed, &record, err);
        else if (record.type == RECORD_STATUS)
            feed->status = record.status;
    }
    buffer_free(&reader.arrays);
    if (probes_entry_count(feed->probes) > entries &&
        probes_entry_count(feed->probes) >= feed->status.entries)
        probes_index(feed->probes);
    if (ok && reader.input.overrun)
        return FAIL(err, "the DCU sent a malformed record; install both programs from one release");
    return ok;
}

bool feed_await(struct feed *feed, struct error *err)
{
    return !feed_is_busy(feed) ||
           (master_await(feed->master, feed->channel, &feed->reply, err) && take_reply(feed, err));
}

bool feed_poll(struct feed *feed, struct error *err)
{
    return !master_take(feed->master, feed->channel, &feed->reply) || take_reply(feed, err);
}

/* Whether the reply is a batch of transfers, with more to come. Its last record is the status. */
static bool lists_on(const struct buffer *reply)
{
    struct record_reader reader = { .input = { .next = reply->bytes, .left = reply->size } };
    struct record status;

    if (reply->size == 0 ||
        (reply->bytes[0] != RECORD_TRANSFER && reply->bytes[0] != RECORD_TRAFFIC))
        return false;
    while (reader.input.left > 0 && *reader.input.next != RECORD_STATUS) {
        scanner_bytes(&reader.input, 1);
        scanner_bytes(&reader.input, scanner_number(&reader.input, 4));
    }
    return record_next(&reader, &status) && status.status.unfinished;
}

bool feed_poll_ahead(struct feed *feed, bool *taken, struct error *err)
{
    *taken = master_take(feed->master, feed->channel, &feed->reply);
    if (*taken && feed_code(feed)->size == 0 && lists_on(&feed->reply))
        feed_send(feed);
    return !*taken || take_reply(feed, err);
}

bool feed_call(struct feed *feed, struct error *err)
{
    if (!feed_await(feed, err))
        return false;
    for (bool more = feed_code(feed)->size > 0; more; more = feed->status.unfinished) {
        feed_send(feed);
        if (!feed_await(feed, err))
            return false;
        if (feed->status.unfinished && feed->listener.go_on &&
            !feed->listener.go_on(feed->listener.context))
            return FAIL(err, "interrupted before anything was measured");
    }
    return true;
}

void feed_list_news(struct feed *feed)
{
    if (probes_entry_count(feed->probes) < feed->status.entries)
        EMIT(feed_code(feed), LIST, probes_entry_count(feed->probes));
}

bool feed_learn(struct feed *feed, struct error *err)
{
    bool ok = feed_call(feed, err);

    for (size_t had = SIZE_MAX; ok && had != probes_entry_count(feed->probes);) {
        had = probes_entry_count(feed->probes);
        feed_list_news(feed);
        ok = feed_call(feed, err);
    }
    return ok;
}

void feed_run(struct feed *feed, uint64_t horizon)
{
    feed_list_news(feed);
    EMIT(feed_code(feed), RUN, horizon);
    feed_send(feed);
}

static bool open_source(struct feed *feed, const struct feed_source *source, struct error *err)
{
    struct buffer *code = feed_code(feed);
    size_t length = strlen(source->name);

    if (length > ISA_NAME_BYTES)
        return FAIL(err, "the source's name is over the limit of %d bytes; shorten it",
                    ISA_NAME_BYTES);
    if (source->raw)
        EMIT(code, RAW, source->raw);
    if (source->rate.num)
        EMIT(code, RATE, source->rate.num, source->rate.den);
    for (enum hint hint = 0; hint < HINTS; hint++) {
        if (source->hints[hint]) {
            char *setting = memory_format("%s=%s", hint_names[hint], source->hints[hint]);

            instruction_encode_bytes(code, ISA_HINT, setting, strlen(setting));
            free(setting);
        }
    }
    if (source->backlog)
        EMIT(code, BACKLOG, source->backlog);
    if (source->grain)
        EMIT(code, GRAIN, source->grain);
    if (source->beside)
        EMIT(code, ATTACH, source->beside->channel, source->from);
    else
        instruction_encode_bytes(code, ISA_OPEN, source->name, length);
    EMIT(code, DESCRIBE, 0);
    for (size_t listed = SIZE_MAX; listed != probes_entry_count(feed->probes);) {
        listed = probes_entry_count(feed->probes);
        if (listed == 0 || listed < feed->status.entries)
            EMIT(code, LIST, listed);
        if (!feed_call(feed, err))
            return false;
    }
    return feed->format ||
           FAIL(err, "the DCU did not describe the source; install both programs from one release");
}

bool feed_compile(struct feed *feed, const char *signal, uint16_t *node, struct error *err)
{
    struct compiler *compiler = compiler_new(&feed->scope, feed->circuit);
    bool ok = compiler_event(compiler, signal, node, err);

    compiler_free(compiler);
    return ok;
}

/* The clock takes the panel that it was compiled into, so the feed goes on with a new one. */
static bool set_clock(struct feed *feed, const struct feed_source *source, struct error *err)
{
    if (source->clock) {
        uint16_t clock = ISA_LOW;

        if (!feed_compile(feed, source->clock, &clock, err))
            return FAIL_AT(err, "--clock");
        EMIT(feed_code(feed), CLOCK, clock);
        buffer_add(&feed->clock_code, feed_code(feed)->bytes, feed_code(feed)->size);
        feed->scope.clock = feed->clock = memory_text(source->clock);
        feed->scope.clock_probe = circuit_sole_probe(feed->circuit);
        if (!feed->info.timebase.cycles) {
            EMIT(feed_code(feed), CYCLES, 0);
            feed->cycle_times = cycle_times_new(&feed->info.timebase);
        }
    } else if (source->resample.num) {
        EMIT(feed_code(feed), RESAMPLE, source->resample.num, source->resample.den);
        buffer_add(&feed->clock_code, feed_code(feed)->bytes, feed_code(feed)->size);
        feed->scope.resampled = true;
    } else {
        return true;
    }
    EMIT(feed_code(feed), DESCRIBE, 0);
    if (!feed_call(feed, err))
        return false;
    circuit_free(feed->circuit);
    feed->circuit = circuit_new();
    return true;
}

struct feed *feed_open(struct master *master, uint8_t channel, const struct feed_source *source,
                       const struct library *library, struct feed_listener listener,
                       struct error *err)
{
    struct feed *feed = NEW(struct feed);

    feed->master = master;
    feed->channel = channel;
    feed->listener = listener;
    feed->probes = probes_new();
    feed->circuit = circuit_new();
    feed->scope = (struct scope){ .probes = feed->probes,
                                  .library = library,
                                  .notes = listener.notes,
                                  .loose = &feed->loose,

                                  .search = name_search,
                                  .search_context = feed };
    feed->name = memory_text(source->beside ? source->beside->name : source->name);
    feed->rate = source->rate;
    feed->opened = open_source(feed, source, err) && set_clock(feed, source, err);
    if (feed->opened)
        return feed;
    feed_close(feed);
    return NULL;
}

void feed_close(struct feed *feed)
{
    struct error ignored;

    if (!feed)
        return;
    loose_names_free(&feed->loose);
    feed->listener = (struct feed_listener){ 0 };
    feed_await(feed, &ignored);
    feed_code(feed)->size = 0;
    EMIT(feed_code(feed), CLOSE, 0);
    feed_call(feed, &ignored);
    for (size_t unit = 0; unit < feed->units_heard; unit++)
        forget_parts(feed, unit);
    probes_free(feed->probes);
    circuit_free(feed->circuit);
    buffer_free(&feed->reply);
    buffer_free(&feed->clock_code);
    free(feed->format);
    free(feed->displays);
    free(feed->clock);
    free(feed->name);
    cycle_times_free(feed->cycle_times);
    free(feed);
}

struct plan *feed_plan(struct feed *feed, const struct display *display, uint16_t unit,
                       uint64_t states, struct error *err)
{
    struct plan *plan = plan_new(display, &feed->scope, feed->circuit, unit, states, err);

    if (plan) {
        feed->units[unit].type = records_of(plan)->type;
        feed->units[unit].listed = display_listed(display);
        feed->units[unit].clocked = plan_is_clocked(plan);
        feed->units[unit].of_duties = display->options[DISPLAY_DUTY] != NULL;
        feed->units[unit].lines = plan->columns.count;
    }
    return plan;
}

void feed_grow(struct feed *feed, struct plan *plan)
{
    plan_grow(plan, &feed->scope, feed->circuit);
    feed->units[plan->unit].lines = plan->columns.count;
}

void feed_drop(struct feed *feed, uint16_t unit)
{
    EMIT(feed_code(feed), FREE, unit);
    forget_parts(feed, unit);
    feed->units[unit].type = 0;
    feed->units[unit].clocked = false;
}
