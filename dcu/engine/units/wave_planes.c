/* A log that has a grain is given all the changes within one at once, where they are all known. */
#include "dcu/engine/units/wave_planes.h"

/* Fewer in a word of rows are sooner taken one by one. */
enum { MANY_CHANGES = 4 };

/* One row in one span. */
struct work {
    struct wave_log *log;
    enum wave_form form;
    const struct trace *strobe;
    const struct trace *const *bits;
    size_t width;
    bool unknowns;
    const struct block *block;
    size_t first_row, end_row;
};

static uint64_t value_in_row(const struct work *work, size_t row)
{
    uint64_t value = 0;

    for (size_t i = work->width - MIN(work->width, 64); i < work->width; i++)
        value = value << 1 | trace_level(work->bits[i], row);
    return value;
}

static uint64_t unknown_rows(const struct work *work, size_t word)
{
    uint64_t rows = 0;

    for (size_t i = 0; work->unknowns && i < work->width; i++)
        rows |= work->bits[i]->unknown ? work->bits[i]->unknown->bits[word] : 0;
    return rows;
}

static void log_state(const struct work *work, size_t row, uint64_t tick)
{
    bool plain = work->form != WAVE_BUS && work->form != WAVE_EVENTS;
    bool unknown = plain && unknown_rows(work, row / 64) >> row % 64 & 1;

    wave_log_add(work->log, tick, unknown ? WAVE_UNKNOWN : WAVE_KNOWN,
                 plain ? value_in_row(work, row) : 0);
}

static void log_events(const struct work *work)
{
    FOR_EACH_WORD (word, work->first_row, work->end_row)
        FOR_EACH_BIT (bit, trace_events(work->bits[0], word) &
                               rows_in_word(word, work->first_row, work->end_row))
            wave_log_add(work->log, block_time(work->block, 64 * word + bit), WAVE_KNOWN, 0);
}

/* The first row after the grain that this one is in. */
static size_t end_of_grain(const struct work *work, size_t row)
{
    const struct block *block = work->block;
    uint64_t last = block_time(block, row) | (wave_log_grain(work->log) - 1);

    return last >= block->end ? work->end_row : MIN(block_row_from(block, last + 1), work->end_row);
}

static uint32_t count_edges(const struct trace *trace, const struct kernels *kernels, size_t first,
                            size_t end)
{
    size_t head = first / 64;
    size_t tail = (end - 1) / 64;
    int edges = __builtin_popcountll(trace_edges(trace, head) & rows_in_word(head, first, end));

    if (tail > head)
        edges += __builtin_popcountll(trace_edges(trace, tail) & rows_in_word(tail, first, end));
    if (tail > head + 1)
        edges += 2 * (int)kernels->count(trace->bits + head + 1, tail - head - 1).rises +
                 trace_level(trace, 64 * head + 63) - trace_level(trace, 64 * tail - 1);
    return (uint32_t)edges;
}

/* For a wire that is known throughout, and has no instants. */
static void log_edges_by_grain(const struct work *work, const struct kernels *kernels)
{
    const struct trace *trace = work->bits[0];

    for (size_t row = work->first_row; row < work->end_row;) {
        size_t word = row / 64;
        uint64_t edges = trace_edges(trace, word) & rows_in_word(word, row, work->end_row);

        if (!edges) {
            row = 64 * word + 64;
            continue;
        }

        size_t first = 64 * word + (size_t)__builtin_ctzll(edges);

        row = end_of_grain(work, first);

        uint32_t count = count_edges(trace, kernels, first, row);
        bool level = trace_level(trace, row - 1);

        wave_log_add_many(
            work->log, block_time(work->block, first),
            (struct wave_cell){ level, count == 1 && level, count > 1 || level, .changes = count });
    }
}

static void log_wire(const struct work *work)
{
    const struct trace *trace = work->bits[0];

    FOR_EACH_WORD (word, work->first_row, work->end_row) {
        uint64_t bits = trace->bits[word];
        uint64_t dips = trace->instant ? trace_rises(trace, word) & trace_before(trace, word) : 0;
        uint64_t unknown = trace->unknown ? trace->unknown->bits[word] : 0;

        FOR_EACH_BIT (bit, (trace_changes(trace, word) | dips) &
                               rows_in_word(word, work->first_row, work->end_row)) {
            uint64_t tick = block_time(work->block, 64 * word + bit);

            if (dips >> bit & 1)
                wave_log_add(work->log, tick, WAVE_KNOWN, 0);
            wave_log_add(work->log, tick, unknown >> bit & 1 ? WAVE_UNKNOWN : WAVE_KNOWN,
                         bits >> bit & 1);
        }
    }
}

