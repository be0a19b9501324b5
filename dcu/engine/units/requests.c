/*
 * Requests that wait for their answers. An answer ends the oldest, or where they have numbers or
 * the source tells which job is which, the oldest of its own.
 */
#include <string.h>

#include "dcu/engine/units/timer.h"

enum { QUEUE_MAX = 1 << 20 };

static void note_job(struct timer *timer, const struct change *change)
{
    for (struct job_wire *wire = timer->wires; wire < timer->wires + 2; wire++) {
        bool high = change->value >> wire->probe % 64 & 1;

        if (change->lane != wire->probe / 64)
            continue;
        if (high && !wire->high)
            wire->job = change->weight;
        wire->high = high;
    }
}

void requests_note_jobs(struct unit *unit, const struct change *changes, size_t count)
{
    struct timer *timer = (struct timer *)unit;

    for (size_t i = 0; timer->by_job && i < count; i++)
        note_job(timer, &changes[i]);
}

static void answer_oldest(struct timer *timer, uint64_t now)
{
    uint64_t *queue = timer->queue.items;
    uint64_t began = queue[timer->head++];
    size_t left = timer->queue.count - timer->head;

    if (timer->head > left) {
        memcpy(queue, queue + timer->head, left * sizeof *queue);
        timer->queue.count = left;
        timer->head = 0;
    }
    if (began >= timer->unit.counts_from)
        durations_add(&timer->durations, began, now - began);
}

static bool step_plain(struct timer *timer, uint64_t now, bool starts, bool stops,
                       struct error *err)
{
    if (starts)
        ARRAY_PUSH(timer->queue, now);
    if (stops && timer->queue.count > 0)
        answer_oldest(timer, now);
    else if (stops)
        timer->durations.all.spectrum.strays++;
    return timer->queue.count - timer->head <= QUEUE_MAX ||
           FAIL(err,
                "at %s, over the limit of %s rises wait for their answers; check the signals, or "
                "leave out --pair fifo",
                timebase_moment(&timer->durations.timebase, now).text,
                units_grouped(QUEUE_MAX).text);
}

/* Without numbers or jobs, all are in the queue of 0. */
static struct word_value read_id(struct timer *timer, size_t side, const struct block *block,
                                 size_t row)
{
    const struct word_lines *word = &timer->durations.words.ids[side];

    return word->width > 0 ? duration_words_read(&timer->durations, word, block, row)
                           : (struct word_value){ .bits = timer->wires[side].job };
}

/* No answer can be told to belong to a request whose number is unknown, so that is ignored. */
static void take_request(struct timer *timer, const struct block *block, size_t row)
{
    struct durations *durations = &timer->durations;
    uint64_t now = block_time(block, row);
    struct word_value id = read_id(timer, ID_OF_REQUEST, block, row);
    struct running *request = durations_begin(durations, now, RUNNING_BOTH);

    request->id = id;
    duration_words_fill(durations, request, block, row);
    if (!id.unknown) {
        id_queues_add(&timer->ids, request);
        return;
    }
    durations_add_overrun(durations, request);
    durations_cut(durations, request, now, true);
}

static void take_answer(struct timer *timer, const struct block *block, size_t row)
{
    struct word_value id = read_id(timer, ID_OF_ANSWER, block, row);
    struct running *request = id.unknown ? NULL : id_queues_take(&timer->ids, id.bits);

    if (request)
        durations_finish(&timer->durations, request, block_time(block, row));
    else
        timer->durations.all.spectrum.strays++;
}

bool requests_measure(struct timer *timer, const struct span *span, struct error *err)
{
    size_t left = 0;
    const struct change *change = timer->by_job ? span_changes(span, &left) : NULL;

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t starts = trace_events(timer->unit.inputs[0], word);
        uint64_t stops = trace_events(timer->unit.inputs[1], word);

        FOR_EACH_BIT (bit, (starts | stops) & rows_in_word(word, span->first_row, span->end_row)) {
            uint64_t now = block_time(span->block, 64 * word + bit);

            if (!timer->detailed) {
                if (!step_plain(timer, now, starts >> bit & 1, stops >> bit & 1, err))
                    return false;
                continue;
            }
            for (; left > 0 && change->tick <= now; left--)
                note_job(timer, change++);
            if (starts >> bit & 1 && (!timer->by_job || timer->wires[ID_OF_REQUEST].job != 0))
                take_request(timer, span->block, 64 * word + bit);
            if (stops >> bit & 1)
                take_answer(timer, span->block, 64 * word + bit);
        }
    }
    requests_note_jobs(&timer->unit, change, left);
    return true;
}

uint64_t requests_oldest_from(const struct timer *timer, uint64_t tick)
{
    size_t low = timer->head;

    for (size_t high = timer->queue.count; low < high;) {
        size_t middle = (low + high) / 2;

        if (timer->queue.items[middle] < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low < timer->queue.count ? timer->queue.items[low] : TICK_NEVER;
}

static void tell_of_overlap(struct timer *timer, uint64_t now)
{
    if (now < timer->unit.origin)
        return;
    if (timer->durations.all.spectrum.overlap_at == 0)
        timer->durations.all.spectrum.overlap_at = now;
    if (!timer->balance.told)
        record_encode(timer->unit.outbox, &(struct record){ .type = RECORD_OVERLAP,
                                                            .unit = timer->unit.number,
                                                            .start = now,
                                                            .end = now });
    timer->balance.told = true;
}

/* A request and an answer at one tick leave the balance as it is. The steps take no branches. */
void requests_check_overlaps(struct timer *timer, const struct span *span)
{
    uint64_t waiting = timer->balance.waiting;
    uint64_t overlapped = timer->balance.overlapped;

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t requests = trace_events(timer->unit.inputs[0], word);
        uint64_t changes = requests ^ trace_events(timer->unit.inputs[1], word);

        FOR_EACH_BIT (bit, changes & rows_in_word(word, span->first_row, span->end_row)) {
            waiting += 2 * (requests >> bit & 1);
            waiting -= waiting > 0;
            overlapped |= waiting > 1;
            if (overlapped > waiting) {
                overlapped = 0;
                tell_of_overlap(timer, block_time(span->block, 64 * word + bit));
            }
        }
    }
    timer->balance.waiting = waiting;
    timer->balance.overlapped = overlapped;
}
