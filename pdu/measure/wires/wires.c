#include "pdu/measure/wires/wires.h"

#include <string.h>

#include "pdu/measure/origin_class.h"

enum {
    UNHEEDED_MAX = 4096, /* rises that cost about as much as setting the watches up again */
    LONG_BATCH_BYTES = 4096,
};

/* Where the data break off, no decoder runs that could strobe. */
static void take_transfer(struct wires *wires, size_t index, const struct record *record)
{
    struct watch *watch = wires->recorded[index];
    uint64_t tick = record->end + record->transfer.delay;

    bus_queue_add(&wires->queues[index], record, wires->passed);
    if (tick >= watch->ahead && tick > wires->passed) {
        ARRAY_PUSH(wires->rises, { .tick = tick, .watch = watch, .cut = true });
        watch->ahead = tick + 1;
    }
}

static bool take(void *context, const struct record *record, struct error *err)
{
    struct wires *wires = context;

    if (record->type == RECORD_STATE && record->unit < WIRES_WATCHES) {
        struct rise rise = { .tick = record->start, .watch = wires->units[record->unit] };

        for (size_t i = 0; i < MIN(record->data.size, sizeof rise.lines); i++)
            rise.lines[i] = record->data.bytes[i];
        if (record->data.unknown)
            memcpy(rise.unknown, record->data.unknown, MIN(record->data.size, sizeof rise.unknown));
        if (wires->rises.count == wires->rises.capacity)
            ARRAY_RESERVE(wires->rises, wires->rises.count + 1);
        if (rise.watch) {
            wires->rises.items[wires->rises.count++] = rise;
            rise.watch->ahead = rise.tick + 1;
        }
        return true;
    }
    if (record->type == RECORD_STATE && record->unit == WIRES_UNIT_SAMPLE) {
        struct column word = { .width = wires->sample_width };

        wires->sample = (struct word_reading){ true, column_unknown(&word, record) != 0,
                                               column_value(&word, record) };
        return true;
    }
    if (record->type == RECORD_TRANSFER && record->unit >= WIRES_UNIT_BUSES &&
        record->unit < WIRES_UNITS) {
        take_transfer(wires, record->unit - WIRES_UNIT_BUSES, record);
        return true;
    }
    if (record->type == RECORD_STATUS)
        wires->watched = MAX(wires->watched, record->status.watched);
    return wires->traces.take(wires->traces.context, record, err);
}

struct wires *wires_open(struct origin *origin, struct feed_listener traces)
{
    struct wires *wires = NEW(struct wires);

    *wires = (struct wires){ .origin = origin, .feed = origin->feed, .traces = traces };
    wires->last.tick = TICK_NEVER;
    origin->first_unit = WIRES_UNITS;
    dcu_origin_look_ahead(origin, (struct feed_listener){ .take = take, .context = wires });
    if (origin->range.end != TICK_NEVER)
        EMIT(feed_code(wires->feed), LIMIT, origin->range.end);
    wires->feed->listener.go_on = NULL; /* from here on it waits only for data that are there */
    return wires;
}

void wires_release_states(struct wires *wires, uint64_t now)
{
    dcu_origin_release_states(wires->origin, now + 1);
}

void wires_close(struct wires *wires)
{
    if (!wires)
        return;
    for (size_t i = 0; i < wires->by_node.capacity; i++)
        free(wires->by_node.items[i]);
    for (size_t i = 0; i < wires->queue_count; i++)
        buffer_free(&wires->queues[i].records);
    free(wires->by_node.items);
    free(wires->wanted.items);
    free(wires->sampled.items);
    free(wires->rises.items);
    free(wires);
}

enum move wires_collect(struct wires *wires, struct error *err)
{
    struct feed *feed = wires->feed;

    if (!feed_is_busy(feed))
        return MOVE_DONE;
    if (!master_pump(feed->master, err) || !feed_poll(feed, err))
        return MOVE_FAULT;
    return feed_is_busy(feed) ? MOVE_STARVED : MOVE_DONE;
}

