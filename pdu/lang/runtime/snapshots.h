/* Which signals a program's snapshots show, and whose past has to be kept for them. */
#pragma once

#include "pdu/lang/runtime/state.h"

/* Makes the runtime's tracer, and has it keep the past of those signals that need it. */
bool snapshots_prepare(struct runtime *runtime, struct error *err);
/* Takes a signal that was built while the program ran among its own, if its past can be had. */
bool snapshots_meet(struct runtime *runtime, struct signal *signal, struct error *err);
