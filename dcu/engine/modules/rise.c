/* RISE: a strobe at each rise of its input, which under a clock makes a run of cycles one event. */
#include "dcu/engine/panel/module.h"

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    (void)in;
    (void)err;
    module_listen(module, 0, MODULE_RISES);
    return true;
}

static void step(struct module *module)
{
    module_strobe(module, 0);
}

const struct module_class RISE_MODULE = {
    .field_count = 1,
    .strobed = true,
    .set_up = set_up,
    .step = step,
};
