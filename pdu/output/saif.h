/* The switching activity of a whole run as SAIF 2.0, which power tools read. */
#pragma once

#include "signals-lib/plan.h"

struct saif;

/* Fails at once if the file cannot be made, or ticks are no lengths of time. */
struct saif *saif_new(const char *path, bool force, const struct timebase *base, struct error *err);
/* Unless it was finished, no file is left. */
void saif_free(struct saif *saif);

/* Records of toggles. Their plan is borrowed until the end. */
void saif_take(struct saif *saif, const struct plan *plan, const struct record *record);
bool saif_finish(struct saif *saif, struct error *err);
