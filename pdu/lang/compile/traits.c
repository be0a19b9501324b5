#include "pdu/lang/compile/traits.h"

#include "pdu/lang/vm/builtin.h"

static unsigned own_traits(const struct program *program, const struct syntax *node)
{
    switch (node->kind) {
    case SYNTAX_BUILTIN:
        return builtin_at(node->index)->traits;
    case SYNTAX_FUNCTION:
        return program->procedures.items[node->index].traits;
    default:
        return node->kind == SYNTAX_WHEN ? TRAIT_INTERVALS : 0;
    }
}

unsigned traits_of(const struct program *program, const struct syntax *node)
{
    unsigned traits = own_traits(program, node);

    for (size_t i = 0; i < node->parts.count; i++)
        traits |= traits_of(program, syntax_part(node, i));
    return traits;
}

static void refuse_waits(const struct program *program, const struct syntax *node,
                         const char *owner, struct faults *faults)
{
    if (own_traits(program, node) & TRAIT_WAITS)
        faults_add(faults, node->place, "%s takes no time, and %.60s %s the cursor; %s", owner,
                   node->kind == SYNTAX_FUNCTION ? node->text : builtin_at(node->index)->name,
                   node->kind == SYNTAX_FUNCTION ? "can move" : "moves",
                   node->kind == SYNTAX_BUILTIN && builtin_at(node->index)->run == builtin_measure
                       ? "leave the time out, for the last interval"
                       : "do this in the program's body");
    for (size_t i = 0; i < node->parts.count; i++)
        refuse_waits(program, syntax_part(node, i), owner, faults);
}

bool traits_refuse_sleep(const struct syntax *node, struct faults *faults)
{
    if (node->kind == SYNTAX_BUILTIN && (builtin_at(node->index)->traits & TRAIT_WAITS))
        faults_add(faults, node->place,
                   "another replica could not go on from the middle of a sleep; use every or when");
    if (node->kind == SYNTAX_BUILTIN && builtin_at(node->index)->run == builtin_start)
        faults_add(faults, node->place,
                   "another replica could not go on with this measurement; leave out start, for "
                   "that of the last interval");
    for (size_t i = 0; i < node->parts.count; i++)
        traits_refuse_sleep(syntax_part(node, i), faults);
    return faults->count == 0;
}

bool traits_refuse_wires(const struct syntax *node, bool of_fleet, struct faults *faults)
{
    bool builtin = node->kind == SYNTAX_BUILTIN &&
                   (builtin_at(node->index)->traits & TRAIT_WIRES) &&
                   !(of_fleet && (builtin_at(node->index)->traits & TRAIT_REMOTE));

    if (builtin || node->kind == SYNTAX_ON)
        faults_add(faults, builtin ? node->place : syntax_part(node, 1)->place,
                   "%s needs wires, and this source holds only results; use when, every and duty()",
                   builtin ? builtin_at(node->index)->name : "on");
    for (size_t i = 0; i < node->parts.count; i++)
        traits_refuse_wires(syntax_part(node, i), of_fleet, faults);
    return faults->count == 0;
}

bool traits_settle(struct program *program, struct syntax *tree, struct faults *faults)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < tree->parts.count; i++) {
            const struct syntax *node = syntax_part(tree, i);

            if (node->kind == SYNTAX_FUNC) {
                struct procedure *procedure = &program->procedures.items[node->index];
                unsigned traits = traits_of(program, node);

                grew |= traits != procedure->traits;
                procedure->traits = traits;
            }
        }
    }
    for (size_t i = 0; i < tree->parts.count; i++) {
        const struct syntax *node = syntax_part(tree, i);

        if (syntax_is_rule(node->kind))
            refuse_waits(program, node, node->kind == SYNTAX_FINALLY ? "finally" : "a rule",
                         faults);
    }
    program->traits |= traits_of(program, tree);
    return faults->count == 0;
}
