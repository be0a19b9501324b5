/* How long a word stays at each value, or how long it takes to come to that value again. */
#include "dcu/engine/units/timer.h"

/* Of 64 rows. While the word is x, no change of a bit is one of the word. */
struct word_rows {
    uint64_t bits[ISA_WORD_BITS]; /* the most significant first */
    uint64_t changes, unknown, was_unknown;
};

static void gather(const struct unit *unit, size_t width, size_t word, struct word_rows *out)
{
    uint64_t changes = 0;
    uint64_t is = 0;
    uint64_t was = 0;

    for (size_t i = 0; i < width; i++) {
        const struct trace *line = unit->lines[i];

        out->bits[i] = line->bits[word];
        changes |= line->bits[word] ^ trace_before(line, word);
        if (line->unknown) {
            is |= line->unknown->bits[word];
            was |= trace_before(line->unknown, word);
        }
    }
    out->changes = (changes & ~(is | was)) | (is ^ was);
    out->unknown = is;
    out->was_unknown = was;
}

static struct word_value value_in(const struct word_rows *rows, size_t width, size_t bit)
{
    struct word_value value = { 0 };

    for (size_t i = 0; i < width; i++)
        value.bits = value.bits << 1 | (rows->bits[i] >> bit & 1);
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

void dwells_measure(struct timer *timer, const struct span *span)
{
    size_t width = timer->width;
    struct word_rows found;

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t rows = rows_in_word(word, span->first_row, span->end_row);

        gather(&timer->unit, width, word, &found);
        FOR_EACH_BIT (bit, (found.changes | (timer->fresh ? rows & -rows : 0)) & rows) {
            size_t row = 64 * word + bit;
            uint64_t now = block_time(span->block, row);

            if (timer->running)
                durations_finish(&timer->durations, timer->running, now);
            timer->running = NULL;
            if (!(found.unknown >> bit & 1))
                take_value(timer, span->block, row, value_in(&found, width, bit),
                           (found.changes & ~found.was_unknown) >> bit & 1);
            else if (timer->mode == ISA_RETURNS) /* it may come to any value unseen */
                durations_cut_all(&timer->durations, now, true);
        }
        timer->fresh = false;
    }
}
