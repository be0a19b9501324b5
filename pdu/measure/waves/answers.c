/* What the records that answer a question come to. */
#include <string.h>

#include "pdu/measure/waves/viewer_state.h"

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
    if (record->type == RECORD_FOUND && row < question_row_count(question)) {
        if (wave_found_is_better(record, &question->found, question->search.backward)) {
            question->found = *record;
            question->found.wave.row = (uint16_t)row;
        }
        return true;
    }
    if (row >= question_row_count(question) || !question->rows.has[row] ||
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

/* It copies the answer, which may be another row's too. */
static void give_row(struct wave_row *row, const struct row_answer *answer, size_t columns)
{
    row->words.size = 0;
    buffer_add(&row->words, answer->transfers.bytes, answer->transfers.size);

    struct record_reader reader = { .input = { .next = row->words.bytes,
                                               .left = row->words.size } };
    struct record record;

    free(row->cells);
    row->cells = answer->cells ? memory_copy(answer->cells, columns * sizeof *row->cells) : NULL;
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
    struct wave_table *table = &viewer->table;
    bool complete = !memchr(question->rows.has, true, sizeof question->rows.has);

    if (!complete && question->stage < STAGE_TIGHT_WINDOW)
        return question_move_on(viewer, err);
    if (!complete) {
        error_set(err, "that is more than the DCU can hold of a waveform; show fewer rows");
        return MOVE_FAULT;
    }
    table->view = question->picture.view;
    for (size_t row = 0; row < table->rows.count; row++) {
        bool asked = row - question->picture.first_row < question->picture.row_count;

        give_row(&table->rows.items[row],
                 asked ? &question->answers[viewer->places[row]] : &(struct row_answer){ 0 },
                 table->view.columns);
    }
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

/* The first of the rows that were searched which is that one of the subject. */
static size_t searched_row(const struct viewer *viewer, size_t place)
{
    const struct wave_search *search = &viewer->question.search;

    for (size_t row = search->first_row; row < search->first_row + search->row_count; row++)
        if (question_place(viewer, row) == place)
            return row;
    return 0;
}

static enum move conclude_search(struct viewer *viewer, struct error *err)
{
    struct question *question = &viewer->question;
    struct record found = question->found;
    struct time_range last = question->stretch;
    enum stage stage = question->stage;

    if (found.start == found.end && stage > STAGE_WHOLE) {
        search_on(question);
        return MOVE_STARVED;
    }
    if (found.start == found.end || !found.wave.vague) {
        viewer->found = found.start < found.end ? found.start : TICK_NEVER;
        viewer->found_row = searched_row(viewer, found.wave.row);
        return MOVE_DONE;
    }
    question->stretch = (struct time_range){ found.start, found.end };
    if (stage < STAGE_TIGHT_WINDOW || found.end - found.start < last.end - last.start)
        return question_move_on(viewer, err);
    error_set(err, "that is more than the DCU can hold of a waveform; search fewer rows");
    return MOVE_FAULT;
}

enum move question_conclude(struct viewer *viewer, struct error *err)
{
    viewer->question.sent = false;
    if (viewer->question.stage == STAGE_EXTENT)
        return conclude_extent(viewer, err);
    if (viewer->question.stage == STAGE_DIGESTS || viewer->question.refuted)
        return question_move_on(viewer, err);
    return viewer->question.kind == QUESTION_CELLS ? conclude_cells(viewer, err)
                                                   : conclude_search(viewer, err);
}
