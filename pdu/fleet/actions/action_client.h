/*
 * The side that wants things done. It numbers its actions, so a replica that takes over from an
 * earlier state comes to the same ids, and gets the outcomes in the ledger in place of doing again.
 */
#pragma once

#include "base/words.h"
#include "pdu/fleet/actions/action_log.h"
#include "pdu/fleet/actions/lease.h"

/* It owns nothing. */
struct caller {
    struct bus *bus;
    const char *author;
    struct lease *lease; /* or NULL */
    uint64_t number;     /* of its last action */
    const struct notes *notes;
};

/*
 * Has a node do it. `words` are `call` or `set`, the name on that node, and any values. The outcome
 * is success; failure, after which it will never be begun; unknown; or fenced.
 */
struct fate caller_ask(struct caller *caller, const char *node, const word_list *words);
/* The same for a member of a group, for which another member may have done it before. */
struct fate caller_ask_member(struct caller *caller, const char *node, const word_list *words);
/* The same for what the caller does itself: it does so if this gives OUTCOME_CLAIMED, and settles.
 */
struct fate caller_claim(struct caller *caller, const word_list *words);
void caller_settle(struct caller *caller, const word_list *words, const struct fate *fate);

/* A request that is no action, and may be repeated. */
bool caller_request(struct bus *bus, const char *node, const word_list *words, struct error *err);
