#include "signals-lib/circuit.h"

#include <string.h>

#include "base/text.h"

enum { BUCKETS = 4096 };

/* That of a bus's field. All zeros is none. */
struct strobe {
    const struct bus_info *info;
    uint16_t bus, field;
    enum bus_moment moment;
};

struct node {
    struct buffer definition; /* its instruction, for node 0; empty while the number is free */
    enum isa_opcode opcode;
    node_list inputs;
    uint16_t next; /* in its bucket */
    bool kept, is_probe;
    uint32_t probe; /* its id, if it is one */
    bool can_be_unknown;
    struct bus_use *bus;  /* or NULL */
    struct strobe strobe; /* without which it is low */
};

struct circuit {
    struct buffer code;
    ARRAY(struct node) nodes;
    node_list order; /* as defined */
    node_list free_numbers;
    node_list buses;
    uint16_t buckets[BUCKETS];
    size_t probe_count;
    const char *excess; /* what there was too much of */
};

struct circuit *circuit_new(void)
{
    struct circuit *circuit = NEW(struct circuit);

    circuit->nodes.count = ISA_HIGH + 1;
    ARRAY_RESERVE(circuit->nodes, circuit->nodes.count);
    return circuit;
}

void bus_use_free(struct bus_use *use)
{
    free(use->text);
    words_free(&use->lines);
}

static void clear_node(struct node *node)
{
    if (node->bus)
        bus_use_free(node->bus);
    free(node->bus);
    buffer_free(&node->definition);
    free(node->inputs.items);
    *node = (struct node){ 0 };
}

void circuit_free(struct circuit *circuit)
{
    if (!circuit)
        return;
    for (size_t i = 0; i < circuit->nodes.count; i++)
        clear_node(&circuit->nodes.items[i]);
    free(circuit->nodes.items);
    free(circuit->order.items);
    free(circuit->free_numbers.items);
    free(circuit->buses.items);
    buffer_free(&circuit->code);
    free(circuit);
}

struct buffer *circuit_code(struct circuit *circuit)
{
    return &circuit->code;
}

bool circuit_check(struct circuit *circuit, struct error *err)
{
    const char *excess = circuit->excess;

    circuit->excess = NULL;
    return !excess ||
           FAIL(err, "this needs more than the limit of %s at once; measure fewer signals", excess);
}

static uint16_t *bucket_of(struct circuit *circuit, const struct buffer *definition)
{
    return &circuit->buckets[text_hash(definition->bytes, definition->size) % BUCKETS];
}

static uint16_t find_equal(struct circuit *circuit, const struct buffer *definition)
{
    uint16_t number = *bucket_of(circuit, definition);

    for (; number; number = circuit->nodes.items[number].next) {
        const struct buffer *other = &circuit->nodes.items[number].definition;

        if (other->size == definition->size &&
            memcmp(other->bytes, definition->bytes, other->size) == 0)
            break;
    }
    return number;
}

static uint16_t take_number(struct circuit *circuit)
{
    if (circuit->free_numbers.count > 0)
        return circuit->free_numbers.items[--circuit->free_numbers.count];
    if (circuit->nodes.count == ISA_NODES) {
        circuit->excess = "32,768 nodes of the panel";
        return ISA_LOW;
    }
    ARRAY_PUSH(circuit->nodes, { .next = 0 });
    return (uint16_t)(circuit->nodes.count - 1);
}

static struct strobe find_strobe(const struct circuit *circuit, const struct node *node,
                                 const struct instruction *in)
{
    if (in->opcode != ISA_STROBE && in->opcode != ISA_AND && in->opcode != ISA_OR)
        return (struct strobe){ 0 };

    const struct node *a = &circuit->nodes.items[node->inputs.items[0]];

    if (in->opcode == ISA_STROBE)
        return a->bus ? (struct strobe){ a->bus->config.bus, (uint16_t)in->arg[1],
                                         (uint16_t)in->arg[2],
                                         bus_field_moment(a->bus->config.bus, in->arg[2]) }
                      : (struct strobe){ 0 };

    struct strobe other = circuit->nodes.items[node->inputs.items[1]].strobe;

    if (in->opcode == ISA_AND)
        return other.info ? other : a->strobe;
    return a->strobe.bus == other.bus && a->strobe.moment == other.moment ? other
                                                                          : (struct strobe){ 0 };
}

