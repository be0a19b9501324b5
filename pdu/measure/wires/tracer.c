#include "pdu/measure/wires/tracer.h"

#include <string.h>
#include <unistd.h>

#include "pdu/measure/wires/backlog.h"
#include "pdu/measure/wires/recent.h"

enum { UNIT_PAST = WIRES_UNIT_TRACES, UNIT_SNAPSHOTS };

struct snapshot {
    char *path;
    struct column *columns;
    struct writer *writer;
    struct time_range part; /* that is being written: first the past, and then the rest */
    uint64_t start;
    uint64_t heard; /* the end of the latest state or gap on the program's channel */
};

struct tracer {
    struct wires *wires;
    const struct feed_source *source;
    const struct notes *notes;
    bool force;
    struct snapshot *open[SNAPSHOTS_OPEN_MAX]; /* by unit */
    size_t open_count;
    node_list kept; /* traced all along */
    struct recent recent;
};

struct tracer *tracer_new(struct wires *wires, const struct feed_source *source,
                          const struct notes *notes, bool force)
{
    struct tracer tracer = { .wires = wires, .source = source, .notes = notes, .force = force };

    return memory_copy(&tracer, sizeof tracer);
}

static void free_snapshot(struct snapshot *snapshot)
{
    if (!snapshot)
        return;
    writer_free(snapshot->writer);
    free(snapshot->path);
    free(snapshot->columns);
    free(snapshot);
}

void tracer_free(struct tracer *tracer)
{
    if (!tracer)
        return;
    for (size_t i = 0; i < SNAPSHOTS_OPEN_MAX; i++)
        free_snapshot(tracer->open[i]);
    free(tracer->kept.items);
    recent_free(&tracer->recent);
    free(tracer);
}

static void start_trace(struct feed *feed, size_t unit, const node_list *nodes)
{
    instruction_encode_list(feed_code(feed), INSTRUCTION(TRACE, unit), nodes->items, nodes->count);
    EMIT(feed_code(feed), START, unit, 0, 1);
}

static size_t find_line(const node_list *nodes, uint16_t node)
{
    size_t line = 0;

    while (line < nodes->count && nodes->items[line] != node)
        line++;
    return line;
}

bool tracer_keep(struct tracer *tracer, const node_list *nodes, uint64_t now, struct error *err)
{
    struct feed *feed = tracer->wires->feed;
    node_list *kept = &tracer->kept;
    size_t had = kept->count;

    for (size_t i = 0; i < nodes->count && kept->count < ISA_LINES; i++)
        if (find_line(kept, nodes->items[i]) == kept->count)
            ARRAY_PUSH(*kept, nodes->items[i]);
    if (kept->count == had)
        return true;
    if (!wires_reach(tracer->wires, now, err))
        return false;
    if (had > 0)
        EMIT(feed_code(feed), FREE, UNIT_PAST);
    start_trace(feed, UNIT_PAST, kept);

    bool ok = feed_call(feed, err);

    recent_free(&tracer->recent);
    tracer->recent = recent_of(kept->count, MAX(tracer->source->backlog, BACKLOG_USUAL_BYTES));
    return ok;
}

bool tracer_keeps_any(const struct tracer *tracer)
{
    return tracer->kept.count > 0;
}

/* Writes what falls in the present part, and of a gap that began earlier, the rest. */
static bool write_part(void *context, const struct record *record, struct error *err)
{
    const struct snapshot *snapshot = context;
    struct record cut = *record;
    bool in_gap = record->type == RECORD_GAP && record->end > snapshot->part.start;

    cut.start = MAX(record->start, snapshot->part.start);
    if ((record->type != RECORD_STATE && !in_gap) || cut.start >= snapshot->part.end)
        return true;
    return writer_take(snapshot->writer, &cut, err);
}

