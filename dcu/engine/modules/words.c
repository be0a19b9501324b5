/*
 * HOLD, PREVIOUS and STEADY: each keeps a reading of a word. Field 0 has its bits, and field 1
 * those of them that were unknown, since a module's own outputs never are.
 */
#include "dcu/engine/panel/module.h"

enum { FIELD_BITS, FIELD_UNKNOWN, FIELDS };

struct reading {
    uint64_t bits, unknown;
};

struct keeper {
    size_t first;   /* input of the word */
    uint64_t ticks; /* from a change to the wake that shows it */
    bool after;
    struct reading waiting;
};

static bool row_is_high(const struct trace *trace, ptrdiff_t row)
{
    return trace && trace->bits[row >> 6] >> (row & 63) & 1;
}

static struct reading read_word(const struct module *module, ptrdiff_t row)
{
    const struct keeper *keeper = module->state;
    struct reading word = { 0 };

    for (size_t i = keeper->first; i < module->input_count; i++) {
        word.bits = word.bits << 1 | row_is_high(module->inputs[i], row);
        word.unknown = word.unknown << 1 | row_is_high(module->inputs[i]->unknown, row);
    }
    return word;
}

static void show(struct module *module, struct reading word)
{
    module_set(module, FIELD_BITS, word.bits);
    module_set(module, FIELD_UNKNOWN, word.unknown);
}

static bool check_width(const struct instruction *in, struct error *err)
{
    return (in->count >= 1 && in->count <= ISA_WORD_BITS) ||
           FAIL(err, "a word has from 1 to %d bits", ISA_WORD_BITS);
}

static bool follow_word(struct module *module, const struct instruction *in, uint64_t ticks,
                        struct error *err)
{
    struct keeper *keeper = module->state;

    keeper->ticks = ticks;
    for (size_t i = 0; i < module->input_count; i++)
        module_listen(module, i, MODULE_CHANGES);
    return check_width(in, err);
}

static void start_unknown(struct module *module)
{
    show(module, (struct reading){ .unknown = UINT64_MAX });
}

static void show_later(struct module *module)
{
    struct keeper *keeper = module->state;

    keeper->waiting = read_word(module, module->row);
    module->deadline = add_saturating(module->now, keeper->ticks);
}

static void show_waiting(struct module *module)
{
    const struct keeper *keeper = module->state;

    show(module, keeper->waiting);
}

static bool set_up_hold(struct module *module, const struct instruction *in, struct error *err)
{
    struct keeper *keeper = module->state;

    keeper->first = 1;
    keeper->after = in->arg[2] != 0;
    module_listen(module, 0, MODULE_EVENTS);
    return check_width(in, err);
}

static void step_hold(struct module *module)
{
    const struct keeper *keeper = module->state;

    show(module, read_word(module, keeper->after ? module->row : module->row_before));
}

const struct module_class HOLD_MODULE = {
    .state_size = sizeof(struct keeper),
    .field_count = FIELDS,
    .set_up = set_up_hold,
    .start = start_unknown,
    .step = step_hold,
};

static bool set_up_previous(struct module *module, const struct instruction *in, struct error *err)
{
    return follow_word(module, in, 1, err);
}

static void start_previous(struct module *module)
{
    start_unknown(module);
    if (module->inputs[0]->clocked)
        show_later(module);
}

static void step_previous(struct module *module)
{
    if (module->inputs[0]->clocked)
        show_later(module);
    else
        show(module, read_word(module, module->row_before));
}

const struct module_class PREVIOUS_MODULE = {
    .state_size = sizeof(struct keeper),
    .field_count = FIELDS,
    .set_up = set_up_previous,
    .start = start_previous,
    .step = step_previous,
    .wake = show_waiting,
};

static bool set_up_steady(struct module *module, const struct instruction *in, struct error *err)
{
    return follow_word(module, in, in->arg[1], err);
}

static void start_steady(struct module *module)
{
    show(module, read_word(module, module->row));
}

const struct module_class STEADY_MODULE = {
    .state_size = sizeof(struct keeper),
    .field_count = FIELDS,
    .set_up = set_up_steady,
    .start = start_steady,
    .step = show_later,
    .wake = show_waiting,
};
