/* pdu level and pdu call: acting on instrumented programs from a shell. */
#include "pdu/commands/command.h"
#include "pdu/measure/actor.h"
#include "pdu/measure/nodes.h"
#include "pdu/os/interrupt.h"
#include "pdu/output/messages.h"

static struct origin *open_source(const struct invocation *call, struct error *err)
{
    const char *source = call->arguments.items[1];
    unsigned needs = origin_abilities(source) & ORIGIN_FLEET ? ORIGIN_FLEET : ORIGIN_WIRES;
    struct origin *origin = command_open(call, source, NULL, needs, err);

    if (origin && nodes_catch_up(origin, err))
        return origin;
    origin_close(origin);
    return NULL;
}

static enum verdict set_level(const struct invocation *call, struct error *err)
{
    char *const *words = call->arguments.items;
    size_t last = call->arguments.count - 1;
    struct origin *origin = actor_check_level(words[last], err) ? open_source(call, err) : NULL;
    bool ok = origin != NULL;

    for (size_t i = 2; ok && i < last; i++)
        ok = actor_set_level(origin, words[i], words[last], err) == ACTED_WELL;
    origin_close(origin);
    return ok ? VERDICT_DONE : VERDICT_FAULT;
}

static enum verdict call_actuator(const struct invocation *call, struct error *err)
{
    const word_list *words = &call->arguments;
    struct action_request request = { .verb = "call",
                                      .name = words->items[2],
                                      .values = { .items = words->items + 3,
                                                  .count = words->count - 3 } };
    struct origin *origin = open_source(call, err);

    if (!origin)
        return VERDICT_FAULT;

    struct actor *actor = actor_new(&messages_notes);
    enum acted acted = ACTED_PENDING;

    actor_attach(actor, origin);
    while ((acted = actor_act(actor, &request, err)) == ACTED_PENDING && !interrupt_is_pending())
        origin_wait(origin);
    if (acted == ACTED_PENDING)
        error_set(err, "interrupted before %.200s had answered", request.name);
    actor_free(actor);
    origin_close(origin);
    return acted == ACTED_WELL    ? VERDICT_DONE
           : acted == ACTED_BADLY ? VERDICT_TEST_FAILED
                                  : VERDICT_FAULT;
}

const struct command level_command = {
    .name = "level",
    .synopsis = "SOURCE PROBE... LEVEL",
    .summary = "how much a program's probes tell: off, threshold, summary, histogram",
    .example = "pdu level soft: 'server.*.queue*' threshold",
    .least = 3,
    .most = SIZE_MAX,
    .groups = GROUP_LINK,
    .run = set_level,
};

const struct command call_command = {
    .name = "call",
    .synopsis = "SOURCE ACTUATOR [WORD...]",
    .summary = "run a program's actuator; the status is 1 if it fails",
    .example = "pdu call soft: pace 500",
    .least = 2,
    .most = SIZE_MAX,
    .groups = GROUP_LINK,
    .run = call_actuator,
};