bool tracer_take(struct tracer *tracer, const struct record *record, struct error *err)
{
    bool gap = record->type == RECORD_GAP;

    if (!gap && record->type != RECORD_STATE)
        return true;
    if (tracer->recent.state_size > 0 && (gap || record->unit == UNIT_PAST))
        recent_add(&tracer->recent, record);
    for (size_t i = 0; tracer->open_count > 0 && i < SNAPSHOTS_OPEN_MAX; i++) {
        struct snapshot *snapshot = tracer->open[i];

        if (!snapshot || (!gap && record->unit != UNIT_SNAPSHOTS + i))
            continue;
        snapshot->heard = MAX(snapshot->heard, record->end);
        if (!write_part(snapshot, record, err))
            return false;
    }
    return true;
}

static bool complete(struct tracer *tracer, size_t index, struct error *err)
{
    struct feed *feed = tracer->wires->feed;
    struct snapshot *snapshot = tracer->open[index];
    uint64_t end = MIN(snapshot->part.end, feed->status.cursor);
    bool ok = writer_finish(snapshot->writer, MAX(end, snapshot->start + 1), err);

    EMIT(feed_code(feed), FREE, UNIT_SNAPSHOTS + index);
    free_snapshot(snapshot);
    tracer->open[index] = NULL;
    tracer->open_count--;
    return ok;
}

/* A gap is reported only when it is over, so a file is whole once a later state has been heard. */
bool tracer_tend(struct tracer *tracer, uint64_t now, uint64_t past, struct error *err)
{
    struct feed *feed = tracer->wires->feed;

    recent_forget(&tracer->recent, now - MIN(now, past));
    for (size_t i = 0; tracer->open_count > 0 && i < SNAPSHOTS_OPEN_MAX; i++) {
        const struct snapshot *snapshot = tracer->open[i];

        if (!snapshot || (snapshot->part.end > now && !feed->status.ended))
            continue;
        if (snapshot->heard < snapshot->part.end && !feed->status.ended) {
            if (feed_is_busy(feed) || tracer->wires->watched <= feed->status.cursor)
                continue;
            EMIT(feed_code(feed), ADVANCE, snapshot->part.end);
            EMIT(feed_code(feed), SAMPLE, UNIT_SNAPSHOTS + i);
            if (!feed_call(feed, err))
                return false;
        }
        if ((snapshot->heard >= snapshot->part.end || feed->status.ended) &&
            !complete(tracer, i, err))
            return false;
    }
    return true;
}

bool tracer_finish(struct tracer *tracer, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; i < SNAPSHOTS_OPEN_MAX; i++)
        if (tracer->open[i])
            ok &= complete(tracer, i, err);
    return ok;
}

uint64_t tracer_due(const struct tracer *tracer)
{
    uint64_t due = TICK_NEVER;

    for (size_t i = 0; tracer && tracer->open_count > 0 && i < SNAPSHOTS_OPEN_MAX; i++)
        if (tracer->open[i])
            due = MIN(due, tracer->open[i]->part.end);
    return due;
}

bool tracer_catch_up(struct tracer *tracer, uint64_t now, uint64_t past, struct error *err)
{
    return wires_reach(tracer->wires, now, err) && feed_call(tracer->wires->feed, err) &&
           tracer_tend(tracer, now, past, err);
}

bool tracer_is_full(const struct tracer *tracer)
{
    return tracer->open_count == SNAPSHOTS_OPEN_MAX;
}

static bool write_past_from_backlog(const struct tracer *tracer, struct snapshot *snapshot,
                                    size_t column_count, struct error *err)
{
    struct feed_source source = { .name = tracer->source->name, .beside = tracer->wires->feed };
    struct feed_listener listener = { .take = write_part, .context = snapshot };
    struct feed *feed = backlog_open(source.beside, source, snapshot->start, listener, err);

    if (!feed)
        return false;

    struct compiler *compiler = compiler_new(&feed->scope, feed->circuit);
    node_list nodes = { 0 };
    bool ok = true;

    for (size_t i = 0; ok && i < column_count; i++) {
        struct node_word value = { .width = 0 };

        ok = compiler_line(compiler, snapshot->columns[i].name, &value, err);
        for (size_t k = 0; k < value.width; k++)
            ARRAY_PUSH(nodes, value.bits[k]);
    }
    if (ok) {
        instruction_encode_list(feed_code(feed), INSTRUCTION(TRACE, 0), nodes.items, nodes.count);
        EMIT(feed_code(feed), LIMIT, snapshot->part.end);
        EMIT(feed_code(feed), START, 0, 0, 1);
        EMIT(feed_code(feed), ADVANCE, snapshot->part.end);
        ok = feed_call(feed, err);
    }
    free(nodes.items);
    compiler_free(compiler);
    feed_close(feed);
    return ok;
}

