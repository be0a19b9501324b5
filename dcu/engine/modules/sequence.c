/* SEQUENCE: a strobe when its inputs have had events in order, and soon enough. */
#include "dcu/engine/panel/module.h"

struct sequence {
    uint64_t within;
    size_t done;    /* steps */
    uint64_t began; /* the tick of the first */
};

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct sequence *sequence = module->state;

    if (in->count < 1 || in->count > ISA_SEQUENCE_STEPS)
        return FAIL(err, "a sequence has from 1 to %d steps", ISA_SEQUENCE_STEPS);
    sequence->within = in->arg[1];
    for (size_t i = 0; i < in->count; i++)
        module_listen(module, i, MODULE_EVENTS);
    return true;
}

static void step(struct module *module)
{
    struct sequence *sequence = module->state;

    if (sequence->done > 0 && module->now - sequence->began > sequence->within)
        sequence->done = 0;
    if (!module_has_event(module, sequence->done))
        return;
    if (sequence->done++ == 0)
        sequence->began = module->now;
    if (sequence->done == module->input_count) {
        sequence->done = 0;
        module_strobe(module, 0);
    }
}

const struct module_class SEQUENCE_MODULE = {
    .state_size = sizeof(struct sequence),
    .field_count = 1,
    .strobed = true,
    .set_up = set_up,
    .step = step,
};
