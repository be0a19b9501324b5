/* --start and --for. */
#pragma once

#include "pdu/client/feed.h"
#include "pdu/client/programs.h"

/* Counts from the feed's cursor. Either text may be NULL. */
bool stretch_parse(const struct feed *feed, const char *start, const char *length,
                   struct stretch *out, struct error *err);
