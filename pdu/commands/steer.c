/* pdu level and pdu call: acting on instrumented programs from a shell. */
#include "pdu/commands/command.h"
#include "pdu/output/messages.h"
#include "pdu/steering.h"

static enum verdict set_level(const struct invocation *call, struct error *err)
{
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
