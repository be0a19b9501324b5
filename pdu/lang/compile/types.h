/* Finds, before a program runs, the places where it must fail whenever it gets to them. */
#pragma once

#include "pdu/lang/compile/syntax.h"
#include "pdu/lang/vm/machine.h"

/*
 * For a checked tree; if the machine has a source, a folded one. `whole` says that no more of the
 * program will follow, and none came before.
 */
bool types_check(struct machine *machine, const struct syntax *tree, bool whole,
                 struct faults *faults);
