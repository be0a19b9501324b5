#include "dcu/engine/panel/panel.h"

#include <string.h>

#include "base/memory.h"
#include "dcu/engine/panel/formula.h"
#include "dcu/engine/panel/gate.h"
#include "dcu/engine/panel/unknowns.h"
#include "isa/bus.h"

/* Between blocks, the level before a trace's first row is the node's level at the last commit. */
struct node {
    struct trace trace;
    enum isa_opcode opcode;
    uint32_t operand;          /* the probe, or a gate's table */
    uint32_t twin;             /* of the probe, or 0 */
    struct unknowns *unknowns; /* NULL if it is never unknown */
    bool is_gate;
    bool was_high, was_unknown; /* just before the panel's `broke_at` */
    size_t users;
    uint64_t untaken;
    struct module *module;
    struct module *owner; /* of the field that it shows */
    size_t input_count;
    uint16_t *input_nodes;
    const struct trace **inputs;
};

struct panel {
    const struct kernels *kernels;
    struct unpacker *unpacker;
    ARRAY(struct node *) nodes; /* by number */
    ARRAY(struct node *) order; /* as defined, without the two constants */
    bool clocked;
    enum part broken;
    bool failed; /* a module has, in this block */
    struct error failure;
    uint64_t passed;   /* the tick of the last commit; 0 while the next row is the first */
    uint64_t broke_at; /* what `passed` was at the last restart; 0 if a node is newer */
    struct block block;
    struct missing_rows missing;
    /* The block's rows with the missing ones put in, and where those end. */
    uint64_t wanted[BLOCK_ROWS], wanted_end;
    size_t wanted_count;
    uint64_t times[BLOCK_ROWS];
};

/* Whether the unpacker draws its trace. */
static bool is_decoded(const struct node *node)
{
    return node->opcode == ISA_CONNECT || node->opcode == ISA_BETWEEN;
}

static struct node *new_node(const struct panel *panel)
{
    struct node *node = NEW(struct node);

    trace_init(&node->trace);
    node->trace.clocked = panel->clocked;
    return node;
}

static void place_node(struct panel *panel, size_t number, struct node *node)
{
    panel->broke_at = 0;
    ARRAY_RESERVE(panel->nodes, number + 1);
    panel->nodes.items[number] = node;
}

static void add_constant(struct panel *panel, size_t number, bool level)
{
    struct node *node = new_node(panel);

    node->users = 1;
    trace_hold(&node->trace, level);
    trace_set_before(&node->trace, level);
    place_node(panel, number, node);
}

static void free_node(struct node *node)
{
    if (!node)
        return;
    trace_free(&node->trace);
    unknowns_free(node->unknowns);
    module_free(node->module);
    free(node->input_nodes);
    free(node->inputs);
    free(node);
}

struct panel *panel_new(const struct kernels *kernels, bool clocked)
{
    struct panel *panel = NEW(struct panel);

    panel->kernels = kernels;
    panel->clocked = clocked;
    panel->unpacker = unpacker_new(kernels, clocked);
    add_constant(panel, ISA_LOW, false);
    add_constant(panel, ISA_HIGH, true);
    return panel;
}

void panel_free(struct panel *panel)
{
    if (!panel)
        return;
    for (size_t i = 0; i < panel->nodes.capacity; i++)
        free_node(panel->nodes.items[i]);
    free(panel->nodes.items);
    free(panel->order.items);
    unpacker_free(panel->unpacker);
    free(panel);
}

struct unpacker *panel_unpacker(struct panel *panel)
{
    return panel->unpacker;
}

void panel_break(struct panel *panel, enum part broken)
{
    panel->broken = broken;
}

static struct node *find_node(const struct panel *panel, uint64_t number)
{
    return number < panel->nodes.capacity ? panel->nodes.items[number] : NULL;
}

const struct trace *panel_trace(const struct panel *panel, uint64_t node, struct error *err)
{
    if (find_node(panel, node))
        return &find_node(panel, node)->trace;
    error_set(err, "node n%" PRIu64 " is not defined; connect or define it first", node);
    return NULL;
}

