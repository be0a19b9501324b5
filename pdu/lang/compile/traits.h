/* Works out what each function and rule may do, through all that it calls. */
#pragma once

#include "pdu/lang/compile/syntax.h"
#include "pdu/lang/vm/program.h"

/* For a checked tree. It refuses a rule that could wait. */
bool traits_settle(struct program *program, struct syntax *tree, struct faults *faults);
/* For a source that has only results: refuses all that needs more. */
bool traits_refuse_wires(const struct syntax *node, bool of_fleet, struct faults *faults);
/* For a replica. */
bool traits_refuse_sleep(const struct syntax *node, struct faults *faults);
unsigned traits_of(const struct program *program, const struct syntax *node);
