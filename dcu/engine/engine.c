#include "dcu/engine/engine.h"

#include <string.h>

#include "dcu/engine/intake.h"
#include "dcu/engine/panel/sampler.h"
#include "dcu/engine/units/own_clock.h"
#include "dcu/engine/units/transfers.h"
#include "dcu/engine/units/unit_table.h"

struct engine {
    struct intake *intake;
    struct source_info info;
    bool open, begun, ended;
    bool plain_unknowns; /* some plain probe can be unknown, and so has a last known level */
    struct sampler *sampler;
    struct panel *panel;
    struct unit_table table;
    const struct chunk *chunk; /* the one that the panel's unpacker is in */
    const struct block *block; /* evaluated, with the cursor in it */
    uint64_t cursor, limit, watched;
    uint64_t read_to; /* the end of the last chunk */
    uint64_t known;   /* entries of the catalogue */
    uint32_t progress;
    bool cut;
    char *gap; /* the reason for the gap that has lasted since `gap_start` */
    uint64_t gap_start;
    uint64_t approached; /* gaps before this tick are not reported */
    uint64_t needed;     /* the source may leave out what comes before this tick, or the cursor */
    uint64_t replay_to;  /* after a rewind: chunks are passed over until one gets that far */
    bool replaying;
};

struct engine *engine_new(struct stream *stream, uint64_t tick, const struct kernels *kernels,
                          struct buffer *outbox)
{
    struct engine *engine = NEW(struct engine);

    engine->intake = intake_new(stream, &tick);
    engine->panel = panel_new(kernels, false);
    engine->table.kernels = kernels;
    engine->table.outbox = outbox;
    engine->cursor = tick;
    engine->limit = TICK_NEVER;
    engine->known = UINT64_MAX;
    return engine;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    unit_table_clear(&engine->table, engine->panel);
    panel_free(engine->panel);
    sampler_free(engine->sampler);
    intake_free(engine->intake);
    free(engine->gap);
    free(engine);
}

struct stream *engine_stream(const struct engine *engine)
{
    return intake_stream(engine->intake);
}

void engine_status(const struct engine *engine, struct status *status)
{
    status->ended = engine->ended;
    status->cut = engine->cut;
    status->cursor = engine->cursor;
    status->watched = MAX(engine->watched, engine->cursor);
    status->progress = engine->progress;
    status->entries = (uint32_t)catalogue_size(stream_catalogue(engine_stream(engine)));
}

void engine_list_names(struct engine *engine, struct buffer *out)
{
    intake_list_names(engine->intake, out);
}

uint64_t engine_cursor(const struct engine *engine)
{
    return engine->cursor;
}

bool engine_has_ended(const struct engine *engine)
{
    return engine->ended;
}

uint64_t engine_intervals(const struct engine *engine)
{
    return engine->table.intervals;
}

static enum outcome await_description(struct engine *engine, struct error *err)
{
    const struct source_info *info = NULL;

    if (engine->open)
        return OUTCOME_DONE;

    enum outcome outcome = catalogue_info(stream_catalogue(engine_stream(engine)), &info, err);

    engine->open = outcome == OUTCOME_DONE;
    if (engine->open && !engine->begun)
        engine->info = *info;
    return outcome;
}

const struct source_info *engine_info(const struct engine *engine)
{
    return &engine->info;
}

/* Brings the panel's own time to the cursor, so that the next block starts there. */
static void leave_block(struct engine *engine)
{
    if (engine->block)
        panel_commit(engine->panel, engine->cursor);
    engine->block = NULL;
}

static bool use_external_clock(struct engine *engine, uint64_t node, struct error *err)
{
    const struct trace *clock = panel_trace(engine->panel, node, err);

    if (!clock)
        return false;
    unit_table_clear(&engine->table, engine->panel);
    engine->sampler = sampler_new_external(engine->panel, clock, engine->cursor);
    engine->info.timebase = TIMEBASE_CYCLES;
    engine->info.length = TICK_NEVER;
    engine->cursor = 0;
    return true;
}