bool panel_find_probe(const struct panel *panel, uint64_t node, uint32_t *probe)
{
    *probe = find_node(panel, node)->operand;
    return find_node(panel, node)->opcode == ISA_CONNECT;
}

struct module *panel_module(const struct panel *panel, uint64_t node)
{
    return find_node(panel, node)->module;
}

bool panel_has_memory(const struct panel *panel)
{
    for (size_t i = 0; i < panel->order.count; i++)
        if (panel->order.items[i]->module || panel->order.items[i]->unknowns)
            return true;
    return false;
}

bool panel_needs_past(const struct panel *panel)
{
    for (size_t i = 0; i < panel->order.count; i++)
        if (panel->order.items[i]->module || panel->order.items[i]->opcode == ISA_TRISTATE)
            return true;
    return false;
}

void panel_catch_up(struct panel *panel)
{
    if (panel->passed != 0)
        unpacker_pass(panel->unpacker, panel->passed);
}

void panel_use(struct panel *panel, uint16_t node, bool used)
{
    panel->nodes.items[node]->users += used ? 1 : SIZE_MAX;
}

uint64_t *panel_untaken(struct panel *panel, uint16_t node)
{
    return &panel->nodes.items[node]->untaken;
}

static bool release(struct panel *panel, uint64_t number, struct error *err)
{
    struct node *node = find_node(panel, number);

    if (!node || node->users > 0)
        return FAIL(err, "node n%" PRIu64 " is %s", number,
                    node ? "in use; release its users first" : "not defined");
    for (size_t i = 0; i < node->input_count; i++)
        panel_use(panel, node->input_nodes[i], false);
    if (is_decoded(node))
        unpacker_connect(panel->unpacker, node->operand, NULL);
    if (node->twin)
        unpacker_connect(panel->unpacker, node->twin, NULL);
    if (node->owner)
        module_disconnect(node->owner, &node->trace);

    size_t place = --panel->order.count;

    while (panel->order.items[place] != node)
        place--;
    for (; place < panel->order.count; place++)
        panel->order.items[place] = panel->order.items[place + 1];
    panel->nodes.items[number] = NULL;
    free_node(node);
    return true;
}

/*
 * Each function that defines a node also gives it the level that it would have had a tick earlier,
 * so that it misses no edge at this one.
 */

static void recall_decoded(const struct panel *panel, struct node *node)
{
    trace_set_before(&node->trace,
                     panel->passed != 0 &&
                         unpacker_level_before(panel->unpacker, node->operand, panel->passed));
}

static bool define_probe(struct panel *panel, struct node *node, const struct instruction *in,
                         struct error *err)
{
    struct unpacker *unpacker = panel->unpacker;

    node->operand = (uint32_t)in->arg[1];
    if (unpacker_is_connected(unpacker, node->operand) ||
        (node->twin && unpacker_is_connected(unpacker, node->twin)))
        return FAIL(err, "that probe is connected already; use the node that has it");
    unpacker_connect(unpacker, node->operand, &node->trace);
    recall_decoded(panel, node);
    if (!node->twin)
        return true;
    node->unknowns = unknowns_new();
    unpacker_connect(unpacker, node->twin, &node->unknowns->rows);
    if (panel->passed != 0 && unpacker_level_before(unpacker, node->twin, panel->passed))
        unknowns_recall(node->unknowns, &node->trace, unpacker_last_known(unpacker, node->operand));
    return true;
}

static struct gate_node gate_of(const struct node *node)
{
    return (struct gate_node){ node->opcode, (uint16_t)node->operand, node->inputs,
                               node->input_count };
}

/* Of a gate that is unknown: only an inverter's last known level follows from its input's. */
static enum level recall_last_known(const struct panel *panel, const struct node *node)
{
    const struct node *input = panel->nodes.items[node->input_nodes[0]];
    enum level last = unknowns_last(input->unknowns, &input->trace);

    if (node->opcode != ISA_NOT || last == LEVEL_NONE)
        return LEVEL_NONE;
    return last == LEVEL_LOW ? LEVEL_HIGH : LEVEL_LOW;
}

