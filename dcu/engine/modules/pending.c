/* PENDING: the events of its first input less those of its second, never below 0. */
#include "dcu/engine/panel/module.h"

struct pending {
    uint64_t count;
    bool overflowed;
};

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    (void)in;
    (void)err;
    module_listen(module, 0, MODULE_EVENTS);
    module_listen(module, 1, MODULE_EVENTS);
    return true;
}

static void step(struct module *module)
{
    struct pending *pending = module->state;

    pending->count += module_has_event(module, 0);
    pending->count -= pending->count > 0 && module_has_event(module, 1);
    pending->overflowed |= pending->count > low_bits(ISA_PENDING_BITS - 1);
    module_set(module, 0, pending->count);
}

static bool check(const struct module *module, struct error *err)
{
    const struct pending *pending = module->state;

    return !pending->overflowed ||
           FAIL(err, "pending(A, B) has passed its limit of %" PRIu64 "; see that B answers A",
                low_bits(ISA_PENDING_BITS - 1));
}

const struct module_class PENDING_MODULE = {
    .state_size = sizeof(struct pending),
    .field_count = 1,
    .set_up = set_up,
    .step = step,
    .check = check,
};
