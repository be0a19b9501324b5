/*
 * Each line has a unit that traces it until it has had its share of edges. So a clock costs little,
 * and does not crowd out a bus that wakes later. The stretch ends when all have had enough, at a
 * gap, or with the source; and unless --for says otherwise, after what takes a few seconds to read.
 * That is told from the data, so that a busy machine finds the same as an idle one.
 */
#include "pdu/measure/scan/steps.h"

#include "base/clock.h"
#include "pdu/measure/origin_class.h"

enum {
    EDGES_SHARED = 1 << 20, /* among the lines that have any */
    EDGES_MIN = 1 << 10,    /* of one line; and the most for a vector, which is only counted */
    EDGES_MAX = 1 << 17,
    TRAFFIC_EDGES = 100, /* fewer may be just the power coming on */
    WATCH_SECONDS = 2,   /* of a source without an end */
    FIRST_COUNT_TICKS = 1 << 10,
    PASSED_MAX = 60, /* percent of a pipe's backlog; the rest is for what is read ahead */
};

#define SAMPLES_READ (UINT64_C(1) << 32) /* from where the traffic begins */
#define CHANGES_READ (UINT64_C(1) << 24) /* of a source that is a list of them */
#define WAIT_NS (3 * NS_PER_S)           /* for a source that comes in real time */

struct gatherer {
    struct scan *scan;
    size_t lively, full, edges;
    ARRAY(uint16_t) surplus; /* units whose lines have had enough */
    uint64_t end;            /* for a gap, or since that is enough; or TICK_NEVER */
    bool unbounded;          /* --for is given */
    uint64_t changes;        /* of all wires, also of those that have had enough, */
    uint64_t counts_at;      /* up to the last such tick; each is twice as far in, or TICK_NEVER */
    uint64_t began_ns;
    uint64_t passed_quiet; /* the status's `passed`, before the traffic began */
};

