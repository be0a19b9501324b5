#include "pdu/lang/compile/checker.h"

#include <string.h>

#include "base/text.h"
#include "pdu/lang/compile/arguments.h"
#include "pdu/lang/compile/hints.h"
#include "pdu/lang/compile/traits.h"
#include "pdu/lang/vm/builtin.h"
#include "signals-lib/library.h"

enum { NAMES_MAX = 1000, FOR_LOCALS = 3 };

struct checker {
    struct program *program;
    struct faults *faults;
    bool restricted;
    size_t globals_seen; /* the body sees a variable from its let on; the others see them all */
    ARRAY(struct local {
        const char *name;
        size_t variable;
    })
    locals;
    size_t variables;        /* the locals that have been declared so far, anywhere */
    enum syntax_kind within; /* a function, a rule, or for the body, a block */
    unsigned loops;
};

static void check(struct checker *checker, struct syntax *node);

static size_t find_global(const struct program *program, const char *name)
{
    size_t index = 0;

    while (index < program->global_names.count &&
           strcmp(program->global_names.items[index], name) != 0)
        index++;
    return index;
}

static bool resolve_variable(const struct checker *checker, struct syntax *node)
{
    for (size_t i = checker->locals.count; i-- > 0;) {
        if (strcmp(checker->locals.items[i].name, node->text) == 0) {
            node->kind = SYNTAX_LOCAL;
            node->index = i;
            node->variable = checker->locals.items[i].variable;
            return true;
        }
    }
    node->index = find_global(checker->program, node->text);
    if (node->index >= checker->globals_seen)
        return false;
    node->kind = SYNTAX_GLOBAL;
    return true;
}

static const char *nearest_variable(const struct checker *checker, const char *name)
{
    struct suggestion near = { .typed = name };

    for (size_t i = 0; i < checker->locals.count; i++)
        suggestion_consider(&near, checker->locals.items[i].name);
    for (size_t i = 0; i < checker->program->global_names.count; i++)
        suggestion_consider(&near, checker->program->global_names.items[i]);
    return near.best;
}

/* If the source turns out to have no such signal, its part names the variable that may be meant. */
static void become_signal(struct checker *checker, struct syntax *node, char *name)
{
    const char *near = nearest_variable(checker, name);

    syntax_become(node, SYNTAX_SIGNAL, name);
    if (near) {
        ARRAY_PUSH(node->parts, syntax_new(SYNTAX_TEXT, node->place));
        syntax_part(node, 0)->text = memory_text(near);
    }
}

static void check_parts(struct checker *checker, struct syntax *node)
{
    for (size_t i = 0; i < node->parts.count; i++)
        check(checker, syntax_part(node, i));
}

static void check_builtin(struct checker *checker, struct syntax *node)
{
    const struct builtin *builtin = builtin_at(node->index);

    node->kind = SYNTAX_BUILTIN;
    if (checker->restricted && (builtin->traits & TRAIT_TRUSTED))
        faults_add(
            checker->faults, node->place,
            "%s is not allowed under --restricted, where a program can only measure and print",
            builtin->name);
    if (!arguments_arrange(node, builtin, checker->faults))
        return;
    check_parts(checker, node);
    if (builtin->run == builtin_measure && syntax_part(node, 1)->kind == SYNTAX_ABSENT)
        node->index = builtin_find(label_printf("last %s", builtin->name).text, true);
}

static void check_name(struct checker *checker, struct syntax *node)
{
    if (resolve_variable(checker, node))
        return;
    node->index = builtin_find(node->text, false);
    if (node->index < builtin_count() && (builtin_at(node->index)->traits & TRAIT_BARE))
        check_builtin(checker, node);
    else
        become_signal(checker, node, memory_text(node->text));
}

/* A name with dots is a variable's field if its first part is a variable, and else a signal. */
static void check_field(struct checker *checker, struct syntax *node)
{
    struct syntax *owner = syntax_part(node, 0);
    bool dotted = owner->kind == SYNTAX_NAME || owner->kind == SYNTAX_FIELD;

    if (owner->kind == SYNTAX_NAME && !resolve_variable(checker, owner))
        owner->kind = SYNTAX_SIGNAL;
    else
        check(checker, owner);
    if (dotted && owner->kind == SYNTAX_SIGNAL)
        become_signal(checker, node, memory_format("%s.%s", owner->text, node->text));
}

static void refuse_function(struct checker *checker, const struct syntax *node)
{
    struct suggestion near = { .typed = node->text };

    if (hint_for_word(node->text)) {
        faults_add(checker->faults, node->place, "there is no function \"%s\"; %s", node->text,
                   hint_for_word(node->text));
        return;
    }
    for (size_t i = 0; i < checker->program->procedures.count; i++)
        suggestion_consider(&near, checker->program->procedures.items[i].name);
    for (size_t i = 0; i < builtin_count(); i++)
        if (builtin_at(i)->synopsis && !strchr(builtin_at(i)->name, ' '))
            suggestion_consider(&near, builtin_at(i)->name);
    faults_add(checker->faults, node->place, "there is no function \"%.60s\"; %s%s%s", node->text,
               near.best ? "did you mean " : "define it with func", near.best ? near.best : "",
               near.best ? "?" : "");
}

