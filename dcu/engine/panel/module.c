#include "dcu/engine/panel/module.h"

#include <string.h>

#include "base/memory.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* A trace that shows one bit of an output. */
struct tap {
    struct trace *trace;
    uint64_t mask;
};

/* The word of a field, or the strobes of all fields. */
struct output {
    uint64_t value, kept;
    uint64_t shown;   /* the bits that have taps */
    uint64_t touched; /* those whose traces hold edges, and not levels, until the drawing ends */
    uint64_t pulsed;  /* those whose traces hold events as their `instant` until then */
    ARRAY(struct tap) taps; /* the lowest bit's first */
};

struct trigger {
    const struct trace *trace;
    uint64_t rises, falls; /* all ones for those that count */
    bool events, changes;  /* count in place of those */
};

/* Later wakes each get a row, so a long block ends sooner, and drawing it takes a bounded time. */
enum { WAKES_MAX = 32 * BLOCK_ROWS };

struct instance {
    struct module module; /* first, for instance_of() */
    const struct module_class *class;
    ARRAY(struct trigger) triggers;
    uint64_t strobes_end; /* TICK_NEVER while all are low */
    uint64_t kept_deadline, kept_strobes_end;
    void *kept_state, *first_state;
    const struct block *block; /* that is being drawn */
    struct missing_rows *missing;
    size_t wakes_between_rows; /* in that */
    struct output *strobes;    /* the last output */
    struct output outputs[];   /* by field */
};

static struct instance *instance_of(struct module *module)
{
    return (struct instance *)module;
}

#define FOR_EACH_OUTPUT(each, self) \
    for (struct output * (each) = (self)->outputs; (each) <= (self)->strobes; (each)++)

const struct module_class *module_find_class(enum isa_opcode opcode)
{
#define AS_CASE(name, ...) \
    case ISA_##name:       \
        return &name##_MODULE;

    switch (opcode) {
        ISA_MODULES(AS_CASE)
        ISA_BUSES(AS_CASE)
    default:
        return NULL;
    }
}

const struct module_class *module_class_of(const struct module *module)
{
    return ((const struct instance *)module)->class;
}

static size_t instance_size(const struct module_class *class)
{
    return sizeof(struct instance) + (class->field_count + 1) * sizeof(struct output);
}

uint64_t module_bytes_max(const struct module_class *class, const struct instruction *in)
{
    return instance_size(class) + 3 * class->state_size + in->count * 2 * sizeof(struct trigger) +
           (class->bytes_max ? class->bytes_max(in) : 0);
}

struct module *module_new(const struct module_class *class, const struct instruction *in,
                          const struct trace *const *inputs, size_t input_count, struct trace *out,
                          uint64_t now, struct error *err)
{
    struct instance *self = memory_new(1, instance_size(class));
    struct module *module = &self->module;

    self->class = class;
    self->strobes = &self->outputs[class->field_count];
    module->state = memory_new(1, class->state_size);
    module->inputs = inputs;
    module->input_count = input_count;
    if (!class->set_up(module, in, err)) {
        module_free(module);
        return NULL;
    }
    self->first_state = memory_copy(module->state, class->state_size);
    self->kept_state = memory_new(1, class->state_size);
    module_restart(module, now);
    module_connect(module, 0, class->strobed ? MODULE_STROBE : 0, out, err);
    return module;
}

void module_free(struct module *module)
{
    struct instance *self = instance_of(module);

    if (!module)
        return;
    if (self->class->free)
        self->class->free(module);
    FOR_EACH_OUTPUT (output, self)
        free(output->taps.items);
    free(self->triggers.items);
    free(self->first_state);
    free(self->kept_state);
    free(module->state);
    free(self);
}

void module_listen(struct module *module, size_t input, enum module_edges edges)
{
    ARRAY_PUSH(instance_of(module)->triggers,
               { module->inputs[input], edges & MODULE_RISES ? UINT64_MAX : 0,
                 edges & MODULE_FALLS ? UINT64_MAX : 0, edges == MODULE_EVENTS,
                 edges == MODULE_CHANGES });
}

bool module_connect(struct module *module, uint64_t field, unsigned bit, struct trace *trace,
                    struct error *err)
{
    struct instance *self = instance_of(module);

