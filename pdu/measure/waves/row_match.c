/*
 * Two nodes are alike if the same instruction makes them of inputs that are alike. A circuit makes
 * no node twice, so each has at most one partner in the other set.
 */
#include "pdu/measure/waves/row_match.h"

/* Each is by the number of its node. */
typedef ARRAY(struct instruction) definitions;

struct matching {
    definitions ours, theirs;
    uint16_t *partners; /* of ours, proven or supposed; ISA_LOW for none */
    node_list supposed; /* for the row in hand */
};

static definitions define_nodes(const struct row_set *set)
{
    instruction_list all = row_set_list_nodes(set);
    definitions nodes = { .count = ISA_HIGH + 1 };

    for (size_t i = 0; i < all.count; i++)
        nodes.count = MAX(nodes.count, all.items[i].arg[0] + 1);
    nodes.items = memory_new(nodes.count, sizeof *nodes.items);
    for (size_t i = 0; i < all.count; i++)
        nodes.items[all.items[i].arg[0]] = all.items[i];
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

/* The operands that are nodes come first. */
static bool check_node(struct matching *matching, uint16_t node)
{
    const struct instruction *ours = &matching->ours.items[node];
    const struct instruction *theirs = &matching->theirs.items[matching->partners[node]];
    size_t inputs = instruction_input_count(ours);
    bool alike = ours->opcode == theirs->opcode && ours->count == theirs->count;

    for (size_t i = 1 + inputs - ours->count; alike && i < ISA_OPERANDS; i++)
        alike = ours->arg[i] == theirs->arg[i];
    for (size_t i = 0; alike && i < inputs; i++)
        alike = suppose(matching, instruction_input(ours, i), instruction_input(theirs, i));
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