static bool define_gate(const struct panel *panel, struct node *node, const struct instruction *in,
                        struct error *err)
{
    bool can_be_unknown = in->opcode == ISA_TRISTATE;

    if (in->opcode == ISA_LUT && in->count != 4)
        return FAIL(err, "a table takes 4 nodes; fill up with n0");
    node->is_gate = true;
    node->operand = in->opcode == ISA_LUT ? (uint32_t)in->arg[1] : 0;
    for (size_t i = 0; i < node->input_count && in->opcode != ISA_UNKNOWN; i++)
        can_be_unknown |= panel->nodes.items[node->input_nodes[i]]->unknowns != NULL;
    if (can_be_unknown)
        node->unknowns = unknowns_new();

    struct gate_node gate = gate_of(node);
    enum level before = gate_level_before(&gate);

    trace_set_before(&node->trace, before == LEVEL_HIGH);
    if (before == LEVEL_NONE && node->unknowns)
        unknowns_recall(node->unknowns, &node->trace, recall_last_known(panel, node));
    return true;
}

static bool define_field(const struct panel *panel, struct node *node, const struct instruction *in,
                         struct error *err)
{
    node->owner = find_node(panel, in->arg[1])->module;
    if (!node->owner)
        return FAIL(err, "node n%" PRIu64 " is no module, and has no fields", in->arg[1]);
    if (in->opcode == ISA_FIELD && in->arg[3] >= ISA_WORD_BITS)
        return FAIL(err, "a field's bits are numbered from 0 to %d", ISA_WORD_BITS - 1);
    return module_connect(node->owner, in->arg[2],
                          in->opcode == ISA_FIELD ? (unsigned)in->arg[3] : MODULE_STROBE,
                          &node->trace, err);
}

/* Has the unpacker draw it. */
static bool define_between(struct panel *panel, struct node *node, const struct instruction *in,
                           struct error *err)
{
    const struct formula *sensor = panel->nodes.items[node->input_nodes[0]]->trace.formula;

    if (!sensor || !formula_is_plain(sensor))
        return FAIL(err, "node n%u must be a sensor of the source", node->input_nodes[0]);
    if (!unpacker_compare(panel->unpacker, sensor->steps[0].lane, real_from_bits(in->arg[2]),
                          real_from_bits(in->arg[3]), &node->trace, &node->operand, err))
        return false;
    recall_decoded(panel, node);
    return true;
}

static bool find_inputs(const struct panel *panel, struct node *node, const struct instruction *in,
                        struct error *err)
{
    node->input_count = instruction_input_count(in);
    node->input_nodes = memory_new(node->input_count, sizeof *node->input_nodes);
    node->inputs = memory_new(node->input_count, sizeof(const struct trace *));
    for (size_t i = 0; i < node->input_count; i++) {
        node->input_nodes[i] = instruction_input(in, i);
        node->inputs[i] = panel_trace(panel, node->input_nodes[i], err);
        if (!node->inputs[i])
            return false;
    }
    if (panel->broken == (bus_find_opcode(in->opcode) ? PART_BUSES : PART_PANEL) &&
        node->input_count > 0 && isa_class_of(in->opcode) != ISA_CLASS_NODE)
        node->inputs[0] = panel_trace(panel, ISA_LOW, err);
    return true;
}

static bool define(struct panel *panel, struct node *node, const struct module_class *module,
                   const struct instruction *in, struct error *err)
{
    if (module) {
        node->module = module_new(module, in, node->inputs, node->input_count, &node->trace,
                                  panel->passed, err);
        return node->module != NULL;
    }
    if (isa_class_of(in->opcode) == ISA_CLASS_GATE)
        return define_gate(panel, node, in, err);
    if (in->opcode == ISA_CONNECT)
        return define_probe(panel, node, in, err);
    if (in->opcode == ISA_FIELD || in->opcode == ISA_STROBE)
        return define_field(panel, node, in, err);
    if (in->opcode == ISA_BETWEEN)
        return define_between(panel, node, in, err);
    node->trace.formula = formula_new(in, node->inputs, err);
    return node->trace.formula != NULL;
}

