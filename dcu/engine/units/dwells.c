/* How long a word stays at each value, or how long it takes to come to that value again. */
#include "dcu/engine/units/timer.h"

enum { GROUP = 4 }; /* words that are taken together, so that the compiler makes vectors of them */

/* A bit for each row of a block. */
struct word_rows {
    uint64_t changes[BLOCK_WORDS], unknown[BLOCK_WORDS], was_unknown[BLOCK_WORDS];
};

static void add_changes(uint64_t *restrict changes, const uint64_t *restrict bits, size_t first,
                        size_t end)
{
    for (const uint64_t *at = bits + first; at < bits + end; at += GROUP)
        for (ptrdiff_t i = 0; i < GROUP; i++)
            changes[at - bits + i] |= at[i] ^ (at[i] << 1 | at[i - 1] >> 63);
}

/* In those words. While the word is x, no change of a bit is one of the word. */
static void find_changes(const struct timer *timer, size_t first, size_t end, struct word_rows *out)
{
    bool unknowns = false;

    *out = (struct word_rows){ 0 };
    for (size_t i = 0; i < timer->width; i++) {
        const struct trace *line = timer->unit.lines[i];

        add_changes(out->changes, line->bits, first - first % GROUP, end);
        unknowns |= line->unknown != NULL;
        for (size_t word = first; line->unknown && word < end; word++) {
            out->unknown[word] |= line->unknown->bits[word];
            out->was_unknown[word] |= trace_before(line->unknown, word);
        }
    }
    for (size_t word = first; unknowns && word < end; word++)
        out->changes[word] = (out->changes[word] & ~(out->unknown[word] | out->was_unknown[word])) |
                             (out->unknown[word] ^ out->was_unknown[word]);
}

static struct word_value value_in(const struct timer *timer, size_t row)
{
    struct word_value value = { 0 };

    for (size_t i = 0; i < timer->width; i++)
        value.bits = value.bits << 1 | trace_level(timer->unit.lines[i], row);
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

    if (timer->running)
        durations_finish(&timer->durations, timer->running, now);
    timer->running = NULL;
    if (!(found->unknown[word] >> row % 64 & 1))
        take_value(timer, block, row, value_in(timer, row),
                   (found->changes[word] & ~found->was_unknown[word]) >> row % 64 & 1);
    else if (timer->mode == ISA_RETURNS) /* it may come to any value unseen */
        durations_cut_all(&timer->durations, now, true);
}

/* The words with changes are listed first, since which have any is hard to predict. */
void dwells_measure(struct timer *timer, const struct span *span)
{
    size_t first = span->first_row;
    struct word_rows found;
    uint64_t changing = 0;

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
            take_row(timer, span->block, 64 * word + bit, &found);
}
