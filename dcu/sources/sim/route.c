/* Compiles the route of a class of jobs into steps. Each function's form stands in the table. */
#include <string.h>

#include "base/text.h"
#include "dcu/sources/sim/parser.h"
#include "dcu/sources/sim/values.h"

enum { DEPTH_MAX = 64, ROUNDS_MAX = 1000000000 };

static bool compile_steps(struct parser *parser, size_t opened);

/* Gives the step's place. */
static uint32_t emit(struct parser *parser, struct sim_step step)
{
    ARRAY_PUSH(parser->model->steps, step);
    return (uint32_t)parser->model->steps.count - 1;
}

static void emit_on(struct parser *parser, enum sim_action action, uint32_t subject)
{
    emit(parser, (struct sim_step){ .action = action, .subject = subject });
}

/* Makes the step at `jump` lead to the next one to be emitted. */
static void land(struct parser *parser, uint32_t jump)
{
    parser->model->steps.items[jump].target = (uint32_t)parser->model->steps.count;
}

static bool undeclared(struct parser *parser, const char *kind, const struct suggestion *near)
{
    if (near->best)
        return FAIL(parser->script.err, "no %s \"%.64s\" is declared above; did you mean %s?", kind,
                    near->typed, near->best);
    return FAIL(parser->script.err, "no %s \"%.64s\" is declared above; declare it first: %s %.64s",
                kind, near->typed, kind, near->typed);
}

static bool take_resource(struct parser *parser, uint32_t *out)
{
    struct suggestion near = { .typed = script_word(&parser->script, "a resource") };

    if (!near.typed)
        return false;
    for (*out = 0; *out < parser->model->resources.count; ++*out)
        if (strcmp(parser->model->resources.items[*out].name, near.typed) == 0)
            return true;
    for (size_t i = 0; i < parser->model->resources.count; i++)
        suggestion_consider(&near, parser->model->resources.items[i].name);
    return undeclared(parser, "resource", &near);
}

static bool take_signal(struct parser *parser, enum sim_signal_kind kind, uint32_t *out)
{
    static const char *const kinds[] = { "wire", "event", "word" };
    const struct sim_signal *signals = parser->model->signals.items;
    struct suggestion near = { .typed = script_word(&parser->script, "a name") };

    if (!near.typed)
        return false;
    *out = parser_find_signal(parser, near.typed);
    if (*out != SIM_NONE && signals[*out].kind == kind)
        return true;
    if (*out != SIM_NONE)
        return FAIL(parser->script.err, "the %s %s cannot stand here; write: %s",
                    kinds[signals[*out].kind], near.typed, parser->script.form);
    for (size_t i = 0; i < parser->model->signals.count; i++)
        if (signals[i].kind == kind && !signals[i].automatic)
            suggestion_consider(&near, signals[i].name);
    return undeclared(parser, kinds[kind], &near);
}

/* A signal that steps may drive. */
static bool take_own_signal(struct parser *parser, enum sim_signal_kind kind, uint32_t *out)
{
    return take_signal(parser, kind, out) &&
           (!parser->model->signals.items[*out].automatic ||
            FAIL(parser->script.err, "the simulator drives %s; declare a signal of your own",
                 parser->model->signals.items[*out].name));
}

static bool close_block(struct parser *parser, size_t opened)
{
    parser->script.form = "end";
    if (!script_accept(&parser->script, "end"))
        return script_unclosed(&parser->script, opened);
    return script_end_of_line(&parser->script);
}

/* block: { step } "end", on the lines after the present one */
static bool compile_block(struct parser *parser)
{
    size_t opened = parser->script.line;

    return script_end_of_line(&parser->script) && compile_steps(parser, opened) &&
           close_block(parser, opened);
}

static bool parse_delay(struct parser *parser)
{
    struct sim_step step = { .action = SIM_DELAY };

    if (!value_time(&parser->script, &step.time))
        return false;
    emit(parser, step);
    return true;
}

/* Takes the resource that the next word names, for as long as `inside` lasts. */
static bool with_resource(struct parser *parser, bool (*inside)(struct parser *parser))
{
    uint32_t class = (uint32_t)parser->model->classes.count - 1;
    uint32_t index = 0;

    if (!take_resource(parser, &index))
        return false;

    struct sim_resource *resource = &parser->model->resources.items[index];

    if (resource->last_class != class)
        resource->crowd += parser->model->classes.items[class].population;
    resource->last_class = class;
    emit_on(parser, SIM_TAKE, index);
    if (!inside(parser))
        return false;
    emit_on(parser, SIM_GIVE, index);
    return true;
}

static bool parse_use(struct parser *parser)
{
    return with_resource(parser, parse_delay);
}

