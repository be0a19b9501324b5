/*
 * Each line has a unit that traces it until it has had its share of edges. So a clock costs little,
 * and does not crowd out a bus that wakes later. The stretch ends when all have had enough, at a
 * gap, or with the source; and in any case a few seconds into the traffic, unless --for says
 * otherwise.
 */
#include "pdu/measure/scan/gather.h"

#include "base/clock.h"
#include "pdu/measure/origin_class.h"

enum {
    EDGES_SHARED = 1 << 20, /* among the lines that have any */
    EDGES_MIN = 1 << 10,    /* of one line; and the most for a vector, which is only counted */
    EDGES_MAX = 1 << 17,
    TRAFFIC_EDGES = 100, /* fewer may be just the power coming on */
    WATCH_SECONDS = 2,   /* of a source without an end */
};

#define READ_NS (3 * NS_PER_S)

struct gatherer {
    struct scan *scan;
    size_t lively, full, edges;
    ARRAY(uint16_t) surplus; /* units whose lines have had enough */
    uint64_t gap;            /* where the stretch ends for one; or TICK_NEVER */
    uint64_t began_ns, traffic_ns;
};

static void add_edge(struct gatherer *gatherer, uint16_t unit, uint64_t tick)
{
    struct scan_line *line = &gatherer->scan->stretch.lines.items[unit];

    gatherer->lively += line->edges.count == 0;
    ARRAY_PUSH(line->edges, tick);
    if (++gatherer->edges == TRAFFIC_EDGES)
        gatherer->traffic_ns = clock_now_ns();

    size_t share = CLAMP(EDGES_SHARED / gatherer->lively, EDGES_MIN, EDGES_MAX);

    if (line->edges.count >= (line->width > 1 ? EDGES_MIN : share)) {
        line->until = tick;
        gatherer->full++;
        ARRAY_PUSH(gatherer->surplus, unit);
    }
}

/* An unknown line keeps its last level, as it does for the decoders. */
static void take_state(struct gatherer *gatherer, const struct record *state)
{
    struct scan_line *line = &gatherer->scan->stretch.lines.items[state->unit];
    bool level = record_line(state, 0);

    if (line->until != TICK_NEVER || state->start >= gatherer->gap ||
        (state->data.unknown && (line->width == 1 || !line->known)))
        return;
    if (!line->known)
        line->starts_high = level;
    else if (line->width > 1 || level != line_level(line, line->edges.count))
        add_edge(gatherer, state->unit, state->start);
    line->known = true;
}

static void take_gap(struct gatherer *gatherer, const struct record *gap)
{
    struct stretch *stretch = &gatherer->scan->stretch;

    if (gatherer->edges > 0) {
        gatherer->gap = MIN(gatherer->gap, gap->start);
        return;
    }
    stretch->time.start = gap->end;
    for (size_t i = 0; i < stretch->lines.count; i++)
        stretch->lines.items[i].known = false;
}

static bool take(void *context, const struct record *record, struct error *err)
{
    struct gatherer *gatherer = context;

    (void)err;
    if (record->type == RECORD_STATE && record->unit < gatherer->scan->stretch.lines.count)
        take_state(gatherer, record);
    else if (record->type == RECORD_GAP)
        take_gap(gatherer, record);
    return true;
}

/* Idle time is read through, unless it comes no faster than it passes, as from a live analyzer. */
static bool is_time_up(const struct gatherer *gatherer)
{
    const struct origin *origin = gatherer->scan->origin;
    uint64_t now_ns = clock_now_ns();
    double seconds = timebase_length(&origin->info->timebase, origin->cursor - origin->range.start);

    if (now_ns - gatherer->began_ns < READ_NS)
        return false;
    if (origin->info->kind != SOURCE_FILE &&
        (origin->info->kind != SOURCE_PIPE ||
         seconds < 2e-9 * (double)(now_ns - gatherer->began_ns)))
        return true;
    return gatherer->traffic_ns && now_ns - gatherer->traffic_ns >= READ_NS;
}

static bool read_edges(struct gatherer *gatherer, const struct scan_request *request,
                       struct error *err)
{
    struct origin *origin = gatherer->scan->origin;

    while (gatherer->full < gatherer->scan->stretch.lines.count && gatherer->gap == TICK_NEVER &&
           origin_goes_on(origin) && (request->settings.length || !is_time_up(gatherer))) {
        enum move move = origin_advance(origin, TICK_NEVER, err);

        if (move == MOVE_ENDED || move == MOVE_FAULT)
            return move == MOVE_ENDED;
        for (; gatherer->surplus.count > 0; gatherer->surplus.count--)
            EMIT(feed_code(origin->feed), FREE,
                 gatherer->surplus.items[gatherer->surplus.count - 1]);
        if (move == MOVE_STARVED)
            origin_wait(origin);
        else if (request->show_progress)
            request->show_progress(origin);
    }
    return origin_settle(origin, err);
}

static void end_stretch(const struct gatherer *gatherer)
{
    struct scan *scan = gatherer->scan;
    struct stretch *stretch = &scan->stretch;
    uint64_t reached = MAX(MIN(scan->origin->cursor, gatherer->gap), stretch->time.start);

    stretch->time.end = stretch->time.start;
    for (size_t i = 0; i < stretch->lines.count; i++) {
        struct scan_line *line = &stretch->lines.items[i];

        if (line->until == TICK_NEVER)
            line->until = line->edges.count ? MAX(reached, line->edges.items[line->edges.count - 1])
                                            : reached;
        stretch->time.end = MAX(stretch->time.end, line->until);
    }
    scan->partial = !scan->origin->ended || stretch->time.end < scan->origin->cursor;
}

bool scan_gather(struct scan *scan, const struct scan_request *request, struct error *err)
{
    struct origin *origin = scan->origin;
    struct gatherer gatherer = { .scan = scan, .gap = TICK_NEVER };
    enum source_kind kind = origin->info->kind;

    if (!request->settings.length && (kind == SOURCE_SIMULATED || kind == SOURCE_LIVE))
        origin->range.end = add_saturating(
            origin->range.start, ratio_ceil(origin_usual_interval(origin), WATCH_SECONDS));
    scan->stretch.base = origin->info->timebase;
    scan->stretch.time.start = origin->range.start;
    if (!origin_skip(origin, err))
        return false;
    for (size_t unit = 0; unit < scan->stretch.lines.count; unit++) {
        scan->stretch.lines.items[unit].until = TICK_NEVER;
        if (!origin->feed->status.ended)
            EMIT(feed_code(origin->feed), START, unit, 0, 1);
    }
    gatherer.began_ns = clock_now_ns();
    dcu_origin_look_ahead(origin, (struct feed_listener){ .take = take, .context = &gatherer });

    bool ok = origin_begin(origin, err) && read_edges(&gatherer, request, err);

    dcu_origin_look_ahead(origin, (struct feed_listener){ 0 });
    end_stretch(&gatherer);
    free(gatherer.surplus.items);
    return ok;
}