bool panel_add(struct panel *panel, const struct module_class *module, const struct instruction *in,
               uint32_t twin, struct error *err)
{
    if (in->arg[0] >= ISA_NODES || find_node(panel, in->arg[0]))
        return FAIL(err, "node n%" PRIu64 " is not free; use a new one from n2 to n%d", in->arg[0],
                    ISA_NODES - 1);

    struct node *node = new_node(panel);

    node->opcode = in->opcode;
    node->twin = twin;
    if (!find_inputs(panel, node, in, err) || !define(panel, node, module, in, err)) {
        free_node(node);
        return false;
    }
    for (size_t i = 0; i < node->input_count; i++)
        panel_use(panel, node->input_nodes[i], true);
    place_node(panel, in->arg[0], node);
    ARRAY_PUSH(panel->order, node);
    return true;
}

bool panel_define(struct panel *panel, const struct instruction *in, struct error *err)
{
    if (in->opcode == ISA_RELEASE)
        return release(panel, in->arg[0], err);
    return panel_add(panel, module_find_class(in->opcode), in, 0, err);
}

static void draw_logic(const struct panel *panel, struct node *node)
{
    struct gate_node gate = gate_of(node);

    gate_draw(&gate, panel->kernels, &panel->nodes.items[ISA_HIGH]->trace,
              block_words(&panel->block), &node->trace);
    if (node->unknowns)
        gate_draw_unknown(&gate, block_words(&panel->block), &node->unknowns->rows);
}

/* Merges the missing rows into the wanted ones. What no longer fits is left for the next block. */
static void want_missing_rows(struct panel *panel)
{
    const uint64_t *have = panel->wanted_count ? panel->wanted : panel->block.times;
    const uint64_t *have_end =
        have + (panel->wanted_count ? panel->wanted_count : panel->block.rows);
    const uint64_t *missing = panel->missing.times;
    const uint64_t *missing_end = missing + panel->missing.count;
    uint64_t merged[BLOCK_ROWS];
    size_t count = 0;

    for (;;) {
        uint64_t next = MIN(have < have_end ? *have : TICK_NEVER,
                            missing < missing_end ? *missing : TICK_NEVER);

        if (count == BLOCK_ROWS)
            panel->wanted_end = MIN(panel->wanted_end, next);
        if (next >= panel->wanted_end)
            break;
        merged[count++] = next;
        have += have < have_end && *have == next;
        missing += missing < missing_end && *missing == next;
    }
    memcpy(panel->wanted, merged, count * sizeof *merged);
    panel->wanted_count = count;
}

static void draw_module(struct panel *panel, struct module *module)
{
    if (panel->passed == 0)
        module_restart(module, panel->block.start);
    if (!module_draw(module, &panel->block, &panel->missing, &panel->failure))
        panel->failed = true;
    if (panel->missing.count > 0)
        want_missing_rows(panel);
}

static void draw_nodes(struct panel *panel)
{
    panel->wanted_count = 0;
    panel->wanted_end = panel->block.end;
    for (size_t i = 0; i < panel->order.count; i++) {
        struct node *node = panel->order.items[i];

        if (node->module)
            draw_module(panel, node->module);
        else if (node->is_gate)
            draw_logic(panel, node);
        if (node->unknowns)
            unknowns_apply(node->unknowns, &node->trace, panel->block.rows, panel->passed == 0);
        else if (panel->passed == 0)
            trace_set_before(&node->trace, trace_level(&node->trace, 0));
    }
    missing_rows_end_brief(&panel->missing, &panel->block);
    if (panel->missing.count > 0)
        want_missing_rows(panel);
}

/* Moves each edge of a probe to the row that its time now has. */
static void move_edges(struct trace *trace, const uint16_t *moved_to, size_t kept_rows, size_t rows)
{
    uint64_t edges[BLOCK_WORDS];

    if (trace->steady)
        return;
    FOR_EACH_WORD (word, 0, kept_rows)
        edges[word] =
            (trace->bits[word] ^ trace_before(trace, word)) & rows_in_word(word, 0, kept_rows);
    trace_clear(trace);
    FOR_EACH_WORD (word, 0, kept_rows)
        FOR_EACH_BIT (bit, edges[word])
            trace_toggle(trace, moved_to[64 * word + bit]);
    trace_integrate(trace, rows, trace_level_before(trace));
}

