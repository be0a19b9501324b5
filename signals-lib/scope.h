/* Looking names up on one source: among its probes, and in the library. */
#pragma once

#include "signals-lib/library.h"
#include "signals-lib/loose_names.h"
#include "signals-lib/probes.h"

/* What names and times mean. Any pointer but the first may be NULL. */
struct scope {
    const struct probes *probes;
    const struct library *library;
    struct timebase timebase;
    const struct notes *notes;
    struct loose_names *loose;
    bool growing;         /* more probes may come */
    const char *clock;    /* as --clock gave it; then ticks are its cycles */
    uint64_t clock_probe; /* 1 + the id of the probe that alone makes that clock; else 0 */
    bool resampled;
    bool restricted; /* its user may not choose files to be read */
    /* Has the table of a probe of texts gain this one, if the source ever has it. */
    bool (*search)(void *context, struct value_names *names, const char *text, struct error *err);
    void *search_context;
};

/* Whether a probe or a vector has exactly this name. */
bool scope_has_probe(const struct scope *scope, const char *name);
/* Whether a probe, a vector or a library signal has exactly this name. */
bool scope_has_name(const struct scope *scope, const char *name);
/* Whether `text` is a pattern: it has * or ? outside quotes, and is no probe's name. */
bool scope_is_pattern(const struct scope *scope, const char *text);
/* Whether it is the clock, which has the same level in each of its cycles. */
bool scope_is_clock(const struct scope *scope, struct pin pin);
/* Whether a pattern may have been meant as a formula, as "load*100" is. */
bool scope_resembles_formula(const struct scope *scope, const char *pattern);
/* Fails unless some value of `word`, whose table it is, has this name. */
bool scope_need_name(const struct scope *scope, struct value_names *names, const char *word,
                     const char *text, struct error *err);
/* The one probe that `name` means, exactly or loosely; borrowed. `err` may be NULL. */
const struct probe *scope_find_probe(const struct scope *scope, const char *name,
                                     struct error *err);
/* The companion, such as NAME.id, of the probe that `name` means; borrowed, and NULL for none. */
const struct probe *scope_find_companion(const struct scope *scope, const char *name,
                                         const char *suffix);
const struct probe *scope_find_output(const struct scope *scope, const char *name,
                                      struct error *err);
