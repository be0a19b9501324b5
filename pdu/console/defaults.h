/* What the console shows of a source that suggests nothing, before any setup. */
#pragma once

#include "signals-lib/display.h"
#include "signals-lib/probes.h"

/* A display of the source's first probes, for the caller to free. */
struct display defaults_display(const struct probes *probes, enum display_kind kind);
