#include "pdu/measure/waves/wave_pass.h"

static void emit_rows(struct buffer *code, const struct row_set *set,
                      const struct wave_pass_plan *plan)
{
    row_set_emit_nodes(set, &plan->rows, code);
    EMIT(code, WAVEFORM, 0, plan->bytes);
    for (size_t row = 0; row < set->lines.count; row++)
        if (plan->rows.has[row])
            instruction_encode_list(code,
                                    INSTRUCTION(ROW, 0, set->table.rows.items[row].form,
                                                plan->changes,
                                                plan->grained.has[row] ? plan->grain : 1),
                                    set->lines.items[row].items, set->lines.items[row].count);
}

bool wave_pass_start(struct wave_pass *pass, struct origin *origin, const struct row_set *set,
                     const struct wave_pass_plan *plan, struct error *err)
{
    struct buffer *code = &pass->request;
    const struct feed *feed = origin->feed;

    if (feed && !pass->has_channel && !master_lend_channel(feed->master, &pass->channel))
        return FAIL(err, "the DCU has no channel left for a waveform; close one");
    pass->has_channel = feed != NULL;
    pass->state = PASS_STARTING;
    pass->plan = *plan;
    pass->first = plan->from;
    pass->status = (struct status){ 0 };
    if (!feed)
        return true;
    EMIT(code, CLOSE, 0);
    EMIT(code, REVISIT, feed->channel, plan->leads);
    buffer_add(code, feed->clock_code.bytes, feed->clock_code.size);
    if (plan->leads && feed->cycle_times)
        EMIT(code, CYCLES, 0);
    emit_rows(code, set, plan);
    if (origin->range.end != TICK_NEVER)
        EMIT(code, LIMIT, origin->range.end);
    if (plan->restarts)
        EMIT(code, SKIP, plan->from);
    else if (plan->from > 0)
        EMIT(code, APPROACH, plan->from);
    EMIT(code, START, 0, 0, 1);
    return true;
}

size_t wave_pass_row(const struct wave_pass *pass, size_t row)
{
    size_t own = 0;

    for (size_t i = 0; i < row; i++)
        own += pass->plan.rows.has[i];
    return own;
}

size_t wave_pass_set_row(const struct wave_pass *pass, size_t own)
{
    size_t row = 0;

    while (row < WAVE_ROWS_MAX && (!pass->plan.rows.has[row] || own-- > 0))
        row++;
    return row;
}

/* As a DCU would that has read all there is. */
static void answer_from_logs(struct wave_pass *pass, const struct row_set *set)
{
    struct scanner code = { .next = pass->request.bytes, .left = pass->request.size };
    struct wave_rows rows = { set->logs.items, set->logs.count, set->extent.end, false };
    struct record record = { .type = RECORD_STATUS };
    struct instruction in;
    struct error ignored;

    pass->reply.size = 0;
    while (code.left > 0 && instruction_decode(&code, &in, &ignored)) {
        if (in.opcode == ISA_CELLS) {
            wave_answer_cells(rows, &in, (struct wave_under_way){ 0 }, &pass->reply);
        } else if (in.opcode == ISA_FIRST || in.opcode == ISA_LAST) {
            struct record found = wave_answer_search(rows, &in);

            record_encode(&pass->reply, &found);
        }
    }
    record.status = (struct status){ .ended = true, .cursor = rows.end, .watched = rows.end };
    record_encode(&pass->reply, &record);
}

void wave_pass_send(struct wave_pass *pass, struct origin *origin, const struct row_set *set)
{
    if (origin->feed)
        master_send(origin->feed->master, pass->channel, pass->request.bytes, pass->request.size);
    else
        answer_from_logs(pass, set);
    pass->request.size = 0;
}

bool wave_pass_take_reply(struct wave_pass *pass, struct origin *origin)
{
    return !origin->feed || master_take(origin->feed->master, pass->channel, &pass->reply);
}

void wave_pass_free(struct wave_pass *pass, struct origin *origin)
{
    struct master *master = pass->has_channel ? origin->feed->master : NULL;
    struct error ignored;

    if (master && (!master_is_busy(master, pass->channel) ||
                   master_await(master, pass->channel, &pass->reply, &ignored))) {
        pass->request.size = 0;
        EMIT(&pass->request, CLOSE, 0);
        master_send(master, pass->channel, pass->request.bytes, pass->request.size);
        if (master_await(master, pass->channel, &pass->reply, &ignored))
            master_return_channel(master, pass->channel);
    }
    buffer_free(&pass->request);
    buffer_free(&pass->reply);
    *pass = (struct wave_pass){ 0 };
}