enum move wires_skip(struct wires *wires, uint64_t tick, struct error *err)
{
    const struct status *status = &wires->feed->status;
    enum move move = wires_collect(wires, err);

    if (move != MOVE_DONE || (status->cursor >= tick && !status->unfinished) || status->ended)
        return move;
    EMIT(feed_code(wires->feed), APPROACH, tick);
    feed_send(wires->feed);
    return MOVE_STARVED;
}

/* Before the cursor moves on, patterns get the probes that have come in the block ahead of it. */
static bool welcome_newcomers(struct wires *wires, struct error *err)
{
    struct feed *feed = wires->feed;

    if (!feed->info.growing || wires->welcomed == feed->status.entries + 1U)
        return true;
    if (!feed_learn(feed, err))
        return false;
    wires->welcomed = probes_entry_count(feed->probes) + 1;
    dcu_origin_grow(wires->origin);
    return true;
}

bool wires_reach(struct wires *wires, uint64_t now, struct error *err)
{
    if (!feed_await(wires->feed, err) || !welcome_newcomers(wires, err))
        return false;
    if (wires->feed->status.cursor < now)
        EMIT(feed_code(wires->feed), ADVANCE, now);
    return true;
}

bool wires_end(struct wires *wires, uint64_t now, struct error *err)
{
    if (!wires_reach(wires, now, err))
        return false;
    EMIT(feed_code(wires->feed), LIMIT, 0);
    return feed_call(wires->feed, err);
}

static void switch_off(struct wires *wires, struct watch *watch)
{
    size_t kept = 0;

    for (size_t i = 0; i < wires->wanted.count; i++)
        if (wires->wanted.items[i] != watch)
            wires->wanted.items[kept++] = wires->wanted.items[i];
    wires->wanted.count = kept;
    watch->on = false;
    for (size_t unit = 0; unit < WIRES_WATCHES; unit++) {
        if (wires->units[unit] == watch) {
            EMIT(feed_code(wires->feed), FREE, unit);
            wires->units[unit] = NULL;
        }
    }
}

struct watch *wires_watch(struct wires *wires, uint16_t node, struct error *err)
{
    if (node >= wires->by_node.capacity)
        ARRAY_RESERVE(wires->by_node, node + 1U);
    if (!wires->by_node.items[node])
        wires->by_node.items[node] =
            memory_copy(&(struct watch){ .node = node, .rose = TICK_NEVER }, sizeof(struct watch));

    struct watch *watch = wires->by_node.items[node];

    watch->unheeded = 0;
    if (watch->on)
        return watch;
    for (size_t i = 0; i < wires->wanted.count && wires->wanted.count == WIRES_WATCHES; i++)
        if (wires->wanted.items[i]->holders == 0)
            switch_off(wires, wires->wanted.items[i]);
    if (wires->wanted.count == WIRES_WATCHES) {
        error_set(err, "rules and a wait can watch %d signals at once; join some with |",
                  WIRES_WATCHES);
        return NULL;
    }
    ARRAY_PUSH(wires->wanted, watch);
    watch->on = wires->stale = true;
    return watch;
}

/* A node's number may now come to mean another, so no rise that was reported ahead may stay. */
void wires_sweep(struct wires *wires, uint64_t now)
{
    for (size_t i = 0; i < wires->by_node.capacity; i++) {
        struct watch *watch = wires->by_node.items[i];

        if (watch && (watch->holders > 0 || watch->rose == now)) {
            circuit_keep(wires_circuit(wires), &(node_list){ .items = &watch->node, .count = 1 });
        } else if (watch && watch->on) {
            switch_off(wires, watch);
            watch->ahead = 0;
        }
    }
    circuit_keep(wires_circuit(wires), &wires->sampled);
    wires->stale = true;
    dcu_origin_sweep(wires->origin);
}

