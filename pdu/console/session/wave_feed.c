#include "pdu/console/session/wave_feed.h"

#include <string.h>

#include "base/clock.h"
#include "frames/wave/wave_picture.h"
#include "pdu/measure/playback.h"

#define FOLLOW_NS (100 * NS_PER_MS)   /* between looks at a source that grows */
#define PATIENCE_NS (150 * NS_PER_MS) /* before the pane says that it is waiting */

enum { KEPT_MAX = 256 };

/* In the order of their urgency. */
enum job { JOB_HUNT, JOB_PICTURE, JOB_CURSOR, JOBS };

/* What a job's answer depends on. It has no padding, and is compared whole. */
struct wish {
    struct time_range ticks;
    uint64_t known_end; /* of the ticks that were there to be read */
    uint64_t columns, first_row, row_count;
    uint64_t serial;
};

struct wave_feed {
    struct origin *origin;
    struct viewer *viewer;
    struct wave_pane *pane;
    char *rows;             /* that the viewer has, as text; or NULL */
    enum job out;           /* JOBS for none */
    struct wish last[JOBS]; /* that each was asked with */
    uint64_t asked_ns, looked_ns;
    bool has_index;
};

static void look_at_extent(struct wave_feed *feed)
{
    const struct origin *origin = feed->origin;
    struct wave_pane *pane = feed->pane;
    bool final = false;

    pane->extent = viewer_extent(feed->viewer, &final);
    pane->open_ended = !final && (pane->printed || origin->info->kind == SOURCE_FILE);
    pane->growing = !final && !pane->open_ended && !origin->ended;
    feed->looked_ns = clock_now_ns();
}

static const struct {
    int gravity;
    const char *word;
} moment_kinds[MOMENT_KINDS] = {
    [MOMENT_FAILURE] = { 3, "failed" }, [MOMENT_EXPECT] = { 3, "failed" },
    [MOMENT_ALERT] = { 2, "alert" },    [MOMENT_WORST] = { 1, "one of the longest" },
    [MOMENT_ERROR] = { 0, "error" },
};

static int compare_moments(const void *first, const void *second)
{
    const struct kept_moment *a = first;
    const struct kept_moment *b = second;
    int graver = COMPARE(moment_kinds[b->kind].gravity, moment_kinds[a->kind].gravity);

    return graver ? graver : moment_ranks_before(a, b) ? -1 : moment_ranks_before(b, a);
}

static void list_kept(struct wave_pane *pane, const kept_moment_list *moments)
{
    struct kept_moment *sorted = memory_copy(moments->items, moments->count * sizeof *sorted);
    const struct timebase *base = &pane->info.timebase;

    if (moments->count > 1)
        qsort(sorted, moments->count, sizeof *sorted, compare_moments);
    pane->kept.count = 0;
    for (const struct kept_moment *moment = sorted;
         pane->kept.count < MIN(moments->count, KEPT_MAX); moment++) {
        struct worst_case kept = { .ticks = moment->time };
        struct label length =
            timebase_label(base, timebase_length(base, moment->time.end - moment->time.start), 6);
        const char *text = moment->kind == MOMENT_WORST ? length.text : moment->text;

        error_set(&kept.caption, "%s: %.200s%s%s%.500s", moment_kinds[moment->kind].word,
                  moment->subject, *moment->subject && *text ? ", " : "",
                  moment->kind == MOMENT_WORST && moment->unfinished ? "at least " : "", text);
        ARRAY_PUSH(pane->kept, kept);
    }
    free(sorted);
    if (pane->anywhere)
        wave_pane_open_anywhere(pane);
}

struct wave_feed *wave_feed_open(struct origin *origin, struct wave_pane *pane, struct error *err)
{
    struct wave_feed feed = { .origin = origin,
                              .viewer = viewer_open(origin, pane->printed, err),
                              .pane = pane,
                              .out = JOBS };

    if (!feed.viewer)
        return NULL;
    pane->info = (struct source_info){ .kind = origin->info->kind,
                                       .timebase = origin->info->timebase,
                                       .sampled = origin->info->sampled };
    pane->rows_changed = true;
    look_at_extent(&feed);
    if (origin_can(origin, ORIGIN_SEEKS))
        list_kept(pane, playback_moments(origin));
    return memory_copy(&feed, sizeof feed);
}

void wave_feed_close(struct wave_feed *feed)
{
    if (!feed)
        return;
    viewer_close(feed->viewer);
    free(feed->rows);
    free(feed);
}

static void copy_transfers(struct wave_row *copy, const struct wave_row *row)
{
    buffer_add(&copy->words, row->words.bytes, row->words.size);
    for (size_t i = 0; i < row->transfers.count; i++) {
        struct wave_transfer listed = row->transfers.items[i];

        for (const uint8_t **words = listed.transfer.words;
             words < listed.transfer.words + BUS_LANES; words++)
            if (*words)
                *words = copy->words.bytes + (*words - row->words.bytes);
        ARRAY_PUSH(copy->transfers, listed);
    }
}

