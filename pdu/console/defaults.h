/* What the console shows of a source that suggests nothing, before any setup. */
#pragma once

#include "signals-lib/display.h"
#include "signals-lib/probes.h"

/* A display of the source's first probes, or where that matters, of the `lively` ones, if any. */
struct display defaults_display(const struct probes *probes, const word_list *lively,
                                enum display_kind kind);
