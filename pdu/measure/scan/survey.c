/* Counting needs no room on the panel, so it can tell which of a large dump's wires move at all. */
#include "pdu/measure/origin_class.h"
#include "pdu/measure/scan/steps.h"

enum { FIRST_TICKS = 1 << 10, ENOUGH_EDGES = 1 << 23 };

struct survey {
    struct origin *origin; /* NULL if it did not open */
    uint64_t ticks;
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

struct survey *survey_new(const struct scan *scan, const id_list *ids)
{
    struct survey *survey = NEW(struct survey);
    struct origin_settings settings = scan->request.settings;
    struct error ignored = { 0 };

    settings.link = scan->origin->link;
    settings.channel++;
    settings.listener.notes = NULL;
    *survey = (struct survey){ .origin = origin_open(&settings, &ignored),
                               .ticks = FIRST_TICKS,
                               .edges = memory_new(ids->count, sizeof *survey->edges),
                               .count = ids->count };
    if (!survey->origin)
        return survey;

    struct buffer *code = feed_code(survey->origin->feed);

    dcu_origin_look_ahead(survey->origin,
                          (struct feed_listener){ .take = take, .context = survey });
    instruction_encode_list(code, INSTRUCTION(COUNTERS, 0), NULL, 0);
    for (size_t i = 0; i < ids->count; i++)
        EMIT(code, PLAIN, 0, ids->items[i], 1);
    if (survey->origin->range.end != TICK_NEVER)
        EMIT(code, LIMIT, survey->origin->range.end);
    scan_emit_approach(survey->origin);
    return survey;
}

/* It looks twice as far each time, so that where it stops depends only on the data. */
enum move survey_advance(struct survey *survey)
{
    struct origin *origin = survey->origin;
    enum move move = origin && origin_goes_on(origin)
                         ? scan_call(origin->feed, &(struct error){ 0 })
                         : MOVE_FAULT;

    if (move != MOVE_ENDED)
        return move == MOVE_FAULT ? MOVE_ENDED : move;
    if (survey->total >= ENOUGH_EDGES || origin->feed->status.ended)
        return MOVE_ENDED;
    EMIT(feed_code(origin->feed), START, 0, 0, 1);
    EMIT(feed_code(origin->feed), ADVANCE, add_saturating(origin->range.start, survey->ticks));
    EMIT(feed_code(origin->feed), STOP, 0);
    survey->ticks = add_saturating(survey->ticks, survey->ticks);
    return MOVE_DONE;
}

uint64_t survey_edges(const struct survey *survey, size_t index)
{
    return survey->edges[index];
}

void survey_free(struct survey *survey)
{
    if (!survey)
        return;
    origin_close(survey->origin);
    free(survey->edges);
    free(survey);
}
