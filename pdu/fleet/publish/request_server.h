/*
 * Answers the requests that come to a node. A request is a line of words:
 *
 *   who                                          is anybody there?
 *   level PATTERN LEVEL                          set an information level
 *   act AUTHOR NUMBER TOKEN WHAT VERB NAME ...   `call` an actuator, or `set` an output
 *
 * The answer is an outcome's name, and a reason after it. A thread of its own talks to the servers
 * and keeps the action log; the work itself is done by the main thread, which has the link to the
 * DCU.
 */
#pragma once

#include "base/words.h"
#include "pdu/fleet/actions/action_log.h"
#include "pdu/fleet/publish/ownership.h"

struct request_server;

/* What the node permits. It is borrowed. */
struct permits {
    word_list offers; /* patterns of actuators and outputs */
    bool levels;
};

bool permits_offer(const struct permits *permits, const char *name);

/* It answers only while the name is surely the node's. */
struct request_server *request_server_new(struct broker *broker, const char *node,
                                          const struct ownership *ownership,
                                          const struct permits *permits);
void request_server_free(struct request_server *server);

/* The permitted work that is waiting, from its verb on; or NULL. It holds until it is finished. */
const word_list *request_server_work(struct request_server *server);
/* With success, failure or unknown. */
void request_server_finish(struct request_server *server, enum outcome outcome, const char *reason);
