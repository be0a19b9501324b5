#include "dcu/engine/panel/unknowns.h"

#include "base/memory.h"

struct unknowns *unknowns_new(void)
{
    struct unknowns *unknowns = NEW(struct unknowns);

    trace_init(&unknowns->rows);
    trace_init(&unknowns->held);
    return unknowns;
}

void unknowns_free(struct unknowns *unknowns)
{
    if (!unknowns)
        return;
    trace_free(&unknowns->rows);
    trace_free(&unknowns->held);
    free(unknowns);
}

void unknowns_recall(struct unknowns *unknowns, struct trace *trace, enum level last)
{
    trace_set_before(trace, false);
    trace_set_before(&unknowns->rows, true);
    unknowns->last = last;
    trace_set_before(&unknowns->held, last == LEVEL_HIGH);
    trace->unknown = &unknowns->rows;
    trace->held = unknowns->held.bits;
}

enum level unknowns_last(const struct unknowns *unknowns, const struct trace *trace)
{
    if (unknowns_before(unknowns))
        return unknowns->last;
    return trace_level_before(trace) ? LEVEL_HIGH : LEVEL_LOW;
}

static void clear_unknown_rows(struct trace *trace, const struct trace *unknown, size_t rows)
{
    if (!unknown->steady) {
        FOR_EACH_WORD (word, 0, rows)
            trace->bits[word] &= ~unknown->bits[word];
        trace->steady = false;
    } else if (trace_level(unknown, 0)) {
        trace_hold(trace, false);
    }
}

/* `rows` if there is none. */
static size_t first_known_row(const struct trace *unknown, size_t rows)
{
    FOR_EACH_WORD (word, 0, rows)
        FOR_EACH_BIT (bit, ~unknown->bits[word] & rows_in_word(word, 0, rows))
            return 64 * word + bit;
    return rows;
}

/* Adding 1 at the start of a run of unknown rows clears that run, and no other. */
static void draw_held(struct unknowns *unknowns, const struct trace *trace, size_t rows,
                      bool before)
{
    struct trace *held = &unknowns->held;
    uint64_t carry = before;

    trace_set_before(held, before);
    if (trace->steady) {
        trace_hold(held, trace_level(&unknowns->rows, 0) ? before : trace_level(trace, 0));
        return;
    }
    held->steady = false;
    FOR_EACH_WORD (word, 0, rows) {
        uint64_t unknown = unknowns->rows.bits[word];
        uint64_t after_high = unknown & (trace->bits[word] << 1 | carry);

        held->bits[word] = trace->bits[word] | (unknown & ~(unknown + after_high));
        carry = held->bits[word] >> 63;
    }
}

void unknowns_apply(struct unknowns *unknowns, struct trace *trace, size_t rows, bool fresh)
{
    struct trace *unknown = &unknowns->rows;

    clear_unknown_rows(trace, unknown, rows);
    if (fresh) {
        trace_set_before(trace, trace_level(trace, 0));
        trace_set_before(unknown, trace_level(unknown, 0));
        unknowns->last = LEVEL_NONE;
    }
    trace->level_from = -1;
    if (unknown->steady && !trace_level(unknown, 0) && !trace_level_before(unknown)) {
        trace->unknown = NULL;
        trace->held = trace->bits;
        return;
    }

    enum level last = unknowns_last(unknowns, trace);
    bool before = last == LEVEL_HIGH;

    if (last == LEVEL_NONE) {
        size_t first = first_known_row(unknown, rows);

        trace->level_from = (ptrdiff_t)first;
        before = first < rows && trace_level(trace, first);
    }
    draw_held(unknowns, trace, rows, before);
    trace->unknown = unknown;
    trace->held = unknowns->held.bits;
}

void unknowns_pass(struct unknowns *unknowns, struct trace *trace, size_t rows)
{
    if (!trace->unknown)
        return;
    trace_set_before(&unknowns->rows, trace_level(&unknowns->rows, rows - 1));
    trace_set_before(&unknowns->held, trace_level(&unknowns->held, rows - 1));
    if (trace->level_from < (ptrdiff_t)rows) {
        unknowns->last = trace_level_before(&unknowns->held) ? LEVEL_HIGH : LEVEL_LOW;
        trace->level_from = -1;
    }
}