static void keep_table(struct wave_table *kept, const struct wave_table *table)
{
    wave_table_free(kept);
    kept->view = table->view;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct wave_row *row = &table->rows.items[i];
        struct wave_row copy = { .column = column_copy(&row->column, row->column.name),
                                 .form = row->form,
                                 .afresh = row->afresh,
                                 .crowded = row->crowded };

        if (row->cells)
            copy.cells = memory_copy(row->cells, table->view.columns * sizeof *row->cells);
        copy_transfers(&copy, row);
        ARRAY_PUSH(kept->rows, copy);
    }
}

static bool take_rows(struct wave_feed *feed, const struct display *rows, struct error *err)
{
    struct wave_pane *pane = feed->pane;
    char *text = display_text(rows);
    bool same = feed->rows && strcmp(feed->rows, text) == 0;

    if (same || !viewer_set_rows(feed->viewer, rows, err)) {
        if (!same && rows->signals.count == 0 && origin_can(feed->origin, ORIGIN_WIRES))
            error_prefix(err, "there are no wires or words to draw");
        free(text);
        return same;
    }
    free(feed->rows);
    feed->rows = text;
    feed->out = JOBS;
    memset(feed->last, 0, sizeof feed->last);
    keep_table(&pane->table, viewer_table(feed->viewer));
    wave_table_free(&pane->at_cursor);
    look_at_extent(feed);
    return true;
}

bool wave_feed_set_rows(struct wave_feed *feed, const struct display *rows, struct error *err)
{
    if (!take_rows(feed, rows, err))
        return false;
    wave_pane_set_rows(feed->pane, display_copy(rows), rows->signals.count);
    feed->pane->rows_chosen = true;
    *feed->pane->failure.text = '\0';
    return true;
}

/* Where the company cannot be had, the pane's own rows will do. */
static void follow_rows(struct wave_feed *feed)
{
    struct wave_pane *pane = feed->pane;
    struct display own = pane->rows;

    own.signals.count = pane->own_rows;
    pane->rows_changed = false;
    if (take_rows(feed, &pane->rows, &pane->failure) ||
        (pane->own_rows < pane->rows.signals.count && take_rows(feed, &own, &pane->failure)))
        *pane->failure.text = '\0';
}

/* All zeros where the pane has no such wish. */
static struct wish wish_for(const struct wave_pane *pane, enum job job)
{
    struct wish wish = { .ticks = wave_pane_window(pane),
                         .columns = wave_picture_columns(pane),
                         .first_row = MIN(pane->top, pane->table.rows.count - 1),
                         .row_count = pane->printed ? WAVE_ROWS_MAX : (uint64_t)pane->height };

    wish.row_count = MIN(wish.row_count, pane->table.rows.count - wish.first_row);
    if (job == JOB_HUNT) {
        wish = (struct wish){ .ticks = { pane->hunt.from,
                                         pane->growing ? pane->extent.end : TICK_NEVER },
                              .serial = pane->serial };
        if (pane->hunt.backward)
            wish.ticks = (struct time_range){ 0, pane->hunt.from };
        return pane->hunt.kind ? wish : (struct wish){ 0 };
    }
    if (job == JOB_CURSOR) {
        wish.ticks = (struct time_range){ pane->cursor, pane->cursor + 1 };
        wish.columns = 1;
    }
    wish.known_end = pane->growing ? MIN(pane->extent.end, wish.ticks.end) : 0;
    wish.serial = pane->homing ? pane->serial : 0;
    if (pane->hunt.kind && pane->hunt.arrives)
        return (struct wish){ 0 };
    return job == JOB_CURSOR && (pane->printed || pane->cursor == TICK_NEVER) ? (struct wish){ 0 }
                                                                              : wish;
}

