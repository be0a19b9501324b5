/* Settles what each name means, and finds every error that needs no source. */
#pragma once

#include "pdu/lang/compile/syntax.h"
#include "pdu/lang/vm/program.h"

/*
 * Rewrites the tree as syntax.h says, and adds its variables and functions to the program. A name
 * that is neither is left as a signal. With `echoes`, an expression at the top level prints its
 * value.
 */
bool checker_check(struct program *program, struct syntax *tree, bool restricted, bool echoes,
                   struct faults *faults);
