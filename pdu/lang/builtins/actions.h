/*
 * The built-ins that act. What they act on comes and goes, so a failure gives false and a note, and
 * is no error of the program.
 */
#pragma once

#include "pdu/lang/vm/builtin.h"

/*
 * For exec, which a replica does itself. This gives true if the command is to be run, as it always
 * is outside a replica; else `*ok` and the call's result are what exec gives.
 */
bool actions_claim(struct call *call, bool *ok);
void actions_settle(struct call *call, bool success);
