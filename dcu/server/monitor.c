#include "dcu/server/monitor.h"

#include <string.h>

#include "dcu/engine/waves.h"
#include "dcu/server/driver_request.h"

enum { PROGRAM_MAX = 1 << 20 };

void monitor_free(struct monitor *monitor)
{
    buffer_free(&monitor->program);
    *monitor = (struct monitor){ 0 };
}

/* Marks where instructions start; or once `marked`, checks that every jump goes to such a place. */
static bool check_program(const uint8_t *code, size_t size, bool *starts, bool marked,
                          struct error *err)
{
    struct scanner scanner = { .next = code, .left = size };
    struct instruction in;

    starts[size] = true;
    while (scanner.left > 0) {
        size_t address = size - scanner.left;

        starts[address] = true;
        if (!instruction_decode(&scanner, &in, err))
            return FAIL_AT(err, "address %zu", address);

        const struct isa_info *info = isa_find_opcode(in.opcode);
        const char *jump = strchr(info->operands, 'a');
        uint64_t target = jump ? in.arg[jump - info->operands] : 0;

        if (!(info->place & ISA_STORED))
            return FAIL(err, "address %zu: %s cannot be stored", address, info->name);
        if (marked && (target > size || !starts[target]))
            return FAIL(err, "address %zu: no instruction starts at %" PRIu64, address, target);
    }
    return true;
}

bool monitor_store(struct monitor *monitor, const uint8_t *code, size_t size, struct error *err)
{
    if (size > PROGRAM_MAX)
        return FAIL(err, "a program may have up to %d bytes; shorten it", PROGRAM_MAX);

    bool *starts = memory_new(size + 1, sizeof *starts);
    bool ok = check_program(code, size, starts, false, err) &&
              check_program(code, size, starts, true, err);

    free(starts);
    if (ok) {
        monitor_free(monitor);
        buffer_add(&monitor->program, code, size);
    }
    return ok;
}

bool monitor_has_halted(const struct monitor *monitor)
{
    return monitor->address == monitor->program.size;
}

static void describe(struct engine *engine, struct buffer *outbox)
{
    struct record record = { .type = RECORD_SOURCE, .source = *engine_info(engine) };

    record.source.files = stream_files(engine_stream(engine));
    record_encode(outbox, &record);
}

static enum outcome configure(struct engine *engine, const struct instruction *in,
                              struct error *err)
{
    engine_expect(engine, in);

    enum outcome outcome = engine_await_source(engine, err);

    return outcome == OUTCOME_DONE && !engine_configure(engine, in, err) ? OUTCOME_FAULT : outcome;
}

enum outcome monitor_execute(struct engine *engine, const struct instruction *in,
                             struct buffer *outbox, struct error *err)
{
    uint64_t now = engine_cursor(engine);

    switch (in->opcode) {
    case ISA_DESCRIBE:
        describe(engine, outbox);
        return OUTCOME_DONE;
    case ISA_LIST:
        catalogue_list(stream_catalogue(engine_stream(engine)), in->arg[0], outbox);
        return OUTCOME_DONE;
    case ISA_MARK:
        record_encode(outbox,
                      &(struct record){
                          .type = RECORD_MARK, .start = now, .end = now, .number = in->arg[0] });
        return OUTCOME_DONE;
    case ISA_KNOWN:
        engine_know(engine, in->arg[0]);
        return OUTCOME_DONE;
    case ISA_LIMIT:
        engine_limit(engine, in->arg[0]);
        return OUTCOME_DONE;
    case ISA_LOOKBACK:
        return stream_look_back(engine_stream(engine), in->arg[0], err) ? OUTCOME_DONE
                                                                        : OUTCOME_FAULT;
    case ISA_OUTPUT:
        return stream_output(engine_stream(engine), (uint32_t)in->arg[0], in->arg[1] != 0, err)
                   ? OUTCOME_DONE
                   : OUTCOME_FAULT;
    case ISA_SKIP:
        return engine_skip(engine, in->arg[0], err);
    case ISA_APPROACH:
        return engine_approach(engine, in->arg[0], err);
    case ISA_ADVANCE:
        return engine_advance(engine, in->arg[0], err);
    case ISA_UNTIL:
        return engine_until(engine, in, err);
    case ISA_SAMPLE:
        return engine_sample(engine, (uint16_t)in->arg[0], err);
    case ISA_RECALL:
        return engine_recall(engine, (uint16_t)in->arg[0], err) ? OUTCOME_DONE : OUTCOME_FAULT;
    case ISA_LOOK:
        return engine_look(engine, err);
    case ISA_CELLS:
    case ISA_FIRST:
    case ISA_LAST:
    case ISA_DIGEST:
        return engine_ask_waveform(engine, in, err);
    default:
        return configure(engine, in, err);
    }
}