static bool write_past(const struct tracer *tracer, struct snapshot *snapshot,
                       const struct snapshot_request *request, struct error *err)
{
    size_t count = request->nodes.count;
    size_t *lines = memory_new(count, sizeof *lines);
    bool kept = true;
    bool ok = false;

    for (size_t i = 0; i < count; i++) {
        lines[i] = find_line(&tracer->kept, request->nodes.items[i]);
        kept &= lines[i] < tracer->kept.count;
    }
    if (kept)
        ok = recent_replay(&tracer->recent, snapshot->part, lines, count, snapshot->writer, err);
    else if (backlog_suffices(tracer->source, request->has_memory))
        ok = write_past_from_backlog(tracer, snapshot, request->columns.count, err);
    else
        error_set(err, "the past of a signal that is built while the program runs is not known "
                       "here; define it with signal, or write before 0");
    free(lines);
    return ok;
}

static bool is_taken(const struct tracer *tracer, const char *path)
{
    for (size_t i = 0; i < SNAPSHOTS_OPEN_MAX; i++)
        if (tracer->open[i] && strcmp(tracer->open[i]->path, path) == 0)
            return true;
    return !tracer->force && access(path, F_OK) == 0;
}

/* Neither the old evidence nor the new may be lost, so a second late.vcd becomes late.2.vcd. */
static char *choose_path(const struct tracer *tracer, const char *wanted)
{
    const char *suffix = strrchr(wanted, '.');
    char *path = memory_text(wanted);

    for (unsigned number = 2; suffix && is_taken(tracer, path); number++) {
        free(path);
        path = memory_format("%.*s.%u%s", (int)(suffix - wanted), wanted, number, suffix);
    }
    if (strcmp(path, wanted) != 0)
        notes_say(tracer->notes, "%s is taken, so this snapshot is %s", wanted, path);
    return path;
}

static bool begin_file(const struct tracer *tracer, struct snapshot *snapshot,
                       const struct snapshot_request *request, struct error *err)
{
    const struct source_info *info = &tracer->wires->feed->info;
    struct waveform waveform = { .columns = snapshot->columns,
                                 .column_count = request->columns.count,
                                 .scope = &tracer->wires->feed->scope,
                                 .timebase = info->timebase,
                                 .cycles = info->cycle_times,
                                 .sampled = info->sampled,
                                 .start = snapshot->start,
                                 .trigger = request->now };

    snapshot->writer = writer_new(snapshot->path, tracer->force, tracer->notes, err);
    return snapshot->writer && writer_begin(snapshot->writer, &waveform, err) &&
           (snapshot->start == request->now || write_past(tracer, snapshot, request, err));
}

bool tracer_begin(struct tracer *tracer, const struct snapshot_request *request, struct error *err)
{
    struct snapshot *snapshot = NEW(struct snapshot);
    size_t index = 0;

    snapshot->path = choose_path(tracer, request->path);
    snapshot->columns =
        memory_copy(request->columns.items, request->columns.count * sizeof(struct column));
    snapshot->start = request->window.start;
    snapshot->part = (struct time_range){ snapshot->start, request->now };
    if (!begin_file(tracer, snapshot, request, err)) {
        free_snapshot(snapshot);
        return false;
    }
    snapshot->part = (struct time_range){ request->now, request->window.end };
    while (tracer->open[index])
        index++;
    tracer->open[index] = snapshot;
    tracer->open_count++;
    start_trace(tracer->wires->feed, UNIT_SNAPSHOTS + index, &request->nodes);
    return feed_call(tracer->wires->feed, err);
}
