#include "pdu/measure/overview/overview_job.h"

#include "base/clock.h"
#include "pdu/measure/overview/rows.h"

enum {
    TIMED_ROWS_MAX = 512,     /* a timer costs much more than a counter */
    LIVE_TIMED_ROWS_MAX = 64, /* which leaves most of a shared DCU's quota to the displays */
    COUNTED_TOGETHER = 64,
    POINTS_A_SECOND = 10,
    /* Where nothing tells how long a source is: */
    POINTS_OF_SCAN = 4,
    SAMPLES_A_POINT_MIN = 1 << 20,
    LIVE_EDGES_MAX = 2000000, /* a second, of a row that is followed */
};

#define REST_NS (50 * NS_PER_MS)

struct overview_job {
    struct overview *overview;
    struct origin_settings settings; /* its texts are these: */
    word_list texts;
    struct library *library;
    struct time_range range;
    uint64_t length;
    bool paced;
    struct scan scan;
    struct origin *origin; /* once the scan is done, and until the source is */
    size_t set_up, timed;  /* rows */
};

static const char *keep_text(struct overview_job *job, const char *text)
{
    if (!text)
        return NULL;
    words_add(&job->texts, text);
    return job->texts.items[job->texts.count - 1];
}

static void keep_settings(struct overview_job *job, const struct overview_request *request)
{
    struct feed_source *source = &job->settings.source;
    bool shared = source_is_shared(request->beside->info->kind);

    job->settings = (struct origin_settings){ .source = request->settings.source,
                                              .library = job->library,
                                              .from = request->from,
                                              .link = request->beside->link,
                                              .channel = request->settings.channel };
    source->name = keep_text(job, source->name);
    source->clock = keep_text(job, source->clock);
    for (size_t i = 0; i < HINTS; i++)
        source->hints[i] = keep_text(job, source->hints[i]);
    source->backlog = 0;
    source->beside = shared ? request->beside->feed : NULL;
    source->from = request->from;
}

static enum move stop(struct overview_job *job, enum move move)
{
    scan_free(&job->scan);
    origin_close(job->origin);
    job->origin = NULL;
    job->overview->scanning = false;
    job->overview->complete = true;
    return move;
}

static void take(void *context, const struct plan *plan, const struct record *record)
{
    overview_apply(context, plan, record);
}

/* Frees the display. NULL if there is no room for it. */
static const struct plan *measure(struct overview_job *job, struct display *display)
{
    struct request request = { .display = display, .sink = { take, job->overview } };
    struct error ignored;
    struct measurement *measurement = origin_add(job->origin, &request, &ignored);

    display_free(display);
    if (!measurement)
        return NULL;
    measurement->plan->interval = RATIO(job->overview->interval, 1);
    origin_start(job->origin, measurement, &ignored);
    return measurement->plan;
}

/*
 * To follow each edge of it could make the DCU fall behind a source that does not wait. Piped
 * samples may be an analyzer's, but piped changes at such a rate are a simulation's or a file's.
 */
static bool is_too_fast(const struct overview_job *job, const struct overview_row *row)
{
    const struct source_info *info = job->origin->info;

    return job->overview->has_lately &&
           (info->kind == SOURCE_LIVE || (info->kind == SOURCE_PIPE && info->sampled)) &&
           row->edges_a_tick > LIVE_EDGES_MAX * timebase_length(&info->timebase, 1);
}

static bool is_word(const struct overview_row *row)
{
    return row->kind == OVERVIEW_WORD || row->kind == OVERVIEW_STATE;
}

static bool count_rows(struct overview_job *job, size_t first, size_t count)
{
    struct display display = { .kind = DISPLAY_ACTIVITY };
    const struct overview_row *rows = job->overview->rows.items;
    size_t counted[COUNTED_TOGETHER];
    size_t columns = 0;

    for (size_t i = first; i < first + count; i++) {
        if (is_word(&rows[i]) && is_too_fast(job, &rows[i]))
            continue;
        counted[columns++] = i;
        ARRAY_PUSH(display.signals,
                   memory_format(is_word(&rows[i]) ? "changed(%s)" : "%s", rows[i].signal));
    }

    const struct plan *plan = columns > 0 ? measure(job, &display) : NULL;

    for (size_t i = 0; plan && i < columns; i++)
        overview_route(
            job->overview, plan->unit,
            (struct overview_route){ counted[i], .takes = rows[counted[i]].kind == OVERVIEW_BUS
                                                              ? TAKE_LOAD
                                                              : TAKE_LOAD | TAKE_EVENTS });
    return plan != NULL;
}

static void time_row(struct overview_job *job, size_t index, enum display_option option)
{
    struct display display = { .kind = DISPLAY_SPECTRUM };

    words_add(&display.signals, job->overview->rows.items[index].signal);
    if (option != DISPLAY_OPTIONS)
        display.options[option] = memory_text(option == DISPLAY_BY ? "error" : "");

    const struct plan *plan = measure(job, &display);

    if (plan)
        overview_route(
            job->overview, plan->unit,
            (struct overview_route){
                index,
                .takes = TAKE_TIMES | (option == DISPLAY_BY ? TAKE_EVENTS | TAKE_ERRORS : 0U) });
}