static bool use_internal_clock(struct engine *engine, struct ratio rate, struct error *err)
{
    struct source_info *info = &engine->info;
    struct ratio period = { rate.den, rate.num };
    struct ratio step;

    if (info->timebase.cycles)
        return FAIL(err, "--resample needs the source's own rate; give that with --rate");
    if (!ratio_divide(period, info->timebase.tick, &step))
        return FAIL(err,
                    "--resample: that rate is too far from the source's own; give a nearer one");
    unit_table_clear(&engine->table, engine->panel);
    panel_free(engine->panel);
    engine->sampler = sampler_new_internal(step);
    info->timebase.tick = period;
    if (info->length != TICK_NEVER)
        info->length = ratio_ceil(RATIO(step.den, step.num), info->length);
    engine->cursor = ratio_ceil(RATIO(step.den, step.num), engine->cursor);
    return true;
}

static bool use_clock(struct engine *engine, const struct instruction *in, struct error *err)
{
    if (in->opcode == ISA_CYCLES)
        return (!engine->begun && engine->sampler &&
                sampler_tell_cycles(engine->sampler, engine->table.outbox)) ||
               FAIL(err, "give this after CLOCK, and before the cursor moves");
    if (engine->begun || engine->sampler)
        return FAIL(err, "a channel takes one sampling clock, before its cursor moves");
    if (in->opcode == ISA_CLOCK ? !use_external_clock(engine, in->arg[0], err)
                                : !use_internal_clock(engine, instruction_ratio(in, 0), err))
        return false;
    engine->panel = panel_new(engine->table.kernels, in->opcode == ISA_CLOCK);
    engine->info.sampled = true;
    return true;
}

/* A simulation's own events are paired by job, if some jobs pulse both. */
static void pair_by_job(struct engine *engine, const struct instruction *in)
{
    struct catalogue *catalogue = stream_catalogue(engine_stream(engine));
    uint32_t request = 0;
    uint32_t answer = 0;

    if (!engine->sampler && panel_find_probe(engine->panel, in->arg[1], &request) &&
        panel_find_probe(engine->panel, in->arg[2], &answer) &&
        (catalogue_job_classes(catalogue, request) & catalogue_job_classes(catalogue, answer)))
        timer_pair_by_job(engine->table.units[in->arg[0]], request, answer);
}

static bool add_plain_probes(struct engine *engine, const struct unit_table *table,
                             const struct instruction *in, struct error *err)
{
    struct catalogue *catalogue = stream_catalogue(engine_stream(engine));
    struct unit *unit = unit_table_unit(table, in->arg[0], err);
    uint32_t first = (uint32_t)in->arg[1];

    if (in->arg[2] == 0 || !catalogue_has(catalogue, add_saturating(first, in->arg[2] - 1)))
        return FAIL(err,
                    "the source has no %" PRIu64 " probes from p%" PRIu32 " on; list its catalogue",
                    in->arg[2], first);
    if (!unit ||
        !counters_add_probes(unit, first, catalogue_twin(catalogue, first), in->arg[2], err))
        return false;
    engine->plain_unknowns |= catalogue_twin(catalogue, first) != 0;
    FOR_EACH_WORD (lane, first, first + in->arg[2])
        intake_want(engine->intake, (uint32_t)MAX(64 * lane, first));
    return true;
}

static bool is_for_panel(const struct instruction *in)
{
    return isa_class_of(in->opcode) == ISA_CLASS_PANEL || isa_makes_node(in->opcode);
}

static bool configure(struct engine *engine, struct domain domain, const struct instruction *in,
                      struct error *err)
{
    struct catalogue *catalogue = stream_catalogue(engine_stream(engine));

