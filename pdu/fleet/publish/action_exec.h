/* A publisher's part in requests: it says what the node offers, and does what has been permitted.
 */
#pragma once

#include "pdu/client/feed.h"
#include "pdu/fleet/publish/request_server.h"
#include "pdu/output/output.h"

/* All of it is borrowed. */
struct action_exec {
    struct request_server *server;
    const struct permits *permits;
    struct output *publisher;
    size_t entries_seen; /* of the catalogue; 0 to start with */
};

/* Between batches, while the link is free. */
void action_exec_run(struct action_exec *exec, struct feed *feed);
