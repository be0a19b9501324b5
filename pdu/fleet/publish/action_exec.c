#include "pdu/fleet/publish/action_exec.h"

#include <string.h>

#include "pdu/client/steering.h"

enum { ACTION_CHANNEL = 2 };

word_list action_exec_list_offers(const struct permits *permits, const struct probes *probes)
{
    word_list names = { 0 };

    for (size_t i = 0; i < probes_entry_count(probes); i++) {
        const struct probe *probe = probes_entry(probes, i);

        if ((probe->kind == PROBE_ACTUATOR || probe->kind == PROBE_OUTPUT) &&
            !probes_is_gone(probes, i) && permits_offer(permits, probe->name))
            words_add(&names, probe->name);
    }
    return names;
}

/* Only the very name that is offered will do: a loose one could mean something that is not. */
static const struct probe *find_offered(const struct feed *feed, const char *name,
                                        enum probe_kind kind, struct error *err)
{
    for (size_t i = 0; i < probes_entry_count(feed->probes); i++) {
        const struct probe *probe = probes_entry(feed->probes, i);

        if (probe->kind == kind && !probes_is_gone(feed->probes, i) &&
            strcmp(probe->name, name) == 0)
            return probe;
    }
    error_set(err, "the node has no such %s now", kind == PROBE_OUTPUT ? "output" : "actuator");
    return NULL;
}

static bool set_output(struct feed *feed, const word_list *work, struct error *err)
{
    const struct probe *probe = find_offered(feed, work->items[1], PROBE_OUTPUT, err);

    if (!probe)
        return false;
    EMIT(feed_code(feed), OUTPUT, probe->id, strcmp(work->items[work->count - 1], "1") == 0);
    return feed_call(feed, err);
}

/* After some failures, such as its program's end, the actuator may have done its work. */
static enum outcome call_actuator(struct feed *feed, const word_list *work, struct error *err)
{
    if (!find_offered(feed, work->items[1], PROBE_ACTUATOR, err) ||
        !steering_prepare_call(feed, work->items[1], work->items + 2, work->count - 2, err))
        return OUTCOME_FAILURE;
    if (!feed_call(feed, err))
        return OUTCOME_UNKNOWN;
    if (steering_succeeded(feed, err))
        return OUTCOME_SUCCESS;
    return err->code == ERROR_NOT_DONE ? OUTCOME_FAILURE : OUTCOME_UNKNOWN;
}

static bool set_level(struct feed *feed, const word_list *work, struct error *err)
{
    unsigned level = 0;

    return steering_parse_level(work->items[2], &level, err) &&
           steering_set_level(feed, work->items[1], level, err);
}

/* On a channel of its own, so that a fault does not end the measurement. */
enum outcome action_exec_perform(struct feed *measuring, const word_list *work, struct error *err)
{
    if (measuring->info.kind != SOURCE_LIVE) {
        error_set(err, "the node's source has nothing to act on");
        return OUTCOME_FAILURE;
    }

    struct feed_source source = { .name = "",
                                  .beside = measuring,
                                  .from = measuring->status.cursor };
    struct feed *feed = feed_open(measuring->master, ACTION_CHANNEL, &source, NULL,
                                  (struct feed_listener){ 0 }, err);
    enum outcome outcome = OUTCOME_FAILURE;

    if (feed && strcmp(work->items[0], "call") == 0)
        outcome = call_actuator(feed, work, err);
    else if (feed && (strcmp(work->items[0], "set") == 0 ? set_output : set_level)(feed, work, err))
        outcome = OUTCOME_SUCCESS;
    feed_close(feed);
    return outcome;
}
