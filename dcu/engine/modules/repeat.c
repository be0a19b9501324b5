/* REPEAT: a strobe when a word has had one value at enough events of the first input. */
#include "dcu/engine/modules/repeats.h"
#include "dcu/engine/panel/module.h"

enum { COUNTERS_BYTES_MAX = 32 << 20 };

struct repeat {
    struct repeats *counters;
};

static struct repeats *counters_of(const struct module *module)
{
    const struct repeat *repeat = module->state;

    return repeat->counters;
}

static uint64_t bytes_max(const struct instruction *in)
{
    (void)in;
    return COUNTERS_BYTES_MAX;
}

static bool set_up(struct module *module, const struct instruction *in, struct error *err)
{
    struct repeat *repeat = module->state;

    if (in->count > ISA_WORD_BITS)
        return FAIL(err, "a word has up to %d bits", ISA_WORD_BITS);
    if (in->arg[2] == 0)
        return FAIL(err, "the number of rises must be 1 or more");
    repeat->counters = repeats_new(in->arg[2], in->arg[3]);
    module_listen(module, 0, MODULE_EVENTS);
    return true;
}

static void start(struct module *module)
{
    repeats_begin(counters_of(module), true, module->now);
}

static void step(struct module *module)
{
    uint64_t value = module_word(module, 1, module->input_count - 1, module->row);

    if (repeats_count(counters_of(module), value, module->now))
        module_strobe(module, 0);
}

static void rewind_counters(struct module *module)
{
    repeats_begin(counters_of(module), false, module->now);
}

static bool check(const struct module *module, struct error *err)
{
    return !repeats_is_full(counters_of(module)) ||
           FAIL(err, "modulo() and surge() count up to %d values at once; give them fewer bits",
                ISA_REPEAT_VALUES);
}

static void commit(struct module *module)
{
    repeats_commit(counters_of(module));
}

static void free_counters(struct module *module)
{
    repeats_free(counters_of(module));
}

const struct module_class REPEAT_MODULE = {
    .state_size = sizeof(struct repeat),
    .field_count = 1,
    .strobed = true,
    .set_up = set_up,
    .start = start,
    .step = step,
    .bytes_max = bytes_max,
    .rewind = rewind_counters,
    .check = check,
    .commit = commit,
    .free = free_counters,
};
