/* LATCH: high from an event of one input to an event of the other, which wins a tie. */
#include "dcu/engine/panel/module.h"

enum { SET, RESET };

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    (void)in;
    (void)err;
    module_listen(module, SET, MODULE_EVENTS);
    module_listen(module, RESET, MODULE_EVENTS);
    return true;
}

static void step(struct module *module)
{
    module_set(module, 0, !module_has_event(module, RESET));
}

const struct module_class LATCH_MODULE = { .field_count = 1, .set_up = set_up, .step = step };
