/* Looking names up on one source: among its probes, and in the library. */
#pragma once

#include "signals-lib/library.h"
#include "signals-lib/probes.h"

/* What names and times mean. The library and the notes may be NULL. */
struct scope {
    const struct probes *probes;
    const struct library *library;
    struct timebase timebase;
    const struct notes *notes;
    bool growing; /* more probes may come */
    bool clocked; /* ticks are the cycles of --clock */
};

/* Whether a probe or a vector has exactly this name. */
bool scope_has_probe(const struct scope *scope, const char *name);
/* Whether a probe, a vector or a library signal has exactly this name. */
bool scope_has_name(const struct scope *scope, const char *name);
/* Whether `text` is a pattern: it has * or ? outside quotes, and is no probe's name. */
bool scope_is_pattern(const struct scope *scope, const char *text);
/* The one probe that `name` means, exactly or loosely; borrowed. */
const struct probe *scope_find_probe(const struct scope *scope, const char *name,
                                     struct error *err);
/* The companion, such as NAME.id, of the probe that `name` means; borrowed, and NULL for none. */
const struct probe *scope_find_companion(const struct scope *scope, const char *name,
                                         const char *suffix);
const struct probe *scope_find_output(const struct scope *scope, const char *name,
                                      struct error *err);