    if (field >= self->class->field_count)
        return FAIL(err, "that module's last field is %zu", self->class->field_count - 1);

    struct output *output = bit == MODULE_STROBE ? self->strobes : &self->outputs[field];
    uint64_t mask = UINT64_C(1) << (bit == MODULE_STROBE ? field : bit);
    size_t place = output->taps.count;

    ARRAY_PUSH(output->taps, { 0 });
    for (; place > 0 && output->taps.items[place - 1].mask > mask; place--)
        output->taps.items[place] = output->taps.items[place - 1];
    output->taps.items[place] = (struct tap){ trace, mask };
    output->shown |= mask;
    trace->own_events = self->class->own_events && (bit == MODULE_STROBE || field == 0);
    trace_set_before(trace, output->kept & mask);
    return true;
}

void module_disconnect(struct module *module, const struct trace *trace)
{
    FOR_EACH_OUTPUT (output, instance_of(module)) {
        size_t kept = 0;

        output->shown = 0;
        for (size_t i = 0; i < output->taps.count; i++) {
            if (output->taps.items[i].trace == trace)
                continue;
            output->shown |= output->taps.items[i].mask;
            output->taps.items[kept++] = output->taps.items[i];
        }
        output->taps.count = kept;
    }
}

void module_commit(struct module *module)
{
    struct instance *self = instance_of(module);

    memcpy(self->kept_state, module->state, self->class->state_size);
    self->kept_deadline = module->deadline;
    self->kept_strobes_end = self->strobes_end;
    FOR_EACH_OUTPUT (output, self)
        output->kept = output->value;
    if (self->class->commit)
        self->class->commit(module);
}

void module_restart(struct module *module, uint64_t now)
{
    struct instance *self = instance_of(module);

    memcpy(module->state, self->first_state, self->class->state_size);
    module->now = now;
    module->row = module->row_before = -1;
    module->deadline = self->strobes_end = TICK_NEVER;
    FOR_EACH_OUTPUT (output, self)
        output->value = 0;
    if (self->class->start)
        self->class->start(module);
    module_commit(module);
}

/* Between two rows there is nowhere to draw an edge yet, so the panel is asked for a row. */
static void ask_for_row(struct instance *self)
{
    struct missing_rows *missing = self->missing;

    if (self->module.row < 0) /* it is being started */
        return;
    if (missing->count == 0 || missing->times[missing->count - 1] != self->module.now)
        missing->times[missing->count++] = self->module.now;
}

/* The high bits of a count seldom change, and cost nothing until one does. */
static inline void draw_edges(const struct output *output, uint64_t changed, size_t row)
{
    const struct tap *tap = output->taps.items;
    const struct tap *end = tap + output->taps.count;
    uint64_t touched = output->touched;

    do {
        /* Without a branch: which bits of a word change cannot be predicted. */
        tap->trace->bits[row / 64] ^= (uint64_t)((changed & tap->mask) != 0) << row % 64;
    } while (++tap < end && tap->mask <= touched);
}

/* Out of line, so that all later edges of the block take a path without calls. */
__attribute__((noinline)) static void draw_first_edges(struct output *output, uint64_t changed,
                                                       size_t row)
{
    for (size_t i = 0; i < output->taps.count; i++)
        if (changed & ~output->touched & output->taps.items[i].mask)
            trace_clear(output->taps.items[i].trace);
    output->touched |= changed;
    draw_edges(output, changed, row);
}

static inline void change(struct instance *self, struct output *output, uint64_t value)
{
    uint64_t changed = (output->value ^ value) & output->shown;
    ptrdiff_t row = self->module.row;

    output->value = value;
    if (!changed)
        return;
    if (row == self->module.row_before)
        ask_for_row(self);
    else if (changed & ~output->touched)
        draw_first_edges(output, changed, (size_t)row);
    else
        draw_edges(output, changed, (size_t)row);
}

/* Marks an event in the traces of one bit, which has a tap. */
static void draw_event(struct instance *self, struct output *output, uint64_t bit)
{
    size_t row = (size_t)self->module.row;

    if (self->module.row == self->module.row_before) {
        ask_for_row(self);
        return;
    }
    for (const struct tap *tap = output->taps.items; tap < output->taps.items + output->taps.count;
         tap++) {
        if (tap->mask != bit)
            continue;
        if (!(output->pulsed & bit))
            memset(trace_add_instant(tap->trace), 0, BLOCK_ROWS / 8);
        tap->trace->instant[row / 64] |= UINT64_C(1) << row % 64;
    }
    output->pulsed |= bit;
}

