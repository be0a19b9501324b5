#include "pdu/lang/builtins/actions.h"

#include "pdu/lang/runtime/replica.h"
#include "pdu/lang/vm/show.h"
#include "pdu/measure/actor.h"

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

static bool conclude(struct call *call, const char *name, enum acted acted)
{
    struct runtime *runtime = call->runtime;

    if (acted == ACTED_UNFIT)
        notes_say(runtime->settings.host.notes, "%s %.200s: %s", call->builtin->name, name,
                  call->err->text);
    return acted == ACTED_PENDING ? call_halts(call, HALT_AGAIN)
           : acted == ACTED_FENCED
               ? replica_step_down(runtime->replica, call->err)
               : acted != ACTED_FAULT && call_gives(call, VALUE_TRUTH(acted == ACTED_WELL));
}

/* A GPIO line is called by its number. */
static const char *name_of(struct call *call)
{
    struct signals *signals = call->runtime->signals;
    const struct signal *name =
        call->args[0].type == TYPE_WHOLE
            ? signals_get(signals, wide_label(call->args[0].whole).text, call->err)
            : signals_of(signals, call->args[0], call->err);

    return name ? name->text : NULL;
}

/* It frees the request's lists. What a replaced replica did at its start is not done again. */
static bool act(struct call *call, struct action_request request, bool ok)
{
    struct runtime *runtime = call->runtime;
    const struct host *host = &runtime->settings.host;

    request.name = ok ? name_of(call) : NULL;
    if (request.name && host->flush)
        host->flush(host->context);
    ok = request.name && conclude(call, request.name,
                                  replica_is_resuming(runtime->replica)
                                      ? ACTED_WELL
                                      : actor_act(runtime->actor, &request, call->err));
    words_free(&request.values);
    words_free(&request.preferences);
    return ok;
}

BUILTIN(call)
{
    struct action_request request = { .verb = "call" };
    bool ok = add_values(call, 1, &request.values);

    return act(call, request, ok);
}

BUILTIN(set)
{
    struct action_request request = { .verb = "set" };
    i128 level = call->args[1].type == TYPE_TRUTH && call->args[1].truth;

    if (call->args[1].type != TYPE_TRUTH &&
        (!value_to_whole(call->args[1], &level) || level < 0 || level > 1))
        return FAIL(call->err, "an output takes 0, 1, false or true");
    words_add(&request.values, level ? "1" : "0");
    return act(call, request, true);
}

BUILTIN(call_group)
{
    struct action_request request = { .verb = "call" };
    i128 count = 1;
    bool ok = (origin_can(call->runtime->origin, ORIGIN_FLEET) ||
               FAIL(call->err, "call_group needs a fleet as the source")) &&
              (call->args[2].type == TYPE_UNSET ||
               (value_to_whole(call->args[2], &count) && count >= 1 && count <= UINT32_MAX) ||
               FAIL(call->err, "count: says how many members are to act: 1, 2 or so on")) &&
              add_values(call, 1, &request.values) && add_values(call, 3, &request.preferences);

    request.count = (size_t)count;
    return act(call, request, ok);
}

BUILTIN(set_level)
{
    const char *name = name_of(call);

    return name && call_needs(call, 1, TYPE_STRING) &&
           conclude(
               call, name,
               actor_set_level(call->runtime->origin, name, call->args[1].string->text, call->err));
}

static bool spell_command(struct call *call, word_list *words)
{
    words_add(words, call->builtin->name);
    return add_values(call, 0, words);
}

bool actions_claim(struct call *call, bool *ok)
{
    struct runtime *runtime = call->runtime;
    enum acted acted = ACTED_WELL;
    word_list words = { 0 };

    if (!runtime->settings.replica)
        return true;
    *ok = spell_command(call, &words);
    if (*ok && !replica_is_resuming(runtime->replica))
        acted = actor_claim(runtime->actor, &words);
    if (*ok && acted != ACTED_PENDING)
        *ok = conclude(call, "", acted);
    words_free(&words);
    return acted == ACTED_PENDING;
}

void actions_settle(struct call *call, bool success)
{
    word_list words = { 0 };

    if (call->runtime->settings.replica && spell_command(call, &words))
        actor_settle(call->runtime->actor, &words, success);
    words_free(&words);
}
