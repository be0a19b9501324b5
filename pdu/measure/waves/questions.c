#include <string.h>

#include "pdu/measure/waves/viewer_state.h"

/*
 * Shares of the viewer's bytes. Each other pass has the first. Where a window is quick to read,
 * a row that is busy after the second in changes is kept as about as many summaries as the third.
 */
enum { OTHER_SHARE = 4, EXACT_SHARE = 2048, SUMMARY_SHARE = 512 };
/* A tight window has no way out, so it gets at least that. */
enum { TIGHT_BYTES_MIN = 4 << 20 };
/* A wide window starts that share of the source early. */
enum { WIDE_SHARE = 128 };
/* A view is far from a tick that lies that many of its spans away. */
enum { FAR_SPANS = 8 };

void question_clear(struct question *question)
{
    for (size_t row = 0; row < WAVE_ROWS_MAX; row++) {
        free(question->answers[row].cells);
        buffer_free(&question->answers[row].transfers);
    }
    memset(question, 0, sizeof *question);
}

static size_t row_count(const struct question *question)
{
    return question->subject->set.table.rows.count;
}

static bool asks_of_bus_in(const struct question *question, size_t row)
{
    return question->rows.has[row] && question->subject->set.table.rows.items[row].form == WAVE_BUS;
}

static bool asks_of_bus(const struct question *question)
{
    for (size_t row = 0; row < row_count(question); row++)
        if (asks_of_bus_in(question, row))
            return true;
    return false;
}

/* Whether a pass can start anywhere, without reading what lies before. */
static bool source_seeks(const struct viewer *viewer)
{
    const struct source_info *info = viewer->origin->info;

    return info->kind == SOURCE_FILE && info->sampled && info->length != TICK_NEVER;
}

/* The same for the rows in question, where buses may be restarted or not. */
static bool can_seek(const struct viewer *viewer, bool restarting)
{
    const struct question *question = &viewer->question;

    for (size_t row = 0; row < row_count(question); row++)
        if (question->rows.has[row] && question->subject->set.stateful.has[row] &&
            !(restarting && asks_of_bus_in(question, row)))
            return false;
    return source_seeks(viewer);
}

static bool is_for_window(enum stage stage)
{
    return stage > STAGE_WHOLE && stage != STAGE_DIGESTS;
}

static struct wave_pass_plan plan_all_rows(const struct viewer *viewer, bool whole)
{
    const struct question *question = &viewer->question;
    bool first = whole && question->subject == &viewer->rows;
    struct wave_pass_plan plan = { .bytes = viewer->bytes / (first ? 1 : OTHER_SHARE),
                                   .grain = 1,
                                   .leads = viewer->leads };

    for (size_t row = 0; row < row_count(question); row++)
        plan.rows.has[row] = true;
    return plan;
}

static struct wave_pass_plan plan_whole(const struct viewer *viewer)
{
    const struct origin *origin = viewer->origin;
    struct wave_pass_plan plan = plan_all_rows(viewer, true);
    uint64_t horizon = viewer->question.horizon;

    if (origin->info->kind != SOURCE_LIVE)
        plan.from = MIN(origin->range.start, horizon - (horizon > 0));
    plan.changes = viewer->bytes / EXACT_SHARE;
    plan.grain = (MIN(origin->info->length, origin->range.end) - plan.from) /
                 (viewer->bytes / SUMMARY_SHARE + 1);
    for (size_t row = 0; row < row_count(&viewer->question); row++)
        plan.grained.has[row] =
            source_seeks(viewer) && !viewer->question.subject->set.stateful.has[row];
    return plan;
}

/* The time that the question is about. */
static struct time_range time_asked(const struct question *question)
{
    struct wave_view view = question->picture.view;

    if (question->kind == QUESTION_CELLS)
        return (struct time_range){ wave_view_start(view, 0), wave_view_start(view, view.columns) };
    return question->stage == STAGE_WHOLE ? question->search.range : question->stretch;
}

/* A change shows only against the tick before it. */
static uint64_t window_start(const struct question *question, uint64_t margin)
{
    uint64_t start = time_asked(question).start;

    return MAX(start - MIN(start, add_saturating(margin, 1)), question->subject->whole.plan.from);
}

static struct wave_pass_plan plan_window(const struct viewer *viewer)
{
    const struct question *question = &viewer->question;
    struct wave_pass_plan plan = plan_all_rows(viewer, false);
    struct time_range time = time_asked(question);
    struct time_range extent = viewer_extent(viewer, NULL);