static void add_edge(struct gatherer *gatherer, uint16_t unit, uint64_t tick)
{
    struct scan_line *line = &gatherer->scan->stretch.lines.items[unit];

    gatherer->lively += line->edges.count == 0;
    ARRAY_PUSH(line->edges, tick);
    if (++gatherer->edges == TRAFFIC_EDGES && gatherer->scan->origin->info->sampled &&
        !gatherer->unbounded)
        gatherer->end = MIN(gatherer->end, add_saturating(tick, SAMPLES_READ));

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

    if (line->until != TICK_NEVER || state->start >= gatherer->end ||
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
        gatherer->end = MIN(gatherer->end, gap->start);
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
    for (size_t i = 0; record->type == RECORD_COUNTS && i < record->counts.count; i++)
        gatherer->changes += record->counts.lines[i].pulses + record->counts.lines[i].falls;
    return true;
}

/* With the unit after the lines' own. */
static void start_counting(struct gatherer *gatherer)
{
    const struct stretch *stretch = &gatherer->scan->stretch;
    struct buffer *code = feed_code(gatherer->scan->origin->feed);

    instruction_encode_list(code, INSTRUCTION(COUNTERS, stretch->lines.count), NULL, 0);
    for (size_t i = 0; i < stretch->lines.count; i++)
        if (stretch->lines.items[i].width == 1 && stretch->lines.items[i].id != SCAN_NO_PROBE)
            EMIT(code, PLAIN, stretch->lines.count, stretch->lines.items[i].id, 1);
    EMIT(code, START, stretch->lines.count, 0, 1);
    gatherer->counts_at = add_saturating(stretch->time.start, FIRST_COUNT_TICKS);
}

static bool count_changes(struct gatherer *gatherer, struct error *err)
{
    struct origin *origin = gatherer->scan->origin;
    size_t unit = gatherer->scan->stretch.lines.count;

    EMIT(feed_code(origin->feed), STOP, unit);
    EMIT(feed_code(origin->feed), START, unit, 0, 1);
    if (!origin_sync(origin, err))
        return false;
    if (gatherer->changes >= CHANGES_READ)
        gatherer->end = MIN(gatherer->end, gatherer->counts_at);
    gatherer->counts_at =
        add_saturating(gatherer->counts_at, gatherer->counts_at - origin->range.start);
    return true;
}

/* A pipe whose time comes no faster than it passes is taken for a live analyzer's. */
static bool is_time_up(const struct gatherer *gatherer)
{
    const struct origin *origin = gatherer->scan->origin;
    uint64_t waited_ns = clock_now_ns() - gatherer->began_ns;
    double seconds = timebase_length(&origin->info->timebase, origin->cursor - origin->range.start);

    return !gatherer->unbounded && waited_ns >= WAIT_NS &&
           (origin->info->kind == SOURCE_LIVE ||
            (origin->info->kind == SOURCE_PIPE && seconds < 2e-9 * (double)waited_ns));
}

static bool must_return(struct gatherer *gatherer)
{
    uint64_t passed = gatherer->scan->origin->feed->status.passed;

    if (gatherer->edges < TRAFFIC_EDGES)
        gatherer->passed_quiet = passed;
    return gatherer->scan->request.returns && passed >= gatherer->passed_quiet + PASSED_MAX;
}

static enum move read_edges(struct gatherer *gatherer, struct error *err)
{
    struct origin *origin = gatherer->scan->origin;

    if (gatherer->full == gatherer->scan->stretch.lines.count || origin->cursor >= gatherer->end ||
        !origin_goes_on(origin) || is_time_up(gatherer) || must_return(gatherer))
        return origin_settle(origin, err) ? MOVE_ENDED : MOVE_FAULT;

    enum move move = origin_advance(origin, gatherer->counts_at, err);

    if (move == MOVE_ENDED || move == MOVE_FAULT)
        return move;
    for (; gatherer->surplus.count > 0; gatherer->surplus.count--)
        EMIT(feed_code(origin->feed), FREE, gatherer->surplus.items[gatherer->surplus.count - 1]);
    if (move == MOVE_DONE && origin->cursor >= gatherer->counts_at && !count_changes(gatherer, err))
        return MOVE_FAULT;
    return move;
}

static void end_stretch(const struct gatherer *gatherer)
{
    struct scan *scan = gatherer->scan;
    struct stretch *stretch = &scan->stretch;
    uint64_t reached = MAX(MIN(scan->origin->cursor, gatherer->end), stretch->time.start);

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

struct gatherer *gatherer_new(struct scan *scan, struct error *err)
{
    const struct scan_request *request = &scan->request;
    struct origin *origin = scan->origin;
    enum source_kind kind = origin->info->kind;

    if (!request->settings.length && (kind == SOURCE_SIMULATED || kind == SOURCE_LIVE))
        origin->range.end = add_saturating(
            origin->range.start, ratio_ceil(origin_usual_interval(origin), WATCH_SECONDS));
    if (request->until)
        origin->range.end = request->until;
    if (request->end)
        origin->range.end = MIN(origin->range.end, request->end);
    scan->stretch.base = origin->info->timebase;
    scan->stretch.time.start = origin->range.start;
    if (!origin_skip(origin, err))
        return NULL;

    struct gatherer *gatherer = NEW(struct gatherer);

    *gatherer = (struct gatherer){ .scan = scan,
                                   .end = TICK_NEVER,
                                   .counts_at = TICK_NEVER,
                                   .passed_quiet = origin->feed->status.passed,
                                   .unbounded = request->settings.length != NULL };
    for (size_t unit = 0; unit < scan->stretch.lines.count; unit++) {
        scan->stretch.lines.items[unit].until = TICK_NEVER;
        if (!origin->feed->status.ended)
            EMIT(feed_code(origin->feed), START, unit, 0, 1);
    }
    if (!gatherer->unbounded && !origin->info->sampled && kind != SOURCE_LIVE &&
        !origin->feed->status.ended)
        start_counting(gatherer);
    gatherer->began_ns = clock_now_ns();
    dcu_origin_look_ahead(origin, (struct feed_listener){ .take = take, .context = gatherer });
    if (origin_begin(origin, err))
        return gatherer;
    gatherer_free(gatherer);
    return NULL;
}

enum move gatherer_advance(struct gatherer *gatherer, struct error *err)
{
    enum move move = read_edges(gatherer, err);

    if (move == MOVE_ENDED)
        end_stretch(gatherer);
    return move;
}

void gatherer_free(struct gatherer *gatherer)
{
    if (!gatherer)
        return;
    dcu_origin_look_ahead(gatherer->scan->origin, (struct feed_listener){ 0 });
    free(gatherer->surplus.items);
    free(gatherer);
}
