/* The names that matched only loosely, as without their scopes, so that one note tells of all. */
#pragma once

#include "base/error.h"
#include "base/tree.h"
#include "base/words.h"

/* All zeros is empty. */
struct loose_names {
    struct tree known;         /* of the full names: each is told once */
    word_list untold;          /* in pairs: as typed, and in full */
    const struct notes *notes; /* that are to hear of those */
};

/* Does nothing without `notes`. Without `names`, the note is said at once. */
void loose_names_add(struct loose_names *names, const struct notes *notes, const char *typed,
                     const char *full);
/* Says one note for those that were added since the last. `names` may be NULL. */
void loose_names_tell(struct loose_names *names);
/* Tells what is left. */
void loose_names_free(struct loose_names *names);