void module_set(struct module *module, size_t field, uint64_t value)
{
    change(instance_of(module), &instance_of(module)->outputs[field], value);
}

void module_pulse(struct module *module, size_t field)
{
    struct output *output = &instance_of(module)->outputs[field];

    change(instance_of(module), output, 1);
    if (output->shown & 1)
        draw_event(instance_of(module), output, 1);
}

void module_strobe(struct module *module, size_t field)
{
    struct instance *self = instance_of(module);

    self->strobes_end = add_saturating(module->now, 1);
    if (!(self->strobes->shown >> field & 1)) {
        self->strobes->value |= UINT64_C(1) << field;
        return;
    }
    change(self, self->strobes, self->strobes->value | UINT64_C(1) << field);
    if (self->class->own_events)
        draw_event(self, self->strobes, UINT64_C(1) << field);
}

/* Moves on to `tick`, whether or not that has a row. */
static ALWAYS_INLINE void move_to(struct instance *self, struct block block, uint64_t tick)
{
    struct module *module = &self->module;
    size_t row = tick - block.start;
    bool has_row = true;

    if (block.times) {
        row = (size_t)(module->row + 1);
        if (tick == module->now || (row < block.rows && block.times[row] < tick))
            row = block_row_from(self->block, tick);
        has_row = row < block.rows && block.times[row] == tick;
    }
    module->now = tick;
    module->row_before = (ptrdiff_t)row - 1;
    module->row = module->row_before + has_row;
}

/* Up to `last`. False once so many rows are missing that the block will have to end sooner. */
static ALWAYS_INLINE bool meet_deadlines(struct instance *self, struct block block, uint64_t last)
{
    struct module *module = &self->module;

    for (uint64_t tick; (tick = MIN(module->deadline, self->strobes_end)) <= last;) {
        move_to(self, block, tick);
        if (tick == self->strobes_end) {
            self->strobes_end = TICK_NEVER;
            change(self, self->strobes, 0);
        } else {
            module->deadline = TICK_NEVER;
            self->class->wake(module);
            if (block.times && module->row == module->row_before &&
                ++self->wakes_between_rows > WAKES_MAX)
                ask_for_row(self);
        }
        if (block.times && self->missing->count == BLOCK_ROWS)
            return false;
    }
    return true;
}

static void add_edges(const struct trigger *trigger, size_t words, uint64_t *restrict steps)
{
    const uint64_t *restrict held = trigger->trace->held;

    for (size_t word = 0; word < words; word++) {
        uint64_t before = held[word] << 1 | held[(ptrdiff_t)word - 1] >> 63;

        steps[word] |=
            (held[word] & ~before & trigger->rises) | (~held[word] & before & trigger->falls);
    }
}

/* Marks the rows at which to step, and returns the number of words that may have one. */
static size_t find_steps(const struct instance *self, uint64_t steps[BLOCK_WORDS])
{
    size_t all = block_words(self->block);
    size_t words = 1;

    memset(steps, 0, all * sizeof *steps);
    for (size_t i = 0; i < self->triggers.count; i++) {
        const struct trigger trigger = self->triggers.items[i];
        size_t end = trigger.trace->steady && !trigger.trace->clocked ? 1 : all;

        if (trigger.events)
            for (size_t word = 0; word < end; word++)
                steps[word] |= trace_events(trigger.trace, word);
        else if (trigger.changes)
            for (size_t word = 0; word < end; word++)
                steps[word] |= trace_changes(trigger.trace, word);
        else if (trigger.trace->instant && !trigger.falls)
            for (size_t word = 0; word < end; word++)
                steps[word] |= trace_rises(trigger.trace, word);
        else
            add_edges(&trigger, end, steps);
        if (trigger.rises && trigger.falls && (size_t)trigger.trace->level_from < self->block->rows)
            steps[trigger.trace->level_from / 64] |= UINT64_C(1) << trigger.trace->level_from % 64;
        words = MAX(words, end);
    }
    steps[all - 1] &= rows_in_word(all - 1, 0, self->block->rows);
    return words;
}

