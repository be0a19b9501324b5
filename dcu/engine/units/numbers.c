/*
 * A whole number is never put together from its bits. Its total is that of each plane, times the
 * bit's worth, and its greatest value comes from keeping, plane by plane from the top, only the
 * rows that have a 1 there if any has. Only reals are read row by row.
 */
#include "dcu/engine/units/numbers.h"

#include <math.h>
#include <string.h>

/* The rows of a span that count. */
struct rows {
    const struct span *span;
    const struct kernels *kernels;
    size_t first, end;  /* none is outside these */
    size_t word, words; /* the words that hold those */
    bool timed;         /* each counts for its ticks in the span, and not as one */
    bool before;        /* values are those of the row before */
    uint64_t mask[BLOCK_WORDS];
};

static void take_rows(struct rows *rows, size_t first, size_t end)
{
    rows->first = first;
    rows->end = end;
    rows->word = first / 64;
    rows->words = first < end ? (end + 63) / 64 - rows->word : 0;
    for (size_t i = 0; i < rows->words; i++)
        rows->mask[i] = rows_in_word(rows->word + i, first, end);
}

/* The span may begin within a row; and a change list's closing row has no time. */
static void take_time(struct rows *rows)
{
    const struct span *span = rows->span;
    size_t first = block_row_from(span->block, span->from + 1) - 1;

    take_rows(rows, first, span->from < span->to ? span->end_row : first);
    rows->timed = span->block->times != NULL;
    rows->before = false;
}

static void take_events(struct rows *rows, const struct trace *strobe)
{
    take_rows(rows, rows->span->first_row, rows->span->end_row);
    for (size_t i = 0; i < rows->words; i++)
        rows->mask[i] &= trace_events(strobe, rows->word + i);
    rows->timed = rows->before = false;
}

/* The trace's words, beside those of the mask. They may be put in `room`. */
static const uint64_t *plane_of(const struct rows *rows, const struct trace *trace, uint64_t *room)
{
    if (!rows->before)
        return trace->bits + rows->word;
    for (size_t i = 0; i < rows->words; i++)
        room[i] = trace_before(trace, rows->word + i);
    return room;
}

static void leave_out_unknown(struct rows *rows, const struct trace *trace)
{
    uint64_t room[BLOCK_WORDS];
    const uint64_t *unknown = trace->unknown ? plane_of(rows, trace->unknown, room) : NULL;

    for (size_t i = 0; unknown && i < rows->words; i++)
        rows->mask[i] &= ~unknown[i];
}

static uint64_t row_start(const struct rows *rows, size_t row)
{
    return row < rows->end ? MAX(block_time(rows->span->block, row), rows->span->from)
                           : rows->span->to;
}

/* Of the rows that count, and are high in `plane`. */
static uint64_t weigh(const struct rows *rows, const uint64_t *plane)
{
    uint64_t room[1 + BLOCK_WORDS];
    uint64_t *picked = room + 1;
    uint64_t ticks = 0;
    bool high = false;

    room[0] = 0;
    for (size_t i = 0; i < rows->words; i++)
        picked[i] = plane[i] & rows->mask[i];
    if (!rows->timed)
        return rows->kernels->count(picked, rows->words).ones;
    for (size_t i = 0; i < rows->words; i++) {
        FOR_EACH_BIT (bit, picked[i] ^ (picked[i] << 1 | room[i] >> 63)) {
            uint64_t rest = rows->span->to - row_start(rows, 64 * (rows->word + i) + bit);

            high = !high;
            ticks += high ? rest : -rest;
        }
    }
    return ticks;
}

/* The search for the least or the greatest value, among the rows that may still have it. */
struct search {
    uint64_t rows[2][BLOCK_WORDS];
    unsigned side;     /* which of the two is in use */
    size_t first, end; /* the words that hold any */
    uint64_t found;
};

static void begin_search(struct search *search, const struct rows *rows)
{
    memcpy(search->rows[0], rows->mask, rows->words * sizeof *rows->mask);
    search->side = 0;
    search->first = search->found = 0;
    search->end = rows->words;
}

/* Keeps the rows whose next bit is `wanted`, unless there are none. */
static void narrow(struct search *search, const uint64_t *plane, bool wanted)
{
    const uint64_t *had = search->rows[search->side];
    uint64_t *kept = search->rows[!search->side];
    uint64_t flip = wanted ? 0 : UINT64_MAX;
    uint64_t any = 0;

    for (size_t i = search->first, end = search->end; i < end; i++)
        any |= kept[i] = had[i] & (plane[i] ^ flip);
    search->found = search->found << 1 | (any ? wanted : !wanted);
    if (!any)
        return;
    search->side = !search->side;
    while (!kept[search->first])
        search->first++;
    while (!kept[search->end - 1])
        search->end--;
}

static i128 number_of(uint64_t bits, const struct formula_step *step)
{
    bool negative = step->form == FORM_SIGNED && bits > low_bits(step->width) / 2;

    return (i128)bits - (negative ? (i128)1 << step->width : 0);
}

/* Only 64 bits that stand for over 2^63 ticks pass 127 bits; that mean is rounded. */
static void measure_wholes(const struct formula_step *step, const struct rows *rows,
                           struct count *out)
{
    bool adds = step->statistic == STATISTIC_MEAN || step->statistic == STATISTIC_SUM;
    bool every_row = !rows->timed && !rows->before && out->weight == 64 * rows->words;
    struct search least;
    struct search most;
    u128 total = 0;
    u128 below = 0; /* what the sign bit takes away */

