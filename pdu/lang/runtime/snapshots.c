#include "pdu/lang/runtime/snapshots.h"

#include <string.h>
#include <unistd.h>

#include "pdu/measure/wires/recent.h"

enum { OPEN_MAX = WIRES_TRACES - 1, PAST_BYTES = 32 << 20 };
enum { UNIT_PAST = WIRES_UNIT_TRACES, UNIT_SNAPSHOTS };

struct snapshot {
    char *path;
    struct writer *writer;
    ARRAY(struct column) columns; /* they borrow their names from the signals */
    signal_list signals;
    node_list nodes;
    uint64_t start, now, end;
    uint64_t heard; /* of the latest state or gap */
};

struct snapshots {
    struct snapshot *open[OPEN_MAX]; /* by unit */
    size_t open_count;
    node_list traced; /* all along */
    struct recent recent;
};

static void free_snapshot(struct snapshot *snapshot)
{
    if (!snapshot)
        return;
    writer_free(snapshot->writer);
    free(snapshot->path);
    free(snapshot->columns.items);
    free(snapshot->signals.items);
    free(snapshot->nodes.items);
    free(snapshot);
}

void snapshots_free(struct snapshots *snapshots)
{
    if (!snapshots)
        return;
    for (size_t i = 0; i < OPEN_MAX; i++)
        free_snapshot(snapshots->open[i]);
    free(snapshots->traced.items);
    recent_free(&snapshots->recent);
    free(snapshots);
}

static bool outlasts_backlog(const struct runtime *runtime, const signal_list *signals)
{
    const struct feed_source *source = &runtime->settings.origin.source;
    bool memory = source->clock || source->resample.num;

    for (size_t i = 0; i < signals->count; i++)
        memory |= signals_remember(runtime->signals, signals->items[i]);
    return memory;
}

static size_t find_line(const node_list *nodes, uint16_t node)
{
    size_t line = 0;

    while (line < nodes->count && nodes->items[line] != node)
        line++;
    return line;
}

bool snapshots_prepare(struct runtime *runtime, struct error *err)
{
    const struct uses *uses = &runtime->uses;
    const signal_list *signals = uses->keeps_others ? &uses->named : &uses->kept;
    struct buffer *code = feed_code(runtime->wires->feed);

    if (!runtime->snapshots)
        runtime->snapshots = NEW(struct snapshots);

    struct snapshots *snapshots = runtime->snapshots;
    node_list *traced = &snapshots->traced;
    size_t had = traced->count;

    for (size_t i = outlasts_backlog(runtime, signals) ? 0 : SIZE_MAX; i < signals->count; i++)
        for (size_t k = 0; k < signals->items[i]->nodes.count && traced->count < ISA_LINES; k++)
            if (find_line(traced, signals->items[i]->nodes.items[k]) == traced->count)
                ARRAY_PUSH(*traced, signals->items[i]->nodes.items[k]);
    if (traced->count == had)
        return true;
    if (!wires_reach(runtime->wires, runtime->now, err))
        return false;
    if (had > 0)
        EMIT(code, FREE, UNIT_PAST);
    instruction_encode_list(code, INSTRUCTION(TRACE, UNIT_PAST), traced->items, traced->count);
    EMIT(code, START, UNIT_PAST, 0, 1);

    bool ok = feed_call(runtime->wires->feed, err);

    recent_free(&snapshots->recent);
    snapshots->recent =
        (struct recent){ .state_size = (traced->count + 7) / 8,
                         .most_bytes = MAX(runtime->settings.origin.source.backlog, PAST_BYTES) };
    return ok;
}

bool snapshots_meet(struct runtime *runtime, struct signal *signal, struct error *err)
{
    bool early = runtime->now == runtime->range.start;

    if (early || (runtime->snapshots->traced.count == 0 &&
                  !outlasts_backlog(runtime, &(signal_list){ .items = &signal, .count = 1 })))
        signal_list_add(&runtime->uses.named, signal);
    return !early || snapshots_prepare(runtime, err);
}

