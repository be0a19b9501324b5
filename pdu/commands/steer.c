/* pdu level and pdu call: acting on instrumented programs from a shell. */
#include "pdu/client/steering.h"
#include "pdu/commands/command.h"
#include "pdu/fleet/actions/group.h"
#include "pdu/measure/actions.h"
#include "pdu/measure/nodes.h"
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
    struct origin *origin =
        steering_parse_level(words[last], &(unsigned){ 0 }, err) ? open_source(call, err) : NULL;
    bool ok = origin != NULL;

    for (size_t i = 2; ok && i < last; i++)
        ok = actions_set_level(origin, words[i], words[last], err);
    origin_close(origin);
    return ok ? VERDICT_DONE : VERDICT_FAULT;
}

static enum verdict call_on_fleet(struct fleet *fleet, const word_list *words, struct error *err)
{
    struct label author = action_log_new_name();
    struct action_client client = { .broker = fleet_broker(fleet),
                                    .author = author.text,
                                    .notes = &messages_notes };
    struct action_request request = { .verb = "call",
                                      .name = words->items[2],
                                      .values = { .items = words->items + 3,
                                                  .count = words->count - 3 } };

    if (!group_check_name(words->items[2], err))
        return VERDICT_FAULT;
    return group_act(&client, fleet, &request) == OUTCOME_SUCCESS ? VERDICT_DONE
                                                                  : VERDICT_TEST_FAILED;
}

static enum verdict call_on_wires(struct feed *feed, const word_list *words, struct error *err)
{
    if (!steering_prepare_call(feed, words->items[2], words->items + 3, words->count - 3, err) ||
        !feed_call(feed, err))
        return VERDICT_FAULT;
    if (steering_succeeded(feed, err))
        return VERDICT_DONE;
    notes_say(&messages_notes, "%.200s failed: %s", words->items[2], err->text);
    return VERDICT_TEST_FAILED;
}

static enum verdict call_actuator(const struct invocation *call, struct error *err)
{
    struct origin *origin = open_source(call, err);
    enum verdict verdict = !origin ? VERDICT_FAULT
                           : origin->feed
                               ? call_on_wires(origin->feed, &call->arguments, err)
                               : call_on_fleet(nodes_fleet(origin), &call->arguments, err);

    origin_close(origin);
    return verdict;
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
