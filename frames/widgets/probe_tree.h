/*
 * A design's probes as a tree of scopes and vectors, in the order of their declaration. A row holds
 * no text, and only what is open has rows, so a million probes cost one pass at each change.
 */
#pragma once

#include "base/tree.h"
#include "frames/grid/grid.h"
#include "signals-lib/probes.h"

struct probe_row {
    enum { BRANCH_PROBE, BRANCH_VECTOR, BRANCH_SCOPE } kind;
    struct pin pin;    /* of a scope, its first */
    uint32_t from, to; /* a scope's part of that one's name; the other kinds have the rest */
    uint32_t depth;
    uint32_t bits; /* in a scope or vector */
    bool open;
};

/* All zeros is one in which only the scopes that hold everything are open. */
struct probe_tree {
    ARRAY(struct probe_row) rows;
    struct tree
        flipped; /* the names of the scopes and vectors that the operator has opened, or shut */
    uint64_t cursor;
};

/* Whether there are scopes or vectors, and too many probes to do without them. */
bool probe_tree_suits(const struct probes *probes);
void probe_tree_load(struct probe_tree *tree, const struct probes *probes);
void probe_tree_free(struct probe_tree *tree);

/* Opens or shuts the row at the cursor. Shutting what is not open goes to the row above it. */
void probe_tree_fold(struct probe_tree *tree, const struct probes *probes, bool open);
/* With its indentation and mark, in place of what `out` held. */
const char *probe_tree_label(const struct probe_row *row, const struct probes *probes,
                             struct buffer *out);
