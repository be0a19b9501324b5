/* States and transfers are never joined: each is handed on once, with the measurement's columns. */
#include "pdu/measure/aggregate_state.h"
#include "pdu/measure/results.h"
#include "signals-lib/measurements/decode.h"

/* Puts the lines where the plan has them. False if the record lacks some. */
static bool arrange_lines(const struct aggregate *aggregate, const struct pick *pick,
                          const struct record *state, struct record *out, struct state_lines *room)
{
    const struct plan *plan = plan_of(aggregate);

    record_clear_lines(out, room, ISA_LINES);
    for (size_t i = 0, at = 0; i < plan->columns.count; i++) {
        const struct column *column = &plan->columns.items[i];
        size_t tried = 0;

        for (; tried < pick->members.count &&
               pick->members.items[at] != aggregate->selection.columns.items[i];
             tried++)
            at = (at + 1) % pick->members.count;
        if (tried == pick->members.count || column->first + column->width > ISA_LINES)
            return false;
        for (size_t bit = 0, line = column->first; bit < column->width; bit++, line++) {
            size_t from = pick->plan->columns.items[at].first + bit;

            record_set_line(out, room, line, record_line(state, from),
                            record_line_is_unknown(state, from));
        }
    }
    return plan->columns.count > 0;
}

void aggregate_take_state(struct aggregate *aggregate, const struct pick *pick,
                          const struct record *record)
{
    const struct request *request = &aggregate->measurement->request;
    struct state_lines room;
    struct record state = *record;
    bool fresh =
        (pick->from == aggregate->last || record_span(record).start >= end_of(aggregate)) &&
        arrange_lines(aggregate, pick, record, &state, &room);

    aggregate_note_left_out(aggregate, record, fresh);
    if (!fresh)
        return;
    aggregate->last = pick->from;
    aggregate->end = aggregate->span.end = record_span(record).start + 1;
    selection_learn_names(&aggregate->selection, pick, record);
    aggregate_hand_on(aggregate, plan_of(aggregate), &state);
    aggregate->origin->ended |= request->ends && aggregate->taken >= request->states;
}

/* Where several displays have a bus, each of its records is taken from the first. */
static bool is_news(struct member *member, const struct plan *from, const struct record *record)
{
    struct time_range span = record_span(record);

    if (record->type == RECORD_TRAFFIC) {
        bool fresh = span.start >= member->reached;

        member->reached = fresh ? span.end : member->reached;
        return fresh;
    }
    if (from != member->lister && span.end <= member->listed)
        return false;
    member->lister = from;
    member->listed = span.end;
    return true;
}

void aggregate_take_listed(struct aggregate *aggregate, const struct pick *pick,
                           struct record record)
{
    struct selection *selection = &aggregate->selection;
    size_t line = 0;

    while (line < pick->lines.count && pick->lines.items[line] != decode_place(&record))
        line++;
    if (line == pick->lines.count || !is_news(pick->members.items[line], pick->from, &record))
        return;
    record.unit = pick->plan->unit;
    decode_move(&record, line);
    if (aggregate->by_clock)
        sink_take(aggregate->measurement->request.tap, pick->plan, &record);
    selection_grow(selection);
    for (size_t i = 0; i < selection->columns.count; i++) {
        decode_move(&record, i);
        if (selection->columns.items[i] == pick->members.items[line])
            aggregate_hand_on(aggregate, plan_of(aggregate), &record);
    }
}
