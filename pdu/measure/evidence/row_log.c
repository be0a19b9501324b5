#include "pdu/measure/evidence/row_log.h"

#include "signals-lib/wave_table.h"

/* A bus's excerpts tell only when it is busy. Its transfers tell what happens meanwhile. */
struct joiner {
    struct wave_log *log;
    bool inverted;
    struct wave_change last;
    ARRAY(struct wave_change) marks; /* in order of time */
    size_t next_mark;
};

struct listed {
    struct time_range time;
    struct scanner record;
};

static int compare_listed(const void *first, const void *second)
{
    const struct listed *a = first;
    const struct listed *b = second;

    return a->time.start != b->time.start ? COMPARE(a->time.start, b->time.start)
                                          : COMPARE(a->time.end, b->time.end);
}

static void list_transfer(struct joiner *joiner, const struct listed *listed, uint64_t next_start)
{
    struct record_reader reader = { .input = listed->record };
    struct record record;

    if (record_next(&reader, &record)) {
        bool failed = record.transfer.error != BUS_OK && record.transfer.error != BUS_CUT;

        wave_log_list_transfer(joiner->log, &record);
        ARRAY_PUSH(joiner->marks, { record.start, failed ? WAVE_FAILED : WAVE_BUSY, WAVE_KNOWN });
        if (failed && record.end > record.start && record.end < next_start)
            ARRAY_PUSH(joiner->marks, { record.end, WAVE_BUSY, WAVE_KNOWN });
    }
    buffer_free(&reader.arrays);
}

static void list_transfers(struct joiner *joiner, const struct buffer *transfers)
{
    struct record_reader reader = { .input = { transfers->bytes, transfers->size } };
    ARRAY(struct listed) all = { 0 };
    struct record record;

    for (struct scanner at = reader.input; record_next(&reader, &record); at = reader.input)
        ARRAY_PUSH(all, { record_span(&record), at });
    if (all.count > 1)
        qsort(all.items, all.count, sizeof *all.items, compare_listed);
    for (size_t i = 0; i < all.count; i++)
        if (i + 1 == all.count || compare_listed(&all.items[i], &all.items[i + 1]) != 0)
            list_transfer(joiner, &all.items[i],
                          i + 1 < all.count ? all.items[i + 1].time.start : TICK_NEVER);
    free(all.items);
    buffer_free(&reader.arrays);
}

static bool is_high(struct wave_change change)
{
    return change.state == WAVE_KNOWN && change.value != 0;
}

/* Where one excerpt goes on from another, its first value is no change. */
static void add_change(struct joiner *joiner, struct wave_change change)
{
    uint64_t value = change.value ^ (joiner->inverted && change.state == WAVE_KNOWN);

    if (change.state == joiner->last.state && change.value == joiner->last.value)
        return;
    for (; joiner->next_mark < joiner->marks.count; joiner->next_mark++) {
        const struct wave_change *mark = &joiner->marks.items[joiner->next_mark];

        if (mark->tick > change.tick)
            break;
        if (mark->tick == change.tick)
            value = is_high(change) ? mark->value : value;
        else if (is_high(joiner->last))
            wave_log_add(joiner->log, mark->tick, WAVE_KNOWN, mark->value);
    }
    wave_log_add(joiner->log, change.tick, change.state, value);
    joiner->last = change;
}

static int compare_excerpts(const void *a, const void *b)
{
    return COMPARE(((const struct wave_excerpt *)a)->time.start,
                   ((const struct wave_excerpt *)b)->time.start);
}

/* From that tick on. */
static void add_excerpt(struct joiner *joiner, const struct wave_excerpt *excerpt, uint64_t from)
{
    for (size_t i = 0; i < excerpt->count; i++) {
        struct wave_change change = excerpt->changes[i];

        change.tick = MAX(change.tick, from);
        if (i + 1 == excerpt->count || excerpt->changes[i + 1].tick > from)
            add_change(joiner, change);
    }
}

struct wave_log *row_log_join(const struct column *column, excerpt_list *excerpts,
                              const struct buffer *transfers, bool inverted)
{
    struct joiner joiner = { wave_log_new(wave_form_of(column), column->width),
                             .inverted = inverted };
    uint64_t end = 0;

    list_transfers(&joiner, transfers);
    if (excerpts->count > 1)
        qsort(excerpts->items, excerpts->count, sizeof *excerpts->items, compare_excerpts);
    for (size_t i = 0; i < excerpts->count; i++) {
        const struct wave_excerpt *excerpt = &excerpts->items[i];

        if (excerpt->time.start > end)
            add_change(&joiner, (struct wave_change){ end, .state = WAVE_ABSENT });
        if (excerpt->time.end > end)
            add_excerpt(&joiner, excerpt, end);
        end = MAX(end, excerpt->time.end);
    }
    add_change(&joiner, (struct wave_change){ end, .state = WAVE_ABSENT });
    free(joiner.marks.items);
    return joiner.log;
}
