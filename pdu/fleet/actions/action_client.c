#include "pdu/fleet/actions/action_client.h"

#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "pdu/os/interrupt.h"

enum { SENDINGS = 2, LOOK_MS = 100 };

#define ANSWER_NS NS_PER_S        /* after which it is sent again, and then called off */
#define OUTCOME_NS (4 * NS_PER_S) /* for one that has been claimed */

static struct fate send_words(struct bus *bus, const char *node, struct buffer *request,
                              const word_list *words, uint64_t wait_ns)
{
    char *topic = memory_format("ask.%s", node);
    struct buffer answer = { 0 };
    struct fate fate = { .outcome = OUTCOME_NONE };

    for (size_t i = 0; i < words->count; i++)
        words_quote(request, words->items[i]);
    if (bus_ask(bus, topic, buffer_text(request), wait_ns, &answer, &fate.reason) != BUS_DONE)
        error_set(&fate.reason, "the node does not answer");
    for (enum outcome i = 0; i < OUTCOME_CLAIMED; i++) {
        if (text_starts_with(buffer_text(&answer), label_printf("%s ", outcome_names[i]).text)) {
            fate.outcome = i;
            error_set(&fate.reason, "%s", strchr(buffer_text(&answer), ' ') + 1);
        }
    }
    buffer_free(&answer);
    buffer_free(request);
    free(topic);
    return fate;
}

bool caller_request(struct bus *bus, const char *node, const word_list *words, struct error *err)
{
    struct fate fate = send_words(bus, node, &(struct buffer){ 0 }, words, SENDINGS * ANSWER_NS);

    return fate.outcome == OUTCOME_SUCCESS || FAIL(err, "%s: %s", node, fate.reason.text);
}

/* In a group, any member's doing it is the same: the node and the program are then left out. */
static char *describe(const char *node, bool in_group, const word_list *words)
{
    struct buffer line = { 0 };
    struct buffer safe = { 0 };

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const char *dot = in_group && i == 1 ? strrchr(word, '.') : NULL;
        char *full = node && !in_group && i == 1 ? memory_format("%s/%s", node, word) : NULL;

        words_quote(&line, full ? full : dot ? dot + 1 : word);
        free(full);
    }
    text_add_safe(&safe, buffer_text(&line), false);
    buffer_free(&line);
    return buffer_text(&safe);
}

static struct deed action_of(const struct caller *caller, const char *what)
{
    return (struct deed){ caller->author, caller->number,
                          caller->lease ? lease_token(caller->lease) : 0, what };
}

static bool is_fenced(const struct caller *caller)
{
    return caller->lease && !lease_confirm(caller->lease);
}

/* One that a node has claimed may still be under way. */
static struct fate conclude(const struct caller *caller, const struct deed *action,
                            struct fate fate, uint64_t wait_ns)
{
    uint64_t until_ns = clock_now_ns() + wait_ns;

    while (fate.outcome == OUTCOME_UNKNOWN && clock_now_ns() < until_ns &&
           !interrupt_is_pending()) {
        poll(NULL, 0, LOOK_MS);
        fate = deeds_read(caller->bus, action);
    }
    if (fate.outcome == OUTCOME_NONE || fate.outcome == OUTCOME_UNKNOWN) {
        fate.outcome = OUTCOME_UNKNOWN;
        error_set(&fate.reason,
                  "the outcome of action %s.%" PRIu64 " (%.200s) is unknown; it is not repeated",
                  action->author, action->number, action->what);
    }
    return fate;
}

static struct fate send_action(struct caller *caller, const struct deed *action, const char *node,
                               const word_list *words)
{
    struct fate fate = { .outcome = OUTCOME_NONE };

    for (int i = 0; i < SENDINGS && fate.outcome == OUTCOME_NONE; i++) {
        struct buffer request = { 0 };

        buffer_printf(&request, "act %s %" PRIu64 " %" PRIu64, action->author, action->number,
                      action->token);
        words_quote(&request, action->what);
        fate = send_words(caller->bus, node, &request, words, ANSWER_NS);
    }
    if (fate.outcome != OUTCOME_NONE)
        return fate;

    /* If we claim it ourselves, a node that was only slow will find that it is too late. */
    fate = deeds_claim(caller->bus, action);
    if (fate.outcome == OUTCOME_CLAIMED) {
        fate.outcome = OUTCOME_FAILURE;
        error_set(&fate.reason, "the node did not answer, and the action was called off");
        deeds_settle(caller->bus, action, &fate);
    }
    return fate;
}

/* With no node, it is only claimed. Ids that a predecessor used for other things are passed over.
 */
static struct fate undertake(struct caller *caller, const char *node, bool in_group,
                             const word_list *words)
{
    char *what = describe(node, in_group, words);
    struct fate fate = { .outcome = OUTCOME_OTHER };

    while (fate.outcome == OUTCOME_OTHER) {
        caller->number++;

        struct deed action = action_of(caller, what);

        fate = is_fenced(caller) ? (struct fate){ .outcome = OUTCOME_FENCED }
                                 : deeds_read(caller->bus, &action);
        if (fate.outcome == OUTCOME_SUCCESS || fate.outcome == OUTCOME_FAILURE)
            notes_say(caller->notes, "action %s.%" PRIu64 " (%.200s) was done before, with %s",
                      action.author, action.number, what, outcome_names[fate.outcome]);
        if (fate.outcome == OUTCOME_NONE)
            fate = node ? send_action(caller, &action, node, words)
                        : deeds_claim(caller->bus, &action);
        fate = conclude(caller, &action, fate, node ? OUTCOME_NS : 0);
    }
    free(what);
    return fate;
}

struct fate caller_ask(struct caller *caller, const char *node, const word_list *words)
{
    return undertake(caller, node, false, words);
}

struct fate caller_ask_member(struct caller *caller, const char *node, const word_list *words)
{
    return undertake(caller, node, true, words);
}

struct fate caller_claim(struct caller *caller, const word_list *words)
{
    return undertake(caller, NULL, false, words);
}

void caller_settle(struct caller *caller, const word_list *words, const struct fate *fate)
{
    char *what = describe(NULL, false, words);
    struct deed action = action_of(caller, what);

    deeds_settle(caller->bus, &action, fate);
    free(what);
}