/* Writes what falls from `from` to before `to`, and of a gap that began earlier, the rest. */
static bool write_part(struct snapshot *snapshot, struct record record, uint64_t from, uint64_t to,
                       struct error *err)
{
    snapshot->heard = MAX(snapshot->heard, record.end);
    record.start = MAX(record.start, from);
    return record.start >= to || (record.type == RECORD_GAP && record.end <= from) ||
           writer_take(snapshot->writer, &record, err);
}

bool snapshots_take(struct snapshots *snapshots, const struct record *record, struct error *err)
{
    bool gap = record->type == RECORD_GAP;

    if (!gap && record->type != RECORD_STATE)
        return true;
    if (snapshots->recent.state_size > 0 && (gap || record->unit == UNIT_PAST))
        recent_add(&snapshots->recent, record);
    for (size_t i = 0; snapshots->open_count > 0 && i < OPEN_MAX; i++) {
        struct snapshot *snapshot = snapshots->open[i];

        if (snapshot && (gap || record->unit == UNIT_SNAPSHOTS + i) &&
            !write_part(snapshot, *record, snapshot->now, snapshot->end, err))
            return false;
    }
    return true;
}

static bool complete(struct runtime *runtime, size_t index, struct error *err)
{
    struct snapshots *snapshots = runtime->snapshots;
    struct snapshot *snapshot = snapshots->open[index];
    uint64_t end = MIN(snapshot->end, runtime->wires->feed->status.cursor);
    bool ok = writer_finish(snapshot->writer, MAX(end, snapshot->start + 1), err);

    EMIT(feed_code(runtime->wires->feed), FREE, UNIT_SNAPSHOTS + index);
    free_snapshot(snapshot);
    snapshots->open[index] = NULL;
    snapshots->open_count--;
    return ok;
}

/* A gap is reported only when it is over, so a file is whole once a later state has been heard. */
bool snapshots_tend(struct runtime *runtime, struct error *err)
{
    struct snapshots *snapshots = runtime->snapshots;
    struct feed *feed = runtime->wires->feed;

    recent_forget(&snapshots->recent, runtime->now - MIN(runtime->now, runtime->uses.past));
    for (size_t i = 0; snapshots->open_count > 0 && i < OPEN_MAX; i++) {
        const struct snapshot *snapshot = snapshots->open[i];

        if (!snapshot || (snapshot->end > runtime->now && !feed->status.ended))
            continue;
        if (snapshot->heard < snapshot->end && !feed->status.ended) {
            if (feed_is_busy(feed) || runtime->wires->watched <= feed->status.cursor)
                continue;
            EMIT(feed_code(feed), ADVANCE, snapshot->end);
            EMIT(feed_code(feed), SAMPLE, UNIT_SNAPSHOTS + i);
            if (!feed_call(feed, err))
                return false;
        }
        if ((snapshot->heard >= snapshot->end || feed->status.ended) && !complete(runtime, i, err))
            return false;
    }
    return true;
}

bool snapshots_finish(struct runtime *runtime, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; i < OPEN_MAX; i++)
        if (runtime->snapshots->open[i])
            ok &= complete(runtime, i, err);
    return ok;
}

uint64_t snapshots_due(const struct snapshots *snapshots)
{
    uint64_t due = TICK_NEVER;

    for (size_t i = 0; snapshots && snapshots->open_count > 0 && i < OPEN_MAX; i++)
        if (snapshots->open[i])
            due = MIN(due, snapshots->open[i]->end);
    return due;
}

static bool take_past(void *context, const struct record *record, struct error *err)
{
    struct snapshot *snapshot = context;

    return (record->type != RECORD_STATE && record->type != RECORD_GAP) ||
           write_part(snapshot, *record, snapshot->start, snapshot->now, err);
}

