/* A program's expect statements: how each has fared, and which of them must be reached. */
#pragma once

#include "pdu/lang/compile/syntax.h"

struct runtime;

struct expect_site {
    struct place place;
    enum expect_need {
        EXPECT_OPTIONAL, /* it stands under an `if` */
        EXPECT_REQUIRED,
        EXPECT_NEVER, /* `expect false` in a rule, which passes by the rule's never firing */
    } need;
    uint64_t reached, failed;
    uint64_t last;           /* the tick at which it was last reached */
    struct time_range first; /* that led up to its first failure */
    char *message;           /* of that one */
    char *name;              /* for evidence, once it has failed */
};

struct wait_site {
    struct place place;
    uint64_t longest; /* of the waits there that have ended */
};

/* All zeros has none. */
struct expects {
    ARRAY(struct expect_site) sites;
    size_t latest;
    ARRAY(struct wait_site) waits;
};

void expects_free(struct expects *expects);
/* Adds those of a checked and folded tree. */
void expects_collect(struct runtime *runtime, const struct syntax *tree);
/* The body's wait is over. */
void expects_time_wait(struct runtime *runtime, struct place place);
/* The source has ended with the body at that place: says so, if that may be a hang. */
void expects_note_wait(struct runtime *runtime, struct place place);
/* At the end: tells the settings' gates. Without any, it says so itself, and sets the exit status.
 */
void expects_conclude(struct runtime *runtime);
