#include <assert.h>

#include "base/clock.h"
#include "pdu/measure/origin_class.h"
#include "pdu/measure/waves/row_match.h"
#include "pdu/measure/waves/viewer_state.h"

/* A live source may be a shared DCU's, which has a quota. */
enum { USUAL_BYTES = 128 << 20, LIVE_BYTES = 16 << 20 };

struct viewer *viewer_open(struct origin *origin, bool leads, struct error *err)
{
    if (!origin->feed && !origin->class->load_waves) {
        error_set(err, "%.200s is %s, and holds results, not a waveform; %s", origin->name,
                  origin->class->noun, origin->class->instead);
        return NULL;
    }

    struct viewer *viewer = NEW(struct viewer);

    viewer->origin = origin;
    viewer->leads = leads;
    viewer->shown = &viewer->rows;
    viewer->bytes = origin->info->kind == SOURCE_LIVE ? LIVE_BYTES : USUAL_BYTES;
    viewer->end = viewer->sound_to = viewer->found = TICK_NEVER;
    return viewer;
}

void viewer_set_memory(struct viewer *viewer, uint64_t bytes)
{
    viewer->bytes = bytes;
}

static void free_subject(struct subject *subject, struct origin *origin)
{
    wave_pass_free(&subject->whole, origin);
    wave_pass_free(&subject->window, origin);
    row_set_free(&subject->set);
}

void viewer_close(struct viewer *viewer)
{
    if (!viewer)
        return;
    question_clear(&viewer->question);
    free_subject(&viewer->rows, viewer->origin);
    free_subject(&viewer->index, viewer->origin);
    free_subject(&viewer->events, viewer->origin);
    wave_table_free(&viewer->table);
    display_free(&viewer->naming);
    free(viewer);
}

void viewer_cancel(struct viewer *viewer)
{
    question_clear(&viewer->question);
    viewer->outdated = true;
}

/* The channels stay, since one may have a request out. The next start closes them. */
static void replace_set(struct subject *subject, const struct row_set *set)
{
    row_set_free(&subject->set);
    subject->set = *set;
    subject->whole.state = subject->window.state = PASS_CLOSED;
}

/* Gives the subject the set, unless it has all those rows already. */
static void take_set(struct subject *subject, struct row_set *set, size_t places[WAVE_ROWS_MAX])
{
    if (row_match_all(set, &subject->set, places)) {
        row_set_free(set);
        return;
    }
    replace_set(subject, set);
    for (size_t row = 0; row < WAVE_ROWS_MAX; row++)
        places[row] = row;
}

static void show_columns(struct viewer *viewer, const struct row_set *set)
{
    display_free(&viewer->naming);
    viewer->naming = display_copy(&set->display);
    wave_table_free(&viewer->table);
    for (size_t i = 0; i < set->table.rows.count; i++) {
        const struct wave_row *row = &set->table.rows.items[i];

        ARRAY_PUSH(viewer->table.rows,
                   { .column = column_copy(&row->column, row->column.name), .form = row->form });
    }
}

static bool is_indexing(const struct viewer *viewer)
{
    const struct wave_pass *whole = &viewer->index.whole;

    return viewer->indexed && !(whole->state == PASS_OPEN && whole->status.ended);
}

/* Until the index is whole, the last rows' logs may well be further on. */
static bool is_for_index(struct viewer *viewer, const struct row_set *set)
{
    return viewer->indexed &&
           !(is_indexing(viewer) && row_match_all(set, &viewer->rows.set, viewer->places)) &&
           row_match_all(set, &viewer->index.set, viewer->places);
}

bool viewer_set_rows(struct viewer *viewer, const struct display *rows, struct error *err)
{
    struct row_set set;

    if (!row_set_resolve(viewer->origin, rows, &set, err))
        return false;
    viewer_cancel(viewer);
    show_columns(viewer, &set);
    viewer->shown = is_for_index(viewer, &set) ? &viewer->index : &viewer->rows;
    if (viewer->shown == &viewer->rows)
        take_set(&viewer->rows, &set, viewer->places);
    else
        row_set_free(&set);
    return true;
}

void viewer_index(struct viewer *viewer, const word_list *signals)
{
    assert(viewer->origin->feed && viewer->origin->info->kind == SOURCE_FILE);
    assert(viewer->index.set.lines.count == 0);
    viewer->indexed = row_set_resolve_some(viewer->origin, signals, &viewer->index.set);
}