    if (in->opcode == ISA_PLAIN)
        return add_plain_probes(engine, domain.table, in, err);
    if (in->opcode == ISA_SENSOR && (engine->sampler || domain.panel != engine->panel))
        return FAIL(err, "a sensor's readings cannot be sampled; leave out --clock and --resample");
    if ((in->opcode == ISA_CONNECT || in->opcode == ISA_SENSOR) &&
        !catalogue_has(catalogue, in->arg[1]))
        return FAIL(err, "the source has no probe p%" PRIu64 "; list its catalogue", in->arg[1]);
    if (in->opcode == ISA_CONNECT)
        return panel_add(domain.panel, NULL, in, catalogue_twin(catalogue, (uint32_t)in->arg[1]),
                         err);
    if (is_for_panel(in))
        return panel_define(domain.panel, in, err);
    return unit_table_execute(domain.table, domain.panel, domain.base, in, domain.cursor, err);
}

static bool runs_unit(const struct instruction *in)
{
    return in->opcode == ISA_START || in->opcode == ISA_FOLLOW || in->opcode == ISA_STOP ||
           in->opcode == ISA_FREE || in->opcode == ISA_SAMPLE || in->opcode == ISA_RECALL;
}

static bool sets_up(const struct instruction *in, uint64_t unit)
{
    enum isa_class class = isa_class_of(in->opcode);

    return is_for_panel(in) || ((class == ISA_CLASS_UNIT || class == ISA_CLASS_UNIT_TABLE) &&
                                in->arg[0] == unit && in->opcode != ISA_CLOCKED && !runs_unit(in));
}

static bool add_clocked(struct engine *engine, struct domain outer, struct instruction in,
                        struct error *err)
{
    struct scanner code = { .next = in.tail, .left = in.count };
    uint64_t unit = in.arg[0];

    in.count = 0;
    if (engine->sampler)
        return FAIL(err, "CLOCKED: this channel has a sampling clock already");
    if (!configure(engine, outer, &in, err))
        return false;

    struct domain inner = own_clock_domain(engine->table.units[unit]);
    bool ok = true;

    while (ok && code.left > 0)
        ok = instruction_decode(&code, &in, err) &&
             (sets_up(&in, unit) ||
              FAIL(err, "CLOCKED: its code may only make nodes, and set up its own unit")) &&
             configure(engine, inner, &in, err);
    if (ok && unit_table_unit(inner.table, unit, err))
        return true;
    configure(engine, outer, &INSTRUCTION(FREE, unit), &(struct error){ 0 });
    return false;
}

static bool configure_clocked(struct engine *engine, struct domain outer, struct instruction in,
                              struct error *err)
{
    struct unit *unit = engine->table.units[in.arg[0]];

    if (!runs_unit(&in))
        return configure(engine, own_clock_domain(unit), &in, err);
    return (in.opcode == ISA_STOP || in.opcode == ISA_FREE || own_clock_start(unit, &in, err)) &&
           configure(engine, outer, &in, err);
}

bool engine_configure(struct engine *engine, const struct instruction *in, struct error *err)
{
    struct domain domain = { engine->panel, &engine->table, &engine->info.timebase,
                             engine->cursor };
    enum isa_class class = isa_class_of(in->opcode);

    if (class == ISA_CLASS_CLOCK)
        return use_clock(engine, in, err);
    if (is_for_panel(in) || in->opcode == ISA_START || in->opcode == ISA_EXTEND)
        leave_block(engine);
    if (in->opcode == ISA_CLOCKED)
        return add_clocked(engine, domain, *in, err);
    if (class == ISA_CLASS_UNIT_TABLE && unit_is_clocked(engine->table.units[in->arg[0]]))
        return configure_clocked(engine, domain, *in, err);
    if (!configure(engine, domain, in, err))
        return false;
    if (in->opcode == ISA_QUEUE)
        pair_by_job(engine, in);
    return true;
}

