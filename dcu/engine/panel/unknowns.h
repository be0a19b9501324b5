/*
 * The third state of a node that can have one. The panel draws which rows are unknown; this
 * completes the node's trace from those, and remembers its last known level from block to block.
 * In a block without any, the trace is left as a plain one, and its readers do no more work.
 */
#pragma once

#include "dcu/stream/block.h"

struct unknowns {
    struct trace rows; /* high where the node is unknown */
    struct trace held;
    enum level last; /* the last known level, while the row before is unknown */
};

struct unknowns *unknowns_new(void);
void unknowns_free(struct unknowns *unknowns);

/* For a new node, which was unknown a tick ago. */
void unknowns_recall(struct unknowns *unknowns, struct trace *trace, enum level last);
/* Once `trace` and `unknowns->rows` are drawn. If `fresh`, nothing came before the first row. */
void unknowns_apply(struct unknowns *unknowns, struct trace *trace, size_t rows, bool fresh);
/* The last of `rows` becomes the row before. */
void unknowns_pass(struct unknowns *unknowns, struct trace *trace, size_t rows);
/* The last known level of a node with this trace, as of the row before. `unknowns` may be NULL. */
enum level unknowns_last(const struct unknowns *unknowns, const struct trace *trace);

static inline bool unknowns_before(const struct unknowns *unknowns)
{
    return unknowns && trace_level_before(&unknowns->rows);
}