double viewer_index_progress(const struct viewer *viewer)
{
    const struct status *status = &viewer->index.whole.status;
    struct time_range extent = viewer_extent(viewer, NULL);
    uint64_t read = CLAMP(status->cursor, extent.start, extent.end) - extent.start;

    return is_indexing(viewer) ? quotient_to_double(read, MAX(extent.end - extent.start, 1)) : -1;
}

/* A list of changes that has ended has one more tick, without a length. */
static uint64_t horizon_of(const struct viewer *viewer)
{
    const struct origin *origin = viewer->origin;

    if (viewer->leads || !origin->feed || origin->info->kind == SOURCE_FILE)
        return viewer->sound_to;
    return MIN(viewer->sound_to, origin->cursor + (origin->ended && !origin->info->sampled));
}

/* `*first` and `*count` are cut to the rows that there are. */
static struct question *begin_question(struct viewer *viewer, struct subject *subject,
                                       size_t *first, size_t *count)
{
    struct question *question = &viewer->question;
    size_t rows = subject == &viewer->events ? 1 : viewer->table.rows.count;

    viewer_cancel(viewer);
    question->subject = subject;
    *first = MIN(*first, rows - (rows > 0));
    *count = *count ? MIN(*count, rows - *first) : rows - *first;
    for (size_t row = *first; row < *first + *count; row++)
        question->rows.has[question_place(viewer, row)] = true;
    question->stage = STAGE_WHOLE;
    question->horizon = horizon_of(viewer);
    return question;
}

void viewer_ask(struct viewer *viewer, struct wave_question picture)
{
    struct question *question =
        begin_question(viewer, viewer->shown, &picture.first_row, &picture.row_count);
    struct time_range *range = &picture.view.range;

    range->start = MIN(range->start, TICK_NEVER - 2);
    range->end = MAX(range->end, range->start + 1);
    picture.view.columns = CLAMP(picture.view.columns, 1, WAVE_COLUMNS_MAX);
    picture.transfers = MIN(picture.transfers, WAVE_LISTED_MAX);
    question->kind = QUESTION_CELLS;
    question->picture = picture;
    question->stage = range->end == TICK_NEVER ? STAGE_EXTENT : STAGE_WHOLE;
}

bool viewer_search(struct viewer *viewer, struct wave_search search, struct error *err)
{
    struct subject *subject = search.rise ? &viewer->events : viewer->shown;
    struct row_set set;
    size_t places[WAVE_ROWS_MAX];

    if (search.rise) {
        if (!row_set_resolve_events(viewer->origin, &viewer->naming, search.rise, &set, err))
            return false;
        take_set(subject, &set, places);
        search.first_row = search.row_count = 0;
        search.quarry =
            subject->set.table.rows.items[0].form == WAVE_EVENTS ? WAVE_CHANGE : WAVE_RISE;
        search.rise = NULL;
    }

    struct question *question =
        begin_question(viewer, subject, &search.first_row, &search.row_count);

    question->kind = QUESTION_SEARCH;
    question->search = search;
    return true;
}

/* While a file is looked at, the rest of it is logged, so that no later question need wait. */
static bool reads_ahead(const struct viewer *viewer)
{
    const struct wave_pass *whole = &viewer->shown->whole;

    return !viewer->leads && viewer->origin->info->kind == SOURCE_FILE &&
           whole->state == PASS_OPEN && !whole->status.ended && viewer->sound_to == TICK_NEVER;
}

bool viewer_is_busy(const struct viewer *viewer)
{
    return viewer->out || viewer->question.kind != QUESTION_NONE || is_indexing(viewer) ||
           reads_ahead(viewer);
}

static bool take_record(struct viewer *viewer, struct wave_pass *pass, const struct record *record,
                        struct error *err)
{
    struct origin *origin = viewer->origin;

