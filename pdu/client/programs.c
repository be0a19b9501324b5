#include "pdu/client/programs.h"

/* Returns where the jump ends that leaves if the source is shorter than the part to skip. */
static size_t begin(struct buffer *program, struct time_range range, const struct starter *units,
                    size_t count)
{
    if (range.end != TICK_NEVER)
        EMIT(program, LIMIT, range.end);
    EMIT(program, APPROACH, range.start);
    EMIT(program, ENDED, 0);

    size_t too_short = program->size;

    for (size_t i = 0; i < count; i++)
        EMIT(program, START, units[i].unit, units[i].interval.num, units[i].interval.den);
    return too_short;
}

static void store(struct buffer *code, struct buffer *program)
{
    EMIT(program, HALT, 0);
    instruction_encode_bytes(code, ISA_STORE, program->bytes, program->size);
    buffer_free(program);
}

void programs_measure(struct buffer *code, struct time_range range, const struct starter *units,
                      size_t count)
{
    struct buffer program = { 0 };
    size_t too_short = begin(&program, range, units, count);
    size_t again = program.size;

    EMIT(&program, NEXT, 0);
    EMIT(&program, ENDED, 0);

    size_t done = program.size;

    EMIT(&program, JUMP, again);
    instruction_land(&program, too_short);
    instruction_land(&program, done);
    store(code, &program);
}

void programs_trigger(struct buffer *code, struct time_range range, const struct starter *units,
                      size_t count, const struct plan *state, uint64_t rises)
{
    struct buffer program = { 0 };
    size_t too_short = begin(&program, range, units, count);

    EMIT(&program, SET, 0, rises);

    size_t again = program.size;

    EMIT(&program, WAIT, state->trigger, TICK_NEVER);
    EMIT(&program, UNLESS, 0);

    size_t no_rise = program.size;

    EMIT(&program, SAMPLE, state->unit);
    EMIT(&program, LOOP, 0, again);
    EMIT(&program, SLEEP, 1); /* so that the other units have seen the last tick that was read */
    EMIT(&program, LIMIT, 0);
    instruction_land(&program, too_short);
    instruction_land(&program, no_rise);
    store(code, &program);
}

void programs_go_on(struct buffer *code)
{
    struct buffer program = { 0 };

    EMIT(&program, ADVANCE, TICK_NEVER);
    store(code, &program);
}
