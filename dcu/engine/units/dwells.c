/* How long a word stays at each value, or how long it takes to come to that value again. */
#include "dcu/engine/units/timer.h"

/* A bit for each row of a block. */
struct word_rows {
    uint64_t changes[BLOCK_WORDS], unknown[BLOCK_WORDS], was_unknown[BLOCK_WORDS];
    bool any_unknown; /* else those two are not filled in */
    const uint64_t *planes[ISA_WORD_BITS];
};

/* In those words. While the word is x, no change of a bit is one of the word. */
static void find_changes(const struct timer *timer, size_t first, size_t end, struct word_rows *out)
{
    uint64_t *was_unknown = out->was_unknown;

    out->any_unknown = false;
    for (size_t i = 0; i < timer->width; i++) {
        out->planes[i] = timer->unit.lines[i]->bits;
        out->any_unknown |= timer->unit.lines[i]->unknown != NULL;
    }
    timer->unit.kernels->changes(out->changes, out->planes, timer->width, end);
    for (size_t word = first; out->any_unknown && word < end; word++) {
        out->unknown[word] = was_unknown[word] = 0;
        for (size_t i = 0; i < timer->width; i++) {
            const struct trace *unknown = timer->unit.lines[i]->unknown;

            out->unknown[word] |= unknown ? unknown->bits[word] : 0;
            was_unknown[word] |= unknown ? trace_before(unknown, word) : 0;
        }
        out->changes[word] = (out->changes[word] & ~(out->unknown[word] | was_unknown[word])) |
                             (out->unknown[word] ^ was_unknown[word]);
    }
}

static struct word_value value_in(const struct word_rows *found, size_t width, size_t row)
{
    struct word_value value = { 0 };
    uint64_t bit = UINT64_C(1) << row % 64;

#pragma GCC unroll 8
    for (size_t i = 0; i < width; i++)
        value.bits = 2 * value.bits + ((found->planes[i][row / 64] & bit) != 0);
    return value;
}

/* A value whose start was not `seen` has its share of the time, but is not timed. */
static void take_value(struct timer *timer, const struct block *block, size_t row,
                       struct word_value value, bool seen)
{
    struct durations *durations = &timer->durations;
    uint64_t now = block_time(block, row);
    bool timed = seen && timer->mode == ISA_DWELLS;
    enum running_role role = timed ? RUNNING_BOTH : RUNNING_OCCUPIES;

    timer->running = durations->words.key.width > 0 && timer->mode == ISA_DWELLS
                         ? durations_begin(durations, now, role)
                         : durations_begin_keyed(durations, now, role, value);

    struct running *filled = timer->mode == ISA_DWELLS ? timer->running
                             : seen                    ? durations_repeat(durations, now, value)
                                                       : NULL;

    if (filled && timer->unit.line_count > timer->width)
        duration_words_fill(durations, filled, block, row);
}

static void take_row(struct timer *timer, const struct block *block, size_t row,
                     const struct word_rows *found)
{
    uint64_t now = block_time(block, row);
    size_t word = row / 64;
    uint64_t unknown = found->any_unknown ? found->unknown[word] : 0;
    uint64_t was_unknown = found->any_unknown ? found->was_unknown[word] : 0;

    if (timer->running)
        durations_finish(&timer->durations, timer->running, now);
    timer->running = NULL;
    if (!(unknown >> row % 64 & 1))
        take_value(timer, block, row, value_in(found, timer->width, row),
                   (found->changes[word] & ~was_unknown) >> row % 64 & 1);
    else if (timer->mode == ISA_RETURNS) /* it may come to any value unseen */
        durations_cut_all(&timer->durations, now, true);
}

/* Whether a value that both begins and ends in the span needs only to be counted. */
static bool is_plain(const struct timer *timer, const struct word_rows *found)
{
    const struct durations *durations = &timer->durations;

    return timer->mode == ISA_DWELLS && !found->any_unknown &&
           timer->unit.line_count == timer->width && durations->words.key.width == 0 &&
           durations->rankings[LIST_LONGEST].wanted + durations->rankings[LIST_SHORTEST].wanted ==
               0;
}

/* The words with changes are listed first, since which have any is hard to predict. */
void dwells_measure(struct timer *timer, const struct span *span)
{
    size_t first = span->first_row;
    struct word_rows found;
    uint64_t changing = 0;
    uint16_t rows[BLOCK_ROWS];
    size_t count = 0;
    size_t done = 0;

    if (first >= span->end_row)
        return;
    find_changes(timer, first / 64, (span->end_row + 63) / 64, &found);
    if (timer->fresh)
        take_row(timer, span->block, first++, &found);
    timer->fresh = false;
    FOR_EACH_WORD (word, first, span->end_row)
        changing |= (uint64_t)(found.changes[word] != 0) << word;
    FOR_EACH_BIT (word, changing)
        FOR_EACH_BIT (bit, found.changes[word] & rows_in_word(word, first, span->end_row))
            rows[count++] = (uint16_t)(64 * word + bit);
    if (count > 1 && is_plain(timer, &found)) {
        if (timer->running)
            durations_finish(&timer->durations, timer->running, block_time(span->block, rows[0]));
        timer->running = NULL;
        for (; done < count - 1; done++)
            durations_add_keyed(&timer->durations, block_time(span->block, rows[done]),
                                block_time(span->block, rows[done + 1]),
                                value_in(&found, timer->width, rows[done]));
    }
    for (; done < count; done++)
        take_row(timer, span->block, rows[done], &found);
}