    switch (record->type) {
    case RECORD_FAULT:
        return FAIL(err, "%s", record->text);
    case RECORD_NOTE: /* else the origin's own channel has given it */
        if (viewer->leads && pass == &viewer->rows.whole)
            notes_say(origin->listener.notes, "%s", record->text);
        return true;
    case RECORD_NAME:
        probes_name_value(origin->feed->probes, record->name.id, record->name.value,
                          record->name.text);
        return true;
    case RECORD_CYCLE:
        if (origin->feed->cycle_times)
            cycle_times_add(origin->feed->cycle_times, record->start, record->number);
        return true;
    case RECORD_CELLS:
    case RECORD_TRANSFER:
    case RECORD_FOUND:
    case RECORD_DIGEST:
        return viewer->outdated || question_take(viewer, pass, record, err);
    default:
        return true;
    }
}

static bool take_records(struct viewer *viewer, struct wave_pass *pass, struct error *err)
{
    struct record_reader reader = { .input = { .next = pass->reply.bytes,
                                               .left = pass->reply.size } };
    struct record record;
    bool ok = true;

    while (record_next(&reader, &record)) {
        if (record.type == RECORD_STATUS)
            pass->status = record.status;
        else if (ok)
            ok = take_record(viewer, pass, &record, err);
    }
    buffer_free(&reader.arrays);
    return ok &&
           (!reader.input.overrun ||
            FAIL(err, "the DCU sent a malformed record; install both programs from one release"));
}

/*
 * What came before a fault in the source can still be shown. A pass over a shared source may have
 * fallen out of the backlog, and gets one more try from where that now starts.
 */
static enum move take_fault(struct viewer *viewer, struct wave_pass *pass)
{
    struct question *question = &viewer->question;
    bool whole = pass == &viewer->rows.whole || pass == &viewer->events.whole;
    bool shared = source_is_shared(viewer->origin->info->kind);

    if (pass == &viewer->index.whole) {
        viewer->indexed = false;
        whole = !viewer->outdated; /* else the fault may lie in a row that nobody looks at */
    }
    if (whole && pass->state == PASS_OPEN && !(shared && viewer->origin->feed->clock)) {
        viewer->sound_to = MIN(viewer->sound_to, pass->status.cursor);
        question->horizon = MIN(question->horizon, viewer->sound_to);
    } else {
        pass->state = PASS_CLOSED;
    }
    if (viewer->outdated)
        return MOVE_STARVED;
    if (question->retried || !shared || pass->state != PASS_CLOSED)
        return MOVE_FAULT;
    question->retried = true;
    question->sent = false;
    question->stage = MIN(question->stage, STAGE_WHOLE);
    return MOVE_STARVED;
}

static enum move take_reply(struct viewer *viewer, struct wave_pass *pass, struct error *err)
{
    const struct status *status = &pass->status;

    if (!take_records(viewer, pass, err))
        return take_fault(viewer, pass);
    if (status->ended && pass->state == PASS_OPEN)
        viewer->end = status->watched;
    if (status->unfinished || pass->state == PASS_CLOSED)
        return MOVE_STARVED;
    if (pass->state == PASS_OPEN)
        return viewer->outdated ? MOVE_STARVED : question_conclude(viewer, err);
    pass->state = PASS_OPEN;
    if (viewer->origin->feed)
        pass->first = status->cursor;
    return MOVE_STARVED;
}

/* As question_prepare(), for want of a question. */
static struct wave_pass *prepare_to_read_on(struct viewer *viewer, struct subject *subject,
                                            struct error *err)
{
    if (subject->whole.state == PASS_OPEN)
        EMIT(&subject->whole.request, ADVANCE, TICK_NEVER);
    if (subject->whole.state != PASS_CLOSED || start_whole_pass(viewer, subject, TICK_NEVER, err))
        return &subject->whole;
    viewer->indexed = false;
    return NULL;
}

static bool send_request(struct viewer *viewer, struct error *err)
{
    struct question *question = &viewer->question;
    struct subject *subject = question->subject     ? question->subject
                              : is_indexing(viewer) ? &viewer->index
                                                    : viewer->shown;

    viewer->outdated = question->kind == QUESTION_NONE;
    if (subject->set.table.rows.count == 0)
        return FAIL(err, "the waveform has no rows; name a signal");
    viewer->out =
        viewer->outdated ? prepare_to_read_on(viewer, subject, err) : question_prepare(viewer, err);
    if (viewer->out)
        wave_pass_send(viewer->out, viewer->origin, &subject->set);
    return viewer->out != NULL;
}

static enum move exchange(struct viewer *viewer, struct error *err)
{
    struct origin *origin = viewer->origin;