void engine_break(struct engine *engine, enum part part)
{
    panel_break(engine->panel, part);
    engine->table.broken = part;
}

void engine_know(struct engine *engine, uint64_t entries)
{
    engine->known = entries;
}

bool engine_has_news(const struct engine *engine)
{
    return engine->chunk && engine->chunk->entries > engine->known && !engine->ended;
}

/* A gap is reported once it is over, however many chunks it came in. */
static void end_gap(struct engine *engine)
{
    if (!engine->gap)
        return;
    if (engine->approached == 0 || engine->cursor > engine->approached)
        record_encode(engine->table.outbox,
                      &(struct record){ .type = RECORD_GAP,
                                        .start = MAX(engine->gap_start, engine->approached),
                                        .end = engine->cursor,
                                        .text = engine->gap });
    free(engine->gap);
    engine->gap = NULL;
}

static void begin_gap(struct engine *engine, const char *reason)
{
    if (engine->gap && strcmp(engine->gap, reason) == 0)
        return;
    end_gap(engine);
    engine->gap = memory_text(reason);
    engine->gap_start = engine->cursor;
    panel_restart(engine->panel);
    unit_table_restart(&engine->table);
}

static void finish(struct engine *engine)
{
    end_gap(engine);
    unit_table_stop(&engine->table, engine->cursor);
    engine->block = NULL;
    engine->ended = true;
}

void engine_limit(struct engine *engine, uint64_t tick)
{
    leave_block(engine);
    engine->limit = tick;
    if (engine->cursor >= tick && tick != TICK_NEVER)
        finish(engine);
}

/* Moves the unpacker on to the next chunk, which is NULL at the end. */
static enum outcome enter_chunk(struct engine *engine, uint64_t from, struct error *err)
{
    const struct chunk *chunk = NULL;

    if (engine->chunk)
        unpacker_leave(panel_unpacker(engine->panel));
    engine->chunk = NULL;
    engine->begun = true;

    enum outcome outcome = intake_read(
        engine->intake, engine->sampler ? sampler_needs_from(engine->sampler, from) : from, &chunk,
        err);

    if (outcome != OUTCOME_DONE || !chunk)
        return outcome;
    if (engine->sampler)
        chunk = sampler_convert(engine->sampler, chunk, err);
    if (!chunk)
        return OUTCOME_FAULT;
    if (chunk->note && intake_is_news(engine->intake, chunk->note))
        record_encode(engine->table.outbox,
                      &(struct record){ .type = RECORD_NOTE, .text = chunk->note });
    unpacker_enter(panel_unpacker(engine->panel), chunk);
    engine->chunk = chunk;
    engine->read_to = chunk->end;
    engine->progress = chunk->progress;
    engine->cut |= chunk->cut;
    return OUTCOME_DONE;
}

static enum outcome next_chunk(struct engine *engine, struct error *err)
{
    enum outcome outcome = enter_chunk(engine, MAX(engine->needed, engine->cursor), err);
    const struct chunk *chunk = engine->chunk;

    if (outcome != OUTCOME_DONE)
        return outcome;
    if (!chunk) {
        if (engine->table.running_count == 0) /* it may have skipped past the end */
            engine->cursor = MIN(engine->cursor, engine->read_to);
        finish(engine);
        return OUTCOME_DONE;
    }
    if (chunk->gap && chunk->start == engine->cursor)
        begin_gap(engine, chunk->gap);
    if (chunk->start == chunk->end && !chunk->closing)
        unit_table_pass(&engine->table, chunk);
    return OUTCOME_BUSY;
}

/* The panel and the units keep their state. Only the levels of the probes are gathered anew. */
static bool rewind_source(struct engine *engine, struct error *err)
{
    const struct chunk *chunk = engine->chunk;
    bool looked_ahead = engine->ended || (chunk && (chunk->end > engine->cursor || chunk->closing));

    leave_block(engine);
    if (!intake_rewind(engine->intake, err))
        return false;
    unpacker_rewind(panel_unpacker(engine->panel));
    if (engine->sampler)
        sampler_rewind(engine->sampler);
    if (!engine->replaying)
        engine->replay_to = add_saturating(engine->cursor, looked_ahead);
    engine->chunk = NULL;
    engine->replaying = true;
    engine->open = false;
    return true;
}

