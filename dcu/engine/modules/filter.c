/* FILTER: takes each level that its input has held for long enough. */
#include "dcu/engine/panel/module.h"

struct filter {
    uint64_t ticks;
    bool level;
};

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct filter *filter = module->state;

    (void)err;
    filter->ticks = in->arg[2];
    module_listen(module, 0, MODULE_EDGES);
    return true;
}

static void start(struct module *module)
{
    struct filter *filter = module->state;

    filter->level = module_level(module, 0);
    module_set(module, 0, filter->level);
}

static void step(struct module *module)
{
    const struct filter *filter = module->state;
    bool differs = module_level(module, 0) != filter->level;

    module->deadline = differs ? add_saturating(module->now, filter->ticks) : TICK_NEVER;
}

static void wake(struct module *module)
{
    struct filter *filter = module->state;

    filter->level = !filter->level;
    module_set(module, 0, filter->level);
}

const struct module_class FILTER_MODULE = {
    .state_size = sizeof(struct filter),
    .field_count = 1,
    .set_up = set_up,
    .start = start,
    .step = step,
    .wake = wake,
};