static void check_call(struct checker *checker, struct syntax *node)
{
    for (size_t i = checker->program->procedures.count; i-- > 0;) {
        const struct procedure *procedure = &checker->program->procedures.items[i];

        if (strcmp(procedure->name, node->text) != 0)
            continue;
        if (node->parts.count != procedure->parameters)
            faults_add(checker->faults, node->place, "%.60s takes %zu argument%s, not %zu",
                       node->text, procedure->parameters, procedure->parameters == 1 ? "" : "s",
                       node->parts.count);
        node->kind = SYNTAX_FUNCTION;
        node->index = i;
        check_parts(checker, node);
        return;
    }
    node->index = builtin_find(node->text, false);
    if (node->index < builtin_count())
        check_builtin(checker, node);
    else
        refuse_function(checker, node);
}

static void declare_local(struct checker *checker, struct syntax *name)
{
    if (checker->locals.count >= NAMES_MAX) {
        faults_add(checker->faults, name->place,
                   "that is more than the limit of %d variables; use a list", NAMES_MAX);
        return;
    }
    ARRAY_PUSH(checker->locals, { name->text, checker->variables++ });
    resolve_variable(checker, name);
}

static void refuse_variable(struct checker *checker, const struct syntax *name)
{
    const char *near = nearest_variable(checker, name->text);

    if (near && strcmp(near, name->text) != 0)
        faults_add(checker->faults, name->place,
                   "there is no variable \"%.60s\"; did you mean %.60s?", name->text, near);
    else
        faults_add(checker->faults, name->place,
                   "there is no variable \"%.60s\" here; declare it first, with let", name->text);
}

static void check_target(struct checker *checker, struct syntax *target)
{
    if (target->kind == SYNTAX_INDEX && target->parts.count == 2)
        check_parts(checker, target);
    else if (target->kind != SYNTAX_NAME)
        faults_add(
            checker->faults, target->place,
            "only a variable or an item of a list or map takes a value; for an output, see set");
    else if (!resolve_variable(checker, target))
        refuse_variable(checker, target);
}

static void check_for(struct checker *checker, struct syntax *node)
{
    size_t outer = checker->locals.count;

    for (size_t i = 2; i < node->parts.count; i++)
        check(checker, syntax_part(node, i));
    declare_local(checker, syntax_part(node, 0));
    for (size_t i = 1; i < FOR_LOCALS; i++)
        ARRAY_PUSH(checker->locals, { .name = "" });
    if (syntax_part(node, 0)->parts.count > 0)
        declare_local(checker, syntax_part(syntax_part(node, 0), 0));
    checker->loops++;
    check(checker, syntax_part(node, 1));
    checker->loops--;
    checker->locals.count = outer;
}

static void check_definition(struct checker *checker, struct syntax *node)
{
    struct syntax *name = syntax_part(node, 0);
    char *text = name->kind == SYNTAX_TEXT ? memory_text(name->text) : place_text(name->place);
    struct error err;
    struct term *term = term_parse(syntax_part(node, 1)->text, &err);

    syntax_become(name, SYNTAX_TEXT, text);
    if (!term || (text_starts_with(node->place.script->text + node->place.at, "bus") &&
                  !library_check_bus(term, &err)))
        faults_add(checker->faults, syntax_part(node, 1)->place, "%s", err.text);
    if (!library_check_name(text, &err))
        faults_add(checker->faults, name->place, "%s", err.text);
    else if (find_global(checker->program, text) < checker->program->global_names.count)
        faults_add(checker->faults, name->place, "a variable has this name too; rename one");
    term_free(term);
}

static void check_result(struct checker *checker, struct syntax *node)
{
    check(checker, node);
    if (node->kind == SYNTAX_SIGNAL && hint_for_word(node->text))
        faults_add(checker->faults, node->place, "this is no statement; %s",
                   hint_for_word(node->text));
    else if (node->kind == SYNTAX_BUILTIN && builtin_at(node->index)->run == builtin_last_result)
        faults_add(checker->faults, node->place,
                   "this result of the last interval is not used; print it, or give a time");
    else if (node->kind != SYNTAX_BUILTIN && node->kind != SYNTAX_FUNCTION &&
             node->kind != SYNTAX_CALL && node->kind != SYNTAX_AND && node->kind != SYNTAX_OR)
        faults_add(checker->faults, node->place, "this value is not used; %s",
                   node->kind == SYNTAX_BINARY && node->op == OPERATOR_EQUAL
                       ? "to assign, write one ="
                       : "print it, or put it in a variable");
}