static bool write_past_from_backlog(struct runtime *runtime, struct snapshot *snapshot,
                                    struct error *err)
{
    struct feed_source source = { .name = runtime->settings.origin.source.name,
                                  .beside = runtime->wires->feed,
                                  .from = snapshot->start };
    struct feed *feed = feed_open(
        runtime->wires->feed->master, runtime->settings.origin.channel + 1, &source,
        runtime->library, (struct feed_listener){ .take = take_past, .context = snapshot }, err);
    struct compiler *compiler = feed ? compiler_new(&feed->scope, feed->circuit) : NULL;
    node_list nodes = { 0 };
    bool ok = feed != NULL;

    for (size_t i = 0; ok && i < snapshot->signals.count; i++) {
        struct node_word value = { .width = 0 };

        ok = compiler_value(compiler, snapshot->signals.items[i]->text, &value, err);
        for (size_t k = 0; k < value.width; k++)
            ARRAY_PUSH(nodes, value.bits[k]);
    }
    if (ok) {
        instruction_encode_list(feed_code(feed), INSTRUCTION(TRACE, 0), nodes.items, nodes.count);
        EMIT(feed_code(feed), LIMIT, snapshot->now);
        EMIT(feed_code(feed), START, 0, 0, 1);
        EMIT(feed_code(feed), ADVANCE, snapshot->now);
        ok = feed_call(feed, err);
    }
    free(nodes.items);
    compiler_free(compiler);
    feed_close(feed);
    return ok;
}

static bool write_past_from_recent(const struct snapshots *snapshots, struct snapshot *snapshot,
                                   struct error *err)
{
    size_t *lines = memory_new(snapshot->nodes.count, sizeof *lines);
    struct state_lines room;
    size_t at = recent_find(&snapshots->recent, snapshot->start);
    struct record record = { .type = RECORD_GAP, .start = snapshot->start, .end = snapshot->now };
    struct record first;

    for (size_t i = 0; i < snapshot->nodes.count; i++)
        lines[i] = find_line(&snapshots->traced, snapshot->nodes.items[i]);
    if (recent_next(&snapshots->recent, &(size_t){ at }, &first))
        record.end = first.start;

    bool ok = take_past(snapshot, &record, err);

    while (ok && recent_next(&snapshots->recent, &at, &record) && record.start < snapshot->now) {
        struct record chosen = record;

        record_clear_lines(&chosen, &room, snapshot->nodes.count);
        for (size_t i = 0; i < snapshot->nodes.count; i++)
            record_set_line(&chosen, &room, i, record_line(&record, lines[i]),
                            record_line_is_unknown(&record, lines[i]));
        ok = take_past(snapshot, &chosen, err);
    }
    free(lines);
    return ok;
}

static bool write_past(struct runtime *runtime, struct snapshot *snapshot, struct error *err)
{
    const node_list *traced = &runtime->snapshots->traced;
    bool kept = true;

    for (size_t i = 0; i < snapshot->nodes.count; i++)
        kept &= find_line(traced, snapshot->nodes.items[i]) < traced->count;
    if (snapshot->start == snapshot->now)
        return true;
    if (kept)
        return write_past_from_recent(runtime->snapshots, snapshot, err);
    if (outlasts_backlog(runtime, &snapshot->signals))
        return FAIL(err, "the past of a signal that is built while the program runs is not known "
                         "here; define it with signal, or write before 0");
    return write_past_from_backlog(runtime, snapshot, err);
}

static bool choose_signals(struct call *call, struct snapshot *snapshot)
{
    const signal_list *named = &call->runtime->uses.named;
    size_t count = 0;
    const struct value *given = call_items(call, 1, &count);

    for (size_t i = 0; given->type == TYPE_UNSET && i < named->count; i++)
        if (named->items[i]->nodes.count > 0)
            signal_list_add(&snapshot->signals, named->items[i]);
    for (size_t i = 0; call->args[1].type != TYPE_UNSET && i < count; i++) {
        struct signal *signal = call_signal(call, given[i], false);

        if (!signal)
            return false;
        signal_list_add(&snapshot->signals, signal);
    }
    for (size_t i = 0; i < snapshot->signals.count; i++) {
        const struct signal *signal = snapshot->signals.items[i];

        ARRAY_PUSH(snapshot->columns, { .name = signal->text,
                                        .first = snapshot->nodes.count,
                                        .width = signal->nodes.count,
                                        .word = signal->word });
        for (size_t k = 0; k < signal->nodes.count; k++)
            ARRAY_PUSH(snapshot->nodes, signal->nodes.items[k]);
    }
    return snapshot->nodes.count - 1 < ISA_LINES ||
           FAIL(call->err, "a snapshot has from 1 to %d signals; name them, as in of [a, b]",
                ISA_LINES);
}