static enum outcome replay(struct engine *engine, struct error *err)
{
    enum outcome outcome = enter_chunk(engine, engine->cursor - (engine->cursor > 0), err);
    const struct chunk *chunk = engine->chunk;

    if (outcome != OUTCOME_DONE)
        return outcome;
    if (chunk && chunk->end < engine->replay_to && !chunk->closing)
        return OUTCOME_BUSY;
    if (chunk)
        panel_catch_up(engine->panel);
    own_clock_catch_up(&engine->table);
    engine->replaying = false;
    return OUTCOME_DONE;
}

static void want_probe(struct engine *engine, const struct instruction *in)
{
    if ((in->opcode == ISA_CONNECT || in->opcode == ISA_SENSOR) &&
        catalogue_has(stream_catalogue(engine_stream(engine)), in->arg[1]))
        intake_want(engine->intake, (uint32_t)in->arg[1]);
}

void engine_expect(struct engine *engine, const struct instruction *in)
{
    struct scanner code = { .next = in->tail, .left = in->opcode == ISA_CLOCKED ? in->count : 0 };
    struct instruction inner;
    struct error ignored;

    want_probe(engine, in);
    while (code.left > 0 && instruction_decode(&code, &inner, &ignored))
        want_probe(engine, &inner);
}

enum outcome engine_await_source(struct engine *engine, struct error *err)
{
    if (intake_lacks(engine->intake) && !rewind_source(engine, err))
        return OUTCOME_FAULT;

    enum outcome outcome = await_description(engine, err);

    return outcome == OUTCOME_DONE && engine->replaying ? replay(engine, err) : outcome;
}

/*
 * Done when the cursor stands in a block or a gap, or the source has ended. An interval that ends
 * with a chunk is reported only here, since a change list's closing row still belongs to it.
 */
static enum outcome load(struct engine *engine, struct error *err)
{
    const struct chunk *chunk = engine->chunk;

    if (engine->ended || engine->block)
        return OUTCOME_DONE;
    if (!chunk || (chunk->closing ? chunk->end < engine->cursor : chunk->end <= engine->cursor))
        return next_chunk(engine, err);
    if (chunk->gap)
        begin_gap(engine, chunk->gap);
    else
        end_gap(engine);
    if (!chunk->closing)
        unit_table_end_intervals(&engine->table, engine->cursor);
    if (!chunk->gap)
        engine->block = panel_evaluate(engine->panel, engine->cursor, engine->limit);
    if (chunk->gap || panel_check(engine->panel, err))
        return OUTCOME_DONE;
    engine->block = NULL;
    return OUTCOME_FAULT;
}

static struct span span_to(const struct engine *engine, uint64_t to)
{
    const struct block *block = engine->block;

    return (struct span){ .block = block,
                          .chunk = engine->chunk,
                          .panel = engine->panel,
                          .from = engine->cursor,
                          .to = to,
                          .first_row = block_row_from(block, engine->cursor),
                          .end_row = to == block->end ? block->rows : block_row_from(block, to) };
}

static bool measure_to(struct engine *engine, uint64_t to, struct error *err)
{
    struct unit_table *table = &engine->table;
    struct span span = span_to(engine, MIN(to, engine->block->end));

    size_t sent = table->outbox->size;
    uint64_t end = own_clock_next_end(table, &span);

    if (end < span.to)
        span = span_to(engine, end);
    engine->watched = watch_scan(table->running, table->running_count, &span);
    if (engine->watched < span.to)
        span = span_to(engine, engine->watched);
    if (!unit_table_measure(table, &span, err))
        return false;
    own_clock_sort(table, sent);
    engine->cursor = span.to;
    if (engine->cursor == engine->block->end)
        leave_block(engine);
    return true;
}

