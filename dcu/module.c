#include "dcu/module.h"

#include "base/memory.h"
#include "dcu/repeats.h"

struct state {
    bool level;
    uint64_t deadline; /* when the level flips, unless an input comes first */
    uint64_t count;    /* of rises, or of a sequence's steps */
    uint64_t began;    /* when a sequence's first step rose */
};

struct module {
    enum isa_opcode opcode;
    uint64_t ticks, rises;
    struct state kept, drawn;
    /* A burst's last rises. It has a block more than needed, so drawing spoils nothing kept. */
    uint64_t *ring;
    size_t ring_size;
    struct repeats *repeats;
};

/* One drawing of one block. */
struct pass {
    const struct module *module;
    struct state *state;
    const struct block *block;
    const struct trace *const *inputs;
    size_t input_count;
    struct trace *out;
    struct missing_rows *missing;
    size_t row; /* the one being stepped */
    uint64_t now;
};

struct module *module_new(enum isa_opcode opcode, uint64_t ticks, uint64_t rises)
{
    struct module *module = NEW(struct module);

    *module = (struct module){ .opcode = opcode, .ticks = ticks, .rises = rises };
    if (opcode == ISA_REPEAT)
        module->repeats = repeats_new(rises, ticks);
    if (opcode == ISA_BURST) {
        module->ring_size = rises + BLOCK_ROWS;
        module->ring = memory_new(module->ring_size, sizeof *module->ring);
    }
    return module;
}

void module_free(struct module *module)
{
    if (!module)
        return;
    repeats_free(module->repeats);
    free(module->ring);
    free(module);
}

bool module_start(struct module *module, bool input)
{
    module->kept =
        (struct state){ .level = module->opcode == ISA_FILTER && input, .deadline = TICK_NEVER };
    return module->kept.level;
}

static void flip(struct pass *pass, size_t row)
{
    trace_toggle(pass->out, row);
    pass->state->level = !pass->state->level;
}

static void set_level(struct pass *pass, bool level, uint64_t deadline)
{
    if (pass->state->level != level)
        flip(pass, pass->row);
    pass->state->deadline = deadline;
}

static void meet_deadline(struct pass *pass, uint64_t through)
{
    uint64_t deadline = pass->state->deadline;

    if (deadline > through)
        return;

    size_t row = block_row_from(pass->block, deadline);

    if (row == pass->block->rows || block_time(pass->block, row) != deadline)
        pass->missing->times[pass->missing->count++] = deadline;
    flip(pass, MIN(row, pass->block->rows - 1));
    pass->state->deadline = TICK_NEVER;
}

static bool rose(const struct pass *pass, size_t input)
{
    return trace_rises(pass->inputs[input], pass->row / 64) >> pass->row % 64 & 1;
}

static void step_filter(struct pass *pass)
{
    bool differs = trace_level(pass->inputs[0], pass->row) != pass->state->level;

    pass->state->deadline = differs ? add_saturating(pass->now, pass->module->ticks) : TICK_NEVER;
}

static void step_latch(struct pass *pass)
{
    set_level(pass, !rose(pass, 1), TICK_NEVER);
}

static void step_sequence(struct pass *pass)
{
    struct state *state = pass->state;

    if (state->count > 0 && pass->now - state->began > pass->module->ticks)
        state->count = 0;
    if (!rose(pass, state->count))
        return;
    if (state->count++ == 0)
        state->began = pass->now;
    if (state->count == pass->input_count) {
        state->count = 0;
        set_level(pass, true, pass->now + 1);
    }
}

static void step_divide(struct pass *pass)
{
    if (++pass->state->count == pass->module->rises) {
        pass->state->count = 0;
        set_level(pass, true, pass->now + 1);
    }
}

static void step_burst(struct pass *pass)
{
    const struct module *module = pass->module;

    module->ring[pass->state->count++ % module->ring_size] = pass->now;
    if (pass->state->count < module->rises)
        return;

    uint64_t oldest = module->ring[(pass->state->count - module->rises) % module->ring_size];

    if (pass->now - oldest < module->ticks)
        set_level(pass, true, add_saturating(oldest, module->ticks));
}

/* The first input is the strobe, and the others are the word. */
static void step_repeat(struct pass *pass)
{
    uint64_t value = 0;

    for (size_t i = 1; i < pass->input_count; i++)
        value = value << 1 | trace_level(pass->inputs[i], pass->row);
    if (repeats_count(pass->module->repeats, value, pass->now))
        set_level(pass, true, pass->now + 1);
}

static void step(struct pass *pass)
{
    switch (pass->module->opcode) {
    case ISA_FILTER:
        step_filter(pass);
        break;
    case ISA_LATCH:
        step_latch(pass);
        break;
    case ISA_SEQUENCE:
        step_sequence(pass);
        break;
    case ISA_REPEAT:
        step_repeat(pass);
        break;
    case ISA_DIVIDE:
        step_divide(pass);
        break;
    default:
        step_burst(pass);
    }
}

static uint64_t events_in_word(const struct pass *pass, size_t word)
{
    uint64_t events = 0;

    if (pass->module->opcode == ISA_FILTER)
        return trace_edges(pass->inputs[0], word);
    if (pass->module->opcode == ISA_REPEAT)
        return trace_rises(pass->inputs[0], word);
    for (size_t i = 0; i < pass->input_count; i++)
        events |= trace_rises(pass->inputs[i], word);
    return events;
}

void module_draw(struct module *module, const struct block *block, bool fresh,
                 const struct trace *const *inputs, size_t input_count, struct trace *out,
                 struct missing_rows *missing)
{
    struct pass pass = { .module = module,
                         .state = &module->drawn,
                         .block = block,
                         .inputs = inputs,
                         .input_count = input_count,
                         .out = out,
                         .missing = missing };

    if (fresh)
        module_start(module, trace_level(inputs[0], 0));
    if (module->repeats)
        repeats_begin(module->repeats, fresh, block->start);
    module->drawn = module->kept;
    missing->count = 0;
    trace_clear(out);
    FOR_EACH_WORD (word, 0, block->rows) {
        FOR_EACH_BIT (bit, events_in_word(&pass, word) & rows_in_word(word, 0, block->rows)) {
            pass.row = 64 * word + bit;
            pass.now = block_time(block, pass.row);
            meet_deadline(&pass, pass.now);
            step(&pass);
        }
    }
    meet_deadline(&pass, block->end > block->start ? block->end - 1 : block->end);
    trace_integrate(out, block->rows, module->kept.level);
}

void module_commit(struct module *module)
{
    module->kept = module->drawn;
    if (module->repeats)
        repeats_commit(module->repeats);
}

bool module_is_full(const struct module *module)
{
    return module->repeats && repeats_is_full(module->repeats);
}