uint16_t circuit_node(struct circuit *circuit, struct instruction in, const uint16_t *list,
                      size_t count)
{
    struct node node = { .opcode = in.opcode };

    instruction_encode_list(&node.definition, in, list, count);

    uint16_t equal = find_equal(circuit, &node.definition);
    uint16_t number = equal ? equal : take_number(circuit);

    if (equal || number == ISA_LOW) {
        clear_node(&node);
        return number;
    }
    for (size_t i = 1; isa_find_opcode(in.opcode)->operands[i] == 'n'; i++)
        ARRAY_PUSH(node.inputs, (uint16_t)in.arg[i]);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(node.inputs, list[i]);
    if (isa_class_of(in.opcode) == ISA_CLASS_GATE && in.opcode != ISA_UNKNOWN)
        for (size_t i = 0; i < node.inputs.count; i++)
            node.can_be_unknown |= circuit->nodes.items[node.inputs.items[i]].can_be_unknown;
    node.can_be_unknown |= in.opcode == ISA_TRISTATE;
    node.strobe = find_strobe(circuit, &node, &in);
    node.next = *bucket_of(circuit, &node.definition);
    *bucket_of(circuit, &node.definition) = number;
    circuit->nodes.items[number] = node;
    ARRAY_PUSH(circuit->order, number);
    in.arg[0] = number;
    instruction_encode_list(&circuit->code, in, list, count);
    return number;
}

uint16_t circuit_probe(struct circuit *circuit, const struct probes *probes, struct pin pin)
{
    uint16_t number =
        circuit_node(circuit, INSTRUCTION(CONNECT, 0, probes_id(probes, pin)), NULL, 0);
    struct node *node = &circuit->nodes.items[number];

    if (number != ISA_LOW && !node->is_probe) {
        node->is_probe = true;
        node->probe = probes_id(probes, pin);
        node->can_be_unknown = probes_entry(probes, pin.entry)->unknown != 0;
        circuit->probe_count++;
    }
    return number;
}

bool circuit_can_be_unknown(const struct circuit *circuit, const uint16_t *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (circuit->nodes.items[nodes[i]].can_be_unknown)
            return true;
    return false;
}

uint16_t circuit_unknown(struct circuit *circuit, const uint16_t *nodes, size_t count)
{
    node_list list = { 0 };
    uint16_t any = ISA_LOW;

    for (size_t i = 0; i < count; i++) {
        if (circuit->nodes.items[nodes[i]].can_be_unknown)
            ARRAY_PUSH(list, nodes[i]);
        if (list.count == ISA_LINES || (list.count > 0 && i + 1 == count)) {
            uint16_t part = circuit_node(circuit, INSTRUCTION(UNKNOWN, 0), list.items, list.count);

            any = circuit_gate(circuit, ISA_OR, any, part);
            list.count = 0;
        }
    }
    free(list.items);
    return any;
}

uint16_t circuit_tristate(struct circuit *circuit, uint16_t a, uint16_t off)
{
    return off == ISA_LOW ? a : circuit_node(circuit, INSTRUCTION(TRISTATE, 0, a, off), NULL, 0);
}

uint16_t circuit_not(struct circuit *circuit, uint16_t a)
{
    const struct node *node = &circuit->nodes.items[a];

    if (a <= ISA_HIGH)
        return a == ISA_LOW ? ISA_HIGH : ISA_LOW;
    if (node->opcode == ISA_NOT)
        return node->inputs.items[0];
    return circuit_node(circuit, INSTRUCTION(NOT, 0, a), NULL, 0);
}

uint16_t circuit_gate(struct circuit *circuit, enum isa_opcode opcode, uint16_t a, uint16_t b)
{
    uint16_t low = MIN(a, b);
    uint16_t high = MAX(a, b);

    if (low == ISA_LOW)
        return opcode == ISA_AND ? ISA_LOW : high;
    if (low == ISA_HIGH)
        return opcode == ISA_AND ? high : opcode == ISA_OR ? ISA_HIGH : circuit_not(circuit, high);
    return circuit_node(circuit, (struct instruction){ .opcode = opcode, .arg = { 0, low, high } },
                        NULL, 0);
}

