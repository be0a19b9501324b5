/*
 * The side that wants things done. It numbers its actions, so a replica that takes over from an
 * earlier state comes to the same ids, and gets the outcomes in the action log in place of doing
 * again.
 */
#pragma once

#include "base/words.h"
#include "pdu/fleet/actions/action_log.h"
#include "pdu/fleet/actions/lease.h"

/* It owns nothing. */
struct action_client {
    struct broker *broker;
    const char *author;
    struct lease *lease; /* or NULL */
    uint64_t number;     /* of its last action */
    const struct notes *notes;
};

/*
 * Has a node do it. `words` are `call` or `set`, the name on that node, and any values. The outcome
 * is success; failure, after which it will never be begun; unknown; or fenced.
 */
struct action_result action_client_ask(struct action_client *client, const char *node,
                                       const word_list *words);
/* The same for a member of a group, for which another member may have done it before. */
struct action_result action_client_ask_member(struct action_client *client, const char *node,
                                              const word_list *words);
/* The same for what the caller does itself: it does so if this gives OUTCOME_CLAIMED, and settles.
 */
struct action_result action_client_claim(struct action_client *client, const word_list *words);
void action_client_settle(struct action_client *client, const word_list *words,
                          const struct action_result *result);

/* A request that is no action, and may be repeated. */
bool action_client_request(struct broker *broker, const char *node, const word_list *words,
                           struct error *err);
