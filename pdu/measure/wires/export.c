/* A channel of its own joins the source in the backlog, or reads it anew; see backlog.h. */
#include "pdu/measure/wires/export.h"

#include "pdu/measure/wires/backlog.h"
#include "pdu/output/waveform/writer.h"
#include "signals-lib/sensors.h"

enum { TRACE_UNIT };

struct export
{
    struct master *link;
    uint8_t channel;
    struct feed *feed;
    struct plan *plan;
    struct writer *writer;
    struct time_range ticks;
};

static bool take(void *context, const struct record *record, struct error *err)
{
    struct export *export = context;

    return (record->type != RECORD_STATE && record->type != RECORD_GAP) ||
           writer_take(export->writer, record, err);
}

static bool plan_lines(struct export *export, const struct display *rows, struct error *err)
{
    struct feed *feed = export->feed;
    struct display lines = display_copy(rows);

    words_free(&lines.signals);
    for (size_t i = 0; i < rows->signals.count; i++)
        sensors_list_wiring(&feed->scope, rows->signals.items[i], &lines.signals);
    export->plan =
        feed_plan(feed, &lines, TRACE_UNIT, writer_keeps_time(export->writer) ? 0 : 1, err);
    display_free(&lines);
    return export->plan != NULL;
}

static bool start(struct export *export, struct error *err)
{
    struct feed *feed = export->feed;
    struct waveform waveform = { .columns = export->plan->columns.items,
                                 .column_count = export->plan->columns.count,
                                 .scope = &feed->scope,
                                 .timebase = feed->info.timebase,
                                 .cycles = feed->info.cycle_times,
                                 .sampled = feed->info.sampled,
                                 .start = export->ticks.start,
                                 .trigger = TICK_NEVER };

    feed_drop(feed, TRACE_UNIT);
    instruction_encode_list(feed_code(feed), INSTRUCTION(TRACE, TRACE_UNIT),
                            export->plan->nodes.items, waveform_lines(&waveform));
    EMIT(feed_code(feed), LIMIT, export->ticks.end);
    EMIT(feed_code(feed), APPROACH, export->ticks.start);
    EMIT(feed_code(feed), START, TRACE_UNIT, 0, 1);
    EMIT(feed_code(feed), ADVANCE, TICK_NEVER);
    if (!circuit_check(feed->circuit, err) || !writer_begin(export->writer, &waveform, err))
        return false;
    feed_send(feed);
    return true;
}

static bool open_channel(struct export *export, struct origin *origin,
                         const struct export_request *request, struct error *err)
{
    bool shared = source_is_shared(origin->info->kind);
    struct feed_source source = request->source;

    source.name = origin->name;
    source.clock = origin->scope->clock;
    source.beside = shared ? origin->feed : NULL;
    source.from = request->ticks.start;
    source.backlog = 0; /* the first channel has set it */
    if (!master_lend_channel(origin->link, &export->channel))
        return FAIL(err, "the DCU has no channel to spare; stop a program, and try again");
    export->link = master_share(origin->link);
    if (!shared || backlog_suffices(&source, false))
        export->feed = feed_open(origin->link, export->channel, &source, origin->scope->library,
                                 (struct feed_listener){ .take = take, .context = export }, err);
    if (export->feed && !plan_lines(export, request->rows, err))
        return false;
    if (shared &&
        !backlog_suffices(&source, export->feed && circuit_has_memory(export->feed->circuit)))
        return FAIL(err, "under a sampling clock, or with a row that has a memory, the backlog "
                         "does not tell the past; drop that, or use pdu capture");
    return export->feed != NULL;
}

struct export *export_begin(struct origin *origin, const struct export_request *request,
                            struct error *err)
{
    struct export *export = NEW(struct export);

    export->ticks = request->ticks;
    export->writer = writer_new(request->path, request->force, request->notes, err);
    if (export->writer && open_channel(export, origin, request, err) && start(export, err))
        return export;
    export_free(export);
    return NULL;
}

enum move export_step(struct export *export, struct error *err)
{
    struct feed *feed = export->feed;

    if (!master_pump(export->link, err) || !feed_poll(feed, err))
        return MOVE_FAULT;
    if (feed_is_busy(feed))
        return MOVE_STARVED;
    if (feed->status.unfinished) {
        feed_send(feed);
        return MOVE_DONE;
    }
    return writer_finish(export->writer, MAX(feed->status.cursor, export->ticks.start + 1), err)
               ? MOVE_ENDED
               : MOVE_FAULT;
}

uint64_t export_watch(const struct export *export, struct pollfd watch[2])
{
    return master_watch(export->link, watch);
}

double export_progress(const struct export *export)
{
    return quotient_to_double(export->feed->status.cursor, export->ticks.end);
}

void export_free(struct export *export)
{
    if (!export)
        return;
    feed_close(export->feed);
    if (export->link)
        master_return_channel(export->link, export->channel);
    master_free(export->link);
    writer_free(export->writer);
    plan_free(export->plan);
    free(export);
}