    if (question->stage == STAGE_WIDE_WINDOW) {
        plan.from = window_start(
            question, MAX(time.end - time.start, (extent.end - extent.start) / WIDE_SHARE));
        return plan;
    }
    plan.from = window_start(question, 0);
    plan.bytes = MAX(plan.bytes, TIGHT_BYTES_MIN);
    plan.rows = plan.grained = question->rows;
    if (question->kind == QUESTION_CELLS)
        plan.grain = wave_view_grain(question->picture.view);
    if (question->stage != STAGE_RESTARTED_WINDOW)
        return plan;
    for (size_t row = 0; row < row_count(question); row++)
        if (asks_of_bus_in(question, row))
            plan.from = MIN(plan.from, question->answers[row].digest.restart);
    plan.restarts = plan.from > question->subject->whole.plan.from;
    plan.from = MAX(plan.from, question->subject->whole.plan.from);
    return plan;
}

/* A transfer is known only once it has ended, so a bus is read on beyond the time in question. */
static uint64_t goal_of(const struct viewer *viewer)
{
    const struct question *question = &viewer->question;
    struct time_range time = time_asked(question);
    bool endless = viewer->leads && viewer->origin->info->kind != SOURCE_FILE;
    uint64_t beyond = 0;

    for (size_t row = 0; question->stage == STAGE_RESTARTED_WINDOW && row < row_count(question);
         row++)
        if (asks_of_bus_in(question, row))
            time.end = MAX(time.end, question->answers[row].digest.ends.end);
    if (question->stage > STAGE_WHOLE)
        beyond = question->reach ? add_saturating(question->reach, 1) : 0;
    else if (asks_of_bus(question))
        beyond = endless ? time.end - time.start : TICK_NEVER;
    return MIN(add_saturating(time.end, beyond), question->horizon);
}

static bool last_window_serves(const struct viewer *viewer)
{
    const struct question *question = &viewer->question;
    const struct wave_pass *window = &question->subject->window;

    for (size_t row = 0; row < row_count(question); row++)
        if (question->rows.has[row] && !window->plan.rows.has[row])
            return false;
    return window->state != PASS_CLOSED && !window->plan.restarts &&
           window->plan.from <= window_start(question, 0) &&
           (!can_seek(viewer, true) || window->status.cursor >= time_asked(question).start);
}

/* The stage after one that has left rows unanswered. */
static enum stage next_stage(const struct viewer *viewer)
{
    enum stage stage = viewer->question.stage;

    if (stage == STAGE_WHOLE && last_window_serves(viewer))
        return STAGE_LAST_WINDOW;
    if (stage >= STAGE_WIDE_WINDOW || can_seek(viewer, false))
        return STAGE_TIGHT_WINDOW;
    if (stage == STAGE_DIGESTS)
        return STAGE_RESTARTED_WINDOW;
    return stage < STAGE_DIGESTS && can_seek(viewer, true) ? STAGE_DIGESTS : STAGE_WIDE_WINDOW;
}

static enum move go_to_next_stage(struct viewer *viewer, struct error *err)
{
    struct question *question = &viewer->question;

    question->stage = next_stage(viewer);
    question->refuted = false;
    if (question->stage <= STAGE_DIGESTS)
        return MOVE_STARVED;

    struct wave_pass_plan plan = plan_window(viewer);

    return wave_pass_start(&question->subject->window, viewer->origin, &question->subject->set,
                           &plan, err)
               ? MOVE_STARVED
               : MOVE_FAULT;
}

/* The whole is asked about all transfers that may reach into the time; a window, about the same. */
static void emit_digests(const struct question *question, struct wave_pass *pass)
{
    struct time_range time = time_asked(question);

    time.end = add_saturating(time.end, question->reach);
    for (size_t row = 0; row < row_count(question); row++) {
        struct time_range ends =
            question->stage == STAGE_DIGESTS ? time : question->answers[row].digest.ends;

        if (asks_of_bus_in(question, row))
            EMIT(&pass->request, DIGEST, 0, ends.start, ends.end, wave_pass_row(pass, row));
    }
}

static void emit_cells(const struct question *question, struct wave_pass *pass)
{
    struct wave_view view = question->picture.view;

    for (size_t row = 0; row < row_count(question); row++)
        if (question->rows.has[row])
            EMIT(&pass->request, CELLS, 0, view.range.start, view.range.end,
                 wave_pass_row(pass, row), view.columns, question->picture.transfers);
}

static void emit_search(const struct question *question, struct wave_pass *pass)
{
    const struct wave_search *search = &question->search;
    struct time_range time = time_asked(question);
    struct instruction in =
        INSTRUCTION(FIRST, 0, time.start, MIN(time.end, question->horizon),
                    wave_pass_row(pass, search->first_row), search->row_count, search->quarry);

    if (search->backward)
        in.opcode = ISA_LAST;
    instruction_encode(&pass->request, &in);
}

