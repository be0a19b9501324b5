/* Acting on instrumented programs: their actuators, and their probes' information levels. */
#pragma once

#include "pdu/client/feed.h"

/* `name` may be loose. Adds the CALL to the feed's next request. */
bool steering_prepare_call(struct feed *feed, const char *name, char *const *words, size_t count,
                           struct error *err);
/* Once that request is done: whether the actuator succeeded; else *err says why not. */
bool steering_succeeded(const struct feed *feed, struct error *err);

bool steering_parse_level(const char *text, unsigned *level, struct error *err);
/* `probes` is a name or a pattern. It fails unless some probe is meant. */
bool steering_set_level(struct feed *feed, const char *probes, unsigned level, struct error *err);