struct bus_queue *wires_queue(struct wires *wires, uint16_t node, struct watch *recorded,
                              struct error *err)
{
    size_t index = 0;

    while (index < wires->queue_count && wires->queues[index].node != node)
        index++;
    if (index == WIRES_BUSES) {
        error_set(err, "rules can follow %d buses at once; watch a field of the others",
                  WIRES_BUSES);
        return NULL;
    }
    if (index == wires->queue_count) {
        wires->queues[wires->queue_count++].node = node;
        instruction_encode_list(
            feed_code(wires->feed),
            INSTRUCTION(TRANSFERS, WIRES_UNIT_BUSES + index, TRANSFERS_LISTED | TRANSFERS_AHEAD),
            &node, 1);
        EMIT(feed_code(wires->feed), START, WIRES_UNIT_BUSES + index, 0, 1);
        wires->stale = true;
    }
    wires->recorded[index] = recorded;
    return &wires->queues[index];
}

/* All start anew together, so that their rises come in one order. */
static bool set_watches_up(struct wires *wires, uint64_t now, struct error *err)
{
    struct buffer *code = feed_code(wires->feed);

    if (!wires_reach(wires, now, err))
        return false;
    for (size_t unit = 0; unit < WIRES_WATCHES; unit++) {
        if (wires->units[unit])
            EMIT(code, FREE, unit);
        wires->units[unit] = unit < wires->wanted.count ? wires->wanted.items[unit] : NULL;
        if (!wires->units[unit])
            continue;
        instruction_encode_list(code,
                                INSTRUCTION(WATCH, unit, wires->units[unit]->node, UINT64_MAX),
                                wires->sampled.items, wires->sampled.count);
        EMIT(code, START, unit, 0, 1);
    }

    bool ok = feed_call(wires->feed, err);

    wires->rises.count = wires->next = 0;
    wires->last.tick = TICK_NEVER;
    wires->watched = now;
    wires->stale = false;
    return ok;
}

static void pass_rises(struct wires *wires, uint64_t now)
{
    wires->passed = now;
    for (; wires->next < wires->rises.count && wires->rises.items[wires->next].tick <= now;
         wires->next++) {
        struct watch *watch = wires->rises.items[wires->next].watch;

        wires->last = wires->rises.items[wires->next];
        watch->rose = wires->last.tick;
        if (watch->holders == 0 && ++watch->unheeded == UNHEEDED_MAX)
            switch_off(wires, watch);
    }
}

enum move wires_settle(struct wires *wires, uint64_t now, struct error *err)
{
    if (!wires->stale && wires->watched > now) {
        pass_rises(wires, now);
        return MOVE_DONE;
    }
    if (wires->stale && !set_watches_up(wires, now, err))
        return MOVE_FAULT;

    enum move move = wires_collect(wires, err);

    if (move != MOVE_DONE)
        return move;
    if (wires->watched > now || wires->feed->status.ended) {
        pass_rises(wires, now);
        return MOVE_DONE;
    }
    EMIT(feed_code(wires->feed), LOOK, 0);
    feed_send(wires->feed);
    return MOVE_STARVED;
}

static bool ask_for_sample(struct wires *wires, const node_list *word, uint64_t now, bool before,
                           struct error *err)
{
    struct buffer *code = feed_code(wires->feed);

    wires->sample = (struct word_reading){ 0 };
    wires->sample_width = word->count;
    if (!wires_reach(wires, now, err))
        return false;
    if (wires->feed->status.cursor > now)
        return true;
    instruction_encode_list(code, INSTRUCTION(TRACE, WIRES_UNIT_SAMPLE), word->items, word->count);
    if (before)
        EMIT(code, RECALL, WIRES_UNIT_SAMPLE);
    else
        EMIT(code, SAMPLE, WIRES_UNIT_SAMPLE);
    EMIT(code, FREE, WIRES_UNIT_SAMPLE);
    return feed_call(wires->feed, err);
}