/* A row that cannot be measured has no figures, and costs the others nothing. */
static void set_up_row(struct overview_job *job, size_t index)
{
    struct overview_row *row = &job->overview->rows.items[index];
    enum overview_kind kind = row->kind;
    size_t timed_max =
        job->origin->info->kind == SOURCE_LIVE ? LIVE_TIMED_ROWS_MAX : TIMED_ROWS_MAX;

    if (index % COUNTED_TOGETHER == 0) {
        size_t count = MIN(job->overview->rows.count - index, COUNTED_TOGETHER);
        bool counted = count_rows(job, index, count);

        for (size_t i = 0; !counted && i < count; i++)
            count_rows(job, index + i, 1);
    }
    if (is_too_fast(job, row))
        row->spared = "It is too fast to follow each edge while it is live.";
    else if (job->timed == timed_max && kind != OVERVIEW_WORD && kind != OVERVIEW_NUMBER)
        row->spared = "So many rows are timed that this one is not.";
    if (kind == OVERVIEW_WORD || kind == OVERVIEW_NUMBER || row->spared)
        return;
    job->timed++;
    time_row(job, index,
             kind == OVERVIEW_BUS                             ? DISPLAY_BY
             : kind == OVERVIEW_CLOCK || kind == OVERVIEW_PWM ? DISPLAY_PERIOD
                                                              : DISPLAY_OPTIONS);
    if (kind == OVERVIEW_PWM)
        time_row(job, index, DISPLAY_DUTY);
}

static void choose_interval(const struct overview_job *job)
{
    struct overview *overview = job->overview;
    const struct scan *scan = &job->scan;
    enum source_kind kind = scan->origin->info->kind;
    bool endless = kind == SOURCE_LIVE || kind == SOURCE_SIMULATED;
    uint64_t usual = MAX(ratio_floor(origin_usual_interval(scan->origin), 1) / POINTS_A_SECOND, 1);
    uint64_t end = MIN(job->range.end, job->length);

    if (!endless && !scan->partial)
        end = MIN(job->range.end, scan->origin->cursor);
    else if (source_is_shared(kind))
        end = TICK_NEVER;

    uint64_t least =
        MAX((scan->origin->cursor - MIN(scan->origin->cursor, job->range.start)) / POINTS_OF_SCAN,
            scan->origin->info->sampled ? SAMPLES_A_POINT_MIN : 1);

    overview->length = end == TICK_NEVER ? end : end - MIN(end, job->range.start);
    overview->interval = end != TICK_NEVER ? overview->length / TREND_POINTS + 1
                         : endless         ? usual
                                           : MIN(least, usual);
    if (job->paced)
        overview->interval = MIN(overview->interval, usual);
    overview->has_lately = end == TICK_NEVER && kind != SOURCE_FILE;
}

/* The scan's channel holds a pipe's backlog until this one has joined. */
static bool begin_measuring(struct overview_job *job, struct error *err)
{
    struct origin_settings settings = job->settings;

    rows_add_found(job->overview, &job->scan);
    choose_interval(job);
    settings.channel += 2;
    job->origin = origin_open(&settings, err);
    scan_free(&job->scan);
    job->overview->scanning = false;
    if (!job->origin)
        return false;
    job->origin->range.end = job->range.end;
    overview_start(job->overview, job->origin->range.start);
    return true;
}

struct overview_job *overview_job_new(const struct overview_request *request,
                                      struct overview *overview)
{
    struct overview_job *job = NEW(struct overview_job);

    *job = (struct overview_job){ .overview = overview,
                                  .library = request->library,
                                  .range = { request->from, request->beside->range.end },
                                  .length = request->length,
                                  .paced = request->paced };
    keep_settings(job, request);
    overview->scanning = true;
    overview_start(overview, request->from);

    struct scan_request scan = { .settings = job->settings,
                                 .end = job->range.end,
                                 .returns = true };
    struct error err;

    if (scan_begin(&scan, &job->scan, &err))
        return job;

    /* A source of nothing but numbers needs no scan. */
    job->scan.partial = true;
    if (!job->scan.origin || probes_pin_count(job->scan.origin->scope->probes) > 0 ||
        !begin_measuring(job, &err)) {
        overview->failure = err;
        stop(job, MOVE_FAULT);
    }
    return job;
}

void overview_job_free(struct overview_job *job)
{
    if (!job)
        return;
    stop(job, MOVE_ENDED);
    library_free(job->library);
    words_free(&job->texts);
    free(job);
}

enum move overview_job_advance(struct overview_job *job, uint64_t horizon)
{
    enum move move = MOVE_ENDED;
    struct error err;

    if (job->scan.origin) {
        move = scan_advance(&job->scan, &err);
        if (move == MOVE_ENDED)
            move = begin_measuring(job, &err) ? MOVE_DONE : MOVE_FAULT;
    } else if (job->origin && job->set_up < job->overview->rows.count) {
        set_up_row(job, job->set_up++);
        move = job->set_up < job->overview->rows.count || origin_begin(job->origin, &err)
                   ? MOVE_DONE
                   : MOVE_FAULT;
    } else if (job->origin && job->set_up > 0) {
        job->origin->rest_ns = REST_NS;
        move = origin_advance(job->origin, horizon, &err);
    }
    if (move == MOVE_FAULT)
        job->overview->failure = err;
    return move == MOVE_FAULT || move == MOVE_ENDED ? stop(job, move) : move;
}

bool overview_job_is_done(const struct overview_job *job)
{
    return !job || (!job->scan.origin && !job->origin);
}

uint64_t overview_job_watch(const struct overview_job *job, struct pollfd watch[2])
{
    return job->origin ? origin_watch(job->origin, watch) : scan_watch(&job->scan, watch);
}

double overview_job_progress(const struct overview_job *job)
{
    return job->origin ? origin_share_done(job->origin, job->origin->cursor) : 0;
}