/* One step from the cursor, which load() has prepared, towards the later `tick`. */
static enum outcome step(struct engine *engine, uint64_t tick, struct error *err)
{
    const struct chunk *chunk = engine->chunk;
    uint64_t to =
        MIN(MIN(tick, engine->limit), MIN(chunk->end, unit_table_next_end(&engine->table)));
    bool in_gap = !engine->block;

    if (in_gap)
        engine->cursor = to;
    else if (!measure_to(engine, to, err))
        return OUTCOME_FAULT;
    if (chunk->closing && !in_gap)
        panel_close(engine->panel);
    if (chunk->closing || engine->cursor >= engine->limit)
        finish(engine);
    else if (engine->cursor < chunk->end || (engine->info.sampled && !chunk->gap))
        unit_table_end_intervals(&engine->table, engine->cursor);
    return OUTCOME_BUSY;
}

enum outcome engine_advance(struct engine *engine, uint64_t tick, struct error *err)
{
    if (engine->ended || engine->cursor >= tick)
        return OUTCOME_DONE;

    uint64_t intervals = engine->table.intervals;
    enum outcome outcome = load(engine, err);

    if (outcome != OUTCOME_DONE || engine->ended)
        return outcome;
    /* A program that waits for the end of an interval must find the cursor there. */
    return engine->table.intervals != intervals ? OUTCOME_BUSY : step(engine, tick, err);
}

/* A change list's closing row is no place to start. */
static enum outcome arrive(struct engine *engine, uint64_t tick, struct error *err)
{
    enum outcome outcome = load(engine, err);

    if (outcome == OUTCOME_DONE && !engine->ended && tick > 0 && engine->chunk->closing)
        finish(engine);
    return outcome;
}

enum outcome engine_skip(struct engine *engine, uint64_t tick, struct error *err)
{
    if (engine->table.running_count > 0) {
        error_set(err, "units are running; stop them first");
        return OUTCOME_FAULT;
    }
    if (tick > engine->cursor && !engine->ended) {
        end_gap(engine);
        panel_restart(engine->panel);
        engine->block = NULL;
        engine->cursor = MIN(tick, engine->limit);
        engine_limit(engine, engine->limit);
    }
    return arrive(engine, tick, err);
}

/* Where nothing has a memory, only the tick before matters: it tells whether there is an edge. */
enum outcome engine_approach(struct engine *engine, uint64_t tick, struct error *err)
{
    engine->approached = MAX(engine->approached, tick);
    if (engine->ended || engine->cursor >= tick)
        return arrive(engine, tick, err);

    bool idle = engine->cursor < tick - 1 && engine->table.running_count == 0;
    bool skips = idle && !engine->plain_unknowns && !panel_has_memory(engine->panel);

    if (idle && !engine->begun && !panel_needs_past(engine->panel))
        engine->needed = tick - 1;

    enum outcome outcome =
        skips ? engine_skip(engine, tick - 1, err) : engine_advance(engine, tick, err);

    return outcome == OUTCOME_DONE ? OUTCOME_BUSY : outcome;
}

static uint64_t find_event(const struct block *block, const struct trace *trace, uint64_t from)
{
    size_t first = block_row_from(block, from);

    FOR_EACH_WORD (word, first, block->rows)
        FOR_EACH_BIT (bit, trace_events(trace, word) & rows_in_word(word, first, block->rows))
            return block_time(block, 64 * word + bit);
    return TICK_NEVER;
}

