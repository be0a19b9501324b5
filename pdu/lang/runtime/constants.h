/*
 * Works out, for one source, the parts of a tree that depend on no variable. The signals among
 * them are bound at once: so a wrong name is found before anything is measured, and a filter has
 * the source's whole past.
 */
#pragma once

#include "pdu/lang/compile/syntax.h"
#include "pdu/lang/vm/machine.h"

/* Turns those parts into SYNTAX_CONSTANT. `whole` says that no more of the program will follow. */
bool constants_fold(struct machine *machine, struct syntax *tree, bool whole,
                    struct faults *faults);
