/* Counting needs no room on the panel, so it can tell which of a large dump's wires move at all. */
#include "pdu/measure/origin_class.h"
#include "pdu/measure/scan/gather.h"

enum { FIRST_TICKS = 1 << 10, ENOUGH_EDGES = 1 << 23 };

struct survey {
    uint64_t *edges;
    size_t count;
    uint64_t total;
};

static bool take(void *context, const struct record *record, struct error *err)
{
    struct survey *survey = context;

    (void)err;
    for (size_t i = 0;
         record->type == RECORD_COUNTS && i < MIN(record->counts.count, survey->count); i++) {
        uint64_t edges = record->counts.lines[i].pulses + record->counts.lines[i].falls;

        survey->edges[i] += edges;
        survey->total += edges;
    }
    return true;
}

/* It looks twice as far each time, so that where it stops depends only on the data. */
static bool count_edges(struct origin *origin, const id_list *ids, const struct survey *survey,
                        struct error *err)
{
    uint64_t ticks = FIRST_TICKS;
    struct buffer *code = feed_code(origin->feed);

    instruction_encode_list(code, INSTRUCTION(COUNTERS, 0), NULL, 0);
    for (size_t i = 0; i < ids->count; i++)
        EMIT(code, PLAIN, 0, ids->items[i], 1);
    if (!origin_skip(origin, err))
        return false;
    for (; survey->total < ENOUGH_EDGES && !origin->feed->status.ended;
         ticks = add_saturating(ticks, ticks)) {
        EMIT(feed_code(origin->feed), START, 0, 0, 1);
        EMIT(feed_code(origin->feed), ADVANCE, add_saturating(origin->range.start, ticks));
        EMIT(feed_code(origin->feed), STOP, 0);
        if (!feed_call(origin->feed, err))
            return false;
    }
    return true;
}

uint64_t *scan_survey(const struct scan *scan, struct origin_settings settings, const id_list *ids)
{
    struct survey survey = { memory_new(ids->count, sizeof *survey.edges), .count = ids->count };
    struct error ignored = { 0 };

    settings.link = scan->origin->link;
    settings.channel++;
    settings.listener.notes = NULL;

    struct origin *origin = origin_open(&settings, &ignored);

    if (origin) {
        dcu_origin_look_ahead(origin, (struct feed_listener){ .take = take, .context = &survey });
        count_edges(origin, ids, &survey, &ignored);
    }
    origin_close(origin);
    return survey.edges;
}