enum outcome engine_wait(struct engine *engine, uint16_t node, uint64_t deadline, uint64_t horizon,
                         bool *rose, struct error *err)
{
    const struct trace *trace = panel_trace(engine->panel, node, err);
    enum outcome outcome = trace ? load(engine, err) : OUTCOME_FAULT;

    *rose = false;
    if (outcome != OUTCOME_DONE || engine->ended)
        return outcome;

    uint64_t *untaken = panel_untaken(engine->panel, node);
    uint64_t event = engine->block ? find_event(engine->block, trace, MAX(engine->cursor, *untaken))
                                   : TICK_NEVER;

    *rose = event == engine->cursor;
    if (*rose)
        *untaken = event + 1;
    if (*rose || engine->cursor >= deadline)
        return OUTCOME_DONE;
    return step(engine, MIN(MIN(event, deadline), horizon), err);
}

enum outcome engine_until(struct engine *engine, const struct instruction *in, struct error *err)
{
    uint64_t goal = in->arg[0];

    if (engine->ended || engine->cursor >= goal || engine_has_news(engine))
        return OUTCOME_DONE;

    enum outcome outcome = load(engine, err);

    if (outcome != OUTCOME_DONE || engine->ended)
        return outcome;
    for (size_t i = 0; i < in->count; i++) {
        const struct trace *trace = panel_trace(engine->panel, instruction_node(in, i), err);

        if (!trace)
            return OUTCOME_FAULT;

        uint64_t event =
            engine->block ? find_event(engine->block, trace, engine->cursor) : TICK_NEVER;

        goal = MIN(goal, event);
    }
    return goal == engine->cursor ? OUTCOME_DONE : step(engine, goal, err);
}

static size_t row_at_cursor(const struct engine *engine)
{
    return block_row_from(engine->block, engine->cursor + 1) - 1;
}

enum outcome engine_level(struct engine *engine, uint16_t node, bool *level, struct error *err)
{
    const struct trace *trace = panel_trace(engine->panel, node, err);
    enum outcome outcome = trace ? load(engine, err) : OUTCOME_FAULT;

    *level = outcome == OUTCOME_DONE && engine->block && trace_level(trace, row_at_cursor(engine));
    return outcome;
}

enum outcome engine_sample(struct engine *engine, uint16_t unit, struct error *err)
{
    struct unit *found = unit_table_unit(&engine->table, unit, err);
    enum outcome outcome = found ? load(engine, err) : OUTCOME_FAULT;

    if (outcome == OUTCOME_DONE && unit_is_clocked(found))
        own_clock_send_state(found, engine->cursor);
    else if (outcome == OUTCOME_DONE && engine->block)
        watch_send_state(found, row_at_cursor(engine), engine->cursor);
    else if (outcome == OUTCOME_DONE && engine->ended && panel_hold(engine->panel))
        watch_send_state(found, 0, engine->cursor);
    return outcome;
}

bool engine_recall(struct engine *engine, uint16_t unit, struct error *err)
{
    struct unit *found = unit_table_unit(&engine->table, unit, err);

    if (!found)
        return false;
    if (unit_is_clocked(found)) {
        own_clock_send_state(found, engine->cursor);
        return true;
    }
    if (engine->block && engine->cursor > engine->block->start) {
        watch_send_state(found, block_row_from(engine->block, engine->cursor) - 1, engine->cursor);
        return true;
    }
    leave_block(engine);
    if (panel_recall(engine->panel, engine->cursor))
        watch_send_state(found, 0, engine->cursor);
    return true;
}

enum outcome engine_look(struct engine *engine, struct error *err)
{
    enum outcome outcome = load(engine, err);

    if (outcome == OUTCOME_DONE && engine->block) {
        struct span span = span_to(engine, engine->block->end);

        engine->watched = watch_scan(engine->table.running, engine->table.running_count, &span);
        span.to = MIN(span.to, engine->watched);
        transfers_scan(engine->table.running, engine->table.running_count, &span, true);
    } else if (outcome == OUTCOME_DONE && !engine->ended) {
        engine->watched = MIN(engine->chunk->end, engine->limit);
    }
    return outcome;
}
