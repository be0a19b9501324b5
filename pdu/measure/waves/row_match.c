/*
 * Two nodes are alike if the same instruction makes them of inputs that are alike. A circuit makes
 * no node twice, so each has at most one partner in the other set. It puts the two inputs of
 * a gate in the order of their numbers, so a hash tells which goes with which.
 */
#include "pdu/measure/waves/row_match.h"

struct made_node {
    struct instruction in;
    uint64_t hash; /* equal for nodes that are alike */
};

/* Each is by the number of its node. */
typedef ARRAY(struct made_node) definitions;

struct matching {
    definitions ours, theirs;
    uint16_t *partners; /* of ours, proven or supposed; ISA_LOW for none */
    node_list supposed; /* for the row in hand */
};

static bool is_symmetric(const struct instruction *in)
{
    return in->opcode == ISA_AND || in->opcode == ISA_OR || in->opcode == ISA_XOR;
}

/* The operands that are nodes come before it. */
static size_t first_number(const struct instruction *in)
{
    return 1 + instruction_input_count(in) - in->count;
}

static uint64_t mix(uint64_t hash, uint64_t number)
{
    hash = (hash + number) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t hash_node(const definitions *nodes, const struct instruction *in)
{
    uint64_t hash = mix(0, in->opcode);

    if (is_symmetric(in))
        return mix(hash, nodes->items[in->arg[1]].hash + nodes->items[in->arg[2]].hash);
    for (size_t i = first_number(in); i < ISA_OPERANDS; i++)
        hash = mix(hash, in->arg[i]);
    for (size_t i = 0; i < instruction_input_count(in); i++)
        hash = mix(hash, nodes->items[instruction_input(in, i)].hash);
    return hash;
}

static definitions define_nodes(const struct row_set *set)
{
    instruction_list all = row_set_list_nodes(set);
    definitions nodes = { .count = ISA_HIGH + 1 };

    for (size_t i = 0; i < all.count; i++)
        nodes.count = MAX(nodes.count, all.items[i].arg[0] + 1);
    nodes.items = memory_new(nodes.count, sizeof *nodes.items);
    nodes.items[ISA_HIGH].hash = 1;
    for (size_t i = 0; i < all.count; i++)
        nodes.items[all.items[i].arg[0]] =
            (struct made_node){ all.items[i], hash_node(&nodes, &all.items[i]) };
    free(all.items);
    return nodes;
}

/* False if that is known to be wrong. */
static bool suppose(struct matching *matching, uint16_t ours, uint16_t theirs)
{
    if (ours <= ISA_HIGH || theirs <= ISA_HIGH)
        return ours == theirs;
    if (matching->partners[ours] == ISA_LOW) {
        matching->partners[ours] = theirs;
        ARRAY_PUSH(matching->supposed, ours);
    }
    return matching->partners[ours] == theirs;
}

static bool check_node(struct matching *matching, uint16_t node)
{
    const struct instruction *ours = &matching->ours.items[node].in;
    const struct instruction *theirs = &matching->theirs.items[matching->partners[node]].in;
    size_t inputs = instruction_input_count(ours);
    bool alike = ours->opcode == theirs->opcode && ours->count == theirs->count;
    bool crossed =
        alike && is_symmetric(ours) &&
        matching->ours.items[ours->arg[1]].hash != matching->theirs.items[theirs->arg[1]].hash;

    for (size_t i = first_number(ours); alike && i < ISA_OPERANDS; i++)
        alike = ours->arg[i] == theirs->arg[i];
    for (size_t i = 0; alike && i < inputs; i++)
        alike = suppose(matching, instruction_input(ours, i),
                        instruction_input(theirs, crossed ? 1 - i : i));
    return alike;
}

static bool match_lines(struct matching *matching, const node_list *ours, const node_list *theirs)
{
    bool alike = ours->count == theirs->count;

    matching->supposed.count = 0;
    for (size_t i = 0; alike && i < ours->count; i++)
        alike = suppose(matching, ours->items[i], theirs->items[i]);
    for (size_t i = 0; alike && i < matching->supposed.count; i++)
        alike = check_node(matching, matching->supposed.items[i]);
    for (size_t i = 0; !alike && i < matching->supposed.count; i++)
        matching->partners[matching->supposed.items[i]] = ISA_LOW;
    return alike;
}

bool row_match_all(const struct row_set *rows, const struct row_set *logged,
                   size_t places[WAVE_ROWS_MAX])
{
    struct matching matching = { .ours = define_nodes(rows), .theirs = define_nodes(logged) };
    bool all = rows->lines.count > 0;

    matching.partners = memory_new(matching.ours.count, sizeof *matching.partners);
    for (size_t row = 0; all && row < rows->lines.count; row++) {
        size_t place = 0;

        while (place < logged->lines.count &&
               !(rows->table.rows.items[row].form == logged->table.rows.items[place].form &&
                 match_lines(&matching, &rows->lines.items[row], &logged->lines.items[place])))
            place++;
        places[row] = place;
        all = place < logged->lines.count;
    }
    free(matching.ours.items);
    free(matching.theirs.items);
    free(matching.partners);
    free(matching.supposed.items);
    return all;
}
