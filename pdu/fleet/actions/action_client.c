#include "pdu/fleet/actions/action_client.h"

#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "pdu/os/interrupt.h"

enum { SENDINGS = 2, LOOK_MS = 100 };

#define ANSWER_NS NS_PER_S        /* after which it is sent again, and then called off */
#define OUTCOME_NS (4 * NS_PER_S) /* for one that has been claimed */

static struct action_result send_words(struct broker *broker, const char *node,
                                       struct buffer *request, const word_list *words,
                                       uint64_t wait_ns)
{
    char *topic = memory_format("ask.%s", node);
    struct buffer answer = { 0 };
    struct action_result result = { .outcome = OUTCOME_NONE };

    for (size_t i = 0; i < words->count; i++)
        words_quote(request, words->items[i]);
    if (broker_ask(broker, topic, buffer_text(request), wait_ns, &answer, &result.reason) !=
        BROKER_DONE)
        error_set(&result.reason, "the node does not answer");
    for (enum outcome i = 0; i < OUTCOME_CLAIMED; i++) {
        if (text_starts_with(buffer_text(&answer), label_printf("%s ", outcome_names[i]).text)) {
            result.outcome = i;
            error_set(&result.reason, "%s", strchr(buffer_text(&answer), ' ') + 1);
        }
    }
    buffer_free(&answer);
    buffer_free(request);
    free(topic);
    return result;
}

bool action_client_request(struct broker *broker, const char *node, const word_list *words,
                           struct error *err)
{
    struct action_result result =
        send_words(broker, node, &(struct buffer){ 0 }, words, SENDINGS * ANSWER_NS);

    return result.outcome == OUTCOME_SUCCESS || FAIL(err, "%s: %s", node, result.reason.text);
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

static struct logged_action action_of(const struct action_client *client, const char *what)
{
    return (struct logged_action){ client->author, client->number,
                                   client->lease ? lease_token(client->lease) : 0, what };
}

static bool is_fenced(const struct action_client *client)
{
    return client->lease && !lease_confirm(client->lease);
}

/* One that a node has claimed may still be under way. */
static struct action_result conclude(const struct action_client *client,
                                     const struct logged_action *action,
                                     struct action_result result, uint64_t wait_ns)
{
    uint64_t until_ns = clock_now_ns() + wait_ns;

    while (result.outcome == OUTCOME_UNKNOWN && clock_now_ns() < until_ns &&
           !interrupt_is_pending()) {
        poll(NULL, 0, LOOK_MS);
        result = action_log_read(client->broker, action);
    }
    if (result.outcome == OUTCOME_NONE || result.outcome == OUTCOME_UNKNOWN) {
        result.outcome = OUTCOME_UNKNOWN;
        error_set(&result.reason,
                  "the outcome of action %s.%" PRIu64 " (%.200s) is unknown; it is not repeated",
                  action->author, action->number, action->what);
    }
    return result;
}

static struct action_result send_action(struct action_client *client,
                                        const struct logged_action *action, const char *node,
                                        const word_list *words)
{
    struct action_result result = { .outcome = OUTCOME_NONE };

    for (int i = 0; i < SENDINGS && result.outcome == OUTCOME_NONE; i++) {
        struct buffer request = { 0 };

        buffer_printf(&request, "act %s %" PRIu64 " %" PRIu64, action->author, action->number,
                      action->token);
        words_quote(&request, action->what);
        result = send_words(client->broker, node, &request, words, ANSWER_NS);
    }
    if (result.outcome != OUTCOME_NONE)
        return result;

    /* If we claim it ourselves, a node that was only slow will find that it is too late. */
    result = action_log_claim(client->broker, action);
    if (result.outcome == OUTCOME_CLAIMED) {
        result.outcome = OUTCOME_FAILURE;
        error_set(&result.reason, "the node did not answer, and the action was called off");
        action_log_settle(client->broker, action, &result);
    }
    return result;
}

/* With no node, it is only claimed. Ids that a predecessor used for other things are passed over.
 */
static struct action_result undertake(struct action_client *client, const char *node, bool in_group,
                                      const word_list *words)
{
    char *what = describe(node, in_group, words);
    struct action_result result = { .outcome = OUTCOME_OTHER };

    while (result.outcome == OUTCOME_OTHER) {
        client->number++;

        struct logged_action action = action_of(client, what);

        result = is_fenced(client) ? (struct action_result){ .outcome = OUTCOME_FENCED }
                                   : action_log_read(client->broker, &action);
        if (result.outcome == OUTCOME_SUCCESS || result.outcome == OUTCOME_FAILURE)
            notes_say(client->notes, "action %s.%" PRIu64 " (%.200s) was done before, with %s",
                      action.author, action.number, what, outcome_names[result.outcome]);
        if (result.outcome == OUTCOME_NONE)
            result = node ? send_action(client, &action, node, words)
                          : action_log_claim(client->broker, &action);
        result = conclude(client, &action, result, node ? OUTCOME_NS : 0);
    }
    free(what);
    return result;
}

struct action_result action_client_ask(struct action_client *client, const char *node,
                                       const word_list *words)
{
    return undertake(client, node, false, words);
}

struct action_result action_client_ask_member(struct action_client *client, const char *node,
                                              const word_list *words)
{
    return undertake(client, node, true, words);
}

struct action_result action_client_claim(struct action_client *client, const word_list *words)
{
    return undertake(client, NULL, false, words);
}

void action_client_settle(struct action_client *client, const word_list *words,
                          const struct action_result *result)
{
    char *what = describe(NULL, false, words);
    struct logged_action action = action_of(client, what);

    action_log_settle(client->broker, &action, result);
    free(what);
}