/* The greatest or least value in some of a word's rows, by narrowing those plane by plane. */
static uint64_t extreme(const struct work *work, size_t word, uint64_t rows, bool greatest)
{
    uint64_t value = 0;

    for (size_t i = work->width - MIN(work->width, 64); i < work->width; i++) {
        bool wanted = greatest != (i == 0 && work->form == WAVE_SIGNED);
        uint64_t kept = rows & (wanted ? work->bits[i]->bits[word] : ~work->bits[i]->bits[word]);

        value = value << 1 | (wanted == (kept != 0));
        rows = kept ? kept : rows;
    }
    return value;
}

static void log_values(const struct work *work, size_t word, uint64_t rows)
{
    size_t first = (size_t)__builtin_ctzll(rows);
    uint64_t later = rows & (rows - 1);
    uint64_t value = value_in_row(work, 64 * word + first);
    uint64_t unknown = unknown_rows(work, word);
    uint64_t toggled[64];

    FOR_EACH_BIT (bit, rows)
        toggled[bit] = 0;
    for (size_t place = 0; later && place < MIN(work->width, 64); place++) {
        const struct trace *trace = work->bits[work->width - 1 - place];

        FOR_EACH_BIT (bit, (trace->bits[word] ^ trace_before(trace, word)) & later)
            toggled[bit] |= UINT64_C(1) << place;
    }
    FOR_EACH_BIT (bit, rows) {
        value ^= toggled[bit];
        wave_log_add(work->log, block_time(work->block, 64 * word + bit),
                     unknown >> bit & 1 ? WAVE_UNKNOWN : WAVE_KNOWN, value);
    }
}

static bool log_many_values(const struct work *work, size_t word, uint64_t rows)
{
    size_t first = 64 * word + (size_t)__builtin_ctzll(rows);
    size_t last = 64 * word + 63 - (size_t)__builtin_clzll(rows);
    uint64_t tick = block_time(work->block, first);

    if ((tick ^ block_time(work->block, last)) >= wave_log_grain(work->log))
        return false;

    uint32_t count = (uint32_t)__builtin_popcountll(rows);

    if (count < MANY_CHANGES)
        return false;
    wave_log_add_many(work->log, tick,
                      (struct wave_cell){ value_in_row(work, last),
                                          extreme(work, word, rows, false),
                                          extreme(work, word, rows, true), .changes = count });
    return true;
}

static void log_word(const struct work *work)
{
    uint64_t changes[BLOCK_WORDS] = { 0 };
    size_t first = work->first_row / 64;
    size_t end = (work->end_row + 63) / 64;
    bool merges = wave_log_grain(work->log) > 1 && !work->unknowns && work->form != WAVE_REAL;

    for (size_t word = first; word < end; word++)
        changes[word] = trace_events(work->strobe, word);
    for (size_t i = 0; i < work->width; i++) {
        const struct trace *trace = work->bits[i];

        for (size_t word = first; word < (trace->steady && !trace->unknown ? 1 : end); word++)
            changes[word] |= trace_changes(trace, word);
    }
    FOR_EACH_WORD (word, work->first_row, work->end_row) {
        uint64_t rows = changes[word] & rows_in_word(word, work->first_row, work->end_row);

        if (rows && !(merges && log_many_values(work, word, rows)))
            log_values(work, word, rows);
    }
}

static bool is_quiet(const struct trace *trace)
{
    return trace->steady && !trace->unknown && !trace->instant &&
           trace_level(trace, 0) == trace_level_before(trace);
}

void wave_planes_log(const struct wave_planes *planes, const struct span *span, bool fresh,
                     const struct kernels *kernels, struct wave_log *log)
{
    struct work work = { log,   planes->form, planes->strobe,  planes->bits, planes->width,
                         false, span->block,  span->first_row, span->end_row };

    for (size_t i = 0; i < work.width; i++)
        work.unknowns |= work.bits[i]->unknown != NULL;
    if (fresh) {
        size_t after = block_row_from(span->block, span->from + 1);

        log_state(&work, after - 1, span->from);
        work.first_row = work.form == WAVE_EVENTS ? work.first_row : after;
    }
    if (work.form == WAVE_BUS || (work.form == WAVE_WIRE && is_quiet(work.bits[0])))
        return;
    if (work.form == WAVE_EVENTS)
        log_events(&work);
    else if (work.form != WAVE_WIRE)
        log_word(&work);
    else if (wave_log_grain(log) > 1 && !work.unknowns && !work.bits[0]->instant)
        log_edges_by_grain(&work, kernels);
    else
        log_wire(&work);
}
