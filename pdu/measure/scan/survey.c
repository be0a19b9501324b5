/* Counting needs no room on the panel, so it can tell which of a large dump's wires move at all. */
#include "base/clock.h"
#include "pdu/measure/origin_class.h"
#include "pdu/measure/scan/gather.h"

#define SURVEY_NS (1500 * NS_PER_MS)

struct survey {
    uint64_t *edges;
    size_t count;
};

static bool take(void *context, const struct record *record, struct error *err)
{
    const struct survey *survey = context;

    (void)err;
    for (size_t i = 0;
         record->type == RECORD_COUNTS && i < MIN(record->counts.count, survey->count); i++)
        survey->edges[i] += record->counts.lines[i].pulses + record->counts.lines[i].falls;
    return true;
}

static bool count_edges(struct origin *origin, const id_list *ids, struct error *err)
{
    uint64_t until_ns = clock_now_ns() + SURVEY_NS;
    struct buffer *code = feed_code(origin->feed);

    instruction_encode_list(code, INSTRUCTION(COUNTERS, 0), NULL, 0);
    for (size_t i = 0; i < ids->count; i++)
        EMIT(code, PLAIN, 0, ids->items[i], 1);
    if (!origin_skip(origin, err))
        return false;
    EMIT(feed_code(origin->feed), START, 0, 0, 1);
    if (!origin_begin(origin, err))
        return false;
    while (clock_now_ns() < until_ns && origin_goes_on(origin)) {
        enum move move = origin_advance(origin, TICK_NEVER, err);

        if (move == MOVE_ENDED || move == MOVE_FAULT)
            return move == MOVE_ENDED;
        if (move == MOVE_STARVED)
            origin_wait(origin);
    }
    return origin_end(origin, err);
}

uint64_t *scan_survey(const struct scan *scan, struct origin_settings settings, const id_list *ids)
{
    struct survey survey = { memory_new(ids->count, sizeof *survey.edges), ids->count };
    struct error ignored = { 0 };

    settings.link = scan->origin->link;
    settings.channel++;
    settings.listener.notes = NULL;

    struct origin *origin = origin_open(&settings, &ignored);

    if (origin) {
        dcu_origin_look_ahead(origin, (struct feed_listener){ .take = take, .context = &survey });
        count_edges(origin, ids, &ignored);
    }
    origin_close(origin);
    return survey.edges;
}
