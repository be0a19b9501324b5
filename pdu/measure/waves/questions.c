/* Which pass a question is put to, what that pass logs, and the instructions that ask it. */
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

static bool asks_of_bus_in(const struct question *question, size_t row)
{
    return question->rows.has[row] && question->subject->set.table.rows.items[row].form == WAVE_BUS;
}

static bool asks_of_bus(const struct question *question)
{
    for (size_t row = 0; row < question_row_count(question); row++)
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

    for (size_t row = 0; row < question_row_count(question); row++)
        if (question->rows.has[row] && question->subject->set.stateful.has[row] &&
            !(restarting && asks_of_bus_in(question, row)))
            return false;
    return source_seeks(viewer);
}

static bool is_for_window(enum stage stage)
{
    return stage > STAGE_WHOLE && stage != STAGE_DIGESTS;
}

bool start_whole_pass(const struct viewer *viewer, struct subject *subject, uint64_t horizon,
                      struct error *err)
{
    const struct origin *origin = viewer->origin;
    struct wave_pass_plan plan = {
        .bytes = viewer->bytes / (subject == &viewer->events ? OTHER_SHARE : 1),
        .changes = viewer->bytes / EXACT_SHARE,
        .leads = viewer->leads,
    };

    if (origin->info->kind != SOURCE_LIVE)
        plan.from = MIN(origin->range.start, horizon - (horizon > 0));
    plan.grain = (MIN(origin->info->length, origin->range.end) - plan.from) /
                 (viewer->bytes / SUMMARY_SHARE + 1);
    for (size_t row = 0; row < subject->set.table.rows.count; row++) {
        plan.rows.has[row] = true;
        plan.grained.has[row] = source_seeks(viewer) && !subject->set.stateful.has[row];
    }
    return wave_pass_start(&subject->whole, viewer->origin, &subject->set, &plan, err);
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
    struct wave_pass_plan plan = { .rows = question->rows,
                                   .bytes = viewer->bytes / OTHER_SHARE,
                                   .grain = 1,
                                   .leads = viewer->leads };
    struct time_range time = time_asked(question);
    struct time_range extent = viewer_extent(viewer, NULL);

    if (question->stage == STAGE_WIDE_WINDOW) {
        for (size_t row = 0; question->subject == viewer->shown && row < viewer->table.rows.count;
             row++)
            plan.rows.has[viewer->places[row]] = true;
        plan.from = window_start(
            question, MAX(time.end - time.start, (extent.end - extent.start) / WIDE_SHARE));
        return plan;
    }
    plan.from = window_start(question, 0);
    plan.bytes = MAX(plan.bytes, TIGHT_BYTES_MIN);
    plan.grained = question->rows;
    if (question->kind == QUESTION_CELLS)
        plan.grain = wave_view_grain(question->picture.view);
    if (question->stage != STAGE_RESTARTED_WINDOW)
        return plan;
    for (size_t row = 0; row < question_row_count(question); row++)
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

    for (size_t row = 0;
         question->stage == STAGE_RESTARTED_WINDOW && row < question_row_count(question); row++)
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

    for (size_t row = 0; row < question_row_count(question); row++)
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

enum move question_move_on(struct viewer *viewer, struct error *err)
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
    for (size_t row = 0; row < question_row_count(question); row++) {
        struct time_range ends =
            question->stage == STAGE_DIGESTS ? time : question->answers[row].digest.ends;

        if (asks_of_bus_in(question, row))
            EMIT(&pass->request, DIGEST, 0, ends.start, ends.end, wave_pass_row(pass, row));
    }
}

static void emit_cells(const struct question *question, struct wave_pass *pass)
{
    struct wave_view view = question->picture.view;

    for (size_t row = 0; row < question_row_count(question); row++)
        if (question->rows.has[row])
            EMIT(&pass->request, CELLS, 0, view.range.start, view.range.end,
                 wave_pass_row(pass, row), view.columns, question->picture.transfers);
}

/* An instruction takes rows that are neighbours in the subject. */
static void emit_search(const struct viewer *viewer, struct wave_pass *pass)
{
    const struct question *question = &viewer->question;
    const struct wave_search *search = &question->search;
    struct time_range time = time_asked(question);
    size_t end = search->first_row + search->row_count;

    for (size_t row = search->first_row; row < end;) {
        size_t first = question_place(viewer, row);
        size_t count = 1;

        while (++row < end && question_place(viewer, row) == first + count)
            count++;

        struct instruction in = INSTRUCTION(FIRST, 0, time.start, MIN(time.end, question->horizon),
                                            wave_pass_row(pass, first), count, search->quarry);

        if (search->backward)
            in.opcode = ISA_LAST;
        instruction_encode(&pass->request, &in);
    }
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

    for (size_t row = 0; row < question_row_count(question); row++)
        if (question->rows.has[row])
            question->answers[row].transfers.size = 0;
    if (reads_to_goal(viewer))
        EMIT(&pass->request, ADVANCE, question->goal);
    if (question->stage == STAGE_DIGESTS || question->stage == STAGE_RESTARTED_WINDOW)
        emit_digests(question, pass);
    question->found = (struct record){ 0 };
    if (question->stage == STAGE_EXTENT || question->stage == STAGE_DIGESTS)
        return;
    if (question->kind == QUESTION_CELLS)
        emit_cells(question, pass);
    else
        emit_search(viewer, pass);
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

    if (skips_whole(viewer) && question_move_on(viewer, err) == MOVE_FAULT)
        return NULL;

    struct wave_pass *pass = is_for_window(question->stage) ? &subject->window : &subject->whole;

    question->goal = question->stage == STAGE_EXTENT ? question->horizon : goal_of(viewer);
    if (pass->state == PASS_CLOSED)
        return start_whole_pass(viewer, subject, question->horizon, err) ? &subject->whole : NULL;
    if (pass->state == PASS_STARTING || question->sent)
        return pass;
    question->sent = true;
    emit_question(viewer, pass);
    return pass;
}