static ALWAYS_INLINE void walk(struct instance *self, struct block block)
{
    struct module *module = &self->module;
    void (*step)(struct module *) = self->class->step;
    uint64_t (*skim)(struct module *, size_t, uint64_t) = self->class->skim;
    uint64_t steps[BLOCK_WORDS];
    size_t words = find_steps(self, steps);

    for (size_t word = 0; word < words; word++) {
        for (uint64_t rest = steps[word]; rest && (!skim || (rest = skim(module, word, rest)));
             rest &= rest - 1) {
            size_t row = 64 * word + (size_t)__builtin_ctzll(rest);
            uint64_t tick = block_time(&block, row);

            if (!meet_deadlines(self, block, tick))
                return;
            module->now = tick;
            module->row = (ptrdiff_t)row;
            module->row_before = module->row - 1;
            step(module);
        }
    }
    meet_deadlines(self, block, block.end > block.start ? block.end - 1 : block.end);
}

static void finish_instant(struct trace *trace, size_t rows)
{
    FOR_EACH_WORD (word, 0, rows)
        trace->instant[word] = trace->bits[word] & ~trace->instant[word];
    trace->steady = false;
}

static void finish_taps(struct output *output, size_t rows)
{
    for (size_t i = 0; i < output->taps.count; i++) {
        const struct tap *tap = &output->taps.items[i];

        if (output->touched & tap->mask)
            trace_integrate(tap->trace, rows, output->kept & tap->mask);
        else
            trace_hold(tap->trace, output->kept & tap->mask);
        if (output->pulsed & tap->mask)
            finish_instant(tap->trace, rows);
        else
            tap->trace->instant = NULL;
    }
    output->touched = output->pulsed = 0;
}

/* For a module without `step`. Once each step's row is brief, its strobe is just those rows. */
static void draw_steps(struct instance *self)
{
    const struct block *block = self->block;
    struct output *strobes = self->strobes;
    size_t last = block->rows - 1;
    uint64_t steps[BLOCK_WORDS];
    size_t words = find_steps(self, steps);
    uint64_t any = 0;

    for (size_t word = 0; word < words; word++) {
        any |= steps[word];
        self->missing->brief[word] |= strobes->shown ? steps[word] : 0;
    }
    strobes->value = steps[last / 64] >> last % 64 & 1;
    for (size_t i = 0; i < strobes->taps.count; i++) {
        struct trace *trace = strobes->taps.items[i].trace;

        trace_hold(trace, false);
        trace->instant = NULL;
        if (!any)
            continue;
        memcpy(trace->bits, steps, words * sizeof *steps);
        memset(trace_add_instant(trace), 0, BLOCK_ROWS / 8);
        trace->steady = false;
    }
}

void missing_rows_end_brief(struct missing_rows *missing, const struct block *block)
{
    missing->count = 0;
    for (size_t word = 0; block->times && word < block_words(block); word++) {
        FOR_EACH_BIT (bit, missing->brief[word]) {
            size_t row = 64 * word + bit;
            uint64_t next = row + 1 < block->rows ? block->times[row + 1] : block->end;

            if (next - block->times[row] > 1)
                missing->times[missing->count++] = block->times[row] + 1;
        }
    }
    memset(missing->brief, 0, sizeof missing->brief);
}

bool module_draw(struct module *module, const struct block *block, struct missing_rows *missing,
                 struct error *err)
{
    struct instance *self = instance_of(module);

    memcpy(module->state, self->kept_state, self->class->state_size);
    module->now = block->start;
    module->row = -1;
    module->deadline = self->kept_deadline;
    self->strobes_end = self->kept_strobes_end;
    FOR_EACH_OUTPUT (output, self)
        output->value = output->kept;
    self->block = block;
    self->missing = missing;
    self->wakes_between_rows = 0;
    missing->count = 0;
    if (self->class->rewind)
        self->class->rewind(module);
    if (!self->class->step)
        draw_steps(self);
    else if (block->times)
        walk(self, *block);
    else /* a second copy, which is compiled without all that concerns times */
        walk(self, (struct block){ block->start, block->end, block->rows, NULL });
    FOR_EACH_OUTPUT (output, self)
        if (self->class->step || output != self->strobes)
            finish_taps(output, block->rows);
    return !self->class->check || self->class->check(module, err);
}