bool wires_read(struct wires *wires, const node_list *word, size_t *sampled_at, uint64_t now,
                bool before, struct word_reading *out, struct error *err)
{
    bool at_rise = wires->last.tick == now && !wires->last.cut && !before;

    if (at_rise && *sampled_at) {
        struct word_reading read = { .present = true };

        for (size_t i = 0, line = *sampled_at - 1; i < word->count; i++, line++) {
            read.value = read.value << 1 | (wires->last.lines[line / 8] >> line % 8 & 1);
            read.unknown |= wires->last.unknown[line / 8] >> line % 8 & 1;
        }
        *out = read;
        return true;
    }
    if (!ask_for_sample(wires, word, now, before, err))
        return false;
    *out = wires->sample;

    /* What is read at one rise will be read at the next. */
    if (at_rise && out->present && wires->sampled.count + word->count <= WIRES_SAMPLED) {
        *sampled_at = wires->sampled.count + 1;
        for (size_t i = 0; i < word->count; i++)
            ARRAY_PUSH(wires->sampled, word->items[i]);
        wires->stale = true;
    }
    return true;
}

static void send_on(struct wires *wires, struct route route, uint64_t now)
{
    const struct status *status = &wires->feed->status;
    struct buffer *code = feed_code(wires->feed);
    uint16_t stoppers[WIRES_WATCHES];
    size_t count = 0;

    for (size_t i = 0; i < wires->wanted.count; i++)
        if (wires->wanted.items[i]->stoppers > 0)
            stoppers[count++] = wires->wanted.items[i]->node;

    /* Only the closing row of a list of changes holds an interval open at its end. */
    bool closing = status->cursor >= route.unclosed && wires->watched > route.unclosed;

    feed_list_news(wires->feed);
    EMIT(code, ADVANCE, (closing ? status->cursor : now) + 1);
    instruction_encode_list(code, INSTRUCTION(UNTIL, route.stop), stoppers, count);
    EMIT(code, LOOK, 0);
    feed_send(wires->feed);
}

static void drop_passed(struct wires *wires)
{
    wires->rises.count -= wires->next;
    if (wires->rises.count > 0)
        memmove(wires->rises.items, wires->rises.items + wires->next,
                wires->rises.count * sizeof *wires->rises.items);
    wires->next = 0;
}

/* The move that is done has changed what is known, so the caller plans the next one anew. */
static enum move fetch(struct wires *wires, struct route route, uint64_t *now, struct error *err)
{
    struct feed *feed = wires->feed;

    drop_passed(wires);
    if (!feed_is_busy(feed)) {
        if (!welcome_newcomers(wires, err))
            return MOVE_FAULT;
        send_on(wires, route, *now);
        if (wires->watched > *now + 1 && wires->watched <= route.unclosed)
            *now = wires->watched - 1;
        return MOVE_STARVED;
    }

    enum move move = wires_collect(wires, err);

    /* The DCU works on while the program takes a long batch, but not where it could keep an
     * output waiting. */
    if (move == MOVE_DONE && feed->status.unfinished && feed->reply.size > LONG_BATCH_BYTES &&
        feed->info.kind != SOURCE_LIVE && feed_code(feed)->size == 0)
        feed_send(feed);
    return move;
}

enum move wires_move(struct wires *wires, struct route route, uint64_t *now, struct error *err)
{
    const struct status *status = &wires->feed->status;
    uint64_t target = route.goal;

    if (wires->stale || wires->watched <= *now) {
        enum move move = wires_settle(wires, *now, err);

        if (move != MOVE_DONE)
            return move;
    }
    if (wires->next < wires->rises.count)
        target = MIN(target, wires->rises.items[wires->next].tick);
    if (status->ended && *now >= status->cursor)
        return MOVE_ENDED;
    if (status->ended)
        target = MIN(target, status->cursor);
    else if (target >= MIN(wires->watched, route.unclosed))
        return fetch(wires, route, now, err);
    *now = target;
    pass_rises(wires, target);
    return MOVE_DONE;
}