    begin_search(&least, rows);
    begin_search(&most, rows);
    for (size_t i = 0; i < step->width; i++) {
        uint64_t room[BLOCK_WORDS];
        const uint64_t *plane = plane_of(rows, step->bits[i], room);
        bool sign = i == 0 && step->form == FORM_SIGNED;

        narrow(&least, plane, sign);
        narrow(&most, plane, !sign);
        if (!adds)
            continue;

        u128 high = every_row ? rows->kernels->count(plane, rows->words).ones : weigh(rows, plane);

        *(sign ? &below : &total) += high << (step->width - 1 - i);
    }
    out->least = (long double)number_of(least.found, step);
    out->most = (long double)number_of(most.found, step);
    out->exact = total >> 127 == 0;
    if (!out->exact)
        out->value = quotient_to_double(total, out->weight);
    else if (adds)
        out->whole = (i128)total - (i128)below;
    else
        out->whole = number_of(step->statistic == STATISTIC_MIN ? least.found : most.found, step);
    if (out->exact)
        count_round(out);
}

/* Fills in, from the mask's first word on, the bits in which each row differs from the last. */
static uint64_t find_flips(const struct formula_step *step, const struct rows *rows,
                           uint64_t *flips)
{
    uint64_t before = 0;

    memset(flips, 0, 64 * rows->words * sizeof *flips);
    for (size_t i = 0; i < step->width; i++) {
        const struct trace *trace = step->bits[i];
        uint64_t worth = UINT64_C(1) << (step->width - 1 - i);

        before |= trace_before(trace, rows->word) & 1 ? worth : 0;
        for (size_t word = 0; word < rows->words; word++)
            FOR_EACH_BIT (bit, trace_edges(trace, rows->word + word))
                flips[64 * word + bit] ^= worth;
    }
    return before;
}

static double real_of(uint64_t bits, size_t width)
{
    float single = 0;

    memcpy(&single, &(uint32_t){ (uint32_t)bits }, sizeof single);
    return width == 64 ? real_from_bits(bits) : (double)single;
}

/* What is not finite is unknown. */
static void measure_reals(const struct formula_step *step, const struct rows *rows,
                          struct count *out)
{
    uint64_t flips[BLOCK_ROWS];
    uint64_t bits = find_flips(step, rows, flips);
    long double total = 0;
    double least = HUGE_VAL;
    double most = -HUGE_VAL;

    out->weight = 0;
    for (size_t at = 0, row = 64 * rows->word; row < rows->end; at++, row++) {
        double value = real_of(rows->before ? bits : bits ^ flips[at], step->width);

        bits ^= flips[at];
        if (!(rows->mask[at / 64] >> at % 64 & 1) || !isfinite(value))
            continue;

        uint64_t weight = rows->timed ? row_start(rows, row + 1) - row_start(rows, row) : 1;

        out->weight += weight;
        total += (long double)value * weight;
        least = MIN(least, value);
        most = MAX(most, value);
    }
    if (out->weight == 0)
        return;
    out->least = least;
    out->most = most;
    out->value = step->statistic == STATISTIC_MIN   ? least
                 : step->statistic == STATISTIC_MAX ? most
                 : step->statistic == STATISTIC_SUM
                     ? (double)total
                     : CLAMP((double)(total / out->weight), least, most);
}

static uint64_t known_time(struct rows *rows, const struct trace *trace)
{
    if (!trace->unknown)
        return rows->span->to - rows->span->from;
    take_time(rows);
    leave_out_unknown(rows, trace);
    return weigh(rows, rows->mask);
}

/* An event at a change list's very end adds no time, but must not be taken for no data. */
static uint64_t weight_of_sum(struct rows *rows, const struct trace *strobe, bool any)
{
    uint64_t ticks = known_time(rows, strobe);

    return ticks == 0 && any ? 1 : ticks;
}

struct count numbers_of_word(const struct formula_step *step, const struct span *span,
                             const struct kernels *kernels)
{
    struct count count = { .sensor = true, .statistic = step->statistic };
    struct rows rows;

    rows.span = span;
    rows.kernels = kernels;
    if (step->signal)
        take_events(&rows, step->signal);
    else
        take_time(&rows);
    rows.before = step->before;
    for (size_t i = 0; i < step->width; i++)
        leave_out_unknown(&rows, step->bits[i]);
    count.weight = weigh(&rows, rows.mask);
    if (count.weight > 0)
        (step->form == FORM_REAL ? measure_reals : measure_wholes)(step, &rows, &count);
    count.ranged = count.weight > 0;
    if (step->signal && step->statistic == STATISTIC_SUM) {
        count.exact = step->form != FORM_REAL;
        count.weight = weight_of_sum(&rows, step->signal, count.ranged);
    }
    return count;
}

struct count numbers_of_events(const struct trace *trace, const struct span *span,
                               const struct kernels *kernels)
{
    struct rows rows;

    rows.span = span;
    rows.kernels = kernels;
    take_events(&rows, trace);

    uint64_t events = weigh(&rows, rows.mask);

    return (struct count){ .whole = events, .weight = known_time(&rows, trace) };
}

struct count numbers_of_periods(const struct trace *trace, const struct span *span,
                                struct period *period)
{
    uint64_t periods = 0;
    uint64_t ticks = 0;

    FOR_EACH_WORD (word, span->first_row, span->end_row) {
        uint64_t spoils = trace->unknown ? trace_rises(trace->unknown, word) : 0;

        FOR_EACH_BIT (bit, (trace_rises(trace, word) | spoils) &
                               rows_in_word(word, span->first_row, span->end_row)) {
            uint64_t tick = block_time(span->block, 64 * word + bit);
            bool rises = !(spoils >> bit & 1);

            if (rises && period->running) {
                periods++;
                ticks += tick - period->began;
            }
            *period = (struct period){ rises, tick };
        }
    }
    return (struct count){ .whole = periods, .weight = ticks };
}
