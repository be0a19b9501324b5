/* Finds a text state that a file has not shown yet, by reading the file ahead on a spare channel.
 */
#pragma once

#include "pdu/client/feed.h"

/* A scope's `search`, whose context is its feed. */
bool name_search(void *feed, struct value_names *names, const char *text, struct error *err);
