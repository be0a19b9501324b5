/* A publisher's part in requests, which needs the link to its DCU. */
#pragma once

#include "pdu/client/feed.h"
#include "pdu/fleet/publish/request_server.h"

/* The actuators and outputs that are there and permitted, for the caller to free. */
word_list action_exec_list_offers(const struct permits *permits, const struct probes *probes);
/* Does a request server's work. Between batches, while the link is free. */
enum outcome action_exec_perform(struct feed *measuring, const word_list *work, struct error *err);