static void check(struct checker *checker, struct syntax *node)
{
    size_t outer = checker->locals.count;

    switch (node->kind) {
    case SYNTAX_NAME:
        check_name(checker, node);
        break;
    case SYNTAX_FIELD:
        check_field(checker, node);
        break;
    case SYNTAX_CALL:
        check_call(checker, node);
        break;
    case SYNTAX_BUILTIN:
        check_builtin(checker, node);
        break;
    case SYNTAX_NAMED:
        faults_add(checker->faults, node->place, "this function's arguments have no names");
        break;
    case SYNTAX_BLOCK:
        check_parts(checker, node);
        checker->locals.count = outer;
        break;
    case SYNTAX_LET:
        check(checker, syntax_part(node, 1));
        declare_local(checker, syntax_part(node, 0));
        node->kind = SYNTAX_ASSIGN;
        break;
    case SYNTAX_ASSIGN:
        check_target(checker, syntax_part(node, 0));
        check(checker, syntax_part(node, 1));
        break;
    case SYNTAX_WHILE:
        checker->loops++;
        check_parts(checker, node);
        checker->loops--;
        break;
    case SYNTAX_FOR:
        check_for(checker, node);
        break;
    case SYNTAX_BREAK:
    case SYNTAX_CONTINUE:
        if (checker->loops == 0)
            faults_add(checker->faults, node->place, "this is in no loop; see return and exit");
        break;
    case SYNTAX_RETURN:
        if (checker->within == SYNTAX_BLOCK)
            faults_add(checker->faults, node->place, "this is in no function or rule; see exit");
        check_parts(checker, node);
        break;
    case SYNTAX_RESULT:
        check_result(checker, syntax_part(node, 0));
        break;
    case SYNTAX_DEFINITION:
        check_definition(checker, node);
        break;
    default:
        if (node->kind == SYNTAX_FUNC || syntax_is_rule(node->kind))
            faults_add(checker->faults, node->place,
                       "functions and rules stand at the top level; move this out of its block");
        else
            check_parts(checker, node);
    }
}

/* A function or a rule. */
static void check_routine(struct checker *checker, struct syntax *node)
{
    struct checker inner = { .program = checker->program,
                             .faults = checker->faults,
                             .restricted = checker->restricted,
                             .globals_seen = checker->program->global_names.count,
                             .variables = checker->variables,
                             .within = node->kind };

    for (size_t i = 2; node->kind == SYNTAX_FUNC && i < node->parts.count; i++)
        declare_local(&inner, syntax_part(node, i));
    if (node->kind == SYNTAX_FUNC)
        check(&inner, syntax_part(node, 1));
    else
        check_parts(&inner, node);
    checker->variables = inner.variables;
    free(inner.locals.items);
}

static void check_top(struct checker *checker, struct syntax *node, bool echoes)
{
    if (echoes && node->kind == SYNTAX_RESULT) {
        node->index = builtin_find("echo", true);
        check_builtin(checker, node);
    } else if (node->kind == SYNTAX_FUNC || syntax_is_rule(node->kind)) {
        check_routine(checker, node);
    } else if (node->kind == SYNTAX_LET) {
        struct syntax *name = syntax_part(node, 0);

        check(checker, syntax_part(node, 1));
        checker->globals_seen = MAX(checker->globals_seen, name->index + 1);
        name->kind = SYNTAX_GLOBAL;
        node->kind = SYNTAX_ASSIGN;
    } else {
        check(checker, node);
    }
}

static bool declare_top(struct program *program, struct syntax *node, size_t first_procedure,
                        struct faults *faults)
{
    if (node->kind != SYNTAX_LET && node->kind != SYNTAX_FUNC)
        return true;

    struct syntax *name = syntax_part(node, 0);

    if (MAX(program->global_names.count, program->procedures.count) >= NAMES_MAX)
        return faults_add(faults, name->place,
                          "that is more than the limit of %d variables or functions; use a list",
                          NAMES_MAX);
    if (node->kind == SYNTAX_LET) {
        name->index = find_global(program, name->text);
        if (name->index == program->global_names.count) {
            words_add(&program->global_names, name->text);
            ARRAY_PUSH(program->globals, { TYPE_UNSET });
        }
        return true;
    }
    for (size_t i = first_procedure; i < program->procedures.count; i++)
        if (strcmp(program->procedures.items[i].name, name->text) == 0)
            return faults_add(faults, name->place, "this function is defined twice; rename one");
    node->index = program->procedures.count;
    ARRAY_PUSH(program->procedures,
               { .name = memory_text(name->text), .parameters = node->parts.count - 2 });
    return true;
}

bool checker_check(struct program *program, struct syntax *tree, bool restricted, bool echoes,
                   struct faults *faults)
{
    struct program_size before = program_size(program);
    struct checker checker = { .program = program,
                               .faults = faults,
                               .restricted = restricted,
                               .globals_seen = before.globals,
                               .within = SYNTAX_BLOCK };

    for (size_t i = 0; i < tree->parts.count; i++)
        if (!declare_top(program, syntax_part(tree, i), before.procedures, faults))
            return false;
    for (size_t i = 0; i < tree->parts.count; i++)
        check_top(&checker, syntax_part(tree, i), echoes);
    free(checker.locals.items);
    return faults->count == 0 && traits_settle(program, tree, faults);
}