static bool is_taken(const struct runtime *runtime, const char *path)
{
    for (size_t i = 0; i < OPEN_MAX; i++)
        if (runtime->snapshots->open[i] && strcmp(runtime->snapshots->open[i]->path, path) == 0)
            return true;
    return !runtime->settings.diskette.force && access(path, F_OK) == 0;
}

/* Neither the old evidence nor the new may be lost, so a second late.vcd becomes late.2.vcd. */
static char *choose_path(const struct runtime *runtime, const char *wanted)
{
    const char *suffix = strrchr(wanted, '.');
    char *path = memory_text(wanted);

    for (unsigned number = 2; suffix && is_taken(runtime, path); number++) {
        free(path);
        path = memory_format("%.*s.%u%s", (int)(suffix - wanted), wanted, number, suffix);
    }
    if (strcmp(path, wanted) != 0)
        notes_say(runtime->settings.host.notes, "%s is taken, so this snapshot is %s", wanted,
                  path);
    return path;
}

static bool begin(struct call *call, struct snapshot *snapshot)
{
    struct runtime *runtime = call->runtime;
    struct ticks before;
    struct ticks after;

    if (!scale_ticks(&runtime->scale, call->args[2], &before, call->err) ||
        !scale_ticks(&runtime->scale, call->args[3], &after, call->err) ||
        !choose_signals(call, snapshot))
        return false;
    snapshot->now = runtime->now;
    snapshot->start = runtime->now - MIN(before.ceil, runtime->now - runtime->range.start);
    snapshot->end = MIN(add_saturating(runtime->now, MAX(after.ceil, 1)), TICK_NEVER - 1);
    snapshot->path = choose_path(runtime, call->args[0].string->text);
    snapshot->writer = writer_new(snapshot->path, runtime->settings.diskette.force,
                                  runtime->settings.host.notes, call->err);
    return snapshot->writer &&
           writer_begin(snapshot->writer,
                        &(struct waveform){ .columns = snapshot->columns.items,
                                            .column_count = snapshot->columns.count,
                                            .timebase = runtime->info->timebase,
                                            .sampled = runtime->info->sampled,
                                            .start = snapshot->start,
                                            .trigger = snapshot->now },
                        call->err) &&
           write_past(runtime, snapshot, call->err);
}

BUILTIN(snapshot)
{
    struct runtime *runtime = call->runtime;
    struct snapshots *snapshots = runtime->snapshots;
    struct feed *feed = runtime->wires->feed;
    size_t index = 0;

    if (!call_needs(call, 0, TYPE_STRING) || !call_settle(call) ||
        !wires_reach(runtime->wires, runtime->now, call->err) || !feed_call(feed, call->err) ||
        !snapshots_tend(runtime, call->err))
        return false;
    while (index < OPEN_MAX && snapshots->open[index])
        index++;
    if (index == OPEN_MAX) {
        notes_say(runtime->settings.host.notes,
                  "%s is not written: %d other snapshots are still open",
                  call->args[0].string->text, OPEN_MAX);
        return true;
    }

    struct snapshot *snapshot = NEW(struct snapshot);

    if (!begin(call, snapshot)) {
        free_snapshot(snapshot);
        return false;
    }
    snapshot->heard = 0;
    snapshots->open[index] = snapshot;
    snapshots->open_count++;
    instruction_encode_list(feed_code(feed), INSTRUCTION(TRACE, UNIT_SNAPSHOTS + index),
                            snapshot->nodes.items, snapshot->nodes.count);
    EMIT(feed_code(feed), START, UNIT_SNAPSHOTS + index, 0, 1);
    return feed_call(feed, call->err);
}
