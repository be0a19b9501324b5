#include "pdu/fleet/publish/request_server.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "pdu/fleet/address.h"
#include "pdu/os/worker.h"

enum { AUTHOR = 1, NUMBER, TOKEN, WHAT, VERB, NAME };

#define LISTEN_NS (100 * NS_PER_MS)
#define NOT_UNDERSTOOD "the node does not understand the request; install one release on both"

struct request_server {
    struct broker *broker;
    char *topic;
    const struct ownership *ownership;
    const struct permits *permits;
    struct worker worker;

    /* Under the worker's lock. */
    word_list work; /* borrowed from the request; empty while there is none */
    struct action_result *result;
};

bool permits_offer(const struct permits *permits, const char *name)
{
    for (size_t i = 0; i < permits->offers.count; i++)
        if (strcmp(permits->offers.items[i], name) == 0 ||
            text_matches(permits->offers.items[i], name))
            return true;
    return false;
}

static struct action_result refuse(const char *reason)
{
    struct action_result result = { .outcome = OUTCOME_FAILURE };

    error_set(&result.reason, "%s", reason);
    return result;
}

/* The main thread never leaves work half done, so what it has not finished, it has not begun. */
static void have_done(struct request_server *server, const word_list *words, size_t verb,
                      struct action_result *result)
{
    result->outcome = OUTCOME_FAILURE;
    error_set(&result->reason, "the node was stopping");
    worker_lock(&server->worker);
    server->work = (word_list){ .items = words->items + verb, .count = words->count - verb };
    server->result = result;
    while (server->work.count > 0 && !server->worker.stopping)
        worker_wait(&server->worker, clock_now_ns() + NS_PER_S);
    server->work = (word_list){ 0 };
    worker_unlock(&server->worker, false);
}

static struct action_result act(struct request_server *server, const word_list *words)
{
    struct logged_action action = { .author = words->items[AUTHOR], .what = words->items[WHAT] };
    struct error err;

    if (!address_check_name(action.author, &err) ||
        !units_parse_whole(words->items[NUMBER], 0, UINT64_MAX, &action.number, &err) ||
        !units_parse_whole(words->items[TOKEN], 0, UINT64_MAX, &action.token, &err) ||
        strchr(action.what, '\n') || !text_is_one_of(words->items[VERB], "call set"))
        return refuse(NOT_UNDERSTOOD);
    if (!permits_offer(server->permits, words->items[NAME]))
        return refuse("the node does not offer that; start its publisher with --offer");

    struct action_result result = action_log_claim(server->broker, &action);

    if (result.outcome == OUTCOME_CLAIMED) {
        have_done(server, words, VERB, &result);
        action_log_settle(server->broker, &action, &result);
    }
    return result;
}

static struct action_result obey(struct request_server *server, const word_list *words)
{
    const char *verb = words->count > 0 ? words->items[0] : "";
    struct action_result result = { .outcome = OUTCOME_SUCCESS };

    if (strcmp(verb, "act") == 0 && words->count > NAME)
        return act(server, words);
    if (strcmp(verb, "level") == 0 && words->count == 3 && !server->permits->levels)
        return refuse("the node does not allow that; start its publisher with --allow-levels");
    if (strcmp(verb, "level") == 0 && words->count == 3)
        have_done(server, words, 0, &result);
    else if (strcmp(verb, "who") != 0)
        return refuse(NOT_UNDERSTOOD);
    return result;
}

static bool attend(void *context)
{
    struct request_server *server = context;
    struct buffer text = { 0 };
    word_list words = { 0 };
    struct error err;
    enum broker_result result =
        ownership_is_sure(server->ownership)
            ? broker_serve(server->broker, server->topic, LISTEN_NS, &text, &err)
            : BROKER_AWAY;

    /* The process may have been frozen while it waited. */
    if (result == BROKER_DONE && ownership_is_sure(server->ownership)) {
        struct action_result done =
            words_split(buffer_text(&text), &words, &err) ? obey(server, &words) : refuse(err.text);

        text.size = 0;
        buffer_printf(&text, "%s %s", outcome_names[done.outcome], done.reason.text);
        broker_answer(server->broker, buffer_text(&text));
    } else if (result != BROKER_NOTHING) {
        worker_rest(&server->worker, LISTEN_NS);
    }
    words_free(&words);
    buffer_free(&text);
    return result != BROKER_REFUSED;
}

struct request_server *request_server_new(struct broker *broker, const char *node,
                                          const struct ownership *ownership,
                                          const struct permits *permits)
{
    struct request_server *server = NEW(struct request_server);

    *server = (struct request_server){ .broker = broker,
                                       .topic = memory_format("ask.%s", node),
                                       .ownership = ownership,
                                       .permits = permits };
    worker_start(&server->worker, attend, server);
    return server;
}

void request_server_free(struct request_server *server)
{
    if (!server)
        return;
    worker_stop(&server->worker);
    free(server->topic);
    free(server);
}

const word_list *request_server_work(struct request_server *server)
{
    worker_lock(&server->worker);

    bool waiting = server->work.count > 0;

    worker_unlock(&server->worker, false);
    return waiting ? &server->work : NULL;
}

void request_server_finish(struct request_server *server, enum outcome outcome, const char *reason)
{
    worker_lock(&server->worker);
    server->result->outcome = outcome;
    error_set(&server->result->reason, "%s", outcome == OUTCOME_SUCCESS ? "" : reason);
    server->work = (word_list){ 0 };
    worker_unlock(&server->worker, true);
}