static void take_wanted_rows(struct panel *panel)
{
    struct block *block = &panel->block;
    uint16_t moved_to[BLOCK_ROWS] = { 0 };
    size_t kept = 0;

    for (size_t row = 0; row < panel->wanted_count && kept < block->rows; row++)
        if (panel->wanted[row] == block->times[kept])
            moved_to[kept++] = (uint16_t)row;
    block->times = memcpy(panel->times, panel->wanted, panel->wanted_count * sizeof(uint64_t));
    block->rows = panel->wanted_count;
    block->end = panel->wanted_end;
    for (size_t i = 0; i < panel->order.count; i++) {
        struct node *node = panel->order.items[i];

        if (is_decoded(node))
            move_edges(&node->trace, moved_to, kept, block->rows);
        if (node->twin)
            move_edges(&node->unknowns->rows, moved_to, kept, block->rows);
    }
}

/* Each round gets at least one more depth of modules right, so the rounds end. */
const struct block *panel_evaluate(struct panel *panel, uint64_t from, uint64_t until)
{
    panel->failed = false;
    if (panel->passed == 0)
        unpacker_forget(panel->unpacker, from);
    panel->block = unpacker_fill(panel->unpacker, from, until);
    for (draw_nodes(panel); panel->wanted_count > 0; draw_nodes(panel))
        take_wanted_rows(panel);
    return &panel->block;
}

struct lane_levels panel_lane(const struct panel *panel, uint32_t lane, uint32_t twin)
{
    struct lane_levels levels = unpacker_lane(panel->unpacker, lane, twin, panel->block.start);

    levels.any = panel->passed != 0 ? levels.any : 0;
    return levels;
}

bool panel_check(const struct panel *panel, struct error *err)
{
    return !panel->failed || FAIL(err, "%s", panel->failure.text);
}

static void pass(struct panel *panel, uint64_t tick)
{
    for (size_t i = 0; i < panel->order.count; i++) {
        struct node *node = panel->order.items[i];

        trace_set_before(&node->trace, trace_level(&node->trace, panel->block.rows - 1));
        if (node->unknowns)
            unknowns_pass(node->unknowns, &node->trace, panel->block.rows);
        if (node->module)
            module_commit(node->module);
    }
    unpacker_pass(panel->unpacker, tick);
    panel->passed = tick;
}

void panel_commit(struct panel *panel, uint64_t tick)
{
    struct block *block = &panel->block;

    if (tick == block->start)
        return;
    if (tick < block->end) {
        block->rows = block_row_from(block, tick);
        block->end = tick;
        draw_nodes(panel);
    }
    pass(panel, tick);
}

void panel_close(struct panel *panel)
{
    pass(panel, panel->block.end + 1);
}

bool panel_hold(struct panel *panel)
{
    for (size_t i = 0; i < panel->order.count; i++) {
        struct node *node = panel->order.items[i];

        trace_hold(&node->trace, trace_level_before(&node->trace));
        if (node->unknowns)
            trace_hold(&node->unknowns->rows, unknowns_before(node->unknowns));
    }
    return panel->passed != 0;
}

bool panel_recall(struct panel *panel, uint64_t tick)
{
    if (panel->passed != 0 || tick == 0 || tick != panel->broke_at)
        return panel_hold(panel);
    for (size_t i = 0; i < panel->order.count; i++) {
        struct node *node = panel->order.items[i];

        trace_hold(&node->trace, node->was_high);
        if (node->unknowns)
            trace_hold(&node->unknowns->rows, node->was_unknown);
    }
    return true;
}

void panel_restart(struct panel *panel)
{
    if (panel->passed == 0)
        return;
    for (size_t i = 0; i < panel->order.count; i++) {
        struct node *node = panel->order.items[i];

        node->was_high = trace_level_before(&node->trace);
        node->was_unknown = unknowns_before(node->unknowns);
    }
    panel->broke_at = panel->passed;
    panel->passed = 0;
}