    while (viewer_is_busy(viewer)) {
        if (!viewer->out && !send_request(viewer, err))
            return MOVE_FAULT;
        if (origin->feed && !master_pump(origin->feed->master, err)) {
            viewer->out = NULL;
            viewer->shown->whole.state = PASS_CLOSED;
            viewer->indexed = false;
            return MOVE_FAULT;
        }

        struct wave_pass *pass = viewer->out;

        if (!wave_pass_take_reply(pass, origin))
            return MOVE_STARVED;
        viewer->out = NULL;

        enum move move = take_reply(viewer, pass, err);

        if (move != MOVE_STARVED)
            return move;
    }
    return MOVE_STARVED;
}

enum move viewer_poll(struct viewer *viewer, struct error *err)
{
    enum move move = exchange(viewer, err);

    if (move != MOVE_STARVED)
        viewer_cancel(viewer);
    return move;
}

uint64_t viewer_watch(const struct viewer *viewer, struct pollfd watch[2])
{
    const struct feed *feed = viewer->origin->feed;

    watch[0].fd = watch[1].fd = -1;
    if (viewer->out && feed && !master_has_reply(feed->master, viewer->out->channel))
        return master_watch(feed->master, watch);
    return viewer_is_busy(viewer) ? 0 : UINT64_MAX;
}

bool viewer_await(struct viewer *viewer, struct error *err)
{
    enum move move = MOVE_STARVED;

    while (viewer->question.kind != QUESTION_NONE &&
           (move = viewer_poll(viewer, err)) == MOVE_STARVED) {
        struct pollfd watch[2];
        int timeout_ms = clock_timeout_ms(viewer_watch(viewer, watch));

        if (!origin_goes_on(viewer->origin)) {
            viewer_cancel(viewer);
            return FAIL(err, "interrupted before the waveform was read");
        }
        poll(watch, COUNT_OF(watch), timeout_ms);
    }
    return move != MOVE_FAULT;
}

double viewer_progress(const struct viewer *viewer)
{
    const struct status *status = viewer->out ? &viewer->out->status : NULL;
    uint64_t goal = MIN(viewer->question.goal, viewer->origin->range.end);
    double through = viewer->origin->info->kind == SOURCE_FILE ? 0 : -1;

    if (!status || viewer->question.kind == QUESTION_NONE)
        return through;
    if (goal != TICK_NEVER && goal > 0)
        through = quotient_to_double(MIN(status->cursor, goal), goal);
    return viewer->origin->info->kind == SOURCE_FILE ? MAX(through, status->progress / 1e6)
                                                     : through;
}

const struct wave_table *viewer_table(const struct viewer *viewer)
{
    return &viewer->table;
}

uint64_t viewer_found(const struct viewer *viewer, size_t *row)
{
    if (row)
        *row = viewer->found_row;
    return viewer->found;
}

/* TICK_NEVER where it is not known yet. */
static uint64_t end_of_source(const struct viewer *viewer)
{
    const struct origin *origin = viewer->origin;
    const struct source_info *info = origin->info;
    bool read = origin->ended && (!viewer->leads || info->kind == SOURCE_FILE);
    uint64_t length = read ? origin->cursor : info->kind == SOURCE_FILE ? info->length : TICK_NEVER;

    if (viewer->end != TICK_NEVER || length == TICK_NEVER)
        return MIN(viewer->end, viewer->sound_to);
    return MIN(MIN(length + !info->sampled, origin->range.end), viewer->sound_to);
}

struct time_range viewer_extent(const struct viewer *viewer, bool *final)
{
    const struct origin *origin = viewer->origin;
    const struct wave_pass *whole = &viewer->shown->whole;
    struct time_range extent = viewer->shown->set.extent;

    if (origin->feed) {
        bool open = whole->state == PASS_OPEN;

        extent.start =
            open && source_is_shared(origin->info->kind) ? whole->first : origin->range.start;
        extent.end = end_of_source(viewer);
    }
    if (final)
        *final = extent.end != TICK_NEVER;
    if (extent.end == TICK_NEVER)
        extent.end = MAX(origin->cursor, whole->state == PASS_OPEN ? whole->status.cursor : 0);
    extent.end = MAX(extent.start, extent.end);
    return extent;
}
