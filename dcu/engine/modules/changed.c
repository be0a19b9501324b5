/* CHANGED: an event at each tick at which any input has an edge. */
#include "dcu/engine/panel/module.h"

/* One kind at a time, since a first known level is no change. */
static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    (void)in;
    (void)err;
    for (size_t i = 0; i < module->input_count; i++) {
        module_listen(module, i, MODULE_RISES);
        module_listen(module, i, MODULE_FALLS);
    }
    return true;
}

const struct module_class CHANGED_MODULE = {
    .field_count = 1,
    .strobed = true,
    .own_events = true,
    .set_up = set_up,
};