static bool parse_hold(struct parser *parser)
{
    return with_resource(parser, compile_block);
}

static bool parse_during(struct parser *parser)
{
    uint32_t wire = 0;

    if (!take_own_signal(parser, SIM_WIRE, &wire))
        return false;
    emit_on(parser, SIM_RAISE, wire);
    if (!compile_block(parser))
        return false;
    emit_on(parser, SIM_LOWER, wire);
    return true;
}

static bool parse_pulse(struct parser *parser)
{
    uint32_t event = 0;

    if (!take_own_signal(parser, SIM_EVENT, &event))
        return false;
    emit_on(parser, SIM_PULSE, event);
    return true;
}

static bool parse_send(struct parser *parser)
{
    uint32_t word = 0;
    uint64_t value = 0;

    if (!take_own_signal(parser, SIM_WORD, &word) ||
        !value_whole(&parser->script, 0, low_bits(parser->model->signals.items[word].width),
                     &value))
        return false;
    emit(parser,
         (struct sim_step){ .action = SIM_SEND, .subject = word, .value = (uint32_t)value });
    return true;
}

/* condition: "free" RESOURCE | "high" WIRE | chance */
static bool take_condition(struct parser *parser, struct sim_step *out)
{
    const char *word = script_peek(&parser->script);

    if (script_accept(&parser->script, "free")) {
        out->action = SIM_IF_FREE;
        return take_resource(parser, &out->subject);
    }
    if (script_accept(&parser->script, "high")) {
        out->action = SIM_IF_HIGH;
        return take_signal(parser, SIM_WIRE, &out->subject);
    }
    if (!word || !strchr("0123456789.", *word))
        return script_expected(&parser->script, "a condition");
    out->action = SIM_IF_CHANCE;
    return value_chance(&parser->script, &out->chance);
}

/* Lets the jumps that end the branches of a choice lead to the next step. */
static void land_all(struct parser *parser, uint32_t last_jump)
{
    while (last_jump != SIM_NONE) {
        uint32_t before = parser->model->steps.items[last_jump].target;

        land(parser, last_jump);
        last_jump = before;
    }
}

/* Ends a branch that `test` guards. Until they land, the jumps are chained through `target`. */
static void end_branch(struct parser *parser, uint32_t test, uint32_t *last_jump)
{
    *last_jump = emit(parser, (struct sim_step){ .action = SIM_JUMP, .target = *last_jump });
    land(parser, test);
}

/* "if" condition { step } { "else" "if" condition { step } } [ "else" { step } ] "end" */
static bool parse_if(struct parser *parser)
{
    struct script *script = &parser->script;
    const char *form = script->form;
    size_t opened = script->line;
    uint32_t jumps = SIM_NONE;
    bool otherwise = false;

    do {
        struct sim_step step = { 0 };

        script->form = form;
        if (!take_condition(parser, &step) || !script_end_of_line(script))
            return false;

        uint32_t test = emit(parser, step);

        if (!compile_steps(parser, opened))
            return false;
        end_branch(parser, test, &jumps);
        otherwise = script_accept(script, "else");
    } while (otherwise && script_accept(script, "if"));
    script->form = "else, or else if CONDITION";
    if (otherwise && (!script_end_of_line(script) || !compile_steps(parser, opened)))
        return false;
    land_all(parser, jumps);
    return close_block(parser, opened);
}

/* Takes the rest of the line away from the script, so that it outlasts the line. */
static word_list take_rest(struct script *script)
{
    word_list rest = { 0 };

    while (script_peek(script))
        words_add(&rest, script_word(script, "a word"));
    return rest;
}

/* The block is compiled once for each value, and each copy is skipped with the right chance. */
static bool compile_picks(struct parser *parser, const char *name, const word_list *values)
{
    struct script *script = &parser->script;
    const char *setting = script->setting;
    size_t opened = script->line;
    size_t outer = script->variables.count;
    uint32_t jumps = SIM_NONE;

    for (size_t i = 0; i < values->count; i++) {
        double chance = 1 / (double)(values->count - i);
        uint32_t test =
            emit(parser, (struct sim_step){ .action = SIM_IF_CHANCE, .chance = chance });

        script->line = opened;
        script_bind(script, name, values->items[i], setting);
        if (!compile_block(parser))
            return false;
        script_unbind(script, outer);
        end_branch(parser, test, &jumps);
    }
    land_all(parser, jumps);
    return true;
}

static bool parse_pick(struct parser *parser)
{
    struct script *script = &parser->script;
    const char *typed = script_variable_name(script);

    if (!typed)
        return false;
    if (!script_accept(script, "from"))
        return script_expected(script, "\"from\"");
    if (!script_peek(script))
        return script_expected(script, "a value");

    char *name = memory_text(typed);
    word_list values = take_rest(script);
    bool ok = compile_picks(parser, name, &values);

    words_free(&values);
    free(name);
    return ok;
}

