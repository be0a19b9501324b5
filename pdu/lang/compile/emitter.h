/* From a tree that is checked and folded, to routines. */
#pragma once

#include "pdu/lang/compile/syntax.h"
#include "pdu/lang/vm/program.h"

/* Adds the tree's functions and rules to the program, and returns its body. */
const struct routine *emitter_emit(struct program *program, const struct syntax *tree);
