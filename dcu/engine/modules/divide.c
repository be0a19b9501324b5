/* DIVIDE: a strobe at every nth event of its input. */
#include "dcu/engine/panel/module.h"

struct divider {
    uint64_t rises, count;
};

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct divider *divider = module->state;

    divider->rises = in->arg[2];
    module_listen(module, 0, MODULE_EVENTS);
    return divider->rises > 0 || FAIL(err, "the number of rises must be 1 or more");
}

static void step(struct module *module)
{
    struct divider *divider = module->state;

    if (++divider->count == divider->rises) {
        divider->count = 0;
        module_strobe(module, 0);
    }
}

const struct module_class DIVIDE_MODULE = {
    .state_size = sizeof(struct divider),
    .field_count = 1,
    .strobed = true,
    .set_up = set_up,
    .step = step,
};