static bool is_same(struct wish a, struct wish b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static enum job next_job(const struct wave_feed *feed)
{
    const struct wave_pane *pane = feed->pane;

    for (enum job job = 0; job < JOBS && !*pane->failure.text && pane->table.rows.count > 0;
         job++) {
        struct wish wish = wish_for(pane, job);

        if (!is_same(wish, (struct wish){ 0 }) &&
            (job == feed->out || !is_same(wish, feed->last[job])))
            return job;
    }
    return JOBS;
}

static void fail(struct wave_feed *feed, const struct error *err)
{
    struct wave_pane *pane = feed->pane;

    *(pane->table.view.columns > 0 && !pane->printed ? &pane->news : &pane->failure) = *err;
    pane->hunt.kind = HUNT_NONE;
    pane->homing = false;
    feed->out = JOBS;
}

static void ask(struct wave_feed *feed, enum job job, struct wish wish)
{
    const struct wave_pane *pane = feed->pane;
    char *rise = wave_pane_hunted(pane);
    struct error err;

    if (feed->out == JOBS)
        feed->asked_ns = clock_now_ns();
    else
        feed->last[feed->out] = (struct wish){ 0 };
    feed->out = job;
    feed->last[job] = wish;
    if (job != JOB_HUNT)
        viewer_ask(feed->viewer, (struct wave_question){ .view = { wish.ticks, wish.columns },
                                                         .first_row = wish.first_row,
                                                         .row_count = wish.row_count,
                                                         .transfers = wish.columns });
    else if (!viewer_search(feed->viewer,
                            (struct wave_search){ .range = wish.ticks,
                                                  .backward = pane->hunt.backward,
                                                  .quarry = pane->hunt.kind == HUNT_ERROR
                                                                ? WAVE_FAILURE
                                                                : WAVE_CHANGE,
                                                  .first_row = pane->hunt.one_row ? pane->row : 0,
                                                  .row_count = pane->hunt.one_row,
                                                  .rise = rise },
                            &err))
        fail(feed, &err);
    free(rise);
}

static void take_answer(struct wave_feed *feed)
{
    struct wave_pane *pane = feed->pane;
    enum job job = feed->out;
    size_t row = 0;

    feed->out = JOBS;
    if (!pane->growing)
        look_at_extent(feed);
    if (job == JOB_HUNT) {
        uint64_t tick = viewer_found(feed->viewer, &row);

        wave_pane_found(pane, tick, row);
        return;
    }
    keep_table(job == JOB_CURSOR ? &pane->at_cursor : &pane->table, viewer_table(feed->viewer));
    if (job == JOB_PICTURE)
        wave_pane_answered(pane);
}

static void drop_job(struct wave_feed *feed)
{
    if (feed->out == JOBS)
        return;
    viewer_cancel(feed->viewer);
    feed->last[feed->out] = (struct wish){ 0 };
    feed->out = JOBS;
}

/* True if there has been an answer, after which there may be more to ask. */
static bool converse(struct wave_feed *feed)
{
    enum job job = next_job(feed);
    struct error err;

    if (job == JOBS)
        drop_job(feed);
    else if (job != feed->out || !is_same(wish_for(feed->pane, job), feed->last[job]))
        ask(feed, job, wish_for(feed->pane, job));

    enum move move = viewer_poll(feed->viewer, &err);

    if (move == MOVE_FAULT && feed->out != JOBS)
        fail(feed, &err);
    else if (move == MOVE_DONE && feed->out != JOBS)
        take_answer(feed);
    return job != JOBS && feed->out == JOBS;
}

uint64_t wave_feed_step(struct wave_feed *feed, bool held, bool *changed, struct pollfd watch[2])
{
    struct wave_pane *pane = feed->pane;
    bool follows = pane->growing && !held;

    *changed |= pane->rows_changed || pane->waiting;
    if (pane->rows_changed)
        follow_rows(feed);
    if (follows && feed->out == JOBS && clock_now_ns() >= feed->looked_ns + FOLLOW_NS)
        look_at_extent(feed);

    bool answered = converse(feed);

    *changed |= answered;
    pane->waiting = (feed->out != JOBS && clock_now_ns() > feed->asked_ns + PATIENCE_NS) ||
                    (pane->hunt.kind && pane->hunt.arrives && pane->growing);
    pane->progress = feed->out == JOBS ? -1 : viewer_progress(feed->viewer);
    watch[0].fd = watch[1].fd = -1;
    if (answered)
        return 0;
    if (viewer_is_busy(feed->viewer))
        return MIN(viewer_watch(feed->viewer, watch), clock_now_ns() + PATIENCE_NS);
    return follows ? feed->looked_ns + FOLLOW_NS : UINT64_MAX;
}

bool wave_feed_is_idle(const struct wave_feed *feed)
{
    return !feed->pane->rows_changed && next_job(feed) == JOBS;
}

uint64_t wave_feed_rest(struct wave_feed *feed, struct pollfd watch[2])
{
    drop_job(feed);
    if (viewer_index_progress(feed->viewer) < 0)
        return UINT64_MAX;
    viewer_poll(feed->viewer, &(struct error){ 0 }); /* a view will meet any fault again */
    return viewer_watch(feed->viewer, watch);
}

void wave_feed_index(struct wave_feed *feed, const word_list *signals)
{
    viewer_index(feed->viewer, signals);
    feed->has_index = true;
}

bool wave_feed_has_index(const struct wave_feed *feed)
{
    return feed->has_index;
}

double wave_feed_index_progress(const struct wave_feed *feed)
{
    return viewer_index_progress(feed->viewer);
}
