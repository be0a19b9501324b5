/* --start and --for. */
#pragma once

#include "pdu/client/feed.h"
#include "pdu/client/programs.h"

/* Counts from the feed's cursor. Either text may be NULL. */
bool time_range_parse(const struct feed *feed, const char *start, const char *length,
                      struct time_range *out, struct error *err);
