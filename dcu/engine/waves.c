#include "dcu/engine/waves.h"

#include <string.h>

#include "dcu/engine/engine_state.h"
#include "dcu/engine/units/waveform.h"
#include "isa/wave_log.h"

/*
 * The cycles of a clock are counted from where a channel joined its source, which a shared one may
 * no longer hold. So the channel notes the count at the end of each chunk that is still held.
 */
void engine_note_cycles(struct engine *engine, const struct chunk *chunk,
                        const struct chunk *cycles)
{
    size_t count = engine->anchors.count;

    if (!source_is_shared(engine->info.kind) || chunk->start == chunk->end)
        return;
    if (count > 0 && count == engine->anchors.capacity) {
        struct cycle_anchor *all = engine->anchors.items;
        uint64_t oldest = ring_oldest(stream_ring(engine_stream(engine)));
        size_t gone = 0;

        while (gone < count && all[gone].tick <= oldest)
            gone++;
        engine->anchors.count -= gone;
        memmove(all, all + gone, engine->anchors.count * sizeof *all);
    }
    ARRAY_PUSH(engine->anchors, { chunk->end, cycles->end });
}

/* It starts a tick before the anchor, so that a rise there is seen. */
static bool find_anchor(const struct engine *first, uint64_t oldest, struct cycle_anchor *out,
                        struct error *err)
{
    *out = first->clocked_from;
    if (out->tick >= oldest)
        return true;
    for (size_t i = 0; i < first->anchors.count; i++) {
        *out = first->anchors.items[i];
        if (out->tick-- > oldest)
            return true;
    }
    return FAIL(err, "the cycles so far have all left the DCU's backlog; raise --backlog");
}

struct engine *engine_revisit(const struct engine *first, bool leads, const struct kernels *kernels,
                              struct buffer *outbox, struct error *err)
{
    struct stream *stream = engine_stream(first);
    struct cycle_anchor start = { 0, 0 };

    if (!first->format) {
        error_set(err, "REVISIT: that channel's source is not open yet; `describe` it first");
        return NULL;
    }
    if (!source_is_shared(first->info.kind)) {
        stream = stream_reopen(stream, err);
        return stream ? engine_new(stream, 0, kernels, outbox) : NULL;
    }
    start.tick = ring_oldest(stream_ring(stream));
    if (first->has_clock && !find_anchor(first, start.tick, &start, err))
        return NULL;

    struct engine *engine = engine_new(stream_share(stream), start.tick, kernels, outbox);

    engine->revisits = true;
    engine->joined_late = start.tick != first->clocked_from.tick;
    engine->clocked_from = start;
    intake_stand_aside(engine->intake, leads);
    return engine;
}

enum outcome engine_ask_waveform(struct engine *engine, const struct instruction *in,
                                 struct error *err)
{
    struct unit *unit = unit_table_unit(&engine->table, in->arg[0], err);

    if (!unit || !waveform_unit_check(unit, in, err))
        return OUTCOME_FAULT;
    if (in->opcode == ISA_CELLS) {
        engine_leave_block(engine);
        waveform_unit_send_cells(unit, in);
        return OUTCOME_DONE;
    }

    struct record answer = waveform_unit_answer(unit, in);
    uint64_t end = in->arg[WAVE_END];

    if (in->opcode == ISA_FIRST && answer.start == answer.end && unit->running &&
        engine->cursor < end) {
        enum outcome outcome = engine_advance(engine, end, err);

        return outcome == OUTCOME_DONE ? OUTCOME_BUSY : outcome;
    }
    record_encode(engine->table.outbox, &answer);
    return OUTCOME_DONE;
}
