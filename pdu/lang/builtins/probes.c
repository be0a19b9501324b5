/*
 * The built-ins that act on instrumented programs. Those come and go, so a name is looked up each
 * time, and a failure gives false and a note, and is no error of the measurement program.
 */
#include "pdu/client/steering.h"
#include "pdu/lang/builtins/remote.h"
#include "pdu/lang/runtime/state.h"
#include "pdu/lang/vm/show.h"
#include "pdu/measure/actions.h"

static const char *name_of(struct call *call)
{
    const struct signal *probe = signals_of(call->runtime->signals, call->args[0], call->err);

    return probe ? probe->text : NULL;
}

static bool give_outcome(struct call *call, const char *name, bool success)
{
    if (!success)
        notes_say(call->runtime->settings.host.notes, "%s %.200s: %s", call->builtin->name, name,
                  call->err->text);
    return call_gives(call, VALUE_TRUTH(success));
}

/* A time is given in seconds, so that the actuator need know no units. */
static bool list_words(struct call *call, word_list *words)
{
    const struct scale *scale = &call->runtime->scale;
    size_t count = 0;
    const struct value *items = call_items(call, 1, &count);
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        struct buffer word = { 0 };

        ok = show_value(&word, scale_in_seconds(scale, items[i]), scale, call->err);
        ARRAY_PUSH(*words, buffer_text(&word));
    }
    return ok;
}

/* While the actuator runs, this is called again and again, so that keys are still heard. */
static bool await_answer(struct call *call, const char *name)
{
    struct runtime *runtime = call->runtime;
    struct feed *feed = runtime->wires->feed;
    bool ok = master_pump(feed->master, call->err) && feed_poll(feed, call->err);

    if (ok && !feed_is_busy(feed) && feed->status.unfinished)
        feed_send(feed);
    runtime->calling = ok && feed_is_busy(feed);
    if (runtime->calling)
        return call_halts(call, HALT_AGAIN);
    return give_outcome(call, name, ok && steering_succeeded(feed, call->err));
}

BUILTIN(call)
{
    if (!call->runtime->wires)
        return remote_call(call);
    struct runtime *runtime = call->runtime;
    struct feed *feed = runtime->wires->feed;
    const char *name = name_of(call);
    word_list words = { 0 };

    if (name && runtime->calling)
        return await_answer(call, name);

    bool ok = name && list_words(call, &words) && feed_learn(feed, call->err);
    bool sent = ok && steering_prepare_call(feed, name, words.items, words.count, call->err);

    words_free(&words);
    if (!sent)
        return ok && give_outcome(call, name, false);
    feed_send(feed);
    return await_answer(call, name);
}

BUILTIN(set_level)
{
    const char *name = name_of(call);
    unsigned level = 0;

    if (!name || !call_needs(call, 1, TYPE_STRING) ||
        !steering_parse_level(call->args[1].string->text, &level, call->err))
        return false;
    if (!call->runtime->wires)
        return remote_set_level(call, call->args[1].string->text);

    struct feed *feed = call->runtime->wires->feed;

    return feed_learn(feed, call->err) &&
           give_outcome(call, name,
                        actions_set_level(call->runtime->origin, name, call->args[1].string->text,
                                          call->err));
}
