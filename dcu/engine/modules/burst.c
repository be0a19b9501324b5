/* BURST: high while enough events of its input are young. */
#include "base/memory.h"
#include "dcu/engine/panel/module.h"

struct burst {
    uint64_t rises, ticks;
    uint64_t count;
    /* The last events. It has a block more than needed, so a drawing spoils none that are kept. */
    uint64_t *ring;
    size_t ring_size;
};

/* Twice the ring, since a sampling clock keeps a panel of its own. */
static uint64_t bytes_max(const struct instruction *in)
{
    return 2 * (MIN(in->arg[2], ISA_BURST_RISES) + BLOCK_ROWS) * sizeof(uint64_t);
}

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct burst *burst = module->state;

    burst->rises = in->arg[2];
    burst->ticks = in->arg[3];
    if (burst->rises == 0)
        return FAIL(err, "the number of rises must be 1 or more");
    if (burst->rises > ISA_BURST_RISES)
        return FAIL(err, "a burst has up to %d rises", ISA_BURST_RISES);
    burst->ring_size = burst->rises + BLOCK_ROWS;
    burst->ring = memory_new(burst->ring_size, sizeof *burst->ring);
    module_listen(module, 0, MODULE_EVENTS);
    return true;
}

static void step(struct module *module)
{
    struct burst *burst = module->state;

    burst->ring[burst->count++ % burst->ring_size] = module->now;
    if (burst->count < burst->rises)
        return;

    uint64_t oldest = burst->ring[(burst->count - burst->rises) % burst->ring_size];

    if (module->now - oldest < burst->ticks) {
        module->deadline = add_saturating(oldest, burst->ticks);
        module_set(module, 0, true);
    }
}

static void wake(struct module *module)
{
    module_set(module, 0, false);
}

static void free_ring(struct module *module)
{
    const struct burst *burst = module->state;

    free(burst->ring);
}

const struct module_class BURST_MODULE = {
    .state_size = sizeof(struct burst),
    .field_count = 1,
    .set_up = set_up,
    .step = step,
    .wake = wake,
    .bytes_max = bytes_max,
    .free = free_ring,
};