uint16_t circuit_bus(struct circuit *circuit, struct bus_use *use, const node_list *lines)
{
    use->node = circuit_node(circuit, bus_instruction(&use->config, 0), lines->items, lines->count);

    struct node *node = &circuit->nodes.items[use->node];

    if (use->node == ISA_LOW)
        return ISA_LOW;
    if (node->bus) {
        bus_use_free(node->bus);
    } else {
        node->bus = NEW(struct bus_use);
        ARRAY_PUSH(circuit->buses, use->node);
    }
    *node->bus = *use;
    *use = (struct bus_use){ .config = use->config };
    return node->bus->node;
}

const struct bus_use *circuit_bus_at(const struct circuit *circuit, size_t index)
{
    return index < circuit->buses.count ? circuit_find_bus(circuit, circuit->buses.items[index])
                                        : NULL;
}

const struct bus_use *circuit_find_bus(const struct circuit *circuit, uint16_t node)
{
    return circuit->nodes.items[node].bus;
}

bool circuit_check_reading(const struct circuit *circuit, uint16_t strobe, uint16_t event,
                           struct error *err)
{
    struct strobe read = circuit->nodes.items[strobe].strobe;
    struct strobe at = circuit->nodes.items[event].strobe;

    return !read.info || read.bus != at.bus || read.moment <= at.moment ||
           FAIL(err,
                "%s() gives .%s before .%s, and only for that tick; keep it, as in "
                "hold(BUS.%s) == 1 & BUS.%s",
                at.info->name, at.info->fields[at.field].name, at.info->fields[read.field].name,
                at.info->fields[at.field].name, read.moment == BUS_AT_END ? "done" : "index >= 0");
}

bool circuit_check_meeting(const struct circuit *circuit, uint16_t a, uint16_t b, struct error *err)
{
    return circuit_check_reading(circuit, a, b, err) && circuit_check_reading(circuit, b, a, err);
}

bool circuit_has_memory(const struct circuit *circuit)
{
    for (size_t i = 0; i < circuit->order.count; i++)
        if (isa_class_of(circuit->nodes.items[circuit->order.items[i]].opcode) == ISA_CLASS_MODULE)
            return true;
    return false;
}

uint64_t circuit_sole_probe(const struct circuit *circuit)
{
    for (size_t i = 0; circuit->probe_count == 1 && i < circuit->nodes.count; i++)
        if (circuit->nodes.items[i].is_probe && !circuit_has_memory(circuit))
            return UINT64_C(1) + circuit->nodes.items[i].probe;
    return 0;
}

void circuit_keep(struct circuit *circuit, const node_list *nodes)
{
    for (size_t i = 0; i < nodes->count; i++)
        circuit->nodes.items[nodes->items[i]].kept = true;
}

static void release(struct circuit *circuit, uint16_t number)
{
    struct node *node = &circuit->nodes.items[number];
    uint16_t *link = bucket_of(circuit, &node->definition);

    while (*link != number)
        link = &circuit->nodes.items[*link].next;
    *link = node->next;
    circuit->probe_count -= node->is_probe;
    clear_node(node);
    ARRAY_PUSH(circuit->free_numbers, number);
    EMIT(&circuit->code, RELEASE, number);
}

void circuit_sweep(struct circuit *circuit)
{
    size_t kept = 0;

    for (size_t i = circuit->order.count; i-- > 0;) {
        const struct node *node = &circuit->nodes.items[circuit->order.items[i]];

        if (node->kept)
            circuit_keep(circuit, &node->inputs);
        else
            release(circuit, circuit->order.items[i]);
    }
    circuit->buses.count = 0;
    for (size_t i = 0; i < circuit->order.count; i++) {
        uint16_t number = circuit->order.items[i];

        if (circuit->nodes.items[number].bus)
            ARRAY_PUSH(circuit->buses, number);
        if (circuit->nodes.items[number].kept)
            circuit->order.items[kept++] = number;
        circuit->nodes.items[number].kept = false;
    }
    circuit->order.count = kept;
}
