#include "dcu/engine/engine.h"

#include <string.h>

#include "dcu/engine/engine_state.h"
#include "dcu/engine/units/own_clock.h"
#include "dcu/engine/units/transfers.h"
#include "dcu/engine/waves.h"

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
    free(engine->anchors.items);
    free(engine->gap);
    free(engine->format);
    free(engine->displays);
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
    status->passed = intake_passed(engine->intake);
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

bool engine_take_urgency(struct engine *engine)
{
    bool urgent = engine->table.urgent;

    engine->table.urgent = false;
    return urgent;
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
    if (engine->open && !engine->format) {
        engine->info = *info;
        engine->info.format = engine->format = memory_text(info->format);
        engine->info.displays = engine->displays = memory_text(info->displays);
    }
    return outcome;
}

const struct source_info *engine_info(const struct engine *engine)
{
    return &engine->info;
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
    engine_leave_block(engine);
    engine->limit = tick;
    if (engine->cursor >= tick && tick != TICK_NEVER)
        finish(engine);
}

static const struct chunk *sample(struct engine *engine, const struct chunk *chunk,
                                  struct error *err)
{
    if (engine->has_clock && engine->revisits && chunk->lost) {
        error_set(err, "the source has run ahead by more than the DCU's backlog, so its cycles "
                       "cannot be counted; raise --backlog");
        return NULL;
    }

    const struct chunk *sampled = sampler_convert(engine->sampler, chunk, err);

    if (engine->has_clock)
        engine_note_cycles(engine, chunk, sampled);
    return sampled;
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
        chunk = sample(engine, chunk, err);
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

    engine_leave_block(engine);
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
        engine_leave_block(engine);
    return true;
}

/* One step from the cursor, which load() has prepared, towards the later `tick`. */
static enum outcome step(struct engine *engine, uint64_t tick, struct error *err)
{
    const struct chunk *chunk = engine->chunk;
    uint64_t to =
        MIN(MIN(tick, engine->limit), MIN(chunk->end, unit_table_next_end(&engine->table)));
    bool in_gap = !engine->block;

    if (in_gap) {
        unit_table_miss(&engine->table, (struct time_range){ engine->cursor, to }, chunk->lost);
        engine->cursor = to;
    } else if (!measure_to(engine, to, err)) {
        return OUTCOME_FAULT;
    }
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
    engine_leave_block(engine);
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
