/*
 * What a name or a display means where there are results and no wires. Names go by the rules for
 * probes, so that a command which measured a capture also works on its recording.
 */
#pragma once

#include "signals-lib/results/entry.h"

/* Any pointer but the first may be NULL. */
struct recorded_scope {
    const struct contents *contents;
    const struct library *library;
    bool of_nodes; /* its signals are called NODE/SIGNAL */
    const struct notes *notes;
    struct loose_names *loose;
};

/*
 * Which of the recorded `names` is meant by `typed`; borrowed. A library's name means what was
 * recorded under it only if it was defined the same, and otherwise whatever it stands for.
 * For none it gives NULL, and fills in `err` only if that is because there are several.
 */
const char *recorded_find(const struct recorded_scope *scope, const word_list *names,
                          const char *typed, struct error *err);
/* Whether results of `recorded` answer `wanted`, whichever signals they have. */
bool recorded_answers(const struct recorded_scope *scope, const struct display *recorded,
                      const struct display *wanted);