static bool parse_repeat(struct parser *parser)
{
    struct script *script = &parser->script;
    struct sim_step count = { .action = SIM_COUNT, .subject = parser->repeats };

    if (!value_whole(script, 0, ROUNDS_MAX, &count.rounds.least))
        return false;
    count.rounds.most = count.rounds.least;
    if (script_accept(script, "to") &&
        !value_whole(script, count.rounds.least, ROUNDS_MAX, &count.rounds.most))
        return false;
    if (++parser->repeats > SIM_REPEATS_MAX)
        return FAIL(script->err, "over the limit of %d repeats, one inside another; join two",
                    SIM_REPEATS_MAX);
    emit(parser, count);

    uint32_t loop = emit(parser, (struct sim_step){ .action = SIM_LOOP, .subject = count.subject });

    if (!compile_block(parser))
        return false;
    emit(parser, (struct sim_step){ .action = SIM_JUMP, .target = loop });
    land(parser, loop);
    parser->repeats--;
    return true;
}

static const struct routine *take_routine(struct parser *parser)
{
    struct suggestion near = { .typed = script_word(&parser->script, "a routine") };
    const struct routine *routine = near.typed ? parser_find_routine(parser, near.typed) : NULL;

    if (routine || !near.typed)
        return routine;
    for (size_t i = 0; i < parser->routines.count; i++)
        suggestion_consider(&near, parser->routines.items[i].heading.items[0]);
    undeclared(parser, "routine", &near);
    return NULL;
}

/* The last argument takes the rest of the line, so that it can be such as "uniform 1ms 2ms". */
static bool bind_arguments(struct script *script, const struct routine *routine)
{
    size_t count = routine->heading.count;

    for (size_t i = 1; i < count; i++) {
        struct buffer value = { 0 };

        if (!script_peek(script))
            return FAIL(script->err, "the value of %s is missing; line %zu says: %.200s",
                        routine->heading.items[i], routine->line,
                        script->lines.items[routine->line - 1]);
        do
            buffer_printf(&value, "%s%s", value.size ? " " : "", script_word(script, "a value"));
        while (i == count - 1 && script_peek(script));
        script_bind(script, routine->heading.items[i], buffer_text(&value), script->setting);
        buffer_free(&value);
    }
    return script_end_of_line(script);
}

static bool parse_do(struct parser *parser)
{
    struct script *script = &parser->script;
    const struct routine *routine = take_routine(parser);
    size_t outer_caller = script->caller;
    size_t outer = script->variables.count;

    if (!routine || !bind_arguments(script, routine))
        return false;
    script->caller = script->line;
    script->line = routine->line;
    if (!compile_block(parser))
        return false;
    script_unbind(script, outer);
    script->line = script->caller;
    script->caller = outer_caller;
    return true;
}

static const struct statement steps[] = {
    { "use", "use RESOURCE TIME", parse_use },
    { "hold", "hold RESOURCE", parse_hold },
    { "delay", "delay TIME", parse_delay },
    { "pulse", "pulse EVENT", parse_pulse },
    { "send", "send WORD NUMBER", parse_send },
    { "during", "during WIRE", parse_during },
    { "if", "if 30%, if free RESOURCE, or if high WIRE", parse_if },
    { "pick", "pick NAME from VALUE...", parse_pick },
    { "repeat", "repeat N, or repeat LEAST to MOST", parse_repeat },
    { "do", "do ROUTINE VALUE...", parse_do },
};

bool parser_is_step(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (strcmp(steps[i].keyword, word) == 0)
            return true;
    return text_is_one_of(word, "else end");
}

/* Stops before an "end" or "else". `opened` is the line that opened the block. */
static bool compile_steps(struct parser *parser, size_t opened)
{
    struct script *script = &parser->script;

    if (++parser->depth > DEPTH_MAX)
        return FAIL(script->err,
                    "blocks and routines nest more than %d deep; a routine may not do itself",
                    DEPTH_MAX);
    while (script_next_line(script)) {
        const char *word = script_peek(script);

        if (!word || parser_is_declaration(word))
            return script_unclosed(script, opened);
        if (strcmp(word, "end") == 0 || strcmp(word, "else") == 0) {
            parser->depth--;
            return true;
        }
        if (!parser_dispatch(parser, steps, COUNT_OF(steps)))
            return false;
    }
    return false;
}

bool parser_compile_route(struct parser *parser)
{
    if (!compile_block(parser))
        return false;
    emit_on(parser, SIM_FINISH, 0);
    return true;
}
