#include "pdu/lang/builtins/remote.h"

#include "pdu/fleet/actions/group.h"
#include "pdu/lang/runtime/replica.h"
#include "pdu/lang/vm/show.h"
#include "pdu/measure/nodes.h"

/* Adds a value, or each of a list's, as print shows it; a time in seconds. */
static bool add_values(struct call *call, size_t index, word_list *words)
{
    size_t count = 0;
    const struct datum *items = call_items(call, index, &count);
    bool sound = true;

    for (size_t i = 0; sound && i < count && items[i].type != TYPE_UNSET; i++) {
        struct buffer word = { 0 };

        sound = show_datum(&word, scale_in_seconds(&call->runtime->scale, items[i]),
                           &call->runtime->scale, call->err);
        words_add(words, buffer_text(&word));
        buffer_free(&word);
    }
    return sound;
}

static bool conclude(struct call *call, enum outcome outcome)
{
    return outcome == OUTCOME_FENCED ? replica_step_down(call->runtime->replica, call->err)
                                     : call_gives(call, DATUM_TRUTH(outcome == OUTCOME_SUCCESS));
}

static const char *name_of(struct call *call)
{
    const struct signal *name = signals_of(call->runtime->signals, call->args[0], call->err);
    bool sound = name &&
                 (nodes_fleet(call->runtime->origin) ||
                  FAIL(call->err, "%s needs a fleet as the source", call->builtin->name)) &&
                 group_check_name(name->text, call->err);

    return sound ? name->text : NULL;
}

/* It frees the summons's lists. What a replaced replica did at its start is not done again. */
static bool act(struct call *call, struct summons summons, bool sound)
{
    struct replica *replica = call->runtime->replica;
    const struct host *host = &call->runtime->settings.host;

    summons.name = sound ? name_of(call) : NULL;
    if (summons.name && host->flush)
        host->flush(host->context);
    sound = summons.name &&
            conclude(call, replica_is_resuming(replica)
                               ? OUTCOME_SUCCESS
                               : group_act(replica_caller(replica),
                                           nodes_fleet(call->runtime->origin), &summons));
    words_free(&summons.values);
    words_free(&summons.preferences);
    return sound;
}

bool remote_call(struct call *call)
{
    struct summons summons = { .verb = "call" };
    bool sound = add_values(call, 1, &summons.values);

    return act(call, summons, sound);
}

bool remote_set(struct call *call, bool high)
{
    struct summons summons = { .verb = "set" };

    words_add(&summons.values, high ? "1" : "0");
    return act(call, summons, true);
}

BUILTIN(call_group)
{
    struct summons summons = { .verb = "call" };
    i128 count = 1;
    bool sound = (call->args[2].type == TYPE_UNSET ||
                  (datum_to_whole(call->args[2], &count) && count >= 1 && count <= UINT32_MAX) ||
                  FAIL(call->err, "count: says how many members are to act: 1, 2 or so on")) &&
                 add_values(call, 1, &summons.values) && add_values(call, 3, &summons.preferences);

    summons.count = (size_t)count;
    return act(call, summons, sound);
}

bool remote_set_level(struct call *call, const char *level)
{
    const char *name = name_of(call);

    if (!name)
        return false;
    call->result =
        DATUM_TRUTH(group_set_level(nodes_fleet(call->runtime->origin), name, level, call->err));
    if (!call->result.truth)
        notes_say(call->runtime->settings.host.notes, "set_level: %s", call->err->text);
    return true;
}

static bool spell_command(struct call *call, word_list *words)
{
    words_add(words, call->builtin->name);
    return add_values(call, 0, words);
}

bool remote_claim(struct call *call, bool *sound)
{
    struct runtime *runtime = call->runtime;
    struct fate fate = { .outcome = OUTCOME_SUCCESS };
    word_list words = { 0 };

    if (!runtime->settings.replica)
        return true;
    *sound = spell_command(call, &words);
    if (*sound && !replica_is_resuming(runtime->replica))
        fate = caller_claim(replica_caller(runtime->replica), &words);
    if (fate.outcome == OUTCOME_UNKNOWN)
        notes_say(runtime->settings.host.notes, "%s", fate.reason.text);
    if (*sound && fate.outcome != OUTCOME_CLAIMED)
        *sound = conclude(call, fate.outcome);
    runtime->child.claim = fate.revision;
    words_free(&words);
    return fate.outcome == OUTCOME_CLAIMED;
}

void remote_settle(struct call *call, bool success)
{
    struct runtime *runtime = call->runtime;
    struct fate fate = { .outcome = success ? OUTCOME_SUCCESS : OUTCOME_FAILURE,
                         .revision = runtime->child.claim };
    word_list words = { 0 };

    if (!success)
        error_set(&fate.reason, "the command failed");
    if (runtime->settings.replica && spell_command(call, &words))
        caller_settle(replica_caller(runtime->replica), &words, &fate);
    words_free(&words);
}