/* FIRST reads on by itself, and stops at what it finds. */
static bool reads_to_goal(const struct viewer *viewer)
{
    const struct question *question = &viewer->question;
    bool bounded = question->goal != TICK_NEVER || viewer->origin->info->kind == SOURCE_FILE;

    return question->kind == QUESTION_CELLS || question->search.backward ||
           (bounded && asks_of_bus(question));
}

static void emit_question(struct viewer *viewer, struct wave_pass *pass)
{
    struct question *question = &viewer->question;

    for (size_t row = 0; row < row_count(question); row++)
        if (question->rows.has[row])
            question->answers[row].transfers.size = 0;
    if (reads_to_goal(viewer))
        EMIT(&pass->request, ADVANCE, question->goal);
    if (question->stage == STAGE_DIGESTS || question->stage == STAGE_RESTARTED_WINDOW)
        emit_digests(question, pass);
    if (question->stage != STAGE_EXTENT && question->stage != STAGE_DIGESTS)
        (question->kind == QUESTION_CELLS ? emit_cells : emit_search)(question, pass);
}

/* A short look, far beyond what has been logged, is sooner had from a window. */
static bool skips_whole(const struct viewer *viewer)
{
    const struct question *question = &viewer->question;
    const struct wave_pass *whole = &question->subject->whole;
    struct time_range time = time_asked(question);

    return question->kind == QUESTION_CELLS && question->stage == STAGE_WHOLE && !question->sent &&
           whole->state == PASS_OPEN && !whole->status.ended && can_seek(viewer, false) &&
           time.start > whole->status.cursor && time.start < viewer_extent(viewer, NULL).end &&
           time.end - time.start < (time.start - whole->status.cursor) / FAR_SPANS;
}

struct wave_pass *question_prepare(struct viewer *viewer, struct error *err)
{
    struct question *question = &viewer->question;
    struct subject *subject = question->subject;

    if (skips_whole(viewer) && go_to_next_stage(viewer, err) == MOVE_FAULT)
        return NULL;

    struct wave_pass *pass = is_for_window(question->stage) ? &subject->window : &subject->whole;

    question->goal = question->stage == STAGE_EXTENT ? question->horizon : goal_of(viewer);
    if (pass->state == PASS_CLOSED) {
        struct wave_pass_plan plan = plan_whole(viewer);

        return wave_pass_start(pass, viewer->origin, &subject->set, &plan, err) ? pass : NULL;
    }
    if (pass->state == PASS_STARTING || question->sent)
        return pass;
    question->sent = true;
    emit_question(viewer, pass);
    return pass;
}

static void take_digest(struct question *question, struct wave_digest *kept,
                        const struct record *record)
{
    if (question->stage == STAGE_DIGESTS)
        *kept = (struct wave_digest){ { record->start, record->end },
                                      record->wave.sum,
                                      record->wave.restart };
    else
        question->refuted |= record->start != kept->ends.start || record->end != kept->ends.end ||
                             record->wave.sum != kept->sum;
}

bool question_take(struct viewer *viewer, const struct wave_pass *pass, const struct record *record,
                   struct error *err)
{
    struct question *question = &viewer->question;
    bool transfer = record->type == RECORD_TRANSFER;
    size_t row = wave_pass_set_row(pass, transfer ? record->transfer.place : record->wave.row);

    if (!transfer)
        question->reach = MAX(question->reach, record->wave.reach);
    if (record->type == RECORD_FOUND && row < row_count(question)) {
        question->found = *record;
        question->found.wave.row = (uint16_t)row;
        return true;
    }
    if (row >= row_count(question) || !question->rows.has[row] ||
        (record->type == RECORD_CELLS && !record->wave.vague &&
         record->wave.count != question->picture.view.columns))
        return FAIL(err, "the DCU sent a result that was not asked for; install both programs "
                         "from one release");

    struct row_answer *answer = &question->answers[row];

    if (transfer) {
        record_encode(&answer->transfers, record);
    } else if (record->type == RECORD_DIGEST) {
        take_digest(question, &answer->digest, record);
    } else if (!record->wave.vague && !question->refuted) {
        answer->cells = memory_copy(record->wave.cells, record->wave.count * sizeof *answer->cells);
        answer->crowded = record->wave.crowded;
        answer->afresh = question->subject->set.stateful.has[row] &&
                         source_is_shared(viewer->origin->info->kind) &&
                         (pass->first > pass->plan.from || record->wave.lost);
        question->rows.has[row] = false;
    }
    return true;
}

