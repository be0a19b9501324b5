#include "pdu/lang/builtins/remote.h"

#include "pdu/fleet/actions/group.h"
#include "pdu/lang/runtime/replica.h"
#include "pdu/lang/vm/show.h"
#include "pdu/measure/nodes.h"

/* Adds a value, or each of a list's, as print shows it; a time in seconds. */
static bool add_values(struct call *call, size_t index, word_list *words)
{
    size_t count = 0;
    const struct value *items = call_items(call, index, &count);
    bool ok = true;

    for (size_t i = 0; ok && i < count && items[i].type != TYPE_UNSET; i++) {
        struct buffer word = { 0 };

        ok = show_value(&word, scale_in_seconds(&call->runtime->scale, items[i]),
                        &call->runtime->scale, call->err);
        words_add(words, buffer_text(&word));
        buffer_free(&word);
    }
    return ok;
}

static bool conclude(struct call *call, enum outcome outcome)
{
    return outcome == OUTCOME_FENCED ? replica_step_down(call->runtime->replica, call->err)
                                     : call_gives(call, VALUE_TRUTH(outcome == OUTCOME_SUCCESS));
}

static const char *name_of(struct call *call)
{
    const struct signal *name = signals_of(call->runtime->signals, call->args[0], call->err);
    bool ok = name &&
              (nodes_fleet(call->runtime->origin) ||
               FAIL(call->err, "%s needs a fleet as the source", call->builtin->name)) &&
              group_check_name(name->text, call->err);

    return ok ? name->text : NULL;
}

/* It frees the request's lists. What a replaced replica did at its start is not done again. */
static bool act(struct call *call, struct action_request request, bool ok)
{
    struct replica *replica = call->runtime->replica;
    const struct host *host = &call->runtime->settings.host;

    request.name = ok ? name_of(call) : NULL;
    if (request.name && host->flush)
        host->flush(host->context);
    ok = request.name &&
         conclude(call, replica_is_resuming(replica)
                            ? OUTCOME_SUCCESS
                            : group_act(replica_action_client(replica),
                                        nodes_fleet(call->runtime->origin), &request));
    words_free(&request.values);
    words_free(&request.preferences);
    return ok;
}

bool remote_call(struct call *call)
{
    struct action_request request = { .verb = "call" };
    bool ok = add_values(call, 1, &request.values);

    return act(call, request, ok);
}

bool remote_set(struct call *call, bool high)
{
    struct action_request request = { .verb = "set" };

    words_add(&request.values, high ? "1" : "0");
    return act(call, request, true);
}

BUILTIN(call_group)
{
    struct action_request request = { .verb = "call" };
    i128 count = 1;
    bool ok = (call->args[2].type == TYPE_UNSET ||
               (value_to_whole(call->args[2], &count) && count >= 1 && count <= UINT32_MAX) ||
               FAIL(call->err, "count: says how many members are to act: 1, 2 or so on")) &&
              add_values(call, 1, &request.values) && add_values(call, 3, &request.preferences);

    request.count = (size_t)count;
    return act(call, request, ok);
}

bool remote_set_level(struct call *call, const char *level)
{
    const char *name = name_of(call);

    if (!name)
        return false;
    call->result =
        VALUE_TRUTH(group_set_level(nodes_fleet(call->runtime->origin), name, level, call->err));
    if (!call->result.truth)
        notes_say(call->runtime->settings.host.notes, "set_level: %s", call->err->text);
    return true;
}

static bool spell_command(struct call *call, word_list *words)
{
    words_add(words, call->builtin->name);
    return add_values(call, 0, words);
}

bool remote_claim(struct call *call, bool *ok)
{
    struct runtime *runtime = call->runtime;
    struct action_result result = { .outcome = OUTCOME_SUCCESS };
    word_list words = { 0 };

    if (!runtime->settings.replica)
        return true;
    *ok = spell_command(call, &words);
    if (*ok && !replica_is_resuming(runtime->replica))
        result = action_client_claim(replica_action_client(runtime->replica), &words);
    if (result.outcome == OUTCOME_UNKNOWN)
        notes_say(runtime->settings.host.notes, "%s", result.reason.text);
    if (*ok && result.outcome != OUTCOME_CLAIMED)
        *ok = conclude(call, result.outcome);
    runtime->child.claim = result.revision;
    words_free(&words);
    return result.outcome == OUTCOME_CLAIMED;
}

void remote_settle(struct call *call, bool success)
{
    struct runtime *runtime = call->runtime;
    struct action_result result = { .outcome = success ? OUTCOME_SUCCESS : OUTCOME_FAILURE,
                                    .revision = runtime->child.claim };
    word_list words = { 0 };

    if (!success)
        error_set(&result.reason, "the command failed");
    if (runtime->settings.replica && spell_command(call, &words))
        action_client_settle(replica_action_client(runtime->replica), &words, &result);
    words_free(&words);
}
