/* Acting on what is measured: on a DCU's own source, or on a fleet's nodes. */
#pragma once

#include "pdu/measure/origin.h"

/* `probes` is a name or a pattern, and `level` one of LEVEL_NAMES. Some probe must be meant. */
bool actions_set_level(struct origin *origin, const char *probes, const char *level,
                       struct error *err);