/* Carries out an instruction that only steers the program, and returns where that goes on. */
static size_t steer(struct monitor *monitor, const struct engine *engine,
                    const struct instruction *in, size_t next)
{
    switch (in->opcode) {
    case ISA_JUMP:
        return in->arg[0];
    case ISA_IF:
    case ISA_UNLESS:
        return monitor->flag == (in->opcode == ISA_IF) ? in->arg[0] : next;
    case ISA_ENDED:
        return engine_has_ended(engine) ? in->arg[0] : next;
    case ISA_SET:
        monitor->registers[in->arg[0]] = in->arg[1];
        return next;
    case ISA_LOOP:
        monitor->registers[in->arg[0]] -= monitor->registers[in->arg[0]] > 0;
        return monitor->registers[in->arg[0]] > 0 ? in->arg[1] : next;
    default: /* HALT */
        return monitor->program.size;
    }
}

static uint64_t goal_of(const struct engine *engine, const struct instruction *in)
{
    if (in->opcode == ISA_NEXT)
        return engine_intervals(engine);
    if (in->opcode == ISA_ADVANCE)
        return in->arg[0];
    return add_saturating(engine_cursor(engine), in->arg[in->opcode == ISA_WAIT]);
}

/* One step of an instruction that moves the cursor, which stands before the horizon. */
static enum outcome move(struct monitor *monitor, struct engine *engine,
                         const struct instruction *in, uint64_t horizon, struct error *err)
{
    if (!monitor->waiting)
        monitor->goal = goal_of(engine, in);
    monitor->waiting = true;
    if (in->opcode == ISA_WAIT)
        return engine_wait(engine, (uint16_t)in->arg[0], monitor->goal, horizon, &monitor->flag,
                           err);

    bool next = in->opcode == ISA_NEXT;

    if (engine_has_ended(engine) ||
        (next ? engine_intervals(engine) != monitor->goal : engine_cursor(engine) >= monitor->goal))
        return OUTCOME_DONE;

    enum outcome outcome =
        engine_advance(engine, next ? horizon : MIN(monitor->goal, horizon), err);

    return outcome == OUTCOME_DONE ? OUTCOME_BUSY : outcome;
}

enum outcome monitor_run(struct monitor *monitor, struct engine *engine, uint64_t horizon,
                         struct buffer *outbox, struct error *err)
{
    if (monitor_has_halted(monitor))
        return OUTCOME_DONE;

    struct scanner code = { .next = monitor->program.bytes + monitor->address,
                            .left = monitor->program.size - monitor->address };
    struct instruction in;
    bool at_horizon = engine_cursor(engine) >= horizon && !engine_has_ended(engine);
    enum outcome outcome = OUTCOME_DONE;

    instruction_decode(&code, &in, err); /* it was checked when it was stored */

    size_t next = monitor->program.size - code.left;
    enum isa_class class = isa_class_of(in.opcode);

    if (class == ISA_CLASS_MOVE) {
        if (at_horizon || engine_has_news(engine))
            return OUTCOME_DONE;
        outcome = move(monitor, engine, &in, horizon, err);
    } else if (in.opcode == ISA_TEST) {
        outcome = engine_level(engine, (uint16_t)in.arg[0], &monitor->flag, err);
    } else if (class == ISA_CLASS_ACTION) {
        outcome = driver_request_run(&monitor->order, engine_stream(engine), &in,
                                     engine_cursor(engine), outbox, err);
        if (in.opcode == ISA_CALL)
            monitor->flag = !monitor->order.failure;
    } else if (class == ISA_CLASS_FLOW) {
        next = steer(monitor, engine, &in, next);
    } else {
        outcome = monitor_execute(engine, &in, outbox, err);
    }
    if (outcome != OUTCOME_DONE)
        return outcome;
    monitor->waiting = false;
    monitor->address = next;
    return OUTCOME_BUSY;
}
