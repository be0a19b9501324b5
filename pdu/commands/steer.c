/* pdu level and pdu call: acting on instrumented programs from a shell. */
#include "pdu/commands/command.h"
#include "pdu/fleet/group.h"
#include "pdu/output/messages.h"
#include "pdu/steering.h"

static struct fleet *open_fleet(const struct invocation *call, struct error *err)
{
    const char *address = call->arguments.items[1];
    struct fleet *fleet = options_check_unwired(call, address, 0, err)
                              ? fleet_open(address, (struct fleet_start){ 0 }, &messages_notes, err)
                              : NULL;

    if (fleet && fleet_catch_up(fleet, err))
        return fleet;
    fleet_close(fleet);
    return NULL;
}

static enum verdict set_level_on_fleet(const struct invocation *call, struct error *err)
{
    char *const *words = call->arguments.items;
    size_t last = call->arguments.count - 1;
    struct fleet *fleet =
        steering_parse_level(words[last], &(unsigned){ 0 }, err) ? open_fleet(call, err) : NULL;
    bool sound = fleet != NULL;

    for (size_t i = 2; sound && i < last; i++)
        sound = group_set_level(fleet, words[i], words[last], err);
    fleet_close(fleet);
    return sound ? VERDICT_DONE : VERDICT_FAULT;
}

static enum verdict call_on_fleet(const struct invocation *call, struct error *err)
{
    char **words = call->arguments.items;
    struct fleet *fleet = group_check_name(words[2], err) ? open_fleet(call, err) : NULL;

    if (!fleet)
        return VERDICT_FAULT;

    struct label author = deeds_new_name();
    struct caller caller = { .bus = fleet_bus(fleet),
                             .author = author.text,
                             .notes = &messages_notes };
    struct summons summons = { .verb = "call",
                               .name = words[2],
                               .values = { .items = words + 3,
                                           .count = call->arguments.count - 3 } };
    enum outcome outcome = group_act(&caller, fleet, &summons);

    fleet_close(fleet);
    return outcome == OUTCOME_SUCCESS ? VERDICT_DONE : VERDICT_TEST_FAILED;
}

static enum verdict set_level(const struct invocation *call, struct error *err)
{
    if (address_is_fleet(call->arguments.items[1]))
        return set_level_on_fleet(call, err);

    char *const *words = call->arguments.items;
    size_t last = call->arguments.count - 1;
    struct master *master = NULL;
    unsigned level = 0;
    struct feed *feed = steering_parse_level(words[last], &level, err)
                            ? command_open(call, words[1], NULL, &master, err)
                            : NULL;
    bool sound = feed != NULL;

    for (size_t i = 2; sound && i < last; i++)
        sound = steering_set_level(feed, words[i], level, err);
    feed_close(feed);
    master_free(master);
    return sound ? VERDICT_DONE : VERDICT_FAULT;
}

static enum verdict call_actuator(const struct invocation *call, struct error *err)
{
    if (address_is_fleet(call->arguments.items[1]))
        return call_on_fleet(call, err);

    char *const *words = call->arguments.items;
    struct master *master = NULL;
    struct feed *feed = command_open(call, words[1], NULL, &master, err);
    enum verdict verdict = VERDICT_FAULT;

    if (feed && steering_prepare_call(feed, words[2], words + 3, call->arguments.count - 3, err) &&
        feed_call(feed, err))
        verdict = steering_succeeded(feed, err) ? VERDICT_DONE : VERDICT_TEST_FAILED;
    if (verdict == VERDICT_TEST_FAILED)
        notes_say(&messages_notes, "%.200s failed: %s", words[2], err->text);
    feed_close(feed);
    master_free(master);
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
