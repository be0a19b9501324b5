/*
 * The combination panel: numbered nodes, each a probe or a function of nodes defined before it.
 * Evaluating a block draws every node's trace, but only looks ahead. The panel's own time moves
 * when the block is committed, to its end or to any tick within it.
 */
#pragma once

#include "base/error.h"
#include "dcu/engine/panel/module.h"
#include "dcu/stream/unpacker.h"
#include "isa/instruction.h"
#include "isa/selftest.h"

struct panel;

/* `clocked`: its ticks are the cycles of an external clock. */
struct panel *panel_new(const struct kernels *kernels, bool clocked);
void panel_free(struct panel *panel);
/* Where the owner enters and leaves chunks. */
struct unpacker *panel_unpacker(struct panel *panel);

/* Carries out an instruction that defines or releases a node. Commit the present block first. */
bool panel_define(struct panel *panel, const struct instruction *in, struct error *err);
/*
 * The same for a new node. Unless `module` is NULL, it is one of those, whatever the opcode. The
 * probe of a CONNECT is unknown while its `twin` is high; 0 is none.
 */
bool panel_add(struct panel *panel, const struct module_class *module, const struct instruction *in,
               uint32_t twin, struct error *err);
/* For the self-test: from now on, each new gate or module of that part has its first input stuck
 * low. */
void panel_break(struct panel *panel, enum part broken);
/* NULL, and *err says so, where the node is not defined. */
const struct trace *panel_trace(const struct panel *panel, uint64_t node, struct error *err);
/* Whether the node, which is defined, is connected straight to a probe. */
bool panel_find_probe(const struct panel *panel, uint64_t node, uint32_t *probe);
/* Of a node that is defined; NULL if it is no module. */
struct module *panel_module(const struct panel *panel, uint64_t node);
/* Whether any node depends on more of the past than the last tick. */
bool panel_has_memory(const struct panel *panel);
/* The same, from a tick at which no probe is unknown. */
bool panel_needs_past(const struct panel *panel);
/* After its unpacker was rewound, and has entered the chunk with the last commit. */
void panel_catch_up(struct panel *panel);
/* A node that is in use cannot be released. */
void panel_use(struct panel *panel, uint16_t node, bool used);
/* For WAIT: the first tick at which an event of the node has not been taken yet. */
uint64_t *panel_untaken(struct panel *panel, uint16_t node);

/* As unpacker_fill(). The block and the traces stand until the next call or commit. */
const struct block *panel_evaluate(struct panel *panel, uint64_t from, uint64_t until);
/* As unpacker_lane(), for the block that was last evaluated. */
struct lane_levels panel_lane(const struct panel *panel, uint32_t lane, uint32_t twin);
/* Fails if the block that was last evaluated is void. */
bool panel_check(const struct panel *panel, struct error *err);
void panel_commit(struct panel *panel, uint64_t tick);
/* Commits the block of a change list's closing row, which has no length. */
void panel_close(struct panel *panel);
/* Between blocks, or after the end: every trace gets its last level. False if that is a gap's. */
bool panel_hold(struct panel *panel);
/* The same for the levels just before `tick`, which it has come to, even if a gap begins there. */
bool panel_recall(struct panel *panel, uint64_t tick);
/* The next row will have no edges, and every module starts afresh. */
void panel_restart(struct panel *panel);