static int compare_transfers(const void *a, const void *b)
{
    const struct wave_transfer *x = a;
    const struct wave_transfer *y = b;

    return x->time.start != y->time.start ? COMPARE(x->time.start, y->time.start)
                                          : COMPARE(x->time.end, y->time.end);
}

static void give_row(struct wave_row *row, struct row_answer *answer)
{
    struct record_reader reader = { .input = { .next = answer->transfers.bytes,
                                               .left = answer->transfers.size } };
    struct record record;

    free(row->cells);
    buffer_free(&row->words);
    row->cells = answer->cells;
    row->words = answer->transfers;
    row->crowded = answer->crowded;
    row->afresh = answer->afresh;
    row->transfers.count = 0;
    while (record_next(&reader, &record))
        ARRAY_PUSH(row->transfers, { .time = { record.start, record.end },
                                     .transfer = record.transfer,
                                     .words_left_out = record.transfer.words_left_out });
    if (row->transfers.count > 1)
        qsort(row->transfers.items, row->transfers.count, sizeof *row->transfers.items,
              compare_transfers);
    *answer = (struct row_answer){ 0 };
}

static enum move conclude_extent(struct viewer *viewer, struct error *err)
{
    struct time_range *range = &viewer->question.picture.view.range;
    struct time_range extent = viewer_extent(viewer, NULL);

    *range = (struct time_range){ MAX(range->start, extent.start),
                                  MIN(extent.end, viewer->question.horizon) };
    viewer->question.stage = STAGE_WHOLE;
    if (range->start < range->end)
        return MOVE_STARVED;
    if (source_is_shared(viewer->origin->info->kind) && !viewer->leads)
        error_set(err, "the DCU holds nothing of the source so far; wait, or raise --backlog");
    else
        error_set(err, "the source ends before %s; give an earlier time",
                  timebase_moment(&viewer->origin->info->timebase, range->start).text);
    return MOVE_FAULT;
}

static enum move conclude_cells(struct viewer *viewer, struct error *err)
{
    struct question *question = &viewer->question;
    struct wave_table *table = &viewer->rows.set.table;
    bool complete = !memchr(question->rows.has, true, sizeof question->rows.has);

    if (!complete && question->stage < STAGE_TIGHT_WINDOW)
        return go_to_next_stage(viewer, err);
    if (!complete) {
        error_set(err, "that is more than the DCU can hold of a waveform; show fewer rows");
        return MOVE_FAULT;
    }
    table->view = question->picture.view;
    for (size_t row = 0; row < table->rows.count; row++)
        give_row(&table->rows.items[row], &question->answers[row]);
    return MOVE_DONE;
}

/* The stretch had nothing after all, or is no longer in the backlog. */
static void search_on(struct question *question)
{
    struct time_range *left = &question->search.range;
    uint64_t held_from = question->subject->window.first;

    if (question->search.backward)
        left->end = question->stretch.start;
    else
        left->start = question->stretch.end;
    if (held_from > question->subject->window.plan.from)
        left->start = MAX(left->start, held_from);
    question->stage = STAGE_WHOLE;
}

static enum move conclude_search(struct viewer *viewer, struct error *err)
{
    struct question *question = &viewer->question;
    struct record found = question->found;
    struct time_range last = question->stretch;
    enum stage stage = question->stage;

    question->found = (struct record){ 0 };
    if (found.start == found.end && stage > STAGE_WHOLE) {
        search_on(question);
        return MOVE_STARVED;
    }
    if (found.start == found.end || !found.wave.vague) {
        viewer->found = found.start < found.end ? found.start : TICK_NEVER;
        viewer->found_row = found.wave.row;
        return MOVE_DONE;
    }
    question->stretch = (struct time_range){ found.start, found.end };
    if (stage < STAGE_TIGHT_WINDOW || found.end - found.start < last.end - last.start)
        return go_to_next_stage(viewer, err);
    error_set(err, "that is more than the DCU can hold of a waveform; search fewer rows");
    return MOVE_FAULT;
}

enum move question_conclude(struct viewer *viewer, struct error *err)
{
    viewer->question.sent = false;
    if (viewer->question.stage == STAGE_EXTENT)
        return conclude_extent(viewer, err);
    if (viewer->question.stage == STAGE_DIGESTS || viewer->question.refuted)
        return go_to_next_stage(viewer, err);
    return viewer->question.kind == QUESTION_CELLS ? conclude_cells(viewer, err)
                                                   : conclude_search(viewer, err);
}
