#include "pdu/fleet/actions/group.h"

#include <string.h>

/* One node's actuator, and how early the preferences name it. */
struct target {
    char *name;
    size_t rank, place;
};

typedef ARRAY(struct target) target_list;

static size_t rank_of(const char *actuator, const word_list *preferences)
{
    size_t node = strcspn(actuator, "/");
    const char *dot = strrchr(actuator + node, '.');
    size_t rank = 2 * preferences->count;

    for (size_t i = preferences->count; i-- > 0;) {
        const char *preference = preferences->items[i];

        if (strcspn(preference, "/") != node || strncmp(preference, actuator, node) != 0)
            continue;
        if (!preference[node] || !dot ||
            strncmp(preference, actuator, (size_t)(dot + 1 - actuator)) == 0)
            rank = i;
        else if (rank >= preferences->count)
            rank = preferences->count + i;
    }
    return rank;
}

static int compare_targets(const void *first, const void *second)
{
    const struct target *a = first;
    const struct target *b = second;

    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->place, b->place);
}

/* What the live nodes offer that matches, the preferred first. */
static target_list find_targets(const struct fleet *fleet, const char *pattern,
                                const word_list *preferences)
{
    target_list targets = { 0 };

    for (size_t i = 0; i < fleet_node_count(fleet); i++) {
        const struct node *node = fleet_node(fleet, i);

        for (size_t k = 0; !node->stale && k < node->offers.count; k++) {
            char *name = memory_format("%s/%s", node->name, node->offers.items[k]);

            if (fleet_matches(fleet, pattern, name))
                ARRAY_PUSH(targets, { name, rank_of(name, preferences), targets.count });
            else
                free(name);
        }
    }
    if (targets.count > 0)
        qsort(targets.items, targets.count, sizeof *targets.items, compare_targets);
    return targets;
}

bool group_check_name(const char *name, struct error *err)
{
    return strchr(name, '/') || FAIL(err, "\"%.100s\" names no node; write NODE/NAME", name);
}

static enum outcome ask_target(struct action_client *client, const struct action_request *request,
                               const char *name)
{
    char *node = memory_slice(name, strcspn(name, "/"));
    word_list words = { 0 };
    struct action_result result = { .outcome = OUTCOME_FAILURE };

    words_add(&words, request->verb);
    words_add(&words, name + strlen(node) + 1);
    words_add_all(&words, &request->values);
    if (address_check_name(node, &result.reason))
        result = request->count ? action_client_ask_member(client, node, &words)
                                : action_client_ask(client, node, &words);
    if (result.outcome != OUTCOME_SUCCESS && result.outcome != OUTCOME_FENCED)
        notes_say(client->notes, "%s %.200s: %s", request->verb, name, result.reason.text);
    words_free(&words);
    free(node);
    return result.outcome;
}

enum outcome group_act(struct action_client *client, const struct fleet *fleet,
                       const struct action_request *request)
{
    target_list targets = { 0 };
    enum outcome last = OUTCOME_FAILURE;
    size_t succeeded = 0;
    size_t spent = 0;

    if (strpbrk(request->name, "@*?"))
        targets = find_targets(fleet, request->name, &request->preferences);
    else
        ARRAY_PUSH(targets, { .name = memory_text(request->name) });
    if (targets.count == 0)
        notes_say(client->notes, "%s %.200s: no live node offers that", request->verb,
                  request->name);

    size_t count = request->count ? request->count : MAX(targets.count, 1);

    for (size_t i = 0; i < targets.count && spent < count && last != OUTCOME_FENCED; i++) {
        last = ask_target(client, request, targets.items[i].name);
        succeeded += last == OUTCOME_SUCCESS;
        spent += last != OUTCOME_FAILURE;
    }
    for (size_t i = 0; i < targets.count; i++)
        free(targets.items[i].name);
    free(targets.items);
    return last == OUTCOME_FENCED ? last : succeeded == count ? OUTCOME_SUCCESS : OUTCOME_FAILURE;
}

/* Every node is asked, whatever the others answer. */
bool group_set_level(const struct fleet *fleet, const char *probes, const char *level,
                     struct error *err)
{
    if (!group_check_name(probes, err))
        return false;

    char *nodes = memory_slice(probes, strcspn(probes, "/"));
    word_list words = { 0 };
    bool any = false;
    bool ok = true;

    words_add(&words, "level");
    words_add(&words, probes + strlen(nodes) + 1);
    words_add(&words, level);
    for (size_t i = 0; i < fleet_node_count(fleet); i++) {
        const struct node *node = fleet_node(fleet, i);

        if (node->source && (!node->stale || node->heard_ns == 0) &&
            fleet_matches(fleet, nodes, node->name)) {
            any = true;
            ok &= action_client_request(fleet_broker(fleet), node->name, &words,
                                        ok ? err : &(struct error){ 0 });
        }
    }
    if (!any)
        error_set(err, "no live node matches \"%.100s\"; \"pdu nodes\" lists them", nodes);
    words_free(&words);
    free(nodes);
    return any && ok;
}
