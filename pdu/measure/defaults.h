/*
 * What is measured where nobody has named a display: the library's displays; or else those that
 * the origin suggests; or else some of its first probes.
 */
#pragma once

#include "base/tree.h"
#include "pdu/measure/origin.h"

/* Set the members before `shown`, and zero the rest. */
/* The kinds that the console always has one of. Nobody can guess a bus's setting. */
#define DEFAULTS_OF_CONSOLE (((1U << DISPLAY_KINDS) - 1) & ~(1U << DISPLAY_DECODE))

struct defaults {
    struct origin *origin;
    bool each_kind;            /* the library hides the suggestions of its own kinds, not of all */
    bool strict;               /* a display of the library that cannot be measured is an error */
    bool one_interval;         /* is given for all, so those of the suggestions do not matter */
    unsigned needed;           /* a bit for each kind of which there should be one at least */
    const word_list *lively;   /* probes that make a better default than the first; may be NULL */
    const display_list *found; /* displays that make a better one still; may be NULL */
    bool (*add)(void *context, const struct display *display, bool suggested, struct error *err);
    void *context;

    unsigned shown, from_library, guessed; /* a bit for each kind */
    size_t count, seen;
    struct tree offered;
};

/* Call it again as the origin grows: it then adds, without a word, what has become possible. */
bool defaults_choose(struct defaults *defaults, struct error *err);
/* That display is being measured, or was, and is not to be offered. */
void defaults_note(struct defaults *defaults, const struct display *display);
void defaults_free(struct defaults *defaults);

/* A display of the origin's first signals, or where that matters, of the `lively` ones, if any. */
struct display defaults_display(const struct origin *origin, const word_list *lively,
                                enum display_kind kind);
